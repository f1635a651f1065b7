#include "tests/cli/Cli.h"

#include "llvm/Support/FormatVariadic.h"

using namespace testing;

namespace lanecheck {
namespace {

using Findings = Cli;

constexpr llvm::StringLiteral wrongSums =
    "lanecheck sweep --json --jobs 1 --op gpu.all_reduce --type i32 --target gfx942 --block 24 ";

TEST_F(Findings, CasesOfOneFaultGiveOneFolderThatStockToolsReproduce) {
  EXPECT_EQ(run(wrongSums + "--known none --out out").status, 1);
  EXPECT_EQ(run("ls out/findings | wc -l").output, "1\n");
  EXPECT_EQ(run("cd out/findings/* && LC_ALL=C ls | xargs").output,
            "assembly.s before.mlir case.mlir conversion.mlir finding.json lanes.svg lit-test.mlir "
            "lower.sh middle-end.ll patterns.mlir report.md reproduce.sh source.mlir "
            "translation.ll wrong.check\n");
  EXPECT_EQ(run("sh out/findings/*/reproduce.sh").status, 1);
  Invocation stock = run("cd out/findings/* && sh lower.sh && grep -c ds_bpermute out.s");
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

TEST_F(Findings, BrokenMachineCodeIsKnownWhateverVerdictItEndsIn) {
  run("mkdir seeds known; cp -r " LANECHECK_SOURCE_DIR "/corpus/known/carry-left-in-scc known/a;"
      "grep -v lanecheck-found known/a/case.ll > seeds/carry.ll;"
      "sed -i 's/\"invalid/\"crash/' known/a/finding.json");
  EXPECT_THAT(run(fuzzSeeds + "--known known").output,
              ContainsRegex("0 new findings, 1 known.* crash-"));
}

TEST_F(Findings, CheckSaysWhichKnownOneAFailureIsAndStillFails) {
  std::string check = "lanecheck check cases/all_reduce_add.mlir --target gfx942 --block 24 ";
  Invocation known = run(check + "--json");
  EXPECT_THAT(known.all("known"), ElementsAre("wrong-code-e45a103a"));
  EXPECT_EQ(known.status, 1);
  EXPECT_THAT(run(check).output, HasSubstr("corpus/known/rocdl-shuffle-width"));
  EXPECT_THAT(run(check + "--json --known none").all("known"), IsEmpty());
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

TEST_F(Findings, TheShippedOnesStillFailAndAreKnownAndTheSeedsPass) {
  Invocation known = run("lanecheck check --json " LANECHECK_SOURCE_DIR "/corpus/known");
  EXPECT_THAT(known.all("verdict"), Not(IsEmpty()));
  for (auto [verdict, saved, reason] :
       llvm::zip_equal(known.all("verdict"), known.all("saved_verdict"), known.all("reason")))
    EXPECT_TRUE(verdict == saved || llvm::StringRef(reason).starts_with("it takes ptxas"))
        << reason;
  for (const llvm::json::Object &result : known.objects())
    EXPECT_TRUE(result.get("known") || result.getString("verdict") == "undecided")
        << result.getString("file").value_or("").str();
  EXPECT_EQ(run("lanecheck check " LANECHECK_SOURCE_DIR "/corpus/seeds").status, 0);
}

} // namespace
} // namespace lanecheck
