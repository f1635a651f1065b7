#include "harness/triage/identify/Known.h"

#include "harness/process/ChildProcess.h"
#include "harness/support/Files.h"
#include "harness/triage/write/FindingJson.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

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

static bool fromJSON(const json::Value &value, KnownFinding &finding, json::Path path) {
  json::ObjectMapper mapper(value, path);
  uint64_t format = 0;
  if (!mapper || !mapper.map("format", format))
    return false;
  if (format != findingFormat) {
    path.field("format").report("another version of lanecheck wrote it");
    return false;
  }
  return mapper.map("id", finding.id) && mapper.map("title", finding.title) &&
         mapper.mapOptional("same_cause", finding.otherTitles) &&
         mapper.mapOptional("title_scheme", finding.titleScheme) &&
         mapper.mapOptional("verdict", finding.verdict) &&
         mapper.mapOptional("stage", finding.stage) &&
         mapper.mapOptional("toolchain", finding.toolchain) &&
         mapper.mapOptional("pass", finding.pass) && mapper.mapOptional("reason", finding.reason) &&
         mapper.mapOptional("input", finding.input) &&
         mapper.mapOptional("details", finding.details);
}

Expected<KnownFinding> readFinding(const std::string &folder) {
  std::string path = folder + "/finding.json";
  Expected<std::string> text = readFile(path);
  if (!text)
    return text.takeError();
  Expected<KnownFinding> finding = json::parse<KnownFinding>(*text, "finding");
  if (!finding)
    return createStringError("cannot use " + path + ": " + toString(finding.takeError()));
  finding->casePath = folder + (sys::fs::exists(folder + "/case.ll") ? "/case.ll" : "/case.mlir");
  return finding;
}

static Error collect(const std::string &folder, std::vector<KnownFinding> &findings) {
  if (sys::fs::exists(folder + "/finding.json"))
    return readFinding(folder).moveInto(findings.emplace_back());
  Expected<std::vector<std::string>> entries = listFolder(folder);
  if (!entries)
    return entries.takeError();
  for (const std::string &entry : *entries)
    if (sys::fs::get_file_type(entry, /*Follow=*/false) == sys::fs::file_type::directory_file)
      if (Error error = collect(entry, findings))
        return error;
  return Error::success();
}

Expected<std::vector<KnownFinding>> loadKnownFindings(StringRef folder) {
  std::vector<KnownFinding> findings;
  if (Error error = collect(folder.str(), findings))
    return error;
  return findings;
}

} // namespace lanecheck
