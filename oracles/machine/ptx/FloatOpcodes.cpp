// Float arithmetic, and conversions from and to floats.
#include "oracles/machine/ptx/Semantics.h"

namespace lanecheck::ptx {
namespace {

Format formatOf(const Sources &in) { return in.form.type.format; }

/// A source after `.ftz`. The narrow sources of a mixed-precision instruction are widened.
Term operand(const Sources &in, Term value) {
  if (value.width() < in.form.type.elementWidth)
    value = in.terms.convert(in.form.sourceType.format, formatOf(in), value);
  return flushed(in.terms, in.form, formatOf(in), value);
}

/// Applies `.sat` and `.relu`.
Term clamped(const Sources &in, Term value) {
  TermBuilder &terms = in.terms;
  Format format = formatOf(in);
  Term zero = terms.zero(value.width());
  if (in.form.has(Modifier::Relu))
    return terms.floatBinary(Op::FMaximum, format, value, zero);
  if (!in.form.has(Modifier::Sat))
    return value;
  return terms.floatBinary(Op::FMinimumNumber, format,
                           terms.floatBinary(Op::FMaximumNumber, format, value, zero),
                           terms.floatConstant(format, 1));
}

Term result(const Sources &in, Term value) {
  return clamped(in, flushed(in.terms, in.form, formatOf(in), value));
}

template <Op Operation>
Term arithmetic(const Sources &in) {
  return result(in, in.terms.floatBinary(Operation, formatOf(in), operand(in, in.a),
                                         operand(in, in.b), in.form.rounding));
}

Term subtract(const Sources &in) {
  return result(
      in, in.terms.fsub(formatOf(in), operand(in, in.a), operand(in, in.b), in.form.rounding));
}

Term reciprocal(const Sources &in) {
  return arithmetic<Op::FDiv>({in.terms, in.form, in.terms.floatConstant(formatOf(in), 1), in.a});
}

// These two give an unspecified NaN for a NaN, not the operand with another sign.
Term negate(const Sources &in) {
  return in.terms.quiet(formatOf(in), in.terms.fneg(operand(in, in.a)));
}
Term absolute(const Sources &in) {
  return in.terms.quiet(formatOf(in), in.terms.fabs(operand(in, in.a)));
}

Term withSign(TermBuilder &terms, Term magnitude, Term sign) {
  unsigned top = magnitude.width() - 1;
  return terms.insert(magnitude, top, terms.bit(sign, top));
}

Term copySign(const Sources &in) { return withSign(in.terms, in.b, in.a); }

template <Op (*Choose)(const Form &)>
Term extremum(const Sources &in) {
  TermBuilder &terms = in.terms;
  auto prepare = [&](Term value) {
    return operand(in, in.form.has(Modifier::Abs) ? terms.fabs(value) : value);
  };
  Op op = Choose(in.form);
  Term chosen = terms.floatBinary(op, formatOf(in), prepare(in.a), prepare(in.b));
  if (in.c)
    chosen = terms.floatBinary(op, formatOf(in), chosen, prepare(in.c));
  if (in.form.has(Modifier::XorSign))
    chosen = terms.quiet(formatOf(in), withSign(terms, chosen, terms.bitXor(in.a, in.b)));
  return chosen;
}

Term squareRoot(const Sources &in) {
  return in.terms.squareRoot(formatOf(in), operand(in, in.a), in.form.rounding);
}

template <MathFunction Function, Provider Which = Provider::Instruction>
Term approximate(const Sources &in) {
  llvm::SmallVector<Term, 2> operands = {operand(in, in.a)};
  if (in.b)
    operands.push_back(operand(in, in.b));
  return result(in, in.terms.elementary({Function, Which}, formatOf(in), operands));
}

/// In a conversion, `.ftz` touches only f32.
Term flushedSingle(const Sources &in, Format format, Term value) {
  return format == Format::F32 ? flushed(in.terms, in.form, format, value) : value;
}

Term convertFloat(const Sources &in) {
  TermBuilder &terms = in.terms;
  Format from = in.form.sourceType.format, to = formatOf(in);
  Term value = flushedSingle(in, from, in.a);
  if (in.form.has(Modifier::Integral))
    value = terms.roundToIntegral(from, value, in.form.rounding);
  value = from == to ? terms.quiet(to, value) : terms.convert(from, to, value, in.form.rounding);
  return clamped(in, flushedSingle(in, to, value));
}

/// The first source goes to the upper half.
Term convertPair(const Sources &in) {
  return in.terms.concat({convertFloat({in.terms, in.form, in.b}), convertFloat(in)});
}

Term fromInteger(const Sources &in) {
  return clamped(
      in, in.terms.intToFloat(in.a, in.form.sourceType.isSigned(), formatOf(in), in.form.rounding));
}

Term toInteger(const Sources &in) {
  TermBuilder &terms = in.terms;
  Format from = in.form.sourceType.format;
  unsigned width = in.form.type.width();
  Term value = terms.floatToInt(from, flushedSingle(in, from, in.a), in.form.type.isSigned(), width,
                                in.form.rounding);
  if (from != Format::F64 && width != 64)
    return value;
  return terms.select(terms.isNaN(from, in.a), terms.constant(width, signBit(width)), value);
}

// Forms that ptxas takes are left out where an H100 does not do what their suffixes say: see
// "Where an H100 differs" in docs/ptx.md.
constexpr Opcode opcodes[] = {
    {"add $round? ftz? sat? $float|$float2", "ttt", arithmetic<Op::FAdd>},
    {"sub $round? ftz? sat? $float|$float2", "ttt", subtract},
    {"mul $round? ftz? sat? $float|$float2", "ttt", arithmetic<Op::FMul>},
    {"fma $round ftz? sat? f32|f64|f32x2", "tttt", fusedMultiplyAdd},
    {"fma rn ftz? sat|relu? $half", "tttt", fusedMultiplyAdd},
    {"mad $round ftz? sat? f32|f64", "tttt", fusedMultiplyAdd},
    {"add $round? sat? f32 f16|bf16", "tst", arithmetic<Op::FAdd>},
    {"sub $round? sat? f32 f16|bf16", "tst", subtract},
    {"fma $round sat? f32 f16|bf16", "tsst", fusedMultiplyAdd},
    {"div $round f32|f64", "ttt", arithmetic<Op::FDiv>},
    {"div rn|rz ftz f32", "ttt", arithmetic<Op::FDiv>},
    {"rcp $round f32|f64", "tt", reciprocal},
    {"rcp $round ftz f32", "tt", reciprocal},
    {"neg ftz? $float|f16x2|bf16x2", "tt", negate},
    {"abs ftz? $float|f16x2|bf16x2", "tt", absolute},
    {"copysign f32|f64", "ttt", copySign},

    {"min ftz? NaN? abs? f32", "ttt?t", extremum<minimumOp>},
    {"max ftz? NaN? abs? f32", "ttt?t", extremum<maximumOp>},
    {"min ftz? NaN? $float|f16x2|bf16x2", "ttt", extremum<minimumOp>},
    {"max ftz? NaN? $float|f16x2|bf16x2", "ttt", extremum<maximumOp>},
    {"min ftz? NaN? xorsign abs $float|f16x2|bf16x2", "ttt", extremum<minimumOp>},
    {"max ftz? NaN? xorsign abs $float|f16x2|bf16x2", "ttt", extremum<maximumOp>},

    {"sqrt $round ftz? f32|f64", "tt", squareRoot},
    {"div approx ftz? f32", "ttt", approximate<MathFunction::Divide>},
    {"div full ftz? f32", "ttt", approximate<MathFunction::Divide, Provider::OtherInstruction>},
    {"rcp approx ftz? f32", "tt", approximate<MathFunction::Reciprocal>},
    {"rcp approx ftz f64", "tt", approximate<MathFunction::Reciprocal, Provider::OtherInstruction>},
    {"sqrt approx ftz? f32", "tt", approximate<MathFunction::Sqrt>},
    {"rsqrt approx ftz f64", "tt", approximate<MathFunction::Rsqrt, Provider::OtherInstruction>},
    {"rsqrt approx ftz? f32|f64", "tt", approximate<MathFunction::Rsqrt>},
    {"ex2 approx ftz? f32|$half", "tt", approximate<MathFunction::Exp2>},
    {"lg2 approx ftz? f32", "tt", approximate<MathFunction::Log2>},
    {"sin approx ftz? f32", "tt", approximate<MathFunction::Sin>},
    {"cos approx ftz? f32", "tt", approximate<MathFunction::Cos>},
    {"tanh approx f32|$half", "tt", approximate<MathFunction::Tanh>},

    {"cvt $round|$integral? sat|relu? $float $float", "ts", convertFloat},
    {"cvt rn|rz|$integral? ftz sat|relu? $float $float", "ts", convertFloat},
    {"cvt rm|rp ftz sat? f32 f64", "ts", convertFloat},
    {"cvt rn|rz relu? f16x2|bf16x2 f32", "tss", convertPair},
    {"cvt $round ftz? sat? $float $int|u8|s8", "ts", fromInteger},
    {"cvt $integral ftz? sat? $int|u8|s8 $float", "ts", toInteger},
};

/// The bodies of libdevice's functions in Library.cpp. No chip has these.
constexpr Opcode libraryRows[] = {
    {"__nv_rsqrt f32|f64", "tt", approximate<MathFunction::Rsqrt, Provider::Library>},
    {"__nv_exp f32|f64", "tt", approximate<MathFunction::Exp, Provider::Library>},
    {"__nv_exp2 f32|f64", "tt", approximate<MathFunction::Exp2, Provider::Library>},
    {"__nv_log f32|f64", "tt", approximate<MathFunction::Log, Provider::Library>},
    {"__nv_log2 f32|f64", "tt", approximate<MathFunction::Log2, Provider::Library>},
    {"__nv_sin f32|f64", "tt", approximate<MathFunction::Sin, Provider::Library>},
    {"__nv_cos f32|f64", "tt", approximate<MathFunction::Cos, Provider::Library>},
    {"__nv_tanh f32|f64", "tt", approximate<MathFunction::Tanh, Provider::Library>},
};

} // namespace

llvm::ArrayRef<Opcode> libraryOpcodes() { return libraryRows; }

Term fusedMultiplyAdd(const Sources &in) {
  return result(in, in.terms.fma(formatOf(in), operand(in, in.a), operand(in, in.b),
                                 operand(in, in.c), in.form.rounding));
}

llvm::ArrayRef<Opcode> floatOpcodes() { return opcodes; }

} // namespace lanecheck::ptx
