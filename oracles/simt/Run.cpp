#include "oracles/simt/Run.h"

#include "oracles/simt/MemoryState.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanecheck {

std::unique_ptr<Run> runToEnd(const Executable &code, Launch &launch, Memory::Side side,
                              const RunOptions &options) {
  SaveAndRestore keepsChoices(launch.terms.keepsChoicesOpen, side == Memory::Side::Source);
  std::unique_ptr<Run> run;
  auto execute = [&](const LateStores &lateStores, bool mayProbeLoops) {
    run = std::make_unique<Run>(launch, side);
    run->workgroupId = launch.workgroupId(0);
    run->onStep = options.onStep;
    run->maxSteps = options.maxSteps;
    Memory::State &memory = run->memory.state();
    memory.knownLateStores = lateStores;
    memory.leavesAtomicOrderOpen = options.leavesAtomicOrderOpen;
    memory.exchangesOrderLoads = options.exchangesOrderLoads;
    memory.mayProbeLoops = mayProbeLoops;
    try {
      code.execute(*run);
    } catch (const std::runtime_error &) {
      if (!memory.isProbingLoop)
        throw;
    }
    return !memory.isProbingLoop;
  };
  auto runWith = [&](const LateStores &lateStores) {
    if (!execute(lateStores, /*mayProbeLoops=*/true))
      execute(lateStores, /*mayProbeLoops=*/false);
    run->memory.barrier();
    return std::move(run->memory.state().foundLateStores);
  };
  if (LateStores lateStores = runWith(LateStores()); !lateStores.empty())
    runWith(lateStores);
  return run;
}

void runWaves(Run &run, ArrayRef<std::unique_ptr<Wave>> waves) {
  SmallVector<Wave *, 32> running(map_range(waves, [](const auto &wave) { return wave.get(); }));
  while (!running.empty()) {
    erase_if(running, [](Wave *wave) { return wave->resume() == Wave::Pause::Finished; });
    run.memory.barrier();
  }
}

} // namespace lanecheck
