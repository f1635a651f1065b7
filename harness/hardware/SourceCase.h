// Turns a case of a source module into launches for a GPU: its PTX, one input as bytes, and what
// the model and the source allow on that input.
#pragma once

#include "harness/check/Checker.h"
#include "harness/hardware/bundle/Bundle.h"

namespace lanecheck::hardware {

struct ExportedCases {
  std::vector<BundledCase> cases;
  /// If there are none.
  std::string whyLeftOut;
  bool isDeclined = false;
};

struct InputChoice {
  /// How many inputs a case that passes gets. A finding gets one, its counterexample.
  unsigned count = 1;
  /// The first of the hostile samples that are used.
  unsigned firstSample = 0;
};

/// Lowers the case alone, and judges it. `origin` begins the names. An error means that the
/// toolchain cannot be run.
llvm::Expected<ExportedCases> exportCase(Checker &checker, const SourceModule &module,
                                         const Case &subject, llvm::StringRef origin,
                                         InputChoice inputs);

} // namespace lanecheck::hardware
