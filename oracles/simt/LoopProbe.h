// Shows that a loop of emitted code never ends.
//
// Once a wave has gone round very often, whatever changes from one round to the next is replaced by
// an unknown value, and so is all that other waves can give it, as through memory. If the same
// lanes still come round for certain, and nothing else has changed, they always will.
//
// That spoils the run. So a probe that shows nothing stops it, and `runToEnd` starts again without.
#pragma once

#include "oracles/simt/Run.h"

#include "llvm/ADT/DenseMap.h"

namespace lanecheck {

/// One for each wave.
class LoopProbe {
public:
  LoopProbe(Run &run, unsigned wave) : run(run), wave(wave) {}

  /// Call for each backward jump. If it returns true, call `visit`.
  bool isDue(unsigned target);
  /// Faults if the loop never ends. `control` must stay the same constants for that: which lanes
  /// are here, and any state that is no register. A register keeps its index, and is null until it
  /// is written. The machine must go on with the values that this leaves in `registers`.
  void visit(unsigned line, llvm::ArrayRef<Term> control, llvm::MutableArrayRef<Term> registers);
  bool hasStarted() const { return visits > 0; }

private:
  /// A register has no owner. A byte of private memory has that of its thread.
  using Key = std::pair<const void *, uint64_t>;
  struct Cell {
    Term first;
    bool varies = false;
  };

  /// The value to go on with.
  Term widen(Key key, Term value);
  void widenPrivateMemory();

  Run &run;
  unsigned wave;
  unsigned jumps = 0, visits = 0;
  /// The earliest target in the last whole window of jumps, and in this one: the outermost loop.
  unsigned head = 0, earliest = ~0U;
  std::vector<Term> firstControl;
  llvm::DenseMap<Key, Cell> cells;
  bool isStable = false;
};

} // namespace lanecheck
