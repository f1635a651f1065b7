#include "harness/report/Html.h"
#include "harness/report/JUnit.h"
#include "harness/report/Markdown.h"
#include "harness/support/Text.h"

#include <gmock/gmock.h>

using namespace testing;

namespace lanecheck {
namespace {

/// Every text in it has markup of each kind.
Report reportWithMarkup() {
  std::string text = "<b x=\"1\">a|b & *c*\x1b\xff\n```\n";
  Report report{.records = {{.campaign = text}}, .gaps = {text}};
  report.findings.push_back({.id = text,
                             .title = text,
                             .message = text,
                             .blame = text,
                             .source = text,
                             .laneDiagram = text,
                             .folder = text});
  Result result;
  result.reason = text;
  report.tally.add(result);
  ++report.matrix.cells[{text, text, text, text}][Verdict::Race];
  return report;
}

TEST(Report, UsersTextStaysTextInHtmlAndXml) {
  for (const std::string &page : {htmlOf(reportWithMarkup()), junitOf(reportWithMarkup())}) {
    EXPECT_THAT(page, HasSubstr("&lt;b x=&quot;1&quot;&gt;a|b &amp; *c*\\x1b"));
    EXPECT_THAT(page, Not(AnyOf(HasSubstr("<b x"), HasSubstr("\x1b"), HasSubstr("\xff"))));
  }
}

TEST(Report, UsersTextStaysTextInMarkdown) {
  std::string page = markdownOf(reportWithMarkup());
  EXPECT_THAT(page, HasSubstr(R"(| \<b x="1"\>a\|b \& \*c\*)"));
  EXPECT_THAT(page, HasSubstr("\n````mlir\n<b x"));
}

TEST(Report, OnlyANewFindingFailsInJUnit) {
  using enum ReportedFinding::Status;
  Report report{.findings = {{New}, {Open}, {Known}, {Fixed}}};
  EXPECT_THAT(junitOf(report), HasSubstr(R"(tests="4" failures="1" errors="0" skipped="2")"));
}

TEST(Text, AShellWordIsQuotedOnlyIfItHasToBe) {
  EXPECT_EQ(shellWord("out/findings"), "out/findings");
  EXPECT_EQ(shellWord("it's $HOME"), R"('it'\''s $HOME')");
}

TEST(Matrix, ACellShowsItsWorstVerdictAndDeclinedOnlyAlone) {
  VerdictCounts cell;
  for (Verdict verdict : {Verdict::Declined, Verdict::Proved, Verdict::Tested, Verdict::Undecided,
                          Verdict::WrongCode}) {
    ++cell[verdict];
    EXPECT_EQ(worstOf(cell), verdict);
  }
}

TEST(Tally, ReasonsThatDifferOnlyInNumbersCountTogether) {
  Tally tally;
  for (const char *reason : {"v_mfma_f32 at line 12", "a call", "v_mfma_f32 at line 7"}) {
    Result result;
    result.reason = reason;
    tally.add(result);
  }
  EXPECT_THAT(tally.commonestReasons(Verdict::Undecided, 5),
              ElementsAre(Pair("v_mfma_f32 at line N", 2), Pair("a call", 1)));
}

} // namespace
} // namespace lanecheck
