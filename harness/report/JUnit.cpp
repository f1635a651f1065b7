#include "harness/report/JUnit.h"

#include "harness/support/Text.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck {

using Outcome = JUnitTest::Outcome;

std::string junitOf(StringRef suite, ArrayRef<JUnitTest> tests, double seconds) {
  auto countOf = [&](Outcome outcome) {
    return count_if(tests, [&](const JUnitTest &test) { return test.outcome == outcome; });
  };
  std::string xml;
  raw_string_ostream out(xml);
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      << formatv(R"(<testsuite name="{0}" tests="{1}" failures="{2}" errors="0" skipped="{3}")"
                 R"( time="{4:F3}">)",
                 xmlText(suite), tests.size(), countOf(Outcome::Failed), countOf(Outcome::Skipped),
                 seconds)
      << "\n";
  for (const JUnitTest &test : tests) {
    out << formatv(R"(<testcase classname="{0}" name="{1}">)", xmlText(test.group),
                   xmlText(test.name));
    if (test.outcome != Outcome::Passed)
      out << formatv(R"(<{0} message="{1}">{2}</{0}>)",
                     test.outcome == Outcome::Failed ? "failure" : "skipped", xmlText(test.message),
                     xmlText(test.details));
    out << "</testcase>\n";
  }
  out << "</testsuite>\n</testsuites>\n";
  return xml;
}

JUnitTest junitTestOf(const ReportedFinding &finding) {
  Outcome outcome = finding.status == Filing::Status::New     ? Outcome::Failed
                    : finding.status == Filing::Status::Fixed ? Outcome::Passed
                                                              : Outcome::Skipped;
  return {("findings." + nameOf(finding.status)).str(), finding.id, outcome, finding.title,
          finding.message + "\n\n" + finding.source};
}

std::string junitOf(const Report &report) {
  std::vector<JUnitTest> tests;
  append_range(tests, map_range(report.findings, junitTestOf));
  for (const std::string &gap : report.gaps)
    tests.push_back({"shards", gap, Outcome::Failed, gap});
  for (const CampaignRecord &record : report.records)
    if (record.isFinished)
      tests.push_back({"shards", record.campaign + " --shard " + record.shard.name()});
  return junitOf("lanecheck", tests, report.seconds);
}

} // namespace lanecheck
