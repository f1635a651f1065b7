#include "harness/guidance/Guide.h"

#include "generators/Mutate.h"

#include "llvm/Support/JSON.h"

#include <numeric>

using namespace llvm;

namespace lanecheck {

/// A feature that this many cases have had is no longer worth steering towards.
static constexpr uint32_t commonSightings = 64;
static constexpr size_t maxCorpusSize = 30'000;
static constexpr unsigned parentsPerBatch = 32, randomBatchPercent = 10;

std::vector<Feature> Guide::countFeatures(const Observation &observation) {
  std::vector<Feature> firstSeen;
  for (Feature feature : observation.features) {
    uint32_t &count = sightings[feature];
    if (count == 0)
      firstSeen.push_back(feature);
    count += count < commonSightings;
  }
  return firstSeen;
}

void Guide::learn(const gen::Specimen &specimen, const Observation &observation) {
  // Most mutations write an expression anew, so its mutants seldom keep what was rare in it.
  unsigned cost = observation.cost * (specimen.recipe.hasExpression() ? 5 : 1);
  if (std::vector<Feature> firstSeen = countFeatures(observation); !firstSeen.empty())
    corpus.push_back({specimen, std::move(firstSeen), cost});
}

std::vector<double> Guide::weighCorpus() {
  for (Entry &entry : corpus)
    erase_if(entry.features,
             [&](Feature feature) { return sightings.lookup(feature) == commonSightings; });
  erase_if(corpus, [](const Entry &entry) { return entry.features.empty(); });
  if (corpus.size() > maxCorpusSize)
    corpus.erase(corpus.begin(), corpus.end() - maxCorpusSize);

  std::vector<double> weights;
  weights.reserve(corpus.size());
  for (const Entry &entry : corpus) {
    double rarity = 0;
    for (Feature feature : entry.features)
      rarity += 1.0 / std::max(sightings.lookup(feature), 1U);
    double promise = rarity / static_cast<double>(entry.cost * (1 + entry.timesChosen));
    // Squared, or the many middling entries would outweigh the best.
    weights.push_back(promise * promise);
  }
  return weights;
}

/// An index, as likely as its share of the weights. Nothing if they are all zero.
static std::optional<size_t> pick(ArrayRef<double> weights, gen::Random &random) {
  double point = std::accumulate(weights.begin(), weights.end(), 0.0) *
                 std::ldexp(static_cast<double>(random.next() >> 11), -53);
  for (auto [index, weight] : enumerate(weights)) {
    point -= weight;
    if (point < 0)
      return index;
  }
  return std::nullopt;
}

std::vector<gen::Specimen> Guide::chooseParents(gen::Random &random) {
  std::vector<double> weights = weighCorpus();
  std::vector<gen::Specimen> parents;
  while (parents.size() < parentsPerBatch) {
    std::optional<size_t> chosen = pick(weights, random);
    if (!chosen)
      break;
    parents.push_back(corpus[*chosen].specimen);
    ++corpus[*chosen].timesChosen;
    weights[*chosen] = 0;
    if (parents.size() == 1)
      for (auto [entry, weight] : zip_equal(corpus, weights))
        weight *= gen::areAkin(parents.front(), entry.specimen);
  }
  return parents;
}

void Guide::finishBatch(gen::Random random) {
  // Short at first, for quick feedback, and later long enough to keep many threads busy.
  constexpr uint64_t shortestLead = 32, longestLead = 256, batchesPerStep = 32;
  plans.pop_front();
  size_t lead = std::min(shortestLead + ++finishedBatches / batchesPerStep, longestLead);
  while (plans.size() < lead)
    plans.push_back(random.percent(randomBatchPercent) ? std::vector<gen::Specimen>()
                                                       : chooseParents(random));
}

//===- JSON, in the spelling that llvm::json looks for --------------------===//

// A parsed JSON object takes 4 KB however small it is. So a case is a string, and an entry an
// array: the case, its cost, the times that it was chosen, and its features.

static bool readCase(const json::Value &value, gen::Specimen &specimen) {
  return !errorToBool(gen::parseSpecimen(value.getAsString().value_or("")).moveInto(specimen));
}

static json::Value toJSON(const Guide::Entry &entry) {
  return json::Array{gen::textOf(entry.specimen), entry.cost, entry.timesChosen, entry.features};
}

static bool fromJSON(const json::Value &value, Guide::Entry &entry, json::Path path) {
  const json::Array *parts = value.getAsArray();
  return parts && parts->size() == 4 && readCase((*parts)[0], entry.specimen) &&
         fromJSON((*parts)[1], entry.cost, path) && entry.cost > 0 &&
         fromJSON((*parts)[2], entry.timesChosen, path) &&
         fromJSON((*parts)[3], entry.features, path) &&
         all_of(entry.features, [](Feature feature) { return feature <= INT32_MAX; });
}

json::Value toJSON(const Guide &guide) {
  json::Array sightings;
  sightings.reserve(guide.sightings.size());
  for (auto [feature, count] : guide.sightings)
    sightings.push_back(uint64_t(count) << 32 | feature);
  json::Array plans;
  for (const std::vector<gen::Specimen> &parents : guide.plans)
    plans.push_back(json::Array(map_range(parents, gen::textOf)));
  return json::Object{{"corpus", guide.corpus},
                      {"sightings", std::move(sightings)},
                      {"plans", std::move(plans)},
                      {"batches", guide.finishedBatches}};
}

bool fromJSON(const json::Value &value, Guide &guide, json::Path path) {
  json::ObjectMapper mapper(value, path);
  std::vector<uint64_t> sightings;
  std::vector<std::vector<std::string>> plans;
  if (!(mapper && mapper.map("corpus", guide.corpus) && mapper.map("sightings", sightings) &&
        mapper.map("plans", plans) && mapper.map("batches", guide.finishedBatches) &&
        !plans.empty()))
    return false;
  for (uint64_t sighting : sightings)
    guide.sightings[sighting & INT32_MAX] = std::min<uint64_t>(sighting >> 32, commonSightings);
  guide.plans.clear();
  for (const std::vector<std::string> &texts : plans) {
    guide.plans.emplace_back();
    for (const std::string &text : texts)
      if (!readCase(text, guide.plans.back().emplace_back()))
        return false;
  }
  return true;
}

} // namespace lanecheck
