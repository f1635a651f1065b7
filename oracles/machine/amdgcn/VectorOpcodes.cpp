// The rows of vector arithmetic, and the functions that only they use.
#include "oracles/machine/amdgcn/Arithmetic.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/VectorUnit.h"
#include "oracles/simt/Stop.h"

#include <cmath>

using namespace llvm;

namespace lanecheck::amdgcn {

static Term conditionalMove(Alu &x) { return x.terms.select(x.carryIn, x.b, x.a); }

template <Op op>
static Term shiftThen(Alu &x) {
  return x.combine(op, shift<Op::Shl>(x), x.c);
}
static Term addThenShift(Alu &x) { return shifted(x.terms, Op::Shl, binary<Op::Add>(x), x.c); }

static Term shiftThenAdd64(Alu &x) {
  x.b = x.terms.trunc(x.b, 3);
  if (!x.b.isConstant() || x.b.value() > 4)
    undecided("shifts above 4 by the instruction at line " + Twine(x.instruction.line) +
              " are not modelled");
  return x.terms.add(x.terms.binary(Op::Shl, x.a, x.terms.zext(x.b, 64)), x.c);
}

static Term extractField(Alu &x) {
  return bitField(x.terms, x.a, x.b, x.terms.trunc(x.c, 5), x.isSigned());
}

static Term insertBits(Alu &x) {
  return x.terms.bitOr(x.terms.bitAnd(x.a, x.b), x.terms.bitAnd(x.terms.bitNot(x.a), x.c));
}

/// Shifts `a:b` right by `c` units of `1 << unitShift` bits.
template <unsigned unitShift>
static Term align(Alu &x) {
  Term amount = x.terms.trunc(x.terms.binary(Op::Shl, x.c, x.constant(16, unitShift)), 5);
  return x.terms.trunc(
      shifted(x.terms, Op::LShr, x.terms.concat({x.b, x.a}), x.terms.zext(amount, 32)), 32);
}

static Term permuteBytes(Alu &x) {
  Term both = x.terms.concat({x.b, x.a});
  uint64_t selectors = concrete(x.c, "a byte selector");
  std::array<Term, 4> bytes;
  for (Term &byte : bytes) {
    unsigned selector = selectors & 0xff;
    selectors >>= 8;
    if (selector < 8)
      byte = x.terms.extract(both, 8 * selector, 8);
    else if (selector < 12)
      byte = x.terms.sext(x.terms.bit(both, 16 * (selector - 8) + 15), 8);
    else
      byte = x.constant(8, selector == 12 ? 0 : 0xff);
  }
  return x.terms.concat(bytes);
}

/// The function of three inputs with this truth table, as the formula that a person would write.
static Term applyTruthTable(TermBuilder &terms, uint8_t table, const std::array<Term, 3> &inputs) {
  if (table == 0 || table == 0xff)
    return terms.constant(inputs[0].width(), table ? ~Bits(0) : 0);
  constexpr uint8_t columns[] = {0xf0, 0xcc, 0xaa};
  auto cofactor = [&](unsigned input, bool value) -> uint8_t {
    unsigned distance = 4 >> input, rows = table & (value ? columns[input] : ~columns[input]);
    return rows | (value ? rows >> distance : rows << distance);
  };
  auto rest = [&](uint8_t part) { return applyTruthTable(terms, part, inputs); };
  unsigned lastUsed = 0;
  for (unsigned index = 0; index < 3; ++index) {
    Term input = inputs[index];
    uint8_t ifSet = cofactor(index, true), ifClear = cofactor(index, false);
    if (ifSet == ifClear)
      continue;
    lastUsed = index;
    if (ifClear == 0 || ifSet == 0)
      return terms.bitAnd(ifSet ? input : terms.bitNot(input), rest(ifSet | ifClear));
    if (ifClear == 0xff || ifSet == 0xff)
      return terms.bitOr(ifSet == 0xff ? input : terms.bitNot(input), rest(ifSet & ifClear));
    if ((ifSet ^ ifClear) == 0xff)
      return terms.bitXor(input, rest(ifClear));
  }
  Term input = inputs[lastUsed];
  return terms.bitOr(terms.bitAnd(input, rest(cofactor(lastUsed, true))),
                     terms.bitAnd(terms.bitNot(input), rest(cofactor(lastUsed, false))));
}

static void bindTruthTable(Statement &statement, Instruction &instruction) {
  bindVector(statement, instruction);
  instruction.immediate = statement.number("bitop3").value_or(0);
}
static Term truthTable(Alu &x) {
  return applyTruthTable(x.terms, x.instruction.immediate, {x.a, x.b, x.c});
}

static Term countBitsAndAdd(Alu &x) {
  return x.terms.add(x.terms.countBits(Op::Popcount, x.a), x.b);
}

/// Counts the bits of the lanes below this one, in the half of a mask that starts at `firstLane`.
template <unsigned firstLane>
static Term countLowerLanes(Alu &x) {
  x.a = x.terms.bitAnd(x.a, x.constant(32, lowBits(x.lane) >> firstLane));
  return countBitsAndAdd(x);
}

/// The product of the sources, each read at its type, with `width` bits.
static Term product(Alu &x, unsigned width) {
  return x.terms.mul(x.terms.extend(x.a, width, x.isSigned()),
                     x.terms.extend(x.b, width, x.isSigned()));
}
static Term wideningMultiply(Alu &x) { return product(x, 32); }
static Term wideningMultiplyHigh(Alu &x) { return x.terms.extract(product(x, 64), 32, 32); }

static Term multiplyAdd(Alu &x) {
  TermBuilder &terms = x.terms;
  Type type = x.resultType();
  if (x.instruction.clamp) {
    Term exact = terms.add(product(x, 64), terms.extend(x.c, 64, type.isSigned));
    return saturate(terms, exact, /*isSigned=*/true, type);
  }
  Term term = product(x, type.width), sum = terms.add(term, x.c);
  // Bit 64 of the exact result.
  if (x.opcode().has(WritesCarry))
    x.carryOut = type.isSigned
                     ? terms.bitXor(terms.bit(sum, 63), overflowed(terms, Op::Add, term, x.c, sum))
                     : terms.carry(term, x.c, Term::boolean(false));
  return sum;
}

/// `neg_lo` says which sources are signed, where the mnemonic does not.
static void bindDotProduct(Statement &statement, Instruction &instruction) {
  bindVector(statement, instruction);
  instruction.negations[0] = statement.list("neg_lo", 1).value_or(0);
}

template <unsigned width>
static Term dotProduct(Alu &x) {
  TermBuilder &terms = x.terms;
  unsigned wide = x.instruction.clamp ? 64 : 32;
  Term sum = terms.extend(x.c, wide, x.resultType().isSigned);
  for (unsigned lowest = 0; lowest < 32; lowest += width) {
    auto element = [&](Term source, unsigned index) {
      bool isSigned = x.isSigned() || (x.instruction.negations[0] >> index & 1);
      return terms.extend(terms.extract(source, lowest, width), wide, isSigned);
    };
    sum = terms.add(sum, terms.mul(element(x.a, 0), element(x.b, 1)));
  }
  return x.instruction.clamp ? saturate(terms, sum, /*isSigned=*/true, x.resultType()) : sum;
}

template <unsigned width>
static Term sumOfDifferences(Alu &x) {
  Term sum = x.c;
  for (unsigned lowest = 0; lowest < 32; lowest += width) {
    Term a = x.terms.extract(x.a, lowest, width), b = x.terms.extract(x.b, lowest, width);
    Term difference = x.terms.sub(x.combine(Op::UMax, a, b), x.combine(Op::UMin, a, b));
    sum = x.terms.add(sum, x.terms.zext(difference, 32));
  }
  return sum;
}

static Term saturateAndPack(Alu &x) {
  Type half = x.isSigned() ? i16 : u16;
  return x.terms.concat(
      {saturate(x.terms, x.a, x.isSigned(), half), saturate(x.terms, x.b, x.isSigned(), half)});
}

template <Op min, Op max>
static Term median(Alu &x) {
  return x.combine(max, binary<min>(x), x.combine(min, binary<max>(x), x.c));
}

/// As the manuals define it, which decides the sign of a zero and the result for a NaN.
static Term floatMedian(Alu &x) {
  TermBuilder &terms = x.terms;
  Format format = x.sourceType().format;
  Term largest = chain<Op::FMaxNum>(x);
  auto isLargest = [&](Term value) {
    return terms.compare(FloatPredicate::OEq, format, largest, value);
  };
  Term middle = terms.select(
      isLargest(x.a), x.combine(Op::FMaxNum, x.b, x.c),
      terms.select(isLargest(x.b), x.combine(Op::FMaxNum, x.a, x.c), binary<Op::FMaxNum>(x)));
  Term hasNaN =
      terms.bitOr(terms.compare(FloatPredicate::Uno, format, x.a, x.b), terms.isNaN(format, x.c));
  return terms.select(hasNaN, chain<Op::FMinNum>(x), middle);
}

/// Rounds the product, and flushes denormals whatever the mode.
static Term unfusedMultiplyAdd(Alu &x) {
  auto flush = [&](Term value) { return x.terms.flushDenormal(x.sourceType().format, value); };
  Term rounded = flush(x.combine(Op::FMul, flush(x.a), flush(x.b)));
  return flush(x.combine(Op::FAdd, rounded, flush(x.c)));
}

template <Compute compute>
static Term thenNarrow(Alu &x) {
  x.a = compute(x);
  return conversion(x);
}

static Term scaleByPowerOfTwo(Alu &x) {
  TermBuilder &terms = x.terms;
  Format format = x.sourceType().format;
  constexpr int maxExponents[] = {0, 14, 126, 126, 1022};
  if (x.b.isConstant()) {
    auto exponent = static_cast<int64_t>(toSigned(x.b.value(), x.b.width()));
    if (std::abs(exponent) <= maxExponents[static_cast<unsigned>(format)])
      return x.combine(Op::FMul, x.a, terms.floatConstant(format, std::ldexp(1.0, exponent)));
  }
  if (format == Format::F64) {
    concrete(x.b, "an exponent");
    undecided("the exponent at line " + Twine(x.instruction.line) + " is too large to model");
  }
  // In f64 the product is exact, for every exponent that makes a difference.
  Term exponent = terms.sext(saturate(terms, x.b, /*isSigned=*/true, {10, Format::None, true}), 12);
  Term factor = terms.concat({terms.zero(52), terms.add(exponent, x.constant(12, 1023))});
  Term exact =
      terms.floatBinary(Op::FMul, Format::F64, terms.convert(format, Format::F64, x.a), factor);
  return terms.convert(Format::F64, format, exact, x.mode.rounding(format));
}

/// The hardware may be off by one unit in the last place. This form serves only integer division,
/// which corrects that.
static Term reciprocalForDivision(Alu &x) {
  return x.combine(Op::FDiv, x.terms.floatConstant(Format::F32, 1), x.a);
}

template <unsigned byte>
static Term convertByte(Alu &x) {
  return x.terms.intToFloat(x.terms.extract(x.a, 8 * byte, 8), /*isSigned=*/false, Format::F32);
}

static Term widenBfloat(Alu &x) { return x.terms.concat({x.terms.zero(16), x.a}); }

/// `Opcode::variant` is the format: the source's type is not a float, so that it is not flushed.
static Term classify(Alu &x) {
  return x.terms.isInClass(static_cast<Format>(x.opcode().variant), x.a,
                           concrete(x.b, "a class mask"));
}

/// `op_sel` alone picks the word of each source.
static void bindPackedMove(Statement &statement, Instruction &instruction) {
  bindVector(statement, instruction);
  instruction.halves[1] = instruction.halves[0];
}
static Term packedMove(Alu &x) { return x.isHighHalf ? x.b : x.a; }

template <unsigned operands>
static void moveRelative(Wavefront &wave, const Instruction &instruction) {
  executeIndexed(wave, instruction, operands);
}

static Opcode row(Type result, std::array<Type, 3> sources, Compute compute, uint32_t traits = 0,
                  uint32_t variant = 0) {
  return {bindVector, executeVector, result, sources, compute, traits, variant};
}
static Opcode unary(Type t, Compute compute) { return row(t, {t}, compute); }
static Opcode twoOf(Type t, Compute compute, uint32_t traits = 0) {
  return row(t, {t, t}, compute, traits);
}
static Opcode threeOf(Type t, Compute compute, uint32_t traits = 0) {
  return row(t, {t, t, t}, compute, traits);
}

static void addMovesAndLogic(OpcodeTable &table) {
  table.add("v_mov_b32 v_dual_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32",
            unary(u32, copy));
  table.add("v_mov_b16", unary(u16, copy));
  table.add("v_mov_b64", unary(u64, copy));
  table.add("v_pk_mov_b32", {bindPackedMove, executeVector, u32, {u32, u32}, packedMove, Packed});
  table.add("v_movrels_b32", {bindVector, moveRelative<1>, u32, {u32}, copy});
  table.add("v_movreld_b32", {bindVector, moveRelative<8>, u32, {u32}, copy});
  table.add("v_cndmask_b32 v_dual_cndmask_b32", twoOf(u32, conditionalMove, ReadsCarry));
  table.add("v_cndmask_b16", twoOf(u16, conditionalMove, ReadsCarry));
  table.add("v_and_b32 v_dual_and_b32", twoOf(u32, binary<Op::And>));
  table.add("v_and_b16", twoOf(u16, binary<Op::And>));
  for (Type t : {u16, u32}) {
    table.add("v_or_b" + Twine(t.width), twoOf(t, binary<Op::Or>));
    table.add("v_xor_b" + Twine(t.width), twoOf(t, binary<Op::Xor>));
    table.add("v_not_b" + Twine(t.width), unary(t, invert));
    table.add("v_bitop3_b" + Twine(t.width),
              {bindTruthTable, executeVector, t, {t, t, t}, truthTable});
  }
  table.add("v_xnor_b32", twoOf(u32, inverted<Op::Xor>));
  table.add("v_or3_b32", threeOf(u32, chain<Op::Or>));
  table.add("v_xor3_b32", threeOf(u32, chain<Op::Xor>));
  table.add("v_and_or_b32", threeOf(u32, chain<Op::And, Op::Or>));
}

static void addShiftsAndFields(OpcodeTable &table) {
  constexpr uint32_t reversed = Reversed | DisputedDppBeforeGfx11;
  auto shifts = [&](StringRef prefix, Type t, uint32_t traits) {
    Type amount = t.width == 16 ? u16 : u32, signedType = {t.width, Format::None, true};
    table.add(prefix + "lshlrev_b" + Twine(t.width), row(t, {amount, t}, shift<Op::Shl>, traits));
    table.add(prefix + "lshrrev_b" + Twine(t.width), row(t, {amount, t}, shift<Op::LShr>, traits));
    table.add(prefix + "ashrrev_i" + Twine(t.width),
              row(t, {amount, signedType}, shift<Op::AShr>, traits));
  };
  for (Type t : {u16, u32, u64})
    shifts("v_", t, reversed);
  shifts("v_pk_", u16, reversed | Packed);
  table.add("v_dual_lshlrev_b32", twoOf(u32, shift<Op::Shl>, reversed));
  table.add("v_lshl_or_b32", threeOf(u32, shiftThen<Op::Or>));
  table.add("v_lshl_add_u32", threeOf(u32, shiftThen<Op::Add>));
  table.add("v_lshl_add_u64", row(u64, {u64, u32, u64}, shiftThenAdd64));
  table.add("v_add_lshl_u32", threeOf(u32, addThenShift));
  table.add("v_bfe_u32", threeOf(u32, extractField));
  table.add("v_bfe_i32", threeOf(i32, extractField));
  table.add("v_bfi_b32", threeOf(u32, insertBits));
  table.add("v_bfm_b32", twoOf(u32, bitMask));
  table.add("v_bfrev_b32", unary(u32, reverseBits));
  table.add("v_alignbit_b32", row(u32, {u32, u32, u16}, align<0>));
  table.add("v_alignbyte_b32", row(u32, {u32, u32, u16}, align<3>));
  table.add("v_perm_b32", threeOf(u32, permuteBytes));
  table.add("v_bcnt_u32_b32", twoOf(u32, countBitsAndAdd));
  table.add("v_mbcnt_lo_u32_b32", twoOf(u32, countLowerLanes<0>, UsesLane));
  table.add("v_mbcnt_hi_u32_b32", twoOf(u32, countLowerLanes<32>, UsesLane));
  table.add("v_ffbh_u32 v_clz_i32_u32", unary(u32, findFirst<Op::LeadingZeros>));
  table.add("v_ffbh_i32 v_cls_i32", unary(i32, findFirst<Op::LeadingZeros>));
  table.add("v_ffbl_b32 v_ctz_i32_b32", unary(u32, findFirst<Op::TrailingZeros>));
}

static void addSums(OpcodeTable &table) {
  constexpr uint32_t reversed = Saturates | Reversed | DisputedDpp;
  for (Type t : {u16, i16, u32, i32}) {
    uint32_t traits = Saturates | (t.isSigned ? uint32_t{OtherHighHalfRule} : 0);
    table.add("v_add_% v_add_nc_%", twoOf(t, addition, traits), t);
    table.add("v_sub_% v_sub_nc_%", twoOf(t, subtraction, traits), t);
  }
  for (Type t : {u16, i16}) {
    table.add("v_pk_add_%", twoOf(t, addition, Saturates | Packed), t);
    table.add("v_pk_sub_%", twoOf(t, subtraction, Saturates | Packed), t);
  }
  table.add("v_dual_add_nc_u32", twoOf(u32, addition));
  table.add("v_subrev_u16", twoOf(u16, subtraction, reversed));
  table.add("v_subrev_u32 v_subrev_nc_u32", twoOf(u32, subtraction, reversed));
  constexpr uint32_t out = Saturates | WritesCarry, inOut = out | ReadsCarry;
  table.add("v_add_co_u32", twoOf(u32, addition, out));
  table.add("v_sub_co_u32", twoOf(u32, subtraction, out));
  table.add("v_subrev_co_u32", twoOf(u32, subtraction, out | reversed));
  table.add("v_addc_co_u32 v_add_co_ci_u32", twoOf(u32, addition, inOut));
  table.add("v_subb_co_u32 v_sub_co_ci_u32", twoOf(u32, subtraction, inOut));
  table.add("v_subbrev_co_u32 v_subrev_co_ci_u32", twoOf(u32, subtraction, inOut | reversed));
  table.add("v_add3_u32", threeOf(u32, chain<Op::Add>));
  table.add("v_xad_u32", threeOf(u32, chain<Op::Xor, Op::Add>));
  table.add("v_sad_u8", threeOf(u32, sumOfDifferences<8>));
  table.add("v_sad_u16", threeOf(u32, sumOfDifferences<16>));
  table.add("v_sad_u32", threeOf(u32, sumOfDifferences<32>));
}

static void addProducts(OpcodeTable &table) {
  table.add("v_mul_lo_u16", twoOf(u16, binary<Op::Mul>));
  table.add("v_pk_mul_lo_u16", twoOf(u16, binary<Op::Mul>, Packed));
  table.add("v_mul_lo_u32", twoOf(u32, binary<Op::Mul>));
  for (bool isSigned : {false, true}) {
    Type half = isSigned ? i16 : u16, word = isSigned ? i32 : u32, pair = isSigned ? i64 : u64;
    Type narrow = {24, Format::None, isSigned};
    StringRef letter = isSigned ? "i" : "u";
    table.add("v_mul_hi_%", twoOf(word, multiplyHigh), word);
    table.add("v_mul_%_" + letter + "24", row(word, {narrow, narrow}, wideningMultiply), word);
    table.add("v_mul_hi_%_" + letter + "24", row(word, {narrow, narrow}, wideningMultiplyHigh),
              word);
    table.add("v_mad_%_" + letter + "24", row(word, {narrow, narrow, word}, multiplyAdd, Saturates),
              word);
    table.add("v_mad_%_" + letter + "16", row(word, {half, half, word}, multiplyAdd, Saturates),
              word);
    table.add("v_mad_%_" + letter + "32 v_mad_co_%_" + letter + "32",
              row(pair, {word, word, pair}, multiplyAdd, WritesCarry), pair);
    table.add("v_mad_%", threeOf(half, multiplyAdd, Saturates), half);
    table.add("v_mad_legacy_%", threeOf(half, multiplyAdd, Saturates | OtherHighHalfRule), half);
    table.add("v_pk_mad_%", threeOf(half, multiplyAdd, Saturates | Packed), half);
    table.add("v_dot2_%_" + letter + "16", threeOf(word, dotProduct<16>, Saturates), word);
    table.add("v_dot4_%_" + letter + "8", threeOf(word, dotProduct<8>, Saturates), word);
    table.add("v_dot8_%_" + letter + "4", threeOf(word, dotProduct<4>, Saturates), word);
  }
  table.add("v_dot2c_i32_i16", threeOf(i32, dotProduct<16>, Accumulates));
  table.add("v_dot4c_i32_i8", threeOf(i32, dotProduct<8>, Accumulates));
  table.add("v_dot8c_i32_i4", threeOf(i32, dotProduct<4>, Accumulates));
  table.add("v_dot4_i32_iu8",
            {bindDotProduct, executeVector, i32, {u32, u32, i32}, dotProduct<8>, Saturates});
  table.add("v_dot8_i32_iu4",
            {bindDotProduct, executeVector, i32, {u32, u32, i32}, dotProduct<4>, Saturates});
}

/// `min` and `max` are their spellings, and `suffix` stands between them and the type.
template <Op minOp, Op maxOp>
static void addExtrema(OpcodeTable &table, Type t, StringRef min, StringRef max,
                       StringRef suffix = "") {
  auto add = [&](const Twine &name, const Opcode &opcode) {
    table.add("v_" + name + suffix + "_%", opcode, t);
  };
  add(min, twoOf(t, binary<minOp>));
  add(max, twoOf(t, binary<maxOp>));
  if (t.width == 64)
    return;
  add(min + "3", threeOf(t, chain<minOp>));
  add(max + "3", threeOf(t, chain<maxOp>));
  add(min + max, threeOf(t, chain<minOp, maxOp>));
  add(max + min, threeOf(t, chain<maxOp, minOp>));
  if (minOp != Op::FMinimum)
    add("med3", threeOf(t, t.isFloat() ? floatMedian : median<minOp, maxOp>));
  if (t.width == 32) {
    add("dual_" + min, twoOf(t, binary<minOp>));
    add("dual_" + max, twoOf(t, binary<maxOp>));
    return;
  }
  add("pk_" + min, twoOf(t, binary<minOp>, Packed));
  add("pk_" + max, twoOf(t, binary<maxOp>, Packed));
  add("pk_" + min + "3", threeOf(t, chain<minOp>, Packed));
  add("pk_" + max + "3", threeOf(t, chain<maxOp>, Packed));
}

static void addFloatArithmetic(OpcodeTable &table) {
  for (Type t : {f16, f32, f64}) {
    table.add("v_add_%", twoOf(t, binary<Op::FAdd>), t);
    table.add("v_mul_%", twoOf(t, binary<Op::FMul>), t);
    table.add("v_fma_%", threeOf(t, fusedMultiplyAdd), t);
    table.add("v_fmac_%", threeOf(t, fusedMultiplyAdd, Accumulates), t);
    table.add("v_ldexp_%", row(t, {t, t.width == 16 ? i16 : i32}, scaleByPowerOfTwo), t);
    table.add("v_ceil_%", unary(t, roundToIntegral<Rounding::Up>), t);
    table.add("v_floor_%", unary(t, roundToIntegral<Rounding::Down>), t);
    table.add("v_trunc_%", unary(t, roundToIntegral<Rounding::TowardZero>), t);
    table.add("v_rndne_%", unary(t, roundToIntegral<Rounding::NearestEven>), t);
  }
  for (Type t : {f16, f32}) {
    table.add("v_sub_%", twoOf(t, floatSubtraction), t);
    table.add("v_subrev_%", twoOf(t, floatSubtraction, Reversed), t);
    table.add("v_fmaak_% v_fmamk_%", threeOf(t, fusedMultiplyAdd), t);
    table.add("v_mad_% v_madak_% v_madmk_%", threeOf(t, unfusedMultiplyAdd), t);
    table.add("v_mac_%", threeOf(t, unfusedMultiplyAdd, Accumulates), t);
    table.add("v_pk_add_%", twoOf(t, binary<Op::FAdd>, Packed), t);
    table.add("v_pk_mul_%", twoOf(t, binary<Op::FMul>, Packed), t);
    table.add("v_pk_fma_%", threeOf(t, fusedMultiplyAdd, Packed), t);
  }
  table.add("v_dual_add_f32", twoOf(f32, binary<Op::FAdd>));
  table.add("v_dual_sub_f32", twoOf(f32, floatSubtraction));
  table.add("v_dual_subrev_f32", twoOf(f32, floatSubtraction, Reversed));
  table.add("v_dual_mul_f32", twoOf(f32, binary<Op::FMul>));
  table.add("v_dual_fmac_f32", threeOf(f32, fusedMultiplyAdd, Accumulates));
  table.add("v_dual_fmaak_f32 v_dual_fmamk_f32", threeOf(f32, fusedMultiplyAdd));
  table.add("v_fma_legacy_f16", threeOf(f16, fusedMultiplyAdd, OtherHighHalfRule));
  table.add("v_mad_legacy_f16", threeOf(f16, unfusedMultiplyAdd, OtherHighHalfRule));
  table.add("v_rcp_iflag_f32", unary(f32, reciprocalForDivision));

  constexpr uint32_t mixed = MixedPrecision, high = MixedPrecision | WritesHighHalf;
  table.add("v_fma_mix_f32", threeOf(f32, fusedMultiplyAdd, mixed));
  table.add("v_mad_mix_f32", threeOf(f32, unfusedMultiplyAdd, mixed));
  table.add("v_fma_mixlo_f16", row(f16, {f32, f32, f32}, thenNarrow<fusedMultiplyAdd>, mixed));
  table.add("v_fma_mixhi_f16", row(f16, {f32, f32, f32}, thenNarrow<fusedMultiplyAdd>, high));
  table.add("v_mad_mixlo_f16", row(f16, {f32, f32, f32}, thenNarrow<unfusedMultiplyAdd>, mixed));
  table.add("v_mad_mixhi_f16", row(f16, {f32, f32, f32}, thenNarrow<unfusedMultiplyAdd>, high));
}

static void addConversions(OpcodeTable &table) {
  auto bothWays = [&](StringRef name, Type t, Type other) {
    table.add("v_cvt_" + name + "_%", row(t, {other}, conversion), other);
    table.add("v_cvt_%_" + name, row(other, {t}, conversion), other);
  };
  for (Type other : {u32, i32, f16, f64})
    bothWays("f32", f32, other);
  for (Type other : {u32, i32})
    bothWays("f64", f64, other);
  for (Type other : {u16, i16})
    bothWays("f16", f16, other);
  table.add("v_cvt_u32_u16", row(u32, {u16}, resize));
  table.add("v_cvt_i32_i16", row(i32, {i16}, resize));
  table.add("v_cvt_f32_ubyte0", row(f32, {u32}, convertByte<0>));
  table.add("v_cvt_f32_ubyte1", row(f32, {u32}, convertByte<1>));
  table.add("v_cvt_f32_ubyte2", row(f32, {u32}, convertByte<2>));
  table.add("v_cvt_f32_ubyte3", row(f32, {u32}, convertByte<3>));
  table.add("v_cvt_f32_bf16", row(u32, {u16}, widenBfloat));
  table.add("v_pack_b32_f16", row(u32, {f16, f16}, pack));
  table.add("v_cvt_pk_u16_u32", twoOf(u32, saturateAndPack));
  table.add("v_cvt_pk_i16_i32", twoOf(i32, saturateAndPack));
  table.add("v_cvt_pk_f16_f32",
            row(u32, {f32, f32}, convertAndPack<Format::F16, Rounding::NearestEven>));
  table.add("v_cvt_pk_bf16_f32",
            row(u32, {f32, f32}, convertAndPack<Format::BF16, Rounding::NearestEven>));
  table.add("v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32",
            row(u32, {f32, f32}, convertAndPack<Format::F16, Rounding::TowardZero>));
}

static void addComparisons(OpcodeTable &table, StringRef prefix, uint32_t traits) {
  for (auto [predicate, name] : enumerate(predicateNames)) {
    for (Type t : {f16, f32, f64})
      table.add(prefix + name + "_%", row(flag, {t, t}, comparison, traits, predicate), t);
    if (predicate >= static_cast<size_t>(FloatPredicate::Ord) && name != "tru")
      continue;
    StringRef integerName = name == "lg" ? "ne" : name == "tru" ? "t" : StringRef(name);
    for (Type t : {u16, i16, u32, i32, u64, i64})
      table.add(prefix + integerName + "_%", row(flag, {t, t}, comparison, traits, predicate), t);
  }
  for (Type t : {f16, f32, f64})
    table.add(prefix + "class_%",
              row(flag, {bitsType(t.width), t.width == 16 ? u16 : u32}, classify, traits,
                  static_cast<uint32_t>(t.format)),
              t);
}

void addVectorOpcodes(OpcodeTable &table) {
  addMovesAndLogic(table);
  addShiftsAndFields(table);
  addSums(table);
  addProducts(table);
  for (Type t : {u16, u32})
    addExtrema<Op::UMin, Op::UMax>(table, t, "min", "max");
  for (Type t : {i16, i32})
    addExtrema<Op::SMin, Op::SMax>(table, t, "min", "max");
  for (Type t : {f16, f32, f64}) {
    addExtrema<Op::FMinNum, Op::FMaxNum>(table, t, "min", "max");
    addExtrema<Op::FMinimumNumber, Op::FMaximumNumber>(table, t, "min", "max", "_num");
    addExtrema<Op::FMinimum, Op::FMaximum>(table, t, "minimum", "maximum");
  }
  addFloatArithmetic(table);
  addConversions(table);
  addComparisons(table, "v_cmp_", 0);
  addComparisons(table, "v_cmpx_", WritesExec);
}

} // namespace lanecheck::amdgcn
