#include "harness/triage/identify/FaultKey.h"

#include "harness/support/Text.h"
#include "harness/triage/identify/Ingredients.h"
#include "harness/triage/identify/Message.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lanecheck {

static constexpr StringLiteral globalSelector = "GlobalISel";

static StringRef backEndOf(Vendor vendor) { return vendor == Vendor::Amd ? "AMDGPU" : "NVPTX"; }

Symptom kindOfSymptom(Symptom symptom) {
  using enum Symptom;
  bool dependsOnInput =
      is_contained({ElementsMissing, ForeignElements, NaNMishandled, LanesDisagree}, symptom);
  return dependsOnInput ? WrongValue : symptom;
}

std::set<std::string> featuresOf(const Case &subject) {
  const Configuration &configuration = subject.configuration;
  std::set<std::string> features;
  if (configuration.selector == Selector::Global)
    features.emplace(globalSelector);
  if (configuration.optLevel < 2)
    features.insert("-O" + utostr(configuration.optLevel));
  if (configuration.strategy != Strategy::Native)
    features.insert(("by " + nameOf(configuration.strategy)).str());
  if (!has_single_bit(subject.block.threads()))
    features.emplace("block not a power of two");
  return features;
}

std::set<std::string> generationOf(Target target) {
  if (!target.isAmd())
    return {};
  return {"gfx" + utostr(target.chip->generation())};
}

FaultKey outlineOf(const Result &result) {
  return {.verdict = result.verdict,
          .stage = result.stage,
          .pass = result.pass,
          .vendor = result.subject.configuration.target.chip->vendor,
          .symptom = kindOfSymptom(result.symptom),
          .message = printable(signatureOf(result)),
          .rule = result.rule};
}

static FaultKey outlineOf(const Result &result, const Blame &blame) {
  FaultKey key = outlineOf(result);
  key.stage = blame.stage;
  key.pass = printable(blame.pass);
  if (!blame.isBackEnd() && blame.stage != StageKind::Conversion)
    key.vendor.reset();
  if (!blame.isBackEnd() && !key.rule)
    key.symptom = Symptom::None;
  return key;
}

static std::set<std::string> operationsOf(const Ingredients &ingredients, bool namesTypes) {
  using Role = Operation::Role;
  Role first = Role::Moves;
  for (const Operation &operation : ingredients.operations)
    first = std::min(first, operation.role);
  std::set<std::string> names;
  for (const Operation &operation : ingredients.operations)
    if (operation.role == first)
      names.insert(printable(operation.name + (namesTypes ? operation.typeSuffix : "")));
    else if (operation.role == Role::CrossesLanes)
      names.emplace("lane exchange");
  return names;
}

FaultKey keyOf(const Failure &failure) {
  const Result &result = failure.result;
  const Blame &blame = failure.blame;
  FaultKey key = outlineOf(result, blame);
  if (result.rule) {
    key.features = generationOf(result.subject.configuration.target);
    if (result.subject.configuration.selector == Selector::Global)
      key.features.emplace(globalSelector);
    // Any pass that moves an instruction may bring the breach about.
    if (blame.isBackEnd())
      key.pass = "";
    return key;
  }
  if (namesItsCause(result) && blame.brokenRule.empty())
    return key;

  Ingredients ingredients = ingredientsOf(failure.text, failure.language);
  if (!blame.brokenRule.empty()) {
    // What becomes of broken machine code later on is a matter of chance. But each of a target's
    // intrinsics has a lowering of its own, which may be what breaks the rule.
    key.symptom = Symptom::None;
    key.message.clear();
    key.rule = printable(blame.brokenRule);
    for (const Operation &operation : ingredients.operations)
      if (StringRef name = operation.name;
          operation.role == Operation::Role::Computes &&
          (name.starts_with("amdgcn.") || name.starts_with("nvvm.")))
        key.operations.insert(operation.name);
    return key;
  }
  // The middle end treats all types alike. A fault that needs a branch is one of registers or
  // masks, and a type only happens to suit it.
  key.operations =
      operationsOf(ingredients, blame.stage != StageKind::MiddleEnd && !ingredients.hasBranches);
  key.features = ingredients.features;
  key.features.merge(featuresOf(result.subject));
  if (!blame.feature.empty())
    key.features.insert(blame.feature);
  return key;
}

std::optional<std::string> titleFromMessage(const Result &result) {
  if (!result.stage || !namesItsCause(result))
    return std::nullopt;
  return outlineOf(result, {*result.stage, result.pass}).title();
}

std::string idOf(Verdict verdict, StringRef text) {
  return formatv("{0}-{1:x-8}", nameOf(verdict), xxh3_64bits(text) >> 32);
}

std::string FaultKey::id() const { return idOf(verdict, formatv("{0}", toJSON(*this)).str()); }

