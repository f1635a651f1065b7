// Schedules the lanes of one warp. They diverge at branches and merge again where their paths meet.
// A `.sync` instruction holds a lane until the rest of its member mask has arrived or exited.
#pragma once

#include "oracles/machine/ptx/Contraction.h"
#include "oracles/simt/LoopProbe.h"
#include "oracles/simt/Paths.h"

namespace lanecheck::ptx {

class Warp final : public Wave {
public:
  /// How often a loop may go round under a new condition on data before a symbolic run gives up.
  static constexpr unsigned maxSymbolicIterations = 64;

  Warp(Block &block, unsigned index);
  Pause resume() override;

private:
  using Arrivals = std::vector<Lane>;

  // Warp.cpp
  void start();
  void finish();
  /// Runs until the path ends, waits, splits, or is no longer the earliest.
  void advance(Path path);
  /// Returns whether the lanes simply go on to the next step.
  bool execute(const Step &step, const Path &path);
  void executePure(const Step &step, const Lanes &guards, Pure handler);
  void executeControl(const Step &step, const Path &path, Control control);
  /// The guards of the lanes that pass an instruction's `@p`, and of those that do not.
  std::pair<Lanes, Lanes> applyPredicate(const Step &step, const Lanes &guards);
  void jump(unsigned from, unsigned to, const Lanes &guards);
  void probeLoop(unsigned line, const Lanes &guards);
  void forEachLane(const Step &step, const Lanes &guards, llvm::function_ref<void(Lane &)> visit);

  // Synchronization.cpp
  Term activeMask(const Lanes &guards);
  void reportActiveLanes(const Step &step, const Lanes &guards);
  Arrivals takeAll(Paths &waiting);
  void sendTo(Paths &destination, llvm::ArrayRef<const Lane *> lanes, bool isPast);
  /// Runs each group whose members have all arrived. Returns whether there was one.
  bool releaseGroups();
  bool isComplete(Group &group, Term mask);
  [[noreturn]] void reportDeadlock();
  void enterBarrier();
  void leaveBarrier();

  Block &block;
  TermBuilder &terms;
  const std::vector<Step> &steps;
  WarpState state;
  Contraction contraction;

  Paths running, atCollective, atBarrier;
  /// True also for the lanes that a partial warp lacks. Empty before the start.
  Lanes exited;
  /// At its last barrier.
  std::shared_ptr<Meeting> meeting;
  bool isPolling = false;

  struct Loop {
    Lanes lastGuards;
    unsigned symbolicIterations = 0;
  };
  /// By the position of the back edge.
  std::map<unsigned, Loop> loops;
  LoopProbe loopProbe{block.run, state.index};
  /// The lanes that have moved since the probe started.
  uint32_t lanesMoved = 0;
};

} // namespace lanecheck::ptx
