// Rules that bring integer work to its narrowest width, and join what was done in pieces.
#include "oracles/judge/proof/Simplifier.h"
#include "oracles/terms/Apply.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

/// The width from which the term is visibly zero-extended.
static unsigned unsignedWidth(Term term) {
  if (term.isConstant())
    return term.isZero() ? 1 : maxWidth - __builtin_clzg(term.value());
  if (isSwitch(term))
    return std::max(unsignedWidth(term.operand(1)), unsignedWidth(term.operand(2)));
  Term top = term.op() == Op::Concat ? term.operands().back() : Term();
  if (!top || !top.isConstant())
    return term.width();
  return term.width() - top.width() + (top.isZero() ? 0 : unsignedWidth(top));
}

/// The width from which the term is visibly sign-extended.
static unsigned signedWidth(Term term) {
  if (term.isConstant())
    return toAPInt(term.value(), term.width()).getSignificantBits();
  if (isSwitch(term))
    return std::max(signedWidth(term.operand(1)), signedWidth(term.operand(2)));
  if (term.op() == Op::SignExtend)
    return term.operand(0).width();
  if (term.op() != Op::Concat)
    return term.width();
  Term top = term.operands().back();
  return term.width() - top.width() + signedWidth(top);
}

static unsigned lowZeros(Term term) {
  Term low = term.op() == Op::Concat ? term.operand(0) : term;
  return !low.isConstant() ? 0 : low.isZero() ? low.width() : __builtin_ctzg(low.value());
}

/// Bits of a bitwise op or a select come from the same bits of its operands. So do the low bits of
/// a sum or product, and any bits of a sum that no carry can reach.
static Term sinkExtract(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  Term whole = term.operand(0);
  unsigned lowest = term.attributes().number;
  auto part = [&](unsigned index) {
    return terms.extract(whole.operand(index), lowest, term.width());
  };
  Op op = whole.op();
  if (op == Op::Select)
    return terms.select(whole.operand(0), part(1), part(2));
  bool isLocal = isBitwise(op) || (op == Op::Mul && lowest == 0) ||
                 ((op == Op::Add || op == Op::Sub) && lowZeros(whole.operand(1)) >= lowest) ||
                 (op == Op::Add && lowZeros(whole.operand(0)) >= lowest);
  return isLocal ? terms.binary(op, part(0), part(1)) : Term();
}

/// The upper half of a bf16 widened to f32 is the bf16.
static Term upperHalfOfBFloat(Simplifier &simplifier, Term term) {
  Term whole = term.operand(0);
  bool applies = whole.op() == Op::FConvert && whole.format() == Format::BF16 &&
                 whole.width() == 32 && term.attributes().number == 16 && term.width() == 16;
  return applies ? simplifier.terms.quiet(Format::BF16, whole.operand(0)) : Term();
}

/// smax(sext a, sext b) -> sext smax(a, b), and the like for zero extension and for comparisons.
static Term narrowOrdering(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  Term a = term.operand(0), b = term.operand(1);
  Op op = term.op();
  bool isComparison = !isIntegerMinMax(op);
  unsigned width = a.width(), asUnsigned = std::max(unsignedWidth(a), unsignedWidth(b));
  unsigned asSigned = std::max(signedWidth(a), signedWidth(b));
  if (unsigned zeros = std::min(lowZeros(a), lowZeros(b)); zeros && zeros < width) {
    Term high = terms.binary(op, terms.extract(a, zeros, width - zeros),
                             terms.extract(b, zeros, width - zeros));
    return isComparison ? high : terms.concat({terms.zero(zeros), high});
  }
  bool isSigned = asSigned < asUnsigned;
  unsigned narrow = std::min(asSigned, asUnsigned);
  if (narrow == width)
    return {};
  if (!isSigned)
    op = op == Op::SMin ? Op::UMin : op == Op::SMax ? Op::UMax : op == Op::SLt ? Op::ULt : op;
  Term result = terms.binary(op, terms.trunc(a, narrow), terms.trunc(b, narrow));
  return isComparison ? result : terms.extend(result, width, isSigned);
}

