// The shape of terms: a key that is equal for terms that differ only in the names of their leaves.
#pragma once

#include "oracles/terms/Term.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace lanecheck {

/// Terms for which `isLeaf` holds are renamed. Any other variable stands for itself.
std::string shapeOf(llvm::ArrayRef<Term> roots, llvm::function_ref<bool(Term)> isLeaf);

} // namespace lanecheck
