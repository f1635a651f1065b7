// Which recipes of Triton's ops are valid, and how their tensors are drawn.

#include "generators/Ops.h"
#include "generators/triton/Layouts.h"
#include "generators/triton/Triton.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace lanecheck::gen::triton {

static constexpr unsigned mostAxes = 4, mostWarps = 16, mostInOneTile = 16;
/// Of one tensor in one thread. More would only make a case slow.
static constexpr unsigned mostPerThread = 32;

bool compilesFor(Target target) {
  if (!target.isAmd())
    return target.chip->version >= 80;
  return target.chip->generation() > 10
             ? target.waveSize == 32
             : is_contained({"gfx90a", "gfx942", "gfx950"}, target.chip->name);
}

/// Makes the sizes powers of two whose product is at most `limit`.
static void fit(Shape &sizes, size_t rank, unsigned limit) {
  sizes.resize(rank, 1);
  for (unsigned &size : sizes)
    size = bit_floor(std::clamp(size, 1U, limit));
  while (product_of(sizes, uint64_t(1)) > limit)
    *max_element(sizes) /= 2;
}

/// The same, but exactly. The last axis takes what is left.
static void fill(Shape &sizes, size_t rank, unsigned total) {
  fit(sizes, rank, total);
  sizes.back() *= total / productOf(sizes);
}

static unsigned elementsInEachThread(const Reduction &reduction) {
  Shape shape = reduction.shape;
  if (reduction.layout == Layout::Sliced)
    shape.insert(shape.begin() + reduction.salt % reduction.lanes.size(), 1);
  unsigned count = 1;
  for (auto [size, own, lanes, warps] :
       zip_equal(shape, reduction.perThread, reduction.lanes, reduction.warps))
    count *= std::max(own, size / (lanes * warps));
  return count;
}

static void repairTensor(Reduction &reduction, bool keepsShape, unsigned warps, Target target) {
  Shape &shape = reduction.shape;
  size_t rank = std::clamp<size_t>(shape.size(), 1, mostAxes);
  if (!keepsShape)
    fit(shape, rank,
        std::min(infoOf(reduction.op).maxLength, mostPerThread * warps * target.waveSize));
  unsigned axes = reduction.reducedDims & ((1U << rank) - 1);
  reduction.reducedDims = axes ? bit_floor(axes) : 1;

  Layout &layout = reduction.layout;
  constexpr unsigned smallestMatrix = 16;
  if (layout == Layout::Matrix && (rank != 2 || *min_element(shape) < smallestMatrix))
    layout = Layout::Blocked;
  rank += layout == Layout::Sliced;
  reduction.axisOrder %= std::array{1, 2, 6, 24, 120}[rank - 1];
  fit(reduction.perThread, rank, mostInOneTile);
  fill(reduction.lanes, rank, target.waveSize);
  fill(reduction.warps, rank, warps);
  bool isTiled = layout == Layout::Blocked || layout == Layout::Sliced;
  while (isTiled && !keepsShape && elementsInEachThread(reduction) > mostPerThread)
    *max_element(shape) /= 2;
  if (!isTiled)
    reduction.lanes.clear();
  if (layout == Layout::None || layout == Layout::Matrix)
    reduction.perThread.clear();
  if (layout == Layout::None)
    reduction.warps.clear();
}

/// Only these fields mean anything for a tensor.
static Reduction withoutOtherFields(const Reduction &all) {
  Reduction kept;
  auto keep = [&](auto... fields) { ((kept.*fields = all.*fields), ...); };
  using R = Reduction;
  keep(&R::op, &R::kind, &R::type, &R::shape, &R::reducedDims, &R::layout, &R::perThread, &R::lanes,
       &R::warps, &R::axisOrder, &R::usesSelect, &R::operand, &R::feed, &R::shuffle, &R::start,
       &R::mask, &R::flaw, &R::combiner, &R::scan, &R::use, &R::control, &R::grid, &R::gather,
       &R::ordering, &R::alignment, &R::salt);
  return kept;
}

static void repairCombiner(Reduction &reduction) {
  bool isScan = reduction.op == Op::TritonScan;
  reduction.scan = !isScan                           ? Scan::None
                   : reduction.scan == Scan::Reverse ? Scan::Reverse
                                                     : Scan::Inclusive;
  // The combiner of a reduction must commute.
  Combiner &combiner = reduction.combiner;
  if ((combiner == Combiner::Arg && !isMinOrMax(reduction.kind)) ||
      (combiner == Combiner::Affine && (!isScan || reduction.kind != Kind::Add)) ||
      (combiner == Combiner::Segmented && !isScan))
    combiner = Combiner::Plain;
  // With NaNs a comparison and a select is not associative.
  reduction.usesSelect &=
      reduction.kind >= Kind::SMin && reduction.kind <= Kind::UMax && combiner != Combiner::Arg;
}

