// Which launches `check` judges, and how it reports them.
#include "tests/cli/Cli.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

class Launches : public Cli {
protected:
  /// Judges what `llc` makes of the source, after `sed` has run `edit` on that.
  Invocation check(const Twine &source, StringRef edit = "", StringRef options = "") const {
    write("f.ll", ("target triple = \"nvptx64-nvidia-cuda\"\n" + source).str());
    return run("llc -mcpu=sm_90 f.ll -o - | sed -E '" + edit +
               "' > f.ptx && lanecheck check --json f.ll --asm f.ptx " + options);
  }

  static std::vector<std::string> listIn(const Invocation &check, StringRef key) {
    std::vector<std::string> texts;
    for (const json::Object &object : check.objects())
      if (const json::Array *list = object.getArray(key))
        for (const json::Value &text : *list)
          texts.push_back(text.getAsString()->str());
    return texts;
  }
};

constexpr StringRef storesItsIds = R"(
  define ptx_kernel void @f(ptr addrspace(1) %out) "nvvm.reqntid"="1" {
    %x = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
    %y = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
    %mine = getelementptr i64, ptr addrspace(1) %out, i32 %x
    store i32 %y, ptr addrspace(1) %mine
    ret void
  })";

TEST_F(Launches, CodeThatLooksAtNothingHasOne) {
  Invocation ran = check("define i32 @f(i32 %x) {\n%y = add i32 %x, 1\nret i32 %y\n}");
  EXPECT_THAT(listIn(ran, "launches"), ElementsAre("all lanes"));
}

TEST_F(Launches, AWorkgroupIdAddsANearAndAFarWorkgroup) {
  Invocation ran = check(storesItsIds);
  EXPECT_THAT(ran.all("verdict"), ElementsAre("proved"));
  EXPECT_THAT(listIn(ran, "launches"),
              ElementsAre("block 1", "block 1, last of grid 4,3,2", "block 1, first of grid 4,3,2",
                          "block 1, last of grid 2", StartsWith("block 1, last of grid 12")));
  EXPECT_THAT(check(storesItsIds, "s/ctaid.y/ctaid.z/").all("verdict"), ElementsAre("wrong-code"));
}

TEST_F(Launches, AnOffsetThatIsCutTo32BitsFailsInTheFarWorkgroup) {
  Invocation ran = check(storesItsIds, R"(s/mul.wide.[su]32\s+(%rd[0-9]+), (%r[0-9]+), 8;/)"
                                       R"(shl.b32 \2, \2, 3; cvt.u64.u32 \1, \2;/)");
  EXPECT_THAT(ran.all("verdict"), ElementsAre("wrong-code"));
  EXPECT_THAT(listIn(ran, "launches"), ElementsAre(StartsWith("block 1, last of grid 12")));
}

TEST_F(Launches, AGivenGridIsTheOnlyOne) {
  EXPECT_THAT(listIn(check(storesItsIds, "", "--grid 5"), "launches"),
              ElementsAre("block 1, grid 5"));
  // Two rows of workgroups store different values to one cell, and either may win.
  EXPECT_THAT(check(storesItsIds, "", "--grid 2,2").all("verdict"), ElementsAre("proved"));
  Invocation refused = check(storesItsIds, "", "--grid 0");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("1 to 4096 workgroups"));
}

TEST_F(Launches, AFindingInAFurtherBlockShrinksAndReplays) {
  write("sum.mlir", read("cases/all_reduce_add.mlir"));
  Invocation ran = run("lanecheck check --json sum.mlir --target sm_90");
  EXPECT_THAT(listIn(ran, "launches"), ElementsAre("block 32", "block 1024", "block 47"));
  ran = run("lanecheck shrink cases/soundness/seq_cst_counter.ll --target sm_90 --grid 1 -o s.ll "
            "> /dev/null && lanecheck check --json s.ll");
  EXPECT_THAT(ran.all("symptom"), ElementsAre("release missing"));
  EXPECT_THAT(ran.all("grid"), ElementsAre("1"));
}

