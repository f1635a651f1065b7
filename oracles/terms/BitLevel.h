// Decides a question with a decision diagram for each bit. Comparisons, selects, sums and the
// handling of NaNs take a small fraction of the time that Z3 needs just to start.
#pragma once

#include "oracles/terms/Question.h"

namespace lanecheck {

/// Unknown if the question holds rounding or division, or if the diagrams grow too large.
Answer decideBitByBit(const Question &question);

} // namespace lanecheck
