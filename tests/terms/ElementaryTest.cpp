#include "oracles/terms/Apply.h"
#include "oracles/terms/Evaluator.h"
#include "oracles/terms/TermBuilder.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace lanecheck {
namespace {

constexpr Format f32 = Format::F32;

TEST(SquareRoot, RoundsDownAndUpToTheNeighboursOfTheTrueRoot) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (unsigned round = 0; round < 2000; ++round) {
    Bits x = random() % infinityBits(f32);
    Bits down = applySquareRoot(f32, x, Rounding::Down), up = applySquareRoot(f32, x, Rounding::Up);
    // The square of an f32 is exact in a double.
    EXPECT_LE(std::pow(toDouble(f32, down), 2), toDouble(f32, x));
    EXPECT_GE(std::pow(toDouble(f32, up), 2), toDouble(f32, x));
    EXPECT_TRUE(up - down <= 1);
  }
}

TEST(ElementaryTerm, FoldsOnlyInARunOnConstants) {
  TermBuilder terms;
  auto powerOfThree = [&] {
    return terms.elementary({MathFunction::Exp2}, f32, terms.floatConstant(f32, 3));
  };
  EXPECT_FALSE(powerOfThree().isConstant());
  terms.runsOnConstants = true;
  EXPECT_EQ(powerOfThree(), terms.floatConstant(f32, 8));
}

TEST(Expansions, TheSetOfAStepOnThemHoldsItsResultOnEach) {
  TermBuilder terms;
  std::array<Term, 3> x;
  for (Term &variable : x)
    variable = terms.variable(VariableKind::Input, 32);
  auto stepsOn = [&](Term a) {
    return std::vector{terms.floatBinary(Op::FAdd, f32, a, x[2]),
                       terms.floatBinary(Op::FMul, f32, a, x[2]),
                       terms.floatBinary(Op::FDiv, f32, x[2], a),
                       terms.floatBinary(Op::FMaximumNumber, f32, a, x[2]),
                       terms.fma(f32, a, x[2], a),
                       terms.compare(FloatPredicate::OLt, f32, a, x[2]),
                       terms.squareRoot(f32, a),
                       terms.elementary({MathFunction::Rsqrt}, f32, a),
                       terms.elementary({MathFunction::Sin}, f32, a)};
  };
  Term between = terms.variable(VariableKind::Input, 32);
  Evaluator sets(stepsOn(terms.expansions(f32, {x[0], x[1]}, Accuracy::Stated)));
  Evaluator values(stepsOn(between));

  constexpr double edges[] = {-INFINITY, -3e38, -7, -1, -1e-45, -0.0,
                              0,         1e-45, 1,  3,  3e38,   INFINITY};
  for (size_t low = 0; low < std::size(edges); ++low)
    for (size_t high = low; high < std::size(edges); ++high)
      for (size_t inner = low; inner <= high; ++inner)
        for (double other : edges) {
          auto valueOf = [&](Term variable) {
            return fromDouble(f32, variable == x[0]   ? edges[low]
                                   : variable == x[1] ? edges[high]
                                   : variable == x[2] ? other
                                                      : edges[inner]);
          };
          sets.runOnSets([&](Term variable) { return Allowed::exactly(valueOf(variable)); });
          values.run(valueOf);
          for (size_t step = 0; step < stepsOn(between).size(); ++step)
            ASSERT_TRUE(sets.setOfRoot(step).contains(values.valueOfRoot(step)))
                << "step " << step << " on " << edges[inner] << " and " << other;
        }
}

} // namespace
} // namespace lanecheck