TEST_F(Launches, ANullCheckMustStay) {
  StringRef source = R"(
    define i32 @f(ptr addrspace(1) %p) {
      %isNull = icmp eq ptr addrspace(1) %p, null
      %r = select i1 %isNull, i32 7, i32 9
      ret i32 %r
    })";
  EXPECT_THAT(check(source).all("verdict"), ElementsAre("proved"));
  Invocation ran = check(source, "s/7, 9/9, 9/");
  EXPECT_THAT(ran.all("verdict"), ElementsAre("wrong-code"));
  EXPECT_THAT(listIn(ran, "launches"), ElementsAre("p = null"));
}

TEST_F(Launches, APassSaysWhatItAssumes) {
  Invocation ran = check(R"(
    define ptx_kernel void @f(ptr addrspace(1) %sum, i32 %x) {
      %old = atomicrmw add ptr addrspace(1) %sum, i32 %x monotonic
      ret void
    })");
  EXPECT_THAT(ran.all("verdict"), ElementsAre("proved"));
  EXPECT_THAT(listIn(ran, "assumes"), Contains(HasSubstr("neither the host nor another device")));
  EXPECT_THAT(run("lanecheck check f.ll --asm f.ptx").output,
              AllOf(HasSubstr("native block 32; block "), HasSubstr("assumes: neither")));
}

/// Thread 32 hands a value to thread 0, which waits for it.
std::string handoff(StringRef storeOrder, StringRef loadOrder) {
  return (R"(
    define ptx_kernel void @f(ptr addrspace(1) noalias %data, ptr addrspace(1) noalias %flag,
                              ptr addrspace(1) noalias %out, i32 %x) "nvvm.reqntid"="64" {
      %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %isFirst = icmp eq i32 %t, 0
      br i1 %isFirst, label %clear, label %start
    clear:
      store i32 0, ptr addrspace(1) %flag
      br label %start
    start:
      call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
      switch i32 %t, label %end [i32 0, label %wait  i32 32, label %give]
    give:
      store i32 %x, ptr addrspace(1) %data
      store atomic i32 1, ptr addrspace(1) %flag syncscope("block") )" +
          storeOrder + R"(, align 4
      br label %end
    wait:
      %seen = load atomic i32, ptr addrspace(1) %flag syncscope("block") )" +
          loadOrder + R"(, align 4
      %isSet = icmp ne i32 %seen, 0
      br i1 %isSet, label %take, label %wait
    take:
      %v = load i32, ptr addrspace(1) %data
      store i32 %v, ptr addrspace(1) %out
      br label %end
    end:
      ret void
    })")
      .str();
}

TEST_F(Launches, ASourceMaySynchroniseByAtomicsAlone) {
  EXPECT_THAT(check(handoff("release", "acquire")).all("verdict"),
              ElementsAre(AnyOf("proved", "tested")));
  EXPECT_THAT(check(handoff("release", "acquire"), "s/ld.acquire/ld.relaxed/").all("verdict"),
              ElementsAre("race"));
  EXPECT_THAT(check(handoff("monotonic", "acquire")).all("reason"),
              ElementsAre(StartsWith("the source races")));
}

TEST_F(Launches, TheGateFailsWithoutCacheInvalidations) {
  Invocation gate = run("lanecheck gate --base " LLVM_PREFIX " --patched " LLVM_PREFIX
                        " --op atomicrmw --target gfx942 --cases 100 --corpus none"
                        " --patched-llvm-flag=-amdgcn-skip-cache-invalidations");
  EXPECT_EQ(gate.status, 1) << gate.errors;
  EXPECT_THAT(gate.output, HasSubstr("acquire"));
}

TEST_F(Launches, ACampaignFindsAnLlcThatLeavesOutEveryNop) {
  write("hasty", "#!/bin/sh\nllc \"$@\" | sed '/s_nop/d'\n");
  Invocation fuzz = run("chmod +x hasty; lanecheck fuzz --llc ./hasty --target gfx942 --seed 1 "
                        "--strategy dpp --cases 10 --corpus none --jobs 1 --out out");
  EXPECT_EQ(fuzz.status, 1) << fuzz.errors;
  EXPECT_THAT(fuzz.output, ContainsRegex("new .* wait state missing"));
}

