// One term for all ways of ordering and grouping associative, commutative work: sums become linear
// forms, products and xors multisets, and idempotent ops sets. Work on wide integers is cut into
// 32-bit words, as chips do it. A normal form has the value of its term, so equal forms are a
// proof.
#pragma once

#include "oracles/judge/proof/Simplifier.h"

#include <map>

namespace lanecheck {

class NormalForm {
public:
  explicit NormalForm(Simplifier &simplifier) : simplifier(simplifier), terms(simplifier.terms) {}

  /// `term` must be simplified. Its form has ops with many operands, and is not for simplifying.
  Term of(Term term);

  static constexpr unsigned wordWidth = 32;
  Simplifier &simplifier;
  TermBuilder &terms;

  // For LinearForm.cpp.

  Term formOf(Term term);
  /// `term` simplified, after cutting `width` bits out of it.
  Term slice(Term term, unsigned lowest, unsigned width) {
    return simplifier.simplify(terms.extract(term, lowest, width));
  }
  /// The form of a product, not cut into words.
  Term formOfChain(Term term);
  /// No less than the term's unsigned value.
  Bits upperBound(Term term);

private:
  Term compute(Term term);
  Term formOfWords(Term term);
  std::map<Term, Bits> leavesOf(Term term);
  Term joinLeaves(Term term, llvm::SmallVectorImpl<Term> &forms);

  llvm::DenseMap<Term, Term> forms;
  llvm::DenseMap<Term, Bits> upperBounds;
  unsigned depth = 0;
};

/// The form of a sum, or of anything else, as a linear combination.
Term linearForm(NormalForm &normalForm, Term term);

} // namespace lanecheck
