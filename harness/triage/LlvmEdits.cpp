#include "harness/triage/LlvmEdits.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanecheck {

static bool isData(const Instruction &instruction) {
  Type *type = instruction.getType();
  return !instruction.use_empty() && (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy());
}

/// Not a thread id, nor what may be an index or a divisor: not just any value will do for those.
static bool isReplaceable(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return isData(instruction) && !(call && call->arg_empty()) &&
         none_of(instruction.users(), [](const User *user) {
           return isa<GEPOperator>(user) || cast<Instruction>(user)->isIntDivRem();
         });
}

/// Vectors that do not fill whole bytes or registers have faults of their own in the calling
/// conventions, which a case must not slide into.
static bool maySitInSignature(const Instruction &instruction, bool ofKernel = false) {
  Type *type = instruction.getType();
  unsigned width = type->getScalarSizeInBits();
  return !type->isVectorTy() || (has_single_bit(width) && (width >= 8 || !ofKernel));
}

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
  return kept && (!phi || isKnownBefore(*kept, *phi)) && replace(instruction, kept);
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

static bool makeSum(Instruction &instruction) {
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

static bool makeSumOfArguments(Instruction &instruction, SignatureChange &signature) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  Function &function = *instruction.getFunction();
  Type *type = instruction.getType();
  Instruction::BinaryOps add = type->isFPOrFPVectorTy() ? Instruction::FAdd : Instruction::Add;
  bool computes = isa<BinaryOperator, SelectInst>(instruction) ||
                  (call && !call->isConvergent() && !reducedVector(instruction));
  bool isPlainSum =
      instruction.getOpcode() == add && none_of(instruction.operand_values(), IsaPred<Constant>);
  if (!computes || isPlainSum || !isReplaceable(instruction) || !function.use_empty() ||
      !maySitInSignature(instruction, function.hasKernelCallingConv()))
    return false;
  // These stand in until the function has its new arguments.
  IRBuilder<> builder(&instruction);
  Value *left = builder.CreateFreeze(Constant::getNullValue(type), "left");
  Value *right = builder.CreateFreeze(Constant::getNullValue(type), "right");
  signature.arguments.append({left, right});
  return replace(instruction, builder.CreateBinOp(add, left, right));
}

static bool makeMinimum(Instruction &instruction) {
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

template <typename Kind>
static SmallVector<Kind *> all(Function &function) {
  SmallVector<Kind *> found;
  for (Instruction &instruction : instructions(function))
    if (auto *wanted = dyn_cast<Kind>(&instruction))
      found.push_back(wanted);
  return found;
}

static bool returnOnly(Instruction &result, bool keepsLoads, SignatureChange &signature) {
  Function &function = *result.getFunction();
  if (!function.use_empty())
    return false;
  SmallVector<StoreInst *> stores = all<StoreInst>(function);
  if (keepsLoads && (stores.empty() || stores.back()->getValueOperand() != &result))
    return false;
  for (StoreInst *store : ArrayRef(stores).take_back(keepsLoads ? 1 : stores.size()))
    store->eraseFromParent();
  for (LoadInst *load : all<LoadInst>(function))
    if (!keepsLoads && (isData(*load) || load == &result) && maySitInSignature(*load))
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

static bool change(Instruction &instruction, Edit edit, SignatureChange &signature) {
  auto *branch = dyn_cast<BranchInst>(&instruction);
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
        !instruction.getFunction()->use_empty() ||
        !maySitInSignature(instruction, instruction.getFunction()->hasKernelCallingConv()))
      return false;
    signature.arguments.push_back(&instruction);
    return true;
  case Edit::MakeZero:
    return isReplaceable(instruction) &&
           replace(instruction, Constant::getNullValue(instruction.getType()));
  case Edit::MakeOne:
    return isData(instruction) && instruction.getType()->isIntOrIntVectorTy() &&
           all_of(instruction.users(), IsaPred<PHINode>) &&
           replace(instruction, ConstantInt::get(instruction.getType(), 1));
  case Edit::DropFlags:
  case Edit::DropValueFlags:
    return dropFlags(instruction, edit == Edit::DropValueFlags);
  case Edit::Reuse:
    return isReplaceable(instruction) && replace(instruction, nearestEarlierValue(instruction));
  case Edit::Flatten:
    return branch && flatten(*branch);
  case Edit::TwoTrips:
    return branch && endInSecondTrip(*branch);
  case Edit::EndEarly:
    return branch && endEarly(*branch);
  case Edit::MakeSumOfArguments:
    return makeSumOfArguments(instruction, signature);
  case Edit::MakeSum:
    return makeSum(instruction);
  case Edit::MakeMinimum:
    return makeMinimum(instruction);
  case Edit::Return:
  case Edit::ReturnFromMemory:
    return isData(instruction) && maySitInSignature(instruction) &&
           returnOnly(instruction, edit == Edit::ReturnFromMemory, signature);
  case Edit::Store:
    return isData(instruction) && storeOnly(instruction);
  default:
    return false;
  }
}

bool editInstructions(Function &function, Edit edit, unsigned first, unsigned count,
                      SignatureChange &signature) {
  SmallVector<Instruction *> every = all<Instruction>(function);
  SetVector<Instruction *> loopControl = loopControlOf(function);
  bool changed = false;
  for (size_t index = first; index < std::min<size_t>(first + count, every.size()); ++index) {
    if (!loopControl.contains(every[index]) || edit == Edit::DropFlags)
      changed |= change(*every[index], edit, signature);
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
