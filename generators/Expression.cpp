#include "generators/Expression.h"

#include "generators/Operations.h"
#include "generators/Ops.h"
#include "generators/Random.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include <map>

using llvm::SmallVector;

namespace lanecheck::gen {
namespace {

/// A value of the expression.
struct Node {
  Value value;
  bool mayBePoison = false;
  bool isUsed = false;

  ScalarType element() const { return value.type.element; }
};

/// Each step takes the same random numbers however many follow it, so shrinking can drop the last.
class Grammar {
public:
  Grammar(Context &context, llvm::StringRef inputPrefix, bool allowsPoison, Random random)
      : context(context), writer(context.writer), inputPrefix(inputPrefix),
        allowsPoison(allowsPoison), random(random) {}

  /// Every value that nothing else uses is part of the result.
  Value write(const Value &first, unsigned steps, std::optional<ScalarType> element) {
    length = first.type.length;
    nodes = {{first, /*mayBePoison=*/true}};
    for (; steps; --steps)
      step();
    SmallVector<Node> loose(llvm::make_filter_range(nodes, std::not_fn(&Node::isUsed)));
    ScalarType type =
        element.value_or(llvm::max_element(loose, [](const Node &left, const Node &right) {
                           return left.element().width < right.element().width;
                         })->element());
    Value result = as(type, loose.pop_back_val()).value;
    for (const Node &node : loose)
      result = writer.combine(Kind::Add, result, as(type, node).value);
    return result;
  }

private:
  using Rule = Node (Grammar::*)(const Node &);

  void step() {
    static constexpr std::pair<Rule, unsigned> rules[] = {
        {&Grammar::operated, 56},   {&Grammar::converted, 9}, {&Grammar::inWiderType, 10},
        {&Grammar::thenWidened, 8}, {&Grammar::selected, 8},  {&Grammar::inBranch, 4},
        {&Grammar::inLoop, 3}};
    Rule rule = random.pickBy(rules, [](const auto &row) { return row.second; }).first;
    Node first =
        random.percent(15) ? input(someType(nodes.back().element())) : take(nodes.size() - 1);
    Node result = (this->*rule)(first);
    result.isUsed = false;
    nodes.push_back(std::move(result));
  }

  //===- Leaves -----------------------------------------------------------===//

  Type typeOf(ScalarType element) const { return {element, length}; }

  /// Seldom of the other family: a conversion between the two is long, and hard to prove.
  ScalarType someType(ScalarType near) {
    if (near.isFloat() == random.percent(92))
      return random.oneOf({f32, f32, f32, f32, f16, f16, f16, f64, f64, bf16});
    if (random.percent(2))
      return ScalarType::integer(random.oneOf({1, 4, 24, 48, 128}));
    return random.oneOf({i32, i32, i32, i16, i16, i64, i8});
  }

  Node take(size_t index) {
    nodes[index].isUsed = true;
    return nodes[index];
  }

  Value inputOf(Type type) {
    // Each array is a parameter, so there are at most three of a type.
    char letter = static_cast<char>('a' + inputCounts[mangle(type)]++ % 3);
    return context.input(llvm::formatv("{0}_{1}_{2}", inputPrefix, mangle(type), letter).str(),
                         type);
  }

  Node input(ScalarType type) { return {inputOf(typeOf(type))}; }

  Bits edgeValue(ScalarType type) {
    Bits sign = signBit(type.width);
    if (type.isFloat()) {
      Bits infinity = infinityBits(type.format);
      Bits magnitude =
          random.percent(80)
              ? fromDouble(type.format, random.oneOf({0.0, 0.0, 1.0, 1.0, 2.0, 0.5, 4.0, 3.0}))
              : random.oneOf({infinity, infinity - 1, Bits(1), quietNaNBits(type.format)});
      return magnitude | (random.percent(35) ? sign : 0);
    }
    Bits bit = Bits(1) << someAmount(type.width), ones = ~Bits(0);
    return lowBits(type.width) & random.oneOf({Bits(1), ones, ones, sign, sign - 1, bit, bit,
                                               bit - 1, bit - 1, -bit, ~bit, bit * 0xff, ones / 3,
                                               Bits(random.below(82)) - 17, Bits(random.next())});
  }

