#include "oracles/simt/FloatAtomics.h"

#include "oracles/simt/MemoryState.h"

#include "llvm/ADT/SetOperations.h"

using namespace llvm;

namespace lanecheck {

using Cell = std::pair<Buffer *, uint64_t>;

static DenseSet<Cell> cellsOfUnorderedSums(const Run &run) {
  Memory::State &memory = run.memory.state();
  DenseSet<Cell> cells;
  for (size_t index : memory.unorderedUpdates) {
    const AtomicUpdate &update = memory.atomicUpdates[index];
    if (update.step != Op::FAdd)
      continue;
    // AMDGCN has addresses of its own for all of shared memory.
    auto [region, offset] = memory.regionAt(update.address);
    bool isPaired = update.address < sharedWindow && region->buffer->isOutput;
    cells.insert(isPaired ? std::pair(region->buffer, offset) : Cell());
  }
  return cells;
}

bool addsFloatsInOpenOrder(const Run &source, const Run &emitted) {
  return !set_is_subset(cellsOfUnorderedSums(emitted), cellsOfUnorderedSums(source));
}

} // namespace lanecheck
