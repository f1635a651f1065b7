#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

/// The code is wrong on one input, which no search finds.
class GivenInput : public Cli {
protected:
  GivenInput() {
    write("f.ll", source("%q"));
    write("wrong.ll", source("%bad"));
  }

  static std::string source(const std::string &result) {
    return R"(define i32 @f(i32 %a, i32 %b) {
  %q = udiv i32 %a, %b
  %square = mul i32 %q, %q
  %cube = mul i32 %square, %q
  %hit = icmp eq i32 %cube, 1236823255
  %bad = select i1 %hit, i32 0, i32 %q
  ret i32 )" +
           result + "\n}\n";
  }

  Invocation check(const std::string &input, const std::string &code = "f.ll") const {
    return run("llc -mtriple=nvptx64 -mcpu=sm_90 " + code +
               " -o f.ptx && lanecheck check --json --target sm_90 f.ll --asm f.ptx --input '" +
               input + "'");
  }

  void expectRefusal(const std::string &input, const std::string &reason) const {
    Invocation refused = check(input);
    EXPECT_THAT(refused.all("verdict"), ElementsAre("undecided")) << input;
    EXPECT_THAT(refused.all("reason"), ElementsAre("the given input is refused: " + reason));
  }
};

TEST_F(GivenInput, IsJudgedThoughZeroInOtherLanesIsUndefined) {
  for (const char *input : {"a@3=3703701 b@3=3", "a@0..31=3703701 b@0..31=3", "a=3703701 b=3"})
    EXPECT_THAT(check(input, "wrong.ll").all("input"), ElementsAre(HasSubstr("=3703701"))) << input;
  EXPECT_THAT(check("a@3=1234567", "wrong.ll").all("input"), ElementsAre(HasSubstr("a@3=1234567")));
  EXPECT_THAT(check("a@3=3703701 b@3=3").all("verdict"), ElementsAre("proved"));
}

TEST_F(GivenInput, IsRefusedWithTheReason) {
  expectRefusal("a@3=1 b@3=0", "on these values, the source has undefined behaviour");
  expectRefusal("a=4294967296", "a=4294967296 does not fit i32");
  expectRefusal("a=1.5", "a=1.5 does not fit i32");
  for (std::string entry : {"c=1", "a@32=1", "a[0]=1"})
    expectRefusal("b=1 " + entry,
                  entry + " names nothing that the function reads; it reads a@0..31, b@0..31");
}

TEST_F(GivenInput, WithABadRangeIsAnErrorOfUsage) {
  for (const char *input : {"a@3..0=1", "a@0..99999=1", "a[0..99999999999999999999999]=1"}) {
    Invocation bad = check(input);
    EXPECT_EQ(bad.status, 2);
    EXPECT_THAT(bad.errors, HasSubstr("the range"));
  }
}

TEST_F(GivenInput, InAHeaderMayNameWhatIsGone) {
  write("saved.ll", "; lanecheck-input: gone=1 b@3=0\n" + source("%q"));
  EXPECT_THAT(run("lanecheck check --json --target sm_90 saved.ll").all("verdict"),
              ElementsAre("proved"));
}

} // namespace
} // namespace lanecheck
