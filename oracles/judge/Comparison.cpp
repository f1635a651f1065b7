#include "oracles/judge/Comparison.h"

#include "oracles/judge/HostileInputs.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {

static std::vector<Term> sourceRoots(ArrayRef<Output> outputs, Term undefinedIf) {
  std::vector<Term> roots = expectedTerms(outputs);
  for (const Output &output : outputs)
    roots.push_back(output.expected.poison);
  roots.push_back(undefinedIf);
  return roots;
}

Comparison::Comparison(const Launch &launch, ArrayRef<Output> outputs, Term undefinedIf)
    : launch(launch), undefinedIf(undefinedIf), outputs(outputs),
      source(sourceRoots(outputs, undefinedIf)), emitted(actualTerms(outputs)) {
  // Lanes that get one reduction from one store of the source have made its choices together.
  // Lanes that only happen to compute the same `nsz` step have not.
  TermTable<uint8_t> hasFreeZero;
  for (Term term : source.terms())
    if (term.containsChoice())
      hasFreeZero[term] =
          term.op() == Op::AnyZeroSign || any_of(term.operands(), [&](Term operand) {
            return operand.containsChoice() && hasFreeZero.lookup(operand);
          });
  DenseMap<std::pair<Term, unsigned>, size_t> firstWith;
  for (auto [index, output] : enumerate(outputs)) {
    Term expected = output.expected.bits;
    holdsRace |= output.actual().contains(VariableKind::Schedule);
    usesUndefined |= output.actual().contains(VariableKind::Undefined) ||
                     output.actual().contains(VariableKind::Unspecified);
    bool mustAgree = expected.containsChoice() && !hasFreeZero.lookup(expected) &&
                     !expected.contains(VariableKind::Unspecified) &&
                     output.aspect == Output::Aspect::Value;
    size_t first =
        mustAgree ? firstWith.try_emplace({expected, output.line}, index).first->second : index;
    leaders.push_back(outputs[first].thread != output.thread ? first : index);
  }
}

Bits Comparison::valueOfVariable(Term variable, const Setting &setting) const {
  unsigned index = variable.attributes().number;
  if (setting.other && index < setting.switchedBelow)
    return valueOfVariable(variable, *setting.other);
  switch (launch.terms.variableOf(variable).kind) {
  case VariableKind::Input:
    return variableValues[index];
  case VariableKind::Schedule:
    return index < setting.firstReversed || index >= setting.endReversed;
  default:
    if (setting.undefined == 1 || setting.undefined == 2)
      return setting.undefined == 1 ? 0 : ~Bits(0);
    return widenNoise(scramble(uint64_t(setting.undefined) << 32 | index));
  }
}

void Comparison::runEmitted(const Setting &setting) {
  emitted.run([&](Term variable) { return valueOfVariable(variable, setting); });
}

bool Comparison::isOpen(size_t output) const {
  return source.setOfRoot(outputs.size() + output).contains(1) ||
         outputs[output].actual().contains(VariableKind::Unknown);
}

bool Comparison::allows(size_t output, Bits value) const {
  const Output &own = outputs[output];
  if (isOpen(output))
    return true;
  // Code that stores a value in pieces may leave pieces of several.
  if (own.aspect == Output::Aspect::Winner && own.expected.bits.op() == Op::OneOf &&
      (own.actual().op() != Op::Concat || !own.actual().contains(VariableKind::Schedule)))
    return any_of(own.expected.bits.operands(),
                  [&](Term stored) { return isAllowed(own.type(), source.setOf(stored), value); });
  return isAllowed(own.type(), source.setOfRoot(output), value);
}

std::vector<size_t> Comparison::wrongOutputs() const {
  std::vector<size_t> wrong;
  for (size_t output : seq(outputs.size()))
    if (!allows(output, actual(output)))
      wrong.push_back(output);
  // The predicates of lowered IR come first, and then its values mean nothing.
  if (!wrong.empty() && outputs[wrong.front()].aspect >= Output::Aspect::Poison)
    erase_if(wrong, [&, aspect = outputs[wrong.front()].aspect](size_t output) {
      return outputs[output].aspect != aspect;
    });
  return wrong;
}

