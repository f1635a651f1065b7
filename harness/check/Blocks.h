// The further block sizes of a kernel for which neither the user nor the source gives one.
#pragma once

#include "harness/check/Case.h"
#include "oracles/reference/Source.h"

namespace lanecheck {

/// Of each list, the first block that the source admits is judged. `first` is the result so far.
std::vector<std::vector<BlockSize>> furtherBlocks(const SourceFunction &function,
                                                  const Result &first);

/// Where the source leaves the block open: `usual`, or one that the code's own bounds allow too.
BlockSize firstBlockFor(const Executable &code, const SourceFunction &function, BlockSize usual);

} // namespace lanecheck
