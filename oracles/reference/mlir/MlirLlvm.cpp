// Ops of the `llvm`, `nvvm` and `rocdl` dialects among those of others, and the casts between the
// two kinds. Such an op means what its translation to LLVM IR means: see LlvmDialect.h.

#include "oracles/reference/llvmir/LlvmDecoder.h"
#include "oracles/reference/llvmir/LlvmSource.h"
#include "oracles/reference/mlir/LlvmDialect.h"
#include "oracles/reference/mlir/MlirDecoder.h"
#include "oracles/reference/triton/TritonSyntax.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/AsmParser/AsmParserContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ScopedPrinter.h"

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;
using mlir::Operation;
namespace LLVM = mlir::LLVM;

namespace lanecheck::reference {
namespace {

constexpr llvm::StringLiteral fragmentName = "lanecheck.fragment";

/// An `immarg` or the size of an `alloca` must be a constant in the translation too.
LLVM::ConstantOp constantBehind(mlir::Value value) {
  return value.getDefiningOp<LLVM::ConstantOp>();
}

/// A module with one function, which takes the op's operands and returns its result.
mlir::OwningOpRef<mlir::ModuleOp> wrap(Operation *op) {
  mlir::Location place = op->getLoc();
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(place);
  auto builder = mlir::OpBuilder::atBlockEnd(module->getBody());
  op->getAttrDictionary().walk([&](mlir::SymbolRefAttr name) {
    if (Operation *symbol = mlir::SymbolTable::lookupNearestSymbolFrom(op, name))
      builder.clone(*symbol);
  });
  mlir::Type result =
      op->getNumResults() ? op->getResult(0).getType() : LLVM::LLVMVoidType::get(op->getContext());
  auto function = LLVM::LLVMFuncOp::create(
      builder, place, fragmentName,
      LLVM::LLVMFunctionType::get(result, llvm::to_vector(op->getOperandTypes())));
  builder.setInsertionPointToEnd(function.addEntryBlock(builder));
  mlir::IRMapping operands;
  for (auto [operand, argument] : llvm::zip_equal(op->getOperands(), function.getArguments()))
    operands.map(operand, constantBehind(operand)
                              ? builder.clone(*constantBehind(operand))->getResult(0)
                              : mlir::Value(argument));
  LLVM::ReturnOp::create(builder, place, builder.clone(*op, operands)->getResults());
  return module;
}

} // namespace

std::optional<unsigned> addressSpaceOfPointer(mlir::Type type) {
  if (llvm::isa<mlir::OpaqueType>(type) && pointeeOf(type))
    return 1;
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(type);
  if (!pointer)
    return std::nullopt;
  if (!isModelledAddressSpace(pointer.getAddressSpace()))
    undecided("the type " + llvm::to_string(type) + " is not modelled");
  return pointer.getAddressSpace();
}

std::optional<llvm::SmallVector<mlir::Type>> membersOf(mlir::Type type) {
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return llvm::SmallVector<mlir::Type>(checkedLength(array.getNumElements()),
                                         array.getElementType());
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type))
    return llvm::to_vector(record.getBody());
  return std::nullopt;
}

bool isKernel(Operation *function) {
  auto lowered = dyn_cast<LLVM::LLVMFuncOp>(function);
  return llvm::any_of(std::array{"gpu.kernel", "nvvm.kernel", "rocdl.kernel"},
                      [&](llvm::StringRef mark) { return function->hasAttr(mark); }) ||
         (lowered && llvm::is_contained({LLVM::CConv::PTX_Kernel, LLVM::CConv::AMDGPU_KERNEL},
                                        lowered.getCConv()));
}

bool isVisible(Operation *function) {
  auto lowered = dyn_cast<LLVM::LLVMFuncOp>(function);
  return cast<mlir::SymbolOpInterface>(function).isPublic() &&
         (!lowered || !llvm::is_contained({LLVM::Linkage::Private, LLVM::Linkage::Internal},
                                          lowered.getLinkage()));
}

