// The `vector` dialect.

#include "oracles/reference/mlir/MlirDecoder.h"

#include "oracles/simt/Stop.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using llvm::ArrayRef;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;
using mlir::Operation;
using mlir::VectorType;
namespace vector = mlir::vector;

namespace lanecheck::reference {
namespace {

using Position = llvm::SmallVector<int64_t>;

ArrayRef<int64_t> shapeOf(mlir::Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getShape() : ArrayRef<int64_t>();
}

/// In row-major order.
llvm::SmallVector<Position> positionsIn(ArrayRef<int64_t> shape) {
  llvm::SmallVector<Position> positions;
  Position strides = mlir::computeStrides(shape);
  for (int64_t index = 0, count = mlir::computeProduct(shape); index < count; ++index)
    positions.push_back(mlir::delinearize(index, strides));
  return positions;
}

int64_t indexAt(ArrayRef<int64_t> position, ArrayRef<int64_t> shape) {
  int64_t index = 0;
  for (auto [coordinate, size] : llvm::zip_equal(position, shape))
    index = index * size + coordinate;
  return index;
}

/// A vector of `shape`, whose element at each position comes from where `sourceOf` says.
Slots gather(ArrayRef<int64_t> shape, const Slots &source, ArrayRef<int64_t> sourceShape,
             llvm::function_ref<Position(Position)> sourceOf) {
  Slots elements;
  for (Position &position : positionsIn(shape))
    elements.push_back(source[indexAt(sourceOf(std::move(position)), sourceShape)]);
  return elements;
}

Position shifted(Position position, mlir::ArrayAttr offsets) {
  for (auto [coordinate, offset] : llvm::zip(position, offsets.getAsRange<mlir::IntegerAttr>()))
    coordinate += offset.getInt();
  return position;
}

} // namespace

Slot MlirDecoder::reduce(Meaning meaning, Slots start, ArrayRef<Slot> elements,
                         ArrayRef<Slot> mask) {
  ScalarType type = builder.typeOf(elements[0]);
  for (auto [index, element] : llvm::enumerate(elements))
    start.push_back(mask.empty()
                        ? element
                        : builder.select(mask[index], element, builder.identity(meaning, type)));
  return builder.apply(meaning, start);
}

Slot MlirDecoder::startOfSum(ScalarType type) {
  builder.note("vector.reduction <add> does not say whether a sum with no accumulator starts "
               "from +0 or -0: both are allowed");
  return builder.apply({Opcode::OneOf},
                       {builder.constant(type, 0), builder.identity(combining(Op::FAdd), type)});
}

Slots MlirDecoder::decodeReduction(Operation *op, ArrayRef<Slot> mask) {
  Slots elements = valueOf(op->getOperand(0));
  ScalarType type = builder.typeOf(elements[0]);

  if (auto reduction = dyn_cast<vector::ReductionOp>(op)) {
    Meaning meaning = reductionNamed(stringifyEnum(reduction.getKind()), type).with(flagsOf(op));
    if (reduction.getAcc())
      return {reduce(meaning, valueOf(reduction.getAcc()), elements, mask)};
    Slots start;
    if (meaning.step == Op::FAdd)
      start.push_back(startOfSum(type));
    Slot result = reduce(meaning, start, elements, mask);
    if (mask.empty())
      return {result};
    builder.note("vector.reduction does not say what an all-false mask gives with no accumulator: "
                 "any result is allowed");
    return {
        builder.apply({Opcode::PoisonUnless}, {result, builder.apply(combining(Op::Or), mask)})};
  }

  auto reduction = cast<vector::MultiDimReductionOp>(op);
  Meaning meaning = reductionNamed(stringifyEnum(reduction.getKind()), type).with(Unordered);
  Slots results = valueOf(reduction.getAcc());
  std::vector<Slots> groups(results.size()), groupMasks(results.size());
  ArrayRef<int64_t> shape = shapeOf(reduction.getSource());
  llvm::SmallVector<bool> isReduced = reduction.getReductionMask();
  for (auto [index, position] : llvm::enumerate(positionsIn(shape))) {
    size_t group = 0;
    for (auto [coordinate, size, reduced] : llvm::zip(position, shape, isReduced))
      if (!reduced)
        group = group * size + coordinate;
    groups[group].push_back(elements[index]);
    if (!mask.empty())
      groupMasks[group].push_back(mask[index]);
  }
  for (auto [result, group, groupMask] : llvm::zip(results, groups, groupMasks))
    result = reduce(meaning, {result}, group, groupMask);
  return results;
}

/// Only an exclusive scan uses the initial value. The second result is the last of each row.
Slots MlirDecoder::decodeScan(Operation *op) {
  auto scan = cast<vector::ScanOp>(op);
  Slots elements = valueOf(scan.getSource()), lasts = valueOf(scan.getInitialValue());
  Meaning step = reductionNamed(stringifyEnum(scan.getKind()), builder.typeOf(elements[0]));
  ArrayRef<int64_t> shape = shapeOf(scan.getSource());
  size_t length = shape[scan.getReductionDim()];
  size_t stride = mlir::computeStrides(shape)[scan.getReductionDim()];
  for (auto [row, last] : llvm::enumerate(lasts)) {
    size_t first = row / stride * stride * length + row % stride;
    std::vector<Slots> inRow;
    if (!scan.getInclusive())
      inRow.push_back({last});
    for (size_t index = first; inRow.size() < length; index += stride)
      inRow.push_back({elements[index]});
    for (auto [position, result] : llvm::enumerate(builder.scan(step, inRow)))
      last = elements[first + position * stride] = result[0];
  }
  elements.append(lasts);
  return elements;
}

Slots MlirDecoder::decodeContraction(Operation *op, ArrayRef<Slot> mask) {
  auto contraction = cast<vector::ContractionOp>(op);
  Slots left = valueOf(contraction.getLhs()), right = valueOf(contraction.getRhs());
  Slots results = valueOf(contraction.getAcc());
  ScalarType type = builder.typeOf(results[0]);
  if (contraction.getKind() != vector::CombiningKind::ADD || builder.typeOf(left[0]) != type ||
      builder.typeOf(right[0]) != type)
    undecided("vector.contract is modelled only as a sum of products in one type");

  Position bounds;
  contraction.getIterationBounds(bounds);
  checkedLength(mlir::computeProduct(bounds));
  llvm::SmallVector<mlir::AffineMap> maps = contraction.getIndexingMapsArray();
  Meaning product = type.isFloat() ? combining(Op::FMul, Contract) : combining(Op::Mul);
  std::vector<Slots> products(results.size()), productMasks(results.size());
  for (const Position &position : positionsIn(bounds)) {
    auto indexIn = [&](unsigned operand) {
      return indexAt(mlir::applyPermutationMap<int64_t>(maps[operand], position),
                     shapeOf(op->getOperand(operand)));
    };
    products[indexIn(2)].push_back(builder.apply(product, {left[indexIn(0)], right[indexIn(1)]}));
    if (!mask.empty())
      productMasks[indexIn(2)].push_back(mask[indexAt(position, bounds)]);
  }

  Meaning sum = type.isFloat() ? combining(Op::FAdd, Unordered | Contract) : combining(Op::Add);
  for (auto [result, summands, summandMask] : llvm::zip(results, products, productMasks)) {
    Slots start{result};
    // Upstream sums the products by themselves, and adds the accumulator last.
    if (type.isFloat())
      start.push_back(startOfSum(type));
    result = reduce(sum, start, summands, summandMask);
  }
  return results;
}

Slots MlirDecoder::maskBelow(VectorType type, ArrayRef<Slot> bounds) {
  Slots mask;
  for (Position &position : positionsIn(type.getShape())) {
    // A vector of rank 0 has one bound too.
    position.resize(bounds.size());
    Slots conditions;
    for (auto [coordinate, bound] : llvm::zip(position, bounds))
      conditions.push_back(builder.compare(
          IntPredicate::SLt, builder.constant(builder.typeOf(bound), coordinate), bound));
    mask.push_back(builder.apply(combining(Op::And), conditions));
  }
  return mask;
}

Slots MlirDecoder::extract(ArrayRef<Slot> elements, ArrayRef<int64_t> shape,
                           ArrayRef<mlir::OpFoldResult> position) {
  Slots part(elements);
  for (auto [index, size] : llvm::zip(position, shape))
    part = builder.extractAt(part, indexOf(index), part.size() / size);
  return part;
}

Slots MlirDecoder::insert(ArrayRef<Slot> elements, ArrayRef<int64_t> shape,
                          ArrayRef<mlir::OpFoldResult> position, const Slots &inserted) {
  if (position.empty())
    return inserted;
  Slots row = extract(elements, shape, position.front());
  return builder.insertAt(elements, indexOf(position.front()),
                          insert(row, shape.drop_front(), position.drop_front(), inserted));
}

Slots MlirDecoder::decodeVectorMovement(Operation *op) {
  if (op->getNumOperands() == 0 || op->getNumResults() == 0)
    notModelled(op);
  Slots source = valueOf(op->getOperand(0));
  ArrayRef<int64_t> sourceShape = shapeOf(op->getOperand(0)), shape = shapeOf(op->getResult(0));

  if (isa<vector::ShapeCastOp, vector::FromElementsOp, vector::ToElementsOp>(op))
    return valuesOf(op->getOperands());
  if (isa<vector::BitCastOp>(op))
    return builder.bitcast(source, scalarTypeOf(op->getResult(0).getType()));
  if (auto extraction = dyn_cast<vector::ExtractOp>(op))
    return extract(source, sourceShape, extraction.getMixedPosition());
  if (auto insertion = dyn_cast<vector::InsertOp>(op))
    return insert(valueOf(insertion.getDest()), shape, insertion.getMixedPosition(), source);
  if (isa<vector::BroadcastOp>(op))
    return gather(shape, source, sourceShape, [&](const Position &position) {
      Position trailing(ArrayRef(position).take_back(sourceShape.size()));
      for (auto [coordinate, size] : llvm::zip(trailing, sourceShape))
        coordinate %= size;
      return trailing;
    });
  if (auto transposition = dyn_cast<vector::TransposeOp>(op))
    return gather(shape, source, sourceShape, [&](const Position &position) {
      return mlir::applyPermutation(position,
                                    mlir::invertPermutationVector(transposition.getPermutation()));
    });
  if (auto slice = dyn_cast<vector::ExtractStridedSliceOp>(op))
    return gather(shape, source, sourceShape, [&](Position position) {
      return shifted(std::move(position), slice.getOffsets());
    });
  if (auto slice = dyn_cast<vector::InsertStridedSliceOp>(op)) {
    Slots elements = valueOf(slice.getDest());
    for (auto [element, position] : llvm::zip(source, positionsIn(sourceShape))) {
      position.insert(position.begin(), shape.size() - sourceShape.size(), 0);
      elements[indexAt(shifted(position, slice.getOffsets()), shape)] = element;
    }
    return elements;
  }
  if (auto shuffle = dyn_cast<vector::ShuffleOp>(op)) {
    Slots both = valuesOf(op->getOperands()), elements;
    for (int64_t row : shuffle.getMask())
      elements.append(builder.extractAt(both, builder.address(row),
                                        lengthOf(shuffle.getType()) / shuffle.getMask().size()));
    return elements;
  }
  if (auto interleaving = dyn_cast<vector::InterleaveOp>(op)) {
    Slots elements;
    for (auto [even, odd] : llvm::zip(source, valueOf(interleaving.getRhs())))
      elements.append({even, odd});
    return elements;
  }
  if (isa<vector::DeinterleaveOp>(op)) {
    Slots elements;
    for (unsigned first : {0, 1})
      for (unsigned index = first; index < source.size(); index += 2)
        elements.push_back(source[index]);
    return elements;
  }
  notModelled(op);
}

Slots MlirDecoder::maskOfAccess(Operation *op, mlir::Value memref, ArrayRef<Slot> indices) {
  if (auto read = dyn_cast<vector::MaskedLoadOp>(op))
    return valueOf(read.getMask());
  if (auto write = dyn_cast<vector::MaskedStoreOp>(op))
    return valueOf(write.getMask());
  auto transfer = dyn_cast<mlir::VectorTransferOpInterface>(op);
  if (!transfer)
    return {};
  Slots mask = transfer.getMask() ? valueOf(transfer.getMask()) : Slots();
  if (!transfer.hasOutOfBoundsDim())
    return mask;
  Slot start = indices.back();
  builder.assume(builder.compare(IntPredicate::SGe, start, builder.address(0)),
                 "an index out of bounds");
  Slot size = valueOf(memref)[indices.size()];
  // The lowering is a `create_mask`, whose bound must fit in 32 bits.
  Slot left = builder.resize(builder.binary(Op::Sub, size, start), wordType, Signed | NoSignedWrap);
  Slots inBounds = maskBelow(transfer.getVectorType(), left);
  return mask.empty() ? inBounds : builder.map(combining(Op::And), boolType, {mask, inBounds});
}

/// Loads, stores and transfers of neighbouring elements.
Slots MlirDecoder::decodeVectorAccess(Operation *op) {
  bool isLoad = op->getNumResults() == 1;
  bool startsWithValue = isa<vector::StoreOp, vector::TransferWriteOp>(op);
  mlir::Value memref = op->getOperand(startsWithValue ? 1 : 0);
  auto memory = cast<mlir::MemRefType>(memref.getType());
  mlir::Value value = isLoad            ? op->getResult(0)
                      : startsWithValue ? op->getOperand(0)
                                        : op->getOperands().back();
  auto type = cast<VectorType>(value.getType());

  bool isWholeElement = memory.getElementType() == type;
  unsigned width = scalarTypeOf(type).width;
  bool isPlain = isWholeElement || (type.getRank() <= 1 && memory.isLastDimUnitStride() &&
                                    memory.getElementType() == type.getElementType() &&
                                    width >= 8 && llvm::isPowerOf2_32(width));
  if (auto transfer = dyn_cast<mlir::VectorTransferOpInterface>(op))
    isPlain &= transfer.getPermutationMap().isMinorIdentity();
  Slots indices = valuesOf(op->getOperands().slice(startsWithValue ? 2 : 1, memory.getRank()));
  Slots mask = isPlain ? maskOfAccess(op, memref, indices) : Slots();
  if (!isPlain || (!mask.empty() && (isWholeElement || indices.empty())))
    undecided("this form of " + op->getName().getStringRef() + " is not modelled");

  if (mask.empty()) {
    Slot address = addressOf(memref, indices, isWholeElement ? 1 : lengthOf(type));
    if (isLoad)
      return load(address, type);
    store(address, value);
    return {};
  }

  // What a store writes, or what a load gives where the mask is off.
  Slots elements =
      valueOf(isLoad ? op->getOperand(isa<vector::MaskedLoadOp>(op) ? op->getNumOperands() - 1
                                                                    : 1 + indices.size())
                     : value);
  elements.resize(mask.size(), elements[0]);
  Slot start = indices.back();
  for (auto [offset, isOn, element] : llvm::enumerate(mask, elements)) {
    unsigned access = builder.addBlock(), next = builder.addBlock(builder.typeOf(element));
    builder.branch(isOn, {access}, {next, {element}});
    builder.continueIn(access);
    indices.back() = builder.offset(start, builder.address(offset), /*scale=*/1);
    Slot address = addressOf(memref, indices);
    if (isLoad)
      element = load(address, type.getElementType())[0];
    else
      builder.store(address, element);
    builder.jump({next, {element}});
    builder.continueIn(next);
    element = builder.parametersOf(next)[0];
  }
  return isLoad ? elements : Slots();
}

Slots MlirDecoder::decodeVector(Operation *op) {
  if (isa<vector::ReductionOp, vector::MultiDimReductionOp>(op))
    return decodeReduction(op, /*mask=*/{});
  if (isa<vector::ContractionOp>(op))
    return decodeContraction(op, /*mask=*/{});
  if (isa<vector::ScanOp>(op))
    return decodeScan(op);
  if (auto masking = dyn_cast<vector::MaskOp>(op)) {
    Operation *masked = masking.getMaskableOp();
    if (llvm::isa_and_present<vector::ContractionOp>(masked))
      return decodeContraction(masked, valueOf(masking.getMask()));
    if (!llvm::isa_and_present<vector::ReductionOp, vector::MultiDimReductionOp>(masked))
      undecided("vector.mask is modelled only round a reduction");
    return decodeReduction(masked, valueOf(masking.getMask()));
  }
  if (auto mask = dyn_cast<vector::CreateMaskOp>(op)) {
    // The conversion to LLVM states that it takes these indices to fit in 32 bits.
    Slots bounds = builder.map(Meaning{Opcode::Resize}.with(Signed | NoSignedWrap), wordType,
                               valuesOf(op->getOperands()));
    return maskBelow(mask.getVectorType(), bounds);
  }
  if (auto mask = dyn_cast<vector::ConstantMaskOp>(op)) {
    Slots bounds;
    for (int64_t bound : mask.getMaskDimSizes())
      bounds.push_back(builder.address(bound));
    return maskBelow(mask.getVectorType(), bounds);
  }
  if (auto steps = dyn_cast<vector::StepOp>(op)) {
    Slots elements;
    while (elements.size() < lengthOf(steps.getType()))
      elements.push_back(builder.address(elements.size()));
    return elements;
  }
  if (isa<vector::FMAOp>(op)) {
    builder.note(
        "vector.fma is documented as fused, and lowered to llvm.fmuladd: both are allowed");
    return elementwise(op, {Opcode::MultiplyAdd});
  }
  if (isa<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp, vector::MaskedStoreOp,
          vector::TransferReadOp, vector::TransferWriteOp>(op))
    return decodeVectorAccess(op);
  return decodeVectorMovement(op);
}

} // namespace lanecheck::reference
