// Float sums, products, minima and maxima: which steps join into one chain that may be reordered or
// fused, and the `Origin` that carries a chain from one op to the next.
#include "oracles/reference/program/Arithmetic.h"
#include "oracles/simt/LatitudeNotes.h"
#include "oracles/simt/Stop.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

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

/// A product that may not be fused keeps its mark on the outside.
Term flushedElement(TermBuilder &terms, Format format, Term element) {
  if (element.op() == Op::Quiet && element.format() == format)
    return terms.quiet(format, terms.flushDenormal(format, element.operand(0)));
  return terms.flushDenormal(format, element);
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
Term withSumFused(TermBuilder &terms, Flushing flushing, Term product, const Origin &sum, Term y) {
  Format format = sum.format;
  Term unit = unitOf(terms, sum), x = sum.elements[sum.elements[0] == unit];
  if (flushing.mustFlushInputs())
    std::tie(x, y) = std::pair(terms.flushDenormal(format, x), terms.flushDenormal(format, y));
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

const Origin *Arithmetic::keep(Origin origin) {
  // A loop that uses its sum in each turn copies the elements, which `MemoryBudget` does not see.
  constexpr size_t maxElements = 24'000'000;
  keptElements += origin.elements.size();
  if (keptElements > maxElements)
    noEnd(Stop::Kind::Undecided,
          "more than " + llvm::Twine(maxElements) + " elements in the steps of float reductions");
  if (!origin.flushing)
    origin.flushing = denormals.of(origin.format);
  return &origins.emplace_back(std::move(origin));
}

Register Arithmetic::negate(Register a) {
  a = whole(a);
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

/// Of two factors. Flushing a factor can take away a product that is itself no denormal.
Term Arithmetic::productToFuse(Format format, ArrayRef<Term> factors) {
  Term product = terms.floatBinary(Op::FMul, format, factors[0], factors[1]);
  if (denormals.of(format).inputs == Flushing::Inputs::Kept)
    return product;
  Term ofFlushed = terms.floatBinary(Op::FMul, format, terms.flushDenormal(format, factors[0]),
                                     terms.flushDenormal(format, factors[1]));
  return denormals.ofStep(combining(Op::FMul), format, factors).mustFlushInputs()
             ? ofFlushed
             : terms.oneOf({ofFlushed, product});
}

Term Arithmetic::reduce(const Origin &chain, ArrayRef<Term> elements) {
  Format format = chain.format;
  Flushing flushing = denormals.ofStep(combining(chain.step, chain.flags), format, elements);
  bool fuses = chain.flags & Origin::hasFusedProduct;
  unsigned leeway = (fuses ? FuseProducts : 0) | (chain.flags & UnorderedZeros ? EqualZeros : 0);
  auto flushed = [&] {
    return llvm::map_to_vector(elements, [&](Term element) {
      return fuses && fusableProducts.contains(element) ? element
                                                        : flushedElement(terms, format, element);
    });
  };
  // Code may combine a lone element with the identity.
  if (elements.size() == 1 && flushing.isAny())
    return terms.oneOf({terms.quiet(format, flushedElement(terms, format, elements[0])),
                        terms.quiet(format, elements[0])});
  if (isMinOrMaxNum(chain.step)) {
    auto of = [&](ArrayRef<Term> read, unsigned more = 0) {
      return terms.anyOrder(chain.step, format, read, leeway | more);
    };
    if (flushing.inputs == Flushing::Inputs::Either)
      return terms.oneOf({of(flushed()), of(elements, flushing.leeway())});
    if (flushing.mustFlushInputs())
      return of(flushed());
    Term result = of(elements);
    return flushing.mayFlushResult ? terms.oneOf({terms.flushDenormal(format, result), result})
                                   : result;
  }
  leeway |= flushing.leeway();
  if (elements.size() == 2 && !leeway)
    return terms.floatBinary(chain.step, format, elements[0], elements[1]);
  return terms.anyOrder(chain.step, format, flushing.mustFlushInputs() ? flushed() : elements,
                        leeway);
}

Term Arithmetic::extremumInOrder(Meaning meaning, Format format, ArrayRef<Term> operands) {
  auto flush = [&](Term value) { return terms.flushDenormal(format, value); };
  auto of = [&](ArrayRef<Term> read) {
    Term result = read[0];
    for (Term operand : read.drop_front())
      result = terms.floatBinary(meaning.step, format, result, operand);
    return result;
  };
  Flushing flushing = denormals.ofStep(meaning, format, operands);
  if (flushing.mustFlushInputs())
    return of(llvm::map_to_vector(operands, flush));
  Term result = of(operands);
  if (flushing.inputs == Flushing::Inputs::Kept)
    return flushing.mayFlushResult ? terms.oneOf({flush(result), result}) : result;
  // Code may compare the operands flushed, and give the winner as it was.
  Term flushed = of(llvm::map_to_vector(operands, flush));
  llvm::SmallVector<Term, 4> readings = {flushed, result};
  for (Term operand : operands)
    readings.push_back(terms.select(terms.eq(flush(operand), flushed), operand, result));
  return terms.oneOf(readings);
}

Register Arithmetic::combineInAnyOrder(Meaning meaning, Format format,
                                       ArrayRef<Register> operands) {
  Origin own{meaning.step, meaning.flags, {}, format};
  auto markLastAsFusable = [&](const Origin &product) {
    own.flags |= Origin::hasFusedProduct | (product.flags & NoSignedZeros);
    if (denormals.of(format).mustFlushInputs())
      fusableProducts.insert_range(
          std::array{own.elements.back(), terms.fneg(own.elements.back())});
  };
  for (const Register &operand : operands) {
    const Origin *inner = operand.origin;
    if (inner && inner->flushing != denormals.of(inner->format))
      inner = nullptr;
    if (inner && canSplice(meaning, *inner) &&
        own.elements.size() + inner->elements.size() <= maxSplicedElements) {
      own.elements.append(inner->elements);
      own.flags |=
          inner->flags & (NoSignedZeros | Origin::hasFusedProduct | Origin::hasSubtraction);
    } else if (inner && canFuse(meaning, *inner)) {
      // A plain product is easier to match with a fused one than one wrapped in choices.
      llvm::SmallVector<Term, 2> factors = withoutSpareUnits(terms, format, inner->elements);
      own.elements.push_back(inner->step == Op::FConvert ? factors[0]
                             : factors.size() == 2       ? productToFuse(format, factors)
                                                         : operand.bits);
      markLastAsFusable(*inner);
    } else if (inner && isFusableDoubling(terms, *inner) && own.step == Op::FAdd &&
               meaning.has(Contract)) {
      Term doubled = productToFuse(format, {inner->elements[0], terms.floatConstant(format, 2)});
      own.elements.push_back(terms.oneOf({doubled, operand.bits}));
      markLastAsFusable(*inner);
    } else if (inner && isFusableQuotient(*inner) && own.step == Op::FAdd &&
               meaning.has(Contract)) {
      Term reciprocal =
          terms.floatBinary(Op::FDiv, format, terms.floatConstant(format, 1), inner->elements[1]);
      Term product = productToFuse(format, {inner->elements[0], reciprocal});
      own.elements.push_back(terms.oneOf({product, operand.bits}));
      markLastAsFusable(*inner);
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

  Register result{{denormals.orFolded(meaning, format, own.elements, reduce(own, own.elements))}};
  // Algebra makes `(a + b) - b` plain `a`, which no order of the steps does if b is infinite.
  bool mayCancel = (own.flags & Origin::hasSubtraction) ||
                   (hasNegated && own.step == Op::FAdd && meaning.has(Reassociate));
  if (mayCancel && own.elements.size() <= maxCancelledElements)
    if (auto rest = afterCancelling(terms, format, own.elements);
        rest.size() < own.elements.size()) {
      result.bits = terms.oneOf({result.bits, reduce(own, rest)});
      if (run.memory.side() == Memory::Side::Emitted)
        run.notes.emplace(cancellationNote);
    }
  if (own.step == Op::FMul && meaning.has(Contract) && operands.size() == 2)
    for (auto [index, factor] : llvm::enumerate(operands))
      if (factor.origin && unitOf(terms, *factor.origin))
        result.bits = withSumFused(terms, denormals.of(format), result.bits, *factor.origin,
                                   operands[1 - index].bits);
  if (own.flags & ~meaning.flags & NoSignedZeros)
    result.bits = terms.anyZeroSign(format, result.bits);
  if (isMinOrMaxNum(own.step) || meaning.has(Reassociate) || isFusableDoubling(terms, own) ||
      unitOf(terms, own) || (own.flags & Origin::hasWidenedChain) ||
      (own.step == Op::FMul && meaning.has(Contract)))
    result.origin = keep(std::move(own));
  return result;
}

/// A step in between that overflows shows in the result, unless an element is NaN. So it is looked
/// for among the elements that may be combined before any NaN is.
Term Arithmetic::overflowsOnTheWay(Meaning meaning, Format format, ArrayRef<Register> operands,
                                   const Register &result) {
  auto elements = llvm::map_to_vector(operands, [](const Register &one) { return one.bits; });
  if (elements.size() == 2 && meaning.has(Reassociate) && result.origin &&
      result.origin->step == meaning.step)
    elements.assign(result.origin->elements.begin(), result.origin->elements.end());
  Term isLeftOut = Term::boolean(false);
  if (elements.size() <= 2)
    return isLeftOut;
  Term identity = terms.floatConstant(format, meaning.step == Op::FAdd ? -0.0 : 1);
  auto numbers = llvm::map_to_vector(elements, [&](Term element) {
    Term isNaN = terms.isNaN(format, element);
    isLeftOut = meaning.has(Reassociate | Unordered) ? isNaN : either(isLeftOut, isNaN);
    return Register{{terms.select(isLeftOut, identity, element)}};
  });
  meaning.flags &= ~NoInfinities;
  return breaksPromise(NoNaNs | NoInfinities, format,
                       combineWholeFloats(meaning, format, numbers).bits);
}

Register Arithmetic::combineWholeFloats(Meaning meaning, Format format,
                                        ArrayRef<Register> operands) {
  bool rounds = meaning.step == Op::FAdd || meaning.step == Op::FMul;
  if (meaning.step == Op::FMul)
    for (const Register &operand : operands)
      hasNegated |= operand.bits.isConstant() && operand.bits == terms.floatConstant(format, -1);
  Register result = operands[0];
  if (isMinOrMaxNum(meaning.step) || (rounds && meaning.has(Reassociate | Unordered))) {
    result = combineInAnyOrder(meaning, format, operands);
  } else if (rounds && (meaning.has(Contract) || denormals.of(format).isAny())) {
    for (const Register &operand : operands.drop_front())
      result = combineInAnyOrder(meaning, format, {result, operand});
  } else if (rounds) {
    for (const Register &operand : operands.drop_front())
      result = {{terms.floatBinary(meaning.step, format, result.bits, operand.bits)}};
  } else {
    auto bits = llvm::map_to_vector(operands, [](const Register &operand) { return operand.bits; });
    result = {{denormals.orFolded(meaning, format, bits, extremumInOrder(meaning, format, bits))}};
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
      origin.flags |= meaning.flags & NoSignedZeros;
      result.origin = keep(std::move(origin));
    }
  }

  result.poison = poisonOf(operands);
  if (meaning.has(NoNaNs | NoInfinities))
    for (const Register &operand : operands)
      result.poison = either(result.poison, breaksPromise(meaning.flags, format, operand.bits));
  if (rounds && meaning.has(NoInfinities) && !meaning.has(NoNaNs))
    result.poison = either(result.poison, overflowsOnTheWay(meaning, format, operands, result));
  // A minimum or maximum is one of its operands, which have been checked.
  return relax(rounds ? meaning.flags : meaning.flags & NoSignedZeros, format, result);
}

const Origin *Arithmetic::originOfStep(const Instruction &instruction, ArrayRef<Register> operands,
                                       Term result) {
  Format from = instruction.operandType.format, to = instruction.type.format;
  const Origin *inner = operands[0].origin;
  if (instruction.opcode == Opcode::Canonicalize && inner && !isMinOrMaxNum(inner->step))
    return inner;
  if (instruction.opcode == Opcode::SquareRoot && instruction.has(Approximate | Contract))
    return keep({Op::FSqrt, instruction.flags & Approximate, {operands[0].bits}, to});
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
  auto productOf = [&](bool flushes) {
    Term wide;
    for (Term factor : inner->elements) {
      factor = terms.convert(from, to, flushes ? terms.flushDenormal(from, factor) : factor);
      wide = wide ? terms.floatBinary(Op::FMul, to, wide, factor) : factor;
    }
    return wide;
  };
  Flushing::Inputs inputs = denormals.ofStep(combining(Op::FMul), from, inner->elements).inputs;
  Term wide = terms.oneOf({productOf(inputs != Flushing::Inputs::Kept),
                           productOf(inputs == Flushing::Inputs::Flushed)});
  return keep(
      {Op::FConvert, inner->flags | Origin::hasWidenedChain, {terms.oneOf({result, wide})}, to});
}

} // namespace lanecheck::reference
