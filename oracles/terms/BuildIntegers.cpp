// TermBuilder: integer ops, predicates and selects.
#include "oracles/terms/Apply.h"
#include "oracles/terms/TermBuilder.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

static void requireWidth(Op op, Term operand, unsigned width) {
  if (operand.width() != width)
    throw TermError(("an operand of " + nameOf(op) + " has " + Twine(operand.width()) +
                     " bits, not " + Twine(width))
                        .str());
}

static bool isNotOf(Term a, Term b) {
  return a.op() == Op::Xor && a.operands().size() == 2 && a.operand(0) == b &&
         a.operand(1).isAllOnes();
}
static bool areOpposite(Term a, Term b) { return isNotOf(a, b) || isNotOf(b, a); }

static bool isPair(Term term, Op op) { return term.op() == op && term.operands().size() == 2; }

/// If `pair` is `op(known, other)` in either order, `other`.
static Term otherOperand(Term pair, Op op, Term known) {
  if (!isPair(pair, op))
    return {};
  return pair.operand(0) == known   ? pair.operand(1)
         : pair.operand(1) == known ? pair.operand(0)
                                    : Term();
}

static bool isPowerOfTwo(Term term) {
  return term.isConstant() && __builtin_popcountg(term.value()) == 1;
}

Term TermBuilder::build(Op op, unsigned width, ArrayRef<Term> operands, Attributes attributes) {
  Term a = operands[0];
  if ((op >= Op::Add && op <= Op::SLt) || op == Op::FAdd || op == Op::FMul || isFloatMinMax(op)) {
    for (Term b : operands.drop_front())
      a = takesFloats(op) ? floatBinary(op, attributes.format, a, b, attributes.rounding)
                          : binary(op, a, b);
    return a;
  }
  switch (op) {
  case Op::Carry:
  case Op::Borrow: {
    Term b = operands[1], in = operands[2];
    requireWidth(op, b, a.width());
    requireWidth(op, in, 1);
    if (op == Op::Carry && b < a)
      std::swap(a, b);
    if (b.isZero() && in.isFalse())
      return in;
    return foldOrIntern(op, 1, {a, b, in}, {});
  }
  case Op::Select:
    return select(a, operands[1], operands[2]);
  case Op::Concat:
    return concat(operands);
  case Op::Extract:
    return extract(a, attributes.number, width);
  case Op::SignExtend:
    return sext(a, width);
  case Op::AnyOrder:
    return anyOrder(attributes.step, attributes.format, operands, attributes.number);
  case Op::AnyZeroSign:
    return anyZeroSign(attributes.format, a);
  case Op::OneOf:
    return attributes.number ? intern(op, width, operands, attributes) : oneOf(operands);
  case Op::AnyTree:
  case Op::Sequence:
    return intern(op, width, operands, attributes);
  case Op::Elementary:
    return elementary(Elementary::numbered(attributes.number), attributes.format, operands);
  case Op::Fma:
  case Op::FEq:
    if (operands[1] < a) {
      SmallVector<Term, 3> sorted(operands);
      std::swap(sorted[0], sorted[1]);
      return foldOrIntern(op, width, sorted, attributes);
    }
    [[fallthrough]];
  default:
    return foldOrIntern(op, width, operands, attributes);
  }
}

Term TermBuilder::foldOrIntern(Op op, unsigned width, ArrayRef<Term> operands,
                               Attributes attributes) {
  if (takesFloats(op))
    for (Term operand : operands)
      requireWidth(op, operand, widthOf(attributes.format));
  if (!all_of(operands, [](Term operand) { return operand.isConstant(); }))
    return intern(op, width, operands, attributes);

  Bits values[3];
  for (auto [value, operand] : zip(values, operands))
    value = operand.value();
  Bits result = apply(op, width, attributes, operands, ArrayRef(values, operands.size()));
  Format format = resultFormatOf(op, attributes);
  if (keepsChoicesOpen && format != Format::None &&
      (lanecheck::isNaN(format, result) ||
       (op == Op::FMul && !isExactProduct(format, values[0], values[1]))))
    return intern(op, width, operands, attributes);
  return constant(width, result);
}

