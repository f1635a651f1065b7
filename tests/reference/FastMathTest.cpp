// The freedom that fast-math flags and loop hints give to LLVM IR.
#include "tests/reference/Interpreted.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::formatv;
using testing::ElementsAre;

namespace lanecheck::test {
namespace {

std::string sumOfThree(const char *flags) {
  return formatv("define float @f(float %s, <2 x float> %v) {{\n"
                 "  %r = call {0} float @llvm.vector.reduce.fadd(float %s, <2 x float> %v)\n"
                 "  ret float %r\n}",
                 flags);
}

TEST(FastMath, OnlyReassocFreesTheOrderOfASum) {
  Numbers cancelling{f32(1), f32(0x1p30), f32(-0x1p30)};
  Interpreted ordered(sumOfThree(""), given(cancelling));
  EXPECT_THAT(ordered.results(), ElementsAre(f32(0)));
  Interpreted relaxed(sumOfThree("reassoc"), given(cancelling));
  EXPECT_TRUE(Interpreted::allows(relaxed.returned(), f32(0)));
  EXPECT_TRUE(Interpreted::allows(relaxed.returned(), f32(1)));
}

/// Whether a loop over three elements has any choice of result. `body` makes %r of %carried and %e.
bool isReorderable(llvm::StringRef body, llvm::StringRef hints) {
  Interpreted loop(formatv(R"(define float @f(<3 x float> %v, float %x, ptr %out) {{
    entry:
      br label %loop
    loop:
      %i = phi i32 [ 0, %entry ], [ %next, %loop ]
      %carried = phi float [ %x, %entry ], [ %r, %loop ]
      %e = extractelement <3 x float> %v, i32 %i
      %own = getelementptr float, ptr %out, i32 %i
      %fixed = getelementptr float, ptr %out, i32 1
      %counts = fcmp ogt float %e, 0.0
      {0}
      %next = add i32 %i, 1
      %more = icmp ult i32 %next, 3
      br i1 %more, label %loop, label %done, !llvm.loop !0
    done:
      ret float %r
    }
    !0 = distinct !{{!0, {1}})",
                           body, hints)
                       .str());
  return llvm::StringRef(toString(loop.returned().bits)).contains_insensitive("order");
}

constexpr llvm::StringLiteral plainSum = "%r = fadd float %carried, %e";
constexpr llvm::StringLiteral asksForVectors = R"(!{!"llvm.loop.vectorize.enable", i1 true})";

TEST(FastMath, ARequestForVectorsFreesTheOrderOfALoop) {
  EXPECT_TRUE(isReorderable(plainSum, asksForVectors));
  EXPECT_TRUE(isReorderable(plainSum, R"(!{!"llvm.loop.vectorize.width", i32 2})"));
  EXPECT_FALSE(isReorderable(plainSum, R"(!{!"llvm.loop.vectorize.width", i32 1})"));
  EXPECT_FALSE(isReorderable(plainSum, R"(!{!"llvm.loop.interleave.count", i32 2})"));
  EXPECT_FALSE(isReorderable(plainSum, R"(!{!"llvm.loop.vectorize.width", i32 2},
                                          !{!"llvm.loop.vectorize.enable", i1 false})"));
}

TEST(FastMath, ARequestForVectorsFreesReductionsAndInductions) {
  for (const char *body : {
           "%r = fmul float %e, %carried",
           "%s = fadd float %e, %carried  %r = fsub float %s, %x",
           "%s = fadd float %carried, %e  %r = select i1 %counts, float %s, float %carried",
           "%r = call float @llvm.fmuladd(float %e, float %e, float %carried)",
           "%r = fadd float %carried, %e  store float %r, ptr %fixed",
           "%r = fadd float %carried, %e  %dead = fneg float %r  %too = fneg float %dead",
           "%r = fadd float %carried, %x  store float %carried, ptr %own",
       })
    EXPECT_TRUE(isReorderable(body, asksForVectors)) << body;
}

TEST(FastMath, ARequestForVectorsLeavesOtherRecurrencesStrict) {
  for (const char *body : {
           "%s = fmul float %carried, %x  %r = fadd float %s, %e",
           "%s = fadd float %carried, %e  %r = fsub float %s, %carried",
           "%s = fadd float %carried, %e  %r = fsub float %x, %s",
           "%r = fadd float %carried, %e  store float %r, ptr %own",
           "%s = fadd float %carried, %e  %r = select i1 %counts, float %s, float 0.0",
       })
    EXPECT_FALSE(isReorderable(body, asksForVectors)) << body;
}

TEST(FastMath, FastMathFlagsRelaxOnlyWhatTheyName) {
  Numbers withNaN{f32(1), f32(NAN), f32(2)}, withInfinity{f32(1), f32(INFINITY), f32(2)};
  EXPECT_TRUE(Interpreted::allows(Interpreted(sumOfThree("nnan"), given(withNaN)).returned(), 7));
  EXPECT_FALSE(Interpreted::allows(Interpreted(sumOfThree("ninf"), given(withNaN)).returned(), 7));
  EXPECT_TRUE(
      Interpreted::allows(Interpreted(sumOfThree("ninf"), given(withInfinity)).returned(), 7));
  Numbers zeros(3, f32(-0.F));
  EXPECT_TRUE(Interpreted::allows(Interpreted(sumOfThree("nsz"), given(zeros)).returned(), 0));
  EXPECT_FALSE(Interpreted::allows(Interpreted(sumOfThree("nnan"), given(zeros)).returned(), 0));
}

TEST(FastMath, ReassociationReachesThroughMemoryButNotThroughAStrictAdd) {
  auto elementsOfSum = [](const char *innerFlags) {
    Interpreted sum(formatv(R"(define float @f(float %a, float %b, float %c, float %d) {{
      %cell = alloca float
      %ab = fadd {0} float %a, %b
      store float %ab, ptr %cell
      %back = load float, ptr %cell
      %abc = fadd reassoc float %back, %c
      %r = fadd reassoc float %abc, %d
      ret float %r
    })",
                            innerFlags)
                        .str());
    return sum.returned().bits.operands().size();
  };
  EXPECT_EQ(elementsOfSum("reassoc"), 4U);
  EXPECT_EQ(elementsOfSum(""), 3U);
}

