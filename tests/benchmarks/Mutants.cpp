// lanecheck-mutants COUNT SEED: edits the assembly of proved cases in one place, and judges it
// again. Each edit that is not a finding then runs on many more inputs, on constants and with no
// prover. It fails if one that was proved turns out wrong.
#include "generators/Generator.h"
#include "harness/check/Checker.h"
#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/Replay.h"
#include "tests/benchmarks/Mutation.h"

#include "llvm/Support/raw_ostream.h"

#include <map>

using namespace lanecheck;
using namespace llvm;

namespace {

constexpr unsigned recipesOfEachBatch = 4, editsOfEachCase = 6;
/// The judge tries samples 1 and 2 after a proof. These are others, for the most part.
constexpr unsigned firstSample = 3, largerRun = 216;

class Experiment {
public:
  Experiment(unsigned wanted, uint64_t seed) : wanted(wanted), seed(seed), random(seed) {}

  Error run() {
    for (uint64_t index = 0; edits < wanted; ++index)
      if (Error error = runBatch(index))
        return error;
    return Error::success();
  }

  /// Returns the exit status.
  int report() const {
    for (const auto &[outcome, count] : outcomes)
      outs() << outcome << ": " << count << "\n";
    outs() << edits << " edits of " << kinds.size() << " kinds, " << falseProofs
           << " false proofs\n";
    return falseProofs != 0;
  }

private:
  Error runBatch(uint64_t index) {
    Expected<gen::Batch> batch = gen::randomBatch(seed, index);
    if (!batch)
      return batch.takeError();
    batch->recipes.resize(std::min<size_t>(batch->recipes.size(), recipesOfEachBatch));
    std::string text = gen::render(batch->recipes, batch->configuration.target);
    Expected<SourceModule> module = checker.read({text, "batch"}, batch->language);
    if (!module)
      return module.takeError();
    batch->configuration.strategy = batch->strategies[random() % batch->strategies.size()];
    std::vector<Case> cases;
    for (auto [number, recipe] : enumerate(batch->recipes))
      cases.push_back({gen::functionName(number), batch->configuration, recipe.block});
    Expected<std::vector<Lowering>> lowerings = checker.lower(*module, cases);
    if (!lowerings)
      return lowerings.takeError();
    for (auto [subject, lowering, result] :
         zip(cases, *lowerings, checker.judge(*module, cases, *lowerings)))
      if (result.verdict == Verdict::Proved)
        mutate(*module, subject, *lowering.assembly);
    return Error::success();
  }

  void mutate(const SourceModule &module, const Case &subject, StringRef text) {
    Target target = subject.configuration.target;
    StringRef function =
        cantFail(parseAssembly({text, "emitted"}, target))->textOf(subject.function);
    for (unsigned made = 0, draws = 0; made < editsOfEachCase && draws < 64 && edits < wanted;
         ++draws) {
      std::optional<Mutation> mutation = drawMutation(function, random);
      if (!mutation)
        continue;
      std::string edited = std::string(text.begin(), mutation->line.begin()) +
                           mutation->replacement + std::string(mutation->line.end(), text.end());
      Expected<std::unique_ptr<Assembly>> assembly = parseAssembly({edited, "edited"}, target);
      if (errorToBool(assembly.takeError()) || !(*assembly)->find(subject.function))
        continue;
      ++made;
      ++edits;
      kinds.insert(mutation->kind);
      judge(module, subject, *(*assembly)->find(subject.function), *mutation);
    }
  }

  void judge(const SourceModule &module, const Case &subject, const Executable &code,
             const Mutation &mutation) {
    Verdict verdict = checker.judge(module, subject, code).verdict;
    std::string outcome = nameOf(verdict).str();
    if (verdict <= Verdict::Tested &&
        failsOnMoreInputs(*module.find(subject.function), subject, code)) {
      outcome += ", but wrong in the larger run";
      falseProofs += verdict == Verdict::Proved;
      outs() << outcome << ": " << optionsOf(subject) << ": " << mutation.line.trim() << " -> "
             << StringRef(mutation.replacement).trim() << "\n";
    }
    ++outcomes[outcome];
  }

  static bool failsOnMoreInputs(const SourceFunction &function, const Case &subject,
                                const Executable &code) {
    Trial trial{&function.signature, &function, subject.configuration.target, subject.block};
    try {
      for (unsigned sample = firstSample; sample < firstSample + largerRun; ++sample)
        if (replay(trial, code, hostileInputs(sample)).counterexample)
          return true;
    } catch (const std::runtime_error &) {
      // On constants the edit leads to something that is not modelled, which shows nothing.
      return false;
    }
    return false;
  }

  unsigned wanted, edits = 0, falseProofs = 0;
  uint64_t seed;
  std::mt19937_64 random;
  Checker checker;
  std::set<StringRef> kinds;
  std::map<std::string, unsigned> outcomes;
};

} // namespace

int main(int argc, char **argv) try {
  unsigned count = 0;
  uint64_t seed = 0;
  if (argc != 3 || StringRef(argv[1]).getAsInteger(10, count) ||
      StringRef(argv[2]).getAsInteger(10, seed)) {
    errs() << "usage: lanecheck-mutants COUNT SEED\n";
    return 2;
  }
  Experiment experiment(count, seed);
  ExitOnError("error: ", 2)(experiment.run());
  return experiment.report();
} catch (const std::exception &error) {
  errs() << "error: " << error.what() << "\n";
  return 2;
}
