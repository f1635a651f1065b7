#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

using Shrink = Cli;

size_t linesOfIr(llvm::StringRef text) { return text.count('\n') - text.count(" lanecheck"); }

struct Blamed {
  const char *name, *arguments, *verdict, *stage, *pass;
};

void PrintTo(const Blamed &blamed, std::ostream *out) { *out << blamed.arguments; }

class KnownBug : public Cli, public WithParamInterface<Blamed> {};

TEST_P(KnownBug, ShrinksReplaysAndIsBlamed) {
  const Blamed &bug = GetParam();
  std::string small = llvm::StringRef(bug.arguments).contains(".ll") ? "small.ll" : "small.mlir";
  Invocation shrink = run("lanecheck shrink --json -o " + small + " cases/" + bug.arguments);
  ASSERT_EQ(shrink.status, 0) << shrink.errors;
  EXPECT_THAT(shrink.all("stage"), ElementsAre(bug.stage));
  EXPECT_THAT(shrink.all("pass"), ElementsAre(HasSubstr(bug.pass)));
  EXPECT_LE(linesOfIr(read(small)), 15U);
  EXPECT_THAT(run("lanecheck check --json " + small).all("verdict"), ElementsAre(bug.verdict));
}

INSTANTIATE_TEST_SUITE_P(
    Shrink, KnownBug,
    Values(Blamed{"ShuffleWidth", "all_reduce_add.mlir --target gfx942 --block 24", "wrong-code",
                  "conversion", "convert-gpu-to-rocdl"},
           Blamed{"ThreeWaves", "all_reduce_add.mlir --target gfx942 --block 96", "race",
                  "patterns", "all-reduce-lowering"},
           Blamed{"HalfShuffle", "all_reduce_f16.mlir --target sm_90 --block 64", "invalid",
                  "conversion", "convert-gpu-to-nvvm"},
           Blamed{"Permlane", "cluster32_add.mlir --target gfx1100:wave64 --strategy shuffle",
                  "crash", "back-end", "Instruction Selection"},
           Blamed{"MaskIdentity", "masked_maximumf.mlir --target sm_90 --strategy native",
                  "wrong-code", "conversion", "convert-gpu-to-nvvm"},
           Blamed{"ConstantFold", "wave_add_constant.ll --target gfx942 --strategy native",
                  "wrong-code", "middle-end", "early-cse"},
           Blamed{"ShuffleChain", "shuffle_chain.ll --target sm_90", "wrong-code", "middle-end",
                  "vector-combine"}),
    [](const auto &test) { return test.param.name; });

TEST_F(Shrink, DoesNotBlameAStageThatIsWrongInAnotherBuffer) {
  // In wave64 the rewrite of the all_reduce leaves `sums` open, but the wrong value is the
  // shuffle's.
  write("two.mlir", R"(gpu.module @kernels {
  gpu.func @f(%sums: memref<64xi32>, %in: memref<64xi32>, %out: memref<64xi32>) kernel {
    %x = gpu.thread_id x
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %width = arith.constant 64 : i32
    %sum = gpu.all_reduce add %zero uniform {} : (i32) -> i32
    memref.store %sum, %sums[%x] : memref<64xi32>
    %v = memref.load %in[%x] : memref<64xi32>
    %other, %valid = gpu.shuffle up %v, %one, %width : i32
    %kept = arith.select %valid, %v, %zero : i32
    memref.store %kept, %out[%x] : memref<64xi32>
    gpu.return
  }
})");
  Invocation shrink = run("lanecheck shrink --json -o small.mlir two.mlir --target gfx90a");
  EXPECT_THAT(shrink.all("stage"), ElementsAre("conversion"));
  EXPECT_THAT(read("small.mlir"), Not(HasSubstr("all_reduce")));
}

