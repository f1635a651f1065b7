#include "harness/gate/Difference.h"
#include "harness/gate/Selection.h"

#include "llvm/Support/FormatVariadic.h"

#include <gmock/gmock.h>
#include <set>

using namespace lanecheck;
using namespace llvm;

TEST(Change, OnlyWhatIsWorseIsARegression) {
  using enum Verdict;
  using enum Change;
  const std::tuple<Verdict, Verdict, Change> rows[] = {
      {Proved, WrongCode, Regression},     {Declined, Crash, Regression},
      {Undecided, Race, Regression},       {WrongCode, Crash, Regression},
      {Tested, Declined, Regression},      {Undecided, Declined, Regression},
      {Crash, Crash, StillFailing},        {WrongCode, Proved, Fixed},
      {WrongCode, Declined, Fixed},        {WrongCode, Undecided, NewlyUndecided},
      {Proved, Undecided, NewlyUndecided}, {Declined, Tested, NewlyLowered},
      {Proved, Tested, Harmless},          {Undecided, Undecided, Harmless},
      {Declined, Declined, Harmless},
  };
  for (auto [base, patched, change] : rows)
    EXPECT_EQ(changeBetween(base, patched), change)
        << nameOf(base).str() << " to " << nameOf(patched).str();
}

static std::string essenceOf(const std::string &assembly) {
  return Listing(assembly).essenceOf("f");
}

/// `f` calls `helper` and reads `table`; `other` is a bystander.
static std::string ptx(const char *label = "0", const char *helper = "1", const char *table = "2",
                       const char *other = "3") {
  return formatv(R"(.version 8.8
.global .align 4 .u32 table = {2};
.func helper()
{{
	mov.b32 %r1, {1};
}
.visible .entry f(
)
{{
$L__BB{0}_1: // comment {0}
	ld.global.u32 %r1, [table];
	call.uni helper, ();
	bra.uni $L__BB{0}_1;
}
.visible .func (.param .b32 result) other(
)
{{
	mov.b32 %r1, {3};
}
)",
                 label, helper, table, other);
}

TEST(Listing, LabelsCommentsAndBystandersDoNotCountButCalleesAndDataDo) {
  EXPECT_EQ(essenceOf(ptx()), essenceOf(ptx("7", "1", "2", "9")));
  EXPECT_NE(essenceOf(ptx()), essenceOf(ptx("0", "9")));
  EXPECT_NE(essenceOf(ptx()), essenceOf(ptx("0", "1", "9")));
}

TEST(Listing, EveryStatementOfAPtxLineCounts) {
  // That is how LLVM takes one half of a register before sm_70.
  auto taking = [](const std::string &halves) {
    return ".version 8.8\n.visible .entry f(\n)\n{\n\t{ .reg .b16 tmp; mov.b32 {" + halves +
           "}, %r1; }\n}\n";
  };
  EXPECT_NE(essenceOf(taking("tmp, %rs1")), essenceOf(taking("%rs1, tmp")));
  EXPECT_EQ(Listing(taking("tmp, %rs1")).sizeOf("f").instructions, 1U);
}

static std::string amdgcn(const char *target = "1", const char *mode = "3",
                          const char *offset = "0") {
  return formatv(R"(	.type	f,@function
f:
.LBB0_1:
	global_load_dwordx2 v[2:3], v0, s[0:1]
	v_mov_b32_e32 v4, 0
.LBB0_2:
	v_add_f32_e32 v1, v3, v4
	global_store_dword v0, v1, s[0:1]
	s_branch .LBB0_{0}
	.amdhsa_kernel f
		.amdhsa_float_denorm_mode_32 {1}
	.end_amdhsa_kernel
	.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .offset:         {2}
    .name:           f
amdhsa.target:   amdgcn-amd-amdhsa--gfx900
)",
                 target, mode, offset);
}

TEST(Listing, BranchTargetsModesAndArgumentOffsetsCount) {
  EXPECT_NE(essenceOf(amdgcn()), essenceOf(amdgcn("2")));
  EXPECT_NE(essenceOf(amdgcn()), essenceOf(amdgcn("1", "0")));
  EXPECT_NE(essenceOf(amdgcn()), essenceOf(amdgcn("1", "3", "8")));
}

TEST(Listing, DepthFollowsRegistersThroughRanges) {
  EXPECT_EQ(Listing(amdgcn()).sizeOf("f"), (CodeSize{.instructions = 5, .depth = 3}));
}

TEST(Selection, TheSliceHasAnIntegerSumOfEveryClusterSizeOnEveryTarget) {
  std::set<std::pair<std::string, unsigned>> seen;
  MatrixWalk walk = cantFail(MatrixWalk::over({.ops = {gen::Op::SubgroupReduce}}, 5));
  for (const gen::Batch &batch : walk.sizes({}, 9999))
    for (const gen::Recipe &recipe : batch.recipes)
      if (const gen::Reduction &reduction = recipe.reductions.front();
          reduction.kind == gen::Kind::Add && reduction.type == ScalarType::integer(32))
        seen.emplace(batch.configuration.target.name(), reduction.clusterSize);
  for (Target target : allTargets())
    for (unsigned size = 2; size <= 32; size *= 2)
      EXPECT_TRUE(seen.contains({target.name(), size})) << target.name() << " " << size;
}

TEST(Selection, CasesNearALeadKeepItsOpAndConfigurationAndVaryTheRest) {
  Target target = cantFail(Target::parse("gfx942"));
  Lead lead = {{.reductions = {{.op = gen::Op::SubgroupReduce}}}, {target, Strategy::Dpp, 3}};
  gen::repair(lead.recipe, target);
  std::set<std::string> texts;
  for (const gen::Batch &batch : cantFail(casesNear(lead, {}, 1, 64))) {
    EXPECT_EQ(batch.configuration, lead.configuration);
    for (const gen::Recipe &recipe : batch.recipes) {
      EXPECT_EQ(recipe.reductions.front().op, gen::Op::SubgroupReduce);
      texts.insert(gen::render(recipe, target));
    }
  }
  EXPECT_GT(texts.size(), 32U);
}
