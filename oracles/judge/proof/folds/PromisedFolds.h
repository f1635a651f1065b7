// The folds of ops that promise associativity, for which any tree is right.
#pragma once

#include "oracles/judge/proof/folds/StepLemmas.h"
#include "oracles/simt/Outputs.h"

namespace lanecheck {

/// Where the code computes an `AnyTree` by an allowed tree, both become one new variable. Where it
/// computes an element in a way of its own, that becomes one more output to prove.
void resolvePromisedFolds(StepLemmas &lemmas, std::vector<Output> &outputs);

} // namespace lanecheck
