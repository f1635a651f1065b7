// `reproduce.sh`, which fails while the fault is there and passes once it is fixed, and a test for
// LLVM's own suite. Both run only the blamed step.
#pragma once

#include "harness/support/Files.h"
#include "harness/triage/write/Exhibit.h"

namespace lanecheck {

struct Reproducer {
  /// The script without its preamble.
  std::string commands;
  /// The script, and the files that it reads.
  std::vector<NamedFile> files;
};

Reproducer reproducerOf(const Failure &failure, const Exhibit &exhibit, const Signature &signature,
                        const ToolchainOptions &toolchain, llvm::StringRef title);

/// `description` becomes its comment. Nothing if no stock tool comes near the step.
std::optional<NamedFile> litTestOf(const Failure &failure, const Exhibit &exhibit,
                                   llvm::ArrayRef<std::string> description);

} // namespace lanecheck
