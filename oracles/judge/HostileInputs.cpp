#include "oracles/judge/HostileInputs.h"

#include <cmath>

namespace lanecheck {
namespace {

/// Each has a meaning for floats, and the one in the comment for integers.
enum class Kind {
  Zero,
  MinusZero,  ///< 0
  EitherZero, ///< 0 or 1
  One,
  MinusOne,
  EitherOne,
  Distinct,
  MinusDistinct,
  Small,
  PowerOfTwo,
  Moderate, ///< odd
  AnyBits,
  Extreme,
  Infinity,      ///< the largest
  MinusInfinity, ///< the smallest
  NaN,           ///< all ones
  SignallingNaN, ///< one bit clear
  Denormal,      ///< a run of low ones, which carries far
  Cancelling,    ///< around the sign bit
  Tie,           ///< a run of low zeros
};

/// Most inputs are `background`. If the foreground differs, a varying share is that.
struct Pattern {
  Kind background, foreground;
};

using enum Kind;
constexpr Pattern patterns[] = {
    {One, One},
    {Distinct, Distinct},
    {Moderate, Moderate},
    {MinusDistinct, MinusDistinct},
    {AnyBits, AnyBits},
    {Small, Small},
    {MinusZero, MinusZero},
    {Zero, One},
    {EitherOne, PowerOfTwo},
    {Extreme, Extreme},
    {MinusZero, Moderate},
    {Small, NaN},
    {Denormal, Denormal},
    {NaN, SignallingNaN},
    {Zero, PowerOfTwo},
    {EitherZero, EitherZero},
    {One, Moderate},
    {Cancelling, Small},
    {Small, Infinity},
    {MinusInfinity, Moderate},
    {Infinity, Moderate},
    {NaN, Small},
    {Zero, Zero},
    {MinusOne, MinusOne},
    {MinusZero, Zero},
    {Zero, MinusZero},
    {One, Denormal},
    {MinusZero, Denormal},
    {Small, MinusInfinity},
    {MinusInfinity, MinusInfinity},
    {Infinity, Infinity},
    {NaN, NaN},
    {One, Extreme},
    {MinusZero, AnyBits},
    {One, Small},
    {Small, SignallingNaN},
};

Bits integerOf(Kind kind, unsigned width, unsigned ordinal, uint64_t noise) {
  Bits wideNoise = widenNoise(noise);
  Bits oneBit = Bits(1) << noise % width, smallest = signBit(width);
  switch (kind) {
  case Zero:
  case MinusZero:
    return 0;
  case EitherZero:
    return noise & 1;
  case One:
    return 1;
  case MinusOne:
  case NaN:
    return ~Bits(0);
  case EitherOne:
    return noise & 1 ? 1 : ~Bits(0);
  case Distinct:
    return ordinal + 1;
  case MinusDistinct:
    return -Bits(ordinal + 1);
  case Small:
    return Bits(noise % 9) - 4;
  case PowerOfTwo:
    return oneBit;
  case Moderate:
    return wideNoise | 1;
  case AnyBits:
    return wideNoise;
  case Extreme:
    return (noise & 4 ? smallest : 0) + noise % 4 - 2;
  case Infinity:
    return smallest - 1;
  case MinusInfinity:
    return smallest;
  case SignallingNaN:
    return ~oneBit;
  case Denormal:
    return oneBit - 1;
  case Cancelling:
    return smallest + noise % 16 - 8;
  case Tie:
    return (wideNoise >> 8 | 1) * oneBit;
  }
  llvm_unreachable("every kind is handled");
}

Bits floatOf(Kind kind, Format format, unsigned ordinal, uint64_t noise) {
  auto number = [&](double value) { return fromDouble(format, value); };
  Bits sign = noise >> 63 ? signBit(format) : 0, infinity = infinityBits(format);
  unsigned fraction = fractionWidth(format);
  // Narrow formats count less far before they round.
  unsigned distinct = ordinal % (1U << std::min(fraction, 12U)) + 1;
  switch (kind) {
  case Zero:
    return 0;
  case MinusZero:
    return signBit(format);
  case EitherZero:
    return sign;
  case One:
    return number(1);
  case MinusOne:
    return number(-1);
  case EitherOne:
    return sign | number(1);
  case Distinct:
    return number(distinct);
  case MinusDistinct:
    return signBit(format) | number(distinct);
  case Small:
    return sign | number(static_cast<double>(1 + noise % 4));
  case PowerOfTwo:
    return sign | number(std::ldexp(1.0, static_cast<int>(noise % 5) - 2));
  case Moderate:
    return sign | (number(0.25) + (noise & lowBits(fraction + 2)));
  case AnyBits:
    return noise;
  case Extreme: {
    Bits extremes[] = {0, 1, lowBits(fraction), Bits(1) << fraction, infinity - 1, infinity};
    return sign | extremes[noise % std::size(extremes)];
  }
  case Infinity:
    return infinity;
  case MinusInfinity:
    return signBit(format) | infinity;
  case NaN:
    return sign | quietNaNBits(format) | (noise & 1 ? lowBits(fraction) : 0);
  case SignallingNaN:
    return infinity | 1;
  case Denormal:
    return sign | (1 + noise % 3);
  case Cancelling:
    return sign | number(std::ldexp(1.0, static_cast<int>(fraction) + 2));
  case Tie: {
    // Halfway between two numbers of a narrower format.
    unsigned kept = fractionWidth(static_cast<Format>(1 + noise % 3));
    Bits half = Bits(1) << (kept < fraction ? fraction - kept - 1 : noise % fraction);
    return sign | number(1) | (noise >> 8 & lowBits(fraction) & -half) | half;
  }
  }
  llvm_unreachable("every kind is handled");
}

} // namespace

unsigned hostilePatternCount() { return std::size(patterns); }

unsigned hostileKindCount() { return static_cast<unsigned>(Tie) + 1; }

static Bits valueOf(Kind kind, ScalarType type, unsigned ordinal, uint64_t noise) {
  Bits value = type.isFloat() ? floatOf(kind, type.format, ordinal, noise)
                              : integerOf(kind, type.width, ordinal, noise);
  return value & lowBits(type.width);
}

Bits valueOfKind(unsigned kind, ScalarType type, uint64_t noise) {
  return valueOf(static_cast<Kind>(kind), type, noise >> 20 & 0xff, noise);
}

Bits edgeValue(ScalarType type, uint64_t noise) {
  constexpr Kind kinds[] = {Zero,     One,           MinusOne,      MinusOne, MinusZero,
                            Infinity, MinusInfinity, MinusInfinity, NaN,      Extreme};
  return valueOf(kinds[noise % std::size(kinds)], type, 0, scramble(noise));
}

Bits hostileValue(unsigned sample, ScalarType type, unsigned ordinal) {
  uint64_t noise = scramble(uint64_t(sample) << 32 | ordinal);
  // A flag that followed the data's pattern would always be off for some patterns.
  if (type.width == 1 && sample > 0 && scramble(sample) % 4 != 0)
    return noise & 1;
  Pattern pattern = patterns[sample % std::size(patterns)];
  constexpr unsigned sparseness[] = {16, 4, 64, 2, 512};
  unsigned round = sample / std::size(patterns);
  bool isForeground = scramble(noise) % sparseness[round % std::size(sparseness)] == 0;
  return valueOf(isForeground ? pattern.foreground : pattern.background, type, ordinal, noise);
}

Launch::InputValues hostileInputs(unsigned sample) {
  return [sample](const Input &input, unsigned ordinal) {
    bool isPerLane = input.lane && sample > 0;
    unsigned own = isPerLane ? (sample - 1) * 64 + *input.lane + 1 : sample;
    // A byte may be a mask, and must then not follow the pattern of the data.
    if (input.type.width == 8 && own >= 2 && scramble(own) % 3 == 0)
      return hostileValue(own, ScalarType::integer(1), ordinal);
    return hostileValue(own, input.type, ordinal);
  };
}

} // namespace lanecheck
