#include "harness/hardware/bundle/Agreement.h"
#include "tests/hardware/HardwareCli.h"

using namespace lanecheck;
using namespace lanecheck::hardware;
using testing::HasSubstr;

namespace {

class Export : public HardwareCli {
protected:
  std::vector<BundledCase> exported(const std::string &arguments) {
    Invocation ran = run("lanecheck export -j1 -o b " + arguments);
    EXPECT_EQ(ran.status, 0) << ran.errors;
    return readBundle("b");
  }
};

/// On a device that does just as the model says. Where that is open, it does as the source says.
Assessment onTheModel(BundledCase subject) {
  subject.observed.emplace();
  for (DeviceBuffer &buffer : subject.buffers) {
    Contents &model = buffer.model.value();
    subject.observed->buffers.push_back(model.bytes);
    model.floats.clear();
    if (!buffer.source)
      continue;
    for (auto [open, alsoOpen] : llvm::zip(buffer.source->open, model.open))
      open |= alsoOpen;
    llvm::erase_if(buffer.source->floats, [&](FloatRange range) {
      return readBits(model.open, range.offset, widthOf(range.format) / 8) != 0;
    });
  }
  return assess(subject);
}

TEST_F(Export, AFindingHasItsCounterexampleOnWhichTheModelLeavesTheSource) {
  std::vector<BundledCase> cases = exported(LANECHECK_SOURCE_DIR "/corpus/known/nvvm-shuffle-up");
  ASSERT_EQ(cases.size(), 1U);
  EXPECT_EQ(cases[0].verdict, "wrong-code");
  EXPECT_EQ(onTheModel(cases[0]).agreement, Agreement::Confirmed);
}

TEST_F(Export, APlainFunctionIsCalledWithEachLanesOwnArguments) {
  write("f.ll", R"(
    @total = addrspace(1) global i32 0
    define {i8, <3 x i16>} @f(i8 %a, <3 x i16> %v, <4 x i8> %m, ptr %p) {
      %old = load i32, ptr addrspace(1) @total
      store i32 %old, ptr %p
      %flag = extractelement <4 x i8> %m, i32 3
      %on = trunc i8 %flag to i1
      %b = select i1 %on, i8 %a, i8 7
      %r = insertvalue {i8, <3 x i16>} poison, i8 %b, 0
      %s = insertvalue {i8, <3 x i16>} %r, <3 x i16> %v, 1
      ret {i8, <3 x i16>} %s
    })");
  BundledCase subject =
      exported("f.ll --target sm_80 --inputs 1 --input 'a@1=5 m[3]@1=1 v[2]@1=258 total[0]=9'")
          .at(0);
  EXPECT_EQ(onTheModel(subject).agreement, Agreement::Agrees);
  for (const Contents &result : {*subject.buffers.at(0).model, *subject.buffers.at(0).source}) {
    EXPECT_EQ(result.bytes.at(0), 7);
    EXPECT_EQ(result.bytes.at(16), 5);
    EXPECT_EQ(static_cast<int>(readBits(result.bytes, 16 + 12, 2)), 258);
    EXPECT_EQ(static_cast<int>(readBits(result.open, 16 + 12, 2)), 0);
  }
  EXPECT_EQ(subject.buffers.at(4).model->bytes.at(31 * 128), 9);
  EXPECT_TRUE(subject.buffers.at(5).isVariable);
  if (hasPtxas())
    expectAssembles(subject);
}

TEST_F(Export, GeneratedCasesThatPassStayWithinTheirSourcesAndAssemble) {
  std::vector<BundledCase> cases = exported("--cases 24 --seed 3");
  EXPECT_GE(cases.size(), 16U);
  bool assembles = hasPtxas();
  unsigned predicted = 0;
  for (const BundledCase &subject : cases) {
    // The model predicts nothing where the order of atomics decides.
    if (subject.verdict == "proved" && subject.buffers.front().model) {
      EXPECT_THAT(onTheModel(subject).details, testing::IsEmpty()) << subject.name;
      ++predicted;
    }
    if (assembles)
      expectAssembles(subject);
  }
  EXPECT_GE(predicted, 12U);
}

TEST_F(Export, OneSeedGivesOneBundleWithAnyNumberOfJobs) {
  EXPECT_EQ(run("lanecheck export --cases 6 -j1 -o a && lanecheck export --cases 6 -j2 -o b && "
                "cmp a b && lanecheck export --cases 6 --seed 2 -j1 -o c && ! cmp a c")
                .status,
            0);
}

TEST_F(Export, NamesWhatItLeavesOutAndKeepsAnOlderBundle) {
  write("b", "older");
  Invocation ran = run("lanecheck export -o b cases/wave_add_constant.ll");
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.errors, HasSubstr("it is for AMDGPU"));
  EXPECT_EQ(read("b"), "older");
  EXPECT_EQ(run("ls").output, "b\ncases\n");
}

TEST_F(Export, AStrategyThatDeclinesIsNoFailure) {
  EXPECT_EQ(
      exported("cases/subgroup_add.mlir --inputs 2 --strategy redux --strategy shuffle").size(),
      2U);
}

TEST_F(Export, RefusesBadUsage) {
  for (const char *arguments :
       {"-o b", "--cases 1", "-o b --cases 1 --target gfx942", "-o no/such/b --cases 1",
        "-o /dev/full --cases 1", "-o b none.ll", "-o b cases/fmax.ll --function none"})
    EXPECT_EQ(run(llvm::Twine("lanecheck export ") + arguments).status, 2) << arguments;
  Invocation ran = run("PATH=${PATH%%:*} lanecheck export -o b --instructions");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.errors, HasSubstr("need the ptxas"));
}

} // namespace
