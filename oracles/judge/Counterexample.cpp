#include "oracles/judge/Counterexample.h"

#include "oracles/judge/InputText.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

void Counterexample::ownNames() {
  names = std::make_shared<StringSet<>>();
  for (InputValue &entry : inputs)
    entry.input.owner = names->insert(entry.input.owner).first->getKey();
  for (WrongOutput &output : outputs)
    output.place.owner = names->insert(output.place.owner).first->getKey();
}

Counterexample faultOn(const Launch &launch, std::string cause, std::optional<Lapse> lapse,
                       std::string rule) {
  Counterexample found{.kind = Counterexample::Kind::Fault,
                       .cause = std::move(cause),
                       .lapse = lapse,
                       .rule = std::move(rule)};
  for (const Input &input : launch.inputs())
    found.inputs.push_back({input, input.term.value()});
  found.ownNames();
  return found;
}

static Symptom symptomOf(Lapse lapse) {
  return static_cast<Symptom>(static_cast<unsigned>(Symptom::WaitStateMissing) +
                              static_cast<unsigned>(lapse));
}

InputMismatch compareInputs(const TermPool &terms, const Output &output) {
  std::vector<Term> wanted = variablesIn(terms, output.expected.bits, VariableKind::Input);
  std::vector<Term> used = variablesIn(terms, output.actual(), VariableKind::Input);
  InputMismatch mismatch;
  std::ranges::set_difference(wanted, used, std::back_inserter(mismatch.missing), std::less());
  std::ranges::set_difference(used, wanted, std::back_inserter(mismatch.foreign), std::less());
  return mismatch;
}

bool confusesZeros(ArrayRef<WrongOutput> outputs) {
  return !outputs.empty() && all_of(outputs, [](const WrongOutput &wrong) {
    Format format = wrong.place.type.format;
    return format != Format::None && !magnitudeOf(format, wrong.actual) &&
           wrong.expected.contains(wrong.actual ^ signBit(format));
  });
}

static Symptom symptomOfValue(ArrayRef<WrongOutput> outputs, const InputMismatch &mismatch) {
  const WrongOutput &wrong = outputs.front();
  if (!wrong.thread)
    return Symptom::StrayStore;
  if (!mismatch.missing.empty())
    return Symptom::ElementsMissing;
  if (!mismatch.foreign.empty())
    return Symptom::ForeignElements;
  Format format = wrong.place.type.format;
  if (format == Format::None)
    return Symptom::WrongValue;
  if (isNaN(format, wrong.actual) || wrong.expected.isOnlyNaN())
    return Symptom::NaNMishandled;
  return confusesZeros(outputs) ? Symptom::WrongSignOfZero : Symptom::WrongValue;
}

static std::string expectedAndActual(const WrongOutput &wrong) {
  return "expected " + formatAllowed(wrong.place.type, wrong.expected) + ", got " +
         formatValue(wrong.place.type, wrong.actual);
}

static std::string lanesOf(ArrayRef<WrongOutput> outputs) {
  SmallVector<unsigned> threads;
  for (const WrongOutput &output : outputs)
    if (output.thread)
      threads.push_back(*output.thread);
  sort(threads);
  threads.erase(unique(threads), threads.end());
  return threads.empty() ? "no lane"
                         : (threads.size() == 1 ? "lane " : "lanes ") + formatRanges(threads);
}

/// One line for each group of outputs that are wrong in the same way.
static void listWrongOutputs(ArrayRef<WrongOutput> outputs, std::vector<std::string> &lines) {
  constexpr unsigned maxGroups = 6;
  for (unsigned group = 0; !outputs.empty() && group < maxGroups; ++group) {
    std::string values = expectedAndActual(outputs.front());
    ArrayRef<WrongOutput> alike = outputs.take_while([&](const WrongOutput &output) {
      return output.place.owner == outputs.front().place.owner &&
             expectedAndActual(output) == values;
    });
    std::string places = alike.front().place.name();
    if (alike.size() > 1)
      places += " to " + alike.back().place.name();
    lines.push_back((Twine(lanesOf(alike)) + " (" + places + "): " + values).str());
    outputs = outputs.drop_front(alike.size());
  }
  if (!outputs.empty())
    lines.push_back("and " + std::to_string(outputs.size()) + " more wrong outputs");
}

