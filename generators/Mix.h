// What a case is likely to yield. Random choice makes the cases that teach little rarer, and never
// leaves them out: a wrong guess here costs time, not coverage.
#pragma once

#include "generators/Generator.h"

namespace lanecheck::gen {

/// LLVM 22 declines this, or dies on it in a way that is known.
bool isUsuallyRefused(const Recipe &recipe, const Configuration &configuration);
/// The same under any strategy of the batch.
bool isUsuallyRefused(const Recipe &recipe, const Batch &batch);

/// The order of atomics, or the control flow, depends on the run, so there will be no proof.
bool isOnlyTestable(const Recipe &recipe, Target target);

} // namespace lanecheck::gen
