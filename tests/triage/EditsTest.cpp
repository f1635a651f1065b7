#include "harness/triage/reduce/Edits.h"

#include "llvm/ADT/Sequence.h"

#include <gmock/gmock.h>

#include <set>

namespace lanecheck {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::Optional;

constexpr llvm::StringLiteral llvmSource = R"(
@unused = global i32 0
define i32 @other() {
  ret i32 1
}
define i32 @f(i32 %a, i32 %b, i1 %p) {
entry:
  %product = mul i32 %a, %b
  br i1 %p, label %then, label %join
then:
  %sum = add i32 %product, 7
  br label %join
join:
  %r = phi i32 [ %sum, %then ], [ 0, %entry ]
  ret i32 %r
}
)";

constexpr llvm::StringLiteral mlirSource = R"(
func.func @other() { return }
func.func @f(%a: i32, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a) -> (i32) {
    %square = arith.muli %x, %x : i32
    scf.yield %square : i32
  }
  return %r : i32
}
)";

TEST(Edits, IsolatingDropsWhatTheFunctionDoesNotUse) {
  auto onlyF = AllOf(HasSubstr("@f"), Not(HasSubstr("@other")), Not(HasSubstr("@unused")));
  EXPECT_THAT(makeLlvmEditor("f")->apply(llvmSource, Edit::Isolate, 0, 0), Optional(onlyF));
  EXPECT_THAT(makeMlirEditor("f")->apply(mlirSource, Edit::Isolate, 0, 0), Optional(onlyF));
}

TEST(Edits, ABranchGivesWayToOneSideAndItsConditionGoes) {
  EXPECT_EQ(makeLlvmEditor("f")->apply(llvmSource, Edit::KeepFirst, 1, 1),
            "define i32 @f(i32 %a, i32 %b) {\nentry:\n  %product = mul i32 %a, %b\n"
            "  %sum = add i32 %product, 7\n  ret i32 %sum\n}\n");
}

TEST(Edits, ABranchCanBecomeASelect) {
  EXPECT_THAT(makeLlvmEditor("f")->apply(llvmSource, Edit::Flatten, 1, 1),
              Optional(AllOf(HasSubstr("select i1 %p, i32 %sum, i32 0"), Not(HasSubstr("br ")))));
}

TEST(Edits, OneSideOfABranchCanEndTheFunction) {
  EXPECT_THAT(makeLlvmEditor("f")->apply(llvmSource, Edit::EndEarly, 3, 1),
              Optional(AllOf(HasSubstr("ret i32 %sum"), HasSubstr("ret i32 0"))));
}

TEST(Edits, ALoopOfTwoTripsNeedsNoCounterAndItsHintsTakeOneLine) {
  constexpr llvm::StringLiteral loop = R"(define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %ends = icmp eq i32 %next, 9
  br i1 %ends, label %done, label %loop, !llvm.loop !0
done:
  ret void
}
!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = !{!"llvm.loop.vectorize.width", i32 2})";
  EXPECT_THAT(
      makeLlvmEditor("f")->apply(loop, Edit::TwoTrips, 4, 1),
      Optional(AllOf(HasSubstr("br i1 %isFirst, label %loop, label %done"),
                     HasSubstr("[ true, %entry ]"), Not(HasSubstr("add")),
                     testing::EndsWith(R"(!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, )"
                                       R"(!{!"llvm.loop.vectorize.width", i32 2}})"
                                       "\n"))));
}

TEST(Edits, AHintThatRefersToAnotherStillParses) {
  constexpr llvm::StringLiteral loop = R"(define void @f(i1 %more) {
  br label %loop
loop:
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.followup_all", !2}
!2 = !{!"llvm.loop.unroll.disable"})";
  std::unique_ptr<Editor> editor = makeLlvmEditor("f");
  EXPECT_EQ(editor->opCount(editor->apply(loop, Edit::Isolate, 0, 0).value_or("")), 3U);
}

TEST(Edits, ADenormalModeCanOutlastTheOtherAttributes) {
  constexpr llvm::StringLiteral flushing =
      R"(define void @f() "target-cpu"="sm_90" "denormal-fp-math"="preserve-sign" { ret void })";
  EXPECT_THAT(makeLlvmEditor("f")->apply(flushing, Edit::DropOtherAttributes, 0, 0),
              Optional(AllOf(HasSubstr("preserve-sign"), Not(HasSubstr("sm_90")))));
}

TEST(Edits, AResultCanBecomeAnArgument) {
  EXPECT_THAT(makeLlvmEditor("f")->apply(llvmSource, Edit::MakeArgument, 0, 1),
              Optional(AllOf(HasSubstr("@f(i1 %p, i32 %product)"), Not(HasSubstr("mul")))));
}

TEST(Edits, ALoopGivesWayToOneTrip) {
  EXPECT_EQ(makeMlirEditor("f")->apply(mlirSource, Edit::KeepFirst, 4, 1),
            "func.func @f(%arg0: i32) -> i32 {\n  %0 = arith.muli %arg0, %arg0 : i32\n"
            "  return %0 : i32\n}\n");
}

