// Which names of chips `--target` takes.
#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

using Chips = Cli;

TEST_F(Chips, EachNameThatLlvmHasIsJudgedOrIsSaidNotToBeModelled) {
  write("f.mlir", "gpu.module @m { gpu.func @k(%p: memref<i32>, %v: i32) kernel {\n"
                  "memref.store %v, %p[] : memref<i32>\ngpu.return } }");
  Invocation ran = run(R"(
    for triple in nvptx64 amdgcn; do llc -mtriple=$triple -mcpu=help 2>&1; done |
      sed -nE 's/^  ((sm_|gfx)[^ ]+) +- Select.*/\1/p' > names
    older='^(sm_[2-5].|gfx[6-8]..|gfx101.|gfx10-1-generic|gfx125.)$'
    grep -vE "$older" names | sed 's/^/--target=/' | xargs lanecheck check --json --block 1 f.mlir)");
  EXPECT_THAT(ran.all("verdict"), AllOf(SizeIs(Gt(60)), Each("proved"))) << ran.errors;
  for (const char *chip : {"sm_52", "gfx803", "gfx1010", "gfx1250"})
    EXPECT_THAT(run("lanecheck check f.mlir --target " + std::string(chip)).errors,
                HasSubstr("is not modelled"));
}

TEST_F(Chips, AnErratumBindsOnlyTheChipsThatHaveIt) {
  write("f.ll", "target triple = \"amdgcn-amd-amdhsa\"\n"
                "define amdgpu_kernel void @k() {\nret void\n}");
  auto verdictOn = [&](const std::string &chip) {
    return run("llc -mcpu=gfx1101 f.ll -o - | sed s/gfx1101/" + chip +
               "/ > f.s && lanecheck check --json f.ll --asm f.s")
        .all("verdict");
  };
  EXPECT_THAT(verdictOn("gfx1103"), ElementsAre("proved"));
  EXPECT_THAT(verdictOn("gfx1102"), ElementsAre("wrong-code"));
}

} // namespace
} // namespace lanecheck
