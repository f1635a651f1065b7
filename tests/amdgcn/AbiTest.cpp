#include "tests/amdgcn/KernelSnippet.h"

namespace lanecheck {
namespace {

using testing::HasSubstr;

TEST(Kernel, WorkItemIdsArePackedFromGfx90aAndGfx11On) {
  std::string text = kernelOf("v_readlane_b32 s6, v0, 5\nv_mov_b32 v3, s6\nv_mov_b32 v2, "
                              "0\nglobal_store_dword v2, v3, s[4:5]",
                              ".amdhsa_system_vgpr_workitem_id 1");
  for (auto [target, expected] :
       {std::pair{"gfx908", 1}, {"gfx90a", 0x401}, {"gfx1030", 1}, {"gfx1100", 0x401}})
    EXPECT_TRUE(Execution(target, text, kernelTaking(), BlockSize{4, 2}).word(0, 0).is(expected))
        << target;
}

TEST(Kernel, TheMetadataPlacesExplicitAndHiddenArguments) {
  std::string text =
      kernelOf(
          "v_mov_b32 v0, 0\nglobal_load_dwordx2 v[2:3], v0, s[0:1] offset:32\ns_waitcnt vmcnt(0)\n"
          "global_store_dwordx2 v0, v[2:3], s[4:5]") +
      R"(.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .offset:         32
        .size:           4
        .value_kind:     by_value
      - .offset:         36
        .size:           2
        .value_kind:     hidden_group_size_x
    .name:           f
...
.end_amdgpu_metadata)";
  Execution e("gfx942", text, kernelTaking({integer(32)}), BlockSize{24});
  EXPECT_EQ(e.word(0, 0), e.argument(1));
  EXPECT_TRUE(e.terms.trunc(e.word(0, 1), 16).is(24));
  EXPECT_TRUE(e.word(0, 1).contains(VariableKind::Undefined));
}

TEST(Kernel, AVectorArgumentLiesBitToBit) {
  Execution e("gfx942",
              kernelOf("s_load_dword s6, s[0:1], 0x8\ns_waitcnt 0\nv_mov_b32 v0, 0\nv_mov_b32 v1, "
                       "s6\nglobal_store_dword v0, v1, s[4:5]"),
              kernelTaking({integer(5, 6)}));
  for (unsigned element = 0; element < 6; ++element)
    EXPECT_EQ(e.terms.extract(e.word(0, 0), 5 * element, 5), e.argument(1, 0, element));
}

TEST(Kernel, ABarrierOrdersTheAccessesToLdsThatAreDoneAtItsSignal) {
  auto racesWith = [](const std::string &barrier) {
    std::string body = "v_lshlrev_b32 v1, 2, v0\nds_write_b32 v1, v0\n" + barrier +
                       "\nv_xor_b32 v2, 0x80, v1\nds_read_b32 v2, v2\ns_waitcnt "
                       "0\nglobal_store_dword v1, v2, s[4:5]";
    Execution e("gfx1201", kernelOf(body, ".amdhsa_group_segment_fixed_size 256"), kernelTaking(),
                BlockSize{64});
    return !e.word(0, 33).is(1);
  };
  EXPECT_TRUE(racesWith(""));
  EXPECT_TRUE(racesWith("s_barrier_signal -1\ns_barrier_wait -1"));
  EXPECT_TRUE(racesWith("s_barrier_signal -1\ns_wait_dscnt 0\ns_barrier_wait -1"));
  EXPECT_FALSE(racesWith("s_wait_dscnt 0\ns_barrier_signal -1\ns_barrier_wait -1"));
}

TEST(Kernel, SignallingABarrierTwiceIsUndecided) {
  EXPECT_THAT(problemOf("gfx1201", "s_barrier_signal -1\ns_barrier_signal -1"),
              HasSubstr("undecided: a second signal"));
}

TEST(Kernel, AScalarLoadMayMissTheBytesOfAVectorStore) {
  Execution e("gfx942",
              kernelOf("global_store_byte v0, v0, s[4:5] offset:1\ns_waitcnt 0\ns_load_dword s6, "
                       "s[4:5], 0x0\ns_waitcnt 0\n"
                       "v_mov_b32 v1, s6\nglobal_store_dword v0, v1, s[4:5] offset:4"),
              kernelTaking(), BlockSize{1});
  EXPECT_FALSE(e.terms.extract(e.word(0, 1), 0, 8).contains(VariableKind::Schedule));
  EXPECT_TRUE(e.terms.extract(e.word(0, 1), 8, 8).contains(VariableKind::Schedule));
}

TEST(Kernel, AnAccessPastItsLdsFaults) {
  Execution e("gfx942",
              kernelOf("ds_write_b32 v0, v0 offset:8", ".amdhsa_group_segment_fixed_size 8"),
              kernelTaking());
  EXPECT_THAT(e.problem, HasSubstr("fault: thread 0 stores 4 bytes out of bounds"));
}

TEST(Kernel, AnAccessPastItsScratchFaultsUnlessTheStackIsDynamic) {
  auto problemAt = [](const std::string &offset, const std::string &isDynamic) {
    return Execution(
               "gfx942",
               kernelOf("scratch_store_dword off, v0, off offset:" + offset,
                        ".amdhsa_enable_private_segment 1\n.amdhsa_private_segment_fixed_size 64\n"
                        ".amdhsa_uses_dynamic_stack " +
                            isDynamic),
               kernelTaking())
        .problem;
  };
  EXPECT_EQ(problemAt("60", "0"), "");
  EXPECT_THAT(problemAt("64", "0"), HasSubstr("fault: thread 0 stores 4 bytes out of bounds"));
  EXPECT_EQ(problemAt("64", "1"), "");
}

TEST(Kernel, HasNoScratchUnlessItAsksForIt) {
  Execution e("gfx942",
              kernelOf("scratch_store_dword off, v0, off",
                       ".amdhsa_enable_private_segment 0\n.amdhsa_private_segment_fixed_size 64"),
              kernelTaking());
  EXPECT_THAT(e.problem, HasSubstr("fault: thread 0 stores 4 bytes out of bounds"));
}

TEST(Kernel, MustAddTheWavesOffsetToItsScratchResource) {
  auto problemOfSpill = [](const std::string &prologue, const std::string &offset) {
    return Execution("gfx900",
                     "f:\n" + prologue + "\nbuffer_store_dword v0, off, s[0:3], " + offset + R"(
                       s_endpgm
                       .section .rodata
                       .amdhsa_kernel f
                       .amdhsa_private_segment_fixed_size 4
                       .amdhsa_user_sgpr_private_segment_buffer 1
                       .amdhsa_system_sgpr_private_segment_wavefront_offset 1
                       .end_amdhsa_kernel)",
                     kernelTaking())
        .problem;
  };
  EXPECT_EQ(problemOfSpill("s_add_u32 s0, s0, s5\ns_addc_u32 s1, s1, 0", "0"), "");
  EXPECT_EQ(problemOfSpill("", "s5"), "");
  EXPECT_THAT(problemOfSpill("", "0"), HasSubstr("misses the wave's scratch"));
  EXPECT_THAT(problemOfSpill("s_add_u32 s0, s0, s5", "0"), HasSubstr("misses the wave's scratch"));
}

