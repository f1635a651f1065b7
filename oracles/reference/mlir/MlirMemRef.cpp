// The `memref` dialect. Memory is laid out as it is in the LLVM IR that a back end receives.

#include "oracles/reference/mlir/MlirDecoder.h"

#include "oracles/simt/Stop.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/ScopedPrinter.h"

using llvm::ArrayRef;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;
using mlir::MemRefType;
using mlir::Operation;
namespace memref = mlir::memref;

namespace lanecheck::reference {
namespace {

/// A vector of higher rank is an array of rows.
unsigned rowLengthOf(mlir::Type type) {
  auto vector = dyn_cast<mlir::VectorType>(type);
  return vector && vector.getRank() > 0 ? checkedLength(vector.getShape().back()) : 1;
}

uint64_t rowBytesOf(mlir::Type type) {
  return llvm::PowerOf2Ceil(llvm::divideCeil(rowLengthOf(type) * scalarTypeOf(type).width, 8));
}

struct Layout {
  llvm::SmallVector<int64_t> strides;
  int64_t offset = 0;
};

Layout staticLayoutOf(MemRefType type) {
  Layout layout;
  if (!type.hasStaticShape() || failed(type.getStridesAndOffset(layout.strides, layout.offset)) ||
      layout.offset < 0 || llvm::any_of(layout.strides, [](int64_t stride) { return stride < 0; }))
    undecided("the layout of " + llvm::to_string(type) + " is not modelled here");
  return layout;
}

/// Follows the uses of a private global through the whole module.
void findPersistence(memref::GlobalOp definition, Operation *function, Global &global) {
  definition->getParentOp()->walk([&](memref::GetGlobalOp address) {
    if (address.getName() != definition.getSymName())
      return;
    for (Operation *user : address->getUsers()) {
      using enum Global::Persistence;
      if (!isa<memref::LoadOp>(user))
        global.persistence =
            std::max(global.persistence, isa<memref::AtomicRMWOp>(user) ? AnyValue : SomeValues);
      global.isReadElsewhere |= !isa<memref::StoreOp>(user) && !function->isAncestor(user);
    }
  });
  global.isOutput = global.persistence != Global::Persistence::None;
  if (global.isOutput)
    global.definition = *global.initializer;
}

std::vector<uint8_t> initializerOf(memref::GlobalOp global, uint64_t size) {
  if (global.isUninitialized())
    return {};
  auto elements = dyn_cast<mlir::DenseElementsAttr>(*global.getInitialValue());
  if (!elements || !elements.getElementType().isIntOrIndexOrFloat() || size > limits::variableBytes)
    undecided("the initial value of " + global.getSymName() + " is not modelled");
  std::vector<uint8_t> bytes;
  auto add = [&](const llvm::APInt &element) {
    for (unsigned byte = 0; byte < elementBytesOf(global.getType()); ++byte)
      bytes.push_back(toBits(element) >> 8 * byte);
  };
  if (isa<mlir::FloatType>(elements.getElementType()))
    for (const llvm::APFloat &element : elements.getValues<llvm::APFloat>())
      add(element.bitcastToAPInt());
  else
    llvm::for_each(elements.getValues<llvm::APInt>(), add);
  return bytes;
}

Meaning meaningOf(memref::AtomicRMWOp atomic) {
  llvm::StringRef kind = atomicKindOf(atomic);
  if (kind == "assign")
    return updating(AtomicKind::Exchange);
  Meaning step = reductionNamed(llvm::StringSwitch<llvm::StringRef>(kind)
                                    .Case("maxs", "maxsi")
                                    .Case("maxu", "maxui")
                                    .Case("mins", "minsi")
                                    .Case("minu", "minui")
                                    .Default(kind),
                                scalarTypeOf(atomic.getType()));
  return updating(AtomicKind::Combine, step.step).with(step.flags);
}

} // namespace

llvm::StringRef atomicKindOf(Operation *op) {
  return stringifyEnum(cast<memref::AtomicRMWOp>(op).getKind());
}

uint64_t elementBytesOf(MemRefType type) {
  mlir::Type element = type.getElementType();
  return lengthOf(element) / rowLengthOf(element) * rowBytesOf(element);
}

uint64_t bytesOf(MemRefType type) {
  Layout layout = staticLayoutOf(type);
  uint64_t elements = layout.offset + 1;
  for (auto [size, stride] : llvm::zip(type.getShape(), layout.strides)) {
    if (size == 0)
      return 0;
    elements = llvm::SaturatingMultiplyAdd<uint64_t>(size - 1, stride, elements);
  }
  return llvm::SaturatingMultiply(elements, elementBytesOf(type));
}

std::vector<uint64_t> descriptorOf(MemRefType type) {
  Layout layout = staticLayoutOf(type);
  std::vector<uint64_t> numbers = {static_cast<uint64_t>(layout.offset)};
  llvm::append_range(numbers, type.getShape());
  llvm::append_range(numbers, layout.strides);
  return numbers;
}

uint64_t alignmentOf(MemRefType type) { return rowBytesOf(type.getElementType()); }

Slots MlirDecoder::describe(Slot address, MemRefType type) {
  Layout layout = staticLayoutOf(type);
  Slots descriptor{builder.offset(address, builder.address(layout.offset), elementBytesOf(type))};
  for (int64_t size : type.getShape())
    descriptor.push_back(builder.address(size));
  for (int64_t stride : layout.strides)
    descriptor.push_back(builder.address(stride));
  return descriptor;
}

Slots MlirDecoder::allocate(MemRefType type, Space space) {
  Global memory{llvm::to_string(type), space, bytesOf(type), std::nullopt, /*isOutput=*/false};
  return describe(builder.variable(Opcode::Allocate, std::move(memory)), type);
}

Slot MlirDecoder::indexOf(mlir::OpFoldResult index) {
  if (auto value = dyn_cast<mlir::Value>(index))
    return scalar(value);
  return builder.address(cast<mlir::IntegerAttr>(cast<mlir::Attribute>(index)).getInt());
}

Slot MlirDecoder::addressOf(mlir::Value memref, ArrayRef<Slot> indices, unsigned length) {
  Slots descriptor = valueOf(memref);
  uint64_t elementBytes = elementBytesOf(cast<MemRefType>(memref.getType()));
  Slot address = descriptor[0];
  for (auto [axis, index] : llvm::enumerate(indices)) {
    Slot size = descriptor[1 + axis];
    Slot stride = descriptor[1 + indices.size() + axis];
    Slot last =
        builder.offset(index, builder.address(axis + 1 == indices.size() ? length - 1 : 0), 1);
    builder.assume(builder.compare(IntPredicate::ULt, last, size), "an index out of bounds");
    std::optional<Bits> known = builder.constantOf(stride);
    address = known ? builder.offset(address, index, *known * elementBytes)
                    : builder.offset(address, builder.binary(Op::Mul, index, stride), elementBytes);
  }
  if (promisedAlignment)
    builder.promiseAlignment(address, std::exchange(promisedAlignment, 0));
  return address;
}

Slots MlirDecoder::load(Slot address, mlir::Type type) {
  Slots elements;
  for (unsigned row = 0; elements.size() < lengthOf(type); ++row)
    elements.append(builder.load(builder.offset(address, builder.address(row), rowBytesOf(type)),
                                 scalarTypeOf(type), rowLengthOf(type)));
  return elements;
}

void MlirDecoder::store(Slot address, mlir::Value value) {
  Slots elements = valueOf(value);
  unsigned length = rowLengthOf(value.getType());
  for (unsigned row = 0; row < elements.size() / length; ++row)
    builder.store(builder.offset(address, builder.address(row), rowBytesOf(value.getType())),
                  ArrayRef(elements).slice(row * length, length));
}

Slots MlirDecoder::decodeGlobal(Operation *op) {
  auto definition = mlir::SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
      op, cast<memref::GetGlobalOp>(op).getNameAttr());
  MemRefType type = definition.getType();
  if (!globals.contains(definition)) {
    Global global{definition.getSymName().str(), spaceNumbered(addressSpaceOf(type)),
                  bytesOf(type)};
    bool isInternal = !definition.isPublic() && !definition.isExternal();
    global.isOutput = !isInternal && !definition.getConstant();
    if (!isInternal)
      global.linkage =
          definition.isExternal() ? Global::Linkage::Imported : Global::Linkage::Exported;
    global.declaredAlignment =
        definition.getAlignment().value_or(definition.isExternal() ? alignmentOf(type) : 1);
    if (global.isOutput && !definition.isExternal() && global.space == Space::Global)
      global.definition = initializerOf(definition, global.size);
    bool startsAsDefined =
        !global.isOutput && !definition.isExternal() && global.space == Space::Global;
    if (startsAsDefined)
      global.initializer = initializerOf(definition, global.size);
    if (startsAsDefined && !definition.getConstant())
      findPersistence(definition, op->getParentOfType<mlir::FunctionOpInterface>(), global);
    globals[definition] = builder.variable(Opcode::GlobalAddress, std::move(global));
  }
  return describe(globals[definition], type);
}

