#include "oracles/judge/DefinedInputs.h"

#include "oracles/judge/HostileInputs.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

DefinedInputs::DefinedInputs(const Launch &launch, Term undefinedIf) : launch(launch) {
  for (auto [ordinal, input] : enumerate(launch.inputs()))
    ordinals[input.term] = ordinal;
  constexpr size_t mostTerms = 200'000;
  size_t size = 0;
  auto isCondition = [](Term term) { return term.op() != Op::Or; };
  std::vector<Term> terms = postOrder(undefinedIf, isCondition);
  for (Term term : make_filter_range(terms, isCondition)) {
    Condition &condition = conditions.emplace_back(Evaluator(term));
    for (Term below : condition.evaluator.terms())
      if (auto ordinal = ordinals.find(below); ordinal != ordinals.end())
        condition.inputs.push_back(ordinal->second);
    size += condition.evaluator.terms().size();
    if (size > mostTerms) {
      conditions.clear();
      return;
    }
  }
}

bool DefinedInputs::holds(Condition &condition) {
  condition.evaluator.runOnSets([&](Term variable) {
    auto ordinal = ordinals.find(variable);
    return ordinal != ordinals.end() ? Allowed::exactly(current[ordinal->second])
                                     : Allowed::anything(variable.width());
  });
  return condition.evaluator.setOfRoot(0).contains(1);
}

/// Changes one of its inputs if it has few, or else all of them. It tries 1, then 0, then hostile
/// values, since plain ones read best in a report.
bool DefinedInputs::falsify(Condition &condition, function_ref<bool(const Input &)> isKept) {
  SmallVector<unsigned> free(make_filter_range(condition.inputs, [&](unsigned ordinal) {
    return !isKept || !isKept(launch.inputs()[ordinal]);
  }));
  auto tryChanging = [&](ArrayRef<unsigned> changed, unsigned attempt) {
    SmallVector<Bits> before;
    for (unsigned ordinal : changed) {
      ScalarType type = launch.inputs()[ordinal].type;
      Bits value = attempt == 1 ? 0 : hostileValue(attempt ? attempt - 1 : 0, type, ordinal);
      before.push_back(std::exchange(current[ordinal], value));
    }
    if (!holds(condition))
      return true;
    for (auto [ordinal, value] : zip(changed, before))
      current[ordinal] = value;
    return false;
  };
  constexpr unsigned attempts = 12, fewInputs = 4;
  for (unsigned attempt = 0; attempt < attempts && !free.empty(); ++attempt) {
    if (free.size() <= fewInputs &&
        any_of(free, [&](unsigned ordinal) { return tryChanging(ordinal, attempt); }))
      return true;
    if (free.size() > 1 && tryChanging(free, attempt))
      return true;
  }
  return false;
}

std::optional<Launch::InputValues> DefinedInputs::mend(const Launch::InputValues &values,
                                                       function_ref<bool(const Input &)> isKept) {
  current.clear();
  for (auto [ordinal, input] : enumerate(launch.inputs()))
    current.push_back(values(input, ordinal) & lowBits(input.type.width));
  // A change for one condition may bring back another.
  for (unsigned rounds = 3; rounds > 0; --rounds) {
    bool hasChanged = false;
    for (Condition &condition : conditions) {
      if (!holds(condition))
        continue;
      if (!falsify(condition, isKept))
        return std::nullopt;
      hasChanged = true;
    }
    if (!hasChanged)
      return [mended = current](const Input &, unsigned ordinal) { return mended[ordinal]; };
  }
  return std::nullopt;
}

} // namespace lanecheck
