// Triton's cases, as far as they can be tested without Triton. ci/triton compiles them.
#include "generators/Ops.h"
#include "harness/check/Checker.h"
#include "tests/generators/Samples.h"

#include <gmock/gmock.h>
#include <set>

namespace lanecheck::gen {
namespace {

Filters tritonFilters() {
  Filters filters{.ops = opsFor(/*isTriton=*/true)};
  filters.targets = {targetNamed("sm_90"), targetNamed("gfx942"), targetNamed("gfx1100")};
  return filters;
}

/// Runs the source on constants. That stops at a race, at undefined behaviour and at an unknown op.
void expectRuns(SourceReader &reader, const Recipe &recipe, Target target) {
  std::string text = render(recipe, target);
  auto source = reader.read({text, "case"}, Language::Mlir);
  ASSERT_TRUE(static_cast<bool>(source)) << llvm::toString(source.takeError()) << text;
  ASSERT_THAT((*source)->functions(), testing::SizeIs(1)) << text;
  const SourceFunction &kernel = *(*source)->functions().front();
  TermBuilder terms;
  Launch launch(terms, kernel.signature, target, recipe.block,
                [](const Input &input, unsigned) { return input.element.value_or(3) % 2; });
  try {
    runToEnd(kernel, launch, Memory::Side::Source);
  } catch (const std::runtime_error &stop) {
    ADD_FAILURE() << stop.what() << "\n" << text;
  }
}

TEST(TritonCases, RandomOnesAreReadAndRun) {
  SourceReader reader;
  for (const Batch &batch : sampleBatches(12, tritonFilters()))
    for (const Recipe &recipe : batch.recipes)
      expectRuns(reader, recipe, batch.configuration.target);
}

TEST(TritonCases, ThoseOfTheSweepAreReadAndRun) {
  SourceReader reader;
  Filters filters = tritonFilters();
  filters.kinds = {Kind::Add};
  filters.types = {f32};
  filters.targets.resize(1);
  std::vector<Batch> batches = llvm::cantFail(sweepBatches(filters));
  ASSERT_THAT(batches, testing::Not(testing::IsEmpty()));
  for (const Batch &batch : batches)
    for (const Recipe &recipe : batch.recipes)
      expectRuns(reader, recipe, batch.configuration.target);
}

TEST(TritonCases, ReachEveryRankAxisLayoutAndCombiner) {
  std::set<std::pair<size_t, unsigned>> axes;
  std::set<Layout> layouts;
  std::set<Combiner> combiners;
  for (const Batch &batch : sampleBatches(100, tritonFilters()))
    for (const Recipe &recipe : batch.recipes)
      for (const Reduction &reduction : recipe.reductions) {
        axes.emplace(reduction.shape.size(), reduction.reducedDims);
        layouts.insert(reduction.layout);
        combiners.insert(reduction.combiner);
      }
  EXPECT_EQ(axes.size(), 1U + 2 + 3 + 4);
  EXPECT_THAT(layouts, testing::ElementsAreArray(allOf<Layout>()));
  EXPECT_THAT(combiners, testing::ElementsAreArray(allOf<Combiner>()));
}

TEST(TritonCases, AreMadeOnlyIfTheirOpsAreNamed) {
  for (const Batch &batch : sampleBatches(200))
    EXPECT_FALSE(batch.recipes.front().isTriton());
}

} // namespace
} // namespace lanecheck::gen
