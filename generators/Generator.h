// What a campaign asks of the generators: batches of recipes, at random or from the matrix, their
// text, and smaller recipes to try when one fails. All of it is pure, and safe in any thread.
#pragma once

#include "generators/Recipe.h"
#include "oracles/config/CaseSettings.h"

namespace lanecheck::gen {

/// What the user asked for. An empty list or value allows everything but Triton's ops.
struct Filters : CaseSettings {
  std::vector<Op> ops;
  std::vector<Kind> kinds;
  std::vector<ScalarType> types;

  bool operator==(const Filters &) const = default;
};

/// Recipes that are lowered as one module, once for each strategy.
struct Batch {
  /// Its strategy is the first of `strategies`.
  Configuration configuration;
  Language language = Language::Mlir;
  /// Each applies to every recipe.
  llvm::SmallVector<Strategy, 4> strategies;
  /// A recipe's op, kind and type for a table are those of its first reduction.
  std::vector<Recipe> recipes;
};

/// The same arguments always give the same batch. It fails if the filters leave no case.
llvm::Expected<Batch> randomBatch(uint64_t seed, uint64_t index, const Filters &filters = {});

/// Op x kind x type x size x strategy x target, with no context around the op, and then i32 sums in
/// grids, in callees and beside atomics and fences. The order is fixed.
/// Options that the filters leave open take their defaults. It fails if the filters leave no case.
llvm::Expected<std::vector<Batch>> sweepBatches(const Filters &filters = {});

/// One module, in which recipe `i` is the function `functionName(i)`. They share one language.
/// For Triton each has a module of its own.
std::string render(llvm::ArrayRef<Recipe> recipes, Target target);
std::string functionName(unsigned index);
/// The function that holds a reduction's op, if it has a `call`.
std::string calleeName(llvm::StringRef caller, unsigned number);
/// The recipe's function that such a name belongs to. Any other name stays as it is.
llvm::StringRef callerOf(llvm::StringRef function);

/// What sets a recipe apart from the plainest use of its op, as sorted phrases: "constant operand",
/// "block not a power of two". Kinds and types are left out.
std::vector<std::string> featuresOf(const Recipe &recipe);
/// The type's name, or one name for all odd widths.
std::string classOf(ScalarType type);

/// Valid recipes that are simpler than this one, the boldest step first. Taking any of them again
/// and again comes to an end. No size gains an irregularity that it did not have, so a case does
/// not slide into a fault that needs one.
std::vector<Recipe> simplerRecipes(const Recipe &recipe, Target target);
/// The same for a launch shape alone.
std::vector<BlockSize> simplerBlocks(BlockSize block, Target target);

} // namespace lanecheck::gen
