// The reductions that are one instruction or intrinsic of LLVM IR, or little more.

#include "generators/Context.h"
#include "generators/Ops.h"

using llvm::formatv;
using llvm::StringLiteral;
using llvm::StringRef;

namespace lanecheck::gen {

/// `fadd`, `fmax`, `fmaximum`, `umin`. Only the vector intrinsics mark the signed kinds with an s.
static std::string llvmNameOf(const Reduction &reduction) {
  StringRef name = nameOf(reduction.kind);
  name.consume_back("num");
  if (!reduction.length() && reduction.kind != Kind::Sub)
    name.consume_front("s");
  return (reduction.type.isFloat() ? "f" : "") + name.str();
}

/// `start` is given only to a float sum or product.
static Value reduceVector(Context &context, const Value &vector, const Value &start,
                          uint8_t fastMath) {
  Writer &writer = context.writer;
  Type type{context.reduction.type};
  std::string arguments = writer.typed(vector);
  if (rounds(context.reduction))
    arguments = writer.typed(start ? start : context.identity(type)) + ", " + arguments;
  return writer.define("r", type,
                       formatv("call{0} {1} @llvm.vector.reduce.{2}.{3}({4})", llvmFlags(fastMath),
                               writer.spell(type), llvmNameOf(context.reduction),
                               mangle(vector.type), arguments));
}

Value writeVectorReduce(Context &context) {
  const Reduction &reduction = context.reduction;
  Value value = context.operand(), start = context.start({reduction.type});
  Value result = reduceVector(context, value, start, reduction.fastMath);
  return start && !rounds(reduction) ? context.step(start, result) : result;
}

Value writeVpReduce(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  Type type{reduction.type}, maskType{i1, reduction.length()};
  Value value = context.operand(), start = context.start(type);
  Value mask = writer.constant(maskType, Bits(1)), length = writer.index(maskType.length);
  if (reduction.mask == Mask::Prefix) {
    Value bound = writer.index(context.detail(Detail::Bound, maskType.length, 2));
    length = context.detail(Detail::Variant, 3) == 2
                 ? bound
                 : writer.combine(Kind::UMin, writer.combine(Kind::Add, writer.threadId(), bound),
                                  length);
  }
  if (reduction.mask == Mask::Constant)
    mask = context.someMask(maskType.length);
  else if (reduction.mask == Mask::Loaded ||
           (reduction.mask == Mask::Prefix && context.detail(Detail::Bits, 2)))
    mask = context.input("mask", maskType);
  return writer.define("r", type,
                       formatv("call{0} {1} @llvm.vp.reduce.{2}.{3}({4}, {5}, {6}, {7})",
                               llvmFlags(reduction.fastMath), writer.spell(type),
                               llvmNameOf(reduction), mangle(value.type),
                               writer.typed(start ? start : context.identity(type)),
                               writer.typed(value), writer.typed(mask), writer.typed(length)));
}

/// Nothing is known of a partial reduction's result but its sum.
Value writePartialReduce(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  Value value = context.operand();
  llvm::SmallVector<unsigned> divisors;
  for (unsigned length = value.type.length; length; --length)
    if (value.type.length % length == 0)
      divisors.push_back(length);
  Type type{reduction.type,
            divisors[(1 + context.detail(Detail::Width, divisors.size())) % divisors.size()]};
  Value start = context.start(type);
  Value sums = writer.define(
      "sums", type,
      formatv("call {0} @llvm.vector.partial.reduce.{1}.{2}.{3}({4}, {5})", writer.spell(type),
              llvmNameOf(reduction), mangle(type), mangle(value.type),
              writer.typed(start ? start : context.identity(type)), writer.typed(value)));
  return reduceVector(context, sums, {}, rounds(reduction) ? Reassoc : 0);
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
  Value members = context.memberMask();
  std::string name = llvmNameOf(reduction);
  if (reduction.type.isFloat())
    name = name.substr(0, 4) + (context.detail(Detail::Variant, 2) ? ".abs" : "") +
           (reduction.kind >= Kind::Minimum ? ".NaN" : "");
  return writer.define("r", value.type,
                       formatv("call {0} @llvm.nvvm.redux.sync.{1}({2}, {3})",
                               writer.spell(value.type), name, writer.typed(value),
                               writer.typed(members)));
}

/// A vote reduces one bit for each lane: whether its operand is not zero.
static Value voteOf(Context &context) {
  Value value = context.operand();
  return context.writer.compare(Predicate::NotEqual, value,
                                context.writer.constant(value.type, Bits(0)));
}

static Value countOnes(Writer &writer, const Value &bits) {
  return writer.define(
      "count", bits.type,
      formatv("call {0} @llvm.ctpop.{0}({1})", mangle(bits.type), writer.typed(bits)));
}

/// The sum or the parity of the votes, from their number.
static Value fromCount(Context &context, const Value &count) {
  Writer &writer = context.writer;
  Value kept = context.reduction.kind == Kind::Xor ? writer.convert(count, {i1}) : count;
  return writer.convert(kept, {context.reduction.type});
}

Value writeBallot(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  // A mask of 64 bits is allowed in either wave size.
  Type type = Type::integer(context.detail(Detail::Width, 4) == 3 ? 64 : writer.target.waveSize);
  auto ballot = [&](const Value &vote) {
    return writer.define(
        "lanes", type,
        formatv("call {0} @llvm.amdgcn.ballot.{0}({1})", mangle(type), writer.typed(vote)));
  };
  auto holds = [&](const Value &lanes, Predicate predicate, const Value &other) {
    return writer.convert(writer.compare(predicate, lanes, other), {reduction.type});
  };
  Value vote = voteOf(context), yes = writer.constant({i1}, Bits(1)),
        none = writer.constant(type, Bits(0));
  if (reduction.kind == Kind::Or)
    return holds(ballot(vote), Predicate::NotEqual, none);
  if (reduction.kind != Kind::And)
    return fromCount(context, countOnes(writer, ballot(vote)));
  if (context.detail(Detail::Variant, 2))
    return holds(ballot(writer.combine(Kind::Xor, vote, yes)), Predicate::Equal, none);
  Value lanes = ballot(vote);
  return holds(lanes, Predicate::Equal, ballot(yes));
}

Value writeVote(Context &context) {
  Writer &writer = context.writer;
  Kind kind = context.reduction.kind;
  Value vote = voteOf(context);
  auto call = [&](StringRef mode, ScalarType type) {
    return writer.define("r", {type},
                         formatv("call {0} @llvm.nvvm.vote.{1}.sync({2}, {3})", type.name(), mode,
                                 writer.typed(context.memberMask()), writer.typed(vote)));
  };
  if (kind == Kind::And || kind == Kind::Or)
    return writer.convert(call(kind == Kind::And ? "all" : "any", i1), {context.reduction.type});
  return fromCount(context, countOnes(writer, call("ballot", i32)));
}

Value writeBarrierReduce(Context &context) {
  Writer &writer = context.writer;
  Kind kind = context.reduction.kind;
  bool counts = kind == Kind::Add || kind == Kind::Xor;
  Type type{counts ? i32 : i1};
  Value result = writer.define("r", type,
                               formatv("call {0} @llvm.nvvm.barrier.cta.red.{1}{2}.all(i32 0, {3})",
                                       mangle(type), counts ? "popc" : nameOf(kind),
                                       context.detail(Detail::Variant, 2) ? "" : ".aligned",
                                       writer.typed(voteOf(context))));
  return fromCount(context, result);
}

Value writeAtomic(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  Value value = context.operand();
  std::string pointer = writer.spell(context.cells()), cell = context.cells().name;
  if (reduction.clusterSize)
    cell = writer
               .define("at", {},
                       formatv("getelementptr {0}, {1} {2}, {3}", writer.spell(value.type), pointer,
                               cell, writer.typed(context.cellIndex())))
               .name;

  bool isAmd = writer.target.isAmd();
  static constexpr StringLiteral scopes[2][5] = {
      {"device", "block", "device", "block", ""},
      {"agent", "workgroup", "agent-one-as", "workgroup-one-as", ""}};
  static constexpr StringRef orderings[] = {"acquire", "release", "acq_rel", "seq_cst"};
  StringRef ordering = context.detail(Detail::Ordering, 4) == 3
                           ? orderings[context.detail(Detail::Ordering, 4, 1)]
                           : "monotonic";
  // Without these promises AMDGPU turns most atomics on global memory into compare-and-swap loops.
  std::string metadata;
  if (isAmd && !reduction.isSharedCell)
    metadata = ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.no.remote.memory !{}";
  if (isAmd && reduction.flushesDenormals)
    metadata += ", !amdgpu.ignore.denormal.mode !{}";
  Value old =
      writer.define("old", value.type,
                    formatv("atomicrmw {0} {1} {2}, {3} syncscope(\"{4}\") {5}{6}",
                            llvmNameOf(reduction), pointer, cell, writer.typed(value),
                            scopes[isAmd][context.detail(Detail::Scope, 5)], ordering, metadata));
  return reduction.usesOldValue ? old : Value();
}

} // namespace lanecheck::gen
