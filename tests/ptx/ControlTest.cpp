#include "tests/ptx/Snippet.h"

namespace lanecheck::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::StartsWith;

using PtxControl = Snippet;
using PtxCall = Snippet;
using PtxConvention = Snippet;

TEST_F(PtxControl, ABranchOnDataMergesIntoOneSelect) {
  run("setp.lt.u32 %p0, %x, 9; @%p0 bra small; add.s32 %r0, %x, 1; mov.b32 %out, %r0; bra end;"
      "small: mov.b32 %out, 7; end:");
  EXPECT_EQ(out(), terms.select(terms.binary(Op::ULt, x(), number(9)), number(7),
                                terms.add(x(), number(1))));
}

TEST_F(PtxControl, ARegisterWrittenOnOnlyOnePathIsUndefinedOnTheOther) {
  run("setp.lt.u32 %p0, %x, 9; @%p0 mov.b32 %out, 7;");
  ASSERT_EQ(out().op(), Op::Select);
  EXPECT_EQ(terms.variableOf(out().operand(2)).label, "%out before its first write");
}

TEST_F(PtxControl, LanesReconvergeWhenTheJoinComesFirstInTheText) {
  EXPECT_THAT(valuesOf("setp.lt.u32 %p0, %t, 4; @%p0 bra aside;"
                       "join: activemask.b32 %out; bra end; aside: bra join; end:"),
              Each(~0U));
}

TEST_F(PtxControl, LanesReconvergeWhenALoopsExitComesFirstInTheText) {
  EXPECT_THAT(valuesOf("mov.b32 %r0, %t; head: setp.ne.u32 %p0, %r0, 0; @%p0 bra body;"
                       "activemask.b32 %out; bra end; body: sub.s32 %r0, %r0, 1; bra head; end:"),
              Each(~0U));
}

TEST_F(PtxControl, EachLaneLeavesALoopInItsOwnTime) {
  EXPECT_EQ(valuesOf("mov.b32 %out, 0; mov.b32 %r0, 0; again: add.s32 %out, %out, %r0;"
                     "add.s32 %r0, %r0, 1; setp.le.u32 %p0, %r0, %t; @%p0 bra again;"),
            each([](unsigned lane) { return lane * (lane + 1) / 2; }));
}

TEST_F(PtxControl, ACountedLoopInsideABranchOnDataStaysSymbolic) {
  run("mov.b32 %out, 0; setp.lt.s32 %p1, %x, 0; @%p1 bra end;"
      "again: add.s32 %out, %out, 1; setp.lt.u32 %p0, %out, 200; @%p0 bra again; end:");
  EXPECT_EQ(out(), terms.select(terms.bit(x(), 31), number(0), number(200)));
}

TEST_F(PtxControl, ALoopOnDataNeedsConcreteInputs) {
  EXPECT_THAT(stopOf("again: shr.u32 %x, %x, 0; add.s32 %x, %x, 3; setp.ne.u32 %p0, %x, 0;"
                     "@%p0 bra again;"),
              StartsWith("concrete: the loop at line 1"));
}

TEST_F(PtxControl, AnEndlessLoopIsAFault) {
  EXPECT_THAT(stopOf("again: bra again;", {.threads = 1}),
              StartsWith("fault: wave 0 never leaves"));
}

TEST_F(PtxControl, ALongLoopThatAnotherWarpEndsIsNoFault) {
  // Only the first warp runs the inner loop, and only the second counts the outer one.
  EXPECT_EQ(stopOf("setp.ge.u32 %p0, %t, 32; mov.b32 %r0, 0;"
                   "outer: mov.b32 %r1, 0; @%p0 bra vote;"
                   "inner: add.s32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 100; @%p1 bra inner;"
                   "vote: @%p0 add.s32 %r0, %r0, 1; setp.lt.u32 %p2, %r0, 20;"
                   "bar.red.and.pred %p3, 0, %p2; @%p3 bra outer;",
                   {.threads = 64}),
            "finished");
}

TEST_F(PtxControl, AnIndexedBranchSendsEachLaneToItsTarget) {
  std::string targets = "list: .branchtargets even, odd; brx.idx %r0, list;"
                        "even: mov.b32 %out, 10; bra end; odd: mov.b32 %out, 11; end:";
  EXPECT_EQ(valuesOf("and.b32 %r0, %t, 1;" + targets),
            each([](unsigned lane) { return 10 + lane % 2; }));
  EXPECT_THAT(stopOf("mov.b32 %r0, %t;" + targets), StartsWith("fault: thread 2 branches past"));
}

