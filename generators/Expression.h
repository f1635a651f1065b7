// The code that computes a reduction's operand, or goes on with its result: a random expression
// from a typed grammar, with branches and loops. It has no undefined behaviour on any input. It may
// be poison, but poison reaches no divisor and no branch.
#pragma once

#include "generators/Context.h"

namespace lanecheck::gen {

/// Has the type of `operand`.
Value expressionBefore(Context &context, const Value &operand);
/// Has the length of `result`, and any element.
Value expressionAfter(Context &context, const Value &result);

} // namespace lanecheck::gen
