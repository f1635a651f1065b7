// The edits that make a case no shorter, but put the same plain operations in the place of those
// that the fault does not need. Its cases then meet in one title.
#include "harness/triage/reduce/LlvmEdits.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanecheck {

/// Whether it computes, and something else of new arguments can take its place.
static bool isFiller(Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  bool computes = isa<BinaryOperator, SelectInst>(instruction) || (call && !call->isConvergent());
  return computes && isReplaceable(instruction) && instruction.getFunction()->use_empty();
}

bool unroll(Instruction &instruction) {
  constexpr uint64_t fewElements = 8;
  Value *vector = reducedVector(instruction);
  if (!vector || !instruction.getType()->isIntegerTy())
    return false;
  uint64_t length = cast<FixedVectorType>(vector->getType())->getNumElements();
  unsigned step =
      getArithmeticReductionInstruction(cast<IntrinsicInst>(instruction).getIntrinsicID());
  if (length > fewElements || !Instruction::isBinaryOp(step))
    return false;
  IRBuilder<> builder(&instruction);
  Value *result = builder.CreateExtractElement(vector, uint64_t{0});
  for (uint64_t index = 1; index < length; ++index)
    result = builder.CreateBinOp(static_cast<Instruction::BinaryOps>(step), result,
                                 builder.CreateExtractElement(vector, index));
  return replace(instruction, result);
}

bool dropConstants(Instruction &instruction, SignatureChange &signature) {
  if (!isFiller(instruction) || instruction.isIntDivRem())
    return false;
  const auto *call = dyn_cast<CallInst>(&instruction);
  size_t oldCount = signature.arguments.size();
  for (Use &operand : instruction.operands())
    if (isa<Constant>(operand) && operand->getType() == instruction.getType() &&
        !(call && call->paramHasAttr(operand.getOperandNo(), Attribute::ImmArg)))
      operand.set(newArgument(operand->getType(), instruction, "k", signature));
  return signature.arguments.size() > oldCount;
}

bool makeOpaque(Instruction &instruction, SignatureChange &signature) {
  if (!isFiller(instruction))
    return false;
  Value *vector = reducedVector(instruction);
  Type *type = vector ? vector->getType() : instruction.getType();
  IRBuilder<> builder(&instruction);
  Value *opaque = builder.CreateFreeze(newArgument(type, instruction, "any", signature));
  return replace(instruction, vector ? builder.CreateExtractElement(opaque, uint64_t{0}) : opaque);
}

bool makeSum(Instruction &instruction) {
  Type *type = instruction.getType();
  bool isFloat = type->isFPOrFPVectorTy();
  if (auto *atomic = dyn_cast<AtomicRMWInst>(&instruction)) {
    AtomicRMWInst::BinOp old = atomic->getOperation();
    atomic->setOperation(isFloat ? AtomicRMWInst::FAdd : AtomicRMWInst::Add);
    return atomic->getOperation() != old;
  }

  IRBuilder<> builder(&instruction);
  if (isa<FPMathOperator>(instruction))
    builder.setFastMathFlags(instruction.getFastMathFlags());
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (Value *vector = reducedVector(instruction)) {
    if (id == Intrinsic::vector_reduce_add || id == Intrinsic::vector_reduce_fadd)
      return false;
    if (!isFloat)
      return replace(instruction, builder.CreateAddReduce(vector));
    Value *start = call->arg_size() == 2 ? call->getArgOperand(0) : ConstantFP::getZero(type, true);
    return replace(instruction, builder.CreateFAddReduce(start, vector));
  }
  Instruction::BinaryOps add = isFloat ? Instruction::FAdd : Instruction::Add;
  bool isBinary =
      isa<BinaryOperator>(instruction) || (call && call->arg_size() == 2 && call->isCommutative());
  return isBinary && instruction.getOpcode() != add &&
         instruction.getOperand(0)->getType() == type &&
         replace(instruction,
                 builder.CreateBinOp(add, instruction.getOperand(0), instruction.getOperand(1)));
}

bool makeSumOfArguments(Instruction &instruction, SignatureChange &signature) {
  Type *type = instruction.getType();
  Instruction::BinaryOps add = type->isFPOrFPVectorTy() ? Instruction::FAdd : Instruction::Add;
  bool isPlainSum =
      instruction.getOpcode() == add && none_of(instruction.operand_values(), IsaPred<Constant>);
  if (isPlainSum || !isFiller(instruction) || reducedVector(instruction))
    return false;
  Value *left = newArgument(type, instruction, "left", signature);
  Value *right = newArgument(type, instruction, "right", signature);
  return replace(instruction, IRBuilder<>(&instruction).CreateBinOp(add, left, right));
}

static bool exchangesLanes(const IntrinsicInst &call) {
  return call.isConvergent() && call.getType()->isIntegerTy() && call.arg_size() &&
         call.getArgOperand(0)->getType() == call.getType();
}

bool makeMinimum(Instruction &instruction, SignatureChange &signature) {
  static constexpr std::pair<StringLiteral, StringLiteral> minimumOf[] = {
      {".smax", ".smin"},         {".umax", ".smin"},
      {".umin", ".smin"},         {".maxnum", ".minnum"},
      {".maximum", ".minimum"},   {".fmax", ".fmin"},
      {".fmaximum", ".fminimum"}, {".maximumnum", ".minimumnum"}};
  // Some faults need only that an operation is no sum. They should not have a title for each.
  if (isa<BinaryOperator>(instruction) && instruction.getType()->isIntOrIntVectorTy() &&
      instruction.getOpcode() != Instruction::Add)
    return replace(instruction,
                   IRBuilder<>(&instruction)
                       .CreateBinaryIntrinsic(Intrinsic::smin, instruction.getOperand(0),
                                              instruction.getOperand(1)));
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call)
    return false;
  if (exchangesLanes(*call) && call->getFunction()->use_empty()) {
    Value *other = newArgument(call->getType(), *call, "other", signature);
    return replace(*call, IRBuilder<>(call).CreateBinaryIntrinsic(Intrinsic::smin,
                                                                  call->getArgOperand(0), other));
  }
  for (auto [from, to] : minimumOf)
    if (StringRef name = Intrinsic::getBaseName(call->getIntrinsicID()); name.consume_back(from)) {
      Intrinsic::ID id = Intrinsic::lookupIntrinsicID((name + to).str());
      if (!id || !Intrinsic::isOverloaded(id) || !call->arg_size())
        return false;
      call->setCalledFunction(Intrinsic::getOrInsertDeclaration(
          call->getModule(), id, {call->getArgOperand(0)->getType()}));
      return true;
    }
  return false;
}

} // namespace lanecheck
