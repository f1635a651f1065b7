#include "harness/triage/identify/Ingredients.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace lanecheck {

using Role = Operation::Role;

static std::string suffixOf(const Type *type) {
  type = type->getScalarType();
  return suffixOfType(type->isBFloatTy()    ? "bf"
                      : type->isIntegerTy() ? "i"
                                            : "f",
                      type->getScalarSizeInBits());
}

static bool hasOddWidth(const Type *type) { return suffixOf(type) == suffixOfType("i", 3); }

static std::string nameOf(const Instruction &instruction) {
  StringRef name = instruction.getOpcodeName();
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
    name = Intrinsic::getBaseName(call->getIntrinsicID());
    name.consume_front("llvm.");
    name.consume_front("vector.reduce.");
    name.consume_front("vp.reduce.");
  }
  return StringSwitch<StringRef>(name)
      .Case("fsub", "fadd")
      .Case("fmin", "minnum")
      .Case("fmax", "maxnum")
      .Case("fminimum", "minimum")
      .Case("fmaximum", "maximum")
      .Default(name)
      .str();
}

static Operation operationOf(const Instruction &instruction) {
  const Type *result = instruction.getType();
  if (isa<CastInst>(instruction)) {
    const Type *source = instruction.getOperand(0)->getType();
    if (isa<FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst>(instruction))
      return {nameOf(instruction), suffixOf(source) + suffixOf(result)};
    // No register has an odd width, so to extend its sign or to regroup it takes arithmetic.
    if (isa<SExtInst, BitCastInst>(instruction) && (hasOddWidth(source) || hasOddWidth(result)))
      return {nameOf(instruction), suffixOf(hasOddWidth(source) ? source : result)};
    if (isa<TruncInst, ZExtInst, SExtInst>(instruction) && !hasOddWidth(result))
      return {"integer cast"};
  }
  bool isOfOperand = isa<CmpInst, FPExtInst, StoreInst>(instruction);
  std::string suffix = suffixOf(isOfOperand ? instruction.getOperand(0)->getType() : result);
  if (isa<UnaryOperator, LoadInst, StoreInst, PHINode, FreezeInst, ShuffleVectorInst, TruncInst,
          ZExtInst, BitCastInst, ExtractElementInst, InsertElementInst, ExtractValueInst,
          InsertValueInst>(instruction) ||
      (isa<SelectInst>(instruction) && isa<Constant>(instruction.getOperand(0))))
    return {"moves", suffix, Role::Moves};
  std::string name = nameOf(instruction);
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  bool exchanges = call && call->isConvergent() && !StringRef(name).contains("redu");
  return {name, suffix, exchanges ? Role::CrossesLanes : Role::Computes};
}

/// The outputs and what they are computed from, without addresses and the conditions of branches.
static SetVector<const Instruction *> dataFlowOf(const Function &function) {
  SetVector<const Instruction *> flow;
  for (const Instruction &instruction : instructions(function))
    if (instruction.mayHaveSideEffects() || isa<ReturnInst>(instruction))
      flow.insert(&instruction);
  for (size_t index = 0; index < flow.size(); ++index)
    for (const Value *operand : flow[index]->operand_values())
      if (isa<Instruction>(operand) && !operand->getType()->isPointerTy())
        flow.insert(cast<Instruction>(operand));
  flow.remove_if(IsaPred<ReturnInst>);
  return flow;
}

/// Ids of threads and lanes, and what is computed from those alone.
static SmallPtrSet<const Value *, 8> laneNumbersOf(const Function &function) {
  SmallPtrSet<const Value *, 8> numbers;
  for (const Instruction &instruction : instructions(function)) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    auto operands = call ? call->args() : instruction.operands();
    bool isOfNumbers = all_of(operands, [&](const Value *operand) {
      return isa<ConstantData>(operand) || numbers.contains(operand);
    });
    bool readsId = call && !call->getType()->isVoidTy() &&
                   (call->arg_empty() || StringRef(nameOf(*call)).contains("mbcnt"));
    if (readsId || (isOfNumbers && !(call && call->isConvergent())))
      numbers.insert(&instruction);
  }
  return numbers;
}

static void addIngredients(const Function &function, Ingredients &ingredients) {
  SmallPtrSet<const Value *, 8> laneNumbers = laneNumbersOf(function);
  SetVector<const Instruction *> flow = dataFlowOf(function);
  if (flow.empty())
    ingredients.operations.push_back({"moves", suffixOf(function.getReturnType()), Role::Moves});
  for (const Instruction *instruction : flow) {
    Operation &operation = ingredients.operations.emplace_back(operationOf(*instruction));
    if (operation.role != Role::Moves && laneNumbers.contains(instruction))
      operation.role = Role::Numbers;
    if (isa<FPMathOperator>(instruction) &&
        (instruction->hasNoNaNs() || instruction->hasNoInfs() || instruction->hasNoSignedZeros()))
      ingredients.features.emplace("fast math");
    if (isa<FPMathOperator>(instruction) && instruction->hasAllowReassoc())
      ingredients.features.emplace("reassoc");
  }
  if (any_of(function.args(), std::mem_fn(&Argument::use_empty)))
    ingredients.features.emplace("unused arguments");
  if (function.getDenormalMode(APFloat::IEEEsingle()) != DenormalMode::getIEEE() ||
      function.getDenormalMode(APFloat::IEEEdouble()) != DenormalMode::getIEEE())
    ingredients.features.emplace("denormals flushed");
  if (function.size() == 1)
    return;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(function, backEdges);
  ingredients.features.emplace(backEdges.empty() ? "under a branch" : "in a loop");
  ingredients.hasBranches = true;
}

Ingredients ingredientsOfLlvmIr(StringRef text) {
  LLVMContext context;
  SMDiagnostic diagnostic;
  Ingredients ingredients;
  if (std::unique_ptr<Module> module = parseIR({text, "case"}, diagnostic, context))
    for (const Function &function : *module)
      if (!function.isDeclaration())
        addIngredients(function, ingredients);
  return ingredients;
}

} // namespace lanecheck
