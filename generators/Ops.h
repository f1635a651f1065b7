// The table of reduction ops: what each accepts, and how it is written. The rest of the library
// learns about an op from its row.
#pragma once

#include "generators/Recipe.h"

namespace lanecheck::gen {

class Context;
struct Value;

/// The threads that must come to the op together.
enum class Reach { Thread, ActiveLanes, FullWave, Workgroup };

/// The fields of `Reduction` that only some ops have, and what an op asks of its function.
enum Trait : unsigned {
  HasFastMath = 1 << 0,
  HasStart = 1 << 1,
  HasMask = 1 << 2,
  HasCluster = 1 << 3,
  HasUniform = 1 << 4,
  /// It has an order and may have a flaw.
  IsWrittenOut = 1 << 5,
  NeedsKernel = 1 << 6,
  /// Though its reach is `FullWave`, it can name the lanes of a workgroup smaller than one wave.
  TakesShortWave = 1 << 7,
  /// Its shape has up to three dimensions, of which some are reduced.
  HasDimensions = 1 << 8,
  NeedsStart = 1 << 9,
  IsAtomic = 1 << 10,
  /// It takes its elements one at a time, and not as a vector.
  TakesScalars = 1 << 11,
  /// It is a loop over its elements, and has a hint.
  IsLoop = 1 << 12,
  /// It names the lanes of a warp that take part, so it may stand under a branch.
  HasMembers = 1 << 13,
  /// Of the orders, it has only `Split` and `Tree`.
  IsButterfly = 1 << 14,
  /// It needs a kernel, or a function that takes pointers.
  NeedsMemory = 1 << 15,
  /// It has a combiner, and may be a scan.
  IsFold = 1 << 16,
  /// It works on tensors, and only Triton compiles it: see triton/.
  IsTriton = 1 << 17,
};

struct OpInfo {
  llvm::StringLiteral name;
  Language language;
  Reach reach;
  unsigned traits;
  /// The elements that a thread may bring. 0 is a scalar.
  unsigned minLength, maxLength;
  /// Its share of random batches.
  unsigned weight;
  bool (*supports)(Kind, ScalarType, Target);
  /// Writes the op and returns its result. Null for Triton's.
  Value (*write)(Context &);

  bool has(Trait trait) const { return traits & trait; }
};

const OpInfo &infoOf(Op op);
/// Triton's ops, or all the others.
std::vector<Op> opsFor(bool isTriton);

/// The length of a reduction's result, 0 for a scalar. Nothing if it has no result.
std::optional<unsigned> resultLength(const Reduction &reduction);
/// The length of the values that it takes, 0 for scalars.
unsigned operandLength(const Reduction &reduction);
/// `atomicrmw` or `memref.atomic_rmw`.
Op atomicOpOf(Language language);
/// Whether its op or its context reads, changes and writes a cell by one atomic.
bool hasReadModifyWrite(const Reduction &reduction);
inline bool spansGrid(SyncScope scope) {
  return scope == SyncScope::Device || scope == SyncScope::System;
}
bool isMinOrMax(Kind kind);
/// A float sum or product, whose value depends on the order of its steps.
bool rounds(const Reduction &reduction);

/// The types of the sweep. Random choice adds more odd widths.
llvm::ArrayRef<ScalarType> commonTypes();
/// The types that a value of this one is extended from, or to. The nearest comes first.
llvm::SmallVector<ScalarType, 5> narrowerTypes(ScalarType type);
llvm::SmallVector<ScalarType, 5> widerTypes(ScalarType type);

constexpr ScalarType i1 = ScalarType::integer(1), i8 = ScalarType::integer(8),
                     i16 = ScalarType::integer(16), i32 = ScalarType::integer(32),
                     i64 = ScalarType::integer(64), i128 = ScalarType::integer(128),
                     f16 = ScalarType::floating(Format::F16),
                     bf16 = ScalarType::floating(Format::BF16),
                     f32 = ScalarType::floating(Format::F32),
                     f64 = ScalarType::floating(Format::F64);

} // namespace lanecheck::gen
