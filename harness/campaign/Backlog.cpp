#include "harness/campaign/Backlog.h"

#include "harness/triage/identify/Message.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

std::string Backlog::queueFor(const Failure &failure) {
  const Result &result = failure.result;
  return join_items('\n', nameOf(result.verdict), signatureOf(result), result.pass,
                    result.rule.value_or(""),
                    result.subject.configuration.target.isAmd() ? "amd" : "nvidia",
                    failure.recipe ? nameOf(failure.recipe->reductions.front().op) : "");
}

void Backlog::add(const std::string &queue, Job job) {
  std::scoped_lock lock(mutex);
  waiting.emplace_back(&queues[queue], std::move(job));
}

Pipeline::Work Backlog::take() {
  std::scoped_lock lock(mutex);
  auto next = find_if(waiting, [](const auto &entry) { return !entry.first->isBusy; });
  if (next == waiting.end())
    return nullptr;
  next->first->isBusy = true;
  Pipeline::Work work = [this, queue = next->first,
                         job = std::move(next->second)](Checker &checker) mutable {
    Expected<Pipeline::Commit> commit = job(checker, queue->repeats);
    std::scoped_lock lock(mutex);
    queue->isBusy = false;
    return commit;
  };
  waiting.erase(next);
  return work;
}

bool Backlog::isFull() {
  // Each has a folder meanwhile.
  constexpr size_t mostWaiting = 1000;
  std::scoped_lock lock(mutex);
  return waiting.size() >= mostWaiting;
}

} // namespace lanecheck
