// What a case is likely to yield. Random choice and mutation make the cases that teach little
// rarer, and never leave them out: a wrong guess here costs time, not coverage.
#pragma once

#include "generators/Generator.h"
#include "generators/Random.h"

namespace lanecheck::gen {

/// LLVM 22 or Triton 3.6 declines this, or fails on it in a way that is known.
bool isUsuallyRefused(const Recipe &recipe, const Configuration &configuration);
/// The same under any strategy of the batch.
bool isUsuallyRefused(const Recipe &recipe, const Batch &batch);

/// Whether the next batch is one of the few that take such cases. A crash costs its whole batch a
/// second compilation, so the likely ones are kept together.
inline bool drawsRefusedCases(Random &random) { return random.below(8) == 0; }
/// At most, in such a batch.
constexpr unsigned refusedCasesPerBatch = 16;

/// The order of atomics, or the control flow, depends on the run, so there will be no proof.
bool isOnlyTestable(const Recipe &recipe, Target target);

} // namespace lanecheck::gen