void MlirDecoder::assumeSliceFits(Slot start, Slot size, Slot step, Slot sourceSize) {
  auto isInside = [&](Slot index) { return builder.compare(IntPredicate::ULt, index, sourceSize); };
  Slot steps = builder.binary(Op::Sub, size, builder.address(1));
  Slot distance = builder.apply(combining(Op::Mul, NoSignedWrap), {steps, step});
  Slot fits =
      builder.binary(Op::And, isInside(start), isInside(builder.binary(Op::Add, start, distance)));
  builder.assume(builder.select(builder.compare(IntPredicate::SGt, size, builder.address(0)), fits,
                                builder.compare(IntPredicate::Eq, size, builder.address(0))),
                 "a subview out of bounds");
}

Slots MlirDecoder::decodeSubview(Operation *op) {
  auto view = cast<memref::SubViewOp>(op);
  Slots source = valueOf(view.getSource()), descriptor{source[0]}, strides;
  ArrayRef<Slot> sourceStrides = ArrayRef(source).take_back(view.getSourceType().getRank());
  llvm::SmallBitVector dropped = view.getDroppedDims();
  for (auto [axis, start, size, step, stride] : llvm::enumerate(
           view.getMixedOffsets(), view.getMixedSizes(), view.getMixedStrides(), sourceStrides)) {
    assumeSliceFits(indexOf(start), indexOf(size), indexOf(step), source[1 + axis]);
    descriptor[0] = builder.offset(descriptor[0], builder.binary(Op::Mul, indexOf(start), stride),
                                   elementBytesOf(view.getType()));
    if (dropped[axis])
      continue;
    descriptor.push_back(indexOf(size));
    strides.push_back(builder.binary(Op::Mul, indexOf(step), stride));
  }
  descriptor.append(strides);
  return descriptor;
}