/// A comparison with a constant has it on the right, and the edges of the range are equalities.
static Term constantOnTheRight(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  Term a = term.operand(0), b = term.operand(1);
  unsigned width = a.width();
  Term least = terms.constant(width, term.op() == Op::SLt ? signBit(width) : 0);
  Term greatest = terms.bitNot(least), one = terms.constant(width, 1);
  if (width == 1)
    return terms.bitAnd(terms.eq(a, least), terms.eq(b, greatest));
  if (a == greatest || b == least)
    return Term::boolean(false);
  if (a.isConstant())
    return terms.bitNot(terms.binary(term.op(), b, terms.add(a, one)));
  if (b == greatest)
    return terms.bitNot(terms.eq(a, b));
  if (term.op() == Op::ULt && b.isConstant() && __builtin_popcountg(b.value()) == 1)
    return terms.bitNot(terms.isNonZero(terms.extract(a, lowZeros(b), width - lowZeros(b))));
  return b == terms.add(least, one) ? terms.eq(a, least) : Term();
}

/// (a << k) * b -> (a * b) << k
static Term shiftOutOfProduct(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  for (unsigned index : {0, 1})
    if (unsigned zeros = lowZeros(term.operand(index))) {
      unsigned rest = term.width() - zeros;
      return terms.concat(
          {terms.zero(zeros), terms.mul(terms.extract(term.operand(index), zeros, rest),
                                        terms.trunc(term.operand(1 - index), rest))});
    }
  return {};
}

/// sext a * sext b -> zext (a & b) for predicates, and the like.
static Term productOfPredicates(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  Term both = Term::boolean(true);
  bool isNegative = false;
  for (Term factor : term.operands()) {
    if (unsignedWidth(factor) > 1 && signedWidth(factor) > 1)
      return {};
    both = terms.bitAnd(both, terms.bit(factor, 0));
    isNegative ^= unsignedWidth(factor) > 1;
  }
  return terms.extend(both, term.width(), isNegative);
}

/// A factor that a predicate can make zero makes the product zero: x * zext c -> select(c, x, 0).
static Term predicateOutOfProduct(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  Term zero = terms.zero(term.width());
  for (unsigned index : {0, 1}) {
    Term factor = term.operand(index), other = term.operand(1 - index);
    if (!factor.isConstant() && unsignedWidth(factor) == 1)
      return terms.select(terms.bit(factor, 0), other, zero);
    for (unsigned arm : {1, 2})
      if (factor.op() == Op::Select && factor.operand(3 - arm).isZero())
        return terms.select(arm == 1 ? factor.operand(0) : terms.bitNot(factor.operand(0)),
                            terms.mul(factor.operand(arm), other), zero);
  }
  return {};
}

/// zext c - 1 -> select(c, 0, -1), and the like.
static Term offsetSwitch(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  unsigned open = term.operand(0).isConstant();
  Term switched =
      term.operand(1 - open).isConstant() ? asSwitch(terms, term.operand(open)) : Term();
  if (!switched || !isSwitch(switched))
    return {};
  auto applied = [&](unsigned arm) {
    std::array operands = {term.operand(0), term.operand(1)};
    operands[open] = switched.operand(arm);
    return terms.rebuild(term, operands);
  };
  return terms.select(switched.operand(0), applied(1), applied(2));
}

/// a + b < a is the carry out of a + b.
static Term carryByComparison(Simplifier &simplifier, Term term) {
  Term sum = term.operand(0);
  if (sum.op() != Op::Add || !is_contained(sum.operands(), term.operand(1)))
    return {};
  return simplifier.terms.carry(sum.operand(0), sum.operand(1), Term::boolean(false));
}

/// Two links of a carry chain are one link of twice the width.
static Term joinCarries(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  Term lower = term.operand(2);
  if (lower.op() != term.op() || lower.operand(0).width() + term.operand(0).width() > maxWidth)
    return {};
  return terms.build(term.op(), 1,
                     {terms.concat({lower.operand(0), term.operand(0)}),
                      terms.concat({lower.operand(1), term.operand(1)}), lower.operand(2)});
}

/// A concatenation equals a constant if each part does.
static Term equalByParts(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  if (term.operand(0).op() != Op::Concat || !term.operand(1).isConstant())
    return {};
  Term all = Term::boolean(true);
  unsigned offset = 0;
  for (Term part : term.operand(0).operands()) {
    all = terms.bitAnd(all, terms.eq(part, terms.extract(term.operand(1), offset, part.width())));
    offset += part.width();
  }
  return all;
}

/// Predicates are kept to `and` and `not`.
static Term deMorgan(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  if (term.width() != 1)
    return {};
  return terms.bitNot(terms.bitAnd(terms.bitNot(term.operand(0)), terms.bitNot(term.operand(1))));
}

