#include "oracles/terms/Type.h"

#include "llvm/ADT/APFloat.h"

#include <bit>
#include <cmath>

using namespace llvm;

namespace lanecheck {

Bits toBits(const APInt &value) {
  const uint64_t *words = value.getRawData();
  return value.getNumWords() > 1 ? Bits(words[1]) << 64 | words[0] : words[0];
}

APInt toAPInt(Bits value, unsigned width) {
  return APInt(width, {static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64)});
}

const fltSemantics &semanticsOf(Format format) {
  switch (format) {
  case Format::F16:
    return APFloat::IEEEhalf();
  case Format::BF16:
    return APFloat::BFloat();
  case Format::F32:
    return APFloat::IEEEsingle();
  default:
    return APFloat::IEEEdouble();
  }
}

double toDouble(Format format, Bits value) {
  switch (format) {
  case Format::F16:
    return std::bit_cast<_Float16>(static_cast<uint16_t>(value));
  case Format::BF16:
    return std::bit_cast<float>(static_cast<uint32_t>(value) << 16);
  case Format::F32:
    return std::bit_cast<float>(static_cast<uint32_t>(value));
  default:
    return std::bit_cast<double>(static_cast<uint64_t>(value));
  }
}

Bits fromDouble(Format format, double value) {
  if (std::isnan(value))
    return quietNaNBits(format);
  switch (format) {
  case Format::F16:
    return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
  case Format::BF16: {
    APFloat narrowed(value);
    bool inexact = false;
    narrowed.convert(APFloat::BFloat(), RoundingMode::NearestTiesToEven, &inexact);
    return toBits(narrowed.bitcastToAPInt());
  }
  case Format::F32:
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  default:
    return std::bit_cast<uint64_t>(value);
  }
}

std::string ScalarType::name() const {
  return (format == Format::BF16 ? "bf" : isFloat() ? "f" : "i") + std::to_string(width);
}

} // namespace lanecheck
