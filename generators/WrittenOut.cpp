// Reductions spelled out step by step, as people and compilers write them. A flaw makes one a near
// miss: still a defined program, but no longer one that an optimiser may take for a reduction.

#include "generators/Context.h"
#include "generators/Ops.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using llvm::ArrayRef;
using llvm::formatv;
using llvm::SmallVector;
using llvm::StringRef;

namespace lanecheck::gen {
namespace {

/// Writes the combining steps of one reduction, and puts the recipe's flaw into one of them.
class Steps {
public:
  Steps(Context &context, unsigned count)
      : context(context), flawed(context.detail(Detail::FlawedStep, std::max(count, 1U))) {}

  /// Whether the next step has this flaw.
  bool nextHas(Flaw flaw) const { return taken == flawed && context.reduction.flaw == flaw; }

  Value combine(const Value &left, const Value &right) {
    Value result = left;
    if (nextHas(Flaw::MixesKinds))
      result = context.step(otherKind(), left, right);
    else if (!nextHas(Flaw::Omits))
      result = context.step(left, right);
    if (nextHas(Flaw::LeaksStep))
      context.output("leak", result);
    ++taken;
    return result;
  }

  /// For steps that have no neater way to count something twice.
  Value combineOrRepeat(const Value &left, const Value &right) {
    return combine(nextHas(Flaw::Repeats) ? context.step(left, right) : left, right);
  }

private:
  Kind otherKind() const {
    const Reduction &reduction = context.reduction;
    SmallVector<Kind> kinds = {Kind::Sub};
    for (Kind kind : allOf<Kind>())
      if (kind != reduction.kind &&
          infoOf(reduction.op).supports(kind, reduction.type, context.writer.target))
        kinds.push_back(kind);
    return kinds[context.detail(Detail::OtherKind, kinds.size())];
  }

