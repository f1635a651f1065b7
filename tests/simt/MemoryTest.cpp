#include "oracles/simt/Outputs.h"
#include "tests/simt/Script.h"

#include <gtest/gtest.h>

namespace lanecheck {
namespace {

/// Runs the body on two warps, and tells whether a race reaches an output.
bool races(const Script::Body &body) {
  TermBuilder terms;
  Launch launch(terms, inOutKernel(), warpTarget(), {64});
  std::unique_ptr<Run> run = runToEnd(Script(i32, body), launch, Memory::Side::Source);
  return llvm::any_of(expectedTerms(pairOutputs(*run, *run).values),
                      [](Term term) { return term.contains(VariableKind::Schedule); });
}

TEST(Races, TwoStoresRaceOnlyIfTheirValuesDiffer) {
  for (unsigned second : {0, 1})
    EXPECT_EQ(races([&](const Workgroup &group) {
                group.out(0, group.in(0), 0);
                group.out(0, group.in(second), 1);
              }),
              second == 1);
}

TEST(Races, StoresUnderConditionsRaceOnlyIfSomeValueDiffers) {
  for (unsigned odd : {0, 1, 2, 3})
    EXPECT_EQ(races([&](const Workgroup &group) {
                for (unsigned thread : {0, 1, 2}) {
                  Access access = group.at(thread, 1, 0);
                  access.guard = group.terms.isNonZero(group.in(thread));
                  group.memory.store(access, {group.number(thread == odd)});
                }
              }),
              odd < 3);
}

TEST(Races, ALoadRacesWithAnEarlierStoreUnlessABarrierComesBetween) {
  for (bool hasBarrier : {false, true})
    EXPECT_EQ(races([&](const Workgroup &group) {
                group.out(0, group.in(0), 0);
                if (hasBarrier)
                  group.memory.barrier();
                group.out(1, group.loadOut(0, 32), 32);
              }),
              !hasBarrier);
}

TEST(Races, ALoadRacesWithAStoreThatRunsLater) {
  EXPECT_TRUE(races([](const Workgroup &group) {
    group.out(1, group.loadOut(0, 0), 0);
    group.out(0, group.in(0), 32);
  }));
}

TEST(Races, ALoadPrecedesAStoreThatGetsItsValueByAShuffle) {
  for (bool depends : {false, true})
    EXPECT_EQ(races([&](const Workgroup &group) {
                Term loaded = group.loadOut(0, 0);
                group.out(1, loaded, 0);
                group.memory.noteExchange(0);
                group.out(0, group.terms.add(depends ? loaded : group.in(1), group.in(0)), 1);
              }),
              !depends);
}

TEST(Races, AWaveBarrierOrdersItsOwnLanesOnly) {
  for (unsigned reader : {1, 2, 33})
    EXPECT_EQ(races([&](const Workgroup &group) {
                group.out(0, group.in(0), 0);
                group.memory.waveBarrier(0, 0b11);
                group.out(1, group.loadOut(0, reader), reader);
              }),
              reader != 1);
}

TEST(Races, AValueThatIsOverwrittenAfterABarrierDoesNoHarm) {
  EXPECT_FALSE(races([](const Workgroup &group) {
    group.out(0, group.in(0), 0);
    group.out(0, group.in(1), 1);
    group.memory.barrier();
    group.out(0, group.in(2), 2);
  }));
}

TEST(Races, ThreadsThatStoreOneValueMayReadItBack) {
  EXPECT_FALSE(races([](const Workgroup &group) {
    for (unsigned thread : {0, 1, 2})
      group.out(0, group.in(0), thread);
    group.out(1, group.loadOut(0, 1), 1);
  }));
}

TEST(Races, AValueThatEachThreadOverwritesCannotWin) {
  EXPECT_FALSE(races([](const Workgroup &group) {
    for (Term value : {group.number(0), group.in(0)})
      for (unsigned thread : {0, 1, 2})
        group.out(0, value, thread);
  }));
}

TEST(Races, AShuffleOfOtherLanesOrdersNothing) {
  EXPECT_TRUE(races([](const Workgroup &group) {
    Term loaded = group.loadOut(0, 0);
    group.out(1, loaded, 0);
    group.memory.noteExchange(0, 0b11);
    group.out(0, group.terms.add(loaded, group.number(1)), 31);
  }));
}

TEST(Memory, AWideLoadSeesTheElementsThatTheSourceRead) {
  TermBuilder terms;
  Launch launch(terms, inOutKernel(), warpTarget(), {1});
  std::vector<Term> elements;
  Term wide;
  runToEnd(Script(i32, [&](const Workgroup &group) { elements = group.inputs(2); }), launch,
           Memory::Side::Source);
  runToEnd(Script(ScalarType::integer(64), [&](const Workgroup &group) { wide = group.in(0); }),
           launch, Memory::Side::Emitted);
  EXPECT_TRUE(wide == terms.concat(elements));
}

TEST(Memory, EmittedCodeMayLoadAnI4OnlyWhereTheSourceHasOne) {
  for (unsigned sourceWidth : {4, 8}) {
    TermBuilder terms;
    Launch launch(terms, inOutKernel(), warpTarget(), {1});
    auto load = [&](unsigned width, Memory::Side side) {
      Term loaded;
      runToEnd(
          Script(ScalarType::integer(width), [&](const Workgroup &group) { loaded = group.in(0); }),
          launch, side);
      return loaded;
    };
    Term lowBits = terms.trunc(load(sourceWidth, Memory::Side::Source), 4);
    EXPECT_EQ(load(4, Memory::Side::Emitted) == lowBits, sourceWidth == 4);
  }
}

TEST(Memory, EmittedCodeFaultsPastWhatTheSourceTouches) {
  TermBuilder terms;
  Launch launch(terms, inOutKernel(), warpTarget(), {1});
  auto storeTo = [](unsigned element) {
    return Script(i32, [element](const Workgroup &group) { group.out(element, group.number(1)); });
  };
  runToEnd(storeTo(3), launch, Memory::Side::Source);
  EXPECT_NO_THROW(runToEnd(storeTo(2), launch, Memory::Side::Emitted));
  EXPECT_THROW(runToEnd(storeTo(4), launch, Memory::Side::Emitted), Stop);
}

} // namespace
} // namespace lanecheck
