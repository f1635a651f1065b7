#include "oracles/judge/OrderWitness.h"

#include "oracles/judge/GuidedSearch.h"
#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/InputText.h"
#include "oracles/judge/proof/Choices.h"
#include "oracles/terms/Apply.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

/// An unordered sum or product of three or more elements below `expected`.
static Term sensitiveChoiceIn(Term expected) {
  std::vector<Term> order = postOrder(expected, [](Term term) { return !term.containsChoice(); });
  for (Term term : reverse(order))
    if (term.op() == Op::AnyOrder && !isFloatMinMax(term.attributes().step) &&
        term.operands().size() > 2)
      return term;
  return {};
}

static size_t countDistinct(ArrayRef<Term> terms) {
  return SmallDenseSet<Term>(from_range, terms).size();
}

/// The fewest inputs, of the sets tried, on which most of the orders are different terms.
static SmallVector<Term> chooseFreeInputs(Launch &launch, ArrayRef<Term> orders,
                                          ArrayRef<Term> inputs, const Launch::InputValues &held) {
  constexpr unsigned triesForEachSize = 24;
  size_t most = 1, possible = countDistinct(restrictTo(launch, orders, inputs, held));
  SmallVector<Term> best;
  for (size_t size = 3; size <= std::min<size_t>(4, inputs.size()); ++size) {
    for (unsigned attempt = 0; attempt < triesForEachSize && most < possible; ++attempt) {
      // Orders part ways among near neighbours, so the range widens slowly.
      size_t range = std::min(inputs.size(), size + attempt * attempt / 4);
      SmallSetVector<Term, 4> free;
      for (uint64_t draw = attempt << 8; free.size() < size; ++draw)
        free.insert(inputs[scramble(draw) % range]);
      size_t distinct = countDistinct(restrictTo(launch, orders, free.getArrayRef(), held));
      if (distinct > most) {
        most = distinct;
        best.assign(free.begin(), free.end());
      }
    }
  }
  return best;
}

std::optional<std::string> findOrderWitness(Launch &launch, SmtOracle &oracle,
                                            ArrayRef<NamedOutputs> lowerings) {
  TermBuilder &terms = launch.terms;
  ArrayRef<Output> outputs = lowerings[0].outputs;
  const Output *output = find_if(outputs, [](const Output &candidate) {
    return candidate.type().isFloat() && sensitiveChoiceIn(candidate.expected.bits);
  });
  if (output == outputs.end())
    return std::nullopt;
  Term choice = sensitiveChoiceIn(output->expected.bits);
  Format format = choice.format();

  SmallVector<std::string> names = {"in sequence"};
  std::vector<Term> orders = firstReading(terms, output->expected.bits);
  for (const NamedOutputs &lowering : lowerings)
    for (const Output &other : lowering.outputs)
      if (other.expected.bits == output->expected.bits) {
        names.push_back(lowering.name);
        orders.push_back(other.actual());
        break;
      }
  Launch::InputValues held = identityInputs(choice.attributes().step);
  std::vector<Term> inputs = variablesIn(terms, choice, VariableKind::Input);
  erase_if(inputs, [&](Term input) { return input.width() != widthOf(format); });
  SmallVector<Term> free = chooseFreeInputs(launch, orders, inputs, held);
  if (free.empty())
    return std::nullopt;
  sort(free);

  // Z3 is quick if few bits are free: sums differ on powers of two, products on numbers near 1.
  DenseMap<Term, Term> shapes;
  unsigned fraction = fractionWidth(format), width = widthOf(format);
  for (Term input : free) {
    Term one = terms.constant(width, oneBits(format)), two = terms.floatConstant(format, 2);
    unsigned exponentBits = std::min(Log2_32_Ceil(fraction + 3), width - fraction - 2);
    shapes[input] =
        choice.attributes().step == Op::FAdd
            ? terms.insert(terms.insert(two, fraction, terms.trunc(input, exponentBits)), width - 1,
                           terms.bit(input, width - 1))
            : terms.insert(terms.insert(one, 0, terms.trunc(input, 2)), fraction - 3,
                           terms.extract(input, 2, 3));
  }
  std::vector<Term> restricted = restrictTo(launch, orders, free, held);
  for (Term input : free)
    restricted.push_back(input);
  restricted = substitute(terms, restricted, [&](Term term) { return shapes.lookup(term); });
  ArrayRef<Term> results = ArrayRef(restricted).take_front(orders.size());

  // Best is an input on which every order differs from every other. Else two must.
  Term allDiffer = Term::boolean(true), someDiffer = Term::boolean(false);
  for (auto [index, a] : enumerate(results)) {
    allDiffer = terms.bitAnd(allDiffer, terms.bitNot(terms.isNaN(output->type().format, a)));
    for (Term b : results.take_front(index))
      if (a != b) {
        allDiffer = terms.bitAnd(allDiffer, differ(terms, output->type().format, a, b));
        someDiffer = terms.bitOr(someDiffer, differ(terms, output->type().format, a, b));
      }
  }
  Answer answer;
  for (Term goal : {allDiffer, someDiffer})
    if (answer.kind != Answer::Kind::Sometimes)
      answer = oracle.ask({.goal = goal, .wantsModel = true, .effort = 20'000'000});
  if (answer.kind != Answer::Kind::Sometimes)
    return std::nullopt;

  // The results shown are those of the whole emitted code on that input.
  Evaluator shaped(ArrayRef(restricted).drop_front(orders.size()));
  shaped.run([&](Term variable) { return answer.model.lookup(variable); });
  DenseMap<Term, Bits> values;
  SmallVector<InputValue> shown;
  for (auto [ordinal, input] : enumerate(launch.inputs())) {
    const Term *place = find(free, input.term);
    values[input.term] =
        place == free.end() ? held(input, ordinal) : shaped.valueOfRoot(place - free.begin());
    if (place != free.end())
      shown.push_back({input, values[input.term]});
  }
  Evaluator whole(orders);
  whole.run([&](Term variable) { return values.lookup(variable); });
  SmallVector<std::string> outcomes;
  for (auto [index, name] : enumerate(names))
    outcomes.push_back(formatValue(output->type(), whole.valueOfRoot(index)) + " " +
                       (index ? "by " : "") + name);
  ScalarType type = ScalarType::floating(format);
  return "the order matters, and each is allowed: with " + formatInput(shown) + " and the rest " +
         formatValue(type, identityOf(choice.attributes().step, type)) + ", " +
         output->place.name() + " is " + join(outcomes, ", ");
}

} // namespace lanecheck
