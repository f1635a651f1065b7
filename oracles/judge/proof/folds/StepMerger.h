// For code that has the source's tree, and differs in what the compiler did to each step. From the
// leaves up, samples pair a value of the code with one of the source, a lemma about the one step
// proves them equal, and the source's takes its place. So the work grows with the number of steps.
#pragma once

#include "oracles/judge/proof/folds/Abstraction.h"

namespace lanecheck {

class StepMerger {
public:
  explicit StepMerger(StepLemmas &lemmas) : lemmas(lemmas), terms(lemmas.terms), ranges(terms) {}

  /// Lets later values be merged with those at or below the roots.
  void offer(llvm::ArrayRef<Term> roots);
  /// The roots with the same bits, in terms of what was offered where that is possible. If it
  /// `offersRest`, the roots' values are also merged with one another, as the lanes of a butterfly.
  std::vector<Term> merge(llvm::ArrayRef<Term> roots, bool offersRest);

private:
  /// A predicate and its opposite are filed as one.
  Term withUsualPolarity(Term term);
  void offerOne(Term term);
  Term findEqual(Term term);
  Term mergeOne(Term term);
  bool areEqual(Term code, Term meant, llvm::ArrayRef<Term> cut);
  /// Where the two come apart: the nearest values that both are made of. Empty if that is far.
  llvm::SmallVector<Term> commonCut(Term a, Term b);
  unsigned heightOf(Term term);

  StepLemmas &lemmas;
  TermBuilder &terms;
  SignedRanges ranges;
  /// The most operands that a lemma may have.
  size_t maxCut = 0;
  TermTable<bool> offered;
  TermTable<unsigned> heights;
  llvm::DenseMap<uint64_t, llvm::SmallVector<Term, 1>> bySignature;
  /// The widths below a register's of the values that were offered.
  llvm::SmallSetVector<unsigned, 2> narrowWidths;
};

} // namespace lanecheck
