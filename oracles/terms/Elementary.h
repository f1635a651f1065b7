// Float functions whose exact results no manual gives. A proof takes each as an unknown function of
// its operands, so it needs no tolerance. Inputs are tried on one behaviour that the manuals allow.
#pragma once

#include "oracles/terms/Term.h"

namespace lanecheck {

enum class MathFunction : uint8_t {
  // clang-format off
  Reciprocal, Divide, Sqrt, Rsqrt, Exp, Exp2, Log, Log2, Sin, Cos, Tanh,
  // clang-format on
};

/// Who computes a function. The results of two of them are unrelated.
enum class Provider : uint8_t {
  Library,
  Instruction,
  /// A second instruction of another accuracy, such as `div.full` beside `div.approx`.
  OtherInstruction,
};

/// What an `Op::Elementary` keeps in `Attributes::number`.
struct Elementary {
  MathFunction function;
  Provider provider = Provider::Instruction;

  constexpr uint32_t number() const {
    return static_cast<uint32_t>(provider) << 8 | static_cast<uint32_t>(function);
  }
  static constexpr Elementary numbered(uint32_t number) {
    return {static_cast<MathFunction>(number & 0xff), static_cast<Provider>(number >> 8)};
  }
};

llvm::StringRef nameOf(MathFunction function);
/// Between its poles.
constexpr bool isMonotonic(MathFunction function) {
  return function != MathFunction::Sin && function != MathFunction::Cos;
}

/// A library rounds to nearest here. An instruction rounds toward zero, which is within every
/// stated error, and lets an input show that it stands where an exact operation should.
Bits applyElementary(Elementary elementary, Format format, llvm::ArrayRef<Bits> operands);

Bits applySquareRoot(Format format, Bits operand, Rounding rounding);

} // namespace lanecheck
