// Reductions written out as straight code, within one thread.

#include "generators/Steps.h"

#include "llvm/Support/MathExtras.h"

using llvm::ArrayRef;
using llvm::formatv;
using llvm::SmallVector;

namespace lanecheck::gen {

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
  SmallVector<int, 64> mask(positions);
  mask.resize(length, Writer::anyElement);
  bool isPadded = llvm::is_contained(positions, vector.type.length);
  return context.writer.shuffle(vector, isPadded ? context.identity(vector.type) : Value(), mask);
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

} // namespace lanecheck::gen
