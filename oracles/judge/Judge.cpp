#include "oracles/judge/Judge.h"

#include "oracles/judge/Bounds.h"
#include "oracles/judge/GuidedSearch.h"
#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/OrderWitness.h"
#include "oracles/simt/FloatAtomics.h"
#include "oracles/simt/LatitudeNotes.h"
#include "oracles/terms/TermTable.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

struct Judge::State {
  explicit State(Solver &solver) : lemmas(solver) {}
  Lemmas lemmas;
};

namespace {

/// The judging of one trial. Its lowerings share the source's run, and so its terms.
class Hearing {
public:
  Hearing(const Trial &trial, Lemmas &lemmas)
      : trial(trial), lemmas(lemmas), launch(terms, *trial.signature, trial.target, trial.block) {}

  std::vector<Judgement> judgeAll() {
    std::vector<Judgement> judgements;
    for (const Candidate &candidate : trial.candidates) {
      outputsOfEach.emplace_back();
      try {
        terms.allowWork(stepsForRuns(trial));
        judgements.push_back(judge(*candidate.code));
      } catch (const std::runtime_error &error) {
        sourceMayBeUndefined |= dynamic_cast<const SourceFault *>(&error) != nullptr;
        judgements.push_back({.verdict = Verdict::Undecided, .reason = error.what()});
      }
      judgements.back().sourceMayBeUndefined = sourceMayBeUndefined;
    }
    if (trial.isThorough)
      addOrderWitness(judgements);
    return judgements;
  }

private:
  void addOrderWitness(MutableArrayRef<Judgement> judgements) {
    SmallVector<NamedOutputs> right;
    Judgement *last = nullptr;
    for (auto [candidate, outputs, judgement] : zip(trial.candidates, outputsOfEach, judgements))
      if (judgement.verdict <= Verdict::Tested && !outputs.values.empty()) {
        right.push_back({candidate.name, outputs.values});
        last = &judgement;
      }
    try {
      allowWork();
      if (last)
        last->witness = findOrderWitness(launch, lemmas.oracle, right);
    } catch (const std::runtime_error &error) {
      last->notes.push_back(std::string("the orders were not compared: ") + error.what());
    }
  }

  Judgement judge(const Executable &code) {
    std::unique_ptr<Run> emitted;
    try {
      if (sourceStop)
        throw Stop(*sourceStop);
      if (!source)
        source = runSource(trial, launch);
      emitted = runToEnd(code, launch, Memory::Side::Emitted);
    } catch (const Stop &stop) {
      if (!source)
        sourceStop = stop;
      if (stop.kind == Stop::Kind::Undecided)
        throw;
      return judgeOnConstants(code, stop.what());
    }
    sourceMayBeUndefined |= !source->undefinedIf.isFalse();
    Judgement judgement = judgeOnTerms(code, *emitted);
    if (any_of(launch.buffers, [&](const Buffer &buffer) {
          return buffer.isArgument && buffer.size > trial.signature->alignment;
        }))
      checkCarries(code, judgement);
    append_range(judgement.notes, source->notes);
    if (isFinding(judgement.verdict) && sourceMayBeUndefined)
      judgement.notes.emplace_back(
          "the source may have undefined behaviour on other inputs than this one");
    return judgement;
  }

  Judgement judgeOnConstants(const Executable &code, StringRef why) {
    Refuter refuter(trial, code, /*comparison=*/nullptr);
    std::optional<Judgement> finding = refute(trial, code, refuter, 0, hostilePatternCount());
    Judgement judgement = finding ? *finding : tested(refuter, why);
    append_range(judgement.notes, refuter.notes);
    checkCarries(code, judgement);
    return judgement;
  }

  /// On the known input and on some hostile ones, each a run of its own.
  std::optional<Judgement> refute(const Trial &asked, const Executable &code, Refuter &refuter,
                                  unsigned first, unsigned count) {
    std::optional<Counterexample> found = refuter.tryKnownInput();
    if (!found)
      found = refuter.tryHostileInputs(first, count);
    sourceMayBeUndefined |= refuter.metUndefinedSource;
    if (!found)
      return std::nullopt;
    if (refuter.notes.contains(algebraNote) || refuter.notes.contains(undefNote))
      requireNoLatitude(*found, replay(asked, code, byName(found->inputs)).notes);
    return describe(*found, {});
  }

  /// Addresses are constants, so what passes has passed for one place of its buffers. In that place
  /// no address carries out of its low half.
  void checkCarries(const Executable &code, Judgement &judgement) {
    if (judgement.verdict > Verdict::Tested)
      return;
    Signature signature = *trial.signature;
    signature.crossesFourGiB = true;
    Trial moved = trial;
    moved.signature = &signature;
    Refuter refuter(moved, code, /*comparison=*/nullptr);
    if (std::optional<Judgement> finding = refute(moved, code, refuter, /*first=*/0, /*count=*/1)) {
      judgement = std::move(*finding);
      judgement.details.push_back("the buffers start " + utostr(signature.alignment) +
                                  " bytes below a multiple of 4 GiB");
    }
  }

  /// A value is known to be wrong only if the source's terms stand for all that it allows.
  static void requireNoLatitude(const Counterexample &found, const std::set<std::string> &notes) {
    using enum Counterexample::Kind;
    if (found.kind != WrongValue && found.kind != UsesUndefined)
      return;
    if (notes.contains(algebraNote))
      undecided("no order of the steps gives the result, but " + Twine(algebraNote));
    if (notes.contains(undefNote))
      undecided("the values differ, but " + Twine(undefNote));
  }

