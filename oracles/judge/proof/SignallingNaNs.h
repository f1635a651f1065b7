// With a signalling NaN among its operands, a minnum or maxnum may give NaN or any operand, and
// code makes use of that. A proof may leave such inputs out, but only where that excuses no other
// op.
#pragma once

#include "oracles/terms/Term.h"

#include <vector>

namespace lanecheck {

inline bool isMinOrMaxNum(Term term) {
  return term.op() == Op::AnyOrder && isFloatMinMax(term.attributes().step);
}

/// The operands of the minnums and maxnums below the roots whose NaNs no other op looks at, each
/// with its format. `floats` are roots for which all NaNs are alike, and `bits` are the others.
std::vector<std::pair<Term, Format>> operandsOnlyOfMinOrMaxNum(llvm::ArrayRef<Term> floats,
                                                               llvm::ArrayRef<Term> bits);

} // namespace lanecheck
