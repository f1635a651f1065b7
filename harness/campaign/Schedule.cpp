#include "harness/campaign/Schedule.h"

#include "generators/Mutate.h"

#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace lanecheck {

static std::string optionsOf(const gen::Filters &filters) {
  std::string text;
  raw_string_ostream out(text);
  for (gen::Op op : filters.ops)
    out << " --op " << nameOf(op);
  for (gen::Kind kind : filters.kinds)
    out << " --kind " << nameOf(kind);
  for (ScalarType type : filters.types)
    out << " --type " << type.name();
  for (Target target : filters.targets)
    out << " --target " << target.name();
  for (Strategy strategy : filters.strategies)
    out << " --strategy " << nameOf(strategy);
  if (filters.block)
    out << " --block " << filters.block->name();
  if (filters.optLevel)
    out << " --opt " << *filters.optLevel;
  if (filters.selector)
    out << " --isel " << nameOf(*filters.selector);
  if (filters.backendOnly.value_or(false))
    out << " --backend-only";
  return text;
}

Expected<Schedule> Schedule::random(uint64_t seed, const gen::Filters &filters, bool isGuided) {
  Schedule schedule;
  schedule.seed = seed;
  schedule.description = "fuzz --seed " + std::to_string(seed) + optionsOf(filters);
  if (isGuided)
    schedule.mutantFilters = filters;
  else
    schedule.description += " --unguided";
  schedule.batchAt = [=](uint64_t index) {
    // A batch has one configuration. The first ones are small, so that a short run sees many.
    Expected<gen::Batch> batch = gen::randomBatch(seed, index, filters);
    if (batch)
      batch->recipes.resize(std::min<size_t>(batch->recipes.size(), 2 + index / 2));
    return batch;
  };
  if (Error error = schedule.batchAt(0).takeError())
    return error;
  return schedule;
}

Expected<Schedule> Schedule::sweep(const gen::Filters &filters) {
  Expected<std::vector<gen::Batch>> batches = gen::sweepBatches(filters);
  if (!batches)
    return batches.takeError();
  Schedule schedule;
  schedule.description = "sweep" + optionsOf(filters);
  schedule.length = batches->size();
  schedule.batchAt = [all = std::move(*batches)](uint64_t index) { return all[index]; };
  return schedule;
}

std::vector<Case> casesOf(const gen::Batch &batch) {
  std::vector<Case> cases;
  Configuration configuration = batch.configuration;
  for (auto [index, recipe] : enumerate(batch.recipes))
    for (Strategy strategy : batch.strategies) {
      configuration.strategy = strategy;
      cases.push_back({gen::functionName(index), configuration, recipe.block});
    }
  return cases;
}

Expected<std::optional<Assignment>> Schedule::next(Position &position, Shard shard,
                                                   ArrayRef<gen::Specimen> parents) const {
  while (position.batch != length && position.casesLeft != 0) {
    uint64_t index = position.batch++;
    if (!shard.owns(index) && !position.casesLeft)
      continue;
    Expected<gen::Batch> batch = batchAt(index);
    if (!batch)
      return batch.takeError();
    uint64_t size = batch->recipes.size() * batch->strategies.size();
    if (position.casesLeft) {
      size = std::min(size, *position.casesLeft);
      *position.casesLeft -= size;
    }
    if (!shard.owns(index))
      continue;
    // As many cases as before, so that the other shards can count them.
    if (mutantFilters && !parents.empty())
      *batch = gen::mutatedBatch(parents, size, *mutantFilters, gen::Random(~*seed, index));
    batch->recipes.resize(divideCeil(size, batch->strategies.size()));
    std::vector<Case> cases = casesOf(*batch);
    cases.resize(size);
    return Assignment{index, std::move(*batch), std::move(cases), position};
  }
  return std::nullopt;
}

} // namespace lanecheck
