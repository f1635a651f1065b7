#include "oracles/judge/proof/folds/StepLemmas.h"

#include "oracles/judge/proof/Prover.h"
#include "oracles/judge/proof/Shape.h"
#include "oracles/terms/Evaluator.h"
#include "oracles/terms/Polynomial.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

Term StepLemmas::placeholder(unsigned index, unsigned width) {
  Term &term = placeholders[{index, width}];
  if (!term)
    term = terms.variable(VariableKind::Input, width);
  return term;
}

bool StepLemmas::failsInSimulation(Term code, Term meant, Term assumed) {
  if (!meant.containsChoice())
    return any_of(zip(hostile.of(code), hostile.of(meant), hostile.of(assumed)), [](auto sample) {
      auto [got, wanted, counts] = sample;
      return counts && got != wanted;
    });
  constexpr unsigned samples = 8;
  Evaluator evaluator(meant);
  for (unsigned sample = 0; sample < samples; ++sample) {
    evaluator.runOnSets([&](Term variable) { return Allowed::exactly(mild.of(variable)[sample]); });
    if (mild.of(assumed)[sample] && !evaluator.setOfRoot(0).contains(mild.of(code)[sample]))
      return true;
  }
  return false;
}

bool StepLemmas::haveEqualForms(ArrayRef<Equation> equations, Term assumed) {
  std::vector<Output> outputs;
  for (auto [code, meant] : equations)
    outputs.push_back(
        {.place = {.type = ScalarType::integer(code.width()), .term = code}, .expected = {meant}});
  Prover prover(terms, lemmas, outputs, terms.bitNot(assumed), ration);
  prover.looksForFolds = false;
  // Whether that may be assumed depends on all the other users of the operands.
  return prover.compareForms() && !prover.assumesNoSignallingNaN;
}

/// A campaign meets the same combiners again and again.
Answer::Kind StepLemmas::askDiagrams(Term failure) {
  constexpr size_t maxKept = 1 << 14;
  std::string shape = shapeOf(failure, [](Term term) { return term.op() == Op::Variable; });
  if (lemmas.ofTuples.size() >= maxKept)
    lemmas.ofTuples.clear();
  auto [entry, isNew] = lemmas.ofTuples.try_emplace(shape);
  if (isNew)
    entry->second = lemmas.oracle.askDiagrams({.goal = failure, .isOfTuples = true}).kind;
  return entry->second;
}

bool StepLemmas::prove(Term code, Term meant, Term assumed) {
  constexpr int costOfHardLemma = 16;
  if (meant.containsChoice())
    return haveEqualForms({{code, meant}}, assumed);
  if (areEqualPolynomials(terms, code, meant))
    return true;
  Term failure = terms.bitAnd(assumed, differ(terms, Format::None, code, meant));
  Answer::Kind answer = askDiagrams(failure);
  if (answer == Answer::Kind::Never || haveEqualForms({{code, meant}}, assumed))
    return true;
  if (answer == Answer::Kind::Sometimes)
    return false;
  auto isVariable = [](Term term) { return term.op() == Op::Variable; };
  if (isEasyForSolver(failure, isVariable) && inquiry.ask({failure}).kind == Answer::Kind::Never)
    return true;
  patience -= costOfHardLemma;
  return false;
}

bool StepLemmas::holds(Term code, Term meant, Term assumed) {
  if (code.containsChoice() || meant.contains(VariableKind::Unspecified))
    return false;
  if (code == meant)
    return true;
  if (auto found = known.find({code, meant, assumed}); found != known.end())
    return found->second;
  bool isWorthTrying = patience > 0 && !failsInSimulation(code, meant, assumed);
  bool isProved = isWorthTrying && prove(code, meant, assumed);
  patience -= isWorthTrying && !isProved;
  return known[{code, meant, assumed}] = isProved;
}

bool StepLemmas::holdTogether(ArrayRef<Equation> equations, Term assumed) {
  if (!all_of(equations, [&](Equation one) { return holds(one.first, one.second, assumed); }))
    return false;
  if (count_if(equations, [](Equation one) { return one.second.containsChoice(); }) < 2)
    return true;
  auto [entry, isNew] = knownTogether.try_emplace({equations.vec(), assumed});
  if (isNew)
    entry->second = haveEqualForms(equations, assumed);
  return entry->second;
}

} // namespace lanecheck
