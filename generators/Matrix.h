// The part of op x kind x type x target that a user's filters leave.
#pragma once

#include "generators/Generator.h"

namespace lanecheck::gen {

std::vector<Op> opsIn(const Filters &filters);
std::vector<Target> targetsIn(const Filters &filters);

/// The op with nothing round it, for each kind and type that it has on the target and that the
/// filters leave. Float sums and products that may be either come ordered and unordered.
std::vector<Recipe> plainRecipes(Op op, Target target, const Filters &filters);

/// Those that apply to the recipe. None if the filters rule out its launch shape.
llvm::SmallVector<Strategy, 4> strategiesIn(const Filters &filters, const Recipe &recipe,
                                            Target target);

llvm::Error nothingMatches();

} // namespace lanecheck::gen
