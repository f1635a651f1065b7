#include "generators/Random.h"
#include "oracles/terms/Evaluator.h"
#include "tests/amdgcn/Snippet.h"

namespace lanecheck {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(Divergence, EachLaneGetsASelectOnItsOwnCondition) {
  Snippet s("gfx942", R"(
    v_cmp_lt_u32_e32 vcc, v0, v1
    s_and_saveexec_b64 s[4:5], vcc
    s_xor_b64 s[4:5], exec, s[4:5]
    s_cbranch_execz .Lelse
    v_add_u32_e32 v3, v0, v1
    v_add_u32_e32 v3, v3, v2
  .Lelse:
    s_andn2_saveexec_b64 s[4:5], s[4:5]
    s_cbranch_execz .Lend
    v_mul_lo_u32 v3, v0, v1
  .Lend:
    s_or_b64 exec, exec, s[4:5]
    v_mov_b32_e32 v0, v3)");
  for (unsigned lane : {0, 63}) {
    Term a = s.a(lane), b = s.b(lane);
    EXPECT_EQ(s.result(lane),
              s.terms.select(s.terms.binary(Op::ULt, a, b),
                             s.terms.add(s.terms.add(a, b), s.c(lane)), s.terms.mul(a, b)));
  }
}

TEST(Divergence, NestedRegionsRestoreEveryLane) {
  Snippet s("gfx1100", R"(
    s_mov_b32 s0, exec_lo
    v_cmpx_lt_u32_e32 v0, v1
    s_cbranch_execz .Louter
    s_mov_b32 s1, exec_lo
    v_cmpx_lt_u32_e32 v1, v2
    s_cbranch_execz .Linner
    v_mov_b32_e32 v0, 1
  .Linner:
    s_or_b32 exec_lo, exec_lo, s1
  .Louter:
    s_or_b32 exec_lo, exec_lo, s0
    v_mov_b32_e32 v1, exec_lo)");
  Term both = s.terms.bitAnd(s.terms.binary(Op::ULt, s.a(5), s.b(5)),
                             s.terms.binary(Op::ULt, s.b(5), s.c(5)));
  EXPECT_EQ(s.result(5, 0), s.terms.select(both, s.constant(1), s.a(5)));
  EXPECT_EQ(s.result(5, 1), s.constant(0xffffffff));
}

TEST(Divergence, AScalarWriteInASkippedRegionDependsOnAllLanes) {
  const char *body = R"(
    s_mov_b32 s1, 5
    v_cmpx_lt_u32_e32 v0, v1
    s_cbranch_execz .Lend
    s_mov_b32 s1, 6
  .Lend:
    s_mov_b32 exec_lo, -1
    v_mov_b32_e32 v0, s1)";
  EXPECT_EQ(Snippet("gfx1100", body).result().op(), Op::Select);
  EXPECT_EQ(evaluate("gfx1100", body, 1, 0), 5U);
  EXPECT_EQ(evaluate("gfx1100", body, 0, 1), 6U);
}

TEST(Divergence, AUniformBranchOnDataMergesEvenIfItsBlockComesLater) {
  Snippet s("gfx1100", R"(
    v_readlane_b32 s0, v2, 0
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc1 .Lunlikely
  .Ljoin:
    s_barrier
    s_setpc_b64 s[30:31]
  .Lunlikely:
    v_mov_b32_e32 v0, v1
    s_branch .Ljoin)");
  EXPECT_EQ(s.result(3), s.terms.select(s.terms.eq(s.c(0), s.constant(0)), s.b(3), s.a(3)));
}

TEST(Divergence, ALoopOfKnownLengthStaysSymbolicUnderADataCondition) {
  Snippet s("gfx1100", R"(
    v_mov_b32_e32 v3, 3
    v_cmpx_lt_u32_e32 v1, v2
  .Lloop:
    v_add_nc_u32_e32 v0, 1, v0
    v_add_nc_u32_e32 v3, -1, v3
    v_cmpx_ne_u32_e32 0, v3
    s_cbranch_execnz .Lloop)");
  EXPECT_EQ(s.result(), s.terms.select(s.terms.binary(Op::ULt, s.b(), s.c()),
                                       s.terms.add(s.a(), s.constant(3)), s.a()));
}

