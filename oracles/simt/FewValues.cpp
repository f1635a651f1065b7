#include "oracles/simt/FewValues.h"

#include "oracles/simt/Stop.h"
#include "oracles/terms/Ranges.h"
#include "oracles/terms/Walk.h"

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

/// A bit that is not merely part of the address's arithmetic.
static bool isCondition(Term term) {
  return term.width() == 1 && term.op() != Op::Carry && term.op() != Op::Borrow &&
         (term.op() != Op::Extract || term.operand(0).op() == Op::Variable);
}

SmallVector<AddressCase, 2> casesOfAddress(TermBuilder &terms, Term address) {
  constexpr size_t mostConditions = 3;
  if (address.isConstant() || address.contains(VariableKind::Undefined) ||
      address.contains(VariableKind::Schedule))
    return {{Term::boolean(true), concrete(address, "an address")}};
  std::vector<Term> steps = postOrder(address, isCondition);
  auto conditions = to_vector(make_filter_range(steps, isCondition));
  if (conditions.size() > mostConditions ||
      any_of(steps, [](Term step) { return step.op() == Op::Variable && !isCondition(step); }))
    concrete(address, "an address");

  SmallVector<AddressCase, 2> cases;
  for (unsigned holding = 0; holding < 1U << conditions.size(); ++holding) {
    DenseMap<Term, Term> values;
    auto valueOf = [&](Term term) { return values.lookup_or(term, term); };
    Term all = Term::boolean(true);
    for (auto [index, condition] : enumerate(conditions)) {
      bool holds = holding >> index & 1;
      values[condition] = Term::boolean(holds);
      all = terms.bitAnd(all, holds ? condition : terms.bitNot(condition));
    }
    for (Term step : steps)
      if (!isCondition(step))
        values[step] = terms.rebuild(step, to_vector(map_range(step.operands(), valueOf)));
    uint64_t value = concrete(valueOf(address), "an address");
    auto *same = find_if(cases, [&](const AddressCase &other) { return other.value == value; });
    if (same == cases.end())
      cases.push_back({all, value});
    else
      same->condition = terms.bitOr(same->condition, all);
  }
  return cases;
}

} // namespace lanecheck
