// Finds, in the emitted code, the tree by which it adds or multiplies the elements of an unordered
// reduction. Once that tree stands in the source for the choice, only equality is left to prove,
// and lanes that share the choice must share the tree.
#pragma once

#include "oracles/judge/proof/NormalForm.h"

#include <map>

namespace lanecheck {

struct TreeRequest {
  /// Those of the `AnyOrder`.
  Attributes attributes;
  /// Simplified as floats, with no choices left.
  llvm::SmallVector<Term> elements;
  /// The elements that must be rounded before they are added, whatever the leeway.
  llvm::SmallVector<Term> unfusable;
  /// The sign of a zero result is free, so zeros may come and go.
  bool ignoresZeros = false;
};

class TreeMatcher {
public:
  /// `emitted` is simplified.
  TreeMatcher(NormalForm &normalForm, llvm::ArrayRef<Term> emitted)
      : normalForm(normalForm), terms(normalForm.terms), emitted(emitted) {}

  /// A term of the emitted code that is an allowed tree over exactly these elements, or nothing.
  Term find(const TreeRequest &request);
  /// A term of the emitted code that picks the same number as this minimum or maximum does, by
  /// comparisons that take the two zeros for equal. Else nothing.
  Term findIgnoringZeros(Term extremum);
  /// A term of the emitted code that is a tree of minima or maxima over exactly these simplified
  /// elements, in which a signalling NaN may hide others. Else nothing.
  Term findUnquieted(Attributes attributes, llvm::ArrayRef<Term> elements);
  /// Of these floats, the one that the emitted code computes last. Nothing if it has none.
  Term findLastOf(Format format, llvm::ArrayRef<Term> floats);

private:
  struct Part {
    Term term;
    /// The format in which the tree reads it. `None` is that of the whole.
    Format format;
    uint64_t times = 1;
    bool isNegated = false;
    /// A product that the code does not round by itself.
    bool isFused = false;
  };
  using Parts = llvm::SmallVector<Part, 3>;
  /// For one op and leeway: each term's sum of the hashes of the leaves below it.
  struct Index {
    llvm::DenseMap<Term, uint64_t> hashes;
    std::multimap<uint64_t, Term> byHash;
  };

  Parts partsOf(Term term, Op step, unsigned leeway);
  Part fusedProductOf(Term fma);
  Term narrowedProduct(Term product);
  Term bareProduct(Term product);
  uint64_t hashOf(Term term, Op step, unsigned leeway);
  Index &indexFor(Op step, unsigned leeway);
  bool areSameParts(Term a, Term b, Op step, unsigned leeway);
  bool isTreeOver(Term root, const TreeRequest &request);

  NormalForm &normalForm;
  TermBuilder &terms;
  llvm::ArrayRef<Term> emitted;
  std::map<std::pair<Op, unsigned>, Index> indices;
  /// By the normal form that they would have if they ordered the zeros.
  std::optional<llvm::DenseMap<Term, Term>> looseExtrema;
  /// The emitted minima, maxima and quietings, operands first. None if all NaNs are alike to them.
  std::optional<std::vector<Term>> extrema;
  /// By normal form: the places of the emitted float ops in their order, from 1.
  std::optional<llvm::DenseMap<Term, size_t>> places;
};

/// Whether `folded` can come from `constants` by adding or multiplying groups of them.
bool isFoldingOf(const TreeRequest &request, llvm::SmallVector<Bits> constants,
                 llvm::SmallVector<Bits> folded);

} // namespace lanecheck
