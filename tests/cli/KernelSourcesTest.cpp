// CUDA, HIP and OpenCL files, as `check` takes them.
#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

class KernelSources : public Cli {
protected:
  KernelSources() { run("cp " LANECHECK_SOURCE_DIR "/tests/reference/files/block_sum.c? ."); }

  /// Without the vendors' headers and libraries.
  Invocation check(const std::string &options) const {
    return run("lanecheck check --json --strategy native --clang-flag=-nogpuinc "
               "--clang-flag=-nogpulib " +
               options);
  }
  bool hasNvcc() const { return run("nvcc --version").succeeded(); }
};

TEST_F(KernelSources, EachTargetGetsItsOwnIr) {
  Invocation result = check("block_sum.cu --block 64 --target sm_90 --target gfx942");
  EXPECT_THAT(result.all("target"), ElementsAre("sm_90", "gfx942")) << result.errors;
  EXPECT_THAT(result.all("verdict"), Each("proved"));
}

TEST_F(KernelSources, TheLanguageGivesTheDefaultTargets) {
  write("one.hip", "__attribute__((global)) void one(int *out) { *out = 1; }");
  EXPECT_THAT(check("one.hip --block 1").all("target"), ElementsAre("gfx942", "gfx1100"));
  Invocation result = run("lanecheck check block_sum.cl --block 32 --json");
  EXPECT_THAT(result.all("target"), ElementsAre("sm_90", "gfx942", "gfx1100"));
  EXPECT_THAT(result.all("verdict"), Each("proved"));
}

TEST_F(KernelSources, AFindingUsesTheNamesOfTheArguments) {
  write("twice.cu", R"(extern "C" __attribute__((global)) void twice(unsigned *total) {
    *total *= FACTOR;
  })");
  run("clang -x cuda --cuda-device-only -nogpuinc -nogpulib --offload-arch=sm_90 -O2 -S -DFACTOR=2 "
      "twice.cu -o twice.ptx");
  std::string options = "twice.cu --block 1 --asm twice.ptx --clang-flag=-DFACTOR=";
  EXPECT_THAT(check(options + "2").all("verdict"), ElementsAre("proved"));
  Invocation wrong = check(options + "3");
  EXPECT_THAT(wrong.all("verdict"), ElementsAre("wrong-code"));
  EXPECT_THAT(wrong.all("input"), ElementsAre(HasSubstr("total[0]")));
}

TEST_F(KernelSources, AFunctionIsChosenByItsCppName) {
  write("fill.cu", R"(namespace ns {
    template <typename T> __attribute__((global)) void fill(T *out) { *out = 1; }
    template __attribute__((global)) void fill(int *);
    template __attribute__((global)) void fill(float *);
    __attribute__((global)) void clear(int *out) { *out = 0; }
  })");
  auto chosen = [&](const std::string &name) {
    return check("fill.cu --block 1 --function '" + name + "'").all("function");
  };
  EXPECT_THAT(chosen("fill"), SizeIs(2));
  EXPECT_THAT(chosen("ns::fill<float>"), ElementsAre("_ZN2ns4fillIfEEvPT_"));
  EXPECT_THAT(chosen("ns::clear"), ElementsAre("_ZN2ns5clearEPi"));
  EXPECT_THAT(check("fill.cu --function other::fill").errors, HasSubstr("no function is called"));
}

TEST_F(KernelSources, ClangsDiagnosticsAreShownAsTheyAre) {
  write("broken.cu", "__attribute__((global)) void f(int *out) {\n  *out = missing;\n}\n");
  Invocation result = check("broken.cu");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.errors,
              StartsWith("broken.cu:2:10: error: use of undeclared identifier 'missing'\n"));
}

TEST_F(KernelSources, AFilesHeaderCannotGiveFlagsToClang) {
  write("flags.cu", "// lanecheck: --clang-flag=-DX\n");
  EXPECT_THAT(check("flags.cu").errors, HasSubstr("unknown option '--clang-flag'"));
}

TEST_F(KernelSources, AFolderStandsForThoseWithNoIrBesideThem) {
  write("both/a.cu", "__attribute__((global)) void a(int *out) { *out = 1; }");
  write("both/b.cu", "#include <needs_flags.h>");
  write("both/b.ll", "define i32 @b(i32 %x) {\n ret i32 %x\n}");
  EXPECT_THAT(check("both --target sm_90 --block 1").all("file"),
              ElementsAre("both/a.cu", "both/b.ll"));
}

