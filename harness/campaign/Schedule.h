// Which cases a campaign runs. Every shard walks the same sequence of batches and counts `--cases`
// over all of them, but runs only its own. So shards need no coordinator and never overlap.
// Together they equal the run without shards, apart from the mutants that each one's guide chooses.
#pragma once

#include "generators/Generator.h"
#include "harness/campaign/Record.h"

namespace lanecheck {

/// By recipe, then strategy.
std::vector<Case> casesOf(const gen::Batch &batch);

/// One module's worth of work.
struct Assignment {
  uint64_t index = 0;
  gen::Batch batch;
  /// By recipe, then strategy. The last recipe may lack some, where `--cases` runs out.
  std::vector<Case> cases;
  /// Where the campaign stands once this is done.
  Position after;

  const gen::Recipe &recipeOf(size_t caseIndex) const {
    return batch.recipes[caseIndex / batch.strategies.size()];
  }
};

class Schedule {
public:
  /// These fail if the filters leave no case.
  static llvm::Expected<Schedule> random(uint64_t seed, const gen::Filters &filters,
                                         bool isGuided = true);
  static llvm::Expected<Schedule> sweep(const gen::Filters &filters);

  /// The command and options that give this sequence: `fuzz --seed 1 --target sm_90`.
  const std::string &name() const { return description; }
  /// Unset if it has no end.
  std::optional<uint64_t> batchCount() const { return length; }

  /// Whether its batches may be mutants of earlier cases.
  bool isGuided() const { return mutantFilters.has_value(); }

  /// Unset for a sweep.
  std::optional<uint64_t> seed;

  /// The shard's next work, past which it moves the position. Nothing at the end. If the
  /// schedule is guided and there are parents, their mutants take the place of the batch's cases.
  llvm::Expected<std::optional<Assignment>> next(Position &position, Shard shard,
                                                 llvm::ArrayRef<gen::Specimen> parents = {}) const;

private:
  std::string description;
  std::optional<uint64_t> length;
  /// Set if it is guided.
  std::optional<gen::Filters> mutantFilters;
  std::function<llvm::Expected<gen::Batch>(uint64_t)> batchAt;
};

} // namespace lanecheck
