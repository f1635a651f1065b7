// Private memory at the places that a calling convention gives it.
#pragma once

#include "oracles/simt/Run.h"

namespace lanecheck {

/// Gives each thread `size` undefined bytes at `offset` of the private space. They cost nothing
/// until they are touched, and an access between two frames faults.
void allocateFrame(Run &run, llvm::StringRef name, uint64_t offset, uint64_t size);

} // namespace lanecheck
