// What each `Edit` does to the instructions of an LLVM function. The editor then gives the function
// its new signature, verifies it and drops what is dead.
#pragma once

#include "harness/triage/Edits.h"

#include "llvm/ADT/SetVector.h"

namespace llvm {
class BranchInst;
class Function;
class Instruction;
class PHINode;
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

// LlvmBranchEdits.cpp

/// What decides when a loop ends. A change to it would mostly make the loop endless.
llvm::SetVector<llvm::Instruction *> loopControlOf(llvm::Function &function);
/// Whether the phi could be replaced by that one of its operands.
bool isKnownBefore(const llvm::Value &operand, llvm::PHINode &phi);
/// `Edit::Flatten`, `Edit::TwoTrips` and `Edit::EndEarly`.
bool flatten(llvm::BranchInst &branch);
bool endInSecondTrip(llvm::BranchInst &branch);
bool endEarly(llvm::BranchInst &branch);

} // namespace lanecheck
