#include "harness/gate/Selection.h"

#include "generators/Ops.h"
#include "generators/Random.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace lanecheck::gen;

namespace lanecheck {

/// Large enough to share the cost of a module, and small enough to see many configurations.
static constexpr size_t recipesPerBatch = 16;
/// The indices of `randomBatch` that one stream has to itself.
static constexpr uint64_t streamLength = uint64_t(1) << 32;
static constexpr uint64_t streamOfVariations = 1000;

static std::string sizeKeyOf(const Recipe &recipe, Target target) {
  const Reduction &reduction = recipe.reductions.front();
  bool combinesLanes = infoOf(reduction.op).reach != Reach::Thread;
  return formatv("{0} {1} {2} {3}x{4} {5} {6} {7} {8}", nameOf(reduction.op),
                 combinesLanes ? target.name() : std::to_string(target.isAmd()),
                 recipe.block.name(), reduction.clusterSize, reduction.clusterStride,
                 iterator_range(reduction.shape), reduction.reducedDims, reduction.isSharedCell,
                 join(featuresOf(recipe), ","));
}

static std::string typeKeyOf(const Recipe &recipe, Target target) {
  const Reduction &reduction = recipe.reductions.front();
  return formatv("{0} {1} {2} {3} {4}", nameOf(reduction.op), target.isAmd(),
                 nameOf(reduction.kind), reduction.type.name(), reduction.fastMath & Reassoc);
}

/// A sum shows an element that is lost or counted twice, and every lowering takes 32 bits.
static bool showsFaultsOfSize(const Recipe &recipe) {
  const Reduction &reduction = recipe.reductions.front();
  return reduction.kind == Kind::Add && reduction.type == ScalarType::integer(32);
}

Expected<std::vector<Batch>> coveringSlice(const Filters &filters, uint64_t seed, uint64_t cases) {
  Expected<std::vector<Batch>> matrix = sweepBatches(filters);
  if (!matrix)
    return matrix.takeError();
  std::vector<std::pair<const Batch *, const Recipe *>> candidates;
  for (const Batch &batch : *matrix)
    for (const Recipe &recipe : batch.recipes)
      candidates.emplace_back(&batch, &recipe);
  Random random(seed, 0);
  for (size_t index = candidates.size(); index > 1; --index)
    std::swap(candidates[index - 1], candidates[random.below(index)]);
  std::ranges::partition(candidates, [](auto pair) { return showsFaultsOfSize(*pair.second); });

  std::vector<Batch> slice;
  StringSet<> covered;
  uint64_t count = 0;
  for (auto [from, recipe] : candidates) {
    Target target = from->configuration.target;
    bool isNewSize = covered.insert(sizeKeyOf(*recipe, target)).second;
    if (!covered.insert(typeKeyOf(*recipe, target)).second && !isNewSize)
      continue;
    auto batch = find_if(slice, [&](const Batch &batch) {
      return batch.configuration == from->configuration && batch.language == from->language &&
             batch.strategies == from->strategies && batch.recipes.size() < 2 * recipesPerBatch;
    });
    if (batch == slice.end())
      batch = slice.insert(batch, {from->configuration, from->language, from->strategies});
    batch->recipes.push_back(*recipe);
    count += from->strategies.size();
    if (count >= cases)
      break;
  }
  return slice;
}

Expected<std::vector<Batch>> randomCases(const Filters &filters, uint64_t seed, uint64_t stream,
                                         uint64_t cases) {
  std::vector<Batch> batches;
  for (uint64_t count = 0; count < cases;) {
    Expected<Batch> batch = randomBatch(seed, stream * streamLength + batches.size(), filters);
    if (!batch)
      return batch.takeError();
    batch->recipes.resize(std::min({batch->recipes.size(), recipesPerBatch, cases - count}));
    count += batch->recipes.size() * batch->strategies.size();
    batches.push_back(std::move(*batch));
  }
  return batches;
}

/// The recipe with about a quarter of its choices taken from the donor.
static Recipe crossOver(Recipe recipe, const Recipe &donor, Random &random) {
  Reduction &reduction = recipe.reductions.front();
  const Reduction &other = donor.reductions.front();
  auto perhapsTake = [&](auto... fields) {
    if (random.percent(25))
      ((reduction.*fields = other.*fields), ...);
  };
  perhapsTake(&Reduction::kind);
  perhapsTake(&Reduction::type, &Reduction::kind);
  perhapsTake(&Reduction::shape, &Reduction::reducedDims);
  perhapsTake(&Reduction::clusterSize, &Reduction::clusterStride);
  perhapsTake(&Reduction::fastMath);
  perhapsTake(&Reduction::operand, &Reduction::space);
  perhapsTake(&Reduction::feed);
  perhapsTake(&Reduction::start, &Reduction::mask);
  perhapsTake(&Reduction::order, &Reduction::flaw, &Reduction::usesSelect);
  perhapsTake(&Reduction::use, &Reduction::usesOldValue);
  perhapsTake(&Reduction::control);
  perhapsTake(&Reduction::grid, &Reduction::gather);
  perhapsTake(&Reduction::sync);
  perhapsTake(&Reduction::scope, &Reduction::ordersOneSpace);
  perhapsTake(&Reduction::ordering, &Reduction::usesFences);
  perhapsTake(&Reduction::call);
  perhapsTake(&Reduction::flushesDenormals, &Reduction::leavesIeeeMode);
  perhapsTake(&Reduction::takesPointers, &Reduction::isNoAlias, &Reduction::isVolatile,
              &Reduction::alignment);
  reduction.salt = other.salt;
  if (random.percent(25)) {
    recipe.isKernel = donor.isKernel;
    recipe.block = donor.block;
  }
  return recipe;
}

Expected<std::vector<Batch>> casesNear(ArrayRef<Lead> leads, const Filters &filters, uint64_t seed,
                                       uint64_t cases) {
  std::vector<Batch> batches;
  Random random(seed, streamOfVariations);
  for (uint64_t index = 0; index * recipesPerBatch < cases; ++index) {
    const auto &[recipe, configuration] = leads[index % leads.size()];
    Filters near = filters;
    near.ops = {recipe.reductions.front().op};
    near.targets = {configuration.target};
    Expected<Batch> donors = randomBatch(seed, streamOfVariations * streamLength + index, near);
    if (!donors)
      return donors.takeError();

    Batch batch = {configuration, recipe.language(), {configuration.strategy}};
    size_t wanted = std::min(recipesPerBatch, cases - index * recipesPerBatch);
    for (const Recipe &donor : donors->recipes) {
      Recipe variation = crossOver(recipe, donor, random);
      repair(variation, configuration.target);
      if (batch.recipes.size() < wanted && variation != recipe &&
          !is_contained(batch.recipes, variation) &&
          is_contained(strategiesFor(variation.constructs(), configuration.target),
                       configuration.strategy))
        batch.recipes.push_back(std::move(variation));
    }
    if (!batch.recipes.empty())
      batches.push_back(std::move(batch));
  }
  return batches;
}

} // namespace lanecheck
