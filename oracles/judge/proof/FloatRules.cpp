// IEEE identities. They are built in because Z3 needs seconds for each; the tests check them all.
#include "oracles/judge/proof/Simplifier.h"
#include "oracles/terms/Apply.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;

namespace lanecheck {

static bool isNumber(Format format, Term term, double number) {
  return term.is(fromDouble(format, number));
}

static bool roundsToNearest(Term term) {
  return term.attributes().rounding == Rounding::NearestEven;
}

static Op ignoringNaN(Op op) { return isFloatMin(op) ? Op::FMinimumNumber : Op::FMaximumNumber; }

/// `wide` as a value of the `narrow` format, if it always is one.
static Term narrowed(TermBuilder &terms, Format format, Term wide, Format narrow) {
  if (wide.isConstant()) {
    Term candidate = terms.convert(format, narrow, wide);
    return terms.convert(narrow, format, candidate) == wide ? candidate : Term();
  }
  if (isSwitch(wide)) {
    Term a = narrowed(terms, format, wide.operand(1), narrow),
         b = narrowed(terms, format, wide.operand(2), narrow);
    return a && b ? terms.select(wide.operand(0), a, b) : Term();
  }
  return wide.format() == narrow && resultFormatOf(wide) == format ? widenedFloat(wide) : Term();
}

/// All operands of `term` in the `narrow` format, or nothing.
static SmallVector<Term, 3> narrowedOperands(TermBuilder &terms, Term term, Format narrow) {
  SmallVector<Term, 3> operands;
  for (Term operand : term.operands())
    if (!operands.emplace_back(narrowed(terms, term.format(), operand, narrow)))
      return {};
  return operands;
}

static Term ignoreNaNBits(Simplifier &simplifier, Term term) {
  if (!readsNaNsAlike(term.op()))
    return {};
  SmallVector<Term, 3> operands;
  for (Term operand : term.operands())
    operands.push_back(simplifier.asFloat(term.format(), operand));
  return simplifier.terms.rebuild(term, operands);
}

/// quiet(a + b) -> a + b
static Term quietOfQuiet(Simplifier &simplifier, Term term) {
  Term value = term.operand(0);
  bool isComputed = resultFormatOf(value) == term.format() && value.op() != Op::FlushDenormal;
  return isComputed || simplifier.isNeverNaN(term.format(), value) ? value : Term();
}

/// flush(-x) -> -flush(x), and flush(quiet(x)) -> quiet(flush(x))
static Term flushFirst(Simplifier &simplifier, Term term) {
  Term value = term.operand(0);
  TermBuilder &terms = simplifier.terms;
  if (Term positive = negatedFloat(value))
    return terms.fneg(terms.rebuild(term, positive));
  if (value.op() == Op::Quiet && value.format() == term.format())
    return terms.quiet(term.format(), terms.rebuild(term, value.operands()));
  return {};
}

/// A power of two of which every finite value of `value` is a multiple. Rounding keeps that so.
static int finestExponent(Format format, Term value, unsigned &budget) {
  int finest =
      APFloat::semanticsMinExponent(semanticsOf(format)) - static_cast<int>(fractionWidth(format));
  if (value.isConstant()) {
    double number = toDouble(format, value.value());
    constexpr int coarsest = 1024;
    if (number == 0 || !std::isfinite(number))
      return coarsest;
    Bits significand = value.value() | signBit(fractionWidth(format) + 1);
    int lowestBit = llvm::countr_zero(static_cast<uint64_t>(significand));
    return isDenormal(format, value.value())
               ? finest
               : std::ilogb(number) - static_cast<int>(fractionWidth(format)) + lowestBit;
  }
  if (budget == 0)
    return finest;
  --budget;
  auto of = [&](unsigned index) { return finestExponent(format, value.operand(index), budget); };
  if (value.op() == Op::Select)
    return std::min(of(1), of(2));
  if (negatedFloat(value))
    return of(0);
  if (resultFormatOf(value) != format)
    return finest;
  if (value.op() == Op::SignedToFloat || value.op() == Op::UnsignedToFloat)
    return 0;
  if (widenedFloat(value))
    return finestExponent(value.format(), value.operand(0), budget);
  if (value.op() == Op::Quiet)
    return of(0);
  // An overflow may round to the largest finite value, whose last bit is 2^5 or more.
  constexpr int overflow = 5;
  if (value.operands().size() != 2)
    return finest;
  if (value.op() == Op::FMul)
    return std::clamp(of(0) + of(1), finest, overflow);
  return value.op() == Op::FAdd || isFloatMinMax(value.op()) ? std::min({of(0), of(1), overflow})
                                                             : finest;
}

bool isTooCoarseForDenormals(Format format, Term value) {
  unsigned budget = 128;
  return finestExponent(format, value, budget) >=
         APFloat::semanticsMinExponent(semanticsOf(format));
}

/// flush(max(flush(x), flush(y))) -> max(flush(x), flush(y)), and flush(widen(half)) -> widen(half)
static Term nothingToFlush(Simplifier &simplifier, Term term) {
  return simplifier.isNeverDenormal(term.format(), term.operand(0)) ? term.operand(0) : Term();
}

/// A sum is -0 only if both of its operands are.
static bool isNeverMinusZero(Format format, Term value, unsigned depth = 6) {
  if (value.isConstant())
    return !isNumber(format, value, -0.0);
  if (isSwitch(value))
    return isNeverMinusZero(format, value.operand(1)) && isNeverMinusZero(format, value.operand(2));
  if (resultFormatOf(value) == format &&
      (value.op() == Op::SignedToFloat || value.op() == Op::UnsignedToFloat))
    return true;
  if (widenedFloat(value) && resultFormatOf(value) == format)
    return isNeverMinusZero(value.format(), value.operand(0), depth);
  return depth && value.op() == Op::FAdd && value.format() == format && roundsToNearest(value) &&
         any_of(value.operands(),
                [&](Term operand) { return isNeverMinusZero(format, operand, depth - 1); });
}

/// x + -0 -> x, and x * 1 -> x. x * -1 -> -x, and x * 2 -> x + x.
static Term arithmeticIdentity(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  Format format = term.format();
  Term x = term.operand(0), constant = term.operand(1);
  if (!constant.isConstant())
    return {};
  if (isNaN(format, constant.value()))
    return terms.quiet(format, constant);
  if (term.op() == Op::FAdd) {
    bool addsNothing =
        isNumber(format, constant, -0.0) || (constant.isZero() && isNeverMinusZero(format, x));
    return roundsToNearest(term) && addsNothing ? terms.quiet(format, x) : Term();
  }
  if (isNumber(format, constant, 1))
    return terms.quiet(format, x);
  if (isNumber(format, constant, -1))
    return terms.quiet(format, terms.fneg(x));
  if (isNumber(format, constant, 2))
    return terms.floatBinary(Op::FAdd, format, x, x, term.attributes().rounding);
  return {};
}

/// x / 4 -> x * 0.25
static Term divisionByPowerOfTwo(Simplifier &simplifier, Term term) {
  Format format = term.format();
  APFloat inverse(semanticsOf(format));
  if (!term.operand(1).isConstant() ||
      !APFloat(semanticsOf(format), toAPInt(term.operand(1).value(), term.width()))
           .getExactInverse(&inverse))
    return {};
  TermBuilder &terms = simplifier.terms;
  return terms.floatBinary(Op::FMul, format, term.operand(0),
                           terms.constant(term.width(), toBits(inverse.bitcastToAPInt())),
                           term.attributes().rounding);
}

/// fma(a, 1, c) -> a + c, fma(a, -1, c) -> c - a, and fma(a, b, -0) -> a * b
static Term degenerateFma(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  Format format = term.format();
  Rounding rounding = term.attributes().rounding;
  Term a = term.operand(0), b = term.operand(1), c = term.operand(2);
  for (auto [factor, other] : {std::pair(b, a), std::pair(a, b)}) {
    if (isNumber(format, factor, 1))
      return terms.floatBinary(Op::FAdd, format, other, c, rounding);
    if (isNumber(format, factor, -1))
      return terms.fsub(format, c, other, rounding);
  }
  bool addsNothing = roundsToNearest(term) && isNumber(format, c, -0.0);
  return addsNothing ? terms.floatBinary(Op::FMul, format, a, b) : Term();
}

/// The kinds of minimum are one, where the NaNs on which they differ cannot occur.
static Term unifyMinMax(Simplifier &simplifier, Term term) {
  Format format = term.format();
  bool propagates = term.op() == Op::FMinimum || term.op() == Op::FMaximum;
  bool agrees = all_of(term.operands(), [&](Term operand) {
    return propagates ? simplifier.isNeverNaN(format, operand)
                      : simplifier.isNeverSignalling(format, operand);
  });
  return agrees ? simplifier.terms.floatBinary(ignoringNaN(term.op()), format, term.operand(0),
                                               term.operand(1))
                : Term();
}

/// max(x, x) -> x, and max(x, identity) -> x
static Term minMaxIdentity(Simplifier &simplifier, Term term) {
  Format format = term.format();
  ScalarType type = ScalarType::floating(format);
  Term x = term.operand(0), other = term.operand(1);
  Bits least = identityOf(isFloatMin(term.op()) ? Op::FMinimum : Op::FMaximum, type);
  bool isLeast = other.is(least) || (other.is(least - 1) && simplifier.isNeverInfinite(format, x));
  bool isNeutral = other == x || other.is(identityOf(term.op(), type)) ||
                   (isLeast && (term.op() == Op::FMinimum || term.op() == Op::FMaximum ||
                                simplifier.isNeverNaN(format, x)));
  return isNeutral ? simplifier.terms.quiet(format, x) : Term();
}

/// max(max(a, b), b) -> max(a, b)
static Term minMaxRepeated(Simplifier &, Term term) {
  for (unsigned index : {0, 1})
    if (Term inner = term.operand(index); inner.op() == term.op() &&
                                          inner.format() == term.format() &&
                                          is_contained(inner.operands(), term.operand(1 - index)))
      return inner;
  return {};
}

/// maximum(x, NaN) -> NaN, and maximumnum(x, inf) -> inf
static Term minMaxAbsorbed(Simplifier &, Term term) {
  Format format = term.format();
  Term other = term.operand(1);
  if (term.op() == Op::FMinimum || term.op() == Op::FMaximum)
    return other.is(quietNaNBits(format)) ? other : Term();

  return isNumber(format, other, isFloatMin(term.op()) ? -INFINITY : INFINITY) ? other : Term();
}

/// (-a) * b -> -(a * b), a quotient likewise, and fma(-a, b, c) has its sign on the younger factor.
static Term signOutOfProduct(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  SmallVector<Term, 3> operands(term.operands());
  bool isNegated = false;
  for (Term &factor : MutableArrayRef(operands).take_front(2))
    if (Term positive = factor.isConstant() && (factor.value() & signBit(term.format()))
                            ? terms.fneg(factor)
                            : negatedFloat(factor)) {
      factor = positive;
      isNegated = !isNegated;
    }
  if (!roundsToNearest(term) || ArrayRef(operands) == term.operands())
    return {};
  if (term.op() == Op::Fma && isNegated) {
    Term &younger = operands[operands[0] < operands[1]];
    younger = terms.fneg(younger);
  }
  Term product = terms.rebuild(term, operands);
  return term.op() != Op::Fma && isNegated ? terms.quiet(term.format(), terms.fneg(product))
                                           : product;
}

/// max(widen(a), widen(b)) -> widen(max(a, b)), and the like for comparisons.
static Term selectNarrow(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  const Term *widened = find_if(term.operands(), [](Term x) { return bool(widenedFloat(x)); });
  if (widened == term.operands().end())
    return {};
  Format narrow = widened->format();
  SmallVector<Term, 3> operands = narrowedOperands(terms, term, narrow);
  if (operands.empty())
    return {};
  if (term.width() == 1)
    return terms.build(term.op(), 1, operands, {narrow});
  return terms.convert(narrow, term.format(),
                       terms.floatBinary(term.op(), narrow, operands[0], operands[1]));
}

/// Converting a widened value converts the value. A select of constants converts those, and a
/// sign moves out of a narrowing.
static Term convertOnce(Simplifier &simplifier, Term term) {
  Term wide = term.operand(0), value = widenedFloat(wide);
  if (Term positive =
          roundsToNearest(term) && term.width() < wide.width() ? negatedFloat(wide) : Term())
    return simplifier.terms.quiet(resultFormatOf(term),
                                  simplifier.terms.fneg(simplifier.terms.rebuild(term, positive)));
  if (TermBuilder &terms = simplifier.terms; isSwitch(wide))
    return terms.select(wide.operand(0), terms.rebuild(term, wide.operand(1)),
                        terms.rebuild(term, wide.operand(2)));
  if (!value || resultFormatOf(wide) != term.format())
    return {};
  return simplifier.terms.convert(wide.format(), resultFormatOf(term), value,
                                  term.attributes().rounding);
}

/// narrow(widen(a) + widen(b)) -> a + b, and the same for the other exact steps. Rounding
/// twice is harmless because each format has over twice the precision of any narrower one.
static Term harmlessDoubleRounding(Simplifier &simplifier, Term term) {
  Term wide = term.operand(0);
  Format narrow = resultFormatOf(term);
  bool isStep = (wide.op() >= Op::FAdd && wide.op() <= Op::FDiv) || wide.op() == Op::FSqrt ||
                (isFloatMinMax(wide.op()) && readsNaNsAlike(wide.op()));
  if (!isStep || wide.format() != term.format() || term.width() >= wide.width() ||
      !roundsToNearest(term) || !roundsToNearest(wide))
    return {};
  SmallVector<Term, 3> operands = narrowedOperands(simplifier.terms, wide, narrow);
  return operands.empty() ? Term()
                          : simplifier.terms.build(wide.op(), term.width(), operands, {narrow});
}

/// Nothing is above infinity, or below its negative. Nothing is above or below NaN.
static Term beyondInfinity(Simplifier &, Term term) {
  bool isNever = isNumber(term.format(), term.operand(0), INFINITY) ||
                 isNumber(term.format(), term.operand(1), -INFINITY);
  isNever |= any_of(term.operands(), [&](Term x) { return x.is(quietNaNBits(term.format())); });
  return isNever ? Term::boolean(false) : Term();
}

static Term neverNaN(Simplifier &simplifier, Term term) {
  return simplifier.isNeverNaN(term.format(), term.operand(0)) ? Term::boolean(false) : Term();
}

ArrayRef<Rule> floatRules() {
  using enum Op;
  constexpr uint64_t selecting = opSet(FMinimumNumber, FMaximumNumber, FMinimum, FMaximum);
  constexpr uint64_t comparing = opSet(FLt, FEq, IsNaN);
  static constexpr Rule rules[] = {
      {"ignore NaN bits", ~uint64_t(0), ignoreNaNBits},
      {"quiet of quiet", opSet(Quiet), quietOfQuiet},
      {"nothing to flush", opSet(FlushDenormal), nothingToFlush},
      {"flush first", opSet(FlushDenormal), flushFirst},
      {"arithmetic identity", opSet(FAdd, FMul), arithmeticIdentity},
      {"division by a power of two", opSet(FDiv), divisionByPowerOfTwo},
      {"degenerate fma", opSet(Fma), degenerateFma},
      {"min or max identity", selecting | opSet(FMinNum, FMaxNum), minMaxIdentity},
      {"sign out of product", opSet(FMul, FDiv, Fma), signOutOfProduct},
      {"min or max absorbed", selecting, minMaxAbsorbed},
      {"min or max repeated", selecting, minMaxRepeated},
      {"unify min or max", opSet(FMinNum, FMaxNum, FMinimum, FMaximum), unifyMinMax},
      {"select narrow", selecting | comparing, selectNarrow},
      {"convert once", opSet(FConvert), convertOnce},
      {"harmless double rounding", opSet(FConvert), harmlessDoubleRounding},
      {"beyond infinity", opSet(FLt), beyondInfinity},
      {"never NaN", opSet(IsNaN), neverNaN},
  };
  return rules;
}

} // namespace lanecheck
