// Takes the folds over tuples out of a group of outputs, in time that grows with their size. Normal
// forms cannot: they know each op's laws, and not those of a combiner that is made of several.
#pragma once

#include "oracles/judge/proof/folds/StepLemmas.h"
#include "oracles/simt/Outputs.h"

namespace lanecheck {

/// How much a source looks like a fold over tuples.
enum class FoldLikeness {
  None,
  /// Values are selected or multiplied, step after step.
  Some,
  /// A long loop of such steps, or an op that promises associativity. Their normal forms are large.
  Much,
};
FoldLikeness foldLikenessOf(llvm::ArrayRef<Term> source);

struct FoldContext {
  TermBuilder &terms;
  Lemmas &lemmas;
  SolverRation &ration;
  /// Which of them lie together tells what an element of a loop may be.
  llvm::ArrayRef<Input> inputs;
  Term undefinedIf;
};

/// Other outputs, whose proof is a proof of these. Nothing if no fold and no step was recognised.
std::optional<std::vector<Output>> withoutFolds(const FoldContext &context,
                                                llvm::ArrayRef<Output> outputs);

/// Gives the values that both sides compute one term, where lemmas on single steps can. The source
/// has no choices.
void mergeSteps(const FoldContext &context, std::vector<Term> &source, std::vector<Term> &code);

} // namespace lanecheck
