#include "oracles/judge/GivenInput.h"

#include "oracles/simt/Stop.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

/// One way to fill in what an input leaves out.
struct Filling {
  /// A lane that is not named takes the value of one that is.
  bool copiesLanes;
  enum { Zero, One, Distinct } rest;

  Bits valueOfRest(ScalarType type, unsigned ordinal) const {
    unsigned number = rest == Zero ? 0 : rest == One ? 1 : 2 + ordinal % 29;
    return parseValue(type, utostr(number))->bits;
  }
};

constexpr Filling fillings[] = {{false, Filling::Zero},
                                {false, Filling::One},
                                {true, Filling::Zero},
                                {true, Filling::One},
                                {true, Filling::Distinct}};

void widen(std::optional<InputName::Range> &range, std::optional<uint64_t> number) {
  if (number)
    range = {std::min(range ? range->first : *number, *number),
             std::max(range ? range->last : *number, *number)};
}

Bits valueThatFits(const InputEntry &entry, const Input &input) {
  std::optional<ParsedValue> value = parseValue(input.type, entry.value);
  if (!value || !value->fits)
    undecided("the given input is refused: " + entry.text + " does not fit " + input.type.name());
  return value->bits;
}

} // namespace

GivenInput::GivenInput(StringRef text) {
  if (Error error = InputEntries::parse(text).moveInto(entries))
    syntaxError = toString(std::move(error));
  isUsed.resize(entries.all().size());
}

void GivenInput::tryWith(Test test, function_ref<bool()> isDone) {
  for (const Filling &filling : fillings) {
    std::vector<bool> usedSoFar = isUsed;
    bool leavesOut = false;
    std::optional<std::string> whyNot = test([&](const Input &input, unsigned ordinal) {
      Extent &extent = read[input.owner.str()];
      widen(extent.elements, input.element);
      widen(extent.lanes, input.lane);
      SmallVector<const InputEntry *, 2> matches = entries.naming(input);
      for (const InputEntry *entry : matches)
        usedSoFar[entry - entries.all().data()] = true;
      leavesOut |= matches.empty();
      if (matches.empty() && filling.copiesLanes && input.lane)
        matches = entries.naming(input, /*inAnyLane=*/true);
      return matches.empty() ? filling.valueOfRest(input.type, ordinal)
                             : valueThatFits(*matches.back(), input);
    });
    if (whyNot) {
      whyNotJudged = *whyNot;
    } else {
      wasJudged = true;
      isUsed = std::move(usedSoFar);
    }
    if (!leavesOut || isDone())
      return;
  }
}

std::string GivenInput::namesRead() const {
  SmallVector<std::string> names;
  for (const auto &[owner, extent] : read)
    names.push_back(withPlainCharacters(owner) +
                    (extent.elements ? "[" + extent.elements->text() + "]" : "") +
                    (extent.lanes ? "@" + extent.lanes->text() : ""));
  return names.empty() ? "no input" : join(names, ", ");
}

std::optional<std::string> GivenInput::refusal() const {
  std::string refused = "the given input is refused: ";
  if (!syntaxError.empty())
    return refused + syntaxError;
  if (!wasJudged)
    return refused + "on these values, " + whyNotJudged;
  for (auto [entry, used] : zip_equal(entries.all(), isUsed))
    if (!used)
      return refused + entry.text + " names nothing that the function reads; it reads " +
             namesRead();
  return std::nullopt;
}

} // namespace lanecheck
