#include "oracles/judge/AtomicOrder.h"

#include "oracles/judge/Comparison.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {
namespace {

/// A depth-first search. A variable that has no value yet may be anything, so each update is
/// checked against the outputs as soon as it is placed.
class Search {
public:
  Search(const TermPool &terms, ArrayRef<AtomicUpdate> updates, ArrayRef<Output> outputs,
         ArrayRef<Bits> actual)
      : outputs(outputs), actual(actual) {
    DenseMap<Term, size_t> chainEndingIn;
    for (const AtomicUpdate &update : updates) {
      auto known = chainEndingIn.find(update.cellBefore);
      bool continues =
          known != chainEndingIn.end() && chains[known->second].back()->epoch == update.epoch;
      size_t chain = continues ? known->second : chains.size();
      chains.resize(std::max(chains.size(), chain + 1));
      chains[chain].push_back(&update);
      chainEndingIn[update.cellAfter] = chain;
    }
    for (auto [index, output] : enumerate(outputs)) {
      std::array roots = {output.expected.bits, output.expected.poison};
      evaluators.emplace_back(roots);
      for (Term variable : variablesIn(terms, roots, VariableKind::Unspecified))
        readers[variable].push_back(index);
    }
  }

  OrderSearch run() {
    bool found =
        all_of(seq(outputs.size()), [&](size_t output) { return holds(output); }) && startChain(0);
    return found ? OrderSearch::Found : budget <= 0 ? OrderSearch::GaveUp : OrderSearch::NoneExists;
  }

private:
  using Chain = SmallVector<const AtomicUpdate *>;

  void evaluate(Evaluator &evaluator) {
    budget -= static_cast<int64_t>(evaluator.terms().size()) + 1;
    evaluator.runOnSets([&](Term variable) {
      return bindings.lookup_or(variable, Allowed::anything(variable.width()));
    });
  }
  Allowed evaluate(Term term) {
    Evaluator evaluator(term);
    evaluate(evaluator);
    return evaluator.setOfRoot(0);
  }

  bool holds(size_t output) {
    Evaluator &evaluator = evaluators[output];
    evaluate(evaluator);
    return evaluator.setOfRoot(1).contains(1) ||
           isAllowed(outputs[output].type(), evaluator.setOfRoot(0), actual[output]);
  }

  /// Whether `rest` succeeds with the variable bound.
  bool withBinding(Term variable, const Allowed &value, function_ref<bool()> rest) {
    bindings[variable] = value;
    if (all_of(readers.lookup(variable), [&](size_t output) { return holds(output); }) && rest())
      return true;
    bindings.erase(variable);
    return false;
  }

  bool startChain(size_t index) {
    if (index == chains.size())
      return true;
    Chain waiting = chains[index];
    Allowed start = evaluate(waiting.front()->cellBefore);
    auto commutes = [&](const AtomicUpdate *update) {
      return update->step != Op::Select && update->step == waiting.front()->step;
    };
    if (!all_of(waiting, commutes))
      return place(index, waiting, start);

    // Then all orders leave one value in the cell, and only results that are read tell them apart.
    Allowed end = start;
    for (const AtomicUpdate *update : waiting) {
      bindings[update->old] = end;
      end = after(*update, end);
      bindings.erase(update->old);
    }
    bool isRead =
        any_of(waiting, [&](const AtomicUpdate *update) { return readers.contains(update->old); });
    return withBinding(waiting.back()->cellAfter, end, [&] {
      return isRead ? place(index, waiting, start) : startChain(index + 1);
    });
  }

  /// What the cell holds after the update, whose `old` is bound to `cell`.
  Allowed after(const AtomicUpdate &update, const Allowed &cell) {
    Allowed guard = evaluate(update.guard), updated = evaluate(update.updated);
    return !guard.isExact() ? updated.join(cell) : guard.value ? updated : cell;
  }

  bool place(size_t chain, Chain &waiting, const Allowed &cell) {
    if (waiting.empty())
      return withBinding(chains[chain].back()->cellAfter, cell,
                         [&] { return startChain(chain + 1); });
    SmallDenseSet<unsigned, 16> threadsPassed;
    for (size_t position = 0; position < waiting.size() && --budget > 0; ++position) {
      const AtomicUpdate *update = waiting[position];
      auto placeRest = [&] {
        Allowed next = after(*update, cell);
        waiting.erase(waiting.begin() + position);
        bool found = place(chain, waiting, next);
        waiting.insert(waiting.begin() + position, update);
        return found;
      };
      if (threadsPassed.insert(update->thread).second && withBinding(update->old, cell, placeRest))
        return true;
    }
    return false;
  }

  ArrayRef<Output> outputs;
  ArrayRef<Bits> actual;
  /// The updates of one cell between two barriers or plain stores, which may come in any order.
  std::vector<Chain> chains;
  std::vector<Evaluator> evaluators;
  DenseMap<Term, SmallVector<size_t, 2>> readers;
  DenseMap<Term, Allowed> bindings;
  int64_t budget = 4'000'000;
};

} // namespace

OrderSearch findAtomicOrder(const TermPool &terms, ArrayRef<AtomicUpdate> updates,
                            ArrayRef<Output> outputs, ArrayRef<Bits> actual) {
  // The search recurses once for each update.
  constexpr size_t maxUpdates = 4096;
  if (updates.size() > maxUpdates)
    return OrderSearch::GaveUp;
  return Search(terms, updates, outputs, actual).run();
}

} // namespace lanecheck