  /// For the proof, and again for the search that follows it.
  void allowWork() {
    constexpr int64_t leastSteps = 1'000'000, stepsForEachTerm = 100, thoroughFactor = 100;
    terms.allowWork((leastSteps + stepsForEachTerm * termsOfRuns) *
                    (trial.isThorough ? thoroughFactor : 1));
  }

  /// Sets the prover's obstacle if the step cannot be finished.
  static bool attempt(Prover &prover, bool (Prover::*step)()) {
    try {
      return prover.obstacle.empty() && (prover.*step)();
    } catch (const TermError &error) {
      prover.obstacle = error.what();
      return false;
    }
  }

  Judgement judgeOnTerms(const Executable &code, Run &emitted) {
    Outputs &outputs = outputsOfEach.back() = pairOutputs(*source, emitted);
    requireNoRaceInSource(terms, expectedTerms(outputs.values));
    Prover prover(terms, lemmas, outputs.values, source->undefinedIf, ration);
    Comparison comparison(launch, outputs.values, source->undefinedIf);
    Refuter refuter(trial, code, &comparison);
    termsOfRuns = static_cast<int64_t>(comparison.size());
    bool lanesHaveOwnInputs =
        any_of(launch.inputs(), [](const Input &input) { return input.lane; });
    unsigned samples = lanesHaveOwnInputs ? 4 : 3 * hostilePatternCount();

    // A few inputs come first. They do not rest on the prover, and spare it most of the wrong code.
    std::optional<Counterexample> found = refuter.tryKnownInput();
    bool isSuspect = !found && refuter.suspects(1, lanesHaveOwnInputs ? 1 : 2);
    if (isSuspect)
      found = refuter.tryHostileInputs(0, samples);
    allowWork();
    bool isProved = !found && attempt(prover, &Prover::compareForms);
    if (!found && !isProved && !isSuspect)
      found = refuter.tryHostileInputs(0, samples);
    if (!found && !isProved && trial.usesSolver)
      isProved = attempt(prover, &Prover::closeGaps);
    if (!found && !isProved && trial.usesSolver)
      found = search(refuter, outputs, prover);
    if (found) {
      terms.allowWork(stepsForRuns(trial));
      requireNoLatitude(*found, source->notes);
      return describe(*found, compareInputs(terms, outputs.values[found->firstIndex]));
    }
    allowWork();
    Refuter onConstants(trial, code, /*comparison=*/nullptr);
    Bounds bounds = checkBounds(*source, emitted, lemmas, ration, onConstants);
    terms.allowWork(stepsForRuns(trial));
    if (bounds.counterexample) {
      requireNoLatitude(*bounds.counterexample, source->notes);
      return describe(*bounds.counterexample, {});
    }
    if (!refuter.doubt.empty())
      undecided(refuter.doubt);
    if (!isProved) {
      requireKnownHardware(terms, actualTerms(outputs.values));
      return tested(refuter, prover.obstacle);
    }

    std::string limit = limitOfProof(outputs, emitted);
    if (!limit.empty()) {
      if (std::optional<Counterexample> race = findRaceWithAtomics(trial, code, launch, emitted))
        return describe(*race, {});
      return {.verdict = Verdict::Tested, .reason = limit};
    }
    if (!bounds.obstacle.empty())
      return {.verdict = Verdict::Tested, .reason = bounds.obstacle};
    Judgement judgement{.verdict = Verdict::Proved};
    if (prover.assumesNoSignallingNaN)
      judgement.notes.emplace_back(
          "the proof assumes no signalling NaN among the operands of minnum or maxnum");
    return judgement;
  }

  std::optional<Counterexample> search(Refuter &refuter, const Outputs &outputs,
                                       const Prover &prover) {
    Inquiry inquiry(lemmas.oracle, ration);
    allowWork();
    try {
      return searchGaps(launch, inquiry, refuter, outputs.values, prover.gaps, trial.isThorough);
    } catch (const TermError &) {
      // The inputs that were tried still stand.
      return std::nullopt;
    }
  }

  /// What equal outputs still leave open, if anything.
  std::string limitOfProof(const Outputs &outputs, const Run &emitted) const {
    if (!outputs.unobserved.empty())
      return "the assembly does not say where " + join(outputs.unobserved, ", ") +
             " lies in shared memory, so its final contents were not compared";
    if (emitted.memory.dependsOnAtomicOrder(actualTerms(outputs.values)) ||
        addsFloatsInOpenOrder(*source, emitted))
      return "right for one order of the atomics; the others were not tried";
    return "";
  }

  static Judgement tested(const Refuter &refuter, StringRef why) {
    if (refuter.passed() == 0)
      undecided("no input could be judged: " + (refuter.whyInconclusive.empty()
                                                    ? "the source allows any result"
                                                    : refuter.whyInconclusive));
    return {.verdict = Verdict::Tested, .reason = why.str()};
  }

  const Trial &trial;
  Lemmas &lemmas;
  SolverRation ration{trial.isThorough};
  TermBuilder terms;
  Launch launch;
  std::unique_ptr<Run> source;
  std::optional<Stop> sourceStop;
  bool sourceMayBeUndefined = false;
  /// Of the source's outputs and the last candidate's.
  int64_t termsOfRuns = 0;
  /// By candidate. Empty for one that ran on constants.
  std::deque<Outputs> outputsOfEach;
};

} // namespace

Judge::Judge(Solver &solver) : state(std::make_unique<State>(solver)) {}
Judge::~Judge() = default;

std::vector<Judgement> Judge::judge(const Trial &trial) {
  std::vector<Judgement> judgements = Hearing(trial, state->lemmas).judgeAll();
  SpareTables::dropLargeOnes();
  return judgements;
}

} // namespace lanecheck
