// Divisions, square roots and elementary functions on AMD's chips, with no tolerance.
#include "tests/cli/AmdKernels.h"

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

class AmdMath : public AmdKernels {
protected:
  /// `step` makes `%r` of `%a` and `%b`. `!0` allows 2.5 ulps.
  static std::string function(StringRef type, const Twine &step, bool flushes = false) {
    return ("define " + type + " @f(" + type + " %a, " + type + " %b) " +
            (flushes ? R"("denormal-fp-math-f32"="preserve-sign")" : "") + " {\n" + step +
            "\nret " + type + " %r\n}\n!0 = !{float 2.5}\n")
        .str();
  }
  static std::string division(StringRef type, StringRef flags = "", StringRef metadata = "",
                              bool flushes = false) {
    return function(type, "%r = fdiv " + flags + " " + type + " %a, %b" + metadata, flushes);
  }
  static std::string call(StringRef name, StringRef type, StringRef flags = "",
                          bool flushes = false) {
    return function(
        type, "%r = call " + flags + " " + type + " @llvm." + name + "(" + type + " %a)", flushes);
  }
  std::string verdictOf(StringRef source, StringRef edit = "", StringRef lowered = "") const {
    return StringRef(judgeAs(source, lowered.empty() ? source : lowered, edit, "--block 1"))
        .split(':')
        .first.str();
  }
};

INSTANTIATE_TEST_SUITE_P(Chips, AmdMath, Values("gfx900", "gfx942", "gfx1201"), nameOfChip);

TEST_P(AmdMath, AnExactDivisionIsProvedWithItsOperandsInOrder) {
  for (StringRef type : {"half", "float", "double"}) {
    EXPECT_EQ(verdictOf(division(type)), "proved") << type.str();
    EXPECT_EQ(verdictOf(division(type), "", replaced(division(type), "%a, %b\n", "%b, %a\n")),
              "wrong-code")
        << type.str();
  }
}

TEST_P(AmdMath, ADamagedDivisionDoesNotPass) {
  EXPECT_EQ(verdictOf(division("float"), "0,/v_fma_f32/s/, 1\\.0/, 0.5/"), "undecided");
  std::string flushing = division("float", "", "", /*flushes=*/true);
  EXPECT_EQ(verdictOf(flushing), "proved");
  EXPECT_EQ(verdictOf(flushing, "s/s_setreg.*|s_denorm_mode.*/s_nop 0/"), "undecided");
  EXPECT_EQ(verdictOf(division("float"), "", division("float", "afn")), "wrong-code");
}

TEST_P(AmdMath, AnInexactDivisionMustStillScaleItsOperands) {
  std::string loose = division("float", "", ", !fpmath !0");
  EXPECT_EQ(verdictOf(loose), "proved");
  EXPECT_EQ(verdictOf(division("float", "", ", !fpmath !0", /*flushes=*/true)), "proved");
  EXPECT_EQ(verdictOf(division("double", "afn")), "proved");
  EXPECT_THAT(verdictOf(loose, "", division("float", "afn")), AnyOf("wrong-code", "undecided"));
}

TEST_P(AmdMath, EachFunctionIsProvedAndItsArgumentIsChecked) {
  for (StringRef name : {"sqrt", "exp", "exp2", "log", "amdgcn.rsq"}) {
    std::string source = call(name, "float");
    EXPECT_EQ(verdictOf(source), "proved") << name.str();
    EXPECT_EQ(verdictOf(call(name, "float", "afn", /*flushes=*/true)), "proved") << name.str();
    EXPECT_EQ(verdictOf(source, "", replaced(source, "(float %a)", "(float %b)")), "wrong-code")
        << name.str();
  }
  EXPECT_EQ(verdictOf(call("sqrt", "double")), "proved");
  EXPECT_EQ(verdictOf(call("exp", "half")), "proved");
}

TEST_P(AmdMath, ADamagedExpansionIsNotProved) {
  EXPECT_NE(verdictOf(call("exp", "float"), "s/0x32a5705f/0x32a57060/"), "proved");
  EXPECT_NE(verdictOf(call("exp", "float"), "", call("exp", "float", "afn")), "proved");
  EXPECT_NE(verdictOf(call("log", "float"), "s/0, 32,/0, 0,/"), "proved");
  EXPECT_NE(verdictOf(call("exp2", "float"), "", call("amdgcn.exp2", "float")), "proved");
  EXPECT_EQ(verdictOf(call("sqrt", "float"), "", call("amdgcn.sqrt", "float")), "wrong-code");
}

} // namespace
} // namespace lanecheck
