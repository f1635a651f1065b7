#include "generators/Ops.h"
#include "generators/Context.h"
#include "generators/triton/Triton.h"

#include "llvm/ADT/STLExtras.h"

using llvm::is_contained;

namespace lanecheck::gen {
namespace {

bool suits(Kind kind, ScalarType type) {
  if (kind == Kind::Add || kind == Kind::Mul || kind == Kind::Sub)
    return true;
  return type.isFloat() == (kind >= Kind::MinNum);
}

/// Only LLVM IR has these, and only as single steps.
bool isStepOnly(Kind kind) { return kind == Kind::MinimumNum || kind == Kind::MaximumNum; }

bool anyStep(Kind kind, ScalarType type, Target) { return kind != Kind::Sub && suits(kind, type); }

bool anyAssociative(Kind kind, ScalarType type, Target target) {
  return !isStepOnly(kind) && anyStep(kind, type, target);
}

bool anyKind(Kind kind, ScalarType type, Target) { return suits(kind, type); }

bool onlySums(Kind kind, ScalarType, Target) { return kind == Kind::Add; }

bool waveReduceSupports(Kind kind, ScalarType type, Target target) {
  return target.isAmd() && suits(kind, type) && is_contained({i32, i64, f32}, type) &&
         !isStepOnly(kind) && !is_contained({Kind::Mul, Kind::Minimum, Kind::Maximum}, kind);
}

bool reduxSupports(Kind kind, ScalarType type, Target target) {
  if (target.isAmd() || target.chip->version < 80 || !suits(kind, type))
    return false;
  if (type == f32)
    return target.chip->name == "sm_100a" && kind >= Kind::MinNum && kind <= Kind::Maximum;
  return type == i32 && kind != Kind::Mul && kind != Kind::Sub;
}

bool atomicSupports(Kind kind, ScalarType type, Target) {
  return kind != Kind::Mul && !isStepOnly(kind) && suits(kind, type) &&
         is_contained({8, 16, 32, 64}, type.width);
}

bool memRefAtomicSupports(Kind kind, ScalarType type, Target target) {
  return kind != Kind::Sub && atomicSupports(kind, type, target);
}

bool selectLoopSupports(Kind kind, ScalarType type, Target) {
  return is_contained({i8, i16, i32, i64}, type) &&
         is_contained({Kind::Add, Kind::Or, Kind::UMin, Kind::UMax}, kind);
}

template <Vendor Maker>
bool voteSupports(Kind kind, ScalarType type, Target target) {
  return target.chip->vendor == Maker && is_contained({i1, i32, i64}, type) &&
         is_contained({Kind::Add, Kind::And, Kind::Or, Kind::Xor}, kind);
}

bool nvvmShuffleSupports(Kind kind, ScalarType type, Target target) {
  return !target.isAmd() && type.width <= 64 && anyStep(kind, type, target);
}

bool amdExchangeSupports(Kind kind, ScalarType type, Target target) {
  return target.isAmd() && type.width <= 64 && anyStep(kind, type, target);
}

bool permlaneSupports(Kind kind, ScalarType type, Target target) {
  return amdExchangeSupports(kind, type, target) && target.chip->generation() >= 10;
}

bool foldSupports(Kind kind, ScalarType type, Target target) {
  return is_contained({8, 16, 32, 64}, type.width) && anyStep(kind, type, target);
}

/// The conversion to NVVM takes a `gpu.shuffle` only of 32 or 64 bits.
bool gpuFoldSupports(Kind kind, ScalarType type, Target target) {
  return !isStepOnly(kind) && foldSupports(kind, type, target) &&
         (target.isAmd() || type.width >= 32);
}

bool dppFoldSupports(Kind kind, ScalarType type, Target target) {
  return target.isAmd() && foldSupports(kind, type, target);
}

bool tritonSupports(Kind kind, ScalarType type, Target target) {
  bool isLogical = type == i1 && is_contained({Kind::And, Kind::Or, Kind::Xor}, kind);
  return triton::compilesFor(target) && anyAssociative(kind, type, target) &&
         (isLogical || is_contained({8, 16, 32, 64}, type.width));
}

using enum Language;
using enum Reach;
constexpr unsigned exchange = IsWrittenOut | HasFastMath | HasCluster;
constexpr unsigned chain = IsWrittenOut | HasFastMath | HasStart;
constexpr unsigned tensor = HasDimensions | HasStart | NeedsStart | HasMask;
constexpr unsigned atomic = IsAtomic | NeedsMemory | HasCluster;
constexpr unsigned members = HasMembers | HasCluster | TakesShortWave;
constexpr unsigned loop = IsLoop | TakesScalars | NeedsMemory | HasStart;
constexpr unsigned fold = IsFold | IsWrittenOut | IsButterfly | HasFastMath | NeedsKernel;

/// In the order of `Op`.
constexpr OpInfo ops[] = {
    {"gpu.all_reduce", Mlir, Workgroup, NeedsKernel | HasUniform, 0, 0, 14, anyAssociative,
     writeAllReduce},
    {"gpu.subgroup_reduce", Mlir, FullWave, NeedsKernel | HasUniform | HasCluster, 0, 16, 20,
     anyAssociative, writeSubgroupReduce},
    {"vector.reduction", Mlir, Thread, HasFastMath | HasStart | HasMask, 1, 256, 7, anyAssociative,
     writeVectorReduction},
    {"vector.multi_reduction", Mlir, Thread, tensor, 1, 128, 5, anyAssociative,
     writeMultiReduction},
    {"gpu.shuffle", Mlir, FullWave, exchange | NeedsKernel | TakesShortWave, 0, 0, 5,
     anyAssociative, writeGpuShuffles},
    {"vector.contract", Mlir, Thread, tensor, 1, 64, 3, onlySums, writeContraction},
    {"memref.atomic_rmw", Mlir, ActiveLanes, atomic, 0, 0, 1, memRefAtomicSupports,
     writeMemRefAtomic},
    {"llvm.vector.reduce", LlvmIr, Thread, HasFastMath | HasStart, 1, 256, 14, anyAssociative,
     writeVectorReduce},
    {"llvm.amdgcn.wave.reduce", LlvmIr, ActiveLanes, 0, 0, 0, 6, waveReduceSupports,
     writeWaveReduce},
    {"llvm.nvvm.redux.sync", LlvmIr, FullWave, members, 0, 0, 6, reduxSupports, writeReduxSync},
    {"atomicrmw", LlvmIr, ActiveLanes, atomic, 0, 0, 6, atomicSupports, writeAtomic},
    {"shuffle-chain", LlvmIr, Thread, chain, 2, 64, 7, anyStep, writeShuffleChain},
    {"extract-chain", LlvmIr, Thread, chain, 2, 64, 4, anyStep, writeExtractChain},
    {"scalar-chain", LlvmIr, Thread, chain | TakesScalars, 2, 24, 4, anyStep, writeScalarChain},
    {"llvm.nvvm.shfl.sync", LlvmIr, FullWave, exchange, 0, 0, 6, nvvmShuffleSupports,
     writeNvvmShuffles},
    {"llvm.amdgcn.update.dpp", LlvmIr, FullWave, exchange, 0, 0, 8, amdExchangeSupports,
     writeDppMoves},
    {"llvm.vp.reduce", LlvmIr, Thread, HasFastMath | HasStart | HasMask, 1, 64, 3, anyAssociative,
     writeVpReduce},
    {"llvm.vector.partial.reduce", LlvmIr, Thread, HasStart, 1, 64, 1, onlySums,
     writePartialReduce},
    {"scalar-loop", LlvmIr, Thread, loop | chain | HasMask, 2, 40, 6, anyKind, writeScalarLoop},
    {"select-loop", LlvmIr, Thread, loop, 2, 24, 1, selectLoopSupports, writeSelectLoop},
    {"llvm.amdgcn.ballot", LlvmIr, ActiveLanes, 0, 0, 0, 2, voteSupports<Vendor::Amd>, writeBallot},
    {"llvm.nvvm.vote.sync", LlvmIr, FullWave, members, 0, 0, 1, voteSupports<Vendor::Nvidia>,
     writeVote},
    {"llvm.nvvm.barrier.cta.red", LlvmIr, Workgroup, NeedsKernel, 0, 0, 1,
     voteSupports<Vendor::Nvidia>, writeBarrierReduce},
    {"llvm.amdgcn.ds.swizzle", LlvmIr, FullWave, exchange | IsButterfly, 0, 0, 1,
     amdExchangeSupports, writeSwizzles},
    {"llvm.amdgcn.ds.bpermute", LlvmIr, FullWave, exchange, 0, 0, 1, amdExchangeSupports,
     writeBpermutes},
    {"wave-shuffle", LlvmIr, FullWave, exchange, 0, 0, 1, amdExchangeSupports, writeWaveShuffles},
    {"llvm.amdgcn.permlane", LlvmIr, FullWave, exchange | IsButterfly, 0, 0, 3, permlaneSupports,
     writePermlanes},
    {"gpu-wave-fold", Mlir, FullWave, fold | HasCluster, 0, 0, 1, gpuFoldSupports, writeWaveFold},
    {"gpu-block-fold", Mlir, Workgroup, fold, 0, 0, 1, gpuFoldSupports, writeBlockFold},
    {"wave-fold", LlvmIr, FullWave, fold | HasCluster, 0, 0, 1, foldSupports, writeWaveFold},
    {"dpp-fold", LlvmIr, FullWave, fold | HasCluster, 0, 0, 1, dppFoldSupports, writeWaveFold},
    {"block-fold", LlvmIr, Workgroup, fold, 0, 0, 1, foldSupports, writeBlockFold},
    {"expression", LlvmIr, Thread, 0, 0, 4, 6, onlySums, writeExpression},
    {"tt.reduce", Mlir, Workgroup, IsTriton | NeedsKernel, 1, 4096, 3, tritonSupports, nullptr},
    {"tt.scan", Mlir, Workgroup, IsTriton | NeedsKernel, 1, 2048, 2, tritonSupports, nullptr},
};
static_assert(std::size(ops) == static_cast<unsigned>(Op::Last) + 1);

} // namespace

const OpInfo &infoOf(Op op) { return ops[static_cast<unsigned>(op)]; }

std::vector<Op> opsFor(bool isTriton) {
  std::vector<Op> some = allOf<Op>();
  std::erase_if(some, [&](Op op) { return infoOf(op).has(IsTriton) != isTriton; });
  return some;
}

std::optional<unsigned> resultLength(const Reduction &reduction) {
  if (infoOf(reduction.op).has(IsAtomic) && !reduction.usesOldValue)
    return std::nullopt;
  if (reduction.op == Op::SubgroupReduce || reduction.op == Op::Expression)
    return reduction.length();
  unsigned length = 0;
  if (infoOf(reduction.op).has(HasDimensions))
    for (auto [dimension, size] : llvm::enumerate(reduction.shape))
      if (!(reduction.reducedDims >> dimension & 1))
        length = std::max(length, 1U) * size;
  return length;
}

unsigned operandLength(const Reduction &reduction) {
  return infoOf(reduction.op).has(TakesScalars) ? 0 : reduction.length();
}

Op atomicOpOf(Language language) { return language == Mlir ? Op::MemRefAtomic : Op::Atomic; }

bool hasReadModifyWrite(const Reduction &reduction) {
  return infoOf(reduction.op).has(IsAtomic) || reduction.sync == Sync::Exchange ||
         is_contained({Gather::Atomic, Gather::Ticket}, reduction.gather);
}

bool isMinOrMax(Kind kind) { return kind >= Kind::SMin && kind != Kind::Sub; }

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
