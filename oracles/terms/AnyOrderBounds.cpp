// What an unordered reduction can give on concrete elements. docs/verdicts.md derives the bounds.
#include "oracles/terms/Allowed.h"
#include "oracles/terms/Apply.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;

namespace lanecheck {
namespace {

/// At least 64 bits of precision and a far wider range than any format, on the supported hosts.
using Real = long double;

/// A finite value other than zero, as an odd integer times a power of two.
struct Dyadic {
  uint64_t odd;
  int exponent;

  explicit Dyadic(double value) {
    constexpr int digits = std::numeric_limits<double>::digits;
    odd = static_cast<uint64_t>(std::ldexp(std::frexp(std::fabs(value), &exponent), digits));
    int zeros = __builtin_ctzg(odd);
    odd >>= zeros;
    exponent += zeros - digits;
  }
};

class Bounder {
public:
  Bounder(Attributes attributes, ArrayRef<AnyOrderElement> elements)
      : step(attributes.step), format(attributes.format), leeway(attributes.number),
        elements(elements), precision(fractionWidth(format) + 1),
        infinityRank(static_cast<int64_t>(infinityBits(format))),
        largest(toDouble(format, infinityBits(format) - 1)),
        smallestNormal(toDouble(format, Bits(1) << fractionWidth(format))) {}

  Allowed bound() {
    if (step != Op::FAdd && step != Op::FMul)
      return boundExtremum();
    for (const AnyOrderElement &element : elements)
      if (element.allowed.asRange(format).isOnlyNaN() && !element.isRoundedProduct)
        return Allowed::anyNaN(format);
    for (const AnyOrderElement &element : elements) {
      Allowed range = element.allowed.asRange(format);
      bool isEitherZero = range.lowest == -1 && range.highest == 0;
      if (range.mayBeNaN || (range.lowest != range.highest && !isEitherZero))
        return anyFloat();
      hasOpenZero |= isEitherZero;
      roundedProducts += element.isRoundedProduct;
      Bits bits = floatOfRank(format, range.lowest);
      flushesOperand |= (leeway & FlushOperands) && isDenormal(format, bits);
      values.push_back(toDouble(format, bits));
    }
    if (values.size() == 2 && (leeway & FlushSteps) && !flushesOperand && !hasOpenZero &&
        !roundedProducts)
      return boundOneStep();
    return step == Op::FAdd ? boundSum() : boundProduct();
  }

private:
  Allowed anyFloat() const { return Allowed::anything(widthOf(format)).asRange(format); }
  Allowed value(double number) const {
    return Allowed::computed(format, fromDouble(format, number));
  }
  Allowed orNaN(const Allowed &set, bool mayBeNaN) const {
    return mayBeNaN ? set.join(Allowed::anyNaN(format)) : set;
  }
  Allowed zero(bool isNegative, bool isEither) const {
    return isEither ? Allowed::range(format, -1, 0) : value(isNegative ? -0.0 : 0.0);
  }

  /// The relative error that `roundings` roundings in a row can reach.
  Real relativeError(size_t roundings) const {
    return std::expm1(roundings * std::log1p(std::ldexp(Real(1), -precision)));
  }

  /// Rounded outward.
  Allowed between(Real low, Real high, bool mayBeNaN = false) const {
    auto rank = [&](Real x) { return rankOf(format, fromDouble(format, static_cast<double>(x))); };
    return Allowed::range(format, std::max(rank(low) - 1, -infinityRank - 1),
                          std::min(rank(high) + 1, infinityRank), mayBeNaN);
  }

  /// A wider accumulator may flush what would have rounded up to the smallest normal number.
  Allowed boundOneStep() const {
    Bits bits =
        applyFloat(step, format, fromDouble(format, values[0]), fromDouble(format, values[1]));
    Allowed result = Allowed::computed(format, bits);
    if (!(leeway & FlushResults) || !(std::fabs(toDouble(format, bits)) <= smallestNormal))
      return result;
    return result.asRange(format).join(Allowed::exactly(bits & signBit(format)));
  }

  Allowed boundExtremum() const {
    bool isMin = isFloatMin(step), isOpen = false, hasZero[2] = {};
    Op ignoringNaN = isMin ? Op::FMinimumNumber : Op::FMaximumNumber;
    Bits best = quietNaNBits(format), bestFlushed = best;
    Allowed anyElement = Allowed::anyNaN(format);
    for (const AnyOrderElement &element : elements) {
      anyElement = anyElement.join(element.allowed);
      Allowed pattern = element.allowed.asPattern();
      bool isEitherZero = pattern.value == 0 && pattern.openBits == signBit(format);
      Bits bits = pattern.value;
      isOpen |= (!pattern.isExact() && !isEitherZero) || isSignallingNaN(format, bits);
      Bits flushed =
          (leeway & FlushSteps) && isDenormal(format, bits) ? bits & signBit(format) : bits;
      if (!magnitudeOf(format, flushed))
        hasZero[flushed != 0] = true;
      if (isEitherZero)
        hasZero[1] = true;
      best = applyFloat(ignoringNaN, format, best, bits);
      bestFlushed = applyFloat(ignoringNaN, format, bestFlushed, flushed);
    }
    if (isOpen)
      return leeway & FlushSteps ? anyFloat() : anyElement;
    Allowed result = Allowed::computed(format, best);
    if (best != bestFlushed)
      result = result.asRange(format).join(Allowed::computed(format, bestFlushed));
    bool zeroIsOpen = (leeway & EqualZeros) || any_of(elements, [](const AnyOrderElement &element) {
                        return !element.allowed.isExact();
                      });
    if (!magnitudeOf(format, bestFlushed) && zeroIsOpen && hasZero[0] && hasZero[1])
      result = result.join(zero(false, /*isEither=*/true));
    // A denormal may win as the zero that it is compared as, and be kept.
    if ((leeway & FlushSteps) && !magnitudeOf(format, bestFlushed))
      for (const AnyOrderElement &element : elements)
        if (Bits bits = element.allowed.asPattern().value;
            isDenormal(format, bits) && (zeroIsOpen || (bits & signBit(format)) == bestFlushed))
          result = result.asRange(format).join(Allowed::exactly(bits));
    return result;
  }

