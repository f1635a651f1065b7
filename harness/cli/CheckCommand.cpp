// `lanecheck check`: reads and plans every file first, so that bad input is reported at once, then
// checks each module's targets in parallel.
#include "harness/check/FileCases.h"
#include "harness/check/Pipeline.h"
#include "harness/check/SourceFile.h"
#include "harness/check/Tally.h"
#include "harness/cli/Commands.h"
#include "harness/cli/ProgressLine.h"
#include "harness/cli/SharedOptions.h"
#include "harness/support/Text.h"
#include "harness/triage/Triage.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/WithColor.h"

#include <deque>

using namespace llvm;

namespace lanecheck {
namespace {

struct PlannedModule {
  const SourceFile *file;
  StringRef piece;
  /// Set for a saved finding.
  std::optional<Verdict> found;
  bool foundByPtxas;
  FileToolchain toolchain;
  std::vector<Case> cases;
  std::vector<Result> results;
  /// For each result, the known finding that it is a case of, or null.
  std::vector<const SavedFinding *> known;
};

/// The cases of one module on one target.
struct Unit {
  PlannedModule *module;
  std::vector<size_t> caseIndices;
  bool isLastOfModule = false;
};

class CheckCommand final : public Command {
public:
  CheckCommand()
      : Command("check", "Judge MLIR, LLVM IR, CUDA, HIP, OpenCL and Triton files, or folders") {}
  void declare(Syntax &syntax) override;
  Expected<ExitStatus> run() override;

private:
  void planPath(StringRef path);
  Error planFile(StringRef path);
  Error planModule(const SourceFile &file, StringRef piece, const CaseOptions &options);
  Expected<Pipeline::Commit> work(Checker &checker, const Unit &unit);
  void report(const PlannedModule &module);
  void reportSavedFinding(Verdict saved, const VerdictCounts &now);
  void printSummary() const;

  /// Bad input is reported, and does not keep the rest from being checked.
  void reportIfFailed(Error error) {
    if (!error)
      return;
    printError(std::move(error));
    sawBadInput = true;
  }

  std::vector<std::string> paths;
  CaseOptions caseOptions{.followsRecordedToolchain = true};
  Pipeline pipeline{.checkerOptions = {.isThorough = true}};
  std::string knownFolder;
  std::vector<SavedFinding> knownFindings;
  bool json = false;

  std::optional<SourceReader> reader;
  std::deque<SourceFile> files;
  std::deque<PlannedModule> modules;
  std::vector<Unit> units;

