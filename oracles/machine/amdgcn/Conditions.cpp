#include "oracles/machine/amdgcn/Conditions.h"

#include "oracles/simt/Stop.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

// These bound the depth of recursion, and the time.
constexpr unsigned maxDepth = 64;
constexpr uint32_t maxAtoms = 20'000;

Formula Conditions::newAtom() {
  if (++atoms > maxAtoms)
    needConcreteInputs("too many lane masks depend on data");
  return diagrams.atom(atoms);
}

Formula Conditions::choose(Formula condition, Formula ifTrue, Formula ifFalse) {
  try {
    return diagrams.choose(condition, ifTrue, ifFalse);
  } catch (const DecisionDiagrams::TooLarge &) {
    needConcreteInputs("too many lane masks depend on data");
  }
}

/// A select of one value marks that value, and the mark must stay.
static bool worksBitByBit(Term term) {
  return isBitwise(term.op()) || (term.op() == Op::Select && term.operand(1) != term.operand(2));
}

/// One bit of a term that `worksBitByBit`.
Formula Conditions::translateBit(Term whole, unsigned index, unsigned depth) {
  SmallVector<Formula, 3> bits;
  for (Term operand : whole.operands())
    bits.push_back(
        translate(operand.width() == 1 ? operand : terms.bit(operand, index), depth + 1));
  switch (whole.op()) {
  case Op::And:
    return both(bits[0], bits[1]);
  case Op::Or:
    return choose(bits[0], Formula::True, bits[1]);
  case Op::Xor:
    return choose(bits[0], negation(bits[1]), bits[1]);
  default:
    return choose(bits[0], bits[1], bits[2]);
  }
}

Formula Conditions::translate(Term predicate, unsigned depth) {
  if (predicate.isConstant())
    return Formula(predicate.isTrue());
  if (auto known = formulas.find(predicate); known != formulas.end())
    return known->second;

  bool isPart = predicate.op() == Op::Extract;
  Term whole = isPart ? predicate.operand(0) : predicate;
  Formula formula = Formula::False;
  if (worksBitByBit(whole) && depth < maxDepth) {
    formula = translateBit(whole, isPart ? predicate.attributes().number : 0, depth);
  } else {
    ++dataAtoms;
    formula = newAtom();
  }
  formulas[predicate] = formula;
  representatives.try_emplace(formula, predicate);
  return formula;
}

Term Conditions::simplify(Term predicate) {
  Formula formula = formulaOf(predicate);
  if (formula == Formula::True || formula == Formula::False)
    return Term::boolean(formula == Formula::True);
  return representatives.lookup(formula);
}

Term Conditions::assume(Term value, Formula given) {
  if (given == Formula::True)
    return value;
  auto decide = [&](Term predicate) {
    Formula formula = formulaOf(predicate);
    if (implies(given, formula))
      return Term::boolean(true);
    return both(given, formula) == Formula::False ? Term::boolean(false) : predicate;
  };
  while (value.op() == Op::Select) {
    Term condition = decide(value.operand(0));
    if (!condition.isConstant())
      return value;
    value = value.operand(condition.isTrue() ? 1 : 2);
  }
  if (value.width() == 1)
    return decide(value);
  if (value.op() != Op::Concat && value.op() != Op::Extract && value.op() != Op::SignExtend)
    return value;
  SmallVector<Term, 4> parts;
  for (Term part : value.operands())
    parts.push_back(assume(part, given));
  return equal(parts, value.operands()) ? value : terms.rebuild(value, parts);
}

bool Conditions::agreeWhere(Formula given, Term a, Term b) {
  if (a.width() != 1)
    return assume(a, given) == assume(b, given);
  Formula first = both(given, formulaOf(a));
  return first == both(given, formulaOf(b));
}

Term Conditions::merge(Term condition, Term a, Formula otherwise, Term b, unsigned lane) {
  if (a == b || agreeWhere(both(otherwise, factsAbout(lane)), a, b))
    return a;
  if (agreeWhere(both(formulaOf(condition), factsAbout(lane)), a, b))
    return b;
  return terms.select(condition, a, b);
}

Term Conditions::noneOf(ArrayRef<Term> lanes) {
  SmallVector<Term, 64> open;
  for (Term lane : lanes) {
    if (lane.isTrue())
      return Term::boolean(false);
    if (!lane.isFalse())
      open.push_back(lane);
  }
  if (open.empty())
    return Term::boolean(true);
  if (all_equal(open))
    return terms.bitNot(open.front());

  Term none = terms.intern(Op::Eq, 1, {terms.concat(lanes), terms.zero(lanes.size())});
  auto [entry, isNew] = formulas.try_emplace(none);
  if (isNew) {
    entry->second = newAtom();
    representatives[entry->second] = none;
  }
  Formula some = negation(entry->second);
  facts.resize(lanes.size(), Formula::True);
  for (auto [fact, lane] : zip(facts, lanes))
    fact = both(fact, choose(formulaOf(lane), some, Formula::True));
  return none;
}

} // namespace lanecheck::amdgcn
