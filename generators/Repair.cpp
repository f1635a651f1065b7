// The rules that make a recipe a valid program, free of races and undefined behaviour.

#include "generators/Ops.h"
#include "generators/triton/Triton.h"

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

static void repairOp(Reduction &reduction, const OpInfo &first, Target target) {
  ScalarType &type = reduction.type;
  if (!is_contained({f16, bf16, f32, f64}, type))
    type = ScalarType::integer(std::clamp<unsigned>(type.width, 1, maxWidth));
  const OpInfo &info = infoOf(reduction.op);
  if (info.language != first.language || info.has(IsTriton) != first.has(IsTriton) ||
      !info.supports(Kind::Add, i32, target))
    reduction.op = first.has(IsTriton) && triton::compilesFor(target) ? Op::TritonReduce
                   : first.language == Language::Mlir                 ? Op::VectorReduction
                                                                      : Op::VectorReduce;
  auto isSupported = [&] { return infoOf(reduction.op).supports(reduction.kind, type, target); };
  if (!isSupported())
    reduction.kind = Kind::Add;
  if (!isSupported())
    type = i32;
}

static void repairShape(Reduction &reduction, unsigned elementLimit) {
  const OpInfo &info = infoOf(reduction.op);
  bool isMulti = info.has(HasDimensions);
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
  size = info.has(HasCluster) ? llvm::bit_floor(std::min(size, target.waveSize)) : 0;
  stride = reduction.op == Op::SubgroupReduce && size
               ? llvm::bit_floor(std::clamp(stride, 1U, target.waveSize / size))
               : 1;
  if (info.has(IsWrittenOut) && size == 1)
    size = 2;

  // Only gfx9's broadcasts reach from one row of sixteen lanes into the next.
  bool crossesRows = reduction.order == Order::Sequential && target.chip->generation() == 9;
  if (reduction.op == Op::UpdateDpp && !crossesRows && (!size || size > 16))
    size = 16;
  bool scansAcrossRows = is_contained({Scan::Inclusive, Scan::Exclusive}, reduction.scan) &&
                         target.chip->generation() == 9;
  if (reduction.op == Op::DppFold && !scansAcrossRows && (!size || size > 16))
    size = 16;
  // A swizzle stays within 32 lanes, and gfx10 has no `permlane64`.
  bool staysInHalf = reduction.op == Op::Swizzle ||
                     (reduction.op == Op::Permlane && target.chip->generation() == 10);
  if (staysInHalf && (size ? size : target.waveSize) > 32)
    size = 32;
  // Only the shifts say what comes from beyond a width that is no power of two.
  unsigned threads = recipe.block.threads();
  if (reduction.op == Op::GpuShuffle && threads < target.waveSize && !llvm::isPowerOf2_32(threads))
    reduction.order = Order::Sequential;
}

static void dropFieldsOfOtherOps(Reduction &reduction, Target target) {
  const OpInfo &info = infoOf(reduction.op);
  reduction.fastMath &= info.has(HasFastMath) && reduction.type.isFloat() ? Fast : 0;
  reduction.isUniform &= info.has(HasUniform);
  reduction.hasRegion &= reduction.op == Op::AllReduce;
  // With NaNs a comparison and a select is not associative, as a region must be.
  reduction.usesSelect &=
      reduction.kind >= Kind::SMin && ((info.has(IsWrittenOut) && reduction.kind <= Kind::MaxNum) ||
                                       (reduction.hasRegion && reduction.kind <= Kind::UMax));
  reduction.isSharedCell &= info.has(IsAtomic);
  reduction.usesOldValue &= info.has(IsAtomic);
  reduction.flushesDenormals &= info.language == Language::LlvmIr && reduction.type.isFloat();
  // From gfx12 on there is no such mode.
  reduction.leavesIeeeMode &= info.language == Language::LlvmIr && reduction.type.isFloat() &&
                              target.isAmd() && target.chip->generation() < 12;
  if (!info.has(HasStart))
    reduction.start = Start::None;
  if (info.has(NeedsStart) && reduction.start == Start::None)
    reduction.start = Start::Loaded;
  if (!info.has(HasMask))
    reduction.mask = Mask::None;
  if (!info.has(IsWrittenOut)) {
    reduction.order = Order::Split;
    reduction.flaw = Flaw::None;
  }
  if (info.has(IsButterfly) && reduction.order > Order::Tree)
    reduction.order = Order::Tree;
  if (!info.has(IsWrittenOut) || reduction.type.isFloat() ||
      !is_contained({Kind::Add, Kind::Mul, Kind::Sub}, reduction.kind))
    reduction.noWrap = NoWrap::None;
  if (!info.has(IsLoop))
    reduction.hint = Hint::None;
  reduction.layout = Layout::None;
  reduction.perThread = reduction.lanes = reduction.warps = {};
  reduction.axisOrder = 0;
}

