#include "harness/triage/Triage.h"

#include "generators/Generator.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lanecheck {

/// One in so many of the cases that look like repeats is shrunk all the same.
static constexpr unsigned repeatsPerAudit = 64;

std::optional<Filing> Triage::knownAs(Verdict verdict, StringRef title) const {
  std::string id = idOf(verdict, title);
  for (const KnownFinding &known : options.known)
    if (known.id == id || is_contained(known.otherTitles, title))
      return Filing{known.id, parseVerdict(StringRef(known.id).rsplit('-').first).value_or(verdict),
                    known.title, /*isKnown=*/true};
  return std::nullopt;
}

std::optional<Filing> Triage::recall(const gen::Recipe &recipe, const Result &result,
                                     bool mayPresume) {
  std::optional<std::string> title = titleFromMessage(result), id;
  std::scoped_lock lock(mutex);
  if (title)
    id = idOf(result.verdict, *title);
  else if (mayPresume)
    id = repeats.explain(recipe, result);
  if (id && filings.contains(*id))
    return filings[*id];
  return title ? knownAs(result.verdict, *title) : std::nullopt;
}

/// A recipe writes each step of its op and its context, needed or not.
Expected<std::vector<NamedFile>> Triage::shortestFiles(Checker &checker, Failure failure,
                                                       StringRef title) {
  constexpr size_t shortEnough = 12;
  if (failure.recipe && failure.result.verdict != Verdict::Hang &&
      StringRef(failure.text).count('\n') > shortEnough) {
    failure.recipe.reset();
    if (Error error = shrink(checker, failure, memory).moveInto(failure))
      return error;
  }
  return filesOf(checker, toolchain, failure, title);
}

Expected<Filing> Triage::save(Checker &checker, const Failure &shrunk) {
  std::string title = titleOf(shrunk);
  Verdict verdict = shrunk.result.verdict;
  Filing filing{idOf(verdict, title), verdict, title};
  std::string folder = options.outFolder + "/findings/" + filing.id;
  if (std::optional<Filing> known = knownAs(verdict, title)) {
    filing = *known;
  } else if (!sys::fs::exists(folder)) {
    Expected<std::vector<NamedFile>> files = shortestFiles(checker, shrunk, title);
    if (!files)
      return files.takeError();
    if (Error error = writeFolder(folder, *files, options.outFolder).takeError())
      return error;
  }
  std::scoped_lock lock(mutex);
  filings[filing.id] = filing;
  return filing;
}

Expected<std::optional<Filing>> Triage::file(Checker &checker, const gen::Recipe &recipe,
                                             const Result &result) {
  Case subject = result.subject;
  Failure failure{gen::render(recipe, subject.configuration.target), recipe.language(), {}, recipe};
  bool isAudited = xxh3_64bits(failure.text) % repeatsPerAudit == 0;
  if (std::optional<Filing> filing = recall(recipe, result, /*mayPresume=*/!isAudited))
    return filing;

  subject.function = gen::functionName(0);
  subject.knownInput = result.input;
  if (Error error = checker.check(failure.text, failure.language, subject).moveInto(failure.result))
    return error;
  if (!isFinding(failure.result.verdict))
    return std::nullopt;
  if (std::optional<Filing> filing = recall(recipe, failure.result, /*mayPresume=*/false))
    return filing;

  Expected<Failure> shrunk = failure.result.verdict == Verdict::Hang
                                 ? shrinkHang(checker, toolchain, failure)
                                 : shrink(checker, failure, memory);
  if (!shrunk)
    return shrunk.takeError();
  Expected<Filing> filing = save(checker, *shrunk);
  if (!filing)
    return filing.takeError();
  std::scoped_lock lock(mutex);
  repeats.learn(recipe, result, *shrunk, filing->id);
  return *filing;
}

Expected<Filing> Triage::file(Checker &checker, Failure failure) {
  Expected<Failure> shrunk = shrink(checker, std::move(failure), memory);
  if (!shrunk)
    return shrunk.takeError();
  return save(checker, *shrunk);
}

} // namespace lanecheck
