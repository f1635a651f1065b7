// A source may compute with values that it leaves open, such as those of lanes that do not exist or
// of unwritten memory. The code then computes with undefined values in the same places.
#pragma once

#include "oracles/simt/Outputs.h"

namespace lanecheck {

/// Each unspecified value of the source that seems to have a counterpart in the code becomes that.
/// Any value is allowed for it, so a wrong guess can only cost the proof.
std::vector<Output> withOpenValuesOfCode(TermBuilder &terms, llvm::ArrayRef<Output> outputs);

} // namespace lanecheck
