#include "harness/triage/reduce/LlvmEdits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanecheck {

static bool isData(const Instruction &instruction) {
  Type *type = instruction.getType();
  return !instruction.use_empty() && (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy());
}

static bool readsId(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->arg_empty() && isData(instruction);
}

/// Not a thread id, nor what may be an index or a divisor: not just any value will do for those.
static bool isReplaceable(const Instruction &instruction) {
  return isData(instruction) && !readsId(instruction) &&
         none_of(instruction.users(), [](const User *user) {
           return isa<GEPOperator>(user) || cast<Instruction>(user)->isIntDivRem();
         });
}

/// Vectors that do not fill whole bytes or registers have faults of their own in the calling
/// conventions, which a case must not slide into.
static bool maySitInSignature(const Type *type, bool ofKernel = false) {
  unsigned width = type->getScalarSizeInBits();
  return !type->isVectorTy() || (has_single_bit(width) && (width >= 8 || !ofKernel));
}

/// A value of that type for `user`. A vector of an odd width is cut from a wider argument.
static Value *newArgument(Type *type, Instruction &user, StringRef name,
                          SignatureChange &signature) {
  IRBuilder<> builder(user.getParent(), isa<PHINode>(user) ? user.getParent()->getFirstInsertionPt()
                                                           : user.getIterator());
  Type *passed = type;
  if (!maySitInSignature(type, user.getFunction()->hasKernelCallingConv()))
    passed = type->getWithNewBitWidth(std::max(32U, bit_ceil(type->getScalarSizeInBits())));
  // It stands in until the function has its new arguments.
  signature.arguments.push_back(builder.CreateFreeze(Constant::getNullValue(passed), name));
  return builder.CreateTrunc(signature.arguments.back(), type);
}

/// Erases the instruction. False, and no change, if the value is null or undefined.
static bool replace(Instruction &instruction, Value *value) {
  const auto *constant = dyn_cast_or_null<Constant>(value);
  if (!value || value == &instruction ||
      (constant && (isa<UndefValue>(constant) || constant->containsUndefOrPoisonElement())))
    return false;
  if (isa<Instruction>(value) && value->use_empty() && !value->hasName())
    value->takeName(&instruction);
  instruction.replaceAllUsesWith(value);
  // It may not count as dead: a shuffle between lanes has an effect.
  instruction.eraseFromParent();
  return true;
}

/// Null unless it is an `llvm.vector.reduce`.
static Value *reducedVector(Instruction &instruction) {
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call || !call->getCalledFunction()->getName().starts_with("llvm.vector.reduce."))
    return nullptr;
  Value *vector = call->getArgOperand(call->arg_size() - 1);
  return isa<FixedVectorType>(vector->getType()) ? vector : nullptr;
}

static bool keepOperand(Instruction &instruction, bool keepsFirst) {
  if (auto *branch = dyn_cast<BranchInst>(&instruction)) {
    if (branch->isUnconditional())
      return false;
    branch->setCondition(ConstantInt::getBool(branch->getContext(), keepsFirst));
    return true;
  }
  Value *kept = nullptr;
  for (Value *operand : instruction.operand_values())
    if (operand->getType() == instruction.getType() && operand != &instruction &&
        !isa<UndefValue, Function>(operand) && !(kept && keepsFirst))
      kept = operand;
  if (Value *vector = reducedVector(instruction); vector && !(kept && keepsFirst)) {
    uint64_t last = cast<FixedVectorType>(vector->getType())->getNumElements() - 1;
    kept = IRBuilder<>(&instruction).CreateExtractElement(vector, keepsFirst ? 0 : last);
  }
  auto *phi = dyn_cast<PHINode>(&instruction);
  return kept && (!phi || DominatorTree(*phi->getFunction()).dominates(kept, phi)) &&
         replace(instruction, kept);
}

/// An address takes an index of any width, so one need not be extended first.
static bool bypassExtendedIndex(Instruction &instruction) {
  if (!isa<ZExtInst, SExtInst>(instruction) || instruction.use_empty() ||
      !all_of(instruction.users(), IsaPred<GetElementPtrInst>))
    return false;
  for (Use &use : make_early_inc_range(instruction.uses()))
    use.set(instruction.getOperand(0));
  return true;
}

/// A pointer argument that is only cast to another address space can be given in that one.
static bool onlyCastsArgument(const Instruction &instruction) {
  return isa<AddrSpaceCastInst>(instruction) && isa<Argument>(instruction.getOperand(0)) &&
         instruction.getOperand(0)->hasOneUse();
}

static Value *nearestEarlierValue(Instruction &instruction) {
  for (Instruction *earlier = instruction.getPrevNode(); earlier; earlier = earlier->getPrevNode())
    if (earlier->getType() == instruction.getType())
      return earlier;
  for (Argument &argument : instruction.getFunction()->args())
    if (argument.getType() == instruction.getType())
      return &argument;
  return nullptr;
}

static bool dropFlags(Instruction &instruction, bool keepsReassociation) {
  if (instruction.hasMetadata(LLVMContext::MD_loop) && !keepsReassociation) {
    instruction.setMetadata(LLVMContext::MD_loop, nullptr);
    return true;
  }
  if (!isa<FPMathOperator>(instruction)) {
    bool hadFlags = !keepsReassociation && instruction.hasPoisonGeneratingFlags();
    if (hadFlags)
      instruction.dropPoisonGeneratingFlags();
    return hadFlags;
  }
  FastMathFlags old = instruction.getFastMathFlags(), kept;
  kept.setAllowReassoc(keepsReassociation && old.allowReassoc());
  instruction.copyFastMathFlags(kept);
  return kept != old;
}

