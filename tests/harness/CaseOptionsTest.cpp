#include "harness/check/CaseOptions.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

CaseOptions headerIn(StringRef text) {
  return cantFail(CaseOptions().withHeaderOf({text, "case"}));
}

TEST(Header, GivesBackTheCaseThatItWasWrittenFor) {
  Result result;
  result.verdict = Verdict::Race;
  result.input = "in[0..23]=1 in[24]=0";
  result.subject = {"f",
                    {cantFail(Target::parse("gfx1100:wave64")), Strategy::Dpp, 3,
                     /*backendOnly=*/true, Selector::Global},
                    {8, 4, 2}};
  for (Language language : {Language::Mlir, Language::LlvmIr}) {
    std::string text = headerOf(result, language) + "code\n";
    CaseOptions options = headerIn(text);
    EXPECT_THAT(options.targets, ElementsAre(result.subject.configuration.target));
    EXPECT_THAT(options.strategies, ElementsAre(Strategy::Dpp));
    EXPECT_EQ(options.block, result.subject.block);
    EXPECT_EQ(options.optLevel, 3U);
    EXPECT_EQ(options.backendOnly, true);
    EXPECT_EQ(options.selector, Selector::Global);
    EXPECT_EQ(options.input, result.input);
    EXPECT_EQ(options.found, Verdict::Race);
    EXPECT_EQ(withoutHeader(text), "code\n");
  }
}

TEST(Header, EndsAtTheFirstLineOfCode) {
  CaseOptions options =
      headerIn("; RUN: llc\n\n; lanecheck: --opt=1\ncode\n; lanecheck: --opt 3\n");
  EXPECT_EQ(options.optLevel, 1U);
}

TEST(Header, IsNotProseThatStartsWithTheProgramsName) {
  EXPECT_THAT(headerIn("// lanecheck: try --target sm_90\n").targets, IsEmpty());
}

} // namespace
} // namespace lanecheck
