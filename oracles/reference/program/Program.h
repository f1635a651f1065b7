// The form into which both source languages are decoded: a control-flow graph of scalar
// instructions that each lane executes. Vectors and aggregates are lists of slots, so moving their
// elements about takes no instruction. Calls are inlined. A pointer is its generic address.
#pragma once

#include "oracles/simt/Launch.h"
#include "oracles/simt/Synchronisation.h"
#include "oracles/terms/Elementary.h"

#include "llvm/ADT/SmallVector.h"

#include <memory>
#include <set>

namespace lanecheck::ptx {
struct Form;
} // namespace lanecheck::ptx

namespace lanecheck::reference {

/// Names one scalar in each lane. It is written by one instruction, or is a block's parameter.
using Slot = uint32_t;
using Slots = llvm::SmallVector<Slot, 4>;

constexpr ScalarType boolType = ScalarType::integer(1);
constexpr ScalarType wordType = ScalarType::integer(32);
constexpr ScalarType addressType = ScalarType::integer(64);
constexpr ScalarType resourceType = ScalarType::integer(128);

enum class Opcode : uint8_t {
  // Within one lane, with no side effect: see Arithmetic.cpp.
  Combine,   ///< Any number of operands, by `step`, from left to right unless a flag frees it.
  Overflows, ///< Whether `step` wraps.
  Saturate,  ///< `step`, clamped.
  MultiplyHigh,
  RoundedDivide, ///< Integer division, in the `Rounding` given by `number`.
  CanDivide,     ///< Whether dividing the operands is defined.
  Absolute,
  FunnelShift, ///< `step` is `Shl` or `LShr`.
  CountBits,   ///< By `step`.
  Reverse,     ///< In units of `number` bits.
  Resize,      ///< Extends or truncates.
  Extract,     ///< The bits from `number` up.
  Concat,
  Offset,       ///< An address, plus a signed index times `number`.
  CompareInt,   ///< `number` is an `IntPredicate`.
  CompareFloat, ///< `number` is a `FloatPredicate`.
  Select,
  Copy, ///< Applies only the fast-math flags.
  PoisonUnless,
  Freeze,
  Unspecified,
  OneOf,
  Ptx, ///< `number` is twice an index into `Program::ptxForms`, plus 1 for the second result.
  FloatNegate,
  FloatAbsolute,
  CopySign,
  FloatSubtract,
  FloatDivide,   ///< `number` is the error that is allowed, in halves of an ulp, or 0.
  SquareRoot,    ///< Likewise.
  MathCall,      ///< `number` is a `MathFunction`, whose accuracy is open.
  Approximation, ///< An instruction of the target. `number` is an `Elementary`.
  FusedMultiplyAdd,
  MultiplyAdd,       ///< Fused or not.
  ScaleByPowerOfTwo, ///< value, exponent.
  Mantissa,          ///< The two results of `frexp`.
  Exponent,
  Canonicalize,
  RoundToIntegral, ///< `number` is a `Rounding`.
  ConvertFloat,    ///< `number` is a `Rounding`.
  IntToFloat,
  FloatToInt,
  IsInClass, ///< `number` is the mask of `llvm.is.fpclass`.

  // What the launch provides.
  Id,            ///< `number` is an `Id`.
  GlobalAddress, ///< `number` indexes `Program::globals`.
  Allocate,      ///< Likewise, for memory that has no name outside the function.
  BufferAddress, ///< resource, offset, scalar offset, perhaps an index: see Buffers.h.
  BufferRange,   ///< Likewise: whether that part of the access is in range.
  SetInactive,   ///< value, perhaps that of inactive lanes. If `number`, the first is uniform.

  // Between the active lanes of a wave: see Exchange.cpp.
  ReduceCluster,   ///< `number` has the bits in which the ids of a cluster's lanes differ.
  ScanWave,        ///< Over the lanes up to its own. If `number` is 1, without that but in lane 0.
  ReduceMembers,   ///< value, member mask.
  Shuffle,         ///< value, offset, width. `number` is a `ShuffleMode`.
  ShuffleMembers,  ///< member mask, value, offset, segment and clamp. Likewise.
  Ballot,          ///< predicate, and perhaps a member mask.
  Match,           ///< value, member mask. The lanes with this lane's value.
  ReadLane,        ///< value, lane.
  ReadAnyLane,     ///< value, a lane that may differ between lanes and wraps round.
  ReadFirstLane,   ///< value.
  MoveDpp,         ///< old, value, control, row mask, bank mask, bound control.
  BackwardPermute, ///< byte address, value.
  Swizzle,         ///< value, pattern.
  PermuteRow,      ///< old, value, two words of selectors, fetch inactive, bound control.
                   ///< `number` is 16 to read the other row of a pair.
  PermuteEight,    ///< value, eight selectors of three bits.
  SwapHalves,      ///< value.
  SwapGroups,      ///< own value, the other's. In odd groups of `number` lanes the lane takes the
                   ///< other's from the group below. With `number + 1`, even ones from above.

