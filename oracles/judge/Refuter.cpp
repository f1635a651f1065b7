#include "oracles/judge/Refuter.h"

#include "oracles/judge/GivenInput.h"
#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/InputText.h"
#include "oracles/simt/StrictLoads.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <map>

using namespace llvm;

namespace lanecheck {

Launch::InputValues byName(ArrayRef<InputValue> inputs) {
  using Key = std::tuple<StringRef, std::optional<unsigned>, std::optional<uint64_t>, unsigned,
                         unsigned, unsigned>;
  auto keyOf = [](const Input &input) {
    return Key(input.owner, input.lane, input.element, input.skew, input.type.width, input.version);
  };
  std::map<Key, Bits> values;
  for (const InputValue &entry : inputs)
    if (entry.value)
      values[keyOf(entry.input)] = entry.value;
  return [keyOf, values = std::move(values)](const Input &input, unsigned) {
    auto entry = values.find(keyOf(input));
    return entry == values.end() ? 0 : entry->second;
  };
}

std::optional<Counterexample> Refuter::test(const Launch::InputValues &values, bool isShort) {
  constexpr unsigned variants = 4;
  if (comparison) {
    std::optional<Counterexample> found = comparison->test(values, variants);
    passes += !found && comparison->hasCompared();
    if (!comparison->hasCompared())
      whyInconclusive = comparison->isSourceUndefined() ? "the source has undefined behaviour"
                                                        : "the source allows any result";
    return found;
  }
  Trial limited = trial;
  if (isShort)
    limited.maxSourceSteps = std::min(trial.maxSourceSteps, stepsOfShortRun);
  Replay result = replay(limited, code, values);
  notes.merge(result.notes);
  metUndefinedSource |= result.isSourceUndefined;
  if (!result.whyInconclusive.empty())
    whyInconclusive = result.whyInconclusive;
  passes += !result.counterexample && result.whyInconclusive.empty();
  return std::move(result.counterexample);
}

std::optional<Launch::InputValues> Refuter::mend(const Launch::InputValues &values,
                                                 function_ref<bool(const Input &)> isKept) {
  if (undefinedIf().isFalse())
    return values;
  if (!defined)
    defined.emplace(comparison->launch, undefinedIf());
  return defined->mend(values, isKept);
}

std::optional<Counterexample> Refuter::testNear(const Launch::InputValues &values, bool isShort,
                                                function_ref<bool(const Input &)> isKept) {
  std::optional<Counterexample> found = test(values, isShort);
  if (found || !comparison || !comparison->isSourceUndefined())
    return found;
  std::optional<Launch::InputValues> mended = mend(values, isKept);
  return mended ? test(*mended) : std::nullopt;
}

/// Sets ever smaller stretches of the input to zero, as long as it fails in the same way.
Counterexample Refuter::minimise(Counterexample counterexample) {
  // The plainest inputs read better whole: 24 ones that sum to 8.
  if (all_equal(
          map_range(counterexample.inputs, [](const InputValue &entry) { return entry.value; })) &&
      none_of(counterexample.inputs, [](const InputValue &entry) { return entry.input.lane; }))
    return counterexample;
  size_t attempts = comparison ? 96 : 24;
  // A campaign shrinks the program of a large case before anyone reads its input.
  constexpr size_t fewestAttempts = 4, termsForAllAttempts = 1000;
  if (comparison && !trial.isThorough)
    attempts = std::clamp(attempts * termsForAllAttempts / (comparison->size() + 1), fewestAttempts,
                          attempts);
  auto tryWithout = [&](size_t from, size_t length, function_ref<bool(const Input &)> isDropped) {
    auto changes = [&](const InputValue &entry) { return entry.value && isDropped(entry.input); };
    if (none_of(ArrayRef(counterexample.inputs).drop_front(from).take_front(length), changes))
      return;
    --attempts;
    std::vector<InputValue> inputs = counterexample.inputs;
    for (InputValue &entry : MutableArrayRef(inputs).drop_front(from).take_front(length))
      entry.value = changes(entry) ? 0 : entry.value;
    auto byOrdinal = [&](const Input &, unsigned ordinal) {
      return ordinal < inputs.size() ? inputs[ordinal].value : 0;
    };
    std::optional<Counterexample> found =
        comparison ? testNear(byOrdinal, /*isShort=*/false, std::not_fn(isDropped))
                   : test(byName(inputs));
    // A wrong value must not come to look like a mere zero of the wrong sign.
    if (found && found->kind == counterexample.kind &&
        (!confusesZeros(found->outputs) || confusesZeros(counterexample.outputs)))
      counterexample = std::move(*found);
  };

  if (!counterexample.outputs.empty())
    tryWithout(0, SIZE_MAX, [lane = counterexample.outputs[0].thread](const Input &input) {
      return input.lane && input.lane != lane;
    });
  for (size_t length = PowerOf2Ceil(counterexample.inputs.size()) / 2; length > 0; length /= 2)
    for (size_t from = 0; from < counterexample.inputs.size() && attempts > 0; from += length)
      tryWithout(from, length, [](const Input &) { return true; });
  return counterexample;
}

/// Only the replay can tell whether another order of the atomics explains the outputs.
std::optional<Counterexample> Refuter::confirm(Counterexample counterexample) {
  if (!comparison)
    return minimise(std::move(counterexample));
  // Constants do not show that a store is independent of a load, as the symbolic run has.
  RunOptions options{.exchangesOrderLoads = counterexample.kind != Counterexample::Kind::Race};
  Replay result = replay(trial, code, byName(counterexample.inputs), options);
  if (!result.counterexample) {
    if (result.dependsOnAtomicOrder && result.whyInconclusive.empty()) {
      ++passes;
      return std::nullopt;
    }
    if (!result.dependsOnAtomicOrder && result.whyInconclusive.empty() && doubt.empty())
      doubt = "a failure on symbolic terms did not repeat on constants, with the input " +
              formatInput(counterexample.inputs);
    whyInconclusive = result.whyInconclusive;
    return std::nullopt;
  }
  Counterexample small = minimise(counterexample);
  std::optional<Counterexample> again =
      replay(trial, code, byName(small.inputs), options).counterexample;
  // Only a run on constants knows the line at which lowered IR breaks a promise.
  if (small.kind == Counterexample::Kind::Poison || small.kind == Counterexample::Kind::Fault)
    return again ? again : result.counterexample;
  return again ? small : counterexample;
}

std::optional<Counterexample> Refuter::tryInput(const Launch::InputValues &values) {
  std::optional<Counterexample> found = test(values);
  return found ? confirm(std::move(*found)) : std::nullopt;
}

std::optional<Counterexample> Refuter::tryIfWithinLimits(const Launch::InputValues &values,
                                                         bool isShort) {
  std::optional<Counterexample> found;
  try {
    found = test(values, isShort);
  } catch (const Stop &stop) {
    if (!stop.isOfSource && !stop.mayComeOfLargeCount)
      throw;
    whyInconclusive = stop.what();
  } catch (const TermError &error) {
    whyInconclusive = error.what();
  }
  return found ? confirm(std::move(*found)) : std::nullopt;
}

bool Refuter::suspects(unsigned first, unsigned count) {
  return any_of(seq(first, first + count),
                [&](unsigned sample) { return testNear(hostileInputs(sample)).has_value(); });
}

std::optional<Counterexample> Refuter::tryGivenInput(GivenInput &given) {
  std::optional<Counterexample> found;
  auto judge = [&](const Launch::InputValues &values) -> std::optional<std::string> {
    unsigned before = passes;
    found = tryInput(values);
    if (found || passes > before)
      return std::nullopt;
    return whyInconclusive;
  };
  given.tryWith(judge, [&] { return found.has_value(); });
  return found;
}

std::optional<Counterexample> Refuter::trySavedInput(StringRef text) {
  Expected<Launch::InputValues> values = parseInput(text);
  if (!values)
    undecided(llvm::toString(values.takeError()));
  return tryInput(*values);
}

std::optional<Counterexample> Refuter::tryKnownInput() {
  std::optional<Counterexample> found;
  if (trial.givenInput)
    found = tryGivenInput(*trial.givenInput);
  else if (!trial.knownInput.empty())
    found = trySavedInput(trial.knownInput);
  // Another input may show that it is a race.
  bool mayBeRace =
      found && found->kind != Counterexample::Kind::Race && comparison && comparison->mayRace();
  if (mayBeRace)
    if (std::optional<Counterexample> other = tryHostileInputs(0, hostilePatternCount());
        other && other->kind == Counterexample::Kind::Race)
      return other;
  return found;
}

/// A scalar integer argument may be the length of a loop.
static Launch::InputValues withSmallCounts(Launch::InputValues values) {
  return [values = std::move(values)](const Input &input, unsigned ordinal) {
    bool mayBeCount = !input.element && !input.type.isFloat();
    return values(input, ordinal) & (mayBeCount ? 0xff : ~Bits(0));
  };
}

std::optional<Counterexample> Refuter::tryHostileInputs(unsigned first, unsigned count) {
  bool keepsCountsSmall = false;
  auto testSample = [&](unsigned sample) {
    try {
      // Shrinking, which uses no solver, tries hundreds of cases that a large count keeps going.
      if (!keepsCountsSmall)
        return testNear(hostileInputs(sample), /*isShort=*/!trial.usesSolver || expectsLargeCounts);
    } catch (const Stop &stop) {
      if (!stop.mayComeOfLargeCount)
        throw;
      keepsCountsSmall = true;
      notes.insert(
          stop.what() +
          std::string(", on one input: hostile integer arguments were then kept below 256"));
    }
    return test(withSmallCounts(hostileInputs(sample)));
  };
  std::optional<Counterexample> wrong;
  for (unsigned sample = first; sample < first + count; ++sample) {
    std::optional<Counterexample> found = testSample(sample);
    bool isRace = found && found->kind == Counterexample::Kind::Race;
    if (!found || (wrong && !isRace))
      continue;
    found = confirm(std::move(*found));
    if (!found)
      continue;
    if (isRace || !comparison || !comparison->mayRace())
      return found;
    wrong = std::move(found);
  }
  return wrong;
}

std::optional<Counterexample> findRaceWithAtomics(const Trial &trial, const Executable &code,
                                                  Launch &launch, Run &emitted) {
  constexpr unsigned samples = 4;
  try {
    std::unique_ptr<Run> source = runSource(trial, launch, {.leavesAtomicOrderOpen = true});
    if (seesBetweenAtomics(*source, expectedTerms(pairOutputs(*source, emitted).values)))
      return std::nullopt;
  } catch (const Stop &) {
    // The result of an atomic decides a branch or an address.
    return std::nullopt;
  }
  WithStrictLoads strict(code);
  Refuter refuter(trial, strict, /*comparison=*/nullptr);
  std::optional<Counterexample> found = refuter.tryKnownInput();
  return found ? found : refuter.tryHostileInputs(0, samples);
}

} // namespace lanecheck
