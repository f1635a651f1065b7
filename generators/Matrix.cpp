#include "generators/Matrix.h"
#include "generators/Ops.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck::gen {

std::vector<Op> opsIn(const Filters &filters) {
  return filters.ops.empty() ? opsFor(/*isTriton=*/false) : filters.ops;
}

std::vector<Target> targetsIn(const Filters &filters) {
  std::vector<Target> targets = filters.targets.empty() ? allTargets() : filters.targets;
  // NVPTX has no GlobalISel.
  if (filters.selector == Selector::Global)
    erase_if(targets, [](Target target) { return !target.isAmd(); });
  return targets;
}

SmallVector<Strategy, 4> strategiesIn(const Filters &filters, const Recipe &recipe, Target target) {
  if (filters.block && recipe.block != *filters.block)
    return {};
  SmallVector<Strategy, 4> strategies = filters.choicesFor(recipe.constructs(), target);
  if (!filters.strategies.empty())
    erase_if(strategies,
             [&](Strategy strategy) { return !is_contained(filters.strategies, strategy); });
  return strategies;
}

std::vector<Recipe> plainRecipes(Op op, Target target, const Filters &filters) {
  const OpInfo &info = infoOf(op);
  std::vector<Recipe> recipes;
  auto add = [&](Reduction reduction) {
    Recipe recipe{{std::move(reduction)},
                  /*isKernel=*/filters.block.has_value(),
                  filters.block.value_or(BlockSize{target.waveSize})};
    repair(recipe, target);
    if (!strategiesIn(filters, recipe, target).empty())
      recipes.push_back(std::move(recipe));
  };
  std::vector<Kind> kinds = filters.kinds.empty() ? allOf<Kind>() : filters.kinds;
  for (ScalarType type : filters.types.empty() ? commonTypes() : ArrayRef(filters.types))
    for (Kind kind : kinds) {
      if (!info.supports(kind, type, target))
        continue;
      Reduction reduction{.op = op, .kind = kind, .type = type, .isUniform = true};
      add(reduction);
      reduction.fastMath = Reassoc;
      if (rounds(reduction) && info.has(HasFastMath))
        add(reduction);
    }
  return recipes;
}

Error nothingMatches() {
  return createStringError("no case has that op, kind, type, target, strategy, selector and block "
                           "size together; drop a filter");
}

} // namespace lanecheck::gen
