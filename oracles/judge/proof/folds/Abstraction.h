// Turns one step of the code into a lemma: its operands become placeholders, and what is known of
// them becomes an assumption. The step is an instance of the lemma that meets the assumption.
#pragma once

#include "oracles/judge/proof/folds/StepLemmas.h"

namespace lanecheck {

/// Bounds on a term's signed value.
struct SignedRange {
  SignedBits low = 0, high = 0;

  static SignedRange whole(unsigned width);
  bool isExact() const { return low == high; }
  auto operator<=>(const SignedRange &) const = default;
};

/// Follows the indices that an argmax passes on, and the flags of a segmented scan.
class SignedRanges {
public:
  explicit SignedRanges(TermBuilder &terms) : terms(terms) {}
  void assume(Term term, SignedRange range) { known[term] = range; }
  SignedRange of(Term term);

private:
  SignedRange compute(Term term);

  TermBuilder &terms;
  llvm::SmallDenseMap<Term, SignedRange, 32> known;
};

/// Whether it looks like the index of an element, which differs from step to step.
bool mayBePosition(Term constant);

class Abstraction {
public:
  /// If it `freesPositions`, constants that may be positions become placeholders too.
  Abstraction(StepLemmas &lemmas, bool freesPositions)
      : lemmas(lemmas), terms(lemmas.terms), freesPositions(freesPositions) {}

  /// The stand-in for a value in this range, with its order against the earlier ones assumed.
  Term add(unsigned width, SignedRange range);
  /// The same for a term, which has that stand-in from now on.
  Term add(Term term, SignedRange range);
  void addConstant(Term constant);
  bool contains(Term term) const { return standIns.contains(term); }

  /// The term over stand-ins. `other` may give one for a term that was not added.
  Term of(Term root, llvm::function_ref<Term(Term)> other = {}) const;

  Term assumed = Term::boolean(true);
  /// Whether `freesPositions` made a difference.
  bool hasFreedPosition() const { return !positions.empty(); }
  unsigned size() const { return values.size(); }

private:
  Term ofConstant(Term constant) const;

  StepLemmas &lemmas;
  TermBuilder &terms;
  bool freesPositions;
  llvm::SmallVector<std::pair<Term, SignedRange>, 4> values;
  llvm::SmallVector<std::pair<Bits, Term>, 2> positions;
  llvm::SmallDenseMap<Term, Term, 8> standIns;
};

} // namespace lanecheck
