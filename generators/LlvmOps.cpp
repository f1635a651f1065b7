// The reductions that are one instruction or intrinsic of LLVM IR, or little more.

#include "generators/Context.h"
#include "generators/Ops.h"

using llvm::formatv;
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
  Type type{context.reduction.type};
  llvm::SmallVector<Value, 2> arguments;
  if (rounds(context.reduction))
    arguments.push_back(start ? start : context.identity(type));
  arguments.push_back(vector);
  return callIntrinsic(context.writer, "r", type,
                       "vector.reduce." + llvmNameOf(context.reduction) + "." + mangle(vector.type),
                       arguments, fastMath);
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
  return callIntrinsic(
      writer, "r", type, "vp.reduce." + llvmNameOf(reduction) + "." + mangle(value.type),
      {start ? start : context.identity(type), value, mask, length}, reduction.fastMath);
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
  std::string name = formatv("vector.partial.reduce.{0}.{1}.{2}", llvmNameOf(reduction),
                             mangle(type), mangle(value.type));
  Value sums =
      callIntrinsic(writer, "sums", type, name, {start ? start : context.identity(type), value});
  return reduceVector(context, sums, {}, rounds(reduction) ? Reassoc : 0);
}

Value writeWaveReduce(Context &context) {
  Value value = context.operand();
  // The second operand is the hint, which the strategy sets.
  return callIntrinsic(context.writer, "r", value.type,
                       "amdgcn.wave.reduce." + llvmNameOf(context.reduction) + "." +
                           mangle(value.type),
                       {value, immediate(0)});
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
  return callIntrinsic(writer, "r", value.type, "nvvm.redux.sync." + name, {value, members});
}

/// A vote reduces one bit for each lane: whether its operand is not zero.
static Value voteOf(Context &context) {
  Value value = context.operand();
  return context.writer.compare(Predicate::NotEqual, value,
                                context.writer.constant(value.type, Bits(0)));
}

static Value countOnes(Writer &writer, const Value &bits) {
  return callIntrinsic(writer, "count", bits.type, "ctpop." + mangle(bits.type), bits);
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
    return callIntrinsic(writer, "lanes", type, "amdgcn.ballot." + mangle(type), vote);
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
    return callIntrinsic(writer, "r", {type}, "nvvm.vote." + mode + ".sync",
                         {context.memberMask(), vote});
  };
  if (kind == Kind::And || kind == Kind::Or)
    return writer.convert(call(kind == Kind::And ? "all" : "any", i1), {context.reduction.type});
  return fromCount(context, countOnes(writer, call("ballot", i32)));
}

Value writeBarrierReduce(Context &context) {
  Writer &writer = context.writer;
  Kind kind = context.reduction.kind;
  bool counts = kind == Kind::Add || kind == Kind::Xor;
  std::string name = formatv("nvvm.barrier.cta.red.{0}{1}.all", counts ? "popc" : nameOf(kind),
                             context.detail(Detail::Variant, 2) ? "" : ".aligned");
  Value result =
      callIntrinsic(writer, "r", {counts ? i32 : i1}, name, {immediate(0), voteOf(context)});
  return fromCount(context, result);
}

} // namespace lanecheck::gen
