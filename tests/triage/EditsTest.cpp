#include "harness/triage/reduce/Edits.h"

#include "llvm/ADT/Sequence.h"

#include <gmock/gmock.h>

namespace lanecheck {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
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

TEST(Edits, KeepTritonsSyntaxAndLayouts) {
  constexpr llvm::StringLiteral kernel = R"(
#l = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
module {
  tt.func public @f(%out: !tt.ptr<i32>, %x: i32) {
    %unused = tt.make_range {end = 8 : i32, start = 0 : i32} : tensor<8xi32, #l>
    %each = tt.splat %x : i32 -> tensor<8xi32, #l>
    %to = tt.splat %out : !tt.ptr<i32> -> tensor<8x!tt.ptr<i32>, #l>
    tt.store %to, %each : tensor<8x!tt.ptr<i32>, #l>
    tt.return
  }
}
)";
  EXPECT_THAT(makeMlirEditor("f")->apply(kernel, Edit::Isolate, 0, 0),
              Optional(AllOf(HasSubstr("#l = #ttg.blocked<"), HasSubstr("tt.func "),
                             HasSubstr("tt.splat %arg1 : i32 -> tensor<8xi32, #l>"),
                             HasSubstr("tt.return"), Not(HasSubstr("func.")))));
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

TEST(Edits, ShorterVectorsGetTheirOwnIntrinsicsAndStayPowersOfTwo) {
  EXPECT_THAT(
      makeLlvmEditor("f")->withShorterVectors(R"(define i8 @f(<4 x i8> %v4) {
                %r = call i8 @llvm.vector.reduce.add(<4 x i8> %v4)
                ret i8 %r })"),
      ElementsAre(HasSubstr("add.v1i8(<1 x i8> %v4)"), HasSubstr("add.v2i8(<2 x i8> %v4)")));
}

TEST(Edits, ShorterVectorsKeepEitherEndOfAConstant) {
  EXPECT_THAT(makeLlvmEditor("f")->withShorterVectors(R"(define <2 x i8> @f(<2 x i8> %v) {
                %r = mul <2 x i8> %v, <i8 3, i8 5>
                ret <2 x i8> %r })"),
              ElementsAre(HasSubstr("i8 3"), HasSubstr("i8 5")));
}

TEST(Edits, AShorterShuffleStillReadsBothOperands) {
  EXPECT_THAT(
      makeLlvmEditor("f")->withShorterVectors(R"(define <4 x i8> @f(<4 x i8> %a, <4 x i8> %b) {
                %r = shufflevector <4 x i8> %a, <4 x i8> %b, <4 x i32> <i32 7, i32 2, i32 0, i32 0>
                ret <4 x i8> %r })"),
      Contains(HasSubstr("<2 x i32> <i32 3, i32 0>")));
}

TEST(Edits, ShorterVectorsOfMlirCutTheirConstantsToo) {
  EXPECT_THAT(
      makeMlirEditor("f")->withShorterVectors(R"(func.func @f(%v: vector<3xi8>) -> vector<3xi8> {
                %k = arith.constant dense<[3, 5, 7]> : vector<3xi8>
                %r = arith.muli %v, %k : vector<3xi8>
                return %r : vector<3xi8> })"),
      Contains(AllOf(HasSubstr("dense<[3, 5]> : vector<2xi8>"), Not(HasSubstr("3xi8")))));
}

TEST(Edits, APlainerTypeKeepsTheValuesOfConstantsAndLeavesNamesAlone) {
  EXPECT_THAT(makeLlvmEditor("f")->withPlainerTypes(R"(define float @f(half %half) {
                %least = call half @llvm.minnum(half %half, half 0xH8000)
                %r = fpext half %least to float
                ret float %r })"),
              ElementsAre(AllOf(HasSubstr("@llvm.minnum.f32(float %half, float -0.0"),
                                Not(HasSubstr("fpext")))));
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

TEST(Edits, AThreadIdGoesOnlyByItsOwnEdit) {
  constexpr llvm::StringLiteral source =
      "define i32 @f() { %x = call i32 @llvm.amdgcn.workitem.id.x() ret i32 %x }";
  EXPECT_FALSE(makeLlvmEditor("f")->apply(source, Edit::MakeZero, 0, 2));
  EXPECT_THAT(makeLlvmEditor("f")->apply(source, Edit::DropId, 0, 2),
              Optional(HasSubstr("ret i32 0")));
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
