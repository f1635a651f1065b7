#include "harness/triage/identify/Cause.h"

#include "generators/Generator.h"
#include "harness/triage/identify/Traits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lanecheck {

std::string signatureOf(const Result &result) {
  static const std::pair<Regex, StringRef> rewrites[] = {
      // The sizes of an intrinsic stand or fall together, with both selectors.
      {Regex("[Cc]annot select: .*intrinsic.[@%]?(llvm[a-z0-9_.]*).*"), "cannot select \\1"},
      {Regex("(cannot select llvm[a-z_.]*)[0-9]+"), "\\1*"},
      // Of a node that cannot be selected: its opcode, and for the DAG its element type.
      {Regex("(Cannot select: )(v[0-9]+)?([a-z0-9]+)[^ ]* = ([^ <]+).*"), "\\1\\3 \\4"},
      {Regex("(instruction): .*intrinsic\\(@([^)]*)\\).*"), "\\1: \\2"},
      {Regex("(select|instruction): .* (G_[A-Z_]+).*"), "\\1: \\2"},
      // A partial sum is one operation, of integers or of floats.
      {Regex("(partial\\.reduce\\.)fadd"), "\\1add"},
      // One rule of the legaliser serves all kinds of extension.
      {Regex("(legalize instruction: )G_(ANY|S|Z)EXT"), "\\1G_*EXT"},
      {Regex(", but got .*"), ""},
      {Regex("ran past [0-9.]+ s of processor time"), "no end"},
      // One pass folds DPP into any instruction, so which one it was says nothing.
      {Regex("\\(v_[a-z0-9_]+_e64_dpp\\)"), "(v_*_e64_dpp)"},
      // Where ptxas quotes what it objects to, the line's other modifiers say nothing.
      {Regex("(ptxas: .*'.*) \\([^)]*\\)$"), "\\1"},
      // Which it is depends only on the vector's length.
      {Regex("know how to (widen|scalarize) "), "know how to widen or scalarize "},
      {Regex("0x[0-9a-f]{6,}"), "ADDRESS"},
  };
  if (result.rule)
    return *result.rule;
  std::string signature = !result.stage ? "" : result.reason;
  for (const auto &[pattern, replacement] : rewrites)
    signature = pattern.sub(replacement, signature);
  return signature;
}

/// Only the conversion and the back end differ between vendors.
static std::string placeOf(const Blame &blame, Target target) {
  if (!blame.isBackEnd() && blame.stage != StageKind::Conversion)
    return blame.name();
  return std::string(target.isAmd() ? "AMDGPU " : "NVPTX ") + blame.name();
}

std::optional<std::string> titleFromMessage(const Result &result) {
  // An instruction, an op, an assertion or a stack.
  static const Regex namesItsCause(
      "annot select|unable to (legalize|map)|' op |assertion|unreachable| in [A-Za-z]+(::| < )");
  // The assembler and LLVM's verifier name the rule that an instruction breaks.
  bool namesRule = result.pass == "assembler" || result.pass == "Module Verifier" ||
                   (result.verdict == Verdict::Invalid && result.stage == StageKind::Translation);
  if (!result.stage || !(namesRule || namesItsCause.match(result.reason)))
    return std::nullopt;
  std::string signature = signatureOf(result);
  bool isOfAnySelector = StringRef(signature).starts_with("cannot select llvm.");
  return signature + ", in " +
         placeOf(Blame{*result.stage, isOfAnySelector ? "" : result.pass},
                 result.subject.configuration.target);
}

bool lacksIntrinsic(const Result &result) {
  static const Regex namesIntrinsic("^(cannot select|unable to [a-z]+ instruction:) llvm\\.");
  return namesIntrinsic.match(signatureOf(result));
}

Symptom kindOfSymptom(const Judgement &finding) {
  bool dependsOnInput = is_contained({Symptom::ElementsMissing, Symptom::ForeignElements,
                                      Symptom::NaNMishandled, Symptom::LanesDisagree},
                                     finding.symptom);
  return dependsOnInput ? Symptom::WrongValue : finding.symptom;
}

static std::vector<std::string> featuresOf(const Configuration &configuration,
                                           Strategy plainStrategy) {
  std::vector<std::string> features;
  if (configuration.selector == Selector::Global)
    features.emplace_back("GlobalISel");
  if (configuration.optLevel < 2)
    features.push_back("-O" + utostr(configuration.optLevel));
  if (configuration.strategy != plainStrategy)
    features.push_back(("by " + nameOf(configuration.strategy)).str());
  return features;
}

std::vector<std::string> featuresOf(const gen::Recipe &recipe, const Configuration &configuration) {
  std::vector<std::string> features = gen::featuresOf(recipe);
  Strategy plainStrategy = strategiesFor(recipe.constructs(), configuration.target).front();
  append_range(features, featuresOf(configuration, plainStrategy));
  sort(features);
  return features;
}

