// Integer terms multiplied out, which shows the identities that need the distributive law.
#pragma once

#include "oracles/terms/TermBuilder.h"

namespace lanecheck {

/// Whether both are one polynomial modulo 2^width, in which a predicate counts as 0 or 1 and any
/// other op is an unknown. It gives up on terms that are much larger than a step of a fold.
bool areEqualPolynomials(TermBuilder &terms, Term a, Term b);

} // namespace lanecheck
