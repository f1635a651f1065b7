// The DPP modifiers: their syntax, and the lane that each lane reads.
#pragma once

#include "oracles/machine/amdgcn/Instruction.h"

namespace lanecheck::amdgcn {

class Statement;

/// The pattern is `None` if the statement has none.
Dpp takeDpp(Statement &statement);

struct DppSource {
  enum class Kind {
    Lane,
    OutOfRange,
    /// The row or bank mask disables the lane.
    Masked,
    /// References on the hardware disagree.
    Disputed,
  };
  Kind kind;
  unsigned lane = 0;
};

DppSource sourceOf(const Dpp &dpp, unsigned lane, unsigned waveSize);

} // namespace lanecheck::amdgcn
