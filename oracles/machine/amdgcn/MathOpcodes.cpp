// The approximate instructions, `frexp`, and the helpers of division.
//
// The manuals' account of `v_div_scale` and `v_div_fmas` contradicts itself, so their results are
// unknown values. `v_div_fixup` gives the exact quotient if its operand is the sequence that they
// are made for, step for step.
#include "oracles/machine/amdgcn/Arithmetic.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/VectorUnit.h"
#include "oracles/machine/amdgcn/Wavefront.h"
#include "oracles/terms/Exponents.h"

using namespace llvm;

namespace lanecheck::amdgcn {

/// Those of f32 flush denormals whatever the mode.
static Term approximate(const Alu &x, MathFunction function, Format format, Term a) {
  bool isSingle = format == Format::F32;
  if (isSingle || x.mode.flushesSources(format))
    a = x.terms.flushDenormal(format, a);
  Term result = x.terms.elementary({function}, format, a);
  return isSingle || x.mode.flushesResults(format) ? x.terms.flushDenormal(format, result) : result;
}

template <MathFunction function>
static Term approximation(Alu &x) {
  return approximate(x, function, x.sourceType().format, x.a);
}

static Term mantissa(Alu &x) { return mantissaOf(x.terms, x.sourceType().format, x.a); }
static Term exponent(Alu &x) {
  return x.terms.trunc(exponentOf(x.terms, x.sourceType().format, x.a), x.resultType().width);
}

namespace {

enum class Helper : uint8_t { Scale, ScaleFlag, ScaledFma };

/// The same for the same operands, in all waves. `flushes` is what the mode says.
Term resultOf(const Alu &x, Helper helper, bool flushes, std::array<Term, 4> operands) {
  auto [a, b, c, flag] = operands;
  Term &result = x.wave->workgroup.divisionSteps[{2 * to_underlying(helper) + flushes, a, b, c,
                                                  flag ? flag : Term::boolean(false)}];
  if (!result)
    result = x.terms.variable(VariableKind::Unknown, helper == Helper::ScaleFlag ? 1 : a.width(),
                              "a step of a division that is not the known sequence");
  return result;
}

} // namespace

static Term scaleForDivision(Alu &x) {
  bool flushes = x.mode.flushesSources(x.sourceType().format);
  x.carryOut = resultOf(x, Helper::ScaleFlag, flushes, {x.a, x.b, x.c});
  return resultOf(x, Helper::Scale, flushes, {x.a, x.b, x.c});
}

static Term scaledFma(Alu &x) {
  Format format = x.sourceType().format;
  Conditions &conditions = x.wave->conditions;
  if (x.mode.rounding(format) != Rounding::NearestEven)
    undecided("a division in another rounding mode is not modelled, at line " +
              Twine(x.instruction.line));
  // A lane's bit of a mask is set only while the lane is active.
  Term flag = x.carryIn;
  if (flag.op() == Op::And && flag.operands().size() == 2)
    for (unsigned index : {0, 1})
      if (conditions.implies(conditions.formulaOf(x.wave->isActive(x.lane)),
                             conditions.formulaOf(x.carryIn.operand(index))))
        flag = x.carryIn.operand(1 - index);
  return resultOf(x, Helper::ScaledFma, x.mode.flushesResults(format), {x.a, x.b, x.c, flag});
}

/// Newton-Raphson steps on the scaled operands, with denormals kept. A helper may have flushed
/// only if the quotient is flushed anyway.
static bool isScaledQuotient(const Alu &x, Term quotient, Term divisor, Term dividend) {
  TermBuilder &terms = x.terms;
  Format format = x.sourceType().format;
  auto fma = [&](Term a, Term b, Term c) { return terms.fma(format, a, b, c); };
  for (unsigned modes = 0; modes < 8; ++modes) {
    if (((modes & 3) && !x.mode.flushesSources(format)) ||
        ((modes & 4) && !x.mode.flushesResults(format)))
      continue;
    Term d = resultOf(x, Helper::Scale, modes & 1, {divisor, divisor, dividend});
    Term n = resultOf(x, Helper::Scale, modes & 2, {dividend, divisor, dividend});
    Term flag = resultOf(x, Helper::ScaleFlag, modes & 2, {dividend, divisor, dividend});
    Term r = approximate(x, MathFunction::Reciprocal, format, d), minusD = terms.fneg(d);
    for (unsigned step = 0; step < (format == Format::F64 ? 2 : 1); ++step)
      r = fma(fma(minusD, r, terms.floatConstant(format, 1)), r, r);
    Term q = terms.floatBinary(Op::FMul, format, n, r);
    if (format == Format::F32)
      q = fma(fma(minusD, q, n), r, q);
    if (quotient == resultOf(x, Helper::ScaledFma, modes & 4, {fma(minusD, q, n), r, q, flag}))
      return true;
  }
  return false;
}

/// Halves are divided in f32, by fused or by unfused steps.
static bool isWideQuotient(const Alu &x, Term quotient, Term divisor, Term dividend) {
  constexpr Format wide = Format::F32;
  TermBuilder &terms = x.terms;
  auto flush = [&](Term a) { return terms.flushDenormal(wide, a); };
  auto in = [&](Term a) { return x.mode.flushesSources(wide) ? flush(a) : a; };
  auto out = [&](Term a) { return x.mode.flushesResults(wide) ? flush(a) : a; };
  auto step = [&](Op op, Term a, Term b) { return out(terms.floatBinary(op, wide, in(a), in(b))); };
  auto widen = [&](Term a) { return terms.convert(Format::F16, wide, a); };
  Term d = out(widen(divisor)), n = out(widen(dividend));
  Term r = approximate(x, MathFunction::Reciprocal, wide, d);
  enum Steps : uint8_t { Mixed, Fused, Unfused };
  return any_of(std::array{Mixed, Fused, Unfused}, [&](Steps steps) {
    auto mad = [&](Term a, Term b, Term c) {
      if (steps != Unfused)
        return out(terms.fma(wide, in(a), in(b), in(c)));
      Term product = flush(terms.floatBinary(Op::FMul, wide, flush(in(a)), flush(in(b))));
      return out(flush(terms.floatBinary(Op::FAdd, wide, product, flush(in(c)))));
    };
    auto remainder = [&](Term q) {
      return steps == Mixed ? mad(widen(terms.fneg(divisor)), q, widen(dividend))
                            : mad(terms.fneg(d), q, n);
    };
    Term q = step(Op::FMul, n, r);
    q = mad(remainder(q), r, q);
    Term correction = terms.bitAnd(step(Op::FMul, remainder(q), r), terms.constant(32, 0xff800000));
    return quotient == terms.convert(wide, Format::F16, in(step(Op::FAdd, correction, q)));
  });
}

static Term fixUpDivision(Alu &x) {
  TermBuilder &terms = x.terms;
  Format format = x.sourceType().format;
  if (!(format == Format::F16 ? isWideQuotient : isScaledQuotient)(x, x.a, x.b, x.c))
    return terms.variable(VariableKind::Unknown, x.a.width(),
                          "the division at line " + Twine(x.instruction.line) +
                              ", whose steps are not the known sequence");
  x.wave->run.assumptions.insert("the usual sequence that ends in `v_div_fixup` divides exactly");
  auto read = [&](Term a) {
    return x.mode.flushesSources(format) ? terms.flushDenormal(format, a) : a;
  };
  Term quotient = x.combine(Op::FDiv, read(x.c), read(x.b));
  return x.mode.flushesResults(format) ? terms.flushDenormal(format, quotient) : quotient;
}

template <MathFunction function>
static void addApproximation(OpcodeTable &table, StringRef name, bool hasDouble) {
  for (Type t : {f16, f32, f64}) {
    if (t.width < 64 || hasDouble)
      table.add("v_" + name + "_%", row(t, {t}, approximation<function>, FlushesByItself), t);
    if (t.width < 64)
      table.add("v_s_" + name + "_%",
                {bindUniformVector,
                 executeUniformVector,
                 t,
                 {t},
                 approximation<function>,
                 FlushesByItself},
                t);
  }
}

void addMathOpcodes(OpcodeTable &table) {
  addApproximation<MathFunction::Reciprocal>(table, "rcp", /*hasDouble=*/true);
  addApproximation<MathFunction::Rsqrt>(table, "rsq", /*hasDouble=*/true);
  addApproximation<MathFunction::Sqrt>(table, "sqrt", /*hasDouble=*/true);
  addApproximation<MathFunction::Exp2>(table, "exp", /*hasDouble=*/false);
  addApproximation<MathFunction::Log2>(table, "log", /*hasDouble=*/false);
  for (Type t : {f16, f32, f64}) {
    table.add("v_frexp_mant_%", unary(t, mantissa), t);
    table.add(t.width == 16 ? "v_frexp_exp_i16_%" : "v_frexp_exp_i32_%",
              row(t.width == 16 ? i16 : i32, {t}, exponent), t);
    table.add("v_div_fixup_%", threeOf(t, fixUpDivision, FlushesByItself), t);
  }
  for (Type t : {f32, f64}) {
    table.add("v_div_scale_%", threeOf(t, scaleForDivision, FlushesByItself | WritesCarry), t);
    table.add("v_div_fmas_%", threeOf(t, scaledFma, FlushesByItself | ReadsCarry | UsesLane), t);
  }
}

} // namespace lanecheck::amdgcn
