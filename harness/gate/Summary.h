// A gate's outcome for people: on the terminal, in a pull request, and in a CI system's test list.
#pragma once

#include "harness/gate/Gate.h"

namespace lanecheck {

/// "2 regressions in 31 cases", or that no output changed, and so on.
std::string headlineOf(const GateOutcome &outcome);

void printSummary(llvm::raw_ostream &out, const GateOutcome &outcome, llvm::StringRef folder);

/// Writes `summary.md`, `junit.xml` and `regressions/ID/`.
llvm::Error writeSummary(const GateOutcome &outcome, llvm::StringRef folder);
/// Removes those, so that a run that fails leaves no older answer behind.
llvm::Error removeSummary(llvm::StringRef folder);

} // namespace lanecheck
