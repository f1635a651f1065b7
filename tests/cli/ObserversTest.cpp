// Code whose final outputs are right, and that another thread or an aliasing pointer shows wrong.
#include "tests/cli/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

class Observers : public Cli {
protected:
  /// `%a`, `%b` and `%c` are the thread's words of three buffers, which may overlap.
  static std::string kernel(const Twine &body) {
    return (R"(define ptx_kernel void @f(ptr %as, ptr %bs, ptr %cs) {
      %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %a = getelementptr i32, ptr %as, i32 %t
      %b = getelementptr i32, ptr %bs, i32 %t
      %c = getelementptr i32, ptr %cs, i32 %t
    )" + body +
            "\nret void\n}\n")
        .str();
  }

  std::string verdictOf(StringRef source, StringRef lowered) const {
    write("source.ll", source);
    write("lowered.ll", lowered);
    Invocation check =
        run("llc " + target + " lowered.ll && lanecheck check --json source.ll --asm lowered.s");
    return join(check.all("verdict"), " ") + check.errors;
  }

  void expectOnlyRightIsProved(StringRef right, StringRef wrong, StringRef verdict) const {
    EXPECT_EQ(verdictOf(right, right), "proved");
    EXPECT_EQ(verdictOf(right, wrong), verdict);
  }

  std::string target = "-mtriple=nvptx64 -mcpu=sm_90";
};

TEST_F(Observers, ASequentialFenceOrdersTwoLoads) {
  auto with = [](StringRef order) {
    return kernel("%x = load atomic i32, ptr %a monotonic, align 4\nfence " + order + R"(
      %y = load atomic i32, ptr %b monotonic, align 4
      %difference = sub i32 %x, %y
      store i32 %difference, ptr %c)");
  };
  expectOnlyRightIsProved(with("seq_cst"), with("acq_rel"), "race");
}

TEST_F(Observers, ASequentialFenceOrdersAStoreBehindOneToTheLoadedCell) {
  auto with = [](StringRef order) {
    return kernel(R"(store atomic i32 1, ptr %a monotonic, align 4
      store atomic i32 1, ptr %b monotonic, align 4
      fence )" + order +
                  "\n%y = load atomic i32, ptr %b monotonic, align 4\nstore i32 %y, ptr %c");
  };
  expectOnlyRightIsProved(with("seq_cst"), with("acq_rel"), "race");
}

TEST_F(Observers, AReleaseThatChangesNothingIsNoLoad) {
  EXPECT_EQ(verdictOf(kernel("%x = atomicrmw or ptr %a, i32 0 release\nstore i32 %x, ptr %b"),
                      kernel("%x = load atomic i32, ptr %a monotonic, align 4\n"
                             "store i32 %x, ptr %b")),
            "race");
}

TEST_F(Observers, AnAtomicCellHoldsNoValueOfTheCodesOwn) {
  expectOnlyRightIsProved(kernel("atomicrmw add ptr %a, i32 1 monotonic"),
                          kernel("atomicrmw add ptr %a, i32 6 monotonic\n"
                                 "atomicrmw add ptr %a, i32 -5 monotonic"),
                          "race");
}

TEST_F(Observers, AnAtomicLoadThatIsRepeatedStopsAProof) {
  auto with = [](StringRef copy) {
    return kernel("%x = load atomic i32, ptr %a monotonic, align 4\n%y = " + copy +
                  "\nstore i32 %x, ptr %b\nstore i32 %y, ptr %c");
  };
  expectOnlyRightIsProved(with("add i32 %x, 0"), with("load atomic i32, ptr %a monotonic, align 4"),
                          "tested");
}

TEST_F(Observers, VolatileUpdatesAreNotMerged) {
  expectOnlyRightIsProved(kernel("atomicrmw volatile add ptr %a, i32 1 monotonic\n"
                                 "atomicrmw volatile add ptr %a, i32 1 monotonic"),
                          kernel("atomicrmw add ptr %a, i32 2 monotonic"), "race");
}

