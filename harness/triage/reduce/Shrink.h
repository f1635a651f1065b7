// Makes a failing case small: its program, launch shape and options. The judge makes the
// counterexample small. A step is kept only if the case still has the same verdict, the same
// message from the toolchain and the same blame, and if it brings no race or undefined behaviour
// into the source. The target stays as it is.
#pragma once

#include "harness/triage/Failure.h"

#include <mutex>

namespace lanecheck {

/// The results of the small cases that shrinking has tried. Cases of one fault meet in the same few
/// programs, so most of their steps are answered from here. Threads may share one.
class ShrinkMemory {
public:
  template <typename T>
  class Table {
  public:
    /// `compute` runs without the lock, and only if the key is not there.
    llvm::Expected<T> get(llvm::StringRef key, llvm::function_ref<llvm::Expected<T>()> compute);

  private:
    std::mutex mutex;
    llvm::StringMap<T> entries;
  };

  Table<Result> results;
  /// Each source, judged against itself.
  Table<Result> sources;
  Table<Blame> blames;
};

/// What it took to check this case, in checks of an ordinary one.
int costOf(const Failure &step);

struct ShrinkLimits {
  /// A further demand on each step, such as that another toolchain gets the case right.
  llvm::function_ref<llvm::Expected<bool>(const Failure &)> condition;
  /// The budget of one pass over the case. A slow step counts as many checks. It is not a time, so
  /// the result does not depend on the machine.
  int checks = 1000;
};

/// Shrinks by the recipe if there is one, else by edits of the IR, and fills in the blame.
llvm::Expected<Failure> shrink(Checker &checker, Failure failure, ShrinkMemory &memory,
                               ShrinkLimits limits = {});

/// Takes a shrunk failure beyond what its source can express, and drops its recipe. A fault in LLVM
/// is shrunk on from the IR that the blamed pass was given.
llvm::Expected<Failure> shrinkFurther(Checker &checker, Failure shrunk, ShrinkMemory &memory,
                                      ShrinkLimits limits = {});

/// Makes each step of shrinking count as a hang almost at once. Other failures stay as they are.
Failure hurried(Failure failure);

/// Checks the failure again with more of `--hang-time`, and keeps the result.
llvm::Error checkPatiently(Checker &checker, Failure &failure, Patience longer = Patience::Full);

} // namespace lanecheck
