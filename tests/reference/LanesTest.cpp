// The intrinsics of LLVM IR that reach across lanes, and atomics.

#include "tests/reference/Interpreted.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

namespace lanecheck::test {
namespace {

/// Lane n has n + 1 in `%v`.
std::string withLanes(const std::string &body) {
  return formatv("define i32 @f(i32 %v) {{\n {0}\n ret i32 %r\n}", body);
}

Numbers onAmd(const std::string &body, unsigned lanes, const char *target = "gfx942") {
  return Interpreted(withLanes(body), counting({lanes}, target)).resultsOfLanes();
}

Numbers onNvidia(const std::string &body, unsigned lanes) {
  return Interpreted(withLanes(body), counting({lanes})).resultsOfLanes();
}

TEST(Nvvm, AShuffleKeepsItsOwnValuePastItsSegment) {
  auto shuffle = [](const char *mode, unsigned clamp) {
    return onNvidia(
        formatv("%r = call i32 @llvm.nvvm.shfl.sync.{0}.i32(i32 -1, i32 %v, i32 1, i32 {1})", mode,
                0x1c00 | clamp),
        8);
  };
  EXPECT_THAT(shuffle("down", 31), ElementsAre(2, 3, 4, 4, 6, 7, 8, 8));
  EXPECT_THAT(shuffle("up", 0), ElementsAre(1, 1, 2, 3, 5, 5, 6, 7));
  EXPECT_THAT(shuffle("bfly", 31), ElementsAre(2, 1, 4, 3, 6, 5, 8, 7));
  EXPECT_THAT(shuffle("idx", 31), ElementsAre(2, 2, 2, 2, 6, 6, 6, 6));
}

TEST(Nvvm, ReduxReducesEachMemberMaskApart) {
  EXPECT_THAT(onNvidia(R"(%isLow = icmp ule i32 %v, 2
    %mask = select i1 %isLow, i32 3, i32 12
    %r = call i32 @llvm.nvvm.redux.sync.add(i32 %v, i32 %mask))",
                       4),
              ElementsAre(3, 3, 7, 7));
}

TEST(Nvvm, ALaneOutsideItsOwnMaskIsUndefined) {
  EXPECT_THAT(
      stopOf(withLanes("%r = call i32 @llvm.nvvm.redux.sync.add(i32 %v, i32 1)"), counting({2})),
      StartsWith("fault: a lane that is not in its own member mask"));
}

TEST(Nvvm, ABallotHasOneBitForEachLane) {
  EXPECT_THAT(onNvidia(R"(%isOdd = trunc i32 %v to i1
    %r = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %isOdd))",
                       4),
              Each(5));
}

std::string dpp(unsigned control, unsigned rows, unsigned banks, bool zeroes) {
  return formatv("%r = call i32 @llvm.amdgcn.update.dpp.i32(i32 99, i32 %v, i32 {0}, i32 {1}, i32 "
                 "{2}, i1 {3})",
                 control, rows, banks, zeroes);
}

TEST(Dpp, ALaneWithNoSourceKeepsOldOrGetsZero) {
  EXPECT_THAT(onAmd(dpp(0x111, 15, 15, false), 4), ElementsAre(99, 1, 2, 3));
  EXPECT_THAT(onAmd(dpp(0x111, 15, 15, true), 4), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(onAmd(dpp(0x101, 15, 15, false), 4), ElementsAre(2, 3, 4, 99));
}

TEST(Dpp, MasksLeaveRowsAndBanksUnwritten) {
  EXPECT_THAT(onAmd(dpp(0x1b, 15, 2, true), 8), ElementsAre(99, 99, 99, 99, 8, 7, 6, 5));
  Numbers broadcast = onAmd(dpp(0x142, 0xa, 15, false), 64);
  EXPECT_THAT((Numbers{broadcast[0], broadcast[16], broadcast[32], broadcast[63]}),
              ElementsAre(99, 16, 99, 48));
}

TEST(Amdgcn, BackwardPermuteStaysInItsHalfOnlyOnGfx10AndGfx11) {
  const char *fromLaneOne = "%r = call i32 @llvm.amdgcn.ds.bpermute(i32 4, i32 %v)";
  EXPECT_EQ(onAmd(fromLaneOne, 64)[40], 2U);
  EXPECT_EQ(onAmd(fromLaneOne, 64, "gfx1100:wave64")[40], 34U);
}

TEST(Amdgcn, SwizzlesAndRowPermutesSwapLanes) {
  EXPECT_THAT(onAmd("%r = call i32 @llvm.amdgcn.ds.swizzle(i32 %v, i32 2079)", 4),
              ElementsAre(3, 4, 1, 2));
  Numbers crossed = onAmd("%r = call i32 @llvm.amdgcn.permlanex16.i32(i32 0, i32 %v, i32 2, i32 "
                          "-1, i1 false, i1 false)",
                          32, "gfx1100");
  EXPECT_THAT((Numbers{crossed[0], crossed[1], crossed[8], crossed[31]}),
              ElementsAre(19, 17, 32, 16));
}

TEST(Amdgcn, ARowSwapTradesTheOddRowsOfOneValueForTheEvenRowsOfAnother) {
  auto swapped = [](const std::string &result) {
    Numbers all = onAmd("%other = add i32 %v, 100\n"
                        "%pair = call {i32, i32} @llvm.amdgcn.permlane16.swap(i32 %v, i32 %other, "
                        "i1 false, i1 false)\n%r = extractvalue {i32, i32} %pair, " +
                            result,
                        64, "gfx950");
    return Numbers{all[0], all[16], all[32], all[63]};
  };
  EXPECT_THAT(swapped("0"), ElementsAre(1, 101, 33, 148));
  EXPECT_THAT(swapped("1"), ElementsAre(17, 117, 49, 164));
}

TEST(Amdgcn, Dpp8SelectsWithinEachGroupOfEight) {
  // Lane 0 of each group reads lane 5, lane 1 reads lane 2, and the rest read lane 0.
  Numbers moved = onAmd("%r = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %v, i32 21)", 32, "gfx1100");
  EXPECT_THAT((Numbers{moved[0], moved[1], moved[7], moved[24]}), ElementsAre(6, 3, 1, 30));
}

TEST(Amdgcn, AWaveShuffleWrapsRoundTheWave) {
  Numbers moved = onAmd("%r = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %v, i32 %v)", 64);
  EXPECT_THAT((Numbers{moved[0], moved[31], moved[63]}), ElementsAre(2, 33, 1));
}

TEST(Amdgcn, MbcntCountsTheLanesBelow) {
  EXPECT_EQ(onAmd(R"(%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
    %r = call i32 @llvm.amdgcn.mbcnt.hi(i32 5, i32 %low))",
                  64)[40],
            34U);
}

