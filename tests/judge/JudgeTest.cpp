#include "oracles/judge/Judge.h"
#include "harness/solver/Z3Process.h"
#include "tests/simt/Script.h"

#include <gmock/gmock.h>

namespace lanecheck {
namespace {

using testing::HasSubstr;
using Step = std::function<Term(TermBuilder &, Term, Term)>;

Judgement judge(ScalarType type, const Script::Body &source, const Script::Body &emitted,
                const std::string &knownInput = "", const Z3Options &z3 = {}) {
  Z3Process solver(z3);
  Script sourceScript(type, source), emittedScript(type, emitted);
  return Judge(solver).judge({.signature = &inOutKernel(),
                              .source = &sourceScript,
                              .target = warpTarget(),
                              .block = {64},
                              .candidates = {{"emitted", &emittedScript}},
                              .knownInput = knownInput,
                              .isThorough = true})[0];
}

Term addF32(TermBuilder &terms, Term a, Term b) {
  return terms.floatBinary(Op::FAdd, Format::F32, a, b);
}
Term addI32(TermBuilder &terms, Term a, Term b) { return terms.add(a, b); }

/// A pairwise tree over 32 elements, in which one step deep inside is `odd`.
Script::Body treeWith(const Step &usual, const Step &odd) {
  return [=](const Workgroup &group) {
    std::vector<Term> values = group.inputs(32);
    for (size_t next = 0; next + 1 < values.size(); next += 2)
      values.push_back((next == 42 ? odd : usual)(group.terms, values[next], values[next + 1]));
    group.out(0, values.back());
  };
}

void unorderedSum(const Workgroup &group) {
  group.out(0, group.terms.anyOrder(Op::FAdd, Format::F32, group.inputs(32)));
}

void orderedSum(const Workgroup &group) {
  group.out(0, group.terms.build(Op::FAdd, 32, group.inputs(32), {Format::F32}));
}

TEST(Judge, ProvesATreeForAnUnorderedSumAndShowsThatTheOrderMatters) {
  Judgement judgement = judge(f32, unorderedSum, treeWith(addF32, addF32));
  EXPECT_EQ(judgement.verdict, Verdict::Proved);
  OrderWitness witness = judgement.witness.value_or(OrderWitness());
  ASSERT_EQ(witness.byCandidate.size(), 1U);
  EXPECT_NE(witness.byCandidate[0].second, witness.inSequence);
}

TEST(Judge, RefutesATreeForAnOrderedSumWithAnInputThatReplays) {
  Judgement judgement = judge(f32, orderedSum, treeWith(addF32, addF32));
  ASSERT_EQ(judgement.verdict, Verdict::WrongCode);
  EXPECT_EQ(judge(f32, orderedSum, treeWith(addF32, addF32), judgement.input).reason,
            judgement.reason);
}

TEST(Judge, CatchesOneStepThatRoundsTowardZero) {
  Step truncating = [](TermBuilder &terms, Term a, Term b) {
    return terms.floatBinary(Op::FAdd, Format::F32, a, b, Rounding::TowardZero);
  };
  EXPECT_EQ(judge(f32, unorderedSum, treeWith(addF32, truncating)).verdict, Verdict::WrongCode);
}

TEST(Judge, CatchesOneStepThatFlushesDenormals) {
  Step flushing = [](TermBuilder &terms, Term a, Term b) {
    return terms.flushDenormal(Format::F32, addF32(terms, a, b));
  };
  EXPECT_EQ(judge(f32, unorderedSum, treeWith(addF32, flushing)).verdict, Verdict::WrongCode);
}

TEST(Judge, CatchesAFaultThatShowsForOneValueInFourBillion) {
  auto rarely = [](const Step &usual) -> Step {
    return [usual](TermBuilder &terms, Term a, Term b) {
      return terms.select(terms.eq(a, terms.constant(32, 0x4a5b6c7d)), b, usual(terms, a, b));
    };
  };
  EXPECT_EQ(judge(i32, treeWith(addI32, addI32), treeWith(addI32, rarely(addI32))).verdict,
            Verdict::WrongCode);
  EXPECT_EQ(judge(f32, unorderedSum, treeWith(addF32, rarely(addF32))).verdict, Verdict::WrongCode);
}

TEST(Judge, NothingThatNeedsZ3PassesIfItDies) {
  Step rarelyWrong = [](TermBuilder &terms, Term a, Term b) {
    Term product = terms.mul(a, terms.constant(32, 0x9e3779b1));
    return terms.select(terms.eq(product, terms.constant(32, 0x4a5b6c7d)), b, terms.add(a, b));
  };
  Judgement judgement = judge(i32, treeWith(addI32, addI32), treeWith(addI32, rarelyWrong), "",
                              {.command = {"false"}});
  EXPECT_EQ(judgement.verdict, Verdict::Undecided);
  EXPECT_EQ(judgement.reason, "Z3 failed twice on one question: it ended with status 1");
}

TEST(Judge, CatchesAPlusZeroTakenForTheIdentity) {
  Step fromZero = [](TermBuilder &terms, Term a, Term b) {
    return addF32(terms, addF32(terms, a, terms.zero(32)), b);
  };
  EXPECT_EQ(judge(f32, unorderedSum, treeWith(addF32, fromZero)).symptom, Symptom::WrongSignOfZero);
}

TEST(Judge, NamesADroppedElementOfAMaximum) {
  Step max = [](TermBuilder &terms, Term a, Term b) { return terms.binary(Op::SMax, a, b); };
  Step first = [](TermBuilder &, Term a, Term) { return a; };
  EXPECT_EQ(judge(i32, treeWith(max, max), treeWith(max, first)).symptom, Symptom::ElementsMissing);
}

TEST(Judge, ProvesAStepThatOnlyZ3Understands) {
  Step max = [](TermBuilder &terms, Term a, Term b) { return terms.binary(Op::UMax, a, b); };
  Step bySaturation = [](TermBuilder &terms, Term a, Term b) {
    return terms.add(b, terms.sub(a, terms.binary(Op::UMin, a, b)));
  };
  EXPECT_EQ(judge(i32, treeWith(max, max), treeWith(max, bySaturation)).verdict, Verdict::Proved);
}

TEST(Judge, LanesOfOneClusterMustAgree) {
  auto source = [](const Workgroup &group) {
    for (unsigned lane : {0, 1})
      group.out(lane, group.terms.anyOrder(Op::FAdd, Format::F32, group.inputs(3)), lane);
  };
  auto emitted = [](const Workgroup &group) {
    for (unsigned lane : {0, 1})
      group.out(
          lane,
          addF32(group.terms, addF32(group.terms, group.in(lane), group.in(2)), group.in(1 - lane)),
          lane);
  };
  EXPECT_EQ(judge(f32, source, emitted).symptom, Symptom::LanesDisagree);
}

TEST(Judge, LanesThatComputeTheSameNszStepNeedNotAgree) {
  auto source = [](const Workgroup &group) {
    TermBuilder &terms = group.terms;
    Term least = terms.anyZeroSign(
        Format::F32, terms.floatBinary(Op::FMinimum, Format::F32, group.in(0), group.in(1)));
    for (unsigned lane : {0, 1})
      group.out(lane, terms.anyOrder(Op::FMinNum, Format::F32, {least, group.number(0)}), lane);
  };
  auto emitted = [](const Workgroup &group) {
    TermBuilder &terms = group.terms;
    Term least = terms.floatBinary(Op::FMinimum, Format::F32, group.in(0), group.in(1));
    Term isZero = terms.compare(FloatPredicate::OEq, Format::F32, least, group.number(0));
    for (unsigned lane : {0, 1})
      group.out(lane,
                terms.floatBinary(Op::FMinimumNumber, Format::F32,
                                  lane ? terms.select(isZero, group.number(0), least) : least,
                                  group.number(0)),
                lane);
  };
  EXPECT_EQ(judge(f32, source, emitted).verdict, Verdict::Tested);
}

TEST(Judge, CompareAndSelectIsAMinimumOnlyIfZerosAreEqualAndNoNaNComes) {
  auto source = [](unsigned leeway, bool excludesNaN) {
    return [=](const Workgroup &group) {
      std::vector<Term> elements = group.inputs(32);
      Value least{group.terms.anyOrder(Op::FMinNum, Format::F32, elements, leeway)};
      for (Term element : excludesNaN ? elements : std::vector<Term>())
        least.poison = group.terms.bitOr(least.poison, group.terms.isNaN(Format::F32, element));
      group.memory.store(group.at(0, 1, 0), least);
    };
  };
  Step pick = [](TermBuilder &terms, Term a, Term b) {
    return terms.select(terms.compare(FloatPredicate::OLt, Format::F32, a, b), a, b);
  };
  EXPECT_EQ(judge(f32, source(EqualZeros, true), treeWith(pick, pick)).verdict, Verdict::Proved);
  EXPECT_EQ(judge(f32, source(NoLeeway, true), treeWith(pick, pick)).verdict, Verdict::WrongCode);
  EXPECT_EQ(judge(f32, source(EqualZeros, false), treeWith(pick, pick)).verdict,
            Verdict::WrongCode);
}

TEST(Judge, ProvesEachSideOfABranchByItself) {
  auto branching = [](bool isInside, double otherwise) {
    return [=](const Workgroup &group) {
      TermBuilder &terms = group.terms;
      Term isTaken = terms.bit(group.in(0), 0),
           constant = terms.floatConstant(Format::F32, otherwise);
      auto squared = [&](Term x) { return terms.floatBinary(Op::FMul, Format::F32, x, x); };
      group.out(0, isInside ? terms.select(isTaken, squared(group.in(1)), squared(constant))
                            : squared(terms.select(isTaken, group.in(1), constant)));
    };
  };
  EXPECT_EQ(judge(f32, branching(true, 3), branching(false, 3)).verdict, Verdict::Proved);
  EXPECT_EQ(judge(f32, branching(true, 3), branching(false, 4)).verdict, Verdict::WrongCode);
}

TEST(Judge, AnIntegerMayNotPassThroughAFloatIdentity) {
  auto copy = [](const Workgroup &group) { group.out(0, group.in(0)); };
  auto timesOne = [](const Workgroup &group) {
    group.out(0, group.terms.floatBinary(Op::FMul, Format::F32, group.in(0),
                                         group.terms.floatConstant(Format::F32, 1)));
  };
  EXPECT_EQ(judge(f32, copy, timesOne).verdict, Verdict::Proved);
  EXPECT_EQ(judge(i32, copy, timesOne).verdict, Verdict::WrongCode);
}

TEST(Judge, PoisonFreesOnlyTheOutputThatItIsOn) {
  auto source = [](unsigned poisonedOutputs) {
    return [=](const Workgroup &group) {
      Term x = group.in(0), isNaN = group.terms.isNaN(Format::F32, x);
      for (unsigned index : {0, 1})
        group.memory.store(group.at(0, 1, index),
                           {x, index < poisonedOutputs ? isNaN : Term::boolean(false)});
    };
  };
  auto emitted = [](const Workgroup &group) {
    Term x = group.in(0);
    for (unsigned index : {0, 1})
      group.out(index, group.terms.select(group.terms.isNaN(Format::F32, x), group.number(0), x));
  };
  EXPECT_EQ(judge(f32, source(2), emitted).verdict, Verdict::Proved);
  EXPECT_EQ(judge(f32, source(1), emitted).verdict, Verdict::WrongCode);
}

TEST(Judge, NamesTheUndefinedOrUnknownValueThatAnOutputDependsOn) {
  auto source = [](const Workgroup &group) { group.out(0, group.in(0)); };
  auto adding = [](VariableKind kind) {
    return [=](const Workgroup &group) {
      group.out(0, group.terms.add(group.in(0), group.terms.variable(kind, 32, "lane 9")));
    };
  };
  EXPECT_THAT(judge(i32, source, adding(VariableKind::Undefined)).details,
              testing::Contains(HasSubstr("lane 9")));
  Judgement unknown = judge(i32, source, adding(VariableKind::Unknown));
  EXPECT_EQ(unknown.verdict, Verdict::Undecided);
  EXPECT_THAT(unknown.reason, HasSubstr("lane 9"));
}

TEST(Judge, StoresThatRaceAreAFindingInTheCodeAndAChoiceInTheSource) {
  auto alone = [](const Workgroup &group) { group.out(0, group.inputs(2)[0]); };
  auto racing = [](const Workgroup &group) {
    for (unsigned thread : {0, 1, 2})
      group.out(0, group.in(thread % 2), thread);
  };
  EXPECT_EQ(judge(i32, alone, racing).verdict, Verdict::Race);
  EXPECT_EQ(judge(i32, racing, alone).verdict, Verdict::Proved);
}

TEST(Judge, ALoadThatRacesInTheSourceIsUndecided) {
  auto racing = [](const Workgroup &group) {
    group.out(0, group.in(0), /*thread=*/1);
    group.out(1, group.loadOut(0, /*thread=*/0));
  };
  EXPECT_EQ(judge(i32, racing, racing).verdict, Verdict::Undecided);
}

TEST(Judge, AnAddressThatDependsOnDataIsTestedOnConstants) {
  auto gather = [](unsigned mask) {
    return [=](const Workgroup &group) {
      std::vector<Term> table = group.inputs(4);
      group.out(0, table[concrete(table[0], "an address") & mask]);
    };
  };
  Judgement judgement = judge(i32, gather(3), gather(3));
  EXPECT_EQ(judgement.verdict, Verdict::Tested);
  EXPECT_EQ(judgement.reason, "an address depends on data");
  EXPECT_EQ(judge(i32, gather(3), gather(1)).verdict, Verdict::WrongCode);
}

Term addAtomically(const Workgroup &group, unsigned thread, Term operand) {
  auto add = [&](Value cell) { return Value{group.terms.add(cell.bits, operand)}; };
  return group.memory.atomic(group.at(thread, 1, 0), Op::Add, add).bits;
}

TEST(Judge, AtomicsAreRightInAnyOneSerialOrder) {
  auto counting = [](bool isReversed, bool isInclusive) {
    return [=](const Workgroup &group) {
      for (unsigned step = 0; step < 8; ++step) {
        unsigned thread = isReversed ? 7 - step : step;
        Term operand = group.in(thread, thread);
        Term old = addAtomically(group, thread, operand);
        group.out(1 + thread, isInclusive ? group.terms.add(old, operand) : old, thread);
      }
    };
  };
  EXPECT_EQ(judge(i32, counting(false, false), counting(false, false)).verdict, Verdict::Tested);
  EXPECT_EQ(judge(i32, counting(false, false), counting(true, false)).verdict, Verdict::Tested);
  EXPECT_EQ(judge(i32, counting(false, false), counting(true, true)).verdict, Verdict::WrongCode);
}

TEST(Judge, AtomicsWhoseResultsAreUnusedAreProvedOrRefutedByTheirCell) {
  auto summing = [](unsigned threads) {
    return [=](const Workgroup &group) {
      for (unsigned thread = 0; thread < threads; ++thread)
        addAtomically(group, thread, group.in(thread, thread));
    };
  };
  EXPECT_EQ(judge(i32, summing(64), summing(64)).verdict, Verdict::Proved);
  EXPECT_EQ(judge(i32, summing(64), summing(63)).verdict, Verdict::WrongCode);
}

TEST(Judge, DoesNotProveThatTheLastThreadOfTheRunHasTheTotal) {
  auto total = [](bool hasBarrier) {
    return [=](const Workgroup &group) {
      Term last;
      for (unsigned thread = 0; thread < 64; ++thread)
        last = group.terms.add(addAtomically(group, thread, group.in(thread, thread)),
                               group.in(thread, thread));
      if (hasBarrier)
        group.memory.barrier();
      group.out(1, hasBarrier ? group.loadOut(0, 63) : last, 63);
    };
  };
  EXPECT_EQ(judge(i32, total(true), total(true)).verdict, Verdict::Proved);
  EXPECT_NE(judge(i32, total(true), total(false)).verdict, Verdict::Proved);
}

TEST(Judge, ANarrowAtomicMustLeaveItsNeighboursAlone) {
  auto adding = [](unsigned width) {
    return [=](const Workgroup &group) {
      Workgroup sized{group.run, ScalarType::integer(width)};
      addAtomically(sized, 0, group.terms.zext(group.in(0), width));
    };
  };
  EXPECT_EQ(judge(ScalarType::integer(16), adding(16), adding(32)).verdict, Verdict::WrongCode);
}

TEST(Judge, AFactorDoesNotLeaveAProductThatWraps) {
  auto product = [](unsigned innerWidth) {
    return [=](const Workgroup &group) {
      TermBuilder &terms = group.terms;
      Term x = terms.zext(terms.trunc(group.in(0), 8), innerWidth);
      Term isRare = terms.eq(group.in(1), group.number(12345));
      group.out(0, terms.mul(terms.zext(terms.mul(x, terms.constant(innerWidth, 3)), 32),
                             terms.zext(isRare, 32)));
    };
  };
  EXPECT_NE(judge(i32, product(8), product(32)).verdict, Verdict::Proved);
}

TEST(Judge, OnlyProductsThatAllowItMayBeFused) {
  auto product = [](const Workgroup &group, unsigned first) {
    return group.terms.floatBinary(Op::FMul, Format::F32, group.in(first), group.in(first + 1));
  };
  auto source = [&](const Workgroup &group) {
    Term strict = group.terms.quiet(Format::F32, product(group, 0));
    group.out(
        0, group.terms.anyOrder(Op::FAdd, Format::F32, {strict, product(group, 2)}, FuseProducts));
  };
  auto fusing = [&](unsigned first) {
    return [=](const Workgroup &group) {
      group.out(0, group.terms.fma(Format::F32, group.in(first), group.in(first + 1),
                                   product(group, 2 - first)));
    };
  };
  EXPECT_EQ(judge(f32, source, fusing(2)).verdict, Verdict::Proved);
  EXPECT_NE(judge(f32, source, fusing(0)).verdict, Verdict::Proved);
}

TEST(Judge, AFrozenValueThatIsStoredTwiceMustBeOneValue) {
  auto frozen = [](const Workgroup &group) {
    Term value = group.terms.variable(VariableKind::Unspecified, 32);
    for (unsigned thread : {0, 1})
      group.out(thread, value, thread);
  };
  auto storing = [](Bits second) {
    return [=](const Workgroup &group) {
      group.out(0, group.number(0), 0);
      group.out(1, group.number(second), 1);
    };
  };
  EXPECT_EQ(judge(i32, frozen, storing(0)).verdict, Verdict::Proved);
  EXPECT_NE(judge(i32, frozen, storing(7)).verdict, Verdict::Proved);
}

TEST(Judge, OneLaneThatDiffersFromTheRestDoesNotShareTheirProof) {
  auto adding = [](unsigned oddThread) {
    return [=](const Workgroup &group) {
      TermBuilder &terms = group.terms;
      for (unsigned thread = 0; thread < 8; ++thread) {
        Term own = group.in(2 * thread, thread), other = group.in(2 * thread + 1, thread);
        Term compared = thread == oddThread ? other : own;
        Term isRare = terms.eq(compared, group.number(0x4a5b6c7d));
        group.out(thread, terms.select(isRare, own, terms.add(own, other)), thread);
      }
    };
  };
  EXPECT_EQ(judge(i32, adding(8), adding(8)).verdict, Verdict::Proved);
  EXPECT_EQ(judge(i32, adding(8), adding(5)).verdict, Verdict::WrongCode);
}

TEST(Judge, WhatExcusesOneOutputDoesNotExcuseAnother) {
  // The second output is an integer, and must keep the bits of a NaN.
  auto storing = [](bool takesMaximum, Bits changedNaN) {
    return [=](const Workgroup &group) {
      TermBuilder &terms = group.terms;
      Term x = group.in(0), y = group.in(1);
      if (changedNaN)
        x = terms.select(terms.eq(x, group.number(changedNaN)),
                         group.number(quietNaNBits(Format::F32)), x);
      group.out(0, !takesMaximum ? x
                   : changedNaN  ? terms.floatBinary(Op::FMaxNum, Format::F32, group.in(0), y)
                                 : terms.anyOrder(Op::FMaxNum, Format::F32, {x, y}));
      Workgroup{group.run, i32}.out(1, x);
    };
  };
  EXPECT_EQ(judge(f32, storing(false, 0), storing(false, 0x7fc12345)).verdict, Verdict::WrongCode);
  EXPECT_EQ(judge(f32, storing(true, 0), storing(true, 0x7f812345)).verdict, Verdict::WrongCode);
}

} // namespace
} // namespace lanecheck
