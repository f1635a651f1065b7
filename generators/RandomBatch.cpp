#include "generators/Matrix.h"
#include "generators/Mix.h"
#include "generators/Ops.h"
#include "generators/Random.h"
#include "generators/triton/Triton.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck::gen {
namespace {

/// The index of a weight, as likely as its share. Their sum must not be 0.
unsigned pick(Random &random, ArrayRef<unsigned> weights) {
  return &random.pickBy(weights, std::identity()) - weights.data();
}

/// How likely each choice is, in the order of its enumeration. A seed scales each weight by up to
/// three, so that campaigns differ in kind and not only in their cases.
struct Policy {
  using Weights = SmallVector<unsigned, 16>;

  Weights ops;
  Weights kinds = {24, 8, 5, 5, 5, 6, 6, 6, 6, 10, 10, 9, 9, 6, 5, 5};
  /// In the order of `commonTypes`, whose last stands for any odd width.
  Weights types = {22, 26, 8, 8, 8, 10, 8, 8, 3, 2, 3};
  Weights operands = {60, 6, 7, 5, 9, 5, 8};
  Weights spaces = {35, 45, 6, 9, 4};
  Weights feeds = {60, 6, 7, 5, 6, 5, 7, 4, 3, 2, 4, 2};
  Weights shuffles = {84, 3, 4, 3, 2, 4};
  Weights starts = {55, 30, 15};
  Weights masks = {60, 20, 10, 10};
  Weights orders = {35, 25, 25, 15};
  Weights flaws = {55, 10, 15, 10, 10};
  Weights uses = {65, 8, 6, 10, 6, 5, 6, 5};
  Weights controls = {72, 8, 10, 4, 4, 2, 3};
  Weights noWraps = {76, 12, 6, 6};
  Weights hints = {12, 12, 10, 12, 38, 16};
  Weights grids = {95, 3, 2};
  Weights gathers = {20, 15, 25, 20, 40};
  Weights syncs = {186, 4, 3, 3, 2, 2};
  Weights scopes = {40, 20, 25, 6, 6, 3};
  Weights orderings = {35, 20, 12, 18, 15};
  Weights calls = {96, 2, 2};
  Weights alignments = {65, 15, 12, 8};
  Weights combiners = {12, 40, 30, 12, 6};
  Weights scans = {25, 40, 20, 15};
  Weights optLevels = {6, 10, 50, 34};

  explicit Policy(uint64_t seed) {
    Weights laterOps;
    for (Op op : opsFor(/*isTriton=*/false))
      (op >= Op::GpuWaveFold ? laterOps : ops).push_back(infoOf(op).weight);
    Random random(seed, ~uint64_t(0));
    // New weights go last, so that a seed keeps its character from release to release.
    for (Weights *weights :
         {&ops,     &kinds,      &types,    &operands,  &spaces,   &feeds,     &starts,
          &masks,   &orders,     &flaws,    &uses,      &controls, &optLevels, &shuffles,
          &noWraps, &hints,      &grids,    &gathers,   &syncs,    &scopes,    &orderings,
          &calls,   &alignments, &laterOps, &combiners, &scans})
      for (unsigned &weight : *weights)
        weight *= random.between(2, 6);
    ops.append(laterOps);
    for (Op op : opsFor(/*isTriton=*/true))
      ops.push_back(infoOf(op).weight);
  }
};

class BatchMaker {
public:
  BatchMaker(uint64_t seed, uint64_t index, const Filters &filters)
      : policy(seed), random(seed, index), filters(filters) {}

