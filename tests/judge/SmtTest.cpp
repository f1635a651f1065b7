#include "oracles/judge/proof/Smt.h"
#include "harness/process/ChildProcess.h"
#include "harness/solver/Z3Process.h"
#include "oracles/simt/Stop.h"
#include "oracles/terms/Evaluator.h"
#include "tests/terms/RandomTerms.h"

#include "llvm/Support/FileSystem.h"

#include <gmock/gmock.h>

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
  // `Elementary` has no one value.
  EXPECT_EQ(counts.size() + 1, static_cast<size_t>(Op::AnyOrder) - static_cast<size_t>(Op::Add));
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

/// Z3, but for its first `failures` starts, in which it runs the shell command `failure`.
class FailingSolver : public testing::Test {
protected:
  FailingSolver() { EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("lanecheck-z3", folder)); }
  ~FailingSolver() override { EXPECT_FALSE(llvm::sys::fs::remove_directories(folder)); }

  Z3Options failing(unsigned failures, const std::string &failure) const {
    std::string script = R"(echo >>"$0/starts"; [ $(wc -l <"$0/starts") -gt $1 ] && exec "$2"; )";
    return {.command = {"sh", "-c", script + failure, folder.str().str(), std::to_string(failures),
                        installedPath("bin/lanecheck-z3")}};
  }

  llvm::SmallString<64> folder;
  TermBuilder terms;
  Question question{.goal = terms.variable(VariableKind::Input, 1), .wantsModel = true};
};

TEST_F(FailingSolver, IsAskedAgainInANewProcess) {
  Z3Process solver(failing(1, "kill -9 $$"));
  EXPECT_EQ(SmtOracle(solver).askSolver(question).kind, Answer::Kind::Sometimes);
}

TEST_F(FailingSolver, StopsTheCaseTheSecondTimeAndIsNotRemembered) {
  Z3Process solver(failing(2, "kill -9 $$"));
  SmtOracle oracle(solver);
  EXPECT_THAT([&] { oracle.askSolver(question); },
              testing::ThrowsMessage<Stop>(testing::HasSubstr("killed by signal 9")));
  EXPECT_EQ(oracle.askSolver(question).kind, Answer::Kind::Sometimes);
}

TEST_F(FailingSolver, MayAlsoReplyWithAnErrorOrGarbageOrNoModel) {
  for (std::string reply : {"0000000007(error)", "0000000000", "0000000003sat", "not a frame"}) {
    Z3Process solver(failing(100, "printf '" + reply + "' >&3; cat <&3"));
    EXPECT_THROW(SmtOracle(solver).askSolver(question), Stop) << reply;
  }
}

} // namespace
} // namespace lanecheck
