// Writes one reduction with what surrounds it: its operands, the control flow and the use of its
// result. The op itself is one of the `write` functions below, which asks the context for values.
#pragma once

#include "generators/Writer.h"

namespace lanecheck::gen {

/// When the left operand of a minimum or maximum is the result.
Predicate leftWins(Kind kind);

/// The choices that `Reduction::salt` makes. Each is independent of the others.
enum class Detail {
  Constant,
  StartConstant,
  OtherConstant,
  Bits,
  SourceType,
  ResultType,
  Signedness,
  Predicate,
  ByValue,
  Lanes,
  Bound,
  Trips,
  FlawedStep,
  OtherKind,
  Variant,
  Scope,
  FailureOrdering,
  OldValue,
  Positions,
  Adjustment,
  Width,
  Copies,
  Passing,
  Later,
};

class Context {
public:
  /// `previous` is the result of the reduction before, if any.
  Context(Writer &writer, const Reduction &reduction, Value previous)
      : writer(writer), reduction(reduction), previous(std::move(previous)) {}

  Writer &writer;
  const Reduction &reduction;

  struct Results {
    /// Before it is used.
    Value reduced;
    /// What a plain function returns.
    Value returned;
  };
  Results write();

  /// A number below `count`. It is 0 if the salt is, and 0 should be the plainest choice. Two
  /// choices of one `Detail` are independent if their `position` differs, which is all it means.
  unsigned detail(Detail detail, unsigned count, unsigned position = 0) const;
  /// Elements that are likely to be special to some fold.
  Value someConstant(Type type, Detail detail);
  Predicate somePredicate(unsigned position) const;
  /// A vector of i1 with at least one bit set.
  Value someMask(unsigned length);
  /// What leaves another value as it is under the reduction's kind.
  Value identity(Type type) { return identity(type, reduction.kind); }
  Value identity(Type type, Kind kind);

  /// The values to reduce.
  Value operand();
  /// A scalar chain's values, one at a time.
  Value operandElement(unsigned position);
  /// Within `body`, `operand` and `input` give the values at this position among a loop's elements.
  Value atPosition(const Value &position, llvm::function_ref<Value()> body);
  /// The accumulator, if the recipe has one.
  Value start(Type type);
  /// A further value that differs between threads.
  Value input(llvm::StringRef name, Type type);
  /// Stores a value for each thread.
  void output(llvm::StringRef name, const Value &value);

  /// One combining step, in the reduction's style and with its flags.
  Value step(const Value &left, const Value &right) { return step(reduction.kind, left, right); }
  Value step(Kind kind, const Value &left, const Value &right);

  /// The lanes of an NVIDIA warp that come to the op with this one, and are in its cluster.
  Value memberMask();
  /// What an atomic works on.
  const Array &cells() const { return atomicCells; }
  Value cellIndex();

private:
  /// It holds for the threads with `(id & mask) < bound`, or for all the others.
  struct LaneTest {
    unsigned mask, bound;
    bool isInverted;
  };
  LaneTest laneTest() const;
  bool mayDiverge() const;

  ScalarType sourceType() const;
  Type operandType() const;
  unsigned columnCount() const;
  /// Memory holds only whole, regular widths: what lies in the padding of an i20 is unspecified.
  static Type inMemory(Type type);
  AddressSpace usualSpace() const;
  bool hasMemory() const { return writer.recipe.isKernel || reduction.takesPointers; }
  Qualifiers qualifiers() const;
  /// The threads that share an array argument, and this one's place among them.
  unsigned sharingThreads() const;
  Value ownIndex();
  /// An argument with `count` elements for each workgroup, and an index into this workgroup's.
  Array arrayOverGrid(llvm::StringRef name, Type type, unsigned count, AddressSpace space,
                      Qualifiers qualifiers);
  Value indexOverGrid(const Value &index, unsigned count);
  Value read(llvm::StringRef name, Type type, bool isUniform, AddressSpace space);
  Value throughShared(const Value &value, bool isUniform);
  Value throughPrivate(const Value &value);
  Value loadOperand(Type type);
  Value source(Type type);
  Value adjusted(const Value &value);
  Value feed(const Value &value);
  Value shuffled(const Value &vector);
  Value op();
  Value body();
  Value controlled();
  Value inLoop(const Value &trips, const Value &initial);
  Value inputOrConstant(llvm::StringRef name, Type type);
  Value use(const Value &result);
  Value storable(const Value &value);
  /// A vector goes to or from a function with the elements that it has in memory.
  Value passable(const Value &value);
  void onlyIf(const Value &condition, llvm::function_ref<void()> body);
  void inOneThread(unsigned thread, llvm::function_ref<void()> body);
  Value deliver(const Value &reduced);

  // Atomics.cpp
  AddressSpace cellSpace() const;
  /// The one that this thread sets at the start and reads at the end.
  Value ownSharedCell();
  void prepareCells();
  void fenceBetweenAtomics();
  void synchronise();

  // Gather.cpp
  void gather(const Value &result);
  void gatherByFlag(const Value &result);
  void gatherByTicket(const Value &result);

  Value previous;
  llvm::StringMap<Array> arrays;
  Array atomicCells;
  /// An operand that passes a barrier, and so is loaded before any branch.
  Value staged;
  /// The operand, where the caller works it out for the function that holds the op.
  Value passed;
  /// Where the operand lies among the thread's inputs: the loop's iteration, and the place in a
  /// scalar chain.
  Value row;
  unsigned column = 0;
  Value loopPosition;
  /// Whether the lanes that fail the lane test are the ones that come to the op.
  bool isOtherArm = false;
};

// MlirOps.cpp
Value writeAllReduce(Context &context);
Value writeSubgroupReduce(Context &context);
Value writeVectorReduction(Context &context);
Value writeMultiReduction(Context &context);
Value writeContraction(Context &context);
Value writeMemRefAtomic(Context &context);
/// One step of the reduction's kind on a cell. It gives the old value.
Value memRefAtomicStep(Context &context, const Value &value, const Array &cells,
                       const Value &index);

// LlvmOps.cpp
Value writeVectorReduce(Context &context);
Value writeVpReduce(Context &context);
Value writePartialReduce(Context &context);
Value writeWaveReduce(Context &context);
Value writeReduxSync(Context &context);
Value writeBallot(Context &context);
Value writeVote(Context &context);
Value writeBarrierReduce(Context &context);

// Atomics.cpp
Value writeAtomic(Context &context);

// Chains.cpp
Value writeShuffleChain(Context &context);
Value writeExtractChain(Context &context);
Value writeScalarChain(Context &context);

// Expression.cpp
Value writeExpression(Context &context);

// Loops.cpp
Value writeScalarLoop(Context &context);
Value writeSelectLoop(Context &context);

// Exchanges.cpp
Value writeGpuShuffles(Context &context);
Value writeNvvmShuffles(Context &context);
Value writeDppMoves(Context &context);
Value writeSwizzles(Context &context);
Value writeBpermutes(Context &context);
Value writeWaveShuffles(Context &context);
Value writePermlanes(Context &context);

// Folds.cpp
Value writeWaveFold(Context &context);
Value writeBlockFold(Context &context);
/// An argmin or argmax of the upper halves of two integers, whose lower halves are the indices.
Value packedArgStep(Context &context, const Value &left, const Value &right);

} // namespace lanecheck::gen
