#include "harness/triage/reduce/Edits.h"
#include "harness/triage/reduce/LlvmEdits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanecheck {

/// With more, the unused ones are dropped only by `Edit::DropArguments`.
static constexpr size_t fewArguments = 8;

/// Replaces the function by one with the signature that its edited body needs.
static Function &rebuild(Function &function, const SignatureChange &change, bool dropsUnused) {
  SmallVector<Value *> values;
  SmallVector<AttributeSet> attributes;
  for (Argument &argument : function.args())
    if (!dropsUnused || !argument.use_empty()) {
      values.push_back(&argument);
      attributes.push_back(function.getAttributes().getParamAttrs(argument.getArgNo()));
    }
  append_range(values, change.arguments);

  auto types = to_vector(map_range(values, std::mem_fn(&Value::getType)));
  Type *resultType = change.resultType ? change.resultType : function.getReturnType();
  Function *rebuilt = Function::Create(FunctionType::get(resultType, types, false),
                                       function.getLinkage(), "", function.getParent());
  rebuilt->copyAttributesFrom(&function);
  rebuilt->copyMetadata(&function, 0);
  rebuilt->setAttributes(AttributeList::get(
      function.getContext(), function.getAttributes().getFnAttrs(),
      change.resultType ? AttributeSet() : function.getAttributes().getRetAttrs(), attributes));
  rebuilt->takeName(&function);
  rebuilt->splice(rebuilt->begin(), &function);
  for (auto [value, argument] : zip_equal(values, rebuilt->args())) {
    value->replaceAllUsesWith(&argument);
    argument.takeName(value);
    if (auto *replaced = dyn_cast<Instruction>(value))
      replaced->eraseFromParent();
  }
  function.replaceAllUsesWith(rebuilt);
  function.eraseFromParent();
  return *rebuilt;
}

static void dropAnnotations(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    instruction.dropUnknownNonDebugMetadata(LLVMContext::MD_loop);
    if (auto *call = dyn_cast<CallInst>(&instruction); call && call->getIntrinsicID()) {
      call->setAttributes({});
      call->setTailCall(false);
    }
  }
  if (function.size() == 1)
    function.getEntryBlock().setName("");
  function.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  // The case's header names the target.
  Module &module = *function.getParent();
  module.setTargetTriple({});
  module.setDataLayout("");
  for (NamedMDNode &metadata : make_early_inc_range(module.named_metadata()))
    metadata.eraseFromParent();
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
  // A counter that nothing reads keeps itself alive.
  for (BasicBlock &block : function) {
    if (block.getSinglePredecessor())
      FoldSingleEntryPHINodes(&block);
    DeleteDeadPHIs(&block);
  }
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

/// Leaves out a group that is unused, and writes a short one in place if only the function has it.
static void addAttributeGroup(std::string &text, StringRef line) {
  constexpr size_t shortGroup = 64;
  auto [name, braced] = line.drop_front(StringRef("attributes").size()).split(" = ");
  size_t uses = StringRef(text).count(name), place = text.find((name + " {").str());
  if (uses == 1 && place != std::string::npos && braced.size() <= shortGroup)
    text.replace(place, name.size(), braced.trim("{}").rtrim());
  else if (uses)
    text.append(line).append("\n");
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
    if (line.starts_with("attributes "))
      addAttributeGroup(text, line);
    else if (!line.starts_with(";") && !isIntrinsic)
      text += line.split("; preds").first.rtrim().str() + "\n";
  }
  return text;
}

static SetVector<Type *> typesIn(Function &function) {
  SetVector<Type *> types;
  for (Instruction &instruction : instructions(function)) {
    types.insert(instruction.getType());
    types.insert_range(map_range(instruction.operand_values(), std::mem_fn(&Value::getType)));
  }
  return types;
}

