// What a kernel finds on entry, and the limits that its descriptor and metadata set.
#include "tests/amdgcn/KernelSnippet.h"

namespace lanecheck {
namespace {

using testing::HasSubstr;

/// One thread of the last workgroup of 3 by 5 by 7, which runs the code and stores `source`.
struct LastWorkgroup : Execution {
  LastWorkgroup(llvm::StringRef target, const std::string &source,
                const std::string &directives = "", const std::string &code = "")
      : Execution(target,
                  kernelOf(code + "\nv_mov_b32 v3, " + source +
                               "\nv_mov_b32 v0, 0\nglobal_store_dword v0, v3, s[4:5]",
                           directives),
                  kernelTaking(), BlockSize{1}, {}, {.grid = {3, 5, 7}, .runsLastOnly = true}) {}
  Term stored() { return word(0, 0); }
};

constexpr const char *enableY = ".amdhsa_system_sgpr_workgroup_id_y 1\n";
constexpr const char *enableZ = ".amdhsa_system_sgpr_workgroup_id_z 1\n";

TEST(Launch, TheEnabledWorkgroupIdsFollowTheUserRegisters) {
  EXPECT_TRUE(LastWorkgroup("gfx942", "s2").stored().is(2));
  EXPECT_TRUE(LastWorkgroup("gfx942", "s3", enableY).stored().is(4));
  EXPECT_TRUE(LastWorkgroup("gfx942", "s3", enableZ).stored().is(6));
  EXPECT_FALSE(LastWorkgroup("gfx942", "s3").stored().isConstant());
}

TEST(Launch, Gfx12HasTheWorkgroupIdsInTrapRegistersAlone) {
  EXPECT_TRUE(LastWorkgroup("gfx1201", "ttmp9").stored().is(2));
  EXPECT_TRUE(LastWorkgroup("gfx1201", "ttmp7", enableY).stored().is(4));
  EXPECT_TRUE(LastWorkgroup("gfx1201", "ttmp7", enableZ).stored().is(0x60004));
  EXPECT_FALSE(LastWorkgroup("gfx1201", "ttmp7").stored().isConstant());
  EXPECT_FALSE(LastWorkgroup("gfx1201", "s2").stored().isConstant());
}

TEST(Launch, DependsOnTheGridOnlyIfAnIdIsRead) {
  EXPECT_TRUE(LastWorkgroup("gfx942", "s2").run.dependsOn(Circumstance::Grid));
  EXPECT_FALSE(
      LastWorkgroup("gfx942", "s2", "", "s_mov_b32 s2, 1").run.dependsOn(Circumstance::Grid));
}

TEST(Launch, TheHiddenArgumentsCountWorkgroups) {
  LastWorkgroup e("gfx942", "s6", "", "s_load_dword s6, s[0:1], 12\ns_waitcnt 0");
  EXPECT_TRUE(e.stored().is(5));
}

TEST(Launch, OnlyTheHiddenArgumentsThatAreLoadedCallForFurtherLaunches) {
  auto dependsOn = [](Circumstance circumstance, const std::string &offset) {
    return LastWorkgroup("gfx942", "0", "", "global_load_ushort v1, v0, s[0:1] offset:" + offset)
        .run.dependsOn(circumstance);
  };
  std::string countX = "8", sizeX = "20", sizeY = "22";
  EXPECT_TRUE(dependsOn(Circumstance::Grid, countX));
  EXPECT_FALSE(dependsOn(Circumstance::Grid, sizeY));
  EXPECT_TRUE(dependsOn(Circumstance::BlockShape, sizeY));
  EXPECT_FALSE(dependsOn(Circumstance::BlockShape, sizeX));
}

TEST(Launch, TheDispatchPacketCountsThreads) {
  Execution e("gfx942", R"(f:
      s_load_dword s6, s[0:1], 16
      s_load_dwordx2 s[4:5], s[2:3], 0
      s_waitcnt 0
      v_mov_b32 v0, 0
      v_mov_b32 v1, s6
      global_store_dword v0, v1, s[4:5]
      s_endpgm
      .section .rodata
      .amdhsa_kernel f
      .amdhsa_user_sgpr_dispatch_ptr 1
      .amdhsa_user_sgpr_kernarg_segment_ptr 1
      .end_amdhsa_kernel)",
              kernelTaking(), BlockSize{1, 2}, {}, {.grid = {3, 5}});
  EXPECT_TRUE(e.word(0, 0).is(10));
}

TEST(Launch, DependsOnTheShapeOfTheBlockOnlyIfItMayReadYOrZ) {
  auto dependsOnShape = [](llvm::StringRef target, const std::string &code) {
    return Execution(target, kernelOf(code, ".amdhsa_system_vgpr_workitem_id 2"), kernelTaking())
        .run.dependsOn(Circumstance::BlockShape);
  };
  EXPECT_TRUE(dependsOnShape("gfx942", "v_mov_b32 v1, v0"));
  EXPECT_FALSE(dependsOnShape("gfx942", "v_and_b32 v0, 0x3ff, v0\nv_mov_b32 v1, v0"));
  EXPECT_TRUE(dependsOnShape("gfx900", "v_mov_b32 v1, v2"));
  EXPECT_FALSE(dependsOnShape("gfx900", "v_mov_b32 v2, v0\nv_mov_b32 v1, v2"));
  EXPECT_FALSE(dependsOnShape("gfx900", "global_load_dword v2, v0, s[4:5]"));
  EXPECT_TRUE(dependsOnShape("gfx900", "s_mov_b64 exec, 1\nv_mov_b32 v2, v0\n"
                                       "s_mov_b64 exec, -1\nv_mov_b32 v1, v2"));
}

TEST(Launch, ThePaddingOfAnArgumentIsOpenUnlessItIsExtended) {
  auto paddingHolds = [](const Parameter &parameter, VariableKind kind) {
    std::string lastByte = std::to_string(8 + parameter.element.width / 8);
    Execution e("gfx942",
                kernelOf("v_mov_b32 v0, 0\nglobal_load_ubyte v1, v0, s[0:1] offset:" + lastByte +
                         "\ns_waitcnt 0\nglobal_store_dword v0, v1, s[4:5]"),
                kernelTaking({parameter}), BlockSize{1});
    EXPECT_EQ(e.terms.bit(e.word(0, 0), 0),
              e.terms.bit(e.argument(1), parameter.element.width - 1));
    return e.word(0, 0).contains(kind);
  };
  Parameter extended = integer(1);
  extended.extension = Parameter::Extension::Zero;
  EXPECT_TRUE(paddingHolds(integer(1), VariableKind::Undefined));
  EXPECT_TRUE(paddingHolds(integer(33), VariableKind::Unknown));
  EXPECT_FALSE(paddingHolds(extended, VariableKind::Undefined));
}

TEST(Launch, NothingIsPassedBeyondTheDeclaredSizeOfTheArguments) {
  EXPECT_THAT(LastWorkgroup("gfx942", "0", ".amdhsa_kernarg_size 4").problem,
              HasSubstr("fault: argument 'p' lies past the 4 bytes"));
  LastWorkgroup e("gfx942", "s6", ".amdhsa_kernarg_size 12",
                  "s_load_dword s6, s[0:1], 12\ns_waitcnt 0");
  EXPECT_TRUE(e.stored().contains(VariableKind::Undefined));
}

TEST(Launch, TheArgumentsAreAlignedToSixteenBytesAndNoMore) {
  EXPECT_TRUE(LastWorkgroup("gfx942", "s6", "", "s_and_b32 s6, s0, 31").stored().is(16));
}

TEST(Launch, RegisterCountsAreEvaluatedAndHoldForTheCallees) {
  auto problemWith = [](const std::string &calleeCount) {
    std::string call = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, g@rel32@lo+4\n"
                       "s_addc_u32 s5, s5, g@rel32@hi+12\ns_swappc_b64 s[30:31], s[4:5]";
    return Execution("gfx900",
                     kernelOf(call, ".amdhsa_next_free_vgpr max(f.num_vgpr, 1)") +
                         ".text\n.type g,@function\ng:\nv_mov_b32 v8, 0\ns_setpc_b64 s[30:31]\n"
                         ".set f.num_vgpr, max(2, g.num_vgpr)\n.set g.num_vgpr, " +
                         calleeCount,
                     kernelTaking())
        .problem;
  };
  EXPECT_EQ(problemWith("9"), "");
  EXPECT_THAT(problemWith("8"), HasSubstr("uses more than the 8 vector registers"));
  EXPECT_THAT(problemWith("elsewhere"), HasSubstr("undecided: `.amdhsa_next_free_vgpr max("));
}

TEST(Launch, AnIndexMustStayWithinTheDeclaredRegisters) {
  auto problemWith = [](const char *target, const std::string &index, const std::string &move) {
    return LastWorkgroup(target, "0", ".amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8",
                         "s_mov_b32 m0, " + index + "\ns_nop 0\n" + move)
        .problem;
  };
  auto isOutOfRange = HasSubstr("undecided: a register number is out of range");
  EXPECT_EQ(problemWith("gfx1100", "6", "v_movreld_b32 v1, v0"), "");
  EXPECT_THAT(problemWith("gfx1100", "7", "v_movreld_b32 v1, v0"), isOutOfRange);
  EXPECT_EQ(problemWith("gfx900", "1", "s_movrels_b32 s6, s4"), "");
  EXPECT_THAT(problemWith("gfx900", "12", "s_movrels_b32 s6, s4"), isOutOfRange);
}

TEST(Launch, VccTakesScalarRegistersOnGfx9) {
  auto problemWith = [](const std::string &reservesVcc) {
    return Execution("gfx900",
                     ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900:xnack-\"\n" +
                         kernelOf("s_mov_b32 s15, vcc_lo",
                                  ".amdhsa_next_free_sgpr 16\n.amdhsa_reserve_flat_scratch 0\n"
                                  ".amdhsa_reserve_vcc " +
                                      reservesVcc),
                     kernelTaking())
        .problem;
  };
  EXPECT_EQ(problemWith("1"), "");
  EXPECT_THAT(problemWith("0"), HasSubstr("more than the 16 scalar registers"));
}

TEST(Launch, AStackThatOutgrowsTheSumOverTheCalleesFaults) {
  auto problemAt = [](const std::string &offset) {
    return Execution("gfx1201",
                     kernelOf("scratch_store_b32 off, v0, off offset:" + offset,
                              ".amdhsa_enable_private_segment (f.size*32>0)&1\n"
                              ".amdhsa_private_segment_fixed_size f.size") +
                         ".set f.size, 16+max(8, 24)",
                     kernelTaking())
        .problem;
  };
  EXPECT_EQ(problemAt("36"), "");
  EXPECT_THAT(problemAt("40"), HasSubstr("out of bounds"));
}

TEST(Launch, MustSetUpFlatScratchBeforeItUsesIt) {
  auto problemAfter = [](llvm::StringRef target, const std::string &prologue) {
    return Execution(target, "f:\n" + prologue + R"(
        s_mov_b32 s4, 0
        s_nop 4
        scratch_store_dword off, v0, s4
        s_endpgm
        .section .rodata
        .amdhsa_kernel f
        .amdhsa_private_segment_fixed_size 4
        .amdhsa_user_sgpr_flat_scratch_init 1
        .amdhsa_system_sgpr_private_segment_wavefront_offset 1
        .end_amdhsa_kernel)",
                     {"f", true})
        .problem;
  };
  std::string low = "s_add_u32 flat_scratch_lo, s0, s3\n";
  EXPECT_EQ(problemAfter("gfx900", low + "s_addc_u32 flat_scratch_hi, s1, 0"), "");
  EXPECT_THAT(problemAfter("gfx900", low + "s_mov_b32 flat_scratch_hi, s1"),
              HasSubstr("FLAT_SCRATCH is not the wave's scratch"));
  EXPECT_EQ(problemAfter("gfx1030", "s_add_u32 s0, s0, s3\ns_addc_u32 s1, s1, 0\n"
                                    "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s0\n"
                                    "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s1"),
            "");
  EXPECT_THAT(problemAfter("gfx1030", ""), HasSubstr("FLAT_SCRATCH is not the wave's scratch"));
}

