// A function of two tuples by which a sequence is folded, and the laws that it obeys.
#pragma once

#include "oracles/terms/Term.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace lanecheck {

class TermBuilder;

using Tuple = llvm::SmallVector<Term, 4>;

struct Combiner {
  /// Variables that stand for the operands, and the results in terms of them.
  Tuple left, right, results;
  /// Whether a fold may take its elements in any order.
  bool mayCommute = false;

  size_t arity() const { return results.size(); }
  Tuple apply(TermBuilder &terms, llvm::ArrayRef<Term> a, llvm::ArrayRef<Term> b) const;
};

/// New variables of the same widths.
Tuple variablesLike(TermBuilder &terms, llvm::ArrayRef<Term> tuple);

/// The tuples for which a law is claimed, as a predicate.
using Domain = llvm::function_ref<Term(llvm::ArrayRef<Term>)>;
/// Whether two terms are equal wherever the third holds. It may miss that they are.
using EqualityTest = llvm::function_ref<bool(Term, Term, Term)>;

/// Whether the combiner stays within the domain, and is associative there.
bool isAssociative(TermBuilder &terms, const Combiner &combiner, Domain domain,
                   EqualityTest areEqual);
bool commutes(TermBuilder &terms, const Combiner &combiner, Domain domain, EqualityTest areEqual);

/// An `EqualityTest` that needs no solver: by polynomials, or by decision diagrams.
bool areEqualWhere(TermBuilder &terms, Term a, Term b, Term assumed);

} // namespace lanecheck
