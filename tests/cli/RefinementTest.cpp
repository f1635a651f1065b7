// `check --lowered`: every behaviour of the lowered IR must be one of the source's.
#include "tests/cli/Cli.h"

#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

/// `[[a|b]]` in the text is `a` in the one that promises less, and `b` in the other.
struct Pair {
  const char *name, *text;
  /// Of the finding, when the second is the lowering of the first.
  const char *reason;
};

std::string sideOf(StringRef pair, StringRef side) {
  Regex choice(R"(\[\[([^]|]*)\|([^]|]*)\]\])");
  std::string text = pair.str();
  while (choice.match(text))
    text = choice.sub(side, text);
  return text;
}

class Refinement : public Cli {
protected:
  Invocation check(StringRef source, StringRef lowered, StringRef extension = "ll") const {
    write(("source." + extension).str(), source);
    write(("lowered." + extension).str(), lowered);
    return run("lanecheck check --json --target sm_90 --block 32 source." + extension +
               " --lowered lowered." + extension);
  }
  std::string verdictOf(StringRef source, StringRef lowered, StringRef extension = "ll") const {
    Invocation ran = check(source, lowered, extension);
    return ran.all("verdict").size() == 1 ? ran.all("verdict")[0] : ran.errors;
  }
};

class Promise : public Refinement, public WithParamInterface<Pair> {};

TEST_P(Promise, MayBeKeptOrDroppedAndNotAdded) {
  std::string weak = sideOf(GetParam().text, "\\1"), strong = sideOf(GetParam().text, "\\2");
  EXPECT_EQ(verdictOf(strong, strong), "proved");
  EXPECT_EQ(verdictOf(strong, weak), "proved");
  Invocation added = check(weak, strong);
  EXPECT_THAT(added.all("verdict"), ElementsAre("wrong-code"));
  EXPECT_THAT(added.output, HasSubstr(GetParam().reason));
}

