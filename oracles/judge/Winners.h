// Where threads of the source store to one cell and nothing orders them, any of them may win. That
// is a choice of the source, and no race that would end the case.
#pragma once

#include "oracles/simt/Outputs.h"

namespace lanecheck {

/// Makes the expected value of each such cell one of those that were stored.
void allowAnyWinner(const Run &source, std::vector<Output> &outputs);

/// For a proof: the source lets win whichever store of its own matches the code's winner.
void followWinners(TermBuilder &terms, std::vector<Output> &outputs);

} // namespace lanecheck
