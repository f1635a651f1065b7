// Each command with Triton 3.6.0 itself, which ci/triton installs and names.
#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

class RealTriton : public Cli {
protected:
  void SetUp() override {
    if (!getenv("LANECHECK_TEST_TRITON"))
      GTEST_SKIP() << "ci/triton runs this one";
    ASSERT_TRUE(run("cp -r " LANECHECK_SOURCE_DIR "/tests/cli/triton-cache cache && "
                    "cp -r " LANECHECK_SOURCE_DIR "/corpus/triton known")
                    .succeeded());
  }

  Invocation withTriton(const llvm::Twine &command) const {
    return run(command + R"( --json --triton "$LANECHECK_TEST_TRITON")");
  }
};

TEST_F(RealTriton, AKernelIsProvedOnEachDefaultTarget) {
  EXPECT_THAT(withTriton("lanecheck check cache/*/*.ttir --warps 2").all("verdict"),
              AllOf(SizeIs(6), Each("proved")));
}

TEST_F(RealTriton, ASizeThatItsVerifierRefusesIsDeclined) {
  EXPECT_THAT(withTriton("sed s/128/96/g cache/suffix/*.ttir | lanecheck check -").all("verdict"),
              AllOf(Not(IsEmpty()), Each("declined")));
}

TEST_F(RealTriton, AProductMayBeFusedThroughAFoldOfOneTuple) {
  write("fused.ttir", R"(
    tt.func public @f(%out: !tt.ptr<f32>, %a: f32, %b: f32) {
      %one = tt.splat %a : f32 -> tensor<1xf32>
      %square = arith.mulf %one, %one : tensor<1xf32>
      %both:2 = "tt.reduce"(%square, %one) <{axis = 0 : i32}> ({
      ^bb0(%w: f32, %x: f32, %y: f32, %z: f32):
        tt.reduce.return %w, %x : f32, f32
      }) : (tensor<1xf32>, tensor<1xf32>) -> (f32, f32)
      %sum = arith.addf %b, %both#0 : f32
      tt.store %out, %sum : !tt.ptr<f32>
      tt.return
    })");
  EXPECT_THAT(withTriton("lanecheck check fused.ttir").all("verdict"),
              AllOf(SizeIs(3), Each("proved")));
}

TEST_F(RealTriton, EachKnownFaultReplaysAndIsRecognised) {
  Invocation known = withTriton("lanecheck check known");
  EXPECT_EQ(known.all("verdict"), known.all("saved_verdict"));
  EXPECT_EQ(known.all("known"),
            run("for f in known/*/finding.json; do tr -d '\\n' < $f; echo; done").all("id"));
}

TEST_F(RealTriton, AFindingBlamesItsPassAndReproducesWithTritonAlone) {
  Invocation shrunk = run("lanecheck shrink known/thread-locality-mixed-ops/case.mlir "
                          R"(-o small.mlir --finding bug --triton "$LANECHECK_TEST_TRITON")");
  ASSERT_TRUE(shrunk.succeeded()) << shrunk.errors;
  EXPECT_THAT(read("bug/finding.json"), HasSubstr(R"("pass": "optimize_thread_locality")"));
  EXPECT_THAT(run("lanecheck check --json bug").all("verdict"), ElementsAre("wrong-code"));
  Invocation reproduced = run("sh bug/reproduce.sh");
  EXPECT_EQ(reproduced.status, 1);
  EXPECT_THAT(reproduced.errors, HasSubstr("still makes the instructions"));
}

TEST_F(RealTriton, ACampaignProvesMostCasesAndMeetsNothingNew) {
  Invocation fuzz = withTriton("lanecheck fuzz --cases 60 --seed 1");
  EXPECT_EQ(fuzz.status, 0) << fuzz.output << fuzz.errors;
  llvm::json::Value counts = fuzz.counts();
  EXPECT_THAT(counts.getAsObject()->getObject("verdicts")->getInteger("proved"), Optional(Gt(40)));
}

TEST_F(RealTriton, AGateAgainstItselfPasses) {
  Invocation gate = run(R"(lanecheck gate --cases 30 --base-triton "$LANECHECK_TEST_TRITON" )"
                        R"(--patched-triton "$LANECHECK_TEST_TRITON")");
  EXPECT_EQ(gate.status, 0) << gate.errors;
  EXPECT_THAT(gate.output, HasSubstr("the patch was not exercised"));
}

} // namespace
} // namespace lanecheck
