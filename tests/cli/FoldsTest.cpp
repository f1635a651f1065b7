// Folds and scans over tuples: against plain loops, through LLVM, and by a region.
#include "tests/cli/Cli.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace testing;

namespace lanecheck {
namespace {

class Folds : public Cli {
protected:
  using Names = std::vector<std::string>;

  Invocation check(unsigned threads, const Names &kernels, const std::string &options) const {
    return run(
        llvm::formatv("lanecheck check cases/folds/folds.cu --json --strategy native --block {0} "
                      "--clang-flag=-DTHREADS={0} --clang-flag=-nogpuinc --clang-flag=-nogpulib "
                      "--clang-flag=--cuda-feature=+ptx80 --function {1} {2}",
                      threads, llvm::join(kernels, " --function "), options));
  }

  /// The parallel form's PTX, against the loop.
  Names againstLoop(unsigned threads, const Names &kernels, const char *fault = "none") const {
    Invocation compiled = run(llvm::formatv(
        "clang -x cuda --cuda-device-only -nogpuinc -nogpulib --offload-arch=sm_90 "
        "--cuda-feature=+ptx80 -O2 -S -DTHREADS={0} -DFAULT={1} cases/folds/folds.cu -o folds.ptx",
        threads, fault));
    EXPECT_TRUE(compiled.succeeded()) << compiled.errors;
    return check(threads, kernels, "--clang-flag=-DLOOP --asm folds.ptx").all("verdict");
  }

  const Names all = {"argmax",        "argmax_f32",       "recurrence", "reverse_recurrence",
                     "segmented_max", "exclusive_product"};
};

TEST_F(Folds, EachKindIsProvedAgainstItsLoopInAFullWorkgroup) {
  EXPECT_EQ(againstLoop(1024, all), Names(all.size(), "proved"));
}

TEST_F(Folds, ATieBrokenTheWrongWayIsCaught) {
  EXPECT_EQ(againstLoop(1024, {"argmax", "argmax_f32"}, "tie"), Names(2, "wrong-code"));
}

TEST_F(Folds, SoIsOneThatASingleThreadBreaks) {
  EXPECT_EQ(againstLoop(1024, {"argmax"}, "one_tie"), Names{"wrong-code"});
}

TEST_F(Folds, SwappedOperandsAreCaught) {
  EXPECT_EQ(againstLoop(1024, {"recurrence", "segmented_max"}, "swapped"), Names(2, "wrong-code"));
}

TEST_F(Folds, AMissingCarryBetweenWavesIsCaught) {
  EXPECT_EQ(againstLoop(1024, {"recurrence", "segmented_max"}, "carry"), Names(2, "wrong-code"));
}

TEST_F(Folds, AnArgmaxThatIsNotAssociativeWithNaNsIsCaught) {
  EXPECT_EQ(againstLoop(128, {"argmax_f32"}, "keeps_nan"), Names{"wrong-code"});
}

TEST_F(Folds, CodeWithTheSourcesOwnTreeIsProvedOnBothVendors) {
  EXPECT_EQ(check(128, all, "--target sm_90 --target gfx942").all("verdict"),
            Names(2 * all.size(), "proved"));
}

TEST_F(Folds, ItsElementsMayLeaveChoicesToTheCompiler) {
  EXPECT_EQ(check(128, {"scaled_argmax"}, "--target sm_90 --target gfx942").all("verdict"),
            Names(2, "proved"));
}

TEST_F(Folds, AnyTreeIsRightForARegion) {
  EXPECT_EQ(run("lanecheck check cases/folds/regions.mlir --json --block 128 --target sm_90 "
                "--target gfx942")
                .all("verdict"),
            Names(6, "proved"));
}

TEST_F(Folds, LoweredIrMayKeepARegionButNotChangeIt) {
  auto verdictsFor = [&](const std::string &edit) {
    run("sed '" + edit + "' cases/folds/regions.mlir > lowered.mlir");
    return run("lanecheck check cases/folds/regions.mlir --lowered lowered.mlir --json --block 8 "
               "--target sm_90 --function argmax")
        .all("verdict");
  };
  EXPECT_THAT(verdictsFor("s/earlier/sooner/"), ElementsAre("proved"));
  EXPECT_THAT(verdictsFor("s/cmpi slt/cmpi sgt/"), ElementsAre("wrong-code"));
}

TEST_F(Folds, ARegionWithNoLawsIsRefutedWhereItsTreesAgree) {
  write("first.ptx", R"(.version 8.0
    .target sm_90
    .address_size 64
    .visible .entry any(.param .u64 in, .param .u64 out) {
      .reg .b32 %r<2>;
      .reg .b64 %rd<3>;
      ld.param.u64 %rd0, [in];
      ld.param.u64 %rd1, [out];
      mov.u32 %r0, %tid.x;
      mad.wide.u32 %rd2, %r0, 4, %rd1;
      ld.global.b32 %r1, [%rd0];
      st.global.b32 [%rd2], %r1;
      ret;
    })");
  auto verdictsFor = [&](const char *block) {
    return run("lanecheck check cases/folds/regions.mlir --json --function any --asm first.ptx "
               "--block " +
               llvm::Twine(block))
        .all("verdict");
  };
  EXPECT_THAT(verdictsFor("1"), ElementsAre("proved"));
  EXPECT_THAT(verdictsFor("8"), ElementsAre("wrong-code"));
}

} // namespace
} // namespace lanecheck
