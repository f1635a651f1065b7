#include "harness/report/Markdown.h"

#include "harness/support/Text.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck {

std::string markdownTable(ArrayRef<std::string> headings, ArrayRef<std::vector<std::string>> rows) {
  std::string table;
  auto addRow = [&](ArrayRef<std::string> cells) {
    for (const std::string &cell : cells)
      table += "| " + markdownText(cell) + " ";
    table += "|\n";
  };
  addRow(headings);
  addRow(std::vector<std::string>(headings.size(), "---"));
  for (const std::vector<std::string> &row : rows)
    addRow(row);
  return table;
}

std::string markdownOf(const ReportedFinding &finding) {
  std::string section = "### " + markdownText(finding.title) + "\n\n";
  section += "Finding " + markdownText(finding.id) + ".";
  if (!finding.blame.empty())
    section += " Blame: " + markdownText(finding.blame) + ".";
  section += "\n\n";
  if (!finding.message.empty())
    section += markdownBlock(finding.message, "text") + "\n";
  if (!finding.source.empty())
    section +=
        markdownBlock(finding.source, finding.language == Language::Mlir ? "mlir" : "llvm") + "\n";
  return section;
}

std::string markdownOf(const Report &report) {
  std::string page = "# lanecheck: " + report.headline() + "\n\n";
  for (const std::string &gap : report.gaps)
    page += "**Incomplete:** " + markdownText(gap) + "\n\n";

  std::vector<std::vector<std::string>> rows;
  for (Verdict verdict : report.tally.verdicts.present()) {
    auto commonest = report.tally.commonestReasons(verdict, 1);
    rows.push_back({nameOf(verdict).str(), formatv("{0:N}", report.tally.verdicts[verdict]),
                    commonest.empty() ? "" : commonest.front().first});
  }
  page += markdownTable({"Verdict", "Cases", "Commonest reason"}, rows);
  if (report.findings.empty())
    return page;

  rows.clear();
  for (const ReportedFinding &finding : report.findings)
    rows.push_back(
        {nameOf(finding.status).str(), formatv("{0:N}", finding.cases), finding.id, finding.title});
  page += "\n## Findings\n\n" + markdownTable({"Status", "Cases", "Id", "Title"}, rows) + "\n";
  for (const ReportedFinding &finding : report.findings)
    if (finding.status == ReportedFinding::Status::New)
      page += markdownOf(finding);
  return page;
}

} // namespace lanecheck
