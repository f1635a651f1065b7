// How each family of memory instructions forms an address, and which addresses it must not form.
#pragma once

#include "oracles/machine/amdgcn/Wavefront.h"

namespace lanecheck::amdgcn {

enum class Family : uint8_t { Flat, Global, Scratch, Buffer, Shared, Scalar };

/// The aperture that a generic address lies in.
inline Space spaceAt(uint64_t address) {
  uint64_t window = address >> 32 << 32;
  return window == sharedWindow    ? Space::Shared
         : window == privateWindow ? Space::Private
                                   : Space::Global;
}

/// Faults for an access that happens under `guard`.
[[noreturn]] void trapIf(Wavefront &wave, Term guard, const llvm::Twine &what);

/// The addresses of one instruction.
class Addressing {
public:
  /// `offset` is its immediate, and `bytes` the size of its access.
  Addressing(Wavefront &wave, const Instruction &instruction, Family family, int64_t offset,
             unsigned bytes);

  /// The generic address, for a lane that takes part and has `own` in its address operand.
  uint64_t addressOf(unsigned lane, uint64_t own) const;

private:
  uint64_t valueOf(MemorySlot slot) const;
  bool has(MemorySlot slot) const { return instruction.operands[slot].kind != Operand::None; }
  uint64_t scalarAddress() const;
  uint64_t bufferOffset() const;
  void requireFlatScratch(unsigned lane) const;
  void checkScratch(unsigned lane, uint64_t own) const;
  [[noreturn]] void trap(unsigned lane, const llvm::Twine &what) const;

  Wavefront &wave;
  const Instruction &instruction;
  Family family;
  int64_t offset;
  unsigned bytes;
  /// What all lanes add, `offset` included.
  uint64_t uniform;
};

} // namespace lanecheck::amdgcn
