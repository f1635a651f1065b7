#include "harness/gate/Summary.h"

#include "harness/report/JUnit.h"
#include "harness/report/Markdown.h"
#include "harness/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanecheck {

/// In the order of `Change`.
static constexpr StringLiteral headings[] = {"Regressions",
                                             "Newly undecided",
                                             "Fixed",
                                             "Newly lowered",
                                             "Failing on both sides",
                                             "Known faults of the back end that the patch exposes"};
/// A comment on a pull request has a limited length.
static constexpr size_t maxRows = 30;

static auto groupsWith(const GateOutcome &outcome, Change change) {
  return to_vector(make_pointer_range(make_filter_range(
      outcome.groups, [change](const ChangeGroup &group) { return group.change == change; })));
}

std::string headlineOf(const GateOutcome &outcome) {
  if (outcome.verdicts.total() == 0)
    return "no case's output changed, so the patch was not exercised";
  if (uint64_t cases = outcome.casesWith(Change::Regression))
    return counted(groupsWith(outcome, Change::Regression).size(), "regression") + " in " +
           counted(cases, "case");
  if (uint64_t cases = outcome.casesWith(Change::NewlyUndecided))
    return "no regression, but " + counted(cases, "case") + " can no longer be judged";
  if (uint64_t cases = outcome.casesWith(Change::Exposed))
    return "no regression, but the patch leads " + counted(cases, "case") +
           " into known faults of the back end";
  return "no regression";
}

static std::string countsOf(const GateOutcome &outcome) {
  std::string text = "Compared " + counted(outcome.compared, "case");
  if (outcome.verdicts.total())
    text += formatv("; {0:N} came out differently. With the patch, those are {1}",
                    outcome.verdicts.total(), outcome.verdicts.describe());
  return text + ".";
}

static std::string verdictsOf(const ChangeGroup &group) {
  if (group.baseVerdict == group.patchedVerdict)
    return nameOf(group.baseVerdict).str();
  return (nameOf(group.baseVerdict) + " to " + nameOf(group.patchedVerdict)).str();
}

static std::string targetsOf(const ChangeGroup &group) { return join(group.targets, " "); }

/// What the example is, as far as one line can say.
static std::string exampleOf(const ChangeGroup &group) {
  const Result &result = group.example.result;
  std::string text = join(result.reductions, ", ");
  if (group.example.recipe) {
    const gen::Reduction &first = group.example.recipe->reductions.front();
    text = join_items(' ', nameOf(first.op), nameOf(first.kind), first.type.name());
    if (first.clusterSize)
      text += ", clusters of " + utostr(first.clusterSize);
  }
  if (group.change == Change::NewlyUndecided)
    text += ": " + result.reason;
  return StringRef(text + " " + optionsOf(result.subject)).ltrim(":, ").str();
}

static std::string stepOf(uint64_t before, uint64_t after) {
  if (before == after || before == 0)
    return formatv("{0:N}", after);
  return formatv("{0:N} to {1:N} ({2}{3:F1}%)", before, after, after > before ? "+" : "",
                 100.0 * after / before - 100);
}

static std::vector<std::vector<std::string>> sizeRows(const GateOutcome &outcome) {
  std::vector<std::vector<std::string>> rows;
  for (const auto &[lowering, size] : outcome.sizes)
    if (size.base != size.patched)
      rows.push_back({lowering, formatv("{0:N}", size.cases),
                      stepOf(size.base.instructions, size.patched.instructions),
                      stepOf(size.base.depth, size.patched.depth)});
  return rows;
}

static ReportedFinding reportedAs(const ChangeGroup &group) {
  const Failure &example = group.example;
  std::string message;
  raw_string_ostream out(message);
  out << "base:      " << nameOf(group.baseVerdict) << "\n";
  printResult(out, example.result);
  if (!group.isShrunk)
    out << "This case is not shrunk.\n";
  return {.id = group.id,
          .title = group.title,
          .verdict = group.patchedVerdict,
          .cases = group.cases,
          .message = message,
          .blame = example.blame.name(),
          .source = caseFileOf(example),
          .language = example.language};
}

