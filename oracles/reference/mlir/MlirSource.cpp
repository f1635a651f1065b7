#include "oracles/reference/mlir/MlirSource.h"

#include "oracles/reference/mlir/LlvmDialect.h"
#include "oracles/reference/mlir/MlirDecoder.h"
#include "oracles/reference/mlir/Normalise.h"
#include "oracles/reference/program/DecodedFunction.h"
#include "oracles/reference/triton/TritonFunction.h"
#include "oracles/reference/triton/TritonSyntax.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/SourceMgr.h"

using llvm::dyn_cast;
using llvm::StringRef;
using mlir::FunctionOpInterface;
using mlir::Operation;

namespace lanecheck::reference {

std::string nameInText(mlir::BlockArgument parameter, llvm::SourceMgr &text) {
  if (auto location = dyn_cast<mlir::FileLineColLoc>(parameter.getLoc())) {
    llvm::SMLoc start = text.FindLocForLineAndColumn(text.getMainFileID(), location.getLine(),
                                                     location.getColumn());
    if (start.isValid() && *start.getPointer() == '%') {
      StringRef name(start.getPointer() + 1, strcspn(start.getPointer() + 1, " :=,)\r\n"));
      if (!name.empty() && !llvm::isDigit(name[0]))
        return name.str();
    }
  }
  return "";
}

namespace {

Parameter parameterOf(mlir::Type type, std::string name) {
  if (auto memref = dyn_cast<mlir::MemRefType>(type))
    return {.name = std::move(name),
            .element = addressType,
            .addressSpace = addressSpaceOf(memref),
            .knownBytes = bytesOf(memref),
            .alignment = alignmentOf(memref),
            .mayBeNull = false,
            .descriptor = descriptorOf(memref)};
  return {.name = std::move(name),
          .element = scalarTypeOf(type),
          .length = lengthOf(type),
          .isVector = llvm::isa<mlir::VectorType>(type),
          .addressSpace = addressSpaceOfPointer(type)};
}

Parameter::Extension extensionIn(mlir::DictionaryAttr attributes) {
  if (attributes && attributes.contains("llvm.signext"))
    return Parameter::Extension::Sign;
  if (attributes && attributes.contains("llvm.zeroext"))
    return Parameter::Extension::Zero;
  return Parameter::Extension::None;
}

/// The word between the brackets of `#vector.kind<add>` or `#gpu<all_reduce_op add>`.
std::string wordOf(mlir::Attribute enumerator) {
  std::string text = llvm::to_string(enumerator);
  size_t start = text.find_last_of("< ") + 1;
  return text.substr(start, text.size() - 1 - start);
}

/// From `gpu.module @kernels [#nvvm.target<chip = "sm_90">]`, read as text so that the headers of
/// the vendors' dialects stay out of the build.
void findTarget(Operation *module, SourceFunction &function) {
  auto targets = module->getAttrOfType<mlir::ArrayAttr>("targets");
  if (!targets || targets.size() != 1)
    return;
  std::string text = llvm::to_string(targets[0]);
  if (text.starts_with("#nvvm."))
    function.vendor = Vendor::Nvidia;
  if (text.starts_with("#rocdl."))
    function.vendor = Vendor::Amd;
  std::optional<Target> target = llvm::expectedToOptional(
      Target::parse(StringRef(text).split("chip = \"").second.split('"').first));
  if (target && target->chip->hasBothWaveSizes && StringRef(text).contains("+wavefrontsize64"))
    target->waveSize = 64;
  if (target)
    function.target = target;
}

class MlirFunction final : public DecodedFunction {
public:
  /// `text` has the names of the parameters, which the parser drops.
  MlirFunction(FunctionOpInterface function, llvm::SourceMgr &text) : function(function) {
    signature.name = function.getName();
    signature.isKernel = isKernel(function);
    findTarget(function->getParentOp(), *this);
    findLaunchBounds();
    findReductions();
    describe(lineOf(function), [&] { fillSignature(text); });
  }

private:
  Slots decode(ProgramBuilder &builder) const override {
    return MlirDecoder(builder).decodeEntry(function, signature);
  }

