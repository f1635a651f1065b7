// What must hold of a lowering that is IR. It has poison, undefined behaviour and choices of its
// own, and each of its behaviours must be one of the source's. All of that is put as outputs with
// no choices in them, so that the inputs and the prover treat it as they treat assembly.
#pragma once

#include "oracles/simt/Outputs.h"

namespace lanecheck {

/// Drops the outputs that are the same on both sides. Adds a predicate for each that may be more
/// poisonous, and one for undefined behaviour.
void addObligationsOfIr(const Run &source, const Run &emitted, std::vector<Output> &outputs);

/// For inputs: `Unspecified` variables pick from two readings of each choice of the code. The code
/// may give each of those results, and perhaps more.
std::vector<Output> withSomeReadings(TermBuilder &terms, std::vector<Output> outputs);

/// For the guided search, which varies only inputs: the outputs of `withSomeReadings`, with each
/// choice in its second reading.
std::vector<Output> withLastReadings(TermBuilder &terms, std::vector<Output> outputs);

/// For a proof: `Undefined` variables stand for every reading of each choice of the code. Where the
/// source has a choice as wide, it makes the same.
std::vector<Output> withAllReadings(TermBuilder &terms, std::vector<Output> outputs);

/// Why the terms of the code may not stand for all that it allows, or nothing.
std::string obstacleInIr(const Run &emitted);

} // namespace lanecheck
