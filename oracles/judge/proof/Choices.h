// Makes the source's choices as the emitted code made them. The result is one of the terms that
// the source allows, so emitted code that equals it is right.
#pragma once

#include "oracles/judge/proof/TreeMatcher.h"

namespace lanecheck {

class ChoiceMaker {
public:
  /// `reading` picks from each `OneOf`. From 1 on, an added zero is dropped where its sign is free.
  ChoiceMaker(NormalForm &normalForm, TreeMatcher &matcher, unsigned reading)
      : normalForm(normalForm), simplifier(normalForm.simplifier), terms(normalForm.terms),
        matcher(matcher), reading(reading) {}

  /// The roots with no choice and no `Unspecified` variable left.
  std::vector<Term> resolve(llvm::ArrayRef<Term> roots);

  /// The normal form of the tree that each unordered sum or product became.
  llvm::DenseMap<Term, Term> trees;
  /// Whether the emitted code lacked a tree for one of them.
  bool missedTree = false;
  /// How many values of `reading` give different results.
  unsigned readingCount = 1;

private:
  Term resolveAnyOrder(Term choice, llvm::ArrayRef<Term> elements, bool ignoresZeros);
  Term resolveExtremum(Term exact);
  Term resolveZeroSign(Format format, Term value);

  NormalForm &normalForm;
  Simplifier &simplifier;
  TermBuilder &terms;
  TreeMatcher &matcher;
  unsigned reading;
};

/// Whether they hold a fold that has no laws. Only a run on constants can tell if its trees agree.
bool holdsLawlessFold(llvm::ArrayRef<Term> roots);

/// The roots with every choice taken in its first reading, and reductions from left to right.
std::vector<Term> firstReading(TermBuilder &terms, llvm::ArrayRef<Term> roots);

} // namespace lanecheck