TEST_F(Launches, AnUnusedShuffleStillNeedsTheLanesThatItNames) {
  Invocation ran = check(R"(define i32 @f(i32 %x) convergent {
    %unused = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %x, i32 1, i32 31)
    ret i32 %x
  })");
  EXPECT_THAT(ran.all("verdict"), ElementsAre("proved"));
  EXPECT_THAT(listIn(ran, "launches"), ElementsAre("all lanes"));
}

TEST_F(Launches, AVolatileLoadSeesTheHalfOfItsWordThatWasStored) {
  Invocation ran = check(R"(define i16 @f(ptr addrspace(1) %word, i16 %half) {
    %before = load volatile <2 x i16>, ptr addrspace(1) %word, align 4
    %upper = getelementptr i16, ptr addrspace(1) %word, i64 1
    store volatile i16 %half, ptr addrspace(1) %upper
    %after = load volatile <2 x i16>, ptr addrspace(1) %word, align 4
    %read = extractelement <2 x i16> %after, i64 1
    ret i16 %read
  })");
  EXPECT_THAT(ran.all("verdict"), ElementsAre("proved"));
}

TEST_F(Launches, OnGfx9AnyWaitLeavesAtMostFifteenSharedLoadsOutstanding) {
  write("f.ll",
        "define i32 @f(ptr addrspace(3) %p) {\n%x = load i32, ptr addrspace(3) %p\nret i32 %x\n}");
  auto verdictAfter = [&](unsigned laterLoads) {
    std::string code =
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n.text\n.globl f\n.type f,@function\nf:\n"
        "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\nds_read_b32 v1, v0\n";
    for (unsigned load = 0; load < laterLoads; ++load)
      code += "ds_read_b32 v2, v0\n";
    write("f.s", code + "s_waitcnt vmcnt(0)\nv_mov_b32_e32 v0, v1\ns_waitcnt "
                        "lgkmcnt(0)\ns_setpc_b64 s[30:31]\n");
    return run("lanecheck check --json f.ll --asm f.s").all("verdict");
  };
  EXPECT_THAT(verdictAfter(15), ElementsAre("proved"));
  EXPECT_THAT(verdictAfter(14), ElementsAre("race"));
}

TEST_F(Launches, AStoreBeforeAnAcquireDoesNotStandForTheWavesUpdateAfterIt) {
  write("f.ll", R"(@sum = internal addrspace(3) global i32 poison
    define amdgpu_kernel void @f(ptr addrspace(1) %count, i32 %x) {
      %t = call i32 @llvm.amdgcn.workitem.id.x()
      %ticket = atomicrmw add ptr addrspace(1) %count, i32 %x syncscope("agent") monotonic
      %isFirst = icmp eq i32 %t, 0
      br i1 %isFirst, label %clear, label %add
    clear:
      store i32 0, ptr addrspace(3) @sum
      br label %add
    add:
      fence syncscope("workgroup") acquire
      %old = atomicrmw add ptr addrspace(3) @sum, i32 %x syncscope("agent") monotonic
      ret void
    })");
  Invocation ran = run(
      "lanecheck check --json f.ll --target gfx1030 --strategy native --block 64 --backend-only");
  EXPECT_THAT(ran.all("reason"), ElementsAre(StartsWith("right for one order of the atomics")));
}

TEST_F(Launches, AVolatileLoadTooWideForTheTargetMayBeSplit) {
  Invocation ran =
      check(R"(define void @f(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) {
    %all = load volatile <32 x i32>, ptr addrspace(1) %in, align 16
    store <32 x i32> %all, ptr addrspace(1) %out, align 16
    ret void
  })");
  EXPECT_THAT(ran.all("verdict"), ElementsAre("proved"));
}

