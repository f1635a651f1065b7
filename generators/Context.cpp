#include "generators/Context.h"
#include "generators/Expression.h"
#include "generators/Ops.h"
#include "generators/Random.h"

#include "llvm/Support/MathExtras.h"

using llvm::SmallVector;
using llvm::StringRef;

namespace lanecheck::gen {

static constexpr unsigned maxTrips = 4;
/// A memref's type has its size, and a larger grid is out of its bounds.
static constexpr unsigned maxWorkgroups = 8;

Type Context::inMemory(Type type) {
  if (type.element.isFloat())
    return type;
  return type.with(ScalarType::integer(std::max(8U, llvm::bit_ceil<unsigned>(type.element.width))));
}

AddressSpace Context::usualSpace() const {
  bool isGeneric = writer.recipe.language() == Language::Mlir ||
                   (reduction.takesPointers && reduction.space == AddressSpace::Generic);
  return isGeneric ? AddressSpace::Generic : AddressSpace::Global;
}

//===- Constants ----------------------------------------------------------===//

unsigned Context::detail(Detail detail, unsigned count, unsigned position) const {
  if (!reduction.salt)
    return 0;
  return Random(reduction.salt, uint64_t(detail) << 32 | position).below(count);
}

static SmallVector<Bits, 16> notableValues(ScalarType type, const Reduction &reduction) {
  SmallVector<Bits, 16> values;
  if (!type.isFloat()) {
    Bits sign = signBit(type.width), scattered = ~Bits(0) / 0x2f3;
    for (Bits value : {Bits(3), Bits(0), Bits(1), ~Bits(0), Bits(2), ~Bits(6), Bits(64), Bits(200),
                       sign, sign - 1, scattered})
      values.push_back(value & lowBits(type.width));
    return values;
  }
  for (double value : {3.0, 0.0, -0.0, 1.0, -1.0, 2.0, 0.5, -6.5})
    values.push_back(fromDouble(type.format, value));
  // Under these flags the whole result would be poison, and the case would test nothing.
  Bits infinity = infinityBits(type.format);
  if (!(reduction.fastMath & NoInfs))
    values.append({infinity, infinity | signBit(type.format)});
  if (!(reduction.fastMath & NoNaNs))
    values.push_back(quietNaNBits(type.format));
  if (!rounds(reduction))
    values.append({Bits(1), infinity - 1});
  return values;
}

Value Context::someConstant(Type type, Detail which) {
  SmallVector<Bits, 16> choices = notableValues(type.element, reduction), elements;
  bool isSplat = detail(which, 2) == 0;
  for (unsigned position = 0; position < (isSplat ? 1 : type.elementCount()); ++position)
    elements.push_back(choices[detail(which, choices.size(), 1 + column + position)]);
  return writer.constant(type, elements);
}

Predicate Context::somePredicate(unsigned position) const {
  return static_cast<Predicate>(detail(Detail::Predicate, predicateCount, position));
}

Value Context::someMask(unsigned length) {
  SmallVector<Bits, 16> bits = {1};
  for (unsigned position = 1; position < length; ++position)
    bits.push_back(detail(Detail::Bits, 2, position));
  std::swap(bits[0], bits[detail(Detail::Bits, length)]);
  return writer.constant({i1, length}, bits);
}

static Bits identityBits(Kind kind, ScalarType type, uint8_t fastMath) {
  if (type.isFloat()) {
    Bits sign = signBit(type.format);
    Bits largest = infinityBits(type.format) - (fastMath & NoInfs ? 1 : 0);
    if (kind == Kind::Mul)
      return oneBits(type.format);
    if (llvm::is_contained({Kind::MinNum, Kind::Minimum, Kind::MinimumNum}, kind))
      return largest;
    return isMinOrMax(kind) ? largest | sign : sign;
  }
  switch (kind) {
  case Kind::Mul:
    return 1;
  case Kind::And:
  case Kind::UMin:
    return lowBits(type.width);
  case Kind::SMin:
    return signBit(type.width) - 1;
  case Kind::SMax:
    return signBit(type.width);
  default:
    return 0;
  }
}

Value Context::identity(Type type, Kind kind) {
  return writer.constant(type, identityBits(kind, type.element, reduction.fastMath));
}

//===- Inputs and outputs -------------------------------------------------===//

unsigned Context::columnCount() const {
  return infoOf(reduction.op).has(TakesScalars) ? reduction.length() : 1;
}

Qualifiers Context::qualifiers() const {
  // On a GPU the vectoriser does not test for overlap at run time.
  bool hasHint = llvm::any_of(writer.recipe.reductions,
                              [](const Reduction &other) { return other.hint != Hint::None; });
  return {reduction.isNoAlias || hasHint, reduction.isVolatile, reduction.alignment};
}

unsigned Context::sharingThreads() const {
  return writer.recipe.isKernel ? writer.recipe.block.threads() : 1;
}

Value Context::ownIndex() { return writer.recipe.isKernel ? writer.threadId() : writer.index(0); }

Array Context::arrayOverGrid(StringRef name, Type type, unsigned count, AddressSpace space,
                             Qualifiers qualifiers) {
  return writer.array(name, type, reduction.grid == Grid::None ? count : count * maxWorkgroups,
                      space, qualifiers);
}

Value Context::indexOverGrid(const Value &index, unsigned count) {
  if (reduction.grid == Grid::None)
    return index;
  Value first = writer.combine(Kind::Mul, writer.workgroupId(), writer.index(count));
  return writer.combine(Kind::Add, first, index);
}

Value Context::read(StringRef name, Type type, bool isUniform, AddressSpace space) {
  Type stored = inMemory(type);
  if (!hasMemory()) {
    // NVPTX gets every vector of i1 wrong, so most of its cases spend their time elsewhere.
    bool passesBits = writer.target.isAmd() || detail(Detail::ByValue, 8, 1) == 7;
    bool passesAsItIs = !type.length || (type.element == i1 && passesBits);
    return writer.convert(writer.argument(name, passesAsItIs ? type : stored), type);
  }
  if (isUniform && !type.length && detail(Detail::ByValue, 2))
    return writer.convert(writer.argument(name, stored), type);

  unsigned count = isUniform ? 1 : sharingThreads();
  Value index = isUniform ? writer.index(0) : ownIndex();
  if (row) {
    index = writer.combine(Kind::Add, index, writer.combine(Kind::Mul, row, writer.index(count)));
    count *= maxTrips;
  }
  if (unsigned columns = columnCount(); columns > 1) {
    index = writer.combine(Kind::Mul, index, writer.index(columns));
    index = writer.combine(Kind::Add, index, loopPosition ? loopPosition : writer.index(column));
    count *= columns;
  }
  Array &array = arrays[name];
  if (!array.count)
    array = arrayOverGrid(name, stored, count, space, qualifiers());
  return writer.convert(writer.load(array, indexOverGrid(index, count)), type);
}

Value Context::input(StringRef name, Type type) {
  return read(name, type, /*isUniform=*/false, usualSpace());
}

Value Context::storable(const Value &value) { return writer.convert(value, inMemory(value.type)); }

Value Context::passable(const Value &value) { return value.type.length ? storable(value) : value; }

void Context::output(StringRef name, const Value &value) {
  Value stored = storable(value);
  Array array = arrayOverGrid(name, stored.type, sharingThreads(), usualSpace(), qualifiers());
  writer.store(stored, array, indexOverGrid(ownIndex(), sharingThreads()));
}

Value Context::start(Type type) {
  if (reduction.start == Start::None)
    return {};
  return reduction.start == Start::Loaded ? input("start", type)
                                          : someConstant(type, Detail::StartConstant);
}

Predicate leftWins(Kind kind) {
  switch (kind) {
  case Kind::UMin:
    return Predicate::UnsignedLess;
  case Kind::UMax:
    return Predicate::UnsignedAtLeast;
  case Kind::SMin:
  case Kind::MinNum:
  case Kind::Minimum:
  case Kind::MinimumNum:
    return Predicate::SignedLess;
  default:
    return Predicate::SignedGreater;
  }
}

Value Context::step(Kind kind, const Value &left, const Value &right) {
  uint8_t flags = reduction.fastMath;
  if (reduction.usesSelect && kind >= Kind::SMin && kind <= Kind::MaxNum)
    return writer.select(writer.compare(leftWins(kind), left, right, flags), left, right, flags);
  return writer.combine(kind, left, right, flags,
                        kind == reduction.kind ? reduction.noWrap : NoWrap::None);
}

//===- Control flow -------------------------------------------------------===//

/// Whether some lanes of a wave may come to the op without the others.
bool Context::mayDiverge() const {
  if (infoOf(reduction.op).has(HasMembers))
    return reduction.control == Control::LaneBranch || reduction.control == Control::BothArms;
  return infoOf(reduction.op).reach <= Reach::ActiveLanes;
}

Context::LaneTest Context::laneTest() const {
  unsigned waveSize = writer.target.waveSize;
  if (!mayDiverge())
    return {waveSize, 1, isOtherArm};
  unsigned masks[] = {1, 3, 6, 17, waveSize - 1, waveSize - 1};
  unsigned mask = masks[detail(Detail::Lanes, std::size(masks))];
  unsigned bound = 1 + detail(Detail::Bound, std::min(mask, writer.recipe.block.threads()));
  return {mask, bound, (detail(Detail::Lanes, 2, 1) == 1) != isOtherArm};
}

Value Context::memberMask() {
  LaneTest test = laneTest();
  uint32_t lanes = 0;
  for (unsigned lane = 0; lane < std::min(32U, writer.recipe.block.threads()); ++lane)
    if (!mayDiverge() || ((lane & test.mask) < test.bound) != test.isInverted)
      lanes |= 1U << lane;
  unsigned size = reduction.clusterSize;
  if (!size || size == 32)
    return writer.index(lanes);
  Value first = writer.combine(Kind::And, writer.threadId(), writer.index(32 - size));
  Value cluster = writer.shiftLeft(writer.index((1U << size) - 1), first);
  return writer.combine(Kind::And, cluster, writer.index(lanes));
}

Value Context::op() {
  const OpInfo &info = infoOf(reduction.op);
  if (reduction.call == Call::None)
    return info.write(*this);
  // Otherwise the callee loads it, and from private memory that means from its caller's frame.
  if (!info.has(TakesScalars) && reduction.space != AddressSpace::Private &&
      detail(Detail::Passing, 3) < 2)
    passed = passable(operand());
  Value result = writer.call(reduction.call, [&] {
    if (passed)
      passed = writer.convert(passed, passed.type.with(reduction.type));
    return info.write(*this);
  });
  passed = {};
  return result;
}

/// The op, or a pair of them.
Value Context::body() {
  Value result = op();
  if (reduction.use != Use::Pair)
    return result;
  // One pair in four has the same inputs twice.
  if (detail(Detail::Copies, 4) < 3)
    arrays.clear();
  Value other = op();
  if (detail(Detail::OtherKind, 4, 1) == 3)
    return writer.combine(Kind::Sub, result, other, reduction.fastMath);
  return step(result, other);
}

Value Context::inLoop(const Value &trips, const Value &initial) {
  return writer.loop(trips, initial, [&](const Value &iteration, const Value &carried) {
    if (detail(Detail::Trips, 4, 1))
      row = iteration;
    Value result = body();
    row = {};
    return result ? writer.combine(reduction.kind, carried, result) : result;
  });
}

Value Context::controlled() {
  if (reduction.control == Control::Straight)
    return body();

  Value fallback;
  if (std::optional<unsigned> length = resultLength(reduction))
    fallback = someConstant({reduction.type, *length}, Detail::OtherConstant);
  auto loadFlag = [&](Type type) { return read("flag", type, !mayDiverge(), usualSpace()); };
  auto tripsFrom = [&](const Value &count) {
    Value low = writer.combine(Kind::And, count, writer.index(maxTrips - 1));
    return writer.combine(Kind::Add, low, writer.index(1));
  };
  auto branchOn = [&](const Value &condition, const Value &otherwise) {
    return writer.branch(condition, otherwise, [&] { return body(); });
  };
  auto passesLaneTest = [&] {
    LaneTest test = laneTest();
    Value bits = writer.combine(Kind::And, writer.threadId(), writer.index(test.mask));
    Predicate predicate = test.isInverted ? Predicate::UnsignedAtLeast : Predicate::UnsignedLess;
    return writer.compare(predicate, bits, writer.index(test.bound));
  };
  switch (reduction.control) {
  case Control::LaneBranch:
    return branchOn(passesLaneTest(), fallback);
  case Control::BothArms: {
    Value first = branchOn(passesLaneTest(), fallback);
    isOtherArm = true;
    return branchOn(passesLaneTest(), first);
  }
  case Control::DataBranch:
    return branchOn(loadFlag(Type::integer(1)), fallback);
  case Control::LaneLoop: {
    Value count = writer.threadId();
    if (!mayDiverge())
      count = writer.shiftRight(count, writer.index(llvm::Log2_32(writer.target.waveSize)));
    return inLoop(tripsFrom(count), fallback);
  }
  case Control::DataLoop:
    return inLoop(tripsFrom(writer.convert(loadFlag(Type::integer(32)), Type::index())), fallback);
  default:
    return inLoop(writer.index(2 + detail(Detail::Trips, 2)), fallback);
  }
}

//===- The whole ----------------------------------------------------------===//

Value Context::inputOrConstant(StringRef name, Type type) {
  return detail(Detail::Variant, 2, 6) ? someConstant(type, Detail::Adjustment) : input(name, type);
}

Value Context::use(const Value &result) {
  switch (reduction.use) {
  case Use::Extend:
  case Use::Truncate: {
    SmallVector<ScalarType, 5> choices =
        reduction.use == Use::Extend ? widerTypes(reduction.type) : narrowerTypes(reduction.type);
    Type type = result.type.with(choices[detail(Detail::ResultType, choices.size())]);
    return writer.convert(result, type, detail(Detail::Signedness, 2, 1));
  }
  case Use::Combine: {
    Kind kinds[] = {Kind::Sub, reduction.kind, Kind::Add, Kind::Mul};
    Kind kind = kinds[detail(Detail::OtherKind, std::size(kinds), 1)];
    return writer.combine(kind, inputOrConstant("extra", result.type), result);
  }
  case Use::Compare:
    return writer.compare(somePredicate(1), result, inputOrConstant("limit", result.type));
  case Use::Broadcast: {
    if (!detail(Detail::Variant, 2, 7))
      return writer.broadcast(result, std::nullopt);
    unsigned lanesOfLastWave = (writer.recipe.block.threads() - 1) % writer.target.waveSize + 1;
    return writer.broadcast(result, detail(Detail::Lanes, lanesOfLastWave, 3));
  }
  default:
    return result;
  }
}

void Context::onlyIf(const Value &condition, llvm::function_ref<void()> body) {
  writer.branch(condition, {}, [&] {
    body();
    return Value();
  });
}

void Context::inOneThread(unsigned thread, llvm::function_ref<void()> body) {
  onlyIf(writer.compare(Predicate::Equal, writer.threadId(), writer.index(thread)), body);
}

/// Stores the result, or gives what the function returns.
Value Context::deliver(const Value &reduced) {
  if (reduction.gather != Gather::None) {
    inOneThread(0, [&] { gather(reduced); });
    return {};
  }
  Value used = expressionAfter(*this, use(reduced));
  if (!hasMemory() || (reduction.takesPointers && detail(Detail::Passing, 3, 1) == 2))
    return passable(used);
  if (reduction.use == Use::OneLane)
    inOneThread(detail(Detail::Lanes, sharingThreads(), 2), [&] { output("out", used); });
  else
    output("out", used);
  return {};
}

Context::Results Context::write() {
  bool isAtomic = infoOf(reduction.op).has(IsAtomic);
  bool opOrders = isAtomic && reduction.ordering != Ordering::Relaxed;
  if (reduction.space == AddressSpace::Shared)
    staged = source(operandType());
  if (isAtomic)
    prepareCells();
  if (opOrders)
    output("before", input("earlier", {i32}));

  Results results{controlled()};
  if (results.reduced)
    results.returned = deliver(results.reduced);

  synchronise();
  if (opOrders || reduction.sync != Sync::None) {
    // A uniform load may be a scalar one, which has a cache of its own.
    bool isUniform = writer.recipe.isKernel && detail(Detail::Later, 4) == 3;
    output("after", read("later", {i32}, isUniform, usualSpace()));
  }
  if (reduction.isSharedCell) {
    writer.barrier();
    output("final", writer.load(atomicCells, ownSharedCell()));
  }
  return results;
}

} // namespace lanecheck::gen
