#include "harness/campaign/Schedule.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

/// Each case as its options and its text.
std::vector<std::string> casesFrom(const Schedule &schedule, Position position, Shard shard = {}) {
  std::vector<std::string> cases;
  while (std::optional<Assignment> next = cantFail(schedule.next(position, shard)))
    for (auto [index, subject] : enumerate(next->cases))
      cases.push_back(optionsOf(subject) +
                      gen::render(next->recipeOf(index), subject.configuration.target));
  return cases;
}

void expectShardsMakeTheWhole(const Schedule &schedule, Position start) {
  std::vector<std::string> whole = casesFrom(schedule, start), parts;
  for (uint64_t index = 1; index <= 4; ++index) {
    std::vector<std::string> part = casesFrom(schedule, start, {index, 4});
    EXPECT_THAT(part, Not(IsEmpty()));
    append_range(parts, part);
  }
  sort(whole);
  sort(parts);
  EXPECT_TRUE(parts == whole);
}

TEST(Schedule, ShardsOfARandomRunMakeTheWholeWithNoOverlap) {
  expectShardsMakeTheWhole(cantFail(Schedule::random(5, {})), {.casesLeft = 301});
}

TEST(Schedule, ShardsOfASweepMakeTheWholeWithNoOverlap) {
  expectShardsMakeTheWhole(cantFail(Schedule::sweep({.ops = {gen::Op::SubgroupReduce},
                                                     .kinds = {gen::Kind::Xor},
                                                     .types = {ScalarType::integer(32)}})),
                           {});
}

TEST(Schedule, ALongerRunStartsWithTheCasesOfAShorterOne) {
  Schedule schedule = cantFail(Schedule::random(5, {}));
  std::vector<std::string> longer = casesFrom(schedule, {.casesLeft = 100});
  ASSERT_EQ(longer.size(), 100U);
  longer.resize(37);
  EXPECT_EQ(casesFrom(schedule, {.casesLeft = 37}), longer);
  EXPECT_NE(casesFrom(cantFail(Schedule::random(6, {})), {.casesLeft = 37}), longer);
}

TEST(Schedule, ResumesFromThePositionAfterAnAssignment) {
  Schedule schedule = cantFail(Schedule::random(5, {}));
  Position position{.casesLeft = 100};
  std::vector<std::string> rest = casesFrom(schedule, position);
  Assignment first = *cantFail(schedule.next(position, {}));
  rest.erase(rest.begin(), rest.begin() + first.cases.size());
  EXPECT_EQ(casesFrom(schedule, first.after), rest);
}

TEST(CampaignRecord, TimelineStaysShortAndKeepsItsEnds) {
  CampaignRecord record;
  for (unsigned second = 0; second <= 5000; ++second) {
    record.seconds = second;
    record.addSample();
  }
  EXPECT_LE(record.timeline.size(), 256U);
  EXPECT_EQ(record.timeline.front().seconds, 0);
  EXPECT_NEAR(record.timeline[record.timeline.size() / 2].seconds, 2500, 1000);
  EXPECT_EQ(record.timeline.back().seconds, 5000);
}

} // namespace
} // namespace lanecheck
