// What shows a fault of Triton to someone who has only Triton: see the scripts in triton/.
#pragma once

#include "harness/triage/write/Reproducer.h"

namespace lanecheck {

/// With a test for a GPU, if one launch of one program gives a wrong value where the source allows
/// only one.
llvm::Expected<Reproducer> tritonReproducerOf(const Failure &failure, const SourceModule &module,
                                              const Lowering &lowering, llvm::StringRef python);

} // namespace lanecheck