Slots MlirDecoder::decodeMemRef(Operation *op) {
  if (auto read = dyn_cast<memref::LoadOp>(op))
    return load(addressOf(read.getMemref(), valuesOf(read.getIndices())), read.getType());
  if (auto write = dyn_cast<memref::StoreOp>(op)) {
    store(addressOf(write.getMemref(), valuesOf(write.getIndices())), write.getValue());
    return {};
  }
  if (auto atomic = dyn_cast<memref::AtomicRMWOp>(op)) {
    Slot address = addressOf(atomic.getMemref(), valuesOf(atomic.getIndices()));
    // Its documentation promises no order, and is silent on the host.
    llvm::SaveAndRestore relaxed(builder.effect, Effect{{Scope::Device}, /*isAtomic=*/true});
    return {builder.emit(meaningOf(atomic), scalarTypeOf(atomic.getType()),
                         {address, scalar(atomic.getValue())})};
  }
  if (auto allocation = dyn_cast<memref::AllocaOp>(op)) {
    if (spaceNumbered(addressSpaceOf(allocation.getType())) == Space::Shared)
      undecided("memref.alloca in workgroup memory is not modelled");
    return allocate(allocation.getType(), Space::Private);
  }
  if (isa<memref::GetGlobalOp>(op))
    return decodeGlobal(op);
  if (isa<memref::SubViewOp>(op))
    return decodeSubview(op);
  if (isa<memref::CastOp, memref::MemorySpaceCastOp, memref::AssumeAlignmentOp>(op)) {
    Slots descriptor = valueOf(op->getOperand(0));
    if (auto assumption = dyn_cast<memref::AssumeAlignmentOp>(op))
      builder.promiseAlignment(descriptor[0], assumption.getAlignment());
    auto type = dyn_cast<MemRefType>(op->getResult(0).getType());
    if (isa<memref::MemorySpaceCastOp>(op) && type && addressSpaceOf(type))
      descriptor[0] = builder.castToSpace(descriptor[0], spaceNumbered(addressSpaceOf(type)));
    return descriptor;
  }
  if (isa<memref::CollapseShapeOp, memref::ExpandShapeOp>(op)) {
    auto type = cast<MemRefType>(op->getResult(0).getType());
    Slots descriptor = describe(scalar(op->getOperand(0)), type);
    // The source's address already has the offset.
    descriptor[0] = scalar(op->getOperand(0));
    return descriptor;
  }
  if (auto size = dyn_cast<memref::DimOp>(op)) {
    Slots descriptor = valueOf(size.getSource());
    return builder.extractAt(ArrayRef(descriptor).slice(1, descriptor.size() / 2),
                             scalar(size.getIndex()));
  }
  notModelled(op);
}

} // namespace lanecheck::reference
