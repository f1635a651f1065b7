// Files as users have them: upstream's styles of test, and what clang emits.

#include "tests/reference/Interpreted.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

namespace lanecheck::test {
namespace {

std::vector<std::string> namesIn(const Source &source) {
  std::vector<std::string> names;
  for (const std::unique_ptr<SourceFunction> &function : source.functions())
    names.push_back(function->signature.name);
  return names;
}

std::string errorOf(llvm::StringRef text) { return toString(tryToRead(text).takeError()); }

TEST(Files, AnErrorHasItsPlace) {
  EXPECT_THAT(errorOf("define void @f() {\n  oops\n}"), StartsWith("input:2:3: error: "));
  EXPECT_THAT(errorOf("func.func @f() {\n  oops\n}"), StartsWith("input:2:3: error: "));
  EXPECT_THAT(errorOf("\ndefine i32 @f() {\n %a = add i32 %a, 1\n ret i32 %a\n}"),
              StartsWith("input:2:1: error: "));
}

TEST(Files, DebugInfoDoesNotMakeAnErrorFatal) {
  std::string version = R"(!llvm.module.flags = !{!0}
    !0 = !{i32 2, !"Debug Info Version", i32 3})";
  EXPECT_THAT(errorOf("\ndefine i32 @f() {\n %a = add i32 %a, 1\n ret i32 %a\n}\n" + version),
              StartsWith("input:2:1: error: "));
  EXPECT_THAT(Interpreted("define i32 @f() { ret i32 4, !dbg !0 }\n" + version).results(),
              ElementsAre(4));
}

TEST(Files, TheLlvmDialectMeansItsTranslation) {
  Interpreted sum(R"(llvm.func @sum(%v: vector<3xi32>) -> i32 {
    %r = "llvm.intr.vector.reduce.add"(%v) : (vector<3xi32>) -> i32
    llvm.return %r : i32
  })",
                  given({1, 2, 4}));
  EXPECT_THAT(sum.results(), ElementsAre(7));
  EXPECT_THAT(sum.run->notes, ElementsAre(HasSubstr("translation")));
}

TEST(Files, AKernelInTheLlvmDialectKeepsItsModulesTarget) {
  std::unique_ptr<Source> source = read(R"(gpu.module @m [#nvvm.target<chip = "sm_80">] {
    llvm.func internal @helper() { llvm.return }
    llvm.func @kernel() attributes {nvvm.kernel} { llvm.return }
  })");
  ASSERT_THAT(namesIn(*source), ElementsAre("kernel"));
  EXPECT_TRUE(source->functions()[0]->signature.isKernel);
  EXPECT_EQ(source->functions()[0]->target, llvm::cantFail(Target::parse("sm_80")));
}

TEST(Files, TheLlvmDialectMayBeMixedWithOthers) {
  EXPECT_THAT(Interpreted(R"(llvm.func @f() -> i32 {
    %one = arith.constant 1 : i32
    %two = llvm.add %one, %one : i32
    llvm.return %two : i32
  })")
                  .results(),
              testing::ElementsAre(2));
}

TEST(Files, OneFunctionThatIsNotModelledDoesNotStopTheRest) {
  const char *text = "define fp128 @odd(fp128 %a) { ret fp128 %a }\r\n"
                     "define internal void @hidden() { ret void }\r\n"
                     "define i32 @plain() { ret i32 4 }\r\n";
  EXPECT_THAT(namesIn(*read(text)), ElementsAre("odd", "plain"));
  EXPECT_EQ(stopOf(text), "undecided: the type fp128 is not modelled here, at line 1");
  EXPECT_THAT(Interpreted(text, {.function = 1}).results(), ElementsAre(4));
}

TEST(Files, AFunctionThatIsTooLargeSaysSoBeforeItRuns) {
  std::unique_ptr<Source> source = read("define void @large(<20000 x i8> %v) { ret void }\n"
                                        "define void @odd(fp128 %v) { ret void }");
  EXPECT_EQ(source->functions()[0]->limitPassed(),
            "more than 16384 elements in one value, at line 1");
  EXPECT_EQ(source->functions()[1]->limitPassed(), std::nullopt);
}

TEST(Files, TheDeviceLibrariesMaximumIsCs) {
  Interpreted larger(R"(declare float @__nv_fmaxf(float, float)
    define float @f(float %a, float %b) { %r = call float @__nv_fmaxf(float %a, float %b) ret float %r })",
                     given({f32(2), f32(NAN)}));
  EXPECT_THAT(larger.results(), ElementsAre(f32(2)));
}

TEST(Files, BitcodeIsReadLikeText) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(
      *llvm::parseAssemblyString("define i32 @f() { ret i32 4 }", diagnostic, context), stream);
  EXPECT_THAT(Interpreted(bitcode).results(), ElementsAre(4));
}

