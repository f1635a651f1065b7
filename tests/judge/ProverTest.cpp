#include "oracles/judge/proof/Prover.h"
#include "oracles/judge/Comparison.h"
#include "tests/terms/RandomTerms.h"

#include <gtest/gtest.h>

namespace lanecheck {
namespace {

/// Leaves every question to the decision diagrams.
struct NoSolver final : Solver {
  llvm::Expected<std::string> run(llvm::StringRef) override { return "unknown"; }
};

/// A random source over three floats, and a lowering of it. Some of its steps are done in another
/// way, which may be right always, only if no NaN comes, or never.
class RandomLowering {
public:
  explicit RandomLowering(unsigned seed) : random(seed) {
    for (Term &input : inputs)
      input = terms.variable(VariableKind::Input, widthOf(format));
    Pair result = draw(1 + random.below(2));
    output.place.type = ScalarType::floating(format);
    output.place.term = result.emitted;
    output.expected.bits = result.source;
  }

  /// An input on which the lowering gives what the source does not allow.
  bool findsFailure(bool avoidsSignallingNaNs) {
    Evaluator source({output.expected.bits, output.expected.poison}), emitted(output.actual());
    auto signals = [&](Term input) { return isSignallingNaN(format, random.valueOf(input)); };
    for (unsigned round = 0; round < 100; ++round) {
      random.reroll();
      if (avoidsSignallingNaNs && llvm::any_of(inputs, signals))
        continue;
      source.runOnSets([&](Term input) { return Allowed::exactly(random.valueOf(input)); });
      emitted.run([&](Term input) { return random.valueOf(input); });
      if (!source.setOfRoot(1).contains(1) &&
          !isAllowed(output.type(), source.setOfRoot(0), emitted.valueOfRoot(0)))
        return true;
    }
    return false;
  }

  RandomTerms random;
  TermBuilder &terms = random.terms;
  Output output;

private:
  struct Pair {
    Term source, emitted;
  };

  Pair draw(unsigned depth) {
    Pair pair = depth ? drawStep(depth - 1) : drawLeaf();
    if (random.below(4) == 0)
      output.expected.poison =
          terms.bitOr(output.expected.poison, terms.isNaN(format, pair.source));
    return pair;
  }

  Pair drawLeaf() {
    unsigned width = widthOf(format);
    Term leaf = random.below(6) ? inputs[random.below(inputs.size())]
                                : terms.constant(width, random.value(width));
    return {leaf, leaf};
  }

  Pair drawStep(unsigned depth) {
    Op op = anyStep();
    Pair a = draw(depth), b = draw(depth);
    bool isChoice = op == Op::FMinNum || op == Op::FMaxNum;
    return {isChoice ? terms.anyOrder(op, format, {a.source, b.source},
                                      random.below(2) ? EqualZeros : NoLeeway)
                     : terms.floatBinary(op, format, a.source, b.source),
            lower(op, a.emitted, b.emitted)};
  }

  Op anyStep() {
    using enum Op;
    constexpr std::array steps = {FAdd,     FMul,     FMinNum,        FMaxNum,
                                  FMinimum, FMaximum, FMinimumNumber, FMaximumNumber};
    return steps[random.below(steps.size())];
  }

  Term lower(Op op, Term a, Term b) {
    auto widened = [&](Term x) {
      return terms.flushDenormal(Format::F32, terms.convert(format, Format::F32, x));
    };
    switch (random.below(8)) {
    case 0:
      return terms.floatBinary(anyStep(), format, a, b);
    case 1:
      return terms.convert(Format::F32, format,
                           terms.floatBinary(op, Format::F32, widened(a), widened(b)));
    case 2:
      return terms.select(
          terms.compare(static_cast<FloatPredicate>(random.below(16)), format, a, b), a, b);
    case 3:
      return terms.select(terms.compare(FloatPredicate::Uno, format, a, random.below(4) ? b : a),
                          terms.constant(a.width(), quietNaNBits(format)),
                          terms.floatBinary(anyStep(), format, a, b));
    case 4:
      return terms.floatBinary(op, format, a, terms.floatBinary(op, format, a, b));
    default:
      return terms.floatBinary(op, format, terms.quiet(format, a), b);
    }
  }

  Format format = random.below(2) ? Format::F16 : Format::BF16;
  std::array<Term, 3> inputs;
};

TEST(Prover, NoInputRefutesARandomLoweringThatItProves) {
  NoSolver solver;
  Lemmas lemmas(solver);
  unsigned proved = 0, refuted = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    RandomLowering lowering(seed);
    const Output &output = lowering.output;
    SolverRation ration;
    Prover prover(lowering.terms, lemmas, output, Term::boolean(false), ration);
    bool isProved = prover.compareForms() || prover.closeGaps();
    bool isRefuted = lowering.findsFailure(prover.assumesNoSignallingNaN);
    ASSERT_FALSE(isProved && isRefuted)
        << "seed " << seed << ": " << toString(output.expected.bits, 8) << " as "
        << toString(output.actual(), 8);
    proved += isProved;
    refuted += isRefuted;
  }
  EXPECT_GT(proved, 200U);
  EXPECT_GT(refuted, 200U);
}

} // namespace
} // namespace lanecheck
