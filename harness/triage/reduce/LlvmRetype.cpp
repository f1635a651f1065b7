#include "harness/triage/reduce/LlvmEdits.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanecheck {

static unsigned lengthOf(const Type *type) { return cast<FixedVectorType>(type)->getNumElements(); }

static Constant *convert(Constant *constant, Type *type, bool keepsFirst,
                         const DataLayout &layout) {
  if (constant->getType()->getScalarType() != type->getScalarType())
    return ConstantFoldCastOperand(CastInst::getCastOpcode(constant, true, type, true), constant,
                                   type, layout);
  unsigned first = keepsFirst ? 0 : lengthOf(constant->getType()) - lengthOf(type);
  SmallVector<Constant *> elements;
  for (unsigned index = 0; index < lengthOf(type); ++index)
    elements.push_back(constant->getAggregateElement(first + index));
  return is_contained(elements, nullptr) ? nullptr : ConstantVector::get(elements);
}

/// What an instruction says of types and lengths apart from its operands and its result.
static void retypeDetails(Instruction &instruction, function_ref<Type *(Type *)> map) {
  if (auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
    SmallVector<Type *> types;
    Intrinsic::getIntrinsicSignature(call->getCalledFunction(), types);
    transform(types, types.begin(), map);
    call->setCalledFunction(
        Intrinsic::getOrInsertDeclaration(call->getModule(), call->getIntrinsicID(), types));
  } else if (auto *address = dyn_cast<GetElementPtrInst>(&instruction)) {
    address->setSourceElementType(map(address->getSourceElementType()));
    address->setResultElementType(map(address->getResultElementType()));
  } else if (auto *slot = dyn_cast<AllocaInst>(&instruction)) {
    slot->setAllocatedType(map(slot->getAllocatedType()));
  } else if (isa<LoadInst, StoreInst>(instruction)) {
    if (Type *type = getLoadStoreType(&instruction); map(type) != type)
      setLoadStoreAlignment(
          &instruction, instruction.getDataLayout().getABITypeAlign(map(type)->getScalarType()));
  } else if (auto *atomic = dyn_cast<AtomicRMWInst>(&instruction)) {
    atomic->setAlignment(
        Align(PowerOf2Ceil(atomic->getDataLayout().getTypeStoreSize(map(atomic->getType())))));
  } else if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    Type *source = shuffle->getOperand(0)->getType();
    int before = static_cast<int>(lengthOf(source)),
        after = static_cast<int>(lengthOf(map(source)));
    SmallVector<int> mask(shuffle->getShuffleMask().take_front(lengthOf(map(shuffle->getType()))));
    for (int &index : mask)
      if (index >= 0)
        index = (index / before * after) + (index % before % after);
    shuffle->setShuffleMask(mask);
  }
}

void retype(Function &function, function_ref<Type *(Type *)> map, bool keepsFirst,
            SignatureChange &signature) {
  for (Instruction &instruction : instructions(function))
    retypeDetails(instruction, map);
  for (Argument &argument : function.args())
    argument.mutateType(map(argument.getType()));
  for (Instruction &instruction : instructions(function)) {
    instruction.mutateType(map(instruction.getType()));
    for (Use &operand : instruction.operands())
      if (auto *constant = dyn_cast<Constant>(operand);
          constant && map(constant->getType()) != constant->getType())
        if (Constant *converted =
                convert(constant, map(constant->getType()), keepsFirst, function.getDataLayout()))
          operand.set(converted);
  }
  // An extension may have become a truncation, or nothing.
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (!isa<TruncInst, ZExtInst, SExtInst, FPTruncInst, FPExtInst>(instruction))
      continue;
    auto &old = cast<CastInst>(instruction);
    Value *operand = old.getOperand(0);
    if (CastInst::castIsValid(old.getOpcode(), operand, old.getType()))
      continue;
    bool isSigned = isa<SExtInst>(old);
    old.replaceAllUsesWith(IRBuilder<>(&old).CreateCast(
        CastInst::getCastOpcode(operand, isSigned, old.getType(), isSigned), operand,
        old.getType()));
    old.eraseFromParent();
  }
  signature.resultType = map(function.getReturnType());
}

} // namespace lanecheck
