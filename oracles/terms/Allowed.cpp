#include "oracles/terms/Allowed.h"

#include "oracles/terms/Apply.h"
#include "oracles/terms/Intervals.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

/// Sets up to this size are evaluated member by member.
constexpr int64_t maxListed = 4;

Allowed Allowed::range(Format format, int64_t lowest, int64_t highest, bool mayBeNaN) {
  if (lowest == highest && !mayBeNaN)
    return exactly(floatOfRank(format, lowest));
  return {.format = format, .mayBeNaN = mayBeNaN, .lowest = lowest, .highest = highest};
}

bool Allowed::contains(Bits candidate) const {
  if (format == Format::None)
    return (candidate & ~openBits) == value;
  if (isNaN(format, candidate))
    return mayBeNaN;
  return lowest <= rankOf(format, candidate) && rankOf(format, candidate) <= highest;
}

Allowed Allowed::asRange(Format wanted) const {
  if (format == wanted)
    return *this;
  // Such as a denormal that may be flushed: one sign, and all between two magnitudes.
  if (format == Format::None && !(openBits & signBit(wanted)) && !isNaN(wanted, value | openBits)) {
    int64_t least = rankOf(wanted, value), most = rankOf(wanted, value | openBits);
    return {.format = wanted, .lowest = std::min(least, most), .highest = std::max(least, most)};
  }
  if (format != Format::None || (openBits & ~signBit(wanted))) {
    auto infinity = static_cast<int64_t>(infinityBits(wanted));
    return range(wanted, -infinity - 1, infinity, /*mayBeNaN=*/true);
  }
  if (isNaN(wanted, value))
    return anyNaN(wanted);
  return {.format = wanted,
          .lowest = rankOf(wanted, value | openBits),
          .highest = rankOf(wanted, value)};
}

Allowed Allowed::asPattern() const {
  if (format == Format::None)
    return *this;
  if (lowest == -1 && highest == 0 && !mayBeNaN)
    return {0, signBit(format)};
  return anything(widthOf(format));
}

Allowed Allowed::join(const Allowed &other) const {
  Format common = format != Format::None ? format : other.format;
  if (common == Format::None) {
    Bits open = openBits | other.openBits | (value ^ other.value);
    return {value & ~open, open};
  }
  Allowed a = asRange(common), b = other.asRange(common);
  if (a.isOnlyNaN())
    std::swap(a, b);
  if (b.isOnlyNaN())
    return range(common, a.lowest, a.highest, /*mayBeNaN=*/true);
  return range(common, std::min(a.lowest, b.lowest), std::max(a.highest, b.highest),
               a.mayBeNaN || b.mayBeNaN);
}

/// The members of a small set, else nothing. To a float op of `format`, NaNs are only two values.
static SmallVector<Bits, maxListed + 2> membersOf(const Allowed &set, Format format) {
  SmallVector<Bits, maxListed + 2> members;
  if (set.format == Format::None) {
    if (__builtin_popcountg(set.openBits) > 2)
      return {};
    Bits subset = 0;
    do {
      members.push_back(set.value | subset);
      subset = (subset - set.openBits) & set.openBits;
    } while (subset);
    return members;
  }
  if (set.highest >= set.lowest + maxListed || (set.mayBeNaN && set.format != format))
    return {};
  for (int64_t rank = set.lowest; rank <= set.highest; ++rank)
    members.push_back(floatOfRank(set.format, rank));
  if (set.mayBeNaN)
    members.append({quietNaNBits(format), infinityBits(format) | 1});
  return members;
}

static Allowed applyToValues(Term term, ArrayRef<Bits> values) {
  Bits result = apply(term.op(), term.width(), term.attributes(), term.operands(), values);
  Format format = resultFormatOf(term);
  return format == Format::None ? Allowed::exactly(result) : Allowed::computed(format, result);
}