/// The leading zeros of bits that were put together one by one, as a reversal or a ballot does.
static Term countFromTheOtherEnd(Simplifier &simplifier, Term term) {
  Term bits = term.operand(0);
  auto isOneBit = [](Term part) { return part.width() == 1 || part.isConstant(); };
  if (bits.op() != Op::Concat || !llvm::all_of(bits.operands(), isOneBit))
    return {};
  return simplifier.terms.countBits(Op::TrailingZeros, simplifier.terms.reverseBits(bits));
}

/// `popcount(~y & (y - 1))` counts the trailing zeros. `y - 1` may be folded with setting y's sign.
static Term trailingZerosByMask(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  unsigned width = term.width();
  for (Term less : postOrder(term.operand(0), [](Term part) {
         return part.op() != Op::And && part.op() != Op::Concat && part.op() != Op::Extract;
       })) {
    if (less.op() != Op::Add || less.width() != width || !less.operand(1).isConstant())
      continue;
    Term flipped = terms.add(less.operand(1), terms.constant(width, 1));
    if (!flipped.isZero() && !flipped.is(signBit(width)))
      continue;
    Term y = terms.bitXor(less.operand(0), flipped);
    if (terms.bitAnd(terms.bitNot(y), less) == term.operand(0))
      return terms.countBits(Op::TrailingZeros, y);
  }
  return {};
}

static Term countBitByBit(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  Term sum = terms.zero(term.width());
  for (unsigned index = 0; index < term.width(); ++index)
    sum = terms.add(sum, terms.zext(terms.bit(term.operand(0), index), term.width()));
  return sum;
}

/// If `term` compares high words, and low words where those are equal: the comparison of the whole.
static Term joinComparison(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  Term equal, low, high;
  if (term.op() == Op::Select) {
    std::tie(equal, low, high) = std::tuple(term.operand(0), term.operand(1), term.operand(2));
  } else if (term.op() == Op::Or) {
    bool tieIsFirst = term.operand(0).op() == Op::And;
    Term tie = term.operand(!tieIsFirst);
    if (tie.op() != Op::And)
      return {};
    bool equalIsFirst = tie.operand(0).op() == Op::Eq;
    std::tie(equal, low, high) =
        std::tuple(tie.operand(!equalIsFirst), tie.operand(equalIsFirst), term.operand(tieIsFirst));
  }
  if (!equal || term.width() != 1 || equal.op() != Op::Eq)
    return {};
  // Where the high words differ, a <= b and a < b are one.
  auto isNegated = [](Term less) { return bool(negatedPredicate(less)); };
  bool orEqual = isNegated(low), swapsHigh = isNegated(high) != orEqual;
  if (term.op() == Op::Or && isNegated(high))
    return {};
  low = orEqual ? low.operand(0) : low;
  high = isNegated(high) ? high.operand(0) : high;
  if (low.op() != Op::ULt || (high.op() != Op::ULt && high.op() != Op::SLt) ||
      terms.eq(high.operand(0), high.operand(1)) != equal ||
      low.operand(0).width() + high.operand(0).width() > maxWidth)
    return {};
  Term less = terms.binary(high.op(), terms.concat({low.operand(0), high.operand(swapsHigh)}),
                           terms.concat({low.operand(1), high.operand(!swapsHigh)}));
  return orEqual ? terms.bitNot(less) : less;
}

/// select(a < b, a, b) -> min(a, b), also for one word of a and b, or of their extensions.
/// Likewise select(a == b, a, b) -> b.
template <bool isSimplified>
static Term minMaxBySelect(Simplifier &simplifier, Term term) {
  constexpr unsigned word = 32;
  TermBuilder &terms = simplifier.terms;
  Term less = term.operand(0);
  if (Term whole = isSimplified ? Term() : joinComparison(simplifier, less))
    return terms.select(whole, term.operand(1), term.operand(2));
  if (less.op() != Op::ULt && less.op() != Op::SLt && less.op() != Op::Eq)
    return {};
  Term a = less.operand(0), b = less.operand(1);
  // x < 5 picks as x <= 4 does.
  if (less.op() != Op::Eq && b.isConstant() && b.width() == term.width() &&
      !b.is(less.op() == Op::SLt ? signBit(b.width()) : 0))
    if (Term before = terms.sub(b, terms.constant(b.width(), 1));
        is_contained(term.operands().drop_front(), before))
      b = before;
  for (unsigned lowest = 0; lowest < a.width() + word && lowest + term.width() <= maxWidth;
       lowest += word) {
    for (bool isSigned : {false, true}) {
      auto slice = [&](Term x) {
        unsigned width = std::max(x.width(), lowest + term.width());
        return terms.extract(terms.extend(x, width, isSigned), lowest, term.width());
      };
      std::array slices = {slice(a), slice(b)};
      for (Term &part : slices)
        part = isSimplified ? simplifier.simplify(part) : part;
      bool isMin = slices == std::array{term.operand(1), term.operand(2)};
      if (!isMin && slices != std::array{term.operand(2), term.operand(1)})
        continue;
      if (less.op() == Op::Eq)
        return term.operand(2);
      Op op = less.op() == Op::ULt ? (isMin ? Op::UMin : Op::UMax) : (isMin ? Op::SMin : Op::SMax);
      return slice(terms.binary(op, a, b));
    }
  }
  return {};
}