TEST_F(KernelSources, CubsHeadersAreFoundThroughNvcc) {
  if (!hasNvcc())
    GTEST_SKIP() << "no nvcc";
  write("sum.cu", R"(#include <cub/warp/warp_reduce.cuh>
    __global__ void sum(const int *in, int *out) {
      __shared__ cub::WarpReduce<int>::TempStorage storage;
      int total = cub::WarpReduce<int>(storage).Sum(in[threadIdx.x]);
      if (threadIdx.x == 0)
        *out = total;
    })");
  Invocation result = run("lanecheck check sum.cu --function sum --block 32 --json");
  EXPECT_THAT(result.all("verdict"), ElementsAre("proved")) << result.errors;
}

TEST_F(KernelSources, AnAssertionRulesOutTheLaunchesOnWhichItFails) {
  if (!hasNvcc())
    GTEST_SKIP() << "no nvcc";
  write("copy.cu", R"(#include <cassert>
    __global__ void copy(int *out) { assert(blockDim.x % 32 == 0); out[threadIdx.x] = 1; })");
  Invocation result = run("lanecheck check copy.cu --json");
  EXPECT_THAT(result.all("verdict"), ElementsAre("proved"));
  EXPECT_THAT(result.output, HasSubstr("on which an assertion fails are left out"));
  EXPECT_THAT(run("lanecheck check copy.cu --block 24 --json").all("verdict"),
              ElementsAre("undecided"));
}

TEST_F(KernelSources, AnAccessMayStateMoreAlignmentThanItsVariable) {
  write("cast.cu", R"(struct alignas(32) Wide { int first; };
    __attribute__((global)) void cast(int *out) {
      __attribute__((shared, aligned(16))) int storage[8];
      storage[__nvvm_read_ptx_sreg_tid_x()] = *out;
      __syncthreads();
      out[1 + __nvvm_read_ptx_sreg_tid_x()] = reinterpret_cast<Wide *>(storage)->first;
    })");
  EXPECT_THAT(check("cast.cu --block 8").all("verdict"), ElementsAre("proved"));
}

TEST_F(KernelSources, LibdeviceIsProvedThroughLlvmAndThroughNvcc) {
  if (!hasNvcc())
    GTEST_SKIP() << "no nvcc";
  write("math.cu", R"(__global__ void math(const float *__restrict x, float *__restrict y) {
    y[0] = fmaxf(x[0], x[1]);
    y[1] = expf(x[2]);
    y[2] = __logf(x[3]) + x[4];
    y[3] = 1 / sqrtf(x[5]);
  })");
  auto verdictWith = [&](const std::string &options) {
    return run("lanecheck check math.cu --block 1 --json " + options).all("verdict");
  };
  EXPECT_THAT(verdictWith(""), ElementsAre("proved"));
  run("nvcc -arch=sm_90 -ptx math.cu && sed s/lg2/ex2/ math.ptx > wrong.ptx");
  EXPECT_THAT(verdictWith("--asm math.ptx"), ElementsAre("proved"));
  EXPECT_THAT(verdictWith("--asm wrong.ptx"), ElementsAre("wrong-code"));
}

TEST_F(KernelSources, CudasAtomicsAreRelaxedAndForTheDevice) {
  if (!hasNvcc())
    GTEST_SKIP() << "no nvcc";
  write("count.cu", R"(__global__ void count(int *seen, unsigned *total) {
    seen[blockIdx.x] = 1;
    atomicAdd(total, 1);
  })");
  auto verdictAfter = [&](const std::string &edit) {
    return run("nvcc -arch=sm_90 -ptx count.cu -o - | sed '" + edit +
               "' > count.ptx && lanecheck check count.cu --asm count.ptx --block 1 --json")
        .all("verdict");
  };
  EXPECT_THAT(verdictAfter(""), ElementsAre("proved"));
  EXPECT_THAT(verdictAfter("s/atom.global/&.cta/"), ElementsAre("race"));
}

} // namespace
} // namespace lanecheck
