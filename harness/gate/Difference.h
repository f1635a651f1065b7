// Lowers the same cases with two toolchains, and judges those that come out differently.
#pragma once

#include "harness/check/Checker.h"
#include "harness/gate/Listing.h"

namespace lanecheck {

/// What a patch did to a case whose output it changed.
enum class Change {
  /// A new finding, another kind of finding, or a refusal of what was lowered without a finding.
  Regression,
  NewlyUndecided,
  /// A finding that is gone, also by a refusal to lower the case.
  Fixed,
  NewlyLowered,
  /// The same kind of finding on both sides.
  StillFailing,
  /// A new finding that is a known fault of both back ends: see Exposure.h.
  Exposed,
  Harmless,
};

Change changeBetween(Verdict base, Verdict patched);

struct Difference {
  /// Among the cases that were compared.
  size_t index = 0;
  Result base, patched;
  /// Zero where there is no assembly.
  CodeSize baseSize, patchedSize;
  /// Whether the two back ends were given different IR.
  bool hasOtherIr = false;
  bool exposesKnownFault = false;

  Change change() const {
    return exposesKnownFault ? Change::Exposed : changeBetween(base.verdict, patched.verdict);
  }
};

/// One thread's two toolchains.
struct Sides {
  Checker &base, &patched;

  /// Of a file's cases, leaves those that mean the same to both toolchains.
  void keepComparable(Language language, std::vector<Case> &cases) const;

  llvm::Expected<std::vector<Difference>> compare(const SourceModule &module,
                                                  llvm::ArrayRef<Case> cases) const;
};

} // namespace lanecheck