static void repairFold(Reduction &reduction) {
  Combiner &combiner = reduction.combiner;
  if (!infoOf(reduction.op).has(IsFold)) {
    reduction.scan = Scan::None;
    // A region takes one value, so it has a key and an index side by side.
    bool canPack = reduction.hasRegion && is_contained({i16, i32, i64}, reduction.type);
    if (!canPack || combiner != Combiner::Arg)
      combiner = Combiner::Plain;
  }
  if ((combiner == Combiner::Arg && !isMinOrMax(reduction.kind)) ||
      (combiner == Combiner::Affine && reduction.kind != Kind::Add))
    combiner = Combiner::Plain;
  if (combiner == Combiner::Arg) {
    reduction.flaw = Flaw::None;
    reduction.usesSelect = false;
  }
}

static bool canFollow(const Reduction &reduction, const Reduction &previous) {
  // What an atomic returns depends on the order of the threads.
  return !infoOf(previous.op).has(IsAtomic) && previous.type == reduction.type &&
         is_contained({0U, operandLength(reduction)}, *resultLength(previous)) &&
         !is_contained({Feed::ZeroExtend, Feed::SignExtend, Feed::Truncate, Feed::Compare},
                       reduction.feed);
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
  const OpInfo &info = infoOf(reduction.op);
  if (operandLength(reduction) < 2)
    reduction.shuffle = Shuffle::None;
  if ((operand == Operand::Splat && !operandLength(reduction)) ||
      (operand == Operand::PartlyConstant && info.has(IsLoop)))
    operand = Operand::Loaded;
  if (operand == Operand::Previous && !(previous && canFollow(reduction, *previous)))
    operand = Operand::Loaded;

  // A feed may load a type that is wider than the reduction's.
  unsigned elementBytes = reduction.type.width > 32 ? 16 : 8;
  unsigned bytes = llvm::bit_ceil(reduction.length()) * elementBytes;
  AddressSpace &space = reduction.space;
  if (operand == Operand::Constant || operand == Operand::ThreadId)
    space = AddressSpace::Generic;
  if ((space == AddressSpace::Shared &&
       (info.has(TakesScalars) || bytes * threads > maxSharedBytes)) ||
      (space == AddressSpace::Private && (info.has(TakesScalars) || bytes > maxPrivateBytes)))
    space = AddressSpace::Global;
}

static bool dependsOnThread(Control control) {
  return is_contained({Control::LaneBranch, Control::LaneLoop, Control::BothArms}, control);
}

static void repairUseAndControl(Reduction &reduction, Target target) {
  Use &use = reduction.use;
  if (!resultLength(reduction) || (use == Use::Extend && widerTypes(reduction.type).empty()) ||
      (use == Use::Truncate && narrowerTypes(reduction.type).empty()))
    use = Use::Plain;
  if (use == Use::Broadcast &&
      !(target.isAmd() && is_contained({16, 32, 64}, reduction.type.width)))
    use = Use::Plain;
  // Every old value must reach memory as it is, for one serial order to be read from them.
  if (infoOf(reduction.op).has(IsAtomic)) {
    use = Use::Plain;
    if (reduction.usesOldValue &&
        is_contained({Control::Loop, Control::LaneLoop, Control::DataLoop}, reduction.control))
      reduction.control = Control::LaneBranch;
  }
  if (infoOf(reduction.op).reach == Reach::Workgroup && dependsOnThread(reduction.control))
    reduction.control = Control::Loop;
}

