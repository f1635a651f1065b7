#include "oracles/terms/Apply.h"

#include "oracles/terms/Elementary.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"

using namespace llvm;

namespace lanecheck {

static Bits divideSigned(Op op, unsigned width, Bits a, Bits b) {
  bool aIsNegative = a & signBit(width), bIsNegative = b & signBit(width);
  Bits dividend = (aIsNegative ? -a : a) & lowBits(width);
  Bits divisor = (bIsNegative ? -b : b) & lowBits(width);
  bool isQuotient = op == Op::SDiv;
  Bits result = applyInteger(isQuotient ? Op::UDiv : Op::URem, width, dividend, divisor);
  bool isNegative = isQuotient ? aIsNegative != bIsNegative : aIsNegative;
  return (isNegative ? -result : result) & lowBits(width);
}

Bits applyInteger(Op op, unsigned width, Bits a, Bits b) {
  Bits mask = lowBits(width);
  switch (op) {
  case Op::Add:
    return (a + b) & mask;
  case Op::Sub:
    return (a - b) & mask;
  case Op::Mul:
    return (a * b) & mask;
  case Op::UDiv:
    return b ? a / b : mask;
  case Op::URem:
    return b ? a % b : a;
  case Op::SDiv:
  case Op::SRem:
    return divideSigned(op, width, a, b);
  case Op::And:
    return a & b;
  case Op::Or:
    return a | b;
  case Op::Xor:
    return a ^ b;
  case Op::Shl:
    return b < width ? (a << b) & mask : 0;
  case Op::LShr:
    return b < width ? a >> b : 0;
  case Op::AShr:
    return (toSigned(a, width) >> std::min<Bits>(b, width - 1)) & mask;
  case Op::UMin:
    return std::min(a, b);
  case Op::UMax:
    return std::max(a, b);
  case Op::SMin:
    return toSigned(a, width) < toSigned(b, width) ? a : b;
  case Op::SMax:
    return toSigned(a, width) < toSigned(b, width) ? b : a;
  case Op::Eq:
    return a == b;
  case Op::ULt:
    return a < b;
  case Op::SLt:
    return toSigned(a, width) < toSigned(b, width);
  default:
    llvm_unreachable("not a binary integer op");
  }
}

static RoundingMode modeOf(Rounding rounding) {
  constexpr RoundingMode modes[] = {RoundingMode::NearestTiesToEven, RoundingMode::TowardZero,
                                    RoundingMode::TowardPositive, RoundingMode::TowardNegative};
  return modes[static_cast<unsigned>(rounding)];
}

static APFloat toAPFloat(Format format, Bits value) {
  return {semanticsOf(format), toAPInt(value, widthOf(format))};
}

static Bits resultBits(Format format, const APFloat &value) {
  return value.isNaN() ? quietNaNBits(format) : toBits(value.bitcastToAPInt());
}

static Bits applyMinMax(Op op, Format format, Bits a, Bits b) {
  bool aIsNaN = isNaN(format, a), bIsNaN = isNaN(format, b);
  if (!aIsNaN && !bIsNaN)
    return (rankOf(format, a) < rankOf(format, b)) == isFloatMin(op) ? a : b;
  bool signals = (op == Op::FMinNum || op == Op::FMaxNum) &&
                 (isSignallingNaN(format, a) || isSignallingNaN(format, b));
  if (op == Op::FMinimum || op == Op::FMaximum || signals || (aIsNaN && bIsNaN))
    return quietNaNBits(format);
  return aIsNaN ? b : a;
}

Bits applyFloat(Op op, Format format, Bits a, Bits b, Rounding rounding) {
  if (isFloatMinMax(op))
    return applyMinMax(op, format, a, b);
  if (rounding == Rounding::NearestEven) {
    // A double has over twice the precision of the narrower formats, so rounding twice is harmless.
    double x = toDouble(format, a), y = toDouble(format, b);
    return fromDouble(format, op == Op::FAdd ? x + y : op == Op::FMul ? x * y : x / y);
  }
  APFloat result = toAPFloat(format, a), other = toAPFloat(format, b);
  if (op == Op::FAdd)
    result.add(other, modeOf(rounding));
  else if (op == Op::FMul)
    result.multiply(other, modeOf(rounding));
  else
    result.divide(other, modeOf(rounding));
  return resultBits(format, result);
}

bool isExactProduct(Format format, Bits a, Bits b) {
  APFloat product = toAPFloat(format, a);
  return product.multiply(toAPFloat(format, b), RoundingMode::NearestTiesToEven) == APFloat::opOK &&
         product.isFinite();
}

static Bits applyConversion(Op op, unsigned width, Attributes attributes, unsigned operandWidth,
                            Bits value) {
  Format format = attributes.format;
  RoundingMode mode = modeOf(attributes.rounding);
  if (op == Op::SignedToFloat || op == Op::UnsignedToFloat) {
    APFloat result(semanticsOf(format));
    result.convertFromAPInt(toAPInt(value, operandWidth), op == Op::SignedToFloat, mode);
    return resultBits(format, result);
  }
  if (op == Op::FConvert && attributes.rounding == Rounding::NearestEven)
    return fromDouble(attributes.resultFormat, toDouble(format, value));
  APFloat operand = toAPFloat(format, value);
  bool ignored = false;
  if (op == Op::FConvert) {
    operand.convert(semanticsOf(attributes.resultFormat), mode, &ignored);
    return resultBits(attributes.resultFormat, operand);
  }
  if (op == Op::RoundToIntegral) {
    operand.roundToIntegral(mode);
    return resultBits(format, operand);
  }
  APSInt result(width, /*isUnsigned=*/op == Op::FloatToUnsigned);
  operand.convertToInteger(result, mode, &ignored);
  return toBits(result);
}

Bits apply(Op op, unsigned width, Attributes attributes, ArrayRef<Term> operands,
           ArrayRef<Bits> values) {
  unsigned operandWidth = operands[0].width();
  Format format = attributes.format;
  Bits a = values[0];
  switch (op) {
  case Op::Carry: {
    Bits room = lowBits(operandWidth) - a;
    return values[2] ? values[1] >= room : values[1] > room;
  }
  case Op::Borrow:
    return values[2] ? a <= values[1] : a < values[1];
  case Op::Popcount:
    return __builtin_popcountg(a);
  case Op::LeadingZeros:
    return a ? __builtin_clzg(a) - (maxWidth - width) : width;
  case Op::TrailingZeros:
    return a ? __builtin_ctzg(a) : width;
  case Op::Select:
    return a ? values[1] : values[2];
  case Op::Concat: {
    Bits result = 0;
    for (unsigned index = 0, offset = 0; index < values.size(); offset += operands[index++].width())
      result |= values[index] << offset;
    return result;
  }
  case Op::Extract:
    return (a >> attributes.number) & lowBits(width);
  case Op::SignExtend:
    return toSigned(a, operandWidth) & lowBits(width);
  case Op::Fma: {
    APFloat result = toAPFloat(format, a);
    result.fusedMultiplyAdd(toAPFloat(format, values[1]), toAPFloat(format, values[2]),
                            modeOf(attributes.rounding));
    return resultBits(format, result);
  }
  case Op::FLt:
    return toDouble(format, a) < toDouble(format, values[1]);
  case Op::FEq:
    return toDouble(format, a) == toDouble(format, values[1]);
  case Op::IsNaN:
    return isNaN(format, a);
  case Op::Quiet:
    return isNaN(format, a) ? quietNaNBits(format) : a;
  case Op::FlushDenormal:
    return isDenormal(format, a) ? a & signBit(format) : a;
  case Op::FSqrt:
    return applySquareRoot(format, a, attributes.rounding);
  case Op::Elementary:
    return applyElementary(Elementary::numbered(attributes.number), format, values);
  case Op::RoundToIntegral:
  case Op::FConvert:
  case Op::SignedToFloat:
  case Op::UnsignedToFloat:
  case Op::FloatToSigned:
  case Op::FloatToUnsigned:
    return applyConversion(op, width, attributes, operandWidth, a);
  case Op::AnyZeroSign:
  case Op::OneOf:
  case Op::AnyTree:
  case Op::Sequence:
    return a;
  default:
    break;
  }
  // Normal forms give associative ops any number of operands.
  Op step = stepOf(op, attributes);
  for (Bits b : values.drop_front())
    a = takesFloats(step) ? applyFloat(step, format, a, b, attributes.rounding)
                          : applyInteger(step, operandWidth, a, b);
  return a;
}

Bits identityOf(Op op, ScalarType type) {
  switch (op) {
  case Op::Mul:
    return 1;
  case Op::And:
  case Op::UMin:
    return lowBits(type.width);
  case Op::SMin:
    return signBit(type.width) - 1;
  case Op::SMax:
  case Op::FAdd:
    return signBit(type.width);
  case Op::FMul:
    return oneBits(type.format);
  case Op::FMinimum:
    return infinityBits(type.format);
  case Op::FMaximum:
    return infinityBits(type.format) | signBit(type.width);
  default:
    return isFloatMinMax(op) ? quietNaNBits(type.format) : 0;
  }
}

} // namespace lanecheck