  // These stay even if nothing uses their result.
  Load,       ///< address. `number` is the alignment that the source promises.
  Store,      ///< address, value. Likewise.
  Atomic,     ///< address, operands. `number` is an `AtomicKind`.
  Assume,     ///< Undefined behaviour unless the operand holds. `number` indexes `Program::faults`.
  Unmodelled, ///< A call that may never be reached. `number` indexes `Program::faults` for its
              ///< name.
  /// The address, value and condition of each of several stores that have no order. The run is
  /// undecided if two give one address different values.
  StoresAgree,
  Aligned, ///< address. The source promises that it is a multiple of `number`.
  Fence,
  WaveBarrier,     ///< Perhaps a member mask.
  Barrier,         ///< Perhaps its number, and its threads. It is a fence for `Effect::memory`.
  ReduceWorkgroup, ///< value, and likewise.
  ScanWorkgroup,   ///< value. As `ScanWave`.
};

constexpr bool isArithmetic(Opcode opcode) { return opcode < Opcode::Id; }
constexpr bool isExchange(Opcode opcode) {
  return opcode >= Opcode::ReduceCluster && opcode < Opcode::Load;
}
constexpr bool hasSideEffect(Opcode opcode) { return opcode >= Opcode::Load; }

enum Flag : uint32_t {
  Signed = 1 << 0,

  // Promises about integers. A broken one gives poison.
  NoSignedWrap = 1 << 1,
  NoUnsignedWrap = 1 << 2,
  Exact = 1 << 3,
  Disjoint = 1 << 4,
  NonNegative = 1 << 5,
  SameSign = 1 << 6,
  NonZero = 1 << 7,

  // LLVM's fast-math flags.
  NoNaNs = 1 << 8,
  NoInfinities = 1 << 9,
  NoSignedZeros = 1 << 10,
  Reassociate = 1 << 11,
  Contract = 1 << 12,
  Reciprocal = 1 << 13,
  Approximate = 1 << 14,

  /// This op's own operands combine in any order. Unlike `Reassociate`, it reaches no further.
  Unordered = 1 << 15,
  /// A minimum or maximum of -0 and +0 is either.
  UnorderedZeros = 1 << 16,
  /// An atomic may flush denormals or keep them, whatever the function's mode.
  MayFlush = 1 << 17,
  /// A conversion clamps instead of giving poison.
  Saturating = 1 << 18,
  /// A ballot of whichever lanes happen to run together.
  OfConvergedLanes = 1 << 19,
  /// All lanes of the wave must take part, or none.
  Uniform = 1 << 20,
  /// A shuffle gives whether its source lane was valid, instead of the value. A `Match` gives
  /// whether all have one value.
  Validity = 1 << 21,
  /// Some lowerings of this op assume that every lane of the wave takes part.
  ExpectsFullWave = 1 << 22,
  /// An `Offset` gives poison if it leaves its object.
  InBounds = 1 << 23,
  /// An access has one more operand, and happens only if that holds. Otherwise it gives zero.
  Guarded = 1 << 24,
  /// The operands of an `Approximation` hold no data, so a compiler may work it out in its own way.
  MayBeFolded = 1 << 25,
  /// The wave does not wait at the barrier.
  OnlyArrives = 1 << 26,
};

enum class Id : uint8_t {
  // clang-format off
  ThreadX, ThreadY, ThreadZ, BlockSizeX, BlockSizeY, BlockSizeZ, Lane, Wave, WaveSize, WaveCount,
  BlockX, BlockY, BlockZ, GridSizeX, GridSizeY, GridSizeZ,
  // clang-format on
  /// The addresses of the two records through which AMDGPU code learns its launch size.
  DispatchPacket,
  ImplicitArguments,
};

/// The id like `first`, which is of x, along another axis.
constexpr Id alongAxis(Id first, unsigned axis) {
  return static_cast<Id>(static_cast<unsigned>(first) + axis);
}

enum class ShuffleMode : uint8_t { Xor, Up, Down, Index };

enum class AtomicKind : uint8_t {
  Combine, ///< By `step`.
  Subtract,
  Nand,
  Exchange,
  CompareExchange,
  IncrementWrap,
  DecrementWrap,
};

/// What an instruction does to its operands. The front ends' tables map their ops to these.
struct Meaning {
  Opcode opcode;
  Op step = Op::Constant;
  uint32_t flags = 0;
  uint64_t number = 0;

