// Barriers, waits for memory, and the control of caches.
#include "oracles/machine/amdgcn/Opcode.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/Wavefront.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static void doNothing(Wavefront &, const Instruction &) {}

static void bindWorkgroupBarrier(Statement &statement, Instruction &instruction) {
  bindImmediate(statement, instruction);
  if (static_cast<int16_t>(instruction.immediate) != -1)
    statement.refuse("a named barrier");
}

/// A barrier waits for no counter, on any of these chips.
static void signalBarrier(Wavefront &wave, const Instruction &instruction) {
  if (std::exchange(wave.hasSignalled(), true))
    undecided("a second signal before the wait, at line " + Twine(instruction.line) +
              ", is not modelled");
  if (!wave.isReached().isTrue())
    needConcreteInputs("reaching the barrier at line " + Twine(instruction.line) +
                       " depends on data");
  wave.run.noteUseOf(Circumstance::OtherThreads);
  // The other waves may go on with any access, so it takes what a plain load would.
  const Horizon *horizon = keepHorizon(wave, {Queue::Barrier, Action::Load});
  wave.registers().order.signalBarrier(wave.run.memory.now());
  wave.run.memory.arriveAtBarrier(wave.index, horizon);
}
static void waitAtBarrier(Wavefront &wave, const Instruction &) {
  if (!std::exchange(wave.hasSignalled(), false))
    wave.trap("a wave waits at a barrier that it has not signalled");
  wave.pauseAtBarrier();
  wave.registers().order.passBarrier();
}
static void barrier(Wavefront &wave, const Instruction &instruction) {
  signalBarrier(wave, instruction);
  waitAtBarrier(wave, instruction);
}

// A wait keeps how many vector memory operations may stay outstanding in `immediate`, and how many
// LDS or scalar ones in `secondImmediate`.

static void bindWait(Statement &statement, Instruction &instruction) {
  instruction.immediate = statement.number("vmcnt").value_or(counterLimit);
  // A count that is left out is encoded as the largest, and gfx9 has four bits for this one.
  unsigned generation = statement.generation(), mostShared = generation == 9 ? 15 : counterLimit;
  instruction.secondImmediate = statement.number("lgkmcnt").value_or(mostShared);
  // Only exports and GDS count on it, and those are not modelled.
  statement.number("expcnt");
  if (!statement.operandsLeft())
    return;
  uint64_t bits = statement.take(Operand::Constant, u32).value;
  instruction.immediate = generation >= 11 ? bits >> 10 & 63 : (bits & 15) | (bits >> 14 & 3) << 4;
  instruction.secondImmediate = generation >= 11 ? bits >> 4 & 63 : bits >> 8 & mostShared;
}

static void bindCombinedWait(Statement &statement, Instruction &instruction) {
  bindImmediate(statement, instruction);
  instruction.secondImmediate = instruction.immediate & 63;
  instruction.immediate = instruction.immediate >> 8 & 63;
}

/// The count is that of a register plus an immediate.
static void bindWaitWithRegister(Statement &statement, Instruction &instruction) {
  statement.take(Operand::None, u32);
  bindImmediate(statement, instruction);
}

static void waitForOne(Wavefront &wave, const Instruction &instruction) {
  wave.registers().wait(static_cast<Counter>(instruction.opcode->variant), instruction.immediate);
}
static void waitForOneAndShared(Wavefront &wave, const Instruction &instruction) {
  waitForOne(wave, instruction);
  wave.registers().wait(Counter::Shared, instruction.secondImmediate);
}
static void waitForSharedAndScalar(Wavefront &wave, const Instruction &instruction) {
  for (Counter counter : {Counter::Shared, Counter::Scalar})
    wave.registers().wait(counter, instruction.immediate);
}
static void waitUntilIdle(Wavefront &wave, const Instruction &) {
  for (Counter counter : {Counter::Vector, Counter::Store, Counter::Shared, Counter::Scalar})
    wave.registers().wait(counter, 0);
}
static void waitForAll(Wavefront &wave, const Instruction &instruction) {
  waitForOneAndShared(wave, instruction);
  wave.registers().wait(Counter::Scalar, instruction.secondImmediate);
}

// Later vector accesses stay behind an invalidation, so it needs no wait of its own.

