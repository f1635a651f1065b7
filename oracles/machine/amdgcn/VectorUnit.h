// The encodings of vector arithmetic, written once for all of it: VOP3 modifiers, `op_sel`, 16-bit
// registers, SDWA, DPP, packed halves and dual issue.
#pragma once

#include "oracles/machine/amdgcn/Opcode.h"

namespace lanecheck::amdgcn {

void bindVector(Statement &statement, Instruction &instruction);
void executeVector(Wavefront &wave, const Instruction &instruction);
/// For the `v_s_` instructions, which go from one scalar to another whatever EXEC is.
void bindUniformVector(Statement &statement, Instruction &instruction);
void executeUniformVector(Wavefront &wave, const Instruction &instruction);

// Rows of the opcode table.

inline Opcode row(Type result, std::array<Type, 3> sources, Compute compute, uint32_t traits = 0,
                  uint32_t variant = 0) {
  return {bindVector, executeVector, result, sources, compute, traits, variant};
}
inline Opcode unary(Type t, Compute compute) { return row(t, {t}, compute); }
inline Opcode twoOf(Type t, Compute compute, uint32_t traits = 0) {
  return row(t, {t, t}, compute, traits);
}
inline Opcode threeOf(Type t, Compute compute, uint32_t traits = 0) {
  return row(t, {t, t, t}, compute, traits);
}

} // namespace lanecheck::amdgcn
