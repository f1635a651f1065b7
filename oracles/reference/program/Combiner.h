// Recognises a function of two scalars as an op that is associative and commutative.
#pragma once

#include "oracles/reference/program/Program.h"

namespace lanecheck::reference {

/// `program` takes two parameters of `type` and returns one. It is run on two variables, so any
/// spelling counts that gives the op's own term, or a comparison and a choice for an integer
/// minimum or maximum. Nothing is returned for anything else, whether or not it is associative.
std::optional<Meaning> recogniseCombiner(Program program, ScalarType type);

} // namespace lanecheck::reference
