#include "oracles/judge/proof/folds/Abstraction.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

SignedRange SignedRange::whole(unsigned width) {
  return {toSigned(signBit(width), width), static_cast<SignedBits>(signBit(width) - 1)};
}

static SignedRange exactly(Term constant) {
  SignedBits value = toSigned(constant.value(), constant.width());
  return {value, value};
}

static SignedRange upToBits(unsigned count) { return {0, static_cast<SignedBits>(lowBits(count))}; }

SignedRange SignedRanges::compute(Term term) {
  Op op = term.op();
  SignedRange whole = SignedRange::whole(term.width());
  if (op == Op::Variable)
    return whole;
  SmallVector<SignedRange, 4> operands;
  for (Term operand : term.operands())
    operands.push_back(operand.isConstant() ? exactly(operand) : known.at(operand));
  if (all_of(operands, std::mem_fn(&SignedRange::isExact))) {
    SmallVector<Term, 4> constants;
    for (auto [operand, range] : zip(term.operands(), operands))
      constants.push_back(terms.constant(operand.width(), range.low));
    Term folded = terms.rebuild(term, constants);
    Format format = resultFormatOf(term);
    bool isSure = folded.isConstant() && (format == Format::None || !isNaN(format, folded.value()));
    return isSure ? exactly(folded) : whole;
  }

  ArrayRef<SignedRange> arms = ArrayRef(operands).drop_front(op == Op::Select);
  SignedRange hull = arms[0];
  for (SignedRange arm : arms)
    hull = {std::min(hull.low, arm.low), std::max(hull.high, arm.high)};
  if (op == Op::Select || isIntegerMinMax(op) || op == Op::SignExtend)
    return hull;
  if (isBitwise(op) && hull.low >= 0)
    return upToBits(maxWidth - __builtin_clzg(static_cast<Bits>(hull.high) | 1));
  if (op == Op::Concat && term.operands().back().isZero())
    return term.operands().size() == 2 && operands[0].low >= 0
               ? operands[0]
               : upToBits(term.width() - term.operands().back().width());
  return whole;
}

SignedRange SignedRanges::of(Term root) {
  if (root.isConstant())
    return exactly(root);
  auto isKnown = [&](Term term) { return known.contains(term); };
  if (!isKnown(root))
    for (Term term : postOrder(root, isKnown))
      if (!isKnown(term))
        assume(term, compute(term));
  return known.at(root);
}

bool mayBePosition(Term constant) {
  return constant.width() >= 16 && constant.value() >= 2 &&
         constant.value() < std::min(signBit(constant.width()), Bits(1) << 29);
}

Term Abstraction::add(unsigned width, SignedRange range) {
  Term standIn = range.isExact() ? terms.constant(width, range.low) : Term();
  if (!standIn || (freesPositions && mayBePosition(standIn))) {
    // A few sizes stand for all, so that the steps still share their lemmas.
    unsigned bits = width;
    for (unsigned size : {31, 15, 1})
      if (size < width && range.low >= 0 && range.high <= upToBits(size).high)
        bits = size;
    standIn = terms.zext(lemmas.placeholder(values.size(), bits), width);
    if (range.isExact())
      positions.emplace_back(range.low, standIn);
  }
  for (auto [other, otherRange] : values) {
    if (other.width() != width || width == 1)
      continue;
    if (otherRange.high < range.low)
      assumed = terms.bitAnd(assumed, terms.binary(Op::SLt, other, standIn));
    if (range.high < otherRange.low)
      assumed = terms.bitAnd(assumed, terms.binary(Op::SLt, standIn, other));
  }
  values.emplace_back(standIn, range);
  return standIn;
}

Term Abstraction::add(Term term, SignedRange range) {
  if (!contains(term))
    standIns[term] = add(term.width(), range);
  return standIns.at(term);
}

void Abstraction::addConstant(Term constant) { add(constant, exactly(constant)); }

Term Abstraction::ofConstant(Term constant) const {
  for (auto [value, standIn] : positions)
    if (constant.value() == value && mayBePosition(constant))
      return terms.zext(standIn, constant.width());
  return constant;
}

Term Abstraction::of(Term root, function_ref<Term(Term)> other) const {
  if (root.isConstant())
    return ofConstant(root);
  auto standInFor = [&](Term term) {
    Term standIn = standIns.lookup(term);
    return standIn || !other ? standIn : other(term);
  };
  return substitute(terms, root, standInFor, [&](Term term, ArrayRef<Term> images) {
    SmallVector<Term, 4> operands(images);
    for (auto [operand, original] : zip(operands, term.operands()))
      if (original.isConstant())
        operand = ofConstant(original);
    return operands.empty() ? term : terms.rebuild(term, operands);
  })[0];
}

} // namespace lanecheck
