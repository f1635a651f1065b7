// Runs a source and emitted code from the start on constants. That confirms a counterexample, and
// it is the way on when a branch or an address depends on data.
#pragma once

#include "oracles/judge/Counterexample.h"

namespace lanecheck {

/// The source races, or has undefined behaviour.
struct SourceFault : Stop {
  using Stop::Stop;
};

struct Replay {
  std::optional<Counterexample> counterexample;
  /// Set if the input shows nothing either way.
  std::string whyInconclusive;
  bool isSourceUndefined = false;
  /// Whether the source's result depends on the order of its atomics.
  bool dependsOnAtomicOrder = false;
  std::set<std::string> notes;
};

/// The steps on terms that running a source and one lowering may take. In a campaign that bounds
/// the memory of a case. A thorough trial has only the limits of the runs and of the pool.
inline int64_t stepsForRuns(const Trial &trial) { return trial.isThorough ? INT64_MAX : 4'000'000; }

/// Throws `Stop` if the case is undecided.
Replay replay(const Trial &trial, const Executable &code, const Launch::InputValues &values,
              const RunOptions &forEmitted = {});

/// All that the two runs must agree on. Throws `Stop` if the source's part holds a race. Those of
/// lowered IR still hold its choices: see Refinement.h.
Outputs outputsToCompare(const Trial &trial, Run &source, Run &emitted);
/// Throws `Stop` if the emitted code's outputs hold an `Unknown` variable.
void requireKnownHardware(const TermPool &terms, llvm::ArrayRef<Term> actual);

/// Runs the source, whose faults are undefined behaviour and make the case undecided.
std::unique_ptr<Run> runSource(const Trial &trial, Launch &launch, RunOptions options = {});

} // namespace lanecheck
