#include "oracles/judge/Winners.h"

#include "oracles/judge/proof/NormalForm.h"
#include "oracles/simt/MemoryState.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace lanecheck {

static bool isRace(Term term) {
  return term.op() == Op::Select && term.operand(0).op() == Op::Variable &&
         term.operand(0).contains(VariableKind::Schedule);
}

/// The values among which races decide, the last store's first.
static SmallVector<Term> outcomesOf(Term value) {
  SmallSetVector<Term, 8> seen;
  seen.insert(value);
  for (size_t next = 0; next < seen.size(); ++next)
    if (isRace(seen[next]))
      seen.insert_range(seen[next].operands().drop_front());
  return to_vector(make_filter_range(seen, std::not_fn(isRace)));
}

static bool holdsRace(Term term) { return term.contains(VariableKind::Schedule); }

void allowAnyWinner(const Run &source, std::vector<Output> &outputs) {
  TermBuilder &terms = source.terms;
  const DenseSet<Term> &storeRaces = source.memory.state().storeRaces;
  auto isOfStores = [&](Term race) { return storeRaces.contains(race); };
  for (Output &output : outputs) {
    Term &expected = output.expected.bits;
    if (!holdsRace(expected) ||
        !all_of(variablesIn(terms, expected, VariableKind::Schedule), isOfStores))
      continue;
    output.aspect = Output::Aspect::Winner;
    if (SmallVector<Term> outcomes = outcomesOf(expected); none_of(outcomes, holdsRace)) {
      expected = terms.oneOf(outcomes);
      continue;
    }
    expected = substitute(
        terms, expected, [](Term term) { return holdsRace(term) ? Term() : term; },
        [&](Term term, ArrayRef<Term> operands) {
          if (isRace(term))
            return terms.oneOf(operands.drop_front());
          // A race between two constants may have been folded into logic.
          return term.op() == Op::Variable ? terms.variable(VariableKind::Unspecified, 1)
                                           : terms.rebuild(term, operands);
        })[0];
  }
}

void followWinners(TermBuilder &terms, std::vector<Output> &outputs) {
  Simplifier simplifier(terms);
  NormalForm normalForm(simplifier);
  auto formOf = [&](Term term) { return normalForm.of(simplifier.simplify(term)); };
  for (Output &output : outputs) {
    if (output.aspect != Output::Aspect::Winner || output.expected.bits.op() != Op::OneOf)
      continue;
    ArrayRef<Term> allowed = output.expected.bits.operands();
    DenseMap<Term, Term> byForm, matches;
    for (Term value : allowed)
      byForm[formOf(value)] = value;
    // Both sides take the threads in one order, which is the best guess if the forms differ.
    SmallVector<Term> outcomes = outcomesOf(output.actual());
    for (auto [index, value] : enumerate(outcomes))
      matches[value] =
          byForm.lookup_or(formOf(value), allowed[std::min(index, allowed.size() - 1)]);
    for (Term term : postOrder(output.actual(), std::not_fn(isRace)))
      if (isRace(term))
        matches[term] =
            terms.select(term.operand(0), matches.at(term.operand(1)), matches.at(term.operand(2)));
    output.expected.bits = matches.at(output.actual());
  }
}

} // namespace lanecheck