static void repairGather(Reduction &reduction, Target target) {
  const OpInfo &info = infoOf(reduction.op);
  Gather &gather = reduction.gather;
  if (reduction.grid == Grid::None || info.has(IsAtomic) || reduction.op == Op::Expression)
    gather = Gather::None;
  bool fitsAtomic =
      resultLength(reduction) == 0U &&
      infoOf(atomicOpOf(info.language)).supports(reduction.kind, reduction.type, target);
  if ((gather == Gather::Atomic && !fitsAtomic) ||
      (gather > Gather::Atomic && info.language == Language::Mlir))
    gather = Gather::Partials;
  if (gather != Gather::None && reduction.use != Use::Pair)
    reduction.use = Use::Plain;
}

static void repairExpressions(Reduction &reduction, unsigned threads) {
  // Over all elements of all threads.
  constexpr unsigned maxSteps = 12, maxOperations = 512;
  auto limit = [&](unsigned &steps, unsigned length) {
    steps = std::min({steps, maxSteps, maxOperations / (threads * std::max(length, 1U))});
  };
  if (reduction.op == Op::Expression) {
    reduction.stepsBefore = 0;
    reduction.stepsAfter = std::clamp(reduction.stepsAfter, 1U, maxSteps);
    return;
  }
  limit(reduction.stepsBefore, reduction.length());
  limit(reduction.stepsAfter, resultLength(reduction).value_or(0));
  if (infoOf(reduction.op).has(IsAtomic) || reduction.gather != Gather::None)
    reduction.stepsAfter = 0;
}

static void repairScope(Reduction &reduction, Target target) {
  SyncScope &scope = reduction.scope;
  if (scope >= SyncScope::Wave && (!target.isAmd() || reduction.sync == Sync::None))
    scope = SyncScope::Workgroup;
  if (scope == SyncScope::Cluster && !target.isAmd() && target.chip->version < 90)
    scope = SyncScope::Device;
  if (reduction.gather >= Gather::Atomic && !spansGrid(scope))
    scope = SyncScope::Device;
  reduction.ordersOneSpace &= target.isAmd();
}

static void repairOrdering(Reduction &reduction, Target target) {
  Ordering &ordering = reduction.ordering;
  Sync sync = reduction.sync;
  if ((reduction.gather >= Gather::Flag && ordering < Ordering::AcqRel) ||
      (sync == Sync::Fence && ordering == Ordering::Relaxed))
    ordering = Ordering::AcqRel;
  if (ordering != Ordering::Relaxed && ordering != Ordering::SeqCst &&
      (sync == Sync::Load || sync == Sync::Store))
    ordering = sync == Sync::Load ? Ordering::Acquire : Ordering::Release;
  // Before sm_70 a load or a store has no ordering of its own.
  bool loadsOrStores =
      sync == Sync::Load || sync == Sync::Store || reduction.gather == Gather::Flag;
  reduction.usesFences |= loadsOrStores && !target.isAmd() && target.chip->version < 70;
  reduction.usesFences &= ordering != Ordering::Relaxed && sync != Sync::Fence;
}

static void repairSynchronisation(Reduction &reduction, Target target) {
  const OpInfo &info = infoOf(reduction.op);
  bool isMlir = info.language == Language::Mlir;
  bool hasAtomic = info.has(IsAtomic) || reduction.gather >= Gather::Atomic;
  if (isMlir || hasAtomic)
    reduction.sync = Sync::None;
  if (isMlir || (!hasAtomic && reduction.sync == Sync::None)) {
    reduction.scope = SyncScope::Device;
    reduction.ordering = Ordering::Relaxed;
    reduction.ordersOneSpace = false;
  }
  repairScope(reduction, target);
  repairOrdering(reduction, target);
  // An exported function has no shared memory of its own.
  if (isMlir || reduction.isSharedCell || reduction.op == Op::BlockFold)
    reduction.call = Call::None;
}

/// Once it is settled whether the function is a kernel.
static void repairPointers(Recipe &recipe) {
  for (Reduction &reduction : recipe.reductions) {
    reduction.takesPointers &= !recipe.isKernel;
    if (recipe.language() == Language::LlvmIr && (recipe.isKernel || reduction.takesPointers))
      continue;
    reduction.isNoAlias = reduction.isVolatile = false;
    reduction.alignment = Alignment::Access;
  }
}

