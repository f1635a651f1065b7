#include "oracles/simt/StrictLoads.h"

#include "oracles/simt/MemoryState.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

void WithStrictLoads::execute(Run &run) const {
  run.memory.state().hasStrictLoads = true;
  code.execute(run);
}

bool seesBetweenAtomics(const Run &source, ArrayRef<Term> outputs) {
  const Memory::State &memory = source.memory.state();
  DenseSet<Term> results;
  for (const AtomicUpdate &update : memory.atomicUpdates)
    results.insert(update.old);
  auto holdsResult = [&](ArrayRef<Term> roots, Term apartFrom) {
    return any_of(variablesIn(source.terms, roots, VariableKind::Unspecified),
                  [&](Term open) { return open != apartFrom && results.contains(open); });
  };
  return memory.sawUnorderedAtomic || memory.reliesOnHandoff || holdsResult(outputs, {}) ||
         any_of(memory.atomicUpdates, [&](const AtomicUpdate &update) {
           return holdsResult({update.updated, update.guard}, update.old);
         });
}

} // namespace lanecheck