Counterexample Comparison::start(Counterexample::Kind kind, ArrayRef<size_t> wrong) const {
  Counterexample counterexample{
      .kind = kind, .outputCount = outputs.size(), .firstIndex = wrong[0]};
  if (Output::Aspect aspect = outputs[wrong[0]].aspect; aspect >= Output::Aspect::Poison) {
    counterexample.kind = aspect == Output::Aspect::Poison ? Counterexample::Kind::Poison
                                                           : Counterexample::Kind::Fault;
    counterexample.isLeftOpen = true;
  }
  for (auto [input, value] : zip(launch.inputs(), inputValues))
    counterexample.inputs.push_back({input, value});
  for (size_t index : wrong)
    counterexample.outputs.push_back(
        {outputs[index].place, outputs[index].thread, source.setOfRoot(index), actual(index)});
  for (size_t index : seq(outputs.size()))
    counterexample.isSourceExact &=
        source.setOfRoot(index).isExact() || source.setOfRoot(index).isOnlyNaN();
  return counterexample;
}

/// The label of a variable at which the output changes, on the way from one setting to the other.
const Variable &Comparison::blame(size_t output, const Setting &from, const Setting &to) {
  runEmitted(from);
  Bits before = actual(output);
  auto variables = seq(launch.terms.variables().size());
  size_t culprit = *partition_point(variables, [&](size_t index) {
    runEmitted({from.undefined, from.firstReversed, from.endReversed, index + 1, &to});
    return isSameValue(outputs[output].type(), actual(output), before);
  });
  return launch.terms.variables()[culprit];
}

/// Schedules that reverse a race whose two outcomes differ in the last run: that race alone, and
/// with it the later ones, which could overwrite it. With no such race, all schedules agree.
std::vector<Comparison::Setting> Comparison::otherSchedules(unsigned variants) const {
  std::vector<size_t> races;
  for (Term term : emitted.terms()) {
    if (term.op() == Op::Variable || !term.contains(VariableKind::Schedule))
      continue;
    // A race between predicates is no select, but the logic that it folds to.
    bool isTie = term.op() == Op::Select &&
                 emitted.valueOf(term.operand(1)) == emitted.valueOf(term.operand(2));
    for (Term operand : term.operands())
      if (!isTie && operand.op() == Op::Variable && operand.contains(VariableKind::Schedule))
        races.push_back(operand.attributes().number);
  }
  sort(races);
  races.erase(unique(races), races.end());
  std::vector<Setting> settings;
  size_t count = std::min<size_t>(races.size(), 2 * variants);
  for (size_t index : seq(count)) {
    size_t race = races[races.size() - 1 - index * races.size() / count];
    settings.push_back({.firstReversed = race, .endReversed = SIZE_MAX});
    settings.push_back({.firstReversed = race, .endReversed = race + 1});
  }
  return settings;
}

std::optional<Counterexample> Comparison::findRace(unsigned variants) {
  runEmitted({});
  std::vector<Bits> inOrder;
  for (size_t output : seq(outputs.size()))
    inOrder.push_back(actual(output));
  for (Setting bad : otherSchedules(variants)) {
    runEmitted(bad);
    std::vector<size_t> racy;
    for (size_t output : seq(outputs.size()))
      if (!isSameValue(outputs[output].type(), inOrder[output], actual(output)) &&
          !(allows(output, inOrder[output]) && allows(output, actual(output))))
        racy.push_back(output);
    if (racy.empty())
      continue;
    Setting other;
    Bits otherValue = inOrder[racy[0]];
    if (allows(racy[0], actual(racy[0]))) {
      std::swap(bad, other);
      otherValue = actual(racy[0]);
      runEmitted(bad);
    }
    erase_if(racy, [&](size_t output) { return allows(output, actual(output)); });
    Counterexample counterexample = start(Counterexample::Kind::Race, racy);
    counterexample.otherValue = otherValue;
    const Variable &race = blame(racy[0], bad, other);
    counterexample.cause = race.label;
    counterexample.rule = race.rule;
    return counterexample;
  }
  return std::nullopt;
}

