// Asks Z3 whether a predicate can hold. Its limit counts work, not time, so an answer does not
// depend on the load of the machine. Each shape of question is asked once.
#pragma once

#include "oracles/judge/Solver.h"
#include "oracles/terms/TermBuilder.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"

namespace lanecheck {

struct Question {
  /// A predicate with no choices in it.
  Term goal;
  /// These terms are free, as variables are.
  llvm::function_ref<bool(Term)> isLeaf;
  /// A proof must hold for any NaN that a float op may give. A model must repeat in the evaluator,
  /// which gives the plain one.
  bool wantsModel = false;
  /// Z3's `rlimit`.
  unsigned effort = 5'000'000;
};

struct Answer {
  enum class Kind { Never, Sometimes, Unknown };
  Kind kind = Kind::Unknown;
  /// With `wantsModel`: a value for each leaf.
  llvm::DenseMap<Term, Bits> model{0};
};

class SmtOracle {
public:
  explicit SmtOracle(Solver &solver) : solver(solver) {}
  /// The first of the two below that knows.
  Answer ask(const Question &question);
  /// See BitLevel.h.
  Answer askDiagrams(const Question &question);
  Answer askSolver(const Question &question);

private:
  Solver &solver;
  /// Z3's replies, by script.
  llvm::StringMap<std::string> replies;
  size_t keptBytes = 0;
  /// Hashes of the shapes on which the diagrams gave up.
  llvm::DenseSet<uint64_t> hardShapes;
};

/// What Z3 may still do for one trial. A query costs as much as several whole cases, and one that
/// fails for one lowering tends to fail for the next.
struct SolverRation {
  /// A thorough trial has no ration, and may take seconds.
  bool isThorough = false;
  bool hasGivenUp = false, hasSearched = false;
};

/// The questions about one case, under a budget that counts answers and not time.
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

/// The script for a question. `leaves` receives the terms that it calls x0, x1 and so on.
std::string toSmtLib(const Question &question, std::vector<Term> &leaves);

/// The predicate that `a` and `b` differ, where any NaN of `format` equals any other. It is built
/// with no folding, so that both stay in it whole.
Term differ(TermBuilder &terms, Format format, Term a, Term b);

} // namespace lanecheck