TEST_F(Observers, ACompareAndSwapThatStandsForAnUpdateIsRetried) {
  // The other cell's exchange, which may fail, makes it a run on constants.
  StringRef other = "cmpxchg ptr %b, i32 0, i32 1 monotonic monotonic\n";
  std::string source = kernel(other + "atomicrmw nand ptr %a, i32 -1 monotonic");
  EXPECT_EQ(verdictOf(source, source), "tested");
  EXPECT_EQ(verdictOf(source, kernel(other + R"(
      %x = load atomic i32, ptr %a monotonic, align 4
      %y = xor i32 %x, -1
      cmpxchg ptr %a, i32 %x, i32 %y monotonic monotonic)")),
            "wrong-code");
}

TEST_F(Observers, AnUpdateIsNotComputedFromALoad) {
  // The source loads another word of the buffer, which does not excuse a load of this one.
  auto with = [](const Twine &update) {
    return kernel(R"(%far = getelementptr i32, ptr %a, i32 4096
      %other = load i32, ptr %far
      store i32 %other, ptr %c
    )" + update);
  };
  StringRef load = "%x = load atomic i32, ptr %a monotonic, align 4\n%y = add i32 %x, 1\n";
  StringRef add = "atomicrmw add ptr %a, i32 1 monotonic\n", use = "store i32 %x, ptr %b";
  expectOnlyRightIsProved(with(add), with(load + "atomicrmw xchg ptr %a, i32 %y monotonic"),
                          "wrong-code");
  EXPECT_EQ(verdictOf(with(add), with(load + "cmpxchg ptr %a, i32 %x, i32 %y monotonic monotonic")),
            "wrong-code");
  expectOnlyRightIsProved(with("%x = " + add + use), with(load + add + use), "wrong-code");
}

TEST_F(Observers, TwoReadsOfACellMayGiveTwoValues) {
  auto with = [](StringRef second, StringRef b, StringRef c) {
    return kernel("%x = load atomic i32, ptr %a monotonic, align 4\n%y = " + second +
                  "\nstore i32 " + b + ", ptr %b\nstore i32 " + c + ", ptr %c");
  };
  StringRef load = "load atomic i32, ptr %a monotonic, align 4";
  StringRef add = "atomicrmw add ptr %a, i32 1 monotonic";
  expectOnlyRightIsProved(with(load, "%x", "%y"), with(load, "%y", "%x"), "tested");
  expectOnlyRightIsProved(with(add, "%x", "%y"), with(add, "%x", "%x"), "tested");
}

TEST_F(Observers, RelaxedLoadsMayBeMerged) {
  auto with = [](StringRef second) {
    return kernel("%x = load atomic i32, ptr %a monotonic, align 4\n%y = " + second +
                  "\n%z = xor i32 %x, %y\nstore i32 %z, ptr %b");
  };
  EXPECT_EQ(verdictOf(with("load atomic i32, ptr %a monotonic, align 4"), with("add i32 %x, 0")),
            "proved");
}

TEST_F(Observers, AValueFromBeforeAnAcquireIsStale) {
  auto with = [](StringRef used) {
    return kernel(R"(%old = load i32, ptr %b
      store atomic i32 %old, ptr %c release, align 4
      %flag = load atomic i32, ptr %a acquire, align 4
      %new = load volatile i32, ptr %b
      store i32 )" +
                  used + ", ptr %c");
  };
  std::string source = with("%new");
  source.erase(source.find("volatile"), std::size("volatile"));
  expectOnlyRightIsProved(source, with("%old"), "tested");
}

TEST_F(Observers, AValueFromBeforeAPlainFunctionsBarriersIsStale) {
  auto with = [](StringRef qualifier, StringRef used) {
    StringRef barrier = "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)\n";
    return ("define i32 @f(ptr addrspace(1) %a) {\n%old = load i32, ptr addrspace(1) %a\n" +
            barrier + barrier + "%new = load " + qualifier +
            " i32, ptr addrspace(1) %a\n%twice = shl i32 %old, 1\n%both = xor i32 %twice, " + used +
            "\nret i32 %both\n}")
        .str();
  };
  expectOnlyRightIsProved(with("", "%new"), with("volatile", "%old"), "tested");
}

