#include "generators/Mix.h"
#include "generators/Ops.h"
#include "tests/generators/Samples.h"

#include <gmock/gmock.h>
#include <set>

namespace lanecheck::gen {
namespace {

using testing::HasSubstr;
using testing::IsSubsetOf;
using testing::IsSupersetOf;

const std::vector<Batch> &manyBatches() {
  static const std::vector<Batch> batches = sampleBatches(1600);
  return batches;
}

/// The values that `property` takes over the reductions of one op, or of all.
template <typename Property>
auto reached(Property property, std::optional<Op> op = {}) {
  std::set<std::decay_t<std::invoke_result_t<Property, const Reduction &>>> values;
  for (const Batch &batch : manyBatches())
    for (const Recipe &recipe : batch.recipes)
      for (const Reduction &reduction : recipe.reductions)
        if (!op || reduction.op == op)
          values.insert(std::invoke(property, reduction));
  return values;
}

template <typename Enum>
void expectAll(Enum Reduction::*field, std::optional<Op> op = {}) {
  EXPECT_THAT(reached(field, op), testing::ElementsAreArray(allOf<Enum>()))
      << (op ? nameOf(*op).str() : "any op");
}

bool anyRecipe(llvm::function_ref<bool(const Recipe &, Target)> holds) {
  return llvm::any_of(manyBatches(), [&](const Batch &batch) {
    return llvm::any_of(batch.recipes, [&](const Recipe &recipe) {
      return holds(recipe, batch.configuration.target);
    });
  });
}

TEST(RandomBatch, SameSeedAndIndexGiveTheSameText) {
  auto text = [](uint64_t seed, uint64_t index) {
    return textOf(llvm::cantFail(randomBatch(seed, index)));
  };
  EXPECT_EQ(text(7, 3), text(7, 3));
  EXPECT_NE(text(7, 3), text(7, 4));
  EXPECT_NE(text(7, 3), text(8, 3));
  EXPECT_NE(text(7, 3), text(3, 7));
}

TEST(RandomBatch, ReachesEveryOpKindAndContext) {
  EXPECT_THAT(reached(&Reduction::op), testing::ElementsAreArray(opsFor(/*isTriton=*/false)));
  expectAll(&Reduction::kind);
  expectAll(&Reduction::operand);
  expectAll(&Reduction::space);
  expectAll(&Reduction::feed);
  expectAll(&Reduction::shuffle);
  expectAll(&Reduction::noWrap);
  expectAll(&Reduction::hint);
  expectAll(&Reduction::use);
  expectAll(&Reduction::control);
  expectAll(&Reduction::start, Op::VectorReduction);
  expectAll(&Reduction::mask, Op::VectorReduction);
  expectAll(&Reduction::mask, Op::MultiReduction);
  EXPECT_EQ(reached(&Reduction::hasRegion, Op::AllReduce).size(), 2U);
  EXPECT_EQ(reached(&Reduction::flushesDenormals).size(), 2U);
  auto atomicForm = [](const Reduction &atomic) {
    return std::pair(atomic.isSharedCell, atomic.usesOldValue);
  };
  EXPECT_EQ(reached(atomicForm, Op::Atomic).size(), 4U);
}

TEST(RandomBatch, ReachesEveryGridSynchronisationCallAndPointer) {
  expectAll(&Reduction::grid, Op::AllReduce);
  expectAll(&Reduction::gather);
  expectAll(&Reduction::sync);
  expectAll(&Reduction::scope);
  expectAll(&Reduction::ordering, Op::Atomic);
  expectAll(&Reduction::call, Op::WaveReduce);
  expectAll(&Reduction::alignment);
  for (auto flag : {&Reduction::takesPointers, &Reduction::isNoAlias, &Reduction::isVolatile,
                    &Reduction::usesFences, &Reduction::ordersOneSpace})
    EXPECT_EQ(reached(flag, Op::Atomic).size(), 2U);
}

TEST(RandomBatch, ManyAmdAtomicsAcquireForTheWholeDevice) {
  double cases = 0, acquiring = 0;
  for (const Batch &batch : sampleBatches(20, {{.targets = {targetNamed("gfx942")}}, {Op::Atomic}}))
    for (const Recipe &recipe : batch.recipes) {
      const Reduction &atomic = recipe.reductions.front();
      cases += 1;
      acquiring += spansGrid(atomic.scope) && atomic.ordering != Ordering::Relaxed &&
                   atomic.ordering != Ordering::Release;
    }
  EXPECT_GT(acquiring / cases, 0.2);
}

TEST(RandomBatch, ReachesEveryOrderAndNearMissOfEachWrittenOutOp) {
  for (Op op : allOf<Op>())
    if (infoOf(op).has(IsWrittenOut)) {
      EXPECT_EQ(reached(&Reduction::order, op).size(), infoOf(op).has(IsButterfly) ? 2U : 4U);
      expectAll(&Reduction::flaw, op);
    }
}

TEST(RandomBatch, ReachesEveryTypeLengthAndFastMathFlag) {
  for (Op op : {Op::AllReduce, Op::SubgroupReduce, Op::VectorReduction, Op::VectorReduce})
    EXPECT_THAT(reached([](const Reduction &reduction) { return reduction.type.name(); }, op),
                IsSupersetOf({"i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"}));
  EXPECT_THAT(reached([](const Reduction &reduction) { return reduction.type.name(); }),
              IsSupersetOf({"i128", "i7", "i24", "i33"}));
  EXPECT_THAT(reached(&Reduction::length, Op::VectorReduce), IsSupersetOf({1, 3, 17, 64, 256}));
  EXPECT_THAT(reached(&Reduction::length, Op::SubgroupReduce), IsSupersetOf({0, 1, 2, 3, 4, 5}));
  EXPECT_THAT(reached(&Reduction::fastMath), IsSupersetOf({0, 1, 2, 4, 8, 16, 32, 64, 127}));
}

TEST(RandomBatch, ReachesEveryClusterSizeAndStride) {
  auto clusters = reached(
      [](const Reduction &reduction) {
        return std::pair(reduction.clusterSize, reduction.clusterStride);
      },
      Op::SubgroupReduce);
  for (unsigned size = 1; size <= 64; size *= 2)
    for (unsigned stride = 1; size * stride <= 64 && stride < 64; stride *= 2)
      EXPECT_TRUE(clusters.contains({size, stride})) << size << " by " << stride;
}

TEST(RandomBatch, ReachesEveryShapeOfFunctionAndLaunch) {
  EXPECT_TRUE(anyRecipe([](const Recipe &recipe, Target) { return !recipe.isKernel; }));
  EXPECT_TRUE(anyRecipe([](const Recipe &recipe, Target) { return recipe.reductions.size() > 2; }));
  EXPECT_TRUE(anyRecipe([](const Recipe &recipe, Target) { return recipe.block.z > 1; }));
  for (unsigned threads : {1, 24, 96, 1024})
    EXPECT_TRUE(anyRecipe([&](const Recipe &recipe, Target) {
      return recipe.reductions.front().op == Op::AllReduce && recipe.block.threads() == threads;
    })) << threads;
  for (Op op : {Op::WaveReduce, Op::ReduxSync, Op::Atomic})
    EXPECT_TRUE(anyRecipe([&](const Recipe &recipe, Target target) {
      const Reduction &first = recipe.reductions.front();
      return first.op == op && first.control == Control::LaneBranch &&
             recipe.block.threads() % target.waveSize;
    })) << nameOf(op).str();
}

TEST(RandomBatch, ReachesEveryConfiguration) {
  std::set<std::string> targets;
  std::set<Strategy> strategies;
  std::set<std::tuple<unsigned, bool, Selector>> options;
  for (const Batch &batch : manyBatches()) {
    const Configuration &configuration = batch.configuration;
    targets.insert(configuration.target.name());
    strategies.insert(batch.strategies.begin(), batch.strategies.end());
    options.insert({configuration.optLevel, configuration.backendOnly, configuration.selector});
  }
  EXPECT_EQ(targets.size(), allTargets().size());
  EXPECT_EQ(strategies.size(), static_cast<size_t>(Strategy::Iterative) + 1);
  EXPECT_EQ(options.size(), 4U * 2 * 2);
}

TEST(RandomBatch, EachStrategyAppliesToEachRecipe) {
  for (const Batch &batch : sampleBatches(100)) {
    EXPECT_GE(batch.recipes.size(), 16U);
    EXPECT_LE(batch.recipes.size(), 64U);
    for (const Recipe &recipe : batch.recipes) {
      ASSERT_EQ(recipe.language(), batch.language);
      ASSERT_THAT(batch.strategies,
                  IsSubsetOf(strategiesFor(recipe.constructs(), batch.configuration.target)));
    }
  }
}

TEST(RandomBatch, SubgroupReductionsGetFullWaves) {
  EXPECT_FALSE(anyRecipe([](const Recipe &recipe, Target target) {
    return recipe.constructs().subgroupReduce && recipe.block.threads() % target.waveSize;
  }));
}

TEST(RandomBatch, CasesThatTeachLittleAreRareButPresent) {
  double cases = 0, refused = 0, onlyTestable = 0;
  for (const Batch &batch : manyBatches())
    for (Strategy strategy : batch.strategies)
      for (const Recipe &recipe : batch.recipes) {
        Configuration configuration = batch.configuration;
        configuration.strategy = strategy;
        cases += 1;
        refused += isUsuallyRefused(recipe, configuration);
        onlyTestable += isOnlyTestable(recipe, configuration.target);
      }
  EXPECT_GT(refused / cases, 0.001);
  EXPECT_LT(refused / cases, 0.05);
  EXPECT_GT(onlyTestable / cases, 0.005);
  EXPECT_LT(onlyTestable / cases, 0.02);
}

TEST(RandomBatch, KeepsToTheFilters) {
  Filters filters{.kinds = {Kind::Add}, .types = {f16}};
  filters.targets = {targetNamed("sm_80")};
  filters.strategies = {Strategy::Tree};
  filters.optLevel = 1;
  filters.block = BlockSize{3, 2};
  for (const Batch &batch : sampleBatches(12, filters)) {
    EXPECT_EQ(batch.configuration, (Configuration{filters.targets.front(), Strategy::Tree, 1,
                                                  batch.configuration.backendOnly}));
    EXPECT_EQ(batch.strategies.size(), 1U);
    for (const Recipe &recipe : batch.recipes) {
      EXPECT_EQ(recipe.block, filters.block);
      EXPECT_EQ(recipe.reductions.front().type, f16);
      EXPECT_EQ(recipe.reductions.front().kind, Kind::Add);
    }
  }
}

TEST(RandomBatch, FiltersThatLeaveNothingAreAnError) {
  auto batch = randomBatch(1, 0, {{.targets = {targetNamed("gfx942")}}, {Op::ReduxSync}});
  ASSERT_FALSE(batch);
  EXPECT_THAT(llvm::toString(batch.takeError()), HasSubstr("drop a filter"));
}

} // namespace
} // namespace lanecheck::gen