constexpr Pair pairs[] = {
    {"Nsw", "define i32 @f(i32 %a, i32 %b) {\n%r = add [[|nsw]] i32 %a, %b\nret i32 %r }",
     "poison arises at line 2"},
    {"NswThatOneValueBreaks", "define i32 @f(i32 %a) { %r = sub [[|nsw]] i32 0, %a ret i32 %r }",
     "is poison"},
    {"Exact", "define i8 @f(i8 %a) { %r = lshr [[|exact]] i8 %a, 1 ret i8 %r }", "is poison"},
    {"Disjoint", "define i8 @f(i8 %a, i8 %b) { %r = or [[|disjoint]] i8 %a, %b ret i8 %r }",
     "is poison"},
    {"Nneg", "define i32 @f(i8 %a) { %r = zext [[|nneg]] i8 %a to i32 ret i32 %r }", "is poison"},
    {"RangeThatLacksOneValue", "define [[|range(i32 1235, 1234)]] i32 @f(i32 %a) { ret i32 %a }",
     "a@0=1234"},
    {"Nnan", "define float @f(float %a) { %r = fadd [[|nnan]] float %a, 1.0 ret float %r }",
     "is poison"},
    {"NinfOfAReduction",
     "define float @f(<4 x float> %v) { %r = call reassoc [[|ninf]] float "
     "@llvm.vector.reduce.fadd(float -0.0, <4 x float> %v) ret float %r }",
     "is poison"},
    {"Reassoc",
     "define float @f(<4 x float> %v) { %r = call [[|reassoc]] float "
     "@llvm.vector.reduce.fadd(float -0.0, <4 x float> %v) ret float %r }",
     "the order of the steps"},
    {"Nsz", "define float @f(float %a, float %b) { %r = fmul [[|nsz]] float %a, %b ret float %r }",
     "the sign of a zero"},
    {"Contract",
     "define float @f(float %a, float %b, float %c) { %p = fmul [[|contract]] float %a, %b "
     "%r = fadd [[|contract]] float %p, %c ret float %r }",
     "whether a product is fused"},
    {"MultiplyAddForFma",
     "define float @f(float %a, float %b, float %c) { "
     "%r = call float @llvm.[[fma|fmuladd]](float %a, float %b, float %c) ret float %r }",
     "whether a product is fused"},
    {"Arcp", "define float @f(float %a) { %r = fdiv [[|arcp]] float %a, 3.0 ret float %r }",
     "which reading"},
    {"Noundef", "define i32 @f(i32 [[|noundef]] %a) { ret i32 %a }", "poison(a)"},
    {"NoundefOfALoad",
     "define i32 @f(ptr addrspace(1) %p) { %r = load i32, ptr addrspace(1) %p [[|, !noundef !{}]] "
     "ret i32 %r }",
     "marked noundef"},
    {"NoFreeze",
     "define i32 @f(i32 %a) { %s = add nsw i32 %a, 1 %r = [[freeze i32 %s|or i32 %s, 0]] "
     "ret i32 %r }",
     "is poison"},
    {"AndForSelect",
     "define i1 @f(i1 %a, i1 %b) { %r = [[select i1 %a, i1 %b, i1 false|and i1 %a, %b]] "
     "ret i1 %r }",
     "poison(b)"},
    {"Undef", "define i32 @f() { ret i32 [[7|undef]] }", "leaves open: undef"},
    {"PoisonForUndef", "define i32 @f() { ret i32 [[undef|poison]] }", "is poison"},
    {"DeadDivision", "define i32 @f(i32 %a) { [[|%d = udiv i32 1, %a]] ret i32 %a }", "by zero"},
    {"Assumption",
     "define i32 @f(i32 %a) { %c = icmp ne i32 %a, 987654 [[|call void @llvm.assume(i1 %c)]] "
     "ret i32 %a }",
     "a false llvm.assume"},
    {"AlignmentOfALoad",
     "define i32 @f(ptr addrspace(1) %p) { %r = load i32, ptr addrspace(1) %p, align [[4|16]] "
     "ret i32 %r }",
     "misaligned"},
    {"AlignmentOfAParameter",
     "define i32 @f(ptr addrspace(1) [[|align 16]] %p) { %r = load i32, ptr addrspace(1) %p "
     "ret i32 %r }",
     "misaligned"},
    {"Inbounds",
     "define i32 @f(ptr addrspace(1) %p) { %a = getelementptr [[|inbounds]] i32, ptr addrspace(1) "
     "%p, i64 100 %b = getelementptr i32, ptr addrspace(1) %a, i64 -99 "
     "%r = load i32, ptr addrspace(1) %b ret i32 %r }",
     "an address that is poison"},
    {"Dereferenceable",
     "define i32 @f(ptr addrspace(1) [[|dereferenceable(8)]] %p) { "
     "%r = load i32, ptr addrspace(1) %p ret i32 %r }",
     "has 8 bytes"},
    {"Nonnull", "define void @f(ptr noundef [[|nonnull]] %p) { ret void }", "p = null"},
    {"Noalias",
     "define void @f(ptr addrspace(1) [[|noalias]] %p, ptr addrspace(1) %q) { "
     "%v = load i32, ptr addrspace(1) %p store i32 %v, ptr addrspace(1) %q ret void }",
     "noalias only in the lowered IR"},
    {"InvariantLoad",
     "define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) { %v = load i32, ptr addrspace(1) "
     "%p [[|, !invariant.load !{}]] store i32 %v, ptr addrspace(1) %q ret void }",
     "metadata of the lowered IR"},
};

INSTANTIATE_TEST_SUITE_P(Of, Promise, ValuesIn(pairs),
                         [](const auto &info) { return std::string(info.param.name); });

TEST_F(Refinement, ANaNOperandDoesNotHideAStepThatMayOverflow) {
  auto sum = [](const std::string &flags) {
    return "define float @f(<3 x float> %v) { %r = call " + flags +
           " float @llvm.vector.reduce.fadd(float -0.0, <3 x float> %v) ret float %r }";
  };
  const char *fromTheEnd = R"(define float @f(<3 x float> %v) {
    %a = extractelement <3 x float> %v, i32 0
    %b = extractelement <3 x float> %v, i32 1
    %c = extractelement <3 x float> %v, i32 2
    %s = fadd ninf float %b, %c
    %r = fadd ninf float %a, %s
    ret float %r })";
  auto onNaNAndTwoLarge = [&](const std::string &flags) {
    write("source.ll", sum(flags));
    write("lowered.ll", fromTheEnd);
    return run("lanecheck check --json --target sm_90 source.ll --lowered lowered.ll "
               "--input 'v[0]=nan v[1..2]=3e38'")
        .all("reason");
  };
  EXPECT_THAT(onNaNAndTwoLarge("reassoc ninf"), ElementsAre(HasSubstr("allows any result")));
  EXPECT_THAT(onNaNAndTwoLarge("ninf"), ElementsAre(HasSubstr("is poison")));
}

