#include "oracles/terms/Evaluator.h"

#include "oracles/terms/Apply.h"
#include "oracles/terms/Intervals.h"
#include "oracles/terms/MemoryBudget.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

Evaluator::Evaluator(ArrayRef<Term> roots, function_ref<bool(Term)> isLeaf)
    : order(postOrder(roots, isLeaf)), isVariable(order.size()), values(order.size()) {
  MemoryBudget::check();
  TermTable<uint32_t> placed;
  auto place = [&](Term term) {
    return term.isConstant() ? slotForConstant(term.value()) : placed.lookup(term);
  };
  operandSlots.reserve(2 * order.size());
  for (auto [slot, term] : enumerate(order)) {
    if (term.op() == Op::Variable || (isLeaf && isLeaf(term)))
      isVariable.set(slot);
    else
      for (Term operand : term.operands())
        operandSlots.push_back(place(operand));
    placed.insert(term, slot);
  }
  for (Term root : roots)
    rootSlots.push_back(place(root));
}

uint32_t Evaluator::slotOf(Term term) const {
  if (slots.empty()) {
    slots.reserve(order.size());
    for (auto [slot, placed] : enumerate(order))
      slots[placed] = slot;
  }
  return slots.at(term);
}

uint32_t Evaluator::slotForConstant(Bits value) {
  // Lanes come one after another, and tend to have the same few constants.
  constexpr size_t recent = 4;
  for (size_t slot = std::max(order.size() + recent, values.size()) - recent; slot < values.size();
       ++slot)
    if (values[slot] == value)
      return slot;
  values.push_back(value);
  return values.size() - 1;
}

void Evaluator::run(function_ref<Bits(Term)> valueOfVariable) {
  SmallVector<Bits, 8> operands;
  const uint32_t *operandSlot = operandSlots.data();
  for (auto [slot, term] : enumerate(order)) {
    Bits &value = values[slot];
    if (isVariable[slot]) {
      value = valueOfVariable(term) & lowBits(term.width());
      continue;
    }
    operands.resize_for_overwrite(term.operands().size());
    for (Bits &operand : operands)
      operand = values[*operandSlot++];
    value = apply(term.op(), term.width(), term.attributes(), term.operands(), operands);
  }
}

bool Evaluator::isRoundedProduct(Term element, unsigned leeway) const {
  if (!(leeway & FuseProducts))
    return false;
  while (element.op() == Op::AnyZeroSign || element.op() == Op::OneOf ||
         element.op() == Op::FlushDenormal || element.op() == Op::Xor)
    element = element.operand(0);
  if (element.op() == Op::FConvert && widthOf(element.format()) < element.width())
    element = element.operand(0);
  Op op = stepOf(element);
  if (op != Op::FMul)
    return false;
  if (element.operands().size() != 2)
    return true;
  Allowed a = setOf(element.operand(0)), b = setOf(element.operand(1));
  return !a.isExact() || !b.isExact() || !isExactProduct(element.format(), a.value, b.value);
}

/// Whether an operand may be a signalling NaN that no float op of this format computed.
static bool maySignal(Format format, const Allowed &set) {
  return set.isExact() ? isSignallingNaN(format, set.value)
                       : set.format != format && set.asRange(format).mayBeNaN;
}

void Evaluator::runOnSets(function_ref<Allowed(Term)> setOfVariable, Accuracy accuracy) {
  if (sets.empty()) {
    auto exact = map_range(values, Allowed::exactly);
    sets.assign(exact.begin(), exact.end());
  }
  SmallVector<Allowed, 4> operands;
  std::vector<AnyOrderElement> elements;
  // By slot: whether a float op at or below it met one. Empty until the first does.
  BitVector metSignallingNaN;
  const uint32_t *operandSlot = operandSlots.data();
  for (auto [slot, term] : enumerate(order)) {
    Allowed &set = sets[slot];
    bool hasMet = false;
    if (!isVariable[slot] && (takesFloats(term.op()) || !metSignallingNaN.empty()))
      for (uint32_t operand : ArrayRef(operandSlot, term.operands().size()))
        hasMet |= (takesFloats(term.op()) && maySignal(term.format(), sets[operand])) ||
                  (!metSignallingNaN.empty() && metSignallingNaN[operand]);
    if (hasMet) {
      metSignallingNaN.resize(sets.size());
      metSignallingNaN.set(slot);
    }
    if (isVariable[slot]) {
      set = setOfVariable(term);
    } else if (term.op() == Op::AnyOrder) {
      elements.clear();
      for (Term element : term.operands())
        elements.push_back(
            {sets[*operandSlot++], isRoundedProduct(element, term.attributes().number)});
      // A computed NaN signals only if it was passed on from one that did.
      for (AnyOrderElement &element : elements)
        if (!hasMet && element.allowed.isOnlyNaN() && element.allowed.format == term.format())
          element.allowed = Allowed::exactly(quietNaNBits(term.format()));
      set = boundAnyOrder(term.attributes(), elements);
    } else {
      operands.resize(term.operands().size());
      for (Allowed &operand : operands)
        operand = sets[*operandSlot++];
      set = applyToSets(term, operands);
      if (accuracy == Accuracy::Open && term.op() == Op::OneOf &&
          term.attributes().number == static_cast<uint32_t>(accuracy))
        set = withInaccuracy(term.attributes().resultFormat, set);
    }
  }
}

} // namespace lanecheck
