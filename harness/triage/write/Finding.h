// The files of a finding: all that is needed to file the bug, and to reproduce it without
// lanecheck.
#pragma once

#include "harness/support/Files.h"
#include "harness/triage/identify/Cause.h"

namespace lanecheck {

/// The program, after the header that makes `check` replay it.
std::string caseFileOf(const Failure &failure);

/// `failure` is shrunk and blamed. It is lowered once more. `longer` is what it was before `shrinkAtRandom`.
llvm::Expected<std::vector<NamedFile>> filesOf(Checker &checker,
                                               const Failure &failure, llvm::StringRef title,
                                               const std::optional<Failure> &longer = {});

} // namespace lanecheck
