// Folds as a front end builds them, against trees that are written out.
#include "oracles/judge/Comparison.h"
#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/proof/Prover.h"
#include "oracles/reference/program/Executor.h"
#include "oracles/reference/program/ProgramBuilder.h"

#include <gtest/gtest.h>

#include <random>

namespace lanecheck::reference {
namespace {

using llvm::ArrayRef;
using Step = Slots (*)(ProgramBuilder &, ArrayRef<Slot>);
using Body = std::function<std::vector<Slots>(ProgramBuilder &, std::vector<Slots>)>;

constexpr ScalarType i32 = wordType, f32 = ScalarType::floating(Format::F32);

struct NoSolver final : Solver {
  llvm::Expected<std::string> run(llvm::StringRef) override { return "unknown"; }
};

/// The operands are (scale, offset) twice.
Slots affine(ProgramBuilder &builder, ArrayRef<Slot> in) {
  bool isFloat = builder.typeOf(in[0]).isFloat();
  Op times = isFloat ? Op::FMul : Op::Mul, plus = isFloat ? Op::FAdd : Op::Add;
  return {builder.binary(times, in[0], in[2]),
          builder.binary(plus, builder.binary(times, in[1], in[2]), in[3])};
}

/// The operands are (value, tag) twice, and the lower tag wins a tie.
Slots argmax(ProgramBuilder &builder, ArrayRef<Slot> in) {
  auto compare = [&](IntPredicate ofIntegers, FloatPredicate ofFloats) {
    return builder.typeOf(in[0]).isFloat()
               ? builder.emit(variant(Opcode::CompareFloat, ofFloats), boolType, {in[0], in[2]})
               : builder.compare(ofIntegers, in[0], in[2]);
  };
  Slot tie = builder.binary(Op::And, compare(IntPredicate::Eq, FloatPredicate::OEq),
                            builder.compare(IntPredicate::SLt, in[1], in[3]));
  Slot wins = builder.binary(Op::Or, compare(IntPredicate::SGt, FloatPredicate::OGt), tie);
  return {builder.select(wins, in[0], in[2]), builder.select(wins, in[1], in[3])};
}

/// The operands are (head, sum) twice.
Slots segmentedSum(ProgramBuilder &builder, ArrayRef<Slot> in) {
  Slot isHead = builder.compare(IntPredicate::Ne, in[2], builder.constant(i32, 0));
  return {builder.binary(Op::Or, in[0], in[2]),
          builder.select(isHead, in[3], builder.binary(Op::Add, in[1], in[3]))};
}

Slots combine(Step step, ProgramBuilder &builder, Slots left, ArrayRef<Slot> right) {
  llvm::append_range(left, right);
  return step(builder, left);
}

Body promised(Step step, bool mayCommute, bool isScan) {
  return [=](ProgramBuilder &builder, const std::vector<Slots> &elements) {
    Meaning combiner = builder.combiner(
        {builder.typeOf(elements[0][0]), builder.typeOf(elements[0][1])}, mayCommute, step);
    return isScan ? builder.scan(combiner, elements)
                  : std::vector{builder.fold(combiner, elements)};
  };
}

Body loop(Step step) {
  return [=](ProgramBuilder &builder, std::vector<Slots> values) {
    for (size_t index = 1; index < values.size(); ++index)
      values[index] = combine(step, builder, values[index - 1], values[index]);
    return values;
  };
}

enum class Fault { None, Swaps, Skips, Repeats };

/// Each element takes in the one `distance` before it. The fault is in step number `faulty`.
Body doublingScan(Step step, Fault fault = Fault::None, unsigned faulty = 0) {
  return [=](ProgramBuilder &builder, std::vector<Slots> values) {
    unsigned number = 0;
    for (size_t distance = 1; distance < values.size(); distance *= 2)
      for (size_t index = values.size(); index-- > distance;) {
        Fault own = number++ == faulty ? fault : Fault::None;
        Slots left = values[index - distance], right = values[index];
        if (own == Fault::Swaps)
          std::swap(left, right);
        if (own == Fault::Repeats)
          right = combine(step, builder, left, right);
        if (own != Fault::Skips)
          values[index] = combine(step, builder, left, right);
      }
    return values;
  };
}

/// Far elements first, as in a butterfly.
Slots butterfly(Step step, ProgramBuilder &builder, std::vector<Slots> values, bool swaps) {
  for (size_t half = values.size() / 2; half > 0; half /= 2)
    for (size_t index = 0; index < half; ++index)
      values[index] = combine(step, builder, values[index + (swaps ? half : 0)],
                              values[index + (swaps ? 0 : half)]);
  return values[0];
}

Body butterflyOf(Step step) {
  return [=](ProgramBuilder &builder, const std::vector<Slots> &elements) {
    return std::vector{butterfly(step, builder, elements, /*swaps=*/true)};
  };
}

/// One thread, whose two vector arguments hold the components of the elements.
class FoldCase {
public:
  FoldCase(std::array<ScalarType, 2> types, unsigned length, const Body &source, const Body &code)
      : signature{.parameters = {{"a", types[0], length, /*isVector=*/true},
                                 {"b", types[1], length, /*isVector=*/true}}},
        launch(terms, signature, allTargets().front(), BlockSize{}) {
    std::vector<Value> wanted = run(source), got = run(code);
    for (auto [index, expected, actual] : llvm::enumerate(wanted, got))
      outputs.push_back(
          {.place = {.type = types[index % 2], .term = actual.bits}, .expected = expected});
  }

