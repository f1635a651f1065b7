// The `affine` dialect.

#include "oracles/reference/mlir/MlirDecoder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using llvm::dyn_cast;
using mlir::Operation;
namespace affine = mlir::affine;

namespace lanecheck::reference {

Slot MlirDecoder::decodeAffine(mlir::AffineExpr expression, llvm::ArrayRef<Slot> dimensions,
                               llvm::ArrayRef<Slot> symbols) {
  if (auto constant = dyn_cast<mlir::AffineConstantExpr>(expression))
    return builder.address(constant.getValue());
  if (auto dimension = dyn_cast<mlir::AffineDimExpr>(expression))
    return dimensions[dimension.getPosition()];
  if (auto symbol = dyn_cast<mlir::AffineSymbolExpr>(expression))
    return symbols[symbol.getPosition()];

  using Kind = mlir::AffineExprKind;
  auto binary = llvm::cast<mlir::AffineBinaryOpExpr>(expression);
  Slot a = decodeAffine(binary.getLHS(), dimensions, symbols);
  Slot b = decodeAffine(binary.getRHS(), dimensions, symbols);
  Kind kind = binary.getKind();
  if (kind == Kind::Add || kind == Kind::Mul)
    return builder.apply(combining(kind == Kind::Add ? Op::Add : Op::Mul, NoSignedWrap), {a, b});
  builder.assume(builder.compare(IntPredicate::SGt, b, builder.address(0)),
                 "an affine divisor that is not positive");
  Rounding rounding = kind == Kind::CeilDiv ? Rounding::Up : Rounding::Down;
  Slot quotient = builder.apply(variant(Opcode::RoundedDivide, rounding, Signed), {a, b});
  return kind == Kind::Mod ? builder.binary(Op::Sub, a, builder.binary(Op::Mul, quotient, b))
                           : quotient;
}

Slots MlirDecoder::applyMap(mlir::AffineMap map, mlir::ValueRange operands) {
  Slots inputs = valuesOf(operands), results;
  for (mlir::AffineExpr expression : map.getResults())
    results.push_back(
        decodeAffine(expression, inputs, llvm::ArrayRef(inputs).drop_front(map.getNumDims())));
  return results;
}

Slots MlirDecoder::decodeAffine(Operation *op) {
  auto least = [&](const Slots &values) { return builder.apply(combining(Op::SMin), values); };
  auto greatest = [&](const Slots &values) { return builder.apply(combining(Op::SMax), values); };
  if (auto application = dyn_cast<affine::AffineApplyOp>(op))
    return applyMap(application.getMap(), op->getOperands());
  if (auto minimum = dyn_cast<affine::AffineMinOp>(op))
    return {least(applyMap(minimum.getMap(), op->getOperands()))};
  if (auto maximum = dyn_cast<affine::AffineMaxOp>(op))
    return {greatest(applyMap(maximum.getMap(), op->getOperands()))};
  if (auto read = dyn_cast<affine::AffineLoadOp>(op))
    return load(addressOf(read.getMemRef(), applyMap(read.getMap(), read.getMapOperands())),
                read.getType());
  if (auto write = dyn_cast<affine::AffineStoreOp>(op)) {
    store(addressOf(write.getMemRef(), applyMap(write.getMap(), write.getMapOperands())),
          write.getValue());
    return {};
  }
  if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
    Slot first = greatest(applyMap(loop.getLowerBoundMap(), loop.getLowerBoundOperands()));
    Slot end = least(applyMap(loop.getUpperBoundMap(), loop.getUpperBoundOperands()));
    return decodeLoop(loop.getRegion(), loop.getInits(),
                      {first, end, builder.address(loop.getStepAsInt())});
  }
  notModelled(op);
}

} // namespace lanecheck::reference