/// The value of a little logic on two predicates, if it depends on nothing else.
static std::optional<bool> truthOf(Term term, ArrayRef<std::pair<Term, bool>> given,
                                   unsigned depth) {
  for (auto [predicate, value] : given) {
    if (term == predicate || term == negatedPredicate(predicate))
      return value == (term == predicate);
  }
  if (term.isConstant())
    return term.isTrue();
  if (depth == 0 || !isBitwise(term.op()))
    return std::nullopt;
  std::optional<bool> a = truthOf(term.operand(0), given, depth - 1),
                      b = truthOf(term.operand(1), given, depth - 1);
  return a && b ? std::optional(applyInteger(term.op(), 1, *a, *b) != 0) : std::nullopt;
}

/// A select between two predicates, by a comparison of the two, is their `and` or their `or`.
static Term logicBySelect(Simplifier &simplifier, Term term) {
  Term a = term.operand(1), b = term.operand(2);
  if (term.width() != 1 || a.isConstant() || b.isConstant())
    return {};
  // Where the two are equal, it does not matter which is taken.
  std::optional<bool> takesTrueA = truthOf(term.operand(0), {{a, true}, {b, false}}, 4);
  std::optional<bool> takesFalseA = truthOf(term.operand(0), {{a, false}, {b, true}}, 4);
  if (!takesTrueA || !takesFalseA || takesTrueA == takesFalseA)
    return {};
  return simplifier.terms.binary(*takesTrueA ? Op::Or : Op::And, a, b);
}

/// select(c, 1, 0) -> zext c, and select(c, -1, 0) -> sext c
static Term extendBySelect(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  for (unsigned arm : {1, 2}) {
    Term taken = term.operand(arm);
    if (term.operand(3 - arm).isZero() && (taken.is(1) || taken.isAllOnes()))
      return terms.extend(arm == 1 ? term.operand(0) : terms.bitNot(term.operand(0)), term.width(),
                          taken.isAllOnes());
  }
  return {};
}

/// A select between extended or packed values is done on the parts.
static Term splitSelect(Simplifier &simplifier, Term term) {
  if (isSwitch(term))
    return {};
  TermBuilder &terms = simplifier.terms;
  Term a = term.operand(1), b = term.operand(2);
  auto part = [&](unsigned lowest, unsigned width) {
    return terms.select(term.operand(0), terms.extract(a, lowest, width),
                        terms.extract(b, lowest, width));
  };
  unsigned width = term.width();
  unsigned asUnsigned = std::max(unsignedWidth(a), unsignedWidth(b));
  unsigned asSigned = std::max(signedWidth(a), signedWidth(b));
  if (unsigned narrow = std::min(asSigned, asUnsigned); narrow < width)
    return terms.extend(part(0, narrow), width, asSigned < asUnsigned);
  unsigned zeros = std::min(lowZeros(a), lowZeros(b));
  return zeros ? terms.concat({terms.zero(zeros), part(zeros, width - zeros)}) : Term();
}

/// select(c, y + x, y) -> y + select(c, x, 0), for any associative op.
static Term selectOperand(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  for (unsigned arm : {1, 2}) {
    Term combined = term.operand(arm), kept = term.operand(3 - arm);
    Op op = combined.op();
    if ((op != Op::Add && op != Op::Mul && !isBitwise(op) && !isIntegerMinMax(op)) ||
        !is_contained(combined.operands(), kept))
      continue;
    Term other = combined.operand(combined.operand(0) == kept ? 1 : 0);
    Term identity = terms.constant(term.width(), identityOf(op, ScalarType::integer(term.width())));
    return terms.binary(
        op, kept,
        terms.select(term.operand(0), arm == 1 ? other : identity, arm == 1 ? identity : other));
  }
  return {};
}

