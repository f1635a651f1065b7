// Names the shape of a reduction by which elements each of its steps holds.
#pragma once

#include "oracles/explain/Explanation.h"
#include "oracles/explain/Flow.h"

namespace lanecheck {

struct Structure {
  /// Never `Butterfly`: that is a tree or a split which every lane computes.
  ReductionShape shape = ReductionShape::None;
  /// Why the shape is `None` or `Other`.
  std::string remark;
  /// The earliest step that joins elements.
  const Partial *firstStep = nullptr;
};

/// Only the elements of the commonest argument or buffer count, so a start value or a mask does not
/// change the shape.
Structure structureOf(const Partial &result, llvm::ArrayRef<Input> inputs);

} // namespace lanecheck
