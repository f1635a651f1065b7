#include "harness/triage/identify/SavedFinding.h"

#include "harness/process/ChildProcess.h"
#include "harness/support/Files.h"
#include "harness/triage/identify/Migration.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace lanecheck {

StringRef shippedCorpus() {
  static const std::string folder = [] {
    // In a build tree it is a link, and users know the corpus by its place in the checkout.
    std::string path = installedPath("share/lanecheck/corpus");
    SmallString<128> realPath;
    return sys::fs::real_path(path, realPath) ? path : realPath.str().str();
  }();
  return folder;
}

static bool fromJSON(const json::Value &value, SavedFinding::Unreduced &unreduced,
                     json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("specimen", unreduced.specimen) &&
         mapper.map("build", unreduced.build);
}

static bool fromJSON(const json::Value &value, SavedFinding &finding, json::Path path) {
  json::ObjectMapper mapper(value, path);
  uint64_t format = 0;
  if (!mapper || !mapper.map("format", format))
    return false;
  if (format != findingFormat) {
    path.field("format").report("another version of lanecheck wrote it");
    return false;
  }
  std::string verdict;
  std::vector<std::string> otherTitles;
  if (!(mapper.map("id", finding.id) && mapper.map("title", finding.title) &&
        mapper.mapOptional("verdict", verdict) && mapper.mapOptional("keys", finding.keys) &&
        mapper.mapOptional("same_cause", otherTitles) && mapper.mapOptional("cure", finding.cure) &&
        mapper.mapOptional("triggers", finding.triggers) &&
        mapper.mapOptional("in_base", finding.isInBase) &&
        mapper.map("unreduced", finding.unreduced) && mapper.mapOptional("stage", finding.stage) &&
        mapper.mapOptional("pass", finding.pass) && mapper.mapOptional("reason", finding.reason) &&
        mapper.mapOptional("input", finding.input) &&
        mapper.mapOptional("details", finding.details)))
    return false;
  finding.verdict = parseVerdict(verdict).value_or(finding.verdict);
  migrate(finding, otherTitles);
  return true;
}

Expected<SavedFinding> readFinding(const std::string &folder) {
  std::string path = folder + "/finding.json";
  Expected<std::string> text = readFile(path);
  if (!text)
    return text.takeError();
  auto cannotUse = [&](Error error) {
    return createStringError("cannot use " + path + ": " + toString(std::move(error)));
  };
  Expected<json::Value> value = json::parse(*text);
  if (!value)
    return cannotUse(value.takeError());
  SavedFinding finding{
      .folder = folder,
      .casePath = folder + (sys::fs::exists(folder + "/case.ll") ? "/case.ll" : "/case.mlir")};
  if (json::Path::Root root("finding"); !fromJSON(*value, finding, root))
    return cannotUse(root.getError());
  return finding;
}

static Error collect(const std::string &folder, std::vector<SavedFinding> &findings) {
  if (sys::fs::exists(folder + "/finding.json")) {
    Expected<SavedFinding> finding = readFinding(folder);
    if (finding)
      findings.push_back(std::move(*finding));
    return finding.takeError();
  }
  Expected<std::vector<std::string>> entries = listFolder(folder);
  if (!entries)
    return entries.takeError();
  for (const std::string &entry : *entries)
    if (sys::fs::get_file_type(entry, /*Follow=*/false) == sys::fs::file_type::directory_file)
      if (Error error = collect(entry, findings)) {
        if (sys::fs::exists(entry))
          return error;
        // A running campaign has reduced it meanwhile.
        consumeError(std::move(error));
      }
  return Error::success();
}

Expected<std::vector<SavedFinding>> loadFindings(StringRef folder) {
  std::vector<SavedFinding> findings;
  if (Error error = collect(folder.str(), findings))
    return error;
  return findings;
}

Expected<std::vector<SavedFinding>> loadKnownFindings(StringRef folder) {
  if (folder == "none")
    return std::vector<SavedFinding>();
  return loadFindings(folder.empty() ? shippedCorpus() : folder);
}

} // namespace lanecheck