  bool isProved() {
    NoSolver solver;
    Lemmas lemmas(solver);
    SolverRation ration;
    Prover prover(terms, lemmas, outputs, Term::boolean(false), ration);
    prover.inputs = launch.inputs();
    return prover.compareForms();
  }

  bool isRefuted() {
    Comparison comparison(launch, outputs, Term::boolean(false));
    for (unsigned sample = 0; sample < 2 * hostilePatternCount(); ++sample)
      if (comparison.test(hostileInputs(sample), /*variants=*/1))
        return true;
    return false;
  }

  /// Steps on terms, which are the same on every machine.
  int64_t workOfProof() {
    terms.allowWork(INT64_MAX);
    EXPECT_TRUE(isProved());
    return INT64_MAX - terms.workLeft();
  }

private:
  std::vector<Value> run(const Body &body) {
    ProgramBuilder builder;
    Slots first = builder.argument(0, signature.parameters[0]),
          second = builder.argument(1, signature.parameters[1]), results;
    std::vector<Slots> elements;
    for (auto [a, b] : llvm::zip(first, second))
      elements.push_back({a, b});
    for (const Slots &result : body(builder, elements))
      results.append(result);
    Program program = builder.finish(results);
    Run run(launch, Memory::Side::Source);
    execute(program, run);
    return {run.returned[0].begin(), run.returned[0].end()};
  }

