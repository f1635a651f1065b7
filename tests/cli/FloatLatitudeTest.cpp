// What one float op is allowed excuses no other. Each case is LLVM's own code, with one edit.
#include "tests/cli/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace testing;

namespace lanecheck {
namespace {

class FloatLatitude : public Cli {
protected:
  static constexpr const char *nvidia = "-mtriple=nvptx64 -mcpu=sm_90",
                              *amd = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx942";

  /// Of a function that makes %r of three floats.
  void writeSource(const std::string &body, const std::string &mode = "ieee") const {
    write("f.ll", R"(define float @f(float %a, float %b, float %c) "denormal-fp-math"=")" + mode +
                      "\" {\n" + body + "\nret float %r\n}\n");
  }

  std::string verdictAfter(const std::string &llc, const std::string &edit) const {
    Invocation check = run("llc " + llc + " f.ll -o - | sed -E '" + edit +
                           "' > f.s && lanecheck check --json f.ll --asm f.s");
    return llvm::join(check.all("verdict"), " ") + check.errors;
  }
};

/// Turns the instruction that quiets `%a` into a move.
constexpr const char *unquietA = R"(s/v_max_f32_e32 (v[0-9]+), v0, v0/v_mov_b32_e32 \1, v0/)";

TEST_F(FloatLatitude, AMinnumNeedNotQuietItsOperands) {
  writeSource(R"(%m = call float @llvm.minnum.f32(float %a, float %b)
                 %p = fcmp olt float %a, %c
                 %r = select i1 %p, float %m, float %c)");
  EXPECT_EQ(verdictAfter(amd, unquietA), "proved");
}

TEST_F(FloatLatitude, AMinimumnumMustQuietWhatItSharesWithAMinnum) {
  writeSource(R"(%m = call float @llvm.minnum.f32(float %a, float %b)
                 %n = call float @llvm.minimumnum.f32(float %a, float %c)
                 %r = call float @llvm.maximumnum.f32(float %m, float %n))");
  EXPECT_EQ(verdictAfter(amd, ""), "proved");
  EXPECT_EQ(verdictAfter(amd, unquietA), "wrong-code");
}

TEST_F(FloatLatitude, AProductWithAWholeNumberMayBeFused) {
  writeSource(R"(%p = fmul contract float %a, 64.0
                 %r = fadd contract float %p, %b)");
  EXPECT_EQ(verdictAfter(nvidia, ""), "proved");
  EXPECT_EQ(verdictAfter(nvidia, "s/0f42800000/0f42000000/"), "wrong-code");
}

TEST_F(FloatLatitude, EachOpMustFlushItsOperands) {
  for (const char *body : {"%r = fadd float %a, %b", "%r = fsub float %a, %b",
                           "%r = fmul float %a, %b", "%r = call float @llvm.canonicalize(float %a)",
                           "%r = call float @llvm.fma(float %a, float %b, float %c)",
                           "%r = call float @llvm.fmuladd(float %a, float %b, float %c)",
                           "%r = call float @llvm.maxnum(float %a, float %b)",
                           "%r = call float @llvm.minimum(float %a, float %b)",
                           "%s = fadd reassoc float %a, %b\n%r = fadd reassoc float %s, %c",
                           "%p = fcmp olt float %a, %b\n%r = uitofp i1 %p to float"}) {
    writeSource(body, "preserve-sign");
    EXPECT_EQ(verdictAfter(nvidia, ""), "proved") << body;
    EXPECT_EQ(verdictAfter(nvidia, "s/[.]ftz//"), "wrong-code") << body;
  }
}

TEST_F(FloatLatitude, AMaskedStepMayBeSkippedButMustFlushWhereItIsTaken) {
  std::string masked = R"(%p = fcmp olt float %c, 1.0
                          %m = select i1 %p, float %b, float 0x7FF0000000000000
                          %r = call float @llvm.minimum(float %a, float %m))";
  writeSource(masked, "preserve-sign");
  EXPECT_EQ(verdictAfter(nvidia, ""), "proved");
  EXPECT_EQ(verdictAfter(nvidia, "/min/s/[.]ftz//"), "wrong-code");
  EXPECT_THAT(run("lanecheck check --json f.ll --target sm_90").all("verdict"),
              ElementsAre(AnyOf("proved", "tested")));
}

TEST_F(FloatLatitude, TheInputModeAndTheOutputModeAreApart) {
  for (const char *mode : {"ieee,preserve-sign", "preserve-sign,ieee"}) {
    writeSource("%s = fadd float %a, %b\n%r = fmul float %s, %c", mode);
    EXPECT_EQ(verdictAfter(amd, ""), "proved") << mode;
    EXPECT_EQ(verdictAfter(nvidia, "s/[.]rn(.ftz)?/.rn.ftz/"), "wrong-code") << mode;
  }
}

} // namespace
} // namespace lanecheck
