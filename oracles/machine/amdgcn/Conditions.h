// Propositional reasoning about lane masks that depend on data, on binary decision diagrams.
//
// The hardware rebuilds EXEC with and, or and xor, and keeps old register values in inactive lanes.
// This finds the plain condition and the plain value again. Comparisons are opaque atoms, so every
// answer is sound and some implications are missed.
#pragma once

#include "oracles/terms/DecisionDiagrams.h"
#include "oracles/terms/TermBuilder.h"

#include "llvm/ADT/DenseMap.h"

namespace lanecheck::amdgcn {

class Conditions {
public:
  explicit Conditions(TermBuilder &terms) : terms(terms) {}

  Formula formulaOf(Term predicate) {
    return predicate.isConstant() ? Formula(predicate.isTrue()) : translate(predicate, 0);
  }
  Formula both(Formula a, Formula b) { return choose(a, b, Formula::False); }
  Formula negation(Formula a) { return choose(a, Formula::False, Formula::True); }
  bool implies(Formula given, Formula claim) {
    return choose(given, claim, Formula::True) == Formula::True;
  }

  /// The first predicate seen that is equivalent to this one.
  Term simplify(Term predicate);
  /// A term that equals `value` wherever `given` holds, without the selects that `given` decides.
  Term assume(Term value, Formula given);
  /// `select(condition, a, b)` wherever `condition` or `otherwise` holds, and only `a` or `b` if
  /// that serves for both.
  Term merge(Term condition, Term a, Formula otherwise, Term b, unsigned lane);

  /// Whether no lane's predicate holds. It becomes one atom, tied to each lane by `factsAbout`:
  /// a diagram over all lanes at once could grow exponentially.
  Term noneOf(llvm::ArrayRef<Term> lanes);
  Formula factsAbout(unsigned lane) const {
    return lane < facts.size() ? facts[lane] : Formula::True;
  }
  void forgetFacts() { facts.clear(); }
  /// Rises whenever a condition on data is seen for the first time.
  unsigned dataAtomCount() const { return dataAtoms; }

private:
  static constexpr uint32_t maxChoices = 250'000;

  Formula translate(Term predicate, unsigned depth);
  Formula translateBit(Term whole, unsigned index, unsigned depth);
  Formula newAtom();
  Formula choose(Formula condition, Formula ifTrue, Formula ifFalse);
  bool agreeWhere(Formula given, Term a, Term b);

  TermBuilder &terms;
  /// Newer atoms are nearer the root.
  DecisionDiagrams diagrams{maxChoices};
  llvm::DenseMap<Term, Formula> formulas;
  llvm::DenseMap<Formula, Term> representatives;
  std::vector<Formula> facts;
  uint32_t atoms = 0;
  unsigned dataAtoms = 0;
};

} // namespace lanecheck::amdgcn
