#include "harness/hardware/bundle/Agreement.h"

#include <gmock/gmock.h>

using namespace lanecheck;
using namespace lanecheck::hardware;
using testing::ElementsAre;
using Ending = Observation::Ending;

namespace {

bool allows(const Contents &contents, uint16_t value) {
  Bytes actual(2);
  writeBits(actual, 0, 2, value);
  return departures({.name = "out", .elementBytes = 2}, contents, actual, "it").empty();
}

TEST(Agreement, OpenBitsMayDifferAndNoOthers) {
  Contents contents{{0x34, 0x12}, {0x0f, 0x00}};
  EXPECT_TRUE(allows(contents, 0x123b));
  EXPECT_FALSE(allows(contents, 0x1224));
  EXPECT_FALSE(allows(contents, 0x9234));
}

TEST(Agreement, AnyNaNStandsForAnyNaNButNoNumberDoes) {
  Contents contents{{0, 0}, {0xff, 0xff}, {{0, Format::F16, /*mayBeNaN=*/true}}};
  EXPECT_TRUE(allows(contents, 0x7fff));
  EXPECT_TRUE(allows(contents, 0xfc01));
  EXPECT_FALSE(allows(contents, 0x7c00));
  EXPECT_FALSE(allows(contents, 0));
}

TEST(Agreement, ARangeOfFloatsHasMinusZeroBelowZero) {
  Contents contents{{0, 0}, {0xff, 0xff}, {{0, Format::F16, false, {{0xbc00, 0x8000}}}}};
  EXPECT_TRUE(allows(contents, 0xbc00));
  EXPECT_TRUE(allows(contents, 0x8000));
  EXPECT_FALSE(allows(contents, 0xbc01));
  EXPECT_FALSE(allows(contents, 0));
  EXPECT_FALSE(allows(contents, 0xfe00));
}

/// The model has 8, and the source 24.
Assessment assessed(const char *verdict, Observation observed, const char *modelFault = "") {
  DeviceBuffer out{.name = "out", .initial = {0}, .source = Contents{{24}, {0}}};
  if (!*modelFault)
    out.model = {{8}, {0}};
  return assess(
      {.verdict = verdict, .buffers = {out}, .modelFault = modelFault, .observed = observed});
}

TEST(Agreement, AFindingIsConfirmedOnlyIfTheDeviceDoesAsTheModel) {
  Assessment confirmed = assessed("wrong-code", {.buffers = {{8}}});
  EXPECT_EQ(confirmed.agreement, Agreement::Confirmed);
  EXPECT_THAT(confirmed.details, ElementsAre("out[0] is 0x08; the source has 0x18"));

  Assessment refuted = assessed("wrong-code", {.buffers = {{24}}});
  EXPECT_EQ(refuted.agreement, Agreement::Disagrees);
  EXPECT_THAT(refuted.details, ElementsAre("out[0] is 0x18; the model has 0x08"));
}

TEST(Agreement, AProvedCaseThatLeavesItsSourceDisagrees) {
  EXPECT_EQ(assessed("proved", {.buffers = {{8}}}).agreement, Agreement::Disagrees);
}

TEST(Agreement, AFaultAgreesOnlyWithAFaultOfTheModel) {
  EXPECT_EQ(assessed("wrong-code", {Ending::Faulted}).agreement, Agreement::Disagrees);
  EXPECT_EQ(assessed("wrong-code", {Ending::Faulted}, "it traps").agreement, Agreement::Confirmed);
  EXPECT_EQ(assessed("wrong-code", {.buffers = {{24}}}, "it overruns").agreement,
            Agreement::NotShown);
}

} // namespace
