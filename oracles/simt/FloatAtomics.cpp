#include "oracles/simt/FloatAtomics.h"

#include "oracles/simt/MemoryState.h"

#include "llvm/ADT/SetOperations.h"

using namespace llvm;

namespace lanecheck {

static DenseSet<uint64_t> cellsOfUnorderedSums(const Run &run) {
  const Memory::State &memory = run.memory.state();
  DenseSet<uint64_t> cells;
  for (size_t index : memory.unorderedUpdates) {
    const AtomicUpdate &update = memory.atomicUpdates[index];
    if (update.step != Op::FAdd)
      continue;
    // AMDGCN has addresses of its own for all of shared memory.
    bool isPaired = update.address < sharedWindow &&
                    std::prev(memory.regions.upper_bound(update.address))->second.buffer->isOutput;
    cells.insert(isPaired ? update.address : 0);
  }
  return cells;
}

bool addsFloatsInOpenOrder(const Run &source, const Run &emitted) {
  return !set_is_subset(cellsOfUnorderedSums(emitted), cellsOfUnorderedSums(source));
}

} // namespace lanecheck