TEST(Kernel, UsingMoreVectorRegistersThanDeclaredFaults) {
  auto problemWith = [](const std::string &count) {
    return Execution("gfx942", kernelOf("v_mov_b64 v[8:9], 0", ".amdhsa_next_free_vgpr " + count),
                     kernelTaking())
        .problem;
  };
  EXPECT_EQ(problemWith("10"), "");
  EXPECT_EQ(problemWith("8"),
            "fault: line 4 uses more than the 8 vector registers that the kernel declares");
}

TEST(Kernel, AccumulatorsComeOutOfItsVectorRegisters) {
  auto problemWith = [](const std::string &code) {
    return Execution("gfx942", kernelOf(code, ".amdhsa_next_free_vgpr 16\n.amdhsa_accum_offset 8"),
                     kernelTaking())
        .problem;
  };
  EXPECT_EQ(problemWith("v_accvgpr_write_b32 a7, v7"), "");
  EXPECT_THAT(problemWith("v_accvgpr_write_b32 a8, v7"), HasSubstr("more than the 16 vector"));
  EXPECT_THAT(problemWith("v_accvgpr_write_b32 a7, v8"), HasSubstr("undecided: a vector register"));
}

TEST(Kernel, UsingMoreScalarRegistersThanDeclaredFaultsOnGfx9) {
  std::string text = kernelOf("s_mov_b32 s16, 0", ".amdhsa_next_free_sgpr 6");
  EXPECT_THAT(Execution("gfx942", text, kernelTaking()).problem,
              HasSubstr("fault: line 4 uses more than the 6 scalar registers"));
  EXPECT_EQ(Execution("gfx1030", text, kernelTaking()).problem, "");
}

