#include "tests/ptx/Snippet.h"

namespace lanecheck::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::StartsWith;

using PtxMemory = Snippet;
using PtxAtomic = Snippet;

/// Each thread stores its input to its own word, then loads that of the thread `t ^ distance`.
std::string swapThroughSharedMemory(unsigned distance, const std::string &between) {
  return ".shared .align 4 .b32 words[64]; mov.u32 %r0, words; mad.lo.u32 %r1, %t, 4, %r0;"
         "st.shared.b32 [%r1], %x;" +
         between + "xor.b32 %r1, %t, " + std::to_string(distance) +
         "; mad.lo.u32 %r1, %r1, 4, %r0; ld.shared.b32 %out, [%r1];";
}

TEST_F(PtxMemory, ABarrierOrdersWarps) {
  run(swapThroughSharedMemory(32, "bar.sync 0;"), {.threads = 64});
  EXPECT_EQ(out(1), x(33));
  run(swapThroughSharedMemory(32, "bar.warp.sync -1;"), {.threads = 64});
  EXPECT_TRUE(out(33).contains(VariableKind::Schedule));
}

TEST_F(PtxMemory, ABarrierIsNotKnownToOrderAThreadThatSkipsIt) {
  auto stopIf = [&](const std::string &storer) {
    return stopOf(".shared .b32 cell; setp.eq.u32 %p0, %t, " + storer +
                      "; @%p0 st.shared.b32 [cell], %x; setp.lt.u32 %p1, %t, 32;"
                      "@!%p1 bra end; bar.sync 0; ld.shared.b32 %out, [cell]; end:",
                  {.threads = 64});
  };
  EXPECT_EQ(stopIf("31"), "finished");
  EXPECT_THAT(stopIf("32"),
              StartsWith("concrete: thread 32 stores, and exits without the barrier"));
}

TEST_F(PtxMemory, LanesOfOneWarpAreOrderedOnlyByAWarpBarrier) {
  run(swapThroughSharedMemory(1, "bar.warp.sync -1;"));
  EXPECT_EQ(out(2), x(3));
  run(swapThroughSharedMemory(1, ""));
  EXPECT_TRUE(out(2).contains(VariableKind::Schedule));
}

TEST_F(PtxMemory, EachThreadHasItsOwnLocalMemory) {
  run(".local .align 8 .b8 depot[16]; mov.u64 %d0, depot; cvta.local.u64 %d1, %d0;"
      "st.v2.b32 [%d1+8], {%t, %x}; ld.local.b32 %out, [%d0+12];");
  EXPECT_EQ(out(9), x(9));
}

TEST_F(PtxAtomic, OneOnLocalMemoryIsUndecided) {
  EXPECT_THAT(stopOf(".local .b32 cell; cvta.local.u64 %d0, cell; atom.add.u32 %out, [%d0], 1;"),
              StartsWith("undecided: an atomic on local memory"));
}

TEST_F(PtxMemory, NarrowLoadsExtendByTheirType) {
  std::string table = ".const .align 2 .b8 table[4] = {1, 255};";
  EXPECT_EQ(valueOf(table + "ld.const.s8 %out, [table+1];"), ~0U);
  EXPECT_EQ(valueOf(table + "ld.const.b8 %out, [table+1];"), 255U);
  EXPECT_EQ(valueOf(table + "ld.const.u16 %out, [table+2];"), 0U);
}

TEST_F(PtxMemory, AReadOnlyLoadMayMissAStoreEvenAfterABarrier) {
  for (std::string load : {"ld.global.nc.b32", "ldu.global.b32"}) {
    std::string stores = ".global .b32 cells[2]; st.global.b32 [cells+4], 7; bar.sync 0;" + load;
    EXPECT_EQ(valueOf(stores + " %out, [cells];"), 0U);
    run(stores + " %out, [cells+4];");
    EXPECT_TRUE(out().contains(VariableKind::Schedule)) << load;
  }
}

