#include "oracles/simt/Run.h"

#include "oracles/simt/MemoryState.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanecheck {

std::unique_ptr<Run> runToEnd(const Executable &code, Launch &launch, Memory::Side side,
                              const RunOptions &options) {
  SaveAndRestore keepsChoices(launch.terms.keepsChoicesOpen, side == Memory::Side::Source);
  auto runWith = [&](LateStores lateStores) {
    auto run = std::make_unique<Run>(launch, side);
    run->onStep = options.onStep;
    run->memory.state().knownLateStores = std::move(lateStores);
    run->memory.state().leavesAtomicOrderOpen = options.leavesAtomicOrderOpen;
    run->memory.state().exchangesOrderLoads = options.exchangesOrderLoads;
    code.execute(*run);
    run->memory.barrier();
    return run;
  };
  std::unique_ptr<Run> run = runWith(LateStores());
  LateStores &lateStores = run->memory.state().foundLateStores;
  return lateStores.empty() ? std::move(run) : runWith(std::move(lateStores));
}

void runWaves(Run &run, ArrayRef<std::unique_ptr<Wave>> waves) {
  SmallVector<Wave *, 32> running(map_range(waves, [](const auto &wave) { return wave.get(); }));
  while (!running.empty()) {
    erase_if(running, [](Wave *wave) { return wave->resume() == Wave::Pause::Finished; });
    run.memory.barrier();
  }
}

} // namespace lanecheck
