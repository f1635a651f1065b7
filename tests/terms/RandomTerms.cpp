#include "tests/terms/RandomTerms.h"

#include "oracles/terms/Evaluator.h"
#include "oracles/terms/Walk.h"

namespace lanecheck {

using enum Op;

unsigned RandomTerms::anyWidth() {
  return among({1, 3, 8, 8, 16, 16, 24, 32, 32, 32, 64, 64, 128});
}

Bits RandomTerms::value(unsigned width) {
  Bits noise = Bits(engine()) << 64 | engine();
  Format format = width == 64   ? Format::F64
                  : width == 32 ? Format::F32
                                : among({Format::F16, Format::BF16});
  Bits sign = below(2) ? signBit(width) : 0;
  return among<Bits>({0, 1, 2, ~Bits(0), sign, signBit(width) - 1, lowBits(below(width + 1)),
                      ~lowBits(below(width)), noise, noise, noise, noise % 16,
                      sign | oneBits(format), fromDouble(format, 2), sign | infinityBits(format),
                      quietNaNBits(format), infinityBits(format) | 1,
                      sign | (oneBits(format) + (noise & lowBits(fractionWidth(format) + 2)))}) &
         lowBits(width);
}

void RandomTerms::reroll() {
  for (const auto &variable : terms.variables())
    values[variable.term] = value(variable.term.width());
}

Bits RandomTerms::evaluate(Term term) const {
  Evaluator evaluator(term);
  evaluator.run([&](Term variable) { return valueOf(variable); });
  return evaluator.valueOfRoot(0);
}

Term RandomTerms::folded(Term raw) {
  return substitute(terms, raw, [](Term) { return Term(); })[0];
}

Term RandomTerms::leaf(unsigned width) {
  if (below(4) == 0)
    return terms.constant(width, value(width));
  std::vector<Term> &earlier = drawn[width];
  if (!earlier.empty() && below(2))
    return earlier[earlier.size() - 1 - below(std::min<size_t>(earlier.size(), 4))];
  return earlier.emplace_back(terms.variable(VariableKind::Input, width));
}

Term RandomTerms::draw(unsigned width, unsigned depth) {
  if (depth == 0 || below(8) == 0)
    return leaf(width);
  Format format = anyFormat();
  Term term = hasFloats && widthOf(format) == width ? drawFloat(format, depth - 1)
              : width == 1 && below(2)              ? drawPredicate(depth - 1)
                                                    : drawInteger(width, depth - 1);
  return drawn[width].emplace_back(term);
}

Term RandomTerms::drawInteger(unsigned width, unsigned depth) {
  auto same = [&] { return draw(width, depth); };
  unsigned other = anyWidth(), kind = below(12);
  if (kind < 2 && other > width) {
    unsigned lowest = std::min(among({0U, 0U, 8U, 32U, 64U, below(other)}), other - width);
    return terms.intern(Extract, width, {draw(other, depth)}, {.number = lowest});
  }
  if (kind < 4 && other < width) {
    Term part = draw(other, depth), zeros = terms.zero(width - other);
    switch (below(4)) {
    case 0:
      return terms.intern(SignExtend, width, {part});
    case 1:
      return terms.intern(Concat, width, {part, zeros});
    case 2:
      return terms.intern(Concat, width, {zeros, part});
    default:
      return terms.intern(Concat, width, {part, draw(width - other, depth)});
    }
  }
  if (kind == 4)
    return terms.intern(Select, width, {draw(1, depth), same(), same()});
  if (kind == 5)
    return terms.intern(among({Shl, LShr, AShr}), width,
                        {same(), terms.constant(width, below(width + 1))});
  if (kind == 6 && hasOpaqueOps) {
    if (below(4) == 0)
      return terms.intern(among({Popcount, LeadingZeros, TrailingZeros}), width, {same()});
    if (Format format = anyFormat(); hasFloats && width > 1 && below(4) == 0)
      return terms.intern(among({FloatToSigned, FloatToUnsigned}), width,
                          {draw(widthOf(format), depth)},
                          {.format = format, .rounding = anyRounding()});
    return terms.intern(among({UDiv, SDiv, URem, SRem, Shl, LShr, AShr}), width, {same(), same()});
  }
  return terms.intern(among({Add, Add, Add, Sub, Mul, And, Or, Xor, UMin, UMax, SMin, SMax}), width,
                      {same(), same()});
}

Term RandomTerms::drawPredicate(unsigned depth) {
  Format format = anyFormat();
  bool comparesFloats = hasFloats && below(3) == 0;
  unsigned width = comparesFloats ? widthOf(format) : anyWidth();
  Term a = draw(width, depth), b = draw(width, depth);
  if (comparesFloats)
    return below(3) ? terms.intern(among({FLt, FEq}), 1, {a, b}, {format})
                    : terms.intern(IsNaN, 1, {a}, {format});
  if (below(3) == 0)
    return terms.intern(among({Carry, Borrow}), 1,
                        {a, b, below(2) ? terms.zero(1) : draw(1, depth)});
  return terms.intern(among({Eq, ULt, SLt}), 1, {a, b});
}

Term RandomTerms::drawFloat(Format format, unsigned depth) {
  unsigned width = widthOf(format);
  auto operand = [&](Format of) {
    return depth && below(2) ? drawFloat(of, depth - 1) : draw(widthOf(of), depth);
  };
  Attributes rounded{.format = format, .rounding = anyRounding()};
  Format other = anyFormat();
  unsigned kind = below(10);
  if (kind < 3 && other != format)
    return terms.intern(FConvert, width, {operand(other)}, {other, format, anyRounding()});
  if (kind == 3)
    return terms.intern(among({Quiet, FlushDenormal}), width, {operand(format)}, {format});
  if (kind == 4)
    return terms.intern(Fma, width, {operand(format), operand(format), operand(format)}, rounded);
  if (kind == 5)
    return below(3)
               ? terms.intern(among({SignedToFloat, UnsignedToFloat}), width,
                              {draw(anyWidth(), depth)}, rounded)
               : terms.intern(among({RoundToIntegral, FSqrt}), width, {operand(format)}, rounded);
  if (kind < 8)
    return terms.intern(among({FAdd, FAdd, FMul, FMul, FDiv}), width,
                        {operand(format), operand(format)}, rounded);
  return terms.intern(among({FMinNum, FMaxNum, FMinimumNumber, FMaximumNumber, FMinimum, FMaximum}),
                      width, {operand(format), operand(format)}, {format});
}

} // namespace lanecheck
