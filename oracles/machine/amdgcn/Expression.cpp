#include "oracles/machine/amdgcn/Expression.h"

#include "oracles/machine/amdgcn/Statement.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace llvm;

namespace lanecheck::amdgcn {

unsigned specialScalarCount(const Chip &chip, bool hasVcc, bool hasFlatScratch, bool hasXnackMask) {
  // They lie in this order from the top, so each needs the room of those above it.
  if (chip.generation() == 9 && (hasFlatScratch || chip.version >= 0x940))
    return 6;
  return chip.generation() == 9 && hasXnackMask ? 4 : hasVcc ? 2 : 0;
}

namespace {
using Number = std::optional<int64_t>;

struct Operator {
  StringLiteral spelling;
  unsigned precedence;
  Number (*apply)(int64_t, int64_t);
};
} // namespace

template <typename Function>
static Number wrapping(int64_t a, int64_t b) {
  return Function()(static_cast<uint64_t>(a), static_cast<uint64_t>(b));
}
/// The assembler's comparisons give -1 for true.
template <typename Function>
static Number comparing(int64_t a, int64_t b) {
  return Function()(a, b) ? -1 : 0;
}
static Number shiftLeft(int64_t a, int64_t b) {
  return b >= 0 && b < 64 ? Number(static_cast<uint64_t>(a) << b) : std::nullopt;
}
static Number shiftRight(int64_t a, int64_t b) {
  return b >= 0 && b < 64 ? Number(static_cast<uint64_t>(a) >> b) : std::nullopt;
}
static Number divide(int64_t a, int64_t b) { return b > 0 ? Number(a / b) : std::nullopt; }

/// Longer spellings come first.
static constexpr Operator operators[] = {
    {"||", 1, wrapping<std::logical_or<>>},
    {"&&", 2, wrapping<std::logical_and<>>},
    {"==", 3, comparing<std::equal_to<>>},
    {"!=", 3, comparing<std::not_equal_to<>>},
    {"<=", 3, comparing<std::less_equal<>>},
    {">=", 3, comparing<std::greater_equal<>>},
    {"<<", 6, shiftLeft},
    {">>", 6, shiftRight},
    {"<", 3, comparing<std::less<>>},
    {">", 3, comparing<std::greater<>>},
    {"+", 4, wrapping<std::plus<>>},
    {"-", 4, wrapping<std::minus<>>},
    {"|", 5, wrapping<std::bit_or<>>},
    {"^", 5, wrapping<std::bit_xor<>>},
    {"&", 5, wrapping<std::bit_and<>>},
    {"*", 6, wrapping<std::multiplies<>>},
    {"/", 6, divide},
};

static bool takeToken(StringRef &text, StringRef token) {
  text = text.ltrim();
  return text.consume_front(token);
}

void Symbols::define(StringRef name, StringRef expression) {
  if (auto [definition, isNew] = definitions.try_emplace(name, Definition{expression}); !isNew)
    definition->second = {};
}

Number Symbols::evaluate(StringRef expression) {
  if (Number literal = parseInteger(expression))
    return literal;
  Number value = takeBinary(expression, 1);
  return expression.ltrim().empty() ? value : std::nullopt;
}

Number Symbols::takeBinary(StringRef &text, unsigned leastPrecedence) {
  Number left = takeOperand(text);
  while (left) {
    text = text.ltrim();
    const Operator *found =
        find_if(operators, [&](const Operator &row) { return text.starts_with(row.spelling); });
    if (found == std::end(operators) || found->precedence < leastPrecedence)
      break;
    text = text.drop_front(found->spelling.size());
    Number right = takeBinary(text, found->precedence + 1);
    left = right ? found->apply(*left, *right) : std::nullopt;
  }
  return left;
}

Number Symbols::takeOperand(StringRef &text) {
  constexpr unsigned maxDepth = 512;
  SaveAndRestore deeper(depth, depth + 1);
  if (depth > maxDepth)
    return std::nullopt;
  if (takeToken(text, "(")) {
    Number value = takeBinary(text, 1);
    return takeToken(text, ")") ? value : std::nullopt;
  }
  if (bool negates = takeToken(text, "-"); negates || takeToken(text, "~")) {
    Number value = takeOperand(text);
    return value ? wrapping<std::plus<>>(~*value, negates) : std::nullopt;
  }
  StringRef name = takeSymbol(text);
  if (takeToken(text, "("))
    return takeCall(name, text);
  auto found = definitions.find(name);
  if (found == definitions.end())
    return parseInteger(name);
  Definition &definition = found->second;
  if (!definition.expression.empty())
    definition.value = evaluate(std::exchange(definition.expression, {}));
  return definition.value;
}

Number Symbols::takeCall(StringRef function, StringRef &text) {
  SmallVector<int64_t> values;
  do {
    Number value = takeBinary(text, 1);
    if (!value || *value < 0 || *value > UINT32_MAX)
      return std::nullopt;
    values.push_back(*value);
  } while (takeToken(text, ","));
  if (!takeToken(text, ")"))
    return std::nullopt;

  if (function == "max")
    return *max_element(values);
  if (function == "or")
    return std::reduce(values.begin(), values.end(), int64_t{0}, std::bit_or());
  if (function == "alignto" && values.size() == 2 && values[1])
    return alignTo(values[0], values[1]);
  if (function == "extrasgprs" && values.size() == 3)
    return specialScalarCount(chip, values[0], values[1], values[2]);
  if (function == "totalnumvgprs" && values.size() == 2) {
    bool areUnified = chip.generation() == 9 && chip.version >= 0x90a;
    return areUnified && values[0] ? Number(alignTo(values[1], 4) + values[0])
                                   : *max_element(values);
  }
  return std::nullopt;
}

} // namespace lanecheck::amdgcn