TEST_F(PtxMemory, AUniformLoadNeedsOneAddressForTheWarp) {
  auto stopWithStride = [&](const std::string &stride) {
    return stopOf(".global .b32 cells[32]; mov.u64 %d0, cells; mad.wide.u32 %d0, %t, " + stride +
                  ", %d0; ldu.global.b32 %out, [%d0];");
  };
  EXPECT_EQ(stopWithStride("0"), "finished");
  EXPECT_THAT(stopWithStride("4"), StartsWith("fault: thread 1 has another address than thread 0"));
}

TEST_F(PtxMemory, ConstantSpaceHasAddressesOfItsOwn) {
  std::string both = ".const .b32 fixed = 7; .global .b32 cell; mov.u64 %d0, fixed;"
                     "cvta.const.u64 %d1, %d0; cvta.to.const.u64 %d2, %d1; mov.u64 %d3, cell;";
  for (const char *right : {"ld.const.b32 %out, [%d0];", "ld.b32 %out, [%d1];",
                            "ld.const.b32 %out, [%d2];", "ld.b32 %out, [fixed];"})
    EXPECT_EQ(valueOf(both + right), 7U) << right;
  for (const char *wrong :
       {"ld.b32 %out, [%d0];", "ld.global.b32 %out, [%d0];", "ld.const.b32 %out, [%d1];",
        "ld.const.b32 %out, [%d3];", "ld.global.b32 %out, [fixed];"})
    EXPECT_THAT(stopOf(both + wrong), StartsWith("fault")) << wrong;
}

TEST_F(PtxMemory, AnAccessMayNotCountOnMoreAlignmentThanItsVariableDeclares) {
  std::string pair = " .b32 pair[2]; mov.u32 %r0, pair; ld.shared.v2.b32 {%out, %r1}, [%r0];";
  EXPECT_EQ(stopOf(".shared .align 8" + pair), "finished");
  for (std::string space : {".shared .align 4", ".shared"})
    EXPECT_THAT(stopOf(space + pair),
                testing::AllOf(StartsWith("undecided"), HasSubstr("'pair' declares only 4")));
}

TEST_F(PtxMemory, GlobalVariablesStartAtZeroAndSharedOnesUndefined) {
  EXPECT_EQ(valueOf(".global .b32 cell; ld.global.b32 %out, [cell];"), 0U);
  run(".shared .b32 cell; ld.shared.b32 %out, [cell];");
  EXPECT_TRUE(out().contains(VariableKind::Undefined));
}

TEST_F(PtxMemory, AVariableOfTheSourceIsFoundUnderItsMangledName) {
  sourceGlobals = {{"a.b", Space::Global, 4}};
  run("ld.global.b32 %out, [a_$_b];", {.module = ".visible .global .b32 a_$_b = 3;"});
  EXPECT_TRUE(out().contains(VariableKind::Input));
}

TEST_F(PtxMemory, MisalignedAndOutOfBoundsAccessesAreFaults) {
  std::string bytes = ".local .align 16 .b8 bytes[16];";
  EXPECT_THAT(stopOf(bytes + "st.local.v2.b32 [bytes+4], {%t, %t};"), HasSubstr("misaligned"));
  EXPECT_THAT(stopOf(bytes + "st.local.b32 [bytes+16], %t;"), HasSubstr("out of bounds"));
}

TEST_F(PtxMemory, AnAddressOfOneSpaceIsNoUseInAnother) {
  std::string address = ".shared .b32 cell; mov.u64 %d0, cell;";
  EXPECT_THAT(stopOf(address + "st.b32 [%d0], 1;"), StartsWith("fault:"));
  EXPECT_THAT(stopOf(address + "cvta.shared.u64 %d0, %d0; st.shared.b32 [%d0], 1;"),
              StartsWith("fault:"));
  EXPECT_THAT(stopOf(address + "st.local.b32 [cell], 1;"), StartsWith("fault:"));
}

TEST_F(PtxMemory, AnAddressFromDataNeedsConcreteInputs) {
  EXPECT_THAT(stopOf("ld.shared.b32 %out, [%x];"), StartsWith("concrete: an address"));
}