Term TermBuilder::binary(Op op, Term a, Term b) {
  unsigned width = a.width();
  requireWidth(op, b, width);
  bool isComparison = op >= Op::Eq;
  if (a.isConstant() && b.isConstant())
    return constant(isComparison ? 1 : width, applyInteger(op, width, a.value(), b.value()));

  if (isCommutative(op) && b < a)
    std::swap(a, b);
  Term folded = isComparison    ? foldComparison(op, a, b)
                : isBitwise(op) ? foldBitwise(op, a, b)
                                : foldArithmetic(op, a, b);
  return folded ? folded : intern(op, isComparison ? 1 : width, {a, b});
}

Term TermBuilder::foldArithmetic(Op op, Term a, Term b) {
  unsigned width = a.width();
  switch (op) {
  case Op::Add:
    if (b.isZero())
      return a;
    if (b.isConstant() && isPair(a, op) && a.operand(1).isConstant())
      return add(a.operand(0), add(a.operand(1), b));
    return width == 1 ? bitXor(a, b) : Term();
  case Op::Sub:
    if (a == b)
      return zero(width);
    return b.isConstant() || width == 1 ? add(a, width == 1 ? b : neg(b)) : Term();
  case Op::Mul:
    if (b.isZero() || b.is(1))
      return b.isZero() ? b : a;
    return width == 1 ? bitAnd(a, b) : Term();
  case Op::UDiv:
    return isPowerOfTwo(b) ? foldShift(Op::LShr, a, __builtin_ctzg(b.value())) : Term();
  case Op::URem:
    return isPowerOfTwo(b) ? bitAnd(a, constant(width, b.value() - 1)) : Term();
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    if (a.isZero())
      return a;
    return b.isConstant() ? foldShift(op, a, std::min<Bits>(b.value(), width)) : Term();
  case Op::UMin:
  case Op::UMax:
  case Op::SMin:
  case Op::SMax: {
    Bits identity = identityOf(op, ScalarType::integer(width));
    if (a == b || b.is(identity))
      return a;
    if (b.is(~identity & lowBits(width)))
      return b;
    if (width == 1)
      return binary(identity ? Op::And : Op::Or, a, b);
    return {};
  }
  default:
    return {};
  }
}

Term TermBuilder::foldBitwise(Op op, Term a, Term b) {
  unsigned width = a.width();
  if (b.is(identityOf(op, ScalarType::integer(width))))
    return a;
  if (op != Op::Xor && (b.isZero() || b.isAllOnes()))
    return b;
  if (a == b)
    return op == Op::Xor ? zero(width) : a;
  if (areOpposite(a, b))
    return op == Op::And ? zero(width) : allOnes(width);
  if (b.isConstant() && isPair(a, op) && a.operand(1).isConstant())
    return binary(op, a.operand(0), binary(op, a.operand(1), b));
  if (width > 1)
    return foldBitwiseByParts(op, a, b);
  Term folded = foldPredicates(op, a, b);
  return folded ? folded : foldPredicates(op, b, a);
}

/// The laws by which guards, split at a branch, come together again.
Term TermBuilder::foldPredicates(Op op, Term a, Term b) {
  if (Term rest = otherOperand(b, Op::And, a))
    return op == Op::And ? b : op == Op::Or ? a : bitAnd(a, bitNot(rest));
  if (Term rest = otherOperand(b, Op::Or, a))
    return op == Op::And ? a : op == Op::Or ? b : bitAnd(rest, bitNot(a));
  if (!isPair(b, Op::And))
    return {};
  for (unsigned index : {0, 1}) {
    Term shared = b.operand(index), rest = b.operand(1 - index);
    if (areOpposite(a, shared))
      return op == Op::And ? zero(1) : bitOr(a, rest);
    if (Term other = otherOperand(a, Op::And, shared); other && areOpposite(other, rest))
      return op == Op::And ? zero(1) : shared;
  }
  return {};
}