static Allowed applyToMembers(Term term, ArrayRef<Allowed> operands) {
  Format operandFormat = takesFloats(term.op()) ? term.format() : Format::None;
  SmallVector<SmallVector<Bits, maxListed + 2>, 3> members;
  size_t combinations = 1;
  for (const Allowed &operand : operands) {
    combinations *= members.emplace_back(membersOf(operand, operandFormat)).size();
    if (combinations == 0 || combinations > 64)
      return Allowed::anything(term.width());
  }
  Format format = resultFormatOf(term);
  Allowed result;
  for (size_t combination = 0; combination < combinations; ++combination) {
    SmallVector<Bits, 3> values;
    size_t rest = combination;
    for (const auto &list : members) {
      values.push_back(list[rest % list.size()]);
      rest /= list.size();
    }
    Allowed one = applyToValues(term, values);
    if (format != Format::None && combination)
      one = one.asRange(format);
    result = combination ? result.join(one) : one;
  }
  return result;
}

static Allowed withEitherZero(Format format, const Allowed &set) {
  if (set.contains(0) || set.contains(signBit(format)))
    return set.join(Allowed::range(format, -1, 0));
  return set;
}

static bool isCertainNaN(Format format, const Allowed &set) {
  return set.isExact() ? isNaN(format, set.value) : set.format == format && set.isOnlyNaN();
}

Allowed applyToSets(Term term, ArrayRef<Allowed> operands) {
  switch (term.op()) {
  case Op::Select:
    return operands[0].isExact() ? operands[operands[0].value ? 1 : 2]
                                 : operands[1].join(operands[2]);
  case Op::OneOf: {
    Allowed result = operands[0];
    if (term.listsExpansions())
      result = result.asRange(term.attributes().resultFormat);
    for (const Allowed &reading : operands.drop_front())
      result = result.join(reading);
    return result;
  }
  case Op::AnyTree:
    return operands[1].contains(1) ? Allowed::anything(term.width()) : operands[0];
  case Op::Sequence:
    return operands[0];
  case Op::AnyZeroSign:
    return withEitherZero(term.format(), operands[0]);
  case Op::Concat:
  case Op::Extract:
  case Op::SignExtend: {
    SmallVector<Bits, 4> values, open;
    for (const Allowed &operand : operands) {
      values.push_back(operand.asPattern().value);
      open.push_back(operand.asPattern().openBits);
    }
    return {applyToValues(term, values).value, applyToValues(term, open).value};
  }
  case Op::Xor:
    // The negatives of a range of floats.
    if (const Allowed &set = operands[0];
        set.format != Format::None && term.operand(1).is(signBit(set.format)))
      return Allowed::range(set.format, -1 - set.highest, -1 - set.lowest, set.mayBeNaN);
    break;
  case Op::Eq:
    // A NaN has too many values to list, but none of them is a number.
    for (unsigned index : {0, 1})
      if (operands[index].isExact() && !operands[1 - index].contains(operands[index].value))
        return Allowed::exactly(0);
    break;
  case Op::FAdd:
  case Op::FMul:
  case Op::Fma:
  case Op::FMinimum:
  case Op::FMaximum:
    if (any_of(operands, [&](const Allowed &set) { return isCertainNaN(term.format(), set); }))
      return Allowed::anyNaN(term.format());
    break;
  case Op::IsNaN:
    if (operands[0].format == term.format() && !operands[0].mayBeNaN)
      return Allowed::exactly(0);
    break;
  case Op::FEq:
    // Without this, a sum whose order is open could always be infinite, and so be poison.
    if (operands[0].format == term.format() && operands[1].isExact() &&
        magnitudeOf(term.format(), operands[1].value) && !operands[0].contains(operands[1].value))
      return Allowed::exactly(0);
    break;
  case Op::Quiet:
    if (operands[0].format == term.format())
      return operands[0];
    break;
  default:
    break;
  }
  if (!all_of(operands, [](const Allowed &operand) { return operand.isExact(); })) {
    std::optional<Allowed> range =
        term.containsExpansions() ? applyToRanges(term, operands) : std::nullopt;
    return range ? *range : applyToMembers(term, operands);
  }
  SmallVector<Bits, 4> values;
  for (const Allowed &operand : operands)
    values.push_back(operand.value);
  return applyToValues(term, values);
}

} // namespace lanecheck
