// Bit patterns, and the scalar types that give them a meaning.
#pragma once

#include <cstdint>
#include <string>

namespace llvm {
class APInt;
struct fltSemantics;
} // namespace llvm

namespace lanecheck {

/// A value of up to `maxWidth` bits, zero above its width.
using Bits = unsigned __int128;
using SignedBits = __int128;
constexpr unsigned maxWidth = 128;

constexpr Bits lowBits(unsigned count) {
  return count >= maxWidth ? ~Bits(0) : (Bits(1) << count) - 1;
}
constexpr Bits signBit(unsigned width) { return Bits(1) << (width - 1); }
constexpr SignedBits toSigned(Bits value, unsigned width) {
  return static_cast<SignedBits>(value << (maxWidth - width)) >> (maxWidth - width);
}

Bits toBits(const llvm::APInt &value);
llvm::APInt toAPInt(Bits value, unsigned width);

enum class Format : uint8_t { None, F16, BF16, F32, F64 };
enum class Rounding : uint8_t { NearestEven, TowardZero, Up, Down };

constexpr unsigned widthOf(Format format) {
  return format == Format::F64 ? 64 : format == Format::F32 ? 32 : 16;
}
/// The stored bits of the significand, without the hidden one.
constexpr unsigned fractionWidth(Format format) {
  constexpr unsigned widths[] = {0, 10, 7, 23, 52};
  return widths[static_cast<unsigned>(format)];
}
constexpr Bits signBit(Format format) { return signBit(widthOf(format)); }
constexpr Bits magnitudeOf(Format format, Bits value) { return value & (signBit(format) - 1); }
constexpr Bits infinityBits(Format format) {
  return magnitudeOf(format, ~lowBits(fractionWidth(format)));
}
constexpr Bits quietBit(Format format) { return signBit(fractionWidth(format)); }
constexpr Bits quietNaNBits(Format format) { return infinityBits(format) | quietBit(format); }
constexpr Bits oneBits(Format format) { return infinityBits(format) & (infinityBits(format) >> 1); }
constexpr bool isNaN(Format format, Bits value) {
  return magnitudeOf(format, value) > infinityBits(format);
}
constexpr bool isSignallingNaN(Format format, Bits value) {
  return isNaN(format, value) && !(value & quietBit(format));
}
constexpr bool isDenormal(Format format, Bits value) {
  return magnitudeOf(format, value) && !(value & infinityBits(format));
}

const llvm::fltSemantics &semanticsOf(Format format);
/// Exact for every format.
double toDouble(Format format, Bits value);
/// Rounds to nearest even.
Bits fromDouble(Format format, double value);

/// An integer of any width up to `maxWidth`, or a float.
struct ScalarType {
  uint8_t width = 0;
  Format format = Format::None;

  static constexpr ScalarType integer(unsigned width) { return {static_cast<uint8_t>(width)}; }
  static constexpr ScalarType floating(Format format) {
    return {static_cast<uint8_t>(widthOf(format)), format};
  }
  constexpr bool isFloat() const { return format != Format::None; }
  constexpr unsigned bytes() const { return (width + 7U) / 8; }
  /// `i24`, `bf16`.
  std::string name() const;
  bool operator==(const ScalarType &) const = default;
};

} // namespace lanecheck
