// Whether all the trees over some constants give one result, by trying each way to split them. So a
// combiner that rounds, and has no laws, can still be refuted on small whole numbers.
#pragma once

#include "oracles/terms/Combiner.h"

#include "llvm/ADT/DenseMap.h"

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace lanecheck::reference {

class TreeAgreement {
public:
  /// Gives nothing if the result is not one tuple of constants.
  using Step = std::function<Tuple(const Tuple &, const Tuple &)>;
  using Sequence = unsigned;

  TreeAgreement(Step step, bool mayCommute) : step(std::move(step)), mayCommute(mayCommute) {}

  Sequence extend(std::optional<Sequence> before, const Tuple &element);
  /// Also false once it has tried too much.
  bool holdsFor(Sequence sequence);

private:
  /// Numbers the tuples, from 1.
  using Id = unsigned;
  static constexpr Id disputed = 0;

  struct Link {
    std::optional<Sequence> before;
    Id element;
    /// What the last one, two and so on of the elements fold to. Empty until it is needed.
    std::vector<Id> suffixes;
  };

  Id idOf(const Tuple &tuple);
  Id combine(Id left, Id right);
  /// Of a result so far, if there is one, and the result of one more split.
  Id agreed(std::optional<Id> known, Id left, Id right);
  Id foldInOrder(llvm::ArrayRef<Link *> chain);
  Id foldInAnyOrder(llvm::ArrayRef<Link *> chain);

  Step step;
  bool mayCommute;
  std::vector<Link> links;
  std::vector<Tuple> tuples = {{}};
  std::map<Tuple, Id> ids = {{{}, disputed}};
  llvm::DenseMap<std::pair<Id, Id>, Id> results;
  llvm::DenseMap<Sequence, bool> verdicts;
  int64_t splitsLeft = 400'000, stepsLeft = 10'000;
};

} // namespace lanecheck::reference
