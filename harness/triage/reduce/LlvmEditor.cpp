#include "harness/triage/reduce/Edits.h"
#include "harness/triage/reduce/LlvmEdits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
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

static Type *plainFormOf(Type *type) {
  LLVMContext &context = type->getContext();
  Type *element = type->isFPOrFPVectorTy() ? Type::getFloatTy(context) : Type::getInt32Ty(context);
  return type->isVectorTy() ? FixedVectorType::get(element, 2) : element;
}

/// Replaces the function by one that only calls the intrinsic.
static bool keepPlainCall(Function &function, unsigned index) {
  auto *call = dyn_cast<IntrinsicInst>(&*std::next(inst_begin(function), index));
  Function *callee = call ? call->getCalledFunction() : nullptr;
  SmallVector<Type *> types;
  // The lengths that a `vp` operation takes are not defined for all values.
  if (!callee || callee->isTargetIntrinsic() || !callee->doesNotAccessMemory() ||
      isa<VPIntrinsic>(call) || !function.use_empty() ||
      !Intrinsic::getIntrinsicSignature(callee, types))
    return false;
  transform(types, types.begin(), plainFormOf);
  callee = Intrinsic::getOrInsertDeclaration(function.getParent(), call->getIntrinsicID(), types);
  Function *plain =
      Function::Create(callee->getFunctionType(), function.getLinkage(), "", function.getParent());
  plain->takeName(&function);
  function.eraseFromParent();
  IRBuilder<> builder(BasicBlock::Create(plain->getContext(), "", plain));
  SmallVector<Value *> arguments(make_pointer_range(plain->args()));
  builder.CreateRet(builder.CreateCall(callee, arguments, "r"));
  return !verifyFunction(*plain);
}

static void dropAnnotations(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    instruction.dropUnknownNonDebugMetadata(LLVMContext::MD_loop);
    if (auto *call = dyn_cast<CallInst>(&instruction); call && call->getIntrinsicID()) {
      call->setAttributes({});
      call->setTailCall(false);
    }
  }
  // Its label takes a line, which helps the reader only where a small function branches.
  constexpr size_t fewLines = 12;
  if (function.size() == 1 || function.size() + function.getInstructionCount() > fewLines)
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

/// `!0 = distinct !{!0, !1}` and `!1 = !{...}` become `!0 = distinct !{!0, !{...}}`.
static std::string withHintsInline(StringRef text) {
  StringMap<StringRef> hints;
  auto isHint = [](StringRef line) {
    // One that refers to further hints keeps its line, so that they can be written into it.
    StringRef node = line.split(" = ").second;
    return node.starts_with("!{!\"llvm.loop.") && !node.contains(", !");
  };
  for (StringRef line : split(text, '\n'))
    if (isHint(line))
      hints.insert(line.split(" = "));
  std::string inlined;
  for (StringRef line : split(text.rtrim(), '\n')) {
    if (isHint(line))
      continue;
    if (!line.starts_with("!") || !line.consume_back("}")) {
      inlined.append(line).append("\n");
      continue;
    }
    SmallVector<StringRef> operands(split(line, ", "));
    for (StringRef &operand : operands)
      if (auto hint = hints.find(operand); hint != hints.end())
        operand = hint->second;
    inlined.append(join(operands, ", ")).append("}\n");
  }
  return inlined;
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
  return withHintsInline(text);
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

  std::optional<std::string> mutate(StringRef text, gen::Random &random) override {
    LLVMContext context;
    std::unique_ptr<Module> module = parse(text, context);
    if (!module)
      return std::nullopt;
    constexpr unsigned mostDraws = 32;
    unsigned left = random.oneOf({1, 1, 2, 2, 3});
    for (unsigned draw = 0; draw < mostDraws && left; ++draw) {
      SignatureChange signature;
      Function &function = *module->getFunction(name);
      if (!mutateInstruction(function, random, signature))
        continue;
      if (!finish(function, signature, /*dropsArguments=*/true))
        return std::nullopt;
      --left;
    }
    dropUnusedGlobals(*module, name);
    return print(*module);
  }

private:
  std::unique_ptr<Module> parse(StringRef text, LLVMContext &context) const {
    SMDiagnostic diagnostic;
    std::unique_ptr<Module> module = parseIR({text, "case"}, diagnostic, context);
    return module && module->getFunction(name) ? std::move(module) : nullptr;
  }

  static bool change(Function &function, Edit edit, unsigned first, unsigned count) {
    if (edit == Edit::PlainCall)
      return keepPlainCall(function, first);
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
