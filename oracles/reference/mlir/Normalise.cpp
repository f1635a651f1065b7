#include "oracles/reference/mlir/Normalise.h"

#include "oracles/config/Target.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace lanecheck::reference {
namespace {

/// Enough for one element for each thread, or, in several dimensions, for each lane.
int64_t sizeForDynamicDimension(MemRefType type) {
  return type.getNumDynamicDims() == 1 ? BlockSize::maxThreads : 64;
}

/// Launch sizes are often `memref.dim` of a buffer that was cast from a static one.
void foldStaticSizes(Operation *host) {
  host->walk([](memref::DimOp size) {
    Value source = size.getSource();
    while (auto conversion = source.getDefiningOp<memref::CastOp>())
      source = conversion.getSource();
    auto type = dyn_cast<MemRefType>(source.getType());
    std::optional<int64_t> axis = size.getConstantIndex();
    if (!type || !axis || *axis < 0 || *axis >= type.getRank() || type.isDynamicDim(*axis))
      return;
    OpBuilder builder(size);
    size.replaceAllUsesWith(
        arith::ConstantIndexOp::create(builder, size.getLoc(), type.getDimSize(*axis)).getResult());
    size.erase();
  });
}

/// Constants and the shapes of buffers would otherwise become unknown parameters.
void sinkWhatIsStatic(gpu::LaunchOp launch) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(launch.getBody(), captured);
  for (Value value : captured)
    for (Operation *definition = value.getDefiningOp();
         definition &&
         (definition->hasTrait<OpTrait::ConstantLike>() || isa<memref::CastOp>(definition));
         definition = definition->getNumOperands() ? definition->getOperand(0).getDefiningOp()
                                                   : nullptr) {
      Operation *copy = OpBuilder::atBlockBegin(&launch.getBody().front()).clone(*definition);
      replaceAllUsesInRegionWith(definition->getResult(0), copy->getResult(0), launch.getBody());
    }
}

void copyUsedSymbols(Operation *user, Operation *host, SymbolTable &destination) {
  if (std::optional<SymbolTable::UseRange> uses = SymbolTable::getSymbolUses(user))
    for (const SymbolTable::SymbolUse &use : *uses) {
      StringAttr name = use.getSymbolRef().getRootReference();
      Operation *symbol = SymbolTable::lookupNearestSymbolFrom(host, name);
      if (!symbol || destination.lookup(name))
        continue;
      Operation *copy = symbol->clone();
      destination.insert(copy);
      if (isa<FunctionOpInterface>(copy))
        SymbolTable::setSymbolVisibility(copy, SymbolTable::Visibility::Private);
      copyUsedSymbols(copy, host, destination);
    }
}

void outline(gpu::LaunchOp launch, FunctionOpInterface host, StringRef name) {
  sinkWhatIsStatic(launch);
  // Only within the launch does upstream see that all threads reach these, and mark them `uniform`.
  for (Operation &op : launch.getBody().front())
    if (SmallVector<OpFoldResult> results; isa<gpu::AllReduceOp, gpu::SubgroupReduceOp>(op))
      (void)op.fold(results);
  SmallVector<Value> operands;
  gpu::GPUFuncOp kernel = outlineKernelFunc(launch, name, operands);
  // One workgroup runs, whatever the grid.
  kernel.removeKnownGridSizeAttr();
  kernel.getBody().walk([](Operation *op) {
    if (op->getNumOperands() == 0 && isOpTriviallyDead(op))
      op->erase();
  });

  OpBuilder builder(host);
  SymbolTable symbols(gpu::GPUModuleOp::create(builder, launch.getLoc(), (name + "_module").str()));
  symbols.insert(kernel);
  copyUsedSymbols(kernel, host, symbols);
}

void keepBlockSize(gpu::LaunchFuncOp launch) {
  auto kernel = SymbolTable::lookupNearestSymbolFrom<gpu::GPUFuncOp>(launch, launch.getKernel());
  std::optional<SmallVector<int64_t>> sizes = getConstantIntValues(getAsOpFoldResult(
      ValueRange{launch.getBlockSizeX(), launch.getBlockSizeY(), launch.getBlockSizeZ()}));
  if (kernel && sizes && !kernel.getKnownBlockSize())
    kernel.setKnownBlockSize(ArrayRef<int32_t>(llvm::to_vector_of<int32_t>(*sizes)));
}

bool removeHostCode(ModuleOp module) {
  SetVector<Operation *> hosts;
  module.walk([&](Operation *op) {
    if (isa<gpu::LaunchOp, gpu::LaunchFuncOp>(op))
      if (auto host = op->getParentOfType<FunctionOpInterface>();
          host && !isa<gpu::GPUFuncOp>(host))
        hosts.insert(host);
  });
  if (hosts.empty())
    return false;

  for (Operation *op : hosts) {
    auto host = cast<FunctionOpInterface>(op);
    foldStaticSizes(host);
    host.walk(keepBlockSize);
    unsigned count = 0;
    host.walk([&](gpu::LaunchOp launch) {
      std::string suffix = count++ == 0 ? "" : "_" + std::to_string(count);
      outline(launch, host, (host.getName() + "_kernel" + suffix).str());
    });
  }

  SymbolTableCollection tables;
  SymbolUserMap users(tables, module);
  for (size_t next = 0; next < hosts.size(); ++next)
    for (Operation *call : users.getUsers(hosts[next]))
      if (auto caller = call->getParentOfType<FunctionOpInterface>())
        hosts.insert(caller);
  // Declarations such as `printMemrefF32` served only the host.
  module.walk([&](FunctionOpInterface function) {
    if (function.isExternal() && llvm::all_of(users.getUsers(function), [&](Operation *call) {
          return hosts.contains(call->getParentOfType<FunctionOpInterface>());
        }))
      hosts.insert(function);
  });
  for (Operation *host : hosts)
    host->erase();
  return true;
}

