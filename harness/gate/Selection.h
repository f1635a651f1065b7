// Which generated cases the gate compares. The same calls always give the same batches, and each
// gives about `cases` cases at most.
#pragma once

#include "generators/Generator.h"

#include "llvm/ADT/StringSet.h"

#include <map>
#include <set>

namespace lanecheck {

/// A generated case whose output the patch changed.
struct Lead {
  gen::Recipe recipe;
  Configuration configuration;
};

/// Hands out parts of the sweep's matrix, and no case twice.
class MatrixWalk {
public:
  static llvm::Expected<MatrixWalk> over(const gen::Filters &filters, uint64_t seed);

  /// Every kind and type of each op on each vendor, at some size.
  std::vector<gen::Batch> kindsAndTypes(uint64_t cases);
  /// Every size of each of these ops: on each chip where lanes are combined, and on each vendor
  /// where only elements are. An empty list is all ops.
  std::vector<gen::Batch> sizes(llvm::ArrayRef<gen::Op> ops, uint64_t cases);

  void noteChange(const Lead &lead);
  std::vector<gen::Op> changedOps() const;
  /// The types and sizes of each op and kind that has changed, and the other kinds of those ops.
  /// Coarse classes of size come first.
  std::vector<gen::Batch> whereThePatchActs(uint64_t cases);

private:
  struct Cell {
    const gen::Batch *batch;
    const gen::Recipe *recipe;
    /// The batch's, as far as they have not been handed out.
    llvm::SmallVector<Strategy, 4> strategies;
  };
  /// What has changed of one op under one strategy on one vendor.
  struct Changes {
    /// Of the first lead.
    Configuration configuration;
    std::set<std::string> kinds, targets, sizes;
  };

  std::vector<gen::Batch> cover(uint64_t cases,
                                llvm::function_ref<std::string(const Cell &)> keyOf);

  std::vector<gen::Batch> matrix;
  /// In a random order.
  std::vector<Cell> cells;
  llvm::StringSet<> covered;
  std::map<std::tuple<gen::Op, Strategy, Vendor>, Changes> changes;
};

/// Each `stream` of a seed has cases of its own.
llvm::Expected<std::vector<gen::Batch>> randomCases(const gen::Filters &filters, uint64_t seed,
                                                    uint64_t stream, uint64_t cases);

/// Variations of each lead in turn, with its op, target and strategy.
llvm::Expected<std::vector<gen::Batch>>
casesNear(llvm::ArrayRef<Lead> leads, const gen::Filters &filters, uint64_t seed, uint64_t cases);

} // namespace lanecheck
