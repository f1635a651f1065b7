// The set of values that a term with choices can take on one input. Sets may be too large, never
// too small: a value outside the set is certainly wrong.
#pragma once

#include "oracles/terms/Term.h"

#include "llvm/ADT/SmallVector.h"

namespace lanecheck {

/// A bit pattern with some bits open, or, if `format` is set, a range of floats.
struct Allowed {
  Bits value = 0;
  Bits openBits = 0;

  Format format = Format::None;
  bool mayBeNaN = false;
  /// By `rankOf`, both included. The range is empty if `lowest > highest`.
  int64_t lowest = 0, highest = -1;

  static Allowed exactly(Bits value) { return {value}; }
  static Allowed anything(unsigned width) { return {0, lowBits(width)}; }
  static Allowed anyNaN(Format format) { return {.format = format, .mayBeNaN = true}; }
  static Allowed range(Format format, int64_t lowest, int64_t highest, bool mayBeNaN = false);
  /// The result of a float op: if it is a NaN, then any NaN.
  static Allowed computed(Format format, Bits value) {
    return isNaN(format, value) ? anyNaN(format) : exactly(value);
  }

  bool isExact() const { return format == Format::None && !openBits; }
  bool isOnlyNaN() const { return format != Format::None && lowest > highest; }
  bool contains(Bits candidate) const;
  /// The same set or a larger one, as a range of `wanted`.
  Allowed asRange(Format wanted) const;
  /// The same set or a larger one, as a pattern.
  Allowed asPattern() const;
  /// A set that holds both.
  Allowed join(const Allowed &other) const;
};

struct AnyOrderElement {
  Allowed allowed;
  /// A product that rounding changed, so that fusing or factoring it gives another sum.
  bool isRoundedProduct = false;
};

/// What an `AnyOrder` can give: the one value on which all orders agree, else a derived bound.
Allowed boundAnyOrder(Attributes attributes, llvm::ArrayRef<AnyOrderElement> elements);

/// What `term` can give if its operands are in these sets. Not for `AnyOrder`.
Allowed applyToSets(Term term, llvm::ArrayRef<Allowed> operands);

} // namespace lanecheck