  TermBuilder terms;
  Signature signature;
  Launch launch;
  std::vector<Output> outputs;
};

TEST(PromisedFolds, AScanMayTakeAnyTreeButNotSwapItsOperands) {
  for (ScalarType type : {i32, f32}) {
    Body scan = promised(affine, /*mayCommute=*/false, /*isScan=*/true);
    EXPECT_TRUE(FoldCase({type, type}, 100, scan, doublingScan(affine)).isProved());
    FoldCase swapped({type, type}, 100, scan, doublingScan(affine, Fault::Swaps, 150));
    EXPECT_FALSE(swapped.isProved());
    // On terms, only a combiner with laws has one result to hold the code to.
    EXPECT_EQ(swapped.isRefuted(), !type.isFloat());
  }
}

TEST(PromisedFolds, AFoldTakesItsElementsInAnyOrderOnlyIfItMayCommute) {
  for (bool mayCommute : {true, false})
    EXPECT_EQ(FoldCase({f32, f32}, 64, promised(affine, mayCommute, /*isScan=*/false),
                       butterflyOf(affine))
                  .isProved(),
              mayCommute);
}

TEST(PromisedFolds, AllComponentsMustComeFromOneTree) {
  Body fold = promised(argmax, /*mayCommute=*/true, /*isScan=*/false);
  EXPECT_TRUE(FoldCase({f32, i32}, 16, fold, butterflyOf(argmax)).isProved());
  // With a NaN, the value of one tree does not go with the tag of another.
  Body mixed = [](ProgramBuilder &builder, const std::vector<Slots> &elements) {
    return std::vector{Slots{butterfly(argmax, builder, elements, /*swaps=*/true)[0],
                             butterfly(argmax, builder, elements, /*swaps=*/false)[1]}};
  };
  EXPECT_FALSE(FoldCase({f32, i32}, 16, fold, mixed).isProved());
  EXPECT_TRUE(FoldCase({i32, i32}, 16, fold, mixed).isProved());
}

TEST(PromisedFolds, TheirElementsMayHoldChoicesAndOtherFolds) {
  auto twice = [](const Body &scan, uint32_t flags) -> Body {
    return [=](ProgramBuilder &builder, std::vector<Slots> elements) {
      for (Slots &element : elements)
        element[1] =
            builder.apply(combining(Op::FAdd, flags), {element[0], element[1], element[0]});
      return scan(builder, scan(builder, elements));
    };
  };
  Body scan = promised(affine, /*mayCommute=*/false, /*isScan=*/true);
  EXPECT_TRUE(
      FoldCase({f32, f32}, 8, twice(scan, Reassociate), twice(doublingScan(affine), 0)).isProved());
}

TEST(Folds, AScanMayStartFromAConstant) {
  auto startOf = [](ProgramBuilder &builder, Bits offset) {
    return Slots{builder.constant(i32, 1), builder.constant(i32, offset)};
  };
  auto offsetsOf = [](std::vector<Slots> results) {
    for (Slots &result : results)
      result[0] = result[1];
    return results;
  };
  for (const Body &scan : {loop(affine), promised(affine, /*mayCommute=*/false, /*isScan=*/true)})
    for (Bits offset : {7, 8}) {
      Body source = [&](ProgramBuilder &builder, std::vector<Slots> elements) {
        elements.insert(elements.begin(), startOf(builder, 7));
        std::vector<Slots> results = scan(builder, elements);
        return offsetsOf({results.begin() + 1, results.end()});
      };
      Body code = [&](ProgramBuilder &builder, const std::vector<Slots> &elements) {
        std::vector<Slots> results = doublingScan(affine)(builder, elements);
        for (Slots &result : results)
          result = combine(affine, builder, startOf(builder, offset), result);
        return offsetsOf(results);
      };
      EXPECT_EQ(FoldCase({i32, i32}, 40, source, code).isProved(), offset == 7);
    }
}

TEST(LoopFolds, ACombinerThatIsNotAssociativeIsNotTakenToBe) {
  for (auto [step, second] : {std::pair(Step(affine), f32), std::pair(Step(argmax), i32)}) {
    FoldCase rounding({f32, second}, 32, loop(step), doublingScan(step));
    EXPECT_FALSE(rounding.isProved());
    EXPECT_TRUE(rounding.isRefuted());
  }
}

TEST(LoopFolds, TheWorkGrowsWithTheNumberOfSteps) {
  for (Step step : {affine, argmax, segmentedSum}) {
    auto workFor = [&](unsigned length) {
      return FoldCase({i32, i32}, length, loop(step), doublingScan(step)).workOfProof();
    };
    // The longer scan has a little over five times the steps.
    EXPECT_LT(workFor(1024), 6 * workFor(256));
  }
}

TEST(Folds, NoInputRefutesAFaultyScanThatIsProved) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  unsigned proved = 0, refuted = 0;
  for (unsigned round = 0; round < 42; ++round) {
    Step step = std::array<Step, 3>{affine, argmax, segmentedSum}[round % 3];
    unsigned length = 16 + random() % 24;
    auto fault = static_cast<Fault>(random() % 4);
    FoldCase scan({i32, i32}, length,
                  round % 2 ? loop(step) : promised(step, /*mayCommute=*/false, /*isScan=*/true),
                  doublingScan(step, fault, random() % (3 * length)));
    bool isProved = scan.isProved(), isRefuted = scan.isRefuted();
    EXPECT_FALSE(isProved && isRefuted) << round;
    EXPECT_TRUE(isProved || fault != Fault::None) << round;
    proved += isProved;
    refuted += isRefuted;
  }
  EXPECT_GT(proved, 6U);
  EXPECT_GT(refuted, 12U);
}

} // namespace
} // namespace lanecheck::reference
