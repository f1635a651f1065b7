// The verdicts of a campaign by op, strategy, type and target.
#pragma once

#include "harness/check/Tally.h"

namespace lanecheck {

struct Matrix {
  struct Key {
    std::string op, strategy, type, target;
    auto operator<=>(const Key &) const = default;
  };
  std::map<Key, VerdictCounts> cells;

  struct Row {
    std::string type;
    /// One for each of the table's targets.
    std::vector<VerdictCounts> cells;
  };
  /// One op by one strategy, with the types and targets that it had cases for.
  struct Table {
    /// "gpu.subgroup_reduce by dpp".
    std::string lowering;
    std::vector<std::string> targets;
    std::vector<Row> rows;
  };
  std::vector<Table> tables() const;

  /// One sign for each cell, and a legend.
  void print(llvm::raw_ostream &out) const;
};

/// The verdict that stands for a cell: the worst, and `declined` only if there is no other. The
/// counts must not be empty.
Verdict worstOf(const VerdictCounts &counts);

/// `.` for proved, `W` for wrong code, and so on.
char signOf(Verdict verdict);

} // namespace lanecheck
