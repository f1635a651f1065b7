#include "harness/triage/identify/Migration.h"

#include "harness/check/CaseOptions.h"
#include "harness/support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanecheck {

/// The only feature of a chip that blame tried.
static constexpr StringLiteral halfRegisters = "real-true16";

static void readSubject(StringRef subject, FaultKey &key) {
  static const Regex feature(
      "^(GlobalISel|-O[01]|by .*|block .*|in a loop|under a branch|fast math|"
      "denormals flushed|unused arguments|real-true16|reassoc|gfx[0-9]+)$");
  for (StringRef part : split(subject, ", "))
    if (!part.empty())
      (feature.match(part) ? key.features : key.operations).insert(part.str());
}

static void readMessage(StringRef message, FaultKey &key) {
  static const Regex eitherAction("widen or scalarize"),
      namesPass("^(cannot select llvm|Do not know how)");
  static const Regex ofCrash(
      "^([Cc]annot select|unable to|Do not know how|Segmentation fault|Aborted)");
  if (message == "no end") {
    key.verdict = Verdict::Hang;
    return;
  }
  key.message = eitherAction.sub("*", message);
  if (key.verdict != Verdict::Invalid || ofCrash.match(message))
    key.verdict = Verdict::Crash;
  if (namesPass.match(message))
    key.pass.reset();
}

std::optional<FaultKey> keyFromTitle(StringRef title, Verdict verdict) {
  static const Regex placed("^(.*[^,]),? (in|after) (AMDGPU |NVPTX )?([a-z-]+)( \\((.*)\\))?$");
  static const Regex breaksVerifier("^((.*): )?bad machine code: (.*)$");
  static const Regex breaksRule("^([a-z_ ]+)( \\((.*)\\))?( on (.*))?$");
  // The messages that have a colon of their own name their cause, and have no subject.
  static const Regex hasSubject(
      "^([^:]*): (Do not know how .*|Segmentation fault.*|Aborted.*|no end|[a-z ]+)$");
  SmallVector<StringRef> parts, head;
  if (!placed.match(title, &parts))
    return std::nullopt;
  FaultKey key{.verdict = verdict, .stage = parseStageKind(parts[4]), .pass = parts[6].str()};
  if (!key.stage)
    return std::nullopt;
  if (!parts[3].empty())
    key.vendor = parts[3] == "AMDGPU " ? Vendor::Amd : Vendor::Nvidia;
  else if (key.stage == StageKind::Conversion)
    key.pass.reset();

  if (breaksVerifier.match(parts[1], &head)) {
    readSubject(head[2], key);
    key.rule = head[3].str();
  } else if (parts[2] == "in") {
    bool isSplit = hasSubject.match(parts[1], &head) && !parts[1].starts_with("Cannot select");
    readSubject(isSplit ? head[1] : "", key);
    readMessage(isSplit ? head[2] : parts[1], key);
  } else if (hasSubject.match(parts[1], &head)) {
    readSubject(head[1], key);
    key.symptom = kindOfSymptom(parseSymptom(head[2]).value_or(Symptom::None));
    key.verdict = verdict == Verdict::Race ? verdict : Verdict::WrongCode;
  } else if (breaksRule.match(parts[1], &head) && parseSymptom(head[1])) {
    key.symptom = parseSymptom(head[1]).value_or(Symptom::None);
    key.rule = head[3].str();
    readSubject(head[5], key);
  } else {
    return std::nullopt;
  }
  return key;
}

/// Some titles spoke of the recipe, or of "any operation", and no key does.
static std::optional<FaultKey> keyFromCase(const SavedFinding &finding, const Blame &blame,
                                           FaultKey titled) {
  std::optional<std::string> text = expectedToOptional(readFile(finding.casePath));
  std::optional<CaseOptions> options =
      text ? expectedToOptional(CaseOptions().withHeaderOf({*text, finding.casePath}))
           : std::nullopt;
  if (!options || options->targets.empty() || options->strategies.empty() || !options->block)
    return std::nullopt;
  Failure failure{withoutHeader(*text),
                  StringRef(finding.casePath).ends_with(".ll") ? Language::LlvmIr : Language::Mlir};
  if (failure.language == Language::Mlir && blame.isInLlvm())
    return std::nullopt;
  Configuration &configuration = failure.result.subject.configuration;
  configuration.target = options->targets.front();
  configuration.strategy = options->strategies.front();
  configuration.optLevel = options->optLevel.value_or(configuration.optLevel);
  configuration.selector = options->selector.value_or(configuration.selector);
  failure.result.subject.block = *options->block;
  failure.blame = blame;
  FaultKey key = keyOf(failure);
  titled.operations = key.operations;
  titled.features = key.features;
  return titled;
}

void migrate(SavedFinding &finding, ArrayRef<std::string> otherTitles) {
  auto add = [&](std::optional<FaultKey> key) {
    if (key && !is_contained(finding.keys, *key))
      finding.keys.push_back(std::move(*key));
  };
  std::optional<FaultKey> titled;
  if (finding.keys.empty() && !finding.unreduced)
    titled = keyFromTitle(finding.title, finding.verdict);
  if (titled && !titled->rule && !titled->operations.empty()) {
    Blame blame{titled->stage.value_or(StageKind::BackEnd), titled->pass.value_or("")};
    if (titled->features.contains(halfRegisters.str()))
      blame.feature = halfRegisters;
    add(keyFromCase(finding, blame, *titled));
    finding.cure += cureFrom(finding.verdict, blame);
  }
  add(titled);
  for (const std::string &title : otherTitles)
    add(keyFromTitle(title, finding.verdict));
}

} // namespace lanecheck
