#include "tests/amdgcn/Snippet.h"

namespace lanecheck {
namespace {

/// Checks that `v_mov_b32_dpp v0, v1` reads lane `sourceOf(lane)`, or keeps v0 where that is -1.
void expectDpp(const char *target, const std::string &modifiers, int (*sourceOf)(int)) {
  Snippet s(target, "v_mov_b32_dpp v0, v1 " + modifiers);
  for (int lane = 0; lane < static_cast<int>(s.target.waveSize); ++lane)
    EXPECT_EQ(s.result(lane), sourceOf(lane) < 0 ? s.a(lane) : s.b(sourceOf(lane)))
        << modifiers << ", lane " << lane;
}

TEST(Dpp, RowMirrorReversesEachRowOfSixteen) {
  expectDpp("gfx942", "row_mirror", [](int lane) { return lane / 16 * 16 + 15 - lane % 16; });
  expectDpp("gfx942", "row_half_mirror", [](int lane) { return lane / 8 * 8 + 7 - lane % 8; });
}

TEST(Dpp, QuadAndOctetPatternsPickWithinTheirGroup) {
  expectDpp("gfx900", "quad_perm:[2,3,0,1]", [](int lane) { return lane ^ 2; });
  expectDpp("gfx1100", "dpp8:[1,2,3,4,5,6,7,0]",
            [](int lane) { return lane / 8 * 8 + (lane + 1) % 8; });
}

TEST(Dpp, RowShiftsLeaveTheEndOfEachRowUnwritten) {
  expectDpp("gfx1100", "row_shr:3", [](int lane) { return lane % 16 < 3 ? -1 : lane - 3; });
  expectDpp("gfx1100", "row_shl:3", [](int lane) { return lane % 16 > 12 ? -1 : lane + 3; });
  expectDpp("gfx1100", "row_ror:3", [](int lane) { return lane % 16 < 3 ? lane + 13 : lane - 3; });
}

TEST(Dpp, WaveShiftsCrossRows) {
  expectDpp("gfx900", "wave_shr:1", [](int lane) { return lane - 1; });
  expectDpp("gfx900", "wave_shl:1", [](int lane) { return lane == 63 ? -1 : lane + 1; });
  expectDpp("gfx900", "wave_rol:1", [](int lane) { return (lane + 1) % 64; });
  expectDpp("gfx900", "wave_ror:1", [](int lane) { return (lane + 63) % 64; });
}

TEST(Dpp, RowShareAndXorMaskStayInTheRow) {
  expectDpp("gfx1030:wave64", "row_share:5", [](int lane) { return lane / 16 * 16 + 5; });
  expectDpp("gfx1201", "row_xmask:9", [](int lane) { return lane ^ 9; });
}

TEST(Dpp, RowAndBankMasksDisableTheWriteEvenWithBoundControl) {
  expectDpp("gfx942", "quad_perm:[0,1,2,3] row_mask:0x2 bank_mask:0x4 bound_ctrl:1",
            [](int lane) { return lane >= 24 && lane < 28 ? lane : -1; });
}

TEST(Dpp, BroadcastsFeedTheLaterRows) {
  expectDpp("gfx942", "row_bcast:15 row_mask:0xa",
            [](int lane) { return lane & 16 ? lane / 16 * 16 - 1 : -1; });
  expectDpp("gfx942", "row_bcast:31 row_mask:0xc", [](int lane) { return lane >= 32 ? 31 : -1; });
}

TEST(Dpp, BroadcastIntoTheFirstRowIsUnknown) {
  Snippet s("gfx942", "v_mov_b32_dpp v0, v1 row_bcast:15 row_mask:0xf bank_mask:0xf");
  EXPECT_TRUE(s.result(15).contains(VariableKind::Unknown));
  EXPECT_EQ(s.result(32), s.b(31));
}

TEST(Dpp, AControlThatTheChipLacksIsNotModelled) {
  EXPECT_EQ(problemOf("gfx1100", "v_mov_b32_dpp v0, v1 row_bcast:15"),
            "undecided: `row_bcast:15` of `v_mov_b32_dpp` at line 2 is not modelled");
}

TEST(Dpp, AnInactiveSourceIsInvalidUnlessFetchInactiveIsSet) {
  auto laneOne = [](const std::string &modifiers) {
    return "s_mov_b32 exec_lo, 2\nv_mov_b32_dpp v0, v1 row_shr:1 " + modifiers;
  };
  Snippet plain("gfx1100", laneOne("")), bound("gfx1100", laneOne("bound_ctrl:1")),
      fetching("gfx1100", laneOne("fi:1"));
  EXPECT_EQ(plain.result(1), plain.a(1));
  EXPECT_EQ(bound.result(1), bound.constant(0));
  EXPECT_EQ(fetching.result(1), fetching.b(0));
}

TEST(Dpp, BoundControlZeroMeansOneBeforeGfx11) {
  EXPECT_EQ(evaluate("gfx1030", "v_mov_b32_dpp v0, v1 row_shr:1 bound_ctrl:0", 7), 0U);
  EXPECT_EQ(evaluate("gfx1100", "v_mov_b32_dpp v0, v1 row_shr:1 bound_ctrl:0", 7), 7U);
}

TEST(Dpp, OnlyTheFirstSourceMoves) {
  Snippet s("gfx942", "v_sub_u32_dpp v0, v0, v0 quad_perm:[1,0,3,2]");
  EXPECT_EQ(s.result(4), s.terms.sub(s.a(5), s.a(4)));
}

TEST(Dpp, AReversedIntegerSubtractionMovesItsSecondSource) {
  Snippet s("gfx1100", "v_subrev_nc_u32_dpp v0, v0, v1 quad_perm:[1,0,3,2]");
  EXPECT_EQ(s.result(4), s.terms.sub(s.b(5), s.a(4)));
  Snippet floats("gfx1100", "v_subrev_f32_dpp v0, v0, v1 quad_perm:[1,0,3,2]");
  EXPECT_EQ(floats.result(4), floats.terms.fsub(Format::F32, floats.b(4), floats.a(5)));
  Snippet scalar("gfx1201", "v_subrev_nc_u32_e64_dpp v0, v0, 3 quad_perm:[1,0,3,2]");
  EXPECT_TRUE(scalar.result().contains(VariableKind::Unknown));
}

TEST(Dpp, AShiftMovesItsValueBeforeGfx11AndItsAmountFromThenOn) {
  for (auto [target, ofValue, ofAmount] : {std::tuple("gfx1030", 5, 4), {"gfx1100", 4, 5}}) {
    Snippet s(target, "v_lshlrev_b32_dpp v0, v0, v1 quad_perm:[1,0,3,2]");
    Term amount = s.terms.zext(s.terms.trunc(s.a(ofAmount), 5), 32);
    EXPECT_EQ(s.result(4), s.terms.binary(Op::Shl, s.b(ofValue), amount)) << target;
  }
}

TEST(Dpp, AMaskedLaneComparesFalseAndItsCarryIsUnknown) {
  const std::string masked = " quad_perm:[0,1,2,3] row_mask:0x2\nv_cndmask_b32 v0, 0, 1, vcc_lo";
  EXPECT_EQ(evaluate("gfx1100", "v_cmp_eq_u32 vcc_lo, v0, v0" + masked, 7), 0U);
  Snippet s("gfx1100", "v_add_co_u32_e64_dpp v0, vcc_lo, v0, v1" + masked);
  EXPECT_TRUE(s.result(15).contains(VariableKind::Unknown));
  EXPECT_FALSE(s.result(16).contains(VariableKind::Unknown));
}

TEST(Permlane, CrossRowFormReadsThePairedRow) {
  Snippet s("gfx1100:wave64", "s_mov_b32 s0, 0x76543210\nv_permlanex16_b32 v0, v0, s0, 0xfedcba98");
  for (unsigned lane = 0; lane < 64; ++lane)
    EXPECT_EQ(s.result(lane), s.a(lane ^ 16));
}

TEST(Permlane, AnInactiveSourceKeepsTheOldValueOrGivesZero) {
  auto laneZero = [](const std::string &modifiers) {
    return evaluate("gfx1100", "s_mov_b32 exec_lo, 1\nv_permlane16_b32 v0, v1, -1, -1 " + modifiers,
                    7, 9);
  };
  EXPECT_EQ(laneZero(""), 7U);
  EXPECT_EQ(laneZero("op_sel:[0,1]"), 0U);
  EXPECT_EQ(laneZero("op_sel:[1,0]"), 9U);
}

TEST(Permlane, SixtyFourSwapsTheHalves) {
  Snippet s("gfx1100:wave64", "v_permlane64_b32 v0, v0");
  EXPECT_EQ(s.result(3), s.a(35));
  EXPECT_EQ(s.result(35), s.a(3));
}

TEST(Permlane, SwapTradesOddRowsOfTheFirstForEvenRowsOfTheSecond) {
  Snippet s("gfx950", "v_permlane16_swap_b32_e32 v0, v1");
  EXPECT_EQ(s.result(2, 0), s.a(2));
  EXPECT_EQ(s.result(18, 0), s.b(2));
  EXPECT_EQ(s.result(2, 1), s.a(18));
  EXPECT_EQ(s.result(18, 1), s.b(18));
}

TEST(Bpermute, StaysInItsHalfOnGfx10AndGfx11Only) {
  const char *body = "v_mov_b32 v2, 0x84\nds_bpermute_b32 v0, v2, v1\ns_waitcnt lgkmcnt(0)";
  for (const char *target : {"gfx942", "gfx1201:wave64"}) {
    Snippet s(target, body);
    EXPECT_EQ(s.result(0), s.b(33));
  }
  for (const char *target : {"gfx1030:wave64", "gfx1100:wave64"}) {
    Snippet s(target, body);
    EXPECT_EQ(s.result(0), s.b(1));
    EXPECT_EQ(s.result(40), s.b(33));
  }
}

TEST(Bpermute, AnInactiveLaneGivesZero) {
  EXPECT_EQ(
      evaluate("gfx942", "s_mov_b64 exec, 1\nds_bpermute_b32 v0, v2, v1\ns_waitcnt 0", 7, 9, 4),
      0U);
}

TEST(Bpermute, ALaneNumberFromDataNeedsConcreteInputsOnlyToSend) {
  EXPECT_EQ(problemOf("gfx942", "ds_bpermute_b32 v0, v2, v1"), "");
  EXPECT_EQ(problemOf("gfx942", "ds_permute_b32 v0, v2, v1"),
            "needs concrete inputs: a lane number depends on data");
}

TEST(Permute, TheHighestSenderWinsAndOtherLanesGetZero) {
  Snippet s("gfx942", "v_mov_b32 v2, 8\nds_permute_b32 v0, v2, v1\ns_waitcnt 0");
  EXPECT_EQ(s.result(2), s.b(63));
  EXPECT_EQ(s.result(3), s.constant(0));
}

TEST(Swizzle, EachMacroPicksItsLaneWithinThirtyTwo) {
  const std::pair<std::string, unsigned> sourcesOfLane38[] = {
      {"swizzle(SWAP,16)", 54},
      {"swizzle(REVERSE,8)", 33},
      {"swizzle(BROADCAST,32,15)", 47},
      {"swizzle(QUAD_PERM,3,2,1,0)", 37},
      {"swizzle(ROTATE,0,30)", 36},
      {"swizzle(BITMASK_PERM,\"1p0ip\")", 48},
      {"0x041f", 39}};
  for (const auto &[offset, source] : sourcesOfLane38) {
    Snippet s("gfx942", "ds_swizzle_b32 v0, v1 offset:" + offset + "\ns_waitcnt lgkmcnt(0)");
    EXPECT_EQ(s.result(38), s.b(source)) << offset;
  }
}

TEST(ReadLane, IgnoresExecAsDoesWriteLane) {
  Snippet s("gfx942",
            "s_mov_b64 exec, 0\nv_readlane_b32 s4, v1, 40\ns_nop 1\nv_writelane_b32 v0, s4, 2");
  EXPECT_EQ(s.result(2), s.b(40));
  EXPECT_EQ(s.result(3), s.a(3));
}

TEST(ReadFirstLane, TakesTheLowestActiveLaneOrLaneZero) {
  for (auto [exec, source] : {std::pair{"0x30", 4U}, {"0", 0U}}) {
    Snippet s("gfx1100", std::string("s_mov_b32 exec_lo, ") + exec +
                             "\nv_readfirstlane_b32 s0, v1\nv_writelane_b32 v0, s0, 9");
    EXPECT_EQ(s.result(9), s.b(source));
  }
}

TEST(Mbcnt, CountsTheSetBitsBelowTheLane) {
  Snippet s("gfx942", "v_mbcnt_lo_u32_b32 v0, -1, 0\nv_mbcnt_hi_u32_b32 v0, -1, v0");
  for (unsigned lane = 0; lane < 64; ++lane)
    EXPECT_EQ(s.result(lane), s.constant(lane));
}

} // namespace
} // namespace lanecheck
