// Folds and scans of tuples, written out: by shuffles or DPP within a wave, and through shared
// memory across a workgroup. The order `Tree` takes the form that libraries have. In a wave, a lane
// with no neighbour then receives the identity. In a workgroup, only the waves' totals are shared.

#include "generators/Exchanges.h"
#include "generators/Steps.h"

#include "llvm/Support/MathExtras.h"

namespace lanecheck::gen {

/// Whether `b` beats `a`, where the lower index wins a tie.
static Value beats(Context &context, llvm::ArrayRef<Value> b, llvm::ArrayRef<Value> a) {
  Writer &writer = context.writer;
  uint8_t flags = context.reduction.fastMath;
  Kind kind = context.reduction.kind;
  Value isBetter = kind == Kind::UMax ? writer.compare(Predicate::UnsignedLess, a[0], b[0])
                                      : writer.compare(leftWins(kind), b[0], a[0], flags);
  Value isEqual = writer.compare(Predicate::Equal, b[0], a[0], flags);
  Value isEarlier = writer.compare(Predicate::SignedLess, b[1], a[1]);
  if (context.detail(Detail::Variant, 3, 10) == 1)
    return writer.select(isEqual, isEarlier, isBetter);
  return writer.combine(Kind::Or, isBetter, writer.combine(Kind::And, isEqual, isEarlier));
}

Value packedArgStep(Context &context, const Value &left, const Value &right) {
  Writer &writer = context.writer;
  Type half = Type::integer(left.type.element.width / 2);
  auto halvesOf = [&](const Value &packed) {
    // A region cannot use the constants at the start of the function.
    Value amount = writer.define(
        "c", packed.type,
        llvm::formatv("arith.constant {0} : {1}", half.element.width, writer.spell(packed.type)));
    Value high = writer.convert(writer.shiftRight(packed, amount), half);
    return std::array{high, writer.convert(packed, half)};
  };
  std::array a = halvesOf(left), b = halvesOf(right);
  return writer.select(beats(context, b, a), right, left);
}

namespace {

/// The operand, and whatever goes with it.
using Element = llvm::SmallVector<Value, 2>;

class FoldWriter {
public:
  FoldWriter(Context &context, unsigned stepCount)
      : context(context), writer(context.writer), reduction(context.reduction),
        steps(context, stepCount) {}

  Value inWave() {
    Element value = element();
    if (reduction.scan == Scan::None)
      return deliver(butterfly(value));
    value = scanLanes(value);
    return deliver(reduction.scan == Scan::Exclusive ? shiftedLanes(value) : value);
  }

  Value inBlock() {
    unsigned threads = writer.recipe.block.threads(), waveSize = writer.target.waveSize;
    Value place = writer.threadId();
    if (isReverse())
      place = writer.combine(Kind::Sub, writer.index(threads - 1), place);
    Element value = element();
    for (const Value &component : value)
      cells.push_back(writer.array("cells", component.type, threads, AddressSpace::Shared));

    if (reduction.order == Order::Tree && threads > waveSize && threads % waveSize == 0) {
      value = withCarry(scanLanes(value), place);
    } else {
      for (unsigned distance = 1; distance < threads; distance *= 2)
        value = takeIn(throughCells(value, place, before(place, distance)), value,
                       isAtLeast(place, distance));
    }
    if (reduction.scan == Scan::None)
      value = throughCells(value, place, writer.index(threads - 1));
    if (reduction.scan == Scan::Exclusive)
      value = choose(isAtLeast(place, 1), throughCells(value, place, before(place, 1)), identity());
    return deliver(value);
  }

private:
  bool isReverse() const { return reduction.scan == Scan::Reverse; }
  Kind secondKind() const {
    Kind larger = reduction.type.isFloat() ? Kind::MaxNum : Kind::SMax;
    return reduction.kind == Kind::Add ? larger : Kind::Add;
  }

