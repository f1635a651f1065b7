// The evaluator against LLVM's own arithmetic, one op at a time.
#include "oracles/terms/Evaluator.h"
#include "tests/terms/RandomTerms.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"

#include <cmath>
#include <gtest/gtest.h>
#include <set>

using namespace llvm;

namespace lanecheck {
namespace {

APInt byAPInt(Term term, ArrayRef<APInt> operands) {
  const APInt &a = operands[0], &b = operands[operands.size() > 1];
  unsigned width = term.width(), wider = a.getBitWidth() + 1;
  // clang-format off
  switch (term.op()) {
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::UDiv: return b.isZero() ? APInt::getAllOnes(width) : a.udiv(b);
  case Op::SDiv: return !b.isZero() ? a.sdiv(b) : a.isNegative() ? APInt(width, 1) : APInt::getAllOnes(width);
  case Op::URem: return b.isZero() ? a : a.urem(b);
  case Op::SRem: return b.isZero() ? a : a.srem(b);
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::Shl: return a.shl(b);
  case Op::LShr: return a.lshr(b);
  case Op::AShr: return a.ashr(b);
  case Op::UMin: return APIntOps::umin(a, b);
  case Op::UMax: return APIntOps::umax(a, b);
  case Op::SMin: return APIntOps::smin(a, b);
  case Op::SMax: return APIntOps::smax(a, b);
  case Op::Eq: return APInt(1, a == b);
  case Op::ULt: return APInt(1, a.ult(b));
  case Op::SLt: return APInt(1, a.slt(b));
  case Op::Carry: return APInt(1, (a.zext(wider) + b.zext(wider) + operands[2].zext(wider)).isNegative());
  case Op::Borrow: return APInt(1, (a.zext(wider) - b.zext(wider) - operands[2].zext(wider)).isNegative());
  case Op::Popcount: return APInt(width, a.popcount());
  case Op::LeadingZeros: return APInt(width, a.countl_zero());
  case Op::TrailingZeros: return APInt(width, a.countr_zero());
  case Op::Select: return a.isOne() ? b : operands[2];
  case Op::Concat: return b.concat(a);
  case Op::Extract: return a.extractBits(width, term.attributes().number);
  default: return a.sext(width);
  }
  // clang-format on
}

/// APFloat has none. Newton's steps in 113 bits come closer to the root than any number of 54 bits
/// does, unless that is the root.
APFloat squareRootOf(APFloat value, RoundingMode mode) {
  if (value.isZero() || value.isNaN() || value.isPosInfinity())
    return value;
  const fltSemantics &semantics = value.getSemantics();
  if (value.isNegative())
    return APFloat::getQNaN(semantics);
  bool ignored = false;
  APFloat root(std::sqrt(value.convertToDouble()));
  for (APFloat *number : {&value, &root})
    number->convert(APFloat::IEEEquad(), mode, &ignored);
  for (unsigned step = 0; step < 2; ++step)
    root = scalbn(root + value / root, -1, RoundingMode::NearestTiesToEven);
  root.convert(semantics, mode, &ignored);
  return root;
}

APInt byAPFloat(Term term, ArrayRef<APInt> operands) {
  constexpr RoundingMode modes[] = {RoundingMode::NearestTiesToEven, RoundingMode::TowardZero,
                                    RoundingMode::TowardPositive, RoundingMode::TowardNegative};
  RoundingMode mode = modes[static_cast<unsigned>(term.attributes().rounding)];
  const fltSemantics &semantics = semanticsOf(term.format());
  auto operand = [&](size_t index) {
    return takesFloats(term.op()) && index < operands.size() ? APFloat(semantics, operands[index])
                                                             : APFloat(semantics);
  };
  APFloat a = operand(0), b = operand(1);
  APSInt integer(term.width(), term.op() == Op::FloatToUnsigned);
  bool ignored = false;
  // clang-format off
  switch (term.op()) {
  case Op::FAdd: a.add(b, mode); break;
  case Op::FMul: a.multiply(b, mode); break;
  case Op::FDiv: a.divide(b, mode); break;
  case Op::Fma: a.fusedMultiplyAdd(b, operand(2), mode); break;
  case Op::FMinNum: a = minnum(a, b); break;
  case Op::FMaxNum: a = maxnum(a, b); break;
  case Op::FMinimumNumber: a = minimumnum(a, b); break;
  case Op::FMaximumNumber: a = maximumnum(a, b); break;
  case Op::FMinimum: a = minimum(a, b); break;
  case Op::FMaximum: a = maximum(a, b); break;
  case Op::FLt: return APInt(1, a < b);
  case Op::FEq: return APInt(1, a == b);
  case Op::IsNaN: return APInt(1, a.isNaN());
  case Op::Quiet: break;
  case Op::FlushDenormal: return (a.isDenormal() ? APFloat::getZero(semantics, a.isNegative()) : a).bitcastToAPInt();
  case Op::RoundToIntegral: a.roundToIntegral(mode); break;
  case Op::FSqrt: a = squareRootOf(a, mode); break;
  case Op::FConvert: a.convert(semanticsOf(resultFormatOf(term)), mode, &ignored); break;
  case Op::SignedToFloat: a.convertFromAPInt(operands[0], true, mode); break;
  case Op::UnsignedToFloat: a.convertFromAPInt(operands[0], false, mode); break;
  default: a.convertToInteger(integer, mode, &ignored); return integer;
  }
  // clang-format on
  return (a.isNaN() ? APFloat::getQNaN(a.getSemantics()) : a).bitcastToAPInt();
}

TEST(Evaluator, AgreesWithAPIntAndAPFloatOnEveryOp) {
  std::set<Op> seen;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    RandomTerms random(seed);
    Evaluator evaluator(random.draw(random.anyWidth(), 3));
    for (unsigned round = 0; round < 8; ++round) {
      random.reroll();
      evaluator.run([&](Term variable) { return random.valueOf(variable); });
      for (Term term : evaluator.terms()) {
        if (term.op() == Op::Variable)
          continue;
        seen.insert(term.op());
        SmallVector<APInt> operands;
        for (Term operand : term.operands())
          operands.push_back(toAPInt(evaluator.valueOf(operand), operand.width()));
        APInt wanted = term.op() < Op::FAdd ? byAPInt(term, operands) : byAPFloat(term, operands);
        ASSERT_TRUE(evaluator.valueOf(term) == toBits(wanted))
            << "seed " << seed << ": " << toString(term, 1);
      }
    }
  }
  // `Elementary` has no one value.
  EXPECT_EQ(seen.size() + 1, static_cast<size_t>(Op::AnyOrder) - static_cast<size_t>(Op::Add));
}

TEST(Evaluator, HandlesAChainDeeperThanTheStack) {
  TermBuilder terms;
  Term x = terms.variable(VariableKind::Input, 32), sum = x;
  for (unsigned step = 1; step < 300'000; ++step)
    sum = terms.add(sum, x);
  Evaluator evaluator(sum);
  evaluator.run([](Term) { return 2; });
  EXPECT_TRUE(evaluator.valueOfRoot(0) == 600'000);
}

} // namespace
} // namespace lanecheck
