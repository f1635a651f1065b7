#include "oracles/explain/ExecutedCode.h"

#include <gtest/gtest.h>

namespace lanecheck {
namespace {

constexpr llvm::StringLiteral ptx = R"(ld.param.b64 %rd1, [p];
ld.global.v2.b32 {%r1, %r2}, [%rd1];
ld.global.b32 %r3, [%rd1+8];
add.s32 %r4, %r1, %r2; // not %r3
{ .reg .b32 t; mov.b32 %r5, %r3; }
add.s32 %r6, %r4, %r5;
st.param.b32 [r], %r6;)";

TEST(ExecutedCode, CountsLoadsThroughMovesButNotThoseOfAddresses) {
  ExecutedCode code(ptx, Vendor::Nvidia, {1, 2, 3, 4, 5, 6, 7});
  EXPECT_EQ(code.loadsFeeding(4), 1U);
  EXPECT_EQ(code.loadsFeeding(6), 2U);
  EXPECT_EQ(code.peakLiveValues(), 3U);
}

TEST(ExecutedCode, HoldsEachLineThatRanOnce) {
  EXPECT_EQ(ExecutedCode(ptx, Vendor::Nvidia, {4, 2, 4, 99}).instructions().size(), 2U);
}

TEST(ExecutedCode, FollowsRegisterRangesAndBothHalvesOfADualInstruction) {
  ExecutedCode code("global_load_b128 v[0:3], v9, s[0:1]\n"
                    "v_dual_add_f32 v4, v0, v1 :: v_dual_add_f32 v5, v2, v3\n"
                    "v_mov_b32 v4, 0 ; v5\n"
                    "v_readlane_b32 s2, v4, 31\n"
                    "v_readlane_b32 s3, v5, 31",
                    Vendor::Amd, {1, 2, 3, 4, 5});
  EXPECT_EQ(code.peakLiveValues(), 4U);
  ASSERT_EQ(code.dependentsOf(2).size(), 1U);
  EXPECT_EQ(code.dependentsOf(2)[0]->line, 5U);
  EXPECT_EQ(code.dependentsOf(2)[0]->role, ExecutedCode::Role::Broadcast);
}

} // namespace
} // namespace lanecheck
