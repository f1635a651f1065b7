#include "harness/triage/identify/Repeats.h"

#include "generators/Generator.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

/// A fault that has shown with this many kinds, or types, is taken not to depend on them.
static constexpr size_t enoughToGeneralise = 4;

template <typename T>
static bool covers(const std::set<T> &seen, const T &value) {
  return seen.size() >= enoughToGeneralise || seen.contains(value);
}

static std::string symptomOf(const Result &result) {
  return join_items(' ', nameOf(result.verdict), nameOf(result.symptom), signatureOf(result));
}

static std::string targetOf(const Result &result, bool withChip) {
  Target target = result.subject.configuration.target;
  return withChip ? target.name() : target.isAmd() ? "amd" : "nvidia";
}

std::optional<std::string> Repeats::explain(const gen::Recipe &recipe, const Result &result) const {
  std::vector<std::string> features = featuresOf(recipe, result.subject.configuration);
  std::string symptom = symptomOf(result);
  for (const Pattern &pattern : patterns) {
    if (!std::ranges::includes(features, pattern.features) || !pattern.symptoms.contains(symptom) ||
        !pattern.targets.contains(targetOf(result, pattern.dependsOnChip)))
      continue;
    for (const gen::Reduction &reduction : recipe.reductions)
      if (reduction.op == pattern.op && covers(pattern.kinds, reduction.kind) &&
          covers(pattern.types, gen::classOf(reduction.type)))
        return pattern.id;
  }
  return std::nullopt;
}

void Repeats::learn(const gen::Recipe &recipe, const Result &result, const Failure &shrunk,
                    StringRef id) {
  // Of several reductions, it is not known which one failed.
  if (recipe.reductions.size() > 1 || shrunk.recipe->reductions.size() > 1)
    return;
  gen::Op op = recipe.reductions.front().op;
  std::vector<std::string> features =
      featuresOf(*shrunk.recipe, shrunk.result.subject.configuration);
  auto pattern = find_if(patterns, [&](const Pattern &other) {
    return other.id == id && other.op == op && other.features == features;
  });
  if (pattern == patterns.end())
    pattern = patterns.insert(pattern, {id.str(), op, features, shrunk.blame.isBackEnd()});

  auto note = [&](const gen::Reduction &reduction, const Result &failed) {
    pattern->symptoms.insert(symptomOf(failed));
    pattern->targets.insert(targetOf(failed, pattern->dependsOnChip));
    pattern->kinds.insert(reduction.kind);
    pattern->types.insert(gen::classOf(reduction.type));
  };
  note(recipe.reductions.front(), result);
  note(shrunk.recipe->reductions.front(), shrunk.result);
}

} // namespace lanecheck
