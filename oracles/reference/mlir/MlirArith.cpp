// The `arith`, `index`, `math` and `ub` dialects.

#include "oracles/reference/mlir/MlirDecoder.h"

#include "oracles/reference/triton/TritonSyntax.h"
#include "oracles/simt/Stop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexAttrs.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"

using llvm::dyn_cast;
using llvm::StringRef;
using mlir::Operation;
namespace arith = mlir::arith;

namespace lanecheck::reference {
namespace {

/// The ops that apply one meaning to all of their operands, element by element.
const llvm::StringMap<Meaning> &elementwiseOps() {
  static const llvm::StringMap<Meaning> table{
      {"arith.addi", combining(Op::Add)},
      {"arith.subi", combining(Op::Sub)},
      {"arith.muli", combining(Op::Mul)},
      {"arith.divui", combining(Op::UDiv)},
      {"arith.divsi", combining(Op::SDiv)},
      {"arith.remui", combining(Op::URem)},
      {"arith.remsi", combining(Op::SRem)},
      {"arith.ceildivui", variant(Opcode::RoundedDivide, Rounding::Up)},
      {"arith.ceildivsi", variant(Opcode::RoundedDivide, Rounding::Up, Signed)},
      {"arith.floordivsi", variant(Opcode::RoundedDivide, Rounding::Down, Signed)},
      {"arith.andi", combining(Op::And)},
      {"arith.ori", combining(Op::Or)},
      {"arith.xori", combining(Op::Xor)},
      {"arith.shli", combining(Op::Shl)},
      {"arith.shrui", combining(Op::LShr)},
      {"arith.shrsi", combining(Op::AShr)},
      {"arith.minui", combining(Op::UMin)},
      {"arith.maxui", combining(Op::UMax)},
      {"arith.minsi", combining(Op::SMin)},
      {"arith.maxsi", combining(Op::SMax)},
      {"arith.negf", {Opcode::FloatNegate}},
      {"arith.addf", combining(Op::FAdd)},
      {"arith.subf", {Opcode::FloatSubtract}},
      {"arith.mulf", combining(Op::FMul)},
      {"arith.divf", {Opcode::FloatDivide}},
      {"arith.minnumf", combining(Op::FMinNum, UnorderedZeros)},
      {"arith.maxnumf", combining(Op::FMaxNum, UnorderedZeros)},
      {"arith.minimumf", combining(Op::FMinimum)},
      {"arith.maximumf", combining(Op::FMaximum)},
      {"arith.trunci", {Opcode::Resize}},
      {"arith.extui", {Opcode::Resize}},
      {"arith.extsi", Meaning{Opcode::Resize}.with(Signed)},
      {"arith.index_castui", {Opcode::Resize}},
      {"arith.index_cast", Meaning{Opcode::Resize}.with(Signed)},
      {"arith.bitcast", {Opcode::Resize}},
      {"arith.extf", {Opcode::ConvertFloat}},
      {"arith.uitofp", {Opcode::IntToFloat}},
      {"arith.sitofp", Meaning{Opcode::IntToFloat}.with(Signed)},
      {"arith.fptoui", {Opcode::FloatToInt}},
      {"arith.fptosi", Meaning{Opcode::FloatToInt}.with(Signed)},
      {"arith.select", {Opcode::Select}},
      {"index.add", combining(Op::Add)},
      {"index.sub", combining(Op::Sub)},
      {"index.mul", combining(Op::Mul)},
      {"index.divu", combining(Op::UDiv)},
      {"index.divs", combining(Op::SDiv)},
      {"index.remu", combining(Op::URem)},
      {"index.rems", combining(Op::SRem)},
      {"index.ceildivu", variant(Opcode::RoundedDivide, Rounding::Up)},
      {"index.ceildivs", variant(Opcode::RoundedDivide, Rounding::Up, Signed)},
      {"index.floordivs", variant(Opcode::RoundedDivide, Rounding::Down, Signed)},
      {"index.and", combining(Op::And)},
      {"index.or", combining(Op::Or)},
      {"index.xor", combining(Op::Xor)},
      {"index.shl", combining(Op::Shl)},
      {"index.shru", combining(Op::LShr)},
      {"index.shrs", combining(Op::AShr)},
      {"index.minu", combining(Op::UMin)},
      {"index.maxu", combining(Op::UMax)},
      {"index.mins", combining(Op::SMin)},
      {"index.maxs", combining(Op::SMax)},
      {"index.castu", {Opcode::Resize}},
      {"index.casts", Meaning{Opcode::Resize}.with(Signed)},
      {"math.absi", {Opcode::Absolute}},
      {"math.ctpop", {Opcode::CountBits, Op::Popcount}},
      {"math.ctlz", {Opcode::CountBits, Op::LeadingZeros}},
      {"math.cttz", {Opcode::CountBits, Op::TrailingZeros}},
      {"math.absf", {Opcode::FloatAbsolute}},
      {"math.copysign", {Opcode::CopySign}},
      {"math.fma", {Opcode::FusedMultiplyAdd}},
      {"math.sqrt", {Opcode::SquareRoot}},
      {"math.rsqrt", variant(Opcode::MathCall, MathFunction::Rsqrt)},
      {"math.exp", variant(Opcode::MathCall, MathFunction::Exp)},
      {"math.exp2", variant(Opcode::MathCall, MathFunction::Exp2)},
      {"math.log", variant(Opcode::MathCall, MathFunction::Log)},
      {"math.log2", variant(Opcode::MathCall, MathFunction::Log2)},
      {"math.sin", variant(Opcode::MathCall, MathFunction::Sin)},
      {"math.cos", variant(Opcode::MathCall, MathFunction::Cos)},
      {"math.tanh", variant(Opcode::MathCall, MathFunction::Tanh)},
      {"math.floor", variant(Opcode::RoundToIntegral, Rounding::Down)},
      {"math.ceil", variant(Opcode::RoundToIntegral, Rounding::Up)},
      {"math.trunc", variant(Opcode::RoundToIntegral, Rounding::TowardZero)},
      {"math.roundeven", variant(Opcode::RoundToIntegral, Rounding::NearestEven)},
      {"math.isnan", variant(Opcode::IsInClass, llvm::fcNan)},
      {"math.isinf", variant(Opcode::IsInClass, llvm::fcInf)},
      {"math.isfinite", variant(Opcode::IsInClass, llvm::fcFinite)},
      {"math.isnormal", variant(Opcode::IsInClass, llvm::fcNormal)},
  };
  return table;
}

Meaning integerComparison(StringRef predicate) {
  return variant<IntPredicate>(Opcode::CompareInt, llvm::StringSwitch<IntPredicate>(predicate)
                                                       .Case("eq", IntPredicate::Eq)
                                                       .Case("ne", IntPredicate::Ne)
                                                       .Case("ugt", IntPredicate::UGt)
                                                       .Case("uge", IntPredicate::UGe)
                                                       .Case("ult", IntPredicate::ULt)
                                                       .Case("ule", IntPredicate::ULe)
                                                       .Case("sgt", IntPredicate::SGt)
                                                       .Case("sge", IntPredicate::SGe)
                                                       .Case("slt", IntPredicate::SLt)
                                                       .Case("sle", IntPredicate::SLe));
}

Meaning floatComparison(arith::CmpFPredicate predicate) {
  // MLIR lists `uno` after the other unordered predicates, and LLVM before them.
  auto number = static_cast<unsigned>(predicate);
  if (predicate == arith::CmpFPredicate::UNO)
    return variant(Opcode::CompareFloat, FloatPredicate::Uno);
  bool isUnordered =
      predicate >= arith::CmpFPredicate::UEQ && predicate <= arith::CmpFPredicate::UNE;
  return variant(Opcode::CompareFloat, number + isUnordered);
}

Rounding roundingOf(arith::TruncFOp truncation) {
  switch (truncation.getRoundingmode().value_or(arith::RoundingMode::to_nearest_even)) {
  case arith::RoundingMode::to_nearest_even:
    return Rounding::NearestEven;
  case arith::RoundingMode::downward:
    return Rounding::Down;
  case arith::RoundingMode::upward:
    return Rounding::Up;
  case arith::RoundingMode::toward_zero:
    return Rounding::TowardZero;
  default:
    undecided("rounding ties away from zero is not modelled");
  }
}

} // namespace

uint32_t flagsOf(Operation *op) {
  uint32_t flags = 0;
  auto setIf = [&](bool isSet, Flag flag) { flags |= isSet ? flag : 0U; };
  if (auto math = dyn_cast<arith::ArithFastMathInterface>(op);
      math && math.getFastMathFlagsAttr()) {
    using Fast = arith::FastMathFlags;
    Fast given = math.getFastMathFlagsAttr().getValue();
    setIf(bitEnumContainsAll(given, Fast::nnan), NoNaNs);
    setIf(bitEnumContainsAll(given, Fast::ninf), NoInfinities);
    setIf(bitEnumContainsAll(given, Fast::nsz), NoSignedZeros);
    setIf(bitEnumContainsAll(given, Fast::reassoc), Reassociate);
    setIf(bitEnumContainsAll(given, Fast::contract), Contract);
    setIf(bitEnumContainsAll(given, Fast::arcp), Reciprocal);
    setIf(bitEnumContainsAll(given, Fast::afn), Approximate);
  }
  if (auto wrapping = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op)) {
    setIf(wrapping.hasNoSignedWrap(), NoSignedWrap);
    setIf(wrapping.hasNoUnsignedWrap(), NoUnsignedWrap);
  }
  if (llvm::isa<arith::DivUIOp, arith::DivSIOp, arith::ShRUIOp, arith::ShRSIOp>(op))
    setIf(op->hasAttr("isExact"), Exact);
  return flags;
}