Term TermBuilder::foldComparison(Op op, Term a, Term b) {
  if (a == b)
    return Term::boolean(op == Op::Eq);
  if (op == Op::ULt && (b.isZero() || a.isAllOnes()))
    return Term::boolean(false);
  if (op == Op::SLt && b.isZero())
    return bit(a, a.width() - 1);
  if (op != Op::Eq)
    return {};
  if (a.width() == 1)
    return bitNot(bitXor(a, b));
  if (!b.isConstant())
    return {};

  // A select of one value marks that value, and the mark must stay.
  if (a.op() == Op::Select && a.operand(1).isConstant() && a.operand(2).isConstant() &&
      a.operand(1) != a.operand(2))
    return select(a.operand(0), eq(a.operand(1), b), eq(a.operand(2), b));
  if (a.op() == Op::SignExtend) {
    Term narrow = trunc(b, a.operand(0).width());
    return sext(narrow, b.width()) == b ? eq(a.operand(0), narrow) : Term::boolean(false);
  }
  if (a.op() != Op::Concat)
    return {};
  SmallVector<Term> open, wanted;
  unsigned offset = 0;
  for (Term part : a.operands()) {
    Term other = extract(b, offset, part.width());
    offset += part.width();
    if (!part.isConstant()) {
      open.push_back(part);
      wanted.push_back(other);
    } else if (part != other) {
      return Term::boolean(false);
    }
  }
  return open.size() < a.operands().size() ? eq(concat(open), concat(wanted)) : Term();
}

Term TermBuilder::compare(IntPredicate predicate, Term a, Term b) {
  using enum IntPredicate;
  if (predicate == Eq || predicate == Ne)
    return predicate == Eq ? eq(a, b) : bitNot(eq(a, b));
  bool swaps = predicate == UGt || predicate == ULe || predicate == SGt || predicate == SLe;
  bool negates = predicate == UGe || predicate == ULe || predicate == SGe || predicate == SLe;
  Term less = binary(predicate >= SGt ? Op::SLt : Op::ULt, swaps ? b : a, swaps ? a : b);
  return negates ? bitNot(less) : less;
}

Term TermBuilder::mulHigh(Term a, Term b, bool isSigned) {
  unsigned width = a.width();
  Term product = mul(extend(a, 2 * width, isSigned), extend(b, 2 * width, isSigned));
  return extract(product, width, width);
}

Term TermBuilder::select(Term condition, Term ifTrue, Term ifFalse) {
  requireWidth(Op::Select, condition, 1);
  requireWidth(Op::Select, ifFalse, ifTrue.width());
  if (condition.isConstant())
    return condition.isTrue() ? ifTrue : ifFalse;
  if (isPair(condition, Op::Xor) && condition.operand(1).isTrue())
    return select(condition.operand(0), ifFalse, ifTrue);
  if (ifTrue.op() == Op::Select && ifTrue.operand(0) == condition)
    ifTrue = ifTrue.operand(1);
  if (ifFalse.op() == Op::Select && ifFalse.operand(0) == condition)
    ifFalse = ifFalse.operand(2);
  if (ifTrue == ifFalse)
    return ifTrue;
  if (ifTrue.width() == 1) {
    if (ifTrue.isTrue() || ifTrue == condition)
      return bitOr(condition, ifFalse);
    if (ifTrue.isFalse())
      return bitAnd(bitNot(condition), ifFalse);
    if (ifFalse.isTrue())
      return bitOr(bitNot(condition), ifTrue);
    if (ifFalse.isFalse() || ifFalse == condition)
      return bitAnd(condition, ifTrue);
  }
  return intern(Op::Select, ifTrue.width(), {condition, ifTrue, ifFalse});
}

} // namespace lanecheck
