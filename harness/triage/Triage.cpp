#include "harness/triage/Triage.h"

#include "generators/Generator.h"
#include "harness/check/CaseOptions.h"
#include "harness/support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lanecheck {

static Filing filingOf(const gen::Recipe &recipe, const Result &result) {
  const Configuration &configuration = result.subject.configuration;
  std::string title =
      formatv("{0} by {1} on {2}: {3}", nameOf(recipe.reductions.front().op),
              nameOf(configuration.strategy), configuration.target.isAmd() ? "AMDGPU" : "NVPTX",
              result.stage.empty() ? result.symptom : "in " + result.stage + " " + result.pass);
  std::string hash = utohexstr(xxh3_64bits(title) >> 32, /*LowerCase=*/true, /*Width=*/8);
  return {(nameOf(result.verdict) + "-" + hash).str(), result.verdict, title};
}

Expected<std::optional<Filing>> Triage::file(Checker &checker, const gen::Recipe &recipe,
                                             const Result &result) {
  Case subject = result.subject;
  subject.function = gen::functionName(0);
  subject.knownInput = result.input;
  Language language = recipe.language();
  std::string text = gen::render(recipe, subject.configuration.target);
  Expected<Result> alone = checker.check(text, language, subject);
  if (!alone)
    return alone.takeError();
  if (!isFinding(alone->verdict))
    return std::nullopt;

  Filing filing = filingOf(recipe, *alone);
  std::string folder = options.outFolder + "/findings/" + filing.id;
  if (sys::fs::exists(folder))
    return filing;
  json::Object description = toJson(*alone);
  description["format"] = findingFormat;
  description["id"] = filing.id;
  description["title"] = filing.title;
  Expected<bool> written = writeFolder(
      folder, {{("case." + extensionOf(language)).str(), headerOf(*alone, language) + text},
               {"finding.json", formatv("{0:2}\n", json::Value(std::move(description)))}});
  if (!written)
    return written.takeError();
  return filing;
}

} // namespace lanecheck
