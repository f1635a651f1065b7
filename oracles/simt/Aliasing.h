// Runs give each pointer a buffer of its own. That stands for overlapping buffers too, as long as
// the code keeps the source's order between each store and the accesses through other pointers.
#pragma once

#include "oracles/simt/Run.h"

namespace lanecheck {

struct Overlaps {
  /// Each makes two accesses meet that the code has reordered or merged.
  std::vector<Environment::Overlap> reordered;
  /// Each makes a store meet a load that both sides repeat, where the code might use the wrong one.
  std::vector<Environment::Overlap> repeated;
  /// False if there were too many accesses to look at all pairs.
  bool isComplete = true;
};

void findOverlaps(const Run &source, const Run &emitted, Overlaps &overlaps);

/// Whether accesses of the source meet in one byte although its metadata says that they do not.
bool breaksAliasPromise(const Run &source);

} // namespace lanecheck
