#include "harness/triage/Triage.h"

#include "generators/Generator.h"
#include "harness/triage/blame/Replay.h"
#include "harness/triage/identify/Recognition.h"
#include "harness/triage/write/FindingJson.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lanecheck {

using Status = Filing::Status;

/// One in so many of the cases that look like repeats is reduced all the same.
static constexpr unsigned repeatsPerAudit = 64;

Failure failureOf(const gen::Recipe &recipe, Result result) {
  result.subject.function = gen::functionName(0);
  std::string text = gen::render(recipe, result.subject.configuration.target);
  return {std::move(text), recipe.language(), std::move(result), recipe};
}

static bool survives(Checker &checker, const Failure &step, const Cure &cure) {
  return cure.isEmpty() || tryCure(checker, step, cure) != Response::Cured;
}

/// The way of one failure from its first sighting to its finding.
class Triage::Task {
public:
  Task(Triage &triage, Checker &checker, Repeats &repeats, const Failure &met)
      : triage(triage), checker(checker), repeats(repeats), met(met), failure(met),
        isAudited(xxh3_64bits(met.text) % repeatsPerAudit == 0) {}

  Expected<Settlement> run() {
    if (triage.options.base) {
      Expected<bool> fails = triage.failsInBase(checker, failure);
      if (!fails)
        return fails.takeError();
      isRegression = !*fails;
    }
    if (std::optional<Filing> repeated = asRepeat(failure))
      return Settlement{repeated};

    // The toolchain reports a hang only of a function that it has compiled alone.
    if (failure.recipe && failure.result.verdict != Verdict::Hang) {
      Case subject = failure.result.subject;
      subject.knownInput = failure.result.input;
      if (Error error =
              checker.check(failure.text, failure.language, subject).moveInto(failure.result))
        return error;
      if (!isFinding(failure.result.verdict))
        return Settlement{.revised =
                              Judgement{Verdict::Undecided,
                                        formatv("{0} in its batch, but not alone: {1}",
                                                nameOf(met.result.verdict), met.result.reason)}};
    }
    Expected<Recognition> recognition = lanecheck::recognise(checker, triage.findings, failure);
    if (!recognition)
      return recognition.takeError();
    if (recognition->finding && !(isRegression && recognition->finding->isInBase))
      return Settlement{triage.filingOf(*recognition->finding)};
    survived = recognition->survivedCure();
    // With the known faults out of its source, blame falls on the other one.
    if (std::optional<Failure> rest = remainderOf(checker, failure, survived)) {
      failure = std::move(*rest);
      survived = {survived.flags, survived.withoutFeatures, survived.withoutPasses};
    }
    return reduce();
  }

private:
  std::optional<Filing> asRepeat(const Failure &some) const {
    std::optional<Filing> filing = isAudited ? std::nullopt : repeats.explain(checker, some);
    return filing && isRegression && filing->status == Status::InBase ? std::nullopt : filing;
  }

  Expected<Settlement> reduce() {
    auto isStillItself = [&](const Failure &step) -> Expected<bool> {
      if (!survives(checker, step, survived))
        return false;
      Expected<bool> isOld = isRegression ? triage.failsInBase(checker, step) : false;
      return isOld ? Expected<bool>(!*isOld) : isOld.takeError();
    };
    Failure shrunk, small;
    if (Error error =
            shrink(checker, hurried(failure), triage.memory, {isStillItself}).moveInto(shrunk))
      return error;
    if (std::optional<Filing> repeated = asRepeat(shrunk))
      return Settlement{repeated};
    // Shrinking by the IR would spend its whole budget on a case that is only slow.
    if (shrunk.result.verdict == Verdict::Hang) {
      Failure longer = shrunk;
      if (Error error = checkPatiently(checker, longer, Patience::Short))
        return error;
      if (longer.result.verdict != Verdict::Hang)
        return settleSlowCase();
    }
    if (Error error =
            shrinkFurther(checker, shrunk, triage.memory, {isStillItself}).moveInto(small))
      return error;

    FaultKey key = keyOf(small);
    const SavedFinding *saved = nullptr;
    if (Error error = recogniseReduced(checker, triage.findings, small, key).moveInto(saved))
      return error;
    if (saved && saved->isInBase && isRegression) {
      key.unlike = saved->id;
      saved = findByKey(triage.findings, key);
    }
    if (!saved && small.result.verdict == Verdict::Hang) {
      if (Error error = checkPatiently(checker, small))
        return error;
      if (small.result.verdict != Verdict::Hang)
        return settleSlowCase();
    }
    Expected<Filing> filing = saved ? triage.filingOf(*saved) : save(small, key);
    if (!filing)
      return filing.takeError();
    repeats.learn(failure, shrunk, *filing,
                  saved ? saved->cure : cureFrom(small.result.verdict, small.blame));
    return Settlement{*filing};
  }