/// The builder never makes this, but a traced result of an atomic has this form.
static Term selectOfOneValue(Simplifier &, Term term) {
  return term.operand(1) == term.operand(2) ? term.operand(1) : Term();
}

/// select(c, x, j) ^ k -> select(c, x ^ k, j ^ k) for constants j and k
static Term flipInsideSelect(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  Term choice = term.operand(0), mask = term.operand(1);
  if (choice.op() != Op::Select || !mask.isConstant() || term.width() == 1 ||
      (!choice.operand(1).isConstant() && !choice.operand(2).isConstant()))
    return {};
  return terms.select(choice.operand(0), terms.bitXor(choice.operand(1), mask),
                      terms.bitXor(choice.operand(2), mask));
}

/// select(c, select(d, x, k), k) -> select(c & d, x, k), for a constant k on either side.
static Term joinSelects(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  auto taking = [&](Term choice, unsigned arm) {
    return arm == 1 ? choice.operand(0) : terms.bitNot(choice.operand(0));
  };
  for (unsigned outer : {1, 2}) {
    Term inner = term.operand(outer), otherwise = term.operand(3 - outer);
    for (unsigned arm : {1, 2})
      if (otherwise.isConstant() && inner.op() == Op::Select && inner.operand(3 - arm) == otherwise)
        return terms.select(terms.bitAnd(taking(term, outer), taking(inner, arm)),
                            inner.operand(arm), otherwise);
  }
  return {};
}

/// x & sext(c) -> select(c, x, 0)
static Term maskByPredicate(Simplifier &simplifier, Term term) {
  for (unsigned index : {0, 1})
    if (Term mask = term.operand(index);
        mask.op() == Op::SignExtend && mask.operand(0).width() == 1)
      return simplifier.terms.select(mask.operand(0), term.operand(1 - index),
                                     simplifier.terms.zero(term.width()));
  return {};
}

/// The two words as one value, if they were one before they were worked on apart.
static Term joinWords(Simplifier &simplifier, Term low, Term high) {
  TermBuilder &terms = simplifier.terms;
  if (low.op() == Op::Select && high.op() == Op::Select && low.operand(0) == high.operand(0)) {
    auto arm = [&](unsigned index) {
      return simplifier.simplify(terms.concat({low.operand(index), high.operand(index)}));
    };
    Term ifTrue = arm(1), ifFalse = arm(2);
    if (ifTrue.op() != Op::Concat && ifFalse.op() != Op::Concat)
      return terms.select(low.operand(0), ifTrue, ifFalse);
  }
  Term sign = high.op() == Op::SignExtend ? high.operand(0) : Term();
  if (sign && sign.width() == 1 && low.width() > 1 &&
      sign == simplifier.simplify(terms.bit(low, low.width() - 1)))
    return terms.sext(low, low.width() + high.width());
  if (Term positive = high.width() > 1 ? negatedFloat(high) : Term())
    if (Term both = simplifier.simplify(terms.concat({low, positive})); both.op() != Op::Concat)
      return terms.fneg(both);
  if (high.op() != Op::Extract || high.attributes().number != low.width())
    return {};
  Term whole = high.operand(0);
  bool isItsLowWord = simplifier.simplify(terms.trunc(whole, low.width())) == low;
  return isItsLowWord ? terms.trunc(whole, low.width() + high.width()) : Term();
}

static Term joinParts(Simplifier &simplifier, Term term) {
  if (Term whole = any_of(term.operands(), isSwitch) ? asSwitch(simplifier.terms, term) : Term())
    return whole;
  SmallVector<Term, 4> parts;
  for (Term part : term.operands()) {
    if (Term both = parts.empty() ? Term() : joinWords(simplifier, parts.back(), part))
      parts.back() = both;
    else
      parts.push_back(part);
  }
  return simplifier.terms.concat(parts);
}

