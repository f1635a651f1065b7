#include "oracles/machine/amdgcn/Arithmetic.h"

#include "oracles/simt/Stop.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace lanecheck::amdgcn {

Term Alu::combine(Op op, Term x, Term y) const {
  if (op < Op::FAdd)
    return terms.binary(op, x, y);
  if (op == Op::FMinNum && !mode.isIeee(generation))
    op = Op::FMinimumNumber;
  if (op == Op::FMaxNum && !mode.isIeee(generation))
    op = Op::FMaximumNumber;
  Format format = sourceType().format;
  return terms.floatBinary(op, format, x, y, mode.rounding(format));
}

static Term scaleOutput(const Alu &x, Format format, Term value) {
  if (x.mode.isIeee(x.generation) || !x.mode.flushesResults(format))
    undecided("the output modifier at line " + llvm::Twine(x.instruction.line) +
              " is not modelled in this floating-point mode");
  TermBuilder &terms = x.terms;
  Term factor = terms.floatConstant(format, std::ldexp(1.0, x.instruction.outputScale));
  value = terms.floatBinary(Op::FMul, format, value, factor, x.mode.rounding(format));
  // It also turns -0 into +0.
  return terms.floatBinary(Op::FAdd, format, terms.flushDenormal(format, value),
                           terms.zero(value.width()));
}

static Term clampToUnit(const Alu &x, Format format, Term value) {
  TermBuilder &terms = x.terms;
  Op maximum = x.mode.clampsNaNToZero(x.generation) ? Op::FMaximumNumber : Op::FMaximum;
  value = terms.floatBinary(maximum, format, value, terms.zero(value.width()));
  return terms.floatBinary(Op::FMinimum, format, value, terms.floatConstant(format, 1));
}

Term Alu::evaluate() {
  Term *sources[] = {&a, &b, &c};
  bool obeysMode = !opcode().has(FlushesByItself);
  for (unsigned index = 0; index < 3 && obeysMode; ++index)
    if (Type type = opcode().sources[index]; type.isFloat() && mode.flushesSources(type.format))
      *sources[index] = terms.flushDenormal(type.format, *sources[index]);
  Term value = opcode().compute(*this);
  Format format = resultType().format;
  if (format == Format::None)
    return value;
  if (obeysMode && mode.flushesResults(format))
    value = terms.flushDenormal(format, value);
  if (instruction.outputScale)
    value = scaleOutput(*this, format, value);
  return instruction.clamp ? clampToUnit(*this, format, value) : value;
}

Term shifted(TermBuilder &terms, Op op, Term value, Term amount) {
  unsigned width = value.width();
  return terms.binary(op, value, terms.zext(terms.trunc(amount, llvm::Log2_32(width)), width));
}

Term bitField(TermBuilder &terms, Term value, Term offset, Term width, bool isSigned) {
  Op right = isSigned ? Op::AShr : Op::LShr;
  Term whole = terms.constant(value.width(), value.width());
  Term excess = terms.sub(whole, terms.binary(Op::UMin, terms.zext(width, value.width()), whole));
  Term top = terms.binary(Op::Shl, shifted(terms, right, value, offset), excess);
  return terms.binary(right, top, excess);
}

Term bitMask(Alu &x) {
  Term one = x.constant(x.resultType().width, 1);
  return shifted(x.terms, Op::Shl, x.terms.sub(shifted(x.terms, Op::Shl, one, x.a), one), x.b);
}

Term findFirst(TermBuilder &terms, Op count, Term value, bool isSigned) {
  if (isSigned)
    value = terms.bitXor(value, terms.sext(terms.bit(value, value.width() - 1), value.width()));
  return terms.select(terms.isNonZero(value), terms.trunc(terms.countBits(count, value), 32),
                      terms.allOnes(32));
}

Term overflowed(TermBuilder &terms, Op op, Term a, Term b, Term result) {
  auto sign = [&](Term value) { return terms.bit(value, value.width() - 1); };
  Term signsDiffer = terms.bitXor(sign(a), sign(b));
  return terms.bitAnd(op == Op::Sub ? signsDiffer : terms.bitNot(signsDiffer),
                      terms.bitXor(sign(a), sign(result)));
}

Term saturate(TermBuilder &terms, Term value, bool isSigned, Type type) {
  Bits highest = lowBits(type.width - type.isSigned);
  if (isSigned)
    value =
        terms.binary(Op::SMax, value, terms.constant(value.width(), type.isSigned ? ~highest : 0));
  value =
      terms.binary(isSigned ? Op::SMin : Op::UMin, value, terms.constant(value.width(), highest));
  return terms.trunc(value, type.width);
}

static Term addOrSubtract(Alu &x, Op op) {
  TermBuilder &terms = x.terms;
  unsigned width = x.a.width();
  if (x.opcode().has(WritesCarry))
    x.carryOut =
        op == Op::Add ? terms.carry(x.a, x.b, x.carryIn) : terms.borrow(x.a, x.b, x.carryIn);
  if (x.instruction.clamp)
    width += 2;
  Term result = terms.binary(op, terms.extend(x.a, width, x.isSigned()),
                             terms.extend(x.b, width, x.isSigned()));
  if (!x.carryIn.isFalse())
    result = terms.binary(op, result, terms.zext(x.carryIn, width));
  return x.instruction.clamp ? saturate(terms, result, /*isSigned=*/true, x.resultType()) : result;
}

Term addition(Alu &x) { return addOrSubtract(x, Op::Add); }
Term subtraction(Alu &x) { return addOrSubtract(x, Op::Sub); }
Term multiplyHigh(Alu &x) { return x.terms.mulHigh(x.a, x.b, x.isSigned()); }

Term comparison(Alu &x) {
  auto predicate = static_cast<FloatPredicate>(x.opcode().variant);
  if (x.sourceType().isFloat())
    return x.terms.compare(predicate, x.sourceType().format, x.a, x.b);
  if (predicate == FloatPredicate::False || predicate == FloatPredicate::True)
    return Term::boolean(predicate == FloatPredicate::True);
  using enum IntPredicate;
  constexpr IntPredicate unsignedOnes[] = {Eq, UGt, UGe, ULt, ULe, Ne};
  constexpr IntPredicate signedOnes[] = {Eq, SGt, SGe, SLt, SLe, Ne};
  unsigned index = x.opcode().variant - 1;
  return x.terms.compare(x.isSigned() ? signedOnes[index] : unsignedOnes[index], x.a, x.b);
}

Term floatSubtraction(Alu &x) { return x.combine(Op::FAdd, x.a, x.terms.fneg(x.b)); }

Term fusedMultiplyAdd(Alu &x) {
  Format format = x.sourceType().format;
  return x.terms.fma(format, x.a, x.b, x.c, x.mode.rounding(format));
}

Term conversion(Alu &x) {
  Type from = x.sourceType(), to = x.resultType();
  if (!to.isFloat())
    return x.terms.floatToInt(from.format, x.a, to.isSigned, to.width);
  Rounding rounding = x.mode.rounding(to.format);
  return from.isFloat() ? x.terms.convert(from.format, to.format, x.a, rounding)
                        : x.terms.intToFloat(x.a, from.isSigned, to.format, rounding);
}

} // namespace lanecheck::amdgcn
