// Users' passes, pipelines and compilers, and what happens when those misbehave.
#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

class OwnToolchain : public Cli {
protected:
  OwnToolchain() {
    write("product.ll",
          "define i32 @f(i32 %a, i32 %b) {\n  %r = mul i32 %a, %b\n  ret i32 %r\n}\n");
    write("sum.mlir", R"(func.func @f(%v: vector<3xi16>) -> i16 {
  %r = vector.reduction <add>, %v : vector<3xi16> into i16
  return %r : i16
})");
  }

  Invocation check(const std::string &options, const std::string &file = "product.ll") const {
    return run("lanecheck check " + file + " --target sm_90 --strategy native " + options);
  }

  void script(const std::string &name, const std::string &commands) const {
    write(name, "#!/bin/sh\n" + commands + "\n");
    EXPECT_TRUE(run("chmod +x " + name).succeeded());
  }

  /// Saves a finding of a copy of the plugin in `bug`.
  void saveFinding() const {
    Invocation shrunk = run("cp " FAULTY_PLUGIN " 'my pass.so'; lanecheck shrink product.ll "
                            "--target sm_90 --pass-plugin 'my pass.so' "
                            "--llvm-flag=-plant=miscompile -o small.ll --finding bug");
    ASSERT_EQ(shrunk.status, 0) << shrunk.errors;
  }

  static constexpr const char *unroll =
      "--mlir-plugin " MLIR_PLUGIN " --mlir-pipeline unroll-reductions ";
};

TEST_F(OwnToolchain, AFlagTooManyIsCaughtThoughTheAssemblyIsRight) {
  Invocation byLlvm = check("--pass-plugin " FAULTY_PLUGIN " --llvm-flag=-plant=nsw");
  EXPECT_THAT(byLlvm.output, AllOf(HasSubstr("wrong-code"), HasSubstr("happens to be right")));
  EXPECT_EQ(check(unroll + std::string("--llvm-flag=-unroll-fault=nsw"), "sum.mlir").status, 1);
}

TEST_F(OwnToolchain, WhatAPipelineLeavesIsLoweredByUpstreamAndSaidSo) {
  Invocation half = check(unroll, "sum.mlir");
  EXPECT_THAT(half.output, AllOf(HasSubstr("proved"), HasSubstr("upstream's conversions")));
  Invocation whole = check("--mlir-pipeline 'builtin.module(convert-vector-to-llvm,"
                           "convert-func-to-llvm)'",
                           "sum.mlir");
  EXPECT_THAT(whole.output, AllOf(HasSubstr("proved"), Not(HasSubstr("upstream's"))));
}

TEST_F(OwnToolchain, APassThatBreaksTheIrIsNamed) {
  Invocation broken =
      check(unroll + std::string("--llvm-flag=-unroll-fault=invalid --json"), "sum.mlir");
  EXPECT_THAT(broken.all("verdict"), ElementsAre("invalid"));
  EXPECT_THAT(broken.all("pass"), ElementsAre("unroll-reductions"));
}

TEST_F(OwnToolchain, APipelineThatNamesAChipGivesTheTarget) {
  Invocation named = run("lanecheck check cases/all_reduce_add.mlir --block 64 --json "
                         "--mlir-pipeline 'gpu.module(convert-gpu-to-rocdl{chipset=gfx90a}),"
                         "reconcile-unrealized-casts'");
  EXPECT_THAT(named.all("target"), ElementsAre("gfx90a"));
  EXPECT_THAT(named.all("verdict"), ElementsAre("proved"));
}

TEST_F(OwnToolchain, WhatCannotBeRunGivesTheToolsOwnMessage) {
  for (auto [options, file, words] : std::vector<std::array<const char *, 3>>{
           {"--passes no-such-pass", "product.ll", "unknown pass name 'no-such-pass'"},
           {"--mlir-pipeline no-such-pass", "sum.mlir", "does not refer to a registered pass"},
           {"--mlir-pipeline 'cse{no-such-option=1}'", "sum.mlir", "no such option"},
           {"--mlir-plugin product.ll", "sum.mlir", "product.ll"},
           {"--pass-plugin " MLIR_PLUGIN, "product.ll", "entry point"},
           {"--compiler no-such-compiler", "product.ll", "no-such-compiler"},
           {"--compiler 'true {out}'", "product.ll", "wrote nothing"},
           {"--compiler 'llc -no-such-flag'", "product.ll", "no-such-flag"},
           {"--compiler llc --passes instcombine", "product.ll", "the whole toolchain"},
           {"--lowered sum.mlir --asm sum.mlir", "product.ll", "only one"}}) {
    Invocation bad = check(options, file);
    EXPECT_EQ(bad.status, 2) << options;
    EXPECT_THAT(bad.errors, HasSubstr(words)) << options;
  }
}

TEST_F(OwnToolchain, PathsAndNamesReachACompilerAsText) {
  Invocation odd =
      run("mkdir 'a b;$(touch x){chip}'; TMPDIR=$PWD/'a b;$(touch x){chip}' lanecheck "
          "check product.ll --target sm_90 --compiler 'llc -mcpu={chip} {in} -o {out}'");
  EXPECT_EQ(odd.status, 0) << odd.errors;
  EXPECT_FALSE(run("ls x").succeeded());
}