  void fillSignature(llvm::SourceMgr &text) {
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
      if (function.getArgAttr(index, "llvm.byval") || function.getArgAttr(index, "llvm.byref"))
        undecided("a byval or byref parameter is modelled only in a module that is all LLVM");
      std::string name = nameInText(function.getArgument(index), text);
      if (name.empty() || llvm::any_of(signature.parameters,
                                       [&](const Parameter &other) { return other.name == name; }))
        name = "arg" + std::to_string(index);
      Parameter &parameter = signature.parameters.emplace_back(parameterOf(type, name));
      parameter.mayHoldPoison = type.isIntOrIndexOrFloat();
      parameter.extension = extensionIn(function.getArgAttrDict(index));
      parameter.isUniform = static_cast<bool>(function.getArgAttr(index, "llvm.inreg"));
      parameter.isNoAlias = static_cast<bool>(function.getArgAttr(index, "llvm.noalias"));
      if (auto bytes = function.getArgAttrOfType<mlir::IntegerAttr>(index, "llvm.align"))
        parameter.alignment =
            std::max(parameter.alignment, std::bit_floor(bytes.getValue().getLimitedValue()));
    }

    for (mlir::Type type : function.getResultTypes()) {
      if (llvm::isa<mlir::MemRefType>(type) || addressSpaceOfPointer(type))
        undecided("a returned memref or pointer is not modelled");
      Parameter row = parameterOf(type, "result");
      unsigned length = row.length;
      if (auto vector = dyn_cast<mlir::VectorType>(type); vector && vector.getRank() > 1)
        row.length = vector.getShape().back();
      signature.results.insert(signature.results.end(), length / row.length, row);
    }
    // Several results become a struct, which has no attributes.
    if (signature.results.size() == 1)
      signature.results[0].extension = extensionIn(function.getResultAttrDict(0));
  }

  void findLaunchBounds() {
    findSize("known_block_size", exactBlock);
    findSize("nvvm.reqntid", exactBlock);
    findSize("rocdl.reqd_work_group_size", exactBlock);
    findSize("known_grid_size", signature.exactGrid);
  }

  template <typename Size>
  void findSize(StringRef attribute, std::optional<Size> &size) {
    for (const std::string &name : {attribute.str(), "gpu." + attribute.str()})
      if (auto sizes = function->getAttrOfType<mlir::DenseI32ArrayAttr>(name);
          sizes && sizes.size() == 3 && *llvm::min_element(sizes.asArrayRef()) > 0)
        size = Size{unsigned(sizes[0]), unsigned(sizes[1]), unsigned(sizes[2])};
  }

  void findReductions() {
    llvm::SmallSetVector<Operation *, 4> reached;
    reached.insert(function);
    for (size_t next = 0; next < reached.size(); ++next)
      reached[next]->walk([&](Operation *op) {
        noteOp(op);
        if (auto call = dyn_cast<mlir::CallOpInterface>(op))
          if (Operation *callee = call.resolveCallable())
            reached.insert(callee);
      });
  }

  void noteOp(Operation *op) {
    StringRef name = op->getName().getStringRef();
    if (name.starts_with("nvvm."))
      vendor = Vendor::Nvidia;
    if (name.starts_with("rocdl.") || name.starts_with("amdgpu."))
      vendor = Vendor::Amd;
    constructs.waveReduceOrAtomic |= name == "llvm.atomicrmw";
    if (name != "gpu.all_reduce" && name != "gpu.subgroup_reduce" && name != "vector.reduction" &&
        name != "vector.multi_reduction" && name != "memref.atomic_rmw")
      return;

    mlir::Type type = mlir::getElementTypeOrSelf(op->getResult(0));
    mlir::Attribute kind = op->getAttr(name.starts_with("gpu.") ? "op" : "kind");
    std::string word = !kind                         ? "region"
                       : name == "memref.atomic_rmw" ? atomicKindOf(op).str()
                                                     : wordOf(kind);
    addReduction(name + " " + word + " " + llvm::to_string(type));

    constructs.subgroupReduce |= name == "gpu.subgroup_reduce";
    constructs.multiReduction |= name == "vector.multi_reduction";
    constructs.waveReduceOrAtomic |= name == "memref.atomic_rmw";
    bool rounds = llvm::isa<mlir::FloatType>(type) && (word == "add" || word == "mul");
    constructs.reorderableVectorReduce |=
        name == "vector.reduction" && (!rounds || (flagsOf(op) & Reassociate));
  }

