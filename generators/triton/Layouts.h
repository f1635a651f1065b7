// The layouts of TTGIR, in the spelling of Triton 3.6. TTIR has none, and there each is empty.
#pragma once

#include "generators/Recipe.h"

namespace lanecheck::gen::triton {

using Shape = llvm::SmallVector<unsigned, 3>;

unsigned productOf(llvm::ArrayRef<unsigned> sizes);
/// The axis that is reduced or scanned.
inline unsigned axisOf(const Reduction &reduction) {
  return llvm::countr_zero(reduction.reducedDims);
}
/// Empty for a scalar.
Shape resultShapeOf(const Reduction &reduction);

/// Permutation `number` of the axes, the one that counts fastest first. 0 is row-major.
Shape axesInOrder(unsigned rank, unsigned number);

/// That of the reduction's operand.
std::string layoutOf(const Reduction &reduction, Target target);
/// A blocked layout that `salt` decides.
std::string someBlockedLayout(unsigned rank, unsigned warps, Target target, uint64_t salt);
/// What is left of a layout without one axis.
std::string sliceOf(llvm::StringRef layout, unsigned axis);

} // namespace lanecheck::gen::triton
