// A buffer is as large as what the source touches, and under a branch that depends on the input. A
// symbolic run has room for every input, so it cannot see a load that has lost its bounds check.
#pragma once

#include "oracles/simt/Run.h"

namespace lanecheck {

/// An access of the emitted code that the source allows on some inputs only.
struct Overreach {
  /// "go further into out than the source does".
  std::string deed;
  Term happens;
  /// Each says that the source goes as far, and includes those before it: by an access nearby of
  /// the same thread, by one nearby of any thread, and by any access at all.
  std::array<Term, 3> covers;
};

/// The first for which `isCovered` does not hold. It is not asked about an access whose guard
/// plainly holds the source's.
std::optional<Overreach> findOverreach(const Run &source, const Run &emitted,
                                       llvm::function_ref<bool(const Overreach &)> isCovered);

} // namespace lanecheck