static bool needsMemory(const Reduction &reduction) {
  return infoOf(reduction.op).has(NeedsMemory) || reduction.space != AddressSpace::Generic ||
         reduction.flaw == Flaw::LeaksStep || reduction.sync != Sync::None;
}

/// A plain function has no ids, no shared memory and no argument that is uniform.
static bool needsKernel(const Reduction &reduction) {
  const OpInfo &info = infoOf(reduction.op);
  bool isDataControl = is_contained({Control::DataBranch, Control::DataLoop}, reduction.control);
  return info.has(NeedsKernel) || (needsMemory(reduction) && !reduction.takesPointers) ||
         reduction.grid != Grid::None || reduction.space == AddressSpace::Shared ||
         reduction.isSharedCell ||
         (reduction.space == AddressSpace::Private && info.language == Language::Mlir) ||
         is_contained({Operand::Uniform, Operand::ThreadId}, reduction.operand) ||
         (reduction.operand == Operand::PartlyConstant && !reduction.length()) ||
         reduction.mask == Mask::Prefix ||
         is_contained({Use::OneLane, Use::Broadcast}, reduction.use) ||
         dependsOnThread(reduction.control) ||
         (info.reach == Reach::FullWave && (isDataControl || reduction.order == Order::Rotate)) ||
         ((info.has(HasMembers) || info.has(IsAtomic)) && reduction.clusterSize);
}

static void repairBlock(Recipe &recipe, Target target) {
  BlockSize &block = recipe.block;
  constexpr unsigned maxDepth = 64;
  block.x = std::clamp(block.x, 1U, BlockSize::maxThreads);
  block.y = std::clamp(block.y, 1U, BlockSize::maxThreads / block.x);
  block.z = std::clamp(block.z, 1U, std::min(maxDepth, BlockSize::maxThreads / block.x / block.y));
  for (const Reduction &reduction : recipe.reductions) {
    const OpInfo &info = infoOf(reduction.op);
    // Several of them would not fit in shared memory.
    constexpr unsigned maxForSeveralFolds = 128;
    if (info.has(IsFold) && info.reach == Reach::Workgroup && recipe.reductions.size() > 1 &&
        block.threads() > maxForSeveralFolds)
      block = {maxForSeveralFolds};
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
    dropFieldsOfOtherOps(reduction, target);
    repairFold(reduction);
    repairShape(reduction, recipe.isKernel ? maxElements / threads : maxElements);
    repairCluster(reduction, recipe, target);
    repairOperand(reduction, previous, threads);
    repairUseAndControl(reduction, target);
    reduction.grid = recipe.reductions.front().grid;
    repairGather(reduction, target);
    // The lanes of a plain function are alike, and share most of their work.
    repairExpressions(reduction, recipe.isKernel ? threads : 8);
    repairSynchronisation(reduction, target);
    previous = &reduction;
  }
}

void repair(Recipe &recipe, Target target) {
  recipe.reductions.resize(std::clamp<size_t>(recipe.reductions.size(), 1, maxReductions));
  for (Reduction &reduction : recipe.reductions) {
    bringIntoRange(reduction.op, reduction.kind, reduction.operand, reduction.space, reduction.feed,
                   reduction.start, reduction.mask, reduction.order, reduction.flaw, reduction.use,
                   reduction.control, reduction.shuffle, reduction.noWrap, reduction.hint,
                   reduction.grid, reduction.gather, reduction.sync, reduction.scope,
                   reduction.ordering, reduction.call, reduction.alignment, reduction.combiner,
                   reduction.scan, reduction.layout);
    repairOp(reduction, infoOf(recipe.reductions.front().op), target);
  }
  if (recipe.isTriton())
    return triton::repair(recipe, target);
  repairBlock(recipe, target);
  repairReductions(recipe, target);
  if (!recipe.isKernel &&
      (recipe.reductions.size() > 1 || needsKernel(recipe.reductions.front()))) {
    recipe.isKernel = true;
    repairReductions(recipe, target);
  }
  if (!recipe.isKernel)
    recipe.block = {target.waveSize};
  repairPointers(recipe);
}

} // namespace lanecheck::gen