  Expected<Batch> make() {
    if (!chooseOpAndTarget())
      return nothingMatches();
    Configuration &configuration = batch.configuration;
    configuration.optLevel = filters.optLevel.value_or(pick(random, policy.optLevels));
    configuration.backendOnly = filters.backendOnly.value_or(random.percent(20));
    bool usesGlobalIsel = target().isAmd() && random.percent(15);
    configuration.selector =
        filters.selector.value_or(usesGlobalIsel ? Selector::Global : Selector::Dag);

    isUnrestricted = drawsRefusedCases(random);
    const Recipe &example = plain[pick(random, plainWeights)];
    batch.language = example.language();
    applicable = batch.strategies = strategiesIn(filters, example, target());
    // DPP and redux take few forms. Without them, the shuffles get to see all the others.
    if (applicable.front() == Strategy::Shuffle && random.percent(50))
      batch.strategies.truncate(1);
    configuration.strategy = batch.strategies.front();

    // Triton compiles each kernel alone, so a large batch would save nothing.
    bool isSmall = isUnrestricted || example.isTriton();
    for (unsigned count = isSmall ? refusedCasesPerBatch : random.between(32, 64); count; --count)
      batch.recipes.push_back(nextRecipe(example));
    return std::move(batch);
  }

private:
  Target target() const { return batch.configuration.target; }

  bool chooseOpAndTarget() {
    std::vector<Target> targets = targetsIn(filters);
    std::vector<std::pair<Op, Target>> pairs;
    std::vector<unsigned> weights;
    for (Op op : opsIn(filters))
      for (Target target : targets) {
        pairs.emplace_back(op, target);
        weights.push_back(policy.ops[static_cast<unsigned>(op)]);
      }
    for (size_t untried = pairs.size(); untried && plain.empty(); --untried) {
      unsigned index = pick(random, weights);
      weights[index] = 0;
      batch.configuration.target = pairs[index].second;
      plain = plainRecipes(pairs[index].first, target(), filters);
    }
    for (const Recipe &recipe : plain) {
      const Reduction &reduction = recipe.reductions.front();
      unsigned weight = policy.kinds[static_cast<unsigned>(reduction.kind)];
      if (filters.types.empty())
        weight *= policy.types[find(commonTypes(), reduction.type) - commonTypes().begin()];
      plainWeights.push_back(weight);
    }
    return !plain.empty();
  }

  /// `example` suits the batch, and stands in if the filters let nothing else through.
  Recipe nextRecipe(const Recipe &example) {
    constexpr unsigned attempts = 200;
    Recipe suitable = example;
    for (unsigned attempt = 0; attempt < attempts; ++attempt) {
      Recipe recipe = anyRecipe();
      if (strategiesIn(filters, recipe, target()) != applicable)
        continue;
      suitable = std::move(recipe);
      if (isWorthwhile(suitable))
        break;
    }
    return suitable;
  }

  bool isWorthwhile(const Recipe &recipe) {
    if (isOnlyTestable(recipe, target()) && random.below(20))
      return false;
    return isUnrestricted || !isUsuallyRefused(recipe, batch);
  }

  Recipe anyRecipe() {
    Recipe recipe;
    for (unsigned count = random.percent(85) ? 1 : random.between(2, 3); count; --count) {
      Reduction reduction = plain[pick(random, plainWeights)].reductions.front();
      if (!recipe.reductions.empty())
        relateTo(recipe.reductions.back(), reduction);
      fillOp(reduction);
      fillContext(reduction, /*isFirst=*/recipe.reductions.empty());
      fillMemory(reduction);
      if (infoOf(reduction.op).has(IsTriton))
        fillTensorOp(reduction);
      recipe.reductions.push_back(std::move(reduction));
    }
    Reduction &first = recipe.reductions.front();
    recipe.isKernel = filters.block || random.percent(65);
    const OpInfo &info = infoOf(first.op);
    first.takesPointers |= first.sync != Sync::None || (info.has(IsAtomic) && random.percent(50));
    if (!recipe.isKernel && !info.has(NeedsKernel) && !info.has(NeedsMemory) &&
        !first.takesPointers)
      first.space = AddressSpace::Generic;
    recipe.block = filters.block.value_or(inDimensions(threadCount(first)));
    // Each workgroup of a grid takes as long as the first.
    if (recipe.block.threads() > 2 * target().waveSize && random.percent(80))
      first.grid = Grid::None;
    repair(recipe, target());
    return recipe;
  }

