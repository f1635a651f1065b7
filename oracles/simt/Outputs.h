// What two runs of one launch must agree on: returned values, and every byte that either wrote to
// an argument's buffer or a visible global.
#pragma once

#include "oracles/simt/Run.h"

namespace lanecheck {

struct Output {
  /// Where it is. `Input::term` is the value that the emitted code leaves there.
  Input place;
  /// The thread that produces it in the source, if one does.
  std::optional<unsigned> thread;
  Value expected;
  /// The line of the source's store.
  unsigned line = 0;
  /// When lowered IR leaves poison there.
  Term actualPoison = Term::boolean(false);

  enum class Aspect : uint8_t {
    Value,
    /// The value of a cell that several threads store to, of whom any may win.
    Winner,
    /// Predicates of lowered IR, which must be false: that the place holds poison, and that the
    /// code has undefined behaviour.
    Poison,
    UndefinedBehaviour,
  };
  Aspect aspect = Aspect::Value;

  Term actual() const { return place.term; }
  ScalarType type() const { return place.type; }
};

struct Outputs {
  std::vector<Output> values;
  /// Variables that the source writes, and whose place in the emitted code is not known.
  std::vector<std::string> unobserved;
};

Outputs pairOutputs(Run &source, Run &emitted);

std::vector<Term> expectedTerms(llvm::ArrayRef<Output> outputs);
std::vector<Term> actualTerms(llvm::ArrayRef<Output> outputs);

} // namespace lanecheck
