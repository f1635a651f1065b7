// The strategies that work on LLVM IR.

#include "Llvm.h"
#include "Rewrite.h"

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

using Shape = TargetTransformInfo::ReductionShuffle;
/// True if it changed the module.
using IrRewrite = Rewrite<bool(Module &, const TargetMachine &)>;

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

static bool hintWaveReductions(Module &module, unsigned strategy) {
  Constant *hint = ConstantInt::get(Type::getInt32Ty(module.getContext()), strategy);
  bool found = false;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (isWaveReduction(instruction)) {
        instruction.setOperand(1, hint);
        found = true;
      }
  return found;
}

static void expand(CallInst &call, const Reduction &reduction, Shape shape) {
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

static bool expandVectorReductions(Module &module, const TargetMachine &machine, Shape shape) {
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
        expand(cast<CallInst>(instruction), *reduction, shape);
        found = true;
      }
  }
  return found;
}

static const IrRewrite tree("tree", [](Module &module, const TargetMachine &machine) {
  return expandVectorReductions(module, machine, Shape::Pairwise);
});
static const IrRewrite split("split", [](Module &module, const TargetMachine &machine) {
  return expandVectorReductions(module, machine, Shape::SplitHalf);
});
static const IrRewrite iterative("iterative", [](Module &module, const TargetMachine &) {
  return hintWaveReductions(module, 1);
});
static const IrRewrite dpp("dpp", [](Module &module, const TargetMachine &) {
  return hintWaveReductions(module, 2);
});

bool applyStrategy(const protocol::Step &step, Module &module, const TargetMachine &machine) {
  noteStage(step.kind);
  notePass(step.pass);
  return IrRewrite::named(step.pass)(module, machine);
}

} // namespace lanecheck::worker
