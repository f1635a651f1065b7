// The way from a file that a user names to its cases: read it, add the options of its header, and
// parse and plan each of its modules.
#pragma once

#include "harness/check/CaseOptions.h"

namespace lanecheck {

/// One module of a file. What it refers to lasts only as long as the call that it is given to.
struct ModuleCases {
  llvm::StringRef fileName;
  /// The given ones, with those of the header.
  const CaseOptions &options;
  const SourceModule &module;
  std::vector<Case> cases;
};

/// Stops at the first error, be it the file's or the action's.
llvm::Error forEachModuleOf(llvm::StringRef path, const CaseOptions &given, Checker &checker,
                            llvm::function_ref<llvm::Error(ModuleCases)> action);

/// Fails if `--function` names one that is not among the planned ones.
llvm::Error requireWantedFunctions(const CaseOptions &given,
                                   llvm::function_ref<bool(llvm::StringRef)> isPlanned);

} // namespace lanecheck
