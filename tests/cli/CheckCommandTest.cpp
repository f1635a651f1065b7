#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

using Check = Cli;

constexpr llvm::StringLiteral checkOnSm90 = "lanecheck check --json --target sm_90 ";

std::string sumFunction(const std::string &name) {
  return "define i32 @" + name +
         "(<4 x i32> %v) {\n"
         "  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %v)\n"
         "  ret i32 %r\n"
         "}\n";
}

TEST_F(Check, RunsEveryStrategyOnBothVendorsByDefault) {
  Invocation check = run("lanecheck check --json cases/subgroup_add_i32.mlir");
  EXPECT_THAT(check.all("target"),
              ElementsAre("sm_90", "sm_90", "gfx942", "gfx942", "gfx1100", "gfx1100"));
  EXPECT_THAT(check.all("strategy"),
              ElementsAre("shuffle", "redux", "shuffle", "dpp", "shuffle", "dpp"));
  EXPECT_THAT(check.all("file"), Each("cases/subgroup_add_i32.mlir"));
  EXPECT_THAT(check.all("function"), Each("wave_sum"));
  EXPECT_EQ(check.status, 0);
}

TEST_F(Check, TakesTheTargetAndBlockThatTheFileNames) {
  write("own.ll", R"(target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @own(ptr addrspace(1) %out) #0 {
  store i32 1, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="128,128" }
)");
  Invocation check = run("lanecheck check --json own.ll");
  EXPECT_THAT(check.all("target"), ElementsAre("gfx90a"));
  EXPECT_THAT(check.all("block"), ElementsAre("128"));

  Invocation contradiction = run("lanecheck check own.ll --block 64");
  EXPECT_EQ(contradiction.status, 2);
  EXPECT_THAT(contradiction.errors, HasSubstr("--block 64 contradicts @own"));
}

TEST_F(Check, SaysWhatToDoWithAHeaderOrAssembly) {
  write("sum.cuh", "__global__ void sum() {}");
  write("sum.ptx", ".version 8.0");
  Invocation check = run("lanecheck check sum.cuh sum.ptx");
  EXPECT_EQ(check.status, 2);
  EXPECT_THAT(check.errors, AllOf(HasSubstr("-emit-llvm"), HasSubstr("--asm")));
}

TEST_F(Check, ALoopAsLongAsAnArgumentIsTested) {
  write("loop.ll", R"(define ptx_kernel void @sum(ptr %in, ptr noalias %out, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %index = and i32 %i, 3
  %address = getelementptr i32, ptr %in, i32 %index
  %value = load i32, ptr %address
  %more = add i32 %sum, %value
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  store i32 %more, ptr %out
  ret void
})");
  Invocation check = run(checkOnSm90 + "loop.ll --block 1");
  EXPECT_THAT(check.all("verdict"), ElementsAre("tested"));
  EXPECT_THAT(check.output, HasSubstr("kept below 256"));
}

TEST_F(Check, AnIndexThatIsAnArgumentIsTested) {
  write("pick.ll", R"(define ptx_kernel void @pick(ptr %in, ptr noalias %out, i32 %n) {
  %index = zext i32 %n to i64
  %address = getelementptr i32, ptr %in, i64 %index
  %value = load i32, ptr %address
  store i32 %value, ptr %out
  ret void
})");
  EXPECT_THAT(run(checkOnSm90 + "pick.ll --block 1").all("verdict"), ElementsAre("tested"));
}

TEST_F(Check, WrongCodeShowsItsInput) {
  Invocation check = run("lanecheck check cases/all_reduce_add.mlir --target gfx942 --block 24");
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.output, AllOf(HasSubstr("wrong-code @block_sum  gfx942 native block 24"),
                                  HasSubstr("input: "), HasSubstr("1 case: 1 wrong-code")));
}

