#include "oracles/judge/Replay.h"

#include "oracles/judge/AtomicOrder.h"
#include "oracles/judge/Comparison.h"
#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/InputText.h"
#include "oracles/judge/Observations.h"
#include "oracles/judge/Winners.h"
#include "oracles/judge/refinement/Refinement.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanecheck {

/// Settings of undefined values and of scheduling: enough to meet whichever found the failure.
constexpr unsigned replayVariants = 8;

Outputs outputsToCompare(const Trial &trial, Run &source, Run &emitted) {
  Outputs outputs = pairOutputs(source, emitted);
  addPassingValues(source, emitted, outputs.values);
  // Stores that meet only in a launch that the judge has thought up show that it is not meant.
  const Launch &launch = source.launch;
  if (!trial.isFurther || (launch.workgroupCount() == 1 && !launch.environment.sharesPointers &&
                           !launch.environment.overlap))
    allowAnyWinner(source, outputs.values);
  for (Term race : variablesIn(source.terms, expectedTerms(outputs.values), VariableKind::Schedule))
    throw SourceFault(Stop::Kind::Undecided,
                      "the source races: " + source.terms.variableOf(race).label);
  if (emitted.signatureOfIr)
    addObligationsOfIr(source, emitted, outputs.values);
  return outputs;
}

void requireKnownHardware(const TermPool &terms, ArrayRef<Term> actual) {
  for (Term unknown : variablesIn(terms, actual, VariableKind::Unknown))
    undecided("an output depends on a value that is not modelled: " +
              terms.variableOf(unknown).label);
}

std::unique_ptr<Run> runSource(const Trial &trial, Launch &launch, RunOptions options) {
  options.maxSteps = trial.maxSourceSteps;
  try {
    std::unique_ptr<Run> run = runToEnd(*trial.source, launch, Memory::Side::Source, options);
    if (launch.environment.overlap && breaksAliasPromise(*run))
      fault("accesses meet that its metadata keeps apart");
    return run;
  } catch (Stop &stop) {
    stop.isOfSource = true;
    if (stop.kind != Stop::Kind::Fault)
      throw;
    // On other inputs it may be well defined.
    throw SourceFault(launch.isConcrete() ? Stop::Kind::NeedsConcreteInputs : Stop::Kind::Undecided,
                      Twine("the source has undefined behaviour: ") + stop.what());
  }
}

/// The order of the source's run does not explain the outputs. Another may.
static OrderSearch searchOtherOrders(const Trial &trial, Launch &launch, Run &emitted,
                                     const Counterexample &counterexample) {
  std::unique_ptr<Run> source = runSource(trial, launch, {.leavesAtomicOrderOpen = true});
  ArrayRef<AtomicUpdate> updates = source->memory.atomicUpdates();
  // The search rounds after each update, and the emitted code may add in any order.
  if (!counterexample.isSourceExact &&
      any_of(updates, [](const AtomicUpdate &update) { return update.type.isFloat(); }))
    return OrderSearch::GaveUp;
  std::vector<Output> outputs = pairOutputs(*source, emitted).values;
  Evaluator evaluator(actualTerms(outputs));
  evaluator.run([](Term) { return Bits(0); });
  std::vector<Bits> actual(outputs.size());
  for (auto [index, value] : enumerate(actual))
    value = evaluator.valueOfRoot(index);
  return findAtomicOrder(launch.terms, updates, outputs, actual);
}

static void compareRuns(const Trial &trial, Launch &launch, Run &source, Run &emitted,
                        Replay &result) {
  std::vector<Output> outputs =
      withSomeReadings(launch.terms, outputsToCompare(trial, source, emitted).values);
  if (trial.observations)
    trial.observations->note(source, emitted);
  Comparison comparison(launch, outputs, source.undefinedIf);
  std::optional<Counterexample> found = comparison.test({}, replayVariants);
  if (!found) {
    comparison.requireAcceptedExpansions();
    requireKnownHardware(launch.terms, actualTerms(outputs));
    if (!comparison.hasCompared())
      result.whyInconclusive = "the source allows any result";
    return;
  }
  if (found->kind == Counterexample::Kind::Poison && !emitted.poisonLines.empty())
    found->cause = "; poison arises at line " + formatRanges(to_vector(emitted.poisonLines));
  bool mayBeOrder = found->kind == Counterexample::Kind::WrongValue ||
                    found->kind == Counterexample::Kind::LanesDisagree ||
                    outputs[found->firstIndex].aspect == Output::Aspect::Winner;
  if (mayBeOrder && source.memory.dependsOnAtomicOrder(expectedTerms(outputs))) {
    result.dependsOnAtomicOrder = true;
    OrderSearch search = searchOtherOrders(trial, launch, emitted, *found);
    if (search == OrderSearch::GaveUp)
      result.whyInconclusive = "no order of the atomics was found, and none ruled out";
    if (search != OrderSearch::NoneExists)
      return;
  }
  result.counterexample = std::move(found);
}

namespace {
/// One way in which the hardware may settle all that is open in a run.
struct Pinning {
  enum class Undefined { Noise, Zeros, Ones } undefined;
  bool reversesRaces = false;
};
} // namespace

