// One term for all ways of ordering and grouping associative, commutative work: sums become linear
// forms, products and xors multisets, and idempotent ops sets. Work on wide integers is cut into
// 32-bit words, as chips do it. A normal form has the value of its term, so equal forms are a
// proof.
#pragma once

#include "oracles/judge/proof/Simplifier.h"

namespace lanecheck {

/// Terms with how often each occurs. Taking the youngest first, a shared one is opened once.
class WaitingTerms {
public:
  /// Not for a constant.
  void add(Term term, Bits count);
  bool empty() const { return heap.empty(); }
  std::pair<Term, Bits> takeYoungest();

private:
  struct Entry {
    Bits count;
    Term term;
    uint32_t id;

    bool operator<(const Entry &other) const { return id < other.id; }
  };
  llvm::SmallVector<Entry, 16> heap;
};

/// Sorted, with each term once.
using CountedTerms = llvm::SmallVector<std::pair<Term, Bits>, 16>;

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
  CountedTerms leavesOf(Term term);
  Term joinLeaves(Term term, llvm::SmallVectorImpl<Term> &forms);

  TermTable<Term> forms;
  /// The terms that `of` has gone up from.
  TermTable<bool> climbed;
  llvm::DenseMap<Term, Bits> upperBounds;
  unsigned depth = 0;
};

/// The form of a sum, or of anything else, as a linear combination.
Term linearForm(NormalForm &normalForm, Term term);

} // namespace lanecheck
