#include "harness/check/Clang.h"

#include "harness/process/ChildProcess.h"
#include "harness/support/FunctionNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

using namespace llvm;

namespace lanecheck {

static constexpr double secondsForClang = 300;

std::optional<KernelLanguage> kernelLanguageOf(StringRef path) {
  return StringSwitch<std::optional<KernelLanguage>>(sys::path::extension(path))
      .CaseLower(".cu", KernelLanguage::Cuda)
      .CaseLower(".hip", KernelLanguage::Hip)
      .CaseLower(".cl", KernelLanguage::OpenCl)
      .Default(std::nullopt);
}

std::optional<Vendor> vendorOf(KernelLanguage language) {
  if (language == KernelLanguage::OpenCl)
    return std::nullopt;
  return language == KernelLanguage::Cuda ? Vendor::Nvidia : Vendor::Amd;
}

/// Where the `nvcc` on the PATH has CUDA's headers, and CUB's. It may be a script, so it is asked.
static std::vector<std::string> toolkitFlags() {
  static const std::string plan =
      expectedToOptional(runProgram({"nvcc", "--dryrun", "-E", "-x", "cu", "/dev/null"}))
          .value_or(Exit())
          .errors;
  std::string root = StringRef(plan).split("#$ TOP=").second.split('\n').first.str();
  if (root.empty())
    return {};
  return {"--cuda-path=" + root, "-isystem", root + "/include/cccl"};
}

static std::vector<std::string> commandFor(KernelLanguage language, lanecheck::Target target) {
  std::vector<std::string> command = {"clang-" + utostr(LLVM_VERSION_MAJOR),
                                      "-c",
                                      "-emit-llvm",
                                      "-O2",
                                      "-Xclang",
                                      "-disable-llvm-passes",
                                      "-fno-discard-value-names"};
  auto add = [&](const std::vector<std::string> &flags) { append_range(command, flags); };
  std::string chip = target.chip->name.str();
  if (language == KernelLanguage::OpenCl) {
    add({"-x", "cl", "-cl-std=CL2.0"});
    if (target.isAmd())
      add({"--target=amdgcn-amd-amdhsa", "-mcpu=" + chip, "-nogpulib"});
    else
      add({"--target=nvptx64-nvidia-cuda", "-march=" + chip, "-Dcl_khr_subgroups",
           "-D__opencl_c_work_group_collective_functions"});
  } else {
    add({"--offload-device-only", "--offload-arch=" + chip});
    if (target.isAmd()) {
      add({"-x", "hip", "--no-gpu-bundle-output"});
    } else {
      add({"-x", "cuda", "-Wno-unknown-cuda-version"});
      add(toolkitFlags());
    }
  }
  if (target.waveSize != target.chip->defaultWaveSize)
    add({"-mwavefrontsize64"});
  return command;
}

/// NVPTX has the pass that answers libdevice's questions about the chip and the float mode.
static std::unique_ptr<TargetMachine> reflectingMachine(const Module &module, StringRef chip) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
  });
  std::string problem;
  const Triple &triple = module.getTargetTriple();
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, problem)
          ->createTargetMachine(triple, chip, /*Features=*/"", TargetOptions(), std::nullopt));
}

/// CUDA defines `atomicAdd` and its kin as relaxed and for the device. clang's headers make them of
/// `__iAtomicAdd` and the like, whose builtins promise `seq_cst` for the system.
static void relaxCudaAtomics(Module &module) {
  const Regex isWrapper("^__[a-z]+Atomic[A-Za-z]+$");
  SyncScope::ID device = module.getContext().getOrInsertSyncScopeID("device");
  for (Function &function : module) {
    if (!isWrapper.match(bareNameOf(function.getName())))
      continue;
    for (Instruction &instruction : instructions(function)) {
      if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
        update->setOrdering(AtomicOrdering::Monotonic);
        update->setSyncScopeID(device);
      } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
        exchange->setSuccessOrdering(AtomicOrdering::Monotonic);
        exchange->setFailureOrdering(AtomicOrdering::Monotonic);
        exchange->setSyncScopeID(device);
      }
    }
  }
}

/// libdevice has no fast-math flags, yet nvcc and clang fuse its products and sums as they do the
/// caller's.
static void contractInLibdevice(Module &module) {
  auto isInLibrary = [](const Function &function) {
    return function.getName().starts_with("__nv_");
  };
  bool contracts = any_of(module, [](Function &function) {
    return any_of(instructions(function), [](Instruction &instruction) {
      return isa<FPMathOperator>(instruction) && instruction.hasAllowContract();
    });
  });
  for (Function &function : make_filter_range(module, isInLibrary))
    for (Instruction &step : instructions(function))
      if (is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul}, step.getOpcode()))
        step.setHasAllowContract(contracts);
}

/// clang keeps every variable in memory, where a loop's counter under a branch on data would no
/// longer be a constant. These passes leave the arithmetic and its promises as they are.
static void promoteVariables(Module &module, StringRef chip) {
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    if (!function.hasKernelCallingConv() && !function.hasFnAttribute(Attribute::NoInline))
      function.addFnAttr(Attribute::AlwaysInline);
    else if (function.hasKernelCallingConv() && function.isDiscardableIfUnused())
      function.setLinkage(GlobalValue::ExternalLinkage);
    // HIP's headers define `__assert_fail` and the like in every file.
    if (function.hasWeakAnyLinkage() && function.getName().starts_with("__"))
      function.setLinkage(GlobalValue::InternalLinkage);
  }
  std::unique_ptr<TargetMachine> machine =
      module.getTargetTriple().isNVPTX() ? reflectingMachine(module, chip) : nullptr;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(machine.get());
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  std::string pipeline = "function(sroa<preserve-cfg>),always-inline,"
                         "function(sroa<preserve-cfg>,unreachableblockelim),globaldce";
  cantFail(builder.parsePassPipeline(passes, (machine ? "nvvm-reflect," : "") + pipeline));
  passes.run(module, modules);
}

Expected<std::string> compileDeviceCode(StringRef path, KernelLanguage language,
                                        lanecheck::Target target, ArrayRef<std::string> flags) {
  std::vector<std::string> command = commandFor(language, target);
  append_range(command, flags);
  append_values(command, "-o", "-", (path.starts_with("-") ? "./" : "") + path.str());
  Expected<Exit> clang = runProgram(command, /*input=*/"", secondsForClang);
  if (!clang)
    return clang.takeError();
  errs() << clang->errors;
  if (!clang->succeeded())
    return createStringError("clang " + Twine(clang->ranOutOfTime ? "took too long to" : "cannot") +
                             " compile " + path + " for " + target.name());

  LLVMContext context;
  SMDiagnostic problem;
  std::unique_ptr<Module> module = parseIR({clang->output, path}, problem, context);
  if (!module)
    return createStringError("with these flags, clang makes no LLVM IR of " + path + ": " +
                             problem.getMessage());
  if (!target.isAmd()) {
    relaxCudaAtomics(*module);
    contractInLibdevice(*module);
  }
  promoteVariables(*module, target.chip->name);
  return to_string(*module);
}

} // namespace lanecheck