Meaning reductionNamed(StringRef kind, ScalarType type) {
  auto &table = elementwiseOps();
  auto found = table.find(("arith." + kind).str());
  if (found == table.end())
    found = table.find(("arith." + kind + (type.isFloat() ? "f" : "i")).str());
  if (found == table.end() || type.isFloat() != (found->second.step >= Op::FAdd))
    undecided("a reduction by " + kind + " has no meaning for " + type.name());
  return found->second;
}

Slots MlirDecoder::elementwise(Operation *op, Meaning meaning, unsigned result) {
  llvm::SmallVector<Slots, 3> operands;
  for (mlir::Value operand : op->getOperands())
    operands.push_back(valueOf(operand));
  ScalarType type = scalarTypeOf(op->getResult(result).getType());
  if (isInTritonFunction(op))
    meaning = withTritonLatitude(meaning, op, type);
  return builder.map(meaning.with(flagsOf(op)), type, operands);
}

Slots MlirDecoder::decodeConstant(Operation *op) {
  mlir::Attribute value = op->getAttr("value");
  ScalarType type = scalarTypeOf(op->getResult(0).getType());
  Slots elements;
  auto add = [&](const llvm::APInt &bits) {
    elements.push_back(builder.constant(type, toBits(bits)));
  };
  if (op->getName().getStringRef() == "ub.poison") {
    elements.assign(lengthOf(op->getResult(0).getType()), builder.poison(type));
  } else if (auto integer = dyn_cast<mlir::IntegerAttr>(value)) {
    add(integer.getValue());
  } else if (auto number = dyn_cast<mlir::FloatAttr>(value)) {
    add(number.getValue().bitcastToAPInt());
  } else if (auto integers = dyn_cast<mlir::DenseIntElementsAttr>(value)) {
    llvm::for_each(integers, add);
  } else if (auto numbers = dyn_cast<mlir::DenseFPElementsAttr>(value)) {
    for (const llvm::APFloat &element : numbers)
      add(element.bitcastToAPInt());
  } else {
    undecided("this kind of constant is not modelled");
  }
  return elements;
}

