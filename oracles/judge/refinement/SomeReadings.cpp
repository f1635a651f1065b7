#include "oracles/judge/refinement/Refinement.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace lanecheck {
namespace {

class Reader {
public:
  explicit Reader(TermBuilder &terms) : terms(terms) {}

  Term read(Term choice, ArrayRef<Term> operands) {
    Format format = choice.format();
    if (choice.op() == Op::OneOf)
      return either("which reading of an op is taken", operands.front(), operands.back());
    if (choice.op() == Op::AnyZeroSign) {
      Term magnitude = terms.fabs(operands[0]);
      return terms.select(terms.isNonZero(magnitude), operands[0],
                          either("the sign of a zero, by nsz", magnitude, terms.fneg(magnitude)));
    }
    if (choice.op() != Op::AnyOrder)
      return operands.front();
    Op step = choice.attributes().step;
    if (isFloatMinMax(step)) {
      Term ifQuiet =
          inOrder(isFloatMin(step) ? Op::FMinimumNumber : Op::FMaximumNumber, format, operands);
      // Which operands a signalling NaN hides depends on a grouping that the term does not keep.
      return operands.size() > 2
                 ? ifQuiet
                 : either("what a signalling NaN gives", ifQuiet, inOrder(step, format, operands));
    }

    unsigned leeway = choice.attributes().number;
    Term result = inOrder(step, format, operands);
    if (operands.size() > 2)
      result = either("the order of the steps, by reassoc", result,
                      inOrder(step, format, to_vector(reverse(operands))));
    if (leeway & FuseProducts)
      result = either("whether a product is fused", result, fused(choice, operands));
    if (leeway & FlushResults)
      result = either("whether a denormal is flushed", result, terms.flushDenormal(format, result));
    return result;
  }

private:
  /// All choices of one kind go the same way, so a few settings try them all.
  Term either(StringRef question, Term first, Term second) {
    Term &answer = answers[question];
    if (!answer)
      answer = terms.variable(VariableKind::Unspecified, 1, question);
    return terms.select(answer, second, first);
  }

  Term inOrder(Op step, Format format, ArrayRef<Term> elements) {
    Term result = elements.front();
    for (Term element : elements.drop_front())
      result = terms.floatBinary(step, format, result, element);
    return result;
  }

  Term fused(Term sum, ArrayRef<Term> elements) {
    Format format = sum.format();
    auto isProduct = [&](Term term) { return term.op() == Op::FMul && term.format() == format; };
    SmallVector<Term> rest(elements);
    std::ranges::partition(rest, std::not_fn(isProduct));
    Term result = rest.front();
    for (Term element : drop_begin(rest))
      result = isProduct(element)
                   ? terms.fma(format, element.operand(0), element.operand(1), result)
                   : terms.floatBinary(sum.attributes().step, format, result, element);
    return result;
  }

  TermBuilder &terms;
  StringMap<Term> answers;
};

} // namespace

std::vector<Output> withSomeReadings(TermBuilder &terms, std::vector<Output> outputs) {
  Reader reader(terms);
  std::vector<Term> read = substitute(
      terms, actualTerms(outputs), [](Term term) { return term.containsChoice() ? Term() : term; },
      [&](Term term, ArrayRef<Term> operands) {
        return isChoice(term.op()) ? reader.read(term, operands) : terms.rebuild(term, operands);
      });
  for (auto [output, term] : zip_equal(outputs, read))
    output.place.term = term;
  return outputs;
}

std::vector<Output> withLastReadings(TermBuilder &terms, std::vector<Output> outputs) {
  std::vector<Term> read = substitute(terms, actualTerms(outputs), [&](Term term) {
    return !term.contains(VariableKind::Unspecified) ? term
           : term.op() == Op::Variable               ? terms.allOnes(term.width())
                                                     : Term();
  });
  for (auto [output, term] : zip_equal(outputs, read))
    output.place.term = term;
  return outputs;
}

} // namespace lanecheck