  /// Below `width`.
  unsigned someAmount(unsigned width) {
    return random.oneOf({1U, width - 1, width - 1, width / 2, width / 2 - 1, width / 2 + 1,
                         8 * random.below(16), random.below(width)}) %
           width;
  }

  Node constantFrom(ScalarType type, llvm::function_ref<Bits()> draw) {
    SmallVector<Bits> elements(length && random.percent(25) ? length : 1);
    std::ranges::generate(elements, draw);
    return {writer.constant(typeOf(type), elements)};
  }

  Node constant(ScalarType type) {
    return constantFrom(type, [&] { return edgeValue(type); });
  }

  Value splatOf(ScalarType type, Bits bits) { return writer.constant(typeOf(type), bits); }

  /// An earlier value of the type, or else a new input, some of whose bits may be known.
  Node variable(ScalarType type, bool mustBeDefined = false) {
    SmallVector<size_t> earlier;
    for (auto [index, node] : llvm::enumerate(nodes))
      if (node.element() == type && !(mustBeDefined && node.mayBePoison))
        earlier.push_back(index);
    if (!earlier.empty() && random.percent(50))
      return take(random.pick(earlier));
    if (type.isFloat() || random.percent(75))
      return input(type);
    if (SmallVector<ScalarType, 5> narrower = narrowerTypes(type);
        !narrower.empty() && random.percent(50))
      return as(type, input(random.pick(narrower)));
    Kind kind = random.oneOf({Kind::And, Kind::And, Kind::Or, Kind::UMin});
    Value whole = input(type).value;
    return {writer.combine(kind, whole, constant(type).value)};
  }

  Node operand(ScalarType type) { return random.percent(40) ? constant(type) : variable(type); }

  Node as(ScalarType type, const Node &node) {
    return {cast(writer, node.value, type, random.percent(50)), node.mayBePoison};
  }

  //===- Operations -------------------------------------------------------===//

  const Operation &someOperation(ScalarType type) {
    return random.pickBy(operationsOn(type), [&](const Operation &operation) {
      return operation.suits(type, writer.recipe.language()) ? operation.weight : 0;
    });
  }

  Node applied(const Operation &operation, llvm::ArrayRef<Node> operands) {
    bool promises = allowsPoison && operation.promise != Promise::None && random.percent(35);
    NoWrap noWrap =
        promises ? random.oneOf({NoWrap::Signed, NoWrap::Signed, NoWrap::Unsigned, NoWrap::Both})
                 : NoWrap::None;
    return {
        apply(writer, operation, llvm::map_to_vector(operands, std::mem_fn(&Node::value)), noWrap),
        promises || llvm::any_of(operands, std::mem_fn(&Node::mayBePoison))};
  }

  Node amount(ScalarType type) {
    if (random.percent(75))
      return constantFrom(type, [&] { return someAmount(type.width); });
    Node any = variable(type);
    any.value =
        writer.combine(Kind::And, any.value, splatOf(type, llvm::bit_floor(type.width + 0U) - 1));
    return any;
  }

  /// `other` is the second operand, where the rule has chosen it. Both then have bits to spare.
  Node divided(const Operation &operation, const Node &first, const std::optional<Node> &other) {
    ScalarType type = first.element();
    Bits ones = lowBits(type.width);
    bool isSigned = operation.form == Form::SignedDivision;
    if (type.width == 1)
      return first;
    if ((other ? other->mayBePoison : random.percent(50)) || (isSigned && first.mayBePoison))
      return applied(operation, {first, constantFrom(type, [&] {
                                   Bits value = edgeValue(type);
                                   return value == 0 || value == ones ? 1 : value;
                                 })});
    Value divisor = (other ? *other : variable(type, /*mustBeDefined=*/true)).value;
    auto is = [&](const Value &value, Bits bits) {
      return writer.compare(Predicate::Equal, value, splatOf(type, bits));
    };
    Value isBad = is(divisor, 0);
    if (isSigned && !other) {
      Value isLeast = is(first.value, signBit(type.width));
      isBad =
          writer.combine(Kind::Or, isBad, writer.combine(Kind::And, isLeast, is(divisor, ones)));
    }
    return applied(operation, {first, {writer.select(isBad, splatOf(type, 1), divisor)}});
  }

