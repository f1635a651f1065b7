#include "oracles/config/Strategy.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

using Rewrite = StrategyInfo::Rewrite;

/// In the order of `Strategy`.
static constexpr StrategyInfo strategies[] = {
    {.name = "native"},
    {.name = "tree",
     .lowers = {.reorderableVectorReduce = true},
     .rewrite = Rewrite::AfterMiddleEnd},
    {.name = "split",
     .lowers = {.reorderableVectorReduce = true},
     .rewrite = Rewrite::AfterMiddleEnd},
    {.name = "shuffle",
     .lowers = {.subgroupReduce = true},
     .patterns = "subgroup-reduce-to-shuffle",
     .nearestMlirOption = "--test-gpu-subgroup-reduce-lowering=expand-to-shuffles",
     .needsFullSubgroup = true},
    {.name = "dpp",
     .lowers = {.subgroupReduce = true, .waveReduceOrAtomic = true},
     .vendor = Vendor::Amd,
     .patterns = "subgroup-reduce-to-dpp",
     .nearestMlirOption = "--test-gpu-subgroup-reduce-lowering=expand-to-shuffles target={chip}",
     .needsFullSubgroup = true,
     .backEndFlag = "amdgpu-atomic-optimizer-strategy=DPP",
     .rewrite = Rewrite::BeforeMiddleEnd},
    {.name = "redux",
     .lowers = {.subgroupReduce = true},
     .vendor = Vendor::Nvidia,
     .leastVersion = 80,
     .conversionOption = "has-redux"},
    {.name = "inner-parallel",
     .lowers = {.multiReduction = true},
     .patterns = "lower-vector-multi-reduction",
     .patternsArgument = "lowering-strategy=inner-parallel",
     .nearestMlirOption = "--lower-vector-multi-reduction=lowering-strategy=inner-parallel"},
    {.name = "inner-reduction",
     .lowers = {.multiReduction = true},
     .patterns = "lower-vector-multi-reduction",
     .patternsArgument = "lowering-strategy=inner-reduction",
     .nearestMlirOption = "--lower-vector-multi-reduction=lowering-strategy=inner-reduction"},
    {.name = "iterative",
     .lowers = {.waveReduceOrAtomic = true},
     .vendor = Vendor::Amd,
     .backEndFlag = "amdgpu-atomic-optimizer-strategy=Iterative",
     .rewrite = Rewrite::BeforeMiddleEnd},
};

bool StrategyInfo::isOn(Target target) const {
  return !vendor || (target.chip->vendor == vendor && target.chip->version >= leastVersion);
}

const StrategyInfo &infoOf(Strategy strategy) { return strategies[static_cast<size_t>(strategy)]; }

StringRef nameOf(Strategy strategy) { return infoOf(strategy).name; }

Expected<Strategy> parseStrategy(StringRef text) {
  for (auto [index, info] : enumerate(strategies))
    if (text == info.name)
      return static_cast<Strategy>(index);
  return createStringError("unknown strategy '" + text + "'; choose from " +
                           join(map_range(strategies, std::mem_fn(&StrategyInfo::name)), ", "));
}

SmallVector<Strategy, 4> strategiesFor(Constructs constructs, Target target) {
  SmallVector<Strategy, 4> found;
  auto addThoseFor = [&](bool Constructs::*op) {
    for (auto [index, info] : enumerate(strategies))
      if (constructs.*op && info.lowers.*op && info.isOn(target))
        found.push_back(static_cast<Strategy>(index));
    return constructs.*op;
  };
  // No conversion takes these two as they are.
  if (addThoseFor(&Constructs::subgroupReduce) || addThoseFor(&Constructs::multiReduction))
    return found;
  found.push_back(Strategy::Native);
  addThoseFor(&Constructs::reorderableVectorReduce);
  addThoseFor(&Constructs::waveReduceOrAtomic);
  return found;
}

} // namespace lanecheck
