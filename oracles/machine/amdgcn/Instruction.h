// A decoded AMDGCN instruction. Decoding settles everything that the text decides, so that the many
// encodings of one operation look alike when they execute.
#pragma once

#include "oracles/simt/Synchronisation.h"
#include "oracles/terms/Type.h"

#include "llvm/ADT/StringRef.h"

#include <array>

namespace lanecheck::amdgcn {

struct Opcode;

/// A set of the bits in `HazardRoles.h`.
using Roles = uint64_t;

/// Scalar registers with names. The numbered ones come first.
enum ScalarRegister : uint16_t {
  VccLow = 106,
  VccHigh,
  FirstTrapTemporary,
  M0 = FirstTrapTemporary + 16,
  Scc,
  ExecLow,
  ExecHigh,
  FlatScratchLow,
  FlatScratchHigh,
  ScalarRegisterCount,
};

/// The accumulation registers follow the ordinary vector registers.
constexpr unsigned firstAccumulator = 256;
constexpr unsigned vectorRegisterCount = 512;

/// How an instruction reads an operand.
struct Type {
  uint16_t width = 0;
  Format format = Format::None;
  bool isSigned = false;

  constexpr bool isFloat() const { return format != Format::None; }
  constexpr unsigned words() const { return (width + 31) / 32; }
};

constexpr Type bitsType(unsigned width) { return {static_cast<uint16_t>(width)}; }
constexpr Type flag = {1}, u16 = {16}, u32 = {32}, u64 = {64};
constexpr Type i16 = {16, Format::None, true}, i32 = {32, Format::None, true},
               i64 = {64, Format::None, true};
constexpr Type f16 = {16, Format::F16}, f32 = {32, Format::F32}, f64 = {64, Format::F64};

/// Part of a 32-bit register.
struct Field {
  /// What extends a source, or goes in the rest of a destination.
  enum class Fill : uint8_t { Zero, Sign, Preserve };

  uint8_t lowest = 0;
  /// 0 for whole registers.
  uint8_t width = 0;
  Fill fill = Fill::Zero;
};

struct Operand {
  enum Kind : uint8_t {
    /// Absent, `off` or `null`: reads as zero and drops what is written.
    None = 1,
    Scalar = 2,
    Vector = 4,
    Constant = 8,
    /// `Instruction::reference`, with `value` as the addend.
    Symbol = 16,
  };

  Kind kind = None;
  bool negate = false;
  bool absolute = false;
  Field field;
  /// The first register.
  uint16_t index = 0;
  Type type;
  uint64_t value = 0;
};

/// Where arithmetic and cross-lane instructions keep their operands.
enum AluSlot { Result, CarryOut, Source0, Source1, Source2, CarryIn };
/// Where memory instructions keep theirs.
enum MemorySlot { Loaded, Address, Data, SecondData, Base, ScalarOffset };

/// A use of a symbol: `name`, `name@rel32@lo`, `(name-origin)>>32`.
struct Reference {
  enum class Kind : uint8_t { Label, Absolute, Relative, TableEntry, Difference };

  llvm::StringRef name;
  llvm::StringRef origin;
  Kind kind = Kind::Label;
  bool isHighWord = false;
};

/// Data-parallel primitives: the first source comes from another lane.
struct Dpp {
  enum class Pattern : uint8_t {
    None,
    Quad,
    Octet,
    RowShiftLeft,
    RowShiftRight,
    RowRotateRight,
    WaveShiftLeft,
    WaveShiftRight,
    WaveRotateLeft,
    WaveRotateRight,
    RowMirror,
    HalfRowMirror,
    RowBroadcast,
    RowShare,
    RowXor,
  };

  Pattern pattern = Pattern::None;
  uint8_t rowMask = 0xf;
  uint8_t bankMask = 0xf;
  /// An invalid source lane gives zero. Otherwise it disables the write.
  bool zeroIfInvalid = false;
  bool fetchesInactive = false;
  /// The amount, or the lane selectors.
  uint32_t argument = 0;
};

struct Instruction {
  /// Null if something here is not modelled; `unmodelled` then names it.
  const Opcode *opcode = nullptr;
  llvm::StringRef mnemonic;
  llvm::StringRef unmodelled;
  unsigned line = 0;
  /// In bytes. Exact only between `s_getpc_b64` and the references that count from it.
  uint32_t address = 0;
  /// Its place in an order in which only the closing branches of loops go back.
  uint32_t rank = 0;
  /// Of a branch: the index of the instruction that it goes to.
  uint32_t target = 0;

  Roles roles = 0;
  std::array<Operand, 6> operands;
  Reference reference;
  Dpp dpp;
  /// Byte offsets of memory instructions; the packed immediates of others.
  int32_t immediate = 0;
  int32_t secondImmediate = 0;
  /// Packed instructions, a bit for each source: which half feeds the low and the high result.
  std::array<uint8_t, 2> halves = {0, 7};
  /// The same for negation.
  std::array<uint8_t, 2> negations = {0, 0};
  /// The result is multiplied by two to this power.
  int8_t outputScale = 0;
  bool clamp = false;
  /// The next instruction reads its sources before this one writes.
  bool isDualIssued = false;
  /// A later branch goes back to it, or to before it.
  bool isInLoop = false;
  /// Of a memory instruction: whom its modifiers make it coherent with, and their bits.
  Scope scope = Scope::Thread;
  uint8_t cachePolicy = 0;
  /// What it does to one lane may depend on which others are active.
  bool seesOtherLanes = false;
  /// Of a buffer access: `Address` has an index, an offset, or both in that order.
  bool hasIndex = false, hasOffset = false;
};

} // namespace lanecheck::amdgcn