TEST_F(Shrink, DoesNotKeepAnOpThatOnlyLeavesTheSameOutputOpen) {
  write("two.mlir", R"(gpu.module @kernels {
  gpu.func @f(%in: memref<64xf32>, %out: memref<64xf32>, %a: f32) kernel {
    %x = gpu.thread_id x
    %width = arith.constant 64 : i32
    %twice = arith.addi %x, %x : index
    %from = arith.index_castui %twice : index to i32
    %sum = gpu.all_reduce add %a uniform {} : (f32) -> f32
    %v = memref.load %in[%x] : memref<64xf32>
    %rest = arith.subf %v, %sum : f32
    %other, %valid = gpu.shuffle idx %rest, %from, %width : f32
    memref.store %other, %out[%x] : memref<64xf32>
    gpu.return
  }
})");
  Invocation shrink =
      run("lanecheck shrink --json -o small.mlir two.mlir --target gfx1030:wave64 --block 64");
  EXPECT_THAT(shrink.all("stage"), ElementsAre("conversion"));
  EXPECT_THAT(read("small.mlir"), Not(HasSubstr("all_reduce")));
}

TEST_F(Shrink, BlamesThePassThatAllowsTheWrongResultAndNotTheOneThatPicksIt) {
  // The vector loop ends in an `fmin` reduction, which may give NaN for a signalling one.
  Invocation shrink = run("lanecheck shrink --json -o small.ll --finding bug " LANECHECK_SOURCE_DIR
                          "/corpus/known/vectorize-minimumnum/case.ll");
  EXPECT_THAT(shrink.all("pass"), ElementsAre("loop-vectorize"));
  EXPECT_THAT(read("bug/report.md"), HasSubstr("must not add any"));
}

TEST_F(Shrink, DoesNotBlameABrokenRangeForARegisterThatIsNeverWritten) {
  // In wave64 the conversion gives `mbcnt.lo` too small a range, which no later pass uses here.
  write("loop.mlir", R"(gpu.module @kernels {
  gpu.func @f(%out: memref<64xvector<3xi16>>) kernel {
    %threes = arith.constant dense<3> : vector<3xi16>
    %x = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c6 = arith.constant 6 : index
    %wave = arith.shrui %x, %c6 : index
    %end = arith.addi %wave, %c6 : index
    %r = scf.for %i = %c0 to %end step %c6 iter_args(%v = %threes) -> (vector<3xi16>) {
      %sum = gpu.subgroup_reduce add %v uniform : (vector<3xi16>) -> vector<3xi16>
      scf.yield %sum : vector<3xi16>
    }
    memref.store %r, %out[%x] : memref<64xvector<3xi16>>
    gpu.return
  }
})");
  Invocation shrink = run("lanecheck shrink --json loop.mlir -o small.mlir --target gfx90a "
                          "--strategy shuffle --opt 0 --isel global");
  EXPECT_THAT(shrink.all("stage"), ElementsAre("back-end"));
}

TEST_F(Shrink, TakesAFunctionOutOfBitcodeAndCutsItsLaunchAndOptions) {
  write("big.ll", R"(target triple = "amdgcn-amd-amdhsa"
define i32 @bystander(i32 %a) {
  ret i32 %a
}
define amdgpu_kernel void @count(ptr addrspace(1) %in, ptr addrspace(1) %log, ptr addrspace(1) %out) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %x
  %v = load i32, ptr addrspace(1) %from
  %odd = trunc i32 %x to i1
  br i1 %odd, label %note, label %join
note:
  %entryAt = getelementptr i32, ptr addrspace(1) %log, i32 %x
  store i32 %v, ptr addrspace(1) %entryAt
  br label %join
join:
  %lanes = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 1, i32 0)
  %scaled = mul i32 %lanes, %v
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %scaled, ptr addrspace(1) %to
  ret void
}
)");
  Invocation shrink = run("llvm-as big.ll && lanecheck shrink big.bc --target gfx942 --block 128 "
                          "--strategy iterative --opt 3 -o small.ll");
  ASSERT_EQ(shrink.status, 0) << shrink.errors;
  std::string small = read("small.ll");
  EXPECT_THAT(small, ContainsRegex("--strategy native --block [0-9]+ --opt 2"));
  EXPECT_THAT(small, Not(ContainsRegex("bystander|kernel|%log|mul|br ")));
  EXPECT_EQ(run("lanecheck check small.ll").status, 1);
}

