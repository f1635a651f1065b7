// The vector unit's rows for float arithmetic and conversions.
#include "oracles/machine/amdgcn/Arithmetic.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/VectorUnit.h"
#include "oracles/machine/amdgcn/Wavefront.h"
#include "oracles/terms/Exponents.h"

#include <cmath>

using namespace llvm;

namespace lanecheck::amdgcn {

static Term saturateAndPack(Alu &x) {
  Type half = x.isSigned() ? i16 : u16;
  return x.terms.concat(
      {saturate(x.terms, x.a, x.isSigned(), half), saturate(x.terms, x.b, x.isSigned(), half)});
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

static Term scale(Alu &x) {
  Format format = x.sourceType().format;
  return scaleByPowerOfTwo(x.terms, format, x.a, x.terms.sext(x.b, 32), x.mode.rounding(format));
}

static Term reciprocal(Alu &x) {
  return x.combine(Op::FDiv, x.terms.floatConstant(Format::F32, 1), x.a);
}

/// The hardware may be off by one unit in the last place. This form serves only integer division,
/// which is meant to correct that.
static void executeReciprocal(Wavefront &wave, const Instruction &instruction) {
  wave.run.assumptions.insert("`v_rcp_iflag_f32` is correctly rounded");
  executeVector(wave, instruction);
}

template <unsigned byte>
static Term convertByte(Alu &x) {
  return x.terms.intToFloat(x.terms.extract(x.a, 8 * byte, 8), /*isSigned=*/false, Format::F32);
}

static Term widenBfloat(Alu &x) { return x.terms.concat({x.terms.zero(16), x.a}); }

static void bindFloatDotProduct(Statement &statement, Instruction &instruction) {
  bindVector(statement, instruction);
  if (instruction.operands[Source0].kind == Operand::Constant ||
      instruction.operands[Source1].kind == Operand::Constant)
    statement.refuse("a constant factor");
  // RDNA 3's manual says that it is ignored, and LLVM that it is obeyed.
  if (instruction.clamp)
    statement.refuse("clamp");
}

/// The manuals do not say how the sum is rounded, so it is modelled only where nothing is rounded.
static Term floatDotProduct(Alu &x) {
  constexpr double limit = 1 << 22;
  auto number = [&](Term value, Format format, unsigned lowest) {
    Term part = x.terms.extract(value, lowest, widthOf(format));
    return toDouble(format, concrete(part, "the rounding of a dot product"));
  };
  double sum = -0.0;
  bool isExact = true;
  for (double term :
       {number(x.a, Format::F16, 0) * number(x.b, Format::F16, 0),
        number(x.a, Format::F16, 16) * number(x.b, Format::F16, 16), number(x.c, Format::F32, 0)}) {
    isExact &= std::abs(term) < limit && term == std::trunc(term);
    sum += term;
  }
  if (!isExact || (sum == 0 && std::signbit(sum)))
    needConcreteInputs("the rounding of the dot product at line " + Twine(x.instruction.line) +
                       " is not modelled");
  return x.terms.floatConstant(Format::F32, sum);
}

/// Only as a plain product or sum, for which the precision between its steps does not matter.
static Term bfloatDotProduct(Alu &x) {
  constexpr Format format = Format::BF16;
  TermBuilder &terms = x.terms;
  auto flush = [&](Term value) { return terms.flushDenormal(format, value); };
  Term a = flush(terms.extract(x.a, 0, 16)), b = flush(terms.extract(x.b, 0, 16)), c = flush(x.c),
       one = terms.floatConstant(format, 1);
  if (!terms.extract(x.a, 16, 16).isZero() || !terms.extract(x.b, 16, 16).isZero() ||
      (!c.isZero() && a != one && b != one))
    undecided("the rounding of the dot product at line " + Twine(x.instruction.line) +
              " is not modelled");
  return flush(terms.fma(format, a, b, terms.floatBinary(Op::FAdd, format, c, terms.zero(16))));
}

static void addFloatArithmetic(OpcodeTable &table) {
  for (Type t : {f16, f32, f64}) {
    table.add("v_add_%", twoOf(t, binary<Op::FAdd>), t);
    table.add("v_mul_%", twoOf(t, binary<Op::FMul>), t);
    table.add("v_fma_%", threeOf(t, fusedMultiplyAdd), t);
    table.add("v_fmac_%", threeOf(t, fusedMultiplyAdd, Accumulates), t);
    table.add("v_ldexp_%", row(t, {t, t.width == 16 ? i16 : i32}, scale), t);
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
  table.add("v_dot2_f32_f16",
            {bindFloatDotProduct, executeVector, f32, {u32, u32, f32}, floatDotProduct});
  table.add(
      "v_dot2c_f32_f16 v_dot2acc_f32_f16 v_dual_dot2acc_f32_f16",
      {bindFloatDotProduct, executeVector, f32, {u32, u32, f32}, floatDotProduct, Accumulates});
  table.add("v_dot2_bf16_bf16",
            {bindFloatDotProduct, executeVector, u16, {u32, u32, u16}, bfloatDotProduct});
  table.add("v_rcp_iflag_f32", {bindVector, executeReciprocal, f32, {f32}, reciprocal});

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

void addVectorFloatOpcodes(OpcodeTable &table) {
  addFloatArithmetic(table);
  addConversions(table);
}

} // namespace lanecheck::amdgcn
