// Builds the worker against someone else's LLVM and MLIR, and keeps it in the user's cache.
#pragma once

#include "llvm/Support/Error.h"

#include <string>

namespace lanecheck {

/// The path of a worker for this install or build tree, or for an empty prefix the one that was
/// built with lanecheck. It is rebuilt if a header or library that went into it has changed in any
/// way. Threads and processes may ask at once. A failed build's error holds the tools' own words.
llvm::Expected<std::string> workerFor(llvm::StringRef prefix);

/// Where `opt`, `llc` and the other stock tools of that prefix are.
std::string toolsFolderOf(llvm::StringRef prefix);

} // namespace lanecheck
