#include "generators/Operations.h"
#include "generators/Ops.h"
#include "oracles/judge/HostileInputs.h"
#include "oracles/reference/Source.h"
#include "oracles/simt/Run.h"
#include "tests/generators/Samples.h"

#include <gmock/gmock.h>

namespace lanecheck::gen {
namespace {

Recipe withSteps(Op op, ScalarType type, unsigned steps, uint32_t salt) {
  Recipe recipe{{{.op = op,
                  .type = type,
                  .shape = {2},
                  .stepsBefore = steps,
                  .stepsAfter = steps,
                  .salt = salt}},
                /*isKernel=*/true,
                {4}};
  repair(recipe, targetNamed("gfx942"));
  return recipe;
}

TEST(Expressions, AreDefinedOnHostileInputsInBothLanguages) {
  Target target = targetNamed("gfx942");
  SourceReader reader;
  for (uint32_t salt = 0; salt < 400; ++salt) {
    Recipe recipe = withSteps(salt % 3 ? Op::Expression : Op::VectorReduction,
                              commonTypes()[salt % commonTypes().size()], 8, salt);
    std::string text = render(recipe, target);
    auto source = reader.read({text, "case"}, recipe.language());
    ASSERT_TRUE(bool(source)) << llvm::toString(source.takeError()) << text;
    const SourceFunction &function = *(*source)->functions().front();
    for (unsigned sample = 0; sample < hostilePatternCount(); ++sample) {
      TermBuilder terms;
      Launch launch(terms, function.signature, target, recipe.block, hostileInputs(sample));
      ASSERT_NO_THROW(
          EXPECT_TRUE(runToEnd(function, launch, Memory::Side::Source)->undefinedIf.isFalse()))
          << text;
    }
  }
}

TEST(Expressions, ReachEveryOperationAndFlag) {
  std::string text;
  for (const Batch &batch : sampleBatches(60, {.ops = {Op::Expression}}))
    text += textOf(batch);
  for (ScalarType type : {i32, f32})
    for (const Operation &operation : operationsOn(type)) {
      llvm::StringRef name = operation.inLlvm;
      std::string use = name.consume_front("@") ? "@llvm." + name.str() + "." : "= " + name.str();
      EXPECT_TRUE(llvm::StringRef(text).contains(use)) << use;
    }
  for (const char *part : {"shl nsw", "mul nuw", "ashr exact", "or disjoint", ".sat.i32.f32"})
    EXPECT_TRUE(llvm::StringRef(text).contains(part)) << part;
}

TEST(Expressions, OneWithFewerStepsBeginsInTheSameWay) {
  Target target = targetNamed("gfx942");
  auto firstStep = [&](unsigned steps, uint32_t salt) {
    std::string text = render(withSteps(Op::Expression, i32, steps, salt), target);
    return llvm::StringRef(text).split("%t = ").second.split('\n').first.str();
  };
  for (uint32_t salt = 1; salt < 40; ++salt)
    EXPECT_EQ(firstStep(1, salt), firstStep(5, salt));
}

TEST(Expressions, AreRoundReductionsTooAndMostCasesHaveAReduction) {
  double alone = 0, all = 0;
  bool hasBefore = false, hasAfter = false;
  for (const Batch &batch : sampleBatches(400))
    for (const Recipe &recipe : batch.recipes) {
      const Reduction &first = recipe.reductions.front();
      all += 1;
      alone += first.op == Op::Expression;
      hasBefore |= first.stepsBefore > 0;
      hasAfter |= first.stepsAfter > 0 && first.op != Op::Expression;
    }
  EXPECT_TRUE(hasBefore && hasAfter);
  EXPECT_GT(alone, 0);
  EXPECT_LT(alone / all, 1.0 / 3);
}

} // namespace
} // namespace lanecheck::gen
