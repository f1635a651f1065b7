// Triton's ops, by its documentation. A tensor is its elements in row-major order, whatever its
// layout, and one thread does the work of the whole program instance.

#include "oracles/reference/mlir/MlirDecoder.h"
#include "oracles/reference/triton/TritonSyntax.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SaveAndRestore.h"

using llvm::ArrayRef;
using llvm::dyn_cast;
using llvm::SmallVector;
using llvm::StringRef;
using mlir::Operation;

namespace lanecheck::reference {

/// No verifier has seen these ops.
static void require(bool holds, Operation *op) {
  if (!holds)
    undecided("this form of " + op->getName().getStringRef() + " is not modelled");
}

static ArrayRef<int64_t> shapeOf(mlir::Value value) {
  auto tensor = dyn_cast<mlir::RankedTensorType>(value.getType());
  return tensor ? tensor.getShape() : ArrayRef<int64_t>();
}

static StringRef keywordOf(Operation *op, unsigned index) {
  auto keywords = op->getAttrOfType<mlir::ArrayAttr>("keywords");
  require(keywords && index < keywords.size(), op);
  return llvm::cast<mlir::StringAttr>(keywords[index]);
}

/// The generic form of an op has its attributes as properties.
template <typename Attribute>
static Attribute attributeOf(Operation *op, StringRef name) {
  auto properties = llvm::dyn_cast_or_null<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
  Attribute found = properties ? properties.getAs<Attribute>(name) : Attribute();
  return found ? found : op->getAttrOfType<Attribute>(name);
}

static int64_t numberOf(Operation *op, StringRef name) {
  auto number = attributeOf<mlir::IntegerAttr>(op, name);
  require(static_cast<bool>(number), op);
  return number.getValue().getSExtValue();
}

template <typename T>
static T lookUp(const llvm::StringMap<T> &table, StringRef word, Operation *op) {
  auto found = table.find(word);
  if (found == table.end())
    undecided(op->getName().getStringRef() + " " + word + " is not modelled");
  return found->second;
}

/// Each element of a tensor of this shape, from the place in `source` that the strides give.
static Slots gathered(ArrayRef<Slot> source, ArrayRef<int64_t> shape, ArrayRef<int64_t> strides) {
  Slots elements;
  SmallVector<int64_t> own = mlir::computeStrides(shape);
  for (int64_t index = 0; index < mlir::computeProduct(shape); ++index)
    elements.push_back(source[mlir::linearize(mlir::delinearize(index, own), strides)]);
  return elements;
}

/// Whether `update` takes a value round a loop, and combines it with a reduction by the same op.
static bool carriesReduction(Operation *update, Operation *reduction) {
  auto isCarried = [](mlir::Value value) {
    auto argument = dyn_cast<mlir::BlockArgument>(value);
    return argument && argument.getOwner()->getParentOp()->getName().getStringRef() == "scf.for";
  };
  if (!reduction || reduction->getName().getStringRef() != "tt.reduce" ||
      reduction->getNumRegions() != 1 || !reduction->getRegion(0).hasOneBlock())
    return false;
  mlir::Block &combiner = reduction->getRegion(0).front();
  return combiner.getOperations().size() == 2 && combiner.front().getName() == update->getName() &&
         llvm::any_of(update->getOperands(), isCarried);
}

/// Triton keeps a running value in each thread, and reduces once after the loop.
static bool isRegroupedWithLoop(Operation *op) {
  Operation *parent = op->getParentOp();
  return llvm::any_of(
             op->getOperands(),
             [&](mlir::Value value) { return carriesReduction(op, value.getDefiningOp()); }) ||
         llvm::any_of(parent->getUsers(),
                      [&](Operation *user) { return carriesReduction(user, parent); });
}

Meaning withTritonLatitude(Meaning meaning, Operation *op, ScalarType type) {
  // Its documentation calls `/` and `sqrt` fast, beside the precise ones, and fuses by default.
  constexpr uint64_t twoUlps = 4;
  if (type.format == Format::F32 && meaning.opcode == Opcode::FloatDivide)
    meaning.number = twoUlps;
  if (type.format == Format::F32 &&
      (meaning.opcode == Opcode::SquareRoot || meaning.opcode == Opcode::MathCall))
    return meaning.with(Approximate);
  if (meaning.opcode == Opcode::Combine && (meaning.step == Op::FAdd || meaning.step == Op::FMul))
    return meaning.with(isRegroupedWithLoop(op) ? Contract | Reassociate : Contract);
  return meaning.with(meaning.opcode == Opcode::FloatSubtract ? Contract : 0U);
}

Slots MlirDecoder::decodeTritonShape(Operation *op) {
  StringRef name = op->getName().stripDialect();
  require(op->getNumOperands() == 1 + (name == "join") && op->getNumResults(), op);
  Slots source = valueOf(op->getOperand(0));
  ArrayRef<int64_t> from = shapeOf(op->getOperand(0)), to = shapeOf(op->getResult(0));
  SmallVector<int64_t> strides = mlir::computeStrides(from);

  if (name == "splat")
    return Slots(lengthOf(op->getResult(0).getType()), source.front());
  if (name == "broadcast") {
    require(from.size() == to.size() && !to.empty(), op);
    for (auto [stride, old, size] : llvm::zip_equal(strides, from, to)) {
      require(old == 1 || old == size, op);
      stride *= old != 1;
    }
    return gathered(source, to, strides);
  }
  if (name == "trans") {
    auto order = attributeOf<mlir::DenseI32ArrayAttr>(op, "order");
    SmallVector<int64_t> axes(order ? order.asArrayRef() : ArrayRef<int32_t>());
    require(!axes.empty() && axes.size() == from.size() && mlir::isPermutationVector(axes), op);
    return gathered(source, mlir::applyPermutation(from, axes),
                    mlir::applyPermutation(strides, axes));
  }
  Slots results;
  if (name == "join") {
    Slots second = valueOf(op->getOperand(1));
    for (auto [even, odd] : llvm::zip(source, second))
      results.append({even, odd});
    return results;
  }
  if (name == "split") {
    for (size_t parity : {0, 1})
      for (size_t index = parity; index < source.size(); index += 2)
        results.push_back(source[index]);
    return results;
  }
  // It may then put the elements anywhere.
  auto keywords = op->getAttrOfType<mlir::ArrayAttr>("keywords");
  auto reorders = attributeOf<mlir::BoolAttr>(op, "allow_reorder");
  if (name == "reshape" && (!keywords || !keywords.empty() || (reorders && reorders.getValue()) ||
                            op->hasAttrOfType<mlir::UnitAttr>("allow_reorder"))) {
    auto isWholeReduction = [](Operation *user) {
      return user->getName().getStringRef() == "tt.reduce" && user->getNumOperands() == 1;
    };
    require(to.size() == 1 && llvm::all_of(op->getUsers(), isWholeReduction), op);
  }
  return source;
}

Slots MlirDecoder::decodeTritonFold(Operation *op) {
  require(op->getNumOperands() && op->getNumRegions() == 1 && op->getRegion(0).hasOneBlock() &&
              op->getRegion(0).getNumArguments() == 2 * op->getNumOperands(),
          op);
  bool isScan = op->getName().stripDialect() == "scan";
  ArrayRef<int64_t> shape = shapeOf(op->getOperand(0));
  auto axis = static_cast<size_t>(numberOf(op, "axis"));
  require(axis < shape.size(), op);
  SmallVector<ScalarType> types;
  SmallVector<Slots> operands;
  for (auto [index, operand] : llvm::enumerate(op->getOperands())) {
    mlir::Block &body = op->getRegion(0).front();
    types.push_back(scalarTypeOf(operand.getType()));
    require(shapeOf(operand) == shape && !body.empty() &&
                scalarsOf(body.getArgument(index).getType()) == ArrayRef(types.back()) &&
                body.back().getOperandTypes() ==
                    mlir::TypeRange(body.getArguments().take_front(op->getNumOperands())),
            op);
    operands.push_back(valueOf(operand));
  }
  // `tl.reduce` asks for a combiner that commutes, and `tl.associative_scan` does not.
  Meaning step = combinerOf(op->getRegion(0), types, /*mayCommute=*/!isScan);
  unsigned line = builder.line = lineOf(op);
  bool isReverse = isScan && numberOf(op, "reverse");

  int64_t length = shape[axis], stride = mlir::computeStrides(shape)[axis];
  size_t perResult = operands[0].size() / (isScan ? 1 : length);
  Slots results(types.size() * perResult);
  for (size_t row = 0; row < operands[0].size() / length; ++row) {
    auto placeOf = [&](int64_t turn) {
      return (row / stride * length + (isReverse ? length - 1 - turn : turn)) * stride +
             row % stride;
    };
    std::vector<Slots> tuples(length);
    for (int64_t turn = 0; turn < length; ++turn)
      for (const Slots &operand : operands)
        tuples[turn].push_back(operand[placeOf(turn)]);
    builder.line = line;
    std::vector<Slots> folded =
        isScan ? builder.scan(step, tuples) : std::vector{builder.fold(step, tuples)};
    for (auto [turn, tuple] : llvm::enumerate(folded))
      for (auto [component, slot] : llvm::enumerate(tuple))
        results[component * perResult + (isScan ? placeOf(turn) : row)] = slot;
  }
  return results;
}

static Effect effectOfAtomic(Operation *op, unsigned firstKeyword) {
  static const llvm::StringMap<Order> orders{{"relaxed", {}},
                                             {"acquire", {.acquires = true}},
                                             {"release", {.releases = true}},
                                             {"acq_rel", {.acquires = true, .releases = true}}};
  static const llvm::StringMap<Scope> scopes{
      {"cta", Scope::Workgroup}, {"gpu", Scope::Device}, {"sys", Scope::System}};
  Effect effect{{lookUp(scopes, keywordOf(op, firstKeyword + 1), op),
                 lookUp(orders, keywordOf(op, firstKeyword), op)},
                /*isAtomic=*/true};
  effect.discardsResult = op->use_empty();
  return effect;
}

static Meaning meaningOfAtomic(Operation *op) {
  auto by = [](Op step) { return updating(AtomicKind::Combine, step); };
  static const llvm::StringMap<Meaning> updates{
      {"and", by(Op::And)},   {"or", by(Op::Or)},
      {"xor", by(Op::Xor)},   {"add", by(Op::Add)},
      {"max", by(Op::SMax)},  {"fadd", by(Op::FAdd).with(MayFlush)},
      {"min", by(Op::SMin)},  {"umax", by(Op::UMax)},
      {"umin", by(Op::UMin)}, {"exch", updating(AtomicKind::Exchange)}};
  return lookUp(updates, keywordOf(op, 0), op);
}

Slots MlirDecoder::decodeTritonAccess(Operation *op) {
  StringRef name = op->getName().stripDialect();
  bool isLoad = name == "load", isComparing = name == "atomic_cas";
  unsigned values = isLoad ? 0 : isComparing ? 2 : 1;
  require(op->getNumOperands() > values && pointeeOf(op->getOperand(0).getType()), op);
  ScalarType type = scalarTypeOf(pointeeOf(op->getOperand(0).getType()));
  SmallVector<Slots> operands;
  for (auto [index, operand] : llvm::enumerate(op->getOperands())) {
    ScalarType wanted = index == values + 1 ? boolType : type;
    require(shapeOf(operand) == shapeOf(op->getOperand(0)) && type.width % 8 == 0 &&
                (index == 0 || scalarTypeOf(operand.getType()) == wanted),
            op);
    operands.push_back(valueOf(operand));
  }
  Slots other;
  if (operands.size() > values + 2)
    other = operands.pop_back_val();
  bool isMasked = operands.size() > values + 1;

  Meaning meaning = variant(isLoad ? Opcode::Load : Opcode::Store, type.bytes());
  Effect effect;
  if (name.starts_with("atomic")) {
    meaning = isComparing ? updating(AtomicKind::CompareExchange) : meaningOfAtomic(op);
    effect = effectOfAtomic(op, !isComparing);
    // Which thread has which element is the layout's to say, and only its own accesses are ordered.
    if (operands[0].size() > 1 && std::exchange(effect.order, {}) != Order())
      builder.noteUnchecked("the order of the atomics on a tensor");
  }
  auto isVolatile = attributeOf<mlir::BoolAttr>(op, "isVolatile");
  require(!isVolatile || !isVolatile.getValue(), op);

  llvm::SaveAndRestore ofAccess(builder.effect, effect);
  Slots results = builder.map(meaning.with(isMasked ? Guarded : 0U), type, operands);
  if (name == "store") {
    Slots stores;
    for (size_t index = 0; index < operands[0].size(); ++index)
      stores.append({operands[0][index], operands[1][index],
                     isMasked ? operands[2][index] : builder.constant(boolType, 1)});
    builder.emit({Opcode::StoresAgree}, boolType, stores);
    return {};
  }
  if (isMasked)
    for (auto [index, result] : llvm::enumerate(results))
      result =
          builder.select(operands.back()[index], result,
                         other.empty() ? builder.emit({Opcode::Unspecified}, type) : other[index]);
  return results;
}

static Meaning meaningOfLibraryCall(Operation *op) {
  using enum MathFunction;
  auto call = [](MathFunction function) { return variant(Opcode::MathCall, function); };
  static const llvm::StringMap<Meaning> functions{
      {"exp", call(Exp)},     {"exp2", call(Exp2)}, {"log", call(Log)},   {"log2", call(Log2)},
      {"rsqrt", call(Rsqrt)}, {"sin", call(Sin)},   {"tanh", call(Tanh)}, {"cos", call(Cos)}};
  auto symbol = attributeOf<mlir::StringAttr>(op, "symbol");
  require(symbol && op->getNumOperands() == 1, op);
  StringRef name = symbol;
  if (!(name.consume_front("__nv_") && name.consume_back("f")) &&
      !(name.consume_front("__ocml_") && name.consume_back("_f32")))
    name = symbol;
  return lookUp(functions, name, op);
}

Slots MlirDecoder::decodeTritonOp(Operation *op) {
  StringRef name = op->getName().stripDialect();
  if (llvm::is_contained({"splat", "broadcast", "trans", "join", "split", "reshape", "expand_dims",
                          "convert_layout"},
                         name))
    return decodeTritonShape(op);
  if (name == "reduce" || name == "scan")
    return decodeTritonFold(op);
  if (llvm::is_contained({"load", "store", "atomic_rmw", "atomic_cas"}, name))
    return decodeTritonAccess(op);

  require(op->getNumResults() == 1, op);
  mlir::Type result = op->getResult(0).getType();
  ScalarType type = scalarTypeOf(result);
  auto map = [&](Meaning meaning, unsigned operands) {
    require(op->getNumOperands() == operands, op);
    SmallVector<Slots> all;
    for (mlir::Value operand : op->getOperands())
      all.push_back(valueOf(operand));
    return builder.map(meaning, type, all);
  };
  if (name == "make_range") {
    Slots elements;
    for (unsigned index = 0; index < lengthOf(result); ++index)
      elements.push_back(builder.constant(type, numberOf(op, "start") + index));
    return elements;
  }
  if (name == "get_program_id" || name == "get_num_programs") {
    static const llvm::StringMap<unsigned> axes{{"x", 0}, {"y", 1}, {"z", 2}};
    Id first = name == "get_program_id" ? Id::BlockX : Id::GridSizeX;
    return {builder.id(alongAxis(first, lookUp(axes, keywordOf(op, 0), op)), type)};
  }
  if (name == "addptr") {
    require(pointeeOf(result) && op->getNumOperands() == 2, op);
    Slots pointers = valueOf(op->getOperand(0)), offsets = valueOf(op->getOperand(1));
    require(pointers.size() == offsets.size(), op);
    for (auto [pointer, offset] : llvm::zip_equal(pointers, offsets))
      pointer = builder.offset(pointer, offset, scalarTypeOf(pointeeOf(result)).bytes());
    return pointers;
  }
  if (name == "bitcast") {
    require(op->getNumOperands() == 1 &&
                scalarTypeOf(op->getOperand(0).getType()).width == type.width,
            op);
    return map({Opcode::Resize}, 1);
  }
  if (name == "mulhiui")
    return map({Opcode::MultiplyHigh}, 2);
  if (name == "precise_divf")
    return map({Opcode::FloatDivide}, 2);
  if (name == "precise_sqrt")
    return map({Opcode::SquareRoot}, 1);
  if (name == "extern_elementwise")
    return map(meaningOfLibraryCall(op), 1);
  notModelled(op);
}

Slots MlirDecoder::decodeTriton(Operation *op) {
  Slots results = decodeTritonOp(op);
  SmallVector<ScalarType> types = scalarsOf(op->getResultTypes());
  require(llvm::equal(types, results,
                      [&](ScalarType type, Slot slot) { return builder.typeOf(slot) == type; }),
          op);
  return results;
}

} // namespace lanecheck::reference