/// All targets share the type legaliser, and its message says what sort of type it is given.
static bool isOfTypeLegaliser(const Result &result) {
  return StringRef(result.reason).starts_with("Do not know how to ");
}

static std::string subjectOf(const Failure &failure) {
  const Configuration &configuration = failure.result.subject.configuration;
  if (!failure.recipe && failure.language == Language::LlvmIr && failure.blame.isInLlvm()) {
    StringRef function = failure.result.subject.function;
    // The pass says most. The rest of the case, and the selector, only bring an instruction to it.
    if (failure.blame.isBackEnd() && !failure.result.stage && !failure.blame.pass.empty())
      return traitsOf(failure.text, function, Detail::LastOperation);
    // The middle end treats all types alike, and only its cost models prefer one.
    Detail detail = !failure.blame.isBackEnd()          ? Detail::Operations
                    : isOfTypeLegaliser(failure.result) ? Detail::LastOperation
                                                        : Detail::OperationsAndTypes;
    std::vector<std::string> parts = {traitsOf(failure.text, function, detail)};
    Configuration needed = configuration;
    if (!failure.blame.feature.empty()) {
      parts = {traitsOf(failure.text, function, Detail::LoneOperation), failure.blame.feature};
      // Like the operations, the level only brings a half register about.
      needed.optLevel = Configuration().optLevel;
    }
    append_range(parts, featuresOf(needed, Strategy::Native));
    return join(parts, ", ");
  }
  if (!failure.recipe) {
    static const Regex laneExchange("gpu\\.(shuffle +[a-z]+|rotate|subgroup_broadcast)");
    std::string reductions = join(failure.result.reductions, ", ");
    if (SmallVector<StringRef> op; reductions.empty() && laneExchange.match(failure.text, &op))
      reductions = op.front();
    return formatv("{0} by {1}", reductions.empty() ? "no reduction" : reductions,
                   nameOf(configuration.strategy));
  }
  std::vector<std::string> parts;
  for (const gen::Reduction &reduction : failure.recipe->reductions) {
    // Where the back end fails only on what surrounds a reduction, any op would do.
    bool needsContext = reduction.control != gen::Control::Straight ||
                        reduction.feed != gen::Feed::None || reduction.use != gen::Use::Plain;
    StringRef op = failure.blame.isBackEnd() && needsContext ? "reduction" : nameOf(reduction.op);
    parts.push_back(join_items(' ', op, nameOf(reduction.kind), gen::classOf(reduction.type)));
  }
  append_range(parts, featuresOf(*failure.recipe, configuration));
  return join(parts, ", ");
}

/// Each has a lowering of its own, which may be what breaks a rule. A colon follows each.
static std::string targetIntrinsicsOf(const Failure &failure) {
  std::string traits = traitsOf(failure.text, failure.result.subject.function, Detail::Operations);
  std::string names;
  for (StringRef trait : split(traits, ", "))
    if (trait.starts_with("amdgcn.") || trait.starts_with("nvvm."))
      names += trait.split(' ').first.str() + ": ";
  return names;
}

std::string titleOf(const Failure &failure) {
  const Result &result = failure.result;
  std::string place = placeOf(failure.blame, result.subject.configuration.target);
  // What becomes of broken machine code later on is a matter of chance.
  if (!failure.blame.brokenRule.empty())
    return formatv("{0}bad machine code: {1}, after {2}", targetIntrinsicsOf(failure),
                   failure.blame.brokenRule, place);
  if (std::optional<std::string> title = titleFromMessage(result))
    return *title;
  // The rule says more than the operations round it, and each AMD generation has its own.
  if (const Chip &chip = *result.subject.configuration.target.chip; result.rule)
    return formatv(
        "{0}{1}{2} after {3}", nameOf(result.symptom),
        result.rule->empty() ? "" : " (" + *result.rule + ")",
        chip.vendor == Vendor::Amd ? " on gfx" + utostr(chip.generation()) : "",
        placeOf(Blame{failure.blame.stage, failure.blame.isBackEnd() ? "" : failure.blame.pass},
                result.subject.configuration.target));
  // Both GPU conversions take the `vector` ops through the same patterns.
  if (failure.blame.stage == StageKind::Conversion && !StringRef(subjectOf(failure)).contains("gpu."))
    place = "conversion";
  if (isOfTypeLegaliser(result))
    place = "back-end (type legalisation)";
  if (result.stage.has_value())
    return formatv("{0}: {1}, in {2}", subjectOf(failure), signatureOf(result), place);
  // The back end is one stage with many passes, so there the symptom tells faults apart.
  StringRef symptom = nameOf(failure.recipe ? result.symptom : kindOfSymptom(result));
  return formatv("{0}: {1} after {2}", subjectOf(failure),
                 failure.blame.isBackEnd() ? symptom : "wrong", place);
}

std::string idOf(Verdict verdict, StringRef title) {
  return formatv("{0}-{1:x-8}", nameOf(verdict), xxh3_64bits(title) >> 32);
}

} // namespace lanecheck