  /// A later reduction may be any op that the user allows. `repair` sees that it fits.
  void relateTo(const Reduction &previous, Reduction &reduction) {
    if (random.percent(60) &&
        infoOf(reduction.op).supports(reduction.kind, previous.type, target()))
      reduction.type = previous.type;
    auto other = static_cast<Op>(pick(random, policy.ops));
    const OpInfo &info = infoOf(other);
    if (is_contained(opsIn(filters), other) && info.language == batch.language &&
        info.supports(reduction.kind, reduction.type, target()))
      reduction.op = other;
  }

  void fillOp(Reduction &reduction) {
    const OpInfo &info = infoOf(reduction.op);
    if (filters.types.empty() && reduction.type == commonTypes().back())
      reduction.type = ScalarType::integer(
          random.percent(70) ? random.oneOf({2, 4, 7, 12, 24, 33, 48}) : random.between(2, 127));
    reduction.shape.clear();
    if (info.has(HasDimensions))
      for (unsigned rank = random.oneOf({1, 2, 2, 2, 3}); rank; --rank)
        reduction.shape.push_back(random.oneOf({1, 2, 2, 3, 3, 4, 4, 5, 8}));
    else if (info.minLength)
      reduction.shape = {vectorLength()};
    else if (random.percent(30))
      reduction.shape = {random.percent(90) ? random.between(1, 5) : random.between(6, 16)};
    reduction.reducedDims = random.between(1, 7);
    if (random.percent(info.has(IsAtomic) ? 10 : 60))
      reduction.clusterSize = 1U << random.between(0, 6);
    if (random.percent(40))
      reduction.clusterStride = 1U << random.between(1, 5);
    if (random.percent(45))
      reduction.fastMath |= random.percent(25) ? Fast : random.below(Fast) & ~Reassoc;
    reduction.isUniform = random.percent(85);
    reduction.hasRegion = random.percent(35);
    reduction.usesSelect = random.percent(30);
    reduction.isSharedCell = random.percent(45);
    reduction.usesOldValue = random.percent(35);
    choose(reduction.start, policy.starts);
    choose(reduction.mask, policy.masks);
    choose(reduction.order, policy.orders);
    choose(reduction.flaw, policy.flaws);
    choose(reduction.noWrap, policy.noWraps);
    choose(reduction.hint, policy.hints);
  }

  void fillContext(Reduction &reduction, bool isFirst) {
    choose(reduction.operand, policy.operands);
    if (!isFirst && random.percent(35))
      reduction.operand = Operand::Previous;
    choose(reduction.space, policy.spaces);
    choose(reduction.feed, policy.feeds);
    choose(reduction.shuffle, policy.shuffles);
    choose(reduction.use, policy.uses);
    choose(reduction.control, policy.controls);
    reduction.flushesDenormals = random.percent(5);
    reduction.leavesIeeeMode = random.percent(3);
    reduction.salt = random.next();
    Random ofFold(reduction.salt, ~uint64_t(0));
    reduction.combiner = static_cast<Combiner>(pick(ofFold, policy.combiners));
    reduction.scan = static_cast<Scan>(pick(ofFold, policy.scans));
    reduction.stepsBefore = ofFold.percent(1) ? ofFold.between(1, 3) : 0;
    bool goesOn = reduction.op == Op::Expression || ofFold.percent(1);
    reduction.stepsAfter = goesOn ? ofFold.between(1, 5) : 0;
  }

  void fillMemory(Reduction &reduction) {
    choose(reduction.grid, policy.grids);
    choose(reduction.gather, policy.gathers);
    choose(reduction.sync, policy.syncs);
    choose(reduction.scope, policy.scopes);
    choose(reduction.ordering, policy.orderings);
    choose(reduction.call, policy.calls);
    choose(reduction.alignment, policy.alignments);
    reduction.usesFences = random.percent(30);
    reduction.ordersOneSpace = random.percent(20);
    reduction.takesPointers = random.percent(15);
    reduction.isNoAlias = random.percent(30);
    reduction.isVolatile = random.percent(3);
    if (reduction.call != Call::None && random.percent(50))
      reduction.control = random.oneOf({Control::LaneBranch, Control::BothArms});
  }

