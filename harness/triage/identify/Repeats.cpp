#include "harness/triage/identify/Repeats.h"

#include "generators/Generator.h"
#include "harness/triage/identify/Message.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

static std::set<std::string> featuresOf(const Failure &failure, const gen::Recipe &recipe) {
  std::set<std::string> features = featuresOf(failure.result.subject);
  for (const std::string &feature : gen::featuresOf(recipe))
    features.insert(feature);
  for (const gen::Reduction &reduction : recipe.reductions)
    features.insert(nameOf(reduction.op).str());
  return features;
}

static std::string formOf(const Result &result, const gen::Recipe &recipe, bool withChip) {
  std::string form = nameOf(kindOfSymptom(result.symptom)).str();
  for (const gen::Reduction &reduction : recipe.reductions)
    form = join_items(' ', form, nameOf(reduction.kind), gen::classOf(reduction.type));
  return withChip ? form + " " + result.subject.configuration.target.name() : form;
}

std::optional<Filing> Repeats::explain(Checker &checker, const Failure &failure) const {
  if (byMessage && outlineOf(failure.result) == byMessage->first)
    return byMessage->second;
  if (!failure.recipe)
    return std::nullopt;
  std::set<std::string> features = featuresOf(failure, *failure.recipe);
  for (const Pattern &pattern : patterns) {
    if (!std::ranges::includes(features, pattern.features))
      continue;
    Response response = tryCure(checker, failure, pattern.cure);
    if (response == Response::Cured ||
        (response == Response::Unclear &&
         pattern.forms.contains(formOf(failure.result, *failure.recipe, pattern.dependsOnChip))))
      return pattern.filing;
  }
  return std::nullopt;
}

void Repeats::learn(const Failure &failure, const Failure &shrunk, const Filing &filing,
                    const Cure &cure) {
  // The machine verifier may still tell two failures of the back end apart.
  if (namesItsCause(shrunk.result) && !shrunk.blame.isBackEnd() && cure.isEmpty())
    byMessage = {outlineOf(shrunk.result), filing};
  // A recipe does not say what its expression computes.
  if (!failure.recipe || !shrunk.recipe || shrunk.recipe->hasExpression())
    return;
  std::set<std::string> features = featuresOf(shrunk, *shrunk.recipe);
  auto pattern = find_if(patterns, [&](const Pattern &other) {
    return other.filing.id == filing.id && other.features == features;
  });
  if (pattern == patterns.end())
    pattern = patterns.insert(pattern, {filing, cure, features, shrunk.blame.isBackEnd()});
  pattern->forms.insert(formOf(failure.result, *failure.recipe, pattern->dependsOnChip));
  pattern->forms.insert(formOf(shrunk.result, *shrunk.recipe, pattern->dependsOnChip));
}

} // namespace lanecheck
