#include "harness/triage/identify/Traits.h"

#include <gmock/gmock.h>

namespace lanecheck {
namespace {

std::string traits(const std::string &signature, const std::string &body) {
  return traitsOf("define " + signature + " {\n" + body + "\n}\n", "f", Detail::OperationsAndTypes);
}

TEST(Traits, AReductionIsNamedAsItsStep) {
  EXPECT_EQ(traits("half @f(<3 x half> %v)",
                   "%r = call half @llvm.vector.reduce.fmin(<3 x half> %v) ret half %r"),
            "minnum f16");
  EXPECT_EQ(traits("half @f(half %a, half %b)",
                   "%r = call half @llvm.minnum(half %a, half %b) ret half %r"),
            "minnum f16");
}

TEST(Traits, AFaultThatNeedsFlagsIsNotOneThatDoesNot) {
  EXPECT_EQ(traits("float @f(float %a)", "%r = fmul nnan float %a, %a ret float %r"),
            "fast math, fmul");
}

TEST(Traits, AFaultOfADenormalModeIsNamedByItsTypeAlone) {
  std::string flushing = R"( "denormal-fp-math-f32"="preserve-sign")";
  EXPECT_EQ(traits("half @f(half %a)" + flushing, "%r = fadd half %a, %a ret half %r"),
            "arithmetic f16, denormals flushed");
  EXPECT_EQ(traits("i1 @f(half %a)" + flushing, "%r = fcmp ogt half %a, 0.0 ret i1 %r"),
            "arithmetic f16, denormals flushed");
}

TEST(Traits, RepackingElementsOfAnOddWidthIsMoreThanAMove) {
  EXPECT_EQ(traits("i48 @f(<2 x i24> %a)", "%r = bitcast <2 x i24> %a to i48 ret i48 %r"),
            "bitcast of odd width");
}

TEST(Traits, ASignExtensionToAnOddWidthIsNoOrdinaryCast) {
  EXPECT_EQ(traits("i38 @f(i8 %a)", "%r = sext i8 %a to i38 ret i38 %r"), "sext of odd width");
}

TEST(Traits, WhatFeedsASignExtensionOfAnOddWidthIsNotNamed) {
  EXPECT_EQ(traits("i64 @f(i38 %a)", "%p = mul i38 %a, %a %r = sext i38 %p to i64 ret i64 %r"),
            "sext of odd width");
}

TEST(Traits, ALateArgumentIsTheFirstAfterTheUnusedOnes) {
  EXPECT_EQ(
      traits("i32 @f(i32 %unused, i1 %p, i32 %a)", "%r = select i1 %p, i32 %a, i32 0 ret i32 %r"),
      "a late argument i1");
}

TEST(Traits, ALoneOperationIsNamedWhereSeveralAreNot) {
  auto lone = [](const std::string &body) {
    return traitsOf("define i16 @f(i16 %a) {" + body + " ret i16 %r }", "f", Detail::LoneOperation);
  };
  EXPECT_EQ(lone("%r = mul i16 %a, %a"), "mul i16");
  EXPECT_EQ(lone("%t = mul i16 %a, %a %r = add i16 %t, %a"), "any operation");
}

TEST(Traits, TheLastOperationIsNoSumOrCastIfThereIsAnother) {
  EXPECT_EQ(traitsOf("define i64 @f(i32 %a, i64 %b) { %m = mul i32 %a, %a %o = or i32 %m, 1 "
                     "%w = zext i32 %o to i64 %r = add i64 %w, %b ret i64 %r }",
                     "f", Detail::LastOperation),
            "or");
}

TEST(Traits, AddressesAndMovesAreNamedOnlyIfNothingElseIsLeft) {
  std::string load = "%x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x() %i = zext i32 %x to i64 "
                     "%at = getelementptr i16, ptr %p, i64 %i %v = load i16, ptr %at ";
  EXPECT_EQ(traits("i16 @f(ptr %p)", load + "%r = xor i16 %v, 1 ret i16 %r"), "xor i16");
  EXPECT_EQ(traits("i16 @f(ptr %p)", load + "ret i16 %v"), "moves i16");
}

} // namespace
} // namespace lanecheck