TEST(FastMath, AStepThatDoesNothingDoesNotEndAReassociatedSum) {
  auto elementsOfSum = [](const char *step) {
    Interpreted sum(formatv(R"(define float @f(float %a, float %b, float %c, float %d) {{
      %ab = fadd reassoc float %a, %b
      %same = {0}
      %abc = fadd reassoc float %same, %c
      %r = fadd reassoc float %abc, %d
      ret float %r
    })",
                            step)
                        .str());
    return sum.returned().bits.operands().size();
  };
  EXPECT_EQ(elementsOfSum("call float @llvm.minimumnum(float %ab, float 0x7FF8000000000000)"), 4U);
  EXPECT_EQ(elementsOfSum("call float @llvm.maximum(float 0xFFF0000000000000, float %ab)"), 4U);
  EXPECT_EQ(elementsOfSum("call float @llvm.maxnum(float %ab, float %ab)"), 4U);
  EXPECT_EQ(elementsOfSum("fadd float %ab, -0.0"), 4U);
  EXPECT_EQ(elementsOfSum("fmul float %ab, 1.0"), 4U);
  EXPECT_EQ(elementsOfSum("fadd float %ab, 0.0"), 3U);
  EXPECT_EQ(elementsOfSum("call float @llvm.maxnum(float %ab, float 0xFFF0000000000000)"), 3U);
}

TEST(FastMath, AProductMayBeFusedOnlyIfBothOpsContract) {
  auto allowsFused = [](const char *productFlags) {
    Interpreted difference(formatv(R"(define float @f(float %a, float %c) {{
      %p = fmul {0} float %a, %a
      %r = fsub contract float %c, %p
      ret float %r
    })",
                                   productFlags)
                               .str(),
                           given({f32(1 + 0x1p-12), f32(1 + 0x1p-11)}));
    EXPECT_TRUE(Interpreted::allows(difference.returned(), f32(0)));
    return Interpreted::allows(difference.returned(), f32(-0x1p-24));
  };
  EXPECT_TRUE(allowsFused("contract"));
  EXPECT_FALSE(allowsFused(""));
}

TEST(FastMath, ASumWithOneMayBeFusedIntoAProductButKeepsItsZero) {
  auto allows = [](const char *sumFlags, float x, float y, float result) {
    Interpreted product(formatv(R"(define float @f(float %x, float %y) {{
      %d = fsub {0} float 1.0, %x
      %r = fmul contract float %d, %y
      ret float %r
    })",
                                sumFlags)
                            .str(),
                        given({f32(x), f32(y)}));
    return Interpreted::allows(product.returned(), f32(result));
  };
  EXPECT_TRUE(allows("contract", -0x1p-24, 3, 3));
  EXPECT_TRUE(allows("contract", -0x1p-24, 3, 3 + 0x1p-22));
  EXPECT_FALSE(allows("", -0x1p-24, 3, 3 + 0x1p-22));
  EXPECT_FALSE(allows("contract", 1, -2, 0));
  EXPECT_FALSE(allows("contract", 0, INFINITY, NAN));
}

TEST(FastMath, ADoubledTermMayBeFusedOnlyIfBothOpsContract) {
  uint64_t largest = f32(0x1.fffffep127);
  auto hidesOverflow = [&](const char *doubling, const char *difference) {
    Interpreted sum(formatv(R"(define float @f(float %a) {{
      %one = insertelement <2 x float> poison, float %a, i32 0
      %both = insertelement <2 x float> %one, float %a, i32 1
      %d = {0}
      %r = fsub {1} float %a, %d
      ret float %r
    })",
                            doubling, difference)
                        .str(),
                    given({largest}));
    EXPECT_TRUE(Interpreted::allows(sum.returned(), f32(-INFINITY)));
    return Interpreted::allows(sum.returned(), f32(-0x1.fffffep127));
  };
  EXPECT_TRUE(hidesOverflow("fadd contract float %a, %a", "contract"));
  EXPECT_TRUE(hidesOverflow(
      "call contract float @llvm.vector.reduce.fadd(float -0.0, <2 x float> %both)", "contract"));
  EXPECT_FALSE(hidesOverflow("fadd float %a, %a", "contract"));
  EXPECT_FALSE(hidesOverflow("fadd contract float %a, %a", ""));
}

