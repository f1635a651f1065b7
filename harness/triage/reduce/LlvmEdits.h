// What each `Edit` does to the instructions of an LLVM function. The editor then gives the function
// its new signature, verifies it and drops what is dead.
#pragma once

#include "harness/triage/reduce/Edits.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Function;
class Type;
class Value;
} // namespace llvm

namespace lanecheck {

struct SignatureChange {
  /// Each is to be replaced by a new argument.
  llvm::SmallVector<llvm::Value *> arguments;
  /// Null if it stays.
  llvm::Type *resultType = nullptr;
};

/// False if the edit suits none of the `count` instructions from `first` on.
bool editInstructions(llvm::Function &function, Edit edit, unsigned first, unsigned count,
                      SignatureChange &signature);

/// Being convergent is part of the meaning, and stays.
void dropAttributes(llvm::Function &function, bool keepsDenormalModes = false);

/// Gives each value in the function the type that `map` has for its old one. A constant vector that
/// gets shorter keeps its first, or its last, elements.
void retype(llvm::Function &function, llvm::function_ref<llvm::Type *(llvm::Type *)> map,
            bool keepsFirst, SignatureChange &signature);

} // namespace lanecheck
