#include "oracles/judge/refinement/Refinement.h"

#include "oracles/judge/refinement/Premises.h"
#include "oracles/simt/LatitudeNotes.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

static void dropSameValues(const Launch &launch, std::vector<Output> &outputs) {
  auto isSame = [&](const Output &output) {
    Term wanted = output.expected.bits;
    // Another launch has compared the values that poison has no part in.
    return wanted == output.actual() ||
           (launch.environment.hasPoisonInputs && !wanted.contains(VariableKind::Unspecified) &&
            !output.actual().contains(VariableKind::Unspecified));
  };
  // Outputs that share a choice must make it together.
  bool areChoicesSame = all_of(outputs, [&](const Output &output) {
    return isSame(output) || !output.expected.bits.containsChoice();
  });
  erase_if(outputs, [&](const Output &output) {
    return isSame(output) && (areChoicesSame || !output.expected.bits.containsChoice());
  });
}

void addObligationsOfIr(const Run &source, const Run &emitted, std::vector<Output> &outputs) {
  Term never = Term::boolean(false);
  Premises premises(source.terms, source.undefinedIf);
  std::vector<Output> obligations;
  auto demandFalse = [&](Output output, Term condition, Output::Aspect aspect) {
    output.place.term = premises.unexplained(condition, output.expected.poison);
    output.place.type = ScalarType::integer(1);
    output.expected.bits = never;
    output.aspect = aspect;
    if (!output.actual().isFalse())
      obligations.push_back(output);
  };
  demandFalse({.place = {.owner = "the code"}}, emitted.undefinedIf,
              Output::Aspect::UndefinedBehaviour);
  for (const Output &output : outputs)
    demandFalse(output, output.actualPoison, Output::Aspect::Poison);
  dropSameValues(source.launch, outputs);
  outputs.insert(outputs.begin(), obligations.begin(), obligations.end());
}

std::string obstacleInIr(const Run &emitted) {
  if (emitted.notes.contains(algebraNote))
    return "in the lowered IR, " + std::string(algebraNote);
  if (emitted.notes.contains(undefNote))
    return "the lowered IR computes with undef, which may differ from use to use";
  return "";
}

} // namespace lanecheck
