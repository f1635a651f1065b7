// What a plain function finds on entry, and what it must leave as it was.
#include "tests/amdgcn/Snippet.h"

namespace lanecheck {
namespace {

using testing::HasSubstr;
using Denormals = FloatMode::Denormals;

/// An exported function from one word to one word.
struct Called : Execution {
  Called(llvm::StringRef target, const std::string &body, const Environment &environment = {},
         FloatMode mode = {}, Launch::InputValues values = {})
      : Execution(target, ".globl f\n" + functionOf("s_waitcnt 0\n" + body),
                  {"f", false, {integer(32)}, {integer(32)}, mode}, {}, std::move(values),
                  environment) {}
};

TEST(Call, OnlyTheCallingLanesRunAndReturn) {
  Called call("gfx942", "s_bcnt1_i32_b64 s4, exec\nv_mov_b32 v0, s4", {.callingLanes = 0b10110});
  EXPECT_TRUE(call.result(4).is(3));
  EXPECT_TRUE(call.run.returned[0].empty());
  EXPECT_EQ(call.launch.inputs().size(), 3U);
}

TEST(Call, AnInactiveLaneHasNoArgument) {
  Called call("gfx1030", "v_readlane_b32 s4, v0, 0\nv_mov_b32 v0, s4", {.callingLanes = 2});
  EXPECT_TRUE(call.result(1).contains(VariableKind::Undefined));
}

TEST(Call, InactiveLanesOfEveryRegisterMustBePreserved) {
  auto problemOfWholeWave = [](const std::string &code, uint64_t lanes = 1) {
    return Called("gfx942", "s_or_saveexec_b64 s[4:5], -1\n" + code + "\ns_mov_b64 exec, s[4:5]",
                  {.callingLanes = lanes})
        .problem;
  };
  EXPECT_THAT(problemOfWholeWave("v_mov_b32 v1, 0"),
              HasSubstr("fault: the function returns with the inactive lane 1 of v1 changed"));
  EXPECT_THAT(problemOfWholeWave("v_accvgpr_write_b32 a0, 0"), HasSubstr("lane 1 of a0 changed"));
  EXPECT_EQ(problemOfWholeWave("v_mov_b32 v1, 0", ~uint64_t{0}), "");
  EXPECT_EQ(problemOfWholeWave("scratch_store_dword off, v1, s32\nv_mov_b32 v1, 0\n"
                               "scratch_load_dword v1, off, s32\ns_waitcnt 0"),
            "");
}

TEST(Call, ALocalFunctionMustPreserveInactiveLanesToo) {
  auto problemOfLocal = [](const std::string &body) {
    return Execution("gfx942", ".type f,@function\n" + functionOf(body), {"f"}, {}, {},
                     {.callingLanes = 1})
        .problem;
  };
  EXPECT_EQ(problemOfLocal("v_mov_b32 v40, 0"), "");
  EXPECT_THAT(problemOfLocal("v_writelane_b32 v1, 0, 9"), HasSubstr("inactive lane 9 of v1"));
}

TEST(Call, MustNotReturnWithMoreLanesThanCalledIt) {
  EXPECT_THAT(Called("gfx942", "s_mov_b64 exec, -1", {.callingLanes = 5}).problem,
              HasSubstr("returns with EXEC changed"));
}

TEST(Call, MustPreserveTheWayToScratch) {
  EXPECT_THAT(Called("gfx900", "s_mov_b32 s2, 0").problem, HasSubstr("scratch resource changed"));
  EXPECT_THAT(Called("gfx900", "s_mov_b32 flat_scratch_hi, 0").problem,
              HasSubstr("FLAT_SCRATCH changed"));
  EXPECT_EQ(Called("gfx942", "s_mov_b32 s2, 0").problem, "");
}

TEST(Call, MustNotReturnWithALoadOutstanding) {
  std::string restore = "scratch_store_dword off, v40, s32\nv_mov_b32 v40, 0\n"
                        "scratch_load_dword v40, off, s32\n";
  EXPECT_THAT(Called("gfx942", restore).problem, HasSubstr("a load to v40 outstanding"));
  EXPECT_EQ(Called("gfx942", restore + "s_waitcnt vmcnt(0)").problem, "");
  EXPECT_THAT(Called("gfx942", "s_load_dword s6, s[4:5], 4").problem,
              HasSubstr("a load to s6 outstanding"));
}

TEST(Call, MustWaitForTheLoadsOfItsUniformArguments) {
  Parameter uniform = integer(32);
  uniform.isUniform = true;
  auto racesAfter = [&](const std::string &wait) {
    Execution e("gfx942", ".globl f\n" + functionOf(wait + "\nv_mov_b32 v0, s0\ns_waitcnt 0"),
                {"f", false, {uniform}, {integer(32)}});
    return e.result().contains(VariableKind::Schedule);
  };
  EXPECT_FALSE(racesAfter("s_waitcnt lgkmcnt(0)"));
  EXPECT_TRUE(racesAfter("s_waitcnt vmcnt(0)"));
}

TEST(Call, TheCallersFrameIsOutOfBounds) {
  EXPECT_THAT(Called("gfx1100", "scratch_store_b32 off, v0, s32 offset:-4").problem,
              HasSubstr("caller's frame"));
  EXPECT_THAT(
      Called("gfx900", "s_sub_u32 s4, s32, 256\nbuffer_store_dword v0, off, s[0:3], s4").problem,
      HasSubstr("caller's frame"));
}

TEST(Call, TheResultSlotEndsWithTheResult) {
  Execution e("gfx942", functionOf("scratch_store_dword v0, v1, off offset:256"),
              {"f", false, {integer(32)}, {integer(32, 64)}});
  EXPECT_THAT(e.problem, HasSubstr("out of bounds, at byte 256 of the result"));
}

TEST(Call, TheStackIsAlignedToSixteenBytesAndNoMore) {
  EXPECT_TRUE(Called("gfx942", "s_and_b32 s4, s32, 63\nv_mov_b32 v0, s4").result().is(48));
}

TEST(Call, StartsInTheModeOfItsAttributes) {
  auto modeOf = [](FloatMode mode) {
    return Called("gfx942", "s_getreg_b32 s4, hwreg(HW_REG_MODE, 4, 6)\nv_mov_b32 v0, s4", {}, mode)
        .result();
  };
  EXPECT_TRUE(modeOf({}).is(0b11'11'11));
  EXPECT_TRUE(modeOf({.f32 = {.inputs = Denormals::Flushed}}).is(0b11'11'10));
  EXPECT_TRUE(modeOf({.otherFormats = {.outputs = Denormals::Flushed}}).is(0b11'01'11));
  EXPECT_TRUE(modeOf({.isIeee = false}).is(0b01'11'11));
  EXPECT_TRUE(modeOf({.clampsNaNToZero = false}).is(0b10'11'11));
}

TEST(Call, ADynamicModeStopsAProofOnlyWhereItMatters) {
  auto problemOfDynamic = [](const std::string &body) {
    return Called("gfx1030", body, {}, {.f32 = {Denormals::Dynamic, Denormals::Dynamic}}).problem;
  };
  EXPECT_EQ(problemOfDynamic("v_add_f16 v0, v0, v0"), "");
  EXPECT_THAT(problemOfDynamic("v_add_f32 v0, v0, v0"),
              HasSubstr("needs concrete inputs: the code depends on a dynamic denormal mode"));
  EXPECT_THAT(problemOfDynamic("s_getreg_b32 s4, hwreg(HW_REG_MODE, 4, 2)"),
              HasSubstr("a dynamic denormal mode"));
  EXPECT_THAT(problemOfDynamic("s_denorm_mode 15"), HasSubstr("returns with MODE changed"));
}

TEST(Call, FindsTheIdOfItsWorkgroup) {
  Environment last = {.grid = {3, 5, 7}, .runsLastOnly = true};
  for (auto [target, source, id] : {std::tuple{"gfx942", "s12", 2},
                                    {"gfx942", "s13", 4},
                                    {"gfx1100", "s14", 6},
                                    {"gfx1201", "ttmp9", 2},
                                    {"gfx1201", "ttmp7", 0x60004}}) {
    Called call(target, std::string("v_mov_b32 v0, ") + source, last);
    EXPECT_TRUE(call.result().is(id)) << source;
    EXPECT_TRUE(call.run.dependsOn(Circumstance::Grid));
  }
  EXPECT_TRUE(Called("gfx1201", "v_mov_b32 v0, s12").result().contains(VariableKind::Undefined));
}

TEST(Call, DependsOnTheBlockOnlyIfItReadsAnIdWithinIt) {
  auto dependsOnBlock = [](const std::string &body) {
    return Called("gfx1201", body).run.dependsOn(Circumstance::BlockShape);
  };
  EXPECT_TRUE(dependsOnBlock("v_and_b32 v0, 0x3ff, v31"));
  EXPECT_TRUE(dependsOnBlock("v_mov_b32 v0, ttmp8"));
  EXPECT_FALSE(dependsOnBlock("v_mov_b32 v31, v0\nv_mov_b32 v0, v31"));
}

TEST(Call, TheBitsAboveTheWorkItemIdsAreArbitrary) {
  Called call("gfx942", "v_mov_b32 v0, v31");
  EXPECT_TRUE(call.terms.trunc(call.result(5), 30).is(5));
  EXPECT_TRUE(call.result(5).contains(VariableKind::Undefined));
}

TEST(Call, AVariableInTheLdsOfAKernelIsUndecided) {
  Execution e("gfx942",
              functionOf("") + ".amdhsa_kernel k\n.amdhsa_group_segment_fixed_size 4\n"
                               ".end_amdhsa_kernel",
              {"f"});
  EXPECT_EQ(e.problem, "");
  e.launch.declare({.name = "cell", .space = Space::Shared, .size = 4});
  auto assembly = llvm::cantFail(parseAmdgcn({e.text, "test.s"}, e.target));
  EXPECT_THAT([&] { runToEnd(*assembly->find("f"), e.launch, Memory::Side::Emitted); },
              testing::ThrowsMessage<Stop>(HasSubstr("only a kernel decides where `cell` lies")));
}

TEST(Call, ScratchInstructionsOnAChipWithAScratchResourceAreUndecided) {
  std::string text = ".type f,@function\n" + functionOf("scratch_store_dword off, v0, s32");
  EXPECT_THAT(Execution("gfx90a", text, {"f"}).problem,
              HasSubstr("undecided: the calling convention"));
  EXPECT_EQ(Execution("gfx942", text, {"f"}).problem, "");
}

TEST(Call, SaysSoIfItTakesUniformArgumentsToReplaceTheSpecialInputs) {
  Parameter uniform = integer(32, 14);
  uniform.isUniform = true;
  auto call = [&](const std::string &source, unsigned element) {
    Execution e("gfx942", functionOf("v_mov_b32 v0, " + source),
                {"f", false, {uniform}, {integer(32)}});
    EXPECT_EQ(e.result(), e.argument(0, 0, element));
    return e.run.assumptions.size();
  };
  EXPECT_EQ(call("s25", 13), 0U);
  EXPECT_EQ(call("s13", 13), 1U);
}

} // namespace
} // namespace lanecheck