std::optional<Counterexample> Comparison::findDisagreement() const {
  // Each lane may treat a signalling NaN in its own way.
  for (auto [input, value] : zip(launch.inputs(), inputValues))
    if (input.type.isFloat() && isSignallingNaN(input.type.format, value))
      return std::nullopt;
  std::vector<size_t> wrong;
  for (auto [output, leader] : enumerate(leaders))
    if (output != leader && !isOpen(output) && !isOpen(leader) &&
        !source.setOfRoot(output).isOnlyNaN() && !source.setOfRoot(output).openBits &&
        !isSameValue(outputs[output].type(), actual(output), actual(leader)))
      wrong.push_back(output);
  if (wrong.empty())
    return std::nullopt;
  Counterexample counterexample = start(Counterexample::Kind::LanesDisagree, wrong);
  for (auto [output, index] : zip(counterexample.outputs, wrong))
    output.expected = Allowed::exactly(actual(leaders[index]));
  counterexample.cause = outputs[leaders[wrong[0]]].place.name();
  return counterexample;
}

void Comparison::blameUndefined(Counterexample &counterexample, const Setting &setting) {
  size_t output = counterexample.firstIndex;
  const WrongOutput &wrong = counterexample.outputs[0];
  for (unsigned undefined : {1, 2, 0}) {
    Setting other{.undefined = undefined};
    runEmitted(other);
    if (isSameValue(wrong.place.type, actual(output), wrong.actual))
      continue;
    counterexample.otherValue = actual(output);
    const Variable &culprit = blame(output, setting, other);
    counterexample.cause = culprit.label;
    counterexample.isLeftOpen = culprit.kind == VariableKind::Unspecified;
    if (!counterexample.isLeftOpen)
      counterexample.kind = Counterexample::Kind::UsesUndefined;
    return;
  }
}

std::optional<Counterexample> Comparison::test(const Launch::InputValues &values,
                                               unsigned variants) {
  inputValues.clear();
  variableValues.resize(launch.terms.variables().size());
  for (auto [ordinal, input] : enumerate(launch.inputs())) {
    if (input.term.isConstant())
      inputValues.push_back(input.term.value());
    else
      inputValues.push_back(variableValues[input.term.attributes().number] =
                                values(input, ordinal) & lowBits(input.type.width));
  }
  auto runSource = [&](Accuracy accuracy) {
    source.runOnSets(
        [&](Term variable) {
          return variable.contains(VariableKind::Input)
                     ? Allowed::exactly(variableValues[variable.attributes().number])
                     : Allowed::anything(variable.width());
        },
        accuracy);
  };
  runSource(Accuracy::Stated);
  std::optional<Counterexample> found = compare(variants);
  if (!found || none_of(outputs, [](const Output &output) {
        return output.expected.bits.containsExpansions();
      }))
    return found;
  runSource(Accuracy::Open);
  found = compare(variants);
  isNearlyRight |= !found;
  return found;
}

void Comparison::requireAcceptedExpansions() const {
  if (isNearlyRight)
    undecided("a result is close to the source's, but not what an accepted expansion of its "
              "division or elementary function gives");
}

std::optional<Counterexample> Comparison::compare(unsigned variants) {
  compared = !isSourceUndefined() &&
             (outputs.empty() || !all_of(seq(outputs.size()), [&](size_t i) { return isOpen(i); }));
  if (isSourceUndefined())
    return std::nullopt;

  if (mayRace())
    if (std::optional<Counterexample> race = findRace(variants))
      return race;
  for (unsigned undefined = 0; undefined < (usesUndefined ? variants : 1); ++undefined) {
    Setting setting{.undefined = undefined};
    runEmitted(setting);
    if (std::vector<size_t> wrong = wrongOutputs(); !wrong.empty()) {
      Counterexample counterexample = start(Counterexample::Kind::WrongValue, wrong);
      if (usesUndefined && counterexample.kind == Counterexample::Kind::WrongValue)
        blameUndefined(counterexample, setting);
      return counterexample;
    }
    if (std::optional<Counterexample> disagreement = findDisagreement())
      return disagreement;
  }
  return std::nullopt;
}

} // namespace lanecheck
