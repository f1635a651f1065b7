#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

using Guidance = Cli;
using LibFuzzer = Cli;

/// Quick cases. The first 1,150 or so are random.
constexpr llvm::StringLiteral fuzz =
    "lanecheck fuzz --json --op llvm.vector.reduce --kind xor --type i32 --target sm_90 "
    "--strategy native --backend-only --opt 1 --block 1 ";

/// LLVM 22 gets a block of this size wrong.
constexpr llvm::StringLiteral failingInput = R"({"target": "gfx942", "opt": 3, "block": "24",
  "reductions": [{"op": "gpu.all_reduce", "uniform": true, "kind": "add", "feed": "negate",
                  "use": "extend", "space": "global", "salt": 123456}]})";
/// The stack that libFuzzer prints for it is no report of a sanitizer's, and slow to symbolise.
constexpr llvm::StringLiteral crashingFuzzer =
    "ASAN_OPTIONS=symbolize=0 UBSAN_OPTIONS=symbolize=0 lanecheck-fuzzer --known=none ";
constexpr llvm::StringLiteral passingInput = R"({"target": "sm_90", "reductions": [{}]})";

TEST_F(Guidance, ChoosesTheSameCasesWhateverTheJobsAndItsOwnByDefault) {
  auto corpusAfter = [&](const llvm::Twine &options) {
    EXPECT_EQ(run("rm -rf lanecheck-out;" + fuzz + "--cases 1500 " + options).cases(), 1500);
    llvm::json::Value record =
        llvm::cantFail(llvm::json::parse(run("cat lanecheck-out/campaigns/*").output));
    return *record.getAsObject()->getObject("guide")->get("corpus");
  };
  llvm::json::Value serial = corpusAfter("--jobs 1");
  EXPECT_TRUE(corpusAfter("--jobs 3") == serial);
  EXPECT_THAT(*serial.getAsArray(), Not(IsEmpty()));
}

TEST_F(Guidance, WhenOffCountsFeaturesAndKeepsNoCorpus) {
  EXPECT_THAT(run(fuzz + "--cases 20 --unguided").errors,
              ContainsRegex("[1-9][0-9,]* features seen so far\n"));
  EXPECT_THAT(run("cat lanecheck-out/campaigns/*").output, HasSubstr(R"("corpus":[])"));
}

TEST_F(Guidance, TakesUpARecordThatHasOutgrownTheLimitOnInputFiles) {
  run(fuzz + "--cases 5");
  ASSERT_EQ(run(R"(head -c 65M /dev/zero | tr '\0' ' ' >> lanecheck-out/campaigns/*)").status, 0);
  EXPECT_THAT(run(fuzz + "--cases 5").errors, HasSubstr("going on after 5 cases"));
}

TEST_F(LibFuzzer, HasHelpWithExamples) {
  Invocation help = run("lanecheck-fuzzer --help");
  EXPECT_THAT(help.output, AllOf(HasSubstr("--known="), HasSubstr("Examples:")));
  EXPECT_EQ(help.status, 0);
  EXPECT_EQ(run("lanecheck-fuzzer --nope").status, 2);
}

TEST_F(LibFuzzer, GrowsACorpusFromNothingAndMergesIt) {
  for (size_t spaces = 0; spaces < 4; ++spaces)
    write("alike/" + std::to_string(spaces), passingInput.str() + std::string(spaces, ' '));
  // A second is kept where lanecheck itself has edge counters.
  EXPECT_THAT(
      run("mkdir merged && lanecheck-fuzzer -merge=1 merged alike && ls merged | wc -l").output,
      AnyOf("1\n", "2\n"));
  run("mkdir grown && lanecheck-fuzzer -seed=1 -runs=30 grown");
  EXPECT_GT(std::stoi(run("grep -l reductions grown/* | wc -l").output), 2);
}

TEST_F(LibFuzzer, CrashesOnAFindingUnlessItIsKnown) {
  write("input", failingInput);
  EXPECT_EQ(run("lanecheck-fuzzer input").status, 0);
  Invocation crash = run(crashingFuzzer + "input");
  EXPECT_NE(crash.status, 0);
  EXPECT_THAT(crash.errors, HasSubstr("DEDUP_TOKEN: wrong-code-"));
  EXPECT_THAT(run("lanecheck check --json lanecheck-out/findings").all("verdict"),
              ElementsAre("wrong-code"));
}

TEST_F(LibFuzzer, MinimisesACrash) {
  write("input", failingInput);
  run(crashingFuzzer + "-minimize_crash=1 -seed=1 -runs=30 -exact_artifact_path=small "
                       "input");
  EXPECT_THAT(read("small"), AllOf(HasSubstr("gpu.all_reduce"), Not(HasSubstr("negate"))));
  EXPECT_NE(run(crashingFuzzer + "small").status, 0);
}

} // namespace
} // namespace lanecheck
