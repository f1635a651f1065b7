#include "oracles/judge/LaunchJudge.h"

#include "oracles/judge/Bounds.h"
#include "oracles/judge/Cases.h"
#include "oracles/judge/GuidedSearch.h"
#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/Launches.h"
#include "oracles/judge/OrderWitness.h"
#include "oracles/judge/RunTimeValues.h"
#include "oracles/judge/Winners.h"
#include "oracles/judge/proof/Choices.h"
#include "oracles/judge/refinement/Refinement.h"
#include "oracles/simt/FloatAtomics.h"
#include "oracles/simt/LatitudeNotes.h"
#include "oracles/simt/Rereads.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

namespace {

/// The lowerings share the source's run, and so its terms.
class LaunchJudge {
public:
  LaunchJudge(const Trial &given, Lemmas &lemmas)
      : trial(given), lemmas(lemmas),
        launch(terms, *trial.signature, trial.target, trial.block, {}, trial.environment) {
    trial.observations = &seen;
  }

  std::vector<LaunchJudgement> judgeAll() {
    std::vector<LaunchJudgement> judgements;
    for (const Candidate &candidate : trial.candidates) {
      outputsOfEach.emplace_back();
      holdsForOneOrder = false;
      termsOfRuns = 0;
      Judgement judgement = judgeOrGiveUp(*candidate.code);
      judgement.sourceMayBeUndefined = sourceMayBeUndefined;
      judgement.launches = {nameOfLaunch(trial)};
      judgement.environment = trial.environment;
      judgement.dependsOnBlockShape = seen.dependsOn(Circumstance::BlockShape);
      judgement.size = termsOfRuns;
      bool isOneOrder = holdsForOneOrder && judgement.verdict == Verdict::Tested;
      judgements.push_back({std::move(judgement), std::exchange(seen, {}), isOneOrder});
    }
    if (trial.isThorough && !trial.isFurther)
      addOrderWitness(judgements);
    return judgements;
  }

private:
  Judgement judgeOrGiveUp(const Executable &code) {
    try {
      terms.allowWork(stepsForRuns(trial));
      Judgement judgement = judge(code);
      return judgement.verdict <= Verdict::Tested && seen.lapse ? describe(*seen.lapse, {})
                                                                : judgement;
    } catch (const std::runtime_error &error) {
      bool isFault = dynamic_cast<const SourceFault *>(&error) != nullptr;
      sourceMayBeUndefined |= isFault;
      const auto *stop = dynamic_cast<const Stop *>(&error);
      bool isTooLarge = stop && stop->isOfSource && stop->mayComeOfLargeCount;
      return {.verdict = Verdict::Undecided,
              .reason = error.what(),
              .doesNotEnd = stop && stop->doesNotEnd,
              .isRuledOut = isFault || isTooLarge};
    }
  }

  void addOrderWitness(MutableArrayRef<LaunchJudgement> judgements) {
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
      if (sourceError)
        std::rethrow_exception(sourceError);
      if (!source)
        source = runSource(trial, launch);
      emitted = runToEnd(code, launch, Memory::Side::Emitted, {.maxSteps = stepsOfCode()});
    } catch (const Stop &stop) {
      if (!source)
        sourceError = std::current_exception();
      // On terms the code may enter a loop over the workgroups that no input takes it into.
      bool isTooFar = source && stop.mayComeOfLargeCount && trial.environment.runsLastOnly;
      if (stop.kind == Stop::Kind::Undecided && !isTooFar)
        throw;
      if (!source && !runTimeValues)
        runTimeValues.emplace(launch, stop.open);
      Judgement judgement = judgeOnConstants(code, stop.what());
      if (judgement.verdict == Verdict::Tested && trial.isThorough && !source && stop.open)
        return judgeByCases(code).value_or(judgement);
      return judgement;
    }
    sourceMayBeUndefined |= !source->undefinedIf.isFalse();
    return judgeRuns(code, *emitted);
  }

