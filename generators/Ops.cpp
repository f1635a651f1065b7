#include "generators/Ops.h"
#include "generators/Context.h"

#include "llvm/ADT/STLExtras.h"

using llvm::is_contained;

namespace lanecheck::gen {
namespace {

bool suits(Kind kind, ScalarType type) {
  if (kind == Kind::Add || kind == Kind::Mul || kind == Kind::Sub)
    return true;
  return type.isFloat() == (kind >= Kind::MinNum);
}

bool anyAssociative(Kind kind, ScalarType type, Target) {
  return kind != Kind::Sub && suits(kind, type);
}

bool waveReduceSupports(Kind kind, ScalarType type, Target target) {
  return target.isAmd() && suits(kind, type) && is_contained({i32, i64, f32}, type) &&
         !is_contained({Kind::Mul, Kind::Minimum, Kind::Maximum}, kind);
}

bool reduxSupports(Kind kind, ScalarType type, Target target) {
  if (target.isAmd() || target.chip->version < 80 || !suits(kind, type))
    return false;
  if (type == f32)
    return target.chip->name == "sm_100a" && kind >= Kind::MinNum && kind <= Kind::Maximum;
  return type == i32 && kind != Kind::Mul && kind != Kind::Sub;
}

bool atomicSupports(Kind kind, ScalarType type, Target) {
  return kind != Kind::Mul && suits(kind, type) && is_contained({8, 16, 32, 64}, type.width);
}

bool nvvmShuffleSupports(Kind kind, ScalarType type, Target target) {
  return !target.isAmd() && type.width <= 64 && anyAssociative(kind, type, target);
}

bool dppSupports(Kind kind, ScalarType type, Target target) {
  return target.isAmd() && type.width <= 64 && anyAssociative(kind, type, target);
}

using enum Language;
using enum Reach;
constexpr unsigned exchange = IsWrittenOut | HasFastMath | HasCluster;
constexpr unsigned chain = IsWrittenOut | HasFastMath | HasStart;

/// In the order of `Op`.
constexpr OpInfo ops[] = {
    {"gpu.all_reduce", Mlir, Workgroup, NeedsKernel | HasUniform, 0, 0, 14, anyAssociative,
     writeAllReduce},
    {"gpu.subgroup_reduce", Mlir, FullWave, NeedsKernel | HasUniform | HasCluster, 0, 16, 20,
     anyAssociative, writeSubgroupReduce},
    {"vector.reduction", Mlir, Thread, HasFastMath | HasStart | HasMask, 1, 256, 7, anyAssociative,
     writeVectorReduction},
    {"vector.multi_reduction", Mlir, Thread, HasStart | HasMask, 1, 128, 5, anyAssociative,
     writeMultiReduction},
    {"gpu.shuffle", Mlir, FullWave, exchange | NeedsKernel | TakesShortWave, 0, 0, 5,
     anyAssociative, writeGpuShuffles},
    {"llvm.vector.reduce", LlvmIr, Thread, HasFastMath | HasStart, 1, 256, 14, anyAssociative,
     writeVectorReduce},
    {"llvm.amdgcn.wave.reduce", LlvmIr, ActiveLanes, 0, 0, 0, 6, waveReduceSupports,
     writeWaveReduce},
    {"llvm.nvvm.redux.sync", LlvmIr, FullWave, HasCluster | TakesShortWave, 0, 0, 6, reduxSupports,
     writeReduxSync},
    {"atomicrmw", LlvmIr, ActiveLanes, NeedsKernel | HasCluster, 0, 0, 6, atomicSupports,
     writeAtomic},
    {"shuffle-chain", LlvmIr, Thread, chain, 2, 64, 7, anyAssociative, writeShuffleChain},
    {"extract-chain", LlvmIr, Thread, chain, 2, 64, 4, anyAssociative, writeExtractChain},
    {"scalar-chain", LlvmIr, Thread, chain, 2, 24, 4, anyAssociative, writeScalarChain},
    {"llvm.nvvm.shfl.sync", LlvmIr, FullWave, exchange, 0, 0, 6, nvvmShuffleSupports,
     writeNvvmShuffles},
    {"llvm.amdgcn.update.dpp", LlvmIr, FullWave, exchange, 0, 0, 8, dppSupports, writeDppMoves},
};
static_assert(std::size(ops) == static_cast<unsigned>(Op::Last) + 1);

} // namespace

const OpInfo &infoOf(Op op) { return ops[static_cast<unsigned>(op)]; }

std::optional<unsigned> resultLength(const Reduction &reduction) {
  if (reduction.op == Op::Atomic && !reduction.usesOldValue)
    return std::nullopt;
  if (reduction.op == Op::SubgroupReduce)
    return reduction.length();
  unsigned length = 0;
  if (reduction.op == Op::MultiReduction)
    for (auto [dimension, size] : llvm::enumerate(reduction.shape))
      if (!(reduction.reducedDims >> dimension & 1))
        length = std::max(length, 1U) * size;
  return length;
}

bool rounds(const Reduction &reduction) {
  return reduction.type.isFloat() &&
         is_contained({Kind::Add, Kind::Mul, Kind::Sub}, reduction.kind);
}

llvm::ArrayRef<ScalarType> commonTypes() {
  static constexpr ScalarType types[] = {
      i32, f32, i64, f64, i16, f16, bf16, i8, i1, i128, ScalarType::integer(24)};
  return types;
}

llvm::SmallVector<ScalarType, 5> narrowerTypes(ScalarType type) {
  if (type == f64)
    return {f32};
  if (type == f32)
    return {f16, bf16};
  llvm::SmallVector<ScalarType, 5> types;
  for (ScalarType other : {i64, i32, i16, i8, i1})
    if (!type.isFloat() && other.width < type.width)
      types.push_back(other);
  return types;
}

llvm::SmallVector<ScalarType, 5> widerTypes(ScalarType type) {
  llvm::SmallVector<ScalarType, 5> types;
  for (ScalarType other : {i8, i16, i32, i64, f32, f64})
    if (other.isFloat() == type.isFloat() && other.width > type.width)
      types.push_back(other);
  if (types.empty() && !type.isFloat() && type != i128)
    return {i128};
  return types;
}

} // namespace lanecheck::gen
