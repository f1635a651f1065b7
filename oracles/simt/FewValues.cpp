#include "oracles/simt/FewValues.h"

#include "oracles/simt/Stop.h"
#include "oracles/terms/Ranges.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

namespace {
/// One bit of a control: a constant, or a predicate that may be negated.
struct Bit {
  std::optional<unsigned> predicate;
  bool isSetWithout = false;
};
} // namespace

/// The bits of a choice between two constants all come of its condition.
static Term bitOf(TermBuilder &terms, Term control, unsigned index) {
  Term bit = terms.bit(control, index);
  if (bit.op() != Op::Extract || bit.operand(0).op() != Op::Select)
    return bit;
  Term choice = bit.operand(0);
  if (!choice.operand(1).isConstant() || !choice.operand(2).isConstant())
    return bit;
  unsigned place = bit.attributes().number;
  return terms.select(choice.operand(0), terms.bit(choice.operand(1), place),
                      terms.bit(choice.operand(2), place));
}

/// A shuffle's bound only decides whether one lane is in range, which is a comparison.
static std::optional<Outcome> selectByBounds(TermBuilder &terms, ArrayRef<Term> predicates,
                                             ArrayRef<Outcome> outcomes) {
  constexpr size_t mostBounds = 2;
  SmallVector<size_t> bounds;
  for (size_t index = 1; index < outcomes.size(); ++index)
    if (outcomes[index] != outcomes[index - 1])
      bounds.push_back(index);
  if (bounds.size() > mostBounds || predicates.size() < 2)
    return std::nullopt;
  Term number = terms.concat(predicates);
  Outcome result = outcomes.back();
  for (size_t bound : reverse(bounds))
    for (auto [above, below] : zip(result, outcomes[bound - 1]))
      if (above)
        above = terms.select(terms.binary(Op::ULt, number, terms.constant(number.width(), bound)),
                             below, above);
  return result;
}

Outcome selectByValue(TermBuilder &terms, Term control, const char *what,
                      function_ref<Outcome(uint64_t)> outcomeOf) {
  constexpr unsigned mostPredicates = 6;
  using enum VariableKind;
  if (control.isConstant() || control.containsChoice() ||
      any_of(std::array{Undefined, Schedule, Unknown, Unspecified},
             [&](VariableKind kind) { return control.contains(kind); }) ||
      !control.contains(Input))
    return outcomeOf(concrete(control, what));

  SmallVector<Term> predicates;
  SmallVector<Bit> bits;
  Ranges ranges;
  for (unsigned index = 0; index < control.width(); ++index) {
    Term bit = bitOf(terms, control, index);
    // The upper bits of a count are zero.
    if (index >= mostPredicates && ranges.isNeverTrue(bit))
      bit = Term::boolean(false);
    bool isNegated = bit.op() == Op::Xor && bit.operand(1).isTrue();
    Term predicate = isNegated ? bit.operand(0) : bit;
    if (!bit.isConstant() && !is_contained(predicates, predicate))
      predicates.push_back(predicate);
    bits.push_back(bit.isConstant()
                       ? Bit{std::nullopt, bit.isTrue()}
                       : Bit{find(predicates, predicate) - predicates.begin(), isNegated});
  }
  if (predicates.size() > mostPredicates)
    concrete(control, what);

  SmallVector<Outcome> outcomes;
  for (unsigned holding = 0; holding < 1U << predicates.size(); ++holding) {
    uint64_t value = 0;
    for (auto [index, bit] : enumerate(bits))
      value |= uint64_t{bit.isSetWithout != (bit.predicate && holding >> *bit.predicate & 1)}
               << index;
    outcomes.push_back(outcomeOf(value));
  }
  if (std::optional<Outcome> byBounds = selectByBounds(terms, predicates, outcomes))
    return *byBounds;
  for (Term predicate : predicates) {
    for (size_t index = 0; index < outcomes.size() / 2; ++index)
      for (auto [joined, without, with] :
           zip(outcomes[index], outcomes[2 * index], outcomes[2 * index + 1]))
        joined = with ? terms.select(predicate, with, without) : Term();
    outcomes.truncate(outcomes.size() / 2);
  }
  return outcomes.front();
}

} // namespace lanecheck
