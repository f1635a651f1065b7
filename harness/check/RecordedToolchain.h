// A saved finding names its toolchain, and `check` replays it with that. But a file from elsewhere
// must not choose what is run. So only options that this user has given before are followed.
#pragma once

#include "harness/toolchain/ToolchainOptions.h"

namespace lanecheck {

/// Notes in the user's cache that the user has given these options.
void rememberAsGiven(const ToolchainOptions &options);

/// The given options, and the recorded ones where those leave a choice. `record` is from
/// `recordOf`. If it must not be followed, the result has an objection.
ToolchainOptions withRecord(ToolchainOptions given, llvm::ArrayRef<std::string> record);

} // namespace lanecheck
