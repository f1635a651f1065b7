// Looks for an input on which one lowering fails. Each failure is made small, and replayed on
// constants, before it becomes a finding.
#pragma once

#include "oracles/judge/Comparison.h"
#include "oracles/judge/DefinedInputs.h"
#include "oracles/judge/Replay.h"

namespace lanecheck {

constexpr unsigned fewSamples = 3;

class Refuter {
public:
  /// With no `comparison` of symbolic outputs, every input is a run of its own.
  Refuter(const Trial &trial, const Executable &code, Comparison *comparison)
      : trial(trial), code(code), comparison(comparison) {}

  std::optional<Counterexample> tryInput(const Launch::InputValues &values);
  /// The same, but an input that is too large to run shows nothing.
  std::optional<Counterexample> tryIfWithinLimits(const Launch::InputValues &values, bool isShort);
  /// The input that the user gave, or else the saved one.
  std::optional<Counterexample> tryKnownInput();
  /// Samples from `first` on. A race among them outranks a wrong value.
  std::optional<Counterexample> tryHostileInputs(unsigned first, unsigned count);
  /// Whether one of those samples seems to fail. Nothing is replayed.
  bool suspects(unsigned first, unsigned count);

  /// See `DefinedInputs::mend`. Only with a comparison, as is the next.
  std::optional<Launch::InputValues> mend(const Launch::InputValues &values,
                                          llvm::function_ref<bool(const Input &)> isKept = {});
  Term undefinedIf() const { return comparison->undefinedIf; }

  /// The inputs that the code has passed.
  unsigned passed() const { return passes; }
  /// Why an input showed nothing, if one did not.
  std::string whyInconclusive;
  /// Set if a failure did not repeat, as when it needs one undefined value. Another input may still
  /// make a finding, but the code can no longer pass.
  std::string doubt;
  bool metUndefinedSource = false;
  /// An argument is known to be a length, so a hostile value of it is given up early.
  bool expectsLargeCounts = false;
  /// The notes of the source's runs on constants.
  std::set<std::string> notes;

private:
  std::optional<Counterexample> tryGivenInput(GivenInput &given);
  std::optional<Counterexample> trySavedInput(llvm::StringRef text);
  /// With `isShort`, a source that runs on constants is stopped early.
  std::optional<Counterexample> test(const Launch::InputValues &values, bool isShort = false);
  /// If the source is undefined on the input, on one nearby.
  std::optional<Counterexample> testNear(const Launch::InputValues &values, bool isShort = false,
                                         llvm::function_ref<bool(const Input &)> isKept = {});
  std::optional<Counterexample> confirm(Counterexample counterexample);
  Counterexample minimise(Counterexample counterexample);

  const Trial &trial;
  const Executable &code;
  Comparison *comparison;
  std::optional<DefinedInputs> defined;
  unsigned passes = 0;
};

/// A run on constants may meet the inputs in another order, and read bytes as another type.
Launch::InputValues byName(llvm::ArrayRef<InputValue> inputs);

/// Looks for a plain load of the emitted code that races with an atomic, where the source has no
/// such load. `emitted` is the symbolic run of `code`.
std::optional<Counterexample> findRaceWithAtomics(const Trial &trial, const Executable &code,
                                                  Launch &launch, Run &emitted);

} // namespace lanecheck
