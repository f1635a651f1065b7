#include "oracles/terms/Implication.h"

#include "llvm/ADT/STLExtras.h"

namespace lanecheck {

/// `budget` bounds the search, which would otherwise be exponential in the depth of the terms.
static bool follows(Term premise, Term conclusion, unsigned &budget) {
  if (premise == conclusion)
    return true;
  if (budget == 0)
    return false;
  --budget;
  auto fromPremise = [&](Term part) { return follows(premise, part, budget); };
  auto toConclusion = [&](Term part) { return follows(part, conclusion, budget); };
  if (premise.op() == Op::And && llvm::is_contained(premise.operands(), conclusion))
    return true;
  if (premise.op() == Op::Or)
    return llvm::all_of(premise.operands(), toConclusion);
  return (premise.op() == Op::And && llvm::any_of(premise.operands(), toConclusion)) ||
         (conclusion.op() == Op::Or && llvm::any_of(conclusion.operands(), fromPremise)) ||
         (conclusion.op() == Op::And && llvm::all_of(conclusion.operands(), fromPremise));
}

bool implies(TermBuilder &terms, Term premise, Term conclusion) {
  if (premise.isFalse() || conclusion.isTrue())
    return true;
  if (premise.isTrue() || conclusion.isFalse())
    return false;
  unsigned budget = 256;
  return follows(premise, conclusion, budget) ||
         terms.bitAnd(premise, terms.bitNot(conclusion)).isFalse();
}

} // namespace lanecheck