TEST_F(Refinement, AnAttributeMayOnlyRuleOutWhatDoesNotHappen) {
  auto storing = [](const std::string &attribute) {
    return "define void @f(ptr addrspace(1) " + attribute +
           " %p) { store i32 1, ptr addrspace(1) %p ret void }";
  };
  EXPECT_EQ(verdictOf(storing(""), storing("writeonly")), "proved");
  EXPECT_EQ(verdictOf(storing(""), storing("readonly")), "wrong-code");
}

TEST_F(Refinement, AFlagThatCannotBeBrokenMayBeAdded) {
  auto product = [](const std::string &flag) {
    return "define i16 @f(i8 %a, i8 %b) { %x = sext i8 %a to i16 %y = sext i8 %b to i16 %r = mul " +
           flag + " i16 %x, %y ret i16 %r }";
  };
  EXPECT_EQ(verdictOf(product(""), product("nsw")), "proved");
  EXPECT_EQ(verdictOf(product(""), product("nuw")), "wrong-code");
}

TEST_F(Refinement, AFreeSumMayTakeInPartOfTheSourcesAndNoMore) {
  auto sum = [](const std::string &first, const std::string &second, const std::string &third) {
    return "define float @f(float %a, float %b, float %c, float %d) { %x = fadd " + first +
           " float %a, %b %y = fadd " + second + " float %x, %c %z = fadd " + third +
           " float %y, %d ret float %z }";
  };
  EXPECT_EQ(verdictOf(sum("reassoc", "reassoc", "reassoc"), sum("reassoc", "reassoc", "")),
            "proved");
  EXPECT_EQ(verdictOf(sum("reassoc", "reassoc", ""), sum("reassoc", "reassoc", "reassoc")),
            "wrong-code");
}

TEST_F(Refinement, AFastReductionMayBecomeATreeOfFastSteps) {
  StringRef source = "define float @f(<8 x float> %v) { %r = call fast float "
                     "@llvm.vector.reduce.fadd(float 0.0, <8 x float> %v) ret float %r }";
  write("sum.ll", source);
  EXPECT_EQ(verdictOf(source, run("opt -S -passes=expand-reductions sum.ll").output), "proved");
}

TEST_F(Refinement, AlgebraThatIsNotModelledStopsTheProof) {
  auto scaled = [](const std::string &flag) {
    return "define float @f(float %a, float %b) { %s = fadd " + flag + " float %a, 1.0 %r = fmul " +
           flag + " float %s, %b ret float %r }";
  };
  EXPECT_EQ(verdictOf(scaled(""), scaled("reassoc")), "tested");
}

TEST_F(Refinement, AConstantTableIsPartOfTheLowering) {
  auto table = [](const std::string &value) {
    return "@t = internal addrspace(1) constant i32 " + value +
           "\ndefine i32 @f() { %r = load i32, ptr addrspace(1) @t ret i32 %r }";
  };
  EXPECT_EQ(verdictOf(table("1"), table("1")), "proved");
  EXPECT_EQ(verdictOf(table("1"), table("2")), "wrong-code");
}

TEST_F(Refinement, ReadsOfConstantMemoryBreakNoPromise) {
  auto load = [](const std::string &attribute) {
    return "define i32 @f(ptr addrspace(4) " + attribute +
           " %p) { %r = load i32, ptr addrspace(4) %p ret i32 %r }";
  };
  EXPECT_EQ(verdictOf(load(""), load("readnone")), "proved");
}

TEST_F(Refinement, APassMayRelyOnADenormalModeThatTheTargetLacks) {
  std::string head = R"(define i1 @f(bfloat %a, bfloat %b) "denormal-fp-math"="preserve-sign" {)";
  EXPECT_THAT(verdictOf(head + "%x = fpext bfloat %a to float %y = fpext bfloat %b to float "
                               "%r = fcmp olt float %x, %y ret i1 %r }",
                        head + "%r = fcmp olt bfloat %a, %b ret i1 %r }"),
              AnyOf("proved", "tested"));
}

TEST_F(Refinement, MlirIsHeldAgainstMlir) {
  auto sum = [](const std::string &flag) {
    return "func.func @f(%a: i32, %b: i32) -> i32 { %r = arith.addi %a, %b " + flag +
           " : i32 return %r : i32 }";
  };
  EXPECT_EQ(verdictOf(sum("overflow<nsw>"), sum(""), "mlir"), "proved");
  EXPECT_EQ(verdictOf(sum(""), sum("overflow<nsw>"), "mlir"), "wrong-code");
}

TEST_F(Refinement, ParametersOfAnotherTypeAreNotPaired) {
  EXPECT_EQ(verdictOf("define void @f(i32 %a) { ret void }", "define void @f(i64 %a) { ret void }"),
            "undecided");
}

} // namespace
} // namespace lanecheck
