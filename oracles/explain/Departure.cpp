#include "oracles/explain/Departure.h"

#include "oracles/explain/Experiment.h"
#include "oracles/judge/Comparison.h"
#include "oracles/judge/GuidedSearch.h"
#include "oracles/judge/InputText.h"
#include "oracles/terms/Apply.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace lanecheck {

/// The most terms that one search evaluates, over all its inputs.
static constexpr size_t maxEvaluations = 50'000'000;

FailingRun failingRunOf(const Trace &trace, const Judgement &judgement) {
  FailingRun run{.isWrong = std::vector<bool>(trace.outputs.size())};
  if (!isFinding(judgement.verdict))
    return run;
  Expected<Launch::InputValues> failing = parseInput(judgement.input);
  if (!failing)
    undecided(toString(failing.takeError()));
  for (auto [index, input] : enumerate(trace.launch.inputs()))
    run.values.push_back((*failing)(input, index) & lowBits(input.type.width));
  if (trace.outputs.empty())
    return run;

  std::vector<Term> wanted = expectedTerms(trace.outputs), got = actualTerms(trace.outputs);
  for (const Output &output : trace.outputs)
    wanted.push_back(output.expected.poison);
  Experiment expected(trace, wanted, {}), actual(trace, got, {});
  expected.allowOn(run.values);

  std::vector<Term> exceptions = {Term()};
  append_range(exceptions, variablesIn(trace.terms, got, VariableKind::Schedule));
  size_t affordable = maxEvaluations / 2 / (actual.terms().size() + got.size());
  for (Term exception : ArrayRef(exceptions).take_front(affordable + 1))
    for (bool usual : {false, true}) {
      actual.schedule = run.schedule = {usual, exception};
      actual.runOn(run.values);
      for (auto [index, output] : enumerate(trace.outputs))
        run.isWrong[index] =
            !expected.setOfRoot(got.size() + index).contains(1) &&
            !isAllowed(output.type(), expected.setOfRoot(index), actual.valueOfRoot(index));
      if (is_contained(run.isWrong, true))
        return run;
    }
  return run;
}

std::vector<Bits> Departure::identities() const {
  Launch::InputValues identity = identityInputs(reduction.op);
  std::vector<Bits> values;
  for (auto [index, input] : enumerate(trace.launch.inputs()))
    values.push_back(identity(input, index));
  return values;
}

/// A value whose multiples and powers are exact, and all different for a long way.
Bits Departure::probe() const {
  return reduction.type.isFloat() ? fromDouble(reduction.type.format, 2) : 3;
}

/// How many steps with the probe lead from one value to the other.
std::optional<unsigned> Departure::timesTaken(Bits without, Bits with) const {
  ScalarType type = reduction.type;
  without &= lowBits(type.width);
  for (unsigned times = 0; times <= BlockSize::maxThreads; ++times) {
    if (without == (with & lowBits(type.width)))
      return times;
    without = type.isFloat() ? applyFloat(reduction.op, type.format, without, probe())
                             : applyInteger(reduction.op, type.width, without, probe());
  }
  return std::nullopt;
}

std::vector<std::vector<Count>> Departure::count(ArrayRef<const Output *> outputs) {
  std::vector<std::vector<Count>> counts(outputs.size());
  for (auto [output, found] : zip(outputs, counts)) {
    const Elements &wanted = source.of(output->expected.bits).elements;
    const Elements &held = emitted.of(output->actual()).elements;
    Elements odd;
    std::ranges::set_symmetric_difference(wanted, held, std::back_inserter(odd));
    for (unsigned element : odd) {
      bool isWanted = binary_search(wanted, element);
      found.push_back({element, isWanted, !isWanted});
    }
  }
  if (reduction.counts() && takesFloats(reduction.op) == reduction.type.isFloat())
    measure(outputs, counts);
  for (auto [output, found] : zip(outputs, counts)) {
    if (output->expected.poison.isTrue() ||
        output->expected.bits.contains(VariableKind::Unspecified))
      found.clear();
    sort(found, [](Count a, Count b) { return a.element < b.element; });
  }
  return counts;
}

