// What the text of a function shows without running it.
#pragma once

#include "oracles/machine/amdgcn/Module.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace lanecheck::amdgcn {

/// The function itself, and all whose addresses it takes, directly or through those.
llvm::SmallVector<const Function *> withCallees(const Module &module, const Function &function);

/// Whether the function may read what a vector register holds on entry, other than by an
/// instruction that `isHarmless`. It errs towards true.
bool mayReadInitialVector(const Module &module, const Function &function, unsigned number,
                          llvm::function_ref<bool(const Instruction &)> isHarmless = {});

/// Whether some instruction reads the scalar register before any, in the order of the text, writes
/// it.
bool readsScalarFirst(const Module &module, const Function &function, unsigned number);

} // namespace lanecheck::amdgcn
