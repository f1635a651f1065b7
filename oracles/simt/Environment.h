// Where code runs, beyond the size of its workgroup. The defaults are the kindest case, and a proof
// must also hold in the others that the source allows: see `oracles/judge/Launches.h`.
#pragma once

#include "oracles/simt/Signature.h"

#include <map>

namespace lanecheck {

/// What a run has looked at, and so may behave otherwise in another launch.
enum class Circumstance : uint8_t {
  /// The id of the workgroup, or the size of the grid.
  Grid,
  /// A thread id or block size in y or z.
  BlockShape,
  /// Which wave of the workgroup has called the function, or that there are others.
  CallingWave,
  /// Which lanes of the wave have called the function.
  CallingLanes,
  /// Which lanes happen to run together, as PTX's `activemask` tells.
  Convergence,
  /// The bits of a pointer, or whether two are equal.
  Addresses,
  /// What other threads do, by a barrier, a fence or an atomic.
  OtherThreads,
  /// Bytes past the declared size of a PTX function's parameter.
  ParameterExcess,
};

struct Environment {
  /// Two pointers into one buffer: the parameter `second` points `distance` bytes past the
  /// parameter `first`, or into the variable if there is one.
  struct Overlap {
    unsigned first = 0, second = 0;
    uint64_t distance = 0;
    /// How far `first` lies past an aligned address, so that `second` is aligned too.
    uint64_t start = 0;
    std::optional<Global> variable;
    bool operator==(const Overlap &) const = default;
  };

  GridSize grid;
  /// Only one workgroup of the grid runs.
  bool runsFirstOnly = false, runsLastOnly = false;
  /// The lanes that call a plain function. The others are inactive.
  uint64_t callingLanes = ~uint64_t(0);
  /// The lanes of a warp run in two groups, wherever nothing makes them meet.
  bool splitsWarps = false;
  /// A PTX function's parameters end where they are declared to. Otherwise a vector whose elements
  /// are widened has room for them, so that this common fault hides no other.
  bool cutsParameters = false;

  /// The emitted code gets each buffer with no more alignment than the source's run promised, just
  /// below a multiple of 4 GiB. Otherwise, and if the source looks at addresses, it starts at one.
  bool isLeastAligned = false;
  /// By parameter, if not empty: both sides get the buffers with this alignment and no more.
  std::vector<uint64_t> alignments;
  /// Likewise for variables, by name.
  std::map<std::string, uint64_t> variableAlignments;
  /// Where the generic pointers of a plain function point: all of them, or only this one.
  Space genericSpace = Space::Global;
  std::optional<unsigned> genericParameter;
  /// All lanes pass the same pointers to a plain function.
  bool sharesPointers = false;
  std::optional<unsigned> nullParameter;
  std::optional<Overlap> overlap;

  /// Someone else writes the cells that the source reads as volatile, so each read is an input.
  bool changesVolatileCells = false;
  /// The module's internal variables hold what earlier launches left there.
  bool followsOtherLaunches = false;

  /// By name: the scalar arguments that the user has pinned.
  std::map<std::string, Bits> arguments;
  /// The size of the dynamic shared memory, if the user has given it.
  std::optional<uint64_t> sharedBytes;

  /// Some lowering is IR, so the source's run notes how far its `inbounds` addresses reach.
  bool judgesIr = false;
  /// Each argument, and each value in a buffer, may be poison. Only IR can tell.
  bool hasPoisonInputs = false;

  bool operator==(const Environment &) const = default;
};

} // namespace lanecheck
