// Judges the lowerings of a trial in one launch: its block and its environment.
#pragma once

#include "oracles/judge/Observations.h"
#include "oracles/judge/proof/Lifter.h"

namespace lanecheck {

struct LaunchJudgement : Judgement {
  Observations observations;
  /// All that keeps it from a proof is that only one order of the atomics was run.
  bool holdsForOneOrder = false;
};

/// One for each candidate.
std::vector<LaunchJudgement> judgeLaunch(const Trial &trial, Lemmas &lemmas);

} // namespace lanecheck