  /// A proof of all cases, or a finding in one.
  std::optional<Judgement> judgeByCases(const Executable &code) {
    bool hasProof = false;
    size_t cases = 0;
    for (std::vector<Decisions> waiting = {{}}; !waiting.empty();) {
      Decisions decisions = std::move(waiting.back());
      waiting.pop_back();
      LaunchJudge inCase(trial, lemmas);
      inCase.seen = seen;
      try {
        SourceInCase found = runSourceInCase(inCase.trial, inCase.launch, decisions, lemmas.oracle);
        for (Decision next : found.next)
          waiting.emplace_back(decisions).push_back(next);
        if (!found.next.empty())
          continue;
        if (!found.run || ++cases + waiting.size() > mostCases)
          return std::nullopt;
        inCase.source = std::move(found.run);
        auto emitted = runCodeInCase(code, inCase.launch, found, lemmas.oracle);
        if (!emitted)
          return std::nullopt;
        Judgement judgement = inCase.judgeRuns(code, *emitted);
        if (judgement.verdict != Verdict::Proved)
          return isFinding(judgement.verdict) ? std::optional(judgement) : std::nullopt;
      } catch (const std::runtime_error &error) {
        // A case in which the source is undefined needs no proof.
        if (inCase.source || !dynamic_cast<const SourceFault *>(&error))
          return std::nullopt;
        continue;
      }
      seen = std::move(inCase.seen);
      hasProof = true;
    }
    return hasProof ? std::optional(Judgement{.verdict = Verdict::Proved}) : std::nullopt;
  }

  Judgement judgeRuns(const Executable &code, Run &emitted) {
    Judgement judgement = judgeOnTerms(code, emitted);
    // Poison changes no access, so the first launch has seen all that there is.
    if (judgement.verdict <= Verdict::Tested && !trial.environment.hasPoisonInputs)
      if (std::optional<Omission> omission = seen.note(*source, emitted))
        confirm(code, *omission, judgement);
    append_range(judgement.notes, source->notes);
    if (isFinding(judgement.verdict) && sourceMayBeUndefined)
      judgement.notes.emplace_back(
          "the source may have undefined behaviour on other inputs than this one");
    return judgement;
  }

  uint64_t stepsOfCode() const {
    constexpr uint64_t forEachOfSource = 32;
    return trial.environment.runsLastOnly
               ? std::min(stepsOfLongRun, forEachOfSource * trial.maxSourceSteps)
               : stepsOfLongRun;
  }

  /// Only on constants is it sure which accesses happen.
  void confirm(const Executable &code, const Omission &omission, Judgement &judgement) {
    Refuter refuter(trial, code, /*comparison=*/nullptr);
    std::optional<Counterexample> found = refuter.tryKnownInput();
    unsigned samples = omission.isSure ? hostilePatternCount() : fewSamples;
    for (unsigned sample = 0; sample < samples && !found && !seen.lapse; ++sample)
      found = refuter.tryHostileInputs(sample, 1);
    holdsForOneOrder = false;
    if (found)
      judgement = describe(*found, {});
    else if (judgement.verdict == Verdict::Proved)
      judgement = {.verdict = Verdict::Tested, .reason = omission.message};
  }

  /// On the known input and on the hostile ones, each a run of its own.
  Judgement judgeOnConstants(const Executable &code, StringRef why) {
    Refuter refuter(trial, code, /*comparison=*/nullptr);
    std::optional<Counterexample> found = refuter.tryKnownInput();
    if (!found && runTimeValues)
      found = runTimeValues->tryAll(trial, refuter);
    else if (!found)
      found = trial.triesFewInputs ? refuter.tryHostileInputs(0, fewSamples)
                                   : refuter.tryHostileInputs(0, hostilePatternCount());
    sourceMayBeUndefined |= refuter.metUndefinedSource;
    if (found &&
        (refuter.notes.contains(algebraNote) || refuter.notes.contains(undefNote) ||
         refuter.notes.contains(poisonLanesNote) || refuter.notes.contains(initialPoisonNote)))
      requireNoLatitude(*found, replay(trial, code, byName(found->inputs)).notes);
    Judgement judgement = found ? describe(*found, {}) : tested(refuter, why);
    append_range(judgement.notes, refuter.notes);
    return judgement;
  }