Slots MlirDecoder::decodeArith(Operation *op) {
  if (op->hasTrait<mlir::OpTrait::ConstantLike>())
    return decodeConstant(op);
  StringRef name = op->getName().getStringRef();
  if (auto found = elementwiseOps().find(name); found != elementwiseOps().end())
    return elementwise(op, found->second);

  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return elementwise(op, integerComparison(stringifyEnum(comparison.getPredicate())));
  if (name == "index.cmp")
    return elementwise(
        op, integerComparison(stringifyEnum(
                op->getAttrOfType<mlir::index::IndexCmpPredicateAttr>("pred").getValue())));
  if (auto comparison = dyn_cast<arith::CmpFOp>(op))
    return elementwise(op, floatComparison(comparison.getPredicate()));
  if (auto truncation = dyn_cast<arith::TruncFOp>(op))
    return elementwise(op, variant(Opcode::ConvertFloat, roundingOf(truncation)));

  if (llvm::isa<arith::AddUIExtendedOp>(op)) {
    Slots results = elementwise(op, combining(Op::Add));
    results.append(elementwise(op, {Opcode::Overflows, Op::Add}, /*result=*/1));
    return results;
  }
  if (llvm::isa<arith::MulUIExtendedOp, arith::MulSIExtendedOp>(op)) {
    Slots results = elementwise(op, combining(Op::Mul));
    bool isSigned = llvm::isa<arith::MulSIExtendedOp>(op);
    results.append(elementwise(op, Meaning{Opcode::MultiplyHigh}.with(isSigned ? Signed : 0U)));
    return results;
  }
  notModelled(op);
}

} // namespace lanecheck::reference
