#include "oracles/terms/Ranges.h"

#include "oracles/terms/Walk.h"

#include "llvm/IR/InstrTypes.h"

using namespace llvm;

namespace lanecheck {

ConstantRange Ranges::of(Term term) {
  if (term.isConstant())
    return {toAPInt(term.value(), term.width())};
  auto isLeaf = [&](Term other) { return known.contains(other) || other.op() >= Op::FAdd; };
  if (!known.contains(term))
    for (Term below : postOrder(term, isLeaf))
      if (!known.contains(below))
        known.try_emplace(below, compute(below));
  return known.at(term);
}

ConstantRange Ranges::compute(Term term) {
  unsigned width = term.width();
  ConstantRange all = ConstantRange::getFull(width);
  auto operand = [&](unsigned index) { return of(term.operand(index)); };
  auto comparison = [&](CmpInst::Predicate predicate) {
    for (bool holds : {true, false})
      if (operand(0).icmp(holds ? predicate : CmpInst::getInversePredicate(predicate), operand(1)))
        return ConstantRange(APInt(1, holds));
    return all;
  };
  if (term.op() <= Op::SLt && term.operands().size() != 2)
    return all;
  // LLVM takes a division by zero and a shift past the width for impossible, and terms do not.
  bool divides = term.op() == Op::UDiv || term.op() == Op::URem;
  bool shifts = term.op() >= Op::Shl && term.op() <= Op::AShr;
  if ((divides && operand(1).getUnsignedMin().isZero()) ||
      (shifts && operand(1).getUnsignedMax().uge(width)))
    return all;
  switch (term.op()) {
    // clang-format off
  case Op::Add:        return operand(0).add(operand(1));
  case Op::Sub:        return operand(0).sub(operand(1));
  case Op::Mul:        return operand(0).multiply(operand(1));
  case Op::UDiv:       return operand(0).udiv(operand(1));
  case Op::URem:       return operand(0).urem(operand(1));
  case Op::And:        return operand(0).binaryAnd(operand(1));
  case Op::Or:         return operand(0).binaryOr(operand(1));
  case Op::Xor:        return operand(0).binaryXor(operand(1));
  case Op::Shl:        return operand(0).shl(operand(1));
  case Op::LShr:       return operand(0).lshr(operand(1));
  case Op::AShr:       return operand(0).ashr(operand(1));
  case Op::UMin:       return operand(0).umin(operand(1));
  case Op::UMax:       return operand(0).umax(operand(1));
  case Op::SMin:       return operand(0).smin(operand(1));
  case Op::SMax:       return operand(0).smax(operand(1));
  case Op::Eq:         return comparison(CmpInst::ICMP_EQ);
  case Op::ULt:        return comparison(CmpInst::ICMP_ULT);
  case Op::SLt:        return comparison(CmpInst::ICMP_SLT);
  case Op::Popcount:   return operand(0).ctpop();
  case Op::Select:     return operand(1).unionWith(operand(2));
  case Op::SignExtend: return operand(0).signExtend(width);
    // clang-format on
  case Op::LeadingZeros:
    return operand(0).ctlz();
  case Op::TrailingZeros:
    return operand(0).cttz();
  case Op::Extract:
    return operand(0)
        .lshr(APInt(term.operand(0).width(), term.attributes().number))
        .zextOrTrunc(width);
  case Op::Concat: {
    ConstantRange whole(APInt::getZero(width));
    unsigned lowest = 0;
    for (Term part : term.operands())
      whole = whole.add(of(part).zextOrTrunc(width).shl(
          APInt(width, std::exchange(lowest, lowest + part.width()))));
    return whole;
  }
  default:
    return all;
  }
}

bool Ranges::neverOverflows(Op step, bool isSigned, Term a, Term b) {
  unsigned width = a.width(), wide = 2 * width + 1;
  auto widened = [&](const ConstantRange &range, bool asSigned) {
    return asSigned ? range.signExtend(wide) : range.zeroExtend(wide);
  };
  ConstantRange left = widened(of(a), isSigned),
                right = widened(of(b), isSigned && step != Op::Shl);
  if (step == Op::Shl && right.getUnsignedMax().uge(width))
    return false;
  ConstantRange exact = step == Op::Add   ? left.add(right)
                        : step == Op::Sub ? left.sub(right)
                        : step == Op::Mul ? left.multiply(right)
                                          : left.multiply(ConstantRange(APInt(wide, 1)).shl(right));
  return widened(ConstantRange::getFull(width), isSigned).contains(exact);
}

} // namespace lanecheck
