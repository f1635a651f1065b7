#include "harness/toolchain/Diagnosis.h"
#include "tests/toolchain/Lower.h"

#include "llvm/Support/Program.h"

using namespace lanecheck;
using namespace llvm;
using namespace testing;
using enum Lowering::Status;

static std::string product(const std::string &name) {
  return "define i32 @" + name + "(i32 %a, i32 %b) {\n  %r = mul i32 %a, %b\n  ret i32 %r\n}\n";
}

static std::string withBody(const std::string &name, const std::string &body) {
  return "define void @" + name + "(i32 %a) {\n  " + body + "\n  ret void\n}\n";
}

static std::string unselectable(const std::string &name) {
  return withBody(name, "%r = call {i32, i32} @llvm.amdgcn.permlane16.swap(i32 %a, i32 %a, i1 0, "
                        "i1 0)\n  store {i32, i32} %r, ptr addrspace(3) null");
}

static const ToolchainOptions faulty = {.hangSeconds = 1, .passPlugins = {FAULTY_PLUGIN}};

TEST(Failures, EachKindIsPinnedToItsFunctionAndPassAndTheRestAreLowered) {
  std::string source;
  for (const char *name : {"a", "segfault", "b", "fatal", "use_itself", "spin", "c"})
    source += product(name);
  std::vector<Lowering> lowerings = lower(requestFor(source, "sm_90"), faulty);
  ASSERT_THAT(statusesOf(lowerings),
              ElementsAre(Lowered, Crash, Lowered, Crash, Invalid, Hang, Lowered));
  EXPECT_THAT(lowerings[1].message, StartsWith("Segmentation fault in "));
  EXPECT_EQ(lowerings[3].message, "planted fatal error");
  EXPECT_THAT(lowerings[4].message, HasSubstr("reference their own value"));
  for (unsigned index : {1, 3, 5}) {
    EXPECT_EQ(lastStepOf(lowerings[index]).kind, StageKind::MiddleEnd);
    EXPECT_EQ(lastStepOf(lowerings[index]).pass, "plant-faults");
  }
  EXPECT_THAT(*lowerings[6].assembly, AllOf(HasSubstr(" c("), Not(HasSubstr("spin"))));
}

TEST(Failures, AFaultThatNeedsSeveralFunctionsIsStillReported) {
  std::string source = product("a") + product("in_company");
  std::vector<Lowering> lowerings = lower(requestFor(source, "sm_90"), faulty);
  ASSERT_THAT(statusesOf(lowerings), ElementsAre(Lowered, Crash));
  EXPECT_THAT(lowerings[1].message, HasSubstr("only when compiled with other functions"));
}

TEST(Failures, StagesBeforeASignalSurviveIt) {
  std::string source = product("segfault");
  LoweringRequest request = requestFor(source, "sm_90");
  request.keepStages = true;
  EXPECT_THAT(lower(request, faulty)[0].stages,
              ElementsAre(Field(&Stage::kind, StageKind::Source)));
}

TEST(Failures, ThePassThatBreaksTheIrIsNamedWhenPassesAreKept) {
  std::string source = product("use_itself");
  LoweringRequest request = requestFor(source, "sm_90");
  request.keepStages = request.keepPasses = true;
  Lowering lowering = lower(request, faulty)[0];
  EXPECT_EQ(lowering.status, Invalid);
  EXPECT_EQ(lastStepOf(lowering).pass, "plant-faults");
}

TEST(Failures, ManyBackEndDeathsInABatchLeaveTheOthersUnchanged) {
  std::string source;
  for (unsigned index = 0; index < 90; ++index)
    source += index % 3 ? product("f" + utostr(index)) : unselectable("f" + utostr(index));
  for (auto [index, lowering] : enumerate(lower(requestFor(source, "gfx900")))) {
    ASSERT_EQ(lowering.status, index % 3 ? Lowered : Crash) << index;
    if (index % 3)
      EXPECT_THAT(*lowering.assembly,
                  ContainsRegex("f" + utostr(index) + ":\n[^\n]*\n\tv_mul_lo_u32 v0"));
    else
      EXPECT_EQ(lowering.message, "Cannot select: intrinsic %llvm.amdgcn.permlane16.swap");
  }
}

