// What loads, stores and atomics share. Their families differ only in how they form an address, and
// in the counter that waits for them.
#pragma once

#include "oracles/machine/amdgcn/Addressing.h"
#include "oracles/machine/amdgcn/Opcode.h"
#include "oracles/machine/amdgcn/Wavefront.h"
#include "oracles/simt/BufferResource.h"
#include "oracles/simt/FewValues.h"

#include <bit>

namespace lanecheck::amdgcn {

/// What `Opcode::variant` holds. `result` is the type in memory of a load, `sources[0]` of a store.
struct Shape {
  Family family;
  /// Loads: only this half of the register is written. Stores: the data starts in the high half.
  enum class Half : uint8_t { None, Low, High } half = Half::None;
  /// LDS instructions with two addresses: the unit of their offsets, in elements.
  uint8_t pairStride = 0;
  /// Of an atomic, also if it is packed.
  bool isFloat = false;
};

inline Shape shapeOf(const Instruction &instruction) {
  return std::bit_cast<Shape>(instruction.opcode->variant);
}

inline Action actionOf(const Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  return opcode.compute ? Action::Atomic : opcode.sourceCount() ? Action::Store : Action::Load;
}

/// Takes the address and what follows it. The data of a store stands between its two parts.
void takeAddressAndData(Statement &statement, Instruction &instruction, Type data,
                        unsigned dataOperands);

/// One memory instruction in progress: which lanes take part, at which generic addresses, and what
/// is ordered before them. Making one counts the instruction.
class Transfer {
public:
  Transfer(Wavefront &wave, const Instruction &instruction);

  /// The access to one element of the instruction's one or two, `byte` bytes into it.
  Access access(unsigned lane, unsigned width, unsigned element = 0, unsigned byte = 0) const;
  /// Where data chooses a load's address: what `read` gives for the access to each, joined.
  Term readEach(unsigned lane, const Access &access,
                llvm::function_ref<Term(const Access &)> read) const;
  /// What such an access gives, if memory has given `value`: zero where it is out of range.
  Term ifInRange(unsigned lane, unsigned width, unsigned byte, Term value) const;
  Space spaceOf(unsigned lane) const { return spaceAt(addresses[lane]); }

  /// Call for each store or atomic: scalar loads are not ordered with it.
  void noteStore(const Access &access, Term value);

  /// Starts the load of one register, and gives each lane `valueOf(lane)`.
  void deliver(unsigned word, llvm::function_ref<Term(unsigned)> valueOf);

  /// Starts to put `value` in one of the lane's words of LDS.
  void deliverToShared(unsigned lane, unsigned word, Term value);

  /// A wave performs its memory instructions in program order.
  void finish() { wave.run.memory.waveBarrier(wave.index, lowBits(wave.size)); }

  /// Those that take part.
  llvm::SmallVector<uint8_t, 64> lanes;

private:
  bool touches(Space space) const { return spaces >> static_cast<unsigned>(space) & 1; }
  uint64_t addressOf(const Addressing &addressing, unsigned lane);
  BufferOperands bufferOperandsOf(unsigned lane) const;
  void issue();
  Registers::Load loadOf(unsigned word, Counter counter) const;

  Wavefront &wave;
  const Instruction &instruction;
  Shape shape;
  Action action;
  /// Of one element.
  unsigned bytes;
  /// For the lanes outside LDS.
  Queue queue;
  Scope scope;
  const Horizon *globalHorizon = nullptr, *sharedHorizon = nullptr;
  /// Just before its accesses.
  Time start = 0;
  /// A bit for each that a lane touches.
  unsigned spaces = 0;
  bool mayOvertakeScalarLoad = false;
  std::array<Term, 64> guards;
  std::array<uint64_t, 64> addresses;
  /// By lane, for a buffer other than scratch. Each word then has its own address and range check.
  std::vector<BufferOperands> buffers;
  /// By lane, if data chooses its address. `addresses` has the first.
  llvm::DenseMap<unsigned, llvm::SmallVector<AddressCase, 2>> choices;
};

} // namespace lanecheck::amdgcn