  /// The carry goes into a further sum, as between the words of a long number.
  Node checked(const Operation &operation, const Node &first, const Node &second) {
    auto [value, overflows] = applyChecked(writer, operation, first.value, second.value);
    ScalarType type = first.element();
    bool mayBePoison = first.mayBePoison || second.mayBePoison;
    Node other = operand(type);
    if (random.percent(25))
      return {writer.select(overflows, other.value, value), mayBePoison || other.mayBePoison};
    nodes.push_back({value, mayBePoison});
    Kind kind = random.oneOf({Kind::Add, Kind::Sub});
    Value carry = cast(writer, overflows, type, random.percent(20));
    return {writer.combine(kind, other.value, carry), mayBePoison || other.mayBePoison};
  }

  Node operatedWith(const Node &first, const std::optional<Node> &other) {
    ScalarType type = first.element();
    const Operation &operation = someOperation(type);
    auto second = [&] { return other ? *other : operand(type); };
    switch (operation.form) {
    case Form::Unary:
    case Form::UnaryWithFlag:
      return applied(operation, first);
    case Form::Binary:
      return random.percent(25) ? applied(operation, {second(), first})
                                : applied(operation, {first, second()});
    case Form::Ternary:
      return applied(operation, {first, second(), type.isFloat() ? operand(type) : amount(type)});
    case Form::Shift:
      return applied(operation, {first, amount(type)});
    case Form::UnsignedDivision:
    case Form::SignedDivision:
      return divided(operation, first, other);
    case Form::Checked:
      return checked(operation, first, second());
    }
    llvm_unreachable("every form is handled");
  }

  //===- Rules ------------------------------------------------------------===//

  Node operated(const Node &first) { return operatedWith(first, std::nullopt); }

  Node converted(const Node &first) { return as(someType(first.element()), first); }

  /// Twice as wide, as a rule: that is what the widening instructions give.
  ScalarType widerThan(ScalarType type) {
    SmallVector<ScalarType, 5> wider = widerTypes(type);
    if (wider.empty() || (type.width == 64 && random.percent(85)))
      return type;
    return random.percent(80) ? wider.front() : random.pick(wider);
  }

  /// As in a product of which the upper half is wanted.
  Node inWiderType(const Node &first) {
    ScalarType type = first.element(), wider = widerThan(type);
    if (wider == type)
      return operated(first);
    bool isSigned = random.percent(50);
    auto widened = [&](const Node &node) {
      return Node{cast(writer, node.value, wider, isSigned), node.mayBePoison};
    };
    Node left = widened(first);
    Node result = operatedWith(left, widened(variable(type)));
    if (random.percent(60))
      return result;
    if (!type.isFloat() && random.percent(60))
      result.value = writer.shiftRight(result.value, splatOf(wider, type.width));
    return as(type, result);
  }

  Node thenWidened(const Node &first) {
    Node result = operated(first);
    return as(widerThan(result.element()), result);
  }

  Value compared(const Value &left, const Value &right) {
    return writer.compare(static_cast<Predicate>(random.below(predicateCount)), left, right);
  }

  Node selected(const Node &first) {
    ScalarType type = first.element();
    Node other = operand(type);
    Node tested = random.percent(60) ? first : variable(someType(type));
    Node bound = tested.element() == type && random.percent(50) ? other : operand(tested.element());
    Value holds = compared(tested.value, bound.value);
    bool mayBePoison =
        llvm::any_of(std::array{first, other, tested, bound}, std::mem_fn(&Node::mayBePoison));
    if (random.percent(25)) {
      Kind kind = random.oneOf({Kind::Add, Kind::Sub});
      Value number = cast(writer, holds, type, random.percent(30));
      return {writer.combine(kind, first.value, number), mayBePoison};
    }
    bool isSwapped = random.percent(50);
    return {
        writer.select(holds, (isSwapped ? other : first).value, (isSwapped ? first : other).value),
        mayBePoison};
  }

