#include "oracles/terms/Exponents.h"

#include <cmath>

namespace lanecheck {

/// Null unless the exponent is a constant, or a choice of two, and the format holds the power.
static Term powerOfTwo(TermBuilder &terms, Format format, Term exponent) {
  if (exponent.op() == Op::Select && exponent.operand(1).isConstant() &&
      exponent.operand(2).isConstant()) {
    Term first = powerOfTwo(terms, format, exponent.operand(1));
    Term second = powerOfTwo(terms, format, exponent.operand(2));
    return first && second ? terms.select(exponent.operand(0), first, second) : Term();
  }
  if (!exponent.isConstant())
    return {};
  double power = std::ldexp(1.0, static_cast<int>(toSigned(exponent.value(), exponent.width())));
  bool fits =
      power != 0 && std::isfinite(power) && toDouble(format, fromDouble(format, power)) == power;
  return fits ? terms.floatConstant(format, power) : Term();
}

Term scaleByPowerOfTwo(TermBuilder &terms, Format format, Term a, Term exponent,
                       Rounding rounding) {
  if (Term factor = powerOfTwo(terms, format, exponent))
    return terms.floatBinary(Op::FMul, format, a, factor, rounding);
  auto number = [&](int value) { return terms.constant(exponent.width(), value); };
  auto clamp = [&](int lowest, int highest) {
    return terms.binary(Op::SMin, terms.binary(Op::SMax, exponent, number(lowest)),
                        number(highest));
  };
  auto scale = [&](Term wide, Term power) {
    Term factor = terms.concat({terms.zero(52), terms.trunc(terms.add(power, number(1023)), 12)});
    return terms.floatBinary(Op::FMul, Format::F64, wide, factor, rounding);
  };
  // In f64 the product is exact, for every exponent that makes a difference.
  if (format != Format::F64)
    return terms.convert(Format::F64, format,
                         scale(terms.convert(format, Format::F64, a), clamp(-512, 511)), rounding);
  // The largest step comes last. If an earlier one rounds, the last leaves nothing of its result.
  llvm::SmallVector<Term, 3> steps;
  while (steps.size() < 3) {
    steps.push_back(clamp(-1022, 1023));
    exponent = terms.sub(exponent, steps.back());
  }
  return scale(scale(scale(a, steps[2]), steps[1]), steps[0]);
}

namespace {
/// A float, scaled if it is a denormal so that it has a leading one.
struct Normalised {
  Normalised(TermBuilder &terms, Format format, Term a)
      : fraction(fractionWidth(format)), exponentWidth(a.width() - 1 - fraction),
        isTiny(terms.eq(terms.extract(a, fraction, exponentWidth), terms.zero(exponentWidth))),
        isSpecial(terms.bitOr(
            terms.eq(terms.fabs(a), terms.zero(a.width())),
            terms.eq(terms.extract(a, fraction, exponentWidth), terms.allOnes(exponentWidth)))),
        bits(terms.select(isTiny,
                          terms.floatBinary(Op::FMul, format, a,
                                            terms.floatConstant(format, std::ldexp(1.0, fraction))),
                          a)) {}

  /// The exponent field of 0.5.
  Bits half() const { return lowBits(exponentWidth - 1) - 1; }

  unsigned fraction, exponentWidth;
  Term isTiny, isSpecial, bits;
};
} // namespace

Term mantissaOf(TermBuilder &terms, Format format, Term a) {
  Normalised x(terms, format, a);
  return terms.select(x.isSpecial, a,
                      terms.insert(x.bits, x.fraction, terms.constant(x.exponentWidth, x.half())));
}

Term exponentOf(TermBuilder &terms, Format format, Term a) {
  Normalised x(terms, format, a);
  Term bias = terms.select(x.isTiny, terms.constant(32, x.half() + x.fraction),
                           terms.constant(32, x.half()));
  Term field = terms.zext(terms.extract(x.bits, x.fraction, x.exponentWidth), 32);
  return terms.select(x.isSpecial, terms.zero(32), terms.sub(field, bias));
}

} // namespace lanecheck
