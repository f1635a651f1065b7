// Lanes, clusters and waves usually do the same to inputs of their own, and one proof serves for
// all of them.
#pragma once

#include "oracles/simt/Outputs.h"

namespace lanecheck {

/// Indices of outputs.
using OutputGroup = std::vector<size_t>;

/// Groups that have no choice in common, so that each can be proved alone. A group is left out if
/// it is an earlier one but for the names of its inputs.
std::vector<OutputGroup> distinctGroups(llvm::ArrayRef<Output> outputs, Term undefinedIf);

} // namespace lanecheck
