// Which generated cases the gate compares. The same arguments always give the same batches, and
// each function gives about `cases` cases at most.
#pragma once

#include "generators/Generator.h"

namespace lanecheck {

/// A part of the sweep's matrix with every size of each op on each chip where lanes are combined
/// (and on each vendor where only elements are), and every kind and type of each op on each vendor.
llvm::Expected<std::vector<gen::Batch>> coveringSlice(const gen::Filters &filters, uint64_t seed,
                                                      uint64_t cases);

/// Each `stream` of a seed has cases of its own.
llvm::Expected<std::vector<gen::Batch>> randomCases(const gen::Filters &filters, uint64_t seed,
                                                    uint64_t stream, uint64_t cases);

/// A generated case whose output the patch changed.
struct Lead {
  gen::Recipe recipe;
  Configuration configuration;
};

/// Variations of each lead in turn, with its op, target and strategy.
llvm::Expected<std::vector<gen::Batch>>
casesNear(llvm::ArrayRef<Lead> leads, const gen::Filters &filters, uint64_t seed, uint64_t cases);

} // namespace lanecheck
