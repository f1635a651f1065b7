// What this process and all of its descendants have used so far, as Linux accounts for it.
// Processor time does not count waiting, so it means the same on a busy machine.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

namespace lanecheck {

/// In seconds.
struct ProcessorTime {
  double own = 0, toolchain = 0, solver = 0;
  /// Children that have ended: `ptxas` and the stock tools.
  double programs = 0;

  double total() const { return own + toolchain + solver + programs; }
  static ProcessorTime soFar();
  /// Adds what is used while the action runs.
  void measure(llvm::function_ref<void()> action);
};

/// The peaks of the living processes together, with the libraries that they share counted once.
double peakMegabytes();

} // namespace lanecheck
