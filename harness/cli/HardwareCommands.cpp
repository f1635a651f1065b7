// `lanecheck export` writes the bundles that `lanecheck-run` executes on a GPU, and `lanecheck
// replay` holds what it recorded against the model.
#include "harness/campaign/Schedule.h"
#include "harness/check/FileCases.h"
#include "harness/check/Pipeline.h"
#include "harness/check/SourceFile.h"
#include "harness/cli/Commands.h"
#include "harness/cli/SharedOptions.h"
#include "harness/hardware/InstructionKernels.h"
#include "harness/hardware/Prediction.h"
#include "harness/hardware/SourceCase.h"
#include "harness/support/Text.h"
#include "oracles/judge/HostileInputs.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace lanecheck {
namespace {

using hardware::ExportedCases;

/// A batch has one configuration, so a few recipes from each give the most variety.
constexpr size_t recipesOfABatch = 3;
constexpr unsigned defaultInputsOfAFile = 8, maxInputs = 1000;

/// What is to be exported: a case of a source module, or the form of an instruction.
struct Item {
  /// Runs on any thread.
  std::function<Expected<ExportedCases>(Checker &)> make;
  /// Set for a case of a file. The user asked for it, and is told if it is left out.
  std::string nameInFile;
};

/// A module as text, because a parsed one belongs to the thread that read it.
struct ModuleText {
  std::string origin, text;
  Language language;
};

Item itemFor(const std::shared_ptr<const ModuleText> &source, const Case &subject,
             hardware::InputChoice inputs) {
  return {[=](Checker &checker) -> Expected<ExportedCases> {
    Expected<SourceModule> module = checker.read({source->text, source->origin}, source->language);
    if (!module)
      return module.takeError();
    return hardware::exportCase(checker, *module, subject, source->origin, inputs);
  }};
}

Item itemFor(const hardware::InstructionForm &form) {
  return {[=](Checker &) {
    hardware::BundledCase kernel = hardware::kernelFor(form);
    if (Error error = hardware::predict(kernel))
      return ExportedCases{.whyLeftOut = toString(std::move(error))};
    return ExportedCases{{std::move(kernel)}};
  }};
}

/// The bundle's code throws, and the pipeline's threads must not.
Error catching(function_ref<void()> action) try {
  action();
  return Error::success();
} catch (const std::runtime_error &error) {
  return createStringError(error.what());
}

class ExportCommand final : public Command {
public:
  ExportCommand() : Command("export", "Write cases as a bundle, to run on an NVIDIA GPU") {}
  void declare(Syntax &syntax) override;
  Expected<ExitStatus> run() override;

private:
  Error planFiles();
  void planModule(ModuleCases planned);
  Error planInstructions();
  Error planGenerated();
  Error write();
  void commit(hardware::BundleWriter &bundle, const Item &item, const ExportedCases &exported);

  std::vector<std::string> paths;
  std::string outputPath;
  bool wantsInstructions = false;
  uint64_t generatedCount = 0, seed = 1;
  std::optional<unsigned> inputCount;
  /// Its case options hold for the files too.
  FilterOptions filterOptions;
  Pipeline pipeline;

