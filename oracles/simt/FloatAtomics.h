// Atomic float sums round differently in each order, and a run takes only one.
#pragma once

#include "oracles/simt/Run.h"

namespace lanecheck {

/// Whether threads of the emitted code add floats to a cell in no fixed order, and those of the
/// source do not. Cells that are no output cannot be paired, and count as one.
bool addsFloatsInOpenOrder(const Run &source, const Run &emitted);

} // namespace lanecheck
