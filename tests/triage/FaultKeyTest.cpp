#include "harness/triage/identify/FaultKey.h"

#include <gmock/gmock.h>

using namespace testing;

namespace lanecheck {
namespace {

Result resultOn(llvm::StringRef target, Verdict verdict) {
  Result result;
  result.verdict = verdict;
  result.subject.configuration.target = llvm::cantFail(Target::parse(target));
  result.subject.block = {32};
  return result;
}

std::optional<std::string> titleOfCrash(llvm::StringRef message) {
  Result result = resultOn("gfx942", Verdict::Crash);
  result.reason = message;
  result.stage = StageKind::BackEnd;
  return titleFromMessage(result);
}

TEST(FaultKey, FlagsAndOperandsDoNotSplitACrash) {
  ASSERT_TRUE(titleOfCrash("Cannot select: bf16 = fminnum_ieee nnan"));
  EXPECT_EQ(titleOfCrash("Cannot select: bf16 = fminnum_ieee nnan"),
            titleOfCrash("Cannot select: v2bf16 = fminnum_ieee nnan nsz, ConstantFP:bf16<1>"));
  EXPECT_EQ(
      titleOfCrash("unable to legalize instruction: %:_(s16) = G_VECREDUCE_FADD %:_(<2 x s16>)"),
      titleOfCrash("unable to legalize instruction: %:_(s32) = nsz G_VECREDUCE_FADD %"));
}

TEST(FaultKey, AnotherNodeOrTypeIsAnotherCrash) {
  EXPECT_NE(titleOfCrash("Cannot select: bf16 = fminnum_ieee"),
            titleOfCrash("Cannot select: f16 = fminnum_ieee"));
  EXPECT_NE(titleOfCrash("Cannot select: bf16 = fminnum_ieee"),
            titleOfCrash("Cannot select: bf16 = fadd"));
}

TEST(FaultKey, AStackTellsACrashAndAVagueMessageDoesNot) {
  EXPECT_TRUE(titleOfCrash("Segmentation fault in getDef < Legalizer::run"));
  EXPECT_FALSE(titleOfCrash("Do not know how to promote this operator!"));
  EXPECT_FALSE(titleOfCrash("Segmentation fault"));
}

FaultKey keyOfWrongValue(const std::string &signature, const std::string &body,
                         Symptom symptom = Symptom::WrongValue) {
  Result result = resultOn("sm_90", Verdict::WrongCode);
  result.symptom = symptom;
  return keyOf({"define " + signature + " {\n" + body + "\n}\n", Language::LlvmIr, result});
}

TEST(FaultKey, AReductionHasTheKeyOfItsStepWhicheverElementItLoses) {
  FaultKey step = keyOfWrongValue("half @f(half %a, half %b)",
                                  "%r = call half @llvm.minnum(half %a, half %b) ret half %r");
  EXPECT_EQ(step.title(), "minnum f16: wrong value after NVPTX back-end");
  EXPECT_EQ(step.id(),
            keyOfWrongValue("half @f(<3 x half> %v)",
                            "%r = call half @llvm.vector.reduce.fmin(<3 x half> %v) ret half %r",
                            Symptom::ElementsMissing)
                .id());
}

TEST(FaultKey, FlagsAndModesAreFeaturesBesideTheOperations) {
  FaultKey key = keyOfWrongValue(R"(float @f(float %a) "denormal-fp-math-f32"="preserve-sign")",
                                 "%r = fmul nnan float %a, %a ret float %r");
  EXPECT_THAT(key.operations, ElementsAre("fmul"));
  EXPECT_THAT(key.features, ElementsAre("denormals flushed", "fast math"));
}

TEST(FaultKey, AddressesAndMovesAreNamedOnlyIfNothingElseIsLeft) {
  std::string load = "%x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x() %i = zext i32 %x to i64 "
                     "%at = getelementptr i16, ptr %p, i64 %i %v = load i16, ptr %at ";
  EXPECT_THAT(keyOfWrongValue("i16 @f(ptr %p)", load + "%r = xor i16 %v, 1 ret i16 %r").operations,
              ElementsAre("xor i16"));
  EXPECT_THAT(keyOfWrongValue("i16 @f(ptr %p)", load + "ret i16 %v").operations,
              ElementsAre("moves i16"));
}

TEST(FaultKey, ATitleNamesTheOpsOfTheReducedMlirAndNotThoseOfItsRecipe) {
  Failure failure{R"(func.func @f(%v: i32, %k: i32) -> i32 {
                       %other, %valid = gpu.shuffle up %v, %k, %k : i32
                       return %other : i32 })",
                  Language::Mlir,
                  resultOn("sm_90", Verdict::WrongCode),
                  std::nullopt,
                  {StageKind::Conversion, "convert-gpu-to-nvvm"}};
  EXPECT_EQ(titleOf(failure), "gpu.shuffle up: wrong after NVPTX conversion (convert-gpu-to-nvvm)");
}

TEST(FaultKey, APatternAllowsItsAlternativesAndNoFurtherOperationOrFeature) {
  FaultKey pattern{
      .stage = StageKind::BackEnd, .symptom = Symptom::WrongValue, .operations = {"smin *|smax *"}};
  auto keyOfCall = [](const std::string &name, const std::string &rest) {
    return keyOfWrongValue("i16 @f(i16 %a, i16 %b)",
                           "%m = call i16 @llvm." + name + "(i16 %a, i16 %b) " + rest);
  };
  EXPECT_TRUE(pattern.matches(keyOfCall("smin", "ret i16 %m")));
  EXPECT_TRUE(pattern.matches(keyOfCall("smax", "ret i16 %m")));
  EXPECT_FALSE(pattern.matches(keyOfCall("umin", "ret i16 %m")));
  EXPECT_FALSE(pattern.matches(keyOfCall("smin", "%r = mul i16 %m, %a ret i16 %r")));
  EXPECT_FALSE(pattern.matches(keyOfCall("smin", "br label %end end: ret i16 %m")));
}

TEST(FaultKey, ComesBackFromItsJson) {
  FaultKey key = keyOfWrongValue("float @f(float %a)", "%r = fmul nnan float %a, %a ret float %r");
  key.rule = "";
  FaultKey read;
  llvm::json::Path::Root root;
  ASSERT_TRUE(fromJSON(toJSON(key), read, root));
  EXPECT_EQ(read, key);
}

} // namespace
} // namespace lanecheck
