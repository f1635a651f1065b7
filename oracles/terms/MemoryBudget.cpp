#include "oracles/terms/MemoryBudget.h"

#include "oracles/terms/TermPool.h"

#include <sys/mman.h>

namespace lanecheck {

/// The rest of a gigabyte is for the program itself, and for growth between two looks.
constexpr int64_t maxBytes = 640 << 20;
/// A case that stays below this never asks the system.
constexpr int64_t bytesBetweenLooks = 16 << 20;
/// What a large case leaves to the other threads.
constexpr size_t sparedBytes = 128 << 20;

MemoryBudget::MemoryBudget() {
  limit = used + maxBytes;
  nextLook = used + bytesBetweenLooks;
}

MemoryBudget::~MemoryBudget() { limit = nextLook = INT64_MAX; }

bool MemoryBudget::systemHasRoomFor(size_t bytes) {
  void *block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, /*fd=*/-1, /*offset=*/0);
  return block != MAP_FAILED && munmap(block, bytes) == 0;
}

void MemoryBudget::check(size_t more) {
  if (const char *reason = shortage(more))
    throw TermError(reason);
}

const char *MemoryBudget::look(size_t more) {
  int64_t wanted = used + static_cast<int64_t>(more);
  if (wanted > limit)
    return "the case needs more than 640 MiB of memory";
  if (!systemHasRoomFor(more + sparedBytes))
    return "the system has too little memory for the case";
  nextLook = std::min(limit, wanted + bytesBetweenLooks);
  return nullptr;
}

} // namespace lanecheck
