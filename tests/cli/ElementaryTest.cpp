// Square roots, divisions and elementary functions on NVIDIA, with no tolerance.
#include "tests/cli/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace testing;

namespace lanecheck {
namespace {

class Elementary : public Cli {
protected:
  /// The source makes %r of two floats, and so does the PTX.
  Invocation check(const std::string &source, const std::string &ptx) const {
    write("f.ll", "define float @f(float %a, float %b) {\n" + source + "\nret float %r\n}\n");
    write("f.ptx", R"(.version 8.0
      .target sm_90
      .address_size 64
      .visible .func (.param .b32 result) f(.param .b32 first, .param .b32 second) {
        .reg .b32 %a, %b, %r;
        ld.param.b32 %a, [first];
        ld.param.b32 %b, [second];
      )" + ptx + "\nst.param.b32 [result], %r;\nret;\n}\n");
    return run("lanecheck check --json f.ll --asm f.ptx");
  }
  std::string verdictOf(const std::string &source, const std::string &ptx) const {
    Invocation result = check(source, ptx);
    return llvm::join(result.all("verdict"), " ") + result.errors;
  }
};

TEST_F(Elementary, AnExactOpNeedsAnExactInstruction) {
  constexpr const char *root = "%r = call float @llvm.sqrt.f32(float %a)",
                       *quotient = "%r = fdiv float %a, %b";
  EXPECT_EQ(verdictOf(root, "sqrt.rn.f32 %r, %a;"), "proved");
  EXPECT_EQ(verdictOf(root, "sqrt.rz.f32 %r, %a;"), "wrong-code");
  EXPECT_EQ(verdictOf(root, "sqrt.approx.f32 %r, %a;"), "wrong-code");
  EXPECT_EQ(verdictOf(quotient, "div.full.f32 %r, %a, %b;"), "wrong-code");
  EXPECT_EQ(verdictOf(quotient, "div.approx.f32 %r, %a, %b;"), "wrong-code");
}

TEST_F(Elementary, AnApproximateDivisionMayBeAnyOfItsExpansions) {
  constexpr const char *quotient = "%r = fdiv afn float %a, %b";
  for (const char *ptx :
       {"div.rn.f32 %r, %a, %b;", "div.full.f32 %r, %a, %b;", "div.approx.ftz.f32 %r, %a, %b;",
        "rcp.approx.f32 %b, %b; mul.rn.f32 %r, %a, %b;"})
    EXPECT_EQ(verdictOf(quotient, ptx), "proved") << ptx;
  EXPECT_EQ(verdictOf(quotient, "div.approx.f32 %r, %b, %a;"), "wrong-code");
}

TEST_F(Elementary, TheArgumentOfAFunctionIsCheckedAndTheExpansionIsNamed) {
  constexpr const char *source = R"(%d = fsub float %a, %b
                                    %e = call float @llvm.exp.f32(float %d)
                                    %r = fmul float %e, %b)";
  auto code = [](const std::string &argument, const std::string &factor) {
    return argument + "mul.rn.f32 %r, %r, " + factor +
           "; ex2.approx.f32 %r, %r; mul.rn.f32 %r, %r, %b;";
  };
  Invocation right = check(source, code("sub.rn.f32 %r, %a, %b;", "0f3FB8AA3B"));
  EXPECT_THAT(right.all("verdict"), ElementsAre("proved"));
  EXPECT_THAT(right.output, HasSubstr("ex2.approx of x * log2(e)"));
  EXPECT_EQ(verdictOf(source, code("add.rn.f32 %r, %a, %b;", "0f3FB8AA3B")), "wrong-code");
  EXPECT_EQ(verdictOf(source, code("sub.rn.f32 %r, %a, %b;", "1.0")), "wrong-code");
}

TEST_F(Elementary, ACloseExpansionThatIsNotListedIsNeitherPassedNorBlamed) {
  EXPECT_EQ(verdictOf("%r = call float @llvm.exp.f32(float %a)",
                      "div.rn.f32 %r, %a, 0f3F3172A0; ex2.approx.f32 %r, %r;"),
            "undecided");
}

TEST_F(Elementary, EachOpTakesItsOwnExpansion) {
  EXPECT_EQ(verdictOf(R"(%l = call float @llvm.log.f32(float %a)
                         %s = call afn float @llvm.sqrt.f32(float %b)
                         %r = fdiv afn float %l, %s)",
                      R"(lg2.approx.ftz.f32 %a, %a; mul.rn.ftz.f32 %a, %a, 0f3F317218;
                         sqrt.approx.f32 %b, %b; div.full.f32 %r, %a, %b;)"),
            "proved");
}

TEST_F(Elementary, MathOpsAreProvedThroughLibdevice) {
  for (const char *type : {"f16", "f32", "f64"})
    for (const char *op : {"exp", "exp2", "log", "sqrt", "rsqrt"}) {
      std::string text = R"(gpu.module @m { gpu.func @k(%p: memref<1xT>) kernel {
        %i = arith.constant 0 : index
        %x = memref.load %p[%i] : memref<1xT>
        %y = math.OP %x : T
        memref.store %y, %p[%i] : memref<1xT>
        gpu.return
      } })";
      write("k.mlir", text);
      Invocation result = run(llvm::Twine("sed 's/OP/") + op + "/; s/T/" + type +
                              "/' k.mlir | lanecheck check - --target sm_90 --block 1 --json");
      EXPECT_THAT(result.all("verdict"), ElementsAre("proved")) << result.output << result.errors;
    }
}

} // namespace
} // namespace lanecheck
