// The state of one shrink: the smallest failure so far, and the test that a step must pass to take
// its place. Shrink.cpp and IrShrinker.cpp choose the steps.
#pragma once

#include "harness/triage/reduce/Shrink.h"

namespace lanecheck {

llvm::Expected<Blame> blameOf(Checker &checker, ShrinkMemory &memory, const Failure &failure);

class Attempts {
public:
  Attempts(Checker &checker, ShrinkMemory &memory, ShrinkLimits limits, Failure failure,
           bool blamesEachStep);

  /// Makes the changed case the best if it fails in the same way.
  bool attempt(llvm::function_ref<void(Failure &, Case &)> change);

  /// If the toolchain fails on the case at once, a step that hangs is not waited for.
  void hurryIfQuick();

  /// A loop's count may come from the input. If the case fails in a short run, no step is given a
  /// long one.
  void keepRunsShort();

  /// An error ends the work, and stays in `problem`.
  template <typename T>
  bool take(llvm::Expected<T> value, T &destination) {
    if (llvm::Error error = std::move(value).moveInto(destination)) {
      problem = toString(std::move(error));
      checksLeft = 0;
    }
    return problem.empty();
  }

  const Case &subject() const { return best.result.subject; }
  Target target() const { return subject().configuration.target; }

  Checker &checker;
  Failure best;
  bool needsSolver = false;
  /// Refuses a step that brings in a race or undefined behaviour, on any input. A recipe has none.
  bool keepsDefined = false;
  int checksLeft;
  std::string problem;

private:
  llvm::Expected<Result> check(const Failure &candidate);
  llvm::Expected<Result> judgeSource(const Failure &failure);
  bool staysDefined(const Failure &candidate);
  bool allowsLaunch(const SourceFunction &function, BlockSize block) const;
  bool failsAlike(const Result &result) const;

  ShrinkMemory &memory;
  const decltype(ShrinkLimits::condition) condition;
  const std::string signature;
  const bool blamesEachStep;
  /// That of the steps. An edit may run into a hang that is not the failure's own.
  Patience patience;
  uint64_t maxSourceSteps = stepsOfLongRun;
};

} // namespace lanecheck
