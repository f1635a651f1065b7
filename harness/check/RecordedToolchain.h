// A saved finding names its toolchain, and `check` replays it with that. But a file from elsewhere
// must not choose what is run. So only options that this user has given before are followed.
#pragma once

#include "harness/toolchain/ToolchainOptions.h"

namespace lanecheck {

/// What a file says of the toolchain that its cases are for.
struct FileToolchain {
  /// From `recordOf`.
  std::vector<std::string> record;
  /// What a compiler has left beside it.
  std::optional<GivenCode> code;

  bool operator==(const FileToolchain &) const = default;
};

/// Notes in the user's cache that the user has given these options.
void rememberAsGiven(const ToolchainOptions &options);

/// The given options, and the recorded ones where those leave a choice. If those must not
/// be followed, the result has an objection.
ToolchainOptions withRecord(ToolchainOptions given, const FileToolchain &ofFile);

} // namespace lanecheck