  /// A value is known to be wrong only if the source's terms stand for all that it allows.
  static void requireNoLatitude(const Counterexample &found, const std::set<std::string> &notes) {
    using enum Counterexample::Kind;
    bool mayComeOfPoison = found.kind == Poison || (found.kind == Fault && found.isLeftOpen);
    for (const char *note : {poisonLanesNote, initialPoisonNote})
      if (mayComeOfPoison && notes.contains(note))
        undecided("the code gives more poison, but " + Twine(note));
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

  std::vector<Output> outputsToProve(std::vector<Output> outputs, const Run &emitted) {
    if (emitted.signatureOfIr)
      outputs = withAllReadings(terms, std::move(outputs));
    followWinners(terms, outputs);
    return outputs;
  }

  Judgement judgeOnTerms(const Executable &code, Run &emitted) {
    Outputs outputs = outputsToCompare(trial, *source, emitted);
    // Making the choices of lowered IR would wipe out what traces the results of atomics.
    std::vector<Term> actual = actualTerms(outputs.values);
    std::vector<Output> toProve = outputsToProve(outputs.values, emitted);
    if (emitted.signatureOfIr)
      outputs.values = withSomeReadings(terms, std::move(outputs.values));
    else if (trial.isThorough && !outputsOfEach.empty())
      outputsOfEach.back() = outputs;
    Prover prover(terms, lemmas, toProve, source->undefinedIf, ration);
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
    prover.inputs = launch.inputs();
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
      if (found->kind == Counterexample::Kind::WrongValue && found->isLeftOpen &&
          emitted.notes.contains(cancellationNote))
        undecided("the values may differ, but " + Twine(cancellationNote));
      return describe(*found, compareInputs(terms, outputs.values[found->firstIndex]));
    }
    allowWork();
    Refuter onConstants(trial, code, /*comparison=*/nullptr);
    Bounds bounds = checkBounds(*source, emitted, lemmas, ration, onConstants);
    terms.allowWork(stepsForRuns(trial));
    if (!bounds.counterexample && !trial.isFurther && guessesContestedCell(emitted))
      bounds.counterexample = onConstants.tryHostileInputs(0, fewSamples);
    if (bounds.counterexample) {
      requireNoLatitude(*bounds.counterexample, source->notes);
      return describe(*bounds.counterexample, {});
    }
    if (!refuter.doubt.empty())
      undecided(refuter.doubt);
    if (!isProved) {
      comparison.requireAcceptedExpansions();
      requireKnownHardware(terms, actualTerms(outputs.values));
      if (holdsLawlessFold(expectedTerms(outputs.values)))
        return judgeOnConstants(code, prover.obstacle);
      return tested(refuter, prover.obstacle);
    }

    if (prover.assumesNoSignallingNaN)
      seen.assumptions.insert("no operand of minnum or maxnum is a signalling NaN");
    if (!outputs.unobserved.empty())
      return {.verdict = Verdict::Tested,
              .reason = "the assembly does not say where " + join(outputs.unobserved, ", ") +
                        " lies, so its final contents were not compared"};
    if (emitted.memory.dependsOnAtomicOrder(actual) || addsFloatsInOpenOrder(*source, emitted)) {
      if (std::optional<Counterexample> race = findRaceWithAtomics(trial, code, launch, emitted))
        return describe(*race, {});
      holdsForOneOrder = bounds.obstacle.empty();
      return {.verdict = Verdict::Tested,
              .reason = "right for one order of the atomics; the others were not tried"};
    }
    if (bounds.obstacle.empty() && emitted.signatureOfIr)
      bounds.obstacle = obstacleInIr(emitted);
    if (bounds.obstacle.empty())
      bounds.obstacle = obstacleInRereads(code, emitted);
    return {.verdict = bounds.obstacle.empty() ? Verdict::Proved : Verdict::Tested,
            .reason = bounds.obstacle};
  }