TEST(Kernel, OnlyTheEndMayFollowTheReleaseOfItsRegisters) {
  auto problemWith = [](const std::string &rest) {
    return Execution("gfx1100", kernelOf("s_nop 0\ns_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n" + rest),
                     kernelTaking())
        .problem;
  };
  EXPECT_EQ(problemWith(""), "");
  EXPECT_THAT(problemWith("global_store_b8 v0, v0, s[4:5]"), HasSubstr("undecided: code after"));
}

TEST(Kernel, ALaunchThatTheMetadataForbidsFaults) {
  std::string text = kernelOf("") + R"(.amdgpu_metadata
amdhsa.kernels:
  - .args:
      - .offset:         0
        .size:           8
        .value_kind:     global_buffer
    .max_flat_workgroup_size: 64
    .name:           f
    .reqd_workgroup_size:
      - 32
      - 2
      - 1
.end_amdgpu_metadata
)";
  auto problemOfLaunch = [&](BlockSize block) {
    return Execution("gfx942", text, kernelTaking(), block).problem;
  };
  EXPECT_EQ(problemOfLaunch({32, 2}), "");
  EXPECT_THAT(problemOfLaunch({65}), HasSubstr("fault: the kernel's .max_flat_workgroup_size"));
  EXPECT_THAT(problemOfLaunch({64}), HasSubstr("fault: the kernel's .reqd_workgroup_size"));
}

TEST(Kernel, MustPreloadAllThatItsHeaderLoads) {
  auto problemWith = [](const std::string &length) {
    return Execution("gfx942",
                     R"(f:
                       s_load_dwordx2 s[2:3], s[0:1], 0x0
                       s_waitcnt lgkmcnt(0)
                       s_branch .Lbody
                       .p2align 8
                     .Lbody:
                       global_store_byte v0, v0, s[2:3]
                       s_endpgm
                       .section .rodata
                       .amdhsa_kernel f
                       .amdhsa_user_sgpr_kernarg_segment_ptr 1
                       .amdhsa_user_sgpr_kernarg_preload_length )" +
                         length + "\n.end_amdhsa_kernel",
                     kernelTaking())
        .problem;
  };
  EXPECT_EQ(problemWith("2"), "");
  EXPECT_THAT(problemWith("1"), HasSubstr("needs concrete inputs: an address"));
}

TEST(Kernel, AnAtomicMayHaveItsDataInTheLastRegisters) {
  std::string code = "s_mov_b64 exec, 0\nglobal_atomic_add_x2 v1, v[6:7], s[2:3]";
  EXPECT_EQ(Execution("gfx942", kernelOf(code, ".amdhsa_next_free_vgpr 8"), kernelTaking()).problem,
            "");
}

TEST(Kernel, AssemblyForAnotherChipIsAnError) {
  std::string text = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:xnack-\"\n" + kernelOf("");
  EXPECT_EQ(Execution("gfx90a", text, kernelTaking()).problem, "");
  EXPECT_THAT(Execution("gfx942", text, kernelTaking()).problem,
              HasSubstr("the assembly is not for gfx942"));
}

TEST(Kernel, PairedLdsOffsetsCountElements) {
  Execution e("gfx942",
              kernelOf("v_mov_b32 v0, 0\nv_mov_b32 v1, 7\nv_mov_b32 v2, 9\nds_write2st64_b32 v0, "
                       "v1, v2 offset1:1\n"
                       "ds_read2_b32 v[2:3], v0 offset0:64\ns_waitcnt 0\nglobal_store_dwordx2 v0, "
                       "v[2:3], s[4:5]",
                       ".amdhsa_group_segment_fixed_size 260"),
              kernelTaking());
  EXPECT_TRUE(e.word(0, 0).is(9));
  EXPECT_TRUE(e.word(0, 1).is(7));
}

TEST(Kernel, LanesPastTheLastThreadCanSpill) {
  Execution e(
      "gfx942",
      kernelOf("s_mov_b64 exec, -1\nv_writelane_b32 v1, 7, 63\nscratch_store_dword off, v1, off\n"
               "scratch_load_dword v2, off, off\ns_waitcnt 0\nv_readlane_b32 s6, v2, 63\ns_mov_b64 "
               "exec, 1\ns_nop 0\n"
               "v_mov_b32 v1, s6\nglobal_store_dword v0, v1, s[4:5]",
               ".amdhsa_enable_private_segment 1\n.amdhsa_private_segment_fixed_size 4"),
      kernelTaking(), BlockSize{3});
  EXPECT_TRUE(e.word(0, 0).is(7));
}

