// What declarations and suffixes promise, beyond the values that instructions compute.
#include "tests/ptx/Snippet.h"

namespace lanecheck::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class PtxPromise : public Snippet {
protected:
  /// Runs `f` with its buffers least aligned, and returns how it stops.
  std::string stopOfModule(const std::string &text) {
    Target target = llvm::cantFail(Target::parse("sm_90"));
    std::string module = header + text;
    auto assembly = llvm::cantFail(parsePtx(llvm::MemoryBufferRef(module, "snippet"), target));
    launch.emplace(terms, signature, target, BlockSize{1});
    for (unsigned index = 0; index < signature.parameters.size(); ++index)
      launch->argument(index, 0);
    launch->leastAlign();
    try {
      runToEnd(*assembly->find("f"), *launch, Memory::Side::Emitted);
    } catch (const Stop &stop) {
      return stop.what();
    }
    return "finished";
  }

  std::string stopOfKernel(const std::string &parameters, const std::string &body,
                           const std::string &directives = "") {
    signature.isKernel = true;
    signature.results.clear();
    return stopOfModule(".entry f(" + parameters + ")" + directives +
                        "{ .reg .b32 %r<4>; .reg .b64 %d; .shared .b32 cell;" + body + "ret; }");
  }

  std::string header = ".address_size 64 ";
};

TEST_F(PtxPromise, APointerHasOnlyTheSpaceAndAlignmentThatTheSourceGivesIt) {
  signature.parameters = {
      {.name = "p", .element = ScalarType::integer(64), .addressSpace = 1, .alignment = 8}};
  auto stopWith = [&](const std::string &pointee) {
    return stopOfKernel(".param .u64 .ptr " + pointee + " p", "ld.param.b64 %d, [p];");
  };
  EXPECT_EQ(stopWith(".global .align 8"), "finished");
  EXPECT_THAT(stopWith(".global .align 16"), HasSubstr("promises an alignment of 16"));
  EXPECT_THAT(stopWith(".shared .align 8"), HasSubstr("another state space"));
}

TEST_F(PtxPromise, AKernelsParametersLieWhereTheirTypesPutThem) {
  signature.parameters = {{"x", ScalarType::integer(32)}, {"y", ScalarType::integer(32)}};
  EXPECT_EQ(stopOfKernel(".param .u32 x, .param .u32 y", ""), "finished");
  EXPECT_THAT(stopOfKernel(".param .u64 x, .param .u32 y", ""), HasSubstr("y is at byte 8"));
  EXPECT_THAT(stopOfKernel(".param .u32 x, .param .align 16 .b8 y[4]", ""),
              HasSubstr("y is at byte 16"));
  EXPECT_THAT(stopOfKernel(".param .b8 x[4], .param .u32 y", "ld.param.b32 %r0, [x];"),
              HasSubstr("declares only 1"));
}

TEST_F(PtxPromise, OnlyCvtaTurnsAnAddressIntoThatOfAnotherSpace) {
  auto stopAfter = [&](const std::string &steps) {
    return stopOfKernel(".param .u32 x", steps + "cvt.u32.u64 %r0, %d; st.shared.b32 [%r0], 1;");
  };
  EXPECT_EQ(stopAfter("cvta.shared.u64 %d, cell; cvta.to.shared.u64 %d, %d;"), "finished");
  EXPECT_NE(stopAfter("cvta.shared.u64 %d, cell;"), "finished");
  EXPECT_NE(stopAfter("mov.u64 %d, cell; cvta.to.shared.u64 %d, %d;"), "finished");
}

TEST_F(PtxPromise, AKernelsParameterIsNotInLocalMemory) {
  EXPECT_EQ(stopOfKernel(".param .u32 x", "mov.u64 %d, x; ld.param.b32 %r0, [%d];"), "finished");
  EXPECT_NE(stopOfKernel(".param .u32 x", "mov.u64 %d, x; st.local.b32 [%d], 1;"), "finished");
}

