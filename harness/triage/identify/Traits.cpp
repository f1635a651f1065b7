#include "harness/triage/identify/Traits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

#include <map>
#include <set>

using namespace llvm;

namespace lanecheck {
namespace {

/// Only the first of these that the function has is named.
enum class Rank { Computes, CrossesLanes, Numbers, Moves };

} // namespace

static bool hasOddWidth(const Type *type) {
  return type->isIntOrIntVectorTy() &&
         !is_contained({1U, 8U, 16U, 32U, 64U, 128U}, type->getScalarSizeInBits());
}

/// With a space before it, or empty.
static std::string suffixOf(const Type *type) {
  type = type->getScalarType();
  unsigned width = type->getScalarSizeInBits();
  if (hasOddWidth(type))
    return " of odd width";
  if (!width || width == 32)
    return "";
  return (type->isBFloatTy() ? " bf" : type->isIntegerTy() ? " i" : " f") + utostr(width);
}

static std::string operationOf(const Instruction &instruction) {
  if (const auto *atomic = dyn_cast<AtomicRMWInst>(&instruction)) {
    // The type is not part of the kind.
    StringRef kind = AtomicRMWInst::getOperationName(atomic->getOperation());
    return ("atomicrmw " + kind.ltrim('f')).str();
  }
  if (PatternMatch::match(&instruction, PatternMatch::m_Neg(PatternMatch::m_Value())))
    return "add";
  StringRef name = instruction.getOpcodeName();
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
    name = Intrinsic::getBaseName(call->getIntrinsicID());
    name.consume_front("llvm.");
    name.consume_front("vector.reduce.");
    name.consume_front("vp.reduce.");
  }
  return StringSwitch<StringRef>(name)
      .Case("fsub", "fadd")
      .Case("vector.partial.reduce.fadd", "vector.partial.reduce.add")
      .Case("fmin", "minnum")
      .Case("fmax", "maxnum")
      .Case("fminimum", "minimum")
      .Case("fmaximum", "maximum")
      .Default(name)
      .str();
}

/// The type that the instruction works on. For a conversion, the less common of the two.
static const Type *typeOf(const Instruction &instruction) {
  bool isOfOperand = isa<CmpInst, FPExtInst, StoreInst>(instruction);
  return isOfOperand ? instruction.getOperand(0)->getType() : instruction.getType();
}

static bool needsSignExtension(const Instruction &instruction) {
  if (isa<SExtInst>(instruction) && hasOddWidth(instruction.getType()))
    return true;
  const auto *compare = dyn_cast<ICmpInst>(&instruction);
  return ((compare && compare->isSigned()) ||
          is_contained({"abs", "sext", "smin", "smax", "ashr", "sitofp", "sdiv", "srem"},
                       operationOf(instruction))) &&
         hasOddWidth(instruction.getOperand(0)->getType());
}

/// Elements of an odd width straddle registers, so to regroup them is more than a move.
static bool repacksOddWidth(const Instruction &instruction) {
  return isa<BitCastInst>(instruction) &&
         (hasOddWidth(instruction.getType()) || hasOddWidth(instruction.getOperand(0)->getType()));
}

constexpr StringLiteral oddSignExtension = "sext of odd width";

static std::string nameOf(const Instruction &instruction, bool namesTypes) {
  if (repacksOddWidth(instruction))
    return "bitcast of odd width";
  // No register has such a width, so each of these starts with the same step.
  if (needsSignExtension(instruction))
    return oddSignExtension.str();
  if (isa<TruncInst, ZExtInst, SExtInst>(instruction))
    return "integer cast";
  if (namesTypes && isa<FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst>(instruction))
    return operationOf(instruction) + suffixOf(instruction.getOperand(0)->getType()) +
           suffixOf(instruction.getType());
  if (isa<AtomicRMWInst>(instruction) && !namesTypes)
    return "atomicrmw";
  const Type *type = typeOf(instruction);
  // On one bit, each operation has many names.
  if (type->isIntOrIntVectorTy(1) && namesTypes)
    return "logic";
  return operationOf(instruction) + (namesTypes ? suffixOf(type) : "");
}

static bool onlyMoves(const Instruction &instruction) {
  if (isa<SelectInst>(instruction))
    return isa<Constant>(instruction.getOperand(0));
  // That is how a value of an odd width comes to be.
  if (isa<TruncInst, ZExtInst>(instruction))
    return hasOddWidth(instruction.getType());
  if (isa<BitCastInst>(instruction))
    return !repacksOddWidth(instruction);
  return isa<UnaryOperator, LoadInst, StoreInst, PHINode, FreezeInst, ShuffleVectorInst,
             ExtractElementInst, InsertElementInst, ExtractValueInst, InsertValueInst>(instruction);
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
                   (call->arg_empty() || StringRef(operationOf(*call)).contains("mbcnt"));
    if (readsId || (isOfNumbers && !(call && call->isConvergent())))
      numbers.insert(&instruction);
  }
  return numbers;
}

