// The steps by which a recipe shrinks. They lead to one plainest form, an i32 sum with nothing
// round it, so that different cases of one fault tend to end as the same recipe.

#include "generators/Generator.h"
#include "generators/Ops.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;

namespace lanecheck::gen {

static unsigned rankOf(ScalarType type) {
  ArrayRef<ScalarType> regular = commonTypes().drop_back();
  unsigned rank = find(regular, type) - regular.begin();
  return rank < regular.size() ? rank : rank + type.width;
}

static bool hasAtomicBesideOp(const Reduction &reduction) {
  return hasReadModifyWrite(reduction) && !infoOf(reduction.op).has(IsAtomic);
}

/// Compared from the left. Each step must lower it, so shrinking ends.
static std::vector<unsigned> complexityOf(const Recipe &recipe, Target target) {
  std::vector<unsigned> measures = {static_cast<unsigned>(recipe.reductions.size())};
  auto add = [&](auto... values) { (measures.push_back(static_cast<unsigned>(values)), ...); };
  for (const Reduction &reduction : recipe.reductions)
    add(reduction.stepsBefore, reduction.stepsAfter, hasAtomicBesideOp(reduction), reduction.op,
        reduction.control, reduction.operand, reduction.feed, reduction.use, reduction.space,
        reduction.mask, reduction.flaw, reduction.start, reduction.order, reduction.shuffle,
        reduction.noWrap, reduction.hint, reduction.flushesDenormals, reduction.leavesIeeeMode,
        rankOf(reduction.type), reduction.kind, reduction.fastMath, !reduction.isUniform,
        reduction.hasRegion, reduction.usesSelect, reduction.isSharedCell, reduction.usesOldValue,
        reduction.combiner, reduction.scan, reduction.layout);
  for (const Reduction &reduction : recipe.reductions)
    add(reduction.gather, reduction.grid, reduction.sync, reduction.call, reduction.ordering,
        reduction.scope, reduction.usesFences, reduction.ordersOneSpace, reduction.isVolatile,
        reduction.isNoAlias, reduction.alignment, reduction.takesPointers);
  // A size that is a power of two is simpler than any that is not.
  for (const Reduction &reduction : recipe.reductions) {
    // A cluster is one more attribute on an op, but fewer steps where they are written out.
    bool wholeWaveIsLonger = infoOf(reduction.op).has(IsWrittenOut) && !reduction.clusterSize;
    add(reduction.shape.size(), popcount(reduction.length()) > 1, reduction.length(),
        reduction.reducedDims, reduction.clusterStride,
        wholeWaveIsLonger ? target.waveSize + 1 : reduction.clusterSize);
  }
  const BlockSize &block = recipe.block;
  add(recipe.isKernel, !has_single_bit(block.threads()), block.threads(), block.z, block.y);
  for (const Reduction &reduction : recipe.reductions) {
    add(reduction.axisOrder, product_of(reduction.perThread));
    append_range(measures, concat<const unsigned>(reduction.lanes, reduction.warps));
    add(reduction.salt);
  }
  return measures;
}

std::vector<BlockSize> simplerBlocks(BlockSize block, Target target) {
  unsigned threads = block.threads(), wave = target.waveSize;
  std::vector<BlockSize> blocks;
  for (unsigned count : {1U, 2U, 3U, 32U, 33U, 64U, 65U, 96U, 128U, 192U, threads / 2,
                         bit_floor(threads), threads - wave, threads - 1, threads}) {
    bool isLessRegular = (has_single_bit(threads) && !has_single_bit(count)) ||
                         (threads % 32 == 0 && count % 32 != 0 && !has_single_bit(count));
    BlockSize simpler{count};
    if (count && count <= threads && !isLessRegular && simpler != block &&
        !is_contained(blocks, simpler))
      blocks.push_back(simpler);
  }
  return blocks;
}

namespace {

class Candidates {
public:
  Candidates(const Recipe &original, Target target)
      : original(original), target(target), complexity(complexityOf(original, target)) {}

  std::vector<Recipe> collect() {
    unsigned count = original.reductions.size();
    for (unsigned index = 0; index < count; ++index)
      offer([&](Recipe &recipe) { recipe.reductions = {original.reductions[index]}; });
    for (unsigned index = 0; index < count; ++index)
      offer([&](Recipe &recipe) { recipe.reductions.erase(recipe.reductions.begin() + index); });
    for (current = 0; current < count; ++current) {
      simplifyMemory();
      simplifyContext();
    }
    simplifyLaunch();
    for (current = 0; current < count; ++current) {
      if (original.isTriton())
        simplifyLayout();
      simplifySize();
      simplifyOp();
    }
    return std::move(recipes);
  }

private:
  void offer(function_ref<void(Recipe &)> change) {
    Recipe recipe = original;
    change(recipe);
    repair(recipe, target);
    if (recipe.isTriton() == original.isTriton() && complexityOf(recipe, target) < complexity &&
        !is_contained(recipes, recipe))
      recipes.push_back(std::move(recipe));
  }

