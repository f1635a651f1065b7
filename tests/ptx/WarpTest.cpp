#include "tests/ptx/Snippet.h"

namespace lanecheck::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::StartsWith;

using PtxShuffle = Snippet;
using PtxRedux = Snippet;
using PtxVote = Snippet;
using PtxSync = Snippet;

TEST_F(PtxShuffle, ButterflyExchangesInputsBetweenPartners) {
  run("shfl.sync.bfly.b32 %x, %x, 5, 31, -1; mov.b32 %out, %x;");
  for (unsigned lane = 0; lane < 32; ++lane)
    EXPECT_EQ(out(lane), x(lane ^ 5));
}

TEST_F(PtxShuffle, ALaneWhoseSourceLeavesItsSegmentKeepsItsOwnValue) {
  EXPECT_EQ(valuesOf("shfl.sync.down.b32 %out, %t, 3, 0x181f, -1;"),
            each([](unsigned lane) { return lane % 8 < 5 ? lane + 3 : lane; }));
  EXPECT_EQ(valuesOf("shfl.sync.up.b32 %r0|%p0, %t, 3, 0x1800, -1; selp.b32 %out, %r0, 99, %p0;"),
            each([](unsigned lane) { return lane % 8 >= 3 ? lane - 3 : 99; }));
}

TEST_F(PtxShuffle, AnIndexWrapsWithinItsSegment) {
  EXPECT_EQ(valuesOf("shfl.sync.idx.b32 %out, %t, 42, 0x181f, -1;"),
            each([](unsigned lane) { return lane / 8 * 8 + 2; }));
}

TEST_F(PtxShuffle, ALaneThatAPartialWarpLacksIsUndefined) {
  run("shfl.sync.bfly.b32 %out, %x, 16, 31, -1;", {.threads = 24});
  EXPECT_EQ(out(7), x(23));
  EXPECT_TRUE(out(8).contains(VariableKind::Undefined));
}

TEST_F(PtxShuffle, ALaneOfAnotherMemberMaskIsUndefined) {
  run("setp.lt.u32 %p0, %t, 16; selp.b32 %r0, 0xffff, 0xffff0000, %p0;"
      "shfl.sync.idx.b32 %out, %x, 0, 31, %r0;");
  EXPECT_EQ(out(15), x(0));
  EXPECT_TRUE(out(16).contains(VariableKind::Undefined));
}

TEST_F(PtxShuffle, ALaneNumberFromDataNeedsConcreteInputsOnlyIfItsValuesAreMany) {
  EXPECT_EQ(stopOf("shfl.sync.idx.b32 %out, %t, %x, 31, -1;"), "finished");
  EXPECT_THAT(stopOf("shfl.sync.idx.b32 %out, %t, %x, %x, -1;"), StartsWith("concrete: a lane"));
}

TEST_F(PtxRedux, IsAChainOverTheMembers) {
  run("redux.sync.max.s32 %out, %x, 7;", {.threads = 3});
  EXPECT_EQ(out(1), terms.binary(Op::SMax, terms.binary(Op::SMax, x(0), x(1)), x(2)));
}

TEST_F(PtxRedux, EachMemberMaskReducesByItself) {
  EXPECT_EQ(
      valuesOf("and.b32 %r0, %t, 28; shl.b32 %r0, 15, %r0; redux.sync.add.u32 %out, %t, %r0;"),
      each([](unsigned lane) { return lane / 4 * 16 + 6; }));
}

TEST_F(PtxRedux, FloatsIgnoreNaNUnlessAskedNotTo) {
  std::string values = "setp.eq.u32 %p0, %t, 9; selp.f32 %r0, 0f7FC00000, -1.0, %p0;";
  EXPECT_THAT(valuesOf(values + "redux.sync.min.abs.f32 %out, %r0, -1;"), Each(0x3f800000U));
  EXPECT_TRUE(isNaN(Format::F32, valuesOf(values + "redux.sync.min.NaN.f32 %out, %r0, -1;")[0]));
}

TEST_F(PtxRedux, OverTheActiveMaskOfABranchOnDataStaysSymbolic) {
  run("mov.b32 %out, 0; setp.lt.s32 %p0, %x, 0; @!%p0 bra end;"
      "activemask.b32 %r0; redux.sync.add.s32 %out, %x, %r0; end:",
      {.threads = 2});
  auto ifNegative = [&](unsigned lane, Term value) {
    return terms.select(terms.bit(x(lane), 31), value, number(0));
  };
  EXPECT_EQ(out(1), ifNegative(1, terms.add(ifNegative(0, x(0)), ifNegative(1, x(1)))));
}

