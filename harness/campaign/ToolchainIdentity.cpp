#include "harness/campaign/ToolchainIdentity.h"

#include "harness/support/Text.h"
#include "harness/toolchain/WorkerBuild.h"
#include "harness/toolchain/adapters/TritonDriver.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace lanecheck {

std::string optionsOf(const ToolchainOptions &toolchain) {
  std::string text;
  for (const ToolchainOption &option : toolchainOptions())
    for (const std::string &value : option.valuesIn(toolchain))
      text += formatv(" --{0}={1}", option.name, shellWord(value));
  return text;
}

Expected<std::string> buildStampOf(const ToolchainOptions &toolchain) {
  std::vector<std::string> files = toolchain.passPlugins;
  append_range(files, toolchain.mlirPlugins);
  // The worker is linked again whenever a library of the prefix changes.
  if (!toolchain.llvmPrefix.empty())
    if (Error error = workerFor(toolchain.llvmPrefix).moveInto(files.emplace_back()))
      return error;
  if (!toolchain.llc.empty()) {
    ErrorOr<std::string> llc = sys::findProgramByName(toolchain.llc);
    files.push_back(llc ? *llc : toolchain.llc);
  }
  if (!toolchain.triton.empty()) {
    Expected<TritonDriver> driver = TritonDriver::start(toolchain.triton);
    if (!driver)
      return driver.takeError();
    files.push_back(driver->library);
  }
  if (StringRef program = getToken(toolchain.compiler).first; !program.empty())
    if (ErrorOr<std::string> path = sys::findProgramByName(program); path && sys::fs::exists(*path))
      files.push_back(*path);

  std::string stamp = LLVM_VERSION_STRING;
  for (const std::string &file : files) {
    sys::fs::file_status status;
    if (std::error_code code = sys::fs::status(file, status))
      return createFileError(file, code);
    stamp += formatv(" {0}@{1}", status.getSize(),
                     status.getLastModificationTime().time_since_epoch().count());
  }
  return stamp;
}

} // namespace lanecheck
