#include "generators/Matrix.h"
#include "generators/Ops.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck::gen {

static constexpr unsigned batchSize = 64;

/// Adds the plain recipe with a change.
using Adder = function_ref<void(function_ref<void(Recipe &, Reduction &)>)>;

/// What the size of a case is depends on the op: a workgroup, a cluster or a vector.
static void addSizes(const Reduction &plain, Target target, Adder add) {
  auto addBlocks = [&](ArrayRef<BlockSize> blocks) {
    for (BlockSize block : blocks)
      add([&](Recipe &recipe, Reduction &) {
        recipe.isKernel = true;
        recipe.block = block;
      });
  };

  const OpInfo &info = infoOf(plain.op);
  if (info.has(IsFold))
    return;
  add([](Recipe &, Reduction &) {});
  if (info.reach == Reach::Workgroup) {
    addBlocks({{1}, {2}, {16}, {24}, {32}, {64}, {96}, {128}, {256}, {1024}, {8, 4, 2}});
  } else if (info.reach == Reach::ActiveLanes) {
    addBlocks({{1}, {24}, {128}});
    add([](Recipe &, Reduction &reduction) { reduction.isSharedCell = true; });
  } else if (info.reach == Reach::FullWave) {
    for (unsigned size = 1; size <= target.waveSize; size *= 2)
      for (unsigned stride : {1, 2})
        add([&](Recipe &, Reduction &reduction) {
          reduction.clusterSize = size;
          reduction.clusterStride = stride;
        });
    for (unsigned length : {2, 3})
      add([&](Recipe &, Reduction &reduction) { reduction.shape = {length}; });
  } else if (info.has(HasDimensions)) {
    for (const SmallVector<unsigned, 3> &shape : {SmallVector<unsigned, 3>{4, 3}, {2, 3, 4}})
      for (unsigned dimensions : {1, 2, 3, 5})
        add([&](Recipe &, Reduction &reduction) {
          reduction.shape = shape;
          reduction.reducedDims = dimensions;
        });
  } else {
    for (unsigned length : {2, 3, 4, 5, 7, 8, 16, 17, 32, 64})
      add([&](Recipe &, Reduction &reduction) { reduction.shape = {length}; });
  }
}

static void addOrderings(Sync sync, Adder add) {
  for (SyncScope scope : {SyncScope::Workgroup, SyncScope::Device, SyncScope::System})
    for (Ordering ordering : allOf<Ordering>())
      add([&](Recipe &recipe, Reduction &reduction) {
        recipe.isKernel = true;
        std::tie(reduction.sync, reduction.scope, reduction.ordering) =
            std::tuple(sync, scope, ordering);
      });
}

/// What lies round an op depends little on the op, so `llvm.vector.reduce` stands for all in most.
static void addSurroundings(const Reduction &plain, Target, Adder add) {
  if (plain.kind != Kind::Add || plain.type != i32 || infoOf(plain.op).has(IsFold))
    return;
  Op op = plain.op;
  add([](Recipe &, Reduction &reduction) { reduction.grid = Grid::XFirst; });
  if (infoOf(op).language == Language::LlvmIr)
    add([](Recipe &, Reduction &reduction) {
      reduction.call = Call::Exported;
      reduction.control = Control::LaneBranch;
    });
  if (op == Op::Atomic) {
    add([](Recipe &, Reduction &reduction) { reduction.takesPointers = true; });
    addOrderings(Sync::None, add);
  }
  if (op != Op::VectorReduce)
    return;
  for (Sync sync : drop_begin(allOf<Sync>()))
    addOrderings(sync, add);
  for (Gather gather : allOf<Gather>())
    add([&](Recipe &, Reduction &reduction) {
      reduction.grid = Grid::YFirst;
      reduction.gather = gather;
    });
  for (Alignment alignment : allOf<Alignment>())
    for (bool isVolatile : {false, true})
      add([&](Recipe &, Reduction &reduction) {
        reduction.shape = {4};
        reduction.takesPointers = true;
        std::tie(reduction.alignment, reduction.isVolatile, reduction.isNoAlias) =
            std::tuple(alignment, isVolatile, !isVolatile);
      });
}