TEST(Atomics, LanesTakeTurnsAndGetTheOldValue) {
  Execution e(
      "gfx942",
      kernelOf("v_mov_b32 v1, 0\nglobal_store_dword v1, v1, s[4:5]\nglobal_atomic_add v2, v1, v0, "
               "s[4:5] sc0\n"
               "v_lshlrev_b32 v0, 2, v0\ns_waitcnt 0\nglobal_store_dword v0, v2, s[4:5] offset:4"),
      kernelTaking(), BlockSize{5}, [](const Input &, unsigned) { return 0; });
  EXPECT_TRUE(e.word(0, 0).is(10));
  EXPECT_TRUE(e.word(0, 5).is(6));
}

TEST(Atomics, AMaximumInGlobalMemoryFollowsTheDenormalModeBeforeGfx12) {
  auto keepsDenormal = [](const char *target, const std::string &mode) {
    return Execution(target,
                     kernelOf("v_mov_b32 v1, 1\nglobal_store_b32 v0, v0, "
                              "s[4:5]\nglobal_atomic_max_f32 v0, v1, s[4:5]",
                              ".amdhsa_float_denorm_mode_32 " + mode),
                     kernelTaking(), BlockSize{1})
        .word(0, 0)
        .is(1);
  };
  EXPECT_TRUE(keepsDenormal("gfx1100", "3"));
  EXPECT_FALSE(keepsDenormal("gfx1100", "0"));
  EXPECT_TRUE(keepsDenormal("gfx1201", "0"));
}

TEST(Atomics, APackedSumInLdsFollowsTheDenormalMode) {
  auto keepsDenormal = [](const std::string &mode) {
    return Execution(
               "gfx942",
               kernelOf("v_mov_b32 v1, 1\nds_write_b32 v0, v0\nds_pk_add_f16 v0, v1\nds_read_b32 "
                        "v1, v0\n"
                        "s_waitcnt 0\nglobal_store_dword v0, v1, s[4:5]",
                        ".amdhsa_group_segment_fixed_size 4\n.amdhsa_float_denorm_mode_16_64 " +
                            mode),
               kernelTaking(), BlockSize{1})
        .word(0, 0)
        .is(1);
  };
  EXPECT_TRUE(keepsDenormal("3"));
  EXPECT_FALSE(keepsDenormal("0"));
}

TEST(Atomics, MustBeAligned) {
  auto problemAt = [](const std::string &offset) {
    return Execution(
               "gfx942",
               kernelOf("ds_add_u32 v0, v0 offset:" + offset, ".amdhsa_group_segment_fixed_size 8"),
               kernelTaking(), BlockSize{1})
        .problem;
  };
  EXPECT_EQ(problemAt("4"), "");
  EXPECT_EQ(problemAt("2"), "fault: an atomic is misaligned at line 4");
}

TEST(Atomics, CompareAndStoreSwappedItsOperandsInGfx11) {
  for (const char *atomic : {"ds_cmpst_b32 v0, v1, v2", "ds_cmpstore_b32 v0, v2, v1"}) {
    std::string body = std::string("v_mov_b32 v1, 7\nv_mov_b32 v2, 9\nds_write_b32 v0, v1\n") +
                       atomic +
                       "\nds_read_b32 v1, v0\ns_waitcnt 0\nglobal_store_dword v0, v1, s[4:5]";
    EXPECT_TRUE(Execution("gfx942", kernelOf(body, ".amdhsa_group_segment_fixed_size 4"),
                          kernelTaking(), BlockSize{1})
                    .word(0, 0)
                    .is(9));
  }
}

TEST(Atomics, ACompareAndSwapLoopEndsOnConcreteInputsInEveryWave) {
  Execution e("gfx1100", kernelOf(R"(
    v_mov_b32 v4, 0
    global_load_b32 v3, v4, s[4:5]
  .Lretry:
    s_waitcnt vmcnt(0)
    v_add_nc_u32 v2, 1, v3
    global_atomic_cmpswap_b32 v2, v4, v[2:3], s[4:5] glc
    s_waitcnt vmcnt(0)
    v_cmp_eq_u32 vcc_lo, v2, v3
    v_mov_b32 v3, v2
    s_and_not1_b32 exec_lo, exec_lo, vcc_lo
    s_cbranch_execnz .Lretry)"),
              kernelTaking(), BlockSize{70}, [](const Input &, unsigned) { return 100; });
  EXPECT_TRUE(e.word(0, 0).is(170));
}