TEST(Divergence, ALoopOnDataNeedsConcreteInputs) {
  const char *body =
      ".Lloop:\nv_add_nc_u32 v0, 1, v0\nv_cmpx_lt_u32 v0, v1\ns_cbranch_execnz .Lloop";
  EXPECT_EQ(problemOf("gfx1100", body),
            "needs concrete inputs: the loop at line 5 depends on data");
  EXPECT_EQ(evaluate("gfx1100", body, 0, 9), 9U);
}

/// Mask logic, vector and scalar writes, and forward branches of every kind, in no sensible order.
std::string randomProgram(gen::Random &random) {
  auto pick = [&](std::initializer_list<std::string> choices) { return random.oneOf(choices); };
  auto vector = [&] { return pick({"v0", "v1", "v2"}); };
  auto mask = [&] { return pick({"s0", "s1", "vcc_lo", "exec_lo"}); };
  constexpr unsigned length = 20;
  std::string text =
      "s_mov_b32 s0, 6\ns_mov_b32 s1, 0\ns_mov_b32 vcc_lo, 3\ns_and_b32 exec_lo, 15, 15\n";
  for (unsigned line = 0; line < length; ++line) {
    std::string label = ".L" + std::to_string(line + random.below(length - line));
    text +=
        pick({"v_cmp_lt_u32 " + mask() + ", " + vector() + ", " + vector(),
              "v_cmpx_le_u32 " + vector() + ", " + vector(),
              pick({"s_and_b32 ", "s_or_b32 ", "s_xor_b32 ", "s_and_not1_b32 ", "s_cselect_b32 "}) +
                  mask() + ", " + mask() + ", " + mask(),
              pick({"s_and_saveexec_b32 s0, ", "s_or_saveexec_b32 s1, "}) + mask(),
              "v_add_nc_u32 " + vector() + ", " + pick({"1", "s1", vector()}) + ", " + vector(),
              "v_cndmask_b32 " + vector() + ", 2, " + vector() + ", " + mask(),
              "v_mov_b32_dpp " + vector() + ", " + vector() +
                  pick({" row_shr:1", " row_shl:1 bound_ctrl:1"}),
              "v_readfirstlane_b32 s2, " + vector() + "\nv_mov_b32 " + vector() + ", s2",
              "s_cbranch_" + pick({"execz ", "execnz ", "execz ", "vccz ", "scc1 "}) + label});
    text += "\n.L" + std::to_string(line) + ":\n";
  }
  return text + "s_mov_b32 s2, exec_lo\ns_mov_b32 exec_lo, -1\nv_add3_u32 v1, v1, v2, "
                "s2\nv_add3_u32 v1, v1, s0, s1";
}

TEST(Divergence, MergedPathsAgreeWithConcreteRuns) {
  gen::Random random(/*seed=*/1, /*stream=*/0);
  for (unsigned round = 0; round < 200; ++round) {
    std::string program = randomProgram(random);
    Snippet symbolic("gfx1030", program);
    std::array<Term, 8> results;
    for (unsigned index = 0; index < 8; ++index)
      results[index] = symbolic.result(index / 2, index % 2);
    Evaluator evaluator(results);
    for (unsigned trial = 0; trial < 4; ++trial) {
      llvm::DenseMap<Term, unsigned> values;
      Snippet concrete("gfx1030", program, [&](const Input &input, unsigned) {
        return values[symbolic.argument(0, *input.lane, *input.element)] = random.below(3);
      });
      evaluator.run([&](Term variable) { return values.lookup(variable); });
      for (unsigned index = 0; index < 8; ++index)
        ASSERT_EQ(concrete.result(index / 2, index % 2),
                  concrete.constant(evaluator.valueOfRoot(index)))
            << program;
    }
  }
}

