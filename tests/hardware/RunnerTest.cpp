// `lanecheck-run` against the mock driver, which is no GPU: see MockDriver.cpp.
#include "harness/hardware/Prediction.h"
#include "tests/hardware/HardwareCli.h"

using namespace lanecheck;
using namespace lanecheck::hardware;
using testing::AllOf;
using testing::HasSubstr;

namespace {

/// In the model it does nothing.
BundledCase named(const std::string &kernel, const std::string &target = "sm_80") {
  return {.name = kernel,
          .target = target,
          .ptx = ".version 8.4\n.address_size 64\n.entry " + kernel + "() { ret; }",
          .kernel = kernel};
}

/// The model copies four bytes, and the mock as many as it is told.
BundledCase copying(uint8_t count) {
  BundledCase subject = named("copy");
  subject.ptx = ".version 8.8\n.address_size 64\n"
                ".entry copy(.param .u64 in, .param .u64 out, .param .u32 count) {"
                ".reg .b64 %d; .reg .b32 %r; ld.param.u64 %d, [in]; ld.b32 %r, [%d];"
                "ld.param.u64 %d, [out]; st.b32 [%d], %r; ret; }";
  subject.buffers = {{.name = "in", .initial = {1, 2, 3, 4}},
                     {.name = "out", .elementBytes = 2, .initial = Bytes(4)}};
  subject.arguments = {{0}, {1}, {.bytes = {count, 0, 0, 0}}};
  cantFail(predict(subject));
  return subject;
}

class Runner : public HardwareCli {
protected:
  Invocation runOnMock(const std::vector<BundledCase> &cases, const std::string &options = "",
                       const std::string &environment = "") {
    writeBundle("b", cases);
    return run(environment + " lanecheck-run b --driver '" MOCK_DRIVER "' " + options);
  }
};

TEST_F(Runner, PassesBuffersValuesAndVariables) {
  BundledCase counting = named("count");
  counting.buffers = {{"counter", /*isVariable=*/true, 1, {7}, exactly({8})}};
  Invocation ran = runOnMock({copying(4), counting, counting});
  EXPECT_EQ(ran.status, 0) << ran.errors;
  EXPECT_THAT(ran.output, AllOf(HasSubstr("MOCK, not a GPU (sm_86), driver "),
                                HasSubstr("for CUDA 12.4\n3 cases: agrees 3\n")));
}

TEST_F(Runner, ReportsEachDisagreement) {
  Invocation ran = runOnMock({copying(3), copying(4), copying(0)});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, AllOf(HasSubstr("out[1] is 0x0003; the model has 0x0403"),
                                HasSubstr("out[0] is 0x0000; the model has 0x0201"),
                                HasSubstr("3 cases: agrees 1, disagrees 2")));
}

TEST_F(Runner, GoesOnAfterAFaultAHangAndADeadDriver) {
  Invocation ran =
      runOnMock({named("fault"), copying(4), named("hang"), copying(4), named("die"), copying(4)},
                "--hang-time 1");
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, AllOf(HasSubstr("ends in CUDA_ERROR_ILLEGAL_ADDRESS"),
                                HasSubstr("does not end in time"), HasSubstr("the driver died"),
                                HasSubstr("6 cases: agrees 3, disagrees 2, refused 1")));
}

TEST_F(Runner, SkipsAndCountsWhatTheDeviceOrDriverIsTooOldFor) {
  BundledCase needsNewPtx = named("invalid");
  needsNewPtx.ptx.replace(0, 12, ".version 8.8");
  Invocation ran = runOnMock({named("a", "sm_60"), named("b", "sm_86"), named("c", "sm_89"),
                              named("d", "sm_89"), named("e", "sm_80a"), needsNewPtx});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.output, AllOf(HasSubstr("6 cases: agrees 2, skipped 4"),
                                HasSubstr("2 skipped: the device cannot run sm_89"),
                                HasSubstr("1 skipped: the driver knows only an older PTX")));
  EXPECT_EQ(runOnMock({named("c", "sm_89")}).status, 3);
}

