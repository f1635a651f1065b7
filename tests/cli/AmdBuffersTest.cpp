// Buffer resources, fat pointers, loads to LDS, whole-wave mode and `fmed3`.
#include "tests/cli/AmdKernels.h"

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

class Buffers : public AmdKernels {
protected:
  /// RDNA chooses the range check by two bits, here that for bytes or that for records.
  static std::string resource(const Twine &base, const Twine &records, unsigned stride = 0,
                              unsigned space = 8) {
    unsigned flags = 0x27000 | (isGfx9() ? 0 : 1 << 24 | (stride ? 0 : 3 << 28));
    return ("call ptr addrspace(" + Twine(space) +
            ") @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) " + base + ", i16 " + Twine(stride) +
            ", i64 " + records + ", i32 " + Twine(flags) + ")\n")
        .str();
  }

  static std::string pairSum(const Twine &records, StringRef policy = "0") {
    return kernel("%size = zext i32 %n to i64\n%r = " + resource("%in", records) + R"(
      %at = shl i32 %t, 3
      %v = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 %at, i32 0, i32 )" +
                  policy + R"()
      %sum = call i32 @llvm.vector.reduce.add(<2 x i32> %v)
      store i32 %sum, ptr addrspace(1) %result)");
  }
};

INSTANTIATE_TEST_SUITE_P(Chips, Buffers,
                         Values("gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"), nameOfChip);

TEST_P(Buffers, EachWordOutOfRangeReadsAsZero) {
  std::string plain = kernel(R"(
      %first = shl i32 %t, 1
      %p = getelementptr i32, ptr addrspace(1) %in, i32 %first
      %v = load <2 x i32>, ptr addrspace(1) %p, align 4
      %a = extractelement <2 x i32> %v, i32 0
      %b = extractelement <2 x i32> %v, i32 1
      %hasA = icmp ule i32 %t, 12
      %hasB = icmp ult i32 %t, 12
      %x = select i1 %hasA, i32 %a, i32 0
      %y = select i1 %hasB, i32 %b, i32 0
      %sum = add i32 %x, %y
      store i32 %sum, ptr addrspace(1) %result)");
  EXPECT_THAT(judgeAs(plain, pairSum("100")), StartsWith("proved"));
  EXPECT_THAT(judgeAs(plain, pairSum("104")), StartsWith("wrong-code"));
  EXPECT_THAT(judgeAs(pairSum("100"), pairSum("96")), StartsWith("wrong-code"));
}

TEST_P(Buffers, ARangeThatIsAnArgumentIsProvedForEveryValue) {
  EXPECT_THAT(judge(pairSum("%size")), StartsWith("proved"));
  EXPECT_THAT(judgeAs(pairSum("%size"), pairSum("512")), StartsWith("wrong-code"));
}

TEST_P(Buffers, ALoadNeedsItsWaitAndKeepsItsCachePolicy) {
  EXPECT_THAT(judge(pairSum("512"), "/vmcnt|s_wait_loadcnt/d"), StartsWith("race"));
  std::string coherent = pairSum("512", chip() == "gfx1201"  ? "16"
                                        : chip() == "gfx942" ? "17"
                                                             : "1");
  EXPECT_THAT(judge(coherent), StartsWith("proved"));
  EXPECT_THAT(judgeAs(coherent, pairSum("512")),
              AllOf(StartsWith("race"), HasSubstr("cache policy")));
}

TEST_P(Buffers, AFarOffsetMasksAnAccess) {
  std::string copy = kernel("%r = " + resource("%in", "2147483646") +
                            "%w = " + resource("%out", "2147483646") + R"(
      %wanted = icmp slt i32 %t, %n
      %near = shl i32 %t, 2
      %at = select i1 %wanted, i32 %near, i32 -2147483648
      %v = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 %at, i32 0, i32 0)
      call void @llvm.amdgcn.raw.ptr.buffer.store(float %v, ptr addrspace(8) %w, i32 %at, i32 0, i32 0))");
  EXPECT_THAT(judge(copy), StartsWith("proved"));
  EXPECT_THAT(judgeAs(copy, replaced(copy, "slt", "sle")), StartsWith("wrong-code"));
}