TEST_F(Observers, ACellMayChangeAfterTheThreadsOwnStore) {
  auto with = [](StringRef used) {
    return kernel("store volatile i32 1, ptr %a\n%x = load volatile i32, ptr %a\nstore i32 " +
                  used + ", ptr %b");
  };
  expectOnlyRightIsProved(with("%x"), with("1"), "tested");
}

TEST_F(Observers, UpdatesOfOneCellKeepTheirOrder) {
  StringRef one = "atomicrmw add ptr %a, i32 1 monotonic\n";
  StringRef two = "atomicrmw add ptr %a, i32 2 monotonic\n";
  expectOnlyRightIsProved(kernel(one + two), kernel(two + one), "wrong-code");
}

TEST_F(Observers, VolatileAccessesToAKernelsOwnSharedMemoryKeepTheirOrder) {
  auto with = [](const Twine &accesses) {
    return "@s = internal addrspace(3) global [1024 x i32] undef\n"
           "@u = internal addrspace(3) global [1024 x i32] undef\n" +
           kernel("%s = getelementptr i32, ptr addrspace(3) @s, i32 %t\n"
                  "%u = getelementptr i32, ptr addrspace(3) @u, i32 %t\n" +
                  accesses);
  };
  StringRef one = "store volatile i32 1, ptr addrspace(3) %s\n";
  StringRef two = "store volatile i32 2, ptr addrspace(3) %u\n";
  StringRef load = "load volatile i32, ptr addrspace(3) %u\n";
  expectOnlyRightIsProved(with(one + two), with(two + one), "wrong-code");
  expectOnlyRightIsProved(with(one + load), with(load + one), "race");
}

TEST_F(Observers, AVolatileLoadHasSystemScope) {
  auto with = [](StringRef load) { return kernel("%x = load " + load + "\nstore i32 %x, ptr %b"); };
  expectOnlyRightIsProved(with("volatile i32, ptr %a"),
                          with("atomic i32, ptr %a syncscope(\"block\") monotonic, align 4"),
                          "race");
}

TEST_F(Observers, APlainFunctionGainsNoBarrier) {
  auto with = [](StringRef barrier) {
    return ("define i32 @f(i32 %x) {\n" + barrier + "\nret i32 %x\n}").str();
  };
  expectOnlyRightIsProved(with(""),
                          with("call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)"), "race");
}

TEST_F(Observers, APlainFunctionGainsNoBarrierOnAmd) {
  auto with = [](StringRef barrier) {
    return ("define i32 @f(i32 %x) {\n" + barrier + "\nret i32 %x\n}").str();
  };
  target = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx942";
  expectOnlyRightIsProved(with(""), with("call void @llvm.amdgcn.s.barrier()"), "race");
}

TEST_F(Observers, WorkgroupsOtherThanTheLastAreJudged) {
  auto with = [](StringRef condition, StringRef value) {
    return kernel(R"(%id = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
      %count = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
      %last = sub i32 %count, 1
      %own = getelementptr i32, ptr %as, i32 %id
      %chosen = icmp )" +
                  condition + "\n%v = select i1 %chosen, i32 " + value +
                  ", i32 1\nstore i32 %v, ptr %own");
  };
  for (StringRef condition : {"ne i32 %id, %last", "eq i32 %id, 1"})
    expectOnlyRightIsProved(with(condition, "2"), with(condition, "3"), "wrong-code");
}

TEST_F(Observers, ABlockMayEndInAPartialWave) {
  auto with = [](StringRef rounding) {
    return kernel("%size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()\n%up = add i32 %size, " +
                  rounding + "\n%waves = lshr i32 %up, 5\nstore i32 %waves, ptr %a");
  };
  expectOnlyRightIsProved(with("31"), with("0"), "wrong-code");
}

