// A plain loop names no combiner, and often has none: `h = a * h + b` keeps one value where its
// parallel form keeps two. So the combiner is read off a step in the middle of the code's tree, and
// the elements off a step at its foot. All of that is a guess. The laws of the combiner are then
// proved, and the parser proves each step of either side.
#pragma once

#include "oracles/judge/proof/folds/FoldParser.h"
#include "oracles/simt/Launch.h"

namespace lanecheck {

struct LoopFold {
  /// Its trees agree.
  FoldRules rules;
  /// In the order of their addresses.
  std::vector<Tuple> elements;
};

/// Offers each guess to `accepts`, until that takes one. `excluded` may be taken to be false.
bool findLoopFold(StepLemmas &lemmas, llvm::ArrayRef<Input> inputs, llvm::ArrayRef<Term> source,
                  llvm::ArrayRef<Term> code, const llvm::DenseSet<Term> &excluded,
                  llvm::function_ref<bool(const LoopFold &)> accepts);

} // namespace lanecheck