/// Adds the elements that both sides hold, but not equally often.
void Departure::measure(ArrayRef<const Output *> outputs, std::vector<std::vector<Count>> &counts) {
  std::vector<Term> roots;
  std::vector<const Elements *> wanted, held;
  std::set<unsigned> elements;
  for (const Output *output : outputs) {
    append_range(roots, std::array{output->expected.bits, output->actual()});
    wanted.push_back(&source.of(output->expected.bits).elements);
    held.push_back(&emitted.of(output->actual()).elements);
    if (held.size() == 1 || held.back() != held[held.size() - 2])
      elements.insert(held.back()->begin(), held.back()->end());
  }
  Experiment without(trace, roots, emitted.schedule), with = without;
  skippedMeasuring = elements.size() * (with.terms().size() + roots.size()) > maxEvaluations;
  if (skippedMeasuring)
    return;
  std::vector<Bits> values = identities();
  without.runOn(values);
  for (unsigned element : elements) {
    if (trace.launch.inputs()[element].type != reduction.type)
      continue;
    Bits identity = std::exchange(values[element], probe());
    with.runOn(values);
    values[element] = identity;
    auto timesIn = [&](size_t root) {
      return timesTaken(without.valueOfRoot(root), with.valueOfRoot(root));
    };
    for (auto [index, output] : enumerate(outputs)) {
      if (with.valueOfRoot(2 * index) == with.valueOfRoot(2 * index + 1) ||
          output->type() != reduction.type || !binary_search(*wanted[index], element) ||
          !binary_search(*held[index], element))
        continue;
      std::optional<unsigned> expected = timesIn(2 * index), actual = timesIn(2 * index + 1);
      if (expected && actual && expected != actual)
        counts[index].push_back({element, *expected, *actual});
    }
  }
}

std::optional<Departure::Blame> Departure::blameVariable(const Output &output,
                                                         VariableKind kind) const {
  for (Term term : variablesIn(trace.terms, output.actual(), kind))
    if (unsigned line = trace.lineAt(trace.momentOf(term)))
      return Blame{line, (kind == VariableKind::Schedule ? "it is in the first race that reaches "
                                                         : "it gives the first undefined value "
                                                           "that reaches ") +
                             output.place.name() + ": " + trace.terms.variableOf(term).label.str()};
  return std::nullopt;
}

/// The first instruction whose result holds an element more often than the output should.
std::optional<Departure::Blame> Departure::blameExcess(const Output &output,
                                                       ArrayRef<Count> counts) {
  std::vector<const Partial *> cone = coneOf(&emitted.of(output.actual()));
  Experiment without(trace, output.actual(), emitted.schedule), with = without;
  DenseSet<Term> inOutput(from_range, with.terms());
  std::vector<Bits> values = identities();
  without.runOn(values);

  std::optional<Blame> first;
  unsigned firstMoment = UINT_MAX;
  for (Count count : counts) {
    if (count.actual <= count.expected)
      continue;
    std::string name = trace.launch.inputs()[count.element].name();
    auto note = [&](unsigned moment, const Twine &why) {
      if (moment && moment < firstMoment) {
        firstMoment = moment;
        first = {trace.lineAt(moment), why.str()};
      }
    };
    if (count.expected == 0) {
      for (const Partial *partial : cone)
        if (binary_search(partial->elements, count.element))
          note(partial->moment,
               "it takes in " + name + ", which does not belong in " + output.place.name());
      continue;
    }
    Bits identity = std::exchange(values[count.element], probe());
    with.runOn(values);
    values[count.element] = identity;
    for (const Partial *partial : cone)
      for (Term term : partial->carriers) {
        if (!inOutput.contains(term) || trace.momentOf(term) >= firstMoment)
          continue;
        unsigned times = timesTaken(without.valueOf(term), with.valueOf(term)).value_or(0);
        if (times > count.expected && times <= count.actual)
          note(trace.momentOf(term), "its result holds " + name + " " + Twine(times) + " times");
      }
  }
  return first;
}

/// No instruction makes a loss. Nearest to it is a step whose result is dropped, else the last
/// step.
Departure::Blame Departure::blameLoss(const Output &output, Count lost,
                                      const ExecutedCode &executed) {
  const Partial &result = emitted.of(output.actual());
  std::string name = output.place.name();
  std::set<unsigned> lines;
  for (const Partial *partial : coneOf(&result))
    if (partial->moment)
      lines.insert(trace.lineAt(partial->moment));
  if (lines.empty())
    return {0, "no instruction combines anything for " + name};

  StringSet<> mnemonics;
  for (const ExecutedCode::Instruction &instruction : executed.instructions())
    if (lines.contains(instruction.line))
      mnemonics.insert(instruction.mnemonic);
  std::string ending =
      (lost.actual ? " is short of " : " lacks ") + trace.launch.inputs()[lost.element].name();
  for (const ExecutedCode::Instruction *later : executed.dependentsOf(*lines.begin()))
    if (mnemonics.contains(later->mnemonic) && !lines.contains(later->line))
      return {later->line, ("it is the first combining instruction that adds nothing to " +
                            Twine(name) + ", which" + ending)
                               .str()};
  return {trace.lineAt(result.moment), "it is the last step for " + name + ", which then" + ending};
}