TEST_F(PtxControl, ATrapIsAFaultOnlyIfItIsSureToHappen) {
  EXPECT_THAT(stopOf("trap;"), StartsWith("fault: thread 0 traps"));
  EXPECT_THAT(stopOf("setp.eq.u32 %p0, %x, 3; @%p0 trap;"), StartsWith("concrete:"));
}

TEST_F(PtxControl, WhatIsNotModelledIsNamedButOnlyWhenItRuns) {
  EXPECT_EQ(stopOf("\n\ntex.1d.v4.s32.s32 {%r0, %r1, %r2, %r3}, [image, {%t}];"),
            "undecided: the instruction 'tex.1d.v4.s32.s32' at line 3 is not modelled");
  EXPECT_THAT(stopOf("add.oob.f32 %out, %x, %x;"), HasSubstr("'add.oob.f32'"));
  EXPECT_THAT(stopOf("add.s32 %out, %x, %x, %x;"), StartsWith("undecided: an extra operand"));
  EXPECT_THAT(stopOf("mov.u64 %d0, f;"), StartsWith("undecided: the operand 'f'"));
  EXPECT_EQ(stopOf("bra end; brkpt; end:"), "finished");
}

TEST_F(PtxControl, AClockIsUnknown) {
  run("mov.u32 %out, %clock;");
  EXPECT_TRUE(out().contains(VariableKind::Unknown));
}

std::string callOf(const std::string &callee, const std::string &argument) {
  return "{ .param .b32 in; .param .b32 back; st.param.b32 [in], " + argument +
         "; call.uni (back), " + callee + ", (in); ld.param.b32 %out, [back]; }";
}

TEST_F(PtxCall, EachCallHasItsOwnRegistersAndMayReturnEarly) {
  std::string halveEven = ".func (.param .b32 r) g(.param .b32 a) { .reg .b32 %t, %u; .reg .pred p;"
                          "ld.param.b32 %t, [a]; st.param.b32 [r], %t; and.b32 %u, %t, 1;"
                          "setp.ne.u32 p, %u, 0; @p ret; shr.u32 %t, %t, 1;"
                          "st.param.b32 [r], %t; ret; }";
  EXPECT_EQ(valuesOf(callOf("g", "%t") + callOf("g", "%out"), {.module = halveEven}),
            each([](unsigned lane) { return lane % 2   ? lane
                                            : lane % 4 ? lane / 2
                                                       : lane / 4; }));
}

TEST_F(PtxCall, TakingAParametersAddressMovesItToLocalMemoryForThatCall) {
  std::string addOne = ".func (.param .b32 r) g(.param .b32 a) { .reg .b32 v; .reg .b64 p;"
                       "mov.b64 p, a; ld.local.b32 v, [p]; add.s32 v, v, 1; st.local.b32 [p], v;"
                       "mov.b64 p, a; ld.local.b32 v, [p]; st.param.b32 [r], v; }";
  EXPECT_EQ(valuesOf("mov.b32 %out, %t; mov.b32 %r0, 0; again: add.s32 %out, %out, 10;" +
                         callOf("g", "%out") +
                         "add.s32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 2; @%p0 bra again;",
                     {.module = addOne}),
            each([](unsigned lane) { return lane + 22; }));
}

TEST_F(PtxCall, RecursionAndExternalFunctionsAreUndecided) {
  EXPECT_THAT(stopOf(callOf("f", "%t")), StartsWith("undecided: the callee 'f'"));
  EXPECT_THAT(stopOf(callOf("__nv_erff", "%t")), StartsWith("undecided: the callee '__nv_erff'"));
}

TEST_F(PtxCall, SimpleLibdeviceFunctionsAreBuiltIn) {
  EXPECT_EQ(valueOf(callOf("__nv_fabsf", "0fBF800000")), 0x3f800000U);
}

TEST_F(PtxConvention, TheUpperBitsOfANarrowArgumentAreArbitraryUnlessExtended) {
  signature.parameters[0].element = ScalarType::integer(8);
  run("mov.b32 %out, %x;");
  EXPECT_EQ(terms.trunc(out(), 8), x());
  EXPECT_TRUE(terms.bit(out(), 8).contains(VariableKind::Undefined));

  signature.parameters[0].extension = Parameter::Extension::Sign;
  run("mov.b32 %out, %x;");
  EXPECT_EQ(out(), terms.sext(x(), 32));
}