TEST(Edits, NoneBringsInAnUndefinedValue) {
  for (auto [language, source] :
       {std::pair<Language, llvm::StringRef>(Language::LlvmIr, llvmSource),
        {Language::Mlir, mlirSource}}) {
    std::unique_ptr<Editor> editor = makeEditor(language, "f");
    unsigned count = editor->opCount(source), applied = 0;
    for (Edit edit : llvm::enum_seq_inclusive(Edit::Isolate, Edit::Store,
                                              llvm::force_iteration_on_noniterable_enum))
      for (unsigned first = 0; first < count; ++first)
        for (unsigned length : {1U, count})
          if (std::optional<std::string> text = editor->apply(source, edit, first, length)) {
            EXPECT_THAT(*text, Not(testing::ContainsRegex("undef|poison")));
            ++applied;
          }
    EXPECT_GT(applied, count);
  }
}

TEST(Edits, RandomOnesStayValidAndBringInNoUndefinedValue) {
  constexpr llvm::StringLiteral withFixedOperands = R"(
define i32 @f(ptr %p, <2 x i32> %at, i32 %key) {
  %field = getelementptr {i32, i64}, ptr %p, i32 %key, i32 1
  %both = getelementptr i32, ptr %field, <2 x i32> %at
  %first = extractelement <2 x ptr> %both, i32 0
  %pair = cmpxchg ptr %first, i32 0, i32 %key monotonic monotonic
  %old = extractvalue {i32, i1} %pair, 0
  %size = call i32 @llvm.abs(i32 %old, i1 false)
  switch i32 %size, label %other [i32 1, label %one]
one:
  ret i32 %key
other:
  ret i32 %size
})";
  gen::Random random(1, 0);
  for (auto [language, source] :
       {std::pair<Language, llvm::StringRef>(Language::LlvmIr, llvmSource),
        {Language::LlvmIr, withFixedOperands},
        {Language::Mlir, mlirSource}}) {
    std::unique_ptr<Editor> editor = makeEditor(language, "f");
    std::set<std::string> seen;
    for (unsigned draw = 0; draw < 500; ++draw)
      if (std::optional<std::string> text = editor->mutate(source, random)) {
        EXPECT_THAT(*text, Not(testing::ContainsRegex("undef|poison")));
        EXPECT_GT(editor->opCount(*text), 0U) << *text;
        seen.insert(*text);
      }
    EXPECT_GT(seen.size(), 8U);
  }
}

TEST(Edits, ARandomOneEndsWhereThereIsNothingToChange) {
  gen::Random random(1, 0);
  constexpr llvm::StringLiteral empty = "define void @f() {\n  ret void\n}\n";
  EXPECT_THAT(makeLlvmEditor("f")->mutate(empty, random), Optional(empty.str()));
}

TEST(Edits, ShorterVectorsRenameTheirIntrinsicsAndStayPowersOfTwo) {
  EXPECT_THAT(withShorterVectors("@r.v4i8(<4 x i8> %v4, i8 4)", Language::LlvmIr),
              testing::ElementsAre("@r.v1i8(<1 x i8> %v4, i8 4)", "@r.v2i8(<2 x i8> %v4, i8 4)"));
}

TEST(Edits, ShorterVectorsKeepEitherEndOfAConstant) {
  EXPECT_THAT(withShorterVectors("<2 x i8> <i8 1, i8 2>", Language::LlvmIr),
              testing::ElementsAre("<1 x i8> <i8 1>", "<1 x i8> <i8 2>"));
}

TEST(Edits, APlainerTypeKeepsTheValuesOfConstantsAndLeavesNamesAlone) {
  EXPECT_THAT(
      withPlainerTypes("call half @llvm.minnum.f16(half %half, half 0xH8000)"),
      testing::ElementsAre("call float @llvm.minnum(float %half, float 0x8000000000000000)"));
}

TEST(Edits, ABfloatDoesNotBecomeAHalfUnderADenormalMode) {
  std::string function = "define void @f(bfloat %a) ";
  auto hasHalf = testing::Contains(HasSubstr("half"));
  EXPECT_THAT(withPlainerTypes(function + "{ ret void }"), hasHalf);
  EXPECT_THAT(withPlainerTypes(function + R"("denormal-fp-math-f32"="preserve-sign" { ret void })"),
              Not(hasHalf));
}

TEST(Edits, AKernelBecomesAFunctionFromItsLoadsToOneValue) {
  constexpr llvm::StringLiteral kernel = R"(define ptx_kernel void @f(ptr %in, ptr %out) {
  %v = load i8, ptr %in
  %wide = sext i8 %v to i32
  %sum = add i32 %wide, 1
  store i32 %sum, ptr %out
  ret void
})";
  EXPECT_EQ(makeLlvmEditor("f")->apply(kernel, Edit::Return, 1, 1),
            "define i32 @f(i8 %v) {\n  %wide = sext i8 %v to i32\n  ret i32 %wide\n}\n");
}

