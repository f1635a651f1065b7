// How AMDGPU code may compute a square root, an elementary function or an approximate division.
// Its f32 instructions flush denormals, so most expansions scale their operand first.
#include "oracles/reference/program/Expansions.h"
#include "oracles/terms/Exponents.h"

#include <cmath>
#include <numbers>

namespace lanecheck::reference {
namespace {

using MathFunction::Divide, MathFunction::Sqrt, MathFunction::Rsqrt, MathFunction::Exp,
    MathFunction::Exp2, MathFunction::Log, MathFunction::Log2;
using Results = llvm::SmallVectorImpl<Term>;

constexpr double leastNormal = 0x1p-126;
/// As a class of floats. They are their own square roots.
constexpr unsigned zerosAndInfinity = 0x260;

/// The instructions of one format, in a mode that flushes denormals or keeps them.
struct Unit {
  TermBuilder &terms;
  Format format;
  bool flushes;

  Term flushed(Term x) const { return flushes ? terms.flushDenormal(format, x) : x; }
  Term number(double value) const { return terms.floatConstant(format, value); }
  Term step(Op op, Term x, Term y) const {
    return flushed(terms.floatBinary(op, format, flushed(x), flushed(y)));
  }
  Term mul(Term x, Term y) const { return step(Op::FMul, x, y); }
  Term add(Term x, Term y) const { return step(Op::FAdd, x, y); }
  Term neg(Term x) const { return terms.fneg(x); }
  Term fma(Term x, Term y, Term z) const {
    return flushed(terms.fma(format, flushed(x), flushed(y), flushed(z)));
  }
  Term holds(FloatPredicate predicate, Term x, double bound) const {
    return terms.compare(predicate, format, flushed(x), number(bound));
  }
  Term isBelow(Term x, double bound) const { return holds(FloatPredicate::OLt, x, bound); }
  Term either(Term condition, double ifTrue, double ifFalse) const {
    return terms.select(condition, number(ifTrue), number(ifFalse));
  }
  Term scale(Term x, Term exponent) const {
    return flushed(scaleByPowerOfTwo(terms, format, flushed(x), exponent));
  }
  Term scaleIf(Term condition, Term x, int exponent) const {
    return scale(x, terms.select(condition, terms.constant(32, exponent), terms.zero(32)));
  }
  Term approximate(MathFunction function, Term x) const {
    Unit own{terms, format, flushes || format == Format::F32};
    return own.flushed(terms.elementary({function}, format, own.flushed(x)));
  }
  /// A compiler works out that of a constant.
  Term reciprocal(Term x, bool isFolded) const {
    return isFolded ? step(Op::FDiv, number(1), x) : approximate(MathFunction::Reciprocal, x);
  }
  /// Whether an expansion needs no scaling for it.
  bool isNeverDenormal(Term x) const {
    return flushes || (x.isConstant() && !isDenormal(format, x.value())) ||
           (x.op() == Op::FConvert && x.format() == Format::F16) || x.op() == Op::SignedToFloat ||
           x.op() == Op::UnsignedToFloat;
  }
};

void addSingleDivisions(const MathOp &op, const Unit &unit, bool isFolded, Results &results) {
  TermBuilder &terms = op.terms;
  Term a = op.a, b = op.b;
  bool isUnit = a.isConstant() && terms.fabs(a) == unit.number(1);
  bool mayMultiply = op.has(Reciprocal) || isUnit;
  if (op.has(Approximate) || (op.tolerates(1) && mayMultiply && unit.flushes))
    results.push_back(unit.mul(a, unit.reciprocal(b, isFolded)));
  if (!op.tolerates(1))
    return;
  Term ofMantissa = unit.reciprocal(mantissaOf(terms, op.format, unit.flushed(b)), isFolded);
  Term exponent = exponentOf(terms, op.format, unit.flushed(b));
  if (mayMultiply)
    results.push_back(unit.mul(a, unit.scale(ofMantissa, terms.neg(exponent))));
  if (!op.tolerates(2.5))
    return;
  results.push_back(unit.scale(unit.mul(mantissaOf(terms, op.format, unit.flushed(a)), ofMantissa),
                               terms.sub(exponentOf(terms, op.format, unit.flushed(a)), exponent)));
  if (unit.flushes) {
    Term factor = unit.either(unit.holds(FloatPredicate::OGt, terms.fabs(b), 0x1p96), 0x1p-32, 1);
    results.push_back(
        unit.mul(factor, unit.mul(a, unit.reciprocal(unit.mul(b, factor), isFolded))));
  }
}

void addReciprocalRoots(const MathOp &op, const Unit &unit, Term x, Results &results) {
  if (op.format == Format::F64) {
    // One step of the second order.
    Term y = unit.approximate(Rsqrt, x);
    for (Term kept :
         {x, op.terms.select(op.terms.isInClass(op.format, x, zerosAndInfinity), y, x)}) {
      Term error = unit.fma(unit.mul(kept, unit.neg(y)), y, unit.number(1));
      if (kept != x || op.has(NoInfinities))
        results.push_back(
            unit.fma(unit.mul(error, y), unit.fma(error, unit.number(0.375), unit.number(0.5)), y));
    }
    return;
  }
  if (op.format == Format::F16 || op.has(Approximate) || unit.isNeverDenormal(x))
    results.push_back(unit.approximate(Rsqrt, x));
  if (Term isTiny = unit.isBelow(x, leastNormal); op.format == Format::F32)
    results.push_back(
        unit.scaleIf(isTiny, unit.approximate(Rsqrt, unit.scaleIf(isTiny, x, 24)), 12));
}

void addDivisions(const MathOp &op, const Unit &unit, Results &results) {
  Term a = op.a, b = op.b, one = unit.number(1);
  bool isUnit = a.isConstant() && op.terms.fabs(a) == one;
  bool isHalf = op.format == Format::F16;
  for (bool isFolded : {false, true}) {
    if (isFolded && !b.isConstant())
      break;
    if (op.format == Format::F32) {
      addSingleDivisions(op, unit, isFolded, results);
    } else if (isHalf && (isUnit || op.has(Approximate | Reciprocal))) {
      results.push_back(unit.mul(a, unit.reciprocal(b, isFolded)));
    } else if (!isHalf && op.has(Approximate)) {
      Term r = unit.reciprocal(b, isFolded);
      for (unsigned step = 0; step < 2; ++step)
        r = unit.fma(unit.fma(unit.neg(b), r, one), r, r);
      Term q = unit.mul(a, r);
      results.push_back(unit.fma(unit.fma(unit.neg(b), q, a), r, q));
    }
  }
  if (op.radicand && op.has(Contract | Approximate) &&
      (op.format != Format::F32 || op.tolerates(1)) &&
      (isUnit || op.has(Approximate | Reciprocal))) {
    llvm::SmallVector<Term, 2> roots;
    addReciprocalRoots(op, unit, op.radicand, roots);
    for (Term root : roots)
      results.push_back(unit.mul(a, root));
  }
}

/// Goldschmidt's steps from the reciprocal root.
Term refinedRoot(const Unit &unit, Term x) {
  Term y = unit.approximate(Rsqrt, x), half = unit.number(0.5);
  Term g = unit.mul(x, y), h = unit.mul(y, half), r = unit.fma(unit.neg(h), g, half);
  g = unit.fma(g, r, g);
  h = unit.fma(h, r, h);
  for (unsigned step = 0; step < (unit.format == Format::F64 ? 2 : 1); ++step)
    g = unit.fma(unit.fma(unit.neg(g), g, x), h, g);
  return g;
}

/// The approximate root, or the neighbour that its remainder asks for.
Term correctedRoot(const Unit &unit, Term x) {
  TermBuilder &terms = unit.terms;
  Term root = unit.approximate(Sqrt, x), below = terms.add(root, terms.allOnes(32)),
       above = terms.add(root, terms.constant(32, 1));
  auto remainder = [&](Term other) { return unit.fma(unit.neg(other), root, x); };
  return terms.select(
      unit.holds(FloatPredicate::OGt, remainder(above), 0), above,
      terms.select(unit.holds(FloatPredicate::OLe, remainder(below), 0), below, root));
}

void addRoots(const MathOp &op, const Unit &unit, Results &results) {
  TermBuilder &terms = op.terms;
  Term x = op.a;
  auto unlessSpecial = [&](Term scaled, Term root) {
    return terms.select(terms.isInClass(op.format, scaled, zerosAndInfinity), scaled, root);
  };
  if (op.format == Format::F64) {
    Term isTiny = unit.isBelow(x, 0x1p-767), scaled = unit.scaleIf(isTiny, x, 256);
    results.push_back(unlessSpecial(scaled, unit.scaleIf(isTiny, refinedRoot(unit, scaled), -128)));
    return;
  }
  if (op.format == Format::F16 || op.has(Approximate) ||
      (op.tolerates(1) && unit.isNeverDenormal(x)))
    results.push_back(unit.approximate(Sqrt, x));
  if (op.format == Format::F16)
    return;
  if (Term isTiny = unit.isBelow(x, leastNormal); op.tolerates(2))
    results.push_back(
        unit.scaleIf(isTiny, unit.approximate(Sqrt, unit.scaleIf(isTiny, x, 32)), -16));
  Term isTiny = unit.isBelow(x, 0x1p-96);
  Term scaled = terms.select(isTiny, unit.mul(x, unit.number(0x1p32)), x);
  auto addExact = [&](Term root) {
    results.push_back(
        unlessSpecial(scaled, terms.select(isTiny, unit.mul(root, unit.number(0x1p-16)), root)));
  };
  if (!unit.flushes)
    addExact(correctedRoot(unit, scaled));
  if (unit.isNeverDenormal(x))
    addExact(refinedRoot(unit, scaled));
}

void addPowersOfTwo(const MathOp &op, const Unit &unit, Results &results) {
  if (op.format == Format::F16 || unit.isNeverDenormal(op.a) || op.has(Approximate))
    results.push_back(unit.approximate(Exp2, op.a));
  if (Term isLow = unit.isBelow(op.a, -126); op.format == Format::F32)
    results.push_back(unit.scaleIf(
        isLow, unit.approximate(Exp2, unit.add(op.a, unit.either(isLow, 64, 0))), -64));
}

void addExponentials(const MathOp &op, const Unit &unit, Results &results) {
  TermBuilder &terms = op.terms;
  Term x = op.a;
  auto simple = [](const Unit &in, Term a) {
    return in.approximate(Exp2, in.mul(a, in.number(std::numbers::log2e)));
  };
  if (op.has(Approximate))
    results.push_back(simple(unit, x));
  if (op.format == Format::F16) {
    for (bool flushes : {false, true})
      results.push_back(
          terms.convert(Format::F32, op.format,
                        simple({terms, Format::F32, flushes},
                               terms.convert(op.format, Format::F32, unit.flushed(x)))));
    return;
  }
  if (op.has(Approximate)) {
    Term isLow = unit.isBelow(x, -0x1.5d58a0p6);
    Term power = simple(unit, terms.select(isLow, unit.add(x, unit.number(64)), x));
    results.push_back(terms.select(isLow, unit.mul(power, unit.number(0x1.969d48p-93)), power));
    // Triton's: `exp2` of the product, which may be fused into the scaling.
    Term log2e = unit.number(std::numbers::log2e), product = unit.mul(x, log2e);
    Term isTiny = unit.isBelow(product, -126), shift = unit.either(isTiny, 64, 0);
    for (Term exponent : {unit.add(product, shift), unit.fma(x, log2e, shift)})
      results.push_back(unit.scaleIf(isTiny, unit.approximate(Exp2, exponent), -64));
  }
  // x * log2(e) in two parts, of which the whole number goes to the exponent.
  Term factor = unit.number(std::numbers::log2e), high = unit.mul(x, factor);
  Term low = unit.fma(x, unit.number(0x1.4ae0bep-26), unit.fma(x, factor, unit.neg(high)));
  Term whole = unit.flushed(terms.roundToIntegral(op.format, high, Rounding::NearestEven));
  Term power = unit.scale(unit.approximate(Exp2, unit.add(unit.add(high, unit.neg(whole)), low)),
                          terms.floatToInt(op.format, whole, /*isSigned=*/true, 32));
  power = terms.select(unit.isBelow(x, -0x1.9d1da0p6), unit.number(0), power);
  if (op.has(NoInfinities))
    results.push_back(power);
  results.push_back(
      terms.select(unit.holds(FloatPredicate::OGt, x, 0x1.62e430p6), unit.number(INFINITY), power));
}

void addLogarithms(const MathOp &op, const Unit &unit, Results &results) {
  TermBuilder &terms = op.terms;
  Term ln2 = unit.number(std::numbers::ln2);
  for (bool scales : {false, true}) {
    bool isHalf = op.format == Format::F16;
    if (scales ? isHalf || unit.flushes : !isHalf && !unit.isNeverDenormal(op.a))
      continue;
    Term isTiny = unit.isBelow(op.a, leastNormal);
    Term y = unit.approximate(Log2, scales ? unit.scaleIf(isTiny, op.a, 32) : op.a);
    auto addLess = [&](Term result, double excess) {
      results.push_back(scales ? unit.add(result, unit.neg(unit.either(isTiny, excess, 0)))
                               : result);
    };
    if (op.function == Log2) {
      addLess(y, 32);
      continue;
    }
    if (isHalf || op.has(Approximate))
      results.push_back(scales ? unit.fma(y, ln2, unit.either(isTiny, -32 * std::numbers::ln2, 0))
                               : unit.mul(y, ln2));
    if (isHalf)
      continue;
    // ln(2) in two parts.
    Term factor = unit.number(0x1.62e42ep-1), high = unit.mul(y, factor);
    Term product = unit.add(
        high, unit.fma(y, unit.number(0x1.efa39ep-25), unit.fma(y, factor, unit.neg(high))));
    if (op.has(NoNaNs) && op.has(NoInfinities))
      addLess(product, 32 * std::numbers::ln2);
    addLess(terms.select(unit.isBelow(terms.fabs(y), INFINITY), product, y),
            32 * std::numbers::ln2);
  }
}

/// Returns what is then taken for granted.
llvm::StringRef addResults(const MathOp &op, const Unit &unit, Results &results) {
  if (op.function == Divide) {
    addDivisions(op, unit, results);
    return "a division that need not be exact, a reciprocal in f16 or a contracted 1 / sqrt may "
           "use v_rcp or v_rsq as "
           "LLVM does";
  }
  if (op.function == Sqrt) {
    addRoots(op, unit, results);
    return "LLVM's expansions of sqrt by v_sqrt or v_rsq are as accurate as the source asks";
  }
  if (op.format == Format::F64 && op.function != Rsqrt)
    return "";
  switch (op.function) {
  case Rsqrt:
    addReciprocalRoots(op, unit, op.a, results);
    return "rsqrt may be v_rsq";
  case Exp:
    addExponentials(op, unit, results);
    return "exp may be one of LLVM's expansions by v_exp";
  case Exp2:
    addPowersOfTwo(op, unit, results);
    return "exp2 may be v_exp";
  case Log:
  case Log2:
    addLogarithms(op, unit, results);
    return "log and log2 may be one of LLVM's expansions by v_log";
  default:
    return "";
  }
}

} // namespace

Accepted amdExpansions(const MathOp &op) {
  Accepted accepted;
  for (bool flushes : {false, true})
    if (op.format != Format::BF16 &&
        (flushes ? op.flushing.isAny() : !op.flushing.mustFlushInputs()))
      accepted.assumption = addResults(op, {op.terms, op.format, flushes}, accepted.results);
  return accepted;
}

Term amdInstruction(TermBuilder &terms, MathFunction function, Format format, Term a,
                    bool flushes) {
  Unit unit{terms, format, flushes || format == Format::F32};
  llvm::SmallVector<Term, 2> readings = {unit.approximate(function, a)};
  // The reciprocal of an integer has an instruction of its own, which is taken as exact.
  if (function == MathFunction::Reciprocal &&
      (a.op() == Op::SignedToFloat || a.op() == Op::UnsignedToFloat))
    readings.push_back(unit.reciprocal(a, /*isFolded=*/true));
  if (a.isConstant())
    readings.push_back(terms.constant(
        a.width(), applyElementary({function, Provider::Library}, format, a.value())));
  return terms.expansions(format, readings, Accuracy::Open);
}

} // namespace lanecheck::reference