  FunctionOpInterface function;
};

class MlirSource final : public FunctionList {
public:
  explicit MlirSource(std::shared_ptr<mlir::MLIRContext> context) : context(std::move(context)) {}

  llvm::Error read(llvm::MemoryBufferRef original) {
    // The lexer needs a terminating null.
    text.AddNewSourceBuffer(
        llvm::MemoryBuffer::getMemBufferCopy(original.getBuffer(), original.getBufferIdentifier()),
        llvm::SMLoc());
    std::string message;
    llvm::raw_string_ostream stream(message);
    mlir::SourceMgrDiagnosticHandler handler(text, context.get(), stream);
    module = mlir::parseSourceFile<mlir::ModuleOp>(text, context.get());
    if (!module) {
      std::unique_ptr<SourceFunction> kernel = unreadTritonKernel(original.getBuffer(), message);
      if (!kernel)
        return llvm::createStringError(StringRef(message).rtrim());
      list.push_back(std::move(kernel));
      return llvm::Error::success();
    }
    if (auto kernels = tritonKernelsIn(*module, text); !kernels.empty()) {
      list = std::move(kernels);
      return llvm::Error::success();
    }

    if (normalise(*module)) {
      llvm::raw_string_ostream output(normalised);
      module->print(output);
    }
    llvm::DenseMap<Operation *, bool> isTranslated;
    module->walk<mlir::WalkOrder::PreOrder>([&](FunctionOpInterface function) {
      if (function->getName().getStringRef() == "llvm.func" && !function.isExternal()) {
        auto [entry, isNew] = isTranslated.try_emplace(function->getParentOp());
        if (isNew)
          entry->second = addTranslationOf(entry->first);
        if (entry->second)
          return mlir::WalkResult::skip();
      }
      if (!function.isExternal() && (isVisible(function) || isKernel(function)))
        list.push_back(std::make_unique<MlirFunction>(function, text));
      return mlir::WalkResult::skip();
    });
    return llvm::Error::success();
  }

  StringRef textToLower() const override {
    return normalised.empty() ? text.getMemoryBuffer(text.getMainFileID())->getBuffer()
                              : StringRef(normalised);
  }

private:
  bool addTranslationOf(Operation *parent) {
    // Translating changes the module.
    mlir::OwningOpRef<Operation *> copy = parent->clone();
    auto functions = readLlvmDialect(copy.get());
    if (!functions)
      return false;
    for (std::unique_ptr<SourceFunction> &function : *functions) {
      findTarget(parent, *function);
      list.push_back(std::move(function));
    }
    return true;
  }

  std::shared_ptr<mlir::MLIRContext> context;
  llvm::SourceMgr text;
  std::string normalised;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

} // namespace

llvm::Expected<std::unique_ptr<Source>> MlirReader::read(llvm::MemoryBufferRef text) {
  // A context never frees an attribute or a location, so a long campaign must leave it behind.
  constexpr size_t bytesForEachContext = 4 << 20;
  if (!context || bytesInContext > bytesForEachContext) {
    // A dialect is loaded only when a module uses it.
    mlir::DialectRegistry registry;
    mlir::registerAllDialects(registry);
    registerTranslations(registry);
    registerTritonSyntax(registry);
    context = std::make_shared<mlir::MLIRContext>(registry, mlir::MLIRContext::Threading::DISABLED);
    context->allowUnregisteredDialects();
    context->printOpOnDiagnostic(false);
    // These have the ops that `normalise` adds.
    for (StringRef dialect : {"arith", "gpu", "memref", "vector"})
      context->getOrLoadDialect(dialect);
    bytesInContext = 0;
  }
  bytesInContext += text.getBufferSize();

  auto source = std::make_unique<MlirSource>(context);
  if (llvm::Error error = source->read(text))
    return error;
  return source;
}

} // namespace lanecheck::reference
