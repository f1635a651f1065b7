// The floating-point fields of the MODE register.
#pragma once

#include "oracles/simt/Stop.h"

namespace lanecheck::amdgcn {

struct Mode {
  static constexpr unsigned roundingShift = 0, denormalShift = 4, dx10ClampShift = 8, ieeeShift = 9;
  static constexpr unsigned width = 10;

  /// By default, what functions may assume: round to nearest, keep denormals, IEEE mode.
  uint32_t bits = 0x3f0;
  /// The bits that the caller of a function may have set either way, and the variable for that.
  uint32_t openBits = 0;
  Term callersChoice;

  uint32_t get(unsigned shift, unsigned count) const {
    if (openBits >> shift & lowBits(count))
      needConcreteInputs("the code depends on a dynamic denormal mode", callersChoice);
    return bits >> shift & lowBits(count);
  }

  Rounding rounding(Format format) const {
    constexpr Rounding encodings[] = {Rounding::NearestEven, Rounding::Up, Rounding::Down,
                                      Rounding::TowardZero};
    return encodings[fieldFor(format, roundingShift)];
  }
  bool flushesSources(Format format) const { return !(fieldFor(format, denormalShift) & 1); }
  bool flushesResults(Format format) const { return !(fieldFor(format, denormalShift) & 2); }
  /// These two bits have other meanings from gfx12 on.
  bool clampsNaNToZero(unsigned generation) const {
    return generation >= 12 || (bits >> dx10ClampShift & 1);
  }
  bool isIeee(unsigned generation) const { return generation < 12 && (bits >> ieeeShift & 1); }

  void set(unsigned shift, unsigned count, uint64_t value) {
    auto mask = static_cast<uint32_t>(lowBits(count) << shift);
    bits = (bits & ~mask) | (value << shift & mask);
    openBits &= ~mask;
  }
  bool operator==(const Mode &) const = default;

private:
  /// Two bits for f32, then two for f16 and f64.
  unsigned fieldFor(Format format, unsigned shift) const {
    return get(shift + (format == Format::F32 ? 0 : 2), 2);
  }
};

} // namespace lanecheck::amdgcn
