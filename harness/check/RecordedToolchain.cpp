#include "harness/check/RecordedToolchain.h"

#include "harness/support/Files.h"
#include "harness/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;

namespace lanecheck {

/// Empty if the user has no cache.
static std::string markerOf(StringRef word) {
  SmallString<128> cache;
  if (!sys::path::cache_directory(cache))
    return "";
  return (cache + "/lanecheck/given-options/" + toHex(SHA256::hash(arrayRefFromStringRef(word))))
      .str();
}

void rememberAsGiven(const ToolchainOptions &options) {
  for (const std::string &word : recordOf(options))
    // Without it, a replay only has to be given the option again.
    if (std::string marker = markerOf(word); !marker.empty() && !sys::fs::exists(marker))
      consumeError(writeFile(marker, word + "\n"));
}

ToolchainOptions withRecord(ToolchainOptions given, const FileToolchain &ofFile) {
  if (ofFile.code)
    given.given = ofFile.code;
  if (given.given || !given.compiler.empty())
    return given;
  bool namesCompiler = any_of(toolchainOptions(), [&](const ToolchainOption &option) {
    return option.namesCompiler && !option.valuesIn(given).empty();
  });
  ToolchainOptions merged = given;
  std::vector<std::string> strange;
  for (const std::string &word : ofFile.record) {
    auto [name, value] = StringRef(word).ltrim('-').split('=');
    const ToolchainOption *option = find_if(
        toolchainOptions(), [&](const ToolchainOption &option) { return option.name == name; });
    bool isKnown = option != toolchainOptions().end();
    if (isKnown && (!option->valuesIn(given).empty() || (option->namesCompiler && namesCompiler)))
      continue;
    merged.isRecorded = true;
    if (isKnown)
      option->set(merged, value);
    if (!isKnown || !sys::fs::exists(markerOf(word)))
      strange.push_back(word);
  }
  if (merged.compiler.empty())
    merged.compilerFolder.clear();
  if (!strange.empty())
    merged.objection = "this finding was made with options that you have not used here. If you "
                       "trust them, give them: " +
                       shellCommand(strange);
  else if (Error error = merged.validate())
    merged.objection = toString(std::move(error));
  return merged;
}

} // namespace lanecheck
