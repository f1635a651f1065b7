// Explains a result from the assembly that it was judged on.
#pragma once

#include "harness/check/Checker.h"
#include "oracles/explain/Explanation.h"

namespace lanecheck {

/// With no assembly, or none that can be run, the explanation has only its obstacle.
Explanation explainResult(const SourceModule &module, const Result &result,
                          const std::string *assembly);

/// The launch that the result speaks of, with no candidate.
Trial trialOf(const SourceModule &module, const Result &result);

/// `@sum on gfx942, dpp, block 64: proved`.
std::string titleOf(const Result &result);

} // namespace lanecheck
