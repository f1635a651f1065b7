#include "harness/triage/Repeats.h"

#include "generators/Generator.h"

using namespace llvm;

namespace lanecheck {

static std::vector<std::string> factsOf(const gen::Reduction &reduction, const Result &result,
                                        bool withChip) {
  Target target = result.subject.configuration.target;
  return {"verdict " + nameOf(result.verdict).str(),
          "symptom " + result.symptom + signatureOf(result), "kind " + nameOf(reduction.kind).str(),
          "type " + gen::classOf(reduction.type),
          "target " + (withChip         ? target.name()
                       : target.isAmd() ? "amd"
                                        : "nvidia")};
}

std::optional<std::string> Repeats::explain(const gen::Recipe &recipe, const Result &result) const {
  std::vector<std::string> features = featuresOf(recipe, result.subject.configuration);
  for (const Pattern &pattern : patterns)
    for (const gen::Reduction &reduction : recipe.reductions)
      if (reduction.op == pattern.op && std::ranges::includes(features, pattern.features) &&
          all_of(factsOf(reduction, result, pattern.dependsOnChip),
                 [&](const std::string &fact) { return pattern.seen.contains(fact); }))
        return pattern.id;
  return std::nullopt;
}

void Repeats::learn(const gen::Recipe &recipe, const Result &result, const Failure &shrunk,
                    StringRef id) {
  // Of several reductions, it is not known which one failed.
  if (recipe.reductions.size() > 1)
    return;
  const gen::Reduction &reduction = recipe.reductions.front();
  std::vector<std::string> features =
      featuresOf(*shrunk.recipe, shrunk.result.subject.configuration);
  auto pattern = find_if(patterns, [&](const Pattern &other) {
    return other.id == id && other.op == reduction.op && other.features == features;
  });
  if (pattern == patterns.end())
    pattern =
        patterns.insert(pattern, {id.str(), reduction.op, features, shrunk.blame.isBackEnd()});
  for (std::string &fact : factsOf(reduction, result, pattern->dependsOnChip))
    pattern->seen.insert(std::move(fact));
}

} // namespace lanecheck
