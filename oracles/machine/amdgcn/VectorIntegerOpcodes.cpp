// The vector unit's rows for moves, bits, integer sums and integer products.
#include "oracles/machine/amdgcn/Arithmetic.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/VectorUnit.h"
#include "oracles/simt/Stop.h"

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
  // The compiler also uses the 64-bit form for its low word alone, with any addend above that.
  if (type.width == 64 && !sum.isConstant() && term.isConstant() &&
      terms.trunc(x.c, 32).isConstant())
    return terms.insert(sum, 0, terms.add(terms.trunc(term, 32), terms.trunc(x.c, 32)));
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

/// `op_sel` alone picks the word of each source.
static void bindPackedMove(Statement &statement, Instruction &instruction) {
  bindVector(statement, instruction);
  instruction.halves[1] = instruction.halves[0];
}
static Term packedMove(Alu &x) { return x.isHighHalf ? x.b : x.a; }

static void addMovesAndLogic(OpcodeTable &table) {
  table.add("v_mov_b32 v_dual_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32",
            unary(u32, copy));
  table.add("v_mov_b16", unary(u16, copy));
  table.add("v_mov_b64", unary(u64, copy));
  table.add("v_pk_mov_b32", {bindPackedMove, executeVector, u32, {u32, u32}, packedMove, Packed});
  table.add("v_movrels_b32 v_movreld_b32", unary(u32, copy));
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
  constexpr uint32_t reversed = Reversed | DppOnSecondBeforeGfx11;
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
  constexpr uint32_t reversed = Saturates | Reversed | DppOnSecond;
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

void addVectorIntegerOpcodes(OpcodeTable &table) {
  addMovesAndLogic(table);
  addShiftsAndFields(table);
  addSums(table);
  addProducts(table);
}

} // namespace lanecheck::amdgcn
