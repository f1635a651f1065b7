// Bounds what the questions of one case may cost. The bounds count answers and not time, so a
// verdict does not depend on the load of the machine.
#pragma once

#include "oracles/judge/proof/Smt.h"

namespace lanecheck {

/// What Z3 may still do for one trial. A query costs as much as several whole cases, and one that
/// fails for one lowering tends to fail for the next.
struct SolverRation {
  /// A thorough trial has no ration, and may take seconds.
  bool isThorough = false;
  bool hasGivenUp = false, hasSearched = false;
};

/// The questions of one proof, or of one search.
class Inquiry {
public:
  Inquiry(SmtOracle &oracle, SolverRation &ration)
      : oracle(oracle), ration(ration), failuresLeft(ration.isThorough ? 12 : 2) {}

  /// An answer other than `Never` uses up some of the budget.
  Answer ask(const Question &question);
  bool isSpent() const { return failuresLeft == 0; }

private:
  Answer askWithinRation(Question question);

  SmtOracle &oracle;
  SolverRation &ration;
  unsigned failuresLeft;
};

/// Whether Z3 can be expected to decide a question on these terms at once.
bool isEasyForSolver(llvm::ArrayRef<Term> roots, llvm::function_ref<bool(Term)> isLeaf,
                     size_t maxOperands = 400);

} // namespace lanecheck
