#include "harness/triage/write/Finding.h"

#include "harness/check/CaseOptions.h"
#include "harness/check/Explain.h"
#include "harness/support/Text.h"
#include "harness/toolchain/StockCommands.h"
#include "harness/triage/write/FindingJson.h"
#include "oracles/explain/Diagram.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;

namespace lanecheck {

std::string caseFileOf(const Failure &failure) {
  return headerOf(failure.result, failure.language) + failure.text;
}

static std::vector<std::string> describe(const Result &result) {
  std::vector<std::string> lines = {result.reason};
  append_range(lines, result.details);
  if (!result.input.empty())
    lines.push_back("input: " + result.input + " (all else is 0)");
  return lines;
}

/// The launch that shows the finding, where its block size does not say all.
static std::string circumstancesOf(const Result &result) {
  bool isPlain =
      result.launches.empty() ||
      result.environment == Environment{.isLeastAligned = true, .changesVolatileCells = true};
  return isPlain ? "" : " (" + result.launches.front() + ")";
}

static NamedFile litTestOf(const Failure &failure, const Stage &input, const Step &step) {
  const Case &subject = failure.result.subject;
  std::vector<std::string> lines = {
      "RUN: " + shellLineOf(step, "%s", "-") + " | FileCheck %s", "",
      formatv("With {0} threads{1}, this gave {2}:", subject.block.name(),
              circumstancesOf(failure.result), nameOf(failure.result.verdict))};
  for (const std::string &line : describe(failure.result))
    lines.push_back("  " + line);
  append_range(lines,
               std::array<std::string, 3>{"", "Once it is fixed, add checks of the right output.",
                                          "CHECK-LABEL: " + subject.function});
  std::string comment = printable(join(lines, "\n")), text;
  for (StringRef line : split(comment, '\n'))
    text += formatv("{0}{1}{2}\n", input.language == Language::Mlir ? "//" : ";",
                    line.empty() ? "" : " ", line);
  return {("lit-test." + extensionOf(input.language)).str(), text + "\n" + input.text};
}

static std::string reportOf(const Failure &failure, StringRef title, StringRef toolchain,
                            StringRef commands) {
  const Result &result = failure.result;
  const Case &subject = result.subject;
  bool isInMlir = failure.blame.stage <= StageKind::Translation;
  std::string area = isInMlir                               ? "MLIR"
                     : !failure.blame.isBackEnd()           ? "LLVM"
                     : subject.configuration.target.isAmd() ? "AMDGPU"
                                                            : "NVPTX";
  std::string report;
  raw_string_ostream out(report);
  out << "# \\[" << area << "\\] " << markdownText(title) << "\n\n"
      << "With " << markdownText(toolchain) << ", for " << subject.configuration.target.name()
      << " and a workgroup of " << subject.block.name() << markdownText(circumstancesOf(result))
      << ":\n\n"
      << markdownBlock(failure.text, failure.language == Language::Mlir ? "mlir" : "llvm")
      << "\n## What goes wrong\n\n"
      << markdownBlock(join(describe(result), "\n"), "text") << "\n";
  if (!result.stage)
    out << "The values come from executing the emitted assembly in lanecheck's model of the "
           "machine, not from a GPU. ";
  bool showsLater = !result.stage || !failure.blame.brokenRule.empty();
  out << (showsLater ? "The program is first wrong after: " : "It happens in: ")
      << markdownText(failure.blame.name()) << ".\n";
  if (!failure.blame.brokenRule.empty())
    out << "There `llc -verify-machineinstrs` says: " << markdownText(failure.blame.brokenRule)
        << ".\n";
  if (failure.blame.onlyAllowsIt)
    out << "The output of that step allows this result, and its input does not.\n";
  if (!failure.blame.feature.empty())
    out << "It is right with `-mattr=-" << failure.blame.feature << "`.\n";
  if (!failure.blame.doubt.empty())
    out << "An earlier stage may be at fault, since " << markdownText(failure.blame.doubt) << ".\n";
  out << "\n## To reproduce\n\nWith the attached files:\n\n"
      << markdownBlock(commands, "sh") << "\nOr: `lanecheck check case."
      << extensionOf(failure.language) << "`\n";
  return report;
}

Expected<std::vector<NamedFile>> filesOf(Checker &checker, const Failure &failure, StringRef title,
                                         const std::optional<Failure> &longer) {
  const Case &subject = failure.result.subject;
  Expected<SourceModule> module = checker.read({failure.text, "case"}, failure.language);
  if (!module)
    return module.takeError();
  Expected<std::vector<Lowering>> lowerings =
      checker.lower(*module, subject,
                    hasPasses(failure.blame.stage) ? Checker::Keep::Passes : Checker::Keep::Stages);
  if (!lowerings)
    return lowerings.takeError();
  const Lowering &lowering = lowerings->front();

  std::string name = nameOf(checker.toolchain().options);
  std::string commands = stockCommands(lowering);
  std::vector<NamedFile> files = {
      {("case." + extensionOf(failure.language)).str(), caseFileOf(failure)},
      {"finding.json", findingJsonOf(failure, title, longer, name)},
      {"report.md", reportOf(failure, title, name, commands)},
      {"reproduce.sh", "#!/bin/sh\n# Run it in this folder.\nset -e\n" + commands}};
  if (longer)
    files.push_back({("longer-case." + extensionOf(longer->language)).str(), caseFileOf(*longer)});
  if (lowering.assembly)
    files.push_back({"assembly.s", *lowering.assembly});
  Explanation explanation = explainResult(*module, failure.result, lowering.assembly.get());
  if (explanation.obstacle.empty())
    files.push_back({"lanes.svg", drawDiagram(Panel{titleOf(failure.result), &explanation})});

  std::map<std::string, const Stage *> lastOfEachName;
  for (const Stage &stage : lowering.stages)
    lastOfEachName[fileNameOf(stage)] = &stage;
  for (const auto &[fileName, stage] : lastOfEachName)
    files.push_back({fileName, stage->text});

  const Stage *blamed = find_if(ArrayRef(lowering.stages), [&](const Stage &stage) {
    return stage.kind == failure.blame.stage && stage.pass == failure.blame.pass;
  });
  if (blamed != lowering.stages.data())
    files.push_back(litTestOf(failure, blamed[-1],
                              blamed == ArrayRef(lowering.stages).end()
                                  ? lowering.lastStep.value_or(Step())
                                  : Step(*blamed)));
  return files;
}

} // namespace lanecheck