  /// One or two steps from `first`, whose values are seen only within them.
  Node nested(Node first) {
    size_t outer = nodes.size();
    ScalarType type = first.element();
    first.isUsed = false;
    nodes.push_back(std::move(first));
    ++depth;
    for (unsigned steps = random.between(1, 2); steps; --steps)
      step();
    --depth;
    Node result = as(type, nodes.back());
    nodes.resize(outer);
    return result;
  }

  /// A small number that differs between lanes.
  Value laneNumber(unsigned mask) {
    Value number = writer.recipe.isKernel && random.percent(85)
                       ? writer.threadId()
                       : writer.convert(inputOf({i32}), Type::index());
    return writer.combine(Kind::And, number, writer.index(mask));
  }

  Node inBranch(const Node &first) {
    if (depth == deepest)
      return operated(first);
    Value left = random.percent(40) ? laneNumber(3) : inputOf({i32});
    Value holds = compared(left, writer.constant(left.type, Bits(random.between(1, 2))));
    Node otherwise = random.percent(70) ? first : operand(first.element()), taken;
    Value merged = writer.branch(holds, otherwise.value, [&] {
      taken = nested(first);
      return taken.value;
    });
    return {merged, taken.mayBePoison || otherwise.mayBePoison};
  }

  Node inLoop(const Node &first) {
    if (depth == deepest)
      return operated(first);
    // A length that comes from data leaves no proof, and a plain function has no other.
    bool lanesLeaveApart = random.percent(writer.recipe.isKernel ? 70 : 10);
    Value trips = lanesLeaveApart ? writer.combine(Kind::Add, laneNumber(3), writer.index(1))
                                  : writer.index(random.between(2, 3));
    Value last = writer.loop(trips, first.value, [&](const Value &iteration, const Value &carried) {
      Node start{carried, /*mayBePoison=*/true};
      if (random.percent(50)) {
        // The counter is the same in all lanes within the loop, and not after it.
        Value count = cast(writer, writer.convert(iteration, {i32}), first.element(), false);
        start.value =
            writer.combine(Kind::Add, carried, length ? writer.splat(count, length) : count);
      }
      return nested(start).value;
    });
    return {last, /*mayBePoison=*/true};
  }

  static constexpr unsigned deepest = 2;

  Context &context;
  Writer &writer;
  const llvm::StringRef inputPrefix;
  const bool allowsPoison;
  Random random;
  unsigned length = 0, depth = 0;
  /// Those that dominate the place being written.
  std::vector<Node> nodes;
  std::map<std::string, unsigned> inputCounts;
};

} // namespace

Value writeExpression(Context &context) { return context.operand(); }

Value expressionBefore(Context &context, const Value &operand) {
  const Reduction &reduction = context.reduction;
  if (!reduction.stepsBefore)
    return operand;
  // An op that crosses lanes may be lowered to a loop that branches on its operand.
  bool allowsPoison = infoOf(reduction.op).reach == Reach::Thread &&
                      reduction.gather == Gather::None &&
                      context.writer.recipe.reductions.size() == 1;
  return Grammar(context, "early", allowsPoison, Random(reduction.salt, ~uint64_t(1)))
      .write(operand, reduction.stepsBefore, operand.type.element);
}

Value expressionAfter(Context &context, const Value &result) {
  const Reduction &reduction = context.reduction;
  if (!reduction.stepsAfter)
    return result;
  return Grammar(context, "late", /*allowsPoison=*/true, Random(reduction.salt, ~uint64_t(2)))
      .write(result, reduction.stepsAfter, std::nullopt);
}

} // namespace lanecheck::gen
