#include "harness/triage/write/FindingJson.h"

#include "harness/support/Text.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck {

static NamedFile jsonFileOf(const Result &result, StringRef id, StringRef title,
                            json::Object object) {
  for (auto &[name, value] : toJson(result))
    object.try_emplace(name, std::move(value));
  object["format"] = findingFormat;
  object["id"] = id.str();
  object["title"] = printable(title);
  return {"finding.json", formatv("{0:2}\n", json::Value(std::move(object)))};
}

Expected<std::vector<NamedFile>> folderOf(Checker &checker, const Failure &failure,
                                          const FaultKey &key, bool isInBase) {
  Expected<std::vector<NamedFile>> files = filesOf(checker, failure, key.title());
  if (!files)
    return files;
  const Blame &blame = failure.blame;
  json::Object object{{"keys", json::Array{key}},
                      {"toolchain", printable(nameOf(checker.toolchain().options))},
                      {"stage", nameOf(blame.stage)},
                      {"pass", printable(blame.pass)}};
  if (!blame.doubt.empty())
    object["blame_doubt"] = printable(blame.doubt);
  if (Cure cure = cureFrom(failure.result.verdict, blame); !cure.isEmpty())
    object["cure"] = cure;
  if (isInBase)
    object["in_base"] = true;
  files->push_back(jsonFileOf(failure.result, key.id(), key.title(), std::move(object)));
  return files;
}

std::vector<NamedFile> unreducedFolderOf(const Failure &failure, const Filing &filing,
                                         const SavedFinding::Unreduced &origin) {
  json::Object unreduced{{"specimen", origin.specimen}, {"build", printable(origin.build)}};
  return {{("case." + extensionOf(failure.language)).str(), caseFileOf(failure)},
          jsonFileOf(failure.result, filing.id, filing.title,
                     json::Object{{"unreduced", std::move(unreduced)}})};
}

} // namespace lanecheck
