#include "oracles/reference/llvmir/LlvmSource.h"

#include "oracles/reference/llvmir/LlvmDecoder.h"
#include "oracles/reference/llvmir/OpenClLibrary.h"
#include "oracles/reference/program/DecodedFunction.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/AsmParser/AsmParserContext.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <mutex>

using llvm::Attribute;
using llvm::dyn_cast;
using llvm::StringRef;

namespace lanecheck::reference {
namespace {

/// The toolchain gives a module with no layout that of its target.
std::optional<std::string> layoutFor(StringRef tripleName, StringRef layout) {
  if (!layout.empty())
    return std::nullopt;
  llvm::Triple triple(tripleName);
  return triple.isAMDGCN() || triple.isNVPTX() ? triple.computeDataLayout() : commonLayout.str();
}

/// The parsers verify a module that has debug info, and end the process if it is invalid.
void leaveVerifyingToTheCaller() {
  static std::once_flag once;
  std::call_once(once, [] {
    constexpr StringRef name = "disable-auto-upgrade-debug-info";
    llvm::cl::getRegisteredOptions().lookup(name)->addOccurrence(/*pos=*/0, name, "true");
  });
}

/// The numbers in an attribute such as `"1,256"`.
llvm::SmallVector<unsigned, 3> numbersIn(const llvm::Function &function, StringRef attribute) {
  llvm::SmallVector<unsigned, 3> numbers;
  for (StringRef text : llvm::split(function.getFnAttribute(attribute).getValueAsString(), ','))
    if (unsigned number = 0; llvm::to_integer(text.trim(), number) && number > 0)
      numbers.push_back(number);
  return numbers;
}

std::optional<BlockSize> blockOf(llvm::SmallVector<unsigned, 3> sizes) {
  if (sizes.empty())
    return std::nullopt;
  sizes.resize(3, 1);
  return BlockSize{sizes[0], sizes[1], sizes[2]};
}

bool isEntryPoint(const llvm::Function &function) {
  // Clang emits the body of each OpenCL kernel a second time, for other kernels to call.
  if (function.isDeclarationForLinker() || function.getName().starts_with("__clang_ocl_kern_imp_"))
    return false;
  return !function.isDiscardableIfUnused() || function.hasKernelCallingConv();
}

class LlvmFunction final : public DecodedFunction {
public:
  LlvmFunction(llvm::Function &function, const llvm::AsmParserContext &lines)
      : function(function), lines(lines) {
    signature.name = function.getName();
    signature.isKernel = function.hasKernelCallingConv();
    findTarget();
    findLaunchBounds();
    signature.isVisible = !function.hasLocalLinkage();
    StringRef features = function.getFnAttribute("target-features").getValueAsString();
    signature.isInCuMode = features.contains("+cumode");
    signature.isSplit = features.contains("+tgsplit");
    signature.floatMode = floatModeOf(function);
    std::optional<llvm::FileLocRange> location = lines.getFunctionLocation(&function);
    describe(location ? location->Start.Line + 1 : 0, [&] { fillSignature(); });
    findReductions();
  }

  bool keeps(const Global &variable) const override {
    const llvm::GlobalVariable *own = function.getParent()->getNamedGlobal(variable.name);
    return own && !own->isConstant() && own->getValueType()->isSized() &&
           function.getDataLayout().getTypeAllocSize(own->getValueType()) == variable.size;
  }

private:
  Slots decode(ProgramBuilder &builder) const override {
    if (function.hasFnAttribute("nvvm.cluster_dim"))
      builder.noteUnchecked("the size of the kernel's clusters");
    return LlvmDecoder(builder, function.getDataLayout(), lines).decodeEntry(function, signature);
  }

  void fillSignature() {
    namespace Convention = llvm::CallingConv;
    if (function.isVarArg() ||
        !(signature.isKernel ||
          llvm::is_contained({Convention::C, Convention::Fast, Convention::PTX_Device},
                             function.getCallingConv())))
      undecided("the calling convention of " + function.getName() + " is not modelled");

    signature.parameters = parametersOf(function);
    signature.results = resultsOf(function);
  }

  void findTarget() {
    const llvm::Triple &triple = function.getParent()->getTargetTriple();
    if (triple.isAMDGCN() || function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL)
      vendor = Vendor::Amd;
    if (triple.isNVPTX() || function.getCallingConv() == llvm::CallingConv::PTX_Kernel)
      vendor = Vendor::Nvidia;

    StringRef chip = function.getFnAttribute("target-cpu").getValueAsString();
    if (chip.empty())
      return;
    target = llvm::expectedToOptional(Target::parse(chip));
    if (!target)
      return;
    vendor = target->chip->vendor;
    if (target->chip->hasBothWaveSizes &&
        function.getFnAttribute("target-features").getValueAsString().contains("+wavefrontsize64"))
      target->waveSize = 64;
  }

  void findLaunchBounds() {
    llvm::SmallVector<unsigned, 3> required = numbersIn(function, "nvvm.reqntid");
    if (llvm::MDNode *sizes = function.getMetadata("reqd_work_group_size"))
      for (const llvm::MDOperand &size : sizes->operands())
        if (auto *number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(size))
          required.push_back(number->getLimitedValue(~0U));
    exactBlock = blockOf(required);
    if (auto counts = numbersIn(function, "amdgpu-max-num-workgroups"); counts.size() == 3)
      signature.largestGrid = {counts[0], counts[1], counts[2]};

    if (std::optional<BlockSize> largest = blockOf(numbersIn(function, "nvvm.maxntid")))
      maxThreads = std::min(maxThreads, largest->threads());
    if (auto range = numbersIn(function, "amdgpu-flat-work-group-size"); range.size() == 2) {
      minThreads = range[0];
      maxThreads = std::min(maxThreads, range[1]);
    }
  }