  template <typename Field, typename NewValue>
  void set(Field Reduction::*field, const NewValue &value) {
    offer([&](Recipe &recipe) { recipe.reductions[current].*field = value; });
  }

  /// Offers all of the fields at their defaults, and then each alone.
  template <typename... Fields>
  void reset(Fields... fields) {
    const Reduction plain;
    offer([&](Recipe &recipe) { ((recipe.reductions[current].*fields = plain.*fields), ...); });
    (set(fields, plain.*fields), ...);
  }

  /// Offers each plainer value.
  template <typename Enum>
  void lower(Enum Reduction::*field) {
    for (Enum value : allOf<Enum>())
      if (value < original.reductions[current].*field)
        set(field, value);
  }

  void simplifyMemory() {
    reset(&Reduction::grid, &Reduction::sync, &Reduction::call, &Reduction::ordering,
          &Reduction::scope, &Reduction::usesFences, &Reduction::ordersOneSpace,
          &Reduction::isVolatile, &Reduction::isNoAlias, &Reduction::alignment,
          &Reduction::takesPointers);
    lower(&Reduction::gather);
    lower(&Reduction::grid);
    lower(&Reduction::sync);
    lower(&Reduction::call);
    lower(&Reduction::ordering);
    lower(&Reduction::scope);
    lower(&Reduction::alignment);
  }

  void simplifyContext() {
    reset(&Reduction::stepsBefore, &Reduction::stepsAfter);
    for (auto steps : {&Reduction::stepsBefore, &Reduction::stepsAfter})
      for (unsigned fewer = 1; fewer < original.reductions[current].*steps; ++fewer)
        set(steps, fewer);
    reset(&Reduction::control, &Reduction::operand, &Reduction::feed, &Reduction::use,
          &Reduction::space, &Reduction::shuffle, &Reduction::flushesDenormals,
          &Reduction::leavesIeeeMode);
    reset(&Reduction::mask, &Reduction::flaw, &Reduction::start, &Reduction::order,
          &Reduction::fastMath, &Reduction::hasRegion, &Reduction::usesSelect,
          &Reduction::isSharedCell, &Reduction::usesOldValue, &Reduction::noWrap, &Reduction::hint);
    lower(&Reduction::combiner);
    lower(&Reduction::scan);
    set(&Reduction::isUniform, true);

    // One more element may do what the start value does.
    const Reduction &old = original.reductions[current];
    offer([&](Recipe &recipe) {
      recipe.reductions[current].start = Start::None;
      recipe.reductions[current].shape = {bit_ceil(old.length() + 1)};
    });
  }

  void simplifyLaunch() {
    offer([](Recipe &recipe) { recipe.isKernel = false; });
    for (BlockSize block : simplerBlocks(original.block, target))
      offer([&](Recipe &recipe) { recipe.block = block; });
    offer([](Recipe &recipe) { recipe.block = {bit_ceil(recipe.block.threads())}; });
  }

  void simplifySize() {
    const Reduction &reduction = original.reductions[current];
    for (auto [dimension, size] : enumerate(reduction.shape)) {
      SmallVector<unsigned, 3> shape = reduction.shape;
      shape.erase(shape.begin() + dimension);
      set(&Reduction::shape, shape);
      shape = reduction.shape;
      for (unsigned smaller :
           {1U, 2U, 3U, 4U, 5U, 8U, size / 2, bit_floor(size - 1), size - 2, size - 1}) {
        shape[dimension] = smaller;
        if (smaller && smaller < size && (has_single_bit(smaller) || !has_single_bit(size)))
          set(&Reduction::shape, shape);
      }
      shape[dimension] = bit_ceil(size);
      set(&Reduction::shape, shape);
    }
    set(&Reduction::reducedDims, reduction.reducedDims & (reduction.reducedDims - 1));
    reset(&Reduction::clusterSize, &Reduction::clusterStride);
    set(&Reduction::clusterStride, reduction.clusterStride / 2);
    for (unsigned size = 2; size <= target.waveSize; size *= 2)
      set(&Reduction::clusterSize, size);
  }