  /// Its reduced form ends if it is given time. Any compiler passes the limit on a large enough
  /// program, and then its smaller forms are slow too. Those of a hang are quick, or hang as well.
  Expected<Settlement> settleSlowCase() {
    if (Error error = checkPatiently(checker, failure))
      return error;
    if (failure.result.verdict == Verdict::Hang)
      return settleLargeHang();
    Expected<Settlement> settled =
        isFinding(failure.result.verdict) ? triage.settle(checker, failure, repeats) : Settlement();
    if (settled && !settled->revised)
      settled->revised = failure.result;
    return settled;
  }

  Expected<Settlement> settleLargeHang() {
    std::string overrun = failure.result.reason + " in " + failure.result.pass;
    failure.result.subject.patience = Patience::Short;
    Expected<Failure> small = shrink(checker, failure, triage.memory);
    if (Error error = small ? checkPatiently(checker, *small) : small.takeError())
      return error;
    if (small->result.verdict != Verdict::Hang)
      return Settlement{.revised =
                            Judgement{Verdict::Undecided,
                                      overrun + ", but a smaller form is slow too, and ends"}};
    FaultKey key = keyOf(*small);
    const SavedFinding *saved = findByKey(triage.findings, key);
    Expected<Filing> filing = saved ? triage.filingOf(*saved) : save(*small, key);
    return filing ? Expected<Settlement>(Settlement{*filing}) : filing.takeError();
  }

  Expected<Filing> save(const Failure &small, const FaultKey &key) {
    bool isInBase = false;
    if (triage.options.base && !isRegression)
      if (Error error = triage.failsInBase(checker, small).moveInto(isInBase))
        return error;
    Filing filing{key.id(), key.verdict, key.title(), isInBase ? Status::InBase : Status::New};
    std::string folder = triage.folderOf(filing.id);
    if (sys::fs::exists(folder))
      return filing;
    Expected<std::vector<NamedFile>> files = lanecheck::folderOf(checker, small, key, isInBase);
    if (Error error = files ? writeFolder(folder, *files, triage.options.outFolder).takeError()
                            : files.takeError())
      return error;
    return filing;
  }

  Triage &triage;
  Checker &checker;
  Repeats &repeats;
  const Failure &met;
  Failure failure;
  const bool isAudited;
  /// The base gets the case right, and must get each step of its reduction right.
  bool isRegression = false;
  /// See `Recognition::survivedCure`.
  Cure survived;
};

Expected<std::vector<SavedFinding>> Triage::openFolder() {
  std::string folder = options.outFolder + "/findings";
  Expected<std::vector<SavedFinding>> saved =
      sys::fs::exists(folder) ? loadFindings(folder) : std::vector<SavedFinding>();
  if (saved)
    append_range(findings, *saved);
  return saved;
}

Filing Triage::filingOf(const SavedFinding &finding) const {
  bool isKnown = &finding < findings.data() + options.known.size();
  return {finding.id, finding.verdict, finding.title,
          isKnown            ? Status::Known
          : finding.isInBase ? Status::InBase
                             : Status::Open};
}

Expected<std::optional<Filing>> Triage::recognise(Checker &checker, const Failure &failure) const {
  Expected<Recognition> recognition = lanecheck::recognise(checker, findings, failure);
  if (!recognition)
    return recognition.takeError();
  // The base may lack this case of it.
  if (!recognition->finding || (options.base && recognition->finding->isInBase))
    return std::nullopt;
  return filingOf(*recognition->finding);
}

