#include "tests/amdgcn/Snippet.h"

namespace lanecheck {
namespace {

struct Example {
  const char *target, *code;
  uint32_t a, b, c, expected;
};

constexpr uint32_t one = 0x3f800000, two = 0x40000000, three = 0x40400000, minusZero = 0x80000000;
constexpr uint32_t quietNaN = 0x7fc00000, signallingNaN = 0x7f800001;

void expectAll(std::initializer_list<Example> examples) {
  for (const Example &e : examples)
    EXPECT_EQ(evaluate(e.target, e.code, e.a, e.b, e.c), e.expected) << e.code;
}

TEST(VectorIntegers, GiveTheValuesOfTheManuals) {
  expectAll({
      {"gfx900", "v_subrev_u32_e32 v0, v0, v1", 3, 10, 0, 7},
      {"gfx900", "v_lshlrev_b32_e32 v0, v0, v1", 33, 3, 0, 6},
      {"gfx900", "v_ashrrev_i16_e32 v0, v0, v1", 17, 0x8000, 0, 0xc000},
      {"gfx900", "v_bfe_i32 v0, v0, v1, v2", 0xf0, 4, 4, 0xffffffff},
      {"gfx900", "v_bfe_u32 v0, v0, v1, v2", 0xf0, 4, 32, 0},
      {"gfx900", "v_bfi_b32 v0, v0, v1, v2", 0xff, 0x1234, 0xabcd, 0xab34},
      {"gfx900", "v_bfm_b32 v0, v0, v1", 3, 4, 0, 0x70},
      {"gfx900", "v_alignbit_b32 v0, v0, v1, v2", 0x11223344, 0x55667788, 40, 0x44556677},
      {"gfx900", "v_alignbyte_b32 v0, v0, v1, v2", 0x11223344, 0x55667788, 7, 0x22334455},
      {"gfx900", "v_perm_b32 v0, v0, v1, v2", 0x11223344, 0x55668788, 0x0d0c0804, 0xff00ff44},
      {"gfx900", "v_mul_i32_i24_e32 v0, v0, v1", 0x12ffffff, 5, 0, 0xfffffffb},
      {"gfx900", "v_mad_u32_u24 v0, v0, v1, v2", 0xff000002, 3, 4, 10},
      {"gfx900", "v_mul_hi_i32 v0, v0, v1", 0xffffffff, 2, 0, 0xffffffff},
      {"gfx900", "v_mul_hi_u32 v0, v0, v1", 0xffffffff, 2, 0, 1},
      {"gfx900", "v_med3_i32 v0, v0, v1, v2", 0xffffffff, 9, 4, 4},
      {"gfx900", "v_sad_u8 v0, v0, v1, v2", 0x0105, 0x0402, 10, 16},
      {"gfx900", "v_ffbh_u32_e32 v0, v0", 0, 0, 0, 0xffffffff},
      {"gfx900", "v_ffbh_i32_e32 v0, v0", 0xffff0000, 0, 0, 16},
      {"gfx900", "v_ffbl_b32_e32 v0, v0", 0x50, 0, 0, 4},
      {"gfx900", "v_xad_u32 v0, v0, v1, v2", 6, 3, 1, 6},
      {"gfx900", "v_add_lshl_u32 v0, v0, v1, v2", 1, 2, 4, 48},
      {"gfx900", "v_cvt_pk_i16_i32 v0, v0, v1", 0x12345, 0x80000000, 0, 0x80007fff},
      {"gfx906", "v_dot4_i32_i8 v0, v0, v1, v2", 0xff02, 0x0304, 100, 105},
      {"gfx1100", "v_dot4_i32_iu8 v0, v0, v1, v2 neg_lo:[1,0,0]", 0xff, 0xff, 0, 0xffffff01},
      {"gfx1100", "v_minmax_u32 v0, v0, v1, v2", 9, 5, 3, 5},
      {"gfx1100", "v_maxmin_u32 v0, v0, v1, v2", 9, 5, 3, 3},
  });
}

TEST(VectorIntegers, ClampSaturates) {
  expectAll({
      {"gfx900", "v_add_u32_e64 v0, v0, v1 clamp", 0xfffffffe, 5, 0, 0xffffffff},
      {"gfx900", "v_sub_u32_e64 v0, v0, v1 clamp", 3, 5, 0, 0},
      {"gfx900", "v_sub_i32 v0, v0, v1 clamp", 0x80000001, 5, 0, 0x80000000},
      {"gfx900", "v_pk_add_i16 v0, v0, v1 clamp", 0x7ffe0001, 0x00050005, 0, 0x7fff0006},
  });
}

TEST(VectorFloats, GiveTheValuesOfTheManuals) {
  expectAll({
      {"gfx900", "v_add_f32_e64 v0, -v0, |v1|", one, three | minusZero, 0, two},
      {"gfx900", "v_add_f32_e64 v0, v0, v1 clamp", one, two, 0, one},
      {"gfx900", "v_max_f32_e64 v0, v0, v0 clamp", quietNaN, 0, 0, 0},
      {"gfx900", "v_max_f32_e32 v0, v0, v1", minusZero, 0, 0, 0},
      {"gfx900", "v_med3_f32 v0, v0, v1, v2", three, one, two, two},
      {"gfx900", "v_med3_f32 v0, v0, v1, v2", minusZero, one | minusZero, 0, minusZero},
      {"gfx900", "v_med3_f32 v0, v0, v1, v2", minusZero, minusZero, 0, minusZero},
      {"gfx900", "v_med3_f32 v0, v0, v1, v2", 0, minusZero, one, 0},
      {"gfx900", "v_mad_f32 v0, v0, 1.0, v1", 5, 0, 0, 0},
      {"gfx900", "v_fma_f32 v0, v0, 1.0, v1", 5, 0, 0, 5},
      {"gfx900", "v_ldexp_f32 v0, v0, v1", one, static_cast<uint32_t>(-149), 0, 1},
      {"gfx900", "v_ldexp_f32 v0, v0, v1", 1, 276, 0, 0x7f000000},
      {"gfx900", "v_ldexp_f64 v[0:1], 2.0, v2", 0, 0, static_cast<uint32_t>(-1074), 2},
      {"gfx900", "v_cvt_i32_f32_e32 v0, v0", 0xff800000, 0, 0, 0x80000000},
      {"gfx900", "v_cvt_f32_ubyte1_e32 v0, v0", 0x0302, 0, 0, three},
      {"gfx900", "v_cvt_pkrtz_f16_f32 v0, v0, v1", 0x3f801fff, two, 0, 0x40003c00},
      {"gfx906", "v_fmac_f32_e32 v0, v1, v2", one, one, two, three},
      {"gfx906", "v_fma_mix_f32 v0, v0, v1, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,1]", 0x40000000, one,
       0, three},
      {"gfx906", "v_fma_mixhi_f16 v0, v1, v2, 0", 0x1234, one, two, 0x40001234},
      {"gfx950", "v_cvt_pk_bf16_f32 v0, v0, v1", 0x3f818000, two, 0, 0x40003f82},
      {"gfx1030", "v_fmamk_f32 v0, v0, 0x40000000, v1", one, one, 0, three},
  });
}

TEST(VectorFloats, ASignallingNaNWinsOnlyInIeeeMode) {
  EXPECT_EQ(evaluate("gfx942", "v_max_f32 v0, v0, v1", signallingNaN, one) & quietNaN, quietNaN);
  EXPECT_EQ(evaluate("gfx942", "v_max_f32 v0, v0, v1", quietNaN, one), one);
  EXPECT_EQ(evaluate("gfx942",
                     "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 0\nv_max_f32 v0, v0, v1",
                     signallingNaN, one),
            one);
  EXPECT_EQ(evaluate("gfx1201", "v_max_num_f32 v0, v0, v1", signallingNaN, one), one);
  EXPECT_EQ(evaluate("gfx1201", "v_maximum_f32 v0, v0, v1", quietNaN, one) & quietNaN, quietNaN);
}

TEST(VectorFloats, FollowTheRoundingAndDenormalModes) {
  EXPECT_EQ(evaluate("gfx1100", "v_add_f32 v0, v0, v1", one, 1), one);
  EXPECT_EQ(evaluate("gfx1100", "s_round_mode 0x1\nv_add_f32 v0, v0, v1", one, 1), one + 1);
  EXPECT_EQ(evaluate("gfx1100", "s_denorm_mode 12\nv_add_f32 v0, v0, v1", 1, 1), 0U);
  EXPECT_EQ(evaluate("gfx1100", "s_denorm_mode 12\nv_add_f16 v0, v0, v1", 1, 1), 2U);
}

TEST(VectorFloats, ADotProductRunsOnlyWhereItCannotRound) {
  const char *code = "v_dot2acc_f32_f16 v0, v1, v2";
  EXPECT_EQ(evaluate("gfx1100", code, one, 0x40003c00, 0x4000c000), three);
  EXPECT_THROW(evaluate("gfx1100", code, one, 0x40003c01, 0x4000c000), std::runtime_error);
}

TEST(VectorFloats, ABfloatDotProductRunsOnlyAsOneStepAndFlushes) {
  const char *code = "v_dot2_bf16_bf16 v0, v1, v2, v0";
  EXPECT_EQ(evaluate("gfx1100", code, 0, 0x4000, 0x4040), 0x40c0U);
  EXPECT_EQ(evaluate("gfx1100", code, 0x4000, 0x3f80, 0x4040), 0x40a0U);
  EXPECT_EQ(evaluate("gfx1100", code, 0, 0x0001, 0x4700), 0U);
  EXPECT_THROW(evaluate("gfx1100", code, 0x4000, 0x4000, 0x4040), std::runtime_error);
}

TEST(Constants, TakeTheTypeOfTheirOperand) {
  expectAll({
      {"gfx900", "v_mov_b32 v0, 1.0", 0, 0, 0, one},
      {"gfx900", "v_add_f16 v0, 1.0, v0", 0, 0, 0, 0x3c00},
      {"gfx900", "v_pk_add_f16 v0, v0, 1.0", 0, 0, 0, 0x3c00},
      {"gfx900", "v_pk_add_f16 v0, v0, 1.0 op_sel_hi:[1,0]", 0, 0, 0, 0x3c003c00},
      {"gfx900", "v_pk_add_u16 v0, v0, -1", 0, 0, 0, 0xffffffff},
      {"gfx1201", "v_add_f64 v[0:1], 0x40080000, 0\nv_mov_b32 v0, v1", 0, 0, 0, 0x40080000},
      {"gfx900", "s_mov_b64 s[4:5], 0x80000000\nv_mov_b32 v0, s5", 9, 0, 0, 0},
      {"gfx900", "s_mov_b64 s[4:5], -2\nv_mov_b32 v0, s5", 0, 0, 0, 0xffffffff},
      {"gfx900", "s_movk_i32 s4, 0x8000\nv_mov_b32 v0, s4", 0, 0, 0, 0xffff8000},
  });
}

TEST(SixteenBits, Gfx9ZeroesTheHighHalfOfOlderInstructionsOnly) {
  expectAll({
      {"gfx900", "v_add_u16_e32 v0, v1, v2", 0xaaaa0000, 1, 2, 3},
      {"gfx900", "v_mad_legacy_u16 v0, v1, v2, 1", 0xaaaa0000, 1, 2, 3},
      {"gfx900", "v_max3_u16 v0, v1, v2, 3", 0xaaaa0000, 1, 2, 0xaaaa0003},
      {"gfx900", "v_add_i16 v0, v1, v2", 0xaaaa0000, 1, 2, 0xaaaa0003},
      {"gfx1030", "v_add_nc_u16 v0, v1, v2", 0xaaaa0000, 1, 2, 0xaaaa0003},
  });
}

TEST(SixteenBits, HalvesAreNamedBySuffixOrByOpSel) {
  for (const char *code :
       {"v_add_nc_u16 v0.h, v1.h, v2.l", "v_add_nc_u16 v0, v1, v2 op_sel:[1,0,1]"}) {
    Snippet s("gfx1100", code);
    EXPECT_EQ(s.result(), s.terms.concat({s.low(s.a()), s.terms.add(s.high(s.b()), s.low(s.c()))}));
  }
}

TEST(Sdwa, SelectsExtendsAndPlacesFields) {
  auto add = [](const std::string &destination) {
    return evaluate("gfx900",
                    "v_add_u32_sdwa v0, sext(v1), v2 " + destination +
                        " src0_sel:BYTE_1 src1_sel:WORD_1",
                    0x11223344, 0xf000, 0x00010000);
  };
  EXPECT_EQ(add("dst_sel:DWORD dst_unused:UNUSED_PAD"), 0xfffffff1);
  EXPECT_EQ(add("dst_sel:BYTE_1 dst_unused:UNUSED_PAD"), 0x0000f100U);
  EXPECT_EQ(add("dst_sel:BYTE_1 dst_unused:UNUSED_SEXT"), 0xfffff100);
  EXPECT_EQ(add("dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE"), 0x1122f144U);
}

TEST(Modifiers, ANegativeConstantCanBeNegated) {
  Snippet s("gfx942", "v_mul_f32_e64 v0, neg(-2.0), v0");
  EXPECT_EQ(s.result(), s.terms.floatBinary(Op::FMul, Format::F32, s.a(),
                                            s.terms.floatConstant(Format::F32, 2)));
}

TEST(Packed, EachHalfHasItsOwnSelectionAndNegation) {
  Snippet s("gfx942", "v_pk_add_f16 v0, v0, v1 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]");
  EXPECT_EQ(s.low(s.result()),
            s.terms.floatBinary(Op::FAdd, Format::F16, s.high(s.a()), s.low(s.b())));
  EXPECT_EQ(s.high(s.result()), s.terms.fsub(Format::F16, s.low(s.a()), s.high(s.b())));
}

TEST(Packed, MoveTakesOneWordOfEachSource) {
  Snippet s("gfx942", "v_pk_mov_b32 v[0:1], v[0:1], v[2:3] op_sel:[1,0]");
  EXPECT_EQ(s.result(0, 0), s.b());
  EXPECT_EQ(s.result(0, 1), s.c());
}

TEST(DualIssue, BothSidesReadBeforeEitherWrites) {
  Snippet s("gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0");
  EXPECT_EQ(s.result(0, 0), s.b());
  EXPECT_EQ(s.result(0, 1), s.a());
}

TEST(Carry, PassesFromWordToWordInEachLane) {
  Snippet s("gfx942", "v_add_co_u32_e32 v0, vcc, v0, v2\nv_addc_co_u32_e32 v1, vcc, 0, v1, vcc");
  Term carry = s.terms.carry(s.a(40), s.c(40), Term::boolean(false));
  EXPECT_EQ(s.result(40, 1), s.terms.add(s.b(40), s.terms.zext(carry, 32)));
}

TEST(Compare, ClearsTheBitsOfInactiveLanes) {
  EXPECT_EQ(
      evaluate("gfx1100", "s_mov_b32 exec_lo, 5\nv_cmp_eq_u32_e64 s0, v0, v0\nv_mov_b32 v0, s0", 0),
      5U);
}

TEST(Compare, EveryFloatPredicateKnowsLessEqualGreaterAndUnordered) {
  const std::pair<std::string, std::string> truths[] = {
      {"lt", "1000"},  {"eq", "0100"},  {"le", "1100"},  {"gt", "0010"},  {"lg", "1010"},
      {"ge", "0110"},  {"o", "1110"},   {"u", "0001"},   {"nge", "1001"}, {"nlg", "0101"},
      {"ngt", "1101"}, {"nle", "0011"}, {"neq", "1011"}, {"nlt", "0111"}};
  for (const auto &[name, expected] : truths) {
    std::string found;
    for (uint32_t a : {one, two, three, quietNaN})
      found += std::to_string(evaluate(
          "gfx1100", "v_cmp_" + name + "_f32 vcc_lo, v0, v1\nv_cndmask_b32 v0, 0, 1, vcc_lo", a,
          two));
    EXPECT_EQ(found, expected) << name;
  }
}

TEST(TruthTable, EveryTableComputesItself) {
  for (unsigned table = 0; table < 256; ++table)
    EXPECT_EQ(evaluate("gfx950", "v_bitop3_b32 v0, v0, v1, v2 bitop3:" + std::to_string(table),
                       0xf0, 0xcc, 0xaa) &
                  0xff,
              table);
}

TEST(TruthTable, AThreeWayXorIsBuiltAsOne) {
  Snippet s("gfx950", "v_bitop3_b32 v0, v0, v1, v2 bitop3:0x96");
  EXPECT_EQ(s.result(), s.terms.bitXor(s.a(), s.terms.bitXor(s.b(), s.c())));
}

TEST(Registers, AreArbitraryAndDifferentInEachLaneUntilWritten) {
  Snippet s(
      "gfx908",
      "v_accvgpr_read_b32 v0, a7\nv_accvgpr_write_b32 a7, v2\ns_nop 2\nv_accvgpr_read_b32 v1, a7");
  EXPECT_TRUE(s.result(0).contains(VariableKind::Undefined));
  EXPECT_NE(s.result(0), s.result(1));
  EXPECT_EQ(s.result(0, 1), s.c());
}

TEST(Registers, AnUnwrittenHighWordDoesNotReachTheLowWordOfASum) {
  EXPECT_EQ(evaluate("gfx942", "v_mad_u64_u32 v[0:1], s[0:1], v0, v1, v[2:3]", 5, 6, 7), 37U);
}

TEST(Registers, DataInTheHighWordDoesNotReachTheLowWordOfAnAddress) {
  Snippet s("gfx942", "v_mov_b32 v0, 7\nv_mad_u64_u32 v[0:1], s[0:1], 5, 6, v[0:1]");
  EXPECT_EQ(s.result(), s.constant(37));
}

TEST(Registers, CanBeIndexed) {
  EXPECT_EQ(evaluate("gfx1100", "s_mov_b32 m0, 2\nv_movrels_b32_e32 v0, v0", 5, 6, 7), 7U);
  EXPECT_EQ(evaluate("gfx900",
                     "s_set_gpr_idx_on 1, gpr_idx(SRC0)\nv_mov_b32 v0, v0\ns_set_gpr_idx_off", 5, 6,
                     7),
            6U);
}

/// Runs `code` with `a` in s0, `b` in s1 and SCC set, and gives s2 and SCC.
std::pair<uint32_t, bool> scalar(const std::string &code, uint32_t a, uint32_t b) {
  std::string body =
      "v_readlane_b32 s0, v0, 0\nv_readlane_b32 s1, v1, 0\ns_mov_b32 s2, 100\ns_cmp_eq_u32 0, 0\n" +
      code;
  return {evaluate("gfx1150", body + "\nv_mov_b32 v0, s2", a, b),
          evaluate("gfx1150", body + "\nv_mov_b32 v0, src_scc", a, b)};
}

TEST(ScalarUnit, GivesTheResultsAndFlagsOfTheManuals) {
  using testing::Pair;
  EXPECT_THAT(scalar("s_add_u32 s2, s0, s1", 0x7fffffff, 1), Pair(0x80000000, false));
  EXPECT_THAT(scalar("s_add_i32 s2, s0, s1", 0x7fffffff, 1), Pair(0x80000000, true));
  EXPECT_THAT(scalar("s_addc_u32 s2, s0, s1", 0xffffffff, 0), Pair(0, true));
  EXPECT_THAT(scalar("s_subb_u32 s2, s0, s1", 5, 4), Pair(0, false));
  EXPECT_THAT(scalar("s_addk_i32 s2, 0xffff", 0, 0), Pair(99, false));
  EXPECT_THAT(scalar("s_mul_i32 s2, s0, s1", 0, 4), Pair(0, true));
  EXPECT_THAT(scalar("s_min_i32 s2, s0, s1", 4, 0xffffffff), Pair(0xffffffff, false));
  EXPECT_THAT(scalar("s_and_not1_b32 s2, s0, s1", 6, 7), Pair(0, false));
  EXPECT_THAT(scalar("s_bfe_i32 s2, s0, 0x80010", 0x00fe0000, 0), Pair(0xfffffffe, true));
  EXPECT_THAT(scalar("s_lshl2_add_u32 s2, s0, s1", 3, 1), Pair(13, false));
  EXPECT_THAT(scalar("s_ctz_i32_b64 s2, s[0:1]", 0, 2), Pair(33, true));
  EXPECT_THAT(scalar("s_bitset0_b32 s2, s0", 2, 0), Pair(96, true));
  EXPECT_THAT(scalar("s_bitcmp1_b32 s0, s1", 5, 1), Pair(100, false));
  EXPECT_THAT(scalar("s_cmpk_lt_u32 s0, 0x8000", 0x9000, 0), Pair(100, false));
  EXPECT_THAT(scalar("s_pack_lh_b32_b16 s2, s0, s1", 0x11112222, 0x33334444),
              Pair(0x33332222, true));
  EXPECT_THAT(scalar("s_add_f16 s2, s0, s1", 0x11113c00, 0x3c00), Pair(0x4000, true));
}

TEST(Mode, IsSetByItsRegister) {
  constexpr uint32_t tiny = 0x30000000, unit = 0x3f800000;
  EXPECT_EQ(evaluate("gfx1201",
                     "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 2), 2\nv_sub_f32 v0, v0, v1",
                     unit, tiny),
            unit - 1);
}

TEST(Literals, ADoubleThatNeedsItsLowWordIsUndecided) {
  EXPECT_EQ(problemOf("gfx942", "v_add_f64 v[0:1], 0.5, v[0:1]"), "");
  EXPECT_EQ(problemOf("gfx1201", "v_add_f64 v[0:1], 0.1, v[0:1]"),
            "undecided: `0.1` of `v_add_f64` at line 2 is not modelled");
}

} // namespace
} // namespace lanecheck