  /// A difference is no finding, since code may take one read's value for that of a later one.
  std::string obstacleInRereads(const Executable &code, const Run &emitted) {
    Rereads rereads = findRereads(*source, emitted);
    if (rereads.example.empty() || holdsWith(rereads, code))
      return "";
    return "right only if no other thread changes the cell just before " + rereads.example;
  }

  bool holdsWith(Rereads rereads, const Executable &code) {
    try {
      // New values may open a branch, which moves the later reads.
      for (unsigned attempts = 3; attempts-- > 0;) {
        terms.allowWork(stepsForRuns(trial));
        auto wanted = runToEnd(WithVersions(*trial.source, rereads.ofSource), launch,
                               Memory::Side::Source, {.maxSteps = trial.maxSourceSteps});
        auto got = runToEnd(WithVersions(code, rereads.ofCode), launch, Memory::Side::Emitted,
                            {.maxSteps = stepsOfCode()});
        Rereads used = std::exchange(rereads, findRereads(*wanted, *got));
        if (used.ofSource != rereads.ofSource || used.ofCode != rereads.ofCode)
          continue;
        std::vector<Output> outputs =
            outputsToProve(outputsToCompare(trial, *wanted, *got).values, *got);
        Prover prover(terms, lemmas, outputs, wanted->undefinedIf, ration);
        allowWork();
        return !findOmission(*wanted, *got) &&
               (attempt(prover, &Prover::compareForms) ||
                (trial.usesSolver && attempt(prover, &Prover::closeGaps)));
      }
      return false;
    } catch (const std::runtime_error &) {
      return false;
    }
  }

  std::optional<Counterexample> search(Refuter &refuter, const Outputs &outputs,
                                       const Prover &prover) {
    Inquiry inquiry(lemmas.oracle, ration);
    allowWork();
    try {
      auto searchIn = [&](ArrayRef<Output> values) {
        return searchGaps(launch, inquiry, refuter, values, prover.gaps, trial.isThorough);
      };
      std::optional<Counterexample> found = searchIn(outputs.values);
      bool hasReadings = any_of(outputs.values, [](const Output &output) {
        return output.actual().contains(VariableKind::Unspecified);
      });
      return found || !hasReadings ? found : searchIn(withLastReadings(terms, outputs.values));
    } catch (const TermError &) {
      // The inputs that were tried still stand.
      return std::nullopt;
    }
  }

  static Judgement tested(const Refuter &refuter, StringRef why) {
    // That is no fault of the code, and another launch may do better.
    if (refuter.passed() == 0)
      throw SourceFault(Stop::Kind::Undecided,
                        "no input could be judged: " + (refuter.whyInconclusive.empty()
                                                            ? "the source allows any result"
                                                            : refuter.whyInconclusive));
    return {.verdict = Verdict::Tested, .reason = why.str()};
  }

  Trial trial;
  Lemmas &lemmas;
  SolverRation ration{trial.isThorough};
  TermBuilder terms;
  Launch launch;
  std::unique_ptr<Run> source;
  std::exception_ptr sourceError;
  /// Set if the source cannot run on terms.
  std::optional<RunTimeValues> runTimeValues;
  /// Of the candidate that is being judged.
  Observations seen;
  bool holdsForOneOrder = false;
  bool sourceMayBeUndefined = false;
  /// Of the source's outputs and the last candidate's.
  int64_t termsOfRuns = 0;
  /// By candidate. Empty for one that ran on constants.
  std::deque<Outputs> outputsOfEach;
};

} // namespace

std::vector<LaunchJudgement> judgeLaunch(const Trial &trial, Lemmas &lemmas) {
  return LaunchJudge(trial, lemmas).judgeAll();
}

} // namespace lanecheck
