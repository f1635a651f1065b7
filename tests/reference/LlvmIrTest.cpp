#include "tests/reference/Interpreted.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

#include <random>

using llvm::APInt;
using llvm::formatv;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

namespace lanecheck::test {
namespace {

constexpr uint64_t poison = Interpreted::poison;

std::string returning(llvm::StringRef type, const std::string &instruction) {
  return formatv("define {0} @f() {{\n %r = {1}\n ret {0} %r\n}", type, instruction);
}

APInt awkwardInteger(std::mt19937_64 &random, unsigned width) {
  APInt any(width, {random(), random()});
  std::array choices{any,
                     any.lshr(width / 2),
                     APInt(64, random() % 9).zextOrTrunc(width),
                     APInt::getAllOnes(width),
                     APInt::getSignedMinValue(width),
                     APInt::getSignedMaxValue(width)};
  return choices[random() % choices.size()];
}

void expectAsLlvmFolds(const std::string &text) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(text, diagnostic, context);
  ASSERT_TRUE(module) << text;
  llvm::Constant *folded =
      llvm::ConstantFoldInstruction(&module->begin()->front().front(), module->getDataLayout());
  ASSERT_TRUE(folded) << text;

  Interpreted interpreted(text, given({}));
  Value result = interpreted.returned();
  bool isPoison = llvm::isa<llvm::PoisonValue>(folded);
  bool givesPoison = Interpreted::allows({result.poison}, 1);
  EXPECT_EQ(givesPoison || interpreted.run->undefinedIf.isTrue(), isPoison) << text;
  if (!isPoison)
    EXPECT_TRUE(result.bits.is(toBits(llvm::cast<llvm::ConstantInt>(folded)->getValue()))) << text;
}

TEST(LlvmIr, IntegerOpsAgreeWithLlvmsConstantFolder) {
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (unsigned width : {1, 8, 24, 64, 128})
    for (unsigned round = 0; round < 8; ++round) {
      std::string type = "i" + std::to_string(width);
      auto number = [&] { return toString(awkwardInteger(random, width), 10, /*Signed=*/true); };
      auto call = [&](const char *name, unsigned operands, const char *flag = "") {
        std::vector<std::string> arguments;
        while (arguments.size() < operands)
          arguments.push_back(type + " " + number());
        return returning(type, formatv("call {0} @llvm.{1}.{0}({2}{3})", type, name,
                                       llvm::join(arguments, ", "), flag));
      };
      for (const char *op :
           {"add", "sub", "mul", "udiv", "urem", "and", "or", "xor", "shl", "lshr", "ashr"})
        expectAsLlvmFolds(
            returning(type, formatv("{0} {1} {2}, {3}", op, type, number(), number())));
      for (const char *order : {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"})
        expectAsLlvmFolds(
            returning("i1", formatv("icmp {0} {1} {2}, {3}", order, type, number(), number())));
      for (const char *name :
           {"umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"})
        expectAsLlvmFolds(call(name, 2));
      for (const char *name : {"fshl", "fshr"})
        expectAsLlvmFolds(call(name, 3));
      for (const char *name : {"ctpop", "bitreverse"})
        expectAsLlvmFolds(call(name, 1));
      for (const char *name : {"abs", "ctlz", "cttz"})
        expectAsLlvmFolds(call(name, 1, round % 2 ? ", i1 true" : ", i1 false"));
    }
}

TEST(LlvmIr, FloatComparisonsAndConversionsAgreeWithLlvmsConstantFolder) {
  const std::array values{"0.0",    "-0.5",   "-1.0",  "127.5",   "128.0",
                          "-128.5", "-129.0", "256.0", "0xH7E00", "0xHFC00"};
  for (const char *value : values) {
    for (const char *op : {"fptosi", "fptoui"})
      for (const char *type : {"i8", "i32"})
        expectAsLlvmFolds(returning(type, formatv("{0} half {1} to {2}", op, value, type)));
    for (const char *order : {"oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt",
                              "uge", "ult", "ule", "une"})
      expectAsLlvmFolds(returning("i1", formatv("fcmp {0} half {1}, -1.0", order, value)));
  }
}

TEST(LlvmIr, WrapFlagsGivePoisonExactlyOnOverflow) {
  using Checked = APInt (APInt::*)(const APInt &, bool &) const;
  const std::pair<const char *, Checked> ops[] = {
      {"add nsw", &APInt::sadd_ov}, {"add nuw", &APInt::uadd_ov}, {"sub nsw", &APInt::ssub_ov},
      {"sub nuw", &APInt::usub_ov}, {"mul nsw", &APInt::smul_ov}, {"mul nuw", &APInt::umul_ov},
      {"shl nsw", &APInt::sshl_ov}, {"shl nuw", &APInt::ushl_ov}};
  std::mt19937_64 random(2); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (unsigned width : {4, 64, 128})
    for (auto [op, checked] : ops)
      for (unsigned round = 0; round < 30; ++round) {
        APInt a = awkwardInteger(random, width), b = awkwardInteger(random, width);
        bool overflows = false;
        (void)(a.*checked)(b, overflows);
        std::string type = "i" + std::to_string(width);
        std::string text = returning(type, formatv("{0} {1} {2}, {3}", op, type,
                                                   toString(a, 10, true), toString(b, 10, true)));
        EXPECT_EQ(Interpreted(text).returned().poison.isTrue(), overflows) << text;
      }
}

TEST(LlvmIr, OtherPromisesGivePoisonWhenBroken) {
  for (const char *broken : {"or disjoint i32 3, 1", "lshr exact i32 3, 1", "sdiv exact i32 7, 2",
                             "zext nneg i8 -1 to i32", "trunc nuw i64 -1 to i32",
                             "call range(i32 0, 2) i32 @llvm.ctpop.i32(i32 3)",
                             "extractelement <2 x i32> zeroinitializer, i32 2"})
    EXPECT_THAT(Interpreted(returning("i32", broken)).results(), ElementsAre(poison)) << broken;
  for (const char *kept : {"or disjoint i32 2, 1", "lshr exact i32 6, 1", "trunc nuw i64 3 to i32",
                           "select i1 true, i32 3, i32 poison"})
    EXPECT_THAT(Interpreted(returning("i32", kept)).results(), ElementsAre(3)) << kept;
}

std::string sumOfThree(const char *flags) {
  return formatv("define float @f(float %s, <2 x float> %v) {{\n"
                 "  %r = call {0} float @llvm.vector.reduce.fadd(float %s, <2 x float> %v)\n"
                 "  ret float %r\n}",
                 flags);
}

TEST(LlvmIr, OnlyReassocFreesTheOrderOfASum) {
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

TEST(LlvmIr, ARequestForVectorsFreesTheOrderOfALoop) {
  EXPECT_TRUE(isReorderable(plainSum, asksForVectors));
  EXPECT_TRUE(isReorderable(plainSum, R"(!{!"llvm.loop.vectorize.width", i32 2})"));
  EXPECT_FALSE(isReorderable(plainSum, R"(!{!"llvm.loop.vectorize.width", i32 1})"));
  EXPECT_FALSE(isReorderable(plainSum, R"(!{!"llvm.loop.interleave.count", i32 2})"));
  EXPECT_FALSE(isReorderable(plainSum, R"(!{!"llvm.loop.vectorize.width", i32 2},
                                          !{!"llvm.loop.vectorize.enable", i1 false})"));
}

TEST(LlvmIr, ARequestForVectorsFreesReductionsAndInductions) {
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

TEST(LlvmIr, ARequestForVectorsLeavesOtherRecurrencesStrict) {
  for (const char *body : {
           "%s = fmul float %carried, %x  %r = fadd float %s, %e",
           "%s = fadd float %carried, %e  %r = fsub float %s, %carried",
           "%s = fadd float %carried, %e  %r = fsub float %x, %s",
           "%r = fadd float %carried, %e  store float %r, ptr %own",
           "%s = fadd float %carried, %e  %r = select i1 %counts, float %s, float 0.0",
       })
    EXPECT_FALSE(isReorderable(body, asksForVectors)) << body;
}

TEST(LlvmIr, FastMathFlagsRelaxOnlyWhatTheyName) {
  Numbers withNaN{f32(1), f32(NAN), f32(2)}, withInfinity{f32(1), f32(INFINITY), f32(2)};
  EXPECT_TRUE(Interpreted::allows(Interpreted(sumOfThree("nnan"), given(withNaN)).returned(), 7));
  EXPECT_FALSE(Interpreted::allows(Interpreted(sumOfThree("ninf"), given(withNaN)).returned(), 7));
  EXPECT_TRUE(
      Interpreted::allows(Interpreted(sumOfThree("ninf"), given(withInfinity)).returned(), 7));
  Numbers zeros(3, f32(-0.F));
  EXPECT_TRUE(Interpreted::allows(Interpreted(sumOfThree("nsz"), given(zeros)).returned(), 0));
  EXPECT_FALSE(Interpreted::allows(Interpreted(sumOfThree("nnan"), given(zeros)).returned(), 0));
}

TEST(LlvmIr, ReassociationReachesThroughMemoryButNotThroughAStrictAdd) {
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

TEST(LlvmIr, AStepThatDoesNothingDoesNotEndAReassociatedSum) {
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

TEST(LlvmIr, AProductMayBeFusedOnlyIfBothOpsContract) {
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

TEST(LlvmIr, ASumWithOneMayBeFusedIntoAProductButKeepsItsZero) {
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

TEST(LlvmIr, ADoubledTermMayBeFusedOnlyIfBothOpsContract) {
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

TEST(LlvmIr, ReassociationMayCancelATermAndFactorAProduct) {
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

TEST(LlvmIr, ReassociationMayCancelATermAgainstItsNegationInAnySpelling) {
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

TEST(LlvmIr, AConditionalStepStaysPartOfItsSum) {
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

TEST(LlvmIr, ConditionalStepsMayStandOnBothSidesOfASum) {
  Interpreted sum(R"(define float @f(float %a, float %b, float %d, float %e, i1 %c) {
    %first = fadd reassoc float %b, %a
    %second = fadd reassoc float %first, %d
    %chosen = select i1 %c, float %second, float %a
    %r = fadd reassoc float %chosen, %e
    ret float %r
  })");
  EXPECT_THAT(sum.returned().bits.operands(), testing::SizeIs(4));
}

TEST(LlvmIr, AConditionalStepStaysPartOfItsProduct) {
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

TEST(LlvmIr, AWidenedProductMayBeFused) {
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

TEST(LlvmIr, AFastSumThatRoundsIsStillHeldToItsBound) {
  Interpreted sum(sumOfThree("fast"), given({f32(1), f32(0x1p30), f32(-0x1p30)}));
  EXPECT_FALSE(Interpreted::allows(sum.returned(), f32(0x1p29)));
}

TEST(LlvmIr, TheDenormalModeAllowsFlushing) {
  auto allowsZero = [](const char *attribute) {
    std::string text = formatv(
        "define float @f(float %a) {0} {{ %r = fadd float %a, %a ret float %r }", attribute);
    return Interpreted::allows(Interpreted(text, given({1})).returned(), 0);
  };
  EXPECT_FALSE(allowsZero(""));
  EXPECT_TRUE(allowsZero(R"("denormal-fp-math-f32"="preserve-sign,preserve-sign")"));
}

TEST(LlvmIr, TheDenormalModeLetsAMinimumKeepADenormalThatTiesWithZero) {
  const char *flushing = R"("denormal-fp-math"="preserve-sign")";
  for (const char *minimum : {"minnum", "minimum", "minimumnum"}) {
    auto allowsDenormal = [&](const char *attribute, float other) {
      std::string text = formatv(R"(define float @f(float %a, float %b) {0} {{
        %r = call float @llvm.{1}.f32(float %a, float %b)
        ret float %r
      })",
                                 attribute, minimum);
      return Interpreted::allows(Interpreted(text, given({f32(other), 3})).returned(), 3);
    };
    EXPECT_TRUE(allowsDenormal(flushing, 0)) << minimum;
    EXPECT_FALSE(allowsDenormal(flushing, -0.0)) << minimum;
    EXPECT_FALSE(allowsDenormal(flushing, -1)) << minimum;
    EXPECT_FALSE(allowsDenormal("", 0)) << minimum;
  }
}

TEST(LlvmIr, TheDenormalModeDoesNotChangeWhatAMinimumMakesOfANaN) {
  auto allows = [](const char *minimum, Bits result) {
    std::string text = formatv(R"(define float @f(float %a, float %b)
        "denormal-fp-math"="preserve-sign" {{
      %r = call float @llvm.{0}.f32(float %a, float %b)
      ret float %r
    })",
                               minimum);
    return Interpreted::allows(
        Interpreted(text, given({f32(1), quietNaNBits(Format::F32)})).returned(), result);
  };
  EXPECT_TRUE(allows("minimum", quietNaNBits(Format::F32)));
  EXPECT_FALSE(allows("minimum", f32(1)));
  EXPECT_TRUE(allows("minimumnum", f32(1)));
  EXPECT_FALSE(allows("minimumnum", quietNaNBits(Format::F32)));
}

TEST(LlvmIr, TheDenormalModeAllowsFlushingTheFactorsOfAMultiplyAdd) {
  auto allows = [](const char *attribute, float result) {
    std::string text = formatv(R"(define float @f(float %a, float %b, float %c) {0} {{
      %r = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
      ret float %r
    })",
                               attribute);
    Interpreted sum(text, given({f32(0x1p-127), f32(0x1p127), f32(1)}));
    return Interpreted::allows(sum.returned(), f32(result));
  };
  const char *flushing = R"("denormal-fp-math-f32"="preserve-sign,preserve-sign")";
  EXPECT_TRUE(allows(flushing, 1));
  EXPECT_TRUE(allows(flushing, 2));
  EXPECT_FALSE(allows("", 1));
}

TEST(LlvmIr, ACalleeChangesOnlyItsCopyOfAByvalArgument) {
  Interpreted call(R"(define internal i32 @take(ptr byval({i8, i32}) %pair) {
    %second = getelementptr i8, ptr %pair, i32 4
    %old = load i32, ptr %second
    store i32 0, ptr %second
    ret i32 %old
  }
  define i32 @f() {
    %pair = alloca {i8, i32}
    store {i8, i32} {i8 1, i32 20}, ptr %pair
    %once = call i32 @take(ptr byval({i8, i32}) %pair)
    %again = call i32 @take(ptr byval({i8, i32}) %pair)
    %sum = add i32 %once, %again
    ret i32 %sum
  })");
  EXPECT_THAT(call.results(), ElementsAre(40));
}

TEST(LlvmIr, AnEndlessLoopStopsAtTheFirstLimitThatItMeets) {
  auto stopWith = [](const char *body, const char *exit) {
    std::string text = formatv(R"(define void @f() {{
      %cell = alloca i32
      br label %loop
    loop:
      {0}
      br i1 true, label %loop, label %{1}
    done:
      ret void
    })",
                               body, exit);
    return stopOf(text, {.block = {4}});
  };
  EXPECT_THAT(stopWith("", "loop"), HasSubstr("a loop that has no exit"));
  EXPECT_THAT(stopWith("", "done"), HasSubstr("no end after 2000000 steps"));
  EXPECT_THAT(stopWith("store i32 1, ptr %cell", "done"), HasSubstr("no end after 1000000 stores"));
}

TEST(LlvmIr, ShuffledPoisonStaysInItsOwnElement) {
  Interpreted shifted(R"(define <3 x i32> @f(<3 x i32> %v) {
    %s = shufflevector <3 x i32> %v, <3 x i32> poison, <3 x i32> <i32 1, i32 2, i32 poison>
    %a = add <3 x i32> %v, %s
    ret <3 x i32> %a
  })",
                      given({1, 10, 100}));
  EXPECT_THAT(shifted.results(), ElementsAre(11, 110, poison));
}

TEST(LlvmIr, VectorsArePackedBitByBitLowestFirst) {
  Interpreted packed(R"(define {i12, i8} @f(<3 x i4> %v) {
    %cell = alloca i16
    store <3 x i4> %v, ptr %cell
    %byte = load i8, ptr %cell
    %bits = bitcast <3 x i4> %v to i12
    %first = insertvalue {i12, i8} poison, i12 %bits, 0
    %both = insertvalue {i12, i8} %first, i8 %byte, 1
    ret {i12, i8} %both
  })",
                     given({1, 2, 3}));
  EXPECT_THAT(packed.results(), ElementsAre(0x321, 0x21));
}

TEST(LlvmIr, ABranchOnDataBecomesASelect) {
  Interpreted choice(R"(define i32 @f(i1 %c, i32 %a, i32 %b) {
  entry:
    br i1 %c, label %then, label %join
  then:
    br label %join
  join:
    %r = phi i32 [%a, %then], [%b, %entry]
    ret i32 %r
  })");
  auto argument = [&](unsigned index) { return choice.launch->argument(index, 0); };
  EXPECT_EQ(choice.returned().bits, choice.terms.select(argument(0), argument(1), argument(2)));
}

constexpr const char *swappingLoop = R"(define i32 @f(i32 %n) {
entry:
  br label %loop
done:
  ret i32 %a
loop:
  %i = phi i32 [1, %entry], [%next, %loop]
  %a = phi i32 [7, %entry], [%b, %loop]
  %b = phi i32 [9, %entry], [%a, %loop]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %loop, label %done
})";

TEST(LlvmIr, PhisMoveAtOnceAndEachLaneLeavesALoopInItsOwnTurn) {
  EXPECT_THAT(Interpreted(swappingLoop, counting({4})).resultsOfLanes(), ElementsAre(7, 9, 7, 9));
}

TEST(LlvmIr, ALoopOnDataNeedsConcreteInputs) {
  EXPECT_EQ(stopOf(swappingLoop), "concrete: the loop at line 12 depends on data");
}

TEST(LlvmIr, ADivisionByDataIsUndefinedForSomeInputs) {
  Interpreted division("define i32 @f(i32 %a) { %r = udiv i32 7, %a ret i32 %r }");
  EXPECT_EQ(division.run->undefinedIf,
            division.terms.eq(division.launch->argument(0, 0), division.terms.zero(32)));
  EXPECT_THAT(stopOf(returning("i32", "sdiv i32 -2147483648, -1")),
              StartsWith("fault: a division"));
}

TEST(LlvmIr, CallsSwitchesAndConstantTablesWorkTogether) {
  Interpreted lookup(R"(
    @table = internal addrspace(4) constant [2 x {i8, i32}] [{i8, i32} {i8 1, i32 20}, {i8, i32} {i8 3, i32 40}]
    define internal i32 @pick(i32 %key) {
      switch i32 %key, label %other [i32 1, label %known i32 2, label %known]
    known:
      %row = sub i32 %key, 1
      %at = getelementptr [2 x {i8, i32}], ptr addrspace(4) @table, i32 0, i32 %row, i32 1
      %value = load i32, ptr addrspace(4) %at
      ret i32 %value
    other:
      ret i32 5
    }
    define i32 @f(i32 %key) { %r = call i32 @pick(i32 %key) ret i32 %r })",
                     counting({3}));
  EXPECT_THAT(lookup.resultsOfLanes(), ElementsAre(20, 40, 5));
}