  void findReductions() {
    llvm::SmallSetVector<llvm::Function *, 4> reached;
    reached.insert(&function);
    for (size_t next = 0; next < reached.size(); ++next)
      for (llvm::Instruction &instruction : llvm::instructions(reached[next])) {
        if (auto *atomic = dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
          constructs.waveReduceOrAtomic = true;
          addReduction("atomicrmw " +
                       llvm::AtomicRMWInst::getOperationName(atomic->getOperation()) + " " +
                       elementNameOf(instruction));
        }
        auto *call = dyn_cast<llvm::CallInst>(&instruction);
        if (call && call->getIntrinsicID() != llvm::Intrinsic::not_intrinsic) {
          noteIntrinsic(*call);
        } else if (call && call->getCalledFunction()) {
          reached.insert(call->getCalledFunction());
          noteUnaliasedArguments(*call);
        }
      }
  }

  /// A callee's `noalias` binds what its caller passes.
  void noteUnaliasedArguments(llvm::CallInst &call) {
    for (llvm::Use &operand : call.args()) {
      if (!call.paramHasAttr(call.getArgOperandNo(&operand), Attribute::NoAlias))
        continue;
      const llvm::Value *object = llvm::getUnderlyingObject(operand);
      bool isKnown = llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(object) ||
                     llvm::is_contained(llvm::make_pointer_range(function.args()), object);
      for (auto [argument, given] : llvm::zip(function.args(), argumentsOf(signature)))
        for (Parameter &parameter : llvm::MutableArrayRef(signature.parameters)
                                        .slice(given.first, given.parameters.size()))
          parameter.isNoAlias |= !isKnown || object == &argument;
    }
  }

  void noteIntrinsic(llvm::CallInst &call) {
    StringRef name = llvm::Intrinsic::getBaseName(call.getIntrinsicID());
    if (!vendor && name.starts_with("llvm.amdgcn."))
      vendor = Vendor::Amd;
    if (!vendor && name.starts_with("llvm.nvvm."))
      vendor = Vendor::Nvidia;

    if (name.starts_with("llvm.vector.reduce.") || name.starts_with("llvm.vp.reduce.")) {
      bool rounds = name.ends_with(".fadd") || name.ends_with(".fmul");
      constructs.reorderableVectorReduce |= !rounds || call.hasAllowReassoc();
    } else if (name.starts_with("llvm.amdgcn.wave.reduce.")) {
      constructs.waveReduceOrAtomic = true;
    } else if (!name.starts_with("llvm.nvvm.redux.sync.")) {
      return;
    }
    addReduction(name + " " + elementNameOf(call));
  }

  static std::string elementNameOf(const llvm::Value &value) {
    llvm::Type *type = value.getType()->getScalarType();
    if (type->isBFloatTy())
      return "bf16";
    return type->isFloatingPointTy() ? "f" + std::to_string(type->getScalarSizeInBits())
                                     : llvm::to_string(*type);
  }

  llvm::Function &function;
  const llvm::AsmParserContext &lines;
};

class LlvmSource final : public FunctionList {
public:
  llvm::Error read(llvm::MemoryBufferRef original) {
    // The lexer needs a terminating null.
    text =
        llvm::MemoryBuffer::getMemBufferCopy(original.getBuffer(), original.getBufferIdentifier());
    llvm::SMDiagnostic diagnostic;
    std::string message;
    llvm::raw_string_ostream stream(message);
    leaveVerifyingToTheCaller();
    module = llvm::parseIR(*text, diagnostic, context, llvm::ParserCallbacks(layoutFor), &lines);
    if (!module) {
      diagnostic.print(/*ProgName=*/nullptr, stream, /*ShowColors=*/false);
      return llvm::createStringError(StringRef(message).rtrim());
    }
    // LLVM's tools drop invalid debug info and go on.
    bool hasInvalidDebugInfo = false;
    if (llvm::verifyModule(*module, &stream, &hasInvalidDebugInfo))
      return llvm::createStringError(text->getBufferIdentifier() + ":" + firstBrokenPlace() +
                                     ": error: " + StringRef(message).rtrim());
    if (expandSimpleBuiltins(*module, lines) || hasCollectives(*module)) {
      std::unique_ptr<llvm::Module> copy = llvm::CloneModule(*module);
      expandCollectives(*copy);
      withBuiltins = llvm::to_string(*copy);
    }
    for (llvm::Function &function : *module)
      if (isEntryPoint(function))
        list.push_back(std::make_unique<LlvmFunction>(function, lines));
    return llvm::Error::success();
  }

  StringRef textToLower() const override {
    return withBuiltins.empty() ? text->getBuffer() : withBuiltins;
  }

private:
  /// `line:column` of the first function that the verifier rejects.
  std::string firstBrokenPlace() const {
    for (llvm::Function &function : *module)
      if (!function.isDeclaration() && llvm::verifyFunction(function))
        if (std::optional<llvm::FileLocRange> location = lines.getFunctionLocation(&function))
          return std::to_string(location->Start.Line + 1) + ":1";
    return "1:1";
  }

  std::unique_ptr<llvm::MemoryBuffer> text;
  /// If it calls the library of OpenCL: the text with code in place of those calls.
  std::string withBuiltins;
  /// A context never frees a type or a constant, so each module has its own.
  llvm::LLVMContext context;
  llvm::AsmParserContext lines;
  std::unique_ptr<llvm::Module> module;
};

} // namespace

llvm::Expected<std::unique_ptr<Source>> readLlvmIr(llvm::MemoryBufferRef text) {
  auto source = std::make_unique<LlvmSource>();
  if (llvm::Error error = source->read(text))
    return error;
  return source;
}

} // namespace lanecheck::reference
