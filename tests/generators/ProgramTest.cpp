#include "generators/Ops.h"
#include "generators/Random.h"
#include "harness/check/Checker.h"
#include "oracles/simt/Outputs.h"
#include "tests/generators/Samples.h"

#include <gmock/gmock.h>

namespace lanecheck::gen {
namespace {

testing::AssertionResult parses(SourceReader &reader, llvm::ArrayRef<Recipe> recipes,
                                Target target) {
  std::string text = render(recipes, target);
  auto source = reader.read({text, "batch"}, recipes.front().language());
  if (!source)
    return testing::AssertionFailure() << llvm::toString(source.takeError());
  auto isOfRecipe = [](const auto &function) {
    return callerOf(function->signature.name) == function->signature.name;
  };
  if (llvm::count_if((*source)->functions(), isOfRecipe) != std::ssize(recipes))
    return testing::AssertionFailure() << "functions are missing from\n" << text;
  return testing::AssertionSuccess();
}

TEST(Programs, RandomOnesParseAndVerify) {
  SourceReader reader;
  for (const Batch &batch : sampleBatches(60))
    ASSERT_TRUE(parses(reader, batch.recipes, batch.configuration.target));
}

TEST(Programs, ThoseOfTheSweepParseAndVerify) {
  SourceReader reader;
  Filters filters{.kinds = {Kind::Add, Kind::Minimum},
                  .types = {ScalarType::integer(24), ScalarType::floating(Format::F32)}};
  filters.targets = {targetNamed("sm_100a"), targetNamed("gfx1201")};
  for (const Batch &batch : llvm::cantFail(sweepBatches(filters)))
    ASSERT_TRUE(parses(reader, batch.recipes, batch.configuration.target));
}

void mutateBlindly(Recipe &recipe, Random &random) {
  auto scramble = [&](auto &...fields) {
    ((fields = random.percent(25) ? static_cast<std::decay_t<decltype(fields)>>(random.below(256))
                                  : fields),
     ...);
  };
  scramble(recipe.isKernel, recipe.block.x, recipe.block.y, recipe.block.z);
  for (Reduction &reduction : recipe.reductions) {
    scramble(reduction.op, reduction.kind, reduction.type.width, reduction.type.format,
             reduction.reducedDims, reduction.clusterSize, reduction.clusterStride,
             reduction.fastMath, reduction.hasRegion, reduction.isSharedCell, reduction.operand,
             reduction.space, reduction.feed, reduction.start, reduction.mask, reduction.order,
             reduction.flaw, reduction.use, reduction.control, reduction.shuffle, reduction.noWrap,
             reduction.hint, reduction.usesSelect, reduction.flushesDenormals,
             reduction.takesPointers, reduction.isNoAlias, reduction.isVolatile,
             reduction.usesFences, reduction.ordersOneSpace, reduction.grid, reduction.gather,
             reduction.sync, reduction.scope, reduction.ordering, reduction.call,
             reduction.alignment, reduction.combiner, reduction.scan, reduction.layout,
             reduction.axisOrder, reduction.stepsBefore, reduction.stepsAfter);
    if (random.percent(25))
      reduction.shape.push_back(random.below(300));
  }
}

TEST(Programs, RepairMakesAValidOneOfAnyRecipe) {
  SourceReader reader;
  Random random(1, 0);
  for (Batch &batch : sampleBatches(20))
    for (Recipe &recipe : batch.recipes) {
      mutateBlindly(recipe, random);
      repair(recipe, batch.configuration.target);
      ASSERT_TRUE(parses(reader, recipe, batch.configuration.target));
      Recipe again = recipe;
      repair(again, batch.configuration.target);
      ASSERT_EQ(again, recipe) << render(recipe, batch.configuration.target);
    }
}

/// The judge leaves a source that races, or has undefined behaviour, undecided.
void expectDefined(Checker &checker, const Batch &batch) {
  const Recipe &recipe = batch.recipes.front();
  std::string text = render(recipe, batch.configuration.target);
  SourceModule module = llvm::cantFail(checker.read({text, "case"}, batch.language));
  Case subject{functionName(0), batch.configuration, recipe.block};
  subject.usesSolver = false;
  Result result = checker.judge(module, subject, *module.find(subject.function));
  EXPECT_LE(result.verdict, Verdict::Tested) << result.reason << "\n" << text;
}

TEST(Programs, HaveNoRaceOrUndefinedBehaviour) {
  Checker checker;
  for (const Batch &batch : sampleBatches(100))
    expectDefined(checker, batch);
}

TEST(Programs, OfEachOpHaveNoRaceOrUndefinedBehaviour) {
  Checker checker;
  for (Op op : opsFor(/*isTriton=*/false))
    for (const Batch &batch : sampleBatches(4, {.ops = {op}}))
      expectDefined(checker, batch);
}

/// What each thread leaves in `out` if the inputs are 1, 3, ... 13 over and over.
std::vector<Bits> resultsOf(const Reduction &reduction, llvm::StringRef targetName,
                            unsigned threads) {
  Target target = targetNamed(targetName);
  Recipe recipe{{reduction}, /*isKernel=*/true, {threads}};
  repair(recipe, target);
  SourceReader reader;
  auto source = llvm::cantFail(reader.read({render(recipe, target), "case"}, recipe.language()));
  const SourceFunction &function = *source->functions().front();
  TermBuilder terms;
  Launch launch(terms, function.signature, target, recipe.block,
                [](const Input &input, unsigned) { return input.element.value_or(0) % 7 * 2 + 1; });
  std::unique_ptr<Run> run = runToEnd(function, launch, Memory::Side::Source);
  std::vector<Bits> results;
  for (const Output &output : pairOutputs(*run, *run).values)
    if (output.place.owner == "out")
      results.push_back(output.expected.bits.value());
  return results;
}

TEST(Programs, EachWayToScanGivesWhatALoopGives) {
  auto byLoop = [](Scan scan, unsigned threads, unsigned span) {
    std::vector<Bits> results(threads);
    uint32_t total = 0;
    for (unsigned step = 0; step < threads; ++step) {
      unsigned thread = scan == Scan::Reverse ? threads - 1 - step : step;
      uint32_t before = step % span ? total : 0;
      total = (before + 1) * (thread % 7 * 2 + 1);
      results[thread] = scan == Scan::Exclusive ? before : total;
    }
    return results;
  };
  constexpr unsigned threads = 128;
  for (Scan scan : {Scan::Inclusive, Scan::Exclusive, Scan::Reverse})
    for (Order order : {Order::Split, Order::Tree})
      for (auto [op, target, span] :
           {std::tuple(Op::WaveFold, "sm_90", 32U), std::tuple(Op::WaveFold, "gfx942", 64U),
            std::tuple(Op::GpuWaveFold, "sm_90", 32U), std::tuple(Op::DppFold, "gfx1100", 16U),
            std::tuple(Op::DppFold, "gfx942", scan == Scan::Reverse ? 16U : 64U),
            std::tuple(Op::BlockFold, "gfx942", threads),
            std::tuple(Op::GpuBlockFold, "sm_90", threads)})
        EXPECT_EQ(resultsOf({.op = op, .order = order, .combiner = Combiner::Affine, .scan = scan},
                            target, threads),
                  byLoop(scan, threads, span))
            << nameOf(op).str() << " on " << target;
}

/// The module after the middle end.
std::string optimised(const Reduction &reduction, llvm::StringRef targetName) {
  Target target = targetNamed(targetName);
  Recipe recipe{{reduction}, /*isKernel=*/true, {2}};
  repair(recipe, target);
  Checker checker;
  std::string text = render(recipe, target);
  SourceModule module = llvm::cantFail(checker.read({text, "case"}, recipe.language()));
  Case subject{functionName(0), {target, Strategy::Native}, recipe.block};
  return llvm::cantFail(checker.lower(module, subject, Checker::Keep::Stages))
      .front()
      .stages.back()
      .text;
}

TEST(Programs, ALoopWithAHintReachesTheVectoriser) {
  for (const char *target : {"sm_90", "gfx942"})
    for (Op op : {Op::ScalarLoop, Op::SelectLoop})
      for (Hint hint : {Hint::Vectorize, Hint::Predicate})
        EXPECT_THAT(optimised({.op = op, .kind = Kind::UMax, .shape = {19}, .hint = hint}, target),
                    testing::HasSubstr("@llvm.vector.reduce."));
}

} // namespace
} // namespace lanecheck::gen
