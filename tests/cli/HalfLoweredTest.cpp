// MLIR on its way down: memref descriptors, and the vendors' and LLVM's ops among the others.
#include "tests/cli/Cli.h"

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

class HalfLowered : public Cli {
protected:
  /// The verdicts, or the errors if there is none.
  std::vector<std::string> check(const Twine &options) const {
    Invocation ran = run("lanecheck check --json --strategy native " + options);
    return ran.all("verdict").empty() ? std::vector{ran.errors} : ran.all("verdict");
  }

  /// A kernel that gets `%t` and `%v`, and stores `%r`.
  void writeKernel(StringRef name, const Twine &body) const {
    write(name, (R"(gpu.module @m {
      gpu.func @k(%in: memref<64xi32>, %out: memref<64xi32>) kernel {
        %t = gpu.thread_id x
        %v = memref.load %in[%t] : memref<64xi32>
        )" + body +
                 R"(
        memref.store %r, %out[%t] : memref<64xi32>
        gpu.return
      }
    })")
                    .str());
  }
  /// The same, in which each lane takes the element of the lane whose number differs by `bits`.
  void writeExchange(StringRef name, unsigned bits) const {
    writeKernel(name, "%c = arith.constant " + Twine(bits) +
                          " : index %o = arith.xori %t, %c : index "
                          "%r = memref.load %in[%o] : memref<64xi32>");
  }
};

constexpr StringLiteral strided = R"(gpu.module @m {
  gpu.func @k(%in: memref<2x32xi32, strided<[40, 1], offset: 3>>, %n: i32, %out: memref<32xi32>) kernel {
    %t = gpu.thread_id x
    %one = arith.constant 1 : index
    %v = memref.load %in[%one, %t] : memref<2x32xi32, strided<[40, 1], offset: 3>>
    %r = arith.addi %v, %n : i32
    memref.store %r, %out[%t] : memref<32xi32>
    gpu.return
  }
})";

TEST_F(HalfLowered, CodeMayTakeEachMemrefAsADescriptor) {
  write("k.mlir", strided);
  EXPECT_THAT(check("k.mlir --block 32 --target sm_90 --mlir-pipeline "
                    "'gpu.module(convert-gpu-to-nvvm),reconcile-unrealized-casts'"),
              ElementsAre("proved"));
  EXPECT_THAT(check("k.mlir --block 32 --target gfx942 --mlir-pipeline 'gpu.module(convert-gpu-to-"
                    "rocdl{chipset=gfx942 index-bitwidth=32}),reconcile-unrealized-casts'"),
              ElementsAre("proved"));
}

TEST_F(HalfLowered, TheAllocatedPointerOfADescriptorIsNotTheAlignedOne) {
  write("k.mlir", strided);
  run("mlir-opt k.mlir --convert-gpu-to-nvvm --reconcile-unrealized-casts > right.mlir && "
      "sed 's/insertvalue %arg1,/insertvalue %arg0,/' right.mlir > wrong.mlir");
  EXPECT_THAT(check("k.mlir --block 32 --target sm_90 --lowered right.mlir"),
              ElementsAre("proved"));
  EXPECT_THAT(check("k.mlir --block 32 --target sm_90 --lowered wrong.mlir"),
              ElementsAre("wrong-code"));
}

TEST_F(HalfLowered, APlainFunctionInAmdgcnMayTakeDescriptorsToo) {
  write("f.mlir", R"(gpu.module @m { func.func @f(%p: memref<i32, 1>, %a: i32) -> i32 {
    %v = memref.load %p[] : memref<i32, 1>
    %r = arith.addi %v, %a : i32
    return %r : i32
  } })");
  EXPECT_THAT(
      check("f.mlir --target gfx942 --mlir-pipeline "
            "'gpu.module(convert-gpu-to-rocdl{chipset=gfx942}),reconcile-unrealized-casts'"),
      ElementsAre("proved"));
}

