#include "oracles/explain/Folds.h"

#include "oracles/judge/proof/folds/ElementLayout.h"
#include "oracles/terms/Apply.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

using namespace llvm;

namespace lanecheck {

/// A sum that a mask guards step by step selects too, but only between a sum and the one before.
static bool selectsAmongValues(Term term) {
  return term.op() == Op::Select && !is_contained(term.operand(1).operands(), term.operand(2)) &&
         !is_contained(term.operand(2).operands(), term.operand(1));
}

bool hasCombiner(const Trace &trace) {
  constexpr unsigned fewestLinks = 3;
  // By term: the most selects, and products of sums, on one way down from it.
  TermTable<unsigned> links;
  for (Term term : postOrder(expectedTerms(trace.outputs))) {
    bool isProduct = stepOf(term) == Op::Mul || stepOf(term) == Op::FMul;
    unsigned most = 0;
    for (Term operand : term.operands())
      if (!operand.isConstant()) {
        bool isSum = stepOf(operand) == Op::Add || stepOf(operand) == Op::FAdd;
        most = std::max(most,
                        links.lookup(operand) + (selectsAmongValues(term) || (isProduct && isSum)));
      }
    if (term.op() == Op::AnyTree || most >= fewestLinks)
      return true;
    links.insert(term, most);
  }
  return false;
}

/// The steps that take in something twice, as they seem to where a tuple is taken apart.
static size_t overlapsIn(const Trace &trace, ArrayRef<Elements> tuples) {
  Flow flow(trace, tuples);
  SmallVector<const Partial *> results;
  for (const Output &output : trace.outputs)
    results.push_back(&flow.of(output.actual()));
  return count_if(coneOf(results), [](const Partial *partial) {
    size_t taken = 0;
    for (const Partial *operand : partial->operands)
      taken += operand->elements.size();
    return taken > partial->elements.size();
  });
}

std::vector<Elements> tuplesOf(const Trace &trace) {
  ArrayRef<Input> inputs = trace.launch.inputs();
  DenseSet<Term> used(from_range, postOrder(expectedTerms(trace.outputs)));
  for (unsigned size : ElementLayout::likelySizes) {
    ElementLayout layout(inputs, used, size);
    std::vector<Elements> tuples(layout.numbers.size());
    for (auto [index, input] : enumerate(inputs))
      if (std::optional<uint32_t> position = layout.positionOf(input.term))
        tuples[*position].push_back(index);
    if (tuples.size() < 2 || overlapsIn(trace, tuples) > 0)
      continue;
    if (tuples.back().size() == 1)
      break;
    return tuples;
  }
  return {};
}

std::string Scan::name() const {
  return std::string(isReverse ? "a reverse " : "an ") + (isExclusive ? "exclusive" : "inclusive") +
         " scan";
}

Scan scanAround(const Output &focus, ArrayRef<const Output *> outputs, Flow &source) {
  constexpr size_t shortest = 4;
  auto wantedBy = [&](const Output *output) -> const Elements & {
    return source.of(output->expected.bits).elements;
  };
  auto holds = [&](const Output *longer, const Output *shorter) {
    return std::ranges::includes(wantedBy(longer), wantedBy(shorter));
  };
  std::vector<const Output *> row;
  copy_if(outputs, std::back_inserter(row),
          [&](const Output *output) { return output->place.owner == focus.place.owner; });

  for (bool isReverse : {false, true}) {
    if (isReverse)
      std::reverse(row.begin(), row.end());
    auto first = find(row, &focus), last = first;
    while (first != row.begin() && holds(*first, first[-1]))
      --first;
    while (last + 1 != row.end() && holds(last[1], *last))
      ++last;
    Scan scan{{first, last + 1}, wantedBy(*first).empty(), isReverse};
    // The components of a result lie side by side, and hold the same elements.
    auto sizes = map_range(scan.outputs, [&](auto *output) { return wantedBy(output).size(); });
    size_t prefixes = std::set<size_t>(sizes.begin(), sizes.end()).size();
    if (prefixes < shortest)
      continue;
    if (isReverse)
      std::reverse(scan.outputs.begin(), scan.outputs.end());
    return scan;
  }
  return {};
}

} // namespace lanecheck