void printSummary(raw_ostream &out, const GateOutcome &outcome, StringRef folder) {
  // The worst comes last, where a terminal leaves it in view.
  for (size_t change = std::size(headings); change--;) {
    auto groups = groupsWith(outcome, static_cast<Change>(change));
    if (groups.empty())
      continue;
    out << headings[change] << "\n";
    for (const ChangeGroup *group : groups) {
      out << printable(
          formatv("{0,7:N} x  {1}: {2}\n", group->cases, verdictsOf(*group), group->title).str());
      if (group->change == Change::StillFailing)
        continue;
      out.indent(11) << "on " << targetsOf(*group) << "\n";
      out.indent(11) << printable(group->id.empty() ? "such as " + exampleOf(*group)
                                                    : (folder + "/regressions/" + group->id).str())
                     << "\n";
    }
    out << "\n";
  }
  SizeChange total;
  for (const SizeChange &size : make_second_range(outcome.sizes)) {
    total.base += size.base;
    total.patched += size.patched;
  }
  out << countsOf(outcome) << "\n";
  if (total.base != total.patched)
    out << "Where both sides are right: instructions "
        << stepOf(total.base.instructions, total.patched.instructions) << ", depth "
        << stepOf(total.base.depth, total.patched.depth) << ".\n";
  out << formatv("gate: {0} ({1:F1} s; {2}/summary.md)\n", headlineOf(outcome), outcome.seconds,
                 printable(folder));
}

static std::string markdownOf(const GateOutcome &outcome) {
  std::string page =
      "# lanecheck gate: " + headlineOf(outcome) + "\n\n" + countsOf(outcome) + "\n\n";
  for (auto [change, heading] : enumerate(headings)) {
    auto groups = groupsWith(outcome, static_cast<Change>(change));
    if (groups.empty())
      continue;
    std::vector<std::vector<std::string>> rows;
    for (const ChangeGroup *group : ArrayRef(groups).take_front(maxRows))
      rows.push_back({formatv("{0:N}", group->cases), verdictsOf(*group), group->title,
                      targetsOf(*group), exampleOf(*group)});
    page += "## " + heading.str() + "\n\n" +
            markdownTable({"Cases", "Verdict", "What", "Targets", "Example"}, rows) + "\n";
    if (groups.size() > maxRows)
      page += formatv("{0:N} more are in junit.xml.\n\n", groups.size() - maxRows);
    for (const ChangeGroup *group : ArrayRef(groups).take_front(maxRows))
      if (group->change == Change::Regression)
        page += markdownOf(reportedAs(*group));
  }
  if (auto rows = sizeRows(outcome); !rows.empty())
    page +=
        "## Size of the code\n\nSummed over the changed cases that are right on both sides.\n\n" +
        markdownTable({"Lowering", "Cases", "Instructions", "Depth"}, rows);
  return page;
}

static std::string junitOf(const GateOutcome &outcome) {
  using Outcome = JUnitTest::Outcome;
  std::vector<JUnitTest> tests = {{"gate", "the patch changes some case's output",
                                   outcome.verdicts.total() ? Outcome::Passed : Outcome::Skipped,
                                   headlineOf(outcome)}};
  for (const ChangeGroup &group : outcome.groups) {
    if (group.change == Change::Regression) {
      tests.push_back(junitTestOf(reportedAs(group)));
    } else {
      bool isGood = group.change == Change::Fixed || group.change == Change::NewlyLowered;
      tests.push_back({"", verdictsOf(group) + ": " + group.title,
                       isGood ? Outcome::Passed : Outcome::Skipped, exampleOf(group)});
    }
    tests.back().group = "gate." + headings[static_cast<unsigned>(group.change)].str();
  }
  return junitOf("lanecheck gate", tests, outcome.seconds);
}

Error removeSummary(StringRef folder) {
  // Only what the last run lists is ours to remove.
  std::string listed = expectedToOptional(readFile(folder + "/junit.xml")).value_or("");
  if (std::optional<std::vector<std::string>> saved =
          expectedToOptional(listFolder(folder + "/regressions")))
    for (const std::string &path : *saved)
      if (StringRef(listed).contains(
              ("\"gate.Regressions\" name=\"" + sys::path::filename(path) + "\"").str()))
        if (std::error_code code = sys::fs::remove_directories(path, /*IgnoreErrors=*/false))
          return createFileError(path, code);
  for (std::error_code code : {createFolders(folder), sys::fs::remove(folder + "/summary.md"),
                               sys::fs::remove(folder + "/junit.xml")})
    if (code)
      return createFileError(folder, code);
  return Error::success();
}

Error writeSummary(const GateOutcome &outcome, StringRef folder) {
  for (const ChangeGroup *group : groupsWith(outcome, Change::Regression)) {
    std::vector<NamedFile> files = group->files;
    if (files.empty())
      files = {{("case." + extensionOf(group->example.language)).str(), caseFileOf(group->example)},
               {"finding.json", formatv("{0:2}\n", json::Value(toJson(group->example.result)))}};
    if (Error error = writeFolder(folder + "/regressions/" + group->id, files).takeError())
      return error;
  }
  if (Error error = writeFile(folder + "/junit.xml", junitOf(outcome)))
    return error;
  return writeFile(folder + "/summary.md", markdownOf(outcome));
}

} // namespace lanecheck