TEST_F(OwnToolchain, AWrapperWithoutExecTimesOutAndSoDoesOneThatWaits) {
  script("spin", "timeout 100 sh -c 'while :; do :; done'\ntrue");
  script("wait", "sleep 100\ntrue");
  for (const char *wrapper : {"./spin", "./wait"})
    EXPECT_THAT(check("--hang-time 1 --json --compiler " + std::string(wrapper)).all("verdict"),
                ElementsAre("hang"));
}

TEST_F(OwnToolchain, ACompilerThatIsKilledIsRunAgainAndIsNoFinding) {
  script("once", "[ -e died ] || { touch died; kill -9 $$; }\nexec llc \"$@\"");
  script("always", "sh -c 'kill -9 $$'");
  EXPECT_EQ(check("--compiler './once -mcpu={chip}'").status, 0);
  EXPECT_THAT(check("--compiler ./always").output,
              AllOf(HasSubstr("undecided"), HasSubstr("killed from outside")));
  Invocation worker = check("--pass-plugin " FAULTY_PLUGIN " --llvm-flag=-plant=killed_once");
  EXPECT_EQ(worker.status, 0) << worker.output << worker.errors;
  EXPECT_TRUE(run("ls killed").succeeded());
}

TEST_F(OwnToolchain, AJournalThatCannotBeWrittenIsAnErrorAndMovesNoBlame) {
  Invocation limited = run("ulimit -f 2; lanecheck shrink cases/all_reduce_add.mlir --target "
                           "gfx942 --block 24 -o small.mlir");
  EXPECT_EQ(limited.status, 2);
  EXPECT_THAT(limited.errors, HasSubstr("journal"));
}

TEST_F(OwnToolchain, AFindingWhoseToolchainIsGoneIsUndecidedAndNotFixed) {
  saveFinding();
  Invocation gone = run("rm 'my pass.so'; lanecheck check bug");
  EXPECT_EQ(gone.status, 3);
  EXPECT_THAT(gone.output, AllOf(HasSubstr("my pass.so"), Not(HasSubstr("is fixed"))));
  // The rest of its toolchain stays.
  EXPECT_EQ(run("lanecheck check bug --pass-plugin " FAULTY_PLUGIN).status, 1);
  EXPECT_THAT(
      run("lanecheck check bug --pass-plugin " FAULTY_PLUGIN " --llvm-flag=-plant=none").output,
      HasSubstr("is fixed"));
}

TEST_F(OwnToolchain, AFileFromElsewhereDoesNotChooseWhatIsRun) {
  write("theirs.ll", "; lanecheck-toolchain: [\"--compiler=touch ran\"]\n" + read("product.ll"));
  Invocation theirs = check("", "theirs.ll");
  EXPECT_EQ(theirs.status, 3);
  EXPECT_THAT(theirs.output, HasSubstr("'--compiler=touch ran'"));
  EXPECT_FALSE(run("ls ran").succeeded());
}

TEST_F(OwnToolchain, TheLitTestLoadsThePluginAndLlcGetsNoneOfItsFlags) {
  saveFinding();
  EXPECT_THAT(read("bug/lit-test.ll"),
              ContainsRegex("RUN: opt .*-load-pass-plugin=/.*my pass.so.*-plant=miscompile "
                            "-passes=plant-faults %s"));
  write("swap.ll", "define void @f(i32 %a) {\n  %r = call {i32, i32} @llvm.amdgcn.permlane16.swap("
                   "i32 %a, i32 %a, i1 0, i1 0)\n  store {i32, i32} %r, ptr addrspace(3) null\n"
                   "  ret void\n}\n");
  Invocation crash = run("lanecheck shrink swap.ll --target gfx900 --pass-plugin " FAULTY_PLUGIN
                         " --llvm-flag=-plant=none --llvm-flag=-enable-misched=0 -o s.ll "
                         "--finding crash && sh crash/reproduce.sh");
  EXPECT_THAT(crash.errors, HasSubstr("Cannot select"));
  EXPECT_THAT(read("crash/reproduce.sh"),
              AllOf(HasSubstr("-enable-misched=0"), Not(HasSubstr("-plant"))));
}

TEST_F(OwnToolchain, ACampaignMakesOnlyCasesThatTheCompilerTakes) {
  Invocation llvm = run("lanecheck fuzz --cases 20 --type i32 --kind add --out a --known none "
                        "--json --compiler 'llc -mcpu=sm_90 {in} -o {out}'");
  EXPECT_GE(llvm.cases(), 20) << llvm.errors;
  EXPECT_EQ(llvm.counts().getAsObject()->getObject("verdicts")->getInteger("declined"), 0);
  Invocation neither = run("lanecheck fuzz --cases 20 --out b --compiler false");
  EXPECT_EQ(neither.status, 2);
  EXPECT_THAT(neither.errors, HasSubstr("neither as LLVM IR nor as MLIR"));
}

} // namespace
} // namespace lanecheck
