#include "oracles/terms/DecisionDiagrams.h"

#include <algorithm>
#include <utility>

namespace lanecheck {

static size_t hashOf(uint32_t first, Formula second, Formula third) {
  constexpr uint64_t multiplier = 0x9e3779b97f4a7c15;
  uint64_t hash = (uint64_t(first) << 32 | static_cast<uint32_t>(second)) * multiplier;
  return (hash ^ hash >> 32 ^ static_cast<uint32_t>(third)) * multiplier >> 32;
}

Formula &DecisionDiagrams::slotFor(Decision decision) {
  for (size_t index = hashOf(decision.rank, decision.ifTrue, decision.ifFalse);; ++index) {
    Formula &slot = unique[index & (unique.size() - 1)];
    if (slot == Formula::False || rootOf(slot) == decision)
      return slot;
  }
}

DecisionDiagrams::Choice &DecisionDiagrams::slotFor(Formula condition, Formula ifTrue,
                                                    Formula ifFalse) {
  return choices[hashOf(static_cast<uint32_t>(condition), ifTrue, ifFalse) & (choices.size() - 1)];
}

void DecisionDiagrams::makeRoom() {
  constexpr size_t leastSize = 256, growth = 4;
  if (decisions.size() * 2 > unique.size()) {
    unique.assign(std::max(leastSize, unique.size() * growth), Formula::False);
    for (uint32_t index = 2; index < decisions.size(); ++index)
      slotFor(decisions[index]) = Formula(index);
  }
  if (steps >= choices.size())
    for (const Choice &choice :
         std::exchange(choices, std::vector<Choice>(std::max(leastSize, choices.size() * growth))))
      slotFor(choice.condition, choice.ifTrue, choice.ifFalse) = choice;
}

Formula DecisionDiagrams::formulaOf(Decision decision) {
  if (decision.ifTrue == decision.ifFalse)
    return decision.ifTrue;
  makeRoom();
  Formula &slot = slotFor(decision);
  if (slot == Formula::False) {
    slot = Formula(decisions.size());
    decisions.push_back(decision);
  }
  return slot;
}

Formula DecisionDiagrams::choose(Formula condition, Formula ifTrue, Formula ifFalse) {
  if (ifTrue == condition)
    ifTrue = Formula::True;
  if (ifFalse == condition)
    ifFalse = Formula::False;
  if (condition == Formula::True || ifTrue == ifFalse)
    return ifTrue;
  if (condition == Formula::False)
    return ifFalse;
  if (ifTrue == Formula::True && ifFalse == Formula::False)
    return condition;
  const Choice &known = slotFor(condition, ifTrue, ifFalse);
  if (known.condition == condition && known.ifTrue == ifTrue && known.ifFalse == ifFalse)
    return known.result;
  if (++steps > maxSteps)
    throw TooLarge();

  uint32_t rank = std::max({rootOf(condition).rank, rootOf(ifTrue).rank, rootOf(ifFalse).rank});
  auto branch = [&](bool holds) {
    auto restrict = [&](Formula formula) {
      Decision root = rootOf(formula);
      return root.rank != rank ? formula : holds ? root.ifTrue : root.ifFalse;
    };
    return choose(restrict(condition), restrict(ifTrue), restrict(ifFalse));
  };
  Formula result = formulaOf({rank, branch(true), branch(false)});
  slotFor(condition, ifTrue, ifFalse) = {condition, ifTrue, ifFalse, result};
  return result;
}

} // namespace lanecheck
