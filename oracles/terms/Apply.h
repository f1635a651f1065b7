// What each op computes on concrete values. Folding and evaluation both come here.
#pragma once

#include "oracles/terms/Term.h"

namespace lanecheck {

/// An op from `Add` to `SLt` on operands of `width` bits.
Bits applyInteger(Op op, unsigned width, Bits a, Bits b);

/// An op that `TermBuilder::floatBinary` takes. A NaN result is the plain quiet NaN.
Bits applyFloat(Op op, Format format, Bits a, Bits b, Rounding rounding = Rounding::NearestEven);

/// Any op but a constant or a variable. `operands` give the widths of `values`. A choice takes its
/// first reading, and `AnyOrder` goes from left to right.
Bits apply(Op op, unsigned width, Attributes attributes, llvm::ArrayRef<Term> operands,
           llvm::ArrayRef<Bits> values);

/// Whether a * b is a finite value of the format, with no rounding.
bool isExactProduct(Format format, Bits a, Bits b);

/// A key by which the floats that are not NaN sort, -0 below +0, with no gaps between neighbours.
constexpr int64_t rankOf(Format format, Bits value) {
  auto magnitude = static_cast<int64_t>(magnitudeOf(format, value));
  return value & signBit(format) ? -magnitude - 1 : magnitude;
}
constexpr Bits floatOfRank(Format format, int64_t rank) {
  return rank < 0 ? signBit(format) | static_cast<Bits>(-(rank + 1)) : static_cast<Bits>(rank);
}

/// The op that combines the operands: the term's own, or the step of an `AnyOrder`.
inline Op stepOf(Op op, Attributes attributes) { return op == Op::AnyOrder ? attributes.step : op; }
inline Op stepOf(Term term) { return stepOf(term.op(), term.attributes()); }

/// The value e with `op(e, x) == x`, for an associative op. `format` is `None` for integers.
Bits identityOf(Op op, ScalarType type);

} // namespace lanecheck
