// What the instructions that stand for AMD's buffer intrinsics mean on one chip.
#pragma once

#include "oracles/reference/program/Arithmetic.h"
#include "oracles/simt/Run.h"

namespace lanecheck::reference {

/// The `number` of a `BufferAddress` or `BufferRange`: a part of an access, in bytes.
constexpr uint64_t partOfAccess(unsigned start, unsigned size) { return start << 8 | size; }

Register evaluateBufferPart(Run &run, const Instruction &instruction,
                            llvm::ArrayRef<Register> operands);

/// Whom an access with these bits of cache policy is coherent with.
Scope scopeOfCachePolicy(const Chip &chip, Opcode access, unsigned policy);

} // namespace lanecheck::reference
