// The integers that a term can take, as far as a look at each op shows. A compiler infers `nsw`,
// `nneg` and `range` in this way, so this shows them to hold with no solver.
#pragma once

#include "oracles/terms/Term.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/ConstantRange.h"

namespace lanecheck {

class Ranges {
public:
  llvm::ConstantRange of(Term term);
  bool isNeverTrue(Term predicate) { return of(predicate).getUnsignedMax().isZero(); }
  /// `step` is `Add`, `Sub`, `Mul` or `Shl`.
  bool neverOverflows(Op step, bool isSigned, Term a, Term b);

private:
  llvm::ConstantRange compute(Term term);

  llvm::DenseMap<Term, llvm::ConstantRange> known;
};

} // namespace lanecheck
