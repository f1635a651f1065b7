#include "harness/triage/identify/Recognition.h"

#include "harness/triage/identify/Ingredients.h"

using namespace llvm;

namespace lanecheck {
namespace {

/// Gathers the evidence from the cheapest on, and each piece once.
class Recogniser {
public:
  Recogniser(Checker &checker, ArrayRef<SavedFinding> findings, const Failure &failure,
             std::optional<Blame> blame = {})
      : checker(checker), findings(findings), failure(failure), outline(outlineOf(failure.result)),
        blame(std::move(blame)) {}

  Expected<Recognition> run() {
    // Two faults may have one cure, so those with the same verdict come first.
    for (bool isSame : {true, false})
      for (const SavedFinding &finding : findings)
        for (const FaultKey &key : finding.triggers.empty() ? finding.keys : finding.triggers)
          if ((key.verdict == outline.verdict) == isSame && fitsOutline(key))
            candidates.emplace_back(&finding, &key);
    // Most failures are crashes that say what they are.
    for (auto [finding, key] : candidates)
      if (!key->message.empty() && key->operations.empty() && key->features.empty() &&
          finding->cure.isEmpty())
        return Recognition{finding};

    const Case &subject = failure.result.subject;
    Target target = subject.configuration.target;
    features = featuresOf(subject);
    features.merge(generationOf(target));
    features.insert("wave" + std::to_string(target.waveSize));
    if (!candidates.empty())
      addIngredients(failure.text, failure.language);
    if (Error error = tryCandidates())
      return error;
    if (Error error = tryWhatLlvmIsGiven())
      return error;
    // The case may hold several known faults.
    if (!found.finding && found.ruledOut.size() > 1 &&
        respondsTo(found.survivedCure()) == Response::Cured)
      return Recognition{found.ruledOut.front()};
    if (Error error = tryMachineVerifier())
      return error;
    return std::move(found);
  }

private:
  bool fitsOutline(const FaultKey &key) const {
    // A wrong zero may be taken for a missing element.
    FaultKey ofZeros = outline;
    if (failure.result.confusesZeros)
      ofZeros.symptom = Symptom::WrongSignOfZero;
    return key.fitsOutlineOf(outline) || key.fitsOutlineOf(ofZeros);
  }

  void addIngredients(StringRef text, Language language) {
    Ingredients ingredients = ingredientsOf(text, language);
    for (const Operation &operation : ingredients.operations) {
      operations.insert(operation.name);
      operations.insert(operation.name + operation.typeSuffix);
      if (operation.role == Operation::Role::CrossesLanes)
        operations.emplace("lane exchange");
    }
    features.merge(ingredients.features);
    if (ingredients.hasBranches)
      features.emplace("under a branch");
  }

  Response respondsTo(const Cure &cure) {
    for (const auto &[tried, response] : responses)
      if (tried == cure)
        return response;
    return responses.emplace_back(cure, tryCure(checker, failure, cure)).second;
  }

  Error tryCandidates() {
    for (auto [finding, key] : candidates) {
      if (found.finding)
        break;
      // Only the cure can tell whether a case needs a feature of the chip.
      std::set<std::string> granted = features;
      granted.insert(finding->cure.withoutFeatures.begin(), finding->cure.withoutFeatures.end());
      if (!key->isContainedIn(operations, granted) || is_contained(found.ruledOut, finding))
        continue;
      found.mayBeKnownOnceReduced = true;
      Response response = respondsTo(finding->cure);
      if (response == Response::StillFails) {
        found.ruledOut.push_back(finding);
        continue;
      }
      if (response == Response::Unclear && key->message.empty() && !key->rule)
        continue;
      // Any stage may break a rule, and passes that are not upstream's may share a known trigger.
      const ToolchainOptions &toolchain = checker.toolchain().options;
      if (!blame && (response == Response::Unclear || toolchain.hasOwnPasses() ||
                     !toolchain.compiler.empty() || !toolchain.triton.empty()))
        if (Error error =
                findBlame(checker, failure.text, failure.language, failure.result).moveInto(blame))
          return error;
      if (!blame || blame->stage == key->stage)
        found.finding = finding;
    }
    return Error::success();
  }