TEST_F(Shrink, GivesCasesOfOneBackEndFaultOneTitle) {
  write("a.mlir", R"(func.func @f(%in: vector<4xf32>, %k: f32) -> f16 {
  %r = vector.reduction <mul>, %in : vector<4xf32> into f32
  %t = arith.truncf %r : f32 to f16
  return %t : f16
})");
  write("b.ll", R"(define amdgpu_kernel void @g(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %v = load <2 x float>, ptr addrspace(1) %in
  %a = extractelement <2 x float> %v, i32 0
  %b = extractelement <2 x float> %v, i32 1
  %m = call float @llvm.minimum.f32(float %a, float 2.0)
  %p = fmul float %m, %b
  %t = fptrunc float %p to half
  store half %t, ptr addrspace(1) %out
  ret void
})");
  run("lanecheck shrink a.mlir --target gfx942 --strategy native -o a.ll --finding a;"
      "lanecheck shrink b.ll --target gfx1030 --block 1 -o small.ll --finding b");
  for (const char *path : {"a/finding.json", "b/finding.json"})
    EXPECT_THAT(read(path), HasSubstr("\"fmul, fptrunc f16: wrong sign of zero after AMDGPU"));
  EXPECT_LE(linesOfIr(read("a.ll")), 6U);
}

TEST_F(Shrink, NamesTheMachinePassAndLeavesItOutAsTheCure) {
  write("vector.ll", R"(define <2 x i32> @f(<2 x i32> %v) {
  %r = or <2 x i32> %v, <i32 64, i32 -1>
  ret <2 x i32> %r
})");
  write("reduce.ll", R"(define i32 @f(<2 x i32> %v) {
  %kept = select <2 x i1> <i1 false, i1 true>, <2 x i32> %v, <2 x i32> splat (i32 -1)
  %r = call i32 @llvm.vector.reduce.or(<2 x i32> %kept)
  ret i32 %r
})");
  std::string shrink = "lanecheck shrink --json --backend-only -o small.ll ";
  EXPECT_THAT(run(shrink + "vector.ll --target gfx1030 --finding a").all("pass"),
              ElementsAre("si-fold-operands"));
  run(shrink + "reduce.ll --target gfx1201 --isel global --finding b");
  for (const char *path : {"a/finding.json", "b/finding.json"})
    EXPECT_THAT(
        read(path),
        AllOf(ContainsRegex("\"or[, A-Za-z]*: wrong value after AMDGPU back-end .si-fold-operands"),
              HasSubstr("without_passes")));
}

TEST_F(Shrink, KeepsAWrongValueThatASimplerInputWouldMakeAWrongZero) {
  write("clamp.ll", R"(; lanecheck-input: in[3]@0=1
define float @f(<4 x float> %in, float %k) {
  %low = call <4 x float> @llvm.maxnum(<4 x float> %in, <4 x float> splat (float -0.0))
  %both = call <4 x float> @llvm.minnum(<4 x float> %low,
      <4 x float> <float -6.5, float 0x7FF8000000000000, float 3.0, float 0x7FF8000000000000>)
  %r = call float @llvm.vector.reduce.fadd(float %k, <4 x float> %both)
  ret float %r
})");
  run("lanecheck shrink clamp.ll --target gfx908 --isel global --backend-only -o small.ll "
      "--finding bug");
  EXPECT_THAT(read("bug/finding.json"), HasSubstr("\"maxnum, minnum, GlobalISel: wrong value"));
}

TEST_F(Shrink, BlamesACrashOnThePassThatFirstBreaksTheMachineCode) {
  write("wide.ll", R"(define i128 @f(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %r = mul i128 %x, %y
  ret i128 %r
})");
  std::string options = " --target gfx942 --isel global --backend-only";
  EXPECT_THAT(run("lanecheck check wide.ll" + options).output, HasSubstr("RegBankSelect"));
  EXPECT_THAT(
      run("lanecheck shrink --json wide.ll -o small.ll --finding bug" + options).all("pass"),
      ElementsAre("Legalizer"));
  EXPECT_THAT(read("bug/finding.json"), ContainsRegex("\"bad machine code: .*G_UADDE"));
  Invocation lit = run("cd bug && sed -n '1s|%s|lit-test.ll|g; 1s|; RUN: ||p' lit-test.ll | sh");
  EXPECT_THAT(lit.errors, HasSubstr("# After Legalizer"));
}

