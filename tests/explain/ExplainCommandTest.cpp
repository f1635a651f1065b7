#include "tests/cli/Cli.h"

using namespace llvm;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

namespace lanecheck {
namespace {

class Explain : public Cli {
protected:
  /// Explains PTX as a sum of four words, which are in %r0 to %r3. The body starts at line 7.
  Invocation sumOfFour(const std::string &body, StringRef options = "") const {
    write("sum.ll", "define i32 @sum(<4 x i32> %v, i32 %other) {\n"
                    "  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %v)\n"
                    "  ret i32 %r\n}\n");
    write("sum.ptx",
          ".version 8.0\n.target sm_90\n.address_size 64\n"
          ".visible .func (.param .b32 r) sum(.param .align 16 .b8 v[16], .param .b32 o)\n"
          "{ .reg .b32 %r<10>;\nld.param.v4.b32 {%r0, %r1, %r2, %r3}, [v];\n" +
              body + "\nst.param.b32 [r], %r9;\nret;\n}\n");
    return run("lanecheck explain sum.ll --asm sum.ptx " + options);
  }

  static std::vector<int64_t> numbers(const Invocation &invocation, StringRef key) {
    std::vector<int64_t> values;
    for (const json::Object &object : invocation.objects())
      values.push_back(object.getInteger(key).value_or(-1));
    return values;
  }
};

TEST_F(Explain, TheShapeComesFromTheCodeAndNotFromTheStrategy) {
  auto shapeOf = [&](const std::string &first, const std::string &second, const std::string &last) {
    return sumOfFour("add.s32 %r4, " + first + ";\nadd.s32 %r5, " + second + ";\nadd.s32 %r9, " +
                         last + ";",
                     "--json")
        .all("shape");
  };
  EXPECT_THAT(shapeOf("%r0, %r1", "%r4, %r2", "%r5, %r3"), ElementsAre("sequential"));
  EXPECT_THAT(shapeOf("%r0, %r1", "%r2, %r3", "%r4, %r5"), ElementsAre("tree"));
  EXPECT_THAT(shapeOf("%r0, %r2", "%r1, %r3", "%r4, %r5"), ElementsAre("split"));
  EXPECT_THAT(shapeOf("%r0, %r3", "%r1, %r2", "%r4, %r5"), ElementsAre("other"));
}

TEST_F(Explain, ATreeStartsAfterOneLoadAndASplitAfterTwo) {
  Invocation both = run("lanecheck explain cases/fadd_reassoc.ll --target sm_90 --strategy tree "
                        "--strategy split --json");
  EXPECT_EQ(both.status, 0);
  EXPECT_THAT(both.all("shape"), ElementsAre("tree", "split"));
  EXPECT_THAT(numbers(both, "loads_before_first_step"), ElementsAre(1, 2));
  EXPECT_THAT(numbers(both, "depth"), ElementsAre(6, 6));
  std::vector<json::Object> objects = both.objects();
  ASSERT_TRUE(objects.size() == 2 && objects[0].get("witness") && objects[1].get("witness"));
  EXPECT_NE(objects[0].getObject("witness")->getString("value"),
            objects[1].getObject("witness")->getString("value"));
}

TEST_F(Explain, NamesAScanAndDrawsEachTupleAsOneElement) {
  auto explain = [&](StringRef kernel, StringRef options = "") {
    return run("lanecheck explain cases/folds/folds.cu --target sm_90 --block 32 "
               "--clang-flag=-DTHREADS=32 --clang-flag=-nogpuinc --clang-flag=-nogpulib "
               "--clang-flag=--cuda-feature=+ptx80 --function " +
               kernel + " " + options)
        .output;
  };
  EXPECT_THAT(
      explain("recurrence", "--svg scan.svg"),
      testing::AllOf(HasSubstr("such as (a[31], b[31])"),
                     HasSubstr("y[0..31]: an inclusive scan, for which the code takes 129")));
  std::string diagram = read("scan.svg");
  EXPECT_EQ(StringRef(diagram).count("<circle"), 129U);
  EXPECT_THAT(diagram, HasSubstr("<title>a[5], b[5]</title>"));
  EXPECT_THAT(explain("reverse_recurrence"), HasSubstr("y[0..31]: a reverse inclusive scan"));
  EXPECT_THAT(explain("exclusive_product"), HasSubstr("y[0..127]: an exclusive scan"));
  EXPECT_THAT(explain("argmax"), testing::AllOf(HasSubstr("split"), Not(HasSubstr("scan"))));
}

TEST_F(Explain, TellsAButterflyFromATreeThatIsBroadcast) {
  Invocation both = run("lanecheck explain cases/subgroup_add.mlir --target gfx942 "
                        "--strategy shuffle --strategy dpp --json");
  EXPECT_THAT(both.all("shape"), ElementsAre("butterfly", "tree"));
  EXPECT_THAT(numbers(both, "depth"), ElementsAre(6, 6));
}

TEST_F(Explain, RegisterPairsAndRoundingAreNoSteps) {
  write("wide.ll",
        "define i64 @wide(<8 x i64> %v) {\n"
        "  %r = call i64 @llvm.vector.reduce.smax.v8i64(<8 x i64> %v)\n  ret i64 %r\n}\n");
  EXPECT_THAT(
      numbers(run("lanecheck explain wide.ll --target gfx900 --strategy tree --json"), "depth"),
      ElementsAre(3));
  EXPECT_THAT(
      numbers(run("lanecheck explain cases/fadd_bf16.ll --target gfx942 --strategy tree --json"),
              "depth"),
      ElementsAre(4));
}

TEST_F(Explain, NamesAnElementThatIsCountedTwiceAndTheLineThatDoesIt) {
  Invocation wrong =
      sumOfFour("add.s32 %r4, %r0, %r1;\nadd.s32 %r5, %r4, %r1;\nadd.s32 %r9, %r5, %r3;");
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.output, HasSubstr("v[1]@0: counted twice, not once, in result@0"));
  EXPECT_THAT(wrong.output, HasSubstr("v[2]@0: missing from result@0"));
  EXPECT_THAT(wrong.output, HasSubstr("first astray, line 8: add.s32 %r5, %r4, %r1;"));
}

TEST_F(Explain, NamesAForeignElementAndTheLineThatTakesItIn) {
  Invocation wrong = sumOfFour("ld.param.b32 %r6, [o];\nadd.s32 %r4, %r0, %r1;\n"
                               "add.s32 %r5, %r2, %r6;\nadd.s32 %r9, %r4, %r5;");
  EXPECT_THAT(wrong.output, HasSubstr("other@0: taken in, but not wanted, by result@0"));
  EXPECT_THAT(wrong.output, HasSubstr("first astray, line 9: add.s32 %r5, %r2, %r6;"));
}

TEST_F(Explain, NamesAStepWithTheRightElementsAndTheWrongValue) {
  Invocation wrong =
      sumOfFour("add.s32 %r4, %r0, %r1;\nsub.s32 %r5, %r2, %r3;\nadd.s32 %r9, %r4, %r5;");
  EXPECT_THAT(wrong.output, HasSubstr("first astray, line 8: sub.s32"));
}

TEST_F(Explain, NamesTheLanesThatAPartialWaveLoses) {
  EXPECT_THAT(run("lanecheck explain cases/all_reduce_add.mlir --target gfx942 --block 24").output,
              HasSubstr("in[8..23]: missing from out[0..23] (lanes 0-23)"));
}

TEST_F(Explain, FollowsARaceTheWayThatGoesWrong) {
  Invocation race = run("lanecheck explain cases/all_reduce_add.mlir --target sm_90 --block 96");
  EXPECT_THAT(race.output, HasSubstr("missing from out[0..95]"));
  EXPECT_THAT(race.output, testing::ContainsRegex("first astray, line [0-9]+: st.shared"));
}

TEST_F(Explain, BlamesTheOnlyExchangeForACopyOfTheWrongLane) {
  EXPECT_THAT(
      run("lanecheck explain '" LANECHECK_SOURCE_DIR "/corpus/known/nvvm-shuffle-up'").output,
      testing::ContainsRegex("first astray, line [0-9]+: shfl"));
}

TEST_F(Explain, DoesNotBlameTheReturnForANarrowResult) {
  EXPECT_THAT(
      run("lanecheck explain '" LANECHECK_SOURCE_DIR "/corpus/known/bf16-minnum-zero-sign'").output,
      testing::ContainsRegex("first astray, line [0-9]+: v_(cmp|cndmask)"));
}

TEST_F(Explain, SaysWhyItCannotFollowCode) {
  write("gather.ll", "define i32 @gather(ptr %p, i32 %i) {\n  %j = and i32 %i, 3\n"
                     "  %a = getelementptr i32, ptr %p, i32 %j\n  %r = load i32, ptr %a\n"
                     "  ret i32 %r\n}\n");
  EXPECT_THAT(run("lanecheck explain gather.ll --target sm_90 --json").all("not_explained"),
              ElementsAre(HasSubstr("only on concrete inputs")));
  Invocation unknown = sumOfFour("frobnicate.b32 %r9, %r0;");
  EXPECT_EQ(unknown.status, 3);
  EXPECT_THAT(unknown.output, HasSubstr("not explained: the case is undecided"));
}

TEST_F(Explain, NamesStayTextInADiagram) {
  write("odd.ll", "define i32 @f(<2 x i32> %\"<b>&\\01\") {\n"
                  "  %r = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %\"<b>&\\01\")\n"
                  "  ret i32 %r\n}\n");
  ASSERT_EQ(run("lanecheck explain odd.ll --target sm_90 --svg all.svg").status, 0);
  EXPECT_THAT(read("all.svg"), HasSubstr("&lt;b&gt;&amp;\\01"));
  EXPECT_THAT(read("all.svg"), Not(HasSubstr("<b>")));
}

TEST_F(Explain, AFolderGetsADiagramForEachFunctionAndTarget) {
  EXPECT_EQ(run("lanecheck explain cases/fadd_ordered.ll --target sm_90 --target gfx1100:wave64 "
                "--svg out >/dev/null && ls out | xargs")
                .output,
            "ordered_sum-gfx1100_wave64.svg ordered_sum-sm_90.svg\n");
}

TEST_F(Explain, RefusesWhatIsNotOneFileWithAFunction) {
  write("empty.ll", "");
  for (StringRef arguments : {"cases", "absent.ll", "empty.ll", "cases/fmax.ll --function other"}) {
    Invocation refused = run("lanecheck explain " + arguments);
    EXPECT_EQ(refused.status, 2) << arguments.str();
    EXPECT_THAT(refused.errors, HasSubstr("error")) << arguments.str();
  }
}

} // namespace
} // namespace lanecheck
