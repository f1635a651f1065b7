#include "oracles/judge/proof/folds/ElementLayout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace lanecheck {

ElementLayout::ElementLayout(ArrayRef<Input> inputs, const DenseSet<Term> &used, unsigned size) {
  for (const Input &input : inputs)
    if (used.contains(input.term))
      ++strides[input.owner];
  uint64_t shortest = UINT64_MAX;
  for (const auto &entry : strides)
    if (entry.second > 1)
      shortest = std::min(shortest, entry.second);
  for (auto &entry : strides)
    entry.second = entry.second > 1 ? size * divideNearest(entry.second, shortest) : 0;

  for (const Input &input : inputs) {
    if (used.contains(input.term) && !strides.lookup(input.owner))
      single.push_back(input.term);
    if (!strides.lookup(input.owner) || input.term.isConstant())
      continue;
    byTerm[input.term] = &input;
    byPlace[{input.owner, numberOf(input), slotOf(input), input.type.width}] = input.term;
    if (used.contains(input.term))
      numbers.push_back(numberOf(input));
  }
  sort(numbers);
  numbers.erase(unique(numbers), numbers.end());
}

uint64_t ElementLayout::numberOf(const Input &input) const {
  return (uint64_t(input.lane.value_or(0)) << 32) +
         input.element.value_or(0) / strides.lookup(input.owner);
}

uint64_t ElementLayout::slotOf(const Input &input) const {
  return input.element.value_or(0) % strides.lookup(input.owner);
}

std::optional<uint32_t> ElementLayout::positionOf(Term variable) const {
  const Input *input = byTerm.lookup(variable);
  auto found = input ? lower_bound(numbers, numberOf(*input)) : numbers.end();
  if (found == numbers.end() || *found != numberOf(*input))
    return std::nullopt;
  return found - numbers.begin();
}

Term ElementLayout::counterpart(Term variable, uint32_t position) const {
  const Input &input = *byTerm.at(variable);
  auto found = byPlace.find({input.owner, numbers[position], slotOf(input), input.type.width});
  return found == byPlace.end() ? Term() : found->second;
}

} // namespace lanecheck