/// A value that is only moved makes no term, so only a sole exchange can be blamed for it.
static Departure::Blame blameMove(const Output &output, const ExecutedCode &executed) {
  SmallVector<unsigned> exchanges;
  for (const ExecutedCode::Instruction &instruction : executed.instructions())
    if (instruction.role == ExecutedCode::Role::Exchange)
      exchanges.push_back(instruction.line);
  std::string why = output.place.name() + " is a copy of the wrong input";
  if (exchanges.size() != 1)
    return {0, why + ", and moves are not followed"};
  return {exchanges.front(), why + ", and this is the only exchange between lanes"};
}

/// A partial result should be what the source gives if all other elements are at the identity. This
/// goes down from the output, through wrong ones only, to the earliest.
std::optional<Departure::Blame> Departure::blameValue(const Output &output, ArrayRef<Bits> values,
                                                      const ExecutedCode &executed) {
  ScalarType type = output.type();
  if (reduction.op == Op::Constant || takesFloats(reduction.op) != type.isFloat())
    return std::nullopt;
  Experiment expected(trace, output.expected.bits, emitted.schedule);
  Experiment actual(trace, output.actual(), emitted.schedule);
  DenseSet<Term> inOutput(from_range, actual.terms());
  actual.runOn(values);
  auto allowedFor = [&](const Elements &elements, ArrayRef<Bits> chosen) {
    std::vector<Bits> restricted = identities();
    for (unsigned element : elements)
      restricted[element] = chosen[element];
    expected.allowOn(restricted);
    return expected.setOfRoot(0);
  };

  // That holds only if the source does nothing but reduce, so that one element gives itself.
  const Partial &result = emitted.of(output.actual());
  std::vector<Bits> probes(values.size(), probe());
  if (none_of(result.elements, [&](unsigned element) {
        return trace.launch.inputs()[element].type == type &&
               allowedFor({element}, probes).contains(probe());
      }))
    return std::nullopt;

  // Glue passes through other values on its way, so only a partial result's last term counts.
  struct Fault {
    unsigned moment;
    Bits value;
    Allowed allowed;
  };
  auto faultOf = [&](const Partial *partial) -> std::optional<Fault> {
    Term last;
    for (Term term : partial->carriers)
      if (inOutput.contains(term) && trace.momentOf(term) && (!last || last < term))
        last = term;
    // A return or a store that cuts a field out of a register makes terms, but computes nothing.
    unsigned moment = last ? trace.momentOf(last) : 0;
    if (!executed.writesRegister(trace.lineAt(moment)))
      moment = partial->moment;
    if (!last || !moment)
      return std::nullopt;
    Fault fault{moment, actual.valueOf(last) & lowBits(type.width),
                allowedFor(partial->elements, values)};
    return isAllowed(type, fault.allowed, fault.value) ? std::nullopt : std::optional(fault);
  };
  std::optional<Fault> first = faultOf(&result);
  if (!first)
    return std::nullopt;
  SmallVector<const Partial *> wrong = {&result};
  DenseSet<const Partial *> seen;
  size_t affordable = maxEvaluations / (values.size() + expected.terms().size());
  while (!wrong.empty() && seen.size() < affordable)
    for (const Partial *operand : wrong.pop_back_val()->operands)
      if (std::optional<Fault> fault =
              seen.insert(operand).second ? faultOf(operand) : std::nullopt) {
        wrong.push_back(operand);
        if (fault->moment < first->moment)
          first = fault;
      }
  return Blame{trace.lineAt(first->moment),
               "on the failing input its step gives " + formatValue(type, first->value) +
                   ", where the source's result for the same elements is " +
                   formatAllowed(type, first->allowed)};
}

Departure::Blame Departure::blame(const Output &output, ArrayRef<Count> counts,
                                  ArrayRef<Bits> values, const Judgement &judgement,
                                  const ExecutedCode &executed) {
  std::optional<Blame> found;
  if (judgement.verdict == Verdict::Race)
    found = blameVariable(output, VariableKind::Schedule);
  if (!found && judgement.symptom == Symptom::UndefinedValueUsed)
    found = blameVariable(output, VariableKind::Undefined);
  if (!found && output.actual().op() == Op::Variable &&
      any_of(counts, [](Count count) { return count.expected == 0; }))
    found = blameMove(output, executed);
  if (!found)
    found = blameExcess(output, counts);
  const Count *lost = find_if(counts, [](Count count) { return count.actual < count.expected; });
  if (!found && lost != counts.end())
    found = blameLoss(output, *lost, executed);
  if (!found)
    found = blameValue(output, values, executed);
  if (found)
    return *found;
  return {0, output.actual().isConstant()
                 ? output.place.name() + " is the constant " +
                       formatValue(output.type(), output.actual().value()) + " on every input"
                 : "the partial results of " + output.place.name() +
                       " cannot be matched with the source's"};
}

} // namespace lanecheck
