#include "oracles/judge/proof/Smt.h"
#include "harness/solver/Z3Process.h"
#include "oracles/terms/Evaluator.h"
#include "tests/terms/RandomTerms.h"

#include <gtest/gtest.h>

namespace lanecheck {
namespace {

TEST(Smt, Z3AgreesWithTheEvaluatorOnEveryOp) {
  constexpr unsigned casesForEachOp = 24;
  Z3Process solver;
  SmtOracle oracle(solver);
  std::map<Op, unsigned> counts;
  for (unsigned seed = 0; seed < 4; ++seed) {
    // One question holds many ops, each on constants that nothing has folded.
    RandomTerms random(seed);
    TermBuilder &terms = random.terms;
    Term anyDiffers = Term::boolean(false);
    for (unsigned draw = 0; draw < 2000; ++draw) {
      Term drawn = random.draw(random.anyWidth(), 1);
      if (drawn.operands().empty() || counts[drawn.op()] == casesForEachOp * (seed + 1))
        continue;
      ++counts[drawn.op()];
      llvm::SmallVector<Term> operands;
      for (Term operand : drawn.operands())
        operands.push_back(terms.constant(operand.width(), random.value(operand.width())));
      Term step = terms.intern(drawn.op(), drawn.width(), operands, drawn.attributes());
      Term wanted = terms.constant(step.width(), random.evaluate(step));
      anyDiffers = terms.bitOr(anyDiffers, differ(terms, Format::None, step, wanted));
    }
    EXPECT_EQ(oracle.askSolver({.goal = anyDiffers, .wantsModel = true}).kind, Answer::Kind::Never)
        << "seed " << seed;
  }
  EXPECT_EQ(counts.size(), static_cast<size_t>(Op::AnyOrder) - static_cast<size_t>(Op::Add));
}

TEST(Smt, AModelMeetsTheGoalInTheEvaluator) {
  Z3Process solver;
  SmtOracle oracle(solver);
  TermBuilder terms;
  Term x = terms.variable(VariableKind::Input, 16), y = terms.variable(VariableKind::Input, 3);
  Term sum = terms.floatBinary(Op::FAdd, Format::F16, x, terms.intToFloat(y, true, Format::F16));
  Term goal = terms.bitAnd(terms.eq(sum, terms.floatConstant(Format::F16, 0.5)), terms.bit(y, 2));
  Answer answer = oracle.askSolver({.goal = goal, .wantsModel = true});
  ASSERT_EQ(answer.kind, Answer::Kind::Sometimes);
  Evaluator evaluator(goal);
  evaluator.run([&](Term variable) { return answer.model.lookup(variable); });
  EXPECT_TRUE(evaluator.valueOfRoot(0) == 1);
}

TEST(Smt, AProofMayNotLeanOnTheBitsOfAComputedNaN) {
  Z3Process solver;
  SmtOracle oracle(solver);
  TermBuilder terms;
  Term x = terms.variable(VariableKind::Input, 32);
  Term isOddNaN =
      terms.bitAnd(terms.isNaN(Format::F32, x), terms.bit(terms.quiet(Format::F32, x), 0));
  EXPECT_EQ(oracle.askSolver({isOddNaN}).kind, Answer::Kind::Sometimes);
}

TEST(Smt, AHardQuestionRunsOutOfEffort) {
  Z3Process solver;
  SmtOracle oracle(solver);
  TermBuilder terms;
  auto input = [&] { return terms.variable(VariableKind::Input, 32); };
  Term a = input(), b = input(), c = input();
  Term goal =
      differ(terms, Format::None, terms.mul(terms.mul(a, b), c),
             terms.add(terms.mul(a, terms.mul(b, terms.sub(c, a))), terms.mul(terms.mul(a, a), b)));
  EXPECT_EQ(oracle.askSolver({.goal = goal, .effort = 50'000}).kind, Answer::Kind::Unknown);
}

} // namespace
} // namespace lanecheck
