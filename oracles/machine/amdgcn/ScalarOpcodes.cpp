// The scalar unit: how its instructions are bound and executed, and their rows.
#include "oracles/machine/amdgcn/Arithmetic.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/Wavefront.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static void bindScalar(Statement &statement, Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  auto &operands = instruction.operands;
  if (opcode.result.width == 1)
    operands[Result] = scalarOperand(Scc);
  else
    operands[Result] = statement.take(Operand::Scalar | Operand::None, opcode.result);
  unsigned count = opcode.sourceCount();
  for (unsigned index = 0; index + opcode.has(Accumulates) < count; ++index)
    operands[Source0 + index] = statement.take(Statement::anyScalar, opcode.sources[index]);

  Operand &last = operands[Source0 + count - 1 - opcode.has(Accumulates)];
  if (opcode.has(ShortImmediate))
    last.value = last.type.isSigned ? SignExtend64<16>(last.value) : last.value & 0xffff;
  if (opcode.has(Accumulates))
    operands[Source0 + count - 1] = operands[Result];
}

static Alu readSources(Wavefront &wave, const Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  Alu alu{wave.terms, instruction, wave.mode(), wave.generation};
  Term *sources[] = {&alu.a, &alu.b, &alu.c};
  for (unsigned index = 0; index < opcode.sourceCount(); ++index)
    *sources[index] = wave.read(instruction.operands[Source0 + index]);
  if (opcode.has(Reversed))
    std::swap(alu.a, alu.b);
  if (opcode.has(ReadsCarry))
    alu.carryIn = wave.scc();
  return alu;
}

/// The compiler builds lane masks on top of unwritten registers, and masks those bits out later.
/// That shows only when each bit is a term of its own.
static Term splitIfMaskOfLeftovers(TermBuilder &terms, Term value) {
  if ((value.op() != Op::And && value.op() != Op::Or) || !value.operand(1).isConstant() ||
      !value.contains(VariableKind::Undefined))
    return value;
  Lanes bits;
  for (unsigned index = 0; index < value.width(); ++index)
    bits.push_back(terms.bit(value, index));
  return terms.concat(bits);
}

static void executeScalar(Wavefront &wave, const Instruction &instruction) {
  Alu alu = readSources(wave, instruction);
  Term result = splitIfMaskOfLeftovers(wave.terms, alu.evaluate());
  wave.writeScalar(instruction.operands[Result], result);
  if (instruction.opcode->has(TestsResult))
    wave.setScc(wave.terms.isNonZero(result));
  if (instruction.opcode->has(WritesCarry))
    wave.setScc(alu.carryOut);
}

static void bindSaveExec(Statement &statement, Instruction &instruction) {
  Type type = instruction.opcode->result;
  instruction.operands[Result] = statement.take(Operand::Scalar | Operand::None, type);
  instruction.operands[Source0] = statement.take(Statement::anyScalar, type);
  instruction.operands[Source1] = scalarOperand(ExecLow, type.words());
}

static void saveExec(Wavefront &wave, const Instruction &instruction) {
  const Operand &exec = instruction.operands[Source1];
  Term old = wave.read(exec);
  Term result = readSources(wave, instruction).evaluate();
  wave.writeScalar(instruction.operands[Result], old);
  wave.writeScalar(exec, result);
  wave.setScc(wave.terms.isNonZero(wave.read(exec)));
}

/// M0 is added to the number of the register in `slot`.
template <AluSlot slot>
static void moveRelative(Wavefront &wave, const Instruction &instruction) {
  Instruction moved = instruction;
  Operand &operand = moved.operands[slot];
  uint64_t index = operand.index + wave.indexingOf(instruction).offset;
  if (index % operand.type.words())
    wave.trap("a pair of registers starts at an odd number");
  if (operand.kind != Operand::Scalar || index + operand.type.words() > VccLow)
    wave.trap("a register number is out of range");
  if (index + operand.type.words() > wave.workgroup.scalarRoom)
    undecided("a register number is out of range at line " + Twine(instruction.line));
  operand.index = index;
  executeScalar(wave, moved);
}

template <Op op>
static Term withOverflow(Alu &x) {
  Term result = binary<op>(x);
  x.carryOut = overflowed(x.terms, op, x.a, x.b, result);
  return result;
}

