#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

/// Has `sum.ptx` and `sum.s`: what `llc` makes of `sum.ll`.
class GivenAssembly : public Cli {
protected:
  void SetUp() override {
    ASSERT_EQ(run("cp cases/fadd_ordered.ll sum.ll &&"
                  "llc -mtriple=nvptx64 -mcpu=sm_80 sum.ll -o sum.ptx &&"
                  "llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a sum.ll -o sum.s")
                  .status,
              0);
  }
};

TEST_F(GivenAssembly, IsJudgedOnTheTargetThatItNames) {
  Invocation check = run("lanecheck check --json sum.ll --asm sum.ptx &&"
                         "lanecheck check --json sum.ll --asm sum.s");
  EXPECT_THAT(check.all("target"), ElementsAre("sm_80", "gfx90a"));
  EXPECT_THAT(check.all("verdict"), Each("proved"));
}

TEST_F(GivenAssembly, ThatNoPtxasHasSeenPassesOnAnAssumption) {
  write("ptxas", "#!/bin/sh\n");
  std::string check = "chmod +x ptxas; PATH=$PWD:$PATH lanecheck check sum.ll --asm ";
  EXPECT_THAT(run(check + "sum.ptx").output, HasSubstr("assumes: ptxas accepts the code"));
  EXPECT_THAT(run(check + "sum.s").output, Not(HasSubstr("ptxas")));
}

TEST_F(GivenAssembly, WithLaunchBoundsOfItsOwnPassesOnAnAssumption) {
  write("k.ll", R"(define ptx_kernel void @k(ptr addrspace(1) %count) {
                     atomicrmw add ptr addrspace(1) %count, i32 1 monotonic
                     ret void })");
  run("llc -mtriple=nvptx64 -mcpu=sm_80 k.ll; sed 's/^)$/) .maxntid 32/' k.s > bound.s");
  EXPECT_THAT(run("lanecheck check k.ll --asm k.s").output, Not(HasSubstr("bounds")));
  EXPECT_THAT(run("lanecheck check k.ll --asm bound.s").output,
              HasSubstr("assumes: the block keeps to the code's bounds"));
}

TEST_F(GivenAssembly, WithCrAloneForLineEndsIsRefusedForThat) {
  Invocation check = run("tr '\\n' '\\r' < sum.s > old.s; lanecheck check sum.ll --asm old.s");
  EXPECT_EQ(check.status, 2);
  EXPECT_THAT(check.errors, HasSubstr("CR alone"));
}

TEST_F(GivenAssembly, ForAnotherChipIsBadUsage) {
  Invocation check = run("lanecheck check sum.ll --asm sum.s --target gfx1100");
  EXPECT_THAT(check.errors, HasSubstr("sum.s is for gfx90a, not gfx1100"));
  EXPECT_EQ(check.status, 2);
  EXPECT_THAT(run("lanecheck check sum.ll --asm sum.ptx --target sm_70").errors,
              HasSubstr("sum.ptx is for sm_80, not sm_70"));
}

TEST_F(GivenAssembly, WithAnInstructionThatTheChipLacksIsInvalidAndSoAreItsCallers) {
  write("three.ll", R"(define i32 @sum(i32 %a, i32 %b) noinline {
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @caller(i32 %a) {
  %r = tail call i32 @sum(i32 %a, i32 %a)
  ret i32 %r
}
define i32 @sum2(i32 %a) {
  ret i32 %a
})");
  Invocation check = run("llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < three.ll |"
                         "sed s/v_add_u32/v_add_nc_u32/ > three.s;"
                         "lanecheck check --json three.ll --asm three.s");
  EXPECT_THAT(check.all("verdict"), ElementsAre("invalid", "invalid", "proved"));
  EXPECT_THAT(check.output, ContainsRegex("not supported on this GPU .line [0-9]+"));
}

TEST_F(GivenAssembly, MaySpellHalfRegistersEitherWay) {
  write("half.ll", "define half @f(half %a, half %b) { %r = fadd half %a, %b ret half %r }");
  for (llvm::StringRef sign : {"+", "-"})
    EXPECT_THAT(run("llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 half.ll -mattr=" + sign +
                    "real-true16 && lanecheck check --json half.ll --asm half.s")
                    .all("verdict"),
                ElementsAre("proved"));
}

TEST_F(GivenAssembly, ThatPtxasRejectsIsInvalid) {
  if (run("command -v ptxas").status)
    GTEST_SKIP() << "no ptxas";
  write("redux.ll", R"(define i32 @f(i32 %a) convergent {
  %r = call i32 @llvm.nvvm.redux.sync.add(i32 %a, i32 -1)
  ret i32 %r
})");
  Invocation check = run("llc -mtriple=nvptx64 -mcpu=sm_80 < redux.ll | sed s/sm_80/sm_75/ > r.ptx;"
                         "lanecheck check --json redux.ll --asm r.ptx");
  EXPECT_THAT(check.all("verdict"), ElementsAre("invalid"));
  EXPECT_THAT(check.all("reason"), ElementsAre(HasSubstr("sm_80 or higher")));
}

TEST_F(GivenAssembly, IsWhatIsJudged) {
  EXPECT_THAT(run("sed -i s/add.rn.f32/sub.rn.f32/ sum.ptx;"
                  "lanecheck check --json sum.ll --asm sum.ptx")
                  .all("verdict"),
              ElementsAre("wrong-code"));
}

TEST_F(GivenAssembly, PairsAMangledNameWithItsBareOne) {
  EXPECT_THAT(run("sed -i s/ordered_sum/_ZN3gpu11ordered_sumEfDv8_f/g sum.ptx;"
                  "lanecheck check --json sum.ll --asm sum.ptx")
                  .all("verdict"),
              ElementsAre("proved"));
}

TEST_F(GivenAssembly, WithoutTheFunctionIsNotAPass) {
  Invocation check = run("lanecheck check --json cases/fmax.ll --asm sum.ptx");
  EXPECT_THAT(check.all("reason"), ElementsAre("sum.ptx does not define this function"));
  EXPECT_EQ(check.status, 3);
}

TEST_F(GivenAssembly, ThatIsMalformedGetsADiagnosticWithItsLine) {
  Invocation check = run("head -n -4 sum.ptx > cut.ptx; lanecheck check sum.ll --asm cut.ptx");
  EXPECT_THAT(check.errors, ContainsRegex("^cut.ptx:[0-9]+:[0-9]+: error: "));
  EXPECT_EQ(check.status, 2);
}

} // namespace
} // namespace lanecheck
