// What the compiler did with a case, as a set of numbers. A case that has a number that few others
// have took a rare path through the compiler, so its neighbours are worth trying.
#pragma once

#include "harness/check/Checker.h"

namespace lanecheck {

/// A hash of 31 bits.
using Feature = uint32_t;

struct Observation {
  /// Sorted, and each once: the worker's events, the instructions emitted for this chip, the pairs
  /// of them in which one feeds the other, and the kind of result.
  std::vector<Feature> features;
  /// Grows with the time that the case takes, but is the same on every machine.
  unsigned cost = 1;
};

struct Observed {
  std::vector<Result> results;
  std::vector<Observation> observations;
};

/// As `Checker::check`, with one observation for each case.
llvm::Expected<Observed> checkAndObserve(Checker &checker, const SourceModule &module,
                                         llvm::ArrayRef<Case> cases);

} // namespace lanecheck