/// Each kind and type has an inclusive scan, and a few have every combiner in every form.
static void addFolds(const Reduction &plain, Target target, Adder add) {
  if (plain.op == Op::AllReduce && plain.type == i64 && isMinOrMax(plain.kind))
    add([](Recipe &, Reduction &reduction) {
      reduction.hasRegion = true;
      reduction.combiner = Combiner::Arg;
    });
  if (!infoOf(plain.op).has(IsFold))
    return;
  add([](Recipe &, Reduction &reduction) { reduction.scan = Scan::Inclusive; });
  if (!is_contained({i32, f32}, plain.type) || plain.fastMath ||
      !is_contained({Kind::Add, Kind::SMax, Kind::MaxNum}, plain.kind))
    return;
  for (Combiner combiner : allOf<Combiner>())
    for (Scan scan : allOf<Scan>())
      for (Order order : {Order::Split, Order::Tree})
        add([&](Recipe &recipe, Reduction &reduction) {
          std::tie(reduction.combiner, reduction.scan, reduction.order) =
              std::tuple(combiner, scan, order);
          if (infoOf(plain.op).reach == Reach::Workgroup && order == Order::Tree)
            recipe.block = {2 * target.waveSize};
        });
}

/// Each kind and type has a short and a long tensor, and a few have every shape, axis and layout.
static void addTensors(const Reduction &plain, Target target, Adder add) {
  using Shape = SmallVector<unsigned, 3>;
  auto addEachAxis = [&](const Shape &shape, unsigned warps, Layout layout, Combiner combiner) {
    for (unsigned axis = 0; axis < shape.size(); ++axis)
      for (Scan scan : {Scan::Inclusive, Scan::Reverse})
        add([&](Recipe &recipe, Reduction &reduction) {
          recipe.block = {warps * target.waveSize};
          std::tie(reduction.shape, reduction.reducedDims, reduction.scan, reduction.layout,
                   reduction.combiner) = std::tuple(shape, 1U << axis, scan, layout, combiner);
        });
  };
  for (unsigned length : {8, 256})
    addEachAxis({length}, 2, Layout::None, Combiner::Plain);
  if (!is_contained({i32, f32}, plain.type) || !is_contained({Kind::Add, Kind::SMax}, plain.kind))
    return;
  for (Combiner combiner : allOf<Combiner>())
    addEachAxis({4, 32}, 2, Layout::None, combiner);
  if (plain.kind != Kind::Add)
    return;
  for (const Shape &shape :
       {Shape{1}, {2}, {4}, {32}, {64}, {1024}, {2, 64}, {64, 2}, {2, 4, 8}, {2, 2, 4, 4}})
    for (unsigned warps : {1, 4})
      addEachAxis(shape, warps, Layout::None, Combiner::Plain);
  for (Layout layout : allOf<Layout>())
    if (plain.op == Op::TritonReduce || layout <= Layout::Blocked)
      addEachAxis({16, 16}, 2, layout, Combiner::Plain);
}

static void addExpressions(const Reduction &, Target, Adder add) {
  for (uint32_t salt = 1; salt <= 16; ++salt)
    add([&](Recipe &, Reduction &reduction) { reduction.salt = salt; });
}

using Variation = void (*)(const Reduction &, Target, Adder);

static std::vector<Recipe> variantsOf(const Recipe &plain, Target target, Variation vary) {
  std::vector<Recipe> recipes;
  auto add = [&](function_ref<void(Recipe &, Reduction &)> change) {
    Recipe recipe = plain;
    change(recipe, recipe.reductions.front());
    repair(recipe, target);
    if (!is_contained(recipes, recipe))
      recipes.push_back(std::move(recipe));
  };
  const Reduction &reduction = plain.reductions.front();
  if (plain.isTriton() == (vary == addTensors) &&
      (reduction.op == Op::Expression) == (vary == addExpressions))
    vary(reduction, target, add);
  return recipes;
}

static std::vector<Batch> batchesOf(Op op, Target target, const Filters &filters, Variation vary) {
  std::vector<Batch> batches;
  for (const Recipe &plain : plainRecipes(op, target, filters))
    for (Recipe &recipe : variantsOf(plain, target, vary)) {
      SmallVector<Strategy, 4> strategies = strategiesIn(filters, recipe, target);
      if (strategies.empty())
        continue;
      auto batch = find_if(batches, [&](const Batch &batch) {
        return batch.strategies == strategies && batch.recipes.size() < batchSize;
      });
      if (batch == batches.end())
        batch = batches.insert(batch, {filters.configurationFor(target, strategies.front()),
                                       recipe.language(), strategies});
      batch->recipes.push_back(std::move(recipe));
    }
  return batches;
}

Expected<std::vector<Batch>> sweepBatches(const Filters &filters) {
  std::vector<Batch> batches;
  // A sweep resumes by the number of its batch, so a new variation goes last.
  for (Variation vary : {addSizes, addSurroundings, addFolds, addTensors, addExpressions})
    for (Target target : targetsIn(filters))
      for (Op op : opsIn(filters))
        for (Batch &batch : batchesOf(op, target, filters, vary))
          batches.push_back(std::move(batch));
  if (batches.empty())
    return nothingMatches();
  return batches;
}

} // namespace lanecheck::gen
