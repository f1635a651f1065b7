#include "oracles/reference/program/Buffers.h"

#include "oracles/simt/BufferResource.h"

namespace lanecheck::reference {

Register evaluateBufferPart(Run &run, const Instruction &instruction,
                            llvm::ArrayRef<Register> operands) {
  if (!run.launch.target.isAmd())
    undecided("only AMD's chips have buffer resources, at line " + llvm::Twine(instruction.line));
  Term poison = Term::boolean(false);
  for (const Register &operand : operands)
    poison = run.terms.bitOr(poison, operand.poison);
  BufferElement element =
      locateInBuffer(run,
                     {.resource = operands[0].bits,
                      .index = operands.size() > 3 ? operands[3].bits : Term(),
                      .offset = operands[1].bits,
                      .scalarOffset = operands[2].bits},
                     instruction.number >> 8, instruction.number & 0xff, instruction.line);
  if (instruction.opcode == Opcode::BufferRange)
    return {{element.isInRange, poison}};
  return {{run.terms.constant(64, element.address), poison}, operands[0].origin};
}

Scope scopeOfCachePolicy(const Chip &chip, Opcode access, unsigned policy) {
  constexpr Scope scopes[] = {Scope::Wave, Scope::Workgroup, Scope::Device, Scope::System};
  if (chip.generation() >= 12)
    return scopes[policy >> 3 & 3];
  bool glc = policy & 1, dlc = policy & 4, sc1 = policy & 16;
  if (chip.generation() == 9 && chip.version >= 0x940)
    return scopes[access == Opcode::Atomic ? 2 + sc1 : 2 * sc1 + glc];
  if (access != Opcode::Load)
    return Scope::System;
  return !glc ? Scope::Wave : chip.generation() == 10 && !dlc ? Scope::Workgroup : Scope::System;
}

} // namespace lanecheck::reference
