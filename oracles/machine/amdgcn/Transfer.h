// What loads, stores and atomics share. Their families differ only in how they form an address, and
// in the counter that waits for them.
#pragma once

#include "oracles/machine/amdgcn/Opcode.h"
#include "oracles/machine/amdgcn/Wavefront.h"

#include <bit>

namespace lanecheck::amdgcn {

enum class Family : uint8_t { Flat, Global, Scratch, Buffer, Shared, Scalar };

/// What `Opcode::variant` holds. `result` is the type in memory of a load, `sources[0]` of a store.
struct Shape {
  Family family;
  /// Loads: only this half of the register is written. Stores: the data starts in the high half.
  enum class Half : uint8_t { None, Low, High } half = Half::None;
  /// LDS instructions with two addresses: the unit of their offsets, in elements.
  uint16_t pairStride = 0;
};

inline Shape shapeOf(const Instruction &instruction) {
  return std::bit_cast<Shape>(instruction.opcode->variant);
}

/// Takes the address and what follows it. The data of a store stands between its two parts.
void takeAddressAndData(Statement &statement, Instruction &instruction, Type data,
                        unsigned dataOperands);

/// One memory instruction in progress: which lanes take part, and at which generic addresses.
class Transfer {
public:
  Transfer(Wavefront &wave, const Instruction &instruction);

  /// The access to one element of the instruction's one or two, `byte` bytes into it.
  Access access(unsigned lane, unsigned width, unsigned element = 0, unsigned byte = 0) const;

  /// Call for each word that is loaded.
  void noteLoad(const Access &access);
  /// Call for each store or atomic: the scalar cache does not see it.
  void noteStore(const Access &access);

  /// Counts the instruction, and returns the counter that covers its result.
  Counter issue(bool hasResult);

  /// Starts the load of one register, and gives each lane `valueOf(lane)`.
  void deliver(unsigned word, Counter counter, llvm::function_ref<Term(unsigned)> valueOf);

  /// A wave performs its memory instructions in program order.
  void finish() { wave.run.memory.waveBarrier(wave.index, lowBits(wave.size)); }

  /// Those that take part.
  llvm::SmallVector<uint8_t, 64> lanes;

private:
  bool isWithinBarrier() const;
  void requireOutsideBarrier() const;
  uint64_t valueOf(MemorySlot slot, unsigned lane = 0, Term guard = Term::boolean(true));
  uint64_t uniformPart();
  uint64_t scratchOffset(Term resource, uint64_t waveOffset);
  uint64_t addressOf(unsigned lane);

  Wavefront &wave;
  const Instruction &instruction;
  Shape shape;
  unsigned laneCount;
  uint64_t base = 0;
  bool touchesShared = false;
  std::array<Term, 64> guards;
  std::array<uint64_t, 64> addresses;
};

} // namespace lanecheck::amdgcn
