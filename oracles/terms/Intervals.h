// Carries ranges of floats through the steps round an elementary function. Its accepted expansions
// differ in their last bits, and without this whatever follows them could be anything.
#pragma once

#include "oracles/terms/Allowed.h"

#include <optional>

namespace lanecheck {

/// Nothing unless the op is monotonic in each operand over these sets.
std::optional<Allowed> applyToRanges(Term term, llvm::ArrayRef<Allowed> operands);

/// With all that a rough but reasonable approximation of its members may give.
Allowed withInaccuracy(Format format, const Allowed &set);

} // namespace lanecheck
