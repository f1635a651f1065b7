// Where the elements of arguments and results lie in `.param` variables: see Convention.h.
#pragma once

#include "oracles/simt/Signature.h"

#include "llvm/ADT/SmallVector.h"

namespace lanecheck::ptx {

/// The bytes from one element to the next.
unsigned strideOf(const Parameter &parameter);

/// Whether it is a vector whose elements take more bits than they have.
bool hasWidenedElements(const Parameter &parameter);

/// Where each result starts in the variable that they share.
llvm::SmallVector<unsigned, 4> resultOffsets(const Signature &signature);

} // namespace lanecheck::ptx