/// SCC tells whether the first source was chosen. A maximum prefers it, a minimum the second.
template <Op op, IntPredicate predicate>
static Term extremum(Alu &x) {
  x.carryOut = x.terms.compare(predicate, x.a, x.b);
  return binary<op>(x);
}

static Term choose(Alu &x) { return x.terms.select(x.carryIn, x.a, x.b); }
static Term absolute(Alu &x) { return x.combine(Op::SMax, x.a, x.terms.neg(x.a)); }
static Term absoluteDifference(Alu &x) {
  x.a = x.terms.sub(x.a, x.b);
  return absolute(x);
}

static Term extractField(Alu &x) {
  return bitField(x.terms, x.a, x.b, x.terms.extract(x.b, 16, 7), x.isSigned());
}

static Term shiftAndAdd(Alu &x) {
  TermBuilder &terms = x.terms;
  unsigned amount = x.opcode().variant;
  Term low = terms.binary(Op::Shl, x.a, x.constant(32, amount));
  x.carryOut = terms.bitOr(terms.isNonZero(terms.extract(x.a, 32 - amount, amount)),
                           terms.carry(low, x.b, Term::boolean(false)));
  return terms.add(low, x.b);
}

template <bool ofOnes>
static Term countBits(Alu &x) {
  return x.terms.trunc(x.terms.countBits(Op::Popcount, ofOnes ? x.a : x.terms.bitNot(x.a)), 32);
}

template <bool value>
static Term testBit(Alu &x) {
  return x.terms.eq(x.terms.bit(shifted(x.terms, Op::LShr, x.a, x.b), 0), Term::boolean(value));
}

template <bool value>
static Term setBit(Alu &x) {
  Term bit = shifted(x.terms, Op::Shl, x.constant(x.b.width(), 1), x.a);
  return value ? x.terms.bitOr(x.b, bit) : x.terms.bitAnd(x.b, x.terms.bitNot(bit));
}

template <unsigned first, unsigned second>
static Term packHalves(Alu &x) {
  return x.terms.concat({x.terms.extract(x.a, first, 16), x.terms.extract(x.b, second, 16)});
}

static Term widenHighHalf(Alu &x) {
  Term half = x.terms.extract(x.a, 16, 16);
  if (x.mode.flushesSources(Format::F16))
    half = x.terms.flushDenormal(Format::F16, half);
  return x.terms.convert(Format::F16, Format::F32, half);
}

static Opcode scalar(Type result, std::array<Type, 3> sources, Compute compute, uint32_t traits = 0,
                     uint32_t variant = 0) {
  return {bindScalar, executeScalar, result, sources, compute, traits, variant};
}

static void addBitwise(OpcodeTable &table, Type t) {
  std::string bits = "_b" + std::to_string(t.width);
  auto add = [&](StringRef name, const Opcode &opcode) { table.add("s_" + name + bits, opcode); };
  auto logic = [&](StringRef name, Compute compute) {
    add(name, scalar(t, {t, t}, compute, TestsResult));
    table.add("s_" + name + "_saveexec" + bits, {bindSaveExec, saveExec, t, {t, t}, compute});
  };
  logic("and", binary<Op::And>);
  logic("or", binary<Op::Or>);
  logic("xor", binary<Op::Xor>);
  logic("nand", inverted<Op::And>);
  logic("nor", inverted<Op::Or>);
  logic("xnor", inverted<Op::Xor>);
  logic("andn2", withSecondInverted<Op::And>);
  logic("and_not1", withSecondInverted<Op::And>);
  logic("orn2", withSecondInverted<Op::Or>);
  logic("or_not1", withSecondInverted<Op::Or>);
  add("mov", scalar(t, {t}, copy));
  add("movrels", {bindScalar, moveRelative<Source0>, t, {t}, copy});
  add("movreld", {bindScalar, moveRelative<Result>, t, {t}, copy});
  add("cmov", scalar(t, {t, t}, choose, ReadsCarry | Accumulates));
  add("cselect", scalar(t, {t, t}, choose, ReadsCarry));
  add("not", scalar(t, {t}, invert, TestsResult));
  add("brev", scalar(t, {t}, reverseBits));
  add("lshl", scalar(t, {t, u32}, shift<Op::Shl>, TestsResult));
  add("lshr", scalar(t, {t, u32}, shift<Op::LShr>, TestsResult));
  add("bfm", scalar(t, {u32, u32}, bitMask));
  add("bcnt0_i32", scalar(u32, {t}, countBits<false>, TestsResult));
  add("bcnt1_i32", scalar(u32, {t}, countBits<true>, TestsResult));
  add("ff1_i32", scalar(u32, {t}, findFirst<Op::TrailingZeros>));
  add("ctz_i32", scalar(u32, {t}, findFirst<Op::TrailingZeros>));
  add("flbit_i32", scalar(u32, {t}, findFirst<Op::LeadingZeros>));
  add("bitcmp0", scalar(flag, {t, u32}, testBit<false>));
  add("bitcmp1", scalar(flag, {t, u32}, testBit<true>));
  add("bitset0", scalar(t, {u32, t}, setBit<false>, Accumulates));
  add("bitset1", scalar(t, {u32, t}, setBit<true>, Accumulates));
}

