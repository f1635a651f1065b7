// Faults that keep the emitted code from running to its end, or that few inputs show.
#include "harness/check/Checker.h"
#include "harness/triage/blame/Blame.h"

#include "llvm/Support/Regex.h"

#include <gmock/gmock.h>

using namespace llvm;
using testing::Contains;
using testing::HasSubstr;

namespace lanecheck {
namespace {

/// Lowers `@f`, replaces the first match of the pattern in its assembly, and judges that.
Result judgeEdited(StringRef ir, StringRef targetName, StringRef pattern, StringRef replacement) {
  Checker checker({.toolchain = {.ptxas = ToolchainOptions::Ptxas::Nothing}});
  SourceModule module = cantFail(checker.read({ir, "f.ll"}, Language::LlvmIr));
  Target target = cantFail(Target::parse(targetName));
  Case subject{"f", {target}, {target.waveSize}};
  std::vector<Lowering> lowerings = cantFail(checker.lower(module, subject));
  std::shared_ptr<const std::string> &assembly = lowerings[0].assembly;
  std::string edited = Regex(pattern, Regex::Newline).sub(replacement, *assembly);
  EXPECT_NE(edited, *assembly);
  assembly = std::make_shared<std::string>(edited);
  return checker.judge(module, subject, lowerings).at(0);
}

constexpr StringLiteral identity = "define i32 @f(i32 %x) {\n ret i32 %x\n}";
constexpr StringLiteral copy = R"(
define amdgpu_kernel void @f(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %x
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %x
  %v = load i32, ptr addrspace(1) %from
  store i32 %v, ptr addrspace(1) %to
  ret void
})";

TEST(FaultyCode, AnAddressFromAnUnwrittenRegisterIsWrongCode) {
  Result result =
      judgeEdited(copy, "gfx1100", "(v_lshlrev_b32_e32 v[0-9]+, 2), v[0-9]+", "\\1, s9");
  EXPECT_EQ(result.verdict, Verdict::WrongCode) << result.reason;
  EXPECT_THAT(result.details, Contains("undefined: s9 before its first write"));
}

TEST(FaultyCode, AnAddressThatIsNotWaitedForIsARace) {
  Result result = judgeEdited(copy, "gfx942", "s_waitcnt lgkmcnt.0.", "");
  EXPECT_EQ(result.verdict, Verdict::Race) << result.reason;
  EXPECT_THAT(result.details, Contains(HasSubstr("is not waited for")));
}

TEST(FaultyCode, ThePaddingOfALoadedVectorIsNoInputButItsLastElementIs) {
  constexpr StringLiteral last = R"(
define amdgpu_kernel void @f(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %v = load <5 x i2>, ptr addrspace(1) %in
  %e = extractelement <5 x i2> %v, i32 4
  %wide = zext i2 %e to i32
  store i32 %wide, ptr addrspace(1) %out
  ret void
})";
  auto verdictWithMask = [&](const std::string &mask) {
    return judgeEdited(last, "gfx1030", "global_store_dword v[0-9]+, (v[0-9]+)",
                       "v_and_b32 \\1, " + mask + ", \\1\n\\0")
        .verdict;
  };
  EXPECT_EQ(verdictWithMask("0xff"), Verdict::Proved);
  EXPECT_EQ(verdictWithMask("1"), Verdict::WrongCode);
}

TEST(FaultyCode, AnUndefinedLaneNumberThatDoesNoHarmIsNoFinding) {
  Result result = judgeEdited(identity, "gfx942", "s_setpc", "v_readlane_b32 s4, v0, s20\n\\0");
  EXPECT_EQ(result.verdict, Verdict::Tested) << result.reason;
}

/// Before the return: a loop that sums `x`, and counts to 3000 by `step`.
Result judgeWithLoop(StringRef target, const std::string &step) {
  if (target.starts_with("gfx"))
    return judgeEdited(identity, target, "s_setpc",
                       "s_mov_b32 s4, 0\n.Lagain:\nv_add_u32 v1, v1, v0\ns_add_u32 s4, s4, " +
                           step + "\ns_cmp_lt_u32 s4, 3000\ns_cbranch_scc1 .Lagain\n\\0");
  return judgeEdited(identity, target, "ret;",
                     ".reg .b32 %i, %sum; .reg .pred %more; mov.b32 %i, 0; mov.b32 %sum, 0;"
                     "again: add.s32 %sum, %sum, 3; add.s32 %i, %i, " +
                         step + "; setp.lt.u32 %more, %i, 3000; @%more bra again; ret;");
}

TEST(FaultyCode, ALoopThatNeverEndsIsWrongCodeAndALongOneIsNot) {
  for (StringRef target : {"gfx942", "sm_90"}) {
    Result endless = judgeWithLoop(target, "0");
    EXPECT_EQ(endless.verdict, Verdict::WrongCode);
    EXPECT_THAT(endless.reason, HasSubstr("never leaves the loop"));
    EXPECT_EQ(judgeWithLoop(target, "1").verdict, Verdict::Proved);
  }
}

