#include "oracles/config/Configuration.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

/// In the order of `Strategy`.
static constexpr StringLiteral strategyNames[] = {
    "native", "tree",           "split",           "shuffle",  "dpp",
    "redux",  "inner-parallel", "inner-reduction", "iterative"};

StringRef nameOf(Strategy strategy) { return strategyNames[static_cast<unsigned>(strategy)]; }

Expected<Strategy> parseStrategy(StringRef text) {
  for (auto [index, name] : enumerate(strategyNames))
    if (text == name)
      return static_cast<Strategy>(index);
  return createStringError("unknown strategy '" + text + "'; choose from " +
                           join(ArrayRef(strategyNames), ", "));
}

SmallVector<Strategy, 4> strategiesFor(Constructs constructs, Target target) {
  using enum Strategy;
  if (constructs.subgroupReduce) {
    if (target.isAmd())
      return {Shuffle, Dpp};
    if (target.chip->version >= 80)
      return {Shuffle, Redux};
    return {Shuffle};
  }
  if (constructs.multiReduction)
    return {InnerParallel, InnerReduction};
  SmallVector<Strategy, 4> strategies = {Native};
  if (constructs.reorderableVectorReduce)
    strategies.append({Tree, Split});
  if (constructs.waveReduceOrAtomic && target.isAmd())
    strategies.append({Iterative, Dpp});
  return strategies;
}

} // namespace lanecheck