static void addIntegers(OpcodeTable &table) {
  using enum IntPredicate;
  constexpr uint32_t carries = ReadsCarry | WritesCarry, inPlace = ShortImmediate | Accumulates;
  table.add("s_add_u32 s_add_co_u32", scalar(u32, {u32, u32}, addition, WritesCarry));
  table.add("s_sub_u32 s_sub_co_u32", scalar(u32, {u32, u32}, subtraction, WritesCarry));
  table.add("s_addc_u32 s_add_co_ci_u32", scalar(u32, {u32, u32}, addition, carries));
  table.add("s_subb_u32 s_sub_co_ci_u32", scalar(u32, {u32, u32}, subtraction, carries));
  table.add("s_add_i32 s_add_co_i32", scalar(i32, {i32, i32}, withOverflow<Op::Add>, WritesCarry));
  table.add("s_sub_i32 s_sub_co_i32", scalar(i32, {i32, i32}, withOverflow<Op::Sub>, WritesCarry));
  table.add("s_add_nc_u64", scalar(u64, {u64, u64}, binary<Op::Add>));
  table.add("s_sub_nc_u64", scalar(u64, {u64, u64}, binary<Op::Sub>));
  table.add("s_mul_i32", scalar(i32, {i32, i32}, binary<Op::Mul>));
  table.add("s_mul_u64", scalar(u64, {u64, u64}, binary<Op::Mul>));
  table.add("s_min_i32", scalar(i32, {i32, i32}, extremum<Op::SMin, SLt>, WritesCarry));
  table.add("s_min_u32", scalar(u32, {u32, u32}, extremum<Op::UMin, ULt>, WritesCarry));
  table.add("s_max_i32", scalar(i32, {i32, i32}, extremum<Op::SMax, SGe>, WritesCarry));
  table.add("s_max_u32", scalar(u32, {u32, u32}, extremum<Op::UMax, UGe>, WritesCarry));
  table.add("s_abs_i32", scalar(i32, {i32}, absolute, TestsResult));
  table.add("s_absdiff_i32", scalar(i32, {i32, i32}, absoluteDifference, TestsResult));
  table.add("s_movk_i32", scalar(i32, {i32}, copy, ShortImmediate));
  table.add("s_cmovk_i32", scalar(i32, {i32, i32}, choose, inPlace | ReadsCarry));
  table.add("s_mulk_i32", scalar(i32, {i32, i32}, binary<Op::Mul>, inPlace));
  table.add("s_addk_i32 s_addk_co_i32",
            scalar(i32, {i32, i32}, withOverflow<Op::Add>, inPlace | WritesCarry));
  table.add("s_sext_i32_i8", scalar(i32, {Type{8, Format::None, true}}, resize));
  table.add("s_sext_i32_i16", scalar(i32, {i16}, resize));
  table.add("s_flbit_i32 s_cls_i32", scalar(u32, {i32}, findFirst<Op::LeadingZeros>));
  table.add("s_flbit_i32_i64 s_cls_i32_i64", scalar(u32, {i64}, findFirst<Op::LeadingZeros>));
  table.add("s_pack_ll_b32_b16", scalar(u32, {u32, u32}, packHalves<0, 0>));
  table.add("s_pack_lh_b32_b16", scalar(u32, {u32, u32}, packHalves<0, 16>));
  table.add("s_pack_hl_b32_b16", scalar(u32, {u32, u32}, packHalves<16, 0>));
  table.add("s_pack_hh_b32_b16", scalar(u32, {u32, u32}, packHalves<16, 16>));
  for (unsigned amount = 1; amount <= 4; ++amount)
    table.add("s_lshl" + Twine(amount) + "_add_u32",
              scalar(u32, {u32, u32}, shiftAndAdd, WritesCarry, amount));
  for (Type t : {u32, i32})
    table.add("s_mul_hi_%", scalar(t, {t, t}, multiplyHigh), t);
  for (Type t : {u32, i32, u64, i64})
    table.add("s_bfe_%", scalar(t, {t, u32}, extractField, TestsResult), t);
  for (Type t : {i32, i64})
    table.add("s_ashr_%", scalar(t, {t, u32}, shift<Op::AShr>, TestsResult), t);
  for (Type t : {u32, u64})
    table.add("s_clz_i32_%", scalar(u32, {t}, findFirst<Op::LeadingZeros>), t);
}

