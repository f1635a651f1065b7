// Loads through a cache that the kernel's own stores do not reach.
#pragma once

#include "oracles/simt/Memory.h"

namespace lanecheck {

/// Like `Memory::load`, but it races with what the memory held at the launch, barriers or not.
Term loadThroughReadOnlyCache(Memory &memory, const Access &access);

} // namespace lanecheck
