#include "oracles/terms/Combiner.h"

#include "oracles/terms/BitLevel.h"
#include "oracles/terms/Polynomial.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

Tuple Combiner::apply(TermBuilder &terms, ArrayRef<Term> a, ArrayRef<Term> b) const {
  return Tuple(ArrayRef<Term>(substitute(terms, results, [&](Term term) {
    if (term.op() == Op::Variable)
      for (auto [first, second, ofA, ofB] : zip_equal(left, right, a, b))
        if (term == first || term == second)
          return term == first ? ofA : ofB;
    return Term();
  })));
}

Tuple variablesLike(TermBuilder &terms, ArrayRef<Term> tuple) {
  return Tuple(map_range(
      tuple, [&](Term term) { return terms.variable(VariableKind::Input, term.width()); }));
}

static bool areEqualTuples(ArrayRef<Term> a, ArrayRef<Term> b, Term assumed,
                           EqualityTest areEqual) {
  return all_of(zip_equal(a, b),
                [&](auto pair) { return areEqual(get<0>(pair), get<1>(pair), assumed); });
}

bool isAssociative(TermBuilder &terms, const Combiner &combiner, Domain domain,
                   EqualityTest areEqual) {
  const Tuple &a = combiner.left, &b = combiner.right;
  Tuple c = variablesLike(terms, a);
  Term assumed = terms.bitAnd(domain(a), domain(b));
  return areEqual(domain(combiner.results), Term::boolean(true), assumed) &&
         areEqualTuples(combiner.apply(terms, combiner.results, c),
                        combiner.apply(terms, a, combiner.apply(terms, b, c)),
                        terms.bitAnd(assumed, domain(c)), areEqual);
}

bool commutes(TermBuilder &terms, const Combiner &combiner, Domain domain, EqualityTest areEqual) {
  return areEqualTuples(combiner.results, combiner.apply(terms, combiner.right, combiner.left),
                        terms.bitAnd(domain(combiner.left), domain(combiner.right)), areEqual);
}

bool areEqualWhere(TermBuilder &terms, Term a, Term b, Term assumed) {
  // One term with a choice may still take two values.
  if (a.containsChoice() || b.containsChoice())
    return false;
  if (a == b || areEqualPolynomials(terms, a, b))
    return true;
  Term failure = terms.bitAnd(assumed, terms.bitNot(terms.eq(a, b)));
  return decideBitByBit({.goal = failure, .isOfTuples = true}).kind == Answer::Kind::Never;
}

} // namespace lanecheck
