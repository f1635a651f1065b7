// Reductions written as a loop over memory, for the vectoriser and the unroller to recognise.

#include "generators/Steps.h"

using llvm::formatv;

namespace lanecheck::gen {

static std::vector<std::string> propertiesOf(const Context &context) {
  Hint hint = context.reduction.hint;
  std::vector<std::string> properties;
  auto add = [&](llvm::StringRef name, llvm::StringRef type, unsigned value) {
    properties.push_back(formatv(R"(!{{!"llvm.loop.{0}", {1} {2}})", name, type, value));
  };
  if (hint == Hint::Unroll)
    add("unroll.count", "i32", 2 + context.detail(Detail::Copies, 3, 1));
  else if (hint != Hint::None)
    // Otherwise a short loop is gone before the vectoriser sees it.
    properties.emplace_back(R"(!{!"llvm.loop.unroll.disable"})");
  if (hint >= Hint::Interleave) {
    bool isInterleaved = hint == Hint::Interleave || context.detail(Detail::Copies, 3, 1) == 2;
    add("interleave.count", "i32", isInterleaved ? 2 : 1);
    add("vectorize.width", "i32",
        hint == Hint::Interleave ? 1 : 2 << context.detail(Detail::Width, 3));
  }
  if (hint == Hint::Predicate)
    add("vectorize.predicate.enable", "i1", 1);
  return properties;
}

/// `body` takes the element's position and the result so far.
static Value overElements(Context &context, Order order, Writer::LoopBody body) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  unsigned length = reduction.length();
  Value trips = writer.index(length);
  if (reduction.mask == Mask::Prefix)
    trips = writer.combine(Kind::Sub, trips,
                           writer.combine(Kind::UMin, writer.threadId(), writer.index(length - 1)));
  Value start = context.start({reduction.type});
  auto iterate = [&](const Value &iteration, const Value &carried) {
    Value position = iteration;
    if (order == Order::Sequential)
      position = writer.combine(Kind::Sub, writer.index(length - 1), iteration);
    else if (order == Order::Rotate)
      position =
          writer.combine(Kind::And, writer.combine(Kind::Add, iteration, writer.index(length / 2)),
                         writer.index(llvm::bit_floor(length) - 1));
    return context.atPosition(position, [&] { return body(position, carried); });
  };
  return writer.loop(trips, start ? start : context.identity({reduction.type}), iterate,
                     propertiesOf(context));
}

Value writeScalarLoop(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  bool hasTwoSteps = reduction.order == Order::Tree || reduction.flaw == Flaw::Omits ||
                     reduction.flaw == Flaw::MixesKinds;
  return overElements(context, reduction.order, [&](const Value &position, const Value &carried) {
    Value element = context.operand();
    auto accumulate = [&] {
      Steps steps(context, hasTwoSteps ? 2 : 1);
      bool isSwapped = context.detail(Detail::Variant, 4) == 3;
      Value result = isSwapped ? steps.combineOrRepeat(element, carried)
                               : steps.combineOrRepeat(carried, element);
      return hasTwoSteps ? steps.combineOrRepeat(result, context.input("second", element.type))
                         : result;
    };
    if (reduction.mask == Mask::None || reduction.mask == Mask::Prefix)
      return accumulate();
    Value counts =
        reduction.mask == Mask::Loaded
            ? context.input("mask", {i1})
            : writer.compare(Predicate::NotEqual,
                             writer.combine(Kind::And, position, writer.index(3)), writer.index(1));
    if (context.detail(Detail::Bits, 3) == 2)
      return writer.branch(counts, carried, accumulate);
    return writer.select(counts, accumulate(), carried);
  });
}

/// Of the elements that pass a test: how many there are, whether there is one, or the place of the
/// first or the last.
Value writeSelectLoop(Context &context) {
  Writer &writer = context.writer;
  const Reduction &reduction = context.reduction;
  Type type{reduction.type};
  Order order = reduction.kind == Kind::UMin ? Order::Sequential : Order::Split;
  return overElements(context, order, [&](const Value &position, const Value &carried) {
    Value passes = writer.compare(context.somePredicate(2), context.operand(),
                                  context.someConstant(type, Detail::Bound));
    Value found;
    if (reduction.kind == Kind::Add)
      found = writer.combine(Kind::Add, carried, writer.constant(type, Bits(1)));
    else if (reduction.kind == Kind::Or)
      found = context.someConstant(type, Detail::Positions);
    else
      found = writer.convert(position, type);
    // Near the ends of its range, a position may meet the value that stands for none.
    if (isMinOrMax(reduction.kind) && context.detail(Detail::Variant, 2))
      found = writer.combine(Kind::Add, found, context.someConstant(type, Detail::Positions));
    return writer.select(passes, found, carried);
  });
}

} // namespace lanecheck::gen
