// Where code runs, beyond the size of its workgroup. The defaults are the kindest case, and a proof
// must also hold in the others that the source allows: see `oracles/judge/Launches.h`.
#pragma once

#include "oracles/config/Target.h"
#include "oracles/simt/Signature.h"

namespace lanecheck {

/// What a run has looked at, and so may behave otherwise in another launch.
enum class Circumstance : uint8_t {
  /// The id of the workgroup, or the size of the grid.
  Grid,
  /// A thread id or block size in y or z.
  BlockShape,
  /// Which lanes of the wave have called the function.
  CallingLanes,
  /// Which lanes happen to run together, as PTX's `activemask` tells.
  Convergence,
  /// The bits of a pointer, or whether two are equal.
  Addresses,
  /// What other threads do, by a barrier, a fence or an atomic.
  OtherThreads,
};

struct Environment {
  /// Two pointer arguments into one buffer: `second` points `distance` bytes past `first`.
  struct Overlap {
    unsigned first = 0, second = 0;
    uint64_t distance = 0;
    bool operator==(const Overlap &) const = default;
  };

  GridSize grid;
  /// Only the last workgroup of the grid runs.
  bool runsLastOnly = false;
  /// The lanes that call a plain function. The others are inactive.
  uint64_t callingLanes = ~uint64_t(0);
  /// The lanes of a warp run in two groups, wherever nothing makes them meet.
  bool splitsWarps = false;

  /// Each buffer has no more alignment than its parameter promises, and lies just below a multiple
  /// of 4 GiB. Otherwise it starts at one.
  bool isLeastAligned = false;
  /// Where the generic pointers of a plain function point.
  Space genericSpace = Space::Global;
  /// All lanes pass the same pointers to a plain function.
  bool sharesPointers = false;
  std::optional<unsigned> nullParameter;
  std::optional<Overlap> overlap;

  bool operator==(const Environment &) const = default;
};

} // namespace lanecheck
