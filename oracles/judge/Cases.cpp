#include "oracles/judge/Cases.h"

#include "oracles/terms/Evaluator.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanecheck {

constexpr unsigned mostBits = 5;

/// A narrow term below `open`, if such terms of at most `bits` bits in all decide it.
static Term narrowTermOf(Term open, unsigned bits) {
  auto isNarrow = [](Term term) { return term.width() <= mostBits; };
  DenseSet<Term> holdsNarrow;
  SmallVector<Term> lowest;
  for (Term term : postOrder(open)) {
    bool isAbove = any_of(term.operands(), [&](Term x) { return holdsNarrow.contains(x); });
    if (isAbove || isNarrow(term))
      holdsNarrow.insert(term);
    if (!isAbove && isNarrow(term))
      lowest.push_back(term);
    if (lowest.size() > bits)
      return {};
  }
  auto isLowest = [&](Term term) { return is_contained(lowest, term); };
  unsigned used = 0;
  for (Term term : postOrder(open, isLowest))
    used += isLowest(term) ? term.width() : term.op() == Op::Variable ? bits + 1 : 0;
  using enum VariableKind;
  bool isOfInputs = !open.containsChoice() && !open.contains(Unspecified) &&
                    !open.contains(Schedule) && !open.contains(Unknown);
  return isOfInputs && used > 0 && used <= bits ? lowest.front() : Term();
}

static Term onlyVariableOf(Term open) {
  std::vector<Term> variables = postOrder(open);
  erase_if(variables, [](Term term) { return term.op() != Op::Variable; });
  return variables.size() == 1 && variables[0].contains(VariableKind::Input) &&
                 variables[0].width() > mostBits
             ? variables[0]
             : Term();
}

/// Those that it takes on these inputs. None if they are too many.
static Decisions valuesOf(TermBuilder &terms, SmtOracle &oracle, Term inputs, Term term) {
  Decisions values;
  Evaluator evaluator(term);
  while (values.size() <= mostCases) {
    Answer answer = oracle.askDiagrams({.goal = inputs, .wantsModel = true});
    if (answer.kind != Answer::Kind::Sometimes)
      return answer.kind == Answer::Kind::Never ? values : Decisions();
    evaluator.run([&](Term variable) { return answer.model.lookup(variable); });
    values.push_back(
        {term.op() == Op::Variable && term.width() > mostBits, evaluator.valueOfRoot(0)});
    Term value = terms.constant(term.width(), values.back().value);
    inputs = terms.bitAnd(inputs, terms.bitNot(terms.eq(term, value)));
  }
  return {};
}

using Assumed = decltype(TermPool::assumed);

/// Adds the narrow terms below `open` that are constant on these inputs, and says if there are any.
static bool assumeWhatFollows(TermBuilder &terms, SmtOracle &oracle, Term inputs, Term open,
                              Assumed &assumed) {
  constexpr size_t mostAssumed = 256, mostTerms = 200;
  size_t before = assumed.size();
  if (!open || open.containsChoice() || inputs.isTrue() || before > mostAssumed)
    return false;
  std::vector<Term> below = postOrder(open);
  for (Term term : ArrayRef(below).take_back(mostTerms))
    for (Term value : {terms.zero(term.width()), terms.allOnes(term.width())})
      if (term.width() <= mostBits && !is_contained(make_first_range(assumed), term) &&
          oracle.askDiagrams({terms.bitAnd(inputs, terms.bitNot(terms.eq(term, value)))}).kind ==
              Answer::Kind::Never)
        assumed.emplace_back(term, value);
  return assumed.size() > before;
}

SourceInCase runSourceInCase(const Trial &trial, Launch &launch, const Decisions &decisions,
                             SmtOracle &oracle) {
  TermBuilder &terms = launch.terms;
  SourceInCase result;
  unsigned bitsLeft = mostBits;
  for (ArrayRef<Decision> left = decisions; !result.run;) {
    try {
      SaveAndRestore inCase(terms.assumed, result.assumed);
      result.run = runSource(trial, launch);
    } catch (const Stop &stop) {
      if (stop.kind != Stop::Kind::NeedsConcreteInputs)
        throw;
      if (!stop.open)
        return {};
      // Earlier decisions may have left a length only a few values.
      Term input = result.inputs.isTrue() ? Term() : onlyVariableOf(stop.open);
      if (input && left.empty())
        if (Decisions next = valuesOf(terms, oracle, result.inputs, input); !next.empty())
          return {.next = std::move(next)};
      bool isOfInput = input && !left.empty() && left.front().isOfInput;
      if (!isOfInput && assumeWhatFollows(terms, oracle, result.inputs, stop.open, result.assumed))
        continue;
      Term next = isOfInput ? input : narrowTermOf(stop.open, bitsLeft);
      if (!next || is_contained(make_first_range(result.assumed), next))
        return {};
      if (left.empty())
        return {.next = valuesOf(terms, oracle, result.inputs, next)};
      bitsLeft -= std::min(bitsLeft, next.width());
      Term value = terms.constant(next.width(), left.consume_front().value);
      result.inputs = terms.bitAnd(result.inputs, terms.eq(next, value));
      result.assumed.emplace_back(next, value);
    }
  }
  result.run->undefinedIf = terms.bitOr(result.run->undefinedIf, terms.bitNot(result.inputs));
  return result;
}

std::unique_ptr<Run> runCodeInCase(const Executable &code, Launch &launch, SourceInCase &source,
                                   SmtOracle &oracle) {
  while (true) {
    try {
      SaveAndRestore inCase(launch.terms.assumed, source.assumed);
      return runToEnd(code, launch, Memory::Side::Emitted);
    } catch (const Stop &stop) {
      if (!assumeWhatFollows(launch.terms, oracle, source.inputs, stop.open, source.assumed))
        return nullptr;
    }
  }
}

} // namespace lanecheck
