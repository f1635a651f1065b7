// Spreads work over threads, each with its own checker, and takes in the outcomes in the order in
// which the work was handed out. So what a run prints and saves does not depend on `--jobs`.
#pragma once

#include "harness/check/Checker.h"

#include "llvm/ADT/FunctionExtras.h"

namespace lanecheck {

/// Terms are walked by recursion, and an ordered sum is as deep as it is long.
constexpr std::optional<unsigned> checkerStackBytes = 256U << 20;

struct Pipeline {
  /// Takes in one outcome. Runs on the thread that called `run`.
  using Commit = llvm::unique_function<llvm::Error()>;
  /// Runs on any thread.
  using Work = llvm::unique_function<llvm::Expected<Commit>(Checker &)>;

  /// 0 is one for each core.
  unsigned jobs = 0;
  CheckerOptions checkerOptions;
  /// Called when a thread is free, by one thread at a time. Null once there is no more.
  std::function<Work()> next;
  /// If set, `next` waits until this holds. It must hold once all work handed out is committed.
  std::function<bool()> isNextReady;
  /// If set, a free thread asks this first, and again after each commit. Its work is committed as
  /// soon as it is done, so it holds up no other. The run does not end while it has more.
  std::function<Work()> nextUrgent;
  /// If set, called after each commit and a few times a second, on the thread that called `run`.
  std::function<llvm::Error()> tick;

  /// Returns when all work is committed, or at the first error, which ends the handing out.
  llvm::Error run() const;
  /// The same for `count` pieces of work that are known beforehand, in place of `next`.
  llvm::Error runEach(size_t count,
                      llvm::function_ref<llvm::Expected<Commit>(Checker &, size_t)> work) const;
};

} // namespace lanecheck