  std::vector<Item> items;
  uint64_t written = 0;
  std::map<std::string, uint64_t> leftOut;
  bool leftAFileOut = false;
};

void ExportCommand::declare(Syntax &syntax) {
  syntax.option("PATH", "", "A file, a finding, or a folder of them", textsInto(paths),
                Syntax::Times::Any);
  syntax.option("-o,--output", "FILE", "The bundle", textInto(outputPath), Syntax::Times::Once);
  syntax.flag("--instructions", "A kernel for each form of each modelled PTX instruction",
              wantsInstructions);
  syntax.option("--cases", "N", "Generate this many cases", numberInto(generatedCount, 1));
  syntax.option("--seed", "N", "Of the generated cases (default 1)",
                numberInto(seed, 0, UINT64_MAX));
  syntax.option("--inputs", "N",
                "Launches of each case that passes (default: 8 from a file, 1 if generated)",
                numberInto(inputCount, 1, maxInputs));
  filterOptions.declare(syntax);
  declareFunctionOptions(syntax, filterOptions.caseOptions);
  declareCheckerOptions(syntax, pipeline.checkerOptions);
  declareJobs(syntax, pipeline.jobs);
  syntax.examples("  lanecheck export lanecheck-out/findings -o findings.bundle\n"
                  "  lanecheck export sum.mlir --target sm_80 --block 96 -o sum.bundle\n"
                  "  lanecheck export --instructions --cases 3000 -o model.bundle\n\n"
                  "Then, where the GPU is: lanecheck-run model.bundle");
}

Error ExportCommand::planFiles() {
  const CaseOptions &options = filterOptions.caseOptions;
  // It only reads, so it need not be the toolchain under test.
  Checker checker;
  StringSet<> functions;
  auto plan = [&](ModuleCases planned) {
    functions.insert_range(map_range(planned.cases, std::mem_fn(&Case::function)));
    planModule(std::move(planned));
    return Error::success();
  };
  for (const std::string &path : paths) {
    Expected<std::vector<std::string>> files = findSourceFiles(path);
    if (!files)
      return files.takeError();
    for (const std::string &file : *files)
      if (Error error = forEachModuleOf(file, options, checker, plan))
        return error;
  }
  return requireWantedFunctions(options, functions);
}

void ExportCommand::planModule(ModuleCases planned) {
  auto source = std::make_shared<const ModuleText>(
      ModuleText{planned.fileName.str(), planned.module.text.str(), planned.module.language});
  // The default targets are of both vendors. Only what is for AMDGPU alone is worth a word.
  auto isAmd = [](const Case &subject) { return subject.configuration.target.isAmd(); };
  if (!all_of(planned.cases, isAmd))
    erase_if(planned.cases, isAmd);
  for (const Case &subject : planned.cases) {
    items.push_back(itemFor(source, subject, {inputCount.value_or(defaultInputsOfAFile)}));
    items.back().nameInFile =
        formatv("{0} @{1} {2}", planned.fileName, subject.function, optionsOf(subject));
  }
}

Error ExportCommand::planInstructions() {
  auto forms = hardware::keepValidForms(hardware::modelledForms());
  if (!forms)
    return forms.takeError();
  for (const hardware::InstructionForm &form : *forms)
    items.push_back(itemFor(form));
  return Error::success();
}

Error ExportCommand::planGenerated() {
  gen::Filters filters = filterOptions.get();
  if (filters.targets.empty())
    copy_if(allTargets(), std::back_inserter(filters.targets), std::not_fn(&Target::isAmd));
  for (uint64_t batchIndex = 0, left = generatedCount; left; ++batchIndex) {
    Expected<gen::Batch> batch = gen::randomBatch(seed, batchIndex, filters);
    if (!batch)
      return batch.takeError();
    // Each recipe is a module of its own.
    std::vector<gen::Recipe> recipes = std::move(batch->recipes);
    for (auto [index, recipe] : enumerate(ArrayRef(recipes).take_front(recipesOfABatch))) {
      batch->recipes = {recipe};
      auto source = std::make_shared<const ModuleText>(
          ModuleText{formatv("seed {0} case {1}.{2}", seed, batchIndex, index),
                     gen::render(recipe, batch->configuration.target), batch->language});
      std::vector<Case> cases = casesOf(*batch);
      for (const Case &subject : ArrayRef(cases).take_front(left)) {
        --left;
        unsigned sample = scramble(seed + left) % (3 * hostilePatternCount());
        items.push_back(itemFor(source, subject, {inputCount.value_or(1), sample}));
      }
    }
  }
  return Error::success();
}

void ExportCommand::commit(hardware::BundleWriter &bundle, const Item &item,
                           const ExportedCases &exported) {
  for (const hardware::BundledCase &subject : exported.cases)
    bundle.add(subject);
  written += exported.cases.size();
  if (!exported.cases.empty())
    return;
  ++leftOut[exported.whyLeftOut];
  if (item.nameInFile.empty())
    return;
  leftAFileOut |= !exported.isDeclined;
  errs() << printable("left out: " + item.nameInFile + ": " + exported.whyLeftOut) << "\n";
}

Error ExportCommand::write() {
  std::optional<hardware::BundleWriter> bundle;
  if (Error error = catching([&] { bundle.emplace(outputPath); }))
    return error;
  auto work = [&](Checker &checker, size_t index) -> Expected<Pipeline::Commit> {
    Expected<ExportedCases> exported = items[index].make(checker);
    if (!exported)
      return exported.takeError();
    return [&, index, exported = std::move(*exported)] {
      return catching([&] { commit(*bundle, items[index], exported); });
    };
  };
  if (Error error = pipeline.runEach(items.size(), work))
    return error;
  return written ? catching([&] { bundle->finish(); }) : Error::success();
}

Expected<ExitStatus> ExportCommand::run() {
  if (paths.empty() && !wantsInstructions && !generatedCount)
    return createStringError("give files, --instructions or --cases N");
  if (any_of(filterOptions.caseOptions.targets, std::mem_fn(&Target::isAmd)))
    return createStringError("--target: the runner is for NVIDIA's GPUs only");

  if (!paths.empty())
    if (Error error = planFiles())
      return error;
  if (wantsInstructions) {
    if (Error error = planInstructions())
      return error;
  } else if (!sys::findProgramByName("ptxas")) {
    WithColor::warning(errs(), "lanecheck") << "with no ptxas on the PATH, nothing is assembled\n";
  }
  if (Error error = planGenerated())
    return error;

  // Each case is assembled as it is exported, with its caller.
  pipeline.checkerOptions.toolchain.ptxas = ToolchainOptions::Ptxas::Nothing;
  if (Error error = write())
    return error;
  errs() << (written ? printable(outputPath) + ": " + counted(written, "case")
                     : "No case could be exported, so nothing is written.")
         << "\n";
  for (const auto &[reason, count] : leftOut)
    errs() << "  " << count << " left out: " << printable(reason) << "\n";
  return !written || leftAFileOut ? ExitStatus::NotChecked : ExitStatus::Clean;
}

class ReplayCommand final : public Command {
public:
  ReplayCommand() : Command("replay", "Hold results recorded on a GPU against the model") {}

  void declare(Syntax &syntax) override {
    syntax.option("RECORDING", "", "A file of lanecheck-run --record", textsInto(paths),
                  Syntax::Times::AtLeastOnce);
    syntax.examples("  lanecheck replay h100.recording");
  }

  Expected<ExitStatus> run() override {
    ExitStatus status = ExitStatus::Clean;
    for (const std::string &path : paths) {
      Expected<hardware::Score> score = hardware::replayRecording(path, outs());
      if (!score)
        return score.takeError();
      if (score->exitStatus() && status != ExitStatus::Finding)
        status = static_cast<ExitStatus>(score->exitStatus());
    }
    return status;
  }

private:
  std::vector<std::string> paths;
};

} // namespace

std::unique_ptr<Command> exportCommand() { return std::make_unique<ExportCommand>(); }
std::unique_ptr<Command> replayCommand() { return std::make_unique<ReplayCommand>(); }

} // namespace lanecheck
