// Counts what each thread allocates, for `MemoryBudget`. The library's other forms call these.
#include "oracles/terms/MemoryBudget.h"

#include <cstdlib>
#include <malloc.h>
#include <new>

static void *counted(void *block) {
  if (!block)
    throw std::bad_alloc();
  lanecheck::MemoryBudget::count(static_cast<int64_t>(malloc_usable_size(block)));
  return block;
}

void *operator new(size_t size) { return counted(std::malloc(size)); }

void *operator new(size_t size, std::align_val_t alignment) {
  return counted(memalign(static_cast<size_t>(alignment), size));
}

void operator delete(void *block) noexcept {
  lanecheck::MemoryBudget::count(-static_cast<int64_t>(malloc_usable_size(block)));
  std::free(block);
}
void operator delete(void *block, size_t) noexcept { operator delete(block); }
void operator delete(void *block, std::align_val_t) noexcept { operator delete(block); }
void operator delete(void *block, size_t, std::align_val_t) noexcept { operator delete(block); }