TEST(Edits, AReplacedCallGoesThoughItHasAnEffect) {
  constexpr llvm::StringLiteral shuffle = R"(define i32 @f(i32 %v) {
  %other = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %v, i32 1, i32 31)
  ret i32 %other
})";
  for (Edit edit : {Edit::MakeArgument, Edit::MakeZero})
    EXPECT_THAT(makeLlvmEditor("f")->apply(shuffle, edit, 0, 1), Optional(Not(HasSubstr("shfl"))));
}

TEST(Edits, AnAddressLosesItsCasts) {
  constexpr llvm::StringLiteral kernel = R"(define ptx_kernel void @f(ptr %flat, i32 %i) {
  %out = addrspacecast ptr %flat to ptr addrspace(1)
  %wide = zext i32 %i to i64
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %wide
  store i32 1, ptr addrspace(1) %at
  ret void
})";
  EXPECT_THAT(makeLlvmEditor("f")->apply(kernel, Edit::MakeArgument, 0, 1),
              Optional(HasSubstr("@f(i32 %i, ptr addrspace(1) %out)")));
  EXPECT_THAT(makeLlvmEditor("f")->apply(kernel, Edit::Fold, 1, 1),
              Optional(AllOf(HasSubstr("%out, i32 %i"), Not(HasSubstr("zext")))));
}

TEST(Edits, AThreadIdGoesOnlyByItsOwnEdits) {
  constexpr llvm::StringLiteral source =
      "define i32 @f() { %x = call i32 @llvm.amdgcn.workitem.id.x() ret i32 %x }";
  EXPECT_FALSE(makeLlvmEditor("f")->apply(source, Edit::MakeZero, 0, 2));
  EXPECT_THAT(makeLlvmEditor("f")->apply(source, Edit::DropId, 0, 2),
              Optional(HasSubstr("ret i32 0")));
  EXPECT_THAT(makeLlvmEditor("f")->apply(source, Edit::PassId, 0, 2),
              Optional(HasSubstr("@f(i32 %id)")));
}

TEST(Edits, AnyIntegerOperationButASumBecomesAMinimum) {
  EXPECT_THAT(
      makeLlvmEditor("f")->apply(llvmSource, Edit::MakeMinimum, 0, 6),
      Optional(AllOf(HasSubstr("%product = call i32 @llvm.smin"), HasSubstr("%sum = add"))));
}

TEST(Edits, AConstantOperandCanBecomeAnArgumentButADivisorCannot) {
  EXPECT_THAT(makeLlvmEditor("f")->apply(llvmSource, Edit::DropConstants, 0, 6),
              Optional(HasSubstr("add i32 %product, %k")));
  EXPECT_FALSE(makeLlvmEditor("f")->apply(
      "define i32 @f(i32 %a) { %r = udiv i32 %a, 3 ret i32 %r }", Edit::DropConstants, 0, 2));
}

constexpr llvm::StringLiteral oddSum = R"(define i24 @f(<3 x i24> %v) {
  %r = call i24 @llvm.vector.reduce.add(<3 x i24> %v)
  ret i24 %r
})";

TEST(Edits, AShortReductionUnrollsIntoItsSteps) {
  std::string text = makeLlvmEditor("f")->apply(oddSum, Edit::Unroll, 0, 1).value_or("");
  EXPECT_EQ(llvm::StringRef(text).count("= add i24"), 2U);
  EXPECT_THAT(text, Not(HasSubstr("reduce")));
}

TEST(Edits, AnOpaqueVectorOfAnOddWidthIsCutFromAWiderArgument) {
  EXPECT_THAT(makeLlvmEditor("f")->apply(oddSum, Edit::MakeOpaque, 0, 1),
              Optional(AllOf(HasSubstr("trunc <3 x i32>"), HasSubstr("freeze <3 x i24>"))));
}

TEST(Edits, ALoneCallKeepsOnlyItsIntrinsic) {
  EXPECT_THAT(makeLlvmEditor("f")->apply(oddSum, Edit::PlainCall, 0, 1),
              Optional(HasSubstr("call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %0)")));
}

TEST(Edits, TheTripleGoesApartFromTheHintsOfALoop) {
  constexpr llvm::StringLiteral loop = R"(target triple = "nvptx64-nvidia-cuda"
define void @f(i1 %more) {
  br label %loop
loop:
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.vectorize.width", i32 4}})";
  EXPECT_THAT(makeLlvmEditor("f")->apply(loop, Edit::DropAnnotations, 0, 0),
              Optional(AllOf(HasSubstr("vectorize"), Not(HasSubstr("triple")))));
  EXPECT_THAT(makeLlvmEditor("f")->apply(loop, Edit::DropFlags, 0, 3),
              Optional(Not(HasSubstr("vectorize"))));
}

TEST(Edits, NoneMakesALoopEndless) {
  constexpr llvm::StringLiteral loop = R"(define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret void
})";
  EXPECT_FALSE(makeLlvmEditor("f")->apply(loop, Edit::MakeZero, 0, 6));
  EXPECT_FALSE(makeLlvmEditor("f")->apply(loop, Edit::KeepFirst, 0, 6));
  EXPECT_THAT(makeLlvmEditor("f")->apply(loop, Edit::KeepLast, 0, 6),
              Optional(Not(HasSubstr("br "))));
}

} // namespace
} // namespace lanecheck