  Allowed boundSum() const {
    // By sign: positive, negative.
    Real totals[2] = {};
    bool hasInfinity[2] = {};
    SmallVector<double> terms;
    int quantum = std::numeric_limits<int>::max();
    for (double x : values) {
      if (std::isinf(x)) {
        hasInfinity[x < 0] = true;
      } else if (x != 0) {
        totals[x < 0] += std::fabs(x);
        quantum = std::min(quantum, Dyadic(x).exponent);
        terms.push_back(x);
      }
    }
    bool mayFlush =
        (leeway & FlushSteps) && !terms.empty() && std::ldexp(Real(1), quantum) < smallestNormal;
    // One rounding more than a tree has, which covers the rounding of this arithmetic.
    Real error = relativeError(terms.size() + 2 * roundedProducts);
    auto mayOverflow = [&](bool isNegative) {
      return terms.size() > 1 && totals[isNegative] * (1 + error) > largest;
    };
    if (hasInfinity[0] || hasInfinity[1]) {
      if (roundedProducts)
        return anyFloat();
      if (hasInfinity[0] && hasInfinity[1])
        return Allowed::anyNaN(format);
      return orNaN(value(hasInfinity[0] ? INFINITY : -INFINITY), mayOverflow(hasInfinity[0]));
    }

    if (!mayFlush && !roundedProducts) {
      if (terms.empty()) {
        bool allNegative = all_of(values, [](double x) { return std::signbit(x); });
        return zero(allNegative, allNegative && hasOpenZero);
      }
      if (terms.size() == 2)
        return value(terms[0] + terms[1]);
      // Every partial sum is then a multiple of the quantum that the format holds.
      Real reach = std::max(totals[0], totals[1]);
      if (reach < std::ldexp(Real(1), quantum + precision) && reach <= largest)
        return value(static_cast<double>(totals[0] - totals[1]));
    }

    Real slack = error * (totals[0] + totals[1]) +
                 (mayFlush ? 2 * values.size() * smallestNormal : 0) +
                 roundedProducts * std::ldexp(smallestNormal, 1 - precision);
    Real sum = totals[0] - totals[1];
    return between(mayOverflow(true) ? -INFINITY : sum - slack,
                   mayOverflow(false) ? INFINITY : sum + slack,
                   mayOverflow(true) && mayOverflow(false));
  }

  Allowed boundProduct() const {
    bool isNegative = false, hasZero = false, hasInfinity = false;
    Real growth = 1, decay = 1, oddPart = 1;
    SmallVector<double> factors;
    for (double x : values) {
      isNegative ^= std::signbit(x);
      x = std::fabs(x);
      hasZero |= x == 0;
      hasInfinity |= std::isinf(x);
      if (x == 0 || x == 1 || std::isinf(x))
        continue;
      (x > 1 ? growth : decay) *= x;
      oddPart *= Dyadic(x).odd;
      factors.push_back(x);
    }
    double sign = isNegative ? -1 : 1;
    Real error = relativeError(factors.size() + 1);
    bool mayOverflow = factors.size() > 1 && growth * (1 + error) > largest;
    bool mayUnderflow =
        (factors.size() > 1 && decay < smallestNormal * (1 + 2 * error)) || flushesOperand;
    if (roundedProducts && (hasZero || hasInfinity || mayOverflow || mayUnderflow))
      return anyFloat();
    if (hasZero && hasInfinity)
      return Allowed::anyNaN(format);
    if (hasZero)
      return orNaN(zero(isNegative, hasOpenZero), mayOverflow);
    if (hasInfinity)
      return orNaN(value(sign * INFINITY), mayUnderflow);
    if (factors.size() == 2 && !roundedProducts && !((leeway & FlushSteps) && mayUnderflow))
      return value(sign * factors[0] * factors[1]);
    if (mayOverflow || mayUnderflow)
      return Allowed::range(format, isNegative ? -infinityRank - 1 : 0,
                            isNegative ? -1 : infinityRank, mayOverflow && mayUnderflow);
    Real product = sign * growth * decay;
    if (oddPart < std::ldexp(Real(1), precision) && !roundedProducts)
      return value(static_cast<double>(product));
    Real slack = std::fabs(product) * relativeError(factors.size() + 1 + 2 * roundedProducts);
    return between(product - slack, product + slack);
  }

  Op step;
  Format format;
  unsigned leeway;
  ArrayRef<AnyOrderElement> elements;
  int precision;
  int64_t infinityRank;
  Real largest, smallestNormal;

  SmallVector<double, 64> values;
  unsigned roundedProducts = 0;
  bool hasOpenZero = false, flushesOperand = false;
};

} // namespace

Allowed boundAnyOrder(Attributes attributes, ArrayRef<AnyOrderElement> elements) {
  return Bounder(attributes, elements).bound();
}

} // namespace lanecheck