Expected<Filing> Triage::saveUnreduced(const Failure &failure, StringRef origin) const {
  const Result &result = failure.result;
  Filing filing{
      formatv("{0}-unreduced-{1:x-12}", nameOf(result.verdict), xxh3_64bits(origin) >> 16),
      result.verdict, "not yet reduced: " + result.reason};
  std::string specimen =
      failure.recipe ? gen::textOf({result.subject.configuration, *failure.recipe}) : "";
  if (Error error =
          writeFolder(folderOf(filing.id), unreducedFolderOf(failure, filing, {specimen, build}),
                      options.outFolder)
              .takeError())
    return error;
  return filing;
}

Error Triage::removeUnreduced(StringRef id) const {
  return removeFolder(folderOf(id), options.outFolder);
}

Expected<bool> Triage::failsInBase(Checker &checker, const Failure &failure) {
  std::unique_lock lock(mutex);
  Checker &base = bases.try_emplace(&checker, CheckerOptions{*options.base}).first->second;
  lock.unlock();
  Expected<Result> result =
      base.check(failure.text, failure.language, onKnownInput(failure.result));
  if (!result)
    return result.takeError();
  return result->verdict == failure.result.verdict;
}

Expected<Settlement> Triage::settle(Checker &checker, const Failure &failure, Repeats &repeats) {
  return Task(*this, checker, repeats, failure).run();
}

Expected<Settlement> Triage::settle(Checker &checker, const SavedFinding &unreduced,
                                    Repeats &repeats, const CaseOptions &given) {
  const SavedFinding::Unreduced origin = unreduced.unreduced.value_or(SavedFinding::Unreduced());
  Expected<Replayed> replayed = replayFile(checker, unreduced.casePath, given);
  // Another shard may have been quicker.
  if (!replayed && !sys::fs::exists(unreduced.folder)) {
    consumeError(replayed.takeError());
    return Settlement();
  }
  if (!replayed)
    return replayed.takeError();
  if (replayed->failures.empty() && origin.build != build)
    return Settlement();
  Settlement settled;
  if (!replayed->failures.empty()) {
    Failure &failure = replayed->failures.front();
    if (std::optional<gen::Specimen> specimen =
            expectedToOptional(gen::parseSpecimen(origin.specimen)))
      // Another release may write the recipe in another way.
      if (failureOf(specimen->recipe, failure.result).text == failure.text)
        failure.recipe = specimen->recipe;
    if (Error error = settle(checker, failure, repeats).moveInto(settled))
      return error;
  }
  if (Error error = removeFolder(unreduced.folder, options.outFolder))
    return error;
  return settled;
}

Expected<const SavedFinding *> findKnown(Checker &checker, ArrayRef<SavedFinding> known,
                                         const Failure &failure) {
  constexpr int checksWhileOneWaits = 150, dearestCase = 24;
  Expected<Recognition> recognition = recognise(checker, known, failure);
  if (!recognition)
    return recognition.takeError();
  if (recognition->finding || !recognition->mayBeKnownOnceReduced ||
      costOf(hurried(failure)) > dearestCase)
    return recognition->finding;
  Cure survived = recognition->survivedCure();
  auto isStillItself = [&](const Failure &step) -> Expected<bool> {
    return survives(checker, step, survived);
  };
  ShrinkMemory memory;
  // With no budget it is only blamed, which is enough for a case that is small already.
  for (int checks : {0, checksWhileOneWaits}) {
    Expected<Failure> small = shrink(checker, hurried(failure), memory, {isStillItself, checks});
    if (small && checks)
      small = shrinkFurther(checker, std::move(*small), memory, {isStillItself, checks});
    if (!small)
      return small.takeError();
    FaultKey key = keyOf(*small);
    if (Expected<const SavedFinding *> found = recogniseReduced(checker, known, *small, key);
        !found || *found)
      return found;
  }
  return nullptr;
}

} // namespace lanecheck
