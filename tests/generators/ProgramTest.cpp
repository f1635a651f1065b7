#include "generators/Random.h"
#include "harness/check/Checker.h"
#include "tests/generators/Samples.h"

#include <gmock/gmock.h>

namespace lanecheck::gen {
namespace {

testing::AssertionResult parses(SourceReader &reader, llvm::ArrayRef<Recipe> recipes,
                                Target target) {
  std::string text = render(recipes, target);
  auto source = reader.read({text, "batch"}, recipes.front().language());
  if (!source)
    return testing::AssertionFailure() << llvm::toString(source.takeError());
  if ((*source)->functions().size() != recipes.size())
    return testing::AssertionFailure() << "functions are missing from\n" << text;
  return testing::AssertionSuccess();
}

TEST(Programs, RandomOnesParseAndVerify) {
  SourceReader reader;
  for (const Batch &batch : sampleBatches(60))
    ASSERT_TRUE(parses(reader, batch.recipes, batch.configuration.target));
}

TEST(Programs, ThoseOfTheSweepParseAndVerify) {
  SourceReader reader;
  Filters filters{.kinds = {Kind::Add, Kind::Minimum},
                  .types = {ScalarType::integer(24), ScalarType::floating(Format::F32)},
                  .targets = {targetNamed("sm_100a"), targetNamed("gfx1201")}};
  for (const Batch &batch : llvm::cantFail(sweepBatches(filters)))
    ASSERT_TRUE(parses(reader, batch.recipes, batch.configuration.target));
}

void mutateBlindly(Recipe &recipe, Random &random) {
  auto scramble = [&](auto &...fields) {
    ((fields = random.percent(25) ? static_cast<std::decay_t<decltype(fields)>>(random.below(256))
                                  : fields),
     ...);
  };
  scramble(recipe.isKernel, recipe.block.x, recipe.block.y, recipe.block.z);
  for (Reduction &reduction : recipe.reductions) {
    scramble(reduction.op, reduction.kind, reduction.type.width, reduction.type.format,
             reduction.reducedDims, reduction.clusterSize, reduction.clusterStride,
             reduction.fastMath, reduction.hasRegion, reduction.isSharedCell, reduction.operand,
             reduction.space, reduction.feed, reduction.start, reduction.mask, reduction.order,
             reduction.flaw, reduction.use, reduction.control);
    if (random.percent(25))
      reduction.shape.push_back(random.below(300));
  }
}

TEST(Programs, RepairMakesAValidOneOfAnyRecipe) {
  SourceReader reader;
  Random random(1, 0);
  for (Batch &batch : sampleBatches(20))
    for (Recipe &recipe : batch.recipes) {
      mutateBlindly(recipe, random);
      repair(recipe, batch.configuration.target);
      ASSERT_TRUE(parses(reader, recipe, batch.configuration.target));
    }
}

// The judge leaves a source that races, or has undefined behaviour, undecided.
TEST(Programs, HaveNoRaceOrUndefinedBehaviour) {
  Checker checker;
  for (const Batch &batch : sampleBatches(100)) {
    const Recipe &recipe = batch.recipes.front();
    std::string text = render(recipe, batch.configuration.target);
    SourceModule module = llvm::cantFail(checker.read({text, "case"}, batch.language));
    Case subject{functionName(0), batch.configuration, recipe.block};
    subject.usesSolver = false;
    Result result = checker.judge(module, subject, *module.find(subject.function));
    EXPECT_LE(result.verdict, Verdict::Tested) << result.reason << "\n" << text;
  }
}

} // namespace
} // namespace lanecheck::gen
