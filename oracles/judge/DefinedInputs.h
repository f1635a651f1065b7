// Changes an input on which the source has undefined behaviour into one nearby on which it has
// none. Without that, one lane that divides by zero would discard what all the others were given.
#pragma once

#include "oracles/simt/Launch.h"
#include "oracles/terms/Evaluator.h"

namespace lanecheck {

class DefinedInputs {
public:
  DefinedInputs(const Launch &launch, Term undefinedIf);

  /// The result goes by the launch's own ordinals. Nothing if no small change would do.
  std::optional<Launch::InputValues> mend(const Launch::InputValues &values,
                                          llvm::function_ref<bool(const Input &)> isKept = {});

private:
  /// One way to be undefined.
  struct Condition {
    Evaluator evaluator;
    /// The ordinals of the inputs that it depends on.
    std::vector<unsigned> inputs;
  };

  bool holds(Condition &condition);
  bool falsify(Condition &condition, llvm::function_ref<bool(const Input &)> isKept);

  const Launch &launch;
  /// Empty if they are too large, and then no input is changed.
  std::vector<Condition> conditions;
  llvm::DenseMap<Term, unsigned> ordinals;
  std::vector<Bits> current;
};

} // namespace lanecheck
