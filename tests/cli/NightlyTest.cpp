// Campaigns that go on night after night in one folder, while their toolchain changes.
#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

class Nights : public Cli {
protected:
  /// Each fault is a command of `sed` on the assembly. `prologue` runs first.
  void rebuild(const std::string &faults, const std::string &prologue = "") const {
    write("llc", "#!/bin/bash\n" + prologue + "\nllc \"$@\" | sed '" + faults + "'\n");
    run("chmod +x llc; mkdir -p known");
  }

  Invocation fuzz(const std::string &options) const {
    return run(
        "lanecheck fuzz --llc ./llc --op llvm.vector.reduce --kind smin --kind umin --type i32 "
        "--target sm_80 --strategy native --opt 2 --known known --out out " +
        options);
  }

  /// The campaign and its report must agree.
  bool isRed(const std::string &options = "") const {
    Invocation night = fuzz("--cases 12 " + options);
    EXPECT_EQ(run("lanecheck report out --known known --out out").status, night.status)
        << night.output;
    EXPECT_LE(night.status, 1) << night.errors;
    return night.status == 1;
  }

  static inline const std::string signedFault = "s/min.s32/max.s32/;",
                                  unsignedFault = "s/min.u32/max.u32/;";
};

TEST_F(Nights, OfAWeekAreRedExactlyWhenSomethingIsNew) {
  rebuild("");
  EXPECT_FALSE(isRed());
  rebuild(signedFault);
  EXPECT_TRUE(isRed());
  EXPECT_FALSE(isRed());
  EXPECT_THAT(read("out/report.md"), ContainsRegex("\\| open .* smin"));

  run("mv out/findings/* known");
  EXPECT_FALSE(isRed());
  EXPECT_THAT(read("out/report.md"), ContainsRegex("\\| known .* smin"));

  rebuild(signedFault + unsignedFault);
  EXPECT_TRUE(isRed());
  EXPECT_THAT(read("out/report.md"), ContainsRegex("\\| new .* umin"));

  rebuild(signedFault);
  run("rm -r out/findings/*");
  EXPECT_FALSE(isRed());
  EXPECT_THAT(read("out/report.md"), Not(HasSubstr("umin")));

  rebuild(signedFault + unsignedFault);
  EXPECT_TRUE(isRed());
}

TEST_F(Nights, WithASeedEachAreRedOnlyOnce) {
  rebuild(signedFault);
  EXPECT_TRUE(isRed("--seed 1"));
  EXPECT_FALSE(isRed("--seed 2"));
}

TEST_F(Nights, GiveTheSameFindingsAndCountsWhateverTheJobs) {
  rebuild(signedFault + unsignedFault);
  std::string report = "; lanecheck report --json out --out out | grep finding; rm -r out";
  std::string serial = fuzz("--cases 16 --jobs 1 >&2" + report).output;
  EXPECT_THAT(serial, AllOf(HasSubstr("smin"), HasSubstr("umin")));
  EXPECT_EQ(fuzz("--cases 16 --jobs 3 >&2" + report).output, serial);
}

TEST_F(Nights, AreNotRedForWhatTheBaseHasToo) {
  std::string sweep = "lanecheck sweep --op gpu.all_reduce --kind add --type i32 --target gfx942 "
                      "--block 24 --cases 1 --known none --base " LLVM_PREFIX " --out old";
  Invocation old = run(sweep);
  EXPECT_EQ(old.status, 0) << old.errors;
  EXPECT_THAT(old.output, ContainsRegex("base .* gpu.all_reduce"));
  EXPECT_EQ(run("lanecheck report old --known none --out old").status, 0);
  rebuild(signedFault);
  EXPECT_TRUE(isRed("--base " LLVM_PREFIX));
}

/// The compiler stands still as soon as a failure waits to be reduced.
constexpr const char *stallsReduction =
    "if [[ -e stall ]] && compgen -G 'out/findings/*' >&2; then sleep 600; fi";

TEST_F(Nights, EndInTheMiddleOfAReductionWhichTheNextTakesUp) {
  rebuild(signedFault, stallsReduction);
  run("touch stall; mkdir seeds");
  write("seeds/least.ll", R"(; lanecheck: --target sm_80 --strategy native
define i32 @f(<4 x i32> %v) {
  %r = call i32 @llvm.vector.reduce.smin(<4 x i32> %v)
  ret i32 %r
})");
  Invocation cut = fuzz("--time 2 --cases 1 --corpus seeds");
  EXPECT_EQ(cut.status, 1) << cut.errors;
  EXPECT_THAT(cut.output, HasSubstr("not yet reduced"));
  run("rm stall; cp -r out copy");
  EXPECT_THAT(run("lanecheck check --json out/findings --llc ./llc").all("verdict"),
              Contains("wrong-code"));

  Invocation next = fuzz("--time 0.000001");
  EXPECT_THAT(next.output, AllOf(ContainsRegex("open .* smin"), Not(HasSubstr("not yet reduced"))));
  EXPECT_NE(next.status, 1);

  EXPECT_EQ(run("lanecheck shrink copy --llc ./llc").status, 0);
  EXPECT_EQ(run("ls copy/findings").output, run("ls out/findings").output);
}

} // namespace
} // namespace lanecheck
