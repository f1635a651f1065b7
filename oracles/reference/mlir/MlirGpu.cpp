// The `gpu` dialect.

#include "oracles/reference/mlir/MlirDecoder.h"

#include "oracles/simt/Stop.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/Support/ScopedPrinter.h"

using llvm::dyn_cast;
using llvm::isa;
using mlir::Operation;
namespace gpu = mlir::gpu;

namespace lanecheck::reference {
namespace {

ShuffleMode modeOf(gpu::ShuffleOp shuffle) {
  switch (shuffle.getMode()) {
  case gpu::ShuffleMode::XOR:
    return ShuffleMode::Xor;
  case gpu::ShuffleMode::UP:
    return ShuffleMode::Up;
  case gpu::ShuffleMode::DOWN:
    return ShuffleMode::Down;
  case gpu::ShuffleMode::IDX:
    return ShuffleMode::Index;
  }
  llvm_unreachable("every mode is handled");
}

Id alongAxis(Id first, Operation *op) {
  auto axis = op->getAttrOfType<gpu::DimensionAttr>("dimension").getValue();
  return reference::alongAxis(first, static_cast<unsigned>(axis));
}

} // namespace

unsigned addressSpaceOf(mlir::MemRefType type) {
  mlir::Attribute space = type.getMemorySpace();
  if (!space)
    return 0;
  if (auto named = dyn_cast<gpu::AddressSpaceAttr>(space))
    return named.getValue() == gpu::AddressSpace::Workgroup ? 3
           : named.getValue() == gpu::AddressSpace::Private ? 5
                                                            : 1;
  auto number = dyn_cast<mlir::IntegerAttr>(space);
  if (!number || !isModelledAddressSpace(number.getValue().getLimitedValue()))
    undecided("the memory space " + llvm::to_string(space) + " is not modelled");
  return number.getValue().getZExtValue();
}

void MlirDecoder::bindConstantsAround(mlir::Region &region) {
  mlir::visitUsedValuesDefinedAbove(region, region, [&](mlir::OpOperand *use) {
    Operation *definition = use->get().getDefiningOp();
    if (!definition || !definition->hasTrait<mlir::OpTrait::ConstantLike>())
      undecided("a combiner that uses a value from outside it is not modelled");
    bind(definition->getResults(), decode(definition));
  });
}

Meaning MlirDecoder::combinerOf(mlir::Region &region, llvm::ArrayRef<ScalarType> types,
                                bool mayCommute) {
  return builder.combiner(types, mayCommute,
                          [&](ProgramBuilder &inner, llvm::ArrayRef<Slot> arguments) {
                            MlirDecoder decoder(inner);
                            decoder.bindConstantsAround(region);
                            return decoder.inlineRegion(region, arguments);
                          });
}

Slots MlirDecoder::decodeId(Operation *op) {
  bool isSize = isa<gpu::BlockDimOp, gpu::GridDimOp, gpu::NumSubgroupsOp, gpu::SubgroupSizeOp>(op);
  Slot id = 0;
  auto along = [&](Id first) { return builder.id(alongAxis(first, op), addressType); };
  if (isa<gpu::ThreadIdOp>(op))
    id = along(Id::ThreadX);
  else if (isa<gpu::GlobalIdOp>(op))
    id = builder.binary(Op::Add, builder.binary(Op::Mul, along(Id::BlockX), along(Id::BlockSizeX)),
                        along(Id::ThreadX));
  else if (isa<gpu::BlockDimOp>(op))
    id = along(Id::BlockSizeX);
  else if (isa<gpu::BlockIdOp, gpu::GridDimOp>(op))
    id = along(isSize ? Id::GridSizeX : Id::BlockX);
  else if (isa<gpu::LaneIdOp>(op))
    id = builder.id(Id::Lane, addressType);
  else if (isa<gpu::SubgroupIdOp>(op))
    id = builder.id(Id::Wave, addressType);
  else if (isa<gpu::SubgroupSizeOp>(op))
    id = builder.id(Id::WaveSize, addressType);
  else if (isa<gpu::NumSubgroupsOp>(op))
    id = builder.id(Id::WaveCount, addressType);
  else
    notModelled(op);

  if (auto bound = op->getAttrOfType<mlir::IntegerAttr>("upper_bound"))
    builder.assume(builder.compare(isSize ? IntPredicate::ULe : IntPredicate::ULt, id,
                                   builder.address(bound.getInt())),
                   "an id or size past its upper_bound");
  return {id};
}

Slots MlirDecoder::decodeGpu(Operation *op) {
  if (isa<gpu::BarrierOp>(op)) {
    builder.barrier();
    return {};
  }
  if (auto reduction = dyn_cast<gpu::AllReduceOp>(op)) {
    ScalarType type = scalarTypeOf(reduction.getType());
    Meaning meaning = reduction.getOp() ? reductionNamed(stringifyEnum(*reduction.getOp()), type)
                                        : combinerOf(reduction.getBody(), type);
    meaning.opcode = Opcode::ReduceWorkgroup;
    return elementwise(op, meaning);
  }
  if (auto reduction = dyn_cast<gpu::SubgroupReduceOp>(op)) {
    Meaning meaning =
        reductionNamed(stringifyEnum(reduction.getOp()), scalarTypeOf(reduction.getType()));
    meaning.opcode = Opcode::ReduceCluster;
    // The size and the stride are powers of two.
    std::optional<uint32_t> size = reduction.getClusterSize();
    meaning.number = size ? uint64_t(*size - 1) * reduction.getClusterStride() : wholeWave;
    return elementwise(op, meaning.with(ExpectsFullWave | (reduction.getUniform() ? Uniform : 0U)));
  }
  if (auto shuffle = dyn_cast<gpu::ShuffleOp>(op)) {
    Meaning meaning = variant(Opcode::Shuffle, modeOf(shuffle));
    Slots results = elementwise(op, meaning);
    results.push_back(builder.emit(
        meaning.with(Validity), boolType,
        {scalar(shuffle.getValue()), scalar(shuffle.getOffset()), scalar(shuffle.getWidth())}));
    return results;
  }
  if (auto broadcast = dyn_cast<gpu::SubgroupBroadcastOp>(op))
    return elementwise(op, {broadcast.getLane() ? Opcode::ReadLane : Opcode::ReadFirstLane});
  return decodeId(op);
}

} // namespace lanecheck::reference
