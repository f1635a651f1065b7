#include "oracles/simt/Frames.h"

#include "oracles/simt/MemoryState.h"

namespace lanecheck {

void allocateFrame(Run &run, llvm::StringRef name, uint64_t offset, uint64_t size) {
  run.memory.state().addRegion({.name = name.str(), .space = Space::Private, .size = size},
                               privateWindow + offset);
}

} // namespace lanecheck
