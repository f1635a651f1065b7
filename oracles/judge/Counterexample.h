// One input on which emitted code fails, and how it fails.
#pragma once

#include "oracles/judge/Judge.h"
#include "oracles/simt/Outputs.h"
#include "oracles/terms/Allowed.h"

#include "llvm/ADT/StringSet.h"

namespace lanecheck {

/// `Input::term` may belong to a builder that is gone.
struct InputValue {
  Input input;
  Bits value = 0;
};

struct WrongOutput {
  Input place;
  std::optional<unsigned> thread;
  Allowed expected;
  Bits actual = 0;
};

/// Whether there are some, and each is a zero that would be right with the other sign.
bool confusesZeros(llvm::ArrayRef<WrongOutput> outputs);

struct Counterexample {
  enum class Kind {
    WrongValue,
    /// Each value is allowed, but lanes that must agree do not. `expected` is the first lane's.
    LanesDisagree,
    /// The value changes with a register, lane or memory that the ISA leaves undefined.
    UsesUndefined,
    /// Lowered IR gives poison, and the source does not.
    Poison,
    Race,
    Fault,
  };

  Kind kind = Kind::WrongValue;
  /// The race, the undefined value or the fault, in words.
  std::string cause;
  /// Set for a `Fault` that is a race.
  std::optional<Lapse> lapse;
  std::string rule;
  bool doesNotEnd = false;
  std::vector<InputValue> inputs;
  std::vector<WrongOutput> outputs;
  size_t outputCount = 0;
  /// The index of `outputs[0]` among all outputs.
  size_t firstIndex = 0;
  /// A race or an undefined value: what `outputs[0]` becomes if that goes another way.
  Bits otherValue = 0;
  /// Whether the source leaves every output one value, NaN payloads apart.
  bool isSourceExact = true;
  /// See `Judgement::isLeftOpen`.
  bool isLeftOpen = false;
  /// Set if the run could go on only with its undefined values and races pinned, and the failure
  /// changes with them: what it met.
  std::string pinned;
  /// Whether it changes when the races go against the order of the run.
  bool dependsOnSchedule = false;

  /// Copies the names of the inputs and outputs, so that it can outlive its launch.
  void ownNames();
  std::shared_ptr<llvm::StringSet<>> names;
};

/// A failure of a run on constants that is no wrong output.
Counterexample faultOn(const Launch &launch, std::string cause, std::optional<Lapse> lapse,
                       std::string rule);

/// Inputs that an output should depend on but does not, and the other way round.
struct InputMismatch {
  std::vector<Term> missing, foreign;
};
InputMismatch compareInputs(const TermPool &terms, const Output &output);

/// The finding in words. `mismatch` is that of the first wrong output, if it is known.
Judgement describe(const Counterexample &counterexample, const InputMismatch &mismatch);

} // namespace lanecheck
