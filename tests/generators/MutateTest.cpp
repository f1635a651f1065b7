#include "generators/Mutate.h"
#include "generators/Mix.h"
#include "generators/Ops.h"
#include "oracles/reference/Source.h"
#include "tests/generators/Samples.h"

#include <gmock/gmock.h>

namespace lanecheck::gen {
namespace {

using namespace testing;

std::vector<Specimen> specimensOf(const Batch &batch) {
  std::vector<Specimen> specimens;
  specimens.reserve(batch.recipes.size());
  for (const Recipe &recipe : batch.recipes)
    specimens.push_back({batch.configuration, recipe});
  return specimens;
}

std::string problemIn(llvm::StringRef text) {
  return llvm::toString(parseSpecimen(text).takeError());
}

TEST(Specimen, ComesBackFromItsText) {
  for (const Batch &batch : sampleBatches(40))
    for (const Specimen &specimen : specimensOf(batch)) {
      std::string text = textOf(specimen);
      ASSERT_EQ(llvm::cantFail(parseSpecimen(text)), specimen) << text;
    }
}

TEST(Specimen, StoredNamesKeepTheirMeaning) {
  Specimen specimen = llvm::cantFail(parseSpecimen(R"({
    "target": "gfx1100:wave64", "strategy": "tree", "opt": 3, "global_isel": true, "block": "4,2",
    "reductions": [{"kind": "smax", "type": "i24", "shape": [5], "feed": "sext"}]})"));
  Reduction reduction{
      .kind = Kind::SMax, .type = ScalarType::integer(24), .shape = {5}, .feed = Feed::SignExtend};
  Configuration configuration{targetNamed("gfx1100:wave64"), Strategy::Tree, 3,
                              /*backendOnly=*/false, Selector::Global};
  EXPECT_EQ(specimen, (Specimen{configuration, {{reduction}, /*isKernel=*/true, {4, 2}}}));
}

TEST(Specimen, AFieldThatIsNotStoredIsAtItsPlainest) {
  // As release 0.5.0 wrote it.
  std::string text = R"({"backend_only":true,"block":"1","reductions":[{"kind":"minimum",)"
                     R"("salt":2492299479,"shape":[2],"space":"global","start":"loaded",)"
                     R"("type":"bf16"}],"target":"sm_90"})";
  EXPECT_EQ(textOf(llvm::cantFail(parseSpecimen(text))), text);
}

TEST(Specimen, ABadValueIsRefusedByItsField) {
  EXPECT_THAT(problemIn(R"({"target": "sm_90", "reductions": [{"feed": "hay"}]})"),
              HasSubstr("reductions[0].feed"));
  EXPECT_THAT(problemIn(R"({"target": "sm_90", "reductions": [{"shape": [-1]}]})"),
              HasSubstr("shape"));
  EXPECT_THAT(problemIn(R"({"reductions": []})"), HasSubstr("target"));
}

TEST(Mutants, StayValidOverManyGenerations) {
  SourceReader reader;
  Random random(1, 0);
  for (const Batch &batch : sampleBatches(12)) {
    std::vector<Specimen> specimens = specimensOf(batch);
    Specimen specimen = specimens.front();
    unsigned unchanged = 0;
    for (const Specimen &other : specimens) {
      Specimen mutant = mutate(specimen, random);
      unchanged += mutant == specimen;
      specimen = crossOver(mutant, other, random);
      std::string text = render(specimen.recipe, specimen.configuration.target);
      auto source = reader.read({text, "mutant"}, specimen.recipe.language());
      ASSERT_TRUE(!!source) << llvm::toString(source.takeError()) << text;
    }
    EXPECT_LE(unchanged, specimens.size() / 4);
  }
}

TEST(Mutants, OfABatchKeepToTheFilters) {
  Filters filters{.ops = {Op::SubgroupReduce}, .types = {i32, f16}};
  filters.targets = {targetNamed("gfx942"), targetNamed("sm_90")};
  filters.strategies = {Strategy::Shuffle};
  filters.optLevel = 1;
  filters.block = BlockSize{64};
  for (auto [index, parents] : llvm::enumerate(sampleBatches(20, filters))) {
    Batch batch = mutatedBatch(specimensOf(parents), 40, filters, Random(1, index));
    EXPECT_THAT(filters.targets, Contains(batch.configuration.target));
    EXPECT_EQ(batch.configuration.optLevel, 1U);
    EXPECT_THAT(batch.strategies, ElementsAre(Strategy::Shuffle));
    ASSERT_THAT(batch.recipes, SizeIs(40));
    for (const Recipe &recipe : batch.recipes) {
      EXPECT_EQ(recipe.block, BlockSize{64});
      EXPECT_THAT(recipe.reductions, Each(AllOf(Field(&Reduction::op, Op::SubgroupReduce),
                                                Field(&Reduction::type, AnyOf(i32, f16)))));
    }
  }
}

TEST(Mutants, OfAFewBatchesTakeTheFormsThatLlvmUsuallyRefuses) {
  // LLVM 22 dies in wave64 on a butterfly that leaves its row. This one stays within it.
  Specimen parent = llvm::cantFail(parseSpecimen(R"({
    "target": "gfx1100:wave64", "strategy": "shuffle", "block": "64",
    "reductions": [{"op": "gpu.subgroup_reduce", "cluster_size": 16}]})"));
  ASSERT_FALSE(isUsuallyRefused(parent.recipe, parent.configuration));
  Filters filters{{.targets = {parent.configuration.target}}};
  unsigned leavingTheRow = 0;
  for (unsigned index = 0; index < 240; ++index) {
    Batch batch = mutatedBatch(parent, 64, filters, Random(1, index));
    auto isRefused = [&](const Recipe &recipe) { return isUsuallyRefused(recipe, batch); };
    EXPECT_LE(llvm::count_if(batch.recipes, isRefused), refusedCasesPerBatch);
    leavingTheRow += llvm::any_of(batch.recipes, [](const Recipe &recipe) {
      const Reduction &first = recipe.reductions.front();
      return first.op == Op::SubgroupReduce && first.clusterSize * first.clusterStride > 16;
    });
  }
  EXPECT_THAT(leavingTheRow, AllOf(Ge(12U), Le(60U)));
}

} // namespace
} // namespace lanecheck::gen