TEST_P(Buffers, AnIndexPastTheLastRecordDropsStoresAndAtomics) {
  auto source = [](StringRef records) {
    return kernel("%w = " + resource("%out", records, /*stride=*/12) + R"(
      %v = load i32, ptr addrspace(1) %mine
      %old = call i32 @llvm.amdgcn.struct.ptr.buffer.atomic.umax(i32 %v, ptr addrspace(8) %w, i32 %t, i32 0, i32 0, i32 0)
      %was = call i32 @llvm.amdgcn.struct.ptr.buffer.atomic.cmpswap(i32 %old, i32 7, ptr addrspace(8) %w, i32 %t, i32 4, i32 0, i32 0)
      call void @llvm.amdgcn.struct.ptr.buffer.store(i32 %was, ptr addrspace(8) %w, i32 %t, i32 8, i32 0, i32 0))");
  };
  EXPECT_THAT(judge(source("40")), StartsWith("proved"));
  EXPECT_THAT(judgeAs(source("40"), source("39")), StartsWith("wrong-code"));
  EXPECT_THAT(judge(source("40"), "s/atomic_umax/atomic_smax/; s/max_u32/max_i32/"),
              StartsWith("wrong-code"));
}

TEST_P(Buffers, AFatPointerIsCheckedLikeARawAccess) {
  auto source = [](StringRef records) {
    return kernel("%r = " + resource("%in", records, 0, /*space=*/7) +
                  "%w = " + resource("%out", "4") + R"(
      %start = getelementptr i32, ptr addrspace(7) %r, i32 %t
      %end = getelementptr i32, ptr addrspace(7) %start, i32 192
      br label %loop
    loop:
      %p = phi ptr addrspace(7) [%start, %entry], [%next, %loop]
      %sum = phi i32 [0, %entry], [%more, %loop]
      %v = load i32, ptr addrspace(7) %p
      %more = add i32 %sum, %v
      %next = getelementptr i32, ptr addrspace(7) %p, i32 64
      %done = icmp eq ptr addrspace(7) %next, %end
      br i1 %done, label %exit, label %loop
    exit:
      %total = addrspacecast ptr addrspace(8) %w to ptr addrspace(7)
      atomicrmw add ptr addrspace(7) %total, i32 %more syncscope("wavefront") monotonic)");
  };
  EXPECT_THAT(judge(source("600"), "", "--block 32"), StartsWith("proved"));
  EXPECT_THAT(judgeAs(source("600"), source("596"), "", "--block 32"), StartsWith("wrong-code"));
}

TEST_P(Buffers, ASwizzledResourceIsUndecided) {
  EXPECT_THAT(judge(replaced(pairSum("512"), "i16 0", "i16 -32768")),
              AllOf(StartsWith("undecided"), HasSubstr("swizzles")));
}

class LoadsToLds : public Buffers {
protected:
  static std::string rotation(const Twine &load) {
    return kernel(load + R"(
      fence syncscope("workgroup") release
      call void @llvm.amdgcn.s.barrier()
      fence syncscope("workgroup") acquire
      %other = xor i32 %t, 37
      %p = getelementptr i32, ptr addrspace(3) @tile, i32 %other
      %v = load i32, ptr addrspace(3) %p
      store i32 %v, ptr addrspace(1) %result)",
                  "@tile = internal addrspace(3) global [64 x i32] poison, align 16");
  }
  static std::string ownPart() {
    return R"(
      %first = call i32 @llvm.amdgcn.readfirstlane(i32 %t)
      %part = getelementptr i32, ptr addrspace(3) @tile, i32 %first
    )";
  }
};

