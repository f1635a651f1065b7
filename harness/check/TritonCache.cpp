#include "harness/check/TritonCache.h"

#include "harness/support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanecheck {

static std::string beside(StringRef path, StringRef extension) {
  return (path.drop_back(sys::path::extension(path).size()) + extension).str();
}

bool isTritonSource(StringRef path) {
  return path.ends_with(".ttir") ||
         (path.ends_with(".ttgir") && !sys::fs::exists(beside(path, ".ttir")));
}

static Error addMetadata(const std::string &path, CaseOptions &options) {
  Expected<std::string> text = readFile(path);
  if (!text)
    return text.takeError();
  Expected<json::Value> value = json::parse(*text);
  if (!value)
    return createFileError(path, value.takeError());
  json::Path::Root root;
  json::ObjectMapper mapper(*value, root);
  uint64_t sharedBytes = 0, warps = 0;
  if (!mapper || !mapper.map("shared", sharedBytes) || !mapper.map("num_warps", warps))
    return createFileError(path, root.getError());
  options.sharedBytes = options.sharedBytes.value_or(sharedBytes);
  return options.set("--warps", utostr(warps));
}

Error addTritonEntry(StringRef source, CaseOptions &options) {
  std::string assembly =
      beside(source, sys::fs::exists(beside(source, ".ptx")) ? ".ptx" : ".amdgcn");
  if (!sys::fs::exists(assembly))
    return createStringError(source + " has no .ptx or .amdgcn beside it; to compile it, give "
                                      "--triton PYTHON");
  if (Error error = GivenCode::readAssembly(assembly).moveInto(options.toolchain.code))
    return error;
  std::string metadata = beside(source, ".json");
  if (sys::fs::exists(metadata))
    return addMetadata(metadata, options);
  // A dump has none, but its layouts say how many warps they are for.
  std::string layouts = expectedToOptional(readFile(beside(source, ".ttgir"))).value_or("");
  StringRef warps = StringRef(layouts).split(".num-warps\" = ").second.take_while(isDigit);
  return warps.empty() ? Error::success() : options.set("--warps", warps);
}

} // namespace lanecheck
