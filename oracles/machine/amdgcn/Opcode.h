// The instruction table. A row says how to bind the operands of a statement and how to execute the
// result. Arithmetic rows share both, and differ in their types, traits and `compute`.
#pragma once

#include "oracles/machine/amdgcn/Instruction.h"
#include "oracles/terms/Term.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

namespace lanecheck::amdgcn {

class Statement;
class Wavefront;
struct Alu;

enum Trait : uint32_t {
  /// The first two sources change places.
  Reversed = 1 << 0,
  /// Writes a lane mask, or SCC.
  WritesCarry = 1 << 1,
  /// Reads a lane mask, or SCC.
  ReadsCarry = 1 << 2,
  /// The last source is the destination.
  Accumulates = 1 << 3,
  /// An integer instruction whose `compute` obeys `clamp`.
  Saturates = 1 << 4,
  /// `compute` looks at the lane's number.
  UsesLane = 1 << 5,
  /// Works on both halves of each operand; the types are those of one half.
  Packed = 1 << 6,
  /// `op_sel_hi` says which sources are f16 and which are f32.
  MixedPrecision = 1 << 7,
  /// On gfx9, a 16-bit result of up to two sources zeroes the high half, and one of three sources
  /// preserves it. This marks the exceptions.
  OtherHighHalfRule = 1 << 8,
  WritesHighHalf = 1 << 9,
  WritesExec = 1 << 10,
  /// SCC tells whether the result is not zero.
  TestsResult = 1 << 11,
  /// The last source is a 16-bit immediate.
  ShortImmediate = 1 << 12,
  /// A branch to a label.
  Branches = 1 << 13,
  /// The next instruction does not follow this one.
  EndsBlock = 1 << 14,
  IsBarrier = 1 << 15,
  ComparesAndSwaps = 1 << 16,
  /// The sources change places before DPP, which so moves the second: on every chip, or before
  /// gfx11.
  DppOnSecond = 1 << 17,
  DppOnSecondBeforeGfx11 = 1 << 18,
  /// Moves values between lanes, or branches on all of them.
  SeesOtherLanes = 1 << 19,
  /// It has no operands, so even its first word is a modifier.
  OnlyModifiers = 1 << 20,
  /// `compute` deals with the denormal mode.
  FlushesByItself = 1 << 21,
};

using Compute = Term (*)(Alu &);

struct Opcode {
  /// Null if the operands do not matter.
  void (*bind)(Statement &, Instruction &) = nullptr;
  void (*execute)(Wavefront &, const Instruction &) = nullptr;
  Type result;
  /// Those past the last have width 0.
  std::array<Type, 3> sources = {};
  Compute compute = nullptr;
  uint32_t traits = 0;
  /// For rows that share their functions: a predicate, a counter, an address space.
  uint32_t variant = 0;
  /// Of an atomic: what `Memory::atomic` is told.
  Op step = Op::Select;
  /// The table fills them in.
  Roles roles = 0;

  bool has(uint32_t trait) const { return traits & trait; }
  unsigned sourceCount() const {
    return (sources[0].width != 0) + (sources[1].width != 0) + (sources[2].width != 0);
  }
};

class OpcodeTable {
public:
  /// Takes a mnemonic without the suffix of its encoding. Null if it is not modelled.
  static const Opcode *find(llvm::StringRef mnemonic);

  /// `names` are the spellings of all generations, with spaces between them. In them, `%` stands
  /// for `type` as mnemonics write it: `u16`, `i32`, `f64`.
  void add(const llvm::Twine &names, const Opcode &opcode, Type type = {});

private:
  llvm::StringMap<Opcode> opcodes;
};

void addAtomicOpcodes(OpcodeTable &table);
void addControlOpcodes(OpcodeTable &table);
void addCrossLaneOpcodes(OpcodeTable &table);
void addMathOpcodes(OpcodeTable &table);
void addMemoryOpcodes(OpcodeTable &table);
void addScalarOpcodes(OpcodeTable &table);
void addVectorComparisonOpcodes(OpcodeTable &table);
void addVectorFloatOpcodes(OpcodeTable &table);
void addVectorIntegerOpcodes(OpcodeTable &table);
void addWaitOpcodes(OpcodeTable &table);

/// For an instruction whose one operand is a number. It goes in `Instruction::immediate`.
void bindImmediate(Statement &statement, Instruction &instruction);

} // namespace lanecheck::amdgcn
