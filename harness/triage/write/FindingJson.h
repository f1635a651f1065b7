// `finding.json`, which is what programs read of a finding, and the folders that hold one.
#pragma once

#include "harness/triage/Filing.h"
#include "harness/triage/identify/SavedFinding.h"
#include "harness/triage/write/Finding.h"

namespace lanecheck {

/// All files of a failure that is reduced and blamed. See `filesOf`.
llvm::Expected<std::vector<NamedFile>> folderOf(Checker &checker, const Failure &failure,
                                                const FaultKey &key, bool isInBase = false);

/// The case as it was met, and its `finding.json`.
std::vector<NamedFile> unreducedFolderOf(const Failure &failure, const Filing &filing,
                                         const SavedFinding::Unreduced &origin);

} // namespace lanecheck