INSTANTIATE_TEST_SUITE_P(Chips, LoadsToLds, Values("gfx900", "gfx942", "gfx1030"), nameOfChip);

TEST_P(LoadsToLds, EachLaneFillsItsWordOnceTheLoadIsWaitedFor) {
  std::string source = rotation(ownPart() + "call void @llvm.amdgcn.load.to.lds(ptr addrspace(1) "
                                            "%mine, ptr addrspace(3) %part, i32 4, i32 0, i32 0)");
  EXPECT_THAT(judge(source), StartsWith("proved"));
  EXPECT_THAT(judge(source, "s/vmcnt\\(0\\)/vmcnt(1)/"), StartsWith("race"));
  EXPECT_THAT(judge(source, "s/(global_load[a-z_]*dword v[^l]*)/\\1 offset:4 /"),
              StartsWith("wrong-code"));
}

TEST_P(LoadsToLds, WordsOutOfRangeBecomeZero) {
  auto source = [](StringRef records) {
    return rotation(ownPart() + "%r = " + resource("%in", records) + R"(
      %at = shl i32 %t, 2
      call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) %part, i32 4, i32 %at, i32 0, i32 0, i32 0))");
  };
  EXPECT_THAT(judge(source("100")), StartsWith("proved"));
  EXPECT_THAT(judgeAs(source("100"), source("96")), StartsWith("wrong-code"));
  EXPECT_THAT(judge(source("100"), "s/(.*buffer_load.*lds)/s_mov_b32 m0, m0\\n\\1/"),
              StartsWith(isGfx9() ? "race" : "proved"));
}

class WholeWave : public AmdKernels {};
INSTANTIATE_TEST_SUITE_P(Chips, WholeWave, Values("gfx900", "gfx942", "gfx1100", "gfx1201"),
                         nameOfChip);

TEST_P(WholeWave, InactiveLanesTakePartWithTheValueThatIsSetForThem) {
  auto source = [](StringRef neutral, StringRef condition) {
    return kernel(R"(
      %v = load i32, ptr addrspace(1) %mine
      %low = and i32 %t, 5
      %on = )" + condition +
                  R"(
      br i1 %on, label %some, label %end
    some:
      %a = call i32 @llvm.amdgcn.set.inactive(i32 %v, i32 )" +
                  neutral + R"()
      %b = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %a, i32 177, i32 15, i32 15, i1 false)
      %c = add i32 %a, %b
      %d = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %c, i32 78, i32 15, i32 15, i1 false)
      %e = add i32 %c, %d
      %sum = call i32 @llvm.amdgcn.strict.wwm(i32 %e)
      store i32 %sum, ptr addrspace(1) %result
      br label %end
    end:)");
  };
  for (StringRef condition : {"icmp ne i32 %low, 1", "icmp slt i32 %t, %n"}) {
    EXPECT_THAT(judge(source("0", condition), "", "--block 62"), StartsWith("proved"));
    EXPECT_THAT(judgeAs(source("0", condition), source("1", condition)), StartsWith("wrong-code"));
  }
}

TEST_P(WholeWave, TheMedianOfThreeIsProved) {
  std::string source = kernel(R"(
      %v = load <3 x float>, ptr addrspace(1) %mine, align 4
      %a = extractelement <3 x float> %v, i32 0
      %b = extractelement <3 x float> %v, i32 1
      %c = extractelement <3 x float> %v, i32 2
      %m = call float @llvm.amdgcn.fmed3(float %a, float %b, float %c)
      store float %m, ptr addrspace(1) %result)");
  EXPECT_THAT(judge(source), StartsWith("proved"));
  EXPECT_THAT(judge(replaced(source, "float %b, float %c", "float 0.0, float 1.0")),
              StartsWith("proved"));
  EXPECT_THAT(judge(source, "s/v_med3/v_min3/"), StartsWith("wrong-code"));
}

} // namespace
} // namespace lanecheck
