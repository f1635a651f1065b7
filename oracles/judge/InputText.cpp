#include "oracles/judge/InputText.h"

#include "oracles/terms/Apply.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Regex.h"

#include <charconv>
#include <set>

using namespace llvm;

namespace lanecheck {

static std::string formatHex(Bits value) {
  return "0x" + llvm::toString(toAPInt(value, maxWidth), 16, /*Signed=*/false);
}

std::string formatValue(ScalarType type, Bits value) {
  if (!type.isFloat())
    return llvm::toString(toAPInt(value, type.width), 10, /*Signed=*/type.width > 1);
  if (isNaN(type.format, value))
    return value == quietNaNBits(type.format) ? "nan" : formatHex(value);
  char digits[32];
  double number = toDouble(type.format, value);
  char *end = type.format == Format::F64
                  ? std::to_chars(digits, std::end(digits), number).ptr
                  : std::to_chars(digits, std::end(digits), static_cast<float>(number)).ptr;
  return {digits, end};
}

static std::optional<Bits> parseValue(ScalarType type, StringRef text) {
  if (type.isFloat() && !text.starts_with("0x")) {
    APFloat number(semanticsOf(type.format));
    if (errorToBool(number.convertFromString(text, RoundingMode::NearestTiesToEven).takeError()))
      return std::nullopt;
    return toBits(number.bitcastToAPInt());
  }
  bool isNegative = text.consume_front("-");
  APInt magnitude;
  if (text.getAsInteger(text.consume_front("0x") ? 16 : 10, magnitude))
    return std::nullopt;
  Bits value = toBits(magnitude);
  return (isNegative ? -value : value) & lowBits(type.width);
}

std::string formatAllowed(ScalarType type, const Allowed &allowed) {
  if (allowed.isExact())
    return formatValue(type, allowed.value);
  if (allowed.format == Format::None && !type.isFloat())
    return formatHex(allowed.value) + " outside the bits " + formatHex(allowed.openBits);
  Allowed range = allowed.format == Format::None ? allowed.asRange(type.format) : allowed;
  if (range.isOnlyNaN())
    return "nan";
  auto bound = [&](int64_t rank) {
    return formatValue(ScalarType::floating(range.format), floatOfRank(range.format, rank));
  };
  std::string text = bound(range.lowest);
  if (range.highest != range.lowest)
    text += (range.highest == range.lowest + 1 ? " or " : " to ") + bound(range.highest);
  return range.mayBeNaN ? text + " or nan" : text;
}

std::string formatRanges(ArrayRef<unsigned> numbers) {
  SmallVector<std::string> ranges;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1)
      ++last;
    ranges.push_back(utostr(numbers[first]) + (last > first ? "-" + utostr(numbers[last]) : ""));
  }
  return join(ranges, ", ");
}

/// Spaces and equals signs separate the entries, and a quoted LLVM name may hold them.
static std::string withPlainCharacters(std::string name) {
  for (char &character : name)
    if (!isPrint(character) || character == ' ' || character == '=')
      character = '_';
  return name;
}

/// An index counts in units of its type, so in a buffer that is read at two widths one name may
/// stand for two places. These are the buffers and widths that come second to a name.
static std::set<std::pair<StringRef, unsigned>> secondWidthsOf(ArrayRef<InputValue> values) {
  std::set<std::pair<StringRef, unsigned>> second;
  DenseSet<std::tuple<StringRef, unsigned, uint64_t, unsigned>> names;
  for (const auto &[input, value] : values)
    if (input.element &&
        !names.insert({input.owner, input.lane.value_or(0), *input.element, input.skew}).second)
      second.emplace(input.owner, input.type.width);
  return second;
}

std::string formatInput(ArrayRef<InputValue> values) {
  auto sameRow = [](const Input &a, const Input &b) {
    return a.owner == b.owner && a.lane == b.lane && a.skew == b.skew && a.type == b.type;
  };
  SmallVector<InputValue> shown(
      make_filter_range(values, [](const InputValue &entry) { return entry.value != 0; }));
  if (shown.empty() && !values.empty())
    shown.push_back(values.front());
  sort(shown, [](const InputValue &a, const InputValue &b) {
    return std::tie(a.input.lane, a.input.owner, a.input.element, a.input.skew) <
           std::tie(b.input.lane, b.input.owner, b.input.element, b.input.skew);
  });

  std::set<std::pair<StringRef, unsigned>> secondWidths = secondWidthsOf(values);
  SmallVector<std::string> entries;
  for (size_t first = 0, last = 0; first < shown.size(); first = ++last) {
    auto [input, value] = shown[first];
    while (input.element && last + 1 < shown.size() && sameRow(input, shown[last + 1].input) &&
           shown[last + 1].value == value &&
           shown[last + 1].input.element == *shown[last].input.element + 1)
      ++last;
    std::string name = withPlainCharacters(input.name());
    if (last > first)
      name.insert(name.rfind(']'), ".." + utostr(*shown[last].input.element));
    if (secondWidths.contains({input.owner, input.type.width}))
      name += ":" + input.type.name();
    entries.push_back(name + "=" + formatValue(input.type, value));
  }
  return join(entries, " ");
}

Expected<Launch::InputValues> parseInput(StringRef text) {
  static const Regex range(R"(^(.*)\[([0-9]{1,7})\.\.([0-9]{1,7})\]([^]]*)$)");
  auto values = std::make_shared<StringMap<std::string>>();
  SmallVector<StringRef> entries;
  SplitString(text, entries);
  for (StringRef entry : entries) {
    auto [name, value] = entry.split('=');
    if (!parseValue(ScalarType::floating(Format::F64), value) &&
        !parseValue(ScalarType::integer(maxWidth), value))
      return createStringError("bad input '" + entry + "'; write NAME=NUMBER");
    SmallVector<StringRef, 5> parts;
    if (!range.match(name, &parts)) {
      (*values)[name] = value;
      continue;
    }
    for (auto element = std::stoul(parts[2].str()); element <= std::stoul(parts[3].str());
         ++element)
      (*values)[(parts[1] + "[" + Twine(element) + "]" + parts[4]).str()] = value;
  }
  auto firstWidths = std::make_shared<StringMap<unsigned>>();
  return [values, firstWidths](const Input &input, unsigned) -> Bits {
    std::string name = withPlainCharacters(input.name());
    unsigned width = input.type.width;
    auto entry = values->find(name + ":" + input.type.name());
    if (entry == values->end() && values->contains(name) &&
        firstWidths->try_emplace(name, width).first->second == width)
      entry = values->find(name);
    if (entry == values->end())
      return 0;
    std::optional<Bits> value = parseValue(input.type, entry->second);
    if (!value)
      undecided("the given input " + input.name() + "=" + entry->second + " is no " +
                input.type.name());
    return *value;
  };
}

std::string renameInput(StringRef input, const Signature &from, const Signature &to) {
  if (from.parameters.size() != to.parameters.size())
    return input.str();
  std::vector<std::string> entries;
  for (StringRef entry : split(input, ' ')) {
    StringRef owner = entry.take_front(entry.find_first_of("[@="));
    auto parameter = find_if(from.parameters, [&](const Parameter &p) { return p.name == owner; });
    entries.push_back(parameter == from.parameters.end()
                          ? entry.str()
                          : to.parameters[parameter - from.parameters.begin()].name +
                                entry.drop_front(owner.size()).str());
  }
  return join(entries, " ");
}

} // namespace lanecheck