/// The reason and the blamed pass for a minimum over four trips, in which `element` defines `%v`.
/// LLVM 22 rounds the trips down to none of eight elements, a count that the loop never meets.
std::pair<std::string, std::string> blameFourTrips(const std::string &element) {
  std::string loop = R"(define amdgpu_kernel void @f(ptr %in, ptr %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %least = phi float [ 9.0, %0 ], [ %r, %loop ]
  )" + element + R"(
  %r = call float @llvm.minnum.f32(float %least, float %v)
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 4
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  %to = getelementptr float, ptr %out, i32 %x
  store float %r, ptr %to
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.vectorize.width", i32 4},
                !{!"llvm.loop.interleave.count", i32 2}})";
  Checker checker({.toolchain = {.ptxas = ToolchainOptions::Ptxas::Nothing}});
  SourceModule module = cantFail(checker.read({loop, "f.ll"}, Language::LlvmIr));
  Case subject{"f", {cantFail(Target::parse("gfx90a"))}, {2}};
  Result result = checker.judge(module, subject, cantFail(checker.lower(module, subject))).at(0);
  return {result.reason, cantFail(findBlame(checker, loop, Language::LlvmIr, result)).pass};
}

TEST(FaultyCode, ALoopThatNeverEndsIsBlamedOnThePassThatMadeItSo) {
  EXPECT_THAT(blameFourTrips("%v = uitofp i32 %i to float"),
              testing::Pair(HasSubstr("never leaves the loop"), "loop-vectorize"));
}

TEST(FaultyCode, ALoopThatOnlyFrozenPoisonEndsIsBlamedLikewise) {
  EXPECT_THAT(blameFourTrips("%index = add i32 %x, %i\n"
                             "%at = getelementptr float, ptr %in, i32 %index\n"
                             "%v = load float, ptr %at"),
              testing::Pair(HasSubstr("out of bounds"), "loop-vectorize"));
}

TEST(FaultyCode, ALongLoopThatCountsInPrivateMemoryEnds) {
  Result result =
      judgeEdited(identity, "sm_90", "ret;",
                  ".local .b32 count; .reg .b32 %i; .reg .pred %more; st.local.b32 [count], 0;"
                  "again: ld.local.b32 %i, [count]; add.s32 %i, %i, 1; st.local.b32 [count], %i;"
                  "setp.lt.u32 %more, %i, 1200; mov.b32 %i, 0; @%more bra again; ret;");
  EXPECT_EQ(result.verdict, Verdict::Proved) << result.reason;
}

TEST(FaultyCode, APlainLoadRacesWithAtomicsOnceTheBarrierIsGone) {
  constexpr StringLiteral count = R"(
define ptx_kernel void @f(ptr addrspace(1) %cell, ptr addrspace(1) %out) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %old = atomicrmw add ptr addrspace(1) %cell, i32 1 monotonic
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %v = load i32, ptr addrspace(1) %cell
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %v, ptr addrspace(1) %to
  ret void
})";
  EXPECT_EQ(judgeEdited(count, "sm_90", "bar.sync.*", "").verdict, Verdict::Race);
}

TEST(FaultyCode, AFlatLoadOfBothMemoriesNeedsBothWaits) {
  constexpr StringLiteral mixed = R"(
@shared = internal addrspace(3) global [64 x i32] poison
define amdgpu_kernel void @f(ptr %in, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %x
  %w = mul i32 %x, 77
  store i32 %w, ptr addrspace(3) %own
  %generic = addrspacecast ptr addrspace(3) %own to ptr
  %odd = trunc i32 %x to i1
  %from = select i1 %odd, ptr %in, ptr %generic
  %v = load i32, ptr %from
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %v, ptr addrspace(1) %to
  ret void
})";
  StringRef bothWaits = "s_waitcnt vmcnt.0. lgkmcnt.0.";
  EXPECT_EQ(judgeEdited(mixed, "gfx1100", bothWaits, "s_waitcnt 0").verdict, Verdict::Proved);
  EXPECT_EQ(judgeEdited(mixed, "gfx1100", bothWaits, "s_waitcnt lgkmcnt(0)").verdict,
            Verdict::Race);
  EXPECT_EQ(judgeEdited(mixed, "gfx1100", bothWaits, "s_waitcnt vmcnt(0)").verdict, Verdict::Race);
}

TEST(FaultyCode, AComparisonThatIsOffByOneIsCaughtAtItsBoundary) {
  constexpr StringLiteral above = R"(
define float @f(<8 x float> %v) {
  %p = fcmp ogt <8 x float> %v, splat (float -6.5)
  %t = uitofp <8 x i1> %p to <8 x float>
  %r = call float @llvm.vector.reduce.fadd(float -0.0, <8 x float> %t)
  ret float %r
})";
  Result result = judgeEdited(above, "sm_90", "setp.gt", "setp.ge");
  EXPECT_EQ(result.verdict, Verdict::WrongCode);
  EXPECT_THAT(result.input, HasSubstr("-6.5"));
}

} // namespace
} // namespace lanecheck
