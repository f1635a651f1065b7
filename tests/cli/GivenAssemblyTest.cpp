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

TEST_F(GivenAssembly, ForAnotherChipIsBadUsage) {
  Invocation check = run("lanecheck check sum.ll --asm sum.s --target gfx1100");
  EXPECT_THAT(check.errors, HasSubstr("sum.s is for gfx90a, not gfx1100"));
  EXPECT_EQ(check.status, 2);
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
