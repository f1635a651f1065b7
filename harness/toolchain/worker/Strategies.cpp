// The strategies that work on LLVM IR.

#include "Llvm.h"

#include "llvm/CodeGen/ExpandVectorPredication.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <numeric>

using namespace llvm;

namespace lanecheck::worker {
namespace {

/// What `getShuffleReduction` must be told for a reduction. LLVM's own look-ups give float min and
/// max as a compare and select, which is wrong for NaN.
struct Reduction {
  Intrinsic::ID intrinsic;
  unsigned opcode;
  RecurKind minMax = RecurKind::None;

  bool hasStartValue() const { return opcode == Instruction::FAdd || opcode == Instruction::FMul; }
};

} // namespace

static constexpr Reduction reductions[] = {
    {Intrinsic::vector_reduce_add, Instruction::Add},
    {Intrinsic::vector_reduce_mul, Instruction::Mul},
    {Intrinsic::vector_reduce_and, Instruction::And},
    {Intrinsic::vector_reduce_or, Instruction::Or},
    {Intrinsic::vector_reduce_xor, Instruction::Xor},
    {Intrinsic::vector_reduce_smax, Instruction::ICmp, RecurKind::SMax},
    {Intrinsic::vector_reduce_smin, Instruction::ICmp, RecurKind::SMin},
    {Intrinsic::vector_reduce_umax, Instruction::ICmp, RecurKind::UMax},
    {Intrinsic::vector_reduce_umin, Instruction::ICmp, RecurKind::UMin},
    {Intrinsic::vector_reduce_fadd, Instruction::FAdd},
    {Intrinsic::vector_reduce_fmul, Instruction::FMul},
    {Intrinsic::vector_reduce_fmax, Instruction::FCmp, RecurKind::FMaxNum},
    {Intrinsic::vector_reduce_fmin, Instruction::FCmp, RecurKind::FMinNum},
    {Intrinsic::vector_reduce_fmaximum, Instruction::FCmp, RecurKind::FMaximum},
    {Intrinsic::vector_reduce_fminimum, Instruction::FCmp, RecurKind::FMinimum},
};

/// Null unless this is a vector reduction whose order is free.
static const Reduction *asReorderable(const Instruction &instruction) {
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    for (const Reduction &reduction : reductions)
      if (reduction.intrinsic == call->getIntrinsicID() &&
          (!reduction.hasStartValue() || call->hasAllowReassoc()) &&
          isa<FixedVectorType>(call->getArgOperand(call->arg_size() - 1)->getType()))
        return &reduction;
  return nullptr;
}

/// A masked reduction that becomes a reorderable one.
static bool isReorderableUnderMask(const Instruction &instruction) {
  const auto *call = dyn_cast<VPReductionIntrinsic>(&instruction);
  return call && (!is_contained({Intrinsic::vp_reduce_fadd, Intrinsic::vp_reduce_fmul},
                                call->getIntrinsicID()) ||
                  call->hasAllowReassoc());
}

static bool isWaveReduction(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getCalledFunction()->getName().starts_with("llvm.amdgcn.wave.reduce.");
}

bool expandsVectors(StringRef strategy) { return strategy == "tree" || strategy == "split"; }
static bool takesHint(StringRef strategy) { return strategy == "iterative" || strategy == "dpp"; }

std::vector<const protocol::Function *> functionsIdleUnder(StringRef strategy,
                                                           const Attempt &attempt, Module &module) {
  if (strategy == "native")
    return {};
  auto isLoweredByStrategy = [&](const Instruction &instruction) {
    if (expandsVectors(strategy))
      return asReorderable(instruction) || isReorderableUnderMask(instruction);
    return takesHint(strategy) && (isa<AtomicRMWInst>(instruction) || isWaveReduction(instruction));
  };
  auto hasWork = [&](GlobalValue *global) {
    auto *function = dyn_cast<Function>(global);
    return function && any_of(instructions(*function), isLoweredByStrategy);
  };
  std::vector<const protocol::Function *> idle = attempt.liveFunctions();
  erase_if(idle, [&](const protocol::Function *live) {
    return attempt.strategyApplies.contains(live->name) ||
           any_of(reachedFrom(*module.getFunction(live->name)), hasWork);
  });
  return idle;
}

void declineWhereStrategyIsIdle(Attempt &attempt, Module &module) {
  StringRef strategy = attempt.pipeline.strategy;
  for (const protocol::Function *idle : functionsIdleUnder(strategy, attempt, module))
    attempt.refuse(idle->name, protocol::Fault::Declined,
                   "the function has no op that the " + strategy + " strategy lowers");
}

bool hintWaveReductions(StringRef strategy, Module &module) {
  if (!takesHint(strategy))
    return false;
  Constant *hint =
      ConstantInt::get(Type::getInt32Ty(module.getContext()), strategy == "dpp" ? 2 : 1);
  bool found = false;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (isWaveReduction(instruction)) {
        instruction.setOperand(1, hint);
        found = true;
      }
  return found;
}

static void expand(CallInst &call, const Reduction &reduction,
                   TargetTransformInfo::ReductionShuffle shape) {
  IRBuilder<> builder(&call);
  FastMathFlags flags = isa<FPMathOperator>(call) ? call.getFastMathFlags() : FastMathFlags();
  builder.setFastMathFlags(flags);

  Value *vector = call.getArgOperand(call.arg_size() - 1);
  unsigned length = cast<FixedVectorType>(vector->getType())->getNumElements();
  if (!isPowerOf2_32(length)) {
    Value *identity = getReductionIdentity(reduction.intrinsic, call.getType(), flags);
    SmallVector<int> mask(PowerOf2Ceil(length), length);
    std::iota(mask.begin(), mask.begin() + length, 0);
    vector = builder.CreateShuffleVector(vector, builder.CreateVectorSplat(length, identity), mask);
  }
  Value *result = getShuffleReduction(builder, vector, reduction.opcode, shape, reduction.minMax);
  if (reduction.hasStartValue())
    result = builder.CreateBinOp(static_cast<Instruction::BinaryOps>(reduction.opcode),
                                 call.getArgOperand(0), result);
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

bool expandVectorReductions(StringRef strategy, Module &module, const TargetMachine &machine) {
  if (!expandsVectors(strategy))
    return false;
  using Shape = TargetTransformInfo::ReductionShuffle;
  bool found = false;
  for (Function &function : module) {
    noteFunction(function.getName());
    // As the back end would: the mask becomes a select of the identity.
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (isReorderableUnderMask(instruction))
        expandVectorPredicationIntrinsic(cast<VPIntrinsic>(instruction),
                                         machine.getTargetTransformInfo(function));
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (const Reduction *reduction = asReorderable(instruction)) {
        expand(cast<CallInst>(instruction), *reduction,
               strategy == "tree" ? Shape::Pairwise : Shape::SplitHalf);
        found = true;
      }
  }
  return found;
}

} // namespace lanecheck::worker
