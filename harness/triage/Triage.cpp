#include "harness/triage/Triage.h"

#include "generators/Generator.h"
#include "harness/triage/blame/Replay.h"
#include "harness/triage/identify/Underlying.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lanecheck {

/// One in so many of the cases that look like repeats is shrunk all the same.
static constexpr unsigned repeatsPerAudit = 64;

static Filing filingOfKnown(const KnownFinding &known, Verdict verdict) {
  return {known.id, parseVerdict(known.verdict).value_or(verdict), known.title, /*isKnown=*/true};
}

std::optional<Filing> Triage::filingOf(Verdict verdict, StringRef title) {
  // Broken machine code may end in any verdict.
  bool isOfAnyVerdict = title.contains("bad machine code: ");
  for (const KnownFinding &known : options.known)
    if ((known.title == title && (isOfAnyVerdict || known.verdict == nameOf(verdict))) ||
        known.id == idOf(verdict, title) || is_contained(known.otherTitles, title))
      return filingOfKnown(known, verdict);
  std::scoped_lock lock(mutex);
  auto filing = filings.find(idOf(verdict, title));
  return filing == filings.end() ? std::nullopt : std::optional(filing->second);
}

std::optional<Filing> Triage::recall(const Result &result, const gen::Recipe *recipe) {
  std::optional<std::string> title = titleFromMessage(result);
  if (std::optional<Filing> filing = title ? filingOf(result.verdict, *title) : std::nullopt)
    return filing;
  std::scoped_lock lock(mutex);
  std::optional<std::string> id = recipe ? repeats.explain(*recipe, result) : std::nullopt;
  return id ? std::optional(filings.at(*id)) : std::nullopt;
}

/// The title that the case would get today.
static Expected<std::string> presentTitleOf(Checker &checker, StringRef casePath) {
  Expected<Replayed> replayed = replayFile(checker, casePath, {}, Patience::Least);
  if (!replayed)
    return replayed.takeError();
  if (replayed->failures.empty())
    return "";
  if (std::optional<std::string> title = titleFromMessage(replayed->failures.front().result))
    return *title;
  ShrinkMemory memory;
  Expected<Failure> small = shrink(checker, hurried(replayed->failures.front()), memory);
  if (small)
    small = shrinkFurther(checker, std::move(*small), memory);
  if (!small)
    return small.takeError();
  return titleOf(*small);
}

/// It costs a shrink for each, so it is left until a finding would otherwise be new.
Expected<std::optional<Filing>> Triage::knownByAnOlderTitle(Checker &checker, const Failure &small,
                                                            StringRef title) {
  std::scoped_lock lock(retitlingMutex);
  std::optional<Checker> builtIn;
  bool wasTitledOtherwise = small.blame.isInLlvm() || titleFromMessage(small.result);
  for (const KnownFinding &known : options.known) {
    if (known.titleScheme >= titleScheme || !wasTitledOtherwise ||
        known.stage != nameOf(small.blame.stage) || known.verdict != nameOf(small.result.verdict) ||
        !sys::fs::exists(known.casePath))
      continue;
    auto [entry, isNew] = presentTitles.try_emplace(known.casePath);
    // With another toolchain, the old case could shrink into a new fault and so hide it.
    bool isOfBuiltIn = known.toolchain == nameOf(ToolchainOptions());
    if (isNew && isOfBuiltIn && !builtIn)
      builtIn.emplace();
    if (isNew)
      if (Error error = presentTitleOf(isOfBuiltIn ? *builtIn : checker, known.casePath)
                            .moveInto(entry->second))
        return error;
    if (entry->second == title)
      return filingOfKnown(known, small.result.verdict);
  }
  return std::nullopt;
}

