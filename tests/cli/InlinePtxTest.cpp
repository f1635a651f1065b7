// Inline PTX and NVIDIA's instructions. Each case is LLVM's own code, as it is or with one edit.
#include "tests/cli/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace testing;

namespace lanecheck {
namespace {

class InlinePtx : public Cli {
protected:
  /// The body has the buffers `in` and `out`, the thread's number `t`, and `shared`.
  void writeKernel(const std::string &body, unsigned threads = 32) {
    block = threads;
    write("k.cu", R"(extern "C" __attribute__((global))
      void k(const unsigned *__restrict in, unsigned *__restrict out) {
        __attribute__((shared, aligned(16))) unsigned shared[128];
        unsigned t = __nvvm_read_ptx_sreg_tid_x();
      )" + body + "\n}\n");
  }

  Invocation checkAfter(const std::string &edit) const {
    return run(
        "flags='-nogpuinc -nogpulib -Xclang -target-feature -Xclang +ptx80'\n"
        "clang -w $flags --cuda-device-only --offload-arch=sm_90 -O2 -S k.cu -o - | sed -E '" +
        edit + "' > k.ptx && lanecheck check --json k.cu --asm k.ptx --block " +
        llvm::Twine(block) + " $(printf ' --clang-flag=%s' $flags)");
  }
  std::string verdictAfter(const std::string &edit) const {
    Invocation check = checkAfter(edit);
    return llvm::join(check.all("verdict"), " ") + check.errors;
  }

  unsigned block = 0;
};

TEST_F(InlinePtx, AShuffleWithAPredicatedSumIsAScan) {
  writeKernel(R"(unsigned v = in[t];
    for (int d = 1; d < 32; d *= 2)
      asm volatile("{ .reg .u32 r; .reg .pred p; shfl.sync.up.b32 r|p, %0, %1, 0, -1;"
                   "@p add.u32 %0, %0, r; }" : "+r"(v) : "r"(d));
    out[t] = v;)");
  EXPECT_EQ(verdictAfter(""), "proved");
  EXPECT_EQ(verdictAfter("s/@p add/add/"), "wrong-code");
}

TEST_F(InlinePtx, ACarryPassesFromOneInstructionToTheNext) {
  writeKernel(R"(asm("add.cc.u32 %0, %2, %3; addc.u32 %1, %2, %4;"
                     : "=r"(out[0]), "=r"(out[1]) : "r"(in[0]), "r"(in[1]), "n"(7));)",
              /*threads=*/1);
  EXPECT_EQ(verdictAfter(""), "proved");
  EXPECT_EQ(verdictAfter("s/addc/add/"), "wrong-code");
}

TEST_F(InlinePtx, AProductMayBeFusedOnlyIfItsRoundingIsOpen) {
  auto kernel = [](const std::string &rounding) {
    return R"(unsigned p;
      asm("mul)" +
           rounding + R"(.f16x2 %0, %1, %2;" : "=r"(p) : "r"(in[0]), "r"(in[1]));
      asm("add.f16x2 %0, %1, %2;" : "=r"(out[0]) : "r"(p), "r"(in[2]));)";
  };
  writeKernel(kernel(""), /*threads=*/1);
  EXPECT_EQ(verdictAfter(""), "proved");
  writeKernel(kernel(".rn"), /*threads=*/1);
  EXPECT_EQ(verdictAfter(""), "proved");
  EXPECT_EQ(verdictAfter("s/mul.rn/mul/"), "wrong-code");
}

TEST_F(InlinePtx, AccessesKeepTheirPredicateAndTheirScope) {
  writeKernel(R"(unsigned v = 5;
    asm volatile("{ .reg .pred p; setp.lt.u32 p, %2, 9; @p ld.global.u32 %0, [%1+4]; }"
                 : "+r"(v) : "l"(in + t), "r"(t));
    asm volatile("red.relaxed.gpu.add.u32 [%0], %1;" :: "l"(out), "r"(v) : "memory");)");
  EXPECT_EQ(verdictAfter(""), "proved");
  EXPECT_EQ(verdictAfter("s/, 9;/, 8;/"), "wrong-code");
  EXPECT_EQ(verdictAfter("s/relaxed.gpu/relaxed.cta/"), "race");
}

TEST_F(InlinePtx, WhatIsNotModelledIsUndecided) {
  writeKernel(R"(asm volatile("mov.u32 %0, %%clock;" : "=r"(out[t]));)");
  EXPECT_THAT(checkAfter("").all("reason"), ElementsAre(HasSubstr("%clock")));
  writeKernel(R"(asm("ld.u32 %0, [%1];" : "=r"(out[t]) : "l"(in));)");
  EXPECT_THAT(checkAfter("").all("reason"), ElementsAre(HasSubstr("neither volatile")));
}

TEST_F(InlinePtx, AnIntrinsicHasThePromisesOfItsFunction) {
  write("k.ll", R"(define float @f(float %x) "no-signed-zeros-fp-math"="true" {
    %r = call float @llvm.nvvm.trunc.f(float %x)
    ret float %r
  })");
  EXPECT_THAT(run("lanecheck check k.ll --target sm_90 --json").all("verdict"),
              ElementsAre("proved"));
}