  void simplifyLayout() {
    const Reduction &reduction = original.reductions[current];
    constexpr std::array tilings = {&Reduction::perThread, &Reduction::lanes, &Reduction::warps};
    lower(&Reduction::layout);
    for (unsigned axis = 0; axis < reduction.shape.size(); ++axis)
      for (unsigned order : {0, 1})
        offer([&](Recipe &recipe) {
          Reduction &changed = recipe.reductions[current];
          for (auto *sizes : {&changed.shape, &changed.perThread, &changed.lanes, &changed.warps})
            if (axis < sizes->size())
              sizes->erase(sizes->begin() + axis);
          changed.reducedDims >>= changed.reducedDims >> axis > 1;
          changed.axisOrder = order;
        });
    for (unsigned order : {0, 1})
      set(&Reduction::axisOrder, order);
    for (auto tiling : tilings)
      for (auto [axis, size] : enumerate(reduction.*tiling))
        for (unsigned smaller : {1U, size / 2})
          offer([&](Recipe &recipe) { (recipe.reductions[current].*tiling)[axis] = smaller; });
    // One warp fewer, along each axis in turn.
    for (auto [axis, size] : enumerate(reduction.warps))
      if (size > 1)
        offer([&](Recipe &recipe) {
          recipe.reductions[current].warps[axis] /= 2;
          recipe.block.x /= 2;
        });
  }

  /// A fault in a fold may be one of the exchange that it is made of.
  void offerPlainExchanges() {
    Op exchange = original.language() == Language::Mlir            ? Op::GpuShuffle
                  : original.reductions[current].op == Op::DppFold ? Op::UpdateDpp
                  : target.isAmd()                                 ? Op::Bpermute
                                                                   : Op::NvvmShuffle;
    for (Order order : {Order::Split, Order::Tree, Order::Sequential})
      for (uint32_t salt = 0; salt < 4; ++salt)
        offer([&](Recipe &recipe) {
          Reduction &changed = recipe.reductions[current];
          std::tie(changed.op, changed.order, changed.salt) = std::tuple(exchange, order, salt);
        });
  }

  void simplifyOp() {
    const Reduction &reduction = original.reductions[current];
    for (ScalarType type : commonTypes())
      set(&Reduction::type, type);
    for (Kind kind : allOf<Kind>())
      set(&Reduction::kind, kind);
    for (unsigned flag = 1; flag < Fast; flag *= 2)
      set(&Reduction::fastMath, reduction.fastMath & ~flag);
    for (uint32_t salt : {0, 1, 2})
      set(&Reduction::salt, salt);
    // A fault may seem to need its kind or type only because of the salt, or of too few lanes.
    if (!featuresOf(original).empty())
      for (uint32_t salt = 0; salt < 8; ++salt)
        for (Kind kind : {Kind::Add, reduction.kind})
          offer([&](Recipe &recipe) {
            Reduction &changed = recipe.reductions[current];
            if (changed.type == i32 && changed.kind == kind)
              return;
            std::tie(changed.type, changed.kind, changed.salt) = std::tuple(i32, kind, salt);
            if (infoOf(changed.op).has(TakesShortWave) && has_single_bit(recipe.block.threads()))
              recipe.block = {target.waveSize};
          });
    // A fault of an atomic beside the op may be one of the atomic op.
    if (hasAtomicBesideOp(reduction))
      set(&Reduction::op, atomicOpOf(original.language()));
    if (infoOf(reduction.op).has(IsFold))
      offerPlainExchanges();
    // A fault in the context, or in the back end, does not need the op that it was found with.
    set(&Reduction::op,
        original.language() == Language::Mlir ? Op::VectorReduction : Op::VectorReduce);
    set(&Reduction::control,
        is_contained({Control::DataBranch, Control::BothArms}, reduction.control)
            ? Control::LaneBranch
            : Control::Loop);
    if (reduction.op == Op::TritonScan)
      set(&Reduction::op, Op::TritonReduce);
    set(&Reduction::shuffle, Shuffle::Reverse);
    set(&Reduction::hint, Hint::Vectorize);
    if (reduction.operand != Operand::Uniform)
      set(&Reduction::operand, Operand::Constant);
    set(&Reduction::mask, Mask::Loaded);
    set(&Reduction::space, AddressSpace::Global);
  }

  const Recipe &original;
  const Target target;
  const std::vector<unsigned> complexity;
  /// The reduction that `set` and `reset` change.
  unsigned current = 0;
  std::vector<Recipe> recipes;
};

} // namespace

std::vector<Recipe> simplerRecipes(const Recipe &recipe, Target target) {
  return Candidates(recipe, target).collect();
}

} // namespace lanecheck::gen
