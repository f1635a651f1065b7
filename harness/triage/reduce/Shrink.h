// Makes a failing case small: its program, launch shape and options. The judge makes the
// counterexample small. A step is kept only if the case still has the same verdict, the same
// message from the toolchain and the same blame, and if it brings no race or undefined behaviour
// into the source. The target stays as it is.
#pragma once

#include "harness/triage/identify/Cause.h"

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

/// A further demand on each step, such as that another toolchain gets the case right.
using ShrinkCondition = llvm::function_ref<llvm::Expected<bool>(const Failure &)>;

/// Shrinks by the recipe if there is one, else by edits of the IR, and fills in the blame. The work
/// is bounded by a number of checks, not by time, so the result does not depend on the machine.
llvm::Expected<Failure> shrink(Checker &checker, Failure failure, ShrinkMemory &memory,
                               ShrinkCondition condition = nullptr);

/// The same, but the blame may move.
llvm::Expected<Failure> shrinkPastBlame(Checker &checker, Failure failure, ShrinkMemory &memory,
                                        ShrinkCondition condition);

/// Takes a shrunk failure beyond what its source can express. A fault in LLVM is shrunk on from the
/// IR that the blamed pass was given, and comes back without a recipe. Any other keeps its recipe,
/// which still gives the title but no longer the text.
llvm::Expected<Failure> shrinkFurther(Checker &checker, Failure shrunk, ShrinkMemory &memory);

/// Neither a message nor a pass tells its fault from the others of the back end.
bool isToldOnlyByValue(const Failure &shrunk);

/// The last resort for a case that is still over 15 lines long, and many times as slow: random
/// changes lead out of a form that no one edit shortens. They are the same in every run. The blame
/// and the recipe stay.
llvm::Expected<Failure> shrinkAtRandom(Checker &checker, Failure shrunk, ShrinkMemory &memory);

/// Makes each step of shrinking count as a hang almost at once. Other failures stay as they are.
Failure hurried(Failure failure);

/// Checks the failure again with more of `--hang-time`, and keeps the result.
llvm::Error checkPatiently(Checker &checker, Failure &failure, Patience longer = Patience::Full);

} // namespace lanecheck