  Context &context;
  unsigned flawed;
  unsigned taken = 0;
};

} // namespace

//===- Within one thread
//-----------------------------------------------------------------------===//

static Value withStart(Context &context, const Value &result) {
  Value start = context.start(result.type);
  return start ? context.step(start, result) : result;
}

static Value extract(Writer &writer, const Value &vector, unsigned position) {
  return writer.define("e", {vector.type.element},
                       formatv("extractelement {0}, i64 {1}", writer.typed(vector), position));
}

/// Gives `length` elements, which are poison past the end of `positions`. The position just past
/// the vector's end stands for the identity.
static Value shuffle(Context &context, const Value &vector, ArrayRef<unsigned> positions,
                     unsigned length) {
  std::vector<std::string> mask(length, "i32 poison");
  for (auto [element, position] : llvm::zip(mask, positions))
    element = "i32 " + llvm::utostr(position);
  Value second = llvm::is_contained(positions, vector.type.length) ? context.identity(vector.type)
                                                                   : Value{"poison", vector.type};
  Writer &writer = context.writer;
  return writer.define("s", {vector.type.element, length},
                       formatv("shufflevector {0}, {1}, <{2} x i32> <{3}>", writer.typed(vector),
                               writer.typed(second), length, llvm::join(mask, ", ")));
}

/// One step of a tree or a split, which leaves half of the `live` elements, rounded up.
static Value halve(Context &context, Steps &steps, const Value &vector, unsigned live) {
  const Reduction &reduction = context.reduction;
  bool isTree = reduction.order == Order::Tree;
  bool narrows = context.detail(Detail::Variant, 3) == 2;
  // The usual slip with an odd count: the halves overlap in the middle element.
  bool overlaps = reduction.flaw == Flaw::Repeats && !isTree && live % 2;
  unsigned remaining = llvm::divideCeil(live, 2);

  SmallVector<unsigned, 32> lefts, rights;
  for (unsigned position = 0; position < remaining; ++position) {
    unsigned right = isTree ? 2 * position + 1 : position + (overlaps ? live / 2 : remaining);
    lefts.push_back(isTree ? 2 * position : position);
    rights.push_back(right < live ? right : vector.type.length);
  }
  if (steps.nextHas(Flaw::Repeats) && !overlaps)
    rights.back() = lefts.front();

  unsigned length = narrows ? remaining : vector.type.length;
  Value left = isTree || narrows ? shuffle(context, vector, lefts, length) : vector;
  return steps.combine(left, shuffle(context, vector, rights, length));
}

Value writeShuffleChain(Context &context) {
  Order order = context.reduction.order;
  Value source = context.operand(), vector = source;
  unsigned length = source.type.length;
  Steps steps(context, order == Order::Sequential ? length - 1 : llvm::Log2_32_Ceil(length));
  if (order == Order::Sequential) {
    for (unsigned position = 1; position < length; ++position)
      vector = steps.combineOrRepeat(vector, shuffle(context, source, position, length));
  } else if (order == Order::Rotate) {
    for (unsigned distance = length / 2; distance; distance /= 2) {
      SmallVector<unsigned, 64> positions;
      for (unsigned position = 0; position < length; ++position)
        positions.push_back((position + distance) % length);
      vector = steps.combineOrRepeat(vector, shuffle(context, vector, positions, length));
    }
  } else {
    for (unsigned live = length; live > 1; live = llvm::divideCeil(live, 2))
      vector = halve(context, steps, vector, live);
  }
  return withStart(context, extract(context.writer, vector, 0));
}

static Value foldScalars(Context &context, std::vector<Value> values) {
  Order order = context.reduction.order;
  Steps steps(context, values.size() - 1);
  if (order == Order::Rotate)
    std::rotate(values.begin(), values.begin() + values.size() / 2, values.end());
  if (order == Order::Sequential || order == Order::Rotate) {
    Value result = values.front();
    for (const Value &value : llvm::drop_begin(values))
      result = steps.combineOrRepeat(result, value);
    return withStart(context, result);
  }
  while (values.size() > 1) {
    unsigned remaining = llvm::divideCeil(values.size(), 2);
    for (unsigned position = 0; position < remaining; ++position) {
      unsigned left = order == Order::Tree ? 2 * position : position;
      unsigned right = left + (order == Order::Tree ? 1 : remaining);
      values[position] =
          right < values.size() ? steps.combineOrRepeat(values[left], values[right]) : values[left];
    }
    values.resize(remaining);
  }
  return withStart(context, values.front());
}

Value writeExtractChain(Context &context) {
  Value vector = context.operand();
  std::vector<Value> values(vector.type.length);
  for (auto [position, value] : llvm::enumerate(values))
    value = extract(context.writer, vector, position);
  return foldScalars(context, std::move(values));
}

Value writeScalarChain(Context &context) {
  std::vector<Value> values(context.reduction.length());
  for (auto [position, value] : llvm::enumerate(values))
    value = context.operandElement(position);
  return foldScalars(context, std::move(values));
}

//===- Between lanes
//---------------------------------------------------------------------------===//

static unsigned clusterOf(const Context &context) {
  const Writer &writer = context.writer;
  unsigned size = context.reduction.clusterSize;
  return std::min(size ? size : writer.target.waveSize,
                  llvm::bit_ceil(writer.recipe.block.threads()));
}

/// One exchange and one step for each power of two below the cluster's size.
static Value exchangeAndCombine(Context &context, bool isAscending,
                                llvm::function_ref<Value(const Value &, unsigned)> exchange) {
  unsigned count = llvm::Log2_32(clusterOf(context));
  Steps steps(context, count);
  Value value = context.operand();
  for (unsigned step = 0; step < count; ++step) {
    Value received = exchange(value, 1U << (isAscending ? step : count - 1 - step));
    value = steps.combineOrRepeat(value, received);
  }
  return value;
}

/// The lane `distance` further round the cluster.
static Value laneAhead(Context &context, unsigned distance) {
  Writer &writer = context.writer;
  unsigned size = clusterOf(context);
  Value id = writer.threadId();
  Value ahead = writer.combine(Kind::Add, id, writer.index(distance));
  Value within = writer.combine(Kind::And, ahead, writer.index(size - 1));
  Value first = writer.combine(Kind::And, id, writer.index(writer.target.waveSize - size));
  return writer.convert(writer.combine(Kind::Or, first, within), Type::integer(32));
}

/// A sum towards the first lane, or a scan towards the last.
static bool shiftsUp(const Context &context) {
  return context.reduction.order == Order::Sequential && context.detail(Detail::Variant, 2);
}

static StringRef shuffleMode(const Context &context, StringRef butterfly) {
  switch (context.reduction.order) {
  case Order::Sequential:
    return shiftsUp(context) ? "up" : "down";
  case Order::Rotate:
    return "idx";
  default:
    return butterfly;
  }
}

static Value shuffleOffset(Context &context, unsigned distance) {
  if (context.reduction.order == Order::Rotate)
    return laneAhead(context, distance);
  return context.writer.constant(Type::integer(32), Bits(distance));
}

Value writeGpuShuffles(Context &context) {
  Writer &writer = context.writer;
  Order order = context.reduction.order;
  unsigned lanes = std::min(writer.target.waveSize, writer.recipe.block.threads());
  auto exchange = [&](const Value &value, unsigned distance) {
    Value offset = shuffleOffset(context, distance);
    Value width = writer.constant(Type::integer(32), Bits(lanes));
    Value other{writer.freshName("s"), value.type};
    Value isValid{writer.freshName("valid"), Type::integer(1)};
    writer.line(formatv("{0}, {1} = gpu.shuffle {2} {3}, {4}, {5} : {6}", other.name, isValid.name,
                        shuffleMode(context, "xor"), value.name, offset.name, width.name,
                        writer.spell(value.type)));
    if (order != Order::Sequential)
      return other;
    // A lane out of range receives poison.
    return writer.select(isValid, other, context.identity(value.type));
  };
  return exchangeAndCombine(context, order == Order::Tree || shiftsUp(context), exchange);
}

static Value bitcast(Writer &writer, const Value &value, ScalarType type) {
  if (value.type.element == type)
    return value;
  return writer.define("t", {type},
                       formatv("bitcast {0} to {1}", writer.typed(value), writer.spell({type})));
}

/// Moves a value of up to 64 bits as one or two i32.
static Value moveAsWords(Writer &writer, const Value &value,
                         llvm::function_ref<Value(const Value &)> move) {
  Value bits = bitcast(writer, value, ScalarType::integer(value.type.element.width));
  Value moved = writer.convert(move(writer.convert(bits, {i32})), bits.type);
  if (bits.type.element.width > 32) {
    Value amount = writer.constant(bits.type, Bits(32));
    Value high = move(writer.convert(writer.shiftRight(bits, amount), {i32}));
    moved =
        writer.combine(Kind::Or, moved, writer.shiftLeft(writer.convert(high, bits.type), amount));
  }
  return bitcast(writer, moved, value.type.element);
}

Value writeNvvmShuffles(Context &context) {
  Writer &writer = context.writer;
  unsigned segmentAndClamp = (32 - clusterOf(context)) << 8 | (shiftsUp(context) ? 0 : 31);
  auto exchange = [&](const Value &value, unsigned distance) {
    Value offset = shuffleOffset(context, distance);
    auto move = [&](const Value &word) {
      return writer.define(
          "s", word.type,
          formatv("call {0} @llvm.nvvm.shfl.sync.{1}.{2}(i32 -1, {3}, {4}, i32 {5})",
                  writer.spell(word.type), shuffleMode(context, "bfly"), mangle(word.type),
                  writer.typed(word), writer.typed(offset), segmentAndClamp));
    };
    return value.type.element == f32 ? move(value) : moveAsWords(writer, value, move);
  };
  return exchangeAndCombine(context, context.reduction.order == Order::Tree || shiftsUp(context),
                            exchange);
}

namespace {

struct DppControl {
  unsigned pattern;
  unsigned rowMask = 0xf;
  /// Whether every lane receives a value, so that the old one is never seen.
  bool isTotal = true;
};

} // namespace

static DppControl dppControl(const Context &context, unsigned distance) {
  constexpr unsigned swapNeighbours = 0xb1, swapPairs = 0x4e, rowShiftLeft = 0x100,
                     rowShiftRight = 0x110, rowRotateRight = 0x120, rowMirror = 0x140,
                     rowHalfMirror = 0x141, rowBroadcast15 = 0x142, rowBroadcast31 = 0x143,
                     rowXorMask = 0x160;
  Order order = context.reduction.order;
  if (distance >= 16)
    return {distance == 16 ? rowBroadcast15 : rowBroadcast31, distance == 16 ? 0xaU : 0xcU, false};
  if (order == Order::Sequential)
    return {(context.detail(Detail::Variant, 4) == 3 ? rowShiftLeft : rowShiftRight) + distance,
            0xf, false};
  if (order == Order::Rotate)
    return {rowRotateRight + distance};
  if (order == Order::Split && context.writer.target.chip->generation() >= 10)
    return {rowXorMask + distance};
  constexpr unsigned butterfly[] = {swapNeighbours, swapPairs, rowHalfMirror, rowMirror};
  return {butterfly[llvm::Log2_32(distance)]};
}

Value writeDppMoves(Context &context) {
  Writer &writer = context.writer;
  auto exchange = [&](const Value &value, unsigned distance) {
    DppControl control = dppControl(context, distance);
    auto move = [&](const Value &word) {
      // The back end folds a move into its user only for some of these.
      unsigned choice = context.detail(Detail::OldValue, 4);
      Value old = choice == 1                      ? word
                  : choice == 2 && control.isTotal ? Value{"poison", word.type}
                                                   : context.identity(word.type);
      return writer.define(
          "s", word.type,
          formatv(
              "call {0} @llvm.amdgcn.update.dpp.{1}({2}, {3}, i32 {4}, i32 {5}, i32 15, i1 {6})",
              writer.spell(word.type), mangle(word.type), writer.typed(old), writer.typed(word),
              control.pattern, control.rowMask,
              context.detail(Detail::OldValue, 2, 1) ? "true" : "false"));
    };
    bool isNative = llvm::is_contained({16, 32, 64}, value.type.element.width);
    return isNative ? move(value) : moveAsWords(writer, value, move);
  };
  Order order = context.reduction.order;
  return exchangeAndCombine(context, order == Order::Tree || order == Order::Sequential, exchange);
}

} // namespace lanecheck::gen