TEST(Failures, AnLlcsFailuresArePinnedToo) {
  std::string source = product("a") + unselectable("b") +
                       withBody("c", "%p = alloca i32, i32 %a\n  store volatile i32 0, ptr %p") +
                       product("d");
  for (const char *llc : {"", LLVM_TOOLS "/llc"}) {
    std::vector<Lowering> lowerings = lower(requestFor(source, "gfx900"), {.llc = llc});
    ASSERT_THAT(statusesOf(lowerings), ElementsAre(Lowered, Crash, Declined, Lowered));
    EXPECT_THAT(lastStepOf(lowerings[1]).pass, HasSubstr("Instruction Selection"));
  }
}

TEST(Failures, AnUnsupportedFeatureIsDeclined) {
  std::string source =
      product("a") + withBody("b", "%p = call ptr addrspace(4) @llvm.amdgcn.implicit.buffer.ptr()\n"
                                   "  store ptr addrspace(4) %p, ptr addrspace(3) null");
  for (const char *llc : {"", LLVM_TOOLS "/llc"}) {
    std::vector<Lowering> lowerings = lower(requestFor(source, "gfx900"), {.llc = llc});
    ASSERT_THAT(statusesOf(lowerings), ElementsAre(Lowered, Declined)) << lowerings[1].message;
    EXPECT_THAT(lowerings[1].message, HasSubstr("hsa"));
  }
}

TEST(Failures, ARefusalFindsItsFunctionHoweverLongItsName) {
  std::string source =
      product("a") + withBody(std::string(2000, 'b'), "call i32 @llvm.nvvm.read.ptx.sreg.tid.x()");
  EXPECT_THAT(statusesOf(lower(requestFor(source, "gfx900"))), ElementsAre(Lowered, Declined));
}

TEST(Failures, MlirThatAConversionRefusesOrBreaksIsPinned) {
  std::string source = gpuModule(kernel("a", "gpu.subgroup_reduce add %v uniform", "i32") +
                                 kernel("b", "gpu.subgroup_reduce mul %v uniform", "i32") +
                                 kernel("c", "gpu.all_reduce add %v uniform {}", "f16") +
                                 kernel("d", "gpu.subgroup_reduce or %v uniform", "i32"));
  std::vector<Lowering> lowerings = lower(requestFor(source, "sm_90", Strategy::Redux));
  ASSERT_THAT(statusesOf(lowerings), ElementsAre(Lowered, Declined, Invalid, Lowered));
  EXPECT_THAT(lowerings[1].message, HasSubstr("failed to legalize"));
  EXPECT_EQ(lastStepOf(lowerings[2]).pass, "convert-gpu-to-nvvm");
}

TEST(Failures, AFunctionThatThisReleaseCannotReadIsDeclinedAlone) {
  std::string ir = product("a") + withBody("b", "call void @llvm.from.the.future()") + product("c");
  std::string mlir = gpuModule(kernel("a", "gpu.all_reduce add %v uniform {}", "i32") +
                               kernel("b", "gpu.all_reduce future %v uniform {}", "i32") +
                               kernel("c", "gpu.all_reduce mul %v uniform {}", "i32"));
  for (const std::string &source : {ir, mlir})
    EXPECT_THAT(statusesOf(lower(requestFor(source, "sm_90"))),
                ElementsAre(Lowered, Declined, Lowered));
  EXPECT_THAT(statusesOf(lower(requestFor("future\n" + ir, "sm_90"))), Each(Declined));
}

TEST(Failures, WhatPtxasRejectsIsInvalidEachTime) {
  if (!sys::findProgramByName("ptxas"))
    GTEST_SKIP() << "ptxas is not on the PATH";
  std::string source =
      product("a") + withBody("b", R"(call void asm sideeffect "add.s32 $0;", "r"(i32 %a))") +
      withBody("c", R"(call void asm sideeffect "what is this;", ""())") + product("d") +
      withBody("e", R"(call void asm sideeffect "add.s32 $0;", "r"(i32 %a))");
  Toolchain toolchain({.ptxas = ToolchainOptions::Ptxas::NewForms});
  for (const char *target : {"sm_60", "sm_90", "sm_90"})
    EXPECT_THAT(statusesOf(cantFail(toolchain.lower(requestFor(source, target)))),
                ElementsAre(Lowered, Invalid, Invalid, Lowered, Invalid));
}

