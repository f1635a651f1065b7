// Where a wrong function needs nothing of a GPU, `lli` can show that it is wrong.
#pragma once

#include "harness/triage/write/Exhibit.h"

namespace lanecheck {

/// LLVM IR whose `main` calls the function on the finding's input, and prints the bits of the
/// result. Nothing unless the step goes from LLVM IR to LLVM IR, and on any host each of the two
/// has just one result.
std::optional<std::string> hostCallerOf(const Exhibit &exhibit, const Signature &signature);

} // namespace lanecheck
