// `lanecheck export` writes the bundles that `lanecheck-run` executes on a GPU, and `lanecheck
// replay` holds what it recorded against the model.
#include "harness/campaign/Schedule.h"
#include "harness/check/Pipeline.h"
#include "harness/check/SourceFile.h"
#include "harness/cli/Commands.h"
#include "harness/cli/SharedOptions.h"
#include "harness/hardware/InstructionKernels.h"
#include "harness/hardware/Prediction.h"
#include "harness/hardware/SourceCase.h"
#include "harness/support/Text.h"
#include "oracles/judge/HostileInputs.h"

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

/// A case of a source module, or the form of an instruction.
struct Item {
  std::string origin;
  std::shared_ptr<const std::string> text;
  Language language = Language::Mlir;
  Case subject;
  hardware::InputChoice inputs;
  std::optional<hardware::InstructionForm> form;
  /// The user named it, and is told if it is left out.
  bool isFromFile = false;
};

class ExportCommand final : public Command {
public:
  ExportCommand() : Command("export", "Write cases as a bundle, to run on an NVIDIA GPU") {}
  void declare(Syntax &syntax) override;
  Expected<ExitStatus> run() override;

private:
  Error planFile(SourceReader &reader, StringRef path);
  Error planInstructions();
  Error planGenerated();
  Error write();
  static Expected<ExportedCases> work(Checker &checker, const Item &item);

  std::vector<std::string> paths;
  std::string outputPath;
  bool wantsInstructions = false;
  uint64_t generatedCount = 0, seed = 1, batches = 0;
  unsigned inputCount = 0;
  FilterOptions filterOptions;
  gen::Filters filters;
  CaseOptions caseOptions;
  Pipeline pipeline;

  std::deque<Item> items;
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
  declareFunctionOptions(syntax, caseOptions);
  declareCheckerOptions(syntax, pipeline.checkerOptions);
  declareJobs(syntax, pipeline.jobs);
  syntax.examples("  lanecheck export lanecheck-out/findings -o findings.bundle\n"
                  "  lanecheck export sum.mlir --target sm_80 --block 96 -o sum.bundle\n"
                  "  lanecheck export --instructions --cases 3000 -o model.bundle\n\n"
                  "Then, where the GPU is: lanecheck-run model.bundle");
}

Error ExportCommand::planFile(SourceReader &reader, StringRef path) {
  Expected<SourceFile> file = SourceFile::read(path);
  if (!file)
    return file.takeError();
  Expected<CaseOptions> options = caseOptions.withHeaderOf(file->buffer());
  if (!options)
    return options.takeError();
  for (StringRef piece : file->pieces()) {
    auto text = std::make_shared<const std::string>(file->textOf(piece));
    Expected<SourceModule> module = SourceModule::read(reader, {*text, file->name}, file->language);
    if (!module)
      return module.takeError();
    Expected<std::vector<Case>> cases = planCases(*module, *options);
    if (!cases)
      return createStringError(file->name + ": " + toString(cases.takeError()));
    // The default targets are of both vendors. Only what is for AMDGPU alone is worth a word.
    auto isAmd = [](const Case &subject) { return subject.configuration.target.isAmd(); };
    if (!all_of(*cases, isAmd))
      erase_if(*cases, isAmd);
    for (const Case &subject : *cases)
      items.push_back({file->name,
                       text,
                       file->language,
                       subject,
                       {inputCount ? inputCount : defaultInputsOfAFile},
                       std::nullopt,
                       /*isFromFile=*/true});
  }
  return Error::success();
}

Error ExportCommand::planInstructions() {
  auto forms = hardware::keepValidForms(hardware::modelledForms());
  if (!forms)
    return forms.takeError();
  for (hardware::InstructionForm &form : *forms)
    items.push_back({.origin = form.mnemonic, .form = std::move(form)});
  return Error::success();
}

