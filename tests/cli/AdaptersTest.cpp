// What holds for every kind of toolchain. To add a kind, add its row.
#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

struct Kind {
  const char *name, *source;
  /// Options with which the source is lowered rightly, and wrongly.
  std::string right, wrong;
  /// Empty for one that lowers nothing, so that there is nothing to shrink or blame.
  std::string blame;
  bool makesAssembly = true;

  friend std::ostream &operator<<(std::ostream &out, const Kind &kind) { return out << kind.name; }
};

const std::string plugin = "--pass-plugin " FAULTY_PLUGIN,
                  mlirPlugin = "--mlir-plugin " MLIR_PLUGIN " --mlir-pipeline ",
                  oddFault = " --llvm-flag=-unroll-fault=odd-i16",
                  toBinary = "'unroll-reductions,convert-vector-to-llvm,"
                             "gpu-lower-to-nvvm-pipeline{cubin-format=isa cubin-chip=sm_90 "
                             "cubin-features=+ptx80}'";

const Kind kinds[] = {
    {"Upstream", "product.ll", plugin, plugin + " --llvm-flag=-plant=miscompile",
     "middle-end plant-faults"},
    {"Passes", "product.ll", plugin + " --passes instcombine,plant-faults",
     plugin + " --passes instcombine,plant-faults --llvm-flag=-plant=miscompile",
     "middle-end plant-faults"},
    {"MlirPipeline", "sum.mlir", mlirPlugin + "'gpu.module(unroll-reductions,cse)'",
     mlirPlugin + "'gpu.module(unroll-reductions,cse)'" + oddFault,
     "mlir-pipeline unroll-reductions"},
    {"MlirPipelineToABinary", "sum.mlir", mlirPlugin + toBinary, mlirPlugin + toBinary + oddFault,
     "mlir-pipeline unroll-reductions"},
    {"Llc", "product.ll", "--llc llc", "--llc ./wrong-llc", "back-end "},
    {"CommandThatWritesAssembly", "product.ll", "--compiler 'llc -mcpu={chip} {in} -o {out}'",
     "--compiler './wrong-llc -mcpu={chip} {in} -o -'", "compiler "},
    {"CommandThatWritesIr", "product.ll", "--compiler 'opt -O2 {in} -o {out}'",
     "--compiler 'sed s/mul/add/'", "compiler ", /*makesAssembly=*/false},
    {"GivenAssembly", "product.ll", "--asm right.s", "--asm wrong.s"},
    {"GivenIr", "product.ll", "--lowered right.ll", "--lowered wrong.ll", "",
     /*makesAssembly=*/false},
};

class Adapters : public Cli, public WithParamInterface<Kind> {
protected:
  Adapters() {
    write("product.ll", R"(define i32 @f(i32 %a, i32 %b, i32 %c) {
  %p = mul i32 %a, %b
  %r = xor i32 %p, %c
  ret i32 %r
}
)");
    write("sum.mlir", R"(gpu.module @m {
  gpu.func @f(%in: memref<4xi16>, %out: memref<4xi16>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %zero = arith.constant 0 : index
    %v = vector.load %in[%zero] : memref<4xi16>, vector<3xi16>
    %r = vector.reduction <add>, %v : vector<3xi16> into i16
    memref.store %r, %out[%zero] : memref<4xi16>
    gpu.return
  }
})");
    write("wrong-llc", "#!/bin/sh\nllc \"$@\" | sed s/mul.lo/add/\n");
    EXPECT_TRUE(run("chmod +x wrong-llc; llc -mtriple=nvptx64 -mcpu=sm_90 product.ll -o right.s; "
                    "sed s/mul.lo/add/ right.s > wrong.s; opt -S -O2 product.ll -o right.ll; "
                    "sed 's/mul/mul nsw/' right.ll > wrong.ll")
                    .succeeded());
  }

  Invocation command(const std::string &name, const std::string &options) const {
    return run("lanecheck " + name + " " + GetParam().source +
               " --target sm_90 --strategy native --json " + options);
  }
};

TEST_P(Adapters, RightCodeIsProvedAndWrongCodeIsCaught) {
  Invocation right = command("check", GetParam().right), wrong = command("check", GetParam().wrong);
  EXPECT_THAT(right.all("verdict"), ElementsAre("proved")) << right.output << right.errors;
  EXPECT_THAT(wrong.all("verdict"), ElementsAre("wrong-code")) << wrong.output << wrong.errors;
  EXPECT_EQ(wrong.status, 1);
}

TEST_P(Adapters, AssemblyIsExplained) {
  Invocation explained = command("explain", GetParam().right);
  EXPECT_EQ(explained.status, 0) << explained.errors;
  EXPECT_THAT(explained.all(GetParam().makesAssembly ? "shape" : "not_explained"), SizeIs(1));
}

TEST_P(Adapters, AFindingIsBlamedAndReplaysAnywhereWithNoOptions) {
  Invocation shrunk = command("shrink", GetParam().wrong + " -o small --finding bug");
  if (GetParam().blame.empty()) {
    EXPECT_EQ(shrunk.status, 2);
    return;
  }
  ASSERT_EQ(shrunk.status, 0) << shrunk.errors;
  llvm::json::Object finding = shrunk.objects().front();
  EXPECT_EQ((finding.getString("stage").value_or("") + " " + finding.getString("pass").value_or(""))
                .str(),
            GetParam().blame);
  EXPECT_THAT(run("mkdir elsewhere; cd elsewhere; lanecheck check ../bug").output,
              HasSubstr("finding still fails"));
  Invocation reproduced = run("sh bug/reproduce.sh");
  EXPECT_EQ(reproduced.status, 1) << reproduced.errors;
  EXPECT_THAT(reproduced.output, ContainsRegex("still has the wrong|before the pass"));
}

INSTANTIATE_TEST_SUITE_P(, Adapters, ValuesIn(kinds));

} // namespace
} // namespace lanecheck
