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
  Invocation whole = run("lanecheck report --json whole --out whole");
  // A shard that is named twice counts once.
  Invocation merged = run("lanecheck report --json part? part1 --out merged");
  EXPECT_EQ(merged.cases(), 16);
  EXPECT_EQ(merged.counts(), whole.counts());
  EXPECT_EQ(run("ls merged/findings").output, run("ls whole/findings").output);
  EXPECT_EQ(merged.status, 1);
  EXPECT_EQ(run("lanecheck check merged/findings").status, 1);
  EXPECT_EQ(run("lanecheck report --json merged --out again").output, merged.output);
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
