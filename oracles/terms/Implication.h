// Compares the guards of paths by their structure, with no solver.
#pragma once

#include "oracles/terms/TermBuilder.h"

namespace lanecheck {

/// True only if the conclusion holds wherever the premise does. It may miss that it does.
bool implies(TermBuilder &terms, Term premise, Term conclusion);

} // namespace lanecheck
