// What sets a fold over tuples, and a scan, apart from a plain reduction.
#pragma once

#include "oracles/explain/Flow.h"

namespace lanecheck {

/// Whether the source combines by a mix of ops, so that no one op counts an element.
bool hasCombiner(const Trace &trace);

/// The inputs that the code combines as one element. Empty unless they are several to an element.
std::vector<Elements> tuplesOf(const Trace &trace);

/// Outputs each of which holds one element more than its neighbour, in the source.
struct Scan {
  /// In the order of their addresses. Empty if there is no scan.
  std::vector<const Output *> outputs;
  bool isExclusive = false, isReverse = false;

  /// "an inclusive scan", "a reverse exclusive scan".
  std::string name() const;
};

/// The scan among the `outputs` that `focus` is part of.
Scan scanAround(const Output &focus, llvm::ArrayRef<const Output *> outputs, Flow &source);

} // namespace lanecheck
