#include "harness/triage/Edits.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanecheck {

static bool isKernel(const Function &function) { return !isCallableCC(function.getCallingConv()); }

/// A thread id, or what may be an index or a divisor: not just any value will do for those.
static bool mustStay(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return (call && call->arg_empty()) || any_of(instruction.users(), [](const User *user) {
           return isa<GEPOperator>(user) || cast<Instruction>(user)->isIntDivRem();
         });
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
  // A phi's operand from the loop would come to define itself.
  if (!kept || (isa<PHINode>(instruction) && isa<Instruction>(kept)))
    return false;
  instruction.replaceAllUsesWith(kept);
  return true;
}

/// Gives the function the arguments that it uses, and one more for each of `extras`.
static void rebuildArguments(Function &function, ArrayRef<Value *> extras) {
  SmallVector<Value *> values;
  SmallVector<AttributeSet> attributes;
  for (Argument &argument : function.args())
    if (!argument.use_empty()) {
      values.push_back(&argument);
      attributes.push_back(function.getAttributes().getParamAttrs(argument.getArgNo()));
    }
  if (!function.use_empty() || (values.size() == function.arg_size() && extras.empty()))
    return;
  append_range(values, extras);

  auto types = to_vector(map_range(values, std::mem_fn(&Value::getType)));
  Function *rebuilt = Function::Create(FunctionType::get(function.getReturnType(), types, false),
                                       function.getLinkage(), "", function.getParent());
  rebuilt->copyAttributesFrom(&function);
  rebuilt->copyMetadata(&function, 0);
  rebuilt->setAttributes(AttributeList::get(function.getContext(),
                                            function.getAttributes().getFnAttrs(),
                                            function.getAttributes().getRetAttrs(), attributes));
  rebuilt->takeName(&function);
  rebuilt->splice(rebuilt->begin(), &function);
  for (auto [value, argument] : zip_equal(values, rebuilt->args())) {
    value->replaceAllUsesWith(&argument);
    argument.takeName(value);
  }
  function.eraseFromParent();
}

static void dropDeadCode(Function &function) {
  for (BasicBlock &block : function)
    if (isa<BranchInst>(block.getTerminator()))
      ConstantFoldTerminator(&block);
  EliminateUnreachableBlocks(function);
  for (BasicBlock &block : make_early_inc_range(function))
    MergeBlockIntoPredecessor(&block);
  SmallVector<WeakTrackingVH> all(make_pointer_range(instructions(function)));
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(all);
}

static void dropUnusedGlobals(Module &module, StringRef kept) {
  for (bool progressed = true; std::exchange(progressed, false);)
    for (GlobalValue *global : to_vector(make_pointer_range(module.global_values()))) {
      global->removeDeadConstantUsers();
      if (global->use_empty() && global->getName() != kept) {
        global->eraseFromParent();
        progressed = true;
      }
    }
}

/// Without comments, and without declaring intrinsics, which the parser does by itself.
static std::string print(Module &module) {
  module.setSourceFileName("");
  std::string full, text;
  raw_string_ostream(full) << module;
  SmallVector<StringRef> lines;
  StringRef(full).split(lines, '\n', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  for (StringRef line : lines) {
    bool isIntrinsic = line.starts_with("declare ") && line.contains(" @llvm.");
    bool isUnusedGroup = line.starts_with("attributes ") &&
                         !StringRef(text).contains(line.drop_front(10).split('=').first.rtrim());
    if (!line.starts_with(";") && !isIntrinsic && !isUnusedGroup)
      text += line.split("; preds").first.rtrim().str() + "\n";
  }
  return text;
}

namespace {

class LlvmEditor final : public Editor {
public:
  explicit LlvmEditor(std::string name) : name(std::move(name)) {}

  unsigned opCount(StringRef text) override {
    LLVMContext context;
    std::unique_ptr<Module> module = parse(text, context);
    return module ? module->getFunction(name)->getInstructionCount() : 0;
  }

  std::optional<std::string> apply(StringRef text, Edit edit, unsigned first,
                                   unsigned count) override {
    LLVMContext context;
    std::unique_ptr<Module> module = parse(text, context);
    if (!module)
      return std::nullopt;
    Function &function = *module->getFunction(name);
    auto all = to_vector(make_pointer_range(instructions(function)));
    SmallVector<Value *> newArguments;
    bool changed = edit == Edit::Isolate;
    for (size_t index = first; index < std::min<size_t>(first + count, all.size()); ++index)
      changed |= change(*all[index], edit, newArguments);
    if (!changed)
      return std::nullopt;

    if (edit != Edit::Isolate)
      tidy(*module, newArguments);
    if (edit == Edit::DropFlags && count >= all.size())
      dropAnnotations(*module);
    StripDebugInfo(*module);
    dropUnusedGlobals(*module, name);
    return print(*module);
  }

private:
  std::unique_ptr<Module> parse(StringRef text, LLVMContext &context) const {
    SMDiagnostic diagnostic;
    std::unique_ptr<Module> module = parseIR({text, "case"}, diagnostic, context);
    return module && module->getFunction(name) ? std::move(module) : nullptr;
  }

  static bool change(Instruction &instruction, Edit edit, SmallVectorImpl<Value *> &newArguments) {
    Type *type = instruction.getType();
    bool isUsedData = !instruction.use_empty() && !mustStay(instruction) &&
                      (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy());
    switch (edit) {
    case Edit::Isolate:
      return false;
    case Edit::Erase:
      if (instruction.isTerminator() || !instruction.use_empty())
        return false;
      instruction.eraseFromParent();
      return true;
    case Edit::KeepFirst:
    case Edit::KeepLast:
      return keepOperand(instruction, edit == Edit::KeepFirst);
    case Edit::MakeArgument:
      if (!isUsedData || isKernel(*instruction.getFunction()))
        return false;
      newArguments.push_back(&instruction);
      return true;
    case Edit::MakeZero:
      if (!isUsedData)
        return false;
      instruction.replaceAllUsesWith(Constant::getNullValue(type));
      return true;
    case Edit::DropFlags:
      instruction.dropPoisonGeneratingFlags();
      instruction.dropUnknownNonDebugMetadata();
      if (isa<FPMathOperator>(instruction))
        instruction.copyFastMathFlags(FastMathFlags());
      if (auto *call = dyn_cast<CallInst>(&instruction); call && call->getIntrinsicID()) {
        call->setAttributes({});
        call->setTailCall(false);
      }
      return true;
    }
    llvm_unreachable("unknown edit");
  }

  void tidy(Module &module, ArrayRef<Value *> newArguments) const {
    if (!newArguments.empty())
      rebuildArguments(*module.getFunction(name), newArguments);
    dropDeadCode(*module.getFunction(name));
    rebuildArguments(*module.getFunction(name), {});
  }

  /// What a front end adds to a function and a module. Being convergent is part of the meaning.
  void dropAnnotations(Module &module) const {
    Function &function = *module.getFunction(name);
    bool isConvergent = function.isConvergent();
    function.setAttributes({});
    if (isConvergent)
      function.setConvergent();
    function.clearMetadata();
    // The case's header names the target.
    module.setTargetTriple({});
    module.setDataLayout("");
    for (NamedMDNode &metadata : make_early_inc_range(module.named_metadata()))
      metadata.eraseFromParent();
  }

  const std::string name;
};

} // namespace

std::unique_ptr<Editor> makeLlvmEditor(std::string function) {
  return std::make_unique<LlvmEditor>(std::move(function));
}

} // namespace lanecheck
