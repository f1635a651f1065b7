// Integer arithmetic, carry chains and conversions between integers.
#include "oracles/machine/ptx/Lane.h"
#include "oracles/machine/ptx/Semantics.h"

namespace lanecheck::ptx {
namespace {

/// `value`, which is signed, limited to the range of `type`.
Term saturate(TermBuilder &terms, Term value, Type type) {
  unsigned width = type.elementWidth;
  Bits highest = lowBits(width - type.isSigned());
  Bits lowest = type.isSigned() ? ~highest : 0;
  value = terms.binary(Op::SMin, value, terms.constant(value.width(), highest));
  return terms.trunc(terms.binary(Op::SMax, value, terms.constant(value.width(), lowest)), width);
}

Term sum(const Sources &in, Op op, Term a, Term b) {
  TermBuilder &terms = in.terms;
  if (!in.form.has(Modifier::Sat))
    return terms.binary(op, a, b);
  return saturate(terms, terms.binary(op, terms.sext(a, 64), terms.sext(b, 64)), in.form.type);
}

Term add(const Sources &in) { return sum(in, Op::Add, in.a, in.b); }
Term subtract(const Sources &in) { return sum(in, Op::Sub, in.a, in.b); }

Term multiply(const Sources &in) {
  TermBuilder &terms = in.terms;
  bool isSigned = in.form.type.isSigned();
  if (in.form.has(Modifier::High))
    return terms.mulHigh(in.a, in.b, isSigned);
  if (!in.form.has(Modifier::Wide))
    return terms.mul(in.a, in.b);
  unsigned width = 2 * in.a.width();
  return terms.mul(terms.extend(in.a, width, isSigned), terms.extend(in.b, width, isSigned));
}

Term multiplyAdd(const Sources &in) { return sum(in, Op::Add, multiply(in), in.c); }

Term multiply24(const Sources &in) {
  TermBuilder &terms = in.terms;
  auto widen = [&](Term value) {
    return terms.extend(terms.trunc(value, 24), 64, in.form.type.isSigned());
  };
  Term product = terms.mul(widen(in.a), widen(in.b));
  Term half = terms.extract(product, in.form.has(Modifier::High) ? 16 : 0, 32);
  return in.c ? sum(in, Op::Add, half, in.c) : half;
}

template <Op Signed, Op Unsigned>
Term divide(const Sources &in) {
  TermBuilder &terms = in.terms;
  Term result = terms.binary(in.form.type.isSigned() ? Signed : Unsigned, in.a, in.b);
  Term isDefined = terms.isNonZero(in.b);
  if (isDefined.isTrue())
    return result;
  return terms.select(isDefined, result, terms.undefined(result.width(), "a division by zero"));
}

Term negate(const Sources &in) { return in.terms.neg(in.a); }
Term absolute(const Sources &in) { return in.terms.binary(Op::SMax, in.a, in.terms.neg(in.a)); }

template <Op (*Choose)(const Form &)>
Term extremum(const Sources &in) {
  Term result = in.terms.binary(Choose(in.form), in.a, in.b);
  if (in.form.has(Modifier::Relu))
    return in.terms.binary(Op::SMax, result, in.terms.zero(result.width()));
  return result;
}

Term sumOfAbsoluteDifference(const Sources &in) {
  TermBuilder &terms = in.terms;
  return terms.add(in.c, terms.sub(terms.binary(maximumOp(in.form), in.a, in.b),
                                   terms.binary(minimumOp(in.form), in.a, in.b)));
}

/// `dp4a` and `dp2a`: `Count` parts of a, times as many bytes of b.
template <unsigned Count>
Term dotProduct(const Sources &in) {
  TermBuilder &terms = in.terms;
  constexpr unsigned width = 32 / Count;
  unsigned firstByte = in.form.has(Modifier::High) ? 2 : 0;
  Term result = in.c;
  for (unsigned index = 0; index < Count; ++index) {
    Term left = terms.extract(in.a, index * width, width);
    Term right = terms.extract(in.b, 8 * (firstByte + index), 8);
    result = terms.add(result, terms.mul(terms.extend(left, 32, in.form.type.isSigned()),
                                         terms.extend(right, 32, in.form.sourceType.isSigned())));
  }
  return result;
}

Term convert(const Sources &in) {
  bool isSigned = in.form.sourceType.isSigned();
  if (in.form.has(Modifier::Sat))
    return saturate(in.terms, in.terms.extend(in.a, maxWidth, isSigned), in.form.type);
  return in.terms.extend(in.a, in.form.type.width(), isSigned);
}

/// The manual has one flag for carries and borrows. Hardware is reported to keep a borrow inverted,
/// which shows only if an addition reads what a subtraction wrote, or the reverse.
Term readCarry(const Lane &lane, bool isBorrow) {
  TermBuilder &terms = lane.terms;
  auto read = [&](unsigned index) {
    return lane.cell(index).read(terms, lane.guard, 1, "the carry flag");
  };
  if (read(Function::borrowedRegister) == Term::boolean(!isBorrow))
    return terms.variable(VariableKind::Unknown, 1,
                          "a carry between an addition and a subtraction, in " + lane.place());
  return read(Function::carryRegister);
}

void carryChain(Lane &lane) {
  TermBuilder &terms = lane.terms;
  bool isBorrow = lane.form.name.starts_with("sub");
  Sources in{terms, lane.form, lane.read(1), lane.read(2),
             lane.hasOperand(3) ? lane.read(3) : Term()};
  auto [sum, carry] = sumAndCarry(in, lane.form.name.ends_with("c") ? readCarry(lane, isBorrow)
                                                                    : Term::boolean(false));
  lane.write(0, sum);
  if (!lane.form.has(Modifier::CarryOut))
    return;
  lane.cell(Function::carryRegister).write(terms, lane.guard, carry);
  lane.cell(Function::borrowedRegister).write(terms, lane.guard, Term::boolean(isBorrow));
}

constexpr Opcode opcodes[] = {
    {"add $int|$int2", "ttt", add},
    {"add sat s32", "ttt", add},
    {"sub $int", "ttt", subtract},
    {"sub sat s32", "ttt", subtract},
    {"mul lo|hi $int", "ttt", multiply},
    {"mul wide u16|u32|s16|s32", "wtt", multiply},
    {"mad lo|hi $int", "tttt", multiplyAdd},
    {"mad hi sat s32", "tttt", multiplyAdd},
    {"mad wide u16|u32|s16|s32", "wttw", multiplyAdd},
    {"mul24 lo|hi u32|s32", "ttt", multiply24},
    {"mad24 lo|hi u32|s32", "tttt", multiply24},
    {"div $int", "ttt", divide<Op::SDiv, Op::UDiv>},
    {"rem $int", "ttt", divide<Op::SRem, Op::URem>},
    {"neg s16|s32|s64", "tt", negate},
    {"abs s16|s32|s64", "tt", absolute},
    {"min $int|$int2", "ttt", extremum<minimumOp>},
    {"min relu s32|s16x2", "ttt", extremum<minimumOp>},
    {"max $int|$int2", "ttt", extremum<maximumOp>},
    {"max relu s32|s16x2", "ttt", extremum<maximumOp>},
    {"sad $int", "tttt", sumOfAbsoluteDifference},
    {"dp4a u32|s32 u32|s32", "uuuu", dotProduct<4>},
    {"dp2a lo|hi u32|s32 u32|s32", "uuuu", dotProduct<2>},
    {"cvt sat? $int|u8|s8 $int|u8|s8", "ts", convert},

    {"add cc $word", "ttt", carryChain},
    {"addc cc? $word", "ttt", carryChain},
    {"sub cc $word", "ttt", carryChain},
    {"subc cc? $word", "ttt", carryChain},
    {"mad lo|hi cc $word", "tttt", carryChain},
    {"madc lo|hi cc? $word", "tttt", carryChain},
};

} // namespace

std::array<Term, 2> sumAndCarry(const Sources &in, Term carryIn) {
  TermBuilder &terms = in.terms;
  Op op = in.form.name.starts_with("sub") ? Op::Sub : Op::Add;
  Term a = in.c ? multiply({terms, in.form, in.a, in.b}) : in.a, b = in.c ? in.c : in.b;
  return {terms.binary(op, terms.binary(op, a, b), terms.zext(carryIn, a.width())),
          op == Op::Sub ? terms.borrow(a, b, carryIn) : terms.carry(a, b, carryIn)};
}

llvm::ArrayRef<Opcode> integerOpcodes() { return opcodes; }

} // namespace lanecheck::ptx