TEST(Failures, WhatLlvmsAssemblerRejectsIsInvalidEachTime) {
  // Without the integrated assembler, inline assembly is printed unread.
  std::string source =
      product("a") + withBody("b", R"(call void asm sideeffect "v_add_f32 s0, v0, v0", ""())");
  Toolchain toolchain({.backendFlags = {"-no-integrated-as"}});
  for (unsigned round = 0; round < 2; ++round) {
    std::vector<Lowering> lowerings = cantFail(toolchain.lower(requestFor(source, "gfx900")));
    ASSERT_THAT(statusesOf(lowerings), ElementsAre(Lowered, Invalid)) << lowerings[1].message;
    EXPECT_THAT(lowerings[1].message, HasSubstr("v_add_f32"));
  }
}

TEST(Diagnosis, MessagesLoseWhatDiffersBetweenCasesOfOneFault) {
  auto messageOf = [](const char *message) {
    protocol::Failure failure = {.message = message};
    diagnose(failure);
    return failure.message;
  };
  EXPECT_EQ(messageOf("Cannot select: 0x55d0c1a2b3c0: f16 = fmaximum # D:1 0x55d0c1a2b000, "
                      "0x55d0c1a2b070:1\n  more\nIn function: f"),
            messageOf("Cannot select: t9: f16 = fmaximum t2, t4"));
  EXPECT_EQ(messageOf("unable to legalize instruction: %12:_(s7) = G_X %3:_ (in function: f)"),
            "unable to legalize instruction: %:_(s7) = G_X %:_");
}

TEST(Diagnosis, IrThatTheBackEndBreaksIsInvalid) {
  protocol::Failure failure = {.message = "Broken function found, compilation aborted!",
                               .log = "Invalid bitcast\n  %b = bitcast <1 x i24> %a to i32\n"
                                      "Running pass 'Module Verifier' on function '@f'\n"};
  diagnose(failure);
  EXPECT_EQ(failure.fault, protocol::Fault::Invalid);
  EXPECT_EQ(failure.message, "Invalid bitcast");
}

TEST(Diagnosis, ABreachIsTheFirstComplaintWithItsOpcodeAndPass) {
  std::string complaints = "*** Bad machine code: Illegal register. ***\n"
                           "- instruction: %3:vgpr_32 = V_ADD_U32_e64 %1, %2\n"
                           "*** Bad machine code: Another rule ***\n"
                           "- instruction: S_NOP 0\n";
  std::optional<Breach> breach = breachIn("# After Legalizer\n" + complaints);
  EXPECT_THAT(breach,
              testing::Optional(testing::FieldsAre("Illegal register (V_ADD_U32)", "Legalizer")));
  EXPECT_FALSE(breachIn(complaints));
}

TEST(Diagnosis, AnUndefinedRegisterIsNamedInPlaceOfItsReader) {
  std::optional<Breach> breach =
      breachIn("# After Instruction Selection\n"
               "*** Bad machine code: Using an undefined physical register ***\n"
               "- instruction: %2:sreg_32 = S_CSELECT_B32 %0, %1, implicit $scc\n"
               "- operand 3:   implicit $scc\n");
  EXPECT_EQ(breach.value_or(Breach()).rule, "Using an undefined physical register ($scc)");
}

TEST(Diagnosis, TheMachineVerifiersComplaintIsInvalid) {
  protocol::Failure failure = {.message = "Found 1 machine code errors.",
                               .log = "*** Bad machine code: Illegal register ***\n"
                                      "Running pass 'Verify' on function '@f'\n"};
  diagnose(failure);
  EXPECT_EQ(failure.fault, protocol::Fault::Invalid);
  EXPECT_EQ(failure.message, "bad machine code: Illegal register");
  EXPECT_EQ(failure.function, "f");
}
