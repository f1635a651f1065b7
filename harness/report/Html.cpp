#include "harness/report/Html.h"

#include "harness/support/Text.h"

#include "llvm/Support/Base64.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace lanecheck {

using Status = ReportedFinding::Status;

static constexpr StringLiteral head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<style>
:root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --faint: #59636e; --line: #d5dae0;
        --well: #f5f7f9; --accent: #1f63b8; }
@media (prefers-color-scheme: dark) {
  :root { --page: #14181d; --ink: #e3e8ee; --faint: #98a3af; --line: #343c46; --well: #1d232a;
          --accent: #6fb0ff; }
}
body { font: 15px/1.5 system-ui, sans-serif; background: var(--page); color: var(--ink);
       max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; margin-bottom: .3rem; }
h2 { font-size: 1.15rem; margin: 2.2rem 0 .6rem; }
a { color: var(--accent); margin-right: 1rem; }
pre, code { font: 13px/1.45 ui-monospace, monospace; }
pre { background: var(--well); padding: .7rem; border-radius: 4px; overflow-x: auto; }
small, figcaption { color: var(--faint); }
table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: .2rem 1.2rem .2rem 0; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.gap { border-left: 4px solid #d99a00; background: var(--well); padding: .5rem .8rem; }
details { border-top: 1px solid var(--line); padding: .45rem 0; }
summary { cursor: pointer; overflow-wrap: anywhere; }
details img { max-width: 100%; background: #fff; }
.badge { display: inline-block; padding: 0 .45rem; border-radius: 3px; font-size: 13px;
         white-space: nowrap; }
.proved { background: #bfe6c8; color: #0d3d1b; }
.tested { background: #bcdcf5; color: #0b3454; }
.declined { background: #dfe3e8; color: #3b434c; }
.undecided { background: #ffdf80; color: #4a3600; }
.wrong-code { background: #c9252d; color: #fff; }
.race { background: #a3217f; color: #fff; }
.invalid { background: #b85400; color: #fff; }
.crash, .hang { background: #5b3fb0; color: #fff; }
.matrices { display: flex; flex-wrap: wrap; gap: 1.2rem 2rem; align-items: flex-start;
            overflow-x: auto; }
.matrices h3 { font-size: .9rem; margin: 0; }
.matrices th { font: 11px/1.5 ui-monospace, monospace; padding: 0 .4rem 0 0; }
.matrices thead th { padding: .2rem 0; vertical-align: bottom; }
.matrices thead span { writing-mode: vertical-rl; rotate: 180deg; }
.matrices td { width: 19px; min-width: 19px; padding: 0; border: 1px solid var(--page);
               font: 11px/1.5 ui-monospace, monospace; text-align: center; }
figure { display: inline-block; margin: 0 1.5rem 1rem 0; max-width: 100%; }
svg { width: 32rem; max-width: 100%; }
svg text { fill: var(--faint); font-size: 12px; }
svg line { stroke: var(--line); }
svg polyline { fill: none; stroke: var(--accent); stroke-width: 1.5; }
</style>
)";

static std::string badge(Verdict verdict, const Twine &label) {
  return formatv(R"(<span class="badge {0}">{1}</span>)", nameOf(verdict), label);
}

static void writeFinding(raw_ostream &out, const ReportedFinding &finding, bool isOpen) {
  out << formatv(R"(<details id="{0}"{1}><summary>)", xmlText(finding.id), isOpen ? " open" : "")
      << (finding.status == Status::Fixed ? badge(Verdict::Proved, "fixed")
                                          : badge(finding.verdict, nameOf(finding.verdict)))
      << " " << xmlText(finding.title);
  if (finding.cases)
    out << " <small>" << counted(finding.cases, "case") << "</small>";
  out << "</summary>\n<p><code>" << xmlText(finding.id) << "</code></p>\n";
  if (!finding.blame.empty())
    out << "<p><b>Blame:</b> " << xmlText(finding.blame) << "</p>\n";
  for (const std::string &text : {finding.message, finding.source})
    if (!text.empty())
      out << "<pre>" << xmlText(text) << "</pre>\n";
  // As an image, in which a browser runs nothing.
  if (!finding.laneDiagram.empty())
    out << R"(<img alt="How the emitted code combines the lanes" src="data:image/svg+xml;base64,)"
        << encodeBase64(finding.laneDiagram) << "\">\n";
  if (finding.isSaved)
    out << "<p>Replay, beside this page: <code>lanecheck check "
        << xmlText(shellWord("findings/" + finding.id)) << "</code></p>\n";
  out << "</details>\n";
}

static void writeFindings(raw_ostream &out, const Report &report, Status status, StringRef title) {
  constexpr size_t mostShownOpen = 3;
  size_t count = report.count(status);
  out << formatv("<h2 id=\"{0}\">{1} ({2})</h2>\n", nameOf(status), title, count);
  for (const ReportedFinding &finding : report.findings)
    if (finding.status == status)
      writeFinding(out, finding, status == Status::New && count <= mostShownOpen);
  if (!count)
    out << "<p><small>None.</small></p>\n";
}

static void writeVerdicts(raw_ostream &out, const Tally &tally) {
  constexpr size_t reasonsShown = 5;
  out << "<h2 id=\"verdicts\">Verdicts</h2>\n<table>\n";
  for (Verdict verdict : tally.verdicts.present()) {
    out << formatv(R"(<tr><td>{0}<td class="number">{1:N}<td class="number">{2:P}<td>)",
                   badge(verdict, nameOf(verdict)), tally.verdicts[verdict],
                   static_cast<double>(tally.verdicts[verdict]) / tally.verdicts.total());
    for (const auto &[reason, count] : tally.commonestReasons(verdict, reasonsShown))
      out << formatv("<small>{0:N} &times; {1}</small><br>", count, xmlText(reason));
    out << "\n";
  }
  out << "</table>\n";
}

static void writeMatrix(raw_ostream &out, const Matrix &matrix) {
  out << "<h2 id=\"matrix\">Matrix</h2>\n<p>Each cell has its worst verdict, and its counts as a "
         "tooltip. An empty cell had no case.<br>";
  for (StringRef name : verdictNames)
    out << badge(*parseVerdict(name), Twine(signOf(*parseVerdict(name))) + " " + name) << " ";
  out << "</p>\n<div class=\"matrices\">\n";
  for (const Matrix::Table &table : matrix.tables()) {
    out << "<section><h3>" << xmlText(table.lowering) << "</h3>\n<table><thead><tr><th>";
    for (const std::string &target : table.targets)
      out << "<th scope=\"col\"><span>" << xmlText(target) << "</span>";
    out << "</thead>\n";
    for (const Matrix::Row &row : table.rows) {
      out << "<tr><th scope=\"row\">" << xmlText(row.type);
      for (auto [target, cell] : zip_equal(table.targets, row.cells))
        if (cell.total())
          out << formatv(R"(<td class="{0}" title="{1} on {2}: {3}">{4})", nameOf(worstOf(cell)),
                         xmlText(row.type), xmlText(target), cell.describe(),
                         signOf(worstOf(cell)));
        else
          out << "<td>";
      out << "\n";
    }
    out << "</table></section>\n";
  }
  out << "</div>\n";
}

/// The least of 2, 4, ... 18, 20, 40, ... that is not below the value, so that its half is round.
static double axisEnd(double value) {
  double step = 2 * std::pow(10, std::floor(std::log10(std::max(value, 2.0) / 2)));
  return std::max(1.0, std::ceil(value / step)) * step;
}

static void writeChart(raw_ostream &out, ArrayRef<CampaignRecord> records, StringRef title,
                       uint64_t CampaignRecord::Sample::*measure) {
  constexpr double left = 64, right = 480, top = 12, bottom = 180;
  double longest = 0, highest = 0;
  for (const CampaignRecord &record : records)
    for (const CampaignRecord::Sample &sample : record.timeline) {
      longest = std::max(longest, sample.seconds);
      highest = std::max<double>(highest, sample.*measure);
    }
  longest = axisEnd(longest);
  highest = axisEnd(highest);

  out << formatv(R"(<figure><figcaption>{0}</figcaption>)"
                 R"(<svg viewBox="0 0 512 204" role="img" aria-label="{0}">)",
                 title);
  for (double share : {0.0, 0.5, 1.0})
    out << formatv(R"(<line x1="{0}" x2="{1}" y1="{2}" y2="{2}"/>)"
                   R"(<text x="{0}" dx="-6" y="{2}" dy="4" text-anchor="end">{3:N}</text>)"
                   R"(<text x="{4}" y="{5}" dy="18" text-anchor="middle">{6:N} s</text>)",
                   left, right, std::lerp(bottom, top, share), std::llround(highest * share),
                   std::lerp(left, right, share), bottom, std::llround(longest * share));
  for (const CampaignRecord &record : records) {
    out << "\n<polyline points=\"";
    for (const CampaignRecord::Sample &sample : record.timeline)
      out << formatv("{0:F1},{1:F1} ", std::lerp(left, right, sample.seconds / longest),
                     std::lerp(bottom, top, sample.*measure / highest));
    out << formatv("\"><title>{0} --shard {1}</title></polyline>", xmlText(record.campaign),
                   record.shard.name());
  }
  out << "</svg></figure>\n";
}

static void writeCoverage(raw_ostream &out, ArrayRef<CampaignRecord> records) {
  out << "<h2 id=\"coverage\">Coverage over time</h2>\n<p>One line for each shard.</p>\n";
  writeChart(out, records, "Cells of the matrix reached", &CampaignRecord::Sample::cells);
  writeChart(out, records, "Distinct findings met", &CampaignRecord::Sample::findings);
  out << R"(<table><tr><th>Campaign<th>Shard<th class="number">Cases<th class="number">Seconds)";
  for (const CampaignRecord &record : records)
    out << formatv("\n<tr><td><code>{0}</code><td>{1}<td class=\"number\">{2:N}"
                   "<td class=\"number\">{3:F0}",
                   xmlText(record.campaign), record.shard.name(), record.tally.verdicts.total(),
                   record.seconds);
  out << "\n</table>\n";
}

std::string htmlOf(const Report &report) {
  std::string page;
  raw_string_ostream out(page);
  out << head << formatv("<title>lanecheck: {0}</title>\n<h1>{0}</h1>\n", report.headline())
      << R"(<nav><a href="#new">Findings</a> <a href="#verdicts">Verdicts</a> )"
      << R"(<a href="#matrix">Matrix</a> <a href="#coverage">Coverage</a></nav>)";
  for (const std::string &gap : report.gaps)
    out << "\n<p class=\"gap\"><b>Incomplete:</b> " << xmlText(gap) << "</p>\n";
  writeFindings(out, report, Status::New, "New findings");
  writeFindings(out, report, Status::Open, "Open findings of earlier runs");
  if (report.count(Status::InBase))
    writeFindings(out, report, Status::InBase, "Findings that the base has too");
  writeFindings(out, report, Status::Known, "Known findings");
  writeFindings(out, report, Status::Fixed, "Fixed findings");
  writeVerdicts(out, report.tally);
  writeMatrix(out, report.matrix);
  writeCoverage(out, report.records);
  out << "</html>\n";
  return page;
}

} // namespace lanecheck
