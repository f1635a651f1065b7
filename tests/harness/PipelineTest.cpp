#include "harness/check/Pipeline.h"

#include <gmock/gmock.h>

#include <latch>

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

/// Hands out the numbers below `count`, and collects those that are committed.
Error runNumbers(unsigned count, const std::function<Error(unsigned)> &work,
                 std::vector<unsigned> &committed) {
  Pipeline pipeline{.jobs = 2};
  pipeline.next = [&, next = 0U]() mutable -> Pipeline::Work {
    if (next == count)
      return nullptr;
    return [&, number = next++](Checker &) -> Expected<Pipeline::Commit> {
      if (Error error = work(number))
        return error;
      return [&committed, number] {
        committed.push_back(number);
        return Error::success();
      };
    };
  };
  return pipeline.run();
}

TEST(Pipeline, CommitsInTheOrderOfHandingOutWhenTheFirstIsSlowest) {
  std::latch lastHasRun(1);
  auto work = [&](unsigned number) {
    if (number == 0)
      lastHasRun.wait();
    if (number == 3)
      lastHasRun.count_down();
    return Error::success();
  };
  std::vector<unsigned> committed;
  cantFail(runNumbers(4, work, committed));
  EXPECT_THAT(committed, ElementsAre(0, 1, 2, 3));
}

TEST(Pipeline, UrgentWorkHoldsUpNoOtherAndIsWaitedFor) {
  constexpr unsigned count = 1000;
  std::latch allAreCommitted(count);
  bool isUrgentCommitted = false;
  Pipeline pipeline{.jobs = 2};
  pipeline.nextUrgent = [&, isTaken = false]() mutable -> Pipeline::Work {
    if (std::exchange(isTaken, true))
      return nullptr;
    return [&](Checker &) -> Expected<Pipeline::Commit> {
      allAreCommitted.wait();
      return [&] {
        isUrgentCommitted = true;
        return Error::success();
      };
    };
  };
  cantFail(pipeline.runEach(count, [&](Checker &, size_t) -> Expected<Pipeline::Commit> {
    return [&] {
      allAreCommitted.count_down();
      return Error::success();
    };
  }));
  EXPECT_TRUE(isUrgentCommitted);
}

TEST(Pipeline, AnErrorEndsTheRunAndKeepsWhatCameBefore) {
  auto work = [](unsigned number) {
    return number == 2 ? createStringError("disk full") : Error::success();
  };
  std::vector<unsigned> committed;
  EXPECT_EQ(toString(runNumbers(UINT_MAX, work, committed)), "disk full");
  EXPECT_THAT(committed, ElementsAre(0, 1));
}

} // namespace
} // namespace lanecheck
