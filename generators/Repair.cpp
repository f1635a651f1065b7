// The rules that make a recipe a valid program, free of races and undefined behaviour.

#include "generators/Ops.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using llvm::is_contained;

namespace lanecheck::gen {

static constexpr unsigned maxReductions = 4;
/// Over all threads of a kernel. It bounds the time that one case takes.
static constexpr unsigned maxElements = 8192;
static constexpr unsigned maxSharedBytes = 8192, maxPrivateBytes = 256;

template <typename... Enums>
static void bringIntoRange(Enums &...values) {
  ((values = static_cast<Enums>(unsigned(values) % (unsigned(Enums::Last) + 1))), ...);
}

static void repairOp(Reduction &reduction, Language language, Target target) {
  ScalarType &type = reduction.type;
  if (!is_contained({f16, bf16, f32, f64}, type))
    type = ScalarType::integer(std::clamp<unsigned>(type.width, 1, maxWidth));
  const OpInfo &info = infoOf(reduction.op);
  if (info.language != language || !info.supports(Kind::Add, i32, target))
    reduction.op = language == Language::Mlir ? Op::VectorReduction : Op::VectorReduce;
  auto isSupported = [&] { return infoOf(reduction.op).supports(reduction.kind, type, target); };
  if (!isSupported())
    reduction.kind = Kind::Add;
  if (!isSupported())
    type = i32;
}

static void repairShape(Reduction &reduction, unsigned elementLimit) {
  const OpInfo &info = infoOf(reduction.op);
  bool isMulti = reduction.op == Op::MultiReduction;
  auto &shape = reduction.shape;
  shape.truncate(std::min<size_t>(shape.size(), isMulti ? 3 : info.maxLength ? 1 : 0));
  if (shape.empty() && info.minLength)
    shape = {info.minLength};
  unsigned longest = info.maxLength;
  if (reduction.op == Op::ShuffleChain && reduction.order == Order::Sequential)
    longest = 16;
  for (unsigned &size : shape)
    size = std::clamp(size, std::max(info.minLength, 1U), longest);
  while (reduction.length() > std::min(longest, elementLimit))
    *llvm::max_element(shape) /= 2;

  reduction.reducedDims &= isMulti ? (1U << shape.size()) - 1 : 0;
  if (isMulti && !reduction.reducedDims)
    reduction.reducedDims = 1;
}

static void repairCluster(Reduction &reduction, const Recipe &recipe, Target target) {
  const OpInfo &info = infoOf(reduction.op);
  unsigned &size = reduction.clusterSize, &stride = reduction.clusterStride;
  size = info.has(HasCluster) && !reduction.isSharedCell
             ? llvm::bit_floor(std::min(size, target.waveSize))
             : 0;
  stride = reduction.op == Op::SubgroupReduce && size
               ? llvm::bit_floor(std::clamp(stride, 1U, target.waveSize / size))
               : 1;
  if (info.has(IsWrittenOut) && size == 1)
    size = 2;

  // Only gfx9's broadcasts reach from one row of sixteen lanes into the next.
  bool crossesRows = reduction.order == Order::Sequential && target.chip->generation() == 9;
  if (reduction.op == Op::UpdateDpp && !crossesRows && (!size || size > 16))
    size = 16;
  // Only the shifts say what comes from beyond a width that is no power of two.
  unsigned threads = recipe.block.threads();
  if (reduction.op == Op::GpuShuffle && threads < target.waveSize && !llvm::isPowerOf2_32(threads))
    reduction.order = Order::Sequential;
}

static void dropFieldsOfOtherOps(Reduction &reduction) {
  const OpInfo &info = infoOf(reduction.op);
  reduction.fastMath &= info.has(HasFastMath) && reduction.type.isFloat() ? Fast : 0;
  reduction.isUniform &= info.has(HasUniform);
  reduction.hasRegion &= reduction.op == Op::AllReduce;
  reduction.usesSelect &= (info.has(IsWrittenOut) || reduction.hasRegion) &&
                          reduction.kind >= Kind::SMin && reduction.kind <= Kind::UMax;
  reduction.isSharedCell &= reduction.op == Op::Atomic;
  reduction.usesOldValue &= reduction.op == Op::Atomic;
  if (!info.has(HasStart))
    reduction.start = Start::None;
  if (reduction.op == Op::MultiReduction && reduction.start == Start::None)
    reduction.start = Start::Loaded;
  if (!info.has(HasMask))
    reduction.mask = Mask::None;
  if (!info.has(IsWrittenOut)) {
    reduction.order = Order::Split;
    reduction.flaw = Flaw::None;
  }
}

static bool canFollow(const Reduction &reduction, const Reduction &previous) {
  unsigned length = reduction.op == Op::ScalarChain ? 0 : reduction.length();
  // What an atomic returns depends on the order of the threads.
  return previous.op != Op::Atomic && previous.type == reduction.type &&
         is_contained({0U, length}, *resultLength(previous)) &&
         is_contained({Feed::None, Feed::Select, Feed::Multiply, Feed::Negate}, reduction.feed);
}

static void repairOperand(Reduction &reduction, const Reduction *previous, unsigned threads) {
  Feed &feed = reduction.feed;
  if (feed == Feed::ZeroExtend && reduction.type.isFloat())
    feed = Feed::SignExtend;
  if ((feed == Feed::ZeroExtend || feed == Feed::SignExtend) &&
      narrowerTypes(reduction.type).empty())
    feed = Feed::None;
  if (feed == Feed::Truncate && widerTypes(reduction.type).empty())
    feed = Feed::None;

  Operand &operand = reduction.operand;
  bool isScalarChain = reduction.op == Op::ScalarChain;
  if (operand == Operand::Splat && (isScalarChain || !reduction.length()))
    operand = Operand::Loaded;
  if (operand == Operand::Previous && !(previous && canFollow(reduction, *previous)))
    operand = Operand::Loaded;

  // A feed may load a type that is wider than the reduction's.
  unsigned elementBytes = reduction.type.width > 32 ? 16 : 8;
  unsigned bytes = llvm::bit_ceil(reduction.length()) * elementBytes;
  AddressSpace &space = reduction.space;
  if (operand == Operand::Constant || operand == Operand::ThreadId)
    space = AddressSpace::Generic;
  if ((space == AddressSpace::Shared && (isScalarChain || bytes * threads > maxSharedBytes)) ||
      (space == AddressSpace::Private && (isScalarChain || bytes > maxPrivateBytes)))
    space = AddressSpace::Global;
}

static void repairUseAndControl(Reduction &reduction) {
  Use &use = reduction.use;
  if (!resultLength(reduction) || (use == Use::Extend && widerTypes(reduction.type).empty()) ||
      (use == Use::Truncate && narrowerTypes(reduction.type).empty()))
    use = Use::Plain;
  // Every old value must reach memory as it is, for one serial order to be read from them.
  if (reduction.op == Op::Atomic) {
    use = Use::Plain;
    if (reduction.usesOldValue &&
        is_contained({Control::Loop, Control::LaneLoop, Control::DataLoop}, reduction.control))
      reduction.control = Control::LaneBranch;
  }
  if (infoOf(reduction.op).reach == Reach::Workgroup &&
      is_contained({Control::LaneBranch, Control::LaneLoop}, reduction.control))
    reduction.control = Control::Loop;
}

/// A plain function has neither memory nor a thread id, and no argument that is uniform.
static bool needsKernel(const Reduction &reduction) {
  const OpInfo &info = infoOf(reduction.op);
  bool isDataControl = is_contained({Control::DataBranch, Control::DataLoop}, reduction.control);
  return info.has(NeedsKernel) || reduction.space != AddressSpace::Generic ||
         is_contained({Operand::Uniform, Operand::ThreadId}, reduction.operand) ||
         (reduction.operand == Operand::PartlyConstant && !reduction.length()) ||
         reduction.mask == Mask::Prefix || reduction.flaw == Flaw::LeaksStep ||
         reduction.use == Use::OneLane ||
         is_contained({Control::LaneBranch, Control::LaneLoop}, reduction.control) ||
         (info.reach == Reach::FullWave && (isDataControl || reduction.order == Order::Rotate)) ||
         (reduction.op == Op::ReduxSync && reduction.clusterSize);
}

static void repairBlock(Recipe &recipe, Target target) {
  BlockSize &block = recipe.block;
  constexpr unsigned maxDepth = 64;
  block.x = std::clamp(block.x, 1U, BlockSize::maxThreads);
  block.y = std::clamp(block.y, 1U, BlockSize::maxThreads / block.x);
  block.z = std::clamp(block.z, 1U, std::min(maxDepth, BlockSize::maxThreads / block.x / block.y));
  for (const Reduction &reduction : recipe.reductions) {
    const OpInfo &info = infoOf(reduction.op);
    unsigned threads = block.threads();
    bool isShort = info.has(TakesShortWave) && threads > 1 && threads < target.waveSize;
    if (info.reach == Reach::FullWave && threads % target.waveSize && !isShort)
      block = {static_cast<unsigned>(llvm::alignTo(threads, target.waveSize))};
  }
}

static void repairReductions(Recipe &recipe, Target target) {
  unsigned threads = recipe.block.threads();
  const Reduction *previous = nullptr;
  for (Reduction &reduction : recipe.reductions) {
    dropFieldsOfOtherOps(reduction);
    repairShape(reduction, recipe.isKernel ? maxElements / threads : maxElements);
    repairCluster(reduction, recipe, target);
    repairOperand(reduction, previous, threads);
    repairUseAndControl(reduction);
    previous = &reduction;
  }
}

void repair(Recipe &recipe, Target target) {
  recipe.reductions.resize(std::clamp<size_t>(recipe.reductions.size(), 1, maxReductions));
  for (Reduction &reduction : recipe.reductions) {
    bringIntoRange(reduction.op, reduction.kind, reduction.operand, reduction.space, reduction.feed,
                   reduction.start, reduction.mask, reduction.order, reduction.flaw, reduction.use,
                   reduction.control);
    repairOp(reduction, recipe.language(), target);
  }
  repairBlock(recipe, target);
  repairReductions(recipe, target);
  if (recipe.isKernel)
    return;
  if (recipe.reductions.size() == 1 && !needsKernel(recipe.reductions.front())) {
    recipe.block = {target.waveSize};
    return;
  }
  recipe.isKernel = true;
  repairReductions(recipe, target);
}

} // namespace lanecheck::gen
