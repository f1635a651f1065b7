#include "oracles/terms/Apply.h"
#include "oracles/terms/Evaluator.h"
#include "oracles/terms/Walk.h"
#include "tests/terms/RandomTerms.h"

#include <cmath>
#include <gtest/gtest.h>

namespace lanecheck {
namespace {

Allowed bound(Op step, std::initializer_list<double> numbers, unsigned leeway = NoLeeway) {
  llvm::SmallVector<AnyOrderElement> elements;
  for (double number : numbers)
    elements.push_back({Allowed::exactly(fromDouble(Format::F32, number))});
  return boundAnyOrder({.format = Format::F32, .step = step, .number = leeway}, elements);
}

bool allows(const Allowed &allowed, double number) {
  return allowed.contains(fromDouble(Format::F32, number));
}
bool isOnly(const Allowed &allowed, double number) {
  return allowed.isExact() && allows(allowed, number);
}

/// One way in which a compiler may compute the reduction.
Term randomTree(RandomTerms &random, Term choice) {
  TermBuilder &terms = random.terms;
  Format format = choice.format();
  unsigned leeway = choice.attributes().number;
  Op step = choice.attributes().step;
  Format accumulator = widthOf(format) < 32 && !leeway && random.below(2) ? Format::F32 : format;
  auto mayFlush = [&](Term term, Leeway kind = FlushOperands) {
    return (leeway & kind) && random.below(2) ? terms.flushDenormal(format, term) : term;
  };
  std::vector<Term> waiting;
  for (Term element : choice.operands())
    waiting.push_back(accumulator == format ? element
                                            : terms.convert(format, accumulator, element));
  auto take = [&] {
    std::swap(waiting[random.below(waiting.size())], waiting.back());
    Term taken = waiting.back();
    waiting.pop_back();
    return taken;
  };
  while (waiting.size() > 1) {
    Term a = take(), b = take();
    bool fuses =
        (leeway & FuseProducts) && step == Op::FAdd && a.op() == Op::FMul && random.below(2);
    waiting.push_back(mayFlush(fuses
                                   ? terms.fma(format, a.operand(0), a.operand(1), b)
                                   : terms.floatBinary(step, accumulator, mayFlush(a), mayFlush(b)),
                               FlushResults));
  }
  return terms.convert(accumulator, format, waiting[0]);
}

TEST(Allowed, ADenormalOrItsZeroIsARangeOfOneSign) {
  Allowed range = Allowed::exactly(0x8000).join(Allowed::exactly(0x8003)).asRange(Format::F16);
  EXPECT_TRUE(range.contains(0x8000));
  EXPECT_TRUE(range.contains(0x8003));
  EXPECT_FALSE(range.contains(0x8004));
  EXPECT_FALSE(range.contains(0));
}

TEST(AnyOrder, AllowsWhatEveryRandomTreeGives) {
  for (unsigned seed = 0; seed < 4000; ++seed) {
    RandomTerms random(seed);
    TermBuilder &terms = random.terms;
    auto format = static_cast<Format>(1 + random.below(4));
    Op step = std::array{Op::FAdd, Op::FAdd, Op::FMul, Op::FMinNum, Op::FMaxNum}[random.below(5)];
    unsigned leeway = random.below(2) ? 0 : random.below(8);
    auto input = [&] { return terms.variable(VariableKind::Input, widthOf(format)); };
    std::vector<Term> elements(2 + random.below(6));
    for (Term &element : elements)
      element = (leeway & FuseProducts) && random.below(2)
                    ? terms.floatBinary(Op::FMul, format, input(), input())
                    : input();
    Term choice = terms.anyOrder(step, format, elements, leeway);
    Evaluator source(choice), trees({randomTree(random, choice), randomTree(random, choice)});
    for (unsigned round = 0; round < 24; ++round) {
      random.reroll();
      source.runOnSets([&](Term variable) { return Allowed::exactly(random.valueOf(variable)); });
      trees.run([&](Term variable) { return random.valueOf(variable); });
      for (size_t tree : {0, 1})
        ASSERT_TRUE(source.setOfRoot(0).contains(trees.valueOfRoot(tree)))
            << "seed " << seed << ", round " << round;
    }
  }
}

TEST(AnyOrder, AllowsOneValueWhereAllOrdersAgree) {
  EXPECT_TRUE(isOnly(bound(Op::FAdd, {1, 2, -7, 1000}), 996));
  EXPECT_TRUE(isOnly(bound(Op::FAdd, {0.1F, -0.0, 0.7F, 0}), 0.1F + 0.7F));
  EXPECT_TRUE(isOnly(bound(Op::FAdd, {-0.0, -0.0, -0.0}), -0.0));
  EXPECT_TRUE(isOnly(bound(Op::FAdd, {3, -0.0, -3}), 0));
  EXPECT_TRUE(isOnly(bound(Op::FMul, {3, -0.5, 5, 1}), -7.5));
  EXPECT_TRUE(bound(Op::FAdd, {INFINITY, 1, -INFINITY}).isOnlyNaN());
}

TEST(AnyOrder, HoldsAnInexactSumToItsErrorBound) {
  Allowed sum = bound(Op::FAdd, {0.1F, 0.2F, 0.3F});
  EXPECT_TRUE(allows(sum, 0.6));
  EXPECT_LE(sum.highest - sum.lowest, 6);
}

TEST(AnyOrder, OrdersTheZerosOfAMinimumUnlessToldNotTo) {
  EXPECT_TRUE(isOnly(bound(Op::FMinNum, {0.0, NAN, -0.0}), -0.0));
  EXPECT_TRUE(allows(bound(Op::FMinNum, {0.0, -0.0}, EqualZeros), 0.0));
}

TEST(AnyOrder, AMinimumSkipsAComputedNaNUnlessOneThatSignalsWentIn) {
  TermBuilder terms;
  Term x = terms.variable(VariableKind::Input, 32), one = terms.floatConstant(Format::F32, 1);
  Evaluator evaluator(terms.anyOrder(Op::FMinNum, Format::F32,
                                     {terms.floatBinary(Op::FMul, Format::F32, x, one), one}));
  evaluator.runOnSets([](Term) { return Allowed::exactly(quietNaNBits(Format::F32)); });
  EXPECT_TRUE(isOnly(evaluator.setOfRoot(0), 1));
  evaluator.runOnSets([](Term) { return Allowed::exactly(infinityBits(Format::F32) | 1); });
  EXPECT_TRUE(allows(evaluator.setOfRoot(0), NAN));
}

TEST(Allowed, SetsHoldWhatAnyNaNPayloadOrUnspecifiedValueLeadsTo) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    RandomTerms random(seed);
    Evaluator evaluator(random.draw(random.anyWidth(), 4));
    for (unsigned round = 0; round < 4; ++round) {
      random.reroll();
      evaluator.run([&](Term variable) { return random.valueOf(variable); });
      evaluator.runOnSets([&](Term variable) {
        Bits open = variable.id() % 4 == round
                        ? std::array<Bits, 3>{1, signBit(variable.width()),
                                              lowBits(variable.width())}[seed % 3]
                        : 0;
        return Allowed{random.valueOf(variable) & ~open, open};
      });
      ASSERT_TRUE(evaluator.setOfRoot(0).contains(evaluator.valueOfRoot(0))) << "seed " << seed;
    }
  }
}

