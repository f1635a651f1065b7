// Everything dropped here is a promise to the compiler, so the result means what the module meant
// wherever that was defined. What an old release cannot express is left for its parser to refuse.

#include "Llvm.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace lanecheck::worker {

/// The first release that parses each.
static constexpr std::pair<StringLiteral, unsigned> youngAttributes[] = {
    {"writable", 18}, {"dead_on_unwind", 18}, {"range", 19},          {"initializes", 19},
    {"noext", 20},    {"captures", 21},       {"dead_on_return", 21}, {"nocreateundeforpoison", 22},
};

/// Intrinsics that had another name before a release, with the same parameters.
static constexpr std::tuple<StringRef, unsigned, StringRef> formerNames[] = {
    {"llvm.amdgcn.readlane.i32", 19, "llvm.amdgcn.readlane"},
    {"llvm.amdgcn.readfirstlane.i32", 19, "llvm.amdgcn.readfirstlane"},
    {"llvm.amdgcn.writelane.i32", 19, "llvm.amdgcn.writelane"},
    {"llvm.amdgcn.permlane16.i32", 19, "llvm.amdgcn.permlane16"},
    {"llvm.amdgcn.permlanex16.i32", 19, "llvm.amdgcn.permlanex16"},
    {"llvm.amdgcn.permlane64.i32", 19, "llvm.amdgcn.permlane64"},
    {"llvm.nvvm.barrier.cta.sync.aligned.all", 21, "llvm.nvvm.bar.sync"},
};

static AttributeList withoutYoungAttributes(LLVMContext &context, AttributeList attributes,
                                            unsigned release) {
  AttributeMask young;
  for (auto [name, firstRelease] : youngAttributes)
    if (release < firstRelease && Attribute::isExistingAttribute(name))
      young.addAttribute(Attribute::getAttrKindFromName(name));
  // Its list of locations has grown.
  if (release < LLVM_VERSION_MAJOR)
    young.addAttribute(Attribute::Memory);
  for (unsigned index : attributes.indexes())
    attributes = attributes.removeAttributesAtIndex(context, index, young);
  return attributes;
}

static void dropYoungFlags(Instruction &instruction, unsigned release) {
  if (auto *address = dyn_cast<GetElementPtrInst>(&instruction); address && release < 19)
    address->setNoWrapFlags(address->isInBounds() ? GEPNoWrapFlags::inBounds()
                                                  : GEPNoWrapFlags::none());
  if ((release < 18 && isa<PossiblyDisjointInst, ZExtInst>(instruction)) ||
      (release < 19 && isa<TruncInst, UIToFPInst>(instruction)) ||
      (release < 20 && isa<ICmpInst>(instruction)))
    instruction.dropPoisonGeneratingFlags();
  if (release < 20 && isa<FPExtInst, FPTruncInst>(instruction))
    instruction.copyFastMathFlags(FastMathFlags());
}

/// Writes `splat (i32 1)` out in full. Its length is that of the last vector type before it.
static std::string withoutSplats(StringRef text) {
  std::string result;
  for (;;) {
    auto [before, after] = text.split("splat (");
    result += before;
    if (after.empty())
      return result;
    unsigned length = 0;
    for (size_t open = result.size();
         !length && (open = result.rfind('<', open - 1)) != result.npos;)
      if (StringRef type = StringRef(result).substr(open + 1);
          type.consumeInteger(10, length) || !type.starts_with(" x "))
        length = 0;
    auto [element, rest] = after.split(')');
    result += "<" + join(SmallVector<StringRef>(length, element), ", ") + ">";
    text = rest;
  }
}

std::string textForRelease(Module &module, unsigned release) {
  LLVMContext &context = module.getContext();
  // `llc` supplies its own layout, and its own attributes for intrinsics.
  module.setDataLayout("");
  for (Function &function : module) {
    function.setAttributes(
        function.isIntrinsic()
            ? AttributeList()
            : withoutYoungAttributes(context, function.getAttributes(), release));
    for (Instruction &instruction : instructions(function)) {
      dropYoungFlags(instruction, release);
      if (auto *call = dyn_cast<CallBase>(&instruction))
        call->setAttributes(withoutYoungAttributes(context, call->getAttributes(), release));
    }
    for (auto [name, firstRelease, formerName] : formerNames)
      if (release < firstRelease && function.getName() == name)
        function.setName(formerName);
  }
  return release < 19 ? withoutSplats(textOf(module)) : textOf(module);
}

} // namespace lanecheck::worker