  Element element() {
    Value operand = context.operand();
    switch (reduction.combiner) {
    case Combiner::Plain:
      return {operand};
    case Combiner::Arg:
      return {operand, writer.convert(writer.threadId(), {i32})};
    case Combiner::Segmented:
      return {operand, writer.convert(context.input("head", {i1}), {i32})};
    default:
      return {operand, context.input("partner", operand.type)};
    }
  }

  Element identity() {
    Type type{reduction.type};
    Value first = context.identity(type);
    switch (reduction.combiner) {
    case Combiner::Plain:
      return {first};
    case Combiner::Arg:
      return {first, writer.constant({i32}, Bits(INT32_MAX))};
    case Combiner::Affine:
      return {first, context.identity(type, Kind::Mul)};
    case Combiner::Segmented:
      return {first, writer.constant({i32}, Bits(0))};
    default:
      return {first, context.identity(type, secondKind())};
    }
  }

  Element choose(const Value &condition, const Element &ifTrue, const Element &ifFalse) {
    Element chosen;
    for (auto [a, b] : llvm::zip_equal(ifTrue, ifFalse))
      chosen.push_back(writer.select(condition, a, b));
    return chosen;
  }

  Element combine(const Element &a, const Element &b) {
    if (reduction.combiner == Combiner::Arg)
      return choose(beats(context, b, a), b, a);
    Value left =
        reduction.combiner == Combiner::Affine ? context.step(Kind::Mul, a[0], b[1]) : a[0];
    Value first = steps.combineOrRepeat(left, b[0]);
    switch (reduction.combiner) {
    case Combiner::Plain:
      return {first};
    case Combiner::Affine:
      return {first, context.step(Kind::Mul, a[1], b[1])};
    case Combiner::Segmented: {
      Value isHead = writer.compare(Predicate::NotEqual, b[1], writer.constant({i32}, Bits(0)));
      return {writer.select(isHead, b[0], first), writer.combine(Kind::Or, a[1], b[1])};
    }
    default:
      return {first, context.step(secondKind(), a[1], b[1])};
    }
  }

  /// `earlier` may be anything where it does not exist.
  Element takeIn(const Element &earlier, const Element &own, const Value &exists) {
    if (reduction.order == Order::Tree)
      return combine(choose(exists, earlier, identity()), own);
    return choose(exists, combine(earlier, own), own);
  }

  Value deliver(const Element &value) {
    if (value.size() > 1 &&
        (reduction.combiner == Combiner::Arg || context.detail(Detail::Variant, 3, 11) < 2))
      context.output("partners", value[1]);
    return value[0];
  }

  Value isAtLeast(const Value &place, unsigned bound) {
    return writer.compare(Predicate::UnsignedAtLeast, place, writer.index(bound));
  }

  //===- Within a wave ----------------------------------------------------===//

  /// The lane's place in its cluster, counted from where the scan starts.
  Value placeIn(unsigned size) {
    Value place = writer.combine(Kind::And, writer.threadId(), writer.index(size - 1));
    return isReverse() ? writer.combine(Kind::Xor, place, writer.index(size - 1)) : place;
  }

  /// From the lane `distance` across, or in a scan from the one that far before this one.
  Value shuffle(const Value &value, unsigned distance, bool isAcross) {
    bool isMlir = writer.recipe.language() == Language::Mlir;
    if (isMlir || !writer.target.isAmd()) {
      llvm::StringRef mode = isAcross ? (isMlir ? "xor" : "bfly") : isReverse() ? "down" : "up";
      Value offset = writer.constant({i32}, Bits(distance));
      return isMlir ? gpuShuffle(writer, mode, value, offset).first
                    : nvvmShuffle(context, mode, value, offset);
    }
    Kind toSource = isAcross ? Kind::Xor : isReverse() ? Kind::Add : Kind::Sub;
    Value source = writer.combine(toSource, amdLaneId(context), writer.index(distance));
    source = writer.combine(Kind::And, source, writer.index(writer.target.waveSize - 1));
    return moveAsWords(writer, value,
                       [&](const Value &word) { return bpermute(writer, word, source); });
  }

