// The reductions that are one op or intrinsic.

#include "generators/Context.h"
#include "generators/Ops.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using llvm::formatv;
using llvm::StringLiteral;
using llvm::StringRef;

namespace lanecheck::gen {

//===- MLIR
//------------------------------------------------------------------------------------===//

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
    writer.line("gpu.yield " + context.step(left, right).name + " : " + type);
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
  if (reduction.fastMath)
    operands += " fastmath<" + llvm::join(fastMathNames(reduction.fastMath), ",") + ">";
  return defineMasked(context, {reduction.type}, reduction.type.name(),
                      formatv("vector.reduction <{0}>, {1} : {2} into {3}",
                              mlirNameOf(reduction.kind), operands,
                              context.writer.spell(value.type), reduction.type.name()));
}

Value writeMultiReduction(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  llvm::SmallVector<unsigned, 3> keptSizes;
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

//===- LLVM IR
//---------------------------------------------------------------------------------===//

/// `fadd`, `fmax`, `fmaximum`, `umin`. Only `llvm.vector.reduce` marks the signed kinds with an s.
static std::string llvmNameOf(const Reduction &reduction) {
  StringRef name = nameOf(reduction.kind);
  name.consume_back("num");
  if (reduction.op != Op::VectorReduce && reduction.kind != Kind::Sub)
    name.consume_front("s");
  return (reduction.type.isFloat() ? "f" : "") + name.str();
}

Value writeVectorReduce(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  Type type{reduction.type};
  Value value = context.operand(), start = context.start(type);
  std::string flags, arguments = writer.typed(value);
  for (StringRef flag : fastMathNames(reduction.fastMath))
    flags += " " + flag.str();
  if (rounds(reduction))
    arguments = writer.typed(start ? start : context.identity(type)) + ", " + arguments;
  Value result = writer.define("r", type,
                               formatv("call{0} {1} @llvm.vector.reduce.{2}.{3}({4})", flags,
                                       writer.spell(type), llvmNameOf(reduction),
                                       mangle(value.type), arguments));
  return start && !rounds(reduction) ? context.step(start, result) : result;
}

Value writeWaveReduce(Context &context) {
  Writer &writer = context.writer;
  Value value = context.operand();
  return writer.define("r", value.type,
                       formatv("call {0} @llvm.amdgcn.wave.reduce.{1}.{2}({3}, i32 0)",
                               writer.spell(value.type), llvmNameOf(context.reduction),
                               mangle(value.type), writer.typed(value)));
}

Value writeReduxSync(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  Value value = context.operand();
  Value members = writer.index(context.activeLanes());
  if (unsigned size = reduction.clusterSize; size && size < 32) {
    Value first = writer.combine(Kind::And, writer.threadId(), writer.index(32 - size));
    Value cluster = writer.shiftLeft(writer.index((1U << size) - 1), first);
    members = writer.combine(Kind::And, cluster, members);
  }
  std::string name = llvmNameOf(reduction);
  if (reduction.type.isFloat())
    name = name.substr(0, 4) + (context.detail(Detail::Variant, 2) ? ".abs" : "") +
           (reduction.kind >= Kind::Minimum ? ".NaN" : "");
  return writer.define("r", value.type,
                       formatv("call {0} @llvm.nvvm.redux.sync.{1}({2}, {3})",
                               writer.spell(value.type), name, writer.typed(value),
                               writer.typed(members)));
}

Value writeAtomic(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  Value value = context.operand();
  std::string pointer = pointerType(context.cells().space), cell = context.cells().name;
  if (reduction.clusterSize) {
    Value index =
        writer.shiftRight(writer.threadId(), writer.index(llvm::Log2_32(reduction.clusterSize)));
    cell = writer
               .define("at", {},
                       formatv("getelementptr {0}, {1} {2}, {3}", writer.spell(value.type), pointer,
                               cell, writer.typed(index)))
               .name;
  }

  bool isAmd = writer.target.isAmd();
  static constexpr StringLiteral scopes[2][2] = {{"device", "block"}, {"agent", "workgroup"}};
  // Without these promises AMDGPU turns most atomics on global memory into compare-and-swap loops.
  StringRef metadata = isAmd && !reduction.isSharedCell
                           ? ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.no.remote.memory !{}"
                           : "";
  Value old = writer.define(
      "old", value.type,
      formatv("atomicrmw {0} {1} {2}, {3} syncscope(\"{4}\") {5}{6}", llvmNameOf(reduction),
              pointer, cell, writer.typed(value), scopes[isAmd][context.detail(Detail::Scope, 2)],
              context.detail(Detail::Ordering, 8) == 7 ? "seq_cst" : "monotonic", metadata));
  return reduction.usesOldValue ? old : Value();
}

} // namespace lanecheck::gen
