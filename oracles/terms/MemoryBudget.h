// Keeps one case from taking the memory that others need. The program's allocator counts each
// thread's bytes, and whatever grows with a case asks where it is safe to give up.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lanecheck {

/// While one exists, its thread may allocate 640 MiB more than it had.
class MemoryBudget {
public:
  MemoryBudget();
  ~MemoryBudget();
  MemoryBudget(const MemoryBudget &) = delete;
  MemoryBudget &operator=(const MemoryBudget &) = delete;

  /// For the allocator. Negative for what is freed.
  static void count(int64_t bytes) { used += bytes; }

  /// Null if the budget and the process have room for `more` bytes. Otherwise, the reason.
  static const char *shortage(size_t more = 0) {
    return used + static_cast<int64_t>(more) > nextLook ? look(more) : nullptr;
  }
  /// Throws it as a `TermError`.
  static void check(size_t more = 0);

  /// Whether the system's limits, such as `ulimit -v`, let the process grow by so much.
  static bool systemHasRoomFor(size_t bytes);

private:
  static const char *look(size_t more);

  static inline constinit thread_local int64_t used = 0, nextLook = INT64_MAX, limit = INT64_MAX;
};

} // namespace lanecheck
