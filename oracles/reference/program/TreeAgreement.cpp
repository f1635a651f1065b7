#include "oracles/reference/program/TreeAgreement.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using llvm::ArrayRef;

namespace lanecheck::reference {

TreeAgreement::Id TreeAgreement::idOf(const Tuple &tuple) {
  auto [entry, isNew] = ids.try_emplace(tuple, tuples.size());
  if (isNew)
    tuples.push_back(tuple);
  return entry->second;
}

TreeAgreement::Sequence TreeAgreement::extend(std::optional<Sequence> before,
                                              const Tuple &element) {
  links.push_back({before, idOf(element)});
  return links.size() - 1;
}

TreeAgreement::Id TreeAgreement::combine(Id left, Id right) {
  if (left == disputed || right == disputed || --splitsLeft < 0)
    return disputed;
  auto [entry, isNew] = results.try_emplace({left, right}, disputed);
  if (isNew && --stepsLeft >= 0)
    entry->second = idOf(step(tuples[left], tuples[right]));
  return entry->second;
}

TreeAgreement::Id TreeAgreement::agreed(std::optional<Id> known, Id left, Id right) {
  Id result = known == disputed ? disputed : combine(left, right);
  return !known || known == result ? result : disputed;
}

TreeAgreement::Id TreeAgreement::foldInOrder(ArrayRef<Link *> chain) {
  for (auto [last, link] : llvm::enumerate(chain)) {
    std::vector<Id> &suffixes = link->suffixes;
    if (suffixes.empty())
      suffixes.push_back(link->element);
    while (suffixes.size() <= last && suffixes.back() != disputed) {
      std::optional<Id> result;
      for (size_t length = suffixes.size() + 1, right = 1; right < length; ++right)
        result =
            agreed(result, chain[last - right]->suffixes[length - right - 1], suffixes[right - 1]);
      suffixes.push_back(result.value_or(disputed));
    }
    if (suffixes.back() == disputed)
      return disputed;
  }
  return chain.back()->suffixes.back();
}

/// A part is a number whose digits say how often it has each distinct element.
TreeAgreement::Id TreeAgreement::foldInAnyOrder(ArrayRef<Link *> chain) {
  llvm::MapVector<Id, size_t> counts;
  for (const Link *link : chain)
    ++counts[link->element];
  double splits = 1;
  for (auto [element, count] : counts)
    splits *= static_cast<double>((count + 1) * (count + 2)) / 2;
  if (splits > static_cast<double>(splitsLeft))
    return disputed;

  std::vector<std::optional<Id>> folds(1);
  for (auto [element, count] : counts) {
    size_t unit = folds.size();
    folds.resize(unit * (count + 1));
    folds[unit] = element;
  }
  for (size_t whole = 1; whole < folds.size(); ++whole) {
    std::vector<size_t> parts = {0};
    size_t unit = 1;
    for (auto [element, count] : counts) {
      size_t fewer = parts.size();
      for (size_t index = 0; index < fewer * (whole / unit % (count + 1)); ++index)
        parts.push_back(parts[index] + unit);
      unit *= count + 1;
    }
    for (size_t part : ArrayRef(parts).drop_front().drop_back())
      folds[whole] = agreed(folds[whole], folds[part].value_or(disputed),
                            folds[whole - part].value_or(disputed));
    if (folds[whole] == disputed)
      return disputed;
  }
  return folds.back().value_or(disputed);
}

bool TreeAgreement::holdsFor(Sequence sequence) {
  auto [verdict, isNew] = verdicts.try_emplace(sequence, false);
  // The prefixes of a scan are asked about in turn.
  std::optional<Sequence> before = links[sequence].before;
  if (!isNew || (before && !verdicts.lookup_or(*before, true)))
    return verdict->second;
  std::vector<Link *> chain;
  for (std::optional<Sequence> next = sequence; next; next = links[*next].before)
    chain.push_back(&links[*next]);
  std::reverse(chain.begin(), chain.end());
  return verdict->second = (mayCommute ? foldInAnyOrder(chain) : foldInOrder(chain)) != disputed;
}

} // namespace lanecheck::reference
