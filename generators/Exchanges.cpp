// Reductions written out as exchanges between the lanes of a wave.

#include "generators/Exchanges.h"
#include "generators/Steps.h"

#include "llvm/Support/MathExtras.h"

using llvm::formatv;
using llvm::StringRef;

namespace lanecheck::gen {

unsigned clusterOf(const Context &context) {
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
static Value laneAhead(Context &context, const Value &id, unsigned distance) {
  Writer &writer = context.writer;
  unsigned size = clusterOf(context);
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
    return laneAhead(context, context.writer.threadId(), distance);
  return context.writer.constant(Type::integer(32), Bits(distance));
}

std::pair<Value, Value> gpuShuffle(Writer &writer, StringRef mode, const Value &value,
                                   const Value &offset) {
  unsigned lanes = std::min(writer.target.waveSize, writer.recipe.block.threads());
  Value width = writer.constant(Type::integer(32), Bits(lanes));
  Value other{writer.freshName("s"), value.type};
  Value isValid{writer.freshName("valid"), Type::integer(1)};
  writer.line(formatv("{0}, {1} = gpu.shuffle {2} {3}, {4}, {5} : {6}", other.name, isValid.name,
                      mode, value.name, offset.name, width.name, writer.spell(value.type)));
  return {other, isValid};
}

Value writeGpuShuffles(Context &context) {
  Writer &writer = context.writer;
  Order order = context.reduction.order;
  auto exchange = [&](const Value &value, unsigned distance) {
    Value offset = shuffleOffset(context, distance);
    auto [other, isValid] = gpuShuffle(writer, shuffleMode(context, "xor"), value, offset);
    if (order != Order::Sequential)
      return other;
    // A lane out of range receives poison.
    return writer.select(isValid, other, context.identity(value.type));
  };
  return exchangeAndCombine(context, order == Order::Tree || shiftsUp(context), exchange);
}

static Value allLanes() { return immediate(-1); }

static Value bitcast(Writer &writer, const Value &value, ScalarType type) {
  if (value.type.element == type)
    return value;
  return writer.define("t", {type},
                       formatv("bitcast {0} to {1}", writer.typed(value), writer.spell({type})));
}

Value moveAsWords(Writer &writer, const Value &value,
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

Value moveWhole(Writer &writer, const Value &value, llvm::function_ref<Value(const Value &)> move) {
  bool isNative = llvm::is_contained({16, 32, 64}, value.type.element.width);
  return isNative ? move(value) : moveAsWords(writer, value, move);
}

Value nvvmShuffle(Context &context, StringRef mode, const Value &value, const Value &offset) {
  unsigned segmentAndClamp = (32 - clusterOf(context)) << 8 | (mode == "up" ? 0 : 31);
  auto move = [&](const Value &word) {
    return callIntrinsic(context.writer, "s", word.type,
                         "nvvm.shfl.sync." + mode + "." + mangle(word.type),
                         {allLanes(), word, offset, immediate(segmentAndClamp)});
  };
  return value.type.element == f32 ? move(value) : moveAsWords(context.writer, value, move);
}

Value writeNvvmShuffles(Context &context) {
  auto exchange = [&](const Value &value, unsigned distance) {
    return nvvmShuffle(context, shuffleMode(context, "bfly"), value,
                       shuffleOffset(context, distance));
  };
  return exchangeAndCombine(context, context.reduction.order == Order::Tree || shiftsUp(context),
                            exchange);
}

static DppControl dppControl(const Context &context, unsigned distance) {
  using namespace dpp;
  Order order = context.reduction.order;
  if (distance >= 16)
    return acrossRows(distance);
  if (order == Order::Sequential)
    return {(context.detail(Detail::Variant, 4) == 3 ? rowShiftLeft : rowShiftRight) + distance,
            0xf, false};
  if (order == Order::Rotate)
    return {rowRotateRight + distance};
  if (order == Order::Split && context.writer.target.chip->generation() >= 10)
    return {rowXorMask + distance};
  return {butterfly[llvm::Log2_32(distance)]};
}

Value moveByDpp(Context &context, const Value &word, const Value &old, DppControl control) {
  constexpr unsigned allBanks = 0xf;
  Value boundControl = immediateFlag(context.detail(Detail::OldValue, 2, 1));
  return callIntrinsic(context.writer, "s", word.type, "amdgcn.update.dpp." + mangle(word.type),
                       {old, word, immediate(control.pattern), immediate(control.rowMask),
                        immediate(allBanks), boundControl});
}

Value writeDppMoves(Context &context) {
  Writer &writer = context.writer;
  auto exchange = [&](const Value &value, unsigned distance) {
    DppControl control = dppControl(context, distance);
    auto move = [&](const Value &word) {
      // The back end folds a move into its user only for some of these.
      unsigned choice = context.detail(Detail::OldValue, 4);
      Value old = context.identity(word.type);
      if (choice == 1)
        old = word;
      else if (choice == 2 && control.isTotal)
        old = {"poison", word.type};
      return moveByDpp(context, word, old, control);
    };
    return moveWhole(writer, value, move);
  };
  Order order = context.reduction.order;
  return exchangeAndCombine(context, order == Order::Tree || order == Order::Sequential, exchange);
}

static Value writeButterfly(Context &context,
                            llvm::function_ref<Value(const Value &, unsigned)> exchange) {
  return exchangeAndCombine(context, context.reduction.order == Order::Tree, exchange);
}

/// The fields of a selector for `count` lanes, from lane `first` on, that reads `distance` across.
static uint32_t selectors(unsigned distance, unsigned first, unsigned count, unsigned fieldWidth) {
  uint32_t fields = 0;
  for (unsigned lane = 0; lane < count; ++lane)
    fields |= ((first + lane) ^ distance) << lane * fieldWidth;
  return fields;
}

Value writeSwizzles(Context &context) {
  Writer &writer = context.writer;
  return writeButterfly(context, [&](const Value &value, unsigned distance) {
    constexpr unsigned quadMode = 0x8000, keepAllBits = 0x1f;
    unsigned pattern = distance < 4 && context.detail(Detail::Variant, 2)
                           ? quadMode | selectors(distance, 0, 4, 2)
                           : distance << 10 | keepAllBits;
    return moveAsWords(writer, value, [&](const Value &word) {
      return callIntrinsic(writer, "s", word.type, "amdgcn.ds.swizzle", {word, immediate(pattern)});
    });
  });
}

/// Trades a word with the lane `distance` across.
static Value permuteLanes(Context &context, const Value &word, unsigned distance) {
  auto call = [&](StringRef name, llvm::ArrayRef<Value> arguments) {
    return callIntrinsic(context.writer, "s", word.type, "amdgcn." + name + "." + mangle(word.type),
                         arguments);
  };
  if (distance < 8 && context.detail(Detail::Variant, 2))
    return call("mov.dpp8", {word, immediate(selectors(distance, 0, 8, 3))});
  if (distance >= 32)
    return call("permlane64", word);
  Value old = context.detail(Detail::OldValue, 2) ? Value{"poison", word.type} : word;
  Value fetchesInactive = immediateFlag(context.detail(Detail::OldValue, 2, 1));
  Value boundControl = immediateFlag(context.detail(Detail::OldValue, 2, 2));
  return call(distance == 16 ? "permlanex16" : "permlane16",
              {old, word, immediate(selectors(distance % 16, 0, 8, 4)),
               immediate(selectors(distance % 16, 8, 8, 4)), fetchesInactive, boundControl});
}

Value writePermlanes(Context &context) {
  return writeButterfly(context, [&](const Value &value, unsigned distance) {
    return moveWhole(context.writer, value,
                     [&](const Value &word) { return permuteLanes(context, word, distance); });
  });
}

Value amdLaneId(Context &context) {
  Writer &writer = context.writer;
  unsigned waveSize = writer.target.waveSize;
  if (writer.recipe.isKernel && context.detail(Detail::Variant, 2, 8) == 0)
    return writer.combine(Kind::And, writer.threadId(), writer.index(waveSize - 1));
  Value low = callIntrinsic(writer, "lane", {i32}, "amdgcn.mbcnt.lo", {allLanes(), immediate(0)});
  if (waveSize == 32 && context.detail(Detail::Variant, 2, 9))
    return low;
  return callIntrinsic(writer, "lane", {i32}, "amdgcn.mbcnt.hi", {allLanes(), low});
}

/// For exchanges in which each lane names the one that it reads. `move` takes a word and that lane.
static Value writeIndexed(Context &context,
                          llvm::function_ref<Value(const Value &, const Value &)> move) {
  Writer &writer = context.writer;
  Order order = context.reduction.order;
  Value lane = amdLaneId(context);
  auto exchange = [&](const Value &value, unsigned distance) {
    Value source;
    if (order == Order::Rotate)
      source = laneAhead(context, lane, distance);
    else if (order == Order::Sequential)
      source = writer.combine(Kind::Add, lane, writer.index(distance));
    else
      source = writer.combine(Kind::Xor, lane, writer.index(distance));
    return moveAsWords(writer, value, [&](const Value &word) { return move(word, source); });
  };
  return exchangeAndCombine(context, order == Order::Tree, exchange);
}

Value bpermute(Writer &writer, const Value &word, const Value &lane) {
  Value address = writer.shiftLeft(lane, writer.index(2));
  return callIntrinsic(writer, "s", word.type, "amdgcn.ds.bpermute", {address, word});
}

Value writeBpermutes(Context &context) {
  return writeIndexed(context, [&](const Value &word, const Value &lane) {
    return bpermute(context.writer, word, lane);
  });
}

Value writeWaveShuffles(Context &context) {
  Writer &writer = context.writer;
  return writeIndexed(context, [&](const Value &word, const Value &lane) {
    return callIntrinsic(writer, "s", word.type, "amdgcn.wave.shuffle.i32", {word, lane});
  });
}

} // namespace lanecheck::gen
