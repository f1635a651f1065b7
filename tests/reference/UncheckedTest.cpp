// What a source means to code outside the run is an output, or stops a proof.
#include "tests/reference/Interpreted.h"

namespace lanecheck::test {
namespace {

using testing::StartsWith;

constexpr const char *isUnchecked = "concrete: it is not checked";

std::string calling(const std::string &callee, const std::string &convention = "") {
  return "define " + convention + " void @f() { call void @" + callee + "\n ret void }\n";
}

TEST(Unchecked, AnExplicitWaitCanOnlyBeTested) {
  std::string source = calling("llvm.amdgcn.s.waitcnt(i32 0)");
  EXPECT_THAT(stopOf(source), StartsWith(isUnchecked));
  EXPECT_EQ(stopOf(source, given({})), "");
}

TEST(Unchecked, WhichBarrierItIsMattersOnlyInAPlainFunction) {
  EXPECT_EQ(stopOf(calling("llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)")), "");
  for (const char *barrier :
       {"llvm.nvvm.barrier.cta.sync.aligned.all(i32 1)", "llvm.nvvm.barrier.cta.sync.all(i32 0)"}) {
    EXPECT_THAT(stopOf(calling(barrier)), StartsWith(isUnchecked));
    EXPECT_EQ(stopOf(calling(barrier, "ptx_kernel")), "");
  }
}

TEST(Unchecked, ABarrierForTheDeviceCanOnlyBeTested) {
  std::string name = "_Z18work_group_barrierj12memory_scope";
  std::string declaration = "declare void @" + name + "(i32, i32)";
  EXPECT_EQ(stopOf(calling(name + "(i32 2, i32 1)") + declaration), "");
  EXPECT_THAT(stopOf(calling(name + "(i32 2, i32 2)") + declaration), StartsWith(isUnchecked));
}

TEST(Unchecked, ACalleeThatALinkerMayReplaceCanOnlyBeTested) {
  EXPECT_EQ(stopOf(calling("g()") + "define weak_odr void @g() { ret void }"), "");
  EXPECT_THAT(stopOf(calling("g()") + "define weak void @g() { ret void }"),
              StartsWith(isUnchecked));
}

TEST(Unchecked, ATrapThatOnlyAnotherLaunchReachesCanOnlyBeTested) {
  EXPECT_THAT(stopOf(R"(define ptx_kernel void @f() {
                          %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
                          switch i32 %block, label %done [i32 77, label %bad]
                        bad:
                          call void @llvm.trap()
                          unreachable
                        done:
                          ret void })"),
              StartsWith(isUnchecked));
}

TEST(Unchecked, AKernelWithClustersCanOnlyBeTested) {
  EXPECT_THAT(stopOf(R"(define ptx_kernel void @f() "nvvm.cluster_dim"="2" { ret void })"),
              StartsWith(isUnchecked));
}

TEST(OtherModules, SeeALinkonceVariableThatThisOneNeverReads) {
  auto isOutput = [](const std::string &linkage) {
    Interpreted ran("@g = " + linkage + R"( addrspace(1) global i32 0
                    define ptx_kernel void @f() { store i32 1, ptr addrspace(1) @g
                                                  ret void })");
    return ran.launch->buffers.front().isOutput;
  };
  EXPECT_TRUE(isOutput("linkonce_odr"));
  EXPECT_FALSE(isOutput("internal"));
}

TEST(OtherModules, RelyOnTheLinkageAndAlignmentOfAVariable) {
  auto variable = [](const std::string &definition) -> Global {
    Interpreted ran("@g = " + definition + R"(
                    define ptx_kernel void @f() { load i32, ptr addrspace(1) @g
                                                  ret void })");
    return ran.launch->buffers.front();
  };
  EXPECT_EQ(variable("addrspace(1) global i32 0").linkage, Global::Linkage::Exported);
  EXPECT_EQ(variable("external addrspace(1) global i32").linkage, Global::Linkage::Imported);
  EXPECT_EQ(variable("internal addrspace(1) global i32 0").linkage, Global::Linkage::Own);
  EXPECT_EQ(variable("addrspace(1) global i32 0").declaredAlignment, 4U);
  EXPECT_EQ(variable("addrspace(1) global i32 0, align 16").declaredAlignment, 16U);
}

TEST(OtherModules, SeeHowAPublicMemRefIsDefined) {
  Interpreted ran(R"(gpu.module @m {
    memref.global @g : memref<1xi16, 1> = dense<5> {alignment = 16}
    gpu.func @f() kernel {
      %g = memref.get_global @g : memref<1xi16, 1>
      %first = arith.constant 0 : index
      %value = memref.load %g[%first] : memref<1xi16, 1>
      memref.store %value, %g[%first] : memref<1xi16, 1>
      gpu.return } })");
  const Global &variable = ran.launch->buffers.front();
  EXPECT_EQ(variable.linkage, Global::Linkage::Exported);
  EXPECT_EQ(variable.declaredAlignment, 16U);
  EXPECT_THAT(variable.definition, testing::ElementsAre(5, 0));
}

} // namespace
} // namespace lanecheck::test