  Element receive(const Element &value, unsigned distance, bool isAcross, DppControl control) {
    Element received;
    for (auto [component, neutral] : llvm::zip_equal(value, identity())) {
      const Value &old = neutral;
      auto move = [&](const Value &word) {
        return moveByDpp(context, word, word.type == old.type ? old : word, control);
      };
      received.push_back(reduction.op == Op::DppFold ? moveWhole(writer, component, move)
                                                     : shuffle(component, distance, isAcross));
    }
    return received;
  }

  Element butterfly(Element value) {
    for (unsigned distance = 1; distance < clusterOf(context); distance *= 2)
      value = combine(value, receive(value, distance, /*isAcross=*/true,
                                     {dpp::butterfly[llvm::Log2_32(distance) % 4]}));
    return value;
  }

  Element scanLanes(Element value) {
    constexpr unsigned row = 16;
    unsigned size = clusterOf(context);
    bool isDpp = reduction.op == Op::DppFold;
    for (unsigned distance = 1; distance < size; distance *= 2) {
      DppControl control =
          distance >= row
              ? dpp::acrossRows(distance)
              : DppControl{(isReverse() ? dpp::rowShiftLeft : dpp::rowShiftRight) + distance};
      Element earlier = receive(value, distance, /*isAcross=*/false, control);
      // The old value of a move is the identity, and that is what lets the back end fold it.
      if (isDpp && reduction.order == Order::Tree && size >= row && reduction.type.width > 8) {
        value = combine(earlier, value);
        continue;
      }
      unsigned span = isDpp ? std::min(size, std::max(row, 2 * distance)) : size;
      value = takeIn(earlier, value, isAtLeast(placeIn(span), distance));
    }
    return value;
  }

  Element shiftedLanes(const Element &value) {
    unsigned size = clusterOf(context);
    DppControl control{size > 16 ? dpp::waveShiftRight : dpp::rowShiftRight + 1};
    Element earlier = receive(value, 1, /*isAcross=*/false, control);
    return choose(isAtLeast(placeIn(size), 1), earlier, identity());
  }

  //===- Across a workgroup -----------------------------------------------===//

  Value before(const Value &place, unsigned distance) {
    Value clamped = writer.combine(Kind::UMax, place, writer.index(distance));
    return writer.combine(Kind::Sub, clamped, writer.index(distance));
  }

  void store(const Element &value, const Value &place) {
    for (auto [component, array] : llvm::zip_equal(value, cells))
      writer.store(component, array, place);
  }

  Element load(const Value &place) {
    Element value;
    for (const Array &array : cells)
      value.push_back(writer.load(array, place));
    return value;
  }

  /// Each thread leaves its value at its place, and takes the one at `source`.
  Element throughCells(const Element &value, const Value &place, const Value &source) {
    store(value, place);
    writer.barrier();
    Element taken = load(source);
    writer.barrier();
    return taken;
  }

  /// The last lane of each wave shares its total, and each wave takes in those before it.
  Element withCarry(Element value, const Value &place) {
    unsigned waveSize = writer.target.waveSize;
    writer.branch(isAtLeast(placeIn(waveSize), waveSize - 1), {}, [&] {
      store(value, place);
      return Value();
    });
    writer.barrier();
    for (unsigned first = writer.recipe.block.threads(); (first -= waveSize) > 0;) {
      Element total = load(writer.index(first - 1));
      value = choose(isAtLeast(place, first), combine(total, value), value);
    }
    writer.barrier();
    return value;
  }

  Context &context;
  Writer &writer;
  const Reduction &reduction;
  Steps steps;
  llvm::SmallVector<Array, 2> cells;
};

} // namespace

Value writeWaveFold(Context &context) {
  return FoldWriter(context, llvm::Log2_32(clusterOf(context))).inWave();
}

Value writeBlockFold(Context &context) {
  return FoldWriter(context, llvm::Log2_32_Ceil(context.writer.recipe.block.threads())).inBlock();
}

} // namespace lanecheck::gen
