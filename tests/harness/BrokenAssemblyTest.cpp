// Takes what the real toolchain emits, breaks it in one place, and expects the judge to notice.
#include "harness/check/CaseOptions.h"
#include "harness/check/SourceFile.h"

#include "llvm/Support/Regex.h"

#include <gtest/gtest.h>

using namespace llvm;

namespace lanecheck {
namespace {

struct Breakage {
  StringRef file, target;
  Strategy strategy;
  /// The first match is replaced.
  StringRef pattern, replacement;
};

void expectCaught(const Breakage &breakage) {
  Checker checker;
  SourceFile file =
      cantFail(SourceFile::read(LANECHECK_SOURCE_DIR "/tests/cli/cases/" + breakage.file.str()));
  SourceModule module = cantFail(checker.read(file.buffer(), file.language));
  std::vector<Case> cases =
      cantFail(planCases(module, {{.targets = {cantFail(Target::parse(breakage.target))},
                                   .strategies = {breakage.strategy}}}));
  std::vector<Lowering> lowerings = cantFail(checker.lower(module, cases));
  Result intact = checker.judge(module, cases, lowerings).at(0);
  ASSERT_EQ(nameOf(intact.verdict).str(), "proved") << intact.reason;

  std::shared_ptr<const std::string> &assembly = lowerings[0].assembly;
  std::string broken = Regex(breakage.pattern, Regex::Newline).sub(breakage.replacement, *assembly);
  ASSERT_NE(broken, *assembly);
  assembly = std::make_shared<std::string>(broken);
  Result result = checker.judge(module, cases, lowerings).at(0);
  EXPECT_EQ(nameOf(result.verdict).str(), "wrong-code") << result.reason << "\n" << broken;
  EXPECT_NE(result.input, "");
}

TEST(BrokenAssembly, AWrongShuffleOffsetIsCaught) {
  expectCaught(
      {"subgroup_add.mlir", "sm_90", Strategy::Shuffle, "(shfl.sync.bfly.*), 4, 31", "\\1, 2, 31"});
}

TEST(BrokenAssembly, AWrongDppControlIsCaught) {
  expectCaught({"subgroup_add.mlir", "gfx942", Strategy::Dpp, "row_half_mirror", "row_shr:4"});
  expectCaught({"subgroup_add_i32.mlir", "gfx1100", Strategy::Dpp, "quad_perm:.2,3,0,1.",
                "quad_perm:[2,3,0,3]"});
}

TEST(BrokenAssembly, ADroppedElementIsCaught) {
  expectCaught({"fadd_reassoc.ll", "sm_90", Strategy::Tree, "add[a-z.]*f32(.*), %[a-z0-9]+;",
                "mov.b32\\1;"});
  expectCaught(
      {"fmax.ll", "gfx942", Strategy::Native, "(v_max3_f32 .*, (v[0-9]+)), v[0-9]+", "\\1, \\2"});
}

TEST(BrokenAssembly, AReorderedOrderedSumIsCaught) {
  expectCaught({"fadd_ordered.ll", "gfx942", Strategy::Native,
                "(v_add_f32.*, v2\n)(.*v_add_f32.*, v3\n)", "\\2\\1"});
}

} // namespace
} // namespace lanecheck
