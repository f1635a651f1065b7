// C's `ldexp` and `frexp`, in terms of the other float ops.
#pragma once

#include "oracles/terms/TermBuilder.h"

namespace lanecheck {

/// `a` times two to the power of a signed `exponent`, rounded once.
Term scaleByPowerOfTwo(TermBuilder &terms, Format format, Term a, Term exponent,
                       Rounding rounding = Rounding::NearestEven);

/// From 0.5 up to 1 in magnitude. A zero, an infinity or a NaN stays as it is.
Term mantissaOf(TermBuilder &terms, Format format, Term a);
/// The exponent that goes with that, in 32 bits.
Term exponentOf(TermBuilder &terms, Format format, Term a);

} // namespace lanecheck