TEST_F(Launches, TheTripsOfALoopKeepTheirVolatileStoresInOrder) {
  StringRef source = R"(define void @f(ptr addrspace(1) %out) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [ 0, %entry ], [ %next, %loop ]
      %cell = getelementptr i32, ptr addrspace(1) %out, i64 %i
      store volatile i32 7, ptr addrspace(1) %cell
      %next = add i64 %i, 1
      %more = icmp ult i64 %next, 2
      br i1 %more, label %loop, label %done
    done:
      ret void
  })";
  write("loop.ll", source);
  auto verdictIfFirstIs = [&](unsigned offset) {
    write("loop.ptx", formatv(R"(.version 8.0
      .target sm_90
      .address_size 64
      .visible .func f(.param .b64 out) {{
        .reg .b64 %to;
        ld.param.b64 %to, [out];
        st.volatile.global.b32 [%to+{0}], 7;
        st.volatile.global.b32 [%to+{1}], 7;
        ret;
      })",
                              offset, 4 - offset)
                          .str());
    return run("lanecheck check --json loop.ll --asm loop.ptx").all("verdict");
  };
  EXPECT_THAT(verdictIfFirstIs(0), ElementsAre("proved"));
  EXPECT_THAT(verdictIfFirstIs(4), ElementsAre("race"));
}

TEST_F(Launches, AVolatileAccessThatIsOnlyRelaxedStopsAProof) {
  StringRef source = R"(define void @f(ptr addrspace(1) %out) {
    store volatile i32 7, ptr addrspace(1) %out
    ret void
  })";
  EXPECT_THAT(check(source).all("verdict"), ElementsAre("proved"));
  EXPECT_THAT(check(source, "s/st.volatile/st.relaxed.sys/").all("verdict"), ElementsAre("tested"));
}

TEST_F(Launches, AVisibleArrayHasNoMoreThanItsDeclaredAlignment) {
  StringRef source = R"(@cells = addrspace(1) global [2 x i32] zeroinitializer, align 4
    define ptx_kernel void @f() "nvvm.reqntid"="2" {
      %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %mine = getelementptr i32, ptr addrspace(1) @cells, i32 %t
      store i32 %t, ptr addrspace(1) %mine
      ret void
    })";
  EXPECT_THAT(check(source).all("verdict"), ElementsAre("proved"));
  Invocation ran = check(source, "s/add.s64/or.b64/");
  EXPECT_THAT(ran.all("verdict"), ElementsAre("race"));
  EXPECT_THAT(listIn(ran, "launches"), ElementsAre("block 2, variables barely aligned"));
}

TEST_F(Launches, AVectorOfBitsThatIsReadPastItsParameterIsWrongAndHidesNoOtherFault) {
  const char *source = R"(
    define i32 @f(<4 x i1> %m, i32 %x) {
      %on = extractelement <4 x i1> %m, i32 3
      %r = select i1 %on, i32 %x, i32 7
      ret i32 %r
    })";
  Invocation ran = check(source);
  EXPECT_THAT(ran.all("verdict"), ElementsAre("wrong-code"));
  EXPECT_THAT(ran.all("reason"), ElementsAre(HasSubstr("past its 1 bytes")));
  EXPECT_THAT(check(source, R"(s/param_0\[1\]/param_0[4]/)").all("verdict"), ElementsAre("proved"));
  EXPECT_THAT(check(source, "s/, 7,/, 8,/").all("reason"), ElementsAre(HasSubstr("expected 7")));
}

TEST_F(Launches, AmdCodeMustDefineTheVariableThatItsSourceDefines) {
  write("g.ll", R"(@g = addrspace(1) global i32 0
    define void @f() {
      store i32 1, ptr addrspace(1) @g
      ret void
    })");
  auto verdictAfter = [&](const Twine &edit) {
    return run("llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 g.ll -o - | sed -E '" + edit +
               "' > g.s && lanecheck check --json g.ll --asm g.s")
        .all("verdict");
  };
  EXPECT_THAT(verdictAfter(""), ElementsAre("proved"));
  EXPECT_THAT(verdictAfter(R"(/^g:/,/\.size\s+g/d)"), ElementsAre("undecided"));
}

} // namespace
} // namespace lanecheck