Value linearThreadId(OpBuilder &builder, Location location) {
  Value id = gpu::ThreadIdOp::create(builder, location, gpu::Dimension::z);
  for (gpu::Dimension axis : {gpu::Dimension::y, gpu::Dimension::x}) {
    Value size = gpu::BlockDimOp::create(builder, location, axis);
    Value scaled = arith::MulIOp::create(builder, location, id, size);
    id = arith::AddIOp::create(builder, location, scaled,
                               gpu::ThreadIdOp::create(builder, location, axis));
  }
  return id;
}

bool isPlaceholder(Operation *op) {
  auto isData = [](Type type) { return type.isIntOrIndexOrFloat() || isa<VectorType>(type); };
  return !op->getDialect() && op->getNumRegions() == 0 && op->getNextNode() &&
         llvm::all_of(op->getOperandTypes(), isData) && llvm::all_of(op->getResultTypes(), isData);
}

bool replacePlaceholders(FunctionOpInterface function) {
  SmallVector<Operation *> placeholders;
  function.walk([&](Operation *op) {
    if (isPlaceholder(op) && op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>() == function)
      placeholders.push_back(op);
  });
  if (placeholders.empty())
    return false;

  // The threads of a kernel share each buffer. Each lane of a plain function has its own.
  auto builder = OpBuilder::atBlockBegin(&function.front());
  SmallVector<Value, 1> indices;
  SmallVector<int64_t, 1> shape;
  if (auto kernel = dyn_cast<gpu::GPUFuncOp>(*function); kernel && kernel.isKernel()) {
    indices.push_back(linearThreadId(builder, function.getLoc()));
    shape.push_back(BlockSize::maxThreads);
  }
  for (Operation *op : placeholders) {
    auto addBuffer = [&](Value value) {
      unsigned position = function.getNumArguments();
      // It fails only for a function type that cannot change, which no dialect's is.
      (void)function.insertArgument(position, MemRefType::get(shape, value.getType()), {},
                                    op->getLoc());
      return function.getArgument(position);
    };
    builder.setInsertionPoint(op);
    for (Value operand : op->getOperands())
      memref::StoreOp::create(builder, op->getLoc(), operand, addBuffer(operand), indices);
    for (Value result : op->getResults())
      result.replaceAllUsesWith(
          memref::LoadOp::create(builder, op->getLoc(), addBuffer(result), indices));
    op->erase();
  }
  return true;
}

/// The type in which to pass a parameter, and the op that turns it back.
std::pair<Type, StringRef> passedAs(Type type) {
  if (auto vector = dyn_cast<VectorType>(type);
      vector && vector.getRank() > 1 && !vector.isScalable())
    return {VectorType::get(vector.getNumElements(), vector.getElementType()), "vector.shape_cast"};
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return {type, ""};
  SmallVector<int64_t> shape(memref.getShape());
  llvm::replace(shape, ShapedType::kDynamic, sizeForDynamicDimension(memref));
  Type fixed = MemRefType::get(shape, memref.getElementType(), MemRefLayoutAttrInterface(),
                               memref.getMemorySpace());
  return {memref::CastOp::areCastCompatible(fixed, type) ? fixed : type, "memref.cast"};
}

bool simplifyParameters(FunctionOpInterface function) {
  SmallVector<Type> types(function.getArgumentTypes());
  auto builder = OpBuilder::atBlockBegin(&function.front());
  for (auto [type, parameter] : llvm::zip(types, function.getArguments())) {
    auto [passed, conversion] = passedAs(type);
    if (passed == type)
      continue;
    parameter.setType(passed);
    Operation *restore =
        builder.create(parameter.getLoc(), builder.getStringAttr(conversion), parameter, type);
    parameter.replaceAllUsesExcept(restore->getResult(0), restore);
    type = passed;
  }
  if (ArrayRef<Type>(types) == function.getArgumentTypes())
    return false;
  function.setType(function.cloneTypeWith(types, function.getResultTypes()));
  return true;
}

} // namespace

bool normalise(ModuleOp module) {
  bool changed = removeHostCode(module);

  SmallVector<FunctionOpInterface> functions;
  llvm::DenseSet<StringAttr> called;
  module.walk([&](Operation *op) {
    if (auto function = dyn_cast<FunctionOpInterface>(op); function && !function.isExternal())
      functions.push_back(function);
    else if (auto call = dyn_cast<CallOpInterface>(op))
      if (auto callee = dyn_cast<SymbolRefAttr>(call.getCallableForCallee()))
        called.insert(callee.getLeafReference());
  });
  llvm::StringMap<unsigned> namesakes;
  for (FunctionOpInterface function : functions) {
    if (called.contains(function.getNameAttr()) || !isa<FunctionType>(function.getFunctionType()))
      continue;
    if (unsigned count = ++namesakes[function.getName()]; count > 1) {
      function.setName((function.getName() + "_" + Twine(count)).str());
      changed = true;
    }
    changed |= simplifyParameters(function);
    changed |= replacePlaceholders(function);
  }
  return changed;
}

} // namespace lanecheck::reference
