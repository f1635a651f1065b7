#include "harness/campaign/Schedule.h"

#include "llvm/Support/JSON.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

gen::Specimen sumOfLength(unsigned length) {
  gen::Specimen specimen{{cantFail(Target::parse("sm_90"))}, {{{.shape = {length}}}}};
  gen::repair(specimen);
  return specimen;
}

/// The first parent of each of the next batches that has any.
std::vector<gen::Specimen> leadsOf(Guide &guide, unsigned batches) {
  std::vector<gen::Specimen> leads;
  for (unsigned batch = 0; batch < batches; ++batch) {
    append_range(leads, guide.parentsOf(0).take_front());
    guide.finishBatch(gen::Random(1, batch));
  }
  return leads;
}

TEST(Guide, KeepsOnlyCasesWithANewFeature) {
  Guide guide;
  guide.learn(sumOfLength(2), {{1, 2}});
  guide.learn(sumOfLength(3), {{2}});
  guide.learn(sumOfLength(4), {{2, 3}});
  EXPECT_EQ(guide.featureCount(), 3U);
  EXPECT_THAT(leadsOf(guide, 100), AllOf(Contains(sumOfLength(2)), Contains(sumOfLength(4)),
                                         Not(Contains(sumOfLength(3)))));
}

TEST(Guide, PrefersRareFeaturesAndCheapCases) {
  Guide guide;
  guide.learn(sumOfLength(2), {{1}});
  guide.learn(sumOfLength(3), {{2}, /*cost=*/30});
  for (unsigned sighting = 0; sighting < 30; ++sighting)
    guide.learn(sumOfLength(4), {{3}});
  std::vector<gen::Specimen> leads = leadsOf(guide, 200);
  EXPECT_GT(count(leads, sumOfLength(2)), 4 * count(leads, sumOfLength(3)));
  EXPECT_GT(count(leads, sumOfLength(2)), 4 * count(leads, sumOfLength(4)));
}

TEST(Guide, DropsACaseWhoseFeaturesHaveBecomeCommon) {
  Guide guide;
  for (unsigned sighting = 0; sighting < 1000; ++sighting)
    guide.learn(sumOfLength(2), {{1}});
  EXPECT_THAT(leadsOf(guide, 100), IsEmpty());
  EXPECT_EQ(guide.corpusSize(), 0U);
}

TEST(Guide, GoesOnFromItsJsonAsItWouldHave) {
  Guide guide, restored;
  for (unsigned length = 1; length < 40; ++length)
    guide.learn(sumOfLength(length), {{length / 2, 100 + length}, length});
  leadsOf(guide, 50);
  json::Path::Root root;
  ASSERT_TRUE(fromJSON(toJSON(guide), restored, root));
  std::vector<gen::Specimen> leads = leadsOf(guide, 100);
  EXPECT_THAT(leads, SizeIs(Gt(50U)));
  EXPECT_EQ(leadsOf(restored, 100), leads);
}

TEST(Schedule, MutantsTakeThePlaceOfAsManyRandomCasesUnlessItIsUnguided) {
  auto batchOf = [](bool isGuided, ArrayRef<gen::Specimen> parents) {
    Position position{.batch = 100};
    return *cantFail(cantFail(Schedule::random(5, {}, isGuided)).next(position, {}, parents));
  };
  Assignment random = batchOf(true, {}), guided = batchOf(true, sumOfLength(4));
  EXPECT_EQ(guided.cases.size(), random.cases.size());
  EXPECT_NE(guided.batch.recipes, random.batch.recipes);
  EXPECT_EQ(batchOf(false, sumOfLength(4)).batch.recipes, random.batch.recipes);
}

TEST(Features, AreEqualForEqualCodeAndDifferWithTheInstructions) {
  Checker checker;
  gen::Specimen sum = sumOfLength(4), product = sum;
  product.recipe.reductions.front().kind = gen::Kind::Mul;
  gen::Batch batch{sum.configuration,
                   Language::LlvmIr,
                   {Strategy::Native},
                   {sum.recipe, product.recipe, sum.recipe}};
  std::string text = gen::render(batch.recipes, sum.configuration.target);
  SourceModule module = cantFail(checker.read({text, "batch"}, batch.language));
  std::vector<Observation> seen =
      cantFail(checkAndObserve(checker, module, casesOf(batch))).observations;
  EXPECT_EQ(seen[0].features, seen[2].features);
  EXPECT_THAT(seen[1].features, Not(IsSubsetOf(seen[0].features)));
}

} // namespace
} // namespace lanecheck