Slots MlirDecoder::decodeTranslation(Operation *op) {
  auto isLowered = [](mlir::Type type) { return LLVM::isCompatibleType(type); };
  if (op->getNumResults() > 1 || op->getNumRegions() > 0 ||
      !llvm::all_of(op->getOperandTypes(), isLowered) ||
      !llvm::all_of(op->getResultTypes(), isLowered))
    notModelled(op);
  // The reader's handler is gone by now, and the default one would print.
  mlir::ScopedDiagnosticHandler silent(op->getContext(), [](mlir::Diagnostic &) {});
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = mlir::translateModuleToLLVMIR(*wrap(op), context);
  if (!module)
    notModelled(op);
  module->setDataLayout(commonLayout);
  llvm::Function &function = *module->getFunction(fragmentName);
  if (!callers.empty() && isKernel(callers.front()))
    function.setCallingConv(llvm::CallingConv::PTX_Kernel);

  builder.note(translationNote);
  llvm::SmallVector<Slots> operands(
      llvm::map_range(op->getOperands(), [&](mlir::Value operand) { return valueOf(operand); }));
  llvm::AsmParserContext noLines;
  return LlvmDecoder(builder, module->getDataLayout(), noLines).decodeFragment(function, operands);
}

Slots MlirDecoder::decodeLowered(Operation *op) {
  if (auto call = dyn_cast<LLVM::CallOp>(op))
    if (auto callee = llvm::dyn_cast_or_null<LLVM::LLVMFuncOp>(
            cast<mlir::CallOpInterface>(op).resolveCallable());
        callee && !callee.isExternal()) {
      for (unsigned index = 0; index < callee.getNumArguments(); ++index)
        if (callee.getArgAttr(index, LLVM::LLVMDialect::getByValAttrName()))
          undecided("a byval argument is modelled only in a module that is all LLVM");
      return inlineCall(callee, valuesOf(call.getArgOperands()));
    }
  auto address = dyn_cast<LLVM::AddressOfOp>(op);
  if (!address)
    return decodeTranslation(op);
  // A variable must be declared once.
  Operation *variable = mlir::SymbolTable::lookupNearestSymbolFrom(op, address.getGlobalNameAttr());
  if (!globals.contains(variable))
    globals[variable] = decodeTranslation(op)[0];
  return {globals[variable]};
}

bool MlirDecoder::decodeLoweredBranch(Operation *op, llvm::function_ref<Edge(unsigned)> edge) {
  if (auto branch = dyn_cast<LLVM::CondBrOp>(op)) {
    builder.branch(scalar(branch.getCondition()), edge(0), edge(1));
    return true;
  }
  if (auto choice = dyn_cast<LLVM::SwitchOp>(op))
    for (unsigned index = 1; index < op->getNumSuccessors(); ++index)
      builder.branchIfEqual(scalar(choice.getValue()),
                            toBits(choice.getCaseValues()->getValues<llvm::APInt>()[index - 1]),
                            edge(index));
  else if (!isa<LLVM::BrOp>(op))
    return false;
  builder.jump(edge(0));
  return true;
}

/// It means what the conversions to LLVM mean by it: the same value in the other kind of type.
Slots MlirDecoder::decodeUnrealizedCast(Operation *op) {
  Slots value = valuesOf(op->getOperands());
  llvm::SmallVector<ScalarType> from = scalarsOf(op->getOperandTypes()),
                                to = scalarsOf(op->getResultTypes());
  auto memrefAmong = [](mlir::TypeRange types) {
    return types.size() == 1 ? dyn_cast<mlir::MemRefType>(types[0]) : mlir::MemRefType();
  };
  mlir::MemRefType source = memrefAmong(op->getOperandTypes()),
                   result = memrefAmong(op->getResultTypes());
  // A descriptor has two pointers and an offset where a memref here has its first element's
  // address.
  if (source && !result && to.size() == from.size() + 2) {
    if (!source.isStrided())
      notModelled(op);
    int64_t offset = source.getStridesAndOffset().second;
    offset = mlir::ShapedType::isDynamic(offset) ? 0 : offset;
    value[0] = builder.offset(value[0], builder.address(-offset), elementBytesOf(source));
    value.insert(value.begin() + 1, {value[0], builder.address(offset)});
  } else if (result && !source && from.size() == to.size() + 2) {
    value[2] = builder.offset(value[1], value[2], elementBytesOf(result));
    value.erase(value.begin(), value.begin() + 2);
  } else if (result && !source && from.size() == 1) {
    return describe(value[0], result);
  } else if (from.size() != to.size() || bool(source) != bool(result)) {
    notModelled(op);
  } else if (from != to) {
    auto isIndex = [](mlir::Type type) { return mlir::getElementTypeOrSelf(type).isIndex(); };
    if (llvm::none_of(op->getOperandTypes(), isIndex) &&
        llvm::none_of(op->getResultTypes(), isIndex))
      notModelled(op);
  }
  for (auto [scalar, type] : llvm::zip_equal(value, to))
    scalar = builder.resize(scalar, type, Signed);
  return value;
}

} // namespace lanecheck::reference
