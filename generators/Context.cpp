#include "generators/Context.h"
#include "generators/Ops.h"
#include "generators/Random.h"

#include "llvm/Support/MathExtras.h"

using llvm::SmallVector;
using llvm::StringRef;

namespace lanecheck::gen {

static constexpr unsigned maxTrips = 4;

/// Memory holds only whole, regular widths: what lies in the padding of an i20 is unspecified.
static Type inMemory(Type type) {
  if (type.element.isFloat())
    return type;
  return type.with(ScalarType::integer(std::max(8U, llvm::bit_ceil<unsigned>(type.element.width))));
}

static AddressSpace usualSpace(const Writer &writer) {
  return writer.recipe.language() == Language::Mlir ? AddressSpace::Generic : AddressSpace::Global;
}

//===- Constants
//-------------------------------------------------------------------------------===//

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
    if (kind == Kind::MinNum || kind == Kind::Minimum)
      return largest;
    return kind == Kind::MaxNum || kind == Kind::Maximum ? largest | sign : sign;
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

Value Context::identity(Type type) {
  return writer.constant(type, identityBits(reduction.kind, type.element, reduction.fastMath));
}

//===- Inputs and outputs
//----------------------------------------------------------------------===//

unsigned Context::columnCount() const {
  return reduction.op == Op::ScalarChain ? reduction.length() : 1;
}

Value Context::read(StringRef name, Type type, bool isUniform, AddressSpace space) {
  Type stored = inMemory(type);
  if (!writer.recipe.isKernel) {
    bool passesAsItIs = !type.length || type.element == i1;
    return writer.convert(writer.argument(name, passesAsItIs ? type : stored), type);
  }
  if (isUniform && !type.length && detail(Detail::ByValue, 2))
    return writer.convert(writer.argument(name, stored), type);

  unsigned count = isUniform ? 1 : writer.recipe.block.threads();
  Value index = isUniform ? writer.index(0) : writer.threadId();
  if (row) {
    index = writer.combine(Kind::Add, index, writer.combine(Kind::Mul, row, writer.index(count)));
    count *= maxTrips;
  }
  if (unsigned columns = columnCount(); columns > 1) {
    index = writer.combine(Kind::Mul, index, writer.index(columns));
    index = writer.combine(Kind::Add, index, writer.index(column));
    count *= columns;
  }
  Array &array = arrays[name];
  if (!array.count)
    array = writer.array(name, stored, count, space);
  return writer.convert(writer.load(array, index), type);
}

Value Context::input(StringRef name, Type type) {
  return read(name, type, /*isUniform=*/false, usualSpace(writer));
}

Value Context::storable(const Value &value) { return writer.convert(value, inMemory(value.type)); }

void Context::output(StringRef name, const Value &value) {
  Value stored = storable(value);
  Array array = writer.array(name, stored.type, writer.recipe.block.threads(), usualSpace(writer));
  writer.store(stored, array, writer.threadId());
}

/// Each thread takes the value of the thread opposite, or all take that of the last.
Value Context::throughShared(const Value &value, bool isUniform) {
  unsigned threads = writer.recipe.block.threads();
  Array array = writer.array("shared", value.type, threads, AddressSpace::Shared);
  writer.store(value, array, writer.threadId());
  writer.barrier();
  Value other = writer.index(threads - 1);
  if (!isUniform)
    other = writer.combine(Kind::Sub, other, writer.threadId());
  return writer.load(array, other);
}

/// The index depends on the thread, so that the array is not simply replaced by its value.
Value Context::throughPrivate(const Value &value) {
  Array array = writer.array("own", value.type, 2, AddressSpace::Private);
  Value zero = writer.index(0), one = writer.index(1);
  writer.store(value, array, zero);
  writer.store(someConstant(value.type, Detail::OtherConstant), array, one);
  Value slot = writer.combine(Kind::And, writer.threadId(), one);
  writer.store(value, array, slot);
  return writer.load(array, slot);
}

//===- The operand
//-----------------------------------------------------------------------------===//

ScalarType Context::sourceType() const {
  SmallVector<ScalarType, 5> choices = {reduction.type};
  if (reduction.feed == Feed::ZeroExtend || reduction.feed == Feed::SignExtend)
    choices = narrowerTypes(reduction.type);
  else if (reduction.feed == Feed::Truncate)
    choices = widerTypes(reduction.type);
  else if (reduction.feed == Feed::Compare)
    choices = {i32, f32, i8, f16, i64};
  else if (reduction.feed == Feed::Multiply && reduction.operand != Operand::Previous)
    choices.append(narrowerTypes(reduction.type));
  return choices[detail(Detail::SourceType, choices.size())];
}

Type Context::operandType() const {
  return {sourceType(), reduction.op == Op::ScalarChain ? 0 : reduction.length()};
}

Value Context::loadOperand(Type type) {
  bool isUniform = reduction.operand == Operand::Uniform;
  if (reduction.space == AddressSpace::Shared)
    return writer.convert(throughShared(input("in", inMemory(type)), isUniform), type);
  if (reduction.space == AddressSpace::Private) {
    Value value = read("in", inMemory(type), isUniform, usualSpace(writer));
    return writer.convert(throughPrivate(value), type);
  }
  return read("in", type, isUniform, reduction.space);
}

Value Context::source(Type type) {
  auto spread = [&](const Value &value) {
    return value.type.length == type.length ? value : writer.splat(value, type.length);
  };
  switch (reduction.operand) {
  case Operand::Loaded:
  case Operand::Uniform:
    return loadOperand(type);
  case Operand::Constant:
    return someConstant(type, Detail::Constant);
  case Operand::Splat:
    return spread(loadOperand({type.element}));
  case Operand::PartlyConstant: {
    if (columnCount() > 1)
      return detail(Detail::Bits, 3, column) == column % 2 ? loadOperand(type)
                                                           : someConstant(type, Detail::Constant);
    Value loaded = loadOperand(type);
    unsigned bound = 1 + detail(Detail::Bound, writer.recipe.block.threads(), 1);
    Value isLoaded = type.length ? someMask(type.length)
                                 : writer.compare(Predicate::UnsignedLess, writer.threadId(),
                                                  writer.index(bound));
    return writer.select(isLoaded, loaded, someConstant(type, Detail::Constant));
  }
  case Operand::ThreadId: {
    Value id = spread(writer.convert(writer.threadId(), {type.element}));
    if (!detail(Detail::Variant, 2, 1))
      return id;
    return writer.combine(Kind::Add, id, someConstant(type, Detail::Constant));
  }
  case Operand::Previous: {
    Value loaded = loadOperand(type);
    return writer.combine(Kind::Sub, loaded, spread(previous));
  }
  }
  llvm_unreachable("unknown operand");
}

Value Context::feed(const Value &value) {
  Type type = value.type.with(reduction.type);
  bool isSigned = detail(Detail::Signedness, 2);
  switch (reduction.feed) {
  case Feed::None:
    return value;
  case Feed::ZeroExtend:
  case Feed::SignExtend:
  case Feed::Truncate:
    return writer.convert(value, type, reduction.feed == Feed::SignExtend);
  case Feed::Compare: {
    auto predicate = static_cast<Predicate>(detail(Detail::Predicate, 6));
    Value other = detail(Detail::Variant, 2, 2) ? input("other", value.type)
                                                : someConstant(value.type, Detail::OtherConstant);
    return writer.convert(writer.compare(predicate, value, other), type, isSigned);
  }
  case Feed::Select: {
    Value keep = input("keep", type.with(i1));
    return writer.select(keep, value, identity(type));
  }
  case Feed::Multiply: {
    Value left = writer.convert(value, type, isSigned);
    Value right = writer.convert(input("other", value.type), type, isSigned);
    return writer.combine(Kind::Mul, left, right, reduction.fastMath & Contract);
  }
  case Feed::Negate:
    return writer.negate(value);
  }
  llvm_unreachable("unknown feed");
}

Value Context::operand() { return feed(staged ? staged : source(operandType())); }

Value Context::operandElement(unsigned position) {
  column = position;
  Value value = operand();
  column = 0;
  return value;
}

Value Context::start(Type type) {
  if (reduction.start == Start::None)
    return {};
  return reduction.start == Start::Loaded ? input("start", type)
                                          : someConstant(type, Detail::StartConstant);
}

Value Context::step(Kind kind, const Value &left, const Value &right) {
  if (!reduction.usesSelect || kind < Kind::SMin || kind > Kind::UMax)
    return writer.combine(kind, left, right, reduction.fastMath);
  static constexpr Predicate leftWins[] = {Predicate::SignedLess, Predicate::SignedGreater,
                                           Predicate::UnsignedLess, Predicate::UnsignedAtLeast};
  Predicate predicate = leftWins[static_cast<unsigned>(kind) - static_cast<unsigned>(Kind::SMin)];
  return writer.select(writer.compare(predicate, left, right), left, right);
}

//===- Control flow
//----------------------------------------------------------------------------===//

/// Whether some lanes of a wave may come to the op without the others.
bool Context::mayDiverge() const {
  if (reduction.op == Op::ReduxSync)
    return reduction.control == Control::LaneBranch;
  return infoOf(reduction.op).reach <= Reach::ActiveLanes;
}

Context::LaneTest Context::laneTest() const {
  unsigned waveSize = writer.target.waveSize;
  if (!mayDiverge())
    return {waveSize, 1, false};
  unsigned masks[] = {1, 3, 6, 17, waveSize - 1, waveSize - 1};
  unsigned mask = masks[detail(Detail::Lanes, std::size(masks))];
  unsigned bound = 1 + detail(Detail::Bound, std::min(mask, writer.recipe.block.threads()));
  return {mask, bound, detail(Detail::Lanes, 2, 1) == 1};
}

uint32_t Context::activeLanes() const {
  LaneTest test = laneTest();
  uint32_t lanes = 0;
  for (unsigned lane = 0; lane < std::min(32U, writer.recipe.block.threads()); ++lane)
    if (!mayDiverge() || ((lane & test.mask) < test.bound) != test.isInverted)
      lanes |= 1U << lane;
  return lanes;
}

Value Context::inLoop(const Value &trips, const Value &initial) {
  return writer.loop(trips, initial, [&](const Value &iteration, const Value &carried) {
    if (detail(Detail::Trips, 4, 1))
      row = iteration;
    Value result = infoOf(reduction.op).write(*this);
    row = {};
    return result ? writer.combine(reduction.kind, carried, result) : result;
  });
}

Value Context::controlled() {
  auto body = [&] { return infoOf(reduction.op).write(*this); };
  if (reduction.control == Control::Straight)
    return body();

  Value fallback;
  if (std::optional<unsigned> length = resultLength(reduction))
    fallback = someConstant({reduction.type, *length}, Detail::OtherConstant);
  auto loadFlag = [&](Type type) { return read("flag", type, !mayDiverge(), usualSpace(writer)); };
  auto tripsFrom = [&](const Value &count) {
    Value low = writer.combine(Kind::And, count, writer.index(maxTrips - 1));
    return writer.combine(Kind::Add, low, writer.index(1));
  };
  switch (reduction.control) {
  case Control::LaneBranch: {
    LaneTest test = laneTest();
    Value bits = writer.combine(Kind::And, writer.threadId(), writer.index(test.mask));
    Predicate predicate = test.isInverted ? Predicate::UnsignedAtLeast : Predicate::UnsignedLess;
    return writer.branch(writer.compare(predicate, bits, writer.index(test.bound)), fallback, body);
  }
  case Control::DataBranch:
    return writer.branch(loadFlag(Type::integer(1)), fallback, body);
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

//===- The whole
//-------------------------------------------------------------------------------===//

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
    return writer.combine(kind, input("extra", result.type), result);
  }
  case Use::Compare:
    return writer.compare(static_cast<Predicate>(detail(Detail::Predicate, 6, 1)), result,
                          input("limit", result.type));
  default:
    return result;
  }
}

