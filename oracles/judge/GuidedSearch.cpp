#include "oracles/judge/GuidedSearch.h"

#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/RandomSearch.h"
#include "oracles/judge/proof/Choices.h"
#include "oracles/judge/proof/folds/FoldProof.h"
#include "oracles/terms/Apply.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace lanecheck {

Launch::InputValues identityInputs(Op op) {
  return [op](const Input &input, unsigned) -> Bits {
    if (input.type.width == 1)
      return 1;
    return input.type.isFloat() == takesFloats(op) ? identityOf(op, input.type) : takesFloats(op);
  };
}

std::vector<Term> restrictTo(Launch &launch, ArrayRef<Term> roots, ArrayRef<Term> free,
                             const Launch::InputValues &held) {
  DenseMap<Term, Term> values;
  for (auto [ordinal, input] : enumerate(launch.inputs()))
    if (!is_contained(free, input.term))
      values[input.term] = launch.terms.constant(input.type.width, held(input, ordinal));
  std::vector<Term> restricted =
      substitute(launch.terms, roots, [&](Term term) { return values.lookup(term); });
  Simplifier simplifier(launch.terms);
  for (Term &term : restricted)
    term = simplifier.simplify(term);
  return restricted;
}

namespace {

class GapSearch {
public:
  GapSearch(Launch &launch, Inquiry &inquiry, Refuter &refuter, const Output &output,
            const Gap &gap)
      : launch(launch), terms(launch.terms), inquiry(inquiry), refuter(refuter), output(output),
        gap(gap) {
    for (const Input &input : launch.inputs())
      types[input.term] = input.type;
    suspects = suspectInputs();
  }

  std::optional<Counterexample> run(size_t work) {
    if (std::optional<Counterexample> found = searchAmongSuspects(/*usesSolver=*/false))
      return found;
    SearchHints hints;
    for (const SmallVector<Term> &free : suspects)
      append_range(hints.suspects, free);
    for (Op step : steps)
      hints.backgrounds.push_back(identityInputs(step));
    if (std::optional<Counterexample> found = searchAtRandom(launch, refuter, output, hints, work))
      return found;
    if (std::optional<Counterexample> found = solveWhole())
      return found;
    return searchAmongSuspects(/*usesSolver=*/true);
  }

private:
  std::optional<Counterexample> searchAmongSuspects(bool usesSolver) {
    for (const SmallVector<Term> &free : suspects)
      for (Op step : steps)
        if (std::optional<Counterexample> found = searchAmong(free, step, usesSolver))
          return found;
    return std::nullopt;
  }

  /// The source's associative ops, the one with most operands first.
  SmallVector<Op> combiningOps() const {
    std::map<Op, size_t> counts;
    for (Term term : postOrder(output.expected.bits)) {
      Op op = stepOf(term);
      if (isCommutative(op) && (term.width() > 1 || output.type().width == 1) && op != Op::Eq &&
          op != Op::FEq)
        counts[op] += term.operands().size() - 1;
    }
    SmallVector<Op> ops(make_first_range(counts));
    sort(ops, [&](Op a, Op b) { return std::pair(counts[a], a) > std::pair(counts[b], b); });
    ops.truncate(std::min<size_t>(ops.size(), 2));
    return ops.empty() ? SmallVector<Op>{Op::Add} : ops;
  }

  /// One input from below each of the first operands of the term.
  SmallVector<Term> inputsInto(Term term) const {
    SmallSetVector<Term, 4> inputs;
    for (Term operand : term.operands().take_front(3))
      for (Term input : variablesIn(terms, operand, VariableKind::Input))
        if ((types.lookup(input).width > 1 || operand.width() == 1) && inputs.insert(input))
          break;
    // An op with one operand, such as a flush, needs company before it does harm to a sum.
    for (Term input : variablesIn(terms, {term}, VariableKind::Input))
      if (inputs.size() < 2)
        inputs.insert(input);
    return SmallVector<Term>(inputs.getArrayRef());
  }

  /// Inputs that one side lacks, then those below the steps that only the emitted code has.
  std::vector<SmallVector<Term>> suspectInputs() const {
    constexpr size_t maxSuspects = 10;
    std::vector<SmallVector<Term>> suspects;
    auto add = [&](SmallVector<Term> free) {
      if (!free.empty() && suspects.size() < maxSuspects && !is_contained(suspects, free))
        suspects.push_back(std::move(free));
    };
    Output forms = output;
    forms.expected.bits = gap.expected;
    forms.place.term = gap.actual;
    InputMismatch mismatch = compareInputs(terms, forms);
    for (ArrayRef<Term> inputs : {mismatch.missing, mismatch.foreign})
      add(SmallVector<Term>(inputs.take_front(1)));

    // The rarest kind of step is the likeliest to be the faulty one.
    auto kindOf = [](Term term) {
      return std::tuple(term.op(), term.width(), term.attributes().rounding, term.format());
    };
    std::vector<Term> expectedSteps = postOrder(gap.expected), ownSteps = postOrder(gap.actual);
    std::map<decltype(kindOf(Term())), size_t> commonness;
    for (Term term : concat<Term>(expectedSteps, ownSteps))
      ++commonness[kindOf(term)];
    DenseSet<Term> shared(from_range, expectedSteps);
    erase_if(ownSteps, [&](Term term) { return shared.contains(term) || term.operands().empty(); });
    sort(ownSteps, [&](Term a, Term b) {
      return std::pair(commonness[kindOf(a)], a) < std::pair(commonness[kindOf(b)], b);
    });
    for (Term step : ArrayRef(ownSteps).take_front(maxSuspects))
      add(inputsInto(step));
    return suspects;
  }

