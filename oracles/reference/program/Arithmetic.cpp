#include "oracles/reference/program/Arithmetic.h"

#include "oracles/terms/Ranges.h"

#include "llvm/Support/SaveAndRestore.h"

#include "llvm/ADT/SmallVectorExtras.h"

using llvm::ArrayRef;

namespace lanecheck::reference {

Arithmetic::Arithmetic(const Program &program, Run &run)
    : denormals(program, run), program(program), run(run), terms(run.terms),
      folds(program, run, *this) {
  if (run.memory.side() == Memory::Side::Emitted)
    ranges = std::make_unique<Ranges>();
}

Arithmetic::~Arithmetic() = default;

Term Arithmetic::poisonOf(ArrayRef<Register> operands) {
  Term poison = Term::boolean(false);
  for (const Register &operand : operands)
    poison = either(poison, operand.poison);
  return poison;
}

Term Arithmetic::overflows(Op step, bool isSigned, Term a, Term b) {
  Term result = terms.binary(step, a, b);
  unsigned width = a.width();
  if (step == Op::Add)
    return isSigned ? isNegative(terms.bitAnd(terms.bitXor(a, result), terms.bitXor(b, result)))
                    : terms.compare(IntPredicate::ULt, result, a);
  if (step == Op::Sub)
    return isSigned ? isNegative(terms.bitAnd(terms.bitXor(a, result), terms.bitXor(a, b)))
                    : terms.compare(IntPredicate::ULt, a, b);
  if (step == Op::Shl)
    return terms.compare(IntPredicate::Ne, terms.binary(isSigned ? Op::AShr : Op::LShr, result, b),
                         a);
  if (2 * width <= maxWidth) {
    auto widen = [&](Term term) { return terms.extend(term, 2 * width, isSigned); };
    return terms.compare(IntPredicate::Ne, terms.mul(widen(a), widen(b)), widen(result));
  }
  // Dividing back misses only -1 * MIN, which the other operand's division catches.
  auto isLost = [&](Term factor, Term other) {
    Term quotient = terms.binary(isSigned ? Op::SDiv : Op::UDiv, result, factor);
    return terms.bitAnd(terms.isNonZero(factor), terms.compare(IntPredicate::Ne, quotient, other));
  };
  return terms.bitOr(isLost(a, b), isLost(b, a));
}

Term Arithmetic::saturate(Op step, bool isSigned, Term a, Term b) {
  unsigned width = a.width();
  Term bound = isSigned ? terms.select(isNegative(a), terms.constant(width, signBit(width)),
                                       terms.constant(width, signBit(width) - 1))
               : step == Op::Sub ? terms.zero(width)
                                 : terms.allOnes(width);
  return terms.select(overflows(step, isSigned, a, b), bound, terms.binary(step, a, b));
}

Term Arithmetic::divideRounded(Rounding rounding, bool isSigned, Term a, Term b) {
  Term quotient = terms.binary(isSigned ? Op::SDiv : Op::UDiv, a, b);
  Term isInexact = terms.isNonZero(terms.binary(isSigned ? Op::SRem : Op::URem, a, b));
  Term isBelowZero = isSigned ? isNegative(terms.bitXor(a, b)) : Term::boolean(false);
  if (rounding == Rounding::Down)
    return terms.sub(quotient, terms.zext(terms.bitAnd(isInexact, isBelowZero), a.width()));
  return terms.add(quotient,
                   terms.zext(terms.bitAnd(isInexact, terms.bitNot(isBelowZero)), a.width()));
}

Value Arithmetic::integerStep(Meaning meaning, Term a, Term b) {
  Op step = meaning.step;
  Value result{terms.binary(step, a, b)};
  auto poisonIf = [&](Term condition) { result.poison = either(result.poison, condition); };

  bool isShift = step == Op::Shl || step == Op::LShr || step == Op::AShr;
  if (isShift)
    poisonIf(terms.compare(IntPredicate::UGe, b, terms.constant(b.width(), b.width())));
  for (bool isSigned : {true, false})
    if (meaning.has(isSigned ? NoSignedWrap : NoUnsignedWrap) &&
        (!ranges || result.bits.isConstant() || !ranges->neverOverflows(step, isSigned, a, b)))
      poisonIf(overflows(step, isSigned, a, b));
  if (meaning.has(Exact))
    poisonIf(terms.compare(IntPredicate::Ne,
                           terms.binary(isShift ? Op::Shl : Op::Mul, result.bits, b), a));
  if (meaning.has(Disjoint))
    poisonIf(terms.isNonZero(terms.bitAnd(a, b)));
  return result;
}

Value Arithmetic::resize(Meaning meaning, Term a, unsigned width) {
  Value result{terms.extend(a, width, meaning.has(Signed))};
  auto poisonIfChanged = [&](bool isSigned) {
    if (ranges && width < a.width() &&
        (isSigned ? ranges->of(a).getMinSignedBits() : ranges->of(a).getActiveBits()) <= width)
      return;
    Term restored = terms.extend(result.bits, a.width(), isSigned);
    result.poison = either(result.poison, terms.compare(IntPredicate::Ne, restored, a));
  };
  if (meaning.has(NonNegative))
    result.poison = isNegative(a);
  if (meaning.has(NoSignedWrap))
    poisonIfChanged(/*isSigned=*/true);
  if (meaning.has(NoUnsignedWrap))
    poisonIfChanged(/*isSigned=*/false);
  return result;
}

Value Arithmetic::evaluateInteger(const Instruction &instruction, ArrayRef<Register> operands) {
  Term a = operands[0].bits, b = operands.size() > 1 ? operands[1].bits : Term();
  unsigned width = instruction.type.width;
  bool isSigned = instruction.has(Signed);
  Term never = Term::boolean(false);

  switch (instruction.opcode) {
  case Opcode::Overflows:
    return {overflows(instruction.step, isSigned, a, b)};
  case Opcode::Saturate:
    return {saturate(instruction.step, isSigned, a, b)};
  case Opcode::MultiplyHigh:
    return {terms.mulHigh(a, b, isSigned)};
  case Opcode::RoundedDivide:
    return {divideRounded(static_cast<Rounding>(instruction.number), isSigned, a, b)};
  case Opcode::Absolute:
    return {terms.binary(Op::SMax, a, terms.neg(a)),
            instruction.has(NoSignedWrap) ? terms.eq(a, terms.constant(width, signBit(width)))
                                          : never};
  case Opcode::FunnelShift: {
    Term whole = terms.constant(width, width);
    Term amount = terms.binary(Op::URem, operands[2].bits, whole);
    Term left = instruction.step == Op::Shl ? amount : terms.sub(whole, amount);
    return {terms.bitOr(terms.binary(Op::Shl, a, left),
                        terms.binary(Op::LShr, b, terms.sub(whole, left)))};
  }
  case Opcode::CountBits:
    return {terms.countBits(instruction.step, a),
            instruction.has(NonZero) ? terms.eq(a, terms.zero(width)) : never};
  case Opcode::Reverse: {
    llvm::SmallVector<Term, 16> units;
    for (unsigned end = width; end > 0; end -= instruction.number)
      units.push_back(terms.extract(a, end - instruction.number, instruction.number));
    return {terms.concat(units)};
  }
  case Opcode::Resize:
    return resize(instruction, a, width);
  case Opcode::Extract:
    return {terms.extract(a, instruction.number, width)};
  case Opcode::Concat:
    return {terms.concat(
        llvm::map_to_vector<8>(operands, [](const Register &part) { return part.bits; }))};
  case Opcode::Offset:
    return {
        terms.add(a, terms.mul(terms.sext(b, width), terms.constant(width, instruction.number)))};
  case Opcode::CompareInt:
    return {terms.compare(static_cast<IntPredicate>(instruction.number), a, b),
            instruction.has(SameSign) ? isNegative(terms.bitXor(a, b)) : never};
  case Opcode::OneOf:
    return {terms.oneOf({a, b})};
  default:
    llvm_unreachable("not an integer opcode");
  }
}

Register Arithmetic::combine(Meaning meaning, ScalarType type, ArrayRef<Register> operands) {
  if (meaning.step >= Op::AnyTree)
    return {folds.evaluate(meaning, llvm::SmallVector<Value>(operands.begin(), operands.end()))};
  if (meaning.step >= Op::FAdd)
    return combineFloats(meaning, type.format, operands);
  Value result{operands[0].bits, poisonOf(operands)};
  for (const Register &operand : operands.drop_front()) {
    Value next = integerStep(meaning, result.bits, operand.bits);
    result = {next.bits, either(result.poison, next.poison)};
  }
  return {result};
}

Register Arithmetic::select(Term condition, const Register &ifTrue, const Register &ifFalse) {
  if (condition.isConstant())
    return condition.isTrue() ? ifTrue : ifFalse;
  if ((ifTrue.origin && ifTrue.origin->link) || (ifFalse.origin && ifFalse.origin->link))
    return select(condition, whole(ifTrue), whole(ifFalse));
  return {{terms.select(condition, ifTrue.bits, ifFalse.bits),
           terms.select(condition, ifTrue.poison, ifFalse.poison)},
          originOfChoice(condition, ifTrue, ifFalse)};
}

Register Arithmetic::evaluate(const Instruction &instruction, ArrayRef<Register> operands) {
  unsigned width = instruction.type.width;
  switch (instruction.opcode) {
  case Opcode::Combine:
    return combine(instruction, instruction.type, operands);
  case Opcode::Ptx:
    return evaluatePtx(instruction, operands);
  case Opcode::Copy: {
    bool addsFreedom =
        operands[0].origin && instruction.flags & ~operands[0].origin->flags & NoSignedZeros;
    return relax(instruction.flags, instruction.type.format,
                 addsFreedom ? whole(operands[0]) : operands[0]);
  }
  case Opcode::Select: {
    Register chosen = select(operands[0].bits, operands[1], operands[2]);
    chosen.poison = either(chosen.poison, operands[0].poison);
    return relax(instruction.flags, instruction.type.format, chosen);
  }
  case Opcode::Concat:
    // With one part it is a bitcast, which a compiler sees through.
    if (operands.size() == 1 && operands[0].origin &&
        operands[0].origin->survivesAs(instruction.type))
      return operands[0];
    break;
  case Opcode::PoisonUnless:
    // It leaves no instruction behind, so the steps on both sides of it can meet.
    return {{operands[0].bits, either(poisonOf(operands), terms.bitNot(operands[1].bits))},
            operands[0].origin};
  case Opcode::Unspecified:
    return {{terms.variable(VariableKind::Unspecified, width, "undef")}};
  case Opcode::Freeze: {
    const Register &a = operands[0];
    if (a.poison.isFalse())
      return a;
    Term anything = terms.variable(VariableKind::Unspecified, width, "frozen poison");
    // A compiler moves it to the operands of a float step, which then joins the next one.
    uint32_t flags = a.origin ? a.origin->flags & (Reassociate | Contract) : 0;
    return {{terms.select(a.poison, anything, a.bits)}, flags ? keep({Op::Quiet, flags}) : nullptr};
  }
  case Opcode::CanDivide: {
    const Register &a = operands[0], &b = operands[1];
    unsigned bits = a.bits.width();
    Term isUndefined = either(b.poison, terms.eq(b.bits, terms.zero(bits)));
    if (instruction.has(Signed)) {
      Term mayBeLowest = either(a.poison, terms.eq(a.bits, terms.constant(bits, signBit(bits))));
      isUndefined =
          either(isUndefined, terms.bitAnd(mayBeLowest, terms.eq(b.bits, terms.allOnes(bits))));
    }
    return {{terms.bitNot(isUndefined)}};
  }
  default:
    break;
  }
  if (instruction.opcode >= Opcode::FloatNegate || instruction.opcode == Opcode::CompareFloat)
    return evaluateFloat(instruction, operands);
  Value result = evaluateInteger(instruction, operands);
  return {{result.bits, either(poisonOf(operands), result.poison)}};
}

Register Arithmetic::update(const Instruction &atomic, Register cell, ArrayRef<Register> operands) {
  // Atomics on one cell may be gathered in any tree, but each operand is rounded by then.
  Register operand{{operands[0].bits, operands[0].poison}};
  ScalarType type = atomic.type;
  uint32_t flags = type.isFloat() ? atomic.flags | Reassociate : 0;
  llvm::SaveAndRestore onlyForThis(denormals.isOpen, denormals.isOpenFor(atomic));
  Term poison = either(cell.poison, operand.poison);
  Term zero = terms.zero(type.width), one = terms.constant(type.width, 1);

  switch (static_cast<AtomicKind>(atomic.number)) {
  case AtomicKind::Combine:
    return combine(combining(atomic.step, flags), type, {cell, operand});
  case AtomicKind::Subtract:
    if (!type.isFloat())
      return {{terms.sub(cell.bits, operand.bits), poison}};
    // cell - (a + b) and (cell - a) - b can differ in the sign of a zero.
    return combine(combining(Op::FAdd, flags | NoSignedZeros), type, {cell, negate(operand)});
  case AtomicKind::Nand:
    return {{terms.bitNot(terms.bitAnd(cell.bits, operand.bits)), poison}};
  case AtomicKind::Exchange:
    return operand;
  case AtomicKind::CompareExchange: {
    Register result = select(terms.eq(cell.bits, operand.bits), operands[1], cell);
    return {{result.bits, either(poison, result.poison)}};
  }
  case AtomicKind::IncrementWrap:
    return {{terms.select(terms.compare(IntPredicate::UGe, cell.bits, operand.bits), zero,
                          terms.add(cell.bits, one)),
             poison}};
  case AtomicKind::DecrementWrap: {
    Term wraps = terms.bitOr(terms.eq(cell.bits, zero),
                             terms.compare(IntPredicate::UGt, cell.bits, operand.bits));
    return {{terms.select(wraps, operand.bits, terms.sub(cell.bits, one)), poison}};
  }
  }
  llvm_unreachable("every update is handled");
}

} // namespace lanecheck::reference
