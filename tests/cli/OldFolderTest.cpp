// `format1/` is an output folder as the first release wrote it, less the finding's stages. Every
// later release must open it, so it is never written anew.
#include "tests/cli/Cli.h"

#include "llvm/Config/llvm-config.h"

using namespace testing;

namespace lanecheck {
namespace {

class OldFolder : public Cli {
protected:
  /// The counts of another LLVM would rightly start again.
  void SetUp() override {
    ASSERT_EQ(run("cp -r '" LANECHECK_SOURCE_DIR "/tests/cli/format1' old && "
                  "sed -i 's/\"22.1.8\"/\"" LLVM_VERSION_STRING "\"/' old/campaigns/*")
                  .status,
              0);
  }
};

/// The folder's two campaigns, and their cases.
constexpr llvm::StringLiteral fuzz =
    "lanecheck fuzz --json --op gpu.all_reduce --kind add --type i32 --target gfx942 --block 24 "
    "--opt 2 ";
constexpr llvm::StringLiteral sweep =
    "lanecheck sweep --json --kind umin --type i32 --target sm_90 --strategy native --block 32 "
    "--opt 0 ";
constexpr int64_t fuzzCases = 4, sweepCases = 73;

TEST_F(OldFolder, IsReportedWhole) {
  Invocation report = run("lanecheck report --json old --known none --out report");
  EXPECT_EQ(report.cases(), fuzzCases + sweepCases);
  EXPECT_THAT(report.output, HasSubstr(R"("cases":4,"id":"wrong-code-e45a103a","status":"new")"));
  EXPECT_THAT(run("lanecheck check --json report/findings").all("verdict"),
              ElementsAre("wrong-code"));
}

TEST_F(OldFolder, HasItsCampaignTakenUp) {
  EXPECT_THAT(run(fuzz + "--cases 1 --out old").errors, HasSubstr("going on after 4 cases"));
  EXPECT_EQ(run("lanecheck report --json old --out report").cases(), fuzzCases + 1 + sweepCases);
}

TEST_F(OldFolder, HasItsFindingRecognisedUnderItsOwnId) {
  std::string meet = "lanecheck sweep --op gpu.all_reduce --kind add --type i32 --target gfx942 "
                     "--block 24 --cases 1 ";
  EXPECT_THAT(run(meet + "--known old").output,
              ContainsRegex("0 new findings, 1 known.* 1 x  wrong-code-e45a103a"));
  EXPECT_THAT(run(meet + "--known none --out old").output,
              ContainsRegex("0 new findings, 1 open.* 1 x  wrong-code-e45a103a"));
}

TEST_F(OldFolder, HasAllOfAMatrixSweptThatHasGrownSince) {
  Invocation fresh = run(sweep + "--out fresh");
  ASSERT_GT(fresh.cases(), sweepCases);
  EXPECT_EQ(run(sweep + "--out old").counts(), fresh.counts());
}

} // namespace
} // namespace lanecheck