TEST(Function, ArgumentsPastV30ArriveOnTheStack) {
  for (auto [target, load] :
       {std::pair{"gfx900", "buffer_load_dword v0, off, s[0:3], s32 offset:4"},
        {"gfx942", "scratch_load_dword v0, off, s32 offset:4"}}) {
    Execution e(target, functionOf(std::string(load) + "\ns_waitcnt vmcnt(0)"),
                {"f", false, {integer(32, 33)}, {integer(32)}});
    EXPECT_EQ(e.result(9), e.argument(0, 9, 32));
  }
}

TEST(Function, TheUpperBitsOfANarrowArgumentAreArbitraryUnlessExtended) {
  Parameter extended = integer(8);
  extended.extension = Parameter::Extension::Sign;
  Execution e("gfx942", functionOf(""), {"f", false, {integer(8), extended}, {integer(32, 2)}});
  EXPECT_TRUE(e.result(0, 0).contains(VariableKind::Undefined));
  EXPECT_EQ(e.result(0, 1), e.terms.sext(e.argument(1), 32));
}

TEST(Function, SixteenBitElementsTravelInPairs) {
  Execution e("gfx942", functionOf(""),
              {"f", false, {integer(16, 3), integer(64)}, {integer(32, 4)}});
  EXPECT_EQ(e.result(0, 0), e.terms.concat({e.argument(0, 0, 0), e.argument(0, 0, 1)}));
  EXPECT_EQ(e.result(0, 3), e.terms.extract(e.argument(1), 32, 32));
}

TEST(Function, AResultOfMoreThan32WordsGoesWhereV0Points) {
  Execution e("gfx942", functionOf("scratch_store_dword v0, v1, off offset:128"),
              {"f", false, {integer(32)}, {integer(32, 33)}});
  EXPECT_EQ(e.result(7, 32), e.argument(0, 7));
}

TEST(Function, UniformArgumentsArriveInScalarRegisters) {
  Parameter uniform = integer(32);
  uniform.isUniform = true;
  for (auto [target, source] : {std::pair{"gfx942", "s0"}, {"gfx900", "s16"}, {"gfx900", "s4"}}) {
    Execution e(target, functionOf(std::string("v_mov_b32 v0, ") + source),
                {"f", false, {uniform}, {integer(32)}});
    EXPECT_EQ(e.result(3), e.argument(0));
  }
}

TEST(Function, UniformArgumentsAmongSomeSpecialInputsAreUndecided) {
  Parameter uniform = integer(32);
  uniform.isUniform = true;
  Execution e("gfx900", functionOf("v_mov_b32 v0, s6"), {"f", false, {uniform}, {integer(32)}});
  EXPECT_THAT(e.problem, HasSubstr("undecided: where the `inreg` arguments go"));
}

TEST(Function, BfloatsUnderTheConventionOfLlvm17AreUndecided) {
  Signature signature = {"f", false, {{.element = ScalarType::floating(Format::BF16)}}};
  std::string target = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n";
  EXPECT_THAT(Execution("gfx900", target + functionOf(""), signature).problem,
              HasSubstr("before LLVM 18"));
  EXPECT_EQ(
      Execution("gfx900", target + ".amdhsa_code_object_version 5\n" + functionOf(""), signature)
          .problem,
      "");
}

TEST(Linker, CallsReachTheirFunctionAndReturn) {
  Snippet s("gfx942", R"(
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, callee@rel32@lo+4
    s_addc_u32 s5, s5, callee@rel32@hi+12
    s_swappc_b64 s[6:7], s[4:5]
    s_setpc_b64 s[30:31]
  .type callee,@function
  callee:
    v_mov_b32 v0, v2
    s_setpc_b64 s[6:7])");
  EXPECT_EQ(s.result(), s.c());
}

