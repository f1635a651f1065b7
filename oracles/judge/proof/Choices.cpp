#include "oracles/judge/proof/Choices.h"

#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

static bool isSettled(Term term) {
  return !term.containsChoice() && !term.contains(VariableKind::Unspecified);
}

static Term leftToRight(TermBuilder &terms, Term choice, ArrayRef<Term> elements) {
  Op step = choice.attributes().step;
  // Skipping every NaN is allowed whether or not one signals.
  if (isFloatMinMax(step))
    step = isFloatMin(step) ? Op::FMinimumNumber : Op::FMaximumNumber;
  return terms.build(step, choice.width(), elements, {choice.format()});
}

/// Rebuilds the roots, with `choose` giving each choice its value from its rebuilt operands.
static std::vector<Term> settle(TermBuilder &terms, ArrayRef<Term> roots,
                                function_ref<Term(Term, ArrayRef<Term>)> choose) {
  auto keepSettled = [](Term term) { return isSettled(term) ? term : Term(); };
  return substitute(terms, roots, keepSettled, [&](Term term, ArrayRef<Term> operands) {
    return term.op() == Op::Variable ? terms.zero(term.width())
           : isChoice(term.op())     ? choose(term, operands)
                                     : terms.rebuild(term, operands);
  });
}

bool holdsLawlessFold(ArrayRef<Term> roots) {
  return any_of(postOrder(roots, isSettled),
                [](Term term) { return term.op() == Op::Sequence && term.operand(0).isTrue(); });
}

std::vector<Term> firstReading(TermBuilder &terms, ArrayRef<Term> roots) {
  return settle(terms, roots, [&](Term choice, ArrayRef<Term> operands) {
    return choice.op() == Op::AnyOrder ? leftToRight(terms, choice, operands) : operands[0];
  });
}

/// For a minimum or maximum that may take either of two zeros. It is the second reading.
Term ChoiceMaker::resolveExtremum(Term exact) {
  Term loose = matcher.findIgnoringZeros(exact);
  if (!loose)
    return exact;
  readingCount = std::max(readingCount, 2U);
  return reading == 0 ? exact : loose;
}

Term ChoiceMaker::resolveAnyOrder(Term choice, ArrayRef<Term> elements, bool ignoresZeros) {
  if (isFloatMinMax(choice.attributes().step)) {
    if (Term tree = matcher.findUnquieted(choice.attributes(), elements))
      return tree;
    Term exact = leftToRight(terms, choice, elements);
    return ignoresZeros || (choice.attributes().number & EqualZeros) ? resolveExtremum(exact)
                                                                     : exact;
  }
  Format format = choice.format();
  TreeRequest request{.attributes = choice.attributes(), .ignoresZeros = ignoresZeros};
  for (Term element : elements) {
    request.elements.push_back(simplifier.asFloat(format, element));
    if (element.op() == Op::Quiet)
      request.unfusable.push_back(request.elements.back());
  }
  Term tree = matcher.find(request);
  if (!tree) {
    // The emitted code needs no op for one element among identities, or for constants.
    SmallVector<Term> needed = request.elements;
    if (ignoresZeros && choice.attributes().step == Op::FAdd &&
        !all_of(needed, std::mem_fn(&Term::isZero)))
      erase_if(needed, std::mem_fn(&Term::isZero));
    tree = simplifier.simplify(terms.quiet(format, leftToRight(terms, choice, needed)));
    // From the zero on, finite factors leave a zero.
    auto isFinite = [&](Term x) {
      return simplifier.isNeverNaN(format, x) && simplifier.isNeverInfinite(format, x);
    };
    auto isZero = [&](Term x) { return x.isConstant() && !magnitudeOf(format, x.value()); };
    if (ignoresZeros && choice.attributes().step == Op::FMul && any_of(needed, isZero) &&
        all_of(needed, isFinite))
      tree = terms.zero(choice.width());
    missedTree |= count_if(needed, [](Term element) { return !element.isConstant(); }) > 1;
  }
  trees[choice] = normalForm.of(tree);
  return tree;
}

/// With the sign of a zero free, x + 0 may be x.
Term ChoiceMaker::resolveZeroSign(Format format, Term value) {
  if (isFloatMinMax(value.op()) && value.format() == format)
    return resolveExtremum(value);
  if (value.op() != Op::FAdd || value.format() != format || !value.operand(1).isZero())
    return value;
  readingCount = std::max(readingCount, 2U);
  return reading == 0 ? value : terms.quiet(format, value.operand(0));
}

std::vector<Term> ChoiceMaker::resolve(ArrayRef<Term> roots) {
  // A sum may drop its zeros only if nothing reads the sign that it would have had.
  DenseSet<Term> signIsFree, signIsRead(from_range, roots);
  for (Term term : postOrder(roots, isSettled))
    for (Term operand : term.operands())
      if (operand.op() == Op::AnyOrder)
        (term.op() == Op::AnyZeroSign && term.format() == operand.format() ? signIsFree
                                                                           : signIsRead)
            .insert(operand);

  return settle(terms, roots, [&](Term choice, ArrayRef<Term> operands) {
    if (choice.op() == Op::AnyOrder)
      return resolveAnyOrder(choice, operands,
                             signIsFree.contains(choice) && !signIsRead.contains(choice));
    if (choice.op() == Op::AnyZeroSign)
      return choice.operand(0).op() == Op::AnyOrder ? operands[0]
                                                    : resolveZeroSign(choice.format(), operands[0]);
    if (choice.op() != Op::OneOf)
      return operands[0];
    if (choice.listsExpansions())
      if (Term found = matcher.findLastOf(choice.attributes().resultFormat, operands))
        return found;
    readingCount = std::max<unsigned>(readingCount, operands.size());
    return operands[std::min<size_t>(reading, operands.size() - 1)];
  });
}

} // namespace lanecheck
