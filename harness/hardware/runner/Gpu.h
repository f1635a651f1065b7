// Runs cases on one GPU, in this process. A kernel that takes too long ends the process by
// SIGALRM, and a fault leaves the driver unusable in it: see Supervisor.h.
#pragma once

#include "harness/hardware/bundle/Bundle.h"
#include "harness/hardware/runner/Driver.h"

#include <climits>

namespace lanecheck::hardware {

struct GpuOptions {
  std::string driver = "libcuda.so.1";
  int ordinal = 0;
  /// The wall time that one kernel may take.
  unsigned seconds = 10;
};

class Gpu {
public:
  /// Throws if there is no such GPU.
  explicit Gpu(const GpuOptions &options);

  /// After `Faulted`, `Hung` or `Refused`, run no more in this process.
  Observation run(const BundledCase &subject);

  DeviceIdentity identity;

private:
  /// Null if the driver's PTX is too old for it.
  Driver::Handle load(const std::string &ptx);
  Observation launch(const BundledCase &subject, Driver::Handle module);

  Driver driver;
  unsigned seconds;
  /// 88 for PTX 8.8. It falls as the driver turns versions down.
  unsigned newestVersion = UINT_MAX;
};

} // namespace lanecheck::hardware
