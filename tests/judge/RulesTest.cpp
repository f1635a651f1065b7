// Each rule of the simplifier is made to fire, and Z3 or exhaustive evaluation checks each rewrite.
#include "harness/solver/Z3Process.h"
#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/proof/Inquiry.h"
#include "oracles/judge/proof/Lifter.h"
#include "oracles/terms/Evaluator.h"
#include "oracles/terms/Implication.h"
#include "oracles/terms/Polynomial.h"
#include "tests/terms/RandomTerms.h"

#include <cmath>
#include <gtest/gtest.h>
#include <set>

namespace lanecheck {
namespace {

using enum Op;

class Rules : public testing::Test {
protected:
  Term input(unsigned width) { return terms.variable(VariableKind::Input, width); }

  /// The first variable takes every value, for each of some hostile values of the others.
  void checkExhaustively(Term before, Term after, Format format) {
    std::vector<Term> inputs = variablesIn(terms, before, VariableKind::Input);
    Evaluator evaluator({before, after});
    for (unsigned sample = 0; sample < (inputs.size() > 1 ? 4 : 1); ++sample)
      for (unsigned bits = 0; bits < 1 << 16; ++bits) {
        evaluator.run([&](Term variable) {
          return variable == inputs[0]
                     ? bits
                     : hostileValue(sample + 2 + bits % 8 * 4, ScalarType::floating(format),
                                    variable.id() + bits);
        });
        if (evaluator.valueOfRoot(0) != evaluator.valueOfRoot(1))
          FAIL() << toString(before) << " became " << toString(after) << ", on " << bits;
      }
  }

  void check(Term example, Term excluded = Term::boolean(false)) {
    EXPECT_NE(checkIfChanged(example, excluded), example);
  }

  Term checkIfChanged(Term example, Term excluded = Term::boolean(false)) {
    Simplifier simplifier(terms);
    for (Term atom : postOrder(excluded, [](Term term) { return term.op() != Or; }))
      if (atom.op() != Or)
        simplifier.assumeFalse(atom);
    simplifier.onRewrite = [&](const Rule &rule, Term before, Term after) {
      fired.insert(rule.name.str());
      auto isVariable = [](Term term) { return term.op() == Op::Variable; };
      if (!isEasyForSolver({before, after}, isVariable))
        return checkExhaustively(before, after, inputFormat);
      Term failure =
          terms.bitAnd(terms.bitNot(excluded), differ(terms, Format::None, before, after));
      EXPECT_EQ(oracle.ask({.goal = failure, .wantsModel = true, .effort = 50'000'000}).kind,
                Answer::Kind::Never)
          << rule.name.str() << ": " << toString(before) << " became " << toString(after);
    };
    return simplifier.simplify(example);
  }

  void expectAllFired(llvm::ArrayRef<Rule> rules) {
    for (const Rule &rule : rules)
      EXPECT_TRUE(fired.contains(rule.name.str())) << "no example for: " << rule.name.str();
  }

