#include "oracles/terms/BitLevel.h"
#include "harness/solver/Z3Process.h"
#include "oracles/judge/proof/Smt.h"
#include "oracles/terms/Evaluator.h"
#include "tests/terms/RandomTerms.h"

#include <gtest/gtest.h>

#include <set>

namespace lanecheck {
namespace {

using Kind = Answer::Kind;

TEST(BitLevel, EachCircuitAgreesWithTheEvaluator) {
  RandomTerms random(1);
  TermBuilder &terms = random.terms;
  std::set<Op> decided;
  for (unsigned draw = 0; draw < 20'000; ++draw) {
    Term drawn = random.draw(random.anyWidth(), 1);
    if (drawn.operands().empty())
      continue;
    llvm::SmallVector<Term> operands;
    for (Term operand : drawn.operands()) {
      bool repeats =
          !operands.empty() && operands.back().width() == operand.width() && random.below(8) == 0;
      operands.push_back(repeats ? operands.back()
                                 : terms.constant(operand.width(), random.value(operand.width())));
    }
    Term step = terms.intern(drawn.op(), drawn.width(), operands, drawn.attributes());
    Term wanted = terms.constant(step.width(), random.evaluate(step));
    Kind kind =
        decideBitByBit({.goal = differ(terms, Format::None, step, wanted), .wantsModel = true})
            .kind;
    ASSERT_NE(kind, Kind::Sometimes) << toString(step);
    if (kind == Kind::Never)
      decided.insert(step.op());
  }
  // All but division, the counts of bits, and the float ops that round.
  EXPECT_EQ(decided.size(), 34U);
}

TEST(BitLevel, AModelMeetsItsGoalAndAGoalThatCanHoldHasOne) {
  unsigned models = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    RandomTerms random(seed);
    Term value = random.draw(random.anyWidth(), 2);
    Term goal = random.terms.intern(
        Op::Eq, 1, {value, random.terms.constant(value.width(), random.evaluate(value))});
    Answer answer = decideBitByBit({.goal = goal, .wantsModel = true});
    ASSERT_NE(answer.kind, Kind::Never) << toString(goal);
    if (answer.kind == Kind::Unknown)
      continue;
    ++models;
    Evaluator evaluator(goal);
    evaluator.run([&](Term variable) { return answer.model.lookup(variable); });
    ASSERT_TRUE(evaluator.valueOfRoot(0) == 1) << toString(goal);
  }
  EXPECT_GT(models, 100U);
}

TEST(BitLevel, AgreesWithZ3OnWhichNaNsEachOpMayGive) {
  Z3Process solver;
  SmtOracle oracle(solver);
  TermBuilder terms;
  constexpr Format format = Format::BF16;
  Term x = terms.variable(VariableKind::Input, 16), y = terms.variable(VariableKind::Input, 16);
  for (Term result : {terms.quiet(format, x), terms.convert(format, Format::F32, x),
                      terms.floatBinary(Op::FMinNum, format, x, y),
                      terms.floatBinary(Op::FMaximumNumber, format, x, y),
                      terms.floatBinary(Op::FMaximum, format, x, y)}) {
    Format given = resultFormatOf(result);
    Term isPlain = terms.eq(result, terms.constant(result.width(), quietNaNBits(given)));
    for (auto [goal, kind] :
         {std::pair(terms.bitAnd(terms.isNaN(given, result), terms.bitNot(isPlain)),
                    Kind::Sometimes),
          std::pair(terms.isInClass(given, result, /*signalling NaN*/ 1), Kind::Never)}) {
      EXPECT_EQ(decideBitByBit({goal}).kind, kind) << toString(goal);
      EXPECT_EQ(oracle.askSolver({goal}).kind, kind) << toString(goal);
    }
  }
}

TEST(BitLevel, TwoOpsNeedNotGiveTheSameNaN) {
  TermBuilder terms;
  Term x = terms.variable(VariableKind::Input, 32);
  Term a = terms.quiet(Format::F32, x), b = terms.intern(Op::FMaximum, 32, {x, x}, {Format::F32});
  EXPECT_EQ(decideBitByBit({differ(terms, Format::None, a, b)}).kind, Kind::Sometimes);
  EXPECT_EQ(decideBitByBit({differ(terms, Format::F32, a, b)}).kind, Kind::Never);
}

} // namespace
} // namespace lanecheck
