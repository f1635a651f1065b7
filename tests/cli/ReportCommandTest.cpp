#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

using Shards = Cli;

/// Some of these fail, on blocks that are not whole waves.
constexpr llvm::StringLiteral fuzz = "lanecheck fuzz --op gpu.all_reduce --kind add --type i32 "
                                     "--target gfx942 --opt 2 --isel dag --cases 24 --known none ";

TEST_F(Shards, MergedEqualTheWholeRun) {
  run(fuzz + "--out whole; for i in 1 2 3; do " + fuzz + "--shard $i/3 --out part$i; done");
  Invocation whole = run("lanecheck report --json whole --out whole");
  // A shard that is named twice counts once.
  Invocation merged = run("lanecheck report --json part? part1 --out merged");
  EXPECT_EQ(merged.cases(), 24);
  EXPECT_EQ(merged.counts(), whole.counts());
  EXPECT_EQ(run("ls merged/findings").output, run("ls whole/findings").output);
  EXPECT_EQ(merged.status, 1);
  EXPECT_EQ(run("lanecheck check merged/findings").status, 1);
  EXPECT_EQ(run("lanecheck report --json merged --out again").output, merged.output);
}

TEST_F(Shards, ThatAreMissingAreNamedInEveryReport) {
  Invocation report = run(fuzz + "--block 64 --shard 2/3; lanecheck report lanecheck-out --out .");
  EXPECT_EQ(report.status, 3);
  for (const std::string &text :
       {report.errors, read("report.html"), read("report.md"), read("junit.xml")})
    EXPECT_THAT(text, HasSubstr("is missing shards 1/3, 3/3."));
}

} // namespace
} // namespace lanecheck
