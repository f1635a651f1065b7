// A test program as plain data. Random choice, the sweep and shrinking all work on recipes, and
// `render` turns them into IR. Every field is a small number, and `repair` makes a valid recipe of
// any values, so a mutator may change fields blindly.
#pragma once

#include "oracles/config/Configuration.h"
#include "oracles/terms/Type.h"

namespace lanecheck::gen {

enum class Op : uint8_t {
  // MLIR.
  AllReduce,
  SubgroupReduce,
  VectorReduction,
  MultiReduction,
  GpuShuffle,
  Contraction,
  MemRefAtomic,
  // LLVM IR.
  VectorReduce,
  WaveReduce,
  ReduxSync,
  Atomic,
  ShuffleChain,
  ExtractChain,
  ScalarChain,
  NvvmShuffle,
  UpdateDpp,
  VpReduce,
  PartialReduce,
  ScalarLoop,
  SelectLoop,
  Ballot,
  Vote,
  BarrierReduce,
  Swizzle,
  Bpermute,
  WaveShuffle,
  Permlane,
  // Folds and scans of tuples: two of MLIR, and three of LLVM IR.
  GpuWaveFold,
  GpuBlockFold,
  WaveFold,
  DppFold,
  BlockFold,
  // LLVM IR with no reduction at all.
  Expression,
  // Triton's.
  TritonReduce,
  TritonScan,
  Last = TritonScan
};

/// The combining step. `Add`, `Sub` and `Mul` serve both integers and floats.
enum class Kind : uint8_t {
  Add,
  Mul,
  And,
  Or,
  Xor,
  SMin,
  SMax,
  UMin,
  UMax,
  MinNum,
  MaxNum,
  Minimum,
  Maximum,
  Sub,
  MinimumNum,
  MaximumNum,
  Last = MaximumNum
};

/// All values of one of this file's enumerations.
template <typename Enum>
std::vector<Enum> allOf() {
  std::vector<Enum> values;
  for (unsigned value = 0; value <= static_cast<unsigned>(Enum::Last); ++value)
    values.push_back(static_cast<Enum>(value));
  return values;
}

enum FastMath : uint8_t {
  Reassoc = 1,
  NoNaNs = 2,
  NoInfs = 4,
  NoSignedZeros = 8,
  Reciprocal = 16,
  Contract = 32,
  Approximate = 64,
  Fast = 127
};

// In each of the following, the first value is the plainest, and shrinking moves towards it.

/// Where the reduced values come from.
enum class Operand : uint8_t {
  Loaded,
  Constant,
  PartlyConstant,
  Splat,
  Uniform,
  ThreadId,
  /// The result of the reduction before this one.
  Previous,
  Last = Previous
};
enum class AddressSpace : uint8_t { Generic, Global, Constant, Shared, Private, Last = Private };
/// What is done to the values first.
enum class Feed : uint8_t {
  None,
  ZeroExtend,
  /// Also widens a float.
  SignExtend,
  Truncate,
  Compare,
  Select,
  Multiply,
  Negate,
  Absolute,
  /// The distance from another value.
  Difference,
  /// One operation with a constant, which may leave some bits known.
  Adjust,
  Clamp,
  Last = Clamp
};
/// How the elements of a vector are moved about first. The last two draw on a second vector.
enum class Shuffle : uint8_t { None, Reverse, Permute, Repeat, Splice, Blend, Last = Blend };
/// The accumulator, or start value.
enum class Start : uint8_t { None, Loaded, Constant, Last = Constant };
enum class Mask : uint8_t { None, Loaded, Constant, Prefix, Last = Prefix };
/// How a written-out reduction pairs its elements or lanes: far ones first, neighbours first,
/// towards one end, or round a ring.
enum class Order : uint8_t { Split, Tree, Sequential, Rotate, Last = Rotate };
/// What makes a written-out reduction a near miss.
enum class Flaw : uint8_t { None, Omits, Repeats, MixesKinds, LeaksStep, Last = LeaksStep };
/// What a fold combines. Beside the operand, which the kind combines, an element may have:
enum class Combiner : uint8_t {
  Plain,
  /// Its index. The kind is a minimum or maximum, and the lower index wins a tie.
  Arg,
  /// A factor for all that comes before it. The kind is `Add`.
  Affine,
  /// A flag that starts a new segment.
  Segmented,
  /// Another value, which another kind combines.
  Pair,
  Last = Pair
};
/// Whether each thread gets the fold of all, or of those on one side of it.
enum class Scan : uint8_t { None, Inclusive, Exclusive, Reverse, Last = Reverse };
/// What is done with the result before it is stored or returned.
enum class Use : uint8_t {
  Plain,
  Extend,
  Truncate,
  Combine,
  Compare,
  OneLane,
  /// Combined with the result of the same op on other values.
  Pair,
  /// All lanes take the result of one.
  Broadcast,
  Last = Broadcast
};
/// The control flow around the reduction.
enum class Control : uint8_t {
  Straight,
  Loop,
  LaneBranch,
  LaneLoop,
  DataBranch,
  DataLoop,
  /// Some lanes take one copy of the op, and the rest another.
  BothArms,
  Last = BothArms
};
/// The overflow that the steps of a sum or product promise not to have.
enum class NoWrap : uint8_t { None, Signed, Unsigned, Both, Last = Both };
/// What a loop's metadata asks of the optimiser. `Predicate` vectorises with no scalar remainder.
enum class Hint : uint8_t {
  None,
  Keep,
  Unroll,
  Interleave,
  Vectorize,
  Predicate,
  Last = Predicate
};
/// Whether each workgroup has its own part of the arrays, and which axis of the grid counts
/// fastest.
enum class Grid : uint8_t { None, XFirst, YFirst, Last = YFirst };
/// What becomes of the results of a grid's workgroups.
enum class Gather : uint8_t {
  None,
  /// Each stores its own.
  Partials,
  /// Each brings its own to one cell, by one atomic.
  Atomic,
  /// The first publishes its own and sets a flag. The last takes it if it sees the flag.
  Flag,
  /// Each stores its own and takes a ticket. The last to arrive combines them.
  Ticket,
  Last = Ticket
};
/// What stands between the store of the result and a further load and store. An atomic has a cell
/// for each thread.
enum class Sync : uint8_t {
  None,
  Fence,
  Load,
  Store,
  Exchange,
  CompareExchange,
  Last = CompareExchange
};
enum class SyncScope : uint8_t { Device, Workgroup, System, Cluster, Wave, Thread, Last = Thread };
enum class Ordering : uint8_t { Relaxed, Acquire, Release, AcqRel, SeqCst, Last = SeqCst };
/// The linkage of a function that holds the op, and is not inlined.
enum class Call : uint8_t { None, Internal, Exported, Last = Exported };
/// What promises more alignment than an element has: the accesses to vectors, the pointer argument,
/// both or neither.
enum class Alignment : uint8_t { Access, Element, Pointer, Both, Last = Both };
/// How Triton spreads a tensor over the threads. With none the source is TTIR, and Triton chooses.
enum class Layout : uint8_t { None, Blocked, Sliced, Linear, Matrix, Last = Matrix };

/// One reduction in its context. `repair` resets the fields that its op does not have. Fields.h
/// lists the fields, and the names of the values above.
struct Reduction {
  Op op = Op::VectorReduce;
  Kind kind = Kind::Add;
  ScalarType type = ScalarType::integer(32);
  /// What each thread brings, or Triton's whole tensor. Empty for a scalar.
  llvm::SmallVector<unsigned, 3> shape;
  /// One bit for each reduced dimension, for the ops that have several.
  unsigned reducedDims = 0;
  /// The lanes that are combined, and their distance. 0 is the whole wave.
  unsigned clusterSize = 0, clusterStride = 1;
  uint8_t fastMath = 0;
  /// The `uniform` attribute of the `gpu` reductions.
  bool isUniform = false;
  /// `gpu.all_reduce` with a region in place of the attribute.
  bool hasRegion = false;
  /// Min and max steps as a compare and a select.
  bool usesSelect = false;
  /// Atomics: where the cell is, and whether the old value is an output.
  bool isSharedCell = false, usesOldValue = false;
  /// The function's mode lets it flush denormals.
  bool flushesDenormals = false;
  /// AMDGPU's IEEE mode is off, so a signalling NaN counts as a quiet one.
  bool leavesIeeeMode = false;
  /// A plain function has its inputs in memory, behind pointers that differ between its lanes.
  bool takesPointers = false;
  /// Of the arrays that hold inputs and outputs.
  bool isNoAlias = false, isVolatile = false;
  /// Atomics are relaxed, and the ordering is that of fences round them.
  bool usesFences = false;
  /// AMDGPU's `one-as` scopes.
  bool ordersOneSpace = false;

