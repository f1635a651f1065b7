// The random changes to an LLVM function. They bring in no arithmetic that is not there, which
// could turn the case into another fault's.
#include "harness/triage/reduce/LlvmEdits.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanecheck {

/// A number or an address, but not a callee or what has to be a constant.
static bool mayChange(const Use &operand) {
  const auto *call = dyn_cast<CallInst>(operand.getUser());
  Type *type = operand->getType();
  return (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy() || type->isPointerTy()) &&
         !isa<Function, InlineAsm>(operand) && !isa<SwitchInst>(operand.getUser()) &&
         !(call && call->paramHasAttr(operand.getOperandNo(), Attribute::ImmArg));
}

/// Null if there is none.
static Value *otherValueFor(const Use &operand, gen::Random &random) {
  Function &function = *cast<Instruction>(operand.getUser())->getFunction();
  DominatorTree dominators(function);
  SmallVector<Value *> values(make_pointer_range(function.args()));
  append_range(values, make_pointer_range(instructions(function)));
  bool isIndex = isa<GetElementPtrInst>(operand.getUser()) && operand->getType()->isIntegerTy();
  erase_if(values, [&](const Value *value) {
    bool fits = isIndex ? value->getType()->isIntegerTy() : value->getType() == operand->getType();
    return !fits || value == operand.get() || !dominators.dominates(value, operand);
  });
  return values.empty() ? nullptr : random.pick(values);
}

/// A small one, or one near the operand's own. Null for a pointer.
static Constant *otherConstantFor(const Use &operand, gen::Random &random) {
  Type *type = operand->getType();
  if (type->isFPOrFPVectorTy())
    return ConstantFP::get(type, random.oneOf({0.0, 1.0}));
  if (!type->isIntOrIntVectorTy())
    return nullptr;
  APInt one(type->getScalarSizeInBits(), 1);
  if (const auto *constant = dyn_cast<ConstantInt>(operand); constant && random.percent(70)) {
    const APInt &old = constant->getValue();
    return ConstantInt::get(type, random.oneOf({old.lshr(1), old.shl(1), old + one, old - one}));
  }
  return ConstantInt::get(type, random.oneOf({one - one, one, one + one, -one}));
}

static bool changeOperand(Instruction &instruction, gen::Random &random,
                          SignatureChange &signature) {
  if (!instruction.getNumOperands())
    return false;
  Use &operand = instruction.getOperandUse(random.below(instruction.getNumOperands()));
  if (!mayChange(operand))
    return false;
  Value *other = nullptr;
  if (random.percent(55)) {
    other = otherValueFor(operand, random);
  } else if (random.percent(60)) {
    other = otherConstantFor(operand, random);
  } else if (Function &function = *instruction.getFunction(); function.use_empty()) {
    other = newArgument(operand->getType(), function.getEntryBlock().front(), "any", signature);
  }
  if (other)
    operand.set(other);
  return other;
}

static bool move(Instruction &instruction, Instruction &place) {
  if (isa<PHINode, AllocaInst>(instruction) || instruction.isTerminator() || isa<PHINode>(place) ||
      instruction.getParent() == place.getParent())
    return false;
  DominatorTree dominators(*place.getFunction());
  auto isKnownThere = [&](const Value *operand) { return dominators.dominates(operand, &place); };
  auto isReached = [&](const Use &use) {
    return use.getUser() == &place || dominators.dominates(&place, use);
  };
  if (!all_of(instruction.operand_values(), isKnownThere) || !all_of(instruction.uses(), isReached))
    return false;
  instruction.moveBefore(place.getIterator());
  return true;
}

bool mutateInstruction(Function &function, gen::Random &random, SignatureChange &signature) {
  SmallVector<Instruction *> all(make_pointer_range(instructions(function)));
  Instruction &instruction = *random.pick(all);
  if (random.percent(50))
    return changeOperand(instruction, random, signature);
  if (random.percent(20))
    return move(instruction, *random.pick(all));
  using enum Edit;
  return editInstruction(
      instruction,
      random.oneOf({Erase, KeepFirst, KeepLast, MakeArgument, DropFlags, DropId, PassId, Flatten,
                    TwoTrips, EndEarly, Return, ReturnFromMemory, Store}),
      signature);
}

} // namespace lanecheck
