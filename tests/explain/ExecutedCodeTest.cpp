#include "oracles/explain/ExecutedCode.h"

#include "oracles/machine/Assembly.h"

#include <gtest/gtest.h>

namespace lanecheck {
namespace {

class Executed : public testing::Test {
protected:
  ExecutedCode of(llvm::StringRef text, llvm::StringRef target, llvm::ArrayRef<unsigned> lines) {
    assembly = llvm::cantFail(parseAssembly({text, "test"}, llvm::cantFail(Target::parse(target))));
    return {text, assembly->effects(), lines};
  }

private:
  std::unique_ptr<Assembly> assembly;
};

constexpr llvm::StringLiteral ptx =
    R"(.func (.param .b32 r) f(.param .b64 p) { .reg .b32 %r<7>; .reg .b64 %rd<2>; ld.param.b64 %rd1, [p];
ld.global.v2.b32 {%r1, %r2}, [%rd1];
ld.global.b32 %r3, [%rd1+8];
add.s32 %r4, %r1, %r2; // not %r3
{ .reg .b32 t; mov.b32 t, %r3; mov.b32 %r5, t; }
add.s32 %r6, %r4, %r5;
st.param.b32 [r], %r6; ret; })";

TEST_F(Executed, CodeCountsLoadsThroughMovesButNotThoseOfAddresses) {
  ExecutedCode code = of(ptx, "sm_90", {1, 2, 3, 4, 5, 6, 7});
  EXPECT_EQ(code.loadsFeeding(4), 1U);
  EXPECT_EQ(code.loadsFeeding(6), 2U);
  EXPECT_EQ(code.peakLiveValues(), 3U);
  EXPECT_FALSE(code.writesRegister(7));
}

TEST_F(Executed, CodeHoldsEachLineThatRanOnce) {
  EXPECT_EQ(of(ptx, "sm_90", {4, 2, 4, 99}).instructions().size(), 2U);
}

TEST_F(Executed, CodeFollowsRegisterRangesAndBothHalvesOfADualInstruction) {
  ExecutedCode code = of("f: global_load_b128 v[0:3], v9, s[0:1]\n"
                         "v_dual_add_f32 v4, v0, v1 :: v_dual_add_f32 v5, v3, v2\n"
                         "v_mov_b32 v4, 0 ; v5\n"
                         "v_readlane_b32 s2, v4, 31\n"
                         "v_readlane_b32 s3, v5, 31\n",
                         "gfx1100", {1, 2, 3, 4, 5});
  EXPECT_EQ(code.peakLiveValues(), 4U);
  ASSERT_EQ(code.dependentsOf(2).size(), 1U);
  EXPECT_EQ(code.dependentsOf(2)[0]->line, 5U);
  EXPECT_EQ(code.dependentsOf(2)[0]->role, ExecutedCode::Role::Broadcast);
}

TEST_F(Executed, CodeKnowsThatAnAccumulatorIsReadAndThatAPermutationIsNoLoad) {
  ExecutedCode code = of("f: ds_read_b32 v0, v3\n"
                         "ds_bpermute_b32 v1, v3, v2\n"
                         "v_fmac_f32 v0, v1, v1\n",
                         "gfx942", {1, 2, 3});
  EXPECT_EQ(code.loadsFeeding(3), 1U);
  EXPECT_EQ(code.instructions()[1].role, ExecutedCode::Role::Exchange);
}

} // namespace
} // namespace lanecheck
