// The patch is a pass plugin that plants faults, on the LLVM that lanecheck was built with.
#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

class GateCommand : public Cli {
protected:
  Invocation gate(const std::string &arguments) const {
    return run("lanecheck gate --base " LLVM_PREFIX " --patched " LLVM_PREFIX
               " --op scalar-chain --kind mul --type i32 --target sm_90 --opt 1 " +
               arguments);
  }

  static std::string plant(const std::string &side, const std::string &fault) {
    return " --" + side + "-pass-plugin " FAULTY_PLUGIN " --" + side + "-llvm-flag=-plant=" + fault;
  }

  static int64_t summary(const Invocation &invocation, llvm::StringRef key) {
    return invocation.objects().back().getObject("summary")->getInteger(key).value_or(-1);
  }
};

TEST_F(GateCommand, AToolchainAgainstItselfPassesAndJudgesNothing) {
  Invocation same = gate("--cases 20 --json");
  EXPECT_EQ(same.status, 0) << same.errors;
  EXPECT_EQ(same.cases(), 0);
  EXPECT_GE(summary(same, "compared"), 20);
  EXPECT_THAT(read("lanecheck-gate/summary.md"), HasSubstr("the patch was not exercised"));
}

TEST_F(GateCommand, AMiscompileFailsWithAShrunkCaseThatOnlyThePatchGetsWrong) {
  Invocation worse = gate("--cases 20 --json --out out" + plant("patched", "miscompile"));
  ASSERT_EQ(worse.status, 1) << worse.errors;
  EXPECT_THAT(worse.all("verdict"),
              AllOf(Each("wrong-code"), SizeIs(summary(worse, "regressions"))));
  EXPECT_THAT(read("out/summary.md"), AllOf(HasSubstr("## Regressions"), HasSubstr("plant-faults"),
                                            HasSubstr("```llvm"), Not(HasSubstr("not shrunk"))));
  EXPECT_THAT(read("out/junit.xml"), HasSubstr("<failure"));
  EXPECT_EQ(run("lanecheck check out/regressions").status, 1);
  EXPECT_EQ(run("lanecheck check out/regressions --llvm-flag=-plant=none").status, 0);

  write("out/regressions/mine/notes", "kept");
  EXPECT_EQ(gate("--cases 1 --out out").status, 0);
  EXPECT_EQ(run("ls out/regressions").output, "mine\n");
}

TEST_F(GateCommand, ARightPatchThatMeetsAKnownFaultIsListedAndPasses) {
  Invocation exposing = gate("--cases 2 --out out" + plant("patched", "expose"));
  EXPECT_EQ(exposing.status, 0) << exposing.output;
  EXPECT_THAT(read("out/summary.md"), HasSubstr("## Known faults of the back end"));
}

TEST_F(GateCommand, AFlagTooManyFailsThoughNoAssemblyChanges) {
  Invocation worse = gate("--cases 10 --json" + plant("patched", "nsw"));
  EXPECT_EQ(worse.status, 1) << worse.errors;
  EXPECT_THAT(read("lanecheck-gate/summary.md"), HasSubstr("middle-end (plant-faults)"));
}

TEST_F(GateCommand, AFaultOfAnMlirPassInOneTypeAndSomeLengthsIsWalkedToBlamedAndReplayed) {
  std::string command =
      "lanecheck gate --op vector.reduction --kind add --target sm_90 --cases 200 "
      "--patched-mlir-plugin " MLIR_PLUGIN
      " --patched-mlir-pipeline 'gpu.module(unroll-reductions)'";
  Invocation right = run(command);
  EXPECT_EQ(right.status, 0) << right.output << right.errors;
  EXPECT_THAT(right.output, HasSubstr("came out differently"));

  EXPECT_EQ(run(command + " --patched-llvm-flag=-unroll-fault=odd-i16").status, 1);
  EXPECT_THAT(read("lanecheck-gate/summary.md"), HasSubstr("mlir-pipeline (unroll-reductions)"));
  EXPECT_THAT(run("lanecheck check lanecheck-gate/regressions").output,
              HasSubstr(" still failing, 0 fixed"));
}

TEST_F(GateCommand, AFaultOnOneInputInBillionsFails) {
  Invocation worse = gate("--cases 2 --json" + plant("patched", "rarely"));
  EXPECT_EQ(worse.status, 1) << worse.errors;
  EXPECT_THAT(worse.all("verdict"), Contains("wrong-code"));
}

TEST_F(GateCommand, AFixIsListedAndABugOnBothSidesDoesNotFail) {
  Invocation better = gate("--cases 10" + plant("base", "miscompile"));
  EXPECT_EQ(better.status, 0) << better.errors;
  EXPECT_THAT(better.output, AllOf(HasSubstr("Fixed"), HasSubstr("scalar-chain")));
  EXPECT_EQ(gate("--cases 10" + plant("base", "miscompile") + plant("patched", "miscompile") +
                 " --patched-llvm-flag=-nvptx-sched4reg")
                .status,
            0);
}

TEST_F(GateCommand, TheCorpusIsComparedAndAnotherKindOfFindingIsARegression) {
  write("corpus/product.ll", R"(; lanecheck: --target sm_90
define i32 @product(i32 %a, i32 %b) {
  %r = mul i32 %a, %b
  ret i32 %r
})");
  Invocation worse = gate("--cases 1 --corpus corpus --json" + plant("base", "miscompile") +
                          plant("patched", "fatal"));
  ASSERT_EQ(worse.status, 1) << worse.errors;
  EXPECT_EQ(worse.all("file").front(), "corpus/product.ll");
  EXPECT_EQ(worse.all("base_verdict").front(), "wrong-code");
  EXPECT_EQ(worse.all("verdict").front(), "crash");
}

TEST_F(GateCommand, TheAnswerDoesNotDependOnTheJobs) {
  for (std::string where : {"--jobs 1 --out 1", "--jobs 3 --out 3"})
    EXPECT_EQ(gate("--cases 30 " + where + plant("patched", "miscompile")).status, 1);
  EXPECT_EQ(read("1/summary.md"), read("3/summary.md"));
}

TEST_F(GateCommand, APrefixWithoutLlvmIsBadUsageAndSaysWhy) {
  Invocation bad = run("mkdir empty; XDG_CACHE_HOME=$PWD/cache lanecheck gate --base empty "
                       "--patched " LLVM_PREFIX " --jobs 1");
  EXPECT_EQ(bad.status, 2);
  EXPECT_THAT(bad.errors, AllOf(HasSubstr("against 'empty'"), HasSubstr("LLVMConfig.cmake")));
}

} // namespace
} // namespace lanecheck