TEST_F(HalfLowered, EachPartialConversionIsAStageAndASource) {
  write("k.mlir", R"(gpu.module @m {
    gpu.func @k(%in: memref<64xi32>, %out: memref<32xi32>) kernel {
      %t = gpu.thread_id x
      %c = arith.constant 32 : index
      %n = arith.constant 64 : index
      %zero = arith.constant 0 : i32
      %s = scf.for %i = %t to %n step %c iter_args(%sum = %zero) -> i32 {
        %v = memref.load %in[%i] : memref<64xi32>
        %next = arith.addi %sum, %v : i32
        scf.yield %next : i32
      }
      memref.store %s, %out[%t] : memref<32xi32>
      gpu.return
    }
  })");
  for (StringRef passes : {"--convert-arith-to-llvm", "--finalize-memref-to-llvm",
                           "--convert-scf-to-cf --convert-cf-to-llvm --convert-arith-to-llvm"}) {
    SCOPED_TRACE(passes.str());
    run("mlir-opt k.mlir " + passes + " > half.mlir");
    std::string options = " --block 32 --target sm_90";
    EXPECT_THAT(check("k.mlir --lowered half.mlir" + options), ElementsAre("proved"));
    EXPECT_THAT(check("half.mlir" + options), ElementsAre("proved"));
    EXPECT_THAT(check("half.mlir --lowered k.mlir" + options), ElementsAre("proved"));
  }
  run("mlir-opt k.mlir --convert-arith-to-llvm | sed 's/llvm.add/llvm.xor/' > wrong.mlir");
  EXPECT_THAT(check("k.mlir --lowered wrong.mlir --block 32 --target sm_90"),
              ElementsAre("wrong-code"));
}

TEST_F(HalfLowered, TheVendorsExchangesMeanWhatTheirDocumentationSays) {
  struct Exchange {
    StringRef target, body;
    unsigned bits;
  };
  for (auto [target, body, bits] : std::vector<Exchange>{
           {"gfx942", "%r = amdgpu.dpp %v %v row_mirror(unit) : i32", 15},
           {"gfx942", "%r = amdgpu.dpp %v %v quad_perm([1 : i32, 0 : i32, 3 : i32, 2 : i32]) : i32",
            1},
           {"gfx942", "%r = amdgpu.dpp %v %v row_ror(8 : i32) : i32", 8},
           {"gfx942", "%r = amdgpu.swizzle_bitmode %v 31 0 4 : i32", 4},
           {"gfx950", "%r = amdgpu.permlane_swap %v 32 : i32", 32},
           {"gfx942", "%r = rocdl.update.dpp %v, %v with 321, 15, 15, true : i32", 7},
           {"sm_90",
            "%all = arith.constant -1 : i32 %two = arith.constant 2 : i32 "
            "%last = llvm.mlir.constant(31 : i32) : i32 "
            "%r = nvvm.shfl.sync bfly %all, %v, %two, %last : i32 -> i32",
            2}}) {
    SCOPED_TRACE(body.str());
    writeKernel("half.mlir", body);
    writeExchange("same.mlir", bits);
    writeExchange("other.mlir", bits ^ 3);
    std::string options = (" --block 64 --target " + target).str();
    EXPECT_THAT(check("half.mlir" + options), ElementsAre("proved"));
    EXPECT_THAT(check("same.mlir --lowered half.mlir" + options), ElementsAre("proved"));
    EXPECT_THAT(check("other.mlir --lowered half.mlir" + options), ElementsAre("wrong-code"));
  }
}

TEST_F(HalfLowered, ARawBufferGivesZeroPastItsEnd) {
  writeKernel("half.mlir", "%i = arith.index_cast %t : index to i32 %r = amdgpu.raw_buffer_load "
                           "{indexOffset = 64 : i32} %in[%i] : memref<64xi32>, i32 -> i32");
  writeKernel("zero.mlir", "%r = arith.constant 0 : i32");
  writeExchange("copy.mlir", 0);
  std::string options = " --block 64 --target gfx942";
  EXPECT_THAT(check("half.mlir" + options), ElementsAre("proved"));
  EXPECT_THAT(check("half.mlir --lowered zero.mlir" + options), ElementsAre("proved"));
  EXPECT_THAT(check("half.mlir --lowered copy.mlir" + options), ElementsAre("wrong-code"));
}

TEST_F(HalfLowered, AReductionThatAllThreadsOfALaunchReachIsUniform) {
  write("h.mlir", R"(func.func @h(%m: memref<32xi32>) {
    %1 = arith.constant 1 : index
    %n = arith.constant 32 : index
    gpu.launch blocks(%a, %b, %c) in (%d = %1, %e = %1, %f = %1) threads(%x, %y, %z) in (%g = %n, %h = %1, %i = %1) {
      %v = memref.load %m[%x] : memref<32xi32>
      %r = gpu.all_reduce add %v {} : (i32) -> i32
      memref.store %r, %m[%x] : memref<32xi32>
      gpu.terminator
    }
    return
  })");
  EXPECT_THAT(check("h.mlir --target sm_90"), ElementsAre("proved"));
}

} // namespace
} // namespace lanecheck
