// What one instruction of the assembly does to registers, as the machine that runs it has decoded
// it.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace lanecheck {

struct Effects {
  enum class Role {
    Other,
    Load,
    /// Each lane reads another lane of its own.
    Exchange,
    /// One lane's value goes to all: a read of one lane, or a store to shared memory.
    Broadcast,
  };

  struct Register {
    /// No other register of the module has it.
    unsigned number = 0;
    /// It is neither a predicate nor shared by the wave.
    bool holdsLaneValue = true;
  };

  unsigned line = 0;
  llvm::StringRef mnemonic;
  Role role = Role::Other;
  /// Those that its operands name. On AMDGPU each has 32 bits.
  llvm::SmallVector<Register, 4> reads, writes;
};

} // namespace lanecheck