std::string FaultKey::title() const {
  std::string place = (vendor ? backEndOf(*vendor).str() + " " : "") +
                      Blame{stage.value_or(StageKind::BackEnd), pass.value_or("")}.name();
  if (!unlike.empty())
    place += ", unlike " + unlike;
  if (rule && symptom != Symptom::None)
    return formatv("{0}{1}{2} after {3}", nameOf(symptom), rule->empty() ? "" : " (" + *rule + ")",
                   features.empty() ? "" : " on " + join(features, ", "), place);
  std::string subject = join(concat<const std::string>(operations, features), ", ");
  if (!subject.empty())
    subject += ": ";
  if (rule)
    return formatv("{0}bad machine code: {1}, after {2}", subject, *rule, place);
  if (verdict >= Verdict::Invalid || verdict == Verdict::Declined)
    return formatv("{0}{1}, in {2}", subject, verdict == Verdict::Hang ? "no end" : message, place);
  return formatv("{0}{1} after {2}", subject, symptom == Symptom::None ? "wrong" : nameOf(symptom),
                 place);
}

//===- As a pattern -------------------------------------------------------===//

/// Messages are full of the other signs that `GlobPattern` gives a meaning to.
static bool fits(StringRef pattern, StringRef text) {
  SmallVector<StringRef> parts(split(pattern, '*'));
  if (parts.size() <= 1)
    return pattern == text;
  if (!text.consume_front(parts.front()) || !text.consume_back(parts.back()))
    return false;
  return all_of(ArrayRef(parts).drop_front().drop_back(), [&](StringRef part) {
    text = text.substr(text.find(part));
    return text.consume_front(part);
  });
}

static bool fitsOperation(StringRef pattern, StringRef operation) {
  return any_of(split(pattern, '|'), [&](StringRef one) { return fits(one, operation); });
}

bool FaultKey::fitsOutlineOf(const FaultKey &key) const {
  bool isOfRule = rule && key.rule ? fits(*rule, *key.rule) : rule == key.rule;
  // A race may show as one wrong value, and broken machine code as anything.
  bool isOfAnyVerdict = rule || (verdict < Verdict::Invalid && key.verdict < Verdict::Invalid);
  return (isOfAnyVerdict || verdict == key.verdict) && isOfRule &&
         (!vendor || vendor == key.vendor) && fits(message, key.message) &&
         (symptom == key.symptom || (symptom == Symptom::None && !rule)) &&
         (!key.stage || (stage == key.stage && (!pass || pass == key.pass)));
}

bool FaultKey::matches(const FaultKey &key) const {
  auto isAllowed = [&](StringRef operation) {
    return any_of(operations, [&](StringRef pattern) { return fitsOperation(pattern, operation); });
  };
  return fitsOutlineOf(key) && unlike == key.unlike && (rule || verdict == key.verdict) &&
         (rule || features == key.features) && isContainedIn(key.operations, key.features) &&
         all_of(key.operations, isAllowed);
}

bool FaultKey::isContainedIn(const std::set<std::string> &caseOperations,
                             const std::set<std::string> &caseFeatures) const {
  return std::ranges::includes(caseFeatures, features) &&
         all_of(operations, [&](StringRef pattern) {
           return pattern.ends_with("|") || any_of(caseOperations, [&](StringRef one) {
                    return fitsOperation(pattern, one);
                  });
         });
}

//===- JSON, in the spelling that llvm::json looks for --------------------===//

json::Value toJSON(const FaultKey &key) {
  json::Object object{{"verdict", nameOf(key.verdict)},
                      {"stage", key.stage ? nameOf(*key.stage) : ""}};
  auto addIf = [&](bool isSet, StringRef name, json::Value value) {
    if (isSet)
      object[name] = std::move(value);
  };
  addIf(key.pass.has_value(), "pass", key.pass);
  addIf(key.vendor.has_value(), "backend", backEndOf(key.vendor.value_or(Vendor::Amd)));
  addIf(key.symptom != Symptom::None, "symptom", nameOf(key.symptom));
  addIf(!key.message.empty(), "message", key.message);
  addIf(key.rule.has_value(), "rule", key.rule);
  addIf(!key.operations.empty(), "operations", json::Array(key.operations));
  addIf(!key.unlike.empty(), "unlike", key.unlike);
  addIf(!key.features.empty(), "features", json::Array(key.features));
  return object;
}

bool fromJSON(const json::Value &value, FaultKey &key, json::Path path) {
  json::ObjectMapper mapper(value, path);
  std::string verdict, stage, backEnd, symptom;
  std::vector<std::string> operations, features;
  if (!(mapper && mapper.map("verdict", verdict) && mapper.map("stage", stage) &&
        mapper.map("pass", key.pass) && mapper.mapOptional("backend", backEnd) &&
        mapper.mapOptional("symptom", symptom) && mapper.mapOptional("message", key.message) &&
        mapper.map("rule", key.rule) && mapper.mapOptional("operations", operations) &&
        mapper.mapOptional("features", features) && mapper.mapOptional("unlike", key.unlike)))
    return false;
  for (Vendor vendor : {Vendor::Nvidia, Vendor::Amd})
    if (backEnd == backEndOf(vendor))
      key.vendor = vendor;
  std::optional<Verdict> namedVerdict = parseVerdict(verdict);
  std::optional<Symptom> namedSymptom = parseSymptom(symptom);
  key.stage = parseStageKind(stage);
  if (!namedVerdict || !namedSymptom || !key.stage || (!backEnd.empty() && !key.vendor)) {
    path.report("unknown verdict, stage, symptom or back end");
    return false;
  }
  key.verdict = *namedVerdict;
  key.symptom = *namedSymptom;
  key.operations = {operations.begin(), operations.end()};
  key.features = {features.begin(), features.end()};
  return true;
}

} // namespace lanecheck