TEST(Launch, AKernelWithMoreLdsThanTheChipFaults) {
  std::string size = ".amdhsa_group_segment_fixed_size 65540";
  EXPECT_THAT(LastWorkgroup("gfx942", "0", size).problem, HasSubstr("bytes of LDS that gfx942"));
  EXPECT_EQ(LastWorkgroup("gfx950", "0", size).problem, "");
}

TEST(Launch, Gfx1100NeedsSixteenInitialScalarsInWave32) {
  EXPECT_EQ(LastWorkgroup("gfx1100", "0", ".amdhsa_user_sgpr_count 15").problem, "");
  EXPECT_EQ(LastWorkgroup("gfx1100:wave64", "0", ".amdhsa_user_sgpr_count 2").problem, "");
  EXPECT_THAT(LastWorkgroup("gfx1100", "0", ".amdhsa_user_sgpr_count 14").problem,
              HasSubstr("fault: the kernel enables 15 user and system SGPRs"));
}

TEST(Launch, TheCodeAndTheDescriptorMustBeAligned) {
  auto problemWith = [](const std::string &code, const std::string &descriptor) {
    return Execution("gfx942",
                     ".p2align " + code + "\n.type f,@function\nf:\ns_endpgm\n.section .rodata\n" +
                         ".p2align " + descriptor + ", 0x0\n.amdhsa_kernel f\n.end_amdhsa_kernel",
                     {"f", true})
        .problem;
  };
  EXPECT_EQ(problemWith("8", "6"), "");
  EXPECT_EQ(problemWith("7", "6"), "fault: the kernel's code is not aligned to 256 bytes");
  EXPECT_EQ(problemWith("8", "5"), "fault: the kernel's descriptor is not aligned to 64 bytes");
}

} // namespace
} // namespace lanecheck
