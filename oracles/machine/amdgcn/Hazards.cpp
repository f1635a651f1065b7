#include "oracles/machine/amdgcn/Hazards.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"

using namespace llvm;

namespace lanecheck::amdgcn {

Hazard Hazards::check(const History &history, const Issued &issued, Assume assume) const {
  for (const Window &window : history.windows) {
    const WaitRule &rule = *window.rule;
    if (!issued.is(rule.consumer) || (rule.onlyAfter && !(history.previous & rule.onlyAfter)) ||
        !rule.dependsOn(window.producer, issued))
      continue;
    if (rule.isDisputed) {
      assume(rule.effect);
      continue;
    }
    return BrokenRule{(issued.name() + " needs " + Twine(unsigned{rule.waitStates}) + " " +
                       rule.unit + (rule.waitStates == 1 ? "" : "s") + " after " +
                       window.producer.name() + ", and has " + Twine(unsigned{window.elapsed}))
                          .str(),
                      rule.effect,
                      window.spansFunctions ? StringRef("across a call or return")
                                            : StringRef(rule.effect)};
  }
  return std::nullopt;
}

void Hazards::advance(History &history, const Issued &issued) const {
  const Instruction &instruction = *issued.instruction;
  unsigned waitStates = issued.is(role::Nop) ? (instruction.immediate & 15) + 1 : 1;
  for (Window &window : history.windows) {
    const WaitRule &rule = *window.rule;
    if (issued.is(rule.counted))
      window.elapsed += waitStates;
    if (issued.is(rule.drainedBy) || (rule.drainedBy && issued.waitsFor(VectorWrites)) ||
        (issued.is(rule.drainedByTwo) && std::exchange(window.isHalfDrained, true)))
      window.elapsed = rule.waitStates;
  }
  erase_if(history.windows,
           [](const Window &window) { return window.elapsed >= window.rule->waitStates; });
  for (const WaitRule *rule : rules->waits)
    if ((instruction.roles & rule->producer) == rule->producer)
      history.windows.push_back({rule, issued});
  history.previous = instruction.roles;
}

Hazard Hazards::issue(const Issued &issued, Assume assume) {
  for (History &history : histories) {
    if (Hazard hazard = check(history, issued, assume))
      return hazard;
    // The two halves take one turn, and neither is a producer.
    if (issued.instruction->isDualIssued)
      continue;
    advance(history, issued);
    if (Hazard hazard = history.clause.issue(issued, *rules, assume))
      return hazard;
    if (Hazard hazard = rules->hasPartialForwarding ? history.forwarding.issue(issued) : Hazard())
      return hazard;
  }
  forgetRepeatedHistories();
  if (rules->scalarExposure == ScalarExposure::Never)
    return std::nullopt;
  return scalarWrites.issue(issued, rules->scalarExposure);
}

void Hazards::enterFromUnknownCaller() {
  if (rules->scalarExposure == ScalarExposure::AfterAnyRead)
    scalarWrites.exposeAll();
}

Hazard Hazards::returnToUnknownCaller() const {
  constexpr unsigned stackPointer = 32;
  if (rules->scalarExposure != ScalarExposure::AfterAnyRead)
    return std::nullopt;
  return scalarWrites.findUnawaited(stackPointer);
}

/// The errata of gfx11 in wave64 are known only from LLVM, for which they end with the function.
void Hazards::changeFunction() {
  for (History &history : histories) {
    history.forwarding = {};
    for (Window &window : history.windows)
      window.spansFunctions = true;
  }
  if (rules->scalarExposure == ScalarExposure::AfterMaskRead)
    scalarWrites = {};
}

void Hazards::merge(const Hazards &other) {
  append_range(histories, other.histories);
  forgetRepeatedHistories();
  scalarWrites.merge(other.scalarWrites);
}

void Hazards::forgetRepeatedHistories() {
  for (size_t index = histories.size(); index-- > 1;)
    if (is_contained(ArrayRef(histories).take_front(index), histories[index]))
      histories.erase(histories.begin() + index);
}

} // namespace lanecheck::amdgcn
