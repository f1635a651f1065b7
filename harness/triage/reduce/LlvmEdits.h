// What each `Edit` does to the instructions of an LLVM function. The editor then gives the function
// its new signature, verifies it and drops what is dead.
#pragma once

#include "harness/triage/reduce/Edits.h"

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

/// False if the edit does not suit the instruction.
bool editInstruction(llvm::Instruction &instruction, Edit edit, SignatureChange &signature);

/// Being convergent is part of the meaning, and stays.
void dropAttributes(llvm::Function &function, bool keepsDenormalModes = false);

/// Not a thread id, nor what may be an index or a divisor: not just any value will do for those.
bool isReplaceable(const llvm::Instruction &instruction);
/// Null unless it is an `llvm.vector.reduce`.
llvm::Value *reducedVector(llvm::Instruction &instruction);
/// A value of that type for `user`. A vector of an odd width is cut from a wider argument.
llvm::Value *newArgument(llvm::Type *type, llvm::Instruction &user, llvm::StringRef name,
                         SignatureChange &signature);
/// Erases the instruction. False, and no change, if the value is null or undefined.
bool replace(llvm::Instruction &instruction, llvm::Value *value);

// LlvmPlainEdits.cpp: the edits of these names.

bool unroll(llvm::Instruction &instruction);
bool dropConstants(llvm::Instruction &instruction, SignatureChange &signature);
bool makeOpaque(llvm::Instruction &instruction, SignatureChange &signature);
bool makeSum(llvm::Instruction &instruction);
bool makeSumOfArguments(llvm::Instruction &instruction, SignatureChange &signature);
bool makeMinimum(llvm::Instruction &instruction, SignatureChange &signature);

// LlvmMutations.cpp

/// One of the changes of `Editor::mutate`. False if the one that it drew does not suit.
bool mutateInstruction(llvm::Function &function, gen::Random &random, SignatureChange &signature);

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
