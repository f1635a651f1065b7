// What the denormal modes of LLVM IR ask and allow.
#include "tests/reference/Interpreted.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;
using testing::ElementsAre;
using testing::HasSubstr;

namespace lanecheck::test {
namespace {

constexpr uint64_t denormal = 3, smallestNormal = 1 << 23, minus = 1U << 31;
constexpr const char *both = "preserve-sign,preserve-sign", *inputs = "ieee,preserve-sign",
                     *outputs = "preserve-sign,ieee";

std::string function(const char *mode, const std::string &op, const char *type = "float") {
  return formatv(R"(define {2} @f({2} %a, {2} %b, {2} %c) "denormal-fp-math"="{0}" {{
    %r = {1}
    ret {2} %r
  })",
                 mode, op, type);
}

/// Those of the `results` that the function may return.
Numbers allowed(const std::string &text, Numbers operands, Numbers results,
                llvm::StringRef target = "sm_90") {
  operands.resize(3);
  Setup setup = given(operands);
  setup.target = target;
  Interpreted run(text, setup);
  std::erase_if(results, [&](uint64_t bits) { return !Interpreted::allows(run.returned(), bits); });
  return results;
}

TEST(Denormals, AnOperandMustBeFlushedInAFlushingInputModeAndOnlyThere) {
  for (const char *op : {"fadd float %a, %b", "fadd reassoc float %a, %b",
                         "call float @llvm.fma.f32(float %a, float 1.0, float %b)"}) {
    auto sumIn = [&](const char *mode) {
      return allowed(function(mode, op), {denormal, smallestNormal + 8},
                     {smallestNormal + 8, smallestNormal + 11});
    };
    EXPECT_THAT(sumIn(both), ElementsAre(smallestNormal + 8)) << op;
    EXPECT_THAT(sumIn(inputs), ElementsAre(smallestNormal + 8)) << op;
    EXPECT_THAT(sumIn(outputs), ElementsAre(smallestNormal + 11)) << op;
    EXPECT_EQ(sumIn("dynamic").size(), 2U) << op;
  }
}

TEST(Denormals, AResultMayBeFlushedInAFlushingOutputModeAndOnlyThere) {
  auto differenceIn = [](const char *mode) {
    return allowed(function(mode, "fsub float %a, %b"), {smallestNormal + denormal, smallestNormal},
                   {minus, 0, denormal});
  };
  EXPECT_THAT(differenceIn(both), ElementsAre(0, denormal));
  EXPECT_THAT(differenceIn(outputs), ElementsAre(0, denormal));
  EXPECT_THAT(differenceIn(inputs), ElementsAre(denormal));
}

TEST(Denormals, CanonicalizeAndMaximaMustFlush) {
  EXPECT_THAT(allowed(function(both, "call float @llvm.canonicalize.f32(float %a)"), {denormal},
                      {0, denormal}),
              ElementsAre(0));
  for (const char *maximum : {"maxnum", "maximum", "maximumnum"}) {
    std::string op = formatv("call float @llvm.{0}.f32(float %a, float %b)", maximum);
    EXPECT_THAT(allowed(function(both, op), {denormal, 0}, {0, denormal}), ElementsAre(0)) << op;
  }
}

TEST(Denormals, TheModeDoesNotChangeWhatAMinimumMakesOfANaN) {
  Numbers values = {f32(1), static_cast<uint64_t>(quietNaNBits(Format::F32))};
  EXPECT_THAT(
      allowed(function(both, "call float @llvm.minimum.f32(float %a, float %b)"), values, values),
      ElementsAre(values[1]));
  EXPECT_THAT(allowed(function(both, "call float @llvm.minimumnum.f32(float %a, float %b)"), values,
                      values),
              ElementsAre(values[0]));
}

TEST(Denormals, TheFactorsOfAMultiplyAddAreFlushedButItsProductNeedNotBe) {
  std::string text = function(both, "call float @llvm.fmuladd.f32(float %a, float %b, float %c)");
  EXPECT_THAT(allowed(text, {f32(0x1p-127), f32(0x1p127), f32(1)}, {f32(1), f32(2)}),
              ElementsAre(f32(1)));
  EXPECT_EQ(
      allowed(text, {f32(0x1p-100), f32(0x1p-27), f32(0x1p-126)}, {f32(0x1p-126), f32(0x1.8p-126)})
          .size(),
      2U);
}

TEST(Denormals, AStepThatGivesItsOperandBackMayBeDropped) {
  for (const char *op : {"fmul float %a, 1.0", "fadd float %a, -0.0", "fdiv float %a, 1.0",
                         "call float @llvm.minnum.f32(float %a, float %a)"}) {
    EXPECT_THAT(allowed(function(both, op), {denormal}, {0, denormal}), ElementsAre(0, denormal));
    EXPECT_THAT(Interpreted(function(both, op)).run->notes, ElementsAre(HasSubstr("dropped")));
  }
  std::string twice = function(both, "call float @llvm.minimum.f32(float %a, float %same)");
  twice.insert(twice.find("%r ="), "%same = fmul float %a, 1.0\n");
  EXPECT_THAT(allowed(twice, {denormal}, {0, denormal}), ElementsAre(0, denormal));
  EXPECT_THAT(allowed(function(both, "fadd float %a, 0.0"), {denormal}, {0, denormal}),
              ElementsAre(0));
}

TEST(Denormals, AModeBindsOnlyWhereTheTargetHasIt) {
  std::string text = function(both, "fadd double %a, %b", "double");
  EXPECT_THAT(allowed(text, {1, 2}, {0, 3}, "gfx942"), ElementsAre(0));
  EXPECT_THAT(allowed(text, {1, 2}, {0, 3}, "sm_90"), ElementsAre(0, 3));
}

TEST(Denormals, EachFunctionHasItsOwnMode) {
  std::string text = function("ieee", "call float @g(float %a, float %b)") + R"(
    define internal float @g(float %a, float %b) "denormal-fp-math"="ieee" {
      %c = call float @flushing(float %b)
      %r = fadd float %a, %c
      ret float %r
    }
    define internal float @flushing(float %a) "denormal-fp-math-f32"="preserve-sign" {
      %r = call float @llvm.canonicalize.f32(float %a)
      ret float %r
    })";
  EXPECT_THAT(allowed(text, {1, 2}, {0, 1, 2, 3}), ElementsAre(1));
  EXPECT_THAT(stopOf(text, {.target = "gfx942"}), HasSubstr("another denormal mode"));
}

TEST(Denormals, ADynamicModeStopsAProofOfAPlainAmdFunction) {
  EXPECT_THAT(stopOf(function("dynamic", "fadd float %a, %b"), {.target = "gfx942"}),
              HasSubstr("concrete: "));
}

TEST(Denormals, AnAtomicMayFlushOnlyWithLeave) {
  auto mayFlush = [](const char *op, llvm::StringRef target, const char *metadata = "") {
    std::string text = formatv(R"(define float @f(ptr %p, float %a) {{
      %old = atomicrmw {0} ptr %p, float %a monotonic{1}
      %r = load float, ptr %p
      ret float %r
    })",
                               op, metadata);
    return !allowed(text, {1, 2}, {0}, target).empty();
  };
  EXPECT_FALSE(mayFlush("fadd", "gfx90a"));
  EXPECT_TRUE(mayFlush("fadd", "gfx90a", ", !amdgpu.ignore.denormal.mode !{}"));
  EXPECT_TRUE(mayFlush("fadd", "sm_90"));
  EXPECT_FALSE(mayFlush("fmax", "sm_90"));
}

} // namespace
} // namespace lanecheck::test
