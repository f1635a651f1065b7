// The reductions that are one op of MLIR.

#include "generators/Context.h"
#include "generators/Ops.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using llvm::formatv;
using llvm::SmallVector;
using llvm::StringRef;

namespace lanecheck::gen {

Value writeAllReduce(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  Value value = context.operand();
  std::string operand = value.name + (reduction.isUniform ? " uniform" : "");
  std::string type = writer.spell(value.type);
  std::string ending = formatv("} : ({0}) -> {0}", type);
  if (!reduction.hasRegion)
    return writer.define(
        "r", value.type,
        formatv("gpu.all_reduce {0} {1} {{{2}", mlirNameOf(reduction.kind), operand, ending));

  Value result = writer.define("r", value.type, "gpu.all_reduce " + operand + " {");
  Value left{writer.freshName("left"), value.type}, right{writer.freshName("right"), value.type};
  writer.line(formatv("^bb({0}: {2}, {1}: {2}):", left.name, right.name, type));
  writer.indented([&] {
    Value step = reduction.combiner == Combiner::Arg ? packedArgStep(context, left, right)
                                                     : context.step(left, right);
    writer.line("gpu.yield " + step.name + " : " + type);
    return Value();
  });
  writer.line(ending);
  return result;
}

Value writeSubgroupReduce(Context &context) {
  const Reduction &reduction = context.reduction;
  Value value = context.operand();
  std::string attributes = reduction.isUniform ? " uniform" : "";
  if (reduction.clusterStride > 1)
    attributes += formatv(" cluster(size = {0}, stride = {1})", reduction.clusterSize,
                          reduction.clusterStride);
  else if (reduction.clusterSize)
    attributes += formatv(" cluster(size = {0})", reduction.clusterSize);
  return context.writer.define("r", value.type,
                               formatv("gpu.subgroup_reduce {0} {1}{2} : ({3}) -> {3}",
                                       mlirNameOf(reduction.kind), value.name, attributes,
                                       context.writer.spell(value.type)));
}

static std::string vectorType(llvm::ArrayRef<unsigned> shape, ScalarType element) {
  std::string sizes;
  for (unsigned size : shape)
    sizes += llvm::utostr(size) + "x";
  return shape.empty() ? element.name() : "vector<" + sizes + element.name() + ">";
}

/// The context works on flat vectors. The result keeps the flat type, though its name has `to`.
static Value shapeCast(Writer &writer, const Value &value, StringRef from, StringRef to) {
  if (from == to)
    return value;
  return writer.define("t", value.type,
                       formatv("vector.shape_cast {0} : {1} to {2}", value.name, from, to));
}

static Value maskOf(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  Type flat{i1, reduction.length()};
  std::string type = vectorType(reduction.shape, i1);
  if (reduction.mask != Mask::Prefix) {
    Value mask = reduction.mask == Mask::Loaded ? context.input("mask", flat)
                                                : context.someMask(flat.length);
    return shapeCast(writer, mask, writer.spell(flat), type);
  }
  // A bound past the end of its dimension is allowed, and means all of it.
  Value bound = writer.combine(Kind::Add, writer.threadId(), writer.index(1));
  std::vector<std::string> bounds(reduction.shape.size(), bound.name);
  return writer.define("mask", flat,
                       formatv("vector.create_mask {0} : {1}", llvm::join(bounds, ", "), type));
}

static Value defineMasked(Context &context, Type type, StringRef resultType,
                          const std::string &op) {
  if (context.reduction.mask == Mask::None)
    return context.writer.define("r", type, op);
  Value mask = maskOf(context);
  return context.writer.define("r", type,
                               formatv("vector.mask {0} {{ {1} } : {2} -> {3}", mask.name, op,
                                       vectorType(context.reduction.shape, i1), resultType));
}

Value writeVectorReduction(Context &context) {
  const Reduction &reduction = context.reduction;
  Value value = context.operand();
  std::string operands = value.name;
  if (Value start = context.start({reduction.type}))
    operands += ", " + start.name;
  operands += mlirFlags(reduction.fastMath);
  return defineMasked(context, {reduction.type}, reduction.type.name(),
                      formatv("vector.reduction <{0}>, {1} : {2} into {3}",
                              mlirNameOf(reduction.kind), operands,
                              context.writer.spell(value.type), reduction.type.name()));
}

Value writeMultiReduction(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  SmallVector<unsigned, 3> keptSizes;
  std::vector<std::string> dimensions;
  for (auto [dimension, size] : llvm::enumerate(reduction.shape)) {
    if (reduction.reducedDims >> dimension & 1)
      dimensions.push_back(llvm::utostr(dimension));
    else
      keptSizes.push_back(size);
  }
  Type flatResult{reduction.type, *resultLength(reduction)};
  std::string from = vectorType(reduction.shape, reduction.type);
  std::string to = vectorType(keptSizes, reduction.type);

  Value value = context.operand();
  value = shapeCast(writer, value, writer.spell(value.type), from);
  Value start = shapeCast(writer, context.start(flatResult), writer.spell(flatResult), to);
  Value result = defineMasked(context, flatResult, to,
                              formatv("vector.multi_reduction <{0}>, {1}, {2} [{3}] : {4} to {5}",
                                      mlirNameOf(reduction.kind), value.name, start.name,
                                      llvm::join(dimensions, ", "), from, to));
  return shapeCast(writer, result, to, writer.spell(flatResult));
}

namespace {

/// An operand or the result of a contraction, as the dimensions of the iteration that it has.
struct Indexed {
  SmallVector<unsigned, 3> dimensions, sizes;

