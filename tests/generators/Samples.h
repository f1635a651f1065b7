// Random batches for the generator's tests.
#pragma once

#include "generators/Generator.h"

namespace lanecheck::gen {

inline Target targetNamed(llvm::StringRef name) { return llvm::cantFail(Target::parse(name)); }

/// The first batches of a few seeds.
inline std::vector<Batch> sampleBatches(unsigned count, const Filters &filters = {}) {
  std::vector<Batch> batches;
  batches.reserve(count);
  for (unsigned index = 0; index < count; ++index)
    batches.push_back(llvm::cantFail(randomBatch(/*seed=*/index % 4, index / 4, filters)));
  return batches;
}

inline std::string textOf(const Batch &batch) {
  return render(batch.recipes, batch.configuration.target);
}

} // namespace lanecheck::gen
