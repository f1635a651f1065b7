// Compares the guards of paths by their structure, with no solver.
#pragma once

#include "oracles/terms/TermBuilder.h"

namespace lanecheck {

/// True only if the conclusion holds wherever the premise does. It may miss that it does.
bool implies(TermBuilder &terms, Term premise, Term conclusion);

/// The guard of two paths that meet. Where all the ways out of some branches have come together
/// again, it is the very guard that they started from.
Term joinGuards(TermBuilder &terms, Term a, Term b);

} // namespace lanecheck
