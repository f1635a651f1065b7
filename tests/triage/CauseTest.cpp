#include "harness/triage/identify/Repeats.h"

#include <gmock/gmock.h>

namespace lanecheck {
namespace {

using gen::Kind;

Result resultOn(llvm::StringRef target) {
  Result result;
  result.subject.configuration.target = llvm::cantFail(Target::parse(target));
  return result;
}

std::optional<std::string> titleOfCrash(llvm::StringRef message) {
  Result result = resultOn("gfx942");
  result.verdict = Verdict::Crash;
  result.reason = message;
  result.stage = StageKind::BackEnd;
  return titleFromMessage(result);
}

TEST(Cause, FlagsAndOperandsDoNotSplitACrash) {
  ASSERT_TRUE(titleOfCrash("Cannot select: bf16 = fminnum_ieee nnan"));
  EXPECT_EQ(titleOfCrash("Cannot select: bf16 = fminnum_ieee nnan"),
            titleOfCrash("Cannot select: v2bf16 = fminnum_ieee nnan nsz, ConstantFP:bf16<1>"));
  EXPECT_EQ(
      titleOfCrash("unable to legalize instruction: %:_(s16) = G_VECREDUCE_FADD %:_(<2 x s16>)"),
      titleOfCrash("unable to legalize instruction: %:_(s32) = nsz G_VECREDUCE_FADD %"));
}

TEST(Cause, TheKindOfAnExtensionDoesNotSplitAGapInTheLegaliser) {
  std::string start = "unable to legalize instruction: %:_(s87) = ";
  EXPECT_EQ(titleOfCrash(start + "G_ZEXT %"), titleOfCrash(start + "G_ANYEXT %"));
  EXPECT_NE(titleOfCrash(start + "G_ZEXT %"), titleOfCrash(start + "G_ZEXTLOAD %"));
}

TEST(Cause, AnotherNodeOrTypeIsAnotherCrash) {
  EXPECT_NE(titleOfCrash("Cannot select: bf16 = fminnum_ieee"),
            titleOfCrash("Cannot select: f16 = fminnum_ieee"));
  EXPECT_NE(titleOfCrash("Cannot select: bf16 = fminnum_ieee"),
            titleOfCrash("Cannot select: bf16 = fadd"));
}

TEST(Cause, AnIntrinsicThatCannotBeSelectedIsOneCrashInAllSizesAndSelectors) {
  EXPECT_EQ(titleOfCrash("Cannot select: intrinsic %llvm.amdgcn.permlane16.swap"),
            titleOfCrash("cannot select: %:vgpr_32(s32), %:vgpr(s32) = G_INTRINSIC_CONVERGENT "
                         "intrinsic(@llvm.amdgcn.permlane32.swap), %:vgpr(s32), 0"));
  EXPECT_NE(titleOfCrash("Cannot select: intrinsic %llvm.amdgcn.permlane16.swap"),
            titleOfCrash("Cannot select: intrinsic %llvm.amdgcn.permlane64"));
}

TEST(Cause, AStackIsEnoughWhetherItStartsInAMethodOrNot) {
  EXPECT_TRUE(titleOfCrash("Segmentation fault in Legalizer::run"));
  EXPECT_TRUE(titleOfCrash("Segmentation fault in getDef < Legalizer::run"));
}

TEST(Cause, ARuleOfTheVerifierIsEnough) {
  Result result = resultOn("gfx942");
  result.verdict = Verdict::Invalid;
  result.reason = "Invalid bitcast";
  result.stage = StageKind::Translation;
  EXPECT_EQ(titleFromMessage(result), "Invalid bitcast, in translation");
}

TEST(Cause, OtherModifiersDoNotSplitAComplaintOfPtxas) {
  Result result = resultOn("sm_90");
  result.stage = StageKind::BackEnd;
  result.reason = "ptxas: Illegal modifier '.ftz' for instruction 'setp' (setp.lt.ftz.bf16)";
  EXPECT_EQ(signatureOf(result), "ptxas: Illegal modifier '.ftz' for instruction 'setp'");
}

TEST(Cause, AGapInTheTypeLegaliserIsOneForAllTargetsAndVectors) {
  auto titleOn = [](llvm::StringRef target, const std::string &type, const std::string &action) {
    Result result = resultOn(target);
    result.subject.function = "f";
    result.stage = StageKind::BackEnd;
    result.reason = "Do not know how to " + action + " the result of this operator!";
    std::string text = "define " + type + " @f(" + type + " %v) { %r = add " + type +
                       " %v, %v ret " + type + " %r }";
    return titleOf({text, Language::LlvmIr, result, std::nullopt, {StageKind::BackEnd}});
  };
  EXPECT_THAT(titleOn("sm_90", "<1 x i32>", "scalarize"), testing::StartsWith("add: "));
  EXPECT_EQ(titleOn("sm_90", "<1 x i32>", "scalarize"), titleOn("gfx942", "<3 x i16>", "widen"));
}

TEST(Cause, AVagueMessageIsNotEnough) {
  EXPECT_FALSE(titleOfCrash("Do not know how to promote this operator!"));
  EXPECT_FALSE(titleOfCrash("Segmentation fault"));
}

class RepeatsOfAWrongSum : public testing::Test {
protected:
  RepeatsOfAWrongSum() {
    result.verdict = Verdict::WrongCode;
    result.symptom = Symptom::ElementsMissing;
    learn(Kind::Add);
  }

  static gen::Recipe recipe(unsigned threads, Kind kind = Kind::Add) {
    return {{{.op = gen::Op::AllReduce, .kind = kind, .isUniform = true}}, true, {threads}};
  }
  void learn(Kind kind) {
    repeats.learn(recipe(24, kind), result,
                  {.result = result, .recipe = recipe(3), .blame = {StageKind::Conversion}}, "known");
  }

  Repeats repeats;
  Result result = resultOn("gfx942");
};

TEST_F(RepeatsOfAWrongSum, IncludeOtherSizesAndContextsWithTheSameTrigger) {
  gen::Recipe other = recipe(7);
  other.reductions.front().feed = gen::Feed::Negate;
  EXPECT_EQ(repeats.explain(other, result), "known");
}

TEST_F(RepeatsOfAWrongSum, ExcludeACaseThatLacksTheTrigger) {
  EXPECT_FALSE(repeats.explain(recipe(64), result));
}

TEST_F(RepeatsOfAWrongSum, ExcludeAnotherSymptomOrVendor) {
  Result other = result;
  other.symptom = Symptom::ForeignElements;
  EXPECT_FALSE(repeats.explain(recipe(24), other));
  other = result;
  other.subject = resultOn("sm_90").subject;
  EXPECT_FALSE(repeats.explain(recipe(24), other));
}

TEST_F(RepeatsOfAWrongSum, TakeInNewKindsOnlyAfterSeveralHaveBeenTraced) {
  learn(Kind::Mul);
  learn(Kind::And);
  EXPECT_FALSE(repeats.explain(recipe(24, Kind::SMax), result));
  learn(Kind::Xor);
  EXPECT_EQ(repeats.explain(recipe(24, Kind::SMax), result), "known");
}

} // namespace
} // namespace lanecheck
