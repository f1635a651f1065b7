// Follows a finding's input through code, from the first instruction that has a part in one output
// to that output.
#pragma once

#include "oracles/judge/Judge.h"

namespace lanecheck {

struct ValueTrail {
  struct Step {
    unsigned line = 0;
    /// What the instruction makes of the input: one value for each lane or element that the output
    /// depends on. An instruction that only moves values has no step.
    std::vector<std::string> values;
  };

  std::string output, value;
  /// Of an output that each lane has.
  std::optional<unsigned> lane;
  /// In the order in which they run.
  std::vector<Step> steps;
};

/// To the output of that name, or else to the first wrong one. Nothing if there is none, or if the
/// code cannot be run on terms. The trial's candidates are not used.
std::optional<ValueTrail> valueTrailOf(const Trial &trial, const Executable &code,
                                       const Judgement &finding, llvm::StringRef output = "");

} // namespace lanecheck
