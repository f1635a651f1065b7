// The way from a file that a user names to its cases: read it, add the options of its header, and
// parse and plan each of its modules.
#pragma once

#include "harness/check/CaseOptions.h"
#include "harness/check/SourceFile.h"

#include "llvm/ADT/StringSet.h"

namespace lanecheck {

/// MLIR or LLVM IR, with the given options and those of its file's header.
struct PreparedFile {
  SourceFile file;
  CaseOptions options;
};

/// CUDA, HIP and OpenCL give one for each target, as their IR depends on it. Others give one.
llvm::Expected<std::vector<PreparedFile>>
prepareFile(llvm::StringRef path, const CaseOptions &given, const ToolchainOptions &toolchain);

/// One module of a file. What it refers to lasts only as long as the call that it is given to.
struct ModuleCases {
  llvm::StringRef fileName;
  /// The given ones, with those of the header.
  const CaseOptions &options;
  const SourceModule &module;
  std::vector<Case> cases;
};

/// Stops at the first error, be it the file's or the action's. The checker is left with the
/// toolchain that the file's cases are for.
llvm::Error forEachModuleOf(llvm::StringRef path, const CaseOptions &given, Checker &checker,
                            llvm::function_ref<llvm::Error(ModuleCases)> action);

/// Fails if `--function` names one that is not among the planned ones.
llvm::Error requireWantedFunctions(const CaseOptions &given, const llvm::StringSet<> &planned);

} // namespace lanecheck
