// `lanecheck gate`.
#include "harness/check/SourceFile.h"
#include "harness/cli/Commands.h"
#include "harness/cli/ProgressLine.h"
#include "harness/cli/SharedOptions.h"
#include "harness/gate/Summary.h"
#include "harness/support/Text.h"
#include "harness/triage/identify/SavedFinding.h"

#include "llvm/Support/JSON.h"

using namespace llvm;

namespace lanecheck {
namespace {

class GateCommand final : public Command, GateObserver {
public:
  GateCommand()
      : Command("gate", "Fail if a patched toolchain is worse than its base on any case") {}
  void declare(Syntax &syntax) override;
  Expected<ExitStatus> run() override;

private:
  void onProgress(const GateOutcome &outcome) override;
  void onRegression(const Difference &difference, StringRef file) override;

  /// Each takes ten times as long to compile.
  static constexpr uint64_t casesOfTriton = 1500;

  GateOptions options;
  std::optional<uint64_t> cases;
  ToolchainOptions ofBothSides;
  FilterOptions filters;
  ProgressLine progress;
  std::string outFolder = "lanecheck-gate", corpusFolder;
  bool json = false;
};

void GateCommand::declare(Syntax &syntax) {
  ToolchainOptions &patched = options.checker.toolchain;
  syntax.option("--base", "PREFIX",
                "LLVM and MLIR without the patch: an install or a build tree\n"
                "(default: those that lanecheck was built with)",
                textInto(options.base.llvmPrefix));
  syntax.option("--patched", "PREFIX", "The same with the patch", textInto(patched.llvmPrefix));
  declareToolchainOptions(syntax, ofBothSides);
  declareToolchainOptions(syntax, options.base, "--base-");
  declareToolchainOptions(syntax, patched, "--patched-");
  syntax.option("--cases", "N",
                "Generated cases to compare (default " + std::to_string(options.cases) + ", or " +
                    std::to_string(casesOfTriton) + " for Triton)",
                numberInto(cases, 1, 10'000'000));
  syntax.option("--seed", "N", "Decides the cases (default 1)",
                numberInto(options.seed, 0, UINT64_MAX));
  syntax.option("--corpus", "DIR|none",
                "Files to compare too (default: corpus, unless a filter is given)",
                textInto(corpusFolder));
  syntax.option("--out", "DIR",
                "Gets summary.md, junit.xml and regressions/ (default " + outFolder + ")",
                textInto(outFolder));
  filters.declare(syntax);
  declareLimits(syntax, options.checker);
  declareJobs(syntax, options.jobs);
  declareJson(syntax, json);
  syntax.examples(
      "  lanecheck gate --base llvm-main/build --patched llvm-mine/build\n"
      "  lanecheck gate --base A --patched B --op gpu.subgroup_reduce --cases 20000\n"
      "  lanecheck gate --patched-pass-plugin ./MyPass.so\n"
      "  lanecheck gate --base-triton main/bin/python --patched-triton mine/bin/python\n\n"
      "An option that selects a toolchain is for both sides, or with --base- or\n"
      "--patched- before its name for that side alone.");
}

void GateCommand::onProgress(const GateOutcome &outcome) {
  progress.show(counted(outcome.compared, "case") + ", " + Twine(outcome.verdicts.total()) +
                " changed, " + Twine(outcome.casesWith(Change::Regression)) + " for the worse");
}

void GateCommand::onRegression(const Difference &difference, StringRef file) {
  if (!json)
    return;
  json::Object object = toJson(difference.patched);
  object["file"] = file.empty() ? "<generated>" : printable(file);
  object["base_verdict"] = nameOf(difference.base.verdict);
  progress.clear();
  printJsonLine(std::move(object));
  outs().flush();
}

Expected<ExitStatus> GateCommand::run() {
  ToolchainOptions &patched = options.checker.toolchain;
  for (ToolchainOptions *side : {&options.base, &patched})
    for (const ToolchainOption &option : toolchainOptions())
      if (option.repeats() || option.valuesIn(*side).empty())
        for (const std::string &value : option.valuesIn(ofBothSides))
          option.set(*side, value);
  if (recordOf(options.base).empty() && recordOf(patched).empty())
    return createStringError("give --base and --patched, or an option such as "
                             "--patched-pass-plugin");
  options.cases = cases.value_or(patched.triton.empty() ? options.cases : casesOfTriton);
  options.base.hangSeconds = patched.hangSeconds;
  options.base.ptxas = patched.ptxas = ToolchainOptions::Ptxas::NewForms;
  if (Error error = filters.getFor({patched, options.base}).moveInto(options.filters))
    return error;
  if (corpusFolder.empty())
    corpusFolder = filters.get() == gen::Filters() ? shippedCorpus() : "none";
  if (corpusFolder != "none")
    if (Error error = findSourceFiles(corpusFolder).moveInto(options.corpusFiles))
      return error;
  if (Error error = removeSummary(outFolder))
    return error;

  Expected<GateOutcome> outcome = runGate(options, *this);
  progress.clear();
  if (!outcome)
    return outcome.takeError();
  if (Error error = writeSummary(*outcome, outFolder))
    return error;
  printSummary(json ? errs() : outs(), *outcome, outFolder);
  if (json) {
    json::Object line = summaryJson(outcome->verdicts, outcome->seconds);
    json::Object &summary = *line.getObject("summary");
    summary["compared"] = outcome->compared;
    summary["regressions"] = outcome->casesWith(Change::Regression);
    summary["fixed"] = outcome->casesWith(Change::Fixed);
    summary["newly_undecided"] = outcome->casesWith(Change::NewlyUndecided);
    printJsonLine(std::move(line));
  }

  if (outcome->casesWith(Change::Regression))
    return ExitStatus::Finding;
  return outcome->casesWith(Change::NewlyUndecided) ? ExitStatus::NotChecked : ExitStatus::Clean;
}

} // namespace

std::unique_ptr<Command> gateCommand() { return std::make_unique<GateCommand>(); }

} // namespace lanecheck
