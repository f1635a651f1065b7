// Moves, logic, shifts and bit fields.
#include "oracles/machine/ptx/Semantics.h"
#include "oracles/simt/Stop.h"

namespace lanecheck::ptx {
namespace {

Term move(const Sources &in) { return in.a; }

template <Op Operation>
Term logic(const Sources &in) {
  return in.terms.binary(Operation, in.a, in.b);
}

Term complement(const Sources &in) { return in.terms.bitNot(in.a); }

Term logicalNot(const Sources &in) {
  return in.terms.zext(in.terms.bitNot(in.terms.isNonZero(in.a)), in.a.width());
}

/// The function with this truth table. The first input picks the table's upper or lower half.
Term lookUp(TermBuilder &terms, unsigned table, llvm::ArrayRef<Term> inputs) {
  if (inputs.empty())
    return table & 1 ? terms.allOnes(32) : terms.zero(32);
  unsigned half = 1U << (inputs.size() - 1), mask = (1U << half) - 1;
  unsigned ifClear = table & mask, ifSet = table >> half & mask;
  Term input = inputs.front();
  Term low = lookUp(terms, ifClear, inputs.drop_front());
  if (ifSet == ifClear)
    return low;
  if (ifSet == (ifClear ^ mask))
    return terms.bitXor(input, low);
  if (ifSet == mask)
    return terms.bitOr(input, low);
  Term high = lookUp(terms, ifSet, inputs.drop_front());
  return terms.bitOr(terms.bitAnd(input, high), terms.bitAnd(terms.bitNot(input), low));
}

Term logic3(const Sources &in) {
  return lookUp(in.terms, concrete(in.d, "the table of lop3"), {in.a, in.b, in.c});
}

/// Shifts by a 32-bit amount. Past the width it shifts everything out, as the term ops do.
Term shift(TermBuilder &terms, Op op, Term value, Term amount) {
  unsigned width = value.width();
  if (width < 32 && !terms.extract(amount, width, 32 - width).isZero())
    amount = terms.binary(Op::UMin, amount, terms.constant(32, width));
  return terms.binary(op, value, terms.zext(amount, width));
}

Term shiftLeft(const Sources &in) { return shift(in.terms, Op::Shl, in.a, in.b); }

Op rightShiftOp(const Form &form) { return form.type.isSigned() ? Op::AShr : Op::LShr; }

Term shiftRight(const Sources &in) { return shift(in.terms, rightShiftOp(in.form), in.a, in.b); }

/// An amount after `.clamp` or `.wrap`.
Term limited(const Sources &in, Term amount) {
  return in.form.has(Modifier::Clamp) ? in.terms.binary(Op::UMin, amount, in.terms.constant(32, 32))
                                      : in.terms.bitAnd(amount, in.terms.constant(32, 31));
}

template <Op Direction>
Term funnelShift(const Sources &in) {
  Term shifted = shift(in.terms, Direction, in.terms.concat({in.a, in.b}), limited(in, in.c));
  return in.terms.extract(shifted, Direction == Op::Shl ? 32 : 0, 32);
}

Term lowMask(TermBuilder &terms, unsigned width, Term length) {
  return terms.bitNot(shift(terms, Op::Shl, terms.allOnes(width), length));
}

/// The lowest `length` bits of `value`, extended as the form's type says. Zero if there are none.
Term extendField(const Sources &in, Term value, Term length) {
  TermBuilder &terms = in.terms;
  unsigned width = value.width();
  if (!in.form.type.isSigned())
    return terms.bitAnd(value, lowMask(terms, width, length));
  Term full = terms.constant(32, width);
  Term unused = terms.sub(full, terms.binary(Op::UMin, length, full));
  return shift(terms, Op::AShr, shift(terms, Op::Shl, value, unused), unused);
}

Term lowByte(TermBuilder &terms, Term value) { return terms.zext(terms.trunc(value, 8), 32); }

/// The manual takes the low byte of a position or a length. For 64 bits an H100 looks at more.
Term unlessPastAByte(const Sources &in, Term position, Term length, Term result) {
  TermBuilder &terms = in.terms;
  if (result.width() < 64)
    return result;
  Term isPast = terms.isNonZero(terms.extract(terms.bitOr(position, length), 8, 24));
  if (isPast.isFalse())
    return result;
  return terms.select(
      isPast, terms.variable(VariableKind::Unknown, 64, "a 64-bit field with a bound above 255"),
      result);
}

Term extractField(const Sources &in) {
  Term shifted = shift(in.terms, rightShiftOp(in.form), in.a, lowByte(in.terms, in.b));
  return unlessPastAByte(in, in.b, in.c, extendField(in, shifted, lowByte(in.terms, in.c)));
}

Term extendLowBits(const Sources &in) { return extendField(in, in.a, limited(in, in.b)); }

Term insertField(const Sources &in) {
  TermBuilder &terms = in.terms;
  Term start = lowByte(terms, in.c);
  Term mask = shift(terms, Op::Shl, lowMask(terms, in.a.width(), lowByte(terms, in.d)), start);
  return unlessPastAByte(in, in.c, in.d,
                         terms.bitOr(terms.bitAnd(shift(terms, Op::Shl, in.a, start), mask),
                                     terms.bitAnd(in.b, terms.bitNot(mask))));
}

Term bitMask(const Sources &in) {
  return shift(in.terms, Op::Shl, lowMask(in.terms, 32, limited(in, in.b)), limited(in, in.a));
}

template <Op Count>
Term countBits(const Sources &in) {
  return in.terms.trunc(in.terms.countBits(Count, in.a), 32);
}

Term reverse(const Sources &in) { return in.terms.reverseBits(in.a); }

Term findHighestBit(const Sources &in) {
  TermBuilder &terms = in.terms;
  Term highest = terms.constant(32, in.a.width() - 1);
  Term value = in.a;
  if (in.form.type.isSigned())
    value = terms.bitXor(value, shift(terms, Op::AShr, value, highest));
  Term zeros = terms.trunc(terms.countBits(Op::LeadingZeros, value), 32);
  Term found = in.form.has(Modifier::ShiftAmount) ? zeros : terms.sub(highest, zeros);
  return terms.select(terms.isNonZero(value), found, terms.allOnes(32));
}

Term findNthBit(const Sources &in) {
  uint64_t mask = concrete(in.a, "the mask of fns");
  uint64_t base = concrete(in.b, "the base of fns");
  int64_t offset = static_cast<int32_t>(concrete(in.c, "the offset of fns"));
  if (base > 31)
    return in.terms.undefined(32, "fns from a base above 31");
  if (offset == 0)
    return in.terms.constant(32, mask >> base & 1 ? base : ~0U);
  int64_t remaining = std::abs(offset);
  for (auto position = static_cast<int>(base); position >= 0 && position < 32;
       position += offset > 0 ? 1 : -1)
    if (mask >> position & 1 && --remaining == 0)
      return in.terms.constant(32, position);
  return in.terms.allOnes(32);
}

/// Each nibble of c picks a byte of b:a, and with its top bit set, that byte's sign.
Term permute(const Sources &in) {
  TermBuilder &terms = in.terms;
  std::array<Term, 4> bytes;
  for (unsigned index = 0; index < bytes.size(); ++index) {
    Term selector = terms.extract(in.c, 4 * index, 3);
    Term byte;
    if (selector.isConstant()) {
      auto number = static_cast<unsigned>(selector.value());
      byte = terms.extract(number < 4 ? in.a : in.b, number % 4 * 8, 8);
    } else {
      Term distance = terms.concat({terms.zero(3), selector, terms.zero(26)});
      byte = terms.trunc(shift(terms, Op::LShr, terms.concat({in.a, in.b}), distance), 8);
    }
    Term takesSign = terms.bit(in.c, 4 * index + 3);
    bytes[index] = takesSign.isFalse()
                       ? byte
                       : terms.select(takesSign, terms.sext(terms.bit(byte, 7), 8), byte);
  }
  return terms.concat(bytes);
}

/// The low two bits of c pick one of four selectors, of which the first is lowest in `Selectors`.
template <uint64_t Selectors>
Term permuteByMode(const Sources &in) {
  TermBuilder &terms = in.terms;
  Term distance = terms.concat({terms.zero(4), terms.trunc(in.c, 2), terms.zero(26)});
  Term selector = shift(terms, Op::LShr, terms.constant(64, Selectors), distance);
  return permute({terms, in.form, in.a, in.b, selector});
}

constexpr Opcode opcodes[] = {
    {"mov pred|$bits|b128|$int|f32|f64", "tt", move},
    {"and pred|$bits", "ttt", logic<Op::And>},
    {"or pred|$bits", "ttt", logic<Op::Or>},
    {"xor pred|$bits", "ttt", logic<Op::Xor>},
    {"not pred|$bits", "tt", complement},
    {"cnot $bits", "tt", logicalNot},
    {"lop3 b32", "ttttu", logic3},
    {"shl $bits", "ttu", shiftLeft},
    {"shr $bits|$int", "ttu", shiftRight},
    {"shf l clamp|wrap b32", "tttu", funnelShift<Op::Shl>},
    {"shf r clamp|wrap b32", "tttu", funnelShift<Op::LShr>},
    {"bfe $word", "ttuu", extractField},
    {"bfi b32|b64", "tttuu", insertField},
    {"szext clamp|wrap u32|s32", "ttu", extendLowBits},
    {"bmsk clamp|wrap b32", "tuu", bitMask},
    {"popc b32|b64", "ut", countBits<Op::Popcount>},
    {"clz b32|b64", "ut", countBits<Op::LeadingZeros>},
    {"brev b32|b64", "tt", reverse},
    {"bfind shiftamt? $word", "ut", findHighestBit},
    {"fns b32", "ttuu", findNthBit},
    {"prmt b32", "tttt", permute},
    {"prmt b32 f4e", "tttt", permuteByMode<0x6543'5432'4321'3210>},
    {"prmt b32 b4e", "tttt", permuteByMode<0x0123'7012'6701'5670>},
    {"prmt b32 rc8", "tttt", permuteByMode<0x3333'2222'1111'0000>},
    {"prmt b32 ecl", "tttt", permuteByMode<0x3333'3222'3211'3210>},
    {"prmt b32 ecr", "tttt", permuteByMode<0x3210'2210'1110'0000>},
    {"prmt b32 rc16", "tttt", permuteByMode<0x3232'1010'3232'1010>},
};

} // namespace

llvm::ArrayRef<Opcode> bitOpcodes() { return opcodes; }

} // namespace lanecheck::ptx
