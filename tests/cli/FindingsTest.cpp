#include "tests/cli/Cli.h"

#include "llvm/Support/FormatVariadic.h"

using namespace testing;

namespace lanecheck {
namespace {

using Shrink = Cli;
using Findings = Cli;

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

TEST_F(Shrink, NamesTheMachinePassAndGivesItsFaultOneTitleInAnySetting) {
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
    EXPECT_THAT(read(path),
                HasSubstr("\"or: wrong value after AMDGPU back-end (si-fold-operands)\""));
}

TEST_F(Shrink, NamesAFaultOfHalfRegistersByThatFeatureWhateverTheOperation) {
  for (std::string operation :
       {"call <2 x i16> @llvm.abs(<2 x i16> %v, i1 false)", "mul <2 x i16> %v, %v"}) {
    write("sum.ll", "define amdgpu_kernel void @f(ptr addrspace(1) %out, <2 x i16> %v) {\n"
                    "  %t = " +
                        operation +
                        "\n  %r = call i16 @llvm.vector.reduce.add(<2 x i16> %t)\n"
                        "  store i16 %r, ptr addrspace(1) %out\n  ret void\n}\n");
    run("rm -rf bug; lanecheck shrink sum.ll --target gfx1150 --isel global --backend-only "
        "--block 1 -o small.ll --finding bug");
    EXPECT_THAT(read("bug/finding.json"), HasSubstr("\"any operation, real-true16, GlobalISel: "));
    EXPECT_THAT(read("bug/report.md"), HasSubstr("right with `-mattr=-real-true16`"));
  }
}

TEST_F(Shrink, CutsALoopWithABranchToFifteenLines) {
  write("loop.ll", R"(define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  %inside = icmp ult i32 %i, 3
  br i1 %inside, label %then, label %join
then:
  %v = load i32, ptr addrspace(1) %in
  br label %join
join:
  %maybe = phi i32 [ 7, %loop ], [ %v, %then ]
  %next = add i32 %i, 2
  %ends = icmp eq i32 %next, 4
  br i1 %ends, label %done, label %loop
done:
  %r = select i1 %inside, i32 %maybe, i32 0
  store i32 %r, ptr addrspace(1) %out
  ret void
})");
  Invocation shrink = run("lanecheck shrink loop.ll --target gfx950 --isel global --backend-only "
                          "--block 1 -o small.ll");
  EXPECT_THAT(shrink.output, HasSubstr("G_PHI")) << shrink.errors;
  EXPECT_LE(linesOfIr(read("small.ll")), 15U);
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
  EXPECT_THAT(read("bug/finding.json"), HasSubstr("\"moves, under a branch, GlobalISel: wrong"));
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

constexpr llvm::StringLiteral wrongSums =
    "lanecheck sweep --json --jobs 1 --op gpu.all_reduce --type i32 --target gfx942 --block 24 ";

TEST_F(Findings, CasesOfOneFaultGiveOneFolderThatStockToolsReproduce) {
  EXPECT_EQ(run(wrongSums + "--known none --out out").status, 1);
  EXPECT_EQ(run("ls out/findings | wc -l").output, "1\n");
  EXPECT_EQ(run("cd out/findings/* && LC_ALL=C ls | xargs").output,
            "assembly.s case.mlir conversion.mlir finding.json lanes.svg lit-test.mlir "
            "middle-end.ll patterns.mlir report.md reproduce.sh source.mlir translation.ll\n");
  Invocation stock = run("cd out/findings/* && sh reproduce.sh && grep -c ds_bpermute out.s");
  EXPECT_EQ(stock.status, 0) << stock.errors;
  Invocation lit = run("cd out/findings/* && "
                       "sed -n '1s|%s|lit-test.mlir|g; 1s|// RUN: ||p' lit-test.mlir | sh -e");
  EXPECT_EQ(lit.status, 0) << lit.errors;
}

TEST_F(Findings, AKnownFindingIsCountedAndDoesNotFailTheRun) {
  Invocation sweep = run(wrongSums + "--out out");
  EXPECT_EQ(sweep.status, 0);
  EXPECT_THAT(sweep.errors, HasSubstr("0 new findings, 1 known"));
}

TEST_F(Findings, AFaultPlantedInTheSameOpAndTargetDoesNotHideBehindAKnownOne) {
  write("honest", "#!/bin/sh\nexec llc \"$@\"\n");
  // The loop over the lanes subtracts. The known fault is the fold of a constant operand.
  write("planted", "#!/bin/sh\nllc \"$@\" | sed 's/s_add_i32/s_sub_i32/'\n");
  std::string fuzz = "lanecheck fuzz --jobs 1 --op wave.reduce --kind add --type i32 --opt 2 "
                     "--target gfx942 --strategy native --isel dag ";
  Invocation honest = run("chmod +x honest planted;" + fuzz + "--llc ./honest --cases 150 --out a");
  EXPECT_THAT(honest.output, HasSubstr("0 new findings, 1 known"));
  Invocation planted = run(fuzz + "--llc ./planted --cases 8 --out b");
  EXPECT_EQ(planted.status, 1);
  EXPECT_THAT(planted.output, ContainsRegex("new .* amdgcn.wave.reduce.add: .* back-end"));
}

/// Checks the files in `seeds`, and one case that passes.
constexpr llvm::StringLiteral fuzzSeeds =
    "lanecheck fuzz --jobs 1 --corpus seeds --cases 1 --op scalar-chain --kind add --type i32 "
    "--target sm_80 ";

TEST_F(Findings, AFaultPlantedInTheBackEndDoesNotHideBehindAKnownOneThere) {
  write("first", "#!/bin/sh\nllc \"$@\" | sed 's/min.s32/max.s32/'\n");
  write("both", "#!/bin/sh\n./first \"$@\" | sed 's/min.u32/max.u32/'\n");
  run("chmod +x first both; mkdir seeds");
  for (std::string kind : {"smin", "umin"})
    write("seeds/" + kind + ".ll",
          llvm::formatv("; lanecheck: --target sm_80 --strategy native\n"
                        "define i32 @f(<4 x i32> %v) {{\n"
                        "  %r = call i32 @llvm.vector.reduce.{0}(<4 x i32> %v)\n  ret i32 %r\n}\n",
                        kind)
              .str());
  Invocation first = run(fuzzSeeds + "--llc ./first --known none --out a");
  EXPECT_THAT(first.output, HasSubstr("1 new finding, 0 known")) << first.errors;
  Invocation both = run(fuzzSeeds + "--llc ./both --known a --out b");
  EXPECT_THAT(both.output, HasSubstr("1 new finding, 1 known"));
  EXPECT_THAT(both.output, ContainsRegex("new .* umin: wrong value after NVPTX back-end"));
}

TEST_F(Findings, OneWithATitleOfTheFirstSchemeIsStillKnownAndStillReported) {
  run("mkdir seeds");
  write("seeds/minimum.ll", R"(; lanecheck: --target sm_60 --strategy tree
define half @f(<4 x half> %v) {
  %r = call nnan half @llvm.vector.reduce.fmin(<4 x half> %v)
  ret half %r
})");
  Invocation known =
      run(fuzzSeeds + "--known " LANECHECK_SOURCE_DIR "/tests/triage/scheme1 --out b");
  EXPECT_EQ(known.status, 0);
  EXPECT_THAT(known.output, ContainsRegex("known .* wrong-code-6bad452b"));
  run("lanecheck report b --out b");
  EXPECT_EQ(run("grep -q 'shuffle-chain minnum f16' b/*.html").status, 0);
}

TEST_F(Findings, OneWithATitleOfTheSecondSchemeIsStillKnown) {
  run("mkdir seeds");
  write("seeds/ones.ll", R"(; lanecheck: --target gfx1030 --backend-only
define <2 x i32> @f(<2 x i32> %v) {
  %r = or <2 x i32> %v, <i32 64, i32 -1>
  ret <2 x i32> %r
})");
  Invocation known = run(fuzzSeeds + "--known " LANECHECK_SOURCE_DIR "/tests/triage/scheme2");
  EXPECT_EQ(known.status, 0);
  EXPECT_THAT(known.output, ContainsRegex("known .* wrong-code-d83e2a29"));
}

TEST_F(Findings, AHangIsSavedOnlyAfterTheWholeTimeAndReplaysInATenthOfIt) {
  write("odd.ll", R"(define <1 x i32> @f(<1 x i24> %a, <1 x i24> %b) {
  %sum = add <1 x i24> %a, %b
  %wide = zext <1 x i24> %sum to <1 x i32>
  ret <1 x i32> %wide
})");
  Invocation shrink =
      run("lanecheck shrink odd.ll --target gfx1100 --backend-only --hang-time 1 -o small.ll");
  EXPECT_THAT(shrink.output, HasSubstr("ran past 1 s")) << shrink.errors;
  EXPECT_THAT(run("lanecheck check small.ll --hang-time 3").output, HasSubstr("ran past 0.3 s"));
}

TEST_F(Findings, TheCorpusIsCheckedFirstAndAFixedFindingIsNamed) {
  run("mkdir -p seeds known/old; cp cases/shuffle_chain.ll seeds; cp cases/fmax.ll "
      "known/old/case.ll");
  write("known/old/finding.json", R"({"format": 1, "id": "crash-0", "title": "an old crash"})");
  Invocation fuzz = run("lanecheck fuzz --cases 1 --op scalar-chain --corpus seeds --known known");
  EXPECT_EQ(fuzz.status, 1);
  EXPECT_THAT(fuzz.output, ContainsRegex("new .*vector-combine"));
  EXPECT_THAT(fuzz.output, ContainsRegex("fixed +crash-0 +an old crash"));
}

TEST_F(Findings, OneThatPtxasMadeIsNotCalledFixedWithoutPtxas) {
  // It knows no chip, which is as good as being absent.
  write("ptxas", "#!/bin/sh\n");
  std::string withoutPtxas = "chmod +x ptxas; PATH=$PWD:$PATH; ";
  std::string folder = LANECHECK_SOURCE_DIR "/corpus/known/nvptx-b128";
  Invocation check = run(withoutPtxas + "lanecheck check " + folder);
  EXPECT_THAT(check.output, ContainsRegex("undecided .* it takes ptxas"));
  EXPECT_THAT(check.output, Not(HasSubstr("fixed")));
  run("mkdir seeds; cp cases/fmax.ll seeds");
  Invocation fuzz = run(withoutPtxas + fuzzSeeds.str() + "--known " + folder);
  EXPECT_EQ(fuzz.status, 0) << fuzz.errors;
  EXPECT_THAT(fuzz.output, Not(HasSubstr("fixed")));
}

TEST_F(Findings, AKnownFindingOfAnotherFormatIsRefused) {
  run("mkdir -p known/future");
  write("known/future/finding.json", R"({"format": 2})");
  Invocation fuzz = run("lanecheck fuzz --cases 1 --known known");
  EXPECT_EQ(fuzz.status, 2);
  EXPECT_THAT(fuzz.errors, HasSubstr("another version of lanecheck"));
}

TEST_F(Findings, TheShippedOnesStillFailAndTheSeedsPass) {
  Invocation known = run("lanecheck check --json " LANECHECK_SOURCE_DIR "/corpus/known");
  EXPECT_THAT(known.all("verdict"), Not(IsEmpty()));
  for (auto [verdict, saved, reason] :
       llvm::zip_equal(known.all("verdict"), known.all("saved_verdict"), known.all("reason")))
    EXPECT_TRUE(verdict == saved || llvm::StringRef(reason).starts_with("it takes ptxas"))
        << reason;
  EXPECT_EQ(run("lanecheck check " LANECHECK_SOURCE_DIR "/corpus/seeds").status, 0);
}

} // namespace
} // namespace lanecheck