TEST_F(Check, AHeaderReplaysACaseAndTheCommandLineOverridesIt) {
  write("saved.mlir", "// lanecheck: --target gfx942 --block 24\n// lanecheck-found: wrong-code\n" +
                          read("cases/all_reduce_add.mlir"));
  Invocation replay = run("lanecheck check saved.mlir");
  EXPECT_EQ(replay.status, 1);
  EXPECT_THAT(replay.output, HasSubstr("1 still failing, 0 fixed"));
  Invocation overridden = run("lanecheck check saved.mlir --block 64");
  EXPECT_EQ(overridden.status, 0);
  EXPECT_THAT(overridden.output, HasSubstr("0 still failing, 1 fixed"));
}

TEST_F(Check, AFunctionThatEveryStrategyDeclinesIsNotAPass) {
  Invocation none = run(checkOnSm90 + "cases/fadd_ordered.ll --strategy tree");
  EXPECT_THAT(none.all("verdict"), ElementsAre("declined"));
  EXPECT_EQ(none.status, 3);
  EXPECT_EQ(run(checkOnSm90 + "cases/fadd_ordered.ll --strategy tree --strategy native").status, 0);
}

TEST_F(Check, AFunctionThatCannotBeJudgedDoesNotStopTheRest) {
  write("mixed.ll", "declare i32 @elsewhere()\n"
                    "define i32 @opaque() {\n  %r = call i32 @elsewhere()\n  ret i32 %r\n}\n" +
                        sumFunction("sum"));
  Invocation check = run(checkOnSm90 + "--strategy native mixed.ll");
  EXPECT_THAT(check.all("verdict"), ElementsAre("undecided", "proved"));
  EXPECT_THAT(check.all("reason"), Contains(HasSubstr("elsewhere")));
  EXPECT_EQ(check.status, 3);
}

TEST_F(Check, ACrashIsPinnedToItsFunction) {
  write("mixed.ll",
        sumFunction("before") + read("cases/fminimum_bf16_nnan.ll") + sumFunction("after"));
  EXPECT_THAT(
      run("lanecheck check --json --target gfx942 --strategy native mixed.ll").all("verdict"),
      ElementsAre("proved", "crash", "proved"));
}

TEST_F(Check, AnEndlessLoopEndsWithAVerdict) {
  write("spin.ll", "define void @spin() {\n  br label %again\nagain:\n  br label %again\n}\n");
  EXPECT_THAT(run(checkOnSm90 + "spin.ll").all("verdict"), ElementsAre("undecided"));
}

TEST_F(Check, AnEndlessFloatSumEndsWithAVerdictBeforeTheMemoryDoes) {
  write("sum.ll", R"(define ptx_kernel void @sum(float %x, ptr %out) {
entry:
  br label %again
again:
  %sum = phi float [ %x, %entry ], [ %next, %again ]
  %even = phi i32 [ 0, %entry ], [ %later, %again ]
  %next = fadd reassoc float %sum, %x
  %later = add i32 %even, 2
  %isFive = icmp eq i32 %later, 5
  br i1 %isFive, label %done, label %again
done:
  store float %next, ptr %out
  ret void
})");
  EXPECT_THAT(run(checkOnSm90 + "--block 1 sum.ll").all("reason"),
              Contains(HasSubstr("no end after")));
}

TEST_F(Check, PrintsTheSameWhateverTheJobs) {
  std::string functions;
  for (unsigned index = 0; index < 20; ++index)
    functions += sumFunction("sum" + std::to_string(index));
  write("many.ll", functions);
  Invocation serial = run("lanecheck check --json many.ll --jobs 1");
  EXPECT_THAT(serial.all("verdict"), AllOf(SizeIs(20 * 9), Each("proved")));
  EXPECT_EQ(run("lanecheck check --json many.ll --jobs 3").output, serial.output);
}

