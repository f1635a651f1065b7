#include "generators/Mix.h"
#include "generators/Ops.h"

#include "llvm/ADT/STLExtras.h"

using llvm::is_contained;

namespace lanecheck::gen {

static bool refusesSubgroupReduce(const Reduction &reduction, Strategy strategy) {
  ScalarType type = reduction.type;
  bool isVector = reduction.length() > 1;
  switch (strategy) {
  case Strategy::Redux:
    return type != i32 || is_contained({Kind::Mul, Kind::UMin, Kind::UMax}, reduction.kind) ||
           !reduction.isUniform || reduction.clusterSize || reduction.length();
  case Strategy::Dpp:
    return reduction.clusterStride > 1 || isVector || !is_contained({16, 32, 64}, type.width);
  default:
    return type.width > 32 || (isVector && (type.width == 32 || !llvm::has_single_bit(type.width)));
  }
}

/// Whether a butterfly trades between the rows of sixteen lanes.
static bool swapsRows(const Reduction &reduction, Strategy strategy) {
  unsigned size = reduction.clusterSize, stride = reduction.clusterStride;
  bool isButterfly = reduction.op == Op::SubgroupReduce
                         ? strategy == Strategy::Shuffle
                         : reduction.op == Op::GpuShuffle && reduction.order <= Order::Tree;
  isButterfly |= reduction.op == Op::GpuWaveFold && reduction.scan == Scan::None;
  return isButterfly && (!size || size * stride > 16);
}

static bool refusesInBackEnd(const Reduction &reduction, const Configuration &configuration) {
  Target target = configuration.target;
  if (!target.isAmd())
    return false;
  if (target.chip->hasBothWaveSizes && target.waveSize == 64 &&
      swapsRows(reduction, configuration.strategy))
    return true;
  if (reduction.op == Op::WaveShuffle && target.chip->generation() == 10 && target.waveSize == 64)
    return true;
  unsigned length = resultLength(reduction).value_or(0);
  if (reduction.use == Use::Broadcast && length && (length == 1 || !llvm::has_single_bit(length)))
    return true;
  if (configuration.selector == Selector::Global)
    return reduction.type == bf16;
  return reduction.type == bf16 && (reduction.fastMath & NoNaNs) &&
         is_contained({Kind::Minimum, Kind::Maximum}, reduction.kind);
}

/// NVPTX writes every `atomicrmw` as a relaxed `atom` of device scope.
static bool weakensAtomic(const Reduction &reduction, Target target) {
  return !target.isAmd() && hasReadModifyWrite(reduction) &&
         (reduction.scope == SyncScope::System ||
          (reduction.ordering != Ordering::Relaxed && !reduction.usesFences));
}

static bool refuses(const Reduction &reduction, const Configuration &configuration) {
  unsigned width = reduction.type.width;
  if (infoOf(reduction.op).has(IsTriton))
    return reduction.op == Op::TritonScan && reduction.layout > Layout::Blocked;
  if (refusesInBackEnd(reduction, configuration) || weakensAtomic(reduction, configuration.target))
    return true;
  switch (reduction.op) {
  case Op::SubgroupReduce:
    return refusesSubgroupReduce(reduction, configuration.strategy);
  case Op::PartialReduce:
    // Type legalisation can only split it, and not down to one element.
    return !configuration.target.isAmd() || !is_contained({16, 32, 64}, width) ||
           !llvm::has_single_bit(reduction.length());
  case Op::AllReduce:
    if (!reduction.isUniform)
      return true;
    [[fallthrough]];
  case Op::GpuShuffle:
    return configuration.target.isAmd() ? width > 32 && width % 32 : width != 32 && width != 64;
  default:
    return false;
  }
}

bool isUsuallyRefused(const Recipe &recipe, const Configuration &configuration) {
  return llvm::any_of(recipe.reductions, [&](const Reduction &reduction) {
    return refuses(reduction, configuration);
  });
}

bool isUsuallyRefused(const Recipe &recipe, const Batch &batch) {
  return llvm::any_of(batch.strategies, [&](Strategy strategy) {
    Configuration configuration = batch.configuration;
    configuration.strategy = strategy;
    return isUsuallyRefused(recipe, configuration);
  });
}

static bool becomesCompareAndSwap(const Reduction &reduction, Target target) {
  // MLIR cannot promise that the memory is the device's own.
  if (infoOf(reduction.op).language == Language::Mlir && target.isAmd() &&
      !reduction.isSharedCell && reduction.kind != Kind::Add)
    return true;
  if (!reduction.type.isFloat())
    return reduction.type.width < 32;
  if (!target.isAmd())
    return reduction.kind != Kind::Add || reduction.type.width < 32;
  return !reduction.isSharedCell || reduction.type != f32 ||
         !is_contained({Kind::Add, Kind::MinNum, Kind::MaxNum}, reduction.kind);
}

bool isOnlyTestable(const Recipe &recipe, Target target) {
  return llvm::any_of(recipe.reductions, [&](const Reduction &reduction) {
    // With NaNs, an argmax of floats depends on its tree.
    if (recipe.isTriton())
      return reduction.control == Control::DataLoop ||
             (reduction.combiner == Combiner::Arg && reduction.type.isFloat());
    if (infoOf(reduction.op).has(IsAtomic) &&
        (reduction.usesOldValue || becomesCompareAndSwap(reduction, target)))
      return true;
    if (reduction.gather > Gather::Atomic ||
        (reduction.gather == Gather::Atomic && becomesCompareAndSwap(reduction, target)))
      return true;
    return reduction.control == Control::DataLoop || (reduction.control == Control::DataBranch &&
                                                      infoOf(reduction.op).reach != Reach::Thread);
  });
}

} // namespace lanecheck::gen
