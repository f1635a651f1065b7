// Inputs made to hurt: one-hot, all distinct, extremes, signed zeros, infinities, NaNs, denormals
// and cancellation. A sample is a pure function of its number, so every run tries the same ones.
#pragma once

#include "oracles/simt/Launch.h"

namespace lanecheck {

/// Samples from this number on repeat the patterns with other values. The plainest come first.
unsigned hostilePatternCount();

Bits hostileValue(unsigned sample, ScalarType type, unsigned ordinal);

/// The kinds of value that the patterns are made of: zero, an extreme, a NaN and so on.
unsigned hostileKindCount();
Bits valueOfKind(unsigned kind, ScalarType type, uint64_t noise);

/// An end of the type's range, or a value next to zero.
Bits edgeValue(ScalarType type, uint64_t noise);

/// The values of one sample. Lanes with their own inputs each take another pattern, from sample 1.
Launch::InputValues hostileInputs(unsigned sample);

/// Spreads a number over 64 bits.
constexpr uint64_t scramble(uint64_t number) {
  number = (number + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
  number = (number ^ number >> 29) * 0x94d049bb133111eb;
  return number ^ number >> 32;
}

/// `noise` in the low half, and more of it above.
constexpr Bits widenNoise(uint64_t noise) { return Bits(scramble(noise)) << 64 | noise; }

} // namespace lanecheck