TEST(Files, AFunctionTellsItsTargetItsLaunchAndItsReductions) {
  std::unique_ptr<Source> source = read(R"(
    define amdgpu_kernel void @f(ptr addrspace(3) %p, <4 x half> %v) #0 !reqd_work_group_size !0 {
      %max = call half @llvm.vector.reduce.fmax(<4 x half> %v)
      %old = atomicrmw fadd ptr addrspace(3) %p, half %max monotonic
      ret void
    }
    attributes #0 = {"target-cpu"="gfx1100" "target-features"="+wavefrontsize64" "amdgpu-flat-work-group-size"="2,128"}
    !0 = !{i32 16, i32 8, i32 1})");
  const SourceFunction &function = *source->functions()[0];
  EXPECT_EQ(function.target->name(), "gfx1100:wave64");
  EXPECT_EQ(function.exactBlock, (BlockSize{16, 8, 1}));
  EXPECT_EQ(std::pair(function.minThreads, function.maxThreads), std::pair(2U, 128U));
  EXPECT_THAT(function.reductions,
              ElementsAre("llvm.vector.reduce.fmax f16", "atomicrmw fadd f16"));
  EXPECT_TRUE(function.constructs.reorderableVectorReduce &&
              function.constructs.waveReduceOrAtomic);
}

TEST(Files, PlainMlirIsLoweredAsItWasWritten) {
  const char *text = R"(gpu.module @m [#nvvm.target<chip = "sm_80">] {
    gpu.func @f(%v: vector<2xf16>, %out: memref<8xf16, 1>) kernel attributes {known_block_size = array<i32: 8, 2, 1>} {
      %a = gpu.subgroup_reduce maximumf %v : (vector<2xf16>) -> vector<2xf16>
      %b = vector.reduction <add>, %a : vector<2xf16> into f16
      gpu.return
    }
  })";
  std::unique_ptr<Source> source = read(text);
  const SourceFunction &function = *source->functions()[0];
  EXPECT_EQ(source->textToLower(), text);
  EXPECT_EQ(function.target->name(), "sm_80");
  EXPECT_EQ(function.exactBlock, (BlockSize{8, 2, 1}));
  EXPECT_EQ(function.signature.parameters[1].name, "out");
  EXPECT_EQ(function.signature.parameters[1].knownBytes, 16U);
  EXPECT_THAT(function.reductions,
              ElementsAre("gpu.subgroup_reduce maximumf f16", "vector.reduction add f16"));
  EXPECT_FALSE(function.constructs.reorderableVectorReduce);
}

TEST(Files, WhatAnUnknownOpConsumesBecomesAnOutput) {
  Interpreted kernel(R"(gpu.module @m {
    gpu.func @f() kernel {
      %v = "test.produce"() : () -> i32
      %r = gpu.subgroup_reduce add %v cluster(size = 2) : (i32) -> i32
      "test.consume"(%r) : (i32) -> ()
      gpu.return
    }
  })",
                     counting({2, 2}));
  EXPECT_THAT(kernel.buffer(1, 4), ElementsAre(3, 3, 7, 7));
  EXPECT_THAT(kernel.source->textToLower().str(), Not(HasSubstr("test.")));
}

TEST(Files, ADynamicMemRefGetsASize) {
  Interpreted size(R"(func.func @f(%buffer: memref<?xi32>) -> index {
    %zero = arith.constant 0 : index
    %size = memref.dim %buffer, %zero : memref<?xi32>
    return %size : index
  })");
  EXPECT_THAT(size.results(), ElementsAre(1024));
  EXPECT_THAT(size.source->textToLower().str(), HasSubstr("memref<1024xi32>"));
}

TEST(Files, KernelsOfOneNameInTwoModulesAreToldApart) {
  std::unique_ptr<Source> source = read(R"(
    gpu.module @a { gpu.func @f() kernel { gpu.return } }
    gpu.module @b { gpu.func @f() kernel { gpu.return } })");
  EXPECT_THAT(namesIn(*source), ElementsAre("f", "f_2"));
  EXPECT_THAT(namesIn(*read(source->textToLower())), ElementsAre("f", "f_2"));
}

std::string contentsOf(const std::string &name) {
  auto file = llvm::MemoryBuffer::getFile(LANECHECK_SOURCE_DIR "/tests/reference/files/" + name);
  return file ? (*file)->getBuffer().str() : throw std::runtime_error("cannot read " + name);
}

TEST(Files, ALaunchInAHostFunctionBecomesAKernel) {
  Interpreted kernel(contentsOf("host_launch.mlir"), counting({5, 3}));
  EXPECT_THAT(namesIn(*kernel.source), ElementsAre("sum_grid_kernel"));
  EXPECT_EQ(kernel.source->functions()[0]->exactBlock, (BlockSize{5, 3, 1}));
  EXPECT_THAT(kernel.buffer(0, 15), Each(120));
  EXPECT_THAT(namesIn(*read(kernel.source->textToLower())), ElementsAre("sum_grid_kernel"));
}

TEST(Files, WhatClangEmitsSumsAWorkgroup) {
  for (auto [name, target] : {std::pair("cuda_O0.ll", "sm_90"), std::pair("hip_O2.ll", "gfx942"),
                              std::pair("opencl_O2.ll", "gfx942")})
    EXPECT_THAT(Interpreted(contentsOf(name), counting({128}, target)).buffer(1, 1),
                ElementsAre(128 * 129 / 2))
        << name;
}

} // namespace
} // namespace lanecheck::test
