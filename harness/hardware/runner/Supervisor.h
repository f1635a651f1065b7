// Runs cases on a GPU in a child process, and starts another whenever a kernel faults or hangs, or
// the driver dies. This process never loads the driver, which does not survive a fork.
#pragma once

#include "harness/hardware/runner/Gpu.h"

#include <functional>
#include <stdexcept>

namespace lanecheck::hardware {

/// There is no GPU to use, or no longer one.
struct NoGpu : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Calls `onDevice` once, then `onCase` for each case in order, which is `observed` by then and is
/// emptied afterwards.
void runOnGpu(std::vector<BundledCase> &cases, const GpuOptions &options,
              const std::function<void(const DeviceIdentity &)> &onDevice,
              const std::function<void(const BundledCase &)> &onCase);

} // namespace lanecheck::hardware
