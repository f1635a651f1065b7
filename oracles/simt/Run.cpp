#include "oracles/simt/Run.h"

#include "oracles/simt/MemoryState.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanecheck {

void Run::noteUseOf(Circumstance circumstance) { memory.state().noteUseOf(circumstance); }

bool Run::dependsOn(Circumstance circumstance) const {
  return memory.state().circumstances >> static_cast<unsigned>(circumstance) & 1;
}

static void runWorkgroups(const Executable &code, Run &run) {
  Memory::State &memory = run.memory.state();
  for (const Buffer &buffer : run.launch.buffers)
    if (buffer.persistence != Global::Persistence::None && !code.keeps(buffer))
      memory.reshapedVariables.push_back(&buffer);
  unsigned count = run.launch.workgroupCount();
  // Each thread takes about ten kilobytes.
  constexpr uint64_t maxThreads = 1 << 17;
  if (uint64_t{count} * run.launch.waveCount() * run.launch.waveSize() > maxThreads)
    undecidedForCount("the grid has more than " + Twine(maxThreads) + " lanes in all");
  for (unsigned number = 0; number < count; ++number) {
    run.workgroupId = run.launch.workgroupId(number);
    if (number > 0)
      run.memory.startWorkgroup(number);
    code.execute(run);
    memory.findLateStores({.global = number + 1 == count, .shared = true});
  }
}

/// Draws on what the source's run has shown.
static void settleBuffers(const Run &source) {
  Launch &launch = source.launch;
  for (const Record &record : source.memory.state().log)
    if (Buffer &buffer = *record.region->buffer;
        record.kind == Record::Kind::Load && !buffer.uses.empty())
      for (uint64_t byte : seq(record.offset, record.offset + record.access.type.bytes()))
        if (isOnlyUpdated(buffer, byte))
          buffer.uses[byte] |= Loaded;
  for (Buffer &buffer : launch.buffers)
    if (buffer.persistence != Global::Persistence::None && !buffer.isReadElsewhere &&
        !buffer.wasReadFirst && buffer.uses.empty()) {
      buffer.persistence = Global::Persistence::None;
      buffer.isOutput = false;
    }
  if (launch.environment.isLeastAligned && !source.dependsOn(Circumstance::Addresses))
    launch.leastAlign();
}

std::unique_ptr<Run> runToEnd(const Executable &code, Launch &launch, Memory::Side side,
                              const RunOptions &options) {
  SaveAndRestore keepsChoices(launch.terms.keepsChoicesOpen, side == Memory::Side::Source);
  std::unique_ptr<Run> run;
  auto execute = [&](const LateStores &lateStores, bool mayProbeLoops) {
    run = std::make_unique<Run>(launch, side);
    run->onStep = options.onStep;
    run->maxSteps = options.maxSteps;
    Memory::State &memory = run->memory.state();
    memory.knownLateStores = lateStores;
    memory.leavesAtomicOrderOpen = options.leavesAtomicOrderOpen;
    memory.exchangesOrderLoads = options.exchangesOrderLoads;
    memory.mayProbeLoops = mayProbeLoops;
    try {
      runWorkgroups(code, *run);
    } catch (const std::runtime_error &) {
      if (!memory.isProbingLoop)
        throw;
    }
    return !memory.isProbingLoop;
  };
  auto runWith = [&](const LateStores &lateStores) {
    if (!execute(lateStores, /*mayProbeLoops=*/true))
      execute(lateStores, /*mayProbeLoops=*/false);
    return std::move(run->memory.state().foundLateStores);
  };
  if (LateStores lateStores = runWith(LateStores()); !lateStores.empty())
    runWith(lateStores);
  if (side == Memory::Side::Source)
    settleBuffers(*run);
  return run;
}

} // namespace lanecheck