template <typename Kind>
static SmallVector<Kind *> all(Function &function) {
  SmallVector<Kind *> found;
  for (Instruction &instruction : instructions(function))
    if (auto *wanted = dyn_cast<Kind>(&instruction))
      found.push_back(wanted);
  return found;
}

static bool returnOnly(Instruction &result, SignatureChange &signature) {
  Function &function = *result.getFunction();
  if (!function.use_empty())
    return false;
  for (StoreInst *store : all<StoreInst>(function))
    store->eraseFromParent();
  for (LoadInst *load : all<LoadInst>(function))
    if ((isData(*load) || load == &result) && maySitInSignature(load->getType()))
      signature.arguments.push_back(load);
  for (ReturnInst *exit : all<ReturnInst>(function)) {
    IRBuilder<>(exit).CreateRet(&result);
    exit->eraseFromParent();
  }
  signature.resultType = result.getType();
  if (function.hasKernelCallingConv()) {
    function.setCallingConv(CallingConv::C);
    dropAttributes(function, /*keepsDenormalModes=*/true);
  }
  return true;
}

static bool storeOnly(Instruction &result) {
  SmallVector<StoreInst *> stores = all<StoreInst>(*result.getFunction());
  if (stores.empty() || !result.getFunction()->hasKernelCallingConv())
    return false;
  IRBuilder<> builder(stores.back());
  Value *pointer = stores.back()->getPointerOperand();
  if (auto *element = dyn_cast<GetElementPtrInst>(pointer);
      element && element->getNumIndices() == 1)
    pointer = builder.CreateGEP(result.getType(), element->getPointerOperand(),
                                element->getOperand(1), "to");
  builder.CreateStore(&result, pointer);
  for (StoreInst *store : stores)
    store->eraseFromParent();
  return true;
}

static bool editInstruction(Instruction &instruction, Edit edit, SignatureChange &signature) {
  switch (edit) {
  case Edit::Erase:
    if (instruction.isTerminator() || !instruction.use_empty())
      return false;
    instruction.eraseFromParent();
    return true;
  case Edit::KeepFirst:
  case Edit::KeepLast:
    return keepOperand(instruction, edit == Edit::KeepFirst);
  case Edit::Fold:
    return bypassExtendedIndex(instruction) ||
           (!instruction.use_empty() &&
            replace(instruction, simplifyInstruction(&instruction, instruction.getDataLayout())));
  case Edit::MakeArgument:
    if (!(isReplaceable(instruction) || onlyCastsArgument(instruction)) ||
        !instruction.getFunction()->use_empty())
      return false;
    if (!maySitInSignature(instruction.getType(),
                           instruction.getFunction()->hasKernelCallingConv()))
      return replace(instruction,
                     newArgument(instruction.getType(), instruction, "wide", signature));
    signature.arguments.push_back(&instruction);
    return true;
  case Edit::MakeZero:
    return isReplaceable(instruction) &&
           replace(instruction, Constant::getNullValue(instruction.getType()));
  case Edit::DropFlags:
  case Edit::DropValueFlags:
    return dropFlags(instruction, edit == Edit::DropValueFlags);
  case Edit::Reuse:
    return isReplaceable(instruction) && replace(instruction, nearestEarlierValue(instruction));
  case Edit::DropId:
    return readsId(instruction) &&
           replace(instruction, Constant::getNullValue(instruction.getType()));
  case Edit::Return:
    return isData(instruction) && maySitInSignature(instruction.getType()) &&
           returnOnly(instruction, signature);
  case Edit::Store:
    return isData(instruction) && storeOnly(instruction);
  default:
    return false;
  }
}

/// What decides when a loop ends. A change to it would mostly make the loop endless.
static SetVector<Instruction *> loopControlOf(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  SetVector<Instruction *> control;
  auto addOperands = [&](Instruction *user) {
    for (Value *operand : user->operand_values())
      if (auto *instruction = dyn_cast<Instruction>(operand);
          instruction && loops.getLoopFor(instruction->getParent()))
        control.insert(instruction);
  };
  for (BasicBlock &block : function)
    if (Loop *loop = loops.getLoopFor(&block); loop && loop->isLoopExiting(&block))
      addOperands(block.getTerminator());
  // The list grows meanwhile.
  size_t next = 0;
  while (next < control.size())
    addOperands(control[next++]);
  return control;
}

bool editInstructions(Function &function, Edit edit, unsigned first, unsigned count,
                      SignatureChange &signature) {
  SmallVector<Instruction *> every = all<Instruction>(function);
  SetVector<Instruction *> loopControl = loopControlOf(function);
  bool changed = false;
  for (size_t index = first; index < std::min<size_t>(first + count, every.size()); ++index) {
    if (!loopControl.contains(every[index]) || edit == Edit::DropFlags)
      changed |= editInstruction(*every[index], edit, signature);
    // There is one output, and making it has erased other instructions.
    if (changed && edit >= Edit::Return)
      break;
  }
  return changed;
}

void dropAttributes(Function &function, bool keepsDenormalModes) {
  AttributeSet old = function.getAttributes().getFnAttrs();
  function.setAttributes({});
  for (Attribute attribute : old)
    if (keepsDenormalModes && attribute.isStringAttribute() &&
        attribute.getKindAsString().starts_with("denormal-"))
      function.addFnAttr(attribute);
  function.clearMetadata();
  if (any_of(all<CallInst>(function), std::mem_fn(&CallInst::isConvergent)))
    function.setConvergent();
}

} // namespace lanecheck
