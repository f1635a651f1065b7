// A finding's folder convinces someone who has only LLVM's own tools.
#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

class Reproducer : public Cli {
protected:
  void saveKnown(const std::string &name) const {
    Invocation shrunk = run("lanecheck shrink " LANECHECK_SOURCE_DIR "/corpus/known/" + name +
                            "/case.* -o small --finding bug");
    ASSERT_EQ(shrunk.status, 0) << shrunk.errors;
  }

  /// Runs the script with a tool of that name in front of the real one.
  Invocation reproduceWith(const std::string &tool, const std::string &commands) const {
    write("fixed/" + tool, "#!/bin/sh\nreal=" LLVM_TOOLS_DIR "/" + tool + "\n" + commands + "\n");
    return run("chmod +x fixed/*; LLVM_BIN=$PWD/fixed sh bug/reproduce.sh");
  }
};

TEST_F(Reproducer, OfAMiddleEndFaultRunsThePassAloneAndShowsTheValuesByLli) {
  saveKnown("shuffle-chain-odd-length");
  Invocation wrong = run("sh bug/reproduce.sh");
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.output, HasSubstr("was 0x2 before the pass, and is 0x1 after it"));
  EXPECT_THAT(read("bug/reproduce.sh"), HasSubstr("-passes=vector-combine "));
  EXPECT_EQ(reproduceWith("opt", "$real -S before.ll -o out.ll").status, 0);
  EXPECT_THAT(read("bug/report.md"),
              AllOf(HasSubstr("The rule: "), HasSubstr("shufflevector"),
                    ContainsRegex("out.ll:[0-9]+ .*vector.reduce.add.*\n +gives 1\n")));
}

TEST_F(Reproducer, OfABackEndFaultFailsOnTheWrongInstructionsAndPassesOnOthers) {
  saveKnown("abdu-as-abs");
  EXPECT_EQ(run("sh bug/reproduce.sh").status, 1);
  EXPECT_EQ(read("bug/out.s"), read("bug/assembly.s"));
  EXPECT_EQ(reproduceWith("llc", "$real \"$@\" && sed -i /abs.s32/d out.s").status, 0);
  // Other numbers for the registers are no fix.
  EXPECT_EQ(reproduceWith("llc", "$real \"$@\" && sed -i s/%r/%r7/g out.s").status, 1);
}

TEST_F(Reproducer, IsWrittenForAFaultInCodeThatHasNoOutput) {
  saveKnown("scalar-load-after-acquire");
  EXPECT_EQ(run("sh bug/reproduce.sh").status, 1);
}

TEST_F(Reproducer, OfInvalidCodeRunsTheAssembler) {
  write("bad.ll", R"(define void @f() {
  call void asm sideeffect "v_add_f32 s0, v0, v0", ""()
  ret void
})");
  ASSERT_EQ(run("lanecheck shrink bad.ll --target gfx900 --llvm-flag=-no-integrated-as -o small.ll "
                "--finding bug")
                .status,
            0);
  Invocation invalid = run("sh bug/reproduce.sh");
  EXPECT_EQ(invalid.status, 1);
  EXPECT_THAT(invalid.errors, ContainsRegex("out.s:[0-9]+:[0-9]+: error"));
}

TEST_F(Reproducer, ALineNumberNamesItsFileAndHoldsForIt) {
  saveKnown("nvptx-atomic-ordering");
  EXPECT_EQ(run("sh bug/reproduce.sh").status, 1);
  Invocation named = run("cd bug; grep -oE '(case.ll|out.s):[0-9]+' report.md | "
                         "while IFS=: read file line; do sed -n ${line}p $file; done");
  EXPECT_THAT(named.output, ContainsRegex("store .*\n.*atomicrmw .*\n.*atom\\.global"));
}

TEST_F(Reproducer, ANameStaysTextInTheLitTestAndTheScript) {
  write("odd.ll", "define i32 @\"f\\0A; RUN: touch x\\0Atouch x\"(i32 %a, i32 %b) {\n"
                  "  %r = mul i32 %a, %b\n  ret i32 %r\n}\n");
  ASSERT_EQ(run("lanecheck shrink odd.ll --target gfx942 --pass-plugin " FAULTY_PLUGIN
                " --llvm-flag=-plant=fatal -o small.ll --finding bug")
                .status,
            0);
  EXPECT_EQ(run("grep -c '^; RUN:' bug/lit-test.ll; sed -n 2p bug/lit-test.ll").output,
            "1\n; END.\n");
  EXPECT_THAT(run("sh bug/reproduce.sh").errors, HasSubstr("planted fatal error"));
  EXPECT_FALSE(run("ls bug/x").succeeded());
}

} // namespace
} // namespace lanecheck