TEST_F(PtxPromise, ADirectiveIsHarmlessOrStopsAProof) {
  EXPECT_EQ(stopOfKernel(".param .u32 x", "", ".maxnreg 32 .minnctapersm 2"), "finished");
  EXPECT_THAT(stopOfKernel(".param .u32 x", "", ".reqnctapercluster 2"), HasSubstr("clusters"));
  EXPECT_THAT(stopOfKernel(".param .u32 x", "", ".noreturn"), HasSubstr("not modelled"));
}

TEST_F(PtxPromise, AFunctionThatOthersCallIsVisible) {
  signature = {.name = "f", .isVisible = true};
  EXPECT_EQ(stopOfModule(".visible .func f() { ret; }"), "finished");
  EXPECT_THAT(stopOfModule(".func f() { ret; }"), HasSubstr("only in the source"));
}

TEST_F(PtxPromise, AddressesHave32BitsUnlessTheModuleSaysOtherwise) {
  header = "";
  EXPECT_THAT(stopOfKernel(".param .u32 x", ""), HasSubstr("32-bit addresses"));
}

class PtxVariable : public Snippet {
protected:
  void declare(Global::Linkage linkage, Space space = Space::Global) {
    sourceGlobals = {
        {.name = "g", .space = space, .size = 8, .linkage = linkage, .declaredAlignment = 8}};
  }
  std::string stopWith(const std::string &declaration) {
    return stopOf("ld.b32 %out, [g];", {.threads = 1, .module = declaration + ";"});
  }
};

TEST_F(PtxVariable, OneThatOthersNameIsDefinedAsInTheSource) {
  declare(Global::Linkage::Exported);
  EXPECT_EQ(stopWith(".visible .global .align 8 .b8 g[8]"), "finished");
  EXPECT_EQ(stopWith(".visible .global .align 16 .b8 g[8]"), "finished");
  EXPECT_THAT(stopWith(".visible .global .align 4 .b8 g[8]"), StartsWith("fault: g has an align"));
  EXPECT_THAT(stopWith(".visible .global .align 8 .b8 g[4]"), StartsWith("fault: g, which has 4"));
  EXPECT_THAT(stopWith(".global .align 8 .b8 g[8]"), HasSubstr("name g only in the source"));
  EXPECT_THAT(stopWith(".extern .global .align 8 .b8 g[8]"), HasSubstr("only in the source"));
  EXPECT_THAT(stopWith(".visible .shared .align 8 .b8 g[8]"), HasSubstr("another address space"));
}

TEST_F(PtxVariable, AConstantThatOthersNameKeepsTheBytesThatAreNotReadHere) {
  declare(Global::Linkage::Exported);
  sourceGlobals[0].isOutput = false;
  sourceGlobals[0].initializer = {1, 0, 0, 0, 2, 0, 0, 0};
  EXPECT_EQ(stopWith(".visible .global .align 8 .b32 g[2] = {1, 2}"), "finished");
  EXPECT_THAT(stopWith(".visible .global .align 8 .b32 g[2] = {1, 3}"), HasSubstr("byte 4 of g"));
}

TEST_F(PtxVariable, OneFromElsewhereIsOnlyDeclaredAndNoBetterAligned) {
  declare(Global::Linkage::Imported);
  EXPECT_EQ(stopWith(".extern .global .align 4 .b8 g[8]"), "finished");
  EXPECT_THAT(stopWith(".extern .global .align 16 .b8 g[8]"), StartsWith("concrete: g has an"));
  EXPECT_THAT(stopWith(".global .align 8 .b8 g[8]"), HasSubstr("only in the code"));
}

TEST_F(PtxVariable, TwoOfOneNameAreNotTheSame) {
  declare(Global::Linkage::Own, Space::Shared);
  std::string variable = ".shared .align 8 .b8 g[8]; ld.b32 %out, [g];";
  EXPECT_EQ(stopOf(variable), "finished");
  EXPECT_THAT(stopOf(variable + "{" + variable + "}"), HasSubstr("two variables"));
}