static std::unique_ptr<Run> runPinned(const Executable &code, Launch &launch,
                                      const RunOptions &options, Pinning pinning) {
  uint64_t count = 0;
  auto pin = [&](VariableKind kind) -> std::optional<Bits> {
    if (kind == VariableKind::Schedule)
      return !pinning.reversesRaces;
    // Only IR that is judged in place of assembly leaves a value unspecified.
    if (kind != VariableKind::Undefined && kind != VariableKind::Unspecified)
      return std::nullopt;
    if (pinning.undefined != Pinning::Undefined::Noise)
      return pinning.undefined == Pinning::Undefined::Zeros ? 0 : ~Bits(0);
    return widenNoise(scramble(++count));
  };
  SaveAndRestore<decltype(launch.terms.pin)> pins(launch.terms.pin, pin);
  return runToEnd(code, launch, Memory::Side::Emitted, options);
}

/// What a run on constants met that was no constant.
static std::string describeOpenValue(const TermPool &terms, const Stop &stop) {
  for (VariableKind kind : {VariableKind::Schedule, VariableKind::Undefined})
    if (stop.open && stop.open.contains(kind))
      return (kind == VariableKind::Undefined ? "undefined: " : "") +
             terms.variableOf(variablesIn(terms, stop.open, kind).front()).label.str();
  return "an undefined value or a race decides what the code does";
}

/// Sets `openValue` if the emitted code, and not the source, cannot go on.
static Replay replayOnce(const Trial &trial, const Executable &code,
                         const Launch::InputValues &values, const RunOptions &forEmitted,
                         std::optional<Pinning> pinning, std::string &openValue) {
  TermBuilder terms;
  terms.allowWork(stepsForRuns(trial));
  Launch launch(terms, *trial.signature, trial.target, trial.block, values, trial.environment);
  Replay result;
  bool isSourceDefined = false;
  try {
    std::unique_ptr<Run> source = runSource(trial, launch);
    result.notes = source->notes;
    if (!source->undefinedIf.isFalse())
      needConcreteInputs("the source has undefined behaviour");
    isSourceDefined = true;
    std::unique_ptr<Run> emitted = pinning
                                       ? runPinned(code, launch, forEmitted, *pinning)
                                       : runToEnd(code, launch, Memory::Side::Emitted, forEmitted);
    compareRuns(trial, launch, *source, *emitted, result);
  } catch (const Stop &stop) {
    if (stop.kind == Stop::Kind::Undecided)
      throw;
    if (stop.kind == Stop::Kind::NeedsConcreteInputs) {
      result.whyInconclusive = stop.what();
      result.isSourceUndefined = !isSourceDefined;
      if (isSourceDefined && !pinning)
        openValue = describeOpenValue(terms, stop);
    } else {
      result.counterexample = faultOn(launch, stop.what(), stop.lapse, stop.rule);
      result.counterexample->isLeftOpen = code.signatureOfIr() && !stop.lapse;
      result.counterexample->doesNotEnd = stop.doesNotEnd;
    }
  }
  // The names of buffers go with the launch.
  if (result.counterexample && !result.counterexample->names)
    result.counterexample->ownNames();
  return result;
}

/// Says whether the failure changes with undefined values, with the races, or with neither: a
/// compare-and-swap loop branches on both, and may have nothing to do with it.
static void traceToOpenValues(Counterexample &found, const std::string &openValue,
                              function_ref<Replay(Pinning)> replayWith) {
  auto signOf = [](const Counterexample &failure) {
    return failure.outputs.empty()
               ? std::tuple(failure.cause, size_t{0}, Bits(0))
               : std::tuple(std::string(), failure.firstIndex, failure.outputs.front().actual);
  };
  auto changesWith = [&](Pinning pinning) {
    Replay other = replayWith(pinning);
    return other.counterexample ? signOf(*other.counterexample) != signOf(found)
                                : other.whyInconclusive.empty();
  };
  using enum Pinning::Undefined;
  found.pinned = openValue;
  try {
    if (changesWith({Noise}) || changesWith({Zeros}) || changesWith({Ones}))
      return;
    found.dependsOnSchedule = changesWith({Zeros, /*reversesRaces=*/true});
  } catch (const Stop &) {
    // The failure stands, even if another setting cannot be judged.
    return;
  }
  if (!found.dependsOnSchedule)
    found.pinned.clear();
}

Replay replay(const Trial &trial, const Executable &code, const Launch::InputValues &values,
              const RunOptions &forEmitted) {
  std::string openValue;
  auto replayWith = [&](std::optional<Pinning> pinning) {
    return replayOnce(trial, code, values, forEmitted, pinning, openValue);
  };
  Replay result = replayWith(std::nullopt);
  if (openValue.empty())
    return result;
  // An address, a lane number or a branch depends on a value that is open. The code must be right
  // whatever that is, so it is wrong if it fails on any.
  using enum Pinning::Undefined;
  for (Pinning pinning : {Pinning{Noise}, {Zeros}, {Ones}}) {
    result = replayWith(pinning);
    if (result.counterexample) {
      traceToOpenValues(*result.counterexample, openValue, replayWith);
      return result;
    }
  }
  result = replayWith(Pinning{Noise, /*reversesRaces=*/true});
  if (result.counterexample) {
    result.counterexample->pinned = openValue;
    result.counterexample->dependsOnSchedule = true;
  }
  return result;
}

} // namespace lanecheck
