// The files of a finding: all that is needed to file the bug, and to reproduce it without
// lanecheck.
#pragma once

#include "harness/support/Files.h"
#include "harness/triage/Failure.h"

namespace lanecheck {

/// The program, after the header that makes `check` replay it.
std::string caseFileOf(const Failure &failure);

/// `failure` is shrunk and blamed. It is lowered once more. `folderOf` adds `finding.json`.
llvm::Expected<std::vector<NamedFile>> filesOf(Checker &checker, const Failure &failure,
                                               llvm::StringRef title);

} // namespace lanecheck
