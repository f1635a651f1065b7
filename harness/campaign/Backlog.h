// The failures that wait to be reduced. Those that could be repeats of each other share a queue,
// and are taken one at a time in the order of their cases. So what counts as a repeat depends on
// neither the number of threads nor their timing, and a slow reduction holds up only its own queue.
#pragma once

#include "harness/check/Pipeline.h"
#include "harness/triage/identify/Repeats.h"

#include <deque>
#include <map>
#include <mutex>

namespace lanecheck {

/// Safe in any thread.
class Backlog {
public:
  using Job = llvm::unique_function<llvm::Expected<Pipeline::Commit>(Checker &, Repeats &)>;

  static std::string queueFor(const Failure &failure);

  void add(const std::string &queue, Job job);
  /// The oldest job whose queue has none under way. Null if there is none.
  Pipeline::Work take();
  /// No more cases should be started until it has shrunk.
  bool isFull();

private:
  struct Queue {
    Repeats repeats;
    bool isBusy = false;
  };

  std::mutex mutex;
  std::map<std::string, Queue> queues;
  std::deque<std::pair<Queue *, Job>> waiting;
};

} // namespace lanecheck
