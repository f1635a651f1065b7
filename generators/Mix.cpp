#include "generators/Mix.h"
#include "generators/Ops.h"

#include "llvm/ADT/STLExtras.h"

using llvm::is_contained;

namespace lanecheck::gen {

static bool refusesSubgroupReduce(const Reduction &reduction, const Configuration &configuration) {
  ScalarType type = reduction.type;
  switch (configuration.strategy) {
  case Strategy::Redux:
    return type != i32 || reduction.kind == Kind::Mul || !reduction.isUniform ||
           reduction.clusterSize || reduction.length();
  case Strategy::Dpp:
    return reduction.clusterStride > 1 || !is_contained({i32, f32}, type);
  default:
    return type.width > 32;
  }
}

static bool refuses(const Reduction &reduction, const Configuration &configuration) {
  ScalarType type = reduction.type;
  Target target = configuration.target;
  switch (reduction.op) {
  case Op::SubgroupReduce:
    return refusesSubgroupReduce(reduction, configuration);
  case Op::AllReduce:
    if (!reduction.isUniform)
      return true;
    [[fallthrough]];
  case Op::GpuShuffle:
    return !target.isAmd() && type.width != 32 && type.width != 64;
  default:
    return false;
  }
}

bool isUsuallyRefused(const Recipe &recipe, const Configuration &configuration) {
  return llvm::any_of(recipe.reductions, [&](const Reduction &reduction) {
    return refuses(reduction, configuration);
  });
}

static bool becomesCompareAndSwap(const Reduction &reduction, Target target) {
  if (!reduction.type.isFloat())
    return reduction.type.width < 32;
  if (!target.isAmd())
    return reduction.kind != Kind::Add || reduction.type.width < 32;
  return !reduction.isSharedCell || reduction.type != f32 ||
         !is_contained({Kind::Add, Kind::MinNum, Kind::MaxNum}, reduction.kind);
}

bool isOnlyTestable(const Recipe &recipe, Target target) {
  return llvm::any_of(recipe.reductions, [&](const Reduction &reduction) {
    if (reduction.op == Op::Atomic &&
        (reduction.usesOldValue || becomesCompareAndSwap(reduction, target)))
      return true;
    return reduction.control == Control::DataLoop || (reduction.control == Control::DataBranch &&
                                                      infoOf(reduction.op).reach != Reach::Thread);
  });
}

} // namespace lanecheck::gen
