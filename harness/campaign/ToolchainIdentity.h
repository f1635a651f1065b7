// Tells toolchains apart, so that a campaign never adds up the results of two.
#pragma once

#include "harness/toolchain/Toolchain.h"

namespace lanecheck {

/// The options that select it, each after a space. Empty for the one lanecheck was built with.
std::string optionsOf(const ToolchainOptions &toolchain);

/// Changes when the toolchain or a plugin is rebuilt in place. It builds the worker if need be.
llvm::Expected<std::string> buildStampOf(const ToolchainOptions &toolchain);

} // namespace lanecheck
