// Barriers, waits for memory, and the control of caches.
#include "oracles/machine/amdgcn/Opcode.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/Wavefront.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static void doNothing(Wavefront &, const Instruction &) {}

static void barrier(Wavefront &wave, const Instruction &) { wave.pauseAtBarrier(); }

static void bindWorkgroupBarrier(Statement &statement, Instruction &instruction) {
  bindImmediate(statement, instruction);
  if (static_cast<int16_t>(instruction.immediate) != -1)
    statement.refuse("a named barrier");
}

static void signalBarrier(Wavefront &wave, const Instruction &instruction) {
  if (std::exchange(wave.hasSignalled(), true))
    undecided("a second signal before the wait, at line " + Twine(instruction.line) +
              ", is not modelled");
}
static void waitAtBarrier(Wavefront &wave, const Instruction &) {
  if (!std::exchange(wave.hasSignalled(), false))
    wave.trap("a wave waits at a barrier that it has not signalled");
  wave.pauseAtBarrier();
}

// A wait keeps how many vector memory operations may stay outstanding in `immediate`, and how many
// LDS or scalar ones in `secondImmediate`.

constexpr int32_t noWait = 63;

static void bindWait(Statement &statement, Instruction &instruction) {
  instruction.immediate = statement.number("vmcnt").value_or(noWait);
  instruction.secondImmediate = statement.number("lgkmcnt").value_or(noWait);
  statement.number("expcnt");
  if (!statement.operandsLeft())
    return;
  uint64_t bits = statement.take(Operand::Constant, u32).value;
  unsigned generation = statement.generation();
  instruction.immediate = generation >= 11 ? bits >> 10 & 63 : (bits & 15) | (bits >> 14 & 3) << 4;
  instruction.secondImmediate =
      generation >= 11 ? bits >> 4 & 63 : bits >> 8 & (generation == 9 ? 15 : 63);
}

static void bindCombinedWait(Statement &statement, Instruction &instruction) {
  bindImmediate(statement, instruction);
  instruction.secondImmediate = instruction.immediate & 63;
  instruction.immediate = instruction.immediate >> 8 & 63;
}

static void waitForOne(Wavefront &wave, const Instruction &instruction) {
  wave.registers().wait(static_cast<Counter>(instruction.opcode->variant), instruction.immediate);
}
static void waitForShared(Wavefront &wave, const Instruction &instruction) {
  wave.registers().wait(Counter::Shared, instruction.secondImmediate);
}
static void waitForVectorAndShared(Wavefront &wave, const Instruction &instruction) {
  wave.registers().wait(Counter::Vector, instruction.immediate);
  waitForShared(wave, instruction);
}
static void waitForAll(Wavefront &wave, const Instruction &instruction) {
  waitForVectorAndShared(wave, instruction);
  wave.registers().wait(Counter::Scalar, instruction.secondImmediate);
}

/// The vector caches are not modelled, but these take their place in the order of vector memory
/// operations.
static void controlCache(Wavefront &wave, const Instruction &) {
  wave.registers().issue(Counter::Vector);
}

static void invalidateScalarCache(Wavefront &wave, const Instruction &instruction) {
  if (!wave.isReached().isTrue())
    needConcreteInputs("reaching line " + Twine(instruction.line) + " depends on data");
  wave.workgroup.storedBytes.clear();
}

void addWaitOpcodes(OpcodeTable &table) {
  auto single = [&](StringRef name, Counter counter) {
    table.add(
        name,
        {.bind = bindImmediate, .execute = waitForOne, .variant = static_cast<uint32_t>(counter)});
  };
  single("s_wait_loadcnt", Counter::Vector);
  single("s_wait_dscnt", Counter::Shared);
  single("s_wait_kmcnt", Counter::Scalar);
  table.add("s_waitcnt", {bindWait, waitForAll});
  table.add("s_wait_loadcnt_dscnt", {bindCombinedWait, waitForVectorAndShared});
  table.add("s_wait_storecnt_dscnt", {bindCombinedWait, waitForShared});
  // Stores take effect at once, and nothing modelled uses the other counters.
  table.add("s_waitcnt_vscnt s_wait_storecnt s_wait_expcnt s_wait_samplecnt s_wait_bvhcnt",
            {.execute = doNothing});
  table.add("buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbl2 buffer_invl2 buffer_inv global_inv",
            {.execute = controlCache});
  table.add("buffer_gl0_inv buffer_gl1_inv global_wb s_dcache_wb", {.execute = doNothing});
  table.add("s_dcache_inv", {.execute = invalidateScalarCache});
  table.add("s_barrier", {.execute = barrier, .traits = IsBarrier});
  table.add("s_barrier_signal", {bindWorkgroupBarrier, signalBarrier});
  table.add("s_barrier_wait",
            {.bind = bindWorkgroupBarrier, .execute = waitAtBarrier, .traits = IsBarrier});
}

} // namespace lanecheck::amdgcn
