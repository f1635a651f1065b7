#include "harness/triage/identify/Cure.h"

#include "generators/Generator.h"
#include "generators/Specimen.h"

#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanecheck {

Cure &Cure::operator+=(const Cure &other) {
  auto addNew = [](auto &values, const auto &more) {
    for (const auto &value : more)
      if (!is_contained(values, value))
        values.push_back(value);
  };
  addNew(flags, other.flags);
  addNew(withoutFeatures, other.withoutFeatures);
  addNew(withoutPasses, other.withoutPasses);
  addNew(rewrites, other.rewrites);
  target = target ? target : other.target;
  roundsBlock |= other.roundsBlock;
  return *this;
}

Cure cureFrom(Verdict verdict, const Blame &blame) {
  if (!blame.feature.empty())
    return {.withoutFeatures = {blame.feature}};
  if (blame.isRightWithoutPass || (verdict < Verdict::Invalid && blame.isInLlvm() &&
                                   !blame.pass.empty() && blame.brokenRule.empty()))
    return {.withoutPasses = {blame.pass}};
  return {};
}

static std::string rewritten(StringRef text, const Cure::Rewrite &rewrite) {
  Regex pattern(rewrite.from, Regex::Newline);
  std::string result;
  for (SmallVector<StringRef> groups; pattern.match(text, &groups) && !groups[0].empty();) {
    size_t end = groups[0].end() - text.begin();
    result += pattern.sub(rewrite.to, text.take_front(end));
    text = text.drop_front(end);
  }
  return result.append(text);
}

/// A generated kernel is written anew for a larger block. A file's buffers may not hold one.
static void roundBlock(Failure &failure) {
  Case &subject = failure.result.subject;
  Target target = subject.configuration.target;
  unsigned threads = subject.block.threads();
  unsigned rounded =
      failure.recipe ? bit_ceil(std::max<unsigned>(threads, target.waveSize)) : bit_floor(threads);
  if (rounded == threads)
    return;
  subject.block = {rounded};
  if (!failure.recipe)
    return;
  gen::Specimen larger{subject.configuration, *failure.recipe};
  larger.recipe.block = subject.block;
  gen::repair(larger);
  subject.block = larger.recipe.block;
  failure.recipe = larger.recipe;
  failure.text = gen::render(larger.recipe, target);
}

/// Nothing if the cure changes nothing, or its rewrites do not suit this source.
static std::optional<Failure> checkCured(Checker &checker, const Failure &failure, const Cure &cure,
                                         const Tweaks &tweaks) {
  Failure cured = failure;
  Case &subject = cured.result.subject = onKnownInput(failure.result);
  subject.patience = failure.result.verdict == Verdict::Hang ? Patience::Least : Patience::Short;
  subject.tweaks = tweaks;
  subject.triesFewInputs = true;
  if (Target &target = subject.configuration.target; cure.target)
    target = {cure.target->chip,
              cure.target->chip->hasBothWaveSizes ? target.waveSize : cure.target->waveSize};
  if (cure.roundsBlock)
    roundBlock(cured);
  for (const Cure::Rewrite &rewrite : cure.rewrites)
    if (std::string text = rewritten(cured.text, rewrite); text != cured.text) {
      cured.text = std::move(text);
      cured.recipe.reset();
    }
  if (tweaks == Tweaks() && cured.text == failure.text &&
      optionsOf(subject) == optionsOf(failure.result.subject))
    return std::nullopt;
  if (errorToBool(checker.check(cured.text, cured.language, subject).moveInto(cured.result)))
    return std::nullopt;
  cured.result.subject.triesFewInputs = false;
  return cured;
}

static bool failsAsBefore(const Result &cured, const Result &before) {
  return isFinding(cured.verdict) && cured.stage == before.stage;
}

Response tryCure(Checker &checker, const Failure &failure, const Cure &cure) {
  Tweaks tweaks{.flags = cure.flags, .skippedPasses = cure.withoutPasses};
  for (const std::string &feature : cure.withoutFeatures)
    tweaks.features += (tweaks.features.empty() ? "-" : ",-") + feature;
  std::optional<Failure> cured = checkCured(checker, failure, cure, tweaks);
  if (!cured)
    return Response::Unclear;
  const Result &result = cured->result;
  // That launch is the last, and it fails for a reason of its own.
  bool passesAllElse =
      result.environment.cutsParameters && !failure.result.environment.cutsParameters;
  // Where the toolchain died, it is enough that it gives code.
  if (result.verdict <= Verdict::Tested || passesAllElse ||
      (failure.result.stage && !result.stage && result.verdict == Verdict::Undecided))
    return Response::Cured;
  return failsAsBefore(result, failure.result) ? Response::StillFails : Response::Unclear;
}

std::optional<Failure> remainderOf(Checker &checker, const Failure &failure, const Cure &cure) {
  std::optional<Failure> cured = checkCured(checker, failure, cure, {});
  return cured && failsAsBefore(cured->result, failure.result) ? cured : std::nullopt;
}

//===- JSON, in the spelling that llvm::json looks for --------------------===//

static json::Value toJSON(const Cure::Rewrite &rewrite) {
  return json::Object{{"from", rewrite.from}, {"to", rewrite.to}};
}

static bool fromJSON(const json::Value &value, Cure::Rewrite &rewrite, json::Path path) {
  json::ObjectMapper mapper(value, path);
  if (!mapper || !mapper.map("from", rewrite.from) || !mapper.map("to", rewrite.to))
    return false;
  bool isValid = Regex(rewrite.from).isValid();
  if (!isValid)
    path.field("from").report("expected a regular expression");
  return isValid;
}

json::Value toJSON(const Cure &cure) {
  json::Object object;
  auto addAll = [&](StringRef name, const auto &values) {
    if (!values.empty())
      object[name] = values;
  };
  addAll("flags", cure.flags);
  addAll("without_features", cure.withoutFeatures);
  addAll("without_passes", cure.withoutPasses);
  addAll("rewrites", cure.rewrites);
  if (cure.target)
    object["target"] = cure.target->name();
  if (cure.roundsBlock)
    object["round_block"] = true;
  return object;
}

bool fromJSON(const json::Value &value, Cure &cure, json::Path path) {
  json::ObjectMapper mapper(value, path);
  std::optional<std::string> target;
  if (!(mapper && mapper.mapOptional("flags", cure.flags) &&
        mapper.mapOptional("without_features", cure.withoutFeatures) &&
        mapper.mapOptional("without_passes", cure.withoutPasses) &&
        mapper.mapOptional("rewrites", cure.rewrites) && mapper.map("target", target) &&
        mapper.mapOptional("round_block", cure.roundsBlock)))
    return false;
  cure.target = target ? expectedToOptional(Target::parse(*target)) : std::nullopt;
  if (target && !cure.target)
    path.field("target").report("expected a target");
  return !target || cure.target;
}

} // namespace lanecheck
