#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

using Fuzz = Cli;
using Sweep = Cli;

/// Quick cases that LLVM gets right.
constexpr llvm::StringLiteral calmFuzz =
    "lanecheck fuzz --json --op gpu.subgroup_reduce --kind add --type i32 --target sm_90 "
    "--strategy shuffle --opt 2 ";
/// Cases that it gets wrong.
constexpr llvm::StringLiteral failingSweep =
    "lanecheck sweep --json --op gpu.all_reduce --kind add --type i32 --target gfx942 --block 24 "
    "--known none ";

TEST_F(Fuzz, RunsExactlyTheCasesAskedForWhateverTheJobs) {
  Invocation serial = run(calmFuzz + "--cases 41 --jobs 1 --out serial");
  EXPECT_EQ(serial.cases(), 41);
  EXPECT_EQ(serial.status, 0);
  EXPECT_EQ(run(calmFuzz + "--cases 41 --jobs 3 --out parallel").counts(), serial.counts());
}

TEST_F(Fuzz, ASecondRunGoesOnAndReportsItsOwnCases) {
  run(calmFuzz + "--cases 5");
  Invocation second = run(calmFuzz + "--cases 7");
  EXPECT_THAT(second.errors, HasSubstr("going on after 5 cases"));
  EXPECT_EQ(second.cases(), 7);
  EXPECT_EQ(run("lanecheck report --json lanecheck-out --out report").cases(), 12);
}

/// Starts the command, and sends it the signal once it has a record.
std::string withSignal(const llvm::Twine &command, llvm::StringRef signal) {
  return (command + " & until ls lanecheck-out/campaigns/*.json >&2; do sleep 0.02; done; kill -" +
          signal + " $!; wait $!")
      .str();
}

TEST_F(Fuzz, AKilledRunIsCompletedByTheNext) {
  EXPECT_EQ(run(withSignal(calmFuzz + "--cases 200", "KILL")).status, 128 + 9);
  EXPECT_EQ(run("lanecheck report lanecheck-out --out early").status, 3);
  run(calmFuzz + "--cases 200");
  Invocation report = run("lanecheck report --json lanecheck-out --out report");
  EXPECT_EQ(report.counts(), run(calmFuzz + "--cases 200 --out whole").counts());
  EXPECT_EQ(report.status, 0);
}

TEST_F(Fuzz, CtrlCEndsWithASummaryAndIsNotAPass) {
  Invocation fuzz = run(withSignal(calmFuzz + "--time 600", "INT"));
  EXPECT_GE(fuzz.cases(), 0);
  EXPECT_EQ(fuzz.status, 130);
}

TEST_F(Fuzz, RefusesToRunTwiceInOneFolderAtOnce) {
  Invocation second = run(calmFuzz +
                          "--time 600 & "
                          "until ls lanecheck-out/campaigns/*.json; do sleep 0.02; done;" +
                          calmFuzz + "--time 600; status=$?; kill $!; wait; exit $status");
  EXPECT_THAT(second.errors, HasSubstr("already running"));
  EXPECT_EQ(second.status, 2);
}

TEST_F(Fuzz, AWriteThatFailsIsAnErrorAndKeepsTheRecord) {
  run(calmFuzz + "--cases 5");
  Invocation full = run("set -o pipefail; (ulimit -f 0; " + calmFuzz + "--cases 5) 2>&1 | cat");
  EXPECT_THAT(full.output, HasSubstr("cannot write lanecheck-out/campaigns/"));
  EXPECT_EQ(full.status, 2);
  EXPECT_EQ(run("lanecheck report --json lanecheck-out --out report").cases(), 5);
}

TEST_F(Fuzz, RefusesAFolderOfAnotherFormat) {
  run(calmFuzz + R"(--cases 1; sed -i 's/"format":1/"format":99/' lanecheck-out/campaigns/*)");
  Invocation fuzz = run(calmFuzz + "--cases 1");
  EXPECT_THAT(fuzz.errors, HasSubstr("another version of lanecheck"));
  EXPECT_EQ(fuzz.status, 2);
}

TEST_F(Fuzz, DoesNotAddUpTheCountsOfAToolchainThatWasRebuilt) {
  write("llc", "#!/bin/sh\nexec llc \"$@\"\n");
  constexpr llvm::StringLiteral fuzz =
      "lanecheck fuzz --llc ./llc --op llvm.vector.reduce --kind xor "
      "--type i32 --target sm_90 --strategy native --cases 2;";
  constexpr llvm::StringLiteral report =
      "lanecheck report --json lanecheck-out --out lanecheck-out";
  run("chmod +x llc;" + fuzz + fuzz);
  EXPECT_EQ(run(report).cases(), 4);
  run("echo '# patched' >> llc;" + fuzz);
  EXPECT_EQ(run(report).cases(), 2);
}

TEST_F(Fuzz, AShardThatJudgesNothingIsNotAPass) {
  Invocation fuzz = run(calmFuzz + "--cases 1 --shard 2/2");
  EXPECT_EQ(fuzz.cases(), 0);
  EXPECT_EQ(fuzz.status, 3);
}

TEST_F(Fuzz, SaysSoIfItsTimeEndsBeforeItsFirstCase) {
  Invocation fuzz = run("lanecheck fuzz --time 0.000001");
  EXPECT_THAT(fuzz.output, HasSubstr("The seed files took all the time"));
  EXPECT_EQ(fuzz.status, 3);
}

TEST_F(Sweep, AFindingThatIsDeclinedOnReplayIsNotCalledFixed) {
  run(failingSweep);
  Invocation replay = run("lanecheck check lanecheck-out/findings --strategy redux");
  EXPECT_THAT(replay.output, HasSubstr("0 still failing, 0 fixed, 1 declined"));
  EXPECT_EQ(replay.status, 3);
}

TEST_F(Sweep, SavesAFindingThatReplaysWithNoOptions) {
  EXPECT_EQ(run(failingSweep).status, 1);
  Invocation replay = run("lanecheck check --json lanecheck-out/findings");
  EXPECT_THAT(replay.all("verdict"), AllOf(Not(IsEmpty()), Each("wrong-code")));
  EXPECT_THAT(run("cat lanecheck-out/findings/*/finding.json").output,
              AllOf(HasSubstr(R"("verdict": "wrong-code")"), HasSubstr(R"("target": "gfx942")"),
                    HasSubstr(R"("strategy": "native")")));
}

TEST_F(Sweep, ListsEachUnprovedCaseWithAFileThatReplays) {
  Invocation sweep = run(failingSweep + "--list");
  ASSERT_THAT(sweep.all("file"), SizeIs(sweep.cases()));
  EXPECT_EQ(run("lanecheck check --json lanecheck-out/cases").all("verdict"), sweep.all("verdict"));
}

TEST_F(Sweep, PrintsItsMatrixAndStartsAgainOnceFinished) {
  constexpr llvm::StringLiteral sweep = "lanecheck sweep --op gpu.subgroup_reduce --kind xor "
                                        "--type i32 --target gfx1100 --strategy shuffle ";
  EXPECT_THAT(run(sweep).output, HasSubstr("gpu.subgroup_reduce by shuffle\n"
                                           "         gfx\n"
                                           "        1100\n"
                                           "  i32      .\n"));
  int64_t cases = run(sweep + "--json").cases();
  EXPECT_GT(cases, 0);
  EXPECT_EQ(run("lanecheck report --json lanecheck-out --out report").cases(), cases);
}

} // namespace
} // namespace lanecheck