TEST_F(Runner, ARefusedCaseIsNoPass) {
  Invocation ran = runOnMock({named("invalid"), copying(4)});
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.output, HasSubstr("CUDA_ERROR_INVALID_PTX: the mock's complaint\n2 cases"));
}

TEST_F(Runner, SaysThatThereIsNoGpuAndRecordsNothing) {
  Invocation noDevice = runOnMock({copying(4)}, "--record r", "MOCK_DRIVER_HAS_NO_DEVICE=");
  EXPECT_EQ(noDevice.status, 2);
  EXPECT_THAT(noDevice.errors,
              HasSubstr("no NVIDIA GPU can be used: cuInit gave CUDA_ERROR_NO_DEV"));
  Invocation noDriver = run("lanecheck-run b --record r --driver ./libcuda.so.1");
  EXPECT_EQ(noDriver.status, 2);
  EXPECT_THAT(noDriver.errors, HasSubstr("no NVIDIA GPU can be used: cannot load the CUDA driver"));
  EXPECT_EQ(run("ls").output, "b\ncases\n");
}

TEST_F(Runner, KeepsWhatItRecordedIfTheGpuIsLost) {
  // The recording's draft appears once the first process has found the device.
  writeBundle("b", {copying(4), named("fault"), copying(4)});
  Invocation ran = run("MOCK_DRIVER_HAS_NO_DEVICE=r.draft-$$ exec lanecheck-run b --record r "
                       "--driver '" MOCK_DRIVER "'");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.errors, HasSubstr("1 of 3 cases were not run"));
  EXPECT_EQ(readBundle("r").size(), 2U);
}

TEST_F(Runner, ARecordingReplaysByTodaysModelAndNotItsOwn) {
  BundledCase outdated = copying(4);
  outdated.buffers[1].model = exactly({9, 9, 9, 9});
  EXPECT_EQ(runOnMock({outdated}, "--record good").status, 1);
  Invocation good = run("lanecheck replay good");
  EXPECT_EQ(good.status, 0);
  EXPECT_THAT(good.output,
              AllOf(HasSubstr("MOCK, not a GPU (sm_86)"), HasSubstr("1 case: agrees 1")));

  runOnMock({copying(4), copying(3)}, "--record bad");
  Invocation bad = run("lanecheck replay bad good");
  EXPECT_EQ(bad.status, 1);
  EXPECT_THAT(bad.output, HasSubstr("out[1] is 0x0003; the model has 0x0403"));
  EXPECT_THAT(run("lanecheck replay b").errors, HasSubstr("holds no results"));
}

TEST_F(Runner, RefusesWhatIsNoWholeBundleOfItsFormat) {
  writeBundle("b", {copying(4)});
  const std::pair<const char *, const char *> damages[] = {
      {"head -c -12 b", "cut short"},
      {"cat cases/fmax.ll", "not a bundle"},
      {"true", "not a bundle"},
      {"zcat b | sed '1s/:1/:2/'", "a later version"},
      {"zcat b | sed 's/\"arguments\":.0/\"arguments\":[7/'",
       "line 2: an argument names no buffer"},
      {"zcat b | sed 's/\"initial\":\"01/\"initial\":\"/'", "differ in size"},
  };
  for (auto [command, message] : damages) {
    Invocation ran = run(llvm::Twine(command) + " >bad; lanecheck-run bad");
    EXPECT_EQ(ran.status, 2) << command;
    EXPECT_THAT(ran.errors, HasSubstr(message)) << command;
  }
}

TEST_F(Runner, NeedsNeitherLlvmNorCudaNorTheCxxLibrary) {
  Invocation libraries = run("llvm-readelf --needed-libs $(which lanecheck-run)");
  EXPECT_THAT(libraries.output, HasSubstr("libc.so"));
  EXPECT_THAT(libraries.output, testing::Not(testing::ContainsRegex("LLVM|cuda|stdc|libz")));
}

} // namespace