  ProgressLine progress;
  size_t reported = 0;
  StringRef lastReported;
  VerdictCounts verdicts;
  uint64_t stillFailing = 0, fixed = 0, declined = 0;
  bool sawBadInput = false, leftUnchecked = false;
};

void CheckCommand::declare(Syntax &syntax) {
  syntax.option("PATH", "", "A file or a folder; - is standard input", textsInto(paths),
                Syntax::Times::AtLeastOnce);
  declareCaseOptions(syntax, caseOptions);
  declareFunctionOptions(syntax, caseOptions);
  declareGivenCode(syntax, pipeline.checkerOptions.toolchain);
  declareCheckerOptions(syntax, pipeline.checkerOptions);
  declareKnown(syntax, knownFolder);
  declareJobs(syntax, pipeline.jobs);
  declareJson(syntax, json);
  syntax.examples("  lanecheck check sum.mlir --target gfx942 --block 24\n"
                  "  lanecheck check llvm/test/CodeGen/NVPTX/reduction-intrinsics.ll\n"
                  "  lanecheck check softmax.cu --function softmax --clang-flag=-Iinclude\n"
                  "  lanecheck check lanecheck-out/findings\n"
                  "  lanecheck check ~/.triton/cache\n"
                  "  lanecheck check intent.mlir --asm nvcc-output.ptx\n"
                  "  lanecheck check before.ll --lowered after.ll\n"
                  "  lanecheck check sum.ll --pass-plugin ./MyPass.so --passes my-pass\n\n"
                  "Defaults: the file's own target and block, else sm_90, gfx942 and gfx1100\n"
                  "with one wave and with several; --opt 2; --isel dag.");
}

Expected<ExitStatus> CheckCommand::run() {
  const ToolchainOptions &toolchain = pipeline.checkerOptions.toolchain;
  if (Error error = toolchain.validate())
    return error;
  if (Error error = loadKnownFindings(knownFolder).moveInto(knownFindings))
    return error;
  reader.emplace();
  if (const std::optional<GivenCode> &given = toolchain.given; given && given->language)
    if (Error error = reader->read({*given->text, given->path}, *given->language).takeError())
      return error;
  for (const std::string &path : paths)
    planPath(path);
  StringSet<> planned;
  for (const PlannedModule &module : modules)
    planned.insert_range(map_range(module.cases, std::mem_fn(&Case::function)));
  // The function may be in a file that could not be read.
  if (!sawBadInput)
    if (Error error = requireWantedFunctions(caseOptions, planned))
      return error;
  if (units.empty())
    return ExitStatus::BadUsage;

  pipeline.tick = [&] {
    if (modules.size() > 1)
      progress.show(Twine(reported) + " of " + Twine(modules.size()) + "  " + verdicts.describe());
    return Error::success();
  };
  Error error = pipeline.runEach(
      units.size(), [&](Checker &checker, size_t index) { return work(checker, units[index]); });
  progress.clear();
  if (error)
    return error;
  if (!json)
    printSummary();

  if (sawBadInput)
    return ExitStatus::BadUsage;
  if (verdicts.findings())
    return ExitStatus::Finding;
  return leftUnchecked || verdicts[Verdict::Undecided] ? ExitStatus::NotChecked : ExitStatus::Clean;
}

void CheckCommand::planPath(StringRef path) {
  std::vector<std::string> found;
  reportIfFailed(findSourceFiles(path).moveInto(found));
  for (const std::string &file : found)
    reportIfFailed(planFile(file));
}

Error CheckCommand::planFile(StringRef path) {
  Expected<std::vector<PreparedFile>> prepared =
      prepareFile(path, caseOptions, pipeline.checkerOptions.toolchain);
  if (!prepared)
    return prepared.takeError();

  size_t modulesBefore = modules.size();
  bool isValid = true;
  for (auto &[read, options] : *prepared) {
    const SourceFile &file = files.emplace_back(std::move(read));
    for (StringRef piece : file.pieces())
      if (Error error = planModule(file, piece, options)) {
        reportIfFailed(std::move(error));
        isValid = false;
      }
  }
  if (isValid && modules.size() == modulesBefore && caseOptions.functions.empty()) {
    WithColor::warning(errs(), "lanecheck")
        << printable(files.back().name) << " has no function to check\n";
    leftUnchecked = true;
  }
  return Error::success();
}

Error CheckCommand::planModule(const SourceFile &file, StringRef piece,
                               const CaseOptions &options) {
  std::string text = file.textOf(piece);
  Expected<SourceModule> source = SourceModule::read(*reader, {text, file.name}, file.language);
  if (!source)
    return source.takeError();
  Expected<std::vector<Case>> cases = planCases(*source, options);
  if (!cases)
    return createStringError(file.name + ": " + toString(cases.takeError()));
  if (cases->empty())
    return Error::success();

  PlannedModule &module = modules.emplace_back(PlannedModule{
      &file, piece, options.found, options.foundByPtxas, options.toolchain, std::move(*cases)});
  std::map<std::string, Unit> byTarget;
  for (auto [index, subject] : enumerate(module.cases))
    byTarget.try_emplace(subject.configuration.target.name(), Unit{&module})
        .first->second.caseIndices.push_back(index);
  append_range(units, make_second_range(byTarget));
  units.back().isLastOfModule = true;
  return Error::success();
}

Expected<Pipeline::Commit> CheckCommand::work(Checker &checker, const Unit &unit) {
  PlannedModule &module = *unit.module;
  std::vector<Case> cases;
  cases.reserve(unit.caseIndices.size());
  for (size_t index : unit.caseIndices)
    cases.push_back(module.cases[index]);
  // A parsed module belongs to the thread that read it.
  std::string text = module.file->textOf(module.piece);
  Expected<SourceModule> source = checker.read({text, module.file->name}, module.file->language);
  if (!source)
    return source.takeError();
  checker.follow(module.toolchain);
  Expected<std::vector<Result>> results = checker.check(*source, cases);
  if (!results)
    return results.takeError();
  if (module.foundByPtxas)
    doubtPassesWithoutPtxas(*results);
  std::vector<const SavedFinding *> known(results->size());
  for (auto [result, finding] : zip_equal(*results, known))
    if (isFinding(result.verdict) && !pipeline.checkerOptions.toolchain.given)
      if (Error error =
              findKnown(checker, knownFindings,
                        {withoutHeader(source->source->textToLower()), source->language, result})
                  .moveInto(finding))
        return error;

  return [this, &unit, &module, known, results = std::move(*results)]() mutable -> Error {
    module.known.resize(module.cases.size());
    for (auto [index, finding] : zip_equal(unit.caseIndices, known))
      module.known[index] = finding;
    module.results.resize(module.cases.size());
    for (auto [index, result] : zip_equal(unit.caseIndices, results))
      module.results[index] = std::move(result);
    if (unit.isLastOfModule) {
      report(module);
      module.results = std::vector<Result>();
    }
    return Error::success();
  };
}

void CheckCommand::report(const PlannedModule &module) {
  progress.clear();
  ++reported;
  if (!json && std::exchange(lastReported, module.file->name) != module.file->name)
    outs() << (verdicts.total() ? "\n" : "") << printable(module.file->name) << "\n";
  VerdictCounts ofModule;
  StringMap<VerdictCounts> byFunction;
  for (auto [result, known] : zip_equal(module.results, module.known)) {
    ++ofModule[result.verdict];
    ++byFunction[result.subject.function][result.verdict];
    if (!json) {
      printResult(outs(), result);
      if (known)
        outs().indent(11) << printable("known: " + known->id + ", in " + known->folder) << "\n";
      continue;
    }
    json::Object object = toJson(result);
    object["file"] = printable(module.file->name);
    if (known)
      object["known"] = printable(known->id);
    if (module.found)
      object["saved_verdict"] = nameOf(*module.found);
    printJsonLine(std::move(object));
  }
  verdicts += ofModule;
  for (const auto &function : byFunction)
    leftUnchecked |= function.second[Verdict::Declined] == function.second.total();

  if (module.found && !ofModule[Verdict::Undecided])
    reportSavedFinding(*module.found, ofModule);
  outs().flush();
}

void CheckCommand::reportSavedFinding(Verdict saved, const VerdictCounts &now) {
  StringRef fate = "is fixed";
  if (now.findings()) {
    ++stillFailing;
    fate = "still fails";
  } else if (!now.judged()) {
    // That may be a fix, or a toolchain that cannot take the case at all.
    ++declined;
    fate = "is declined";
  } else {
    ++fixed;
  }
  if (!json)
    outs() << "This saved " << nameOf(saved) << " finding " << fate << ".\n";
}

void CheckCommand::printSummary() const {
  outs() << "\n" << counted(verdicts.total(), "case") << ": " << verdicts.describe() << "\n";
  if (uint64_t saved = stillFailing + fixed + declined)
    outs() << counted(saved, "saved finding") << ": " << stillFailing << " still failing, " << fixed
           << " fixed" << (declined ? ", " + std::to_string(declined) + " declined" : "") << "\n";
}

} // namespace

std::unique_ptr<Command> checkCommand() { return std::make_unique<CheckCommand>(); }

} // namespace lanecheck
