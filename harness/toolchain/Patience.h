// How much of `--hang-time` a lowering gets. A hang that is met again and again, or is being
// shrunk, would otherwise cost the whole of it each time.
#pragma once

#include <algorithm>

namespace lanecheck {

/// The value divides the time.
enum class Patience { Full = 1, Short = 10, Least = 80 };

inline unsigned millisecondsFor(Patience patience, unsigned hangSeconds) {
  constexpr unsigned enoughForASmallFunction = 250;
  return std::max(enoughForASmallFunction, hangSeconds * 1000 / static_cast<unsigned>(patience));
}

} // namespace lanecheck
