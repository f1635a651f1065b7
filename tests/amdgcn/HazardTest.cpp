#include "tests/amdgcn/KernelSnippet.h"

namespace lanecheck {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const std::string dpp = "v_mov_b32_dpp v0, v3 row_mirror\n";

std::string repeated(const std::string &line, unsigned count) {
  std::string lines;
  while (count--)
    lines += line + "\n";
  return lines;
}

/// On constant inputs, so that no branch forks.
std::string hazardOf(llvm::StringRef target, const std::string &body) {
  return Snippet(target, body, [](const Input &, unsigned) { return 1; }).problem;
}

auto needs(const std::string &what) {
  return AllOf(StartsWith("fault: "), HasSubstr(" needs " + what));
}

TEST(WaitStates, EachRuleNeedsExactlyItsNumber) {
  struct Row {
    const char *target;
    std::string first, second;
    unsigned waitStates;
  };
  const std::string write = "v_mov_b32 v3, 1", compare = "v_cmpx_eq_u32 vcc, v0, v0",
                    readLane = "v_readlane_b32 s4, v0, 0",
                    setMode = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0",
                    wideStore = "scratch_store_dwordx3 off, v[4:6], s32",
                    dot = "v_dot4_u32_u8 v3, v0, v1, v2", swap = "v_permlane32_swap_b32 v3, v4",
                    highHalf = "v_add_u16_sdwa v3, v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD";
  const Row rows[] = {
      {"gfx900", write, dpp, 2},
      {"gfx950", write, "v_add_u32_dpp v0, v1, v3 row_mirror", 2},
      {"gfx900", "v_mov_b32 v4, 1", dpp, 0},
      {"gfx1030", write, dpp, 0},
      {"gfx900", "v_swap_b32 v4, v3", dpp, 2},
      {"gfx900", "s_mov_b32 m0, 1\nv_movreld_b32 v2, v0", dpp, 2},
      {"gfx906", compare, dpp, 5},
      {"gfx906", "s_mov_b64 exec, -1", dpp, 0},
      {"gfx900", setMode, setMode, 2},
      {"gfx900", setMode, "s_getreg_b32 s4, hwreg(HW_REG_MODE, 0, 2)", 2},
      {"gfx900", readLane, "v_readlane_b32 s5, v1, s4", 4},
      {"gfx900", readLane, "v_writelane_b32 v1, 0, s4", 4},
      {"gfx942", "v_mov_b32 v3, s32\ns_nop 0\nv_readlane_b32 s4, v3, 0",
       "scratch_store_dword off, v0, s4", 5},
      {"gfx900", "s_mov_b32 m0, 1", "s_movrels_b32 s4, s5", 1},
      {"gfx900", "v_cmp_eq_u32 vcc, v0, v1", "v_div_fmas_f32 v3, v0, v1, v2", 4},
      {"gfx942", "v_exp_f32 v3, v0", "v_mov_b32 v4, v3", 1},
      {"gfx90a", "s_mov_b64 exec, 0\nbuffer_store_dwordx3 v[4:6], off, s[0:3], s32",
       "v_mov_b32 v6, 0\ns_mov_b64 exec, -1", 0},
      {"gfx90a", wideStore, "v_mov_b32 v6, 0", 1},
      {"gfx942", wideStore, "v_mov_b32 v6, 0", 2},
      {"gfx942", "scratch_store_dwordx2 off, v[4:5], s32", "v_mov_b32 v5, 0", 0},
      {"gfx942", "s_mov_b64 exec, 0\nglobal_atomic_cmpswap_x2 v[0:1], v[4:7], off",
       "v_mov_b32 v4, 0\ns_mov_b64 exec, -1", 2},
      {"gfx900", "s_mov_b64 exec, 0\nflat_atomic_cmpswap_x2 v[0:1], v[4:7]",
       "v_mov_b32 v7, 0\ns_mov_b64 exec, -1", 1},
      {"gfx942", "s_mov_b64 exec, 0\nglobal_atomic_cmpswap v[0:1], v[4:5], off",
       "v_mov_b32 v5, 0\ns_mov_b64 exec, -1", 0},
      {"gfx1100", "s_dcache_inv", "s_load_b32 s4, s[8:9], 0", 1},
      {"gfx1201", "s_load_b32 s4, s[8:9], 0", "s_dcache_inv", 1},
      {"gfx90a", readLane, "v_mov_b32 v0, s4", 0},
      {"gfx942", readLane, "v_mov_b32 v0, s4", 2},
      {"gfx942", "v_add_co_u32 v0, vcc, v0, v1", "v_addc_co_u32 v1, vcc, v1, v2, vcc", 0},
      {"gfx942", compare, "v_mov_b32 v0, exec_lo", 2},
      {"gfx942", compare, "v_readfirstlane_b32 s4, v0", 4},
      {"gfx942", write, "v_readlane_b32 s4, v3, 0", 1},
      {"gfx90a", highHalf, "v_mov_b32 v0, v3", 0},
      {"gfx942", highHalf, "v_mov_b32 v0, v3", 1},
      {"gfx942", "v_mad_u16 v3, v0, v1, v2 op_sel:[0,0,0,1]", "v_mad_u16 v3, v0, v1, v2", 1},
      {"gfx942", "v_rcp_iflag_f32 v3, v0", "v_mov_b32 v0, v3", 1},
      {"gfx942", "v_rcp_iflag_f32 v3, v0", "v_rcp_iflag_f32 v0, v3", 0},
      {"gfx950", compare, swap, 4},
      {"gfx950", write, swap, 2},
      {"gfx908", write, "v_accvgpr_write_b32 a0, v3", 2},
      {"gfx90a", write, "v_accvgpr_write_b32 a0, v3", 0},
      {"gfx908", compare, "v_accvgpr_write_b32 a0, v3", 4},
      {"gfx908", "v_accvgpr_write_b32 a0, v3", "v_accvgpr_read_b32 v0, a0", 3},
      {"gfx908", "v_accvgpr_read_b32 v3, a0", "ds_swizzle_b32 v4, v3", 2},
      {"gfx908", write + "\nv_accvgpr_read_b32 v5, a0", "ds_swizzle_b32 v4, v3", 1},
      {"gfx908", write, "ds_swizzle_b32 v4, v3", 0},
      {"gfx908", dot, "v_mov_b32 v0, v3", 0},
      {"gfx90a", dot, "v_mov_b32 v0, v3", 3},
      {"gfx90a", dot, write, 3},
      {"gfx90a", dot, "v_dot4_u32_u8 v3, v3, v1, v2", 3},
      {"gfx90a", dot, "v_dot4_u32_u8 v3, v0, v1, v3", 0},
      {"gfx1030", "v_cmpx_eq_u32 v0, v0", "v_permlane16_b32 v0, v0, 0, 0", 1},
      {"gfx942", "scratch_load_dword v3, off, s32", "scratch_store_dword off, v0, s32", 1},
      {"gfx942", "scratch_load_dword v3, off, s32", "scratch_store_dword off, v0, s32 offset:4", 0},
      // s[8:9] points to the hidden arguments.
      {"gfx942", "s_load_dword s6, s[8:9], 0", "s_load_dword s8, s[8:9], 4", 1},
      {"gfx942", "s_load_dword s6, s[8:9], 0", "s_load_dword s7, s[8:9], 4", 0},
      {"gfx1030", "s_load_dword s6, s[8:9], 0", "s_load_dword s8, s[8:9], 4", 0},
      {"gfx942", "v_mov_b32 v3, 0\nglobal_load_dword v4, v3, s[8:9]",
       "global_load_dword v3, v3, s[8:9]", 1},
  };
  for (const Row &row : rows) {
    SCOPED_TRACE(row.target + (": " + row.first) + " / " + row.second);
    auto with = [&](const std::string &between) {
      return hazardOf(row.target, row.first + "\n" + between + row.second);
    };
    EXPECT_EQ(with(repeated("s_mov_b32 s20, 0", row.waitStates)), "");
    if (!row.waitStates)
      continue;
    EXPECT_EQ(with("s_nop " + std::to_string(row.waitStates - 1) + "\n"), "");
    EXPECT_THAT(with(repeated("s_nop 0", row.waitStates - 1)), needs(""));
  }
}

TEST(WaitStates, TheReportNamesBothInstructionsAndWhatIsMissing) {
  EXPECT_EQ(problemOf("gfx942", "v_mov_b32 v3, 1\ns_nop 0\n" + dpp),
            "fault: `v_mov_b32_dpp` at line 4 needs 2 wait states after `v_mov_b32` at line 2, and "
            "has 1: it may read the old value of a VGPR");
}

TEST(WaitStates, AreCountedAlongTheBranchThatIsTaken) {
  EXPECT_THAT(hazardOf("gfx900", "v_mov_b32 v3, 1\ns_branch .L\ns_nop 7\n.L:\n" + dpp), needs("2"));
  EXPECT_THAT(hazardOf("gfx900", "s_mov_b32 s4, 2\n.L:\n" + dpp + R"(
    s_sub_u32 s4, s4, 1
    s_cmp_lg_u32 s4, 0
    v_mov_b32 v3, 1
    s_cbranch_scc1 .L)"),
              needs("2"));
}

TEST(WaitStates, AreCountedAcrossACall) {
  EXPECT_THAT(hazardOf("gfx900", R"(
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, g@rel32@lo+4
    s_addc_u32 s5, s5, g@rel32@hi+12
    s_swappc_b64 s[6:7], s[4:5]
    )" + dpp + R"(
    s_setpc_b64 s[30:31]
    .type g,@function
  g:
    v_mov_b32 v3, 1
    s_setpc_b64 s[6:7])"),
              needs("2"));
}

TEST(WaitStates, AHazardOnEitherOfTwoPathsStopsAProof) {
  auto problemWith = [](const std::string &taken, const std::string &skipped) {
    return problemOf("gfx900", "v_cmp_eq_u32 vcc, v0, v1\n" + taken + "\ns_cbranch_vccz .L\n" +
                                   skipped + "\n.L:\n" + dpp);
  };
  EXPECT_THAT(problemWith("v_mov_b32 v3, 1", "s_nop 7"), StartsWith("needs concrete inputs"));
  EXPECT_THAT(problemWith("", "v_mov_b32 v3, 1"), StartsWith("needs concrete inputs"));
  EXPECT_EQ(problemWith("v_mov_b32 v3, 1\ns_nop 0", "v_mov_b32 v3, 2\ns_nop 1"), "");
}

TEST(Permlane, NeedsAnotherVectorInstructionAfterAWriteOfExec) {
  for (const char *target : {"gfx1100", "gfx1150", "gfx1201"}) {
    auto with = [&](const std::string &between) {
      return hazardOf(target,
                      "v_cmpx_eq_u32 v0, v0\n" + between + "\nv_permlanex16_b32 v0, v0, 0, 0");
    };
    EXPECT_THAT(with("s_nop 7"), needs("1 VALU instruction"));
    EXPECT_EQ(with("v_nop"), "");
  }
}

TEST(Transcendental, ItsResultIsLateOnGfx1100) {
  auto with = [](const std::string &between, const char *target = "gfx1100") {
    return hazardOf(target, "v_rcp_iflag_f32 v3, v0\n" + between +
                                "\nv_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, v3");
  };
  const std::string dual = "v_dual_mov_b32 v4, 0 :: v_dual_mov_b32 v5, 0";
  EXPECT_THAT(with(repeated(dual, 5)), needs("6 VALU instructions"));
  EXPECT_EQ(with(repeated(dual, 6)), "");
  EXPECT_THAT(with("v_rcp_iflag_f32 v4, v0"), needs("6"));
  EXPECT_EQ(with(repeated("v_rcp_iflag_f32 v4, v0", 2)), "");
  EXPECT_THAT(with("s_waitcnt_depctr depctr_va_vdst(1)"), needs("6"));
  EXPECT_EQ(with("s_waitcnt_depctr depctr_va_vdst(0)"), "");
  EXPECT_EQ(with("s_waitcnt_depctr 0xfff"), "");
  EXPECT_EQ(with("ds_swizzle_b32 v4, v0"), "");
  EXPECT_EQ(with("", "gfx1150"), "");
}

TEST(Transcendental, TheOtherHalfOfItsRegisterIsNotLate) {
  std::string root = "v_sqrt_f16_e32 v0.h, v0.h\n";
  EXPECT_EQ(hazardOf("gfx1100", root + "v_sqrt_f16_e32 v0.l, v0.l"), "");
  EXPECT_THAT(hazardOf("gfx1100", root + "v_sqrt_f16_e32 v0.l, v0.h"), needs("6"));
  EXPECT_THAT(hazardOf("gfx1100", root + "v_mov_b32 v1, v0"), needs("6"));
}

TEST(Transcendental, APassSaysThatItTakesTheReciprocalAsRounded) {
  EXPECT_THAT(Snippet("gfx900", "v_rcp_iflag_f32 v0, v0").run.assumptions,
              ElementsAre(HasSubstr("v_rcp_iflag_f32")));
}

TEST(PartialForwarding, FailsInWave64AcrossAWriteOfExec) {
  auto with = [](unsigned betweenWrites, const std::string &beforeRead,
                 const char *target = "gfx1150:wave64") {
    return hazardOf(target, "v_mov_b32 v3, 1\n" + repeated("v_nop", betweenWrites) +
                                "s_mov_b32 exec_lo, -1\nv_mov_b32 v4, 2\n" + beforeRead +
                                "\nv_or_b32 v0, v3, v4");
  };
  EXPECT_THAT(with(2, repeated("v_nop", 4)), needs("a wait for va_vdst(0)"));
  EXPECT_EQ(with(3, ""), "");
  EXPECT_EQ(with(0, repeated("v_nop", 5)), "");
  EXPECT_EQ(with(0, "s_waitcnt_depctr 0xfff"), "");
  EXPECT_EQ(with(0, "v_mov_b32 v3, 1"), "");
  EXPECT_EQ(with(0, "", "gfx1150"), "");
  EXPECT_EQ(with(0, "", "gfx1201:wave64"), "");
}

TEST(PartialForwarding, TellsTheHalvesOfARegisterApart) {
  auto reading = [](const std::string &half) {
    return hazardOf("gfx1150:wave64", "v_mov_b16 v3.h, 1\ns_mov_b32 exec_lo, -1\n"
                                      "v_mov_b16 v4.l, 2\nv_add_nc_u16 v0.l, v4.l, " +
                                          half);
  };
  EXPECT_THAT(reading("v3.h"), needs("a wait for va_vdst(0)"));
  EXPECT_EQ(reading("v3.l"), "");
}

TEST(ScalarWrites, OfAMaskThatWasReadNeedAWaitOnGfx11InWave64) {
  const std::string mask = "v_cndmask_b32 v0, v0, v1, s[4:5]\n", write = "s_mov_b64 s[4:5], 0\n",
                    read = "s_mov_b32 s6, s5\n", wait = "s_waitcnt_depctr 0xfffe\n";
  const char *target = "gfx1100:wave64";
  EXPECT_THAT(hazardOf(target, mask + write + read), needs("a wait for sa_sdst(0)"));
  EXPECT_THAT(hazardOf(target, mask + "v_cmp_eq_u32 s[4:5], v0, v1\n" + mask),
              needs("a wait for va_sdst(0)"));
  EXPECT_EQ(hazardOf(target, mask + write + wait + read + write + read), "");
  EXPECT_EQ(hazardOf(target, "v_mov_b32 v0, s5\n" + write + read), "");
  EXPECT_EQ(hazardOf("gfx1030:wave64", mask + write + read), "");
}

TEST(ScalarWrites, OfAPairThatTheVectorUnitHasReadNeedTheirOwnWaitOnGfx12) {
  struct Row {
    std::string write, read, counter;
  };
  const Row rows[] = {{"s_mov_b32 s4, 1", "s_mov_b32 s6, s4", "sa_sdst"},
                      {"s_mov_b32 vcc_lo, 1", "s_cbranch_vccz .L\n.L:", "sa_sdst"},
                      {"v_readlane_b32 s4, v0, 0", "v_mov_b32 v0, s4", "va_sdst"},
                      {"v_cmp_eq_u32 vcc_lo, v0, v1", "v_cndmask_b32 v0, v0, v1", "va_vcc"}};
  const std::string expose = "v_or_b32 v3, s5, vcc_lo\n";
  for (const Row &row : rows) {
    EXPECT_EQ(hazardOf("gfx1201", row.write + "\n" + row.read), "");
    for (std::string counter : {"sa_sdst", "va_sdst", "va_vcc"}) {
      std::string wait = "\ns_wait_alu depctr_" + counter + "(0)\n";
      std::string problem =
          hazardOf("gfx1201", (llvm::Twine(expose) + row.write + wait + row.read).str());
      if (counter == row.counter)
        EXPECT_EQ(problem, "");
      else
        EXPECT_THAT(problem, needs("a wait for " + row.counter));
    }
  }
  EXPECT_EQ(hazardOf("gfx1201", expose + "v_readlane_b32 s4, v0, 0\ns_mov_b32 s6, s4"), "");
}

TEST(ScalarWrites, TheCallerOfAnExportedFunctionMayHaveReadAndMayReadAnyRegister) {
  auto exported = [](const std::string &body) {
    return hazardOf("gfx1201", ".globl f\ns_wait_loadcnt_dscnt 0\ns_wait_kmcnt 0\n" + body);
  };
  EXPECT_THAT(exported("s_mov_b32 s4, 1\nv_mov_b32 v3, s4"), needs("a wait for sa_sdst(0)"));
  EXPECT_THAT(exported("s_mov_b32 s32, s32"), HasSubstr("the return needs a wait for sa_sdst(0)"));
  EXPECT_EQ(exported("s_mov_b32 s32, s32\ns_wait_alu 0xfffe\ns_mov_b32 s4, 1"), "");
}

TEST(ScalarWrites, ACalleeNeedNotWaitForItsReturnAddress) {
  EXPECT_EQ(hazardOf("gfx1201", R"(
    v_mov_b32 v3, s6
    s_getpc_b64 s[4:5]
    s_add_co_u32 s4, s4, g@rel32@lo+4
    s_add_co_ci_u32 s5, s5, g@rel32@hi+12
    s_swappc_b64 s[6:7], s[4:5]
    s_setpc_b64 s[30:31]
    .type g,@function
  g:
    s_setpc_b64 s[6:7])"),
            "");
}

TEST(Clause, HoldsOneKindOfInstruction) {
  auto endingIn = [](const std::string &last) {
    return hazardOf("gfx1100",
                    "v_mov_b32 v3, 0\ns_clause 2\nglobal_load_b32 v4, v3, s[8:9]\ns_nop 0\n" +
                        last + "\ns_waitcnt 0");
  };
  EXPECT_EQ(endingIn("global_load_b32 v5, v3, s[8:9]"), "");
  for (const char *last : {"s_load_b32 s4, s[8:9], 0", "scratch_store_b32 off, v0, s32",
                           "v_mov_b32 v5, 0", "s_mov_b32 s4, 0"})
    EXPECT_THAT(endingIn(last), HasSubstr("may not be in the clause of `s_clause` at line 3"));
}

TEST(Clause, HoldsNoInvalidation) {
  EXPECT_THAT(hazardOf("gfx1100", "s_clause 2\ns_load_b32 s4, s[8:9], 0\ns_nop 0\ns_dcache_inv"),
              HasSubstr("may not be in the clause"));
}

TEST(Clause, HoldsAtMost32InstructionsFromGfx11On) {
  auto ofLength = [](const char *target, unsigned length) {
    return hazardOf(target, "s_clause " + std::to_string(length - 1) + "\n" +
                                repeated("v_mov_b32 v3, 0", length));
  };
  for (const char *target : {"gfx1100", "gfx1201"}) {
    EXPECT_EQ(ofLength(target, 32), "");
    EXPECT_THAT(ofLength(target, 33), needs("a length of at most 32"));
  }
  EXPECT_EQ(ofLength("gfx1030", 63), "");
}

TEST(WaitStates, ABranchOnVccNeedsAWriteOfAllOfItOnGfx9) {
  auto after = [](const char *target, const std::string &writes) {
    return hazardOf(target, "s_mov_b64 vcc, 0\n" + writes + "\ns_nop 7\ns_cbranch_vccz .L\n.L:");
  };
  EXPECT_THAT(after("gfx942", "s_mov_b32 vcc_hi, 1"), needs("1 write of all of VCC"));
  EXPECT_THAT(after("gfx900", "s_mov_b32 vcc_hi, 1\nv_readlane_b32 vcc_lo, v0, 0"), needs(""));
  EXPECT_EQ(after("gfx942", "s_mov_b32 vcc_hi, 1\ns_mov_b64 vcc, vcc"), "");
  EXPECT_EQ(after("gfx942", "s_mov_b32 vcc_hi, 1\nv_cmp_eq_u32 vcc, v0, v1"), "");
  EXPECT_EQ(after("gfx1030:wave64", "s_mov_b32 vcc_hi, 1"), "");
}

TEST(WaitStates, TheDenormalModeStaysForAFloatAtomicOnGfx10) {
  auto with = [](const std::string &atomic, const std::string &between) {
    return hazardOf("gfx1030", "s_mov_b32 exec_lo, 0\nglobal_atomic_" + atomic +
                                   " v[0:1], v2, off\n" + between +
                                   "\ns_denorm_mode 15\ns_mov_b32 exec_lo, -1");
  };
  EXPECT_THAT(with("fmax", "s_nop 1"), needs("3 wait states"));
  EXPECT_THAT(with("fmax", "s_sleep 0"), needs("3 wait states"));
  for (const char *between : {"s_nop 2", "v_mov_b32 v3, 0", "s_waitcnt_vscnt null, 0"})
    EXPECT_EQ(with("fmax", between), "") << between;
  EXPECT_EQ(with("smax", ""), "");
}

TEST(ReleaseOfRegisters, NeedsTheStoresToScratchToBeDone) {
  auto after = [](const std::string &code) {
    return Execution(
               "gfx1201",
               kernelOf("v_mov_b32 v1, 0\nscratch_store_b32 off, v0, off\n"
                        "global_store_b32 v1, v1, s[4:5]\n" +
                            code + "\ns_nop 0\ns_sendmsg sendmsg(MSG_DEALLOC_VGPRS)",
                        ".amdhsa_enable_private_segment 1\n.amdhsa_private_segment_fixed_size 4"),
               kernelTaking(), BlockSize{1})
        .problem;
  };
  EXPECT_THAT(after(""), needs("a wait for the stores to scratch"));
  EXPECT_THAT(after("s_wait_storecnt 2"), needs("a wait for the stores to scratch"));
  EXPECT_EQ(after("s_wait_storecnt 1"), "");
}

TEST(ReleaseOfRegisters, NeedsANop) {
  EXPECT_THAT(hazardOf("gfx1100", "s_nop 0\nv_nop\ns_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\ns_endpgm"),
              needs("1 `s_nop`"));
}

TEST(WideMultiplyAdd, MustNotOverwriteItsSourcesOnGfx1100) {
  const char *body = "v_mad_u64_u32 v[0:1], null, v1, v4, v[2:3]";
  EXPECT_THAT(problemOf("gfx1100", body), needs("a result that overlaps no source"));
  EXPECT_EQ(problemOf("gfx1150", body), "");
}

TEST(WideMultiplyAdd, OverwritingTheHighWordOfItsAddendSpoilsOnlyTheHighWord) {
  auto word = [](const char *target, unsigned index) {
    Snippet s(target,
              "v_mov_b32 v3, 0\nv_mad_u64_u32 v[3:4], null, v0, v1, v[2:3]\nv_mov_b32 v0, v3\n"
              "v_mov_b32 v1, v4",
              [](const Input &, unsigned) { return 3; });
    return toString(s.result(0, index));
  };
  EXPECT_EQ(word("gfx1100", 0), word("gfx1150", 0));
  EXPECT_NE(word("gfx1100", 1), word("gfx1150", 1));
}

TEST(WideShift, MustNotTakeItsAmountFromTheLastRegisterOnGfx90a) {
  const std::string shift = "v_lshlrev_b64 v[0:1], v7, v[0:1]\n";
  EXPECT_THAT(problemOf("gfx90a", shift), needs("its amount in another register"));
  EXPECT_EQ(problemOf("gfx90a", shift + "v_mov_b32 v8, 0"), "");
  EXPECT_EQ(problemOf("gfx942", shift), "");
}

TEST(DualIssue, ALateHalfMustNotReadTheResultOfTheOther) {
  EXPECT_THAT(problemOf("gfx1201", "v_dual_add_f32 v0, v2, v1 :: v_dual_add_f32 v1, v2, v0"),
              needs("a result that the other half"));
}

auto assumptionsOf(const char *target, const std::string &body) {
  Snippet s(target, body);
  EXPECT_EQ(s.problem, "");
  return s.run.assumptions;
}

TEST(DisputedRules, AMaskThatIsSelectedByAtOnceIsAssumedToBeForwardedOnGfx942) {
  const std::string compare = "v_cmp_eq_u32 vcc, v0, v1\n",
                    select = "v_cndmask_b32 v0, v0, v1, vcc";
  EXPECT_THAT(assumptionsOf("gfx942", compare + "s_nop 0\n" + select),
              ElementsAre(HasSubstr("v_cndmask")));
  EXPECT_THAT(assumptionsOf("gfx942", compare + "s_nop 1\n" + select), IsEmpty());
  EXPECT_THAT(assumptionsOf("gfx942", compare + "v_addc_co_u32 v0, vcc, v0, v1, vcc"), IsEmpty());
  EXPECT_THAT(assumptionsOf("gfx90a", compare + select), IsEmpty());
}

TEST(DisputedRules, AWaitInAClauseIsAssumedToBeLegalBeforeGfx12) {
  auto around = [](const char *target, const std::string &inner) {
    return assumptionsOf(target, "s_clause 2\ns_load_b32 s4, s[8:9], 0\n" + inner +
                                     "\ns_load_b32 s5, s[8:9], 0\ns_waitcnt 0");
  };
  EXPECT_THAT(around("gfx1100", "s_waitcnt 0"), ElementsAre(HasSubstr("in a clause")));
  EXPECT_THAT(around("gfx1100", "s_nop 0"), IsEmpty());
  EXPECT_THAT(around("gfx1201", "s_wait_kmcnt 0"), IsEmpty());
  EXPECT_THAT(around("gfx1201", "s_delay_alu 0"), ElementsAre(HasSubstr("in a clause")));
}

TEST(DisputedRules, AStoreOfSystemScopeIsAssumedToStayInOrderOnGfx12) {
  auto after = [](const std::string &wait) {
    Execution execution("gfx1201",
                        kernelOf("v_mov_b32 v1, 0\nglobal_store_b32 v1, v0, s[4:5]\n" + wait +
                                 "\nglobal_store_b32 v1, v1, s[4:5] scope:SCOPE_SYS"),
                        kernelTaking(), BlockSize{1});
    EXPECT_EQ(execution.problem, "");
    return execution.run.assumptions;
  };
  EXPECT_THAT(after(""), ElementsAre(HasSubstr("system scope")));
  EXPECT_THAT(after("s_wait_storecnt 0"), IsEmpty());
}

TEST(DisputedRules, AnAccessToBufferScratchIsAssumedToStraddleWords) {
  const std::string store = "buffer_store_short v0, off, s[0:3], s32 offset:";
  EXPECT_THAT(assumptionsOf("gfx900", store + "3"), ElementsAre(HasSubstr("straddle")));
  EXPECT_THAT(assumptionsOf("gfx900", store + "2"), IsEmpty());
}

TEST(DisputedRules, BecomeAssumptions) {
  EXPECT_THAT(assumptionsOf("gfx1201", "v_dual_mov_b32 v0, 0 :: v_dual_and_b32 v1, 1, v0"),
              ElementsAre(HasSubstr("dual issue")));
  EXPECT_THAT(assumptionsOf("gfx1201", "v_dual_mov_b32 v0, v1 :: v_dual_and_b32 v1, 1, v2"),
              IsEmpty());
  EXPECT_THAT(assumptionsOf("gfx1030:wave64", "v_add_co_u32 v0, s[4:5], s4, v0"),
              ElementsAre(HasSubstr("all 64 lanes")));
  EXPECT_THAT(assumptionsOf("gfx1030:wave64", "v_add_co_u32 v0, s[4:5], s5, v0"), IsEmpty());
}

TEST(Unmodelled, ModesAndOperandsAreUndecided) {
  for (const char *body :
       {"s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2",
        "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 8, 2), 0", "s_mov_b32 ttmp3, 0",
        "s_wait_alu depctr_other(0)", "s_clause 0", "v_dot2_f32_f16 v0, v0, v1, v2 clamp"})
    EXPECT_THAT(problemOf("gfx1201", body), StartsWith("undecided")) << body;
  EXPECT_THAT(problemOf("gfx900", "s_set_gpr_idx_on 1, gpr_idx(SRC0)\nv_readlane_b32 s4, v0, 0"),
              StartsWith("undecided"));
}

TEST(Unmodelled, WhatOnlyTheManualsForbidIsUndecided) {
  struct Row {
    const char *target, *forbidden, *allowed;
  };
  const Row rows[] = {
      {"gfx1201", "s_sleep 0x8001", "s_sleep 1"},
      {"gfx1030", "s_inst_prefetch 0", "s_inst_prefetch 1"},
      {"gfx1100", "s_set_inst_prefetch_distance 4", "s_set_inst_prefetch_distance 3"},
      {"gfx1100", "v_cmp_eq_u32 exec_lo, v0, v0", "v_cmpx_eq_u32 v0, v0"},
      {"gfx1201", "v_readlane_b32 exec_lo, v0, 0", "v_readlane_b32 vcc_lo, v0, 0"},
      {"gfx900", "buffer_store_dwordx2 v[0:1], off, s[0:3], s32",
       "buffer_store_dword v0, off, s[0:3], s32"}};
  for (const Row &row : rows) {
    EXPECT_THAT(problemOf(row.target, row.forbidden), StartsWith("undecided")) << row.forbidden;
    EXPECT_EQ(problemOf(row.target, row.allowed), "");
  }
}

TEST(CallingLanes, MatterOnlyToCodeThatLooksAtOtherLanes) {
  auto matter = [](const std::string &body) {
    return Snippet("gfx1030", body).run.dependsOn(Circumstance::CallingLanes);
  };
  const std::string compare = "v_cmp_eq_u32 s4, v0, v1\n";
  EXPECT_FALSE(matter(compare + "v_cndmask_b32 v0, v0, v1, s4"));
  EXPECT_FALSE(matter(compare + "s_mov_b32 s4, 1\nv_mov_b32 v0, s4"));
  EXPECT_FALSE(matter(compare + "s_load_dword s4, s[8:9], 0\ns_waitcnt 0\nv_mov_b32 v0, s4"));
  for (const std::string &body :
       {compare + "v_mov_b32 v0, s4", compare + "s_bcnt1_i32_b32 s5, s4", dpp,
        std::string("s_mov_b32 s4, exec_lo"), std::string("v_readfirstlane_b32 s4, v0"),
        std::string("s_cbranch_execz .L\n.L:")})
    EXPECT_TRUE(matter(body)) << body;
}

} // namespace
} // namespace lanecheck
