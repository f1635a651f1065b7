// A GPU can launch only kernels, so a plain function gets one that calls it. It is added to the PTX
// after the compiler has finished, and the function's text stays as it is.
#pragma once

#include "oracles/machine/ptx/Module.h"

namespace lanecheck::hardware {

constexpr const char *callerName = "lanecheck_caller";

/// The kernel has a buffer for each of the function's `.param` variables, the result's first. In
/// it, each thread has `stride` bytes of its own.
struct CallerBuffer {
  uint64_t stride = 0;
  /// Whether the function gets the address of those bytes, and not a copy of them.
  bool passesAddress = false;
};

std::string callerOf(const ptx::Function &function, llvm::ArrayRef<CallerBuffer> buffers);

} // namespace lanecheck::hardware
