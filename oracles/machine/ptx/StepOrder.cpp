// A topological order of the steps without their back edges, which finishes a loop before it goes
// on, and otherwise keeps the order of the text.
#include "oracles/machine/ptx/Program.h"

#include "llvm/ADT/STLExtras.h"

#include <map>
#include <queue>

namespace lanecheck::ptx {
namespace {

using Positions = llvm::SmallVector<unsigned, 2>;

struct Graph {
  /// Without the back edges.
  std::vector<Positions> successors, predecessors;
  /// For each loop's header, the sources of its back edges.
  std::map<unsigned, Positions> latches;
};

Graph buildGraph(llvm::ArrayRef<Step> steps) {
  enum class Mark : uint8_t { New, OnStack, Done };
  Graph graph{std::vector<Positions>(steps.size()), std::vector<Positions>(steps.size())};
  std::vector<Mark> marks(steps.size(), Mark::New);
  // Each step on the stack, with the number of its edges that have been followed.
  std::vector<std::pair<unsigned, unsigned>> stack{{0, 0}};
  marks[0] = Mark::OnStack;
  while (!stack.empty()) {
    unsigned from = stack.back().first;
    unsigned edge = stack.back().second++;
    const Step &step = steps[from];
    if (edge > step.targets.size()) {
      marks[from] = Mark::Done;
      stack.pop_back();
      continue;
    }
    unsigned to = edge == 0 ? step.next : step.targets[edge - 1];
    if (to == Step::end)
      continue;
    if (marks[to] == Mark::OnStack) {
      graph.latches[to].push_back(from);
      continue;
    }
    graph.successors[from].push_back(to);
    graph.predecessors[to].push_back(from);
    if (marks[to] == Mark::New) {
      marks[to] = Mark::OnStack;
      stack.emplace_back(to, 0);
    }
  }
  return graph;
}

std::vector<int> loopDepths(const Graph &graph) {
  std::vector<int> depths(graph.successors.size());
  std::vector<unsigned> lastHeader(depths.size(), Step::end);
  for (const auto &[header, latches] : graph.latches) {
    lastHeader[header] = header;
    ++depths[header];
    for (Positions work = latches; !work.empty();) {
      unsigned position = work.pop_back_val();
      if (std::exchange(lastHeader[position], header) == header)
        continue;
      ++depths[position];
      llvm::append_range(work, graph.predecessors[position]);
    }
  }
  return depths;
}

bool onlyGoesForward(llvm::ArrayRef<Step> steps) {
  for (auto [position, step] : llvm::enumerate(steps))
    if (step.next <= position ||
        (!step.targets.empty() && *llvm::min_element(step.targets) <= position))
      return false;
  return true;
}

} // namespace

void orderSteps(std::vector<Step> &steps) {
  if (onlyGoesForward(steps))
    return;
  Graph graph = buildGraph(steps);
  std::vector<int> depths = loopDepths(graph);

  using Rank = std::pair<int, unsigned>;
  std::priority_queue<Rank, std::vector<Rank>, std::greater<>> ready;
  std::vector<unsigned> edgesSeen(steps.size()), newPosition(steps.size());
  std::vector<Step> ordered;
  for (ready.emplace(0, 0); !ready.empty();) {
    unsigned position = ready.top().second;
    ready.pop();
    newPosition[position] = ordered.size();
    ordered.push_back(std::move(steps[position]));
    for (unsigned successor : graph.successors[position])
      if (++edgesSeen[successor] == graph.predecessors[successor].size())
        ready.emplace(-depths[successor], successor);
  }

  auto renumber = [&](unsigned &position) {
    if (position != Step::end)
      position = newPosition[position];
  };
  for (Step &step : ordered) {
    renumber(step.next);
    llvm::for_each(step.targets, renumber);
  }
  steps = std::move(ordered);
}

} // namespace lanecheck::ptx