TEST(Linker, DataOfTheAssemblyIsFoundThroughTheOffsetTable) {
  Execution e(
      "gfx942",
      functionOf(R"(
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, table@gotpcrel32@lo+4
    s_addc_u32 s5, s5, table@gotpcrel32@hi+12
    s_load_dwordx2 s[4:5], s[4:5], 0x0
    s_waitcnt lgkmcnt(0)
    s_load_dword s4, s[4:5], 0x4
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v0, s4)") +
          ".section .rodata\n.p2align 2\ntable:\n.zero 4\n.ascii \";\\001\" ; text\n.short -2\n",
      {"f", false, {}, {integer(32)}});
  EXPECT_EQ(e.result(), e.constant(0xfffe013b));
}

TEST(Linker, PaddingAfterTheProgramCounterIsReadLeavesADistanceUnknown) {
  auto problemWith = [](const std::string &code) {
    return problemOf("gfx942", code + "\ns_add_u32 s4, s4, f@rel32@lo+4");
  };
  EXPECT_EQ(problemWith(".p2align 6\ns_getpc_b64 s[4:5]\n.p2align 2"), "");
  EXPECT_THAT(problemWith("s_getpc_b64 s[4:5]\n.p2align 6"), HasSubstr("undecided: `f` of"));
}

TEST(Linker, AnUndefinedSymbolIsNamed) {
  EXPECT_EQ(problemOf("gfx942", "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, gone@rel32@lo+4"),
            "undecided: `gone` at line 3 is not defined in the assembly");
}

std::string problemOfExported(llvm::StringRef target, const std::string &body) {
  return Execution(target, ".globl f\n" + functionOf("s_waitcnt 0\n" + body),
                   {"f", false, {integer(32)}})
      .problem;
}

TEST(Function, MustWaitForABarrierThatItSignals) {
  EXPECT_THAT(problemOfExported("gfx1201", "s_barrier_signal -1"),
              HasSubstr("fault: the function returns between the signal"));
  EXPECT_EQ(problemOfExported("gfx1201", "s_barrier_signal -1\ns_barrier_wait -1"), "");
}

TEST(Function, ChangingWhatTheCallerNeedsPreservedFaults) {
  for (auto [body, name] : {std::pair{"v_mov_b32 v40, 0", "v40"},
                            {"v_mov_b32 v255, v41", "v255"},
                            {"v_accvgpr_write_b32 a32, 0", "a32"},
                            {"s_mov_b32 s33, s32", "s33"},
                            {"s_mov_b32 s105, 0", "s105"},
                            {"s_add_i32 s32, s32, 16", "the stack pointer"},
                            {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3", "MODE"},
                            {"s_set_gpr_idx_on 1, gpr_idx(DST)", "MODE"},
                            {"s_mov_b32 exec_hi, 1", "EXEC"}})
    EXPECT_THAT(problemOfExported("gfx942", body),
                HasSubstr(std::string("fault: the function returns with ") + name + " changed"));
  EXPECT_THAT(problemOfExported("gfx942", "v_mov_b32 v40, v0"), HasSubstr("needs concrete inputs"));
}

TEST(Function, MayChangeOtherRegistersAndThoseThatItRestores) {
  EXPECT_EQ(problemOfExported("gfx942", "v_mov_b32 v39, 0\nv_mov_b32 v48, 0\ns_mov_b32 s40, 0\n"
                                        "v_accvgpr_write_b32 a31, 0"),
            "");
  EXPECT_EQ(problemOfExported("gfx908", "v_accvgpr_write_b32 a32, 0"), "");
  EXPECT_EQ(problemOfExported("gfx942", R"(
    scratch_store_dword off, v40, s32
    v_writelane_b32 v40, s34, 0
    s_mov_b32 s34, 0
    v_readlane_b32 s34, v40, 0
    scratch_load_dword v40, off, s32
    s_waitcnt vmcnt(0))"),
            "");
}

TEST(Function, MustWaitForTheLoadsOfItsArguments) {
  auto racesAfter = [](const std::string &wait) {
    Execution e("gfx942", ".globl f\n" + functionOf(wait),
                {"f", false, {integer(32)}, {integer(32)}});
    return e.result().contains(VariableKind::Schedule);
  };
  EXPECT_FALSE(racesAfter("s_waitcnt vmcnt(0) lgkmcnt(0)"));
  EXPECT_TRUE(racesAfter("s_waitcnt vmcnt(0)"));
  EXPECT_TRUE(racesAfter("s_waitcnt lgkmcnt(0)"));
}

TEST(Function, ALocalOneMayChangeAnyRegister) {
  EXPECT_EQ(problemOf("gfx942", "v_mov_b32 v40, 0"), "");
}

} // namespace
} // namespace lanecheck
