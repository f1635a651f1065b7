#include "harness/gate/Selection.h"

#include "generators/Ops.h"
#include "generators/Random.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace lanecheck::gen;

namespace lanecheck {

/// Large enough to share the cost of a module, and small enough to see many configurations.
static constexpr size_t recipesPerBatch = 16;
/// The indices of `randomBatch` that one stream has to itself.
static constexpr uint64_t streamLength = uint64_t(1) << 32;
static constexpr uint64_t streamOfVariations = 1000;

static std::string sizeOf(const Recipe &recipe) {
  const Reduction &reduction = recipe.reductions.front();
  return formatv("{0} {1}x{2} {3} {4} {5}", recipe.block.name(), reduction.clusterSize,
                 reduction.clusterStride, iterator_range(reduction.shape), reduction.reducedDims,
                 reduction.isSharedCell);
}

/// Lowerings tend to go one way for a power of two, and to pad or split any other size.
static std::string sizeClassOf(const Recipe &recipe) {
  const Reduction &reduction = recipe.reductions.front();
  return formatv("{0} {1} {2} {3}", isPowerOf2_32(recipe.block.threads()),
                 reduction.clusterSize > 0, isPowerOf2_32(std::max(1U, reduction.length())),
                 reduction.length() > 8);
}

/// A sum of floats is another operation than one of integers.
static std::string kindOf(const Recipe &recipe) {
  const Reduction &reduction = recipe.reductions.front();
  return (reduction.type.isFloat() ? "f" : "") + nameOf(reduction.kind).str();
}

static std::string operationOf(const Recipe &recipe) {
  const Reduction &reduction = recipe.reductions.front();
  return formatv("{0} {1} {2} {3}", nameOf(reduction.op), nameOf(reduction.kind),
                 reduction.type.name(), reduction.fastMath & Reassoc);
}

/// A sum shows an element that is lost or counted twice, and every lowering takes 32 bits.
static bool showsFaultsOfSize(const Recipe &recipe) {
  const Reduction &reduction = recipe.reductions.front();
  return reduction.kind == Kind::Add && reduction.type == ScalarType::integer(32);
}

Expected<MatrixWalk> MatrixWalk::over(const Filters &filters, uint64_t seed) {
  MatrixWalk walk;
  if (Error error = sweepBatches(filters).moveInto(walk.matrix))
    return error;
  for (const Batch &batch : walk.matrix)
    for (const Recipe &recipe : batch.recipes)
      walk.cells.push_back({&batch, &recipe, batch.strategies});
  Random random(seed, 0);
  for (size_t index = walk.cells.size(); index > 1; --index)
    std::swap(walk.cells[index - 1], walk.cells[random.below(index)]);
  std::ranges::partition(walk.cells,
                         [](const Cell &cell) { return showsFaultsOfSize(*cell.recipe); });
  return walk;
}

static void addTo(std::vector<Batch> &batches, Configuration configuration,
                  const SmallVector<Strategy, 4> &strategies, const Recipe &recipe) {
  configuration.strategy = strategies.front();
  auto batch = find_if(batches, [&](const Batch &batch) {
    return batch.configuration == configuration && batch.language == recipe.language() &&
           batch.strategies == strategies && batch.recipes.size() < 2 * recipesPerBatch;
  });
  if (batch == batches.end())
    batch = batches.insert(batch, {configuration, recipe.language(), strategies});
  batch->recipes.push_back(recipe);
}

/// The first cell of each key, with all its strategies. An empty key is not wanted.
std::vector<Batch> MatrixWalk::cover(uint64_t cases,
                                     function_ref<std::string(const Cell &)> keyOf) {
  std::vector<Batch> batches;
  uint64_t count = 0;
  for (Cell &cell : cells) {
    if (count >= cases)
      break;
    std::string key = keyOf(cell);
    if (key.empty() || !covered.insert(key).second || cell.strategies.empty())
      continue;
    count += cell.strategies.size();
    addTo(batches, cell.batch->configuration, std::exchange(cell.strategies, {}), *cell.recipe);
  }
  return batches;
}

std::vector<Batch> MatrixWalk::kindsAndTypes(uint64_t cases) {
  return cover(cases, [](const Cell &cell) {
    return operationOf(*cell.recipe) + (cell.batch->configuration.target.isAmd() ? " amd" : "");
  });
}

std::vector<Batch> MatrixWalk::sizes(ArrayRef<Op> ops, uint64_t cases) {
  return cover(cases, [&](const Cell &cell) -> std::string {
    Op op = cell.recipe->reductions.front().op;
    Target target = cell.batch->configuration.target;
    if (!ops.empty() && !is_contained(ops, op))
      return "";
    return join_items(' ', nameOf(op),
                      infoOf(op).reach != Reach::Thread ? target.name() : utostr(target.isAmd()),
                      sizeOf(*cell.recipe), join(featuresOf(*cell.recipe), ","));
  });
}

void MatrixWalk::noteChange(const Lead &lead) {
  const auto &[recipe, configuration] = lead;
  const Reduction &reduction = recipe.reductions.front();
  Changes &known =
      changes
          .try_emplace({reduction.op, configuration.strategy, configuration.target.chip->vendor},
                       Changes{configuration})
          .first->second;
  known.kinds.insert(kindOf(recipe));
  known.targets.insert(configuration.target.name());
  known.sizes.insert(sizeOf(recipe));
}

std::vector<Op> MatrixWalk::changedOps() const {
  std::vector<Op> ops;
  for (const auto &key : make_first_range(changes))
    ops.push_back(std::get<Op>(key));
  ops.erase(llvm::unique(ops), ops.end());
  return ops;
}

std::vector<Batch> MatrixWalk::whereThePatchActs(uint64_t cases) {
  enum class Round { SizeClasses, OtherKinds, Sizes, Lowerings };
  std::vector<Batch> batches;
  uint64_t count = 0;
  auto consider = [&](Round round, Cell &cell, Strategy strategy) {
    const Recipe &recipe = *cell.recipe;
    Target target = cell.batch->configuration.target;
    auto found = changes.find({recipe.reductions.front().op, strategy, target.chip->vendor});
    if (count >= cases || found == changes.end())
      return;
    const Changes &known = found->second;
    if (known.kinds.contains(kindOf(recipe)) == (round == Round::OtherKinds) ||
        !known.targets.contains(target.name()) ||
        (round == Round::OtherKinds && !known.sizes.contains(sizeOf(recipe))))
      return;
    std::string detail = round == Round::SizeClasses  ? sizeClassOf(recipe)
                         : round == Round::OtherKinds ? "again"
                                                      : sizeOf(recipe);
    if (round == Round::Lowerings)
      detail += join_items(' ', "", nameOf(strategy), target.name());
    if (!covered.insert(operationOf(recipe) + " " + detail).second)
      return;
    // The patch may act only at the lead's level or with its selector.
    Configuration configuration = known.configuration;
    configuration.target = target;
    addTo(batches, configuration, {strategy}, recipe);
    erase(cell.strategies, strategy);
    ++count;
  };
  for (Round round : {Round::SizeClasses, Round::OtherKinds, Round::Sizes, Round::Lowerings})
    for (auto [index, cell] : enumerate(cells)) {
      SmallVector<Strategy, 4> strategies = cell.strategies;
      // So that no strategy is always the first to be asked.
      for (size_t turn = 0; turn < strategies.size(); ++turn)
        consider(round, cell, strategies[(index + turn) % strategies.size()]);
    }
  return batches;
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
  perhapsTake(&Reduction::layout, &Reduction::perThread, &Reduction::lanes, &Reduction::warps,
              &Reduction::axisOrder);
  perhapsTake(&Reduction::combiner, &Reduction::scan);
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
          is_contained(filters.choicesFor(variation.constructs(), configuration.target),
                       configuration.strategy))
        batch.recipes.push_back(std::move(variation));
    }
    if (!batch.recipes.empty())
      batches.push_back(std::move(batch));
  }
  return batches;
}

} // namespace lanecheck