TEST_F(Shrink, NamesALaneExchangeWhereThereIsNoReduction) {
  run("lanecheck shrink " LANECHECK_SOURCE_DIR "/corpus/known/nvvm-shuffle-up/case.mlir "
      "-o small.mlir --finding bug");
  EXPECT_THAT(read("bug/finding.json"), HasSubstr("\"gpu.shuffle up: wrong after NVPTX"));
}

TEST_F(Shrink, NamesAFaultOfHalfRegistersByItsOperationsAndThatFeature) {
  for (std::string operation :
       {"call <2 x i16> @llvm.abs(<2 x i16> %v, i1 false)", "mul <2 x i16> %v, %v"}) {
    write("sum.ll", "define amdgpu_kernel void @f(ptr addrspace(1) %out, <2 x i16> %v) {\n"
                    "  %t = " +
                        operation +
                        "\n  %r = call i16 @llvm.vector.reduce.add(<2 x i16> %t)\n"
                        "  store i16 %r, ptr addrspace(1) %out\n  ret void\n}\n");
    run("rm -rf bug; lanecheck shrink sum.ll --target gfx1150 --isel global --backend-only "
        "--block 1 -o small.ll --finding bug");
    EXPECT_THAT(read("bug/finding.json"), HasSubstr(" i16, GlobalISel, real-true16: "));
    EXPECT_THAT(read("bug/report.md"), HasSubstr("right with `-mattr=-real-true16`"));
  }
}

TEST_F(Shrink, LeavesOfADivergentPhiNeitherItsOperationsNorUndefinedBehaviour) {
  // On a shorter vector the length would be past the end, though only where `%p` holds.
  write("phi.ll", R"(define i32 @f(i1 %p) {
entry:
  br i1 %p, label %then, label %join
then:
  %r = call i32 @llvm.vp.reduce.add.v2i32(i32 0, <2 x i32> splat (i32 3), <2 x i1> splat (i1 true), i32 2)
  br label %join
join:
  %merged = phi i32 [ %r, %then ], [ 0, %entry ]
  ret i32 %merged
})");
  std::string options = " --target gfx1030 --isel global --backend-only --strategy native";
  std::string undefined = "may have undefined behaviour";
  EXPECT_THAT(
      run("sed 's/i32 2)/i32 3)/' phi.ll > past.ll; lanecheck check past.ll" + options).output,
      HasSubstr(undefined));
  Invocation shrink = run("lanecheck shrink phi.ll -o small.ll --finding bug" + options);
  EXPECT_THAT(shrink.output, Not(HasSubstr(undefined)));
  EXPECT_THAT(read("bug/finding.json"), HasSubstr("\"moves, GlobalISel, under a branch: wrong"));
}

TEST_F(Shrink, KeepsUnusedArgumentsThatPutAnotherOnTheStack) {
  std::string arguments, body = "  %s0 = zext i1 %a0 to i32\n";
  llvm::raw_string_ostream out(body);
  for (unsigned index = 1; index < 32; ++index) {
    arguments += ", i1 %a" + std::to_string(index);
    out << "  %z" << index << " = zext i1 %a" << index << " to i32\n"
        << "  %s" << index << " = add i32 %s" << index - 1 << ", %z" << index << "\n";
  }
  write("many.ll", "define i32 @f(i1 %a0" + arguments + ") {\n" + body + "  ret i32 %s31\n}\n");
  Invocation shrink = run("lanecheck shrink many.ll --target gfx1100 --backend-only -o small.ll");
  ASSERT_EQ(shrink.status, 0) << shrink.errors;
  EXPECT_LE(linesOfIr(read("small.ll")), 5U);
}

TEST_F(Shrink, RefusesAFileThatPassesAndWritesNothing) {
  Invocation shrink = run("lanecheck shrink cases/fmax.ll --target sm_90 -o small.ll");
  EXPECT_EQ(shrink.status, 2);
  EXPECT_THAT(shrink.errors, HasSubstr("nothing in cases/fmax.ll fails"));
  EXPECT_NE(run("test -e small.ll").status, 0);
}

} // namespace
} // namespace lanecheck