/// mulhi(a, b) + a * d + c * b is the high word of (c:a) * (d:b).
static Term longMultiplication(Simplifier &simplifier, Term term) {
  TermBuilder &terms = simplifier.terms;
  unsigned width = term.width();
  SmallVector<Term, 4> addends;
  for (Term operand : term.operands())
    append_range(addends, operand.op() == Op::Add ? operand.operands() : ArrayRef(operand));
  auto isHighWord = [&](Term addend) {
    return addend.op() == Op::Extract && addend.attributes().number == width &&
           addend.operand(0).op() == Op::Mul && addend.operand(0).width() == 2 * width;
  };
  if (count_if(addends, isHighWord) != 1)
    return {};
  Term product = find_if(addends, isHighWord)->operand(0);
  std::array<Term, 2> lows, highs;
  for (unsigned index : {0, 1}) {
    lows[index] = simplifier.simplify(terms.trunc(product.operand(index), width));
    highs[index] = terms.extract(product.operand(index), width, width);
  }
  for (Term addend : addends) {
    if (isHighWord(addend))
      continue;
    if (addend.op() != Op::Mul)
      return {};
    // A square has its two cross products alike, and each factor must get one.
    unsigned first = lows[0] == lows[1] && !highs[1].isZero() ? 1 : 0;
    unsigned index = is_contained(addend.operands(), lows[first]) ? first : 1 - first;
    if (!is_contained(addend.operands(), lows[index]))
      return {};
    highs[1 - index] =
        terms.add(highs[1 - index], addend.operand(addend.operand(0) == lows[index] ? 1 : 0));
  }
  return terms.extract(
      terms.mul(terms.concat({lows[0], highs[0]}), terms.concat({lows[1], highs[1]})), width,
      width);
}

/// Leading zeros, and copies of the sign, do not change what an integer converts to.
static Term convertNarrowInteger(Simplifier &simplifier, Term term) {
  Term value = term.operand(0);
  TermBuilder &terms = simplifier.terms;
  if (value.width() == 1)
    return terms.select(value, terms.rebuild(term, Term::boolean(true)), terms.zero(term.width()));
  if (isSwitch(value))
    return terms.select(value.operand(0), terms.rebuild(term, value.operand(1)),
                        terms.rebuild(term, value.operand(2)));
  bool isSigned = term.op() == Op::SignedToFloat && unsignedWidth(value) == value.width();
  Term narrow = terms.trunc(value, isSigned ? signedWidth(value) : unsignedWidth(value));
  return terms.intToFloat(narrow, isSigned, term.format(), term.attributes().rounding);
}

ArrayRef<Rule> earlyRules() {
  static constexpr Rule rules[] = {
      {"select of one value", opSet(Op::Select), selectOfOneValue},
      {"logic by select", opSet(Op::Select), logicBySelect},
      {"join comparison", opSet(Op::Select, Op::Or), joinComparison},
      {"count from the other end", opSet(Op::LeadingZeros), countFromTheOtherEnd},
      {"trailing zeros by mask", opSet(Op::Popcount), trailingZerosByMask},
      {"min or max as emitted", opSet(Op::Select), minMaxBySelect<false>}};
  return rules;
}

ArrayRef<Rule> integerRules() {
  using enum Op;
  static constexpr Rule rules[] = {
      {"sink extract", opSet(Extract), sinkExtract},
      {"upper half of bf16", opSet(Extract), upperHalfOfBFloat},
      {"narrow ordering", opSet(UMin, UMax, SMin, SMax, Eq, ULt, SLt), narrowOrdering},
      {"carry by comparison", opSet(ULt), carryByComparison},
      {"constant on the right", opSet(ULt, SLt), constantOnTheRight},
      {"shift out of product", opSet(Mul), shiftOutOfProduct},
      {"join carries", opSet(Carry, Borrow), joinCarries},
      {"equal by parts", opSet(Eq), equalByParts},
      {"De Morgan", opSet(Or), deMorgan},
      {"count bit by bit", opSet(Popcount), countBitByBit},
      {"min or max by select", opSet(Select), minMaxBySelect<true>},
      {"product of predicates", opSet(Mul), productOfPredicates},
      {"extend by select", opSet(Select), extendBySelect},
      {"split select", opSet(Select), splitSelect},
      {"select operand", opSet(Select), selectOperand},
      {"flip inside select", opSet(Xor), flipInsideSelect},
      {"predicate out of product", opSet(Mul), predicateOutOfProduct},
      {"offset switch", opSet(Add, Sub), offsetSwitch},
      {"join selects", opSet(Select), joinSelects},
      {"mask by predicate", opSet(And), maskByPredicate},
      {"join parts", opSet(Concat), joinParts},
      {"long multiplication", opSet(Add), longMultiplication},
      {"convert narrow integer", opSet(SignedToFloat, UnsignedToFloat), convertNarrowInteger},
  };
  return rules;
}

} // namespace lanecheck
