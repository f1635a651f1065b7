#include "oracles/terms/Intervals.h"

#include "oracles/terms/Apply.h"
#include "oracles/terms/Elementary.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

static bool isMonotonic(Term term) {
  Op op = term.op();
  if (op == Op::Elementary)
    return isMonotonic(Elementary::numbered(term.attributes().number).function);
  return (op >= Op::FAdd && op <= Op::FLt) ||
         is_contained({Op::FlushDenormal, Op::RoundToIntegral, Op::FSqrt, Op::FConvert}, op);
}

std::optional<Allowed> applyToRanges(Term term, ArrayRef<Allowed> operands) {
  constexpr size_t maxOperands = 3;
  if (!isMonotonic(term) || operands.size() > maxOperands)
    return std::nullopt;
  Format format = term.format(), resultFormat = resultFormatOf(term);
  SmallVector<Allowed, maxOperands> ranges;
  for (const Allowed &operand : operands) {
    const Allowed &range = ranges.emplace_back(operand.asRange(format));
    // Poles and new NaNs lie at the zeros and the infinities, which are then corners.
    bool crossesZero = range.lowest < 0 && range.highest >= 0;
    bool hasNoPole = term.op() == Op::FAdd || term.op() == Op::FConvert || term.op() == Op::FLt;
    if (range.mayBeNaN || (crossesZero && !hasNoPole))
      return std::nullopt;
  }
  std::optional<Allowed> result;
  for (unsigned corner = 0; corner < 1U << ranges.size(); ++corner) {
    SmallVector<Bits, maxOperands> values;
    for (auto [index, range] : enumerate(ranges))
      values.push_back(floatOfRank(format, corner >> index & 1 ? range.highest : range.lowest));
    Bits value = apply(term.op(), term.width(), term.attributes(), term.operands(), values);
    Allowed one = Allowed::exactly(value);
    if (resultFormat != Format::None) {
      if (isNaN(resultFormat, value))
        return std::nullopt;
      one = one.asRange(resultFormat);
    }
    result = result ? result->join(one) : one;
  }
  return result;
}

Allowed withInaccuracy(Format format, const Allowed &set) {
  Allowed range = set.asRange(format);
  if (range.isOnlyNaN())
    return range;
  // About a thousandth, and more in the formats of 16 bits.
  int64_t margin = int64_t(1) << std::max(3, static_cast<int>(fractionWidth(format)) - 10);
  auto infinity = static_cast<int64_t>(infinityBits(format));
  int64_t leastNormal = int64_t(1) << fractionWidth(format);
  // A denormal may be flushed, but keeps its sign.
  int64_t lowest = range.lowest - margin, highest = range.highest + margin;
  if (range.lowest >= 0 && lowest < leastNormal)
    lowest = 0;
  if (range.highest < 0 && highest >= -leastNormal)
    highest = -1;
  return Allowed::range(format, std::max(lowest, -infinity - 1), std::min(highest, infinity),
                        range.mayBeNaN);
}

} // namespace lanecheck
