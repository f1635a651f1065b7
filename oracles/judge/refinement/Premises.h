// Poison is a disjunction of broken promises. Most of those in lowered IR are the source's own, or
// plainly follow from them, and need no solver.
#pragma once

#include "oracles/judge/proof/NormalForm.h"
#include "oracles/terms/Ranges.h"

#include <map>

namespace lanecheck {

class Premises {
public:
  /// `undefinedIf` is the source's.
  Premises(TermBuilder &terms, Term undefinedIf)
      : terms(terms), simplifier(terms), normalForm(simplifier), undefinedIf(undefinedIf) {}

  /// The parts of `condition` that may hold where the source is defined and `poison` is false.
  Term unexplained(Term condition, Term poison);

private:
  /// What a float is tested for: NaN, or else an infinity.
  struct Test {
    Format format;
    bool isForNaN;
  };
  /// The conditions on which the source is poison. Those on which it is undefined hold beside every
  /// such set, and are gathered once, as `knownWith(undefinedIf)`.
  struct Known {
    Term poison;
    llvm::DenseSet<Term> parts;
    /// Their normal forms, once they are needed.
    std::optional<llvm::DenseSet<Term>> forms;
    /// The sums and products of any order that must not be NaN.
    std::vector<Term> reductions;
    /// What holds only on one side of a branch, by the condition for that side.
    llvm::DenseMap<Term, Term> guarded;
    std::map<std::pair<Term, bool>, bool> floats;
  };

  Known &knownWith(Term poison);
  Term formOf(Term term);
  bool isListed(Term part, Known &known);
  bool isAmong(Term part, Known &known);
  bool isTested(Term value, Test test, Known &known);
  bool isExcluded(Term value, Test test, Known &known);
  bool isPartOf(Term value, Term reduction);
  bool followsUnder(Term guard, Term condition, Known &known);
  bool follows(Term part, Known &known);

  TermBuilder &terms;
  Simplifier simplifier;
  NormalForm normalForm;
  Term undefinedIf;
  Ranges ranges;
  unsigned depth = 0;
  std::map<Term, Known> knownByPoison;
  llvm::DenseMap<Term, Term> sorted;
  /// The form of a float in a format, and how often each is an element of a reduction.
  llvm::DenseMap<std::pair<Term, unsigned>, Term> keys;
  llvm::DenseMap<Term, llvm::DenseMap<Term, unsigned>> elements;
  llvm::DenseMap<std::pair<Term, Term>, Term> results;
};

} // namespace lanecheck
