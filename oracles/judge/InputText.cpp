#include "oracles/judge/InputText.h"

#include "oracles/terms/Apply.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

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

std::optional<ParsedValue> parseValue(ScalarType type, StringRef text) {
  if (type.isFloat() && !text.starts_with("0x")) {
    APFloat number(semanticsOf(type.format));
    std::optional<APFloat::opStatus> status =
        expectedToStdOptional(number.convertFromString(text, RoundingMode::NearestTiesToEven));
    if (!status)
      return std::nullopt;
    return ParsedValue{toBits(number.bitcastToAPInt()),
                       *status == APFloat::opOK || number.isFiniteNonZero()};
  }
  bool isNegative = text.consume_front("-");
  APInt magnitude;
  if (text.getAsInteger(text.consume_front("0x") ? 16 : 10, magnitude))
    return std::nullopt;
  APInt value = magnitude.zext(std::max(magnitude.getBitWidth(), maxWidth) + 1);
  if (isNegative)
    value.negate();
  return ParsedValue{toBits(value.trunc(type.width)),
                     isNegative ? value.isSignedIntN(type.width) : value.isIntN(type.width)};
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

std::string withPlainCharacters(std::string name) {
  for (char &character : name)
    if (!isPrint(character) || character == ' ' || character == '=')
      character = '_';
  return name;
}

/// An index counts in units of its type, so in a buffer that is read at two widths one name may
/// stand for two places. These are the buffers and widths that come second to a name.
static std::set<std::pair<StringRef, unsigned>> secondWidthsOf(ArrayRef<InputValue> values) {
  std::set<std::pair<StringRef, unsigned>> second;
  DenseSet<std::tuple<StringRef, unsigned, uint64_t, unsigned, unsigned>> names;
  for (const auto &[input, value] : values)
    if (input.element && !names
                              .insert({input.owner, input.lane.value_or(0), *input.element,
                                       input.skew, input.version})
                              .second)
      second.emplace(input.owner, input.type.width);
  return second;
}

/// Takes the scalars out of `shown` that are the same in many lanes in a row, and names those runs.
static SmallVector<std::string> takeRunsOfLanes(SmallVectorImpl<InputValue> &shown) {
  constexpr size_t shortestRun = 8;
  auto keyOf = [](const InputValue &entry) {
    return std::tie(entry.input.element, entry.input.owner, entry.input.lane);
  };
  sort(shown, [&](const InputValue &a, const InputValue &b) { return keyOf(a) < keyOf(b); });
  auto continues = [](const InputValue &a, const InputValue &b) {
    return a.input.lane && !b.input.element && a.input.owner == b.input.owner &&
           b.input.lane == *a.input.lane + 1 && a.value == b.value;
  };
  SmallVector<std::string> runs;
  SmallVector<InputValue> rest;
  for (size_t first = 0, last = 0; first < shown.size(); first = ++last) {
    while (last + 1 < shown.size() && continues(shown[last], shown[last + 1]))
      ++last;
    auto [input, value] = shown[first];
    if (last - first + 1 < shortestRun)
      rest.append(shown.begin() + first, shown.begin() + last + 1);
    else
      runs.push_back(withPlainCharacters(input.name()) + ".." +
                     utostr(input.lane.value_or(0) + last - first) + "=" +
                     formatValue(input.type, value));
  }
  shown = std::move(rest);
  return runs;
}

std::string formatInput(ArrayRef<InputValue> values) {
  auto sameRow = [](const Input &a, const Input &b) {
    return a.owner == b.owner && a.lane == b.lane && a.skew == b.skew && a.version == b.version &&
           a.type == b.type;
  };
  SmallVector<InputValue> shown(
      make_filter_range(values, [](const InputValue &entry) { return entry.value != 0; }));
  if (shown.empty() && !values.empty())
    shown.push_back(values.front());
  SmallVector<std::string> entries = takeRunsOfLanes(shown);
  sort(shown, [](const InputValue &a, const InputValue &b) {
    return std::tie(a.input.lane, a.input.owner, a.input.element, a.input.skew) <
           std::tie(b.input.lane, b.input.owner, b.input.element, b.input.skew);
  });

  std::set<std::pair<StringRef, unsigned>> secondWidths = secondWidthsOf(values);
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

std::string InputName::Range::text() const {
  return utostr(first) + (last == first ? "" : ".." + utostr(last));
}

/// Takes `@3` or `[0..7]` off the end.
static std::optional<InputName::Range> takeRange(StringRef &text, char open, StringRef close = "") {
  auto [before, inside] = text.rsplit(open);
  if (!inside.consume_back(close))
    return std::nullopt;
  auto [first, last] = inside.contains("..") ? inside.split("..") : std::pair(inside, inside);
  APInt from, to;
  if (first.getAsInteger(10, from) || last.getAsInteger(10, to))
    return std::nullopt;
  text = before;
  return InputName::Range{from.getLimitedValue(), to.getLimitedValue()};
}

/// Takes `+3` off the end.
static uint64_t takeNumber(StringRef &text, char sign) {
  auto [before, digits] = text.rsplit(sign);
  uint64_t number = 0;
  if (!digits.getAsInteger(10, number))
    text = before;
  return number;
}

/// From the end, as an owner's name may hold any of the signs.
static InputName splitName(StringRef text) {
  InputName name;
  if (auto [before, type] = text.rsplit(':');
      (type.starts_with("i") || type.starts_with("f") || type.starts_with("bf")) &&
      isDigit(type.back()) && all_of(type, isAlnum)) {
    name.type = type;
    text = before;
  }
  name.version = takeNumber(text, '#');
  name.lanes = takeRange(text, '@');
  name.version += takeNumber(text, '#');
  name.skew = takeNumber(text, '+');
  name.elements = takeRange(text, '[', "]");
  name.owner = text;
  return name;
}

static std::optional<std::string> objectionTo(std::optional<InputName::Range> range, uint64_t end) {
  if (range && range->first > range->last)
    return "the range runs backwards";
  if (range && range->first < range->last && range->last >= end)
    return "the range must end below " + utostr(end);
  return std::nullopt;
}

Expected<InputEntries> InputEntries::parse(StringRef text) {
  InputEntries parsed;
  SmallVector<StringRef> words;
  SplitString(text, words);
  for (StringRef word : words) {
    auto [written, value] = word.split('=');
    InputName name = splitName(written);
    std::optional<std::string> objection = objectionTo(name.elements, Launch::maxBufferBytes);
    if (!objection)
      objection = objectionTo(name.lanes, BlockSize::maxThreads);
    if (!parseValue(ScalarType::floating(Format::F64), value) &&
        !parseValue(ScalarType::integer(maxWidth), value))
      objection = "write NAME=NUMBER";
    if (objection)
      return createStringError("bad input '" + word + "'; " + *objection);
    parsed.entries.push_back({std::move(name), value.str(), word.str()});
  }
  return parsed;
}

SmallVector<const InputEntry *, 2> InputEntries::naming(const Input &input, bool inAnyLane) {
  std::string text = withPlainCharacters(input.name()), type = input.type.name();
  InputName own = splitName(text);
  bool isFirstWidth =
      firstWidths.try_emplace(text, input.type.width).first->second == input.type.width;
  auto covers = [](std::optional<InputName::Range> range, std::optional<InputName::Range> one) {
    return !range || (one && range->first <= one->first && one->first <= range->last);
  };
  SmallVector<const InputEntry *, 2> matches;
  for (const InputEntry &entry : entries) {
    const InputName &name = entry.name;
    bool isWhole = !name.elements && !name.skew && !name.version;
    if (covers(name.elements, own.elements) && (inAnyLane || covers(name.lanes, own.lanes)) &&
        name.owner == own.owner &&
        (isWhole || (name.skew == own.skew && name.version == own.version)) &&
        (name.type.empty() ? isWhole || isFirstWidth : name.type == type))
      matches.push_back(&entry);
  }
  auto rankOf = [](const InputEntry *entry) {
    return std::tuple(!entry->name.type.empty(), entry->name.lanes.has_value(),
                      entry->name.elements.has_value(), entry);
  };
  sort(matches, [&](const InputEntry *a, const InputEntry *b) { return rankOf(a) < rankOf(b); });
  return matches;
}

Expected<Launch::InputValues> parseInput(StringRef text) {
  auto entries = std::make_shared<InputEntries>();
  if (Error error = InputEntries::parse(text).moveInto(*entries))
    return error;
  return [entries](const Input &input, unsigned) -> Bits {
    SmallVector<const InputEntry *, 2> matches = entries->naming(input);
    if (matches.empty())
      return 0;
    std::optional<ParsedValue> value = parseValue(input.type, matches.back()->value);
    if (!value)
      undecided("the saved input " + matches.back()->text + " is no " + input.type.name());
    return value->bits;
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