static SmallVector<Type *, 2> plainerTypes(Type *type) {
  LLVMContext &context = type->getContext();
  if (type->isFloatingPointTy() && !type->isFloatTy())
    return {Type::getFloatTy(context)};
  if (!type->isIntegerTy() || type->isIntegerTy(1) || type->isIntegerTy(32))
    return {};
  if (type->isIntegerTy(64))
    return {Type::getInt32Ty(context)};
  return {Type::getInt32Ty(context), Type::getInt64Ty(context)};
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
    if (edit != Edit::Isolate && !change(*module->getFunction(name), edit, first, count))
      return std::nullopt;
    StripDebugInfo(*module);
    dropUnusedGlobals(*module, name);
    return print(*module);
  }

  std::vector<std::string> withShorterVectors(StringRef text) override {
    LLVMContext context;
    std::set<unsigned, std::greater<>> lengths;
    for (Type *type : typesOf(text, context))
      if (auto *vector = dyn_cast<FixedVectorType>(type))
        lengths.insert(vector->getNumElements());
    std::vector<std::string> texts;
    for (unsigned length : lengths)
      for (unsigned shorter : shorterLengths(length))
        for (bool keepsFirst : {true, false})
          addRetyped(texts, text, context, keepsFirst, [&](Type *type) -> Type * {
            auto *vector = dyn_cast<FixedVectorType>(type);
            return vector && vector->getNumElements() == length
                       ? FixedVectorType::get(vector->getElementType(), shorter)
                       : type;
          });
    return texts;
  }

  std::vector<std::string> withPlainerTypes(StringRef text) override {
    LLVMContext context;
    SetVector<Type *> scalars;
    scalars.insert_range(map_range(typesOf(text, context), std::mem_fn(&Type::getScalarType)));
    std::vector<std::string> texts;
    for (Type *scalar : scalars)
      for (Type *plainer : plainerTypes(scalar))
        addRetyped(texts, text, context, /*keepsFirst=*/true, [&](Type *type) {
          return type->getScalarType() == scalar ? type->getWithNewType(plainer) : type;
        });
    return texts;
  }

private:
  SetVector<Type *> typesOf(StringRef text, LLVMContext &context) const {
    std::unique_ptr<Module> module = parse(text, context);
    return module ? typesIn(*module->getFunction(name)) : SetVector<Type *>();
  }

  void addRetyped(std::vector<std::string> &texts, StringRef text, LLVMContext &context,
                  bool keepsFirst, function_ref<Type *(Type *)> map) const {
    std::unique_ptr<Module> module = parse(text, context);
    SignatureChange signature;
    retype(*module->getFunction(name), map, keepsFirst, signature);
    if (!finish(*module->getFunction(name), signature, /*dropsArguments=*/false))
      return;
    dropUnusedGlobals(*module, name);
    if (std::string retyped = print(*module); !is_contained(texts, retyped))
      texts.push_back(std::move(retyped));
  }

  std::unique_ptr<Module> parse(StringRef text, LLVMContext &context) const {
    SMDiagnostic diagnostic;
    std::unique_ptr<Module> module = parseIR({text, "case"}, diagnostic, context);
    return module && module->getFunction(name) ? std::move(module) : nullptr;
  }

  static bool change(Function &function, Edit edit, unsigned first, unsigned count) {
    SignatureChange signature;
    if (edit == Edit::DropAnnotations)
      dropAnnotations(function);
    else if (edit == Edit::DropAttributes || edit == Edit::DropOtherAttributes)
      dropAttributes(function, edit == Edit::DropOtherAttributes);
    else if (edit != Edit::DropArguments &&
             !editInstructions(function, edit, first, count, signature))
      return false;
    return finish(function, signature, edit == Edit::DropArguments);
  }

  /// False if the function is no longer valid.
  static bool finish(Function &function, const SignatureChange &signature, bool dropsArguments) {
    Function &edited = rebuild(function, signature, /*dropsUnused=*/false);
    if (verifyFunction(edited))
      return false;
    dropDeadCode(edited);
    // A loop has lost its way out.
    if (none_of(instructions(edited), IsaPred<ReturnInst>))
      return false;
    if (edited.use_empty() && (dropsArguments || edited.arg_size() <= fewArguments))
      rebuild(edited, {}, /*dropsUnused=*/true);
    return true;
  }

  const std::string name;
};

} // namespace

std::unique_ptr<Editor> makeLlvmEditor(std::string function) {
  return std::make_unique<LlvmEditor>(std::move(function));
}

} // namespace lanecheck
