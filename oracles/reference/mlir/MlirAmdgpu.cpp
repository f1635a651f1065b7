// The `amdgpu` dialect, by its own documentation and not by its conversion.

#include "oracles/reference/mlir/MlirDecoder.h"

#include "mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;
using mlir::Operation;
namespace amdgpu = mlir::amdgpu;

namespace lanecheck::reference {
namespace {

/// As `Opcode::MoveDpp` takes it.
unsigned controlOf(amdgpu::DPPOp move) {
  using enum amdgpu::DPPPerm;
  auto numberIn = [](mlir::Attribute number) {
    return static_cast<unsigned>(cast<mlir::IntegerAttr>(number).getInt());
  };
  auto shiftedBy = [&](unsigned control) {
    auto amount = llvm::dyn_cast_or_null<mlir::IntegerAttr>(move.getPermArgumentAttr());
    if (!amount || amount.getValue().uge(16))
      undecided("amdgpu.dpp needs an amount of 1 to 15");
    return control + numberIn(amount);
  };
  switch (move.getKind()) {
  case quad_perm: {
    unsigned control = 0;
    for (auto [index, lane] : llvm::enumerate(cast<mlir::ArrayAttr>(move.getPermArgumentAttr())))
      control |= numberIn(lane) << 2 * index;
    return control;
  }
    // clang-format off
  case row_shl:         return shiftedBy(0x100);
  case row_shr:         return shiftedBy(0x110);
  case row_ror:         return shiftedBy(0x120);
  case wave_shl:        return 0x130;
  case wave_rol:        return 0x134;
  case wave_shr:        return 0x138;
  case wave_ror:        return 0x13c;
  case row_mirror:      return 0x140;
  case row_half_mirror: return 0x141;
  case row_bcast_15:    return 0x142;
  case row_bcast_31:    return 0x143;
    // clang-format on
  }
  llvm_unreachable("every kind is handled");
}

std::optional<Op> stepOfBufferAtomic(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<Op>>(op)
      .Case([](amdgpu::RawBufferAtomicFaddOp) { return Op::FAdd; })
      .Case([](amdgpu::RawBufferAtomicFmaxOp) { return Op::FMaxNum; })
      .Case([](amdgpu::RawBufferAtomicSmaxOp) { return Op::SMax; })
      .Case([](amdgpu::RawBufferAtomicUminOp) { return Op::UMin; })
      .Default([](Operation *) { return std::nullopt; });
}

} // namespace

/// Past the memref's end a load gives zero, and a store does nothing. What an access does that is
/// only partly inside depends on the chip, so it is undefined here.
Slots MlirDecoder::decodeBufferAccess(Operation *op) {
  bool isLoad = isa<amdgpu::RawBufferLoadOp>(op);
  mlir::Value value = isLoad ? op->getResult(0) : op->getOperand(0);
  mlir::Value buffer = op->getOperand(!isLoad);
  auto type = cast<mlir::MemRefType>(buffer.getType());
  mlir::ValueRange indices = op->getOperands().drop_front(isLoad ? 1 : 2);
  if (indices.size() != static_cast<size_t>(type.getRank()))
    undecided("an sgprOffset is not modelled");
  if (!type.getLayout().isIdentity() || !type.getElementType().isIntOrFloat())
    undecided("a raw buffer is modelled only for a plain memref of scalars");

  Slots descriptor = valueOf(buffer);
  auto offset = op->getAttrOfType<mlir::IntegerAttr>("indexOffset");
  Slot first = builder.address(offset ? offset.getInt() : 0), size = builder.address(1);
  for (auto [axis, index] : llvm::enumerate(indices)) {
    Slot wide = builder.resize(scalar(index), addressType, Signed);
    first = builder.binary(Op::Add, first,
                           builder.binary(Op::Mul, wide, descriptor[1 + indices.size() + axis]));
    size = builder.binary(Op::Mul, size, descriptor[1 + axis]);
  }
  Slot last = builder.binary(Op::Add, first, builder.address(lengthOf(value.getType()) - 1));
  Slot isInside = builder.compare(IntPredicate::ULt, first, size);
  auto checks = op->getAttrOfType<mlir::BoolAttr>("boundsCheck");
  Slot isDefined =
      builder.compare(IntPredicate::Eq, builder.compare(IntPredicate::ULt, last, size), isInside);
  if (checks && !checks.getValue())
    isDefined = builder.binary(Op::And, isDefined, isInside);
  builder.assume(isDefined, "a raw buffer access that is partly out of bounds, or not checked");

  ScalarType element = scalarTypeOf(value.getType());
  unsigned exit = builder.addBlock(scalarsOf(op->getResultTypes())), inside = builder.addBlock();
  builder.branch(
      isInside, {inside},
      {exit, Slots(isLoad ? lengthOf(value.getType()) : 0, builder.constant(element, 0))});
  builder.continueIn(inside);
  Slot address = builder.offset(descriptor[0], first, elementBytesOf(type));
  Slots results;
  if (std::optional<Op> step = stepOfBufferAtomic(op)) {
    // Its documentation promises no order and no scope.
    builder.effect = {{Scope::Workgroup}, /*isAtomic=*/true};
    for (auto [index, operand] : llvm::enumerate(valueOf(value)))
      builder.emit(updating(AtomicKind::Combine, *step).with(MayFlush | UnorderedZeros), element,
                   {builder.offset(address, builder.address(index), element.bytes()), operand});
    builder.effect = {};
  } else if (isLoad) {
    results = load(address, value.getType());
  } else {
    store(address, value);
  }
  builder.jump({exit, results});
  builder.continueIn(exit);
  return builder.parametersOf(exit);
}

Slots MlirDecoder::decodeAmdgpu(Operation *op) {
  if (isa<amdgpu::SchedBarrierOp>(op))
    return {};
  if (isa<amdgpu::LDSBarrierOp>(op)) {
    builder.barrier({.global = false});
    return {};
  }
  if (isa<amdgpu::RawBufferLoadOp, amdgpu::RawBufferStoreOp>(op) || stepOfBufferAtomic(op))
    return decodeBufferAccess(op);

  auto word = [&](uint64_t value) { return Slots{builder.constant(wordType, value)}; };
  if (auto move = dyn_cast<amdgpu::DPPOp>(op))
    return builder.map({Opcode::MoveDpp}, scalarTypeOf(move.getType()),
                       {valueOf(move.getOld()), valueOf(move.getSrc()), word(controlOf(move)),
                        word(move.getRowMask()), word(move.getBankMask()),
                        word(move.getBoundCtrl())});
  if (auto swizzle = dyn_cast<amdgpu::SwizzleBitModeOp>(op)) {
    if ((swizzle.getAndMask() | swizzle.getOrMask() | swizzle.getXorMask()) > 31)
      undecided("a mask of amdgpu.swizzle_bitmode has more than five bits");
    return builder.map(
        {Opcode::Swizzle}, scalarTypeOf(swizzle.getType()),
        {valueOf(swizzle.getSrc()),
         word(swizzle.getAndMask() | swizzle.getOrMask() << 5 | swizzle.getXorMask() << 10)});
  }
  if (auto swap = dyn_cast<amdgpu::PermlaneSwapOp>(op)) {
    // The odd rows take from the even ones, and the even rows from the odd ones.
    Slots value = valueOf(swap.getSrc());
    ScalarType type = scalarTypeOf(swap.getType());
    Slots odd = builder.map(variant(Opcode::SwapGroups, swap.getRowLength()), type, {value, value});
    return builder.map(variant(Opcode::SwapGroups, swap.getRowLength() + 1), type, {odd, value});
  }
  notModelled(op);
}

} // namespace lanecheck::reference