TEST(LlvmIr, ASignExtendedResultFillsItsWord) {
  EXPECT_THAT(Interpreted("define signext i8 @f() { ret i8 -2 }").results(),
              ElementsAre(0xfffffffe));
}

TEST(LlvmIr, WhatIsNotModelledIsNamedWithItsLine) {
  EXPECT_EQ(stopOf(returning("float", "call float @llvm.sin.f32(float 1.0)")),
            "undecided: llvm.sin.f32 is not modelled, at line 2");
  EXPECT_THAT(stopOf("define void @f() { call void @f() ret void }"), HasSubstr("recursive"));
  EXPECT_THAT(stopOf("define void @f(<100000 x i8> %v) { ret void }"),
              HasSubstr("more than 4096 elements"));
  EXPECT_THAT(stopOf("define void @f() { br label %a a: br label %a }"),
              StartsWith("undecided: no end"));
}

TEST(LlvmIr, APredicatedReductionEndsAtItsExplicitLength) {
  llvm::StringRef text = R"(define i32 @f(i32 %length) {
    %r = call i32 @llvm.vp.reduce.add(i32 10000, <4 x i32> <i32 1, i32 10, i32 100, i32 poison>,
                                      <4 x i1> <i1 1, i1 0, i1 1, i1 poison>, i32 %length)
    ret i32 %r
  })";
  EXPECT_THAT(Interpreted(text, given({0})).results(), ElementsAre(10000));
  EXPECT_THAT(Interpreted(text, given({3})).results(), ElementsAre(10101));
  EXPECT_TRUE(Interpreted(text, given({5})).run->undefinedIf.isTrue());
}

TEST(LlvmIr, AConstantExplicitLengthPastTheEndIsUndefinedToo) {
  std::string stop = stopOf(R"(define i32 @f() {
    %r = call i32 @llvm.vp.reduce.add(i32 0, <2 x i32> splat (i32 1), <2 x i1> splat (i1 1), i32 3)
    ret i32 %r
  })");
  EXPECT_THAT(stop, testing::HasSubstr("past the end of the vector"));
}

TEST(LlvmIr, OnlyTheSumOfAPartialReductionIsKnown) {
  auto program = [](llvm::StringRef use) {
    return R"(define i32 @f() {
      %p = call <2 x i32> @llvm.vector.partial.reduce.add(<2 x i32> <i32 100, i32 200>,
                                                          <4 x i32> <i32 1, i32 2, i32 3, i32 4>)
      %r = )" +
           use.str() + " ret i32 %r }";
  };
  EXPECT_THAT(Interpreted(program("call i32 @llvm.vector.reduce.add(<2 x i32> %p)")).results(),
              ElementsAre(310));
  EXPECT_THAT(stopOf(program("extractelement <2 x i32> %p, i32 0")),
              HasSubstr("undecided: a partial reduction"));
}

} // namespace
} // namespace lanecheck::test
