#include "harness/hardware/Prediction.h"

#include "harness/hardware/KernelWriter.h"
#include "harness/support/Files.h"

#include <gmock/gmock.h>

using namespace lanecheck;
using namespace lanecheck::hardware;
using testing::HasSubstr;

namespace {

/// Two threads run the body with `%out`, the address of 4 bytes that start as zero.
BundledCase kernelWith(const std::string &body) {
  return {.target = "sm_90",
          .ptx =
              moduleHeader("sm_90") +
              ".entry k(.param .u64 out) { .reg .b64 %out; .reg .b32 %t, %a, %b; .reg .b16 %h, %g;"
              "ld.param.u64 %out, [out]; mov.u32 %t, %tid.x;" +
              body + "ret; }",
          .kernel = "k",
          .block = {2, 1, 1},
          .arguments = {{0}},
          .buffers = {{.name = "out", .elementBytes = 4, .initial = Bytes(4)}}};
}

bool allows(const std::string &body, uint32_t value) {
  BundledCase subject = kernelWith(body);
  EXPECT_EQ(toString(predict(subject)), "");
  Bytes actual(4);
  writeBits(actual, 0, 4, value);
  return departures(subject.buffers[0], subject.buffers[0].model.value(), actual, "").empty();
}

TEST(Prediction, AComputedNaNHasAnyPayloadAndAMovedOneItsOwn) {
  const char *computed = "mul.rn.f32 %a, 0f7f800000, 0f00000000; st.b32 [%out], %a;";
  EXPECT_TRUE(allows(computed, 0x7fffffff));
  EXPECT_FALSE(allows(computed, 0x7f800000));
  const char *moved = "mov.f32 %a, 0f7fc00001; st.b32 [%out], %a;";
  EXPECT_TRUE(allows(moved, 0x7fc00001));
  EXPECT_FALSE(allows(moved, 0x7fffffff));
}

TEST(Prediction, ANaNInOneHalfLeavesTheOtherExact) {
  const char *body = "mov.b32 %a, 0x3c007e00; add.rn.f16x2 %a, %a, %a; st.b32 [%out], %a;";
  EXPECT_TRUE(allows(body, 0x40007fff));
  EXPECT_FALSE(allows(body, 0x40017fff));
  EXPECT_FALSE(allows(body, 0x40000000));
}

TEST(Prediction, UndefinedBitsAreOpenAndBytesThatNothingWritesAreNot) {
  EXPECT_TRUE(allows("st.b16 [%out], %h;", 0x1234));
  EXPECT_FALSE(allows("st.b16 [%out], %h;", 0x11234));
}

TEST(Prediction, EitherStoreMayWinARace) {
  const char *body = "add.u32 %a, %t, 4; st.b32 [%out], %a;";
  EXPECT_TRUE(allows(body, 4));
  EXPECT_TRUE(allows(body, 5));
  EXPECT_FALSE(allows(body, 0));
}

TEST(Prediction, AtomicsAreExactUnlessTheirOrderShows) {
  EXPECT_TRUE(allows("atom.add.u32 %a, [%out], 3;", 6));
  EXPECT_FALSE(allows("atom.add.u32 %a, [%out], 3;", 3));
  for (const char *body :
       {"atom.exch.b32 %a, [%out], %t;", "atom.add.f32 %a, [%out], %t;",
        "atom.add.u32 %a, [%out], 1; bar.sync 0; atom.max.u32 %b, [%out], %a;"}) {
    BundledCase subject = kernelWith(body);
    EXPECT_THAT(toString(predict(subject)), HasSubstr("order of atomics")) << body;
  }
}

TEST(Prediction, AFaultIsNamedAndPredictsNoContents) {
  BundledCase subject = kernelWith("st.b32 [%out+2], %t;");
  EXPECT_EQ(toString(predict(subject)), "");
  EXPECT_THAT(subject.modelFault, HasSubstr("misaligned"));
  EXPECT_FALSE(subject.buffers[0].model);
}

TEST(Recordings, TheModelAgreesWithEachThatARealGpuMade) {
  size_t replayed = 0;
  for (const std::string &path :
       cantFail(listFolder(LANECHECK_SOURCE_DIR "/tests/hardware/recordings"))) {
    if (path.ends_with("/README.md"))
      continue;
    EXPECT_THAT(BundleReader(path).device.value().name, testing::Not(HasSubstr("MOCK"))) << path;
    std::string report;
    llvm::raw_string_ostream out(report);
    llvm::Expected<Score> score = replayRecording(path, out);
    ASSERT_TRUE(!!score) << toString(score.takeError());
    EXPECT_NE(score->exitStatus(), 1) << report;
    ++replayed;
  }
  if (replayed == 0)
    GTEST_SKIP() << "nothing has been recorded on a GPU";
}

} // namespace