static void repairOperand(Reduction &reduction) {
  ScalarType type = reduction.type;
  Feed &feed = reduction.feed;
  if (feed == Feed::ZeroExtend && type.isFloat())
    feed = Feed::SignExtend;
  bool isExtended = feed == Feed::ZeroExtend || feed == Feed::SignExtend;
  if (type == i1 || (isExtended && narrowerTypes(type).empty()) ||
      (feed == Feed::Truncate && type.width == 64) ||
      ((isExtended || feed == Feed::Truncate) && reduction.operand == Operand::Previous))
    feed = Feed::None;

  Shuffle &shuffle = reduction.shuffle;
  bool isLoaded = is_contained({Operand::Loaded, Operand::PartlyConstant}, reduction.operand);
  if (shuffle > Shuffle::Permute)
    shuffle = reduction.layout == Layout::None ? Shuffle::Splice : Shuffle::Permute;
  if (!isLoaded || (shuffle > Shuffle::Reverse && reduction.layout == Layout::None &&
                    reduction.shape.size() == 1))
    shuffle = Shuffle::None;
  if (!isLoaded || shuffle > Shuffle::Reverse)
    reduction.mask = Mask::None;
  if (reduction.alignment != Alignment::Element)
    reduction.alignment = Alignment::Access;
}

static void repairControl(Reduction &reduction) {
  Control &control = reduction.control;
  // All threads of a program take one way.
  if (control == Control::LaneBranch || control == Control::BothArms)
    control = Control::DataBranch;
  if (control != Control::Straight && reduction.start == Start::None)
    reduction.start = Start::Constant;
  bool accumulates = reduction.start != Start::None && control != Control::DataBranch;
  if (reduction.flaw != Flaw::None)
    reduction.flaw =
        accumulates && reduction.combiner == Combiner::Plain ? Flaw::MixesKinds : Flaw::None;
}

static void repairUse(Reduction &reduction) {
  ScalarType type = reduction.type;
  bool isPlain = reduction.combiner == Combiner::Plain;
  Use &use = reduction.use;
  if (use == Use::OneLane || (use == Use::Extend && type.width == 64) ||
      (use == Use::Truncate && narrowerTypes(type).empty()) || (use == Use::Pair && !isPlain) ||
      (use == Use::Broadcast && reduction.op == Op::TritonScan))
    use = Use::Plain;

  bool hasAtomic = type.isFloat() ? type == f32 && reduction.kind == Kind::Add
                                  : type.width >= 32 && reduction.kind != Kind::Mul;
  bool isAtomic = reduction.gather >= Gather::Atomic && reduction.grid != Grid::None && hasAtomic &&
                  isPlain && use == Use::Plain;
  reduction.gather = isAtomic ? Gather::Atomic : Gather::None;
  // Which thread has which element of a tensor is open, and so is what its atomic would order.
  bool isOrdered =
      isAtomic && reduction.ordering != Ordering::Relaxed && resultShapeOf(reduction).empty();
  reduction.ordering = isOrdered ? Ordering::AcqRel : Ordering::Relaxed;
}

void repair(Recipe &recipe, Target target) {
  unsigned warps = bit_floor(std::clamp(recipe.block.x / target.waveSize, 1U, mostWarps));
  recipe.isKernel = true;
  recipe.block = {warps * target.waveSize};
  const Reduction *previous = nullptr;
  for (Reduction &reduction : recipe.reductions) {
    reduction = withoutOtherFields(reduction);
    if (previous) {
      reduction.grid = previous->grid;
      reduction.layout = previous->layout == Layout::None
                             ? Layout::None
                             : std::max(reduction.layout, Layout::Blocked);
    }
    bool follows = reduction.operand == Operand::Previous && previous &&
                   previous->type == reduction.type && !resultShapeOf(*previous).empty();
    if (follows)
      reduction.shape = resultShapeOf(*previous);
    else if (reduction.operand == Operand::Previous)
      reduction.operand = Operand::Loaded;
    repairTensor(reduction, follows, warps, target);
    // The tensor may have become too small for its layout.
    repairTensor(reduction, follows, warps, target);
    repairCombiner(reduction);
    repairOperand(reduction);
    repairControl(reduction);
    repairUse(reduction);
    previous = &reduction;
  }
}

void chooseTensor(Reduction &reduction, Target target, Random &random) {
  using enum Layout;
  reduction.layout = random.percent(55) ? None
                     : reduction.op == Op::TritonScan && random.percent(90)
                         ? Blocked
                         : random.oneOf({Blocked, Blocked, Blocked, Sliced, Linear, Matrix});
  unsigned rank = reduction.layout == Matrix ? 2 : random.oneOf({1, 1, 2, 2, 2, 2, 3, 4});
  auto spread = [&](size_t axes, unsigned bits) {
    Shape sizes(axes, 1);
    // Half of the time one axis takes most.
    std::optional<unsigned> longest;
    if (random.percent(50))
      longest = random.below(axes);
    for (; bits; --bits)
      sizes[longest && random.percent(70) ? *longest : random.below(axes)] *= 2;
    return sizes;
  };
  // Small tensors meet most of the same code as large ones, in a fraction of the time.
  reduction.shape = spread(rank, random.percent(96) ? random.between(0, 8) : random.between(9, 11));
  if (reduction.layout == Matrix)
    reduction.shape = {random.oneOf({16U, 16U, 32U}), random.oneOf({16U, 16U, 32U})};
  reduction.reducedDims = 1U << (random.percent(35) ? rank - 1 : random.below(rank));
  reduction.axisOrder = random.percent(55) ? 0 : random.below(120);
  size_t axes = rank + (reduction.layout == Sliced);
  reduction.perThread = spread(axes, random.oneOf({0, 0, 1, 1, 2, 3}));
  reduction.lanes = spread(axes, Log2_32(target.waveSize));
  reduction.warps = spread(axes, Log2_32(mostWarps));
}

} // namespace lanecheck::gen::triton
