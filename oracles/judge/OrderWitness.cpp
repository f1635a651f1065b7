#include "oracles/judge/OrderWitness.h"

#include "oracles/judge/GuidedSearch.h"
#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/InputText.h"
#include "oracles/judge/proof/Choices.h"
#include "oracles/terms/Apply.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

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

namespace {

/// Looks among a few inputs at a time, with the rest at the identity.
class WitnessSearch {
public:
  WitnessSearch(Launch &launch, SmtOracle &oracle, Term choice, ArrayRef<Term> orders,
                Format resultFormat)
      : launch(launch), terms(launch.terms), oracle(oracle), format(choice.format()),
        resultFormat(resultFormat), step(choice.attributes().step), orders(orders),
        inputs(variablesIn(terms, choice, VariableKind::Input)) {
    erase_if(inputs, [&](Term input) { return input.width() != widthOf(format); });
  }

  /// The values that told most orders apart. Empty if none told two apart.
  DenseMap<Term, Bits> run() {
    constexpr unsigned attempts = 24;
    size_t possible = countDistinct(restrictTo(launch, orders, inputs, held));
    for (unsigned attempt = 0; attempt < attempts && inputs.size() >= 3 && mostResults < possible;
         ++attempt) {
      // Orders part ways among near neighbours, so the range widens slowly.
      size_t size = std::min<size_t>(inputs.size(), 3 + attempt / 8);
      size_t range = std::min(inputs.size(), size + attempt % 8 * (attempt % 8));
      SmallSetVector<Term, 8> free;
      for (uint64_t draw = attempt << 8; free.size() < size; ++draw)
        free.insert(inputs[scramble(draw) % range]);
      searchAmong(free.getArrayRef());
    }
    return best;
  }

  const Launch::InputValues &heldInputs() const { return held; }

private:
  static size_t countDistinct(ArrayRef<Term> terms) {
    return SmallDenseSet<Term>(from_range, terms).size();
  }

  /// A number with few free bits: sums differ on powers of two, and products on numbers near 1.
  Term shaped(Term input) const {
    unsigned fraction = fractionWidth(format), width = widthOf(format);
    if (step == Op::FMul)
      return terms.insert(terms.insert(terms.floatConstant(format, 1), 0, terms.trunc(input, 2)),
                          fraction - 3, terms.extract(input, 2, 3));
    unsigned exponentBits = std::min(Log2_32_Ceil(fraction + 3), width - fraction - 2);
    return terms.insert(
        terms.insert(terms.floatConstant(format, 2), fraction, terms.trunc(input, exponentBits)),
        width - 1, terms.bit(input, width - 1));
  }

  void searchAmong(ArrayRef<Term> free) {
    constexpr unsigned samples = 256;
    std::vector<Term> roots = restrictTo(launch, orders, free, held);
    size_t possible = countDistinct(roots);
    if (possible <= mostResults)
      return;
    append_range(roots, free);
    roots = substitute(terms, roots,
                       [&](Term term) { return is_contained(free, term) ? shaped(term) : Term(); });
    Evaluator evaluator(roots);
    auto consider = [&](function_ref<Bits(Term)> valueOfVariable) {
      evaluator.run(valueOfVariable);
      std::set<Bits> results;
      for (size_t order = 0; order < orders.size(); ++order)
        if (magnitudeOf(resultFormat, evaluator.valueOfRoot(order)) < infinityBits(resultFormat))
          results.insert(evaluator.valueOfRoot(order));
      if (results.size() <= mostResults)
        return;
      mostResults = results.size();
      best.clear();
      for (auto [index, input] : enumerate(free))
        best[input] = evaluator.valueOfRoot(orders.size() + index);
    };

    for (uint64_t sample = 0; sample < samples && mostResults < possible; ++sample)
      consider([&](Term variable) { return scramble(sample << 32 | variable.id()); });
    // Z3 tells two orders apart where sampling does not. For three it takes seconds.
    if (best.empty() && !std::exchange(hasAskedSolver, true)) {
      Term other = *find_if(roots, [&](Term root) { return root != roots[0]; });
      Answer answer =
          oracle.ask({.goal = differ(terms, resultFormat, roots[0], other), .wantsModel = true});
      consider([&](Term variable) { return answer.model.lookup(variable); });
    }
  }

  Launch &launch;
  TermBuilder &terms;
  SmtOracle &oracle;
  Format format, resultFormat;
  Op step;
  ArrayRef<Term> orders;
  std::vector<Term> inputs;
  Launch::InputValues held = identityInputs(step);
  DenseMap<Term, Bits> best;
  size_t mostResults = 1;
  bool hasAskedSolver = false;
};

} // namespace

std::string OrderWitness::sentence() const {
  std::string text = "the order matters, and each is allowed: with " + input + ", " + output +
                     " is " + inSequence + " in sequence";
  for (const auto &[name, value] : byCandidate)
    text += (Twine(", ") + value + " by " + name).str();
  return text;
}

std::optional<OrderWitness> findOrderWitness(Launch &launch, SmtOracle &oracle,
                                             ArrayRef<NamedOutputs> lowerings) {
  ArrayRef<Output> outputs = lowerings[0].outputs;
  const Output *output = find_if(outputs, [](const Output &candidate) {
    return candidate.type().isFloat() && sensitiveChoiceIn(candidate.expected.bits);
  });
  if (output == outputs.end())
    return std::nullopt;
  Term choice = sensitiveChoiceIn(output->expected.bits);

  SmallVector<std::string> names;
  std::vector<Term> orders = firstReading(launch.terms, output->expected.bits);
  for (const NamedOutputs &lowering : lowerings) {
    const Output *same = find_if(lowering.outputs, [&](const Output &other) {
      return other.expected.bits == output->expected.bits;
    });
    if (same == lowering.outputs.end())
      continue;
    names.push_back(lowering.name);
    orders.push_back(same->actual());
  }
  WitnessSearch search(launch, oracle, choice, orders, output->type().format);
  DenseMap<Term, Bits> values = search.run();
  if (values.empty())
    return std::nullopt;

  // The results shown are those of the whole emitted code on that input.
  SmallVector<InputValue> shown;
  for (auto [ordinal, input] : enumerate(launch.inputs()))
    if (auto [entry, isHeld] = values.try_emplace(input.term, search.heldInputs()(input, ordinal));
        !isHeld)
      shown.push_back({input, entry->second});
  Evaluator whole(orders);
  whole.run([&](Term variable) { return values.lookup(variable); });
  ScalarType type = ScalarType::floating(choice.format());
  OrderWitness witness{.input = formatInput(shown) + " and the rest " +
                                formatValue(type, identityOf(choice.attributes().step, type)),
                       .output = output->place.name(),
                       .inSequence = formatValue(output->type(), whole.valueOfRoot(0))};
  for (auto [index, name] : enumerate(names))
    witness.byCandidate.emplace_back(name,
                                     formatValue(output->type(), whole.valueOfRoot(index + 1)));
  return witness;
}

} // namespace lanecheck
