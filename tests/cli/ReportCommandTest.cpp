#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

using Shards = Cli;

/// Some of these race: those with the reduction in a loop.
constexpr llvm::StringLiteral fuzz =
    "lanecheck fuzz --op gpu.all_reduce --kind add --type i32 --type f16 "
    "--target sm_90 --block 32 --opt 2 --cases 16 --known none ";

TEST_F(Shards, MergedEqualTheWholeRun) {
  run(fuzz + "--out whole; for i in 1 2 3; do " + fuzz + "--shard $i/3 --out part$i; done");
  Invocation whole = run("lanecheck report --known none --json whole --out whole");
  // A shard that is named twice counts once.
  Invocation merged = run("lanecheck report --known none --json part? part1 --out merged");
  EXPECT_EQ(merged.cases(), 16);
  EXPECT_EQ(merged.counts(), whole.counts());
  EXPECT_EQ(run("ls merged/findings").output, run("ls whole/findings").output);
  EXPECT_EQ(merged.status, 1);
  EXPECT_EQ(run("lanecheck check merged/findings").status, 1);
  EXPECT_EQ(run("lanecheck report --known none --json merged --out again").output, merged.output);
}

TEST_F(Shards, ThatAreMissingAreNamedInEveryReport) {
  Invocation report =
      run("lanecheck fuzz --op gpu.subgroup_reduce --type i32 --target sm_90 --cases 8 --shard 2/3;"
          "lanecheck report lanecheck-out --out .");
  EXPECT_EQ(report.status, 3);
  for (const std::string &text :
       {report.errors, read("report.html"), read("report.md"), read("junit.xml")})
    EXPECT_THAT(text, HasSubstr("is missing shards 1/3, 3/3."));
}

using Reports = Cli;

constexpr llvm::StringLiteral failingSweep =
    "lanecheck sweep --op gpu.all_reduce --kind add --type i32 --target gfx942 --block 24 "
    "--cases 1 --known none ";

TEST_F(Reports, KnowWhatShipsUnlessToldOtherwise) {
  ASSERT_EQ(run(failingSweep + "--out out").status, 1);
  EXPECT_EQ(run("lanecheck report out --out a").status, 0);
  EXPECT_EQ(run("lanecheck report out --out b --known none").status, 1);
  EXPECT_EQ(run("lanecheck report out --out c --known out/findings").status, 0);
}

TEST_F(Reports, ForgetAFindingWhoseFolderIsDeleted) {
  Invocation report = run(failingSweep + "--out out; rm -r out/findings/*;"
                                         "lanecheck report out --out out --known none");
  EXPECT_EQ(report.status, 0);
  EXPECT_THAT(read("out/report.md"), Not(HasSubstr("gpu.all_reduce")));
}

TEST_F(Reports, DoNotCallNewWhatAnotherShardSawTheNightBefore) {
  std::string first = (failingSweep + "--out a;").str(),
              second = (failingSweep + "--opt 1 --out b;").str();
  EXPECT_EQ(run(first + first + second + "lanecheck report a b --out both --known none").status, 0);
  EXPECT_EQ(run("lanecheck report both --out again --known none").status, 0);
  EXPECT_EQ(run("lanecheck report b --out alone --known none").status, 1);
}

TEST_F(Reports, LeaveARecordThatTheyCannotReadAsItIs) {
  run(failingSweep +
      R"(--out out; cp -r out newer; sed -i 's/"format":1/"format":99/' newer/campaigns/*)");
  Invocation report = run("lanecheck report out --out newer");
  EXPECT_EQ(report.status, 2);
  EXPECT_THAT(report.errors, HasSubstr("another version of lanecheck"));
  EXPECT_EQ(run(R"(grep -q '"format":99' newer/campaigns/*)").status, 0);
}

TEST_F(Reports, PassOverStrayFilesWithANote) {
  run(failingSweep +
      "--out out; touch out/{campaigns,findings}/notes.json; mkdir out/findings/mine");
  Invocation report = run("lanecheck report out --out out");
  EXPECT_EQ(report.status, 0);
  for (const char *stray : {"campaigns/notes.json", "findings/notes.json", "findings/mine"})
    EXPECT_THAT(report.errors, HasSubstr(stray));
}

TEST_F(Reports, AndCampaignsWriteFoldersThatFollowTheUmask) {
  run("umask 022;" + failingSweep + "--list --out out; lanecheck report out --out report");
  EXPECT_EQ(run("find out report -type d -printf '%m\\n' | sort -u").output, "755\n");
}

TEST_F(Shards, ThatJudgedNoCaseAreNoPass) {
  // There is no `redux` of an f64.
  Invocation sweep = run("lanecheck sweep --op gpu.subgroup_reduce --target sm_90 --strategy redux "
                         "--type f64 --kind add --cases 1");
  ASSERT_EQ(sweep.status, 3);
  Invocation report = run("lanecheck report lanecheck-out --out .");
  EXPECT_EQ(report.status, 3);
  for (const std::string &text : {report.errors, read("report.md"), read("junit.xml")})
    EXPECT_THAT(text, HasSubstr("No case was judged."));
}

} // namespace
} // namespace lanecheck