TEST_F(PtxVariable, ItHasTheAlignmentThatItDeclaresAndNoMore) {
  auto lowBits = [&](const std::string &alignment) {
    return valueOf(".shared .align " + alignment + " .b8 s[8]; mov.u32 %r0, s;" +
                   "and.b32 %out, %r0, 7;");
  };
  EXPECT_EQ(lowBits("8"), 0U);
  EXPECT_EQ(lowBits("4"), 4U);
  EXPECT_THAT(stopOf(".shared .b32 s; ld.shared.b32 %out, [s+-4];"), StartsWith("fault"));
}

TEST_F(PtxVariable, ConstantMemoryIsReadOnlyAlsoByItsGenericAddress) {
  std::string address = ".const .b32 g; cvta.const.u64 %d0, g;";
  EXPECT_EQ(stopOf(address + "ld.b32 %out, [%d0];"), "finished");
  EXPECT_THAT(stopOf(address + "st.b32 [%d0], 1;"), HasSubstr("in constant memory"));
}

TEST_F(PtxPromise, AnMmioAccessIsAStrongOneToGlobalMemory) {
  EXPECT_EQ(valueOf(".global .b32 g; st.mmio.relaxed.sys.global.b32 [g], 7;"
                    "ld.mmio.relaxed.sys.global.b32 %out, [g];"),
            7U);
  EXPECT_THAT(stopOf(".shared .b32 s; st.mmio.relaxed.sys.shared.b32 [s], 7;"),
              StartsWith("undecided"));
}

TEST_F(PtxPromise, SharedVariablesFitIn48KiB) {
  EXPECT_EQ(stopOf(".shared .b8 all[49152]; mov.u32 %out, all;"), "finished");
  EXPECT_THAT(stopOf(".shared .b8 all[49153]; mov.u32 %out, all;"), HasSubstr("48 KiB"));
}

TEST_F(PtxPromise, AnExchangeNeedsSyncOnceLanesAreIndependent) {
  std::string shuffle = "shfl.bfly.b32 %out, %x, 1, 31;";
  EXPECT_EQ(stopOf(shuffle, {.chip = "sm_60"}), "finished");
  EXPECT_THAT(stopOf(shuffle, {.chip = "sm_70"}), StartsWith("undecided"));
}

TEST_F(PtxPromise, APlainFunctionIsProvedOnlyWithBarrierZero) {
  EXPECT_EQ(stopOf("bar.sync 0;"), "finished");
  EXPECT_THAT(stopOf("bar.sync 15;"), StartsWith("concrete"));
  EXPECT_THAT(stopOf("mov.u32 %r0, 16; bar.sync %r0;", {.inputs = [](auto &&...) { return 0; }}),
              StartsWith("fault"));
}

TEST_F(PtxPromise, AllWarpsMeetAtOneAlignedBarrier) {
  auto stopWith = [&](const std::string &barrier) {
    return stopOf("setp.lt.u32 %p0, %t, 32; @%p0 " + barrier + " 0; @!%p0 " + barrier + " 0;",
                  {.threads = 64});
  };
  EXPECT_EQ(stopWith("barrier.sync"), "finished");
  EXPECT_THAT(stopWith("bar.sync"), StartsWith("concrete: warps meet at different"));
}

TEST_F(PtxPromise, AUniformIndexedBranchDoesNotDiverge) {
  auto stopWith = [&](const std::string &branch) {
    return stopOf("and.b32 %r0, %t, 1; all: .branchtargets a, b;" + branch + " %r0, all; a: b:");
  };
  EXPECT_EQ(stopWith("brx.idx"), "finished");
  EXPECT_THAT(stopWith("brx.idx.uni"), HasSubstr("diverges"));
}

} // namespace
} // namespace lanecheck::test