TEST(Amdgcn, AWaveReductionOfAConstantCountsEveryLane) {
  EXPECT_THAT(onAmd("%r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 3, i32 0)", 64), Each(192));
}

TEST(Amdgcn, AWaveSubtractionHasTwoReadings) {
  Interpreted difference(withLanes("%r = call i32 @llvm.amdgcn.wave.reduce.sub.i32(i32 %v, i32 0)"),
                         counting({3}, "gfx942"));
  EXPECT_THAT(difference.returned().bits.operands(),
              ElementsAre(difference.terms.constant(32, -6), difference.terms.constant(32, -4)));
  EXPECT_THAT(difference.run->notes, ElementsAre(HasSubstr("wave.reduce.sub")));
}

TEST(Amdgcn, LanesMeetAgainAfterALoopThatTheyLeftAtDifferentTimes) {
  EXPECT_THAT(onAmd(R"(br label %header
  header:
    %i = phi i32 [0, %0], [%next, %latch]
    %more = icmp ult i32 %i, %v
    br i1 %more, label %latch, label %done
  latch:
    %next = add i32 %i, 1
    br label %header
  done:
    %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %i, i32 0))",
                    4),
              Each(10));
}

TEST(Atomics, TakeTheLanesInRisingOrder) {
  Interpreted counter(R"(define ptx_kernel void @f(ptr %cell, ptr %out) {
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %old = atomicrmw add ptr %cell, i32 10 monotonic
    %at = getelementptr i32, ptr %out, i32 %t
    store i32 %old, ptr %at
    ret void
  })",
                      counting({3}));
  EXPECT_THAT(counter.buffer(0, 1), ElementsAre(31));
  EXPECT_THAT(counter.buffer(1, 3), ElementsAre(1, 11, 21));
}

TEST(Atomics, FloatAddsOnOneCellAreOneSumInAnyOrder) {
  Interpreted sum(R"(define ptx_kernel void @f(ptr %cell, ptr %in) {
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %at = getelementptr float, ptr %in, i32 %t
    %v = load float, ptr %at
    %old = atomicrmw fadd ptr %cell, float %v monotonic
    ret void
  })",
                  {.block = {40}});
  Term total = sum.run->memory.atomicUpdates().back().updated;
  EXPECT_EQ(total.op(), Op::AnyOrder);
  EXPECT_EQ(total.operands().size(), 41U);
}

TEST(Atomics, ACompareAndSwapLoopLetsEveryLaneThrough) {
  Interpreted product(R"(define ptx_kernel void @f(ptr %cell) {
  entry:
    br label %retry
  retry:
    %seen = phi i32 [0, %entry], [%old, %retry]
    %tripled = mul i32 %seen, 3
    %pair = cmpxchg ptr %cell, i32 %seen, i32 %tripled monotonic monotonic
    %old = extractvalue {i32, i1} %pair, 0
    %won = extractvalue {i32, i1} %pair, 1
    br i1 %won, label %done, label %retry
  done:
    ret void
  })",
                      counting({4}));
  EXPECT_THAT(product.buffer(0, 1), ElementsAre(81));
}

} // namespace
} // namespace lanecheck::test
