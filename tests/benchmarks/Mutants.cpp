// lanecheck-mutants COUNT SEED: plants one fault at a time in the IR or the assembly of proved
// cases, and judges the result against the source. A mutant that is not caught then runs on many
// more inputs, on constants and with no prover. It fails if one that was proved turns out wrong.
#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/Replay.h"
#include "tests/benchmarks/Hosts.h"
#include "tests/benchmarks/MutationScore.h"

#include "llvm/Support/CommandLine.h"

using namespace lanecheck;
using namespace llvm;

namespace {

constexpr unsigned recipesOfEachBatch = 2, editsOfIr = 2, editsOfAssembly = 4;
/// The judge tries samples 1 and 2 after a proof. These are others, for the most part.
constexpr unsigned firstSample = 3;

struct Settings {
  unsigned count;
  uint64_t seed;
  unsigned largerRun;
  std::string folder;
};

bool failsOnMoreInputs(const Host &host, const Executable &code, unsigned inputs) {
  const SourceFunction &function = *host.module.find(host.subject.function);
  Trial trial{&function.signature, &function, host.target(), host.subject.block};
  for (unsigned sample = firstSample; sample < firstSample + inputs; ++sample) {
    try {
      if (replay(trial, code, hostileInputs(sample)).counterexample)
        return true;
    } catch (const std::runtime_error &) {
      // On constants the edit leads to something that is not modelled, which shows nothing.
      return false;
    }
  }
  return false;
}

class Experiment {
public:
  explicit Experiment(const Settings &settings) : settings(settings), random(settings.seed) {}

  Error run() {
    auto mutate = [&](const Host &host) {
      if (Error error = mutateIr(host))
        return error;
      return mutateAssembly(host);
    };
    for (uint64_t index = 0; score.mutants() < settings.count; ++index)
      if (Error error = forEachHost(checker, settings.seed, index, recipesOfEachBatch,
                                    Checker::Keep::Stages, mutate))
        return error;
    return Error::success();
  }

  MutationScore score;

private:
  /// Edits of different kinds. Those that have been planted least often go first.
  std::vector<Mutation> draw(StringRef module, Layer layer, unsigned count) {
    SmallVector<const FaultKind *> kinds(make_pointer_range(faultKinds()));
    llvm::shuffle(kinds.begin(), kinds.end(), random);
    std::multimap<unsigned, const FaultKind *> byUse;
    for (const FaultKind *kind : kinds)
      byUse.emplace(score.planted(*kind, layer), kind);
    std::vector<StringRef> instructions = instructionsOf(module, layer);
    std::vector<Mutation> mutations;
    for (const FaultKind *kind : make_second_range(byUse))
      if (mutations.size() < count)
        if (std::optional<Mutation> mutation = drawMutation(*kind, layer, instructions, random))
          mutations.push_back(std::move(*mutation));
    return mutations;
  }

  /// The back end alone. Only atomics have a strategy that is its business.
  Expected<Lowering> compile(const Host &host, StringRef ir) {
    Configuration configuration = host.subject.configuration;
    configuration.backendOnly = true;
    if (!ir.contains("atomicrmw") || !host.target().isAmd())
      configuration.strategy = Strategy::Native;
    Expected<std::vector<Lowering>> lowered = checker.toolchain().lower(
        {ir, Language::LlvmIr, {{host.subject.function, host.subject.block}}, configuration});
    if (!lowered)
      return lowered.takeError();
    return std::move(lowered->front());
  }

  Error mutateIr(const Host &host) {
    StringRef ir = host.lowering.stages.back().text;
    for (const Mutation &mutation : draw(ir, Layer::Ir, editsOfIr)) {
      Expected<Lowering> lowering = compile(host, mutation.applyTo(ir));
      if (!lowering)
        return lowering.takeError();
      if (lowering->status != Lowering::Status::Lowered)
        ++score.rejected;
      else if (instructionsOf(*lowering->assembly, layerOf(host)) ==
               instructionsOf(host.assembly(), layerOf(host)))
        ++score.unchanged;
      else if (Error error = judge(host, mutation, Layer::Ir, *lowering->assembly))
        return error;
    }
    return Error::success();
  }

  static Layer layerOf(const Host &host) {
    return host.target().isAmd() ? Layer::Amdgcn : Layer::Ptx;
  }

  Error mutateAssembly(const Host &host) {
    for (const Mutation &mutation : draw(host.assembly(), layerOf(host), editsOfAssembly)) {
      std::string text = mutation.applyTo(host.assembly());
      Expected<bool> isValid = host.assembles(text);
      if (!isValid)
        return isValid.takeError();
      if (!*isValid)
        ++score.rejected;
      else if (Error error = judge(host, mutation, layerOf(host), text))
        return error;
    }
    return Error::success();
  }

  Error judge(const Host &host, const Mutation &mutation, Layer layer, StringRef text) {
    if (score.mutants() == settings.count)
      return Error::success();
    Judgement judgement;
    bool isReallyWrong = false;
    if (auto assembly = parseAssembly({text, "mutant"}, host.target())) {
      const Executable &code = *(*assembly)->find(host.subject.function);
      judgement = checker.judge(host.module, host.subject, code);
      if (judgement.verdict == Verdict::Tested) {
        judgement = thoroughChecker.judge(host.module, host.subject, code);
        score.settledByCheck +=
            judgement.verdict == Verdict::Proved || isFinding(judgement.verdict);
      }
      isReallyWrong =
          judgement.verdict <= Verdict::Tested && failsOnMoreInputs(host, code, settings.largerRun);
    } else {
      judgement.reason = toString(assembly.takeError());
    }
    if (!score.add(mutation, layer, judgement, isReallyWrong, optionsOf(host.subject)) ||
        settings.folder.empty())
      return Error::success();
    return host.save(settings.folder + "/" + Twine(score.mutants()), text);
  }

  const Settings &settings;
  std::mt19937_64 random;
  Checker checker{{.toolchain = {.ptxas = ToolchainOptions::Ptxas::NewForms}}};
  /// With the limits of `check`, for what a campaign leaves `tested`.
  Checker thoroughChecker{{.isThorough = true}};
};

} // namespace

int main(int argc, char **argv) try {
  cl::OptionCategory own("Options");
  cl::opt<unsigned> count(cl::Positional, cl::Required, cl::desc("COUNT"), cl::cat(own));
  cl::opt<uint64_t> seed(cl::Positional, cl::Required, cl::desc("SEED"), cl::cat(own));
  cl::opt<unsigned> inputs("inputs", cl::init(108), cl::cat(own),
                           cl::desc("Inputs of the larger run (108)"));
  cl::opt<std::string> folder("keep", cl::value_desc("folder"), cl::cat(own),
                              cl::desc("Save each survivor's source and assembly here"));
  cl::HideUnrelatedOptions(own);
  cl::ParseCommandLineOptions(argc, argv, "Measures the mutation score\n");

  Settings settings{count, seed, inputs, folder};
  Experiment experiment(settings);
  ExitOnError("error: ", 2)(experiment.run());
  experiment.score.print(outs());
  return experiment.score.hasFalseProof();
} catch (const std::exception &error) {
  errs() << "error: " << error.what() << "\n";
  return 2;
}
