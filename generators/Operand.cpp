// The values that a reduction takes: where they come from, and what is done to them first.

#include "generators/Context.h"
#include "generators/Expression.h"
#include "generators/Ops.h"

#include <numeric>

using llvm::SmallVector;

namespace lanecheck::gen {

/// Each thread takes the value of the thread opposite, or all take that of the last.
Value Context::throughShared(const Value &value, bool isUniform) {
  unsigned threads = writer.recipe.block.threads();
  Array array = writer.array("shared", value.type, threads, AddressSpace::Shared, qualifiers());
  writer.store(value, array, writer.threadId());
  writer.barrier();
  Value other = writer.index(threads - 1);
  if (!isUniform)
    other = writer.combine(Kind::Sub, other, writer.threadId());
  return writer.load(array, other);
}

/// The index depends on the thread, so that the array is not simply replaced by its value. A plain
/// function has no thread id, and makes the accesses volatile.
Value Context::throughPrivate(const Value &value) {
  Qualifiers kept = qualifiers();
  kept.isVolatile |= !writer.recipe.isKernel;
  Array array = writer.array("own", value.type, 2, AddressSpace::Private, kept);
  Value zero = writer.index(0), one = writer.index(1);
  writer.store(value, array, zero);
  writer.store(someConstant(value.type, Detail::OtherConstant), array, one);
  Value slot = writer.combine(Kind::And, ownIndex(), one);
  writer.store(value, array, slot);
  return writer.load(array, slot);
}

ScalarType Context::sourceType() const {
  SmallVector<ScalarType, 5> choices = {reduction.type};
  if (reduction.feed == Feed::ZeroExtend || reduction.feed == Feed::SignExtend)
    choices = narrowerTypes(reduction.type);
  else if (reduction.feed == Feed::Truncate)
    choices = widerTypes(reduction.type);
  else if (reduction.feed == Feed::Compare)
    choices = {i32, f32, i8, f16, i64};
  else if (llvm::is_contained({Feed::Multiply, Feed::Difference}, reduction.feed) &&
           reduction.operand != Operand::Previous)
    choices.append(narrowerTypes(reduction.type));
  return choices[detail(Detail::SourceType, choices.size())];
}

Type Context::operandType() const { return {sourceType(), operandLength(reduction)}; }

Value Context::loadOperand(Type type) {
  bool isUniform = reduction.operand == Operand::Uniform;
  if (reduction.space == AddressSpace::Shared)
    return writer.convert(throughShared(input("in", inMemory(type)), isUniform), type);
  if (reduction.space == AddressSpace::Private) {
    Value value = read("in", inMemory(type), isUniform, usualSpace());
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
    Value id = writer.threadId();
    if (loopPosition)
      id = writer.combine(Kind::Add, id, loopPosition);
    id = spread(writer.convert(id, {type.element}));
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

Value Context::adjusted(const Value &value) {
  static constexpr Kind kinds[] = {Kind::Add, Kind::Mul, Kind::And, Kind::Or, Kind::Xor};
  ScalarType type = value.type.element;
  unsigned choice = detail(Detail::OtherKind, type.isFloat() ? 2 : std::size(kinds) + 2, 2);
  if (choice < std::size(kinds))
    return writer.combine(kinds[choice], value, someConstant(value.type, Detail::Adjustment));
  Value amount = writer.constant(value.type, Bits(detail(Detail::Adjustment, type.width)));
  return choice % 2 ? writer.shiftLeft(value, amount) : writer.shiftRight(value, amount);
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
    Predicate predicate = somePredicate(0);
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
    bool isSquare = detail(Detail::Variant, 6, 3) == 5;
    // Dot-product instructions take a signed factor with an unsigned one too.
    bool isOtherSigned = isSigned != (detail(Detail::Signedness, 6, 2) == 5);
    Value right = isSquare ? left : writer.convert(input("other", value.type), type, isOtherSigned);
    return writer.combine(Kind::Mul, left, right, reduction.fastMath & Contract);
  }
  case Feed::Negate:
    return writer.negate(value);
  case Feed::Absolute:
    return writer.absolute(value);
  case Feed::Difference: {
    Value left = writer.convert(value, type, isSigned);
    Value right = writer.convert(input("other", value.type), type, isSigned);
    if (type.element.isFloat() || detail(Detail::Variant, 2, 3))
      return writer.absolute(writer.combine(Kind::Sub, left, right));
    Value larger = writer.combine(isSigned ? Kind::SMax : Kind::UMax, left, right);
    Value smaller = writer.combine(isSigned ? Kind::SMin : Kind::UMin, left, right);
    return writer.combine(Kind::Sub, larger, smaller);
  }
  case Feed::Adjust:
    return adjusted(value);
  case Feed::Clamp: {
    bool isFloat = type.element.isFloat();
    Kind atLeast = isFloat ? Kind::MaxNum : isSigned ? Kind::SMax : Kind::UMax;
    Kind atMost = isFloat ? Kind::MinNum : isSigned ? Kind::SMin : Kind::UMin;
    // Both vendors have a modifier for the range from 0 to 1.
    bool saturates = isFloat && detail(Detail::Variant, 3, 10) == 0;
    Value raised = writer.combine(atLeast, value,
                                  saturates ? writer.constant(type, Bits(0))
                                            : someConstant(type, Detail::Adjustment));
    return writer.combine(atMost, raised,
                          saturates ? writer.constant(type, oneBits(type.element.format))
                                    : someConstant(type, Detail::OtherConstant));
  }
  }
  llvm_unreachable("unknown feed");
}

Value Context::shuffled(const Value &vector) {
  if (reduction.shuffle == Shuffle::None)
    return vector;
  unsigned length = vector.type.length;
  SmallVector<int, 16> positions(length);
  std::iota(positions.begin(), positions.end(), 0);
  auto anyPosition = [&](unsigned count, unsigned at) {
    return detail(Detail::Positions, count, at);
  };
  switch (reduction.shuffle) {
  case Shuffle::Permute:
  case Shuffle::Repeat:
    for (unsigned at = 1; at < length; ++at)
      std::swap(positions[at], positions[anyPosition(at + 1, at)]);
    if (reduction.shuffle == Shuffle::Repeat)
      positions[anyPosition(length, 0)] = positions[(anyPosition(length, 0) + 1) % length];
    return writer.shuffle(vector, {}, positions);
  case Shuffle::Splice:
    std::iota(positions.begin(), positions.end(), 1 + anyPosition(length - 1, 0));
    return writer.shuffle(vector, input("second", vector.type), positions);
  case Shuffle::Blend: {
    for (unsigned at = 0; at < length; ++at)
      positions[at] = (anyPosition(2 * length, at) + at + at % 2 * length) % (2 * length);
    Value second = input("second", vector.type);
    if (detail(Detail::Variant, 3, 4) < 2)
      return writer.shuffle(vector, second, positions);
    // As a butterfly of a transform leaves it.
    Value sum = writer.combine(Kind::Add, vector, second);
    return writer.shuffle(sum, writer.combine(Kind::Sub, vector, second), positions);
  }
  default:
    std::reverse(positions.begin(), positions.end());
    return writer.shuffle(vector, {}, positions);
  }
}

Value Context::operand() {
  if (passed)
    return passed;
  Value value = staged ? staged : source(operandType());
  value = detail(Detail::Variant, 3, 5) == 2 ? feed(shuffled(value)) : shuffled(feed(value));
  return expressionBefore(*this, value);
}

Value Context::atPosition(const Value &position, llvm::function_ref<Value()> body) {
  loopPosition = position;
  Value value = body();
  loopPosition = {};
  return value;
}

Value Context::operandElement(unsigned position) {
  column = position;
  Value value = operand();
  column = 0;
  return value;
}

} // namespace lanecheck::gen
