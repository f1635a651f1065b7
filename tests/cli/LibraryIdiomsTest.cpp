// What libraries of reductions do round their arithmetic.
#include "tests/cli/AmdKernels.h"

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

class LibraryIdioms : public AmdKernels {};
INSTANTIATE_TEST_SUITE_P(Chips, LibraryIdioms, Values("gfx942", "gfx1100"), nameOfChip);

TEST_P(LibraryIdioms, ALoadFromOneOfTwoAddressesIsProved) {
  std::string source = kernel(R"(
      %v = load i32, ptr addrspace(1) %mine
      %wins = icmp sgt i32 %v, %n
      %distance = select i1 %wins, i64 64, i64 128
      %p = getelementptr i32, ptr addrspace(1) %mine, i64 %distance
      %w = load i32, ptr addrspace(1) %p
      store i32 %w, ptr addrspace(1) %result)");
  EXPECT_THAT(judge(source), StartsWith("proved"));
  EXPECT_THAT(judgeAs(source, replaced(source, "i64 64", "i64 65")), StartsWith("wrong-code"));
}

TEST_P(LibraryIdioms, PoisonInLanesThatNobodyUsesIsHarmless) {
  std::string source = kernel(R"(
      %v = load i32, ptr addrspace(1) %mine
      %below = call noundef i32 @llvm.amdgcn.update.dpp(i32 poison, i32 %v, i32 273, i32 15, i32 15, i1 false)
      %isMore = icmp sgt i32 %below, %v
      br i1 %isMore, label %more, label %joined
    more:
      br label %joined
    joined:
      %max = phi i32 [%below, %more], [%v, %entry]
      %column = and i32 %t, 15
      %isFirst = icmp eq i32 %column, 0
      %kept = select i1 %isFirst, i32 %v, i32 %max
      store i32 %kept, ptr addrspace(1) %result)");
  EXPECT_THAT(judge(source), StartsWith("proved"));
  EXPECT_THAT(judge(source, "s/row_shr:1/row_shr:2/"), StartsWith("wrong-code"));
}

TEST_P(LibraryIdioms, AComparisonAcrossTheWaveIsABallot) {
  std::string source = kernel(R"(
      %v = load i32, ptr addrspace(1) %mine
      %mask = call i64 @llvm.amdgcn.icmp(i32 %v, i32 %n, i32 40)
      %low = trunc i64 %mask to i32
      store i32 %low, ptr addrspace(1) %result)");
  EXPECT_THAT(judge(source), StartsWith("proved"));
  EXPECT_THAT(judgeAs(source, replaced(source, "i32 40", "i32 36")), StartsWith("wrong-code"));
}

TEST_P(LibraryIdioms, ACopyMayHaveASizeThatOnlyTheRunKnows) {
  std::string source = kernel(R"(
      %size = and i32 %t, 3
      call void @llvm.memcpy(ptr addrspace(1) %result, ptr addrspace(1) %mine, i32 %size, i1 false))");
  EXPECT_THAT(judge(source), StartsWith("proved"));
  EXPECT_THAT(judgeAs(source, replaced(source, "%t, 3", "%t, 2")), StartsWith("wrong-code"));
}

TEST_P(LibraryIdioms, AnUnknownFunctionMattersOnlyIfItIsCalled) {
  std::string source = kernel(R"(
      store i32 %t, ptr addrspace(1) %result
      %isOff = icmp eq i32 %n, 0
      br i1 %isOff, label %end, label %option
    option:
      call void @unknown()
      br label %end
    end:)",
                              "declare void @unknown()");
  EXPECT_THAT(judge(source, "", "--block 64 --arg n=0"), StartsWith("proved"));
  EXPECT_THAT(judge(source, "", "--block 64 --arg n=1"),
              StartsWith("undecided: unknown is not modelled"));
}

} // namespace
} // namespace lanecheck
