// Chooses the parents of a campaign's batches from the cases that showed rare features.
//
// Each batch is planned when an earlier one is taken in, some way ahead, and batches are taken in
// in order. So the cases depend on neither the number of threads nor their timing, and a guide that
// is saved between two batches goes on exactly as it would have.
#pragma once

#include "generators/Random.h"
#include "generators/Specimen.h"
#include "harness/guidance/Features.h"

#include "llvm/ADT/DenseMap.h"

#include <deque>

namespace llvm::json {
class Path;
class Value;
} // namespace llvm::json

namespace lanecheck {

class Guide {
public:
  /// Keeps the case if it has a feature that no earlier one had.
  void learn(const gen::Specimen &specimen, const Observation &observation);
  /// Only counts its features, for a campaign that mutates nothing. Returns the new ones.
  std::vector<Feature> countFeatures(const Observation &observation);
  /// Ends the first of the planned batches, and plans further ones.
  void finishBatch(gen::Random random);

  size_t plannedBatches() const { return plans.size(); }
  /// For the batch that comes this many after the first unfinished one. None: make it at random.
  llvm::ArrayRef<gen::Specimen> parentsOf(size_t batch) const { return plans[batch]; }

  size_t featureCount() const { return sightings.size(); }
  size_t corpusSize() const { return corpus.size(); }
  /// For a rebuilt toolchain: the corpus stays, and each feature is unseen again.
  void forgetSightings() { sightings.clear(); }

  struct Entry {
    gen::Specimen specimen;
    /// Those that it was the first to show, and that are still rare.
    std::vector<Feature> features;
    uint64_t cost = 1, timesChosen = 0;
  };

  friend llvm::json::Value toJSON(const Guide &guide);
  friend bool fromJSON(const llvm::json::Value &value, Guide &guide, llvm::json::Path path);

private:
  /// While nearly every random case is new, there is nothing to steer by.
  static constexpr size_t randomBatchesAtFirst = 64;

  std::vector<gen::Specimen> chooseParents(gen::Random &random);
  /// One for each entry. It drops those whose features have all become common.
  std::vector<double> weighCorpus();

  std::vector<Entry> corpus;
  /// How many cases had each feature.
  llvm::DenseMap<Feature, uint32_t> sightings;
  std::deque<std::vector<gen::Specimen>> plans{randomBatchesAtFirst};
  uint64_t finishedBatches = 0;
};

} // namespace lanecheck