Expected<Filing> Triage::save(Checker &checker, const Failure &failure, StringRef title,
                              const std::optional<Failure> &longer) {
  Verdict verdict = failure.result.verdict;
  Filing filing{idOf(verdict, title), verdict, title.str()};
  std::string folder = options.outFolder + "/findings/" + filing.id;
  if (!sys::fs::exists(folder)) {
    Expected<std::vector<NamedFile>> files = filesOf(checker, failure, title, longer);
    if (!files)
      return files.takeError();
    if (Error error = writeFolder(folder, *files, options.outFolder).takeError())
      return error;
  }
  return filing;
}

/// Nothing if it seemed to hang, and ends when it is given the whole time.
Expected<std::optional<Filing>> Triage::identify(Checker &checker, const Failure &shrunk,
                                                 bool mayPresume) {
  Verdict verdict = shrunk.result.verdict;
  std::optional<std::string> message = titleFromMessage(shrunk.result);
  std::string provisionalTitle = message ? *message : titleOf(shrunk), title = provisionalTitle;
  bool isFinal = !shrunk.blame.isInLlvm() || message;
  std::optional<Filing> filing =
      isFinal || (mayPresume && shrunk.recipe) ? filingOf(verdict, title) : std::nullopt;
  // Shrinking by the IR would spend its whole budget on a case that is only slow.
  if (!filing && verdict == Verdict::Hang && shrunk.recipe) {
    Failure longer = shrunk;
    if (Error error = checkPatiently(checker, longer, Patience::Short))
      return error;
    // The pass is slow on the way to its own death, and a larger case does not get there in time.
    if (longer.result.verdict == Verdict::Crash && longer.result.pass == shrunk.result.pass)
      return file(checker, std::move(longer));
    if (longer.result.verdict != verdict)
      return std::nullopt;
  }
  Failure small;
  if (!filing) {
    if (Error error = shrinkFurther(checker, shrunk, memory).moveInto(small))
      return error;
    // A recipe's title also speaks of the options, which shrinking by the IR may have changed.
    if (!small.recipe)
      title = titleOf(small);
    filing = filingOf(verdict, title);
  }
  if (!filing)
    if (Error error = knownByAnOlderTitle(checker, small, title).moveInto(filing))
      return error;
  if (!filing)
    return fileUnknown(checker, std::move(small), {provisionalTitle, title});
  return note(*filing, verdict, {provisionalTitle, title});
}

Filing Triage::note(const Filing &filing, Verdict verdict, ArrayRef<std::string> titles) {
  std::scoped_lock lock(mutex);
  filings.try_emplace(filing.id, filing);
  for (const std::string &title : titles)
    filings.try_emplace(idOf(verdict, title), filing);
  return filing;
}

/// The costly ways to a plainer form. `titles` are those that the case has had, its own one last.
Expected<std::optional<Filing>> Triage::fileUnknown(Checker &checker, Failure small,
                                                    std::vector<std::string> titles) {
  Verdict verdict = small.result.verdict;
  Expected<Failure> shorter = shrinkAtRandom(checker, small, memory);
  if (!shorter)
    return shorter.takeError();
  std::optional<Failure> longer;
  // Chance may have led to a known fault, which must not hide a new one.
  if (shorter->text != small.text &&
      !(isToldOnlyByValue(small) && filingOf(verdict, titleOf(*shorter)))) {
    longer = std::exchange(small, std::move(*shorter));
    if (!small.recipe)
      titles.push_back(titleOf(small));
  }
  Expected<std::optional<std::string>> shared = titleByFirstSteps(checker, small);
  if (!shared)
    return shared.takeError();
  if (*shared)
    titles.push_back(**shared);
  if (std::optional<Filing> filing = filingOf(verdict, titles.back()))
    return note(*filing, verdict, titles);

  Expected<std::optional<Failure>> underlying = underlyingFailure(checker, small, memory);
  if (!underlying)
    return underlying.takeError();
  // Its own title is not noted: another fault may have the same one.
  if (*underlying)
    return identify(checker, **underlying, /*mayPresume=*/false);
  if (verdict == Verdict::Hang)
    if (Error error = checkPatiently(checker, small))
      return error;
  if (small.result.verdict != verdict)
    return std::nullopt;
  Expected<Filing> filing = save(checker, small, titles.back(), longer);
  if (!filing)
    return filing.takeError();
  return note(*filing, verdict, titles);
}

