// Evaluates the outputs of a source and of emitted code on one input after another, and compares.
#pragma once

#include "oracles/judge/Counterexample.h"
#include "oracles/terms/Evaluator.h"

namespace lanecheck {

class Comparison {
public:
  /// Outputs that hold an `Unknown` variable are left out. `undefinedIf` is the source's.
  Comparison(const Launch &launch, llvm::ArrayRef<Output> outputs, Term undefinedIf);

  const Launch &launch;
  const Term undefinedIf;

  /// Tries the input under `variants` settings of undefined values and of scheduling.
  std::optional<Counterexample> test(const Launch::InputValues &values, unsigned variants);

  /// The terms that each input is evaluated on.
  size_t size() const { return source.terms().size() + emitted.terms().size(); }
  /// Whether the emitted code's outputs hold a race at all.
  bool mayRace() const { return holdsRace; }
  /// Whether the last input left an output to compare.
  bool hasCompared() const { return compared; }
  /// Whether the source has undefined behaviour on the last input.
  bool isSourceUndefined() const { return source.setOfRoot(2 * outputs.size()).contains(1); }
  /// The emitted code's outputs on the last input that passed or failed as `WrongValue`.
  Bits actual(size_t output) const { return emitted.valueOfRoot(output); }
  /// Throws if on some input the code was close to an op's accepted expansions, but gave none.
  void requireAcceptedExpansions() const;

private:
  struct Setting {
    unsigned undefined = 0;
    /// The races whose variables are in this range go against the order of the run.
    size_t firstReversed = 0, endReversed = 0;
    /// Variables with a lower index take their values from `other`.
    size_t switchedBelow = 0;
    const Setting *other = nullptr;
  };

  std::optional<Counterexample> compare(unsigned variants);
  Bits valueOfVariable(Term variable, const Setting &setting) const;
  void runEmitted(const Setting &setting);
  bool isOpen(size_t output) const;
  bool allows(size_t output, Bits value) const;
  std::vector<size_t> wrongOutputs() const;
  std::vector<Setting> otherSchedules(unsigned variants) const;
  std::optional<Counterexample> findRace(unsigned variants);
  std::optional<Counterexample> findDisagreement() const;
  void blameUndefined(Counterexample &counterexample, const Setting &setting);
  const Variable &blame(size_t output, const Setting &from, const Setting &to);
  Counterexample start(Counterexample::Kind kind, llvm::ArrayRef<size_t> wrong) const;

  llvm::ArrayRef<Output> outputs;
  /// Roots: each output's value, then each one's poison, then `undefinedIf`.
  Evaluator source;
  Evaluator emitted;
  bool holdsRace = false, usesUndefined = false, compared = false, isNearlyRight = false;
  /// For each output, the first one that must have the same bits.
  std::vector<size_t> leaders;
  std::vector<Bits> inputValues, variableValues;
};

/// Whether two values are the same, with any NaN standing for any other.
inline bool isSameValue(ScalarType type, Bits a, Bits b) {
  return a == b || (type.isFloat() && isNaN(type.format, a) && isNaN(type.format, b));
}

/// Whether an output of this type may hold `value`.
inline bool isAllowed(ScalarType type, const Allowed &allowed, Bits value) {
  if (allowed.contains(value))
    return true;
  return type.isFloat() && isNaN(type.format, value) && allowed.asRange(type.format).mayBeNaN;
}

} // namespace lanecheck
