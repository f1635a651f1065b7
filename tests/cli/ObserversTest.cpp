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
    Invocation check = run("llc -mtriple=nvptx64 -mcpu=sm_90 lowered.ll -o lowered.ptx && "
                           "lanecheck check --json source.ll --asm lowered.ptx");
    return join(check.all("verdict"), " ") + check.errors;
  }

  void expectOnlyRightIsProved(StringRef right, StringRef wrong, StringRef verdict) const {
    EXPECT_EQ(verdictOf(right, right), "proved");
    EXPECT_EQ(verdictOf(right, wrong), verdict);
  }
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

} // namespace
} // namespace lanecheck
