#include "oracles/terms/Elementary.h"

#include "oracles/terms/Apply.h"

#include "llvm/ADT/StringRef.h"

#include <cmath>

using namespace llvm;

namespace lanecheck {

StringRef nameOf(MathFunction function) {
  static constexpr StringLiteral names[] = {"reciprocal", "division", "sqrt", "rsqrt",
                                            "exp",        "exp2",     "log",  "log2",
                                            "sin",        "cos",      "tanh"};
  return names[static_cast<unsigned>(function)];
}

static long double valueOf(MathFunction function, long double x, long double y) {
  switch (function) {
    // clang-format off
  case MathFunction::Reciprocal: return 1 / x;
  case MathFunction::Divide:     return x / y;
  case MathFunction::Sqrt:       return std::sqrt(x);
  case MathFunction::Rsqrt:      return 1 / std::sqrt(x);
  case MathFunction::Exp:        return std::exp(x);
  case MathFunction::Exp2:       return std::exp2(x);
  case MathFunction::Log:        return std::log(x);
  case MathFunction::Log2:       return std::log2(x);
  case MathFunction::Sin:        return std::sin(x);
  case MathFunction::Cos:        return std::cos(x);
  case MathFunction::Tanh:       return std::tanh(x);
    // clang-format on
  }
  llvm_unreachable("every function is handled");
}

Bits applyElementary(Elementary elementary, Format format, ArrayRef<Bits> operands) {
  long double value = valueOf(elementary.function, toDouble(format, operands.front()),
                              toDouble(format, operands.back()));
  Bits nearest = fromDouble(format, static_cast<double>(value));
  double rounded = toDouble(format, nearest);
  bool isTooLarge = std::isfinite(rounded) && std::fabs(rounded) > std::fabs(value);
  return elementary.provider != Provider::Library && isTooLarge ? nearest - 1 : nearest;
}

Bits applySquareRoot(Format format, Bits operand, Rounding rounding) {
  double x = toDouble(format, operand);
  // A double has over twice the precision of the narrower formats, so rounding twice is harmless.
  Bits nearest = fromDouble(format, std::sqrt(x));
  if (rounding == Rounding::NearestEven || !(x > 0) || std::isinf(x))
    return nearest;
  // Scaled, so that the sign of the error is not lost to underflow.
  int half = std::ilogb(x) / 2;
  double root = std::ldexp(toDouble(format, nearest), -half);
  double excess = std::fma(root, root, -std::ldexp(x, -2 * half));
  return rounding == Rounding::Up ? nearest + (excess < 0) : nearest - (excess > 0);
}

} // namespace lanecheck