static std::set<std::string> operationsOf(const Function &function, bool namesTypes) {
  SmallPtrSet<const Value *, 8> laneNumbers = laneNumbersOf(function);
  std::map<Rank, std::set<std::string>> names;
  for (const Instruction *instruction : dataFlowOf(function)) {
    const auto *call = dyn_cast<CallInst>(instruction);
    std::string name = nameOf(*instruction, namesTypes);
    if (onlyMoves(*instruction))
      names[Rank::Moves].insert("moves" + (namesTypes ? suffixOf(typeOf(*instruction)) : ""));
    else if (laneNumbers.contains(instruction))
      names[Rank::Numbers].insert(name);
    else if (call && call->isConvergent() && !StringRef(name).contains("redu"))
      names[Rank::CrossesLanes].insert(name);
    else if (call && call->isConvergent() && call->arg_size() && isa<Constant>(call->getOperand(0)))
      names[Rank::Computes].insert(name + " of a constant");
    else
      names[Rank::Computes].insert(name);
    if (isa<FPMathOperator>(instruction) &&
        (instruction->hasNoNaNs() || instruction->hasNoInfs() || instruction->hasNoSignedZeros()))
      names[Rank::Computes].insert("fast math");
  }
  // Any other operation on such a width only feeds that step.
  if (auto computing = names.find(Rank::Computes);
      computing != names.end() && computing->second.contains(oddSignExtension.str()))
    return {oddSignExtension.str()};
  if (names.contains(Rank::Computes) && names.contains(Rank::CrossesLanes))
    names[Rank::Computes].insert("lane exchange");
  if (names.empty())
    return {"moves" + (namesTypes ? suffixOf(function.getReturnType()) : "")};
  return names.begin()->second;
}

static std::set<std::string> floatTypesOf(const Function &function, bool namesTypes) {
  std::set<std::string> names;
  for (const Instruction *instruction : dataFlowOf(function))
    if (const Type *type = typeOf(*instruction); type->isFPOrFPVectorTy())
      names.insert("arithmetic" + (namesTypes ? suffixOf(type) : ""));
  return names;
}

/// Of those that compute, the nearest to the output, and a sum or cast only if there is no other.
static std::string lastOperationOf(const Function &function) {
  std::set<std::string> operations = operationsOf(function, /*namesTypes=*/false);
  if (operations.size() > 1)
    operations.erase("integer cast");
  for (const Instruction *instruction : dataFlowOf(function))
    if (std::string name = nameOf(*instruction, /*namesTypes=*/false);
        name != "add" && name != "fadd" && operations.contains(name))
      return name;
  return join(operations, ", ");
}

std::string traitsOf(StringRef text, StringRef name, Detail detail) {
  LLVMContext context;
  SMDiagnostic diagnostic;
  std::unique_ptr<Module> module = parseIR({text, "case"}, diagnostic, context);
  const Function *function = module ? module->getFunction(name) : nullptr;
  if (!function)
    return "a module that does not parse";

  if (detail == Detail::LastOperation)
    return lastOperationOf(*function);

  const Instruction &first = function->front().front();
  // A masked operation is a select as well.
  if (detail == Detail::LoneOperation)
    return function->getInstructionCount() == 2 && !onlyMoves(first) && !isa<VPIntrinsic>(first)
               ? nameOf(first, /*namesTypes=*/true)
               : "any operation";

  // An argument that is unused, and could not go, puts another one in its place.
  auto isUnused = std::mem_fn(&Argument::use_empty);
  if (const Argument *late =
          std::find_if_not(find_if(function->args(), isUnused), function->arg_end(), isUnused);
      late != function->arg_end())
    return "a late argument" + suffixOf(late->getType());

  // A fault that needs control flow is one of registers or masks. A type only happens to suit it.
  bool isStraight = function->size() == 1;
  bool namesTypes = detail == Detail::OperationsAndTypes && isStraight;
  // A fault that needs a denormal mode is one of that mode, and shows in each operation of a type.
  bool flushes = function->getDenormalMode(APFloat::IEEEsingle()) != DenormalMode::getIEEE() ||
                 function->getDenormalMode(APFloat::IEEEdouble()) != DenormalMode::getIEEE();
  std::string traits = flushes
                           ? join(floatTypesOf(*function, namesTypes), ", ") + ", denormals flushed"
                           : join(operationsOf(*function, namesTypes), ", ");
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(*function, backEdges);
  if (!isStraight)
    traits += backEdges.empty() ? ", under a branch" : ", in a loop";
  return traits;
}

} // namespace lanecheck
