// TermBuilder: float ops and choices. IEEE identities belong to the judge, not here.
#include "oracles/terms/Allowed.h"
#include "oracles/terms/TermBuilder.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

using namespace llvm;

namespace lanecheck {

Term TermBuilder::floatBinary(Op op, Format format, Term a, Term b, Rounding rounding) {
  if (op != Op::FDiv && b < a)
    std::swap(a, b);
  if (isFloatMinMax(op))
    rounding = Rounding::NearestEven;
  return foldOrIntern(op, widthOf(format), {a, b}, {.format = format, .rounding = rounding});
}

Term TermBuilder::fma(Format format, Term a, Term b, Term c, Rounding rounding) {
  return build(Op::Fma, widthOf(format), {a, b, c}, {.format = format, .rounding = rounding});
}

Term TermBuilder::compare(FloatPredicate predicate, Format format, Term a, Term b) {
  using enum FloatPredicate;
  auto mask = static_cast<unsigned>(predicate);
  if (predicate >= Uno)
    return bitNot(compare(static_cast<FloatPredicate>(15 - mask), format, a, b));
  if (predicate == Ord || (a == b && (mask & 1)))
    return bitNot(bitOr(isNaN(format, a), isNaN(format, b)));
  Term result = Term::boolean(false);
  if (mask & 1)
    result = build(Op::FEq, 1, {a, b}, {format});
  if (mask & 2)
    result = bitOr(result, build(Op::FLt, 1, {b, a}, {format}));
  if (mask & 4)
    result = bitOr(result, build(Op::FLt, 1, {a, b}, {format}));
  return result;
}

Term TermBuilder::isInClass(Format format, Term a, unsigned classes) {
  unsigned width = a.width(), fraction = fractionWidth(format);
  Term result = Term::boolean(false);
  if (classes & 3) {
    Term isQuiet = bit(a, fraction - 1);
    result = bitAnd(isNaN(format, a),
                    select(isQuiet, Term::boolean(classes & 2), Term::boolean(classes & 1)));
  }
  Term exponent = extract(a, fraction, width - 1 - fraction);
  Term isZero = eq(fabs(a), zero(width)), isTiny = eq(exponent, zero(exponent.width()));
  Term isHuge = eq(exponent, allOnes(exponent.width()));
  // From zero outward. Bits 5 down to 2 are the negative classes, bits 6 to 9 the positive ones.
  Term kinds[] = {isZero, bitAnd(isTiny, bitNot(isZero)), bitNot(bitOr(isTiny, isHuge)),
                  isInfinite(format, a)};
  for (auto [index, kind] : enumerate(kinds)) {
    Term signMatches = select(bit(a, width - 1), Term::boolean(classes >> (5 - index) & 1),
                              Term::boolean(classes >> (6 + index) & 1));
    result = bitOr(result, bitAnd(kind, signMatches));
  }
  return result;
}

Term TermBuilder::roundToIntegral(Format format, Term a, Rounding rounding) {
  return build(Op::RoundToIntegral, a.width(), {a}, {.format = format, .rounding = rounding});
}

Term TermBuilder::elementary(Elementary function, Format format, ArrayRef<Term> operands) {
  Attributes attributes{.format = format, .number = function.number()};
  return runsOnConstants ? foldOrIntern(Op::Elementary, widthOf(format), operands, attributes)
                         : intern(Op::Elementary, widthOf(format), operands, attributes);
}

Term TermBuilder::convert(Format from, Format to, Term a, Rounding rounding) {
  if (from == to)
    return quiet(from, a);
  if (widthOf(to) > widthOf(from))
    rounding = Rounding::NearestEven;
  return build(Op::FConvert, widthOf(to), {a}, {from, to, rounding});
}

Term TermBuilder::intToFloat(Term a, bool isSigned, Format to, Rounding rounding) {
  return build(isSigned ? Op::SignedToFloat : Op::UnsignedToFloat, widthOf(to), {a},
               {.format = to, .rounding = rounding});
}

Term TermBuilder::floatToInt(Format from, Term a, bool isSigned, unsigned width,
                             Rounding rounding) {
  return build(isSigned ? Op::FloatToSigned : Op::FloatToUnsigned, width, {a},
               {.format = from, .rounding = rounding});
}

Term TermBuilder::anyOrder(Op step, Format format, ArrayRef<Term> elements, unsigned leeway) {
  if (elements.empty() || any_of(elements, [&](Term e) { return e.width() != widthOf(format); }))
    throw TermError("a reduction over no elements, or over elements of another type");
  if (elements.size() == 1)
    return quiet(format, elements[0]);
  Attributes attributes{.format = format, .step = step, .number = leeway};
  if (all_of(elements, [](Term element) { return element.isConstant(); })) {
    SmallVector<AnyOrderElement> values;
    for (Term element : elements)
      values.push_back({Allowed::exactly(element.value())});
    if (Allowed result = boundAnyOrder(attributes, values); result.isExact())
      return constant(widthOf(format), result.value);
  }
  return intern(Op::AnyOrder, widthOf(format), elements, attributes);
}

Term TermBuilder::anyZeroSign(Format format, Term a) {
  if (a.op() == Op::AnyZeroSign || (a.isConstant() && magnitudeOf(format, a.value())))
    return a;
  return intern(Op::AnyZeroSign, a.width(), {a}, {format});
}

Term TermBuilder::expansions(Format format, ArrayRef<Term> readings, Accuracy accuracy) {
  if (accuracy == Accuracy::Stated && all_equal(readings))
    return readings[0];
  // Its format is that of the result, which tells it from a float op.
  return intern(Op::OneOf, widthOf(format), readings,
                {.resultFormat = format, .number = static_cast<uint32_t>(accuracy)});
}

Term TermBuilder::oneOf(ArrayRef<Term> readings) {
  return all_equal(readings) ? readings[0] : intern(Op::OneOf, readings[0].width(), readings);
}

} // namespace lanecheck