TEST(FastMath, ReassociationMayCancelATermAndFactorAProduct) {
  Interpreted cancelled(R"(define float @f(float %a, float %b) {
    %sum = fadd reassoc float %a, %b
    %r = fsub reassoc float %sum, %b
    ret float %r
  })",
                        given({f32(3), f32(INFINITY)}));
  EXPECT_TRUE(Interpreted::allows(cancelled.returned(), f32(3)));

  float a = 0.85496515F, b = 0.43794537F, c = 1.2972229F;
  ASSERT_NE((a + b) * c, a * c + b * c);
  Interpreted factored(R"(define float @f(float %a, float %b, float %c) {
    %p = fmul reassoc float %a, %c
    %q = fmul reassoc float %b, %c
    %r = fadd reassoc float %p, %q
    ret float %r
  })",
                       given({f32(a), f32(b), f32(c)}));
  EXPECT_TRUE(Interpreted::allows(factored.returned(), f32((a + b) * c)));
}

TEST(FastMath, ReassociationMayCancelATermAgainstItsNegationInAnySpelling) {
  auto cancels = [](const char *negation, const char *flags) {
    Interpreted sum(formatv(R"(define float @f(float %a, float %b) {{
      %negated = {1}
      %sum = fadd {0} float %a, %b
      %r = fadd {0} float %sum, %negated
      ret float %r
    })",
                            flags, negation)
                        .str(),
                    given({f32(3), f32(INFINITY)}));
    return Interpreted::allows(sum.returned(), f32(3));
  };
  for (const char *negation : {"fneg float %b", "fsub float -0.0, %b", "fmul float %b, -1.0"}) {
    EXPECT_TRUE(cancels(negation, "reassoc")) << negation;
    EXPECT_FALSE(cancels(negation, "contract")) << negation;
  }
}

TEST(FastMath, AConditionalStepStaysPartOfItsSum) {
  Interpreted sum(R"(define float @f(float %a, float %b, float %d, i1 %c) {
    %more = fadd reassoc float %a, %b
    %chosen = select i1 %c, float %more, float %a
    %r = fadd reassoc float %chosen, %d
    ret float %r
  })");
  auto argument = [&](unsigned index) { return sum.launch->argument(index, 0); };
  Term step = sum.terms.select(argument(3), argument(1), sum.terms.constant(32, f32(-0.F)));
  EXPECT_THAT(sum.returned().bits.operands(),
              testing::UnorderedElementsAre(argument(0), step, argument(2)));
}

TEST(FastMath, ConditionalStepsMayStandOnBothSidesOfASum) {
  Interpreted sum(R"(define float @f(float %a, float %b, float %d, float %e, i1 %c) {
    %first = fadd reassoc float %b, %a
    %second = fadd reassoc float %first, %d
    %chosen = select i1 %c, float %second, float %a
    %r = fadd reassoc float %chosen, %e
    ret float %r
  })");
  EXPECT_THAT(sum.returned().bits.operands(), testing::SizeIs(4));
}

TEST(FastMath, AConditionalStepStaysPartOfItsProduct) {
  Interpreted product(R"(define float @f(float %a, float %b, float %d, i1 %c) {
    %more = fmul reassoc float %a, %b
    %chosen = select i1 %c, float %more, float %a
    %r = fmul reassoc float %chosen, %d
    ret float %r
  })");
  auto argument = [&](unsigned index) { return product.launch->argument(index, 0); };
  Term step = product.terms.select(argument(3), argument(1), product.terms.constant(32, f32(1)));
  EXPECT_THAT(product.returned().bits.operands(),
              testing::UnorderedElementsAre(argument(0), step, argument(2)));
}

TEST(FastMath, AWidenedProductMayBeFused) {
  Interpreted mixed(R"(define float @f(half %a) {
    %p = fmul contract half %a, %a
    %wide = fpext contract half %p to float
    %r = fadd contract float %wide, -1.0
    ret float %r
  })",
                    given({0x3c01}));
  EXPECT_TRUE(Interpreted::allows(mixed.returned(), f32(0x1p-9)));
  EXPECT_TRUE(Interpreted::allows(mixed.returned(), f32(0x1p-9 + 0x1p-20)));
}

TEST(FastMath, AFastSumThatRoundsIsStillHeldToItsBound) {
  Interpreted sum(sumOfThree("fast"), given({f32(1), f32(0x1p30), f32(-0x1p30)}));
  EXPECT_FALSE(Interpreted::allows(sum.returned(), f32(0x1p29)));
}

} // namespace
} // namespace lanecheck::test
