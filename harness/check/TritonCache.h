// An entry of Triton's cache or dump folder: `NAME.ttir`, with the assembly that was made of it and
// perhaps `NAME.json` beside it.
#pragma once

#include "harness/check/CaseOptions.h"

namespace lanecheck {

/// Whether a folder's file is the source of a kernel. A `.ttgir` is not, if it has a `.ttir`.
bool isTritonSource(llvm::StringRef path);

/// Gives the options the entry's assembly, and what it says of the launch.
llvm::Error addTritonEntry(llvm::StringRef source, CaseOptions &options);

} // namespace lanecheck