/// Any compiler passes the limit on a large enough program. Then its smaller forms are slow too,
/// and end. Those of a hang are quick, or hang as well.
Expected<std::optional<Filing>> Triage::fileLargeHang(Checker &checker, Failure large,
                                                      Result &result) {
  std::string overrun = large.result.reason + " in " + large.result.pass;
  large.result.subject.patience = Patience::Short;
  Expected<Failure> small = shrinkPastBlame(checker, std::move(large), memory, nullptr);
  if (!small)
    return small.takeError();
  if (Error error = checkPatiently(checker, *small))
    return error;
  if (small->result.verdict != Verdict::Hang) {
    static_cast<Judgement &>(result) = {Verdict::Undecided,
                                        overrun + ", but a smaller form is slow too, and ends"};
    return std::nullopt;
  }
  small->blame = {small->result.stage.value_or(StageKind::BackEnd), small->result.pass};
  std::string title = titleOf(*small);
  if (std::optional<Filing> filing = filingOf(Verdict::Hang, title))
    return filing;
  return save(checker, *small, title);
}

Expected<std::optional<Filing>> Triage::file(Checker &checker, const gen::Recipe &recipe,
                                             Result &result) {
  Case subject = result.subject;
  Failure failure{gen::render(recipe, subject.configuration.target), recipe.language(), result,
                  recipe};
  bool isAudited = xxh3_64bits(failure.text) % repeatsPerAudit == 0;
  if (std::optional<Filing> filing = recall(result, isAudited ? nullptr : &recipe))
    return filing;

  subject.function = failure.result.subject.function = gen::functionName(0);
  subject.knownInput = result.input;
  // The toolchain reports a hang only of a function that it has compiled alone.
  if (result.verdict != Verdict::Hang) {
    if (Error error =
            checker.check(failure.text, failure.language, subject).moveInto(failure.result))
      return error;
    if (!isFinding(failure.result.verdict))
      return std::nullopt;
    if (std::optional<Filing> filing = recall(failure.result))
      return filing;
  }

  Expected<Failure> shrunk = shrink(checker, hurried(failure), memory);
  if (!shrunk)
    return shrunk.takeError();
  Expected<std::optional<Filing>> filing = identify(checker, *shrunk, /*mayPresume=*/!isAudited);
  if (!filing)
    return filing;
  if (*filing) {
    std::scoped_lock lock(mutex);
    repeats.learn(recipe, result, *shrunk, (*filing)->id);
    return filing;
  }

  // The small case is only slow. The large one may be too, or it is a hang that needs its size.
  if (Error error = checkPatiently(checker, failure))
    return error;
  if (failure.result.verdict == Verdict::Hang)
    return fileLargeHang(checker, std::move(failure), result);
  failure.result.subject = result.subject;
  result = std::move(failure.result);
  if (!isFinding(result.verdict))
    return std::nullopt;
  result.subject.patience = Patience::Full;
  return file(checker, recipe, result);
}

Expected<Filing> Triage::file(Checker &checker, Failure failure) {
  if (std::optional<Filing> filing = recall(failure.result))
    return *filing;
  Expected<Failure> shrunk = shrink(checker, hurried(failure), memory);
  if (!shrunk)
    return shrunk.takeError();
  Expected<std::optional<Filing>> filing = identify(checker, *shrunk, /*mayPresume=*/false);
  if (!filing)
    return filing.takeError();
  if (*filing)
    return **filing;
  failure.blame = shrunk->blame;
  return save(checker, failure, titleOf(failure));
}

} // namespace lanecheck