  /// The key of a fault in LLVM names what the earlier stages have made of the source.
  Error tryWhatLlvmIsGiven() {
    auto mayGain = [&](const auto &candidate) {
      return candidate.second->stage >= StageKind::MiddleEnd &&
             !candidate.second->operations.empty();
    };
    bool isGivenAsItIs =
        failure.language == Language::LlvmIr && failure.result.subject.configuration.backendOnly;
    if (found.finding || isGivenAsItIs || none_of(candidates, mayGain))
      return Error::success();
    Expected<SourceModule> module = checker.read({failure.text, "case"}, failure.language);
    if (!module)
      return module.takeError();
    Expected<std::vector<Lowering>> lowerings =
        checker.lower(*module, failure.result.subject, Checker::Keep::Stages);
    if (!lowerings)
      return lowerings.takeError();
    for (const Stage &stage : lowerings->front().stages)
      if (stage.language == Language::LlvmIr)
        addIngredients(stage.text, stage.language);
    return tryCandidates();
  }

  /// A back end that dies without saying why has often broken a rule some passes before.
  Error tryMachineVerifier() {
    const Result &result = failure.result;
    if (found.finding || result.stage != StageKind::BackEnd || findings.empty())
      return Error::success();
    Failure blamed = failure;
    blamed.blame = {StageKind::BackEnd, result.pass};
    if (Error error =
            narrowBackEndBlame(checker, failure.text, failure.language, result, blamed.blame))
      return error;
    if (!blamed.blame.brokenRule.empty())
      found.finding = findByKey(findings, keyOf(blamed));
    return Error::success();
  }

  Checker &checker;
  const ArrayRef<SavedFinding> findings;
  const Failure &failure;
  const FaultKey outline;
  std::optional<Blame> blame;
  std::vector<std::pair<const SavedFinding *, const FaultKey *>> candidates;
  std::set<std::string> operations, features;
  std::vector<std::pair<Cure, Response>> responses;
  Recognition found;
};

} // namespace

Cure Recognition::survivedCure() const {
  Cure all;
  for (const SavedFinding *survived : ruledOut)
    all += survived->cure;
  return all;
}

Expected<Recognition> recognise(Checker &checker, ArrayRef<SavedFinding> findings,
                                const Failure &failure) {
  return Recogniser(checker, findings, failure).run();
}

static bool hasKey(const SavedFinding &finding, const FaultKey &key) {
  return any_of(finding.keys, [&](const FaultKey &pattern) { return pattern.matches(key); });
}

const SavedFinding *findByKey(ArrayRef<SavedFinding> findings, const FaultKey &key) {
  const auto *found = find_if(findings, [&](const SavedFinding &one) { return hasKey(one, key); });
  return found == findings.end() ? nullptr : found;
}

Expected<const SavedFinding *> recogniseReduced(Checker &checker, ArrayRef<SavedFinding> findings,
                                                const Failure &reduced, FaultKey &key) {
  Expected<Recognition> recognition = Recogniser(checker, findings, reduced, reduced.blame).run();
  if (!recognition)
    return recognition.takeError();
  if (recognition->finding)
    return recognition->finding;
  const SavedFinding *namesake = nullptr;
  for (const SavedFinding &finding : findings) {
    if (!hasKey(finding, key))
      continue;
    if (tryCure(checker, reduced, finding.cure) != Response::StillFails)
      return &finding;
    namesake = namesake ? namesake : &finding;
  }
  if (!namesake)
    return nullptr;
  key.unlike = namesake->id;
  return findByKey(findings, key);
}

} // namespace lanecheck
