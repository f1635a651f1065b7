// Checks a file as `check` does, and keeps what is needed to shrink the cases that fail.
#pragma once

#include "harness/check/CaseOptions.h"
#include "harness/triage/Failure.h"

namespace lanecheck {

struct Replayed {
  /// The first of each verdict, for each module of the file. They are not yet blamed.
  std::vector<Failure> failures;
  /// Every case was proved or tested.
  bool passes = true;
};

/// The file's header supplies what `given` leaves open. A saved hang is given
/// `patienceWithHang`.
llvm::Expected<Replayed> replayFile(Checker &checker, llvm::StringRef path,
                                    const CaseOptions &given = {},
                                    Patience patienceWithHang = Patience::Short);

} // namespace lanecheck