TEST_F(InlinePtx, AMatchGivesTheLanesWithOneValue) {
  writeKernel(R"(int agree;
    out[t] = __nvvm_match_any_sync_i32(0xff, in[t]);
    out[8 + t] = __nvvm_match_all_sync_i32p(0xff, in[t], &agree) + agree;)",
              /*threads=*/8);
  EXPECT_EQ(verdictAfter(""), "proved");
  EXPECT_EQ(verdictAfter("s/match.any/match.all/"), "wrong-code");
}

TEST_F(InlinePtx, LanesThatDoNotExistGiveTheSameToBothSides) {
  writeKernel(R"(float v = __builtin_bit_cast(float, in[t]);
    v += __nvvm_shfl_sync_down_f32(~0U, v, 4, 31);
    out[t] = __builtin_bit_cast(unsigned, v);)",
              /*threads=*/7);
  EXPECT_EQ(verdictAfter(""), "proved");
  EXPECT_THAT(verdictAfter("s/, 4, 31/, 2, 31/"), AnyOf("wrong-code", "undecided"));
}

TEST_F(InlinePtx, MatricesMoveBetweenRowsAndFragments) {
  writeKernel(R"(unsigned a, b;
    asm volatile("stmatrix.sync.aligned.m8n8.x2.b16 [%0], {%1, %2};"
                 :: "l"(shared + 4 * (t ^ 3)), "r"(in[t]), "r"(in[32 + t]) : "memory");
    __nvvm_bar_warp_sync(~0U);
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%2];"
                 : "=r"(a), "=r"(b) : "l"(shared + 4 * t) : "memory");
    out[t] = a;
    out[32 + t] = b;)");
  EXPECT_EQ(verdictAfter(""), "proved");
  EXPECT_EQ(verdictAfter("s/.trans//"), "wrong-code");
  EXPECT_EQ(verdictAfter("/bar.warp/d"), "race");
}

TEST_F(InlinePtx, AFragmentIsAQuarterOfARow) {
  writeKernel(R"(shared[t] = in[t];
    __syncthreads();
    #ifdef PLAIN
    out[t] = shared[t];
    #else
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];"
                 : "=r"(out[t]) : "l"(shared + 4 * t) : "memory");
    #endif)");
  EXPECT_EQ(verdictAfter(""), "proved");
  EXPECT_THAT(run("lanecheck check --json k.cu --asm k.ptx --block 32 --clang-flag=-DPLAIN "
                  "--clang-flag=-nogpuinc --clang-flag=-nogpulib")
                  .all("verdict"),
              ElementsAre("proved"));
}

TEST_F(InlinePtx, AMatrixLoadRulesOutAWarpThatIsNotFull) {
  write("k.ll", R"(@rows = internal addrspace(3) global [4096 x i32] undef, align 16
    define ptx_kernel void @k(ptr addrspace(1) %p) {
      %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %own = getelementptr <4 x i32>, ptr addrspace(1) %p, i32 %t
      %row = getelementptr <4 x i32>, ptr addrspace(3) @rows, i32 %t
      %v = load <4 x i32>, ptr addrspace(1) %own
      store <4 x i32> %v, ptr addrspace(3) %row
      call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
      %r = call i32 @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x1.trans.b16.p3(ptr addrspace(3) %row)
      store i32 %r, ptr addrspace(1) %own
      ret void
    })");
  EXPECT_THAT(run("lanecheck check k.ll --json").all("verdict"), ElementsAre("proved"));
  EXPECT_THAT(run("lanecheck check k.ll --block 15 --json").all("verdict"),
              ElementsAre("undecided"));
}

TEST_F(InlinePtx, ANamedBarrierOrdersOnlyItsOwnWarps) {
  writeKernel(R"(shared[t] = in[t];
    asm volatile("bar.sync %0, 64;" :: "r"(1 + t / 64) : "memory");
    out[t] = shared[t ^ 32];)",
              /*threads=*/128);
  EXPECT_EQ(verdictAfter(""), "proved");
  EXPECT_EQ(verdictAfter("s/bar.sync .*/bar.sync 0;/"), "proved");
  EXPECT_EQ(verdictAfter("s/bar.sync/bar.arrive/"), "race");
  EXPECT_EQ(verdictAfter("s/(bar.sync .*), 64/\\1, 96/"), "wrong-code");
  EXPECT_EQ(verdictAfter("s/bar.sync .*/bar.sync 1, 64;/"), "undecided");
}

TEST_F(InlinePtx, AProducerArrivesAndAConsumerWaits) {
  writeKernel(R"(if (t >= 64) {
      shared[t - 64] = in[t];
      asm volatile("bar.arrive 3, 64;" ::: "memory");
    } else if (t < 32) {
      asm volatile("bar.sync 3, 64;" ::: "memory");
      out[t] = shared[t];
    })",
              /*threads=*/96);
  EXPECT_EQ(verdictAfter(""), "proved");
  EXPECT_EQ(verdictAfter("s/bar.sync/bar.arrive/"), "race");
  EXPECT_EQ(verdictAfter("/bar.arrive/d"), "wrong-code");
}

TEST_F(InlinePtx, ACountedBarrierReducesOverItsOwnWarps) {
  writeKernel(
      R"(asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; bar.red.popc.u32 %0, %2, 64, p; }"
                              : "=r"(out[t]) : "r"(in[t]), "r"(1 + t / 64) : "memory");)",
      /*threads=*/128);
  EXPECT_EQ(verdictAfter(""), "proved");
  EXPECT_EQ(verdictAfter("s/%r[0-9]+, 64, p/0, p/"), "wrong-code");
}

} // namespace
} // namespace lanecheck