  /// Kernels in Triton mostly have a grid, masks or a loop, and seldom a combiner of their own.
  void fillTensorOp(Reduction &reduction) {
    triton::chooseTensor(reduction, target(), random);
    if (random.percent(55))
      reduction.combiner = Combiner::Plain;
    if (random.percent(25))
      reduction.control = random.oneOf({Control::Loop, Control::Loop, Control::LaneLoop});
    if (random.percent(10))
      reduction.grid = Grid::XFirst;
    reduction.scan = random.percent(35) ? Scan::Reverse : Scan::Inclusive;
  }

  template <typename Enum>
  void choose(Enum &field, const Policy::Weights &weights) {
    field = static_cast<Enum>(pick(random, weights));
  }

  /// Short vectors meet most of the same code as long ones, in a fraction of the time.
  unsigned vectorLength() {
    switch (pick(random, {520, 320, 125, 30, 5})) {
    case 0:
      return random.between(1, 9);
    case 1:
      return random.oneOf({2, 4, 4, 8, 8, 16, 16, 32});
    case 2:
      return random.between(10, 33);
    case 3:
      return random.percent(50) ? 64 : random.between(34, 64);
    default:
      return random.percent(50) ? random.oneOf({128, 256}) : random.between(65, 256);
    }
  }

  unsigned threadCount(const Reduction &reduction) {
    const OpInfo &info = infoOf(reduction.op);
    unsigned wave = target().waveSize;
    if (info.has(IsTriton))
      return wave * (random.percent(94) ? random.oneOf({1, 1, 2, 2, 4}) : random.oneOf({8, 8, 16}));
    switch (info.reach) {
    case Reach::Thread:
      return random.percent(95) ? random.between(1, 6) : random.between(7, 2 * wave);
    case Reach::ActiveLanes:
      return random.percent(45) ? wave * random.oneOf({1, 1, 1, 2, 3})
                                : random.between(1, 2 * wave);
    case Reach::FullWave:
      if (info.has(TakesShortWave) && random.percent(20))
        return random.percent(70) ? 1U << random.between(1, 4) : random.between(2, wave - 1);
      return wave * (random.percent(75) ? 1 : random.between(2, 4));
    case Reach::Workgroup:
      break;
    }
    // Each thread of a scan has steps of its own.
    if (info.has(IsFold) && random.percent(99))
      return random.percent(75) ? random.between(2, 24) : wave * random.oneOf({1, 2, 2, 2, 3});
    unsigned limit = random.percent(85) ? 4 * wave : BlockSize::maxThreads;
    switch (pick(random, {80, 8, 12})) {
    case 0:
      return limit >> random.between(0, random.percent(80) ? 3 : 7);
    case 1:
      return wave * random.between(1, limit / wave);
    default:
      return random.between(1, random.percent(40) ? wave : limit);
    }
  }

  BlockSize inDimensions(unsigned threads) {
    BlockSize block{threads};
    if (random.percent(80))
      return block;
    for (unsigned *axis : {&block.y, &block.z}) {
      unsigned size = random.oneOf({1, 2, 2, 3, 4, 5, 8, 16, 32});
      if (block.x % size == 0) {
        block.x /= size;
        *axis = size;
      }
    }
    return block;
  }

  const Policy policy;
  Random random;
  const Filters &filters;
  Batch batch;
  /// The kinds and types of the batch's op.
  std::vector<Recipe> plain;
  std::vector<unsigned> plainWeights;
  /// The strategies that each recipe has, of which the batch may use fewer.
  SmallVector<Strategy, 4> applicable;
  /// Whether it also takes what the toolchain is likely to refuse.
  bool isUnrestricted = false;
};

} // namespace

Expected<Batch> randomBatch(uint64_t seed, uint64_t index, const Filters &filters) {
  return BatchMaker(seed, index, filters).make();
}

} // namespace lanecheck::gen