TEST(Control, AnEndlessLoopEndsUndecided) {
  EXPECT_THAT(problemOf("gfx942", ".Lloop:\ns_branch .Lloop"), StartsWith("undecided: no end"));
}

TEST(Control, ATrapIsAFaultOnlyWhereItIsSurelyReached) {
  EXPECT_EQ(problemOf("gfx942", "s_trap 2"), "fault: the code traps at line 2");
  EXPECT_THAT(
      problemOf("gfx942", "v_cmp_eq_u32 vcc, v0, v1\ns_cbranch_vccz .Lend\ns_trap 2\n.Lend:"),
      StartsWith("needs concrete inputs"));
}

TEST(Waits, AResultReadTooEarlyIsARace) {
  Snippet s("gfx942", "ds_swizzle_b32 v3, v1 offset:swizzle(SWAP,1)\nv_mov_b32 v0, v3\ns_waitcnt "
                      "lgkmcnt(0)\nv_mov_b32 v1, v3");
  EXPECT_TRUE(s.result(0, 0).contains(VariableKind::Schedule));
  EXPECT_EQ(s.result(0, 1), s.b(1));
}

TEST(Waits, AWriteBeforeTheLoadArrivesIsARace) {
  Snippet s("gfx942",
            "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1)\nv_mov_b32 v0, 1\ns_waitcnt lgkmcnt(0)");
  EXPECT_TRUE(s.result().contains(VariableKind::Schedule));
}

TEST(Waits, EachLaneOfAFlatLoadWaitsForItsOwnMemory) {
  // Even lanes read global memory, and odd lanes LDS. The later loads must not hide the first.
  auto racingLanes = [](const std::string &wait) {
    Execution e("gfx942", functionOf(R"(
        s_mov_b32 vcc_lo, 0xaaaaaaaa
        s_mov_b32 vcc_hi, 0xaaaaaaaa
        s_mov_b64 s[16:17], src_shared_base
        v_mov_b32 v3, s17
        v_cndmask_b32 v0, v0, v2, vcc
        v_cndmask_b32 v1, v1, v3, vcc
        flat_load_dwordx4 v[4:7], v[0:1]
        flat_load_dwordx4 v[8:11], v[0:1]
        flat_load_dwordx4 v[12:15], v[0:1]
        flat_load_dwordx4 v[16:19], v[0:1]
        flat_load_dwordx4 v[20:23], v[0:1]
        )" + wait + "\nv_mov_b32 v0, v4"),
                {"f", false, {pointer(1, 16), pointer(3, 16)}, {integer(32)}});
    return std::pair(e.result(0).contains(VariableKind::Schedule),
                     e.result(1).contains(VariableKind::Schedule));
  };
  EXPECT_EQ(racingLanes(""), std::pair(true, true));
  EXPECT_EQ(racingLanes("s_waitcnt vmcnt(0)"), std::pair(false, true));
  EXPECT_EQ(racingLanes("s_waitcnt lgkmcnt(0)"), std::pair(true, false));
  EXPECT_EQ(racingLanes("s_waitcnt vmcnt(0) lgkmcnt(0)"), std::pair(false, false));
}

TEST(Waits, ACountCoversAllButTheLatestInOrderResults) {
  for (auto [target, wait] : {std::pair{"gfx942", "s_waitcnt lgkmcnt(1)"},
                              {"gfx1201", "s_wait_dscnt 0x1"},
                              {"gfx1201", "s_wait_loadcnt_dscnt 0x1"}}) {
    Snippet s(target,
              std::string("ds_swizzle_b32 v0, v2 offset:31\nds_swizzle_b32 v1, v2 offset:31\n") +
                  wait);
    EXPECT_EQ(s.result(0, 0), s.c());
    EXPECT_TRUE(s.result(0, 1).contains(VariableKind::Schedule));
  }
}