  Term unlessExcluded(Term goal) const {
    for (Term condition : *gap.excluded)
      goal = terms.bitAnd(goal, terms.bitNot(condition));
    return goal;
  }

  /// The predicate that the output departs from the source's first reading, which on two elements
  /// is the only reading. The replay has the last word.
  Term failure() const {
    std::vector<Term> source = firstReading(terms, {output.expected.bits, output.expected.poison});
    return unlessExcluded(terms.bitAnd(
        differ(terms, output.type().format, source[0], output.actual()), terms.bitNot(source[1])));
  }

  std::optional<Counterexample> tryModel(const DenseMap<Term, Bits> &model,
                                         const Launch::InputValues &held) {
    std::optional<Launch::InputValues> values = refuter.mend(
        [&](const Input &input, unsigned ordinal) {
          auto value = model.find(input.term);
          return value != model.end() ? value->second : held(input, ordinal);
        },
        [&](const Input &input) { return model.contains(input.term); });
    return values ? refuter.tryInput(*values) : std::nullopt;
  }

  std::optional<Counterexample> solve(Term goal, const Launch::InputValues &held) {
    Answer answer = inquiry.ask({.goal = goal, .wantsModel = true});
    return answer.kind == Answer::Kind::Sometimes ? tryModel(answer.model, held) : std::nullopt;
  }

  std::optional<Counterexample> solveWhole() {
    auto isVariable = [](Term term) { return term.op() == Op::Variable; };
    Term formsDiffer =
        unlessExcluded(differ(terms, output.type().format, gap.expected, gap.actual));
    return isEasyForSolver(formsDiffer, isVariable) ? solve(formsDiffer, identityInputs(Op::Add))
                                                    : std::nullopt;
  }

  std::optional<Counterexample> searchAmong(ArrayRef<Term> free, Op step, bool usesSolver) {
    constexpr size_t maxSolverTerms = 60;
    constexpr unsigned maxReplays = 4;
    Term &goal = goals[{free.vec(), step}];
    Launch::InputValues held = identityInputs(step);
    if (!goal)
      goal = restrictTo(launch, fails, free, held)[0];
    if (goal.isFalse())
      return std::nullopt;
    Evaluator evaluator(goal);
    if (usesSolver)
      return evaluator.terms().size() <= maxSolverTerms ? solve(goal, held) : std::nullopt;

    unsigned replays = 0;
    for (unsigned sample = 0; sample < 8 * hostilePatternCount() && replays < maxReplays;
         ++sample) {
      DenseMap<Term, Bits> model;
      for (auto [ordinal, input] : enumerate(free))
        model[input] = hostileValue(sample, types.lookup(input), ordinal);
      evaluator.run([&](Term variable) { return model.lookup(variable); });
      if (!evaluator.valueOfRoot(0))
        continue;
      ++replays;
      if (std::optional<Counterexample> found = tryModel(model, held))
        return found;
    }
    return std::nullopt;
  }

  Launch &launch;
  TermBuilder &terms;
  Inquiry &inquiry;
  Refuter &refuter;
  const Output &output;
  const Gap &gap;

  DenseMap<Term, ScalarType> types;
  Term fails = failure();
  std::vector<SmallVector<Term>> suspects;
  SmallVector<Op> steps = combiningOps();
  std::map<std::pair<std::vector<Term>, Op>, Term> goals;
};

/// Inputs of 1 up to some place and 2 from there on, and the other way round. In an argmax the
/// element at that place must then win, and must win each tie on its way.
std::optional<Counterexample> searchThresholds(const Launch &launch, Refuter &refuter,
                                               ArrayRef<Output> outputs, size_t work) {
  std::vector<Term> source = expectedTerms(outputs);
  if (foldLikenessOf(source) == FoldLikeness::None)
    return std::nullopt;
  size_t cost = 2 * (postOrder(source).size() + postOrder(actualTerms(outputs)).size());
  size_t count = launch.inputs().size(), tries = std::min(count, work / cost);
  for (size_t attempt = 0; attempt < tries; ++attempt)
    for (bool rises : {true, false}) {
      auto values = [&](const Input &input, unsigned ordinal) -> Bits {
        unsigned number = (ordinal >= attempt * count / tries) == rises ? 2 : 1;
        return input.type.isFloat() ? fromDouble(input.type.format, number) : number;
      };
      if (std::optional<Counterexample> found = refuter.tryInput(values))
        return found;
    }
  return std::nullopt;
}

} // namespace

std::optional<Counterexample> searchGaps(Launch &launch, Inquiry &inquiry, Refuter &refuter,
                                         ArrayRef<Output> outputs, ArrayRef<Gap> gaps,
                                         bool isThorough) {
  size_t work = isThorough ? 10'000'000 : 200'000;
  // The lanes of a wave tend to fail alike, and the first and the last to differ most.
  SmallSetVector<const Gap *, 2> chosen;
  if (!gaps.empty())
    chosen.insert_range(std::array{&gaps.front(), &gaps.back()});
  for (const Gap *gap : chosen)
    if (std::optional<Counterexample> found =
            GapSearch(launch, inquiry, refuter, outputs[gap->output], *gap).run(work))
      return found;
  return searchThresholds(launch, refuter, outputs, isThorough ? 4 * work : work / 4);
}

} // namespace lanecheck