  unsigned length() const { return llvm::product_of(sizes); }
};

} // namespace

/// `affine_map<(d0, d1) -> (d1)>`.
static std::string indexingMap(unsigned rank, const Indexed &operand) {
  auto names = [](auto &&dimensions) {
    return llvm::join(
        llvm::map_range(dimensions, [](unsigned at) { return "d" + llvm::utostr(at); }), ", ");
  };
  return formatv("affine_map<({0}) -> ({1})>", names(llvm::seq(rank)), names(operand.dimensions));
}

/// The shape is that of the iteration. A dimension that is kept belongs to either factor or to
/// both.
Value writeContraction(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  unsigned rank = reduction.shape.size();
  Indexed left, right, result;
  std::vector<std::string> iterators;
  for (unsigned dimension = 0; dimension < rank; ++dimension) {
    auto addTo = [&](Indexed &operand, unsigned which) {
      unsigned later =
          context.detail(Detail::Width, operand.sizes.size() + 1, 3 * dimension + which);
      operand.dimensions.insert(operand.dimensions.end() - later, dimension);
      operand.sizes.insert(operand.sizes.end() - later, reduction.shape[dimension]);
    };
    bool isReduced = reduction.reducedDims >> dimension & 1;
    unsigned owner = context.detail(Detail::Copies, 3, 1 + dimension);
    if (isReduced || owner != 1)
      addTo(left, 0);
    if (isReduced || owner != 0)
      addTo(right, 1);
    if (!isReduced)
      addTo(result, 2);
    iterators.emplace_back(isReduced ? R"("reduction")" : R"("parallel")");
  }

  auto typeOf = [&](const Indexed &operand) { return vectorType(operand.sizes, reduction.type); };
  auto shaped = [&](const Value &flat, const Indexed &operand) {
    return shapeCast(writer, flat, writer.spell(flat.type), typeOf(operand)).name;
  };
  Value elements = context.operand();
  if (left.length() < elements.type.length)
    elements = writer.shuffle(elements, {}, llvm::to_vector(llvm::seq<int>(left.length())));
  Type flatResult{reduction.type, *resultLength(reduction)};
  std::string operands = shaped(elements, left);
  operands += ", " + shaped(context.input("weights", {reduction.type, right.length()}), right);
  operands += ", " + shaped(context.start(flatResult), result);
  Value sums = defineMasked(context, flatResult, typeOf(result),
                            formatv("vector.contract {{indexing_maps = [{0}, {1}, {2}], "
                                    "iterator_types = [{3}]} {4} : {5}, {6} into {7}",
                                    indexingMap(rank, left), indexingMap(rank, right),
                                    indexingMap(rank, result), llvm::join(iterators, ", "),
                                    operands, typeOf(left), typeOf(right), typeOf(result)));
  return shapeCast(writer, sums, typeOf(result), writer.spell(flatResult));
}

Value memRefAtomicStep(Context &context, const Value &value, const Array &cells,
                       const Value &index) {
  static constexpr StringRef integerNames[] = {"addi", "muli", "andi", "ori", "xori",
                                               "mins", "maxs", "minu", "maxu"};
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  StringRef kind = !reduction.type.isFloat() ? integerNames[static_cast<unsigned>(reduction.kind)]
                   : reduction.kind == Kind::Add ? "addf"
                                                 : mlirNameOf(reduction.kind);
  return writer.define("old", value.type,
                       formatv("memref.atomic_rmw {0} {1}, {2}[{3}] : ({4}, {5}) -> {4}", kind,
                               value.name, cells.name, index.name, writer.spell(value.type),
                               writer.spell(cells)));
}

Value writeMemRefAtomic(Context &context) {
  Value value = context.operand();
  Value old = memRefAtomicStep(context, value, context.cells(), context.cellIndex());
  return context.reduction.usesOldValue ? old : Value();
}

} // namespace lanecheck::gen
