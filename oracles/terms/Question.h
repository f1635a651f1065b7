// Whether a predicate can hold, as it is put to decision diagrams or to a solver.
#pragma once

#include "oracles/terms/Term.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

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
  /// It is a lemma on tuples, whose components may meet only by way of predicates. Such a lemma
  /// serves many steps, so the diagrams take longer over it.
  bool isOfTuples = false;

  bool isFree(Term term) const { return term.op() == Op::Variable || (isLeaf && isLeaf(term)); }
};

struct Answer {
  enum class Kind { Never, Sometimes, Unknown };
  Kind kind = Kind::Unknown;
  /// With `wantsModel`: a value for each leaf.
  llvm::DenseMap<Term, Bits> model{0};
};

} // namespace lanecheck