Context::Results Context::write() {
  unsigned threads = writer.recipe.block.threads();
  auto inOneThread = [&](unsigned thread, llvm::function_ref<void()> body) {
    Value isChosen = writer.compare(Predicate::Equal, writer.threadId(), writer.index(thread));
    writer.branch(isChosen, {}, [&] {
      body();
      return Value();
    });
  };

  if (reduction.space == AddressSpace::Shared)
    staged = source(operandType());
  if (reduction.isSharedCell) {
    atomicCells = writer.array("cell", {reduction.type}, 1, AddressSpace::Shared);
    inOneThread(
        0, [&] { writer.store(input("start", {reduction.type}), atomicCells, writer.index(0)); });
    writer.barrier();
  } else if (reduction.op == Op::Atomic) {
    atomicCells = writer.array("cell", {reduction.type}, threads, AddressSpace::Global);
  }

  Value reduced = controlled();

  if (reduction.isSharedCell) {
    writer.barrier();
    output("final", writer.load(atomicCells, writer.index(0)));
  }
  if (!reduced)
    return {};
  Value used = use(reduced);
  if (!writer.recipe.isKernel)
    return {reduced, used.type.length ? storable(used) : used};
  if (reduction.use == Use::OneLane)
    inOneThread(detail(Detail::Lanes, threads, 2), [&] { output("out", used); });
  else
    output("out", used);
  return {reduced, {}};
}

} // namespace lanecheck::gen
