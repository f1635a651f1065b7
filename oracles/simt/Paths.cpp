#include "oracles/simt/Paths.h"

#include "oracles/simt/Stop.h"
#include "oracles/terms/Implication.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

void Paths::add(const Path &path) {
  if (all_of(path.guards, [](Term guard) { return guard.isFalse(); }))
    return;
  auto [entry, isFirst] = waiting.try_emplace(path.position, path.guards);
  if (!isFirst)
    for (auto [guard, arriving] : zip_equal(entry->second, path.guards))
      guard = joinGuards(terms, guard, arriving);
}

Path Paths::takeEarliest() {
  auto entry = waiting.extract(waiting.begin());
  return {entry.key(), std::move(entry.mapped())};
}

uint64_t concreteMask(ArrayRef<Term> guards, const char *what) {
  uint64_t mask = 0;
  for (auto [lane, guard] : enumerate(guards))
    mask |= concrete(guard, what) << lane;
  return mask;
}

} // namespace lanecheck
