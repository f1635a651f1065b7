// Tells a patch that is wrong from one whose IR is right, and meets a known fault of the back end.
#pragma once

#include "harness/gate/Difference.h"
#include "harness/triage/identify/SavedFinding.h"

namespace lanecheck {

/// Whether the back end is to blame, the base's back end fails too on the IR that the patched one
/// was given, and that failure is one of `known`.
llvm::Expected<bool> exposesKnownFault(Sides sides, llvm::ArrayRef<SavedFinding> known,
                                       const Failure &patched);

} // namespace lanecheck