static Judgement describeFailure(const Counterexample &counterexample,
                                 const InputMismatch &mismatch) {
  using enum Counterexample::Kind;
  Judgement judgement{.verdict = counterexample.kind == Race ? Verdict::Race : Verdict::WrongCode,
                      .input = formatInput(counterexample.inputs)};
  if (counterexample.kind == Fault) {
    judgement.reason = counterexample.cause;
    judgement.doesNotEnd = counterexample.doesNotEnd;
    judgement.symptom = counterexample.lapse ? symptomOf(*counterexample.lapse) : Symptom::Fault;
    if (counterexample.isLeftOpen) {
      judgement.symptom = Symptom::UndefinedBehaviour;
      judgement.reason = "the lowered IR has undefined behaviour, and the source has none" +
                         (counterexample.cause.empty() ? "" : ": " + counterexample.cause);
    }
    if (counterexample.lapse)
      judgement.verdict = Verdict::Race;
    if (counterexample.lapse || !counterexample.rule.empty())
      judgement.rule = counterexample.rule;
    return judgement;
  }

  const WrongOutput &first = counterexample.outputs.front();
  std::string name = first.place.name();
  std::string bothValues = name + " is " + formatValue(first.place.type, first.actual) + " or " +
                           formatValue(first.place.type, counterexample.otherValue);
  switch (counterexample.kind) {
  case Race:
    judgement.reason = bothValues + ", as scheduling decides";
    judgement.symptom = Symptom::Race;
    if (!counterexample.rule.empty())
      judgement.rule = counterexample.rule;
    judgement.details.push_back(counterexample.cause);
    break;
  case UsesUndefined:
    judgement.reason = bothValues + ", as an undefined value decides";
    judgement.symptom = Symptom::UndefinedValueUsed;
    judgement.details.push_back("undefined: " + counterexample.cause);
    break;
  case Poison:
    judgement.reason = name + " is poison, and is not in the source" + counterexample.cause;
    judgement.symptom = Symptom::MorePoison;
    break;
  case LanesDisagree:
    judgement.reason = "lanes that must agree do not: " + name + " " + expectedAndActual(first) +
                       ", as " + counterexample.cause + " has";
    judgement.symptom = Symptom::LanesDisagree;
    break;
  default:
    judgement.reason = name + ": " + expectedAndActual(first) + " (" +
                       std::to_string(counterexample.outputs.size()) + " of " +
                       std::to_string(counterexample.outputCount) + " outputs wrong)";
    judgement.symptom = symptomOfValue(counterexample.outputs, mismatch);
    judgement.confusesZeros = confusesZeros(counterexample.outputs);
  }
  if (counterexample.kind == WrongValue && counterexample.isLeftOpen)
    judgement.details.push_back("the lowered IR leaves open: " + counterexample.cause);
  if (counterexample.kind != Poison)
    listWrongOutputs(counterexample.outputs, judgement.details);
  for (const WrongOutput &output : counterexample.outputs)
    if (!is_contained(judgement.wrongBuffers, output.place.owner))
      judgement.wrongBuffers.push_back(output.place.owner.str());
  return judgement;
}

Judgement describe(const Counterexample &counterexample, const InputMismatch &mismatch) {
  Judgement judgement = describeFailure(counterexample, mismatch);
  judgement.isLeftOpen = counterexample.isLeftOpen;
  if (counterexample.pinned.empty() || counterexample.lapse)
    return judgement;
  judgement.details.insert(judgement.details.begin(), counterexample.pinned);
  judgement.symptom =
      counterexample.dependsOnSchedule ? Symptom::Race : Symptom::UndefinedValueUsed;
  if (counterexample.dependsOnSchedule)
    judgement.verdict = Verdict::Race;
  return judgement;
}

} // namespace lanecheck