  Operand operand = Operand::Loaded;
  AddressSpace space = AddressSpace::Generic;
  Feed feed = Feed::None;
  Shuffle shuffle = Shuffle::None;
  Start start = Start::None;
  Mask mask = Mask::None;
  Order order = Order::Split;
  Flaw flaw = Flaw::None;
  Combiner combiner = Combiner::Plain;
  Scan scan = Scan::None;
  NoWrap noWrap = NoWrap::None;
  Hint hint = Hint::None;
  Use use = Use::Plain;
  Control control = Control::Straight;
  /// The same in all reductions of a recipe.
  Grid grid = Grid::None;
  Gather gather = Gather::None;
  Sync sync = Sync::None;
  /// Of the atomics and fences that the op, `gather` or `sync` has. At most one of them has any.
  SyncScope scope = SyncScope::Device;
  Ordering ordering = Ordering::Relaxed;
  Call call = Call::None;
  Alignment alignment = Alignment::Access;
  Layout layout = Layout::None;
  /// For each dimension of a layout: the elements of one thread, the lanes, and the warps.
  llvm::SmallVector<unsigned, 3> perThread, lanes, warps;
  /// The number of the order of a tensor's dimensions, in its layout or else in memory.
  unsigned axisOrder = 0;
  /// The steps of the expressions that the operand and the result go through: see Expression.h.
  unsigned stepsBefore = 0, stepsAfter = 0;
  /// Decides the details that have no field: constants, predicates, where a flaw sits.
  uint32_t salt = 0;

  /// The elements that each thread brings, or 0 for a scalar.
  unsigned length() const;
  bool operator==(const Reduction &) const = default;
};

struct Recipe {
  /// At least one, all in one language.
  llvm::SmallVector<Reduction, 1> reductions;
  /// Otherwise a plain function, whose arguments differ between its lanes.
  bool isKernel = true;
  /// One full wave for a plain function.
  BlockSize block;

  Language language() const;
  bool isTriton() const;
  bool hasExpression() const;
  Constructs constructs() const;
  bool operator==(const Recipe &) const = default;
};

/// `gpu.all_reduce`, `shuffle-chain`.
llvm::StringRef nameOf(Op op);
/// `add`, `maxnum`.
llvm::StringRef nameOf(Kind kind);
/// On failure the message lists the valid choices.
llvm::Expected<Op> parseOp(llvm::StringRef text);
llvm::Expected<Kind> parseKind(llvm::StringRef text);
llvm::Expected<ScalarType> parseType(llvm::StringRef text);

/// Changes what has to change for the recipe to be a valid program for the target, free of races
/// and undefined behaviour. It leaves a valid recipe alone.
void repair(Recipe &recipe, Target target);

} // namespace lanecheck::gen