  TermBuilder terms;
  Z3Process solver;
  SmtOracle oracle{solver};
  Format inputFormat = Format::F16;
  std::set<std::string> fired;
};

TEST_F(Rules, EveryIntegerRuleKeepsTheValue) {
  Term a = input(3), b = input(3), c = input(3), d = input(3), flag = input(1);
  Term x = input(6), y = input(6), none = Term::boolean(false);
  for (Op op : {Add, Sub, Mul, And, Or, Xor})
    check(terms.trunc(terms.binary(op, x, y), 3));
  for (Op op : {Add, Sub})
    check(terms.extract(terms.binary(op, x, terms.concat({terms.zero(3), a})), 3, 3));
  check(terms.extract(terms.select(flag, x, y), 2, 3));
  check(terms.extract(terms.convert(Format::BF16, Format::F32, input(16)), 16, 16));
  for (Op op : {UMin, UMax, SMin, SMax, Eq, ULt, SLt}) {
    for (bool isSigned : {false, true}) {
      check(terms.binary(op, terms.extend(a, 6, isSigned), terms.extend(b, 6, !isSigned)));
      check(terms.binary(op, terms.extend(a, 6, isSigned), terms.extend(b, 6, isSigned)));
    }
    check(terms.binary(op, terms.concat({terms.zero(2), a}), terms.concat({terms.zero(2), b})));
  }
  for (Op less : {ULt, SLt}) {
    check(terms.binary(less, flag, terms.bit(a, 0)));
    for (unsigned constant = 0; constant < 8; ++constant) {
      Term k = terms.constant(3, constant);
      for (Term example :
           {terms.binary(less, k, a), terms.binary(less, a, k),
            terms.select(terms.binary(less, a, k), a, terms.sub(k, terms.constant(3, 1)))})
        checkIfChanged(example);
    }
  }
  check(terms.select(terms.eq(a, b), b, a));
  check(terms.mul(terms.concat({terms.zero(3), a}), x));
  check(terms.intToFloat(flag, true, Format::F16));
  check(terms.binary(ULt, terms.add(a, b), b));
  check(terms.carry(c, d, terms.carry(a, b, flag)));
  check(terms.borrow(c, d, terms.borrow(a, b, none)));
  check(terms.eq(terms.concat({a, flag}), terms.constant(4, 5)));
  check(terms.bitOr(flag, terms.bit(a, 0)));
  check(terms.countBits(Popcount, x));
  check(terms.countBits(LeadingZeros, terms.reverseBits(x)));
  Term belowLowest = terms.bitAnd(terms.bitNot(x), terms.add(x, terms.allOnes(x.width())));
  EXPECT_EQ(checkIfChanged(terms.countBits(Popcount, belowLowest)),
            terms.countBits(TrailingZeros, x));
  Term p = input(40), q = input(40);
  for (Op less : {ULt, SLt}) {
    check(terms.select(terms.binary(less, a, b), a, b));
    check(terms.select(terms.binary(less, a, b), terms.sext(b, 6), terms.sext(a, 6)));
    check(terms.select(terms.binary(less, p, q), terms.extract(q, 32, 8), terms.extract(p, 32, 8)));
  }
  check(terms.select(flag, terms.constant(3, 1), terms.zero(3)));
  check(terms.select(flag, terms.zero(3), terms.allOnes(3)));
  check(terms.select(flag, terms.sext(a, 6), terms.zext(b, 6)));
  check(terms.select(flag, terms.concat({terms.zero(2), a}), terms.constant(5, 20)));
  for (Op op : {Add, Mul, And, Or, Xor, UMin, UMax, SMin, SMax}) {
    check(terms.select(flag, terms.binary(op, a, b), a));
    check(terms.select(flag, b, terms.binary(op, a, b)));
  }
  check(terms.bitAnd(a, terms.sext(flag, 3)));
  auto half = [&](Term whole, unsigned index) { return terms.extract(whole, 3 * index, 3); };
  check(terms.concat(
      {terms.select(flag, half(x, 0), half(y, 0)), terms.select(flag, half(x, 1), half(y, 1))}));
  check(terms.concat({terms.add(half(x, 0), half(y, 0)), half(terms.add(x, y), 1)}));
  for (bool isSigned : {false, true}) {
    check(terms.add(terms.add(terms.mulHigh(a, b, isSigned), terms.mul(a, d)), terms.mul(c, b)));
    check(terms.intToFloat(terms.extend(a, 6, isSigned), true, Format::F16));
  }
  check(terms.intToFloat(terms.zext(a, 6), false, Format::F16));
  for (bool isSigned : {false, true})
    check(terms.mul(terms.sext(flag, 4), terms.extend(terms.bit(a, 0), 4, isSigned)));
  check(terms.concat({half(x, 0), terms.fneg(half(x, 1))}));
  check(terms.select(terms.binary(ULt, terms.zext(a, 6), terms.zext(b, 6)), a, b));
  check(
      terms.trunc(terms.select(terms.binary(ULt, a, b), terms.concat({a, c}),
                               terms.bitXor(terms.zext(b, 6), terms.mul(x, terms.constant(6, 8)))),
                  3));
  check(terms.select(terms.binary(ULt, terms.bitXor(x, y), y), terms.bitXor(half(x, 0), half(y, 0)),
                     half(y, 0)));
  check(terms.intern(Select, 3, {flag, a, a}));
  check(terms.bitXor(terms.select(flag, a, terms.constant(3, 5)), terms.constant(3, 4)));
  using P = IntPredicate;
  for (IntPredicate high : {P::UGt, P::UGe, P::SLt, P::SLe})
    for (IntPredicate low : {P::UGt, P::UGe, P::ULt, P::ULe}) {
      Term tie = terms.eq(c, d), byLow = terms.compare(low, a, b),
           byHigh = terms.compare(high, c, d);
      check(terms.select(terms.select(tie, byLow, byHigh), a, b));
      check(terms.bitOr(terms.bitAnd(tie, byLow), byHigh));
    }
  Term other = terms.bit(a, 0),
       switched = terms.select(flag, terms.constant(3, 5), terms.constant(3, 2));
  check(terms.select(terms.bitAnd(flag, terms.bitNot(other)), flag, other));
  check(terms.select(terms.bitOr(flag, other), terms.bitNot(flag), other));
  check(terms.concat({terms.sext(terms.bitNot(flag), 2), terms.zero(1), switched}));
  check(terms.intToFloat(switched, true, Format::F16));
  check(terms.concat(
      {terms.bitXor(a, b), terms.sext(terms.bitXor(terms.bit(a, 2), terms.bit(b, 2)), 3)}));
  check(terms.mul(terms.zext(flag, 3), b));
  check(terms.mul(terms.select(flag, terms.zero(3), a), b));
  check(terms.sub(terms.constant(3, 2), terms.zext(flag, 3)));
  check(terms.select(flag, terms.constant(3, 5), terms.select(other, b, terms.constant(3, 5))));
  expectAllFired(earlyRules());
  expectAllFired(integerRules());
}

TEST_F(Rules, EveryFloatRuleKeepsTheValue) {
  for (Format format : {Format::F16, Format::BF16}) {
    inputFormat = format;
    Term a = input(16), b = input(16);
    auto number = [&](double value) { return terms.floatConstant(format, value); };
    auto wide = [&](Term term) { return terms.convert(format, Format::F32, term); };
    Term quietA = terms.quiet(format, a), quietB = terms.quiet(format, b);
    Term aIsNaN = terms.isNaN(format, a);

    check(terms.isNaN(format, terms.select(input(1), terms.fneg(quietA), terms.fabs(quietB))));
    check(terms.isNaN(Format::F32, terms.fneg(wide(a))));
    check(terms.quiet(format, terms.floatBinary(FMinimum, format, a, b)));
    check(terms.quiet(format, a), aIsNaN);
    check(terms.flushDenormal(format, terms.flushDenormal(format, quietA)));
    auto flush = [&](Term term) { return terms.flushDenormal(format, term); };
    check(flush(terms.fneg(a)));
    for (Term other : {flush(b), b, terms.constant(16, 1)})
      checkIfChanged(flush(terms.select(
          input(1), number(1), terms.floatBinary(FMinNum, format, terms.fabs(flush(a)), other))));
    // Every denormal of bf16 is one of f32 too, and none of f16 is.
    for (Op op : {FAdd, FMul, FMinNum})
      checkIfChanged(
          terms.flushDenormal(Format::F32, terms.floatBinary(op, Format::F32, wide(a), wide(b))));
    for (double factor : {0x1p-102, 0x1p-103})
      checkIfChanged(terms.flushDenormal(
          Format::F32,
          terms.floatBinary(FMul, Format::F32, wide(a), terms.floatConstant(Format::F32, factor))));
    check(terms.floatBinary(FAdd, format, a, number(-0.0)));
    for (double factor : {1.0, -1.0, 2.0, double(NAN)})
      check(terms.floatBinary(FMul, format, a, number(factor)));
    check(terms.floatBinary(FDiv, format, a, number(-4)));
    check(terms.fma(format, a, number(1), b));
    check(terms.fma(format, a, number(-1), b));
    check(terms.fma(format, a, b, number(-0.0)));
    for (Op op : {FMinNum, FMaxNum, FMinimumNumber, FMaximumNumber, FMinimum, FMaximum}) {
      check(terms.floatBinary(op, format, a, a));
      checkIfChanged(terms.floatBinary(op, format, terms.floatBinary(op, format, a, b), b));
      check(terms.floatBinary(op, format, quietA, quietB));
      check(terms.floatBinary(op, format, a, number(isFloatMin(op) ? INFINITY : -INFINITY)),
            aIsNaN);
      check(terms.floatBinary(op, Format::F32, wide(a), wide(b)));
    }
    check(terms.floatBinary(FMaximum, format, a, number(3)), aIsNaN);
    check(terms.floatBinary(FMaxNum, format, a, number(NAN)));
    check(terms.floatBinary(FMinimum, format, a, number(NAN)));
    check(terms.floatBinary(FMaximumNumber, format, a, number(INFINITY)));
    Term aIsNotFinite = aIsNaN;
    for (double infinity : {INFINITY, -INFINITY})
      aIsNotFinite = terms.bitOr(aIsNotFinite,
                                 terms.compare(FloatPredicate::OEq, format, a, number(infinity)));
    check(
        terms.floatBinary(FMinimumNumber, format, a, terms.constant(16, infinityBits(format) - 1)),
        aIsNotFinite);
    check(terms.isNaN(format, terms.zext(input(12), 16)));
    check(terms.floatBinary(FMul, format, terms.fneg(a), b));
    Term switched = terms.select(input(1), terms.floatConstant(Format::F32, 1.5), terms.zero(32));
    check(terms.convert(
        Format::F32, format,
        terms.floatBinary(FMinimum, Format::F32, switched, terms.floatConstant(Format::F32, 1))));
    check(terms.convert(Format::F32, format, terms.fneg(input(32))));
    check(terms.compare(FloatPredicate::OLt, format, a, number(NAN)));
    check(wide(terms.concat({terms.zero(10), terms.sext(input(1), 4), terms.zero(2)})));
    check(terms.floatBinary(FAdd, format, terms.intToFloat(input(8), true, format), number(0)));
    check(
        terms.floatBinary(FAdd, format, terms.floatBinary(FAdd, format, a, number(3)), number(0)));
    check(terms.compare(FloatPredicate::OGt, format, a, number(INFINITY)));
    for (Op op : {FAdd, FMul, FMinimum, FMaximumNumber})
      check(terms.quiet(format, terms.select(input(1), terms.floatBinary(op, format, a, b), a)));
    check(terms.fma(format, terms.fneg(a), number(-3), b));
    check(terms.fma(format, terms.fneg(a), b, a));
    check(terms.compare(FloatPredicate::OLe, Format::F32, wide(a),
                        terms.floatConstant(Format::F32, 1.5)));
    check(terms.convert(Format::F32, format, wide(a)));
    check(terms.convert(Format::F32, Format::F64, wide(a)));
    for (Op op : {FAdd, FMul})
      check(
          terms.convert(Format::F32, format, terms.floatBinary(op, Format::F32, wide(a), wide(b))));
    check(terms.isNaN(format, terms.intToFloat(input(8), true, format)));
  }
  check(terms.isNaN(Format::F32, terms.concat({terms.zero(16), input(16)})));
  expectAllFired(floatRules());
}

TEST_F(Rules, PolynomialsAreEqualOnlyWhereTheirValuesAre) {
  Term a = input(3), b = input(3), c = input(3), flag = input(1), other = input(1);
  auto wide = [&](Term term) { return terms.zext(term, 6); };
  auto isSet = [&](Term term) { return terms.isNonZero(term); };
  auto expect = [&](bool areEqual, Term x, Term y) {
    EXPECT_EQ(areEqualPolynomials(terms, x, y), areEqual) << toString(x) << " " << toString(y);
    EXPECT_EQ(oracle.ask({.goal = differ(terms, Format::None, x, y)}).kind == Answer::Kind::Never,
              areEqual);
  };
  Term distributed = terms.sub(terms.mul(a, b), terms.mul(a, c));
  expect(true, terms.mul(a, terms.sub(b, c)), distributed);
  expect(true, terms.trunc(terms.mul(wide(a), terms.sub(terms.sext(b, 6), wide(c))), 3),
         distributed);
  expect(false, terms.mul(wide(a), wide(terms.sub(b, c))),
         terms.mul(wide(a), terms.sub(wide(b), wide(c))));
  expect(true, terms.binary(Shl, a, terms.constant(3, 1)), terms.add(a, a));
  expect(false, terms.mul(a, a), a);
  Term nested = terms.select(flag, a, terms.select(other, a, b));
  expect(true, nested, terms.select(terms.bitOr(flag, other), a, b));
  expect(false, nested, terms.select(terms.bitXor(flag, other), a, b));
  expect(true, isSet(terms.bitOr(a, b)), terms.bitOr(isSet(a), isSet(b)));
  expect(false, isSet(terms.bitAnd(a, b)), terms.bitAnd(isSet(a), isSet(b)));
}

TEST_F(Rules, GuardsThatMeetAgainGiveTheGuardThatTheyLeft) {
  Term a = input(1), b = input(1), c = input(1);
  for (Term outer : {Term::boolean(true), terms.bitXor(input(1), input(1))}) {
    // As `if (a || !(b || c))` is laid out.
    Term late = terms.bitAnd(outer, terms.bitNot(a)), skips = terms.bitOr(b, c);
    Term taken = joinGuards(terms, terms.bitAnd(outer, a), terms.bitAnd(late, terms.bitNot(skips)));
    EXPECT_EQ(joinGuards(terms, terms.bitAnd(late, skips), taken), outer);
    Term some = joinGuards(terms, terms.bitAnd(late, b), taken);
    EXPECT_EQ(
        oracle.ask({.goal = terms.bitXor(some, terms.bitOr(terms.bitAnd(late, b), taken))}).kind,
        Answer::Kind::Never);
    EXPECT_NE(some, outer);
  }
}

TEST_F(Rules, AddingPlusZeroAndRoundingTwiceDownAreKept) {
  Simplifier simplifier(terms);
  Term a = input(16), b = input(16);
  auto wide = [&](Term term) { return terms.convert(Format::F16, Format::F32, term); };
  for (Term term : {terms.floatBinary(FAdd, Format::F16, a, terms.zero(16)),
                    terms.floatBinary(FAdd, Format::F16, a, terms.floatConstant(Format::F16, -0.0),
                                      Rounding::Down),
                    terms.floatBinary(FMaxNum, Format::F16, a, b),
                    terms.convert(Format::F32, Format::F16,
                                  terms.floatBinary(FAdd, Format::F32, wide(a), wide(b)),
                                  Rounding::TowardZero)})
    EXPECT_EQ(simplifier.simplify(term), term);
}

} // namespace
} // namespace lanecheck
