#include "harness/check/Pipeline.h"

#include "oracles/terms/MemoryBudget.h"

#include "llvm/Support/Threading.h"
#include "llvm/Support/thread.h"

#include <condition_variable>
#include <deque>
#include <malloc.h>
#include <mutex>
#include <sys/resource.h>

using namespace llvm;

namespace lanecheck {
namespace {

/// How far the threads may run ahead of one slow piece of work. It bounds the memory.
constexpr size_t maxWaitingPerThread = 64;
constexpr std::chrono::milliseconds tickInterval(250);

/// After a large case, the few blocks that outlive it keep the heap from shrinking by itself.
void releaseSpareMemory() {
  constexpr long newPagesBetweenTrims = 16 << 10;
  thread_local long faultsAtLastTrim = 0;
  rusage usage = {};
  getrusage(RUSAGE_THREAD, &usage);
  if (usage.ru_minflt - faultsAtLastTrim < newPagesBetweenTrims)
    return;
  faultsAtLastTrim = usage.ru_minflt;
  malloc_trim(0);
}

class Execution {
public:
  Execution(const Pipeline &pipeline, unsigned jobs) : pipeline(pipeline), jobs(jobs) {}

  void work() {
    // A thread that gets no work starts no toolchain.
    std::optional<Checker> checker;
    std::unique_lock lock(mutex);
    while (!isClosed) {
      Pipeline::Commit *slot = nullptr;
      Pipeline::Work work = takeWork(slot);
      if (!work) {
        isClosed = isExhausted && uncommitted == 0;
        changed.notify_all();
        size_t seen = commits;
        changed.wait(lock, [&] { return isClosed || commits != seen; });
        continue;
      }
      ++uncommitted;
      lock.unlock();
      if (!checker)
        checker.emplace(pipeline.checkerOptions);
      Pipeline::Commit commit;
      if (Error error = work(*checker).moveInto(commit))
        commit = [message = toString(std::move(error))] { return createStringError(message); };
      releaseSpareMemory();
      lock.lock();
      (slot ? *slot : urgent.emplace_back()) = std::move(commit);
      changed.notify_all();
    }
  }

  Error commitAll() {
    while (true) {
      std::unique_lock lock(mutex);
      bool isReady = changed.wait_for(lock, tickInterval, [&] {
        return isClosed || !urgent.empty() || (!slots.empty() && slots.front());
      });
      if (isClosed)
        return Error::success();
      if (isReady) {
        std::deque<Pipeline::Commit> &done = urgent.empty() ? slots : urgent;
        Pipeline::Commit commit = std::move(done.front());
        done.pop_front();
        lock.unlock();
        if (Error error = commit())
          return error;
        lock.lock();
        --uncommitted;
        ++commits;
        changed.notify_all();
      }
      lock.unlock();
      if (Error error = pipeline.tick ? pipeline.tick() : Error::success())
        return error;
    }
  }

  void close() {
    std::lock_guard lock(mutex);
    isClosed = true;
    changed.notify_all();
  }

private:
  /// Null if there is none for now. `slot` gets its place in the order, unless it is urgent.
  Pipeline::Work takeWork(Pipeline::Commit *&slot) {
    if (Pipeline::Work work = pipeline.nextUrgent ? pipeline.nextUrgent() : nullptr)
      return work;
    if (isExhausted || slots.size() >= jobs * maxWaitingPerThread ||
        (pipeline.isNextReady && !pipeline.isNextReady()))
      return nullptr;
    Pipeline::Work work = pipeline.next();
    isExhausted = !work;
    if (work)
      slot = &slots.emplace_back();
    return work;
  }

  const Pipeline &pipeline;
  const unsigned jobs;
  std::mutex mutex;
  std::condition_variable changed;
  /// One for each piece of work that is handed out and not committed. Null while it runs.
  std::deque<Pipeline::Commit> slots;
  /// Urgent work that is done.
  std::deque<Pipeline::Commit> urgent;
  size_t uncommitted = 0, commits = 0;
  bool isExhausted = false, isClosed = false;
};

} // namespace

Error Pipeline::run() const {
  // Each case frees what the next one needs; giving it back to the system costs page faults.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  unsigned threadCount = hardware_concurrency(jobs).compute_thread_count();
  // A limit such as `ulimit -v` counts each thread's stack, and must leave it room for a case.
  while (threadCount > 1 &&
         !MemoryBudget::systemHasRoomFor(size_t{3} * *checkerStackBytes * threadCount))
    --threadCount;
  Execution execution(*this, threadCount);
  std::deque<llvm::thread> threads;
  while (threads.size() < threadCount)
    threads.emplace_back(checkerStackBytes, [&] { execution.work(); });
  Error error = execution.commitAll();
  execution.close();
  for (llvm::thread &thread : threads)
    thread.join();
  return error;
}

Error Pipeline::runEach(size_t count,
                        function_ref<Expected<Commit>(Checker &, size_t)> work) const {
  Pipeline counting = *this;
  size_t handedOut = 0;
  counting.next = [&]() -> Work {
    if (handedOut == count)
      return nullptr;
    return [work, index = handedOut++](Checker &checker) { return work(checker, index); };
  };
  return counting.run();
}

} // namespace lanecheck
