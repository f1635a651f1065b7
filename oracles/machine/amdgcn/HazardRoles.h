// The parts that an instruction can play in a hazard, and the registers that it reads and writes.
#pragma once

#include "oracles/machine/amdgcn/Instruction.h"

#include <string>

namespace lanecheck::amdgcn {

namespace role {
enum : Roles {
  // Each instruction has one unit. Branches and waits belong to the scalar ALU.
  ScalarAlu = 1 << 0,
  VectorAlu = 1 << 1,
  ScalarMemory = 1 << 2,
  VectorMemory = 1 << 3,
  SharedMemory = 1 << 4,
  AnyUnit = (1 << 5) - 1,

  // These follow from the mnemonic.
  Flat = 1 << 5,
  Buffer = 1 << 6,
  Store = 1 << 7,
  Atomic = 1 << 8,
  Transcendental = 1 << 9,
  DotProduct = 1 << 10,
  ReadLane = 1 << 11,
  WriteLane = 1 << 12,
  Permlane = 1 << 13,
  /// Reads and writes both of its operands.
  Swap = 1 << 14,
  AccumulatorRead = 1 << 15,
  AccumulatorWrite = 1 << 16,
  WideMultiplyAdd = 1 << 17,
  WideShift = 1 << 18,
  SetRegister = 1 << 19,
  GetRegister = 1 << 20,
  /// M0 is added to the number of its source, or of its destination.
  RelativeSource = 1 << 21,
  RelativeResult = 1 << 22,
  Nop = 1 << 23,
  VectorNop = 1 << 24,
  Wait = 1 << 25,
  Delay = 1 << 26,
  AluWait = 1 << 27,
  Clause = 1 << 28,
  Message = 1 << 29,
  SavesExec = 1 << 30,
  Call = 1ULL << 31,
  FloatAtomic = 1ULL << 32,
  SetsDenormalMode = 1ULL << 33,
  ControlsScalarCache = 1ULL << 34,
  Sleep = 1ULL << 35,
  SelectsByMask = 1ULL << 36,

  // These follow from the operands.
  MovesByDpp = 1ULL << 37,
  /// SDWA or `op_sel` puts the result in part of a register.
  PlacesResult = 1ULL << 38,
  WritesVgpr = 1ULL << 39,
  WritesSgpr = 1ULL << 40,
  ChangesExec = 1ULL << 41,
  /// It hands more than 64 bits of each lane to memory.
  WideData = 1ULL << 42,
  WritesVcc = 1ULL << 43,
  WritesHalfOfVcc = 1ULL << 44,

  /// The mnemonic or a modifier says that the load goes to LDS, at the address in M0.
  LoadsToShared = 1ULL << 45,
  ScalesByVcc = 1ULL << 46,
};
} // namespace role

Roles rolesOfMnemonic(llvm::StringRef mnemonic);
Roles rolesOfOperands(const Instruction &instruction);

/// The counters of `s_wait_alu`, as fields of its immediate. It waits for those that are zero.
enum AluCounter : uint16_t {
  ScalarWritesOfScalarAlu = 0x0001,
  VccWritesOfVectorAlu = 0x0002,
  ScalarWritesOfVectorAlu = 0x0e00,
  VectorWrites = 0xf000,
};

/// Consecutive registers of one file.
struct RegisterRange {
  Operand::Kind file = Operand::None;
  uint16_t first = 0, count = 0;

  bool overlaps(RegisterRange other) const {
    return file == other.file && first < other.first + other.count && other.first < first + count;
  }
  bool operator==(const RegisterRange &) const = default;
};

/// What M0 adds to register numbers: bits 0 to 2 of `operands` are the sources, bit 3 the result.
struct Indexing {
  unsigned operands = 0;
  uint16_t offset = 0;
  bool operator==(const Indexing &) const = default;
};

/// An instruction as it executes.
struct Issued {
  static constexpr unsigned slotCount = 6;

  const Instruction *instruction = nullptr;
  Indexing indexing;

  bool is(Roles roles) const { return instruction->roles & roles; }
  bool waitsFor(AluCounter counter) const {
    return is(role::AluWait) && !(instruction->immediate & counter);
  }
  /// Empty unless the operand is a register.
  RegisterRange at(unsigned slot) const;
  /// The slots from this one on are read.
  unsigned firstSource() const;
  bool reads(RegisterRange range) const;
  bool writes(RegisterRange range) const;
  /// Of a VGPR, whose halves count as registers of their own.
  bool writesSource(const Issued &reader, unsigned slot) const;
  /// The first result is in slot `Result`. This is the other one, if there is one.
  RegisterRange secondResult() const;
  /// The mnemonic and the line.
  std::string name() const;
  bool operator==(const Issued &) const = default;
};

} // namespace lanecheck::amdgcn