static void invalidateVectorCache(Wavefront &wave, const Instruction &) {
  // The manuals do not say which counter `buffer_gl0_inv` is on.
  if (wave.generation == 9)
    wave.registers().issue(Counter::Vector);
  wave.registers().order.invalidateVectorCache(cachesOf(wave));
}
static void invalidateOuterCache(Wavefront &wave, const Instruction &) {
  if (wave.generation == 9)
    wave.registers().issue(Counter::Vector);
  wave.registers().order.invalidateOuterCaches(Scope::System);
}
static void invalidateScope(Wavefront &wave, const Instruction &instruction) {
  Caches caches = cachesOf(wave);
  MemoryOrder &order = wave.registers().order;
  wave.registers().issue(Counter::Vector);
  order.invalidateOuterCaches(instruction.scope);
  if (instruction.scope >= Scope::Workgroup && caches.hasVectorCache(instruction.scope))
    order.invalidateVectorCache(caches);
}
static void invalidateScalarCache(Wavefront &wave, const Instruction &) {
  wave.registers().order.invalidateScalarCache(cachesOf(wave));
}

static void bindWriteBack(Statement &statement, Instruction &instruction) {
  if (statement.target.chip->version == 0x90a)
    instruction.scope = Scope::System;
  else
    bindScope(statement, instruction);
}
static void writeBack(Wavefront &wave, const Instruction &instruction) {
  wave.registers().issue(counterOfStores(wave.generation));
  wave.registers().order.writeBack(cachesOf(wave), instruction.scope);
}

void addWaitOpcodes(OpcodeTable &table) {
  auto addWait = [&](StringRef name, auto bind, auto execute, Counter counter) {
    table.add(name, {.bind = bind, .execute = execute, .variant = static_cast<uint32_t>(counter)});
  };
  addWait("s_wait_loadcnt", bindImmediate, waitForOne, Counter::Vector);
  addWait("s_wait_storecnt", bindImmediate, waitForOne, Counter::Store);
  addWait("s_wait_dscnt", bindImmediate, waitForOne, Counter::Shared);
  addWait("s_wait_kmcnt", bindImmediate, waitForOne, Counter::Scalar);
  addWait("s_waitcnt_vscnt", bindWaitWithRegister, waitForOne, Counter::Store);
  addWait("s_waitcnt_vmcnt", bindWaitWithRegister, waitForOne, Counter::Vector);
  table.add("s_waitcnt_lgkmcnt", {bindWaitWithRegister, waitForSharedAndScalar});
  table.add("s_wait_idle", {.execute = waitUntilIdle});
  addWait("s_waitcnt", bindWait, waitForAll, Counter::Vector);
  addWait("s_wait_loadcnt_dscnt", bindCombinedWait, waitForOneAndShared, Counter::Vector);
  addWait("s_wait_storecnt_dscnt", bindCombinedWait, waitForOneAndShared, Counter::Store);
  // Only exports, images and ray tracing count on these, and none of those is modelled.
  table.add("s_waitcnt_expcnt s_wait_expcnt s_wait_samplecnt s_wait_bvhcnt",
            {.execute = doNothing});
  // `_vol` spares only scratch and the kernel's arguments, which no other wave writes.
  table.add("buffer_wbinvl1 buffer_wbinvl1_vol buffer_gl0_inv", {.execute = invalidateVectorCache});
  table.add("buffer_invl2 buffer_gl1_inv", {.execute = invalidateOuterCache});
  table.add("buffer_inv global_inv",
            {.bind = bindScope, .execute = invalidateScope, .traits = OnlyModifiers});
  table.add("buffer_wbl2 global_wb",
            {.bind = bindWriteBack, .execute = writeBack, .traits = OnlyModifiers});
  table.add("s_dcache_inv", {.execute = invalidateScalarCache});
  // Only scalar stores make the scalar cache dirty, and those are not modelled.
  table.add("s_dcache_wb", {.execute = doNothing});
  table.add("s_barrier", {.execute = barrier, .traits = IsBarrier});
  table.add("s_barrier_signal", {bindWorkgroupBarrier, signalBarrier});
  table.add("s_barrier_wait",
            {.bind = bindWorkgroupBarrier, .execute = waitAtBarrier, .traits = IsBarrier});
}

} // namespace lanecheck::amdgcn
