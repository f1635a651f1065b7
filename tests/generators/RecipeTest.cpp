#include "generators/Ops.h"
#include "tests/generators/Samples.h"

#include <gmock/gmock.h>

namespace lanecheck::gen {
namespace {

using testing::HasSubstr;

/// Takes the first step that keeps the property, until there is none.
Recipe shrink(Recipe recipe, Target target, llvm::function_ref<bool(const Recipe &)> holds) {
  for (;;) {
    std::vector<Recipe> candidates = simplerRecipes(recipe, target);
    auto next = llvm::find_if(candidates, holds);
    if (next == candidates.end())
      return recipe;
    recipe = *next;
  }
}

TEST(Recipe, RepairLeavesAValidRecipeAlone) {
  for (const Batch &batch : sampleBatches(200))
    for (const Recipe &recipe : batch.recipes) {
      Recipe repaired = recipe;
      repair(repaired, batch.configuration.target);
      ASSERT_EQ(repaired, recipe) << render(recipe, batch.configuration.target);
    }
}

TEST(Recipe, APlainRecipeIsAShortFile) {
  Target target = targetNamed("gfx942");
  Recipe recipe{{{.op = Op::AllReduce, .isUniform = true}}, /*isKernel=*/true, {24}};
  EXPECT_EQ(render(recipe, target), R"(gpu.module @kernels {
  gpu.func @f0(%in: memref<24xi32>, %out: memref<24xi32>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<24xi32>
    %r = gpu.all_reduce add %v uniform {} : (i32) -> i32
    memref.store %r, %out[%x] : memref<24xi32>
    gpu.return
  }
}
)");
}

TEST(Recipe, ARepeatingChainOfOddLengthOverlapsItsHalves) {
  Recipe recipe{{{.op = Op::ShuffleChain, .shape = {3}, .flaw = Flaw::Repeats, .salt = 0}},
                /*isKernel=*/false};
  EXPECT_THAT(render(recipe, targetNamed("sm_90")), HasSubstr("<i32 1, i32 2, i32 poison>"));
}

TEST(Recipe, ShrinkingWithNothingToKeepEndsInAFewLines) {
  for (const Batch &batch : sampleBatches(40)) {
    Target target = batch.configuration.target;
    Recipe smallest = shrink(batch.recipes.front(), target, [](const Recipe &) { return true; });
    std::string text = render(smallest, target);
    EXPECT_LE(llvm::count(text, '\n'), 10) << text;
  }
}

TEST(Recipe, CasesOfOneFaultShrinkToOneRecipe) {
  Target target = targetNamed("gfx942");
  auto fails = [](const Recipe &recipe) {
    return recipe.reductions.front().op == Op::AllReduce &&
           !llvm::has_single_bit(recipe.block.threads());
  };
  unsigned count = 0;
  for (const Batch &batch : sampleBatches(3, {{.targets = {target}}, {Op::AllReduce}}))
    for (const Recipe &recipe : llvm::make_filter_range(batch.recipes, fails)) {
      // Whole warps stay whole.
      BlockSize block{recipe.block.threads() % 32 ? 3U : 96U};
      Recipe expected{{{.op = Op::AllReduce, .isUniform = true}}, /*isKernel=*/true, block};
      EXPECT_EQ(shrink(recipe, target, fails), expected) << render(recipe, target);
      ++count;
    }
  EXPECT_GT(count, 5U);
}

TEST(Names, AreParsedOrAnsweredWithTheChoices) {
  for (Op op : allOf<Op>())
    EXPECT_EQ(llvm::cantFail(parseOp(nameOf(op))), op);
  EXPECT_EQ(llvm::cantFail(parseOp("all_reduce")), Op::AllReduce);
  EXPECT_EQ(llvm::cantFail(parseOp("shuffle")), Op::GpuShuffle);
  EXPECT_EQ(llvm::cantFail(parseOp("dpp")), Op::UpdateDpp);
  EXPECT_EQ(llvm::cantFail(parseKind("umax")), Kind::UMax);
  EXPECT_EQ(llvm::cantFail(parseType("i37")), ScalarType::integer(37));
  EXPECT_EQ(llvm::cantFail(parseType("bf16")), bf16);
  EXPECT_THAT(llvm::toString(parseOp("reduce").takeError()), HasSubstr("gpu.subgroup_reduce"));
  EXPECT_THAT(llvm::toString(parseType("i129").takeError()), HasSubstr("i1 to i128"));
}

} // namespace
} // namespace lanecheck::gen