/// Thread 32 stores its input and sets a flag. Thread 0 waits for the flag, then loads the input.
std::string handOver(const std::string &set, const std::string &poll) {
  return ".global .b32 flag, data; mov.b32 %out, 0; setp.eq.u32 %p0, %t, 32;"
         "@%p0 st.b32 [data], %x; @%p0 " +
         set +
         ".cta.b32 [flag], 1;"
         "setp.ne.u32 %p0, %t, 0; @%p0 bra end;"
         "wait:" +
         poll +
         ".cta.b32 %r0, [flag]; setp.eq.u32 %p0, %r0, 0; @%p0 bra wait;"
         "ld.b32 %out, [data]; end:";
}

TEST_F(PtxAtomic, AReleaseThatIsAcquiredOrdersPlainAccesses) {
  run(handOver("st.release", "ld.acquire"), {.threads = 64});
  EXPECT_EQ(out(0), x(32));
  EXPECT_TRUE(finished->memory.dependsOnAtomicOrder({})) << "only one schedule was run";
}

TEST_F(PtxAtomic, ARelaxedFlagOrdersNothing) {
  run(handOver("st.relaxed", "ld.acquire"), {.threads = 64});
  EXPECT_TRUE(out(0).contains(VariableKind::Schedule));
  run(handOver("st.release", "ld.relaxed"), {.threads = 64});
  EXPECT_TRUE(out(0).contains(VariableKind::Schedule));
}

TEST_F(PtxAtomic, PollingAFlagThatNobodySetsIsUndecided) {
  EXPECT_EQ(stopOf(handOver("st.release", "ld.acquire")),
            "undecided: a loop polls memory without end");
}

TEST_F(PtxAtomic, LanesTakeTheirTurnsInRisingOrder) {
  EXPECT_EQ(valuesOf(".global .b32 cell = 5; atom.relaxed.gpu.global.add.u32 %out, [cell], 2;",
                     {.inputs = [](const Input &, unsigned) { return 0; }}),
            each([](unsigned lane) { return 5 + 2 * lane; }));
}

TEST_F(PtxAtomic, IncrementAndDecrementWrapAtTheirBound) {
  EXPECT_EQ(valuesOf(".global .b32 cell; atom.inc.u32 %out, [cell], 2;"),
            each([](unsigned lane) { return lane % 3; }));
  EXPECT_EQ(valuesOf(".global .b32 cell = 2; atom.dec.u32 %out, [cell], 2;"),
            each([](unsigned lane) { return 2 - lane % 3; }));
}

TEST_F(PtxAtomic, AFloatSumFlushesDenormalsInGlobalMemoryOnly) {
  std::string sum = "st.b32 [cell], 0; red.add.f32 [cell], 0f00000001; ld.b32 %out, [cell];";
  EXPECT_EQ(valueOf(".global .b32 cell;" + sum), 0U);
  EXPECT_EQ(valueOf(".shared .b32 cell;" + sum), 1U);
}

TEST_F(PtxAtomic, APackedSumAddsEachHalf) {
  EXPECT_EQ(valueOf(".global .b32 cell = 0x3c000001; mov.b32 %r0, 0x3c000001;"
                    "red.global.add.noftz.f16x2 [cell], %r0; ld.b32 %out, [cell];"),
            0x40000002U);
}

TEST_F(PtxAtomic, ACompareAndSwapLoopEndsOnConcreteInputs) {
  std::string loop = ".global .b32 cell; ld.global.b32 %r0, [cell];"
                     "retry: add.s32 %r1, %r0, %x; atom.global.cas.b32 %r2, [cell], %r0, %r1;"
                     "setp.ne.b32 %p0, %r2, %r0; mov.b32 %r0, %r2; @%p0 bra retry;"
                     "bar.sync 0; ld.global.b32 %out, [cell];";
  EXPECT_THAT(stopOf(loop), StartsWith("concrete: whether a compare-and-swap succeeds"));
  EXPECT_THAT(valuesOf(loop, {.threads = 70, .inputs = [](const Input &, unsigned) { return 3; }}),
              Each(210U));
}

} // namespace
} // namespace lanecheck::test
