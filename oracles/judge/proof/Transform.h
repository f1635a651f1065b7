// Rebuilds terms from the leaves up.
#pragma once

#include "oracles/terms/Walk.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

namespace lanecheck {

/// The images of the roots. A term that `isKept` is its own image, and `rebuild` gives that of any
/// other from the images of its operands.
inline std::vector<Term> imagesOf(llvm::ArrayRef<Term> roots, llvm::function_ref<bool(Term)> isKept,
                                  llvm::function_ref<Term(Term, llvm::ArrayRef<Term>)> rebuild) {
  llvm::DenseMap<Term, Term> images;
  auto imageOf = [&](Term term) { return images.lookup_or(term, term); };
  for (Term term : postOrder(roots, isKept)) {
    if (isKept(term))
      continue;
    Term image = rebuild(term, llvm::SmallVector<Term>(llvm::map_range(term.operands(), imageOf)));
    images[term] = image;
  }
  auto results = llvm::map_range(roots, imageOf);
  return {results.begin(), results.end()};
}

} // namespace lanecheck
