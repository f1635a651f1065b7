#include "harness/triage/write/Finding.h"

#include "harness/check/CaseOptions.h"
#include "harness/check/Explain.h"
#include "harness/support/Text.h"
#include "harness/toolchain/Pipeline.h"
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

std::string toolchainName(const ToolchainOptions &toolchain) {
  if (!toolchain.llc.empty())
    return toolchain.llc;
  return toolchain.llvmPrefix.empty() ? "LLVM " LLVM_VERSION_STRING : toolchain.llvmPrefix;
}

static std::vector<std::string> describe(const Result &result) {
  std::vector<std::string> lines = {result.reason};
  append_range(lines, result.details);
  if (!result.input.empty())
    lines.push_back("input: " + result.input + " (all else is 0)");
  return lines;
}

/// The command of LLVM's test suite that runs the blamed pass, as nearly alone as stock tools can.
static std::vector<std::string> commandFor(const Blame &blame, const Configuration &configuration,
                                           Language language) {
  protocol::Pipeline pipeline = pipelineFor(configuration);
  if (language == Language::LlvmIr) {
    if (blame.stage == "middle-end")
      return {"opt", "-S", "-mtriple=" + pipeline.triple, "-mcpu=" + pipeline.cpu,
              "-passes=" + blame.pass};
    std::vector<std::string> command = {"llc", "-verify-machineinstrs"};
    append_range(command, llcOptionsFor(pipeline));
    return command;
  }
  if (blame.stage == "translation")
    return {"mlir-translate", "--no-implicit-module", "--mlir-to-llvmir"};
  if (blame.stage != "patterns")
    return {"mlir-opt",
            "--pass-pipeline=builtin.module(gpu.module(" + join(pipeline.conversions, ",") + "))"};
  if (blame.pass == "all-reduce-lowering")
    return {"mlir-opt", "--test-gpu-rewrite"};
  if (StringRef(pipeline.strategy).starts_with("inner-"))
    return {"mlir-opt", "--lower-vector-multi-reduction=lowering-strategy=" + pipeline.strategy};
  std::string chip = configuration.strategy == Strategy::Dpp ? " target=" + pipeline.cpu : "";
  return {"mlir-opt", "--test-gpu-subgroup-reduce-lowering=expand-to-shuffles" + chip};
}

/// The launch that shows the finding, where its block size does not say all.
static std::string circumstancesOf(const Result &result) {
  bool isPlain =
      result.launches.empty() ||
      result.environment == Environment{.isLeastAligned = true, .changesVolatileCells = true};
  return isPlain ? "" : " (" + result.launches.front() + ")";
}

static NamedFile litTestOf(const Failure &failure, const Stage &input) {
  const Case &subject = failure.result.subject;
  std::vector<std::string> command =
      commandFor(failure.blame, subject.configuration, input.language);
  std::vector<std::string> lines = {
      "RUN: " + join(map_range(command, shellWord), " ") + " < %s | FileCheck %s", "",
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
  bool isInMlir = is_contained({"patterns", "conversion", "translation"}, failure.blame.stage);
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
  if (result.stage.empty())
    out << "The values come from executing the emitted assembly in lanecheck's model of the "
           "machine, not from a GPU. ";
  bool showsLater = result.stage.empty() || !failure.blame.brokenRule.empty();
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

Expected<std::vector<NamedFile>> filesOf(Checker &checker, const ToolchainOptions &toolchain,
                                         const Failure &failure, StringRef title,
                                         const std::optional<Failure> &longer) {
  const Case &subject = failure.result.subject;
  Expected<SourceModule> module = checker.read({failure.text, "case"}, failure.language);
  if (!module)
    return module.takeError();
  // Only the passes show what the middle end had made when it died.
  bool diesInMiddleEnd = failure.result.stage == "middle-end";
  Expected<std::vector<Lowering>> lowerings = checker.lower(
      *module, subject, diesInMiddleEnd ? Checker::Keep::Passes : Checker::Keep::Stages);
  if (!lowerings)
    return lowerings.takeError();
  const Lowering &lowering = lowerings->front();

  std::string name = toolchainName(toolchain);
  std::string commands = stockCommands(subject.configuration, lowering.stages, toolchain);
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

  const Stage *input = failure.blame.before.text.empty() ? nullptr : &failure.blame.before;
  // A stage that made invalid IR is itself the last one kept.
  for (const Stage &stage : reverse(lowering.stages))
    if (!input && (failure.result.verdict != Verdict::Invalid ||
                   stage.name != failure.blame.stage || stage.pass != failure.blame.pass))
      input = &stage;
  files.push_back(litTestOf(failure, input ? *input : Stage{"", failure.language, failure.text}));
  return files;
}

} // namespace lanecheck
