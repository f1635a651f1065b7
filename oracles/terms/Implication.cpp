#include "oracles/terms/Implication.h"

#include "oracles/terms/DecisionDiagrams.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

namespace lanecheck {

/// Whether one is `c < x` and the other `not x < c + 1`, as a compiler writes a test's opposite.
static bool areOneBound(Term a, Term b) {
  if (a.op() == Op::Xor)
    std::swap(a, b);
  if (b.op() != Op::Xor || !b.operand(1).isTrue() || (a.op() != Op::ULt && a.op() != Op::SLt) ||
      b.operand(0).op() != a.op())
    return false;
  Term above = a.operand(0).isConstant() ? a : b.operand(0), below = above == a ? b.operand(0) : a;
  Term bound = above.operand(0);
  if (!bound.isConstant() || above.operand(1) != below.operand(0))
    return false;
  Bits largest = a.op() == Op::ULt ? lowBits(bound.width()) : signBit(bound.width()) - 1;
  return !bound.is(largest) && below.operand(1).is((bound.value() + 1) & lowBits(bound.width()));
}

/// `budget` bounds the search, which would otherwise be exponential in the depth of the terms.
static bool follows(Term premise, Term conclusion, unsigned &budget) {
  if (premise == conclusion || areOneBound(premise, conclusion))
    return true;
  if (budget == 0)
    return false;
  --budget;
  auto fromPremise = [&](Term part) { return follows(premise, part, budget); };
  auto toConclusion = [&](Term part) { return follows(part, conclusion, budget); };
  if (premise.op() == Op::And && llvm::any_of(premise.operands(), [&](Term part) {
        return part == conclusion || areOneBound(part, conclusion);
      }))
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

Term joinGuards(TermBuilder &terms, Term a, Term b) {
  constexpr unsigned maxOpened = 32, maxSteps = 1000;
  Term joined = terms.bitOr(a, b);
  if (joined.op() != Op::Or || joined == a || joined == b)
    return joined;
  // The youngest logic is opened first. What is left closed counts as free.
  DecisionDiagrams diagrams(maxSteps);
  std::map<Term, std::optional<Formula>> formulas = {{joined, {}}};
  unsigned opened = 0, atoms = 0;
  for (auto entry = formulas.end(); entry != formulas.begin();) {
    Term term = (--entry)->first;
    if (!isBitwise(term.op()) || term.operands().size() != 2 || ++opened > maxOpened)
      entry->second = diagrams.atom(++atoms);
    else
      for (Term operand : term.operands())
        if (!operand.isConstant())
          formulas.try_emplace(operand);
  }
  auto formulaOf = [&](Term term) {
    return term.isConstant() ? Formula(term.isTrue()) : *formulas.at(term);
  };
  try {
    for (auto &[term, formula] : formulas)
      if (!formula) {
        Formula x = formulaOf(term.operand(0)), y = formulaOf(term.operand(1));
        formula = term.op() == Op::And  ? diagrams.both(x, y)
                  : term.op() == Op::Or ? diagrams.either(x, y)
                                        : diagrams.difference(x, y);
      }
  } catch (const DecisionDiagrams::TooLarge &) {
    return joined;
  }
  if (formulaOf(joined) == Formula::True)
    return Term::boolean(true);
  return *llvm::find_if(llvm::make_first_range(formulas),
                        [&](Term term) { return formulaOf(term) == formulaOf(joined); });
}

} // namespace lanecheck