TEST_F(Check, PicksFunctionsByName) {
  write("two.ll", sumFunction("one") + sumFunction("two"));
  EXPECT_THAT(run(checkOnSm90 + "two.ll --function two").all("function"),
              ElementsAre("two", "two", "two"));
  EXPECT_EQ(run(checkOnSm90 + "two.ll --function three").status, 2);
}

TEST_F(Check, WritesItsSolverQueries) {
  run(checkOnSm90 + "cases/fadd_reassoc.ll cases/fadd_bf16.ll --target gfx942 --dump-smt queries");
  EXPECT_THAT(run("cat queries/*.smt2").output, HasSubstr("(check-sat"));
}

using FileForms = Cli;

TEST_F(FileForms, AFolderStandsForTheSourcesBelowIt) {
  write("tests/b.ll", sumFunction("b"));
  write("tests/a/deep.ll", sumFunction("deep"));
  write("tests/notes.txt", "not IR");
  write("tests/finding/finding.json", "{}");
  write("tests/finding/case.ll", sumFunction("saved"));
  write("tests/finding/middle-end.ll", sumFunction("stage"));
  Invocation check = run("ln -s .. tests/a/loop; " + checkOnSm90 + "--strategy native tests");
  EXPECT_THAT(check.all("function"), ElementsAre("deep", "b", "saved"));
}

TEST_F(FileForms, BitcodeAndStandardInputAreRead) {
  write("sum.ll", sumFunction("sum"));
  std::string check = (checkOnSm90 + "--strategy native ").str();
  for (const std::string &script :
       {"llvm-as sum.ll; " + check + "sum.bc", "llvm-as < sum.ll | " + check + "-",
        check + "- < sum.ll", check + "- < cases/all_reduce_add.mlir"})
    EXPECT_THAT(run(script).all("verdict"), ElementsAre("proved")) << script;
}

TEST_F(FileForms, WindowsLineEndsAndAByteOrderMarkChangeNothing) {
  write("unix.ll", "; lanecheck: --strategy tree\n" + sumFunction("sum"));
  Invocation check = run(R"((printf '\357\273\277'; sed 's/$/\r/' unix.ll) > windows.ll; )" +
                         checkOnSm90 + "windows.ll");
  EXPECT_THAT(check.all("strategy"), ElementsAre("tree"));
  EXPECT_THAT(check.all("verdict"), ElementsAre("proved"));
}

TEST_F(FileForms, LinesThatEndInCarriageReturnsAloneAreLinesToo) {
  write("unix.ll", "; lanecheck: --strategy tree\n" + sumFunction("sum"));
  Invocation check = run(R"(tr '\n' '\r' < unix.ll > mac.ll; )" + checkOnSm90 + "mac.ll");
  EXPECT_THAT(check.all("strategy"), ElementsAre("tree"));
  EXPECT_THAT(check.all("verdict"), ElementsAre("proved"));
}

TEST_F(FileForms, ALitTestIsSplitAndItsLinesKeepTheirNumbers) {
  write("lit.mlir", R"(// RUN: mlir-opt %s -split-input-file | FileCheck %s
// CHECK-LABEL: @sum
func.func @sum(%v: vector<4xi32>) -> i32 {
  %r = vector.reduction <add>, %v : vector<4xi32> into i32
  return %r : i32
}
// -----
func.func @broken() -> i32 { return %missing : i32 }
// -----
func.func @sum(%v: vector<2xi32>) -> i32 {
  %r = vector.reduction <mul>, %v : vector<2xi32> into i32
  return %r : i32
}
// -----
)");
  Invocation check = run(checkOnSm90 + "--strategy native lit.mlir");
  EXPECT_THAT(check.all("verdict"), ElementsAre("proved", "proved"));
  EXPECT_THAT(check.errors, StartsWith("lit.mlir:8:37: error: "));
  EXPECT_EQ(check.status, 2);
}

