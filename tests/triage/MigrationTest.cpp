#include "harness/triage/identify/Migration.h"

#include <gmock/gmock.h>

using namespace testing;

namespace lanecheck {
namespace {

FaultKey read(llvm::StringRef title, Verdict verdict) {
  std::optional<FaultKey> key = keyFromTitle(title, verdict);
  EXPECT_TRUE(key) << title.str();
  return key.value_or(FaultKey());
}

TEST(Migration, EachKindOfTitleGivesTheKeyThatHasIt) {
  using enum Verdict;
  const std::pair<Verdict, const char *> titles[] = {
      {WrongCode, "fmul, fptrunc f16, GlobalISel: wrong sign of zero after AMDGPU back-end"},
      {WrongCode, "integer cast, mul: wrong after middle-end (instcombine)"},
      {WrongCode, "or: wrong value after AMDGPU back-end (si-fold-operands)"},
      {Race, "release missing (update) after NVPTX back-end"},
      {Race, "wait state missing (a clause of several kinds) on gfx10 after AMDGPU back-end"},
      {Crash, "Cannot select: ch store, in AMDGPU back-end (AMDGPU DAG->DAG Pattern Instruction "
              "Selection)"},
      {Crash, "add: Segmentation fault in Branch relaxation pass, in AMDGPU back-end (Branch "
              "relaxation pass)"},
      {Invalid,
       "ptxas: Illegal modifier '.ftz' for instruction 'setp', in NVPTX back-end (assembler)"},
      {Invalid,
       "amdgcn.wave.reduce.add: bad machine code: Using an undefined physical register ($scc), "
       "after AMDGPU back-end (Instruction Selection)"},
      {Hang, "integer cast, in a loop: no end, in AMDGPU back-end (Legalizer)"}};
  for (auto [verdict, title] : titles) {
    EXPECT_EQ(read(title, verdict).title(), title);
    EXPECT_EQ(read(title, verdict).verdict, verdict) << title;
  }
  FaultKey key = read(titles[0].second, WrongCode);
  EXPECT_THAT(key.operations, ElementsAre("fmul", "fptrunc f16"));
  EXPECT_THAT(key.features, ElementsAre("GlobalISel"));
  EXPECT_EQ(key.symptom, Symptom::WrongSignOfZero);
  EXPECT_FALSE(keyFromTitle("an old crash", Crash));
}

TEST(Migration, ATitleThatStoodForSeveralMessagesStillDoes) {
  FaultKey pattern = read("unable to legalize instruction: G_*EXT, in AMDGPU back-end (Legalizer)",
                          Verdict::Crash);
  FaultKey key = pattern;
  key.message = "unable to legalize instruction: G_ZEXT";
  EXPECT_TRUE(pattern.matches(key));
  key.message += "LOAD";
  EXPECT_FALSE(pattern.matches(key));
}

TEST(Migration, AFindingThatWasNamedByItsRecipeGetsTheKeyOfItsCaseAndKeepsItsId) {
  SavedFinding finding = llvm::cantFail(
      readFinding(LANECHECK_SOURCE_DIR "/tests/cli/format1/findings/wrong-code-e45a103a"));
  EXPECT_EQ(finding.id, "wrong-code-e45a103a");
  ASSERT_THAT(finding.keys, Not(IsEmpty()));
  EXPECT_THAT(finding.keys.front().operations, ElementsAre("gpu.all_reduce add"));
  EXPECT_THAT(finding.keys.front().features, ElementsAre("block not a power of two"));
}

TEST(Migration, ABlamedPassBecomesTheCureAndFurtherTitlesBecomeKeys) {
  SavedFinding finding{.title = "or: wrong value after AMDGPU back-end (si-fold-operands)"};
  migrate(finding, {"select: wrong value after AMDGPU back-end (si-fold-operands)"});
  EXPECT_THAT(finding.cure.withoutPasses, ElementsAre("si-fold-operands"));
  EXPECT_THAT(finding.keys, ElementsAre(Field(&FaultKey::operations, ElementsAre("or")),
                                        Field(&FaultKey::operations, ElementsAre("select"))));
}

} // namespace
} // namespace lanecheck