TEST_F(Observers, ABallotLacksTheLanesThatAPartialWaveLacks) {
  auto with = [](StringRef stored) {
    return (R"(define amdgpu_kernel void @f(ptr addrspace(1) %out) {
      %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 true)
      %t = call i32 @llvm.amdgcn.workitem.id.x()
      %own = getelementptr i32, ptr addrspace(1) %out, i32 %t
      store i32 )" +
            stored + ", ptr addrspace(1) %own\nret void\n}")
        .str();
  };
  target = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100";
  expectOnlyRightIsProved(with("%lanes"), with("-1"), "wrong-code");
}

TEST_F(Observers, AtomicStoresOfOneValueNeedNoOrder) {
  std::string same = kernel("store atomic i32 1, ptr %as monotonic, align 4");
  EXPECT_EQ(verdictOf(same, same), "proved");
  std::string own = kernel("store atomic i32 %t, ptr %as monotonic, align 4");
  EXPECT_EQ(verdictOf(own, own), "tested");
}

TEST_F(Observers, ALanesPlainStoreDoesNotStandForItsWavesUpdate) {
  write("source.ll", R"(
    define amdgpu_kernel void @f(ptr addrspace(1) %cell, ptr addrspace(1) %other) {
      store i32 1, ptr addrspace(1) %cell
      store i32 1, ptr addrspace(1) %other
      fence syncscope("workgroup") release
      call void @llvm.amdgcn.s.barrier()
      fence syncscope("workgroup") acquire
      atomicrmw add ptr addrspace(1) %cell, i32 2 syncscope("workgroup") monotonic
      ret void
    })");
  Invocation check = run("lanecheck check --json source.ll --target gfx90a --strategy dpp "
                         "--block 128 --grid 1");
  EXPECT_EQ(join(check.all("verdict"), " ") + check.errors, "proved");
}

TEST_F(Observers, AStoreOfTheOldValueStaysBehindOneThatMayAlias) {
  StringRef start = "%x = load i32, ptr %a\nstore i32 5, ptr %b\n";
  expectOnlyRightIsProved(kernel(start + "store i32 %x, ptr %a"), kernel(start), "wrong-code");
}

TEST_F(Observers, ABarrierPartsStoresThatMayAlias) {
  auto with = [](StringRef barrier) {
    return kernel("store i32 1, ptr %a\n" + barrier + R"(
      %other = xor i32 %t, 1
      %theirs = getelementptr i32, ptr %bs, i32 %other
      store i32 2, ptr %theirs)");
  };
  expectOnlyRightIsProved(with("call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)"),
                          with(""), "race");
}

TEST_F(Observers, AGenericPointerMayAliasASharedOne) {
  auto function = [](const Twine &body) {
    return ("define i32 @f(ptr %a, ptr addrspace(3) %b) {\n" + body + "ret i32 %x\n}").str();
  };
  StringRef store = "store i32 1, ptr %a\n", load = "%x = load i32, ptr addrspace(3) %b\n";
  expectOnlyRightIsProved(function(store + load), function(load + store), "wrong-code");
}

TEST_F(Observers, EachThreadsUpdatesOfASharedCellKeepTheirOrder) {
  auto adding = [](StringRef first, StringRef second) {
    return kernel("%x = atomicrmw add ptr %as, i32 " + first +
                  " monotonic\n%y = atomicrmw add ptr %as, i32 " + second + " monotonic");
  };
  expectOnlyRightIsProved(adding("1", "2"), adding("2", "1"), "tested");
}

TEST_F(Observers, VolatileLoadsOfAVariableThatNoCodeWritesStayApart) {
  auto storing = [](StringRef first, StringRef second) {
    return "@g = internal addrspace(1) global i32 0\n" +
           kernel(R"(%x = load volatile i32, ptr addrspace(1) @g
             %y = load volatile i32, ptr addrspace(1) @g
             store i32 )" +
                  first + ", ptr %a\nstore i32 " + second + ", ptr %b");
  };
  expectOnlyRightIsProved(storing("%x", "%y"), storing("%y", "%x"), "wrong-code");
}

} // namespace
} // namespace lanecheck