  bool has(uint32_t flag) const { return flags & flag; }
  Meaning with(uint32_t more) const { return {opcode, step, flags | more, number}; }
};

constexpr Meaning combining(Op step, uint32_t flags = 0) { return {Opcode::Combine, step, flags}; }
/// An opcode whose `number` is a predicate, a mode or the like.
template <typename Detail>
constexpr Meaning variant(Opcode opcode, Detail detail, uint32_t flags = 0) {
  return {opcode, Op::Constant, flags, static_cast<uint64_t>(detail)};
}

/// `step` stays `Select` for an update that is no reduction, as `Memory::atomic` expects.
constexpr Meaning updating(AtomicKind update, Op step = Op::Select) {
  return {Opcode::Atomic, step, 0, static_cast<uint64_t>(update)};
}

/// The `number` of a `ReduceCluster` over all active lanes.
constexpr uint64_t wholeWave = ~uint64_t(0);

/// What an access, a fence or a barrier means to other threads.
struct Effect : Fence {
  bool isAtomic = false, isVolatile = false;
  /// The memory does not change while the function runs.
  bool isInvariant = false;
  bool discardsResult = false;
  /// A bit for each `Space` that the address is promised not to be in.
  uint8_t excludedSpaces = 0;
  /// Of an AMD buffer intrinsic: the bits that decide its scope, in place of `scope`.
  std::optional<uint8_t> cachePolicy;
  /// See `Program::disjointClasses`.
  uint16_t aliasClass = 0;
  /// The same for the instructions that one operation of the source became.
  uint32_t operation = 0;
  /// What they access together, if that is a load or a store.
  uint32_t operationBytes = 0;
};

struct Instruction : Meaning {
  /// Of the result, and of the first operand.
  ScalarType type, operandType;
  unsigned line = 0;
  Slot result = 0;
  Slots operands;
  Effect effect;
  /// Of the function in which it stood.
  FloatMode floatMode;
  /// Inactive lanes execute it too, and count as active.
  bool isWholeWave = false;
};

struct Edge {
  unsigned target = 0;
  Slots arguments;
};

struct Block {
  Slots parameters;
  std::vector<Instruction> instructions;
  /// One edge is a jump, and two are taken if `condition` holds and if not. None ends the lane.
  llvm::SmallVector<Edge, 2> edges;
  Slot condition = 0;
  unsigned line = 0;
  bool isLoopHeader = false;
  /// Whether some path from here ends the lane.
  bool canEnd = false;
};

struct Program;

/// An op's own function for folding tuples. A `Combine` whose step is `Sequence` takes perhaps a
/// sequence, and then an element, and gives the longer sequence; `number` indexes
/// `Program::combiners`. One whose step is `AnyTree` gives component `number` of a sequence's fold.
struct FoldCombiner {
  /// Its parameters are the components of the left operand, and then those of the right.
  std::shared_ptr<const Program> body;
  llvm::SmallVector<ScalarType, 4> types;
  bool mayCommute = false;
};

struct Program {
  struct Constant {
    Slot slot;
    ScalarType type;
    Bits value;
    bool isPoison;
  };
  struct Argument {
    Slot slot;
    unsigned parameter, element;
  };

  /// A loop's blocks are together, and every other edge leads forward.
  std::vector<Block> blocks;
  unsigned slotCount = 0;
  std::vector<Constant> constants;
  std::vector<Argument> arguments;
  Slots results;
  std::vector<Global> globals;
  std::vector<FoldCombiner> combiners;
  std::vector<llvm::StringRef> faults;
  std::vector<std::shared_ptr<const ptx::Form>> ptxForms;
  /// The contested readings that it allows.
  std::vector<llvm::StringRef> notes;
  std::set<llvm::StringRef> assumptions;
  /// If not empty, something that it means and that no run compares, so that it has no proof.
  std::string unchecked;
  /// Pairs of classes, the lower first, whose accesses never meet if one of them stores.
  std::set<std::pair<unsigned, unsigned>> disjointClasses;
  /// Whether the bits of a pointer may reach an output or decide anything.
  bool looksAtAddresses = false;
  bool usesWholeWave = false;
  /// The first thread of each workgroup does all its work.
  bool hasOneThread = false;
};

/// Orders the blocks, drops what is unused, and joins chains of ops whose order is free.
void tidy(Program &program);

} // namespace lanecheck::reference
