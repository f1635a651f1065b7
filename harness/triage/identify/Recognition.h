// Tells whether a failure is a fault that is already saved.
#pragma once

#include "harness/triage/identify/SavedFinding.h"

namespace lanecheck {

struct Recognition {
  /// Null if the failure is none of them.
  const SavedFinding *finding = nullptr;
  /// Those that the case has all the makings of, and whose cure it survives.
  std::vector<const SavedFinding *> ruledOut;
  /// It has all the makings of one at least.
  bool mayBeKnownOnceReduced = false;

  /// All of their cures at once. While a case fails with it, it has not slid into one of them.
  Cure survivedCure() const;
};

/// Needs no reduction, and costs a check for each cure that it tries. The case must hold all that
/// one of a finding's keys names. Then the evidence is that it passes with the finding's cure or,
/// if there is none, that the toolchain's message or the broken rule is the same.
llvm::Expected<Recognition> recognise(Checker &checker, llvm::ArrayRef<SavedFinding> findings,
                                      const Failure &failure);

/// For a failure that is reduced and blamed, whose key is evidence too. If it has the key of a
/// finding whose cure it survives, `key.unlike` is set.
llvm::Expected<const SavedFinding *> recogniseReduced(Checker &checker,
                                                      llvm::ArrayRef<SavedFinding> findings,
                                                      const Failure &reduced, FaultKey &key);

/// Null if no finding has that key.
const SavedFinding *findByKey(llvm::ArrayRef<SavedFinding> findings, const FaultKey &key);

} // namespace lanecheck
