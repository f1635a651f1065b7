// Recipes of Triton's ops. A tensor op has no threads of its own, so these have their own rules
// and their own writer.
#pragma once

#include "generators/Random.h"
#include "generators/Recipe.h"

namespace lanecheck::gen::triton {

/// Whether Triton has code for this chip.
bool compilesFor(Target target);

/// For a recipe whose ops, kinds and types are valid.
void repair(Recipe &recipe, Target target);

/// Chooses the shape, the axis and the layout.
void chooseTensor(Reduction &reduction, Target target, Random &random);

/// A module that holds the kernel `functionName(index)`.
std::string render(const Recipe &recipe, Target target, unsigned index);

} // namespace lanecheck::gen::triton
