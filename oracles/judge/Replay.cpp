#include "oracles/judge/Replay.h"

#include "oracles/judge/AtomicOrder.h"
#include "oracles/judge/Comparison.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

/// Settings of undefined values and of scheduling: enough to meet whichever found the failure.
constexpr unsigned replayVariants = 8;

void requireNoRaceInSource(const TermPool &terms, ArrayRef<Term> expected) {
  for (Term race : variablesIn(terms, expected, VariableKind::Schedule))
    undecided("the source races: " + terms.variableOf(race).label);
}

void requireKnownHardware(const TermPool &terms, ArrayRef<Term> actual) {
  for (Term unknown : variablesIn(terms, actual, VariableKind::Unknown))
    undecided("an output depends on a value that is not modelled: " +
              terms.variableOf(unknown).label);
}

std::unique_ptr<Run> runSource(const Trial &trial, Launch &launch, const RunOptions &options) {
  try {
    return runToEnd(*trial.source, launch, Memory::Side::Source, options);
  } catch (const Stop &stop) {
    if (stop.kind != Stop::Kind::Fault)
      throw;
    // On other inputs it may be well defined.
    throw Stop(launch.isConcrete() ? Stop::Kind::NeedsConcreteInputs : Stop::Kind::Undecided,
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
  std::vector<Output> outputs = pairOutputs(source, emitted).values;
  requireNoRaceInSource(launch.terms, expectedTerms(outputs));
  Comparison comparison(launch, outputs, source.undefinedIf);
  std::optional<Counterexample> found = comparison.test({}, replayVariants);
  if (!found) {
    requireKnownHardware(launch.terms, actualTerms(outputs));
    if (!comparison.hasCompared())
      result.whyInconclusive = "the source allows any result";
    return;
  }
  bool mayBeOrder = found->kind == Counterexample::Kind::WrongValue ||
                    found->kind == Counterexample::Kind::LanesDisagree;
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

Replay replay(const Trial &trial, const Executable &code, const Launch::InputValues &values,
              const RunOptions &forEmitted) {
  TermBuilder terms;
  Launch launch(terms, *trial.signature, trial.target, trial.block, values);
  Replay result;
  try {
    std::unique_ptr<Run> source = runSource(trial, launch);
    result.notes = source->notes;
    if (!source->undefinedIf.isFalse())
      needConcreteInputs("the source has undefined behaviour");
    compareRuns(trial, launch, *source, *runToEnd(code, launch, Memory::Side::Emitted, forEmitted),
                result);
  } catch (const Stop &stop) {
    if (stop.kind == Stop::Kind::Undecided)
      throw;
    if (stop.kind == Stop::Kind::NeedsConcreteInputs) {
      result.whyInconclusive = stop.what();
    } else {
      result.counterexample = {.kind = Counterexample::Kind::Fault, .cause = stop.what()};
      for (const Input &input : launch.inputs())
        result.counterexample->inputs.push_back({input, input.term.value()});
    }
  }
  // The names of buffers go with the launch.
  if (result.counterexample)
    result.counterexample->ownNames();
  return result;
}

} // namespace lanecheck
