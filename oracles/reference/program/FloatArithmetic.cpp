#include "oracles/reference/program/Arithmetic.h"
#include "oracles/simt/Stop.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using llvm::ArrayRef;

namespace lanecheck::reference {
namespace {

/// Doubling a sum again and again would otherwise take memory without bound.
constexpr size_t maxSplicedElements = 1 << 14;
/// The search for terms that cancel is quadratic.
constexpr size_t maxCancelledElements = 1 << 9;

bool isMinOrMaxNum(Op step) { return step == Op::FMinNum || step == Op::FMaxNum; }

/// Whether an op may treat the elements of its operand as its own.
bool canSplice(Meaning outer, const Origin &inner) {
  if (inner.step != outer.step)
    return false;
  if (isMinOrMaxNum(outer.step))
    return !((inner.flags ^ outer.flags) & (UnorderedZeros | NoSignedZeros));
  return (outer.flags & inner.flags & Reassociate) &&
         (!(inner.flags & Origin::isNegatedSum) || outer.has(NoSignedZeros));
}

bool isReassociable(const Origin &origin) {
  return origin.step == Op::FAdd || (origin.step == Op::FMul && (origin.flags & Reassociate));
}

/// Whether a sum may skip the rounding of this product, by fusing it or by factoring it out.
bool canFuse(Meaning outer, const Origin &inner) {
  return outer.step == Op::FAdd && (inner.step == Op::FMul || inner.step == Op::FConvert) &&
         (outer.flags & inner.flags & (Contract | Reassociate));
}

/// Whether a quotient may become a product with the reciprocal, and be fused as that.
bool isFusableQuotient(const Origin &quotient) {
  if (quotient.step != Op::FDiv || !(quotient.flags & Contract))
    return false;
  Term divisor = quotient.elements[1];
  return (quotient.flags & Reciprocal) ||
         (divisor.isConstant() && !(divisor.value() & lowBits(fractionWidth(quotient.format))));
}

bool isUnit(TermBuilder &terms, Format format, Term a) {
  return a.isConstant() && terms.fabs(a) == terms.floatConstant(format, 1);
}

/// A product of constants is folded if all but two are 1 or -1, which would hide its rounding.
llvm::SmallVector<Term, 2> withoutSpareUnits(TermBuilder &terms, Format format,
                                             ArrayRef<Term> factors) {
  llvm::SmallVector<Term, 2> rest;
  size_t spare = factors.size() > 2 ? factors.size() - 2 : 0;
  bool isNegated = false;
  for (Term factor : factors) {
    if (spare > 0 && isUnit(terms, format, factor)) {
      --spare;
      isNegated ^= factor != terms.fabs(factor);
    } else {
      rest.push_back(factor);
    }
  }
  if (isNegated)
    rest[0] = terms.fneg(rest[0]);
  return rest;
}

/// A minimum or maximum may compare its operands flushed, and give the winner as it was. So each of
/// the `candidates` that flushes to the same zero as the result is as good.
Term flushedOrKept(TermBuilder &terms, Format format, Term result, ArrayRef<Register> candidates) {
  Term flushed = terms.flushDenormal(format, result);
  llvm::SmallVector<Term, 4> readings = {flushed, result};
  for (const Register &candidate : candidates) {
    Term ties =
        terms.compare(IntPredicate::Eq, terms.flushDenormal(format, candidate.bits), flushed);
    readings.push_back(terms.select(ties, candidate.bits, result));
  }
  return terms.oneOf(readings);
}

/// Of two factors. Flushing a factor can take away a product that is itself no denormal.
Term productOf(TermBuilder &terms, Format format, ArrayRef<Term> factors, bool mayFlush) {
  Term product = terms.floatBinary(Op::FMul, format, factors[0], factors[1]);
  if (!mayFlush)
    return product;
  return terms.oneOf(
      {product, terms.floatBinary(Op::FMul, format, terms.flushDenormal(format, factors[0]),
                                  terms.flushDenormal(format, factors[1]))});
}

/// Whether the step gives back its other operand, whatever that is, if it keeps the flags'
/// promises.
bool isNeutral(TermBuilder &terms, Meaning meaning, Format format, Term operand) {
  auto is = [&](double value) { return operand == terms.floatConstant(format, value); };
  if (!operand.isConstant())
    return false;
  if (meaning.step == Op::FAdd)
    return is(-0.0) || (is(0) && meaning.has(NoSignedZeros));
  if (meaning.step == Op::FMul)
    return is(1);
  bool passesNaN = meaning.step == Op::FMinimum || meaning.step == Op::FMaximum;
  if (terms.isNaN(format, operand) == Term::boolean(true))
    return !passesNaN;
  return is(isFloatMin(meaning.step) ? INFINITY : -INFINITY) && (passesNaN || meaning.has(NoNaNs));
}

/// `x + x` is exactly `2 * x`, so `contract` may fuse it as that product, which hides its overflow.
/// In an ordered reduction the first `x` has been added to the start, often to no effect.
bool isFusableDoubling(TermBuilder &terms, const Origin &sum) {
  if (sum.step != Op::FAdd || !(sum.flags & Contract) || sum.elements.size() != 2)
    return false;
  Term first = sum.elements[0], second = sum.elements[1];
  if (first == second)
    return true;
  Op op = first.op() == Op::AnyOrder ? first.attributes().step : first.op();
  return op == Op::FAdd && first.operands().size() == 2 &&
         llvm::is_contained(first.operands(), second) &&
         llvm::any_of(first.operands(), [&](Term start) {
           return isNeutral(terms, combining(Op::FAdd, sum.flags), sum.format, start);
         });
}

/// The constant of a sum `x + 1` or `x - 1` that has `contract`. Null for any other origin.
Term unitOf(TermBuilder &terms, const Origin &sum) {
  if (sum.step == Op::FAdd && (sum.flags & Contract) && sum.elements.size() == 2)
    for (Term element : sum.elements)
      if (isUnit(terms, sum.format, element))
        return element;
  return {};
}

/// `contract` may spare the rounding of the sum in `(x + 1) * y`, as `fma(x, y, y)` does. That is
/// no licence for the fma's NaN where y is infinite, nor for the sign of its zero.
Term withSumFused(TermBuilder &terms, Format format, Term product, const Origin &sum, Term y) {
  Term unit = unitOf(terms, sum), x = sum.elements[sum.elements[0] == unit];
  Term fused = terms.fma(format, x, y, unit == terms.fabs(unit) ? y : terms.fneg(y));
  Term isNumber = terms.compare(FloatPredicate::ONe, format, fused, terms.zero(fused.width()));
  return terms.oneOf({product, terms.select(isNumber, fused, product)});
}

/// The one operand that a step leaves as it is or negates, if that is a sum or product.
const Register *passedThrough(TermBuilder &terms, Meaning meaning, Format format,
                              ArrayRef<Register> operands) {
  const Register *kept = nullptr;
  for (const Register &operand : operands) {
    bool isRepeat = kept && isFloatMinMax(meaning.step) && operand.bits == kept->bits;
    bool isSign = meaning.step == Op::FMul && isUnit(terms, format, operand.bits);
    if (isRepeat || isSign || isNeutral(terms, meaning, format, operand.bits))
      continue;
    if (kept || !operand.origin || isMinOrMaxNum(operand.origin->step))
      return nullptr;
    kept = &operand;
  }
  return kept;
}

/// The sum without each pair of a term and its negation.
llvm::SmallVector<Term> afterCancelling(TermBuilder &terms, Format format,
                                        ArrayRef<Term> elements) {
  llvm::SmallVector<Term> rest;
  llvm::SmallVector<SignedTerm> plainRest;
  for (Term element : elements) {
    SignedTerm plain(terms, format, element);
    auto *opposite = llvm::find_if(plainRest, [&](const SignedTerm &other) {
      return other.core == plain.core && other.isNegated != plain.isNegated;
    });
    if (opposite == plainRest.end()) {
      rest.push_back(element);
      plainRest.push_back(plain);
    } else {
      rest.erase(rest.begin() + (opposite - plainRest.begin()));
      plainRest.erase(opposite);
    }
  }
  if (rest.empty())
    rest.push_back(terms.zero(elements[0].width()));
  return rest;
}

} // namespace

Term Arithmetic::breaksPromise(uint32_t flags, Format format, Term a) {
  Term isBroken = flags & NoNaNs ? terms.isNaN(format, a) : Term::boolean(false);
  if (!(flags & NoInfinities))
    return isBroken;
  // Unlike a test of the bits, a comparison stays exact for a NaN whose bits are open.
  for (double infinity : {INFINITY, -INFINITY})
    isBroken = either(isBroken, terms.compare(FloatPredicate::OEq, format, a,
                                              terms.floatConstant(format, infinity)));
  return isBroken;
}

Register Arithmetic::relax(uint32_t flags, Format format, Register a) {
  if (format == Format::None)
    return a;
  a.poison = either(a.poison, breaksPromise(flags, format, a.bits));
  if (flags & NoSignedZeros)
    a.bits = terms.anyZeroSign(format, a.bits);
  return a;
}

const Origin *Arithmetic::keep(Origin origin) {
  // Each turn of a loop copies its sum's elements, so an endless one would fill the memory.
  constexpr size_t maxElements = 64'000'000;
  keptElements += origin.elements.size();
  if (keptElements > maxElements)
    undecided("more than " + llvm::Twine(maxElements) +
              " elements in the steps of float reductions");
  return &origins.emplace_back(std::move(origin));
}

Register Arithmetic::negate(Register a) {
  Register result{{terms.fneg(a.bits), a.poison}};
  if (!a.origin)
    return result;
  // -(a + b) is -a + -b, except for the sign of a zero.
  bool isProduct = llvm::is_contained({Op::FMul, Op::FDiv, Op::FConvert}, a.origin->step);
  bool isSum = a.origin->step == Op::FAdd;
  if (a.origin->step == Op::Quiet) {
    result.origin = a.origin;
  } else if (isProduct || (isSum && (a.origin->flags & (NoSignedZeros | Reassociate)))) {
    Origin negated = *a.origin;
    for (Term &element : llvm::MutableArrayRef(negated.elements)
                             .take_front(isProduct ? 1 : negated.elements.size()))
      element = terms.fneg(element);
    if (isSum && !(negated.flags & NoSignedZeros))
      negated.flags ^= Origin::isNegatedSum;
    result.origin = keep(std::move(negated));
  } else if (isFusableDoubling(terms, *a.origin)) {
    Term half = terms.fneg(a.origin->elements[0]);
    result.origin = keep({Op::FAdd, Contract, {half, half}, a.origin->format});
  }
  return result;
}

const Origin *Arithmetic::originOfChoice(Term condition, const Register &ifTrue,
                                         const Register &ifFalse) {
  for (bool addsIfTrue : {true, false}) {
    const Origin *longer = (addsIfTrue ? ifTrue : ifFalse).origin;
    const Register &shorter = addsIfTrue ? ifFalse : ifTrue;
    if (!longer || !isReassociable(*longer))
      continue;
    bool isChain =
        shorter.origin && shorter.origin->step == longer->step && isReassociable(*shorter.origin);
    ArrayRef<Term> kept =
        isChain ? ArrayRef<Term>(shorter.origin->elements) : ArrayRef(shorter.bits);
    ArrayRef<Term> all = longer->elements;
    size_t before = std::search(all.begin(), all.end(), kept.begin(), kept.end()) - all.begin();
    if (before == all.size())
      continue;

    Origin merged{longer->step, longer->flags, llvm::SmallVector<Term, 2>(kept), longer->format};
    merged.factors = longer->factors;
    Term nothing = terms.floatConstant(longer->format, longer->step == Op::FAdd ? -0.0 : 1.0);
    for (Term added :
         llvm::concat<const Term>(all.take_front(before), all.drop_front(before + kept.size())))
      merged.elements.push_back(addsIfTrue ? terms.select(condition, added, nothing)
                                           : terms.select(condition, nothing, added));
    return keep(std::move(merged));
  }
  return nullptr;
}

Register Arithmetic::combineInAnyOrder(Meaning meaning, Format format,
                                       ArrayRef<Register> operands) {
  Origin own{meaning.step, meaning.flags, {}, format};
  for (const Register &operand : operands) {
    const Origin *inner = operand.origin;
    if (inner && canSplice(meaning, *inner) &&
        own.elements.size() + inner->elements.size() <= maxSplicedElements) {
      own.elements.append(inner->elements);
      own.flags |= inner->flags &
                   (NoSignedZeros | MayFlush | Origin::hasFusedProduct | Origin::hasSubtraction);
    } else if (inner && canFuse(meaning, *inner)) {
      // A plain product is easier to match with a fused one than one wrapped in choices.
      llvm::SmallVector<Term, 2> factors = withoutSpareUnits(terms, format, inner->elements);
      own.elements.push_back(inner->step == Op::FConvert ? factors[0]
                             : factors.size() == 2
                                 ? productOf(terms, format, factors, flushes(format))
                                 : operand.bits);
      own.flags |= Origin::hasFusedProduct | (inner->flags & NoSignedZeros);
    } else if (inner && isFusableDoubling(terms, *inner) && own.step == Op::FAdd &&
               meaning.has(Contract)) {
      Term doubled = productOf(terms, format, {inner->elements[0], terms.floatConstant(format, 2)},
                               flushes(format));
      own.elements.push_back(terms.oneOf({doubled, operand.bits}));
      own.flags |= Origin::hasFusedProduct | (inner->flags & NoSignedZeros);
    } else if (inner && isFusableQuotient(*inner) && own.step == Op::FAdd &&
               meaning.has(Contract)) {
      Term reciprocal =
          terms.floatBinary(Op::FDiv, format, terms.floatConstant(format, 1), inner->elements[1]);
      Term product = productOf(terms, format, {inner->elements[0], reciprocal}, flushes(format));
      own.elements.push_back(terms.oneOf({product, operand.bits}));
      own.flags |= Origin::hasFusedProduct | (inner->flags & NoSignedZeros);
    } else {
      // A product that may not be fused is marked, in case another element may.
      Term bare = operand.bits;
      while (bare.op() == Op::Xor || bare.op() == Op::FConvert || bare.op() == Op::AnyZeroSign)
        bare = bare.operand(0);
      bool isStrictProduct = meaning.step == Op::FAdd && bare.op() == Op::FMul;
      own.elements.push_back(isStrictProduct ? terms.quiet(format, operand.bits) : operand.bits);
    }
  }

  if (meaning.has(Reassociate | Contract) && !isMinOrMaxNum(own.step))
    lookForAlgebra(own, operands);

  unsigned leeway = (own.flags & Origin::hasFusedProduct ? FuseProducts : 0) |
                    (own.flags & MayFlush || flushes(format) ? FlushSteps : 0) |
                    (own.flags & UnorderedZeros ? EqualZeros : 0);
  bool hasOneOrder = own.elements.size() == 2 && !leeway && !isMinOrMaxNum(own.step);
  Register result{{hasOneOrder
                       ? terms.floatBinary(own.step, format, own.elements[0], own.elements[1])
                       : terms.anyOrder(own.step, format, own.elements, leeway)}};
  // Algebra makes `(a + b) - b` plain `a`, which no order of the steps does if b is infinite.
  bool mayCancel = (own.flags & Origin::hasSubtraction) ||
                   (hasNegated && own.step == Op::FAdd && meaning.has(Reassociate));
  if (mayCancel && own.elements.size() <= maxCancelledElements)
    if (auto rest = afterCancelling(terms, format, own.elements); rest.size() < own.elements.size())
      result.bits = terms.oneOf({result.bits, terms.anyOrder(Op::FAdd, format, rest, leeway)});
  if (own.step == Op::FMul && meaning.has(Contract) && operands.size() == 2)
    for (auto [index, factor] : llvm::enumerate(operands))
      if (factor.origin && unitOf(terms, *factor.origin))
        result.bits =
            withSumFused(terms, format, result.bits, *factor.origin, operands[1 - index].bits);
  if (own.flags & ~meaning.flags & NoSignedZeros)
    result.bits = terms.anyZeroSign(format, result.bits);
  if (isMinOrMaxNum(own.step) || meaning.has(Reassociate) || isFusableDoubling(terms, own) ||
      unitOf(terms, own) || (own.flags & Origin::hasWidenedChain) ||
      (own.step == Op::FMul && meaning.has(Contract)))
    result.origin = keep(std::move(own));
  return result;
}

Register Arithmetic::combineFloats(Meaning meaning, Format format, ArrayRef<Register> operands) {
  bool rounds = meaning.step == Op::FAdd || meaning.step == Op::FMul;
  if (meaning.step == Op::FMul)
    for (const Register &operand : operands)
      hasNegated |= operand.bits.isConstant() && operand.bits == terms.floatConstant(format, -1);
  Register result = operands[0];
  if (isMinOrMaxNum(meaning.step) || (rounds && meaning.has(Reassociate | Unordered))) {
    result = combineInAnyOrder(meaning, format, operands);
  } else if (rounds && (meaning.has(Contract) || flushes(format))) {
    for (const Register &operand : operands.drop_front())
      result = combineInAnyOrder(meaning, format, {result, operand});
  } else {
    for (const Register &operand : operands.drop_front())
      result = {{terms.floatBinary(meaning.step, format, result.bits, operand.bits)}};
    if (meaning.has(MayFlush) || flushes(format))
      result = {
          {flushedOrKept(terms, format, result.bits, rounds ? ArrayRef<Register>() : operands)}};
  }

  // A compiler drops a step that does nothing, and then sees one chain through it.
  const Register *kept = passedThrough(terms, meaning, format, operands);
  bool isLinkOfSum = meaning.step == Op::FAdd && result.origin;
  if (kept && !isLinkOfSum && !canSplice(meaning, *kept->origin)) {
    auto negates = [&](const Register &operand) {
      return meaning.step == Op::FMul && operand.bits == terms.floatConstant(format, -1) &&
             &operand != kept;
    };
    if (const Origin *seen =
            llvm::count_if(operands, negates) % 2 ? negate(*kept).origin : kept->origin) {
      Origin origin = *seen;
      origin.flags |= meaning.flags & (NoSignedZeros | MayFlush);
      result.origin = keep(std::move(origin));
    }
  }

  result.poison = poisonOf(operands);
  if (meaning.has(NoNaNs | NoInfinities))
    for (const Register &operand : operands)
      result.poison = either(result.poison, breaksPromise(meaning.flags, format, operand.bits));
  // A step in between that overflows shows in the result as an infinity, or as a new NaN.
  if (rounds && operands.size() > 2 && meaning.has(NoInfinities) && !meaning.has(NoNaNs)) {
    Term hadNaN = Term::boolean(false);
    for (const Register &operand : operands)
      hadNaN = either(hadNaN, terms.isNaN(format, operand.bits));
    result.poison =
        either(result.poison, terms.bitAnd(terms.isNaN(format, result.bits), terms.bitNot(hadNaN)));
  }
  // A minimum or maximum is one of its operands, which have been checked.
  return relax(rounds ? meaning.flags : meaning.flags & NoSignedZeros, format, result);
}

Term Arithmetic::fitsInteger(const Instruction &conversion, Term a) {
  Format format = conversion.operandType.format;
  bool isSigned = conversion.has(Signed);
  double end = std::ldexp(1, conversion.type.width - isSigned);
  Term whole = terms.roundToIntegral(format, a, Rounding::TowardZero);
  // A bound that the format cannot hold becomes an infinity, which itself does not fit.
  Term lowest = terms.floatConstant(format, isSigned ? -end : 0);
  bool isFinite = magnitudeOf(format, lowest.value()) != infinityBits(format);
  return terms.bitAnd(
      terms.compare(isFinite ? FloatPredicate::OGe : FloatPredicate::OGt, format, whole, lowest),
      terms.compare(FloatPredicate::OLt, format, whole, terms.floatConstant(format, end)));
}

Term Arithmetic::floatStep(const Instruction &instruction, ArrayRef<Term> operands) {
  Format from = instruction.operandType.format, to = instruction.type.format;
  Term a = operands[0];
  auto rounding = static_cast<Rounding>(instruction.number);
  switch (instruction.opcode) {
  case Opcode::CompareFloat:
    return terms.compare(static_cast<FloatPredicate>(instruction.number), from, a, operands[1]);
  case Opcode::FloatAbsolute:
    return terms.fabs(a);
  case Opcode::CopySign: {
    Term sign = instruction.has(NoSignedZeros) ? terms.anyZeroSign(from, operands[1]) : operands[1];
    return terms.insert(a, a.width() - 1, isNegative(sign));
  }
  case Opcode::FloatDivide: {
    Term b = instruction.has(NoSignedZeros) ? terms.anyZeroSign(from, operands[1]) : operands[1];
    Term quotient = terms.floatBinary(Op::FDiv, from, a, b);
    if (!instruction.has(Reciprocal))
      return quotient;
    Term reciprocal = terms.floatBinary(Op::FDiv, from, terms.floatConstant(from, 1), b);
    return terms.oneOf({quotient, terms.floatBinary(Op::FMul, from, a, reciprocal)});
  }
  case Opcode::FusedMultiplyAdd:
    return terms.fma(from, a, operands[1], operands[2]);
  case Opcode::Canonicalize:
    return terms.quiet(from, a);
  case Opcode::RoundToIntegral:
    return terms.roundToIntegral(from, a, rounding);
  case Opcode::ConvertFloat:
    return terms.convert(from, to, a, rounding);
  case Opcode::IntToFloat:
    return terms.intToFloat(a, instruction.has(Signed), to);
  case Opcode::FloatToInt:
    return terms.floatToInt(from, a, instruction.has(Signed), instruction.type.width);
  case Opcode::IsInClass:
    return terms.isInClass(from, a, instruction.number);
  default:
    llvm_unreachable("not a float opcode");
  }
}

Register Arithmetic::evaluateFloat(const Instruction &instruction, ArrayRef<Register> operands) {
  Format from = instruction.operandType.format, to = instruction.type.format;
  Opcode opcode = instruction.opcode;
  uint32_t flags = instruction.flags;
  hasNegated |= opcode == Opcode::FloatNegate ||
                (opcode == Opcode::FloatDivide && isUnit(terms, to, operands[1].bits)) ||
                (opcode == Opcode::FloatSubtract && operands[0].bits.isConstant() &&
                 !magnitudeOf(to, operands[0].bits.value()));
  if (opcode == Opcode::FloatNegate)
    return relax(flags, to, negate(operands[0]));
  if (opcode == Opcode::FloatSubtract)
    return combineFloats(
        combining(Op::FAdd, flags | (flags & Reassociate ? Origin::hasSubtraction : 0)), to,
        {operands[0], negate(operands[1])});
  // An fma with a factor of one or nothing to add is a plain step, and can be fused again.
  auto isOneStep = [&] {
    return isUnit(terms, to, operands[0].bits) || isUnit(terms, to, operands[1].bits) ||
           isNeutral(terms, combining(Op::FAdd, flags), to, operands[2].bits);
  };
  if (opcode == Opcode::MultiplyAdd ||
      (opcode == Opcode::FusedMultiplyAdd &&
       (instruction.has(Reassociate) || (instruction.has(Contract) && isOneStep())))) {
    Register product =
        combineFloats(combining(Op::FMul, flags | Contract), to, operands.take_front(2));
    return combineFloats(combining(Op::FAdd, flags | Contract), to, {product, operands[2]});
  }

  llvm::SmallVector<Term, 3> bits;
  Term poison = poisonOf(operands);
  for (const Register &operand : operands) {
    bits.push_back(operand.bits);
    if (from != Format::None)
      poison = either(poison, breaksPromise(flags, from, operand.bits));
  }
  if (opcode == Opcode::FloatToInt && !instruction.has(Saturating))
    poison = either(poison, terms.bitNot(fitsInteger(instruction, bits[0])));
  if (instruction.has(NonNegative))
    poison = either(poison, isNegative(bits[0]));

  Term result = floatStep(instruction, bits);
  bool readsOnlyBits =
      opcode == Opcode::FloatAbsolute || opcode == Opcode::CopySign || opcode == Opcode::IsInClass;
  if (!readsOnlyBits && (flushes(from) || flushes(to))) {
    if (flushes(from))
      for (Term &operand : bits)
        operand = terms.flushDenormal(from, operand);
    Term fromFlushed = floatStep(instruction, bits);
    result = terms.oneOf(
        {flushes(to) ? terms.flushDenormal(to, fromFlushed) : fromFlushed, fromFlushed, result});
  }
  Register relaxed = relax(flags, to, {{result, poison}});
  relaxed.origin = originOfStep(instruction, operands, result);
  return relaxed;
}

const Origin *Arithmetic::originOfStep(const Instruction &instruction, ArrayRef<Register> operands,
                                       Term result) {
  Format from = instruction.operandType.format, to = instruction.type.format;
  const Origin *inner = operands[0].origin;
  if (instruction.opcode == Opcode::Canonicalize && inner && !isMinOrMaxNum(inner->step))
    return inner;
  if (instruction.opcode == Opcode::FloatDivide) {
    Term divisor = operands[1].bits;
    if (inner && isUnit(terms, to, divisor))
      return divisor == terms.fabs(divisor) ? inner : negate(operands[0]).origin;
    if (!instruction.has(Reassociate | Contract))
      return nullptr;
    Origin quotient{Op::FDiv, instruction.flags, {operands[0].bits, divisor}, to};
    lookForAlgebra(quotient, operands);
    return keep(std::move(quotient));
  }
  bool converts = instruction.opcode == Opcode::ConvertFloat;
  if (!inner || isMinOrMaxNum(inner->step) ||
      (!converts && instruction.opcode != Opcode::FloatAbsolute))
    return nullptr;
  if (!converts || widthOf(to) <= widthOf(from) || inner->step != Op::FMul)
    return originBehind(instruction, *inner);
  // A sum that fuses a widened product takes it in the wide format.
  Term wide = terms.convert(from, to, inner->elements[0]);
  for (Term factor : llvm::drop_begin(inner->elements))
    wide = terms.floatBinary(Op::FMul, to, wide, terms.convert(from, to, factor));
  return keep(
      {Op::FConvert, inner->flags | Origin::hasWidenedChain, {terms.oneOf({result, wide})}, to});
}

} // namespace lanecheck::reference
