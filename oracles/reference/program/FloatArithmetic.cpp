// What one float op gives, and what its flags promise. Chains of ops are in FloatChains.cpp.
#include "oracles/reference/program/Arithmetic.h"
#include "oracles/reference/program/Expansions.h"
#include "oracles/terms/Exponents.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include <cmath>

using llvm::ArrayRef;

namespace lanecheck::reference {

bool isUnit(TermBuilder &terms, Format format, Term a) {
  return a.isConstant() && terms.fabs(a) == terms.floatConstant(format, 1);
}

bool isNeutral(TermBuilder &terms, Meaning meaning, Format format, Term operand) {
  auto is = [&](double value) { return operand == terms.floatConstant(format, value); };
  if (!operand.isConstant())
    return false;
  if (meaning.step == Op::FAdd)
    return is(-0.0) || (is(0) && meaning.has(NoSignedZeros));
  if (meaning.step == Op::FMul)
    return is(1);
  bool passesNaN = meaning.step == Op::FMinimum || meaning.step == Op::FMaximum;
  if (terms.isNaN(format, operand) == Term::boolean(true))
    return !passesNaN;
  return is(isFloatMin(meaning.step) ? INFINITY : -INFINITY) && (passesNaN || meaning.has(NoNaNs));
}

Term Arithmetic::breaksPromise(uint32_t flags, Format format, Term a) {
  Term isBroken = flags & NoNaNs ? terms.isNaN(format, a) : Term::boolean(false);
  if (!(flags & NoInfinities))
    return isBroken;
  // Unlike a test of the bits, a comparison stays exact for a NaN whose bits are open.
  for (double infinity : {INFINITY, -INFINITY})
    isBroken = either(isBroken, terms.compare(FloatPredicate::OEq, format, a,
                                              terms.floatConstant(format, infinity)));
  return isBroken;
}

Register Arithmetic::relax(uint32_t flags, Format format, Register a) {
  if (format == Format::None)
    return a;
  a.poison = either(a.poison, breaksPromise(flags, format, a.bits));
  if (flags & NoSignedZeros)
    a.bits = terms.anyZeroSign(format, a.bits);
  return a;
}

Term Arithmetic::fitsInteger(const Instruction &conversion, Term a) {
  Format format = conversion.operandType.format;
  bool isSigned = conversion.has(Signed);
  double end = std::ldexp(1, conversion.type.width - isSigned);
  Term whole = terms.roundToIntegral(format, a, Rounding::TowardZero);
  // A bound that the format cannot hold becomes an infinity, which itself does not fit.
  Term lowest = terms.floatConstant(format, isSigned ? -end : 0);
  bool isFinite = magnitudeOf(format, lowest.value()) != infinityBits(format);
  return terms.bitAnd(
      terms.compare(isFinite ? FloatPredicate::OGe : FloatPredicate::OGt, format, whole, lowest),
      terms.compare(FloatPredicate::OLt, format, whole, terms.floatConstant(format, end)));
}

Term Arithmetic::floatStep(const Instruction &instruction, ArrayRef<Term> operands) {
  Format from = instruction.operandType.format, to = instruction.type.format;
  Term a = operands[0];
  auto rounding = static_cast<Rounding>(instruction.number);
  switch (instruction.opcode) {
  case Opcode::CompareFloat:
    return terms.compare(static_cast<FloatPredicate>(instruction.number), from, a, operands[1]);
  case Opcode::FloatAbsolute:
    return terms.fabs(a);
  case Opcode::CopySign: {
    Term sign = instruction.has(NoSignedZeros) ? terms.anyZeroSign(from, operands[1]) : operands[1];
    return terms.insert(a, a.width() - 1, isNegative(sign));
  }
  case Opcode::FloatDivide: {
    Term b = instruction.has(NoSignedZeros) ? terms.anyZeroSign(from, operands[1]) : operands[1];
    Term quotient = terms.floatBinary(Op::FDiv, from, a, b);
    if (!instruction.has(Reciprocal))
      return quotient;
    Term reciprocal = terms.floatBinary(Op::FDiv, from, terms.floatConstant(from, 1), b);
    return terms.oneOf({quotient, terms.floatBinary(Op::FMul, from, a, reciprocal)});
  }
  case Opcode::SquareRoot:
    return terms.squareRoot(from, a);
  case Opcode::MathCall:
    return terms.elementary({static_cast<MathFunction>(instruction.number), Provider::Library},
                            from, a);
  case Opcode::Approximation:
    return terms.elementary(Elementary::numbered(instruction.number), from, operands);
  case Opcode::FusedMultiplyAdd:
    return terms.fma(from, a, operands[1], operands[2]);
  case Opcode::ScaleByPowerOfTwo:
    return scaleByPowerOfTwo(terms, from, a,
                             terms.sext(operands[1], std::max(operands[1].width(), 32U)));
  case Opcode::Mantissa:
    return mantissaOf(terms, from, a);
  case Opcode::Exponent:
    return terms.sext(exponentOf(terms, from, a), instruction.type.width);
  case Opcode::Canonicalize:
    return terms.quiet(from, a);
  case Opcode::RoundToIntegral:
    return terms.roundToIntegral(from, a, rounding);
  case Opcode::ConvertFloat:
    return terms.convert(from, to, a, rounding);
  case Opcode::IntToFloat:
    return terms.intToFloat(a, instruction.has(Signed), to);
  case Opcode::FloatToInt:
    return terms.floatToInt(from, a, instruction.has(Signed), instruction.type.width);
  case Opcode::IsInClass:
    return terms.isInClass(from, a, instruction.number);
  default:
    llvm_unreachable("not a float opcode");
  }
}

/// The one operand of a float op that is an integer.
static bool isExponent(const Instruction &instruction, size_t operand) {
  return instruction.opcode == Opcode::ScaleByPowerOfTwo && operand == 1;
}

Term Arithmetic::floatStepInMode(const Instruction &instruction, ArrayRef<Term> operands) {
  Format from = instruction.operandType.format, to = instruction.type.format;
  Flushing::Inputs inputs = denormals.ofOperands(instruction, operands).inputs;
  bool mayFlushResult = denormals.of(to).mayFlushResult;
  llvm::SmallVector<Term, 4> readings;
  auto addReadings = [&](ArrayRef<Term> read) {
    Term result = floatStep(instruction, read);
    readings.append({mayFlushResult ? terms.flushDenormal(to, result) : result, result});
  };
  if (inputs != Flushing::Inputs::Kept)
    addReadings(llvm::map_to_vector(operands, [&](const Term &x) {
      return isExponent(instruction, &x - operands.data()) ? x : terms.flushDenormal(from, x);
    }));
  if (inputs != Flushing::Inputs::Flushed)
    addReadings(operands);
  // Chips that flush neither are commoner than those that flush results alone.
  if (inputs == Flushing::Inputs::Either)
    std::swap(readings[2], readings[3]);
  return terms.oneOf(readings);
}

Register Arithmetic::evaluateFloat(const Instruction &instruction, ArrayRef<Register> operands) {
  Format from = instruction.operandType.format, to = instruction.type.format;
  Opcode opcode = instruction.opcode;
  uint32_t flags = instruction.flags;
  hasNegated |= opcode == Opcode::FloatNegate ||
                (opcode == Opcode::FloatDivide && isUnit(terms, to, operands[1].bits)) ||
                (opcode == Opcode::FloatSubtract && operands[0].bits.isConstant() &&
                 !magnitudeOf(to, operands[0].bits.value()));
  if (opcode == Opcode::FloatNegate)
    return relax(flags, to, negate(operands[0]));
  if (opcode == Opcode::FloatSubtract)
    return combineFloats(
        combining(Op::FAdd, flags | (flags & Reassociate ? Origin::hasSubtraction : 0)), to,
        {operands[0], negate(operands[1])});
  // An fma with a factor of one or nothing to add is a plain step, and can be fused again.
  auto isOneStep = [&] {
    return isUnit(terms, to, operands[0].bits) || isUnit(terms, to, operands[1].bits) ||
           isNeutral(terms, combining(Op::FAdd, flags), to, operands[2].bits);
  };
  if (opcode == Opcode::MultiplyAdd ||
      (opcode == Opcode::FusedMultiplyAdd &&
       (instruction.has(Reassociate) || (instruction.has(Contract) && isOneStep())))) {
    Register product =
        combineFloats(combining(Op::FMul, flags | Contract), to, operands.take_front(2));
    return combineFloats(combining(Op::FAdd, flags | Contract), to, {product, operands[2]});
  }

  llvm::SmallVector<Term, 3> bits;
  Term poison = poisonOf(operands);
  for (const Register &operand : operands) {
    bits.push_back(operand.bits);
    if (from != Format::None && !isExponent(instruction, bits.size() - 1))
      poison = either(poison, breaksPromise(flags, from, operand.bits));
  }
  if (opcode == Opcode::FloatToInt && !instruction.has(Saturating))
    poison = either(poison, terms.bitNot(fitsInteger(instruction, bits[0])));
  if (instruction.has(NonNegative))
    poison = either(poison, isNegative(bits[0]));

  bool readsOnlyBits =
      opcode == Opcode::FloatAbsolute || opcode == Opcode::CopySign || opcode == Opcode::IsInClass;
  Term result = readsOnlyBits ? floatStep(instruction, bits) : floatStepInMode(instruction, bits);
  if (opcode >= Opcode::FloatDivide && opcode <= Opcode::MathCall)
    result = withExpansions(instruction, operands, result);
  if (opcode == Opcode::Approximation && run.launch.target.isAmd())
    result = amdInstruction(terms, Elementary::numbered(instruction.number).function, to, bits[0],
                            denormals.of(to).isAny());
  else if (opcode == Opcode::Approximation && instruction.has(MayBeFolded))
    result = terms.expansions(to, result, Accuracy::Open);
  Register relaxed = relax(flags, to, {{result, poison}});
  relaxed.origin = originOfStep(instruction, operands, result);
  return relaxed;
}

} // namespace lanecheck::reference
