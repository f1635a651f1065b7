#include "oracles/explain/ValueTrail.h"

#include "oracles/explain/Departure.h"
#include "oracles/explain/Experiment.h"
#include "oracles/judge/InputText.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;

namespace lanecheck {

/// A term does not say whether it is a float, so its bits come first.
static std::string describe(Bits value, unsigned width, ScalarType ofOutput) {
  if (width != ofOutput.width || !ofOutput.isFloat())
    return formatValue(ScalarType::integer(width), value);
  std::string bits = "0x" + utohexstr(static_cast<uint64_t>(value));
  std::string number = formatValue(ofOutput, value);
  return StringRef(number).starts_with("0x") ? bits + " (nan)" : bits + " (" + number + ")";
}

static std::optional<ValueTrail> follow(const Trace &trace, const Judgement &finding,
                                        StringRef name) {
  FailingRun failing = failingRunOf(trace, finding);
  auto output = find_if(trace.outputs, [&](const Output &candidate) {
    return name.empty() ? failing.isWrong[&candidate - trace.outputs.data()]
                        : candidate.place.name() == name;
  });
  if (output == trace.outputs.end())
    return std::nullopt;
  Experiment run(trace, output->actual(), failing.schedule);
  run.runOn(failing.values);
  ValueTrail trail = {output->place.name(), formatValue(output->type(), run.valueOfRoot(0)),
                      output->place.lane};

  // An instruction's results are those of its terms that a later one uses.
  DenseSet<Term> results = {output->actual()};
  for (Term term : run.terms())
    for (Term operand : term.operands())
      if (!operand.isConstant() && trace.momentOf(operand) != trace.momentOf(term))
        results.insert(operand);
  std::map<unsigned, std::vector<std::string>> byMoment;
  for (Term term : run.terms())
    if (unsigned moment = trace.momentOf(term); moment && results.contains(term))
      byMoment[moment].push_back(describe(run.valueOf(term), term.width(), output->type()));
  for (const auto &[moment, values] : byMoment) {
    // IR takes a step for each element of a vector.
    if (trail.steps.empty() || trail.steps.back().line != trace.lineAt(moment))
      trail.steps.push_back({trace.lineAt(moment)});
    append_range(trail.steps.back().values, values);
  }
  return trail;
}

std::optional<ValueTrail> valueTrailOf(const Trial &trial, const Executable &code,
                                       const Judgement &finding, StringRef output) {
  try {
    return follow(Trace(trial, code), finding, output);
  } catch (const Stop &) {
    return std::nullopt;
  } catch (const TermError &) {
    return std::nullopt;
  }
}

} // namespace lanecheck