TEST_F(FileForms, AResultThatGoesToAnUnregisteredOpIsAnOutput) {
  write("consume.mlir", R"(gpu.module @kernels {
  gpu.func @sum(%x: i32) kernel {
    %r = gpu.all_reduce add %x uniform {} : (i32) -> i32
    "test.consume"(%r) : (i32) -> ()
    gpu.return
  }
}
)");
  EXPECT_EQ(run("lanecheck check consume.mlir --target gfx942 --block 64").status, 0);
  EXPECT_EQ(run("lanecheck check consume.mlir --target gfx942 --block 24").status, 1);
}

TEST_F(FileForms, ALaunchInAHostFunctionIsAKernel) {
  write("host.mlir", R"(func.func @main(%data: memref<?xi32>) {
  %one = arith.constant 1 : index
  %threads = arith.constant 24 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %one, %sz = %one) {
    %value = memref.load %data[%tx] : memref<?xi32>
    %sum = gpu.all_reduce add %value uniform {} : (i32) -> i32
    memref.store %sum, %data[%tx] : memref<?xi32>
    gpu.terminator
  }
  return
}
)");
  Invocation check = run("lanecheck check --json host.mlir --target gfx942");
  EXPECT_THAT(check.all("block"), ElementsAre("24"));
  EXPECT_EQ(check.status, 1);
}

TEST_F(FileForms, OddNamesStayText) {
  write("odd \"name\".ll", sumFunction("sum"));
  EXPECT_THAT(run(checkOnSm90 + "--strategy native odd*").all("file"),
              ElementsAre("odd \"name\".ll"));
}

struct Misuse {
  const char *arguments, *message;
};

TEST_F(Cli, BadUsageAndBadInputExitWithTwoAndSayWhy) {
  write("broken.ll", "define i32 @f() {\n  ret i32 %nothing\n}\n");
  write("header.ll", "; lanecheck: --target voodoo2\n" + sumFunction("sum"));
  write("empty.ll", "");
  const Misuse misuses[] = {
      {"", "choose from check, fuzz"},
      {"chekc", "choose from check, fuzz"},
      {"check", "PATH is required"},
      {"check absent.ll", "cannot read absent.ll"},
      {"check broken.ll", "broken.ll:2:11: error: "},
      {"check header.ll", "header.ll:1:1: error: unknown target"},
      {"check empty.ll", "no function to check"},
      {"check /dev/zero", "larger than the limit of 64 MiB"},
      {"check cases --target sm_1", "choose from sm_60"},
      {"check cases --strategy best", "choose from native"},
      {"check cases --opt 4", "choose from 0, 1, 2, 3"},
      {"check cases --isel fast", "choose from dag, global"},
      {"check cases --block 32,32,2", "1024 threads"},
      {"check cases --jobs 0", "from 1 to"},
      {"fuzz --cases -1", "whole number"},
      {"fuzz --time nan", "above 0"},
      {"fuzz --shard 5/4", "write I/N"},
      {"fuzz --op sort", "choose from"},
      {"fuzz --out empty.ll", "cannot write empty.ll"},
      {"report cases --out report", "holds no campaign"},
  };
  for (const Misuse &misuse : misuses) {
    Invocation invocation = run(llvm::Twine("lanecheck ") + misuse.arguments);
    EXPECT_EQ(invocation.status, 2) << misuse.arguments;
    EXPECT_THAT(invocation.errors, HasSubstr(misuse.message));
    EXPECT_EQ(invocation.output, "");
  }
}

TEST_F(Cli, OutputThatCannotBeWrittenIsAnError) {
  EXPECT_EQ(run(checkOnSm90 + "cases/fadd_ordered.ll > /dev/full").status, 2);
}

TEST_F(Cli, EachCommandHasHelpWithExamples) {
  for (std::string command : {"", "check", "fuzz", "sweep", "report"}) {
    Invocation help = run("lanecheck " + command + " --help");
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.output, HasSubstr("Examples:\n  lanecheck " + command));
  }
}

} // namespace
} // namespace lanecheck
