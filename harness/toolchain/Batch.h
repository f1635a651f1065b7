// Takes a request's functions through a toolchain together, and pins each failure to the function
// that causes it. Every adapter that runs a compiler uses it.
#pragma once

#include "harness/toolchain/Toolchain.h"
#include "harness/toolchain/worker/Protocol.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace lanecheck {

/// A part of a toolchain that can fail by itself, so that what comes before it is not repeated.
struct Phase {
  /// The batch fills in the functions and the limit on time. Each phase but the first gets the
  /// output of the one before as its input.
  protocol::Job job;
  llvm::function_ref<llvm::Expected<protocol::Reply>(const protocol::Job &)> run;
  /// If a program does the work, the command that repeats it. See `Step::command`.
  std::vector<std::string> command;
};

llvm::Expected<std::vector<Lowering>> lowerInPhases(const LoweringRequest &request,
                                                    const ToolchainOptions &options,
                                                    const std::vector<Phase> &phases);

} // namespace lanecheck
