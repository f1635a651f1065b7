// Where a proof fails and the hostile inputs find nothing: looks for an input that opens the gap.
// It frees a few inputs below the place where the forms differ, and holds the rest at an identity.
// Before it asks Z3, it tries `searchAtRandom`.
#pragma once

#include "oracles/judge/Refuter.h"
#include "oracles/judge/proof/Prover.h"

namespace lanecheck {

std::optional<Counterexample> searchGaps(Launch &launch, Inquiry &inquiry, Refuter &refuter,
                                         llvm::ArrayRef<Output> outputs, llvm::ArrayRef<Gap> gaps,
                                         bool isThorough);

/// The roots, simplified, with each input that is not `free` at its value in `held`.
std::vector<Term> restrictTo(Launch &launch, llvm::ArrayRef<Term> roots, llvm::ArrayRef<Term> free,
                             const Launch::InputValues &held);

/// Each input at the value that `op` ignores, where it has the op's kind of type. Flags are set.
Launch::InputValues identityInputs(Op op);

} // namespace lanecheck
