// The shape of terms: a key that is equal for terms that differ only in the names of their leaves.
#pragma once

#include "oracles/terms/Term.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace lanecheck {

struct Shape {
  std::string key;
  /// In the order in which the key names them.
  std::vector<Term> leaves;
  size_t size = 0;
};

/// Terms for which `isLeaf` holds are renamed. Any other variable stands for itself.
Shape shapeOf(llvm::ArrayRef<Term> roots, llvm::function_ref<bool(Term)> isLeaf);

} // namespace lanecheck
