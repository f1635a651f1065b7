#include "tests/amdgcn/Snippet.h"

namespace lanecheck {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

bool races(Term value) { return value.contains(VariableKind::Schedule); }

/// One thread of a function with a pointer in v[0:1] and in s[16:17], and a number in v2.
struct Call : Execution {
  Call(llvm::StringRef target, const std::string &body, unsigned addressSpace = 4)
      : Execution(target,
                  functionOf("s_waitcnt 0\nv_readfirstlane_b32 s16, v0\nv_readfirstlane_b32 s17, "
                             "v1\ns_nop 7\ns_wait_alu 0\n" +
                             body + "\ns_waitcnt 0"),
                  {"f", false, {pointer(addressSpace, 64), integer(32)}, {integer(32)}},
                  BlockSize{1}) {}
};

TEST(ReturnOrder, TwoLoadsToOneRegisterRaceFromGfx12On) {
  std::string body = "global_load_b32 v3, v[0:1], off\nglobal_load_b32 v3, v[0:1], off offset:4\n"
                     "s_waitcnt 0\nv_mov_b32 v0, v3";
  EXPECT_FALSE(races(Call("gfx1100", body).result()));
  EXPECT_TRUE(races(Call("gfx1201", body).result()));
}

TEST(ReturnOrder, ALoadOfOneHalfMayUndoAWriteToTheOtherFromGfx11On) {
  auto result = [](const char *target, const std::string &wait) {
    return races(Call(target, "global_load_d16_hi_b16 v2, v[0:1], off\n" + wait +
                                  "\nv_add_nc_u16 v2, 1, 2\ns_waitcnt 0\nv_mov_b32 v0, v2")
                     .result());
  };
  EXPECT_FALSE(result("gfx1030", ""));
  EXPECT_TRUE(result("gfx1100", ""));
  EXPECT_FALSE(result("gfx1100", "s_waitcnt vmcnt(0)"));
}

TEST(ReturnOrder, AFunctionWaitsForItsStoresUnlessTheyHaveACounterOfTheirOwn) {
  auto problemWith = [](const char *target, unsigned addressSpace, const std::string &code) {
    return Execution(target, functionOf("s_waitcnt 0\n" + code),
                     {"f", false, {pointer(addressSpace, 4), integer(32)}}, BlockSize{1})
        .problem;
  };
  std::string store = "global_store_dword v[0:1], v2, off";
  EXPECT_THAT(problemWith("gfx942", 1, store), HasSubstr("global memory outstanding"));
  EXPECT_EQ(problemWith("gfx942", 1, store + "\ns_waitcnt vmcnt(0)"), "");
  EXPECT_EQ(problemWith("gfx1100", 1, store), "");
  EXPECT_THAT(problemWith("gfx1100", 3, "ds_store_b32 v0, v1"), HasSubstr("LDS outstanding"));
}

TEST(ReturnOrder, EachSpellingOfAWaitCoversItsOwnCounters) {
  auto racesAfter = [](const std::string &load, const std::string &wait) {
    return races(Call("gfx1100", load + "\n" + wait).result());
  };
  auto vector = [&](const std::string &wait) {
    return racesAfter("global_load_b32 v3, v[0:1], off", wait + "\nv_mov_b32 v0, v3");
  };
  auto scalar = [&](const std::string &wait) {
    return racesAfter("s_load_b32 s20, s[16:17], 0", wait + "\nv_mov_b32 v0, s20");
  };
  for (const char *wait : {"s_waitcnt_vmcnt null, 0", "s_wait_idle", "s_waitcnt vmcnt( 0 )"})
    EXPECT_FALSE(vector(wait)) << wait;
  for (const char *wait :
       {"s_waitcnt_vmcnt null, 1", "s_waitcnt_lgkmcnt null, 0", "s_waitcnt_expcnt null, 0"})
    EXPECT_TRUE(vector(wait)) << wait;
  EXPECT_FALSE(scalar("s_waitcnt_lgkmcnt null, 0"));
  EXPECT_FALSE(scalar("s_wait_idle"));
  EXPECT_TRUE(scalar("s_waitcnt_vmcnt null, 0"));
}

TEST(Addresses, ACarryUnderAMaskOfDataLeavesAnAddressConstant) {
  Call call("gfx1100", "v_cmp_eq_u32 vcc_lo, 0, v2\ns_and_saveexec_b32 s20, vcc_lo\n"
                       "v_add_co_u32 v4, vcc_lo, -1, 1\n"
                       "v_add_co_ci_u32 v1, null, -1, v1, vcc_lo\nglobal_load_b32 v5, v[0:1], off\n"
                       "s_mov_b32 exec_lo, s20");
  EXPECT_EQ(call.problem, "");
}

TEST(ScalarCache, AStoreMayOvertakeAScalarLoadOfItsBytes) {
  auto result = [](const std::string &wait, const std::string &offset) {
    return races(Call("gfx942", "s_load_dword s20, s[16:17], 0x0\n" + wait +
                                    "\nglobal_store_dword v[0:1], v2, off offset:" + offset +
                                    "\ns_waitcnt 0\nv_mov_b32 v0, s20")
                     .result());
  };
  EXPECT_TRUE(result("", "0"));
  EXPECT_FALSE(result("", "4"));
  EXPECT_FALSE(result("s_waitcnt lgkmcnt(0)", "0"));
}

TEST(ScalarCache, ALoadSeesAStoreThatIsDoneIfItMissesOrTheCacheWasInvalidated) {
  auto misses = [](const char *target, const std::string &between, const std::string &modifier) {
    return races(Call(target, "global_store_dword v[0:1], v2, off\n" + between +
                                  "\ns_load_dword s20, s[16:17], 0x0 " + modifier +
                                  "\ns_waitcnt 0\nv_mov_b32 v0, s20")
                     .result());
  };
  EXPECT_FALSE(misses("gfx942", "s_waitcnt vmcnt(0)", "glc"));
  EXPECT_TRUE(misses("gfx942", "", "glc"));
  EXPECT_TRUE(misses("gfx942", "s_waitcnt vmcnt(0)", ""));
  EXPECT_TRUE(misses("gfx1100", "s_waitcnt vmcnt(0)", "glc"));
  EXPECT_FALSE(misses("gfx1100", "s_waitcnt_vscnt null, 0", "glc"));
  EXPECT_FALSE(misses("gfx942", "s_waitcnt vmcnt(0)\ns_dcache_inv\ns_waitcnt lgkmcnt(0)", ""));
  EXPECT_TRUE(misses("gfx942", "s_waitcnt vmcnt(0)\ns_dcache_inv", ""));
  EXPECT_TRUE(misses("gfx942", "s_dcache_inv\ns_waitcnt 0", ""));
}

TEST(ScalarCache, AFunctionsCachedLoadOfWhatItsCallerMayHaveStoredIsUndecided) {
  std::string load = "s_load_dword s20, s[16:17], 0x0";
  EXPECT_THAT(Call("gfx942", load, /*addressSpace=*/1).problem, HasSubstr("a store of the caller"));
  EXPECT_EQ(Call("gfx942", load + " glc", /*addressSpace=*/1).problem, "");
}

TEST(Addresses, EachPartOfAScalarAddressLosesItsLowBits) {
  Call call("gfx942", "s_add_u32 s16, s16, 2\ns_load_dword s20, s[16:17], 0x2\ns_waitcnt 0\n"
                      "v_mov_b32 v0, s20");
  EXPECT_EQ(call.result(), call.word(0, 0));
}

TEST(Addresses, TheOffsetsOfAScalarLoadMustNotHaveANegativeSum) {
  auto problemWith = [](const std::string &added) {
    return Call("gfx1100", "s_add_u32 s16, s16, 8\ns_mov_b32 s20, " + added +
                               "\ns_load_b32 s21, s[16:17], s20 offset:-4")
        .problem;
  };
  EXPECT_EQ(problemWith("4"), "");
  EXPECT_THAT(problemWith("0"), HasSubstr("fault: the offsets of a scalar load"));
}

TEST(Addresses, AFlatAccessChoosesItsApertureBeforeTheOffset) {
  EXPECT_THAT(problemOf("gfx1100", "s_mov_b64 s[16:17], src_private_base\nv_mov_b32 v0, -4\n"
                                   "v_add_nc_u32 v1, -1, s17\nflat_load_b32 v2, v[0:1] offset:4"),
              HasSubstr("fault: the offset of a flat access leads out of the aperture"));
}

TEST(Addresses, TheRegistersOfAScratchAddressAreUnsignedBeforeGfx12) {
  const char *body = "v_mov_b32 v0, -4\nscratch_store_b32 v0, v1, s32 offset:4";
  EXPECT_THAT(problemOf("gfx1100", body), HasSubstr("fault: a scratch address is out of range"));
  EXPECT_EQ(problemOf("gfx1201", body), "");
}

TEST(Addresses, APrivateAccessNeedsFlatScratchUnlessItIsToABuffer) {
  auto problemWith = [](const std::string &access) {
    return problemOf("gfx900", "s_mov_b64 s[16:17], flat_scratch\ns_mov_b32 flat_scratch_hi, 0\n"
                               "s_mov_b64 s[18:19], src_private_base\nv_lshrrev_b32 v4, 6, s32\n"
                               "v_mov_b32 v5, s19\n" +
                                   access + "\ns_mov_b64 flat_scratch, s[16:17]");
  };
  EXPECT_EQ(problemWith("buffer_store_dword v0, off, s[0:3], s32"), "");
  EXPECT_THAT(problemWith("flat_store_dword v[4:5], v0"), HasSubstr("FLAT_SCRATCH is not"));
}

TEST(Addresses, ScratchErrataFaultOnTheirGenerationOnly) {
  const char *negative = "s_add_u32 s16, s32, 8\nscratch_store_dword off, v1, s16 offset:-4";
  EXPECT_THAT(problemOf("gfx942", negative), HasSubstr("adds a negative offset"));
  EXPECT_EQ(problemOf("gfx1100", negative), "");
  const char *carries = "v_mov_b32 v0, 3\nscratch_store_b8 v0, v1, s32 offset:1";
  EXPECT_THAT(problemOf("gfx1100", carries), HasSubstr("carry out of their low two bits"));
  EXPECT_EQ(problemOf("gfx1201", carries), "");
}

TEST(Addresses, AScalarBufferOffsetThatSplitsAWordIsUndecided) {
  auto problemWith = [](const std::string &added) {
    return problemOf("gfx900",
                     "s_add_u32 s16, s32, " + added + "\nbuffer_store_dword v0, off, s[0:3], s16");
  };
  EXPECT_EQ(problemWith("256"), "");
  EXPECT_THAT(problemWith("64"), StartsWith("undecided: the scalar offset"));
}

TEST(Atomics, OnlyThoseOfOneWordWorkInScratch) {
  auto problemWith = [](const std::string &atomic) {
    return problemOf("gfx1100", "s_mov_b64 s[16:17], src_private_base\nv_mov_b32 v4, s32\n"
                                "v_mov_b32 v5, s17\n" +
                                    atomic);
  };
  EXPECT_EQ(problemWith("flat_atomic_swap_b32 v[4:5], v0"), "");
  EXPECT_THAT(problemWith("flat_atomic_swap_b64 v[4:5], v[0:1]"),
              HasSubstr("fault: a 64-bit atomic has an address in scratch"));
}

TEST(Atomics, AFloatAtomicAssumesAKindOfMemoryUnlessTheChipDoesItWithinItsScope) {
  auto assumes = [](const char *target, const std::string &atomic) {
    return !Call(target, atomic).run.assumptions.empty();
  };
  EXPECT_TRUE(assumes("gfx90a", "global_atomic_add_f32 v[0:1], v2, off"));
  EXPECT_FALSE(assumes("gfx90a", "global_atomic_add v[0:1], v2, off"));
  EXPECT_FALSE(assumes("gfx942", "global_atomic_add_f32 v[0:1], v2, off"));
  EXPECT_TRUE(assumes("gfx942", "global_atomic_add_f32 v[0:1], v2, off sc1"));
}

TEST(CachePolicy, ALastUseLosesTheWordInScratch) {
  Snippet s("gfx1201", "scratch_store_b32 off, v2, s32\nscratch_load_b32 v0, off, s32 "
                       "th:TH_LOAD_LU\nscratch_load_b32 v1, off, s32\ns_wait_loadcnt 0");
  EXPECT_EQ(s.result(0, 0), s.c());
  EXPECT_TRUE(s.result(0, 1).contains(VariableKind::Undefined));
}

TEST(CachePolicy, WhatChangesTheMeaningAndIsNotModelledIsUndecided) {
  for (const char *access :
       {"global_atomic_add_u32 v[0:1], v2, off th:TH_ATOMIC_CASCADE_RT",
        "global_atomic_add_u32 v3, v[0:1], v2, off",
        "global_load_b32 v3, v[0:1], off th:TH_LOAD_LU", "global_load_b32 v3, v[0:1], off glc"})
    EXPECT_THAT(Call("gfx1201", access).problem, StartsWith("undecided")) << access;
}

} // namespace
} // namespace lanecheck