static void addFloats(OpcodeTable &table) {
  for (Type t : {f16, f32}) {
    table.add("s_add_%", scalar(t, {t, t}, binary<Op::FAdd>), t);
    table.add("s_sub_%", scalar(t, {t, t}, floatSubtraction), t);
    table.add("s_mul_%", scalar(t, {t, t}, binary<Op::FMul>), t);
    table.add("s_min_% s_min_num_%", scalar(t, {t, t}, binary<Op::FMinNum>), t);
    table.add("s_max_% s_max_num_%", scalar(t, {t, t}, binary<Op::FMaxNum>), t);
    table.add("s_minimum_%", scalar(t, {t, t}, binary<Op::FMinimum>), t);
    table.add("s_maximum_%", scalar(t, {t, t}, binary<Op::FMaximum>), t);
    table.add("s_fmac_%", scalar(t, {t, t, t}, fusedMultiplyAdd, Accumulates), t);
    table.add("s_ceil_%", scalar(t, {t}, roundToIntegral<Rounding::Up>), t);
    table.add("s_floor_%", scalar(t, {t}, roundToIntegral<Rounding::Down>), t);
    table.add("s_trunc_%", scalar(t, {t}, roundToIntegral<Rounding::TowardZero>), t);
    table.add("s_rndne_%", scalar(t, {t}, roundToIntegral<Rounding::NearestEven>), t);
  }
  for (Type t : {u32, i32, f16}) {
    table.add("s_cvt_f32_%", scalar(f32, {t}, conversion), t);
    table.add("s_cvt_%_f32", scalar(t, {f32}, conversion), t);
  }
  table.add("s_fmaak_f32 s_fmamk_f32", scalar(f32, {f32, f32, f32}, fusedMultiplyAdd));
  table.add("s_cvt_hi_f32_f16", scalar(f32, {u32}, widenHighHalf));
  table.add("s_cvt_pk_rtz_f16_f32",
            scalar(u32, {f32, f32}, convertAndPack<Format::F16, Rounding::TowardZero>));
}

static void addComparisons(OpcodeTable &table) {
  for (auto [predicate, name] : enumerate(predicateNames)) {
    auto row = [&, variant = predicate](Type t, uint32_t traits = 0) {
      return scalar(flag, {t, t}, comparison, traits, variant);
    };
    if (name == "f" || name == "tru")
      continue;
    for (Type t : {f16, f32})
      table.add("s_cmp_" + name + "_%", row(t), t);
    if (predicate >= static_cast<size_t>(FloatPredicate::Ord))
      continue;
    for (Type t : {u32, i32}) {
      table.add("s_cmp_" + name + "_%", row(t), t);
      table.add("s_cmpk_" + name + "_%", row(t, ShortImmediate), t);
    }
    if (name == "eq" || name == "lg")
      table.add("s_cmp_" + name + "_u64", row(u64));
  }
}

void addScalarOpcodes(OpcodeTable &table) {
  addBitwise(table, u32);
  addBitwise(table, u64);
  addIntegers(table);
  addFloats(table);
  addComparisons(table);
}

} // namespace lanecheck::amdgcn