TEST(Allowed, NegationKeepsARangeOrANaN) {
  TermBuilder terms;
  Format f16 = Format::F16;
  Term x = terms.variable(VariableKind::Input, 16);
  Term term = terms.fneg(x);
  for (Allowed set : {Allowed::anyNaN(f16), Allowed::range(f16, -90, -20),
                      Allowed::range(f16, -90, 20, true), Allowed::range(f16, 20, 90)}) {
    Allowed result = applyToSets(term, {set, Allowed::exactly(term.operand(1).value())});
    for (Bits value = 0; value <= 0xffff; ++value)
      ASSERT_EQ(result.contains(value), set.contains(value ^ 0x8000));
  }
}

TEST(Allowed, TheBitsOfANaNAreNotThoseOfANumber) {
  TermBuilder terms;
  Term same =
      terms.eq(terms.variable(VariableKind::Input, 32), terms.variable(VariableKind::Input, 32));
  Allowed nan = Allowed::anyNaN(Format::F32), one = Allowed::exactly(oneBits(Format::F32));
  EXPECT_FALSE(applyToSets(same, {nan, one}).contains(1));
  EXPECT_FALSE(applyToSets(same, {one, nan}).contains(1));
  EXPECT_FALSE(applyToSets(same, {nan, Allowed::exactly(0x7fc12345)}).isExact());
}

TEST(Allowed, ANaNPlusAnythingIsANaN) {
  TermBuilder terms;
  Term x = terms.variable(VariableKind::Input, 32), y = terms.variable(VariableKind::Input, 32);
  EXPECT_TRUE(applyToSets(terms.floatBinary(Op::FAdd, Format::F32, x, y),
                          {Allowed::anything(32), Allowed::anyNaN(Format::F32)})
                  .isOnlyNaN());
}

} // namespace
} // namespace lanecheck