TEST(Waits, ScalarLoadsReturnInAnyOrder) {
  auto first = [](const std::string &count) {
    return Snippet(
               "gfx942",
               "s_load_dword s0, s[8:9], 0x0\ns_load_dword s1, s[8:9], 0x4\ns_waitcnt lgkmcnt(" +
                   count + ")\nv_mov_b32 v0, s0")
        .result()
        .isConstant();
  };
  EXPECT_FALSE(first("1"));
  EXPECT_TRUE(first("0"));
}

TEST(Waits, StoresCountWithLoadsOnGfx9Only) {
  const char *body = "scratch_store_dword off, v1, s32\nscratch_load_dword v0, off, s32\n"
                     "scratch_store_dword off, v2, s32 offset:4\ns_waitcnt vmcnt(1)";
  EXPECT_FALSE(Snippet("gfx942", body).result().contains(VariableKind::Schedule));
  EXPECT_TRUE(Snippet("gfx1100", body).result().contains(VariableKind::Schedule));
}

TEST(Waits, ALoadOfOneHalfLeavesTheOtherReadable) {
  Snippet s("gfx1100", "scratch_load_d16_hi_b16 v2, off, s32\nv_mov_b16 v0.l, v2.l");
  EXPECT_EQ(s.low(s.result()), s.low(s.c()));
}

TEST(Parser, WhatIsNotModelledMattersOnlyWhenItRuns) {
  EXPECT_EQ(problemOf("gfx942", "s_branch .Lend\nv_sin_f32 v0, v0\n.Lend:"), "");
  EXPECT_EQ(problemOf("gfx942", "v_sin_f32_e32 v0, v0"),
            "undecided: `v_sin_f32_e32` at line 2 is not modelled");
  EXPECT_EQ(problemOf("gfx942", ".long 0xbf800000"),
            "undecided: `.long` at line 2 is not modelled");
  EXPECT_THAT(problemOf("gfx942", "v_and_b32 v0, v0, v1 clamp"),
              HasSubstr("`clamp` of `v_and_b32`"));
  EXPECT_THAT(problemOf("gfx942", "v_and_b32 v0, v[0:1], v1"),
              HasSubstr("`v[0:1]` of `v_and_b32`"));
}

TEST(Parser, MalformedTextIsReportedWithItsPlace) {
  EXPECT_EQ(problemOf("gfx942", "v_mov_b32 v0, v256"), "test.s:2:15: error: no such register");
  EXPECT_EQ(problemOf("gfx942", "v_mov_b32 v0"),
            "test.s:2:1: error: too few operands for v_mov_b32");
  EXPECT_EQ(problemOf("gfx942", "s_branch .Lgone"), "test.s:2:10: error: undefined label .Lgone");
  for (const char *line : {"v_mov_b32 v0, v[1:", "v_mov_b32 v0,, v1", "v_mov_b32 v0, 1x", "%!",
                           "f:", ".amdhsa_kernel f", "v_mov_b32 v0, v1 row_shr:16",
                           "v_mov_b32 v0, v1 quad_perm:[4,0,0,0]"})
    EXPECT_THAT(problemOf("gfx942", line), StartsWith("test.s:2:")) << line;
}

TEST(Parser, AFunctionsTextRunsFromItsLabelToItsSize) {
  std::string text = ".type \"a b\",@function\r\n\"a b\": ; one\r\ns_endpgm\r\n.size \"a b\", "
                     "4\r\ng:\r\ns_nop 0\r\n";
  auto assembly =
      llvm::cantFail(parseAmdgcn({text, "test.s"}, llvm::cantFail(Target::parse("gfx942"))));
  EXPECT_EQ(assembly->textOf("a b"), "\"a b\": ; one\r\ns_endpgm\r\n");
  EXPECT_NE(assembly->find("g"), nullptr);
  EXPECT_EQ(assembly->find("h"), nullptr);
}

} // namespace
} // namespace lanecheck
