#include "generators/Ops.h"
#include "tests/generators/Samples.h"

#include <gmock/gmock.h>
#include <set>

namespace lanecheck::gen {
namespace {

TEST(Sweep, HasEveryOpAndStrategyOverBothVendors) {
  std::set<Op> ops;
  std::set<Strategy> strategies;
  Filters filters{{.targets = {targetNamed("sm_90"), targetNamed("gfx1100")}}};
  for (const Batch &batch : llvm::cantFail(sweepBatches(filters))) {
    EXPECT_LE(batch.recipes.size(), 64U);
    ops.insert(batch.recipes.front().reductions.front().op);
    strategies.insert(batch.strategies.begin(), batch.strategies.end());
  }
  EXPECT_EQ(ops.size(), opsFor(/*isTriton=*/false).size());
  EXPECT_EQ(strategies.size(), static_cast<size_t>(Strategy::Iterative) + 1);
}

TEST(Sweep, HasEachCaseOnceAndReordersOnlyWhereThatIsAllowed) {
  Target target = targetNamed("sm_90");
  Filters filters{.ops = {Op::VectorReduce}, .types = {f32}};
  filters.targets = {target};
  std::set<std::string> texts;
  for (const Batch &batch : llvm::cantFail(sweepBatches(filters)))
    for (const Recipe &recipe : batch.recipes) {
      EXPECT_TRUE(texts.insert(render(recipe, target)).second);
      const Reduction &reduction = recipe.reductions.front();
      bool isOrdered = rounds(reduction) && !reduction.fastMath;
      EXPECT_EQ(llvm::is_contained(batch.strategies, Strategy::Tree), !isOrdered);
    }
  // Six kinds, two of them both ordered and unordered, in eleven lengths.
  EXPECT_EQ(texts.size(), 8U * 11);
}

TEST(Sweep, KeepsTheNumbersOfItsBatchesAndAddsSurroundingsLast) {
  auto hasSurroundings = [](const Batch &batch) {
    const Reduction &last = batch.recipes.back().reductions.front();
    return last.grid != Grid::None || last.call != Call::None || last.takesPointers ||
           last.ordering != Ordering::Relaxed;
  };
  std::vector<Batch> batches =
      llvm::cantFail(sweepBatches({{.targets = {targetNamed("sm_90"), targetNamed("gfx942")}}}));
  auto first = llvm::find_if(batches, hasSurroundings);
  // As many as release 0.5.0 has.
  EXPECT_EQ(first - batches.begin(), 440);
  EXPECT_NE(first, batches.end());
  auto partOf = [](const Batch &batch) {
    const Reduction &last = batch.recipes.back().reductions.front();
    bool isFold = infoOf(last.op).has(IsFold) || last.combiner != Combiner::Plain;
    return std::pair(last.op == Op::Expression, isFold);
  };
  EXPECT_TRUE(std::ranges::is_sorted(batches, {}, partOf));
}

TEST(Sweep, FiltersThatLeaveNothingAreAnError) {
  auto batches = sweepBatches({.kinds = {Kind::Xor}, .types = {f32}});
  ASSERT_FALSE(batches);
  EXPECT_THAT(llvm::toString(batches.takeError()), testing::HasSubstr("drop a filter"));
}

} // namespace
} // namespace lanecheck::gen