TEST_F(PtxVote, CountsOnlyTheLanesThatExist) {
  std::string votes = "setp.lt.u32 %p0, %t, 5;";
  EXPECT_THAT(valuesOf(votes + "vote.sync.ballot.b32 %out, !%p0, -1;", {.threads = 8}),
              Each(0xe0U));
  std::string verdict = "selp.b32 %out, 1, 0, %p1;";
  EXPECT_THAT(valuesOf(votes + "vote.sync.all.pred %p1, %p0, -1;" + verdict, {.threads = 5}),
              Each(1U));
  EXPECT_THAT(valuesOf(votes + "vote.sync.uni.pred %p1, %p0, -1;" + verdict), Each(0U));
  EXPECT_THAT(valuesOf(votes + "vote.any.pred %p1, %p0;" + verdict, {.chip = "sm_60"}), Each(1U));
}

TEST_F(PtxVote, MatchFindsTheLanesWithEqualValues) {
  EXPECT_EQ(valuesOf("and.b32 %r0, %t, 1; match.any.sync.b32 %out, %r0, -1;"),
            each([](unsigned lane) { return 0x55555555U << lane % 2; }));
  EXPECT_THAT(valuesOf("match.all.sync.b32 %out|%p0, 3, -1;", {.threads = 4}), Each(15U));
  EXPECT_THAT(valuesOf("match.all.sync.b32 %out, %t, -1;"), Each(0U));
}

TEST_F(PtxSync, ALaneOutsideItsOwnMaskIsAFault) {
  EXPECT_THAT(stopOf("shfl.sync.idx.b32 %out, %t, 0, 31, 0xffff;"),
              StartsWith("fault: thread 16 is not in its own member mask 0xffff"));
}

TEST_F(PtxSync, LanesMeetAcrossBranchesFromSm70On) {
  std::string body = "setp.lt.u32 %p0, %t, 16; @%p0 bra low;"
                     "shfl.sync.bfly.b32 %out, 200, 16, 31, -1; bra end;"
                     "low: shfl.sync.bfly.b32 %out, 100, 16, 31, -1; end:";
  EXPECT_EQ(valuesOf(body), each([](unsigned lane) { return lane < 16 ? 200 : 100; }));
  EXPECT_THAT(stopOf(body, {.chip = "sm_60"}), StartsWith("fault:"));
}

TEST_F(PtxSync, DoesNotWaitForLanesThatExit) {
  EXPECT_EQ(valuesOf("mov.b32 %out, 0; setp.ge.u32 %p0, %t, 4; @%p0 bra end;"
                     "redux.sync.add.u32 %out, %t, -1; end:"),
            each([](unsigned lane) { return lane < 4 ? 6 : 0; }));
}

TEST_F(PtxSync, WaitingForLanesAtABarrierIsADeadlock) {
  EXPECT_THAT(stopOf("setp.lt.u32 %p0, %t, 4; @%p0 redux.sync.add.u32 %out, %t, -1; bar.sync 0;"),
              HasSubstr("fault: thread 0 waits for lanes of its member mask that never arrive"));
}

TEST_F(PtxSync, AFullMaskUnderABranchOnEachLanesDataNeedsConcreteInputs) {
  EXPECT_THAT(stopOf("setp.lt.s32 %p0, %x, 0; @%p0 redux.sync.add.u32 %out, %t, -1; bar.sync 0;"),
              StartsWith("concrete: which lanes take part"));
}

TEST_F(PtxSync, ABranchOnUniformDataStaysSymbolic) {
  run("shfl.sync.idx.b32 %r0, %x, 0, 31, -1; mov.b32 %out, 1; setp.lt.s32 %p0, %r0, 0;"
      "@!%p0 bra end; redux.sync.add.u32 %out, %t, -1; end:");
  EXPECT_EQ(out(5), terms.select(terms.bit(x(0), 31), number(496), number(1)));
}

TEST_F(PtxSync, ABarrierReducesOverAllWarps) {
  EXPECT_THAT(valuesOf("setp.ge.u32 %p0, %t, 20; bar.red.popc.u32 %out, 0, %p0;", {.threads = 70}),
              Each(50U));
  EXPECT_THAT(valuesOf("setp.eq.u32 %p0, %t, 69; bar.red.and.pred %p1, 0, !%p0;"
                       "selp.b32 %out, 1, 0, %p1;",
                       {.threads = 70}),
              Each(0U));
}

TEST_F(PtxSync, OnlyAnAlignedBarrierMustBeOneInstructionForAWarp) {
  auto inBothBranches = [](const std::string &barrier) {
    return "setp.lt.u32 %p0, %t, 4; @%p0 " + barrier + " 0; @!%p0 " + barrier + " 0;";
  };
  EXPECT_THAT(stopOf(inBothBranches("bar.sync")), HasSubstr("another aligned barrier"));
  EXPECT_EQ(stopOf(inBothBranches("barrier.sync")), "finished");
}

TEST_F(PtxSync, WarpsAtDifferentBarriersNeverMeet) {
  EXPECT_THAT(stopOf("shr.u32 %r0, %t, 5; bar.sync %r0;",
                     {.threads = 64, .inputs = [](auto &&...) { return 0; }}),
              StartsWith("fault: barrier 0 holds some waves"));
}

} // namespace
} // namespace lanecheck::test
