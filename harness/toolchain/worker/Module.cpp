#include "Llvm.h"
#include "Unreadable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using lanecheck::protocol::Fault;

namespace lanecheck::worker {

std::string textOf(const Module &module) {
  std::string text;
  raw_string_ostream(text) << module;
  return text;
}

std::string bitcodeOf(const Module &module) {
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  return bitcode;
}

std::string bitcodeWithoutRanges(Module &module) {
  SmallVector<std::pair<CallBase *, AttributeList>> originals;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call && call->getAttributes().hasRetAttr(Attribute::Range)) {
        originals.emplace_back(call, call->getAttributes());
        call->removeRetAttr(Attribute::Range);
      }
  std::string bitcode = bitcodeOf(module);
  for (auto [call, attributes] : originals)
    call->setAttributes(attributes);
  return bitcode;
}

SetVector<GlobalValue *> reachedFrom(Function &function) {
  SetVector<GlobalValue *> globals;
  SmallPtrSet<Constant *, 16> seen;
  SmallVector<User *> pending = {&function};
  auto addOperands = [&](User &user) {
    for (Value *operand : user.operands())
      if (auto *constant = dyn_cast_or_null<Constant>(operand))
        if (!isa<ConstantData>(constant) && seen.insert(constant).second)
          pending.push_back(constant);
  };
  while (!pending.empty()) {
    User *user = pending.pop_back_val();
    if (auto *global = dyn_cast<GlobalValue>(user)) {
      globals.insert(global);
      // Only bitcode that the worker wrote is read lazily.
      cantFail(global->materialize());
    }
    addOperands(*user);
    if (auto *callee = dyn_cast<Function>(user))
      for (Instruction &instruction : instructions(*callee))
        addOperands(instruction);
  }
  return globals;
}

void dropUnreached(Attempt &attempt, Module &module) {
  DenseSet<GlobalValue *> reached;
  for (const protocol::Function *live : attempt.liveFunctions())
    if (Function *function = module.getFunction(live->name))
      reached.insert_range(reachedFrom(*function));

  SmallVector<GlobalValue *> unreached;
  for (GlobalValue &global : module.global_values()) {
    if (reached.contains(&global))
      continue;
    unreached.push_back(&global);
    if (auto *function = dyn_cast<Function>(&global))
      function->deleteBody();
  }
  cantFail(module.materializeAll());
  for (GlobalValue *global : unreached) {
    global->removeDeadConstantUsers();
    if (!global->use_empty())
      global->replaceAllUsesWith(PoisonValue::get(global->getType()));
    global->eraseFromParent();
  }
}

std::unique_ptr<Module> readModule(Attempt &attempt, LLVMContext &context,
                                   const TargetMachine &machine) {
  std::unique_ptr<Module> module;
  if (attempt.job.task == protocol::Task::PrepareIr) {
    Unreadable unreadable{attempt.job.input};
    for (;;) {
      SMDiagnostic error;
      module = parseIR({unreadable.rest, "case"}, error, context,
                       ParserCallbacks([&](StringRef, StringRef) {
                         return machine.createDataLayout().getStringRepresentation();
                       }));
      if (module || !unreadable.setAside(error.getLineNo(), error.getMessage()))
        break;
    }
    unreadable.decline(attempt);
    if (!module)
      return nullptr;
  } else {
    // Lazily, so that a part of a batch costs only its own share.
    module = cantFail(getLazyBitcodeModule({attempt.job.input, "case"}, context));
  }
  for (const protocol::Function *live : attempt.liveFunctions())
    if (Function *function = module->getFunction(live->name);
        !function || function->isDeclaration())
      attempt.refuse(live->name, Fault::Unusable, "the source defines no such function");
  dropUnreached(attempt, *module);
  return module;
}

/// A function keeps the features that it asks for, apart from those that name another target.
static void forgetOwnTarget(Function &function, StringRef cpu) {
  SmallVector<StringRef> features;
  if (StringRef own = function.getFnAttribute("target-cpu").getValueAsString();
      own.empty() || own == cpu)
    SplitString(function.getFnAttribute("target-features").getValueAsString(), features, ",");
  erase_if(features, [](StringRef feature) {
    return any_of(ArrayRef<StringRef>{"wavefrontsize", "xnack", "sramecc", "ptx", "sm_"},
                  [&](StringRef prefix) { return feature.drop_front().starts_with(prefix); });
  });
  function.removeFnAttr("target-cpu");
  function.removeFnAttr("target-features");
  if (!features.empty())
    function.addFnAttr("target-features", join(features, ","));
}

static void tellLaunchSize(Function &kernel, const protocol::Function &launch, bool isAmd) {
  unsigned threads = launch.x * launch.y * launch.z;
  if (isAmd && !kernel.hasFnAttribute("amdgpu-flat-work-group-size"))
    kernel.addFnAttr("amdgpu-flat-work-group-size", utostr(threads) + "," + utostr(threads));
  if (!isAmd && !kernel.hasFnAttribute("nvvm.maxntid") && !kernel.hasFnAttribute("nvvm.reqntid"))
    kernel.addFnAttr("nvvm.maxntid",
                     utostr(launch.x) + "," + utostr(launch.y) + "," + utostr(launch.z));
}

void retarget(Attempt &attempt, Module &module, const TargetMachine &machine) {
  bool isAmd = attempt.isAmd();
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  StripDebugInfo(module);
  defineDeviceLibrary(module);

  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    forgetOwnTarget(function, machine.getTargetCPU());
    codegen::setFunctionAttributes(machine.getTargetCPU(), machine.getTargetFeatureString(),
                                   function);
  }

  for (const protocol::Function *live : attempt.liveFunctions()) {
    Function &function = *module.getFunction(live->name);
    // The middle end would delete an instance of a template that nothing calls.
    if (function.isDiscardableIfUnused())
      function.setLinkage(GlobalValue::ExternalLinkage);
    if (function.hasKernelCallingConv()) {
      function.setCallingConv(isAmd ? CallingConv::AMDGPU_KERNEL : CallingConv::PTX_Kernel);
      tellLaunchSize(function, *live, isAmd);
    }
    // The back end would die of these, through no fault of its own.
    for (GlobalValue *global : reachedFrom(function))
      if (global->getName().starts_with(isAmd ? "llvm.nvvm." : "llvm.amdgcn."))
        attempt.refuse(live->name, Fault::Declined,
                       global->getName() + " belongs to the other vendor's target");
  }
}

void verify(Attempt &attempt, Module &module, Fault fault) {
  std::string problem;
  raw_string_ostream stream(problem);
  auto takeProblem = [&] { return StringRef(std::exchange(problem, "")).split('\n').first.str(); };
  if (attempt.job.onlyCompiles || !verifyModule(module, &stream))
    return;
  std::string firstProblem = takeProblem();
  for (Function &function : module)
    if (!function.isDeclaration() && verifyFunction(function, &stream))
      attempt.refuse(function.getName(), fault, takeProblem());
  dropUnreached(attempt, module);
  if (verifyModule(module)) {
    noteFunction("");
    attempt.fail(fault, firstProblem);
  }
}

} // namespace lanecheck::worker