/// The cases of one more batch.
Error ExportCommand::planGenerated() {
  Expected<gen::Batch> batch = gen::randomBatch(seed, batches, filters);
  if (!batch)
    return batch.takeError();
  std::vector<gen::Recipe> recipes = std::move(batch->recipes);
  for (auto [index, recipe] : enumerate(ArrayRef(recipes).take_front(recipesOfABatch))) {
    batch->recipes = {recipe};
    auto text =
        std::make_shared<const std::string>(gen::render(recipe, batch->configuration.target));
    for (const Case &subject : casesOf(*batch)) {
      if (generatedCount == 0)
        break;
      unsigned sample = scramble(seed + --generatedCount) % (3 * hostilePatternCount());
      items.push_back({formatv("seed {0} case {1}.{2}", seed, batches, index),
                       text,
                       batch->language,
                       subject,
                       {inputCount ? inputCount : 1, sample}});
    }
  }
  ++batches;
  return Error::success();
}

Expected<ExportedCases> ExportCommand::work(Checker &checker, const Item &item) {
  if (item.form) {
    hardware::BundledCase kernel = hardware::kernelFor(*item.form);
    if (Error error = hardware::predict(kernel))
      return ExportedCases{.whyLeftOut = toString(std::move(error))};
    return ExportedCases{{std::move(kernel)}};
  }
  Expected<SourceModule> module = checker.read({*item.text, item.origin}, item.language);
  if (!module)
    return module.takeError();
  return hardware::exportCase(checker, *module, item.subject, item.origin, item.inputs);
}

/// The bundle's code throws, and the pipeline's threads must not.
Error catching(function_ref<void()> action) try {
  action();
  return Error::success();
} catch (const std::runtime_error &error) {
  return createStringError(error.what());
}

Error ExportCommand::write() {
  std::optional<hardware::BundleWriter> bundle;
  if (Error error = catching([&] { bundle.emplace(outputPath); }))
    return error;
  auto commit = [&](const Item &item, const ExportedCases &exported) {
    for (const hardware::BundledCase &subject : exported.cases)
      bundle->add(subject);
    written += exported.cases.size();
    if (!exported.cases.empty())
      return;
    ++leftOut[exported.whyLeftOut];
    leftAFileOut |= item.isFromFile && !exported.isDeclined;
    if (item.isFromFile)
      errs() << printable(formatv("left out: {0} @{1} {2}: {3}\n", item.origin,
                                  item.subject.function, optionsOf(item.subject),
                                  exported.whyLeftOut)
                              .str());
  };
  pipeline.next = [&, handedOut = size_t(0)]() mutable -> Pipeline::Work {
    if (handedOut == items.size())
      return nullptr;
    return [&, &item = items[handedOut++]](Checker &checker) -> Expected<Pipeline::Commit> {
      Expected<ExportedCases> exported = work(checker, item);
      if (!exported)
        return exported.takeError();
      return [&, exported = std::move(*exported)] {
        return catching([&] { commit(item, exported); });
      };
    };
  };
  if (Error error = pipeline.run())
    return error;
  return catching([&] {
    if (written)
      bundle->finish();
  });
}

Expected<ExitStatus> ExportCommand::run() {
  if (paths.empty() && !wantsInstructions && !generatedCount)
    return createStringError("give files, --instructions or --cases N");
  filters = filterOptions.get();
  if (any_of(filters.targets, std::mem_fn(&Target::isAmd)))
    return createStringError("--target: the runner is for NVIDIA's GPUs only");
  caseOptions.targets = filters.targets;
  caseOptions.strategies = filters.strategies;
  caseOptions.block = filters.block;
  caseOptions.optLevel = filters.optLevel;
  caseOptions.backendOnly = filters.backendOnly;
  caseOptions.selector = filters.selector;
  if (filters.targets.empty())
    copy_if(allTargets(), std::back_inserter(filters.targets), std::not_fn(&Target::isAmd));

  SourceReader reader;
  for (const std::string &path : paths) {
    Expected<std::vector<std::string>> files = findSourceFiles(path);
    if (!files)
      return files.takeError();
    for (const std::string &file : *files)
      if (Error error = planFile(reader, file))
        return error;
  }
  if (wantsInstructions) {
    if (Error error = planInstructions())
      return error;
  } else if (!sys::findProgramByName("ptxas")) {
    WithColor::warning(errs(), "lanecheck") << "with no ptxas on the PATH, nothing is assembled\n";
  }
  while (generatedCount)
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