TEST_F(PtxConvention, VectorElementsAreWidenedToAPowerOfTwoOfBytes) {
  signature.parameters = {{"v", ScalarType::integer(24), 3, /*isVector=*/true}};
  signature.results = {{"r", ScalarType::integer(24)}};
  runModule(".func (.param .b32 r) f(.param .align 16 .b8 v[16]) { .reg .b32 %r<4>;"
            "ld.param.v4.b32 {%r0, %r1, %r2, %r3}, [v]; st.param.b32 [r], %r2; ret; }");
  EXPECT_EQ(out(4), launch->argument(0, 4, 2));
}

TEST_F(PtxConvention, ResultsAreLaidOutAsAStruct) {
  signature.parameters = {};
  signature.results = {{"a", ScalarType::integer(8)},
                       {"b", ScalarType::integer(16), 2, /*isVector=*/true}};
  runModule(".func (.param .align 4 .b8 r[8]) f() { st.param.b8 [r], 1;"
            "st.param.b32 [r+4], 0x00030002; ret; }");
  EXPECT_EQ(out(0, 0), terms.constant(8, 1));
  EXPECT_EQ(out(0, 1), terms.constant(16, 2));
  EXPECT_EQ(out(0, 2), terms.constant(16, 3));
}

TEST_F(PtxConvention, AFunctionsFirstLaunchGetsTheBytesOfABitVectorPastItsDeclaredSize) {
  signature.parameters = {{"v", ScalarType::integer(1), 5, /*isVector=*/true}};
  signature.results = {{"r", ScalarType::integer(1)}};
  std::string rest = "f(.param .b8 v[1]) { .reg .b32 %r; ld.param.b8 %r, [v+4];";
  runModule(".func (.param .b32 r) " + rest + "st.param.b32 [r], %r; }");
  EXPECT_EQ(out(), launch->argument(0, 0, 4));

  signature.isKernel = true;
  signature.results = {};
  EXPECT_THAT([&] { runModule(".entry " + rest + "}"); },
              testing::ThrowsMessage<Stop>(HasSubstr("'v' past its 1 bytes")));
}

TEST_F(PtxConvention, AKernelCannotBeLaunchedPastItsBounds) {
  signature = {"f", /*isKernel=*/true};
  EXPECT_NO_THROW(runModule(".entry f() .maxntid 16, 2, 1 { ret; }"));
  EXPECT_THROW(runModule(".entry f() .maxntid 16 { ret; }"), Stop);
}

TEST_F(PtxConvention, AResultOrArgumentMustFitItsDeclaration) {
  auto copyThrough = [&](const std::string &result, const std::string &argument) {
    runModule(".func (.param " + result + " r) f(.param " + argument +
              " a) { .reg .b32 %v; ld.param.b32 %v, [a]; st.param.b32 [r], %v; ret; }");
  };
  EXPECT_NO_THROW(copyThrough(".b32", ".b32"));
  EXPECT_THAT([&] { copyThrough(".b16", ".b32"); },
              testing::ThrowsMessage<Stop>(HasSubstr("'r' past its 2 bytes")));
  EXPECT_THAT([&] { copyThrough(".b32", ".b16"); },
              testing::ThrowsMessage<Stop>(HasSubstr("'a' past its 2 bytes")));
}

TEST_F(PtxConvention, AFunctionMustReturnRatherThanExit) {
  EXPECT_THAT(stopOf("st.param.b32 [result], %x; exit;"),
              HasSubstr("fault: thread 0 exits instead of returning"));
}

TEST_F(PtxControl, AUniformBranchMustNotDiverge) {
  auto branchIfBelow = [&](const std::string &operands) {
    return stopOf("setp.lt.u32 %p0, " + operands + "; @%p0 bra.uni over; mov.b32 %out, 1; over:");
  };
  EXPECT_EQ(branchIfBelow("%t, 32"), "finished");
  EXPECT_THAT(branchIfBelow("%t, 5"), HasSubstr("fault: thread 5 diverges at a uniform jump"));
  EXPECT_THAT(branchIfBelow("%x, 5"), HasSubstr("concrete: "));
}

} // namespace
} // namespace lanecheck::test
