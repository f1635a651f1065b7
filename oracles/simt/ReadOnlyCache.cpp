#include "oracles/simt/ReadOnlyCache.h"

#include "oracles/simt/MemoryState.h"

namespace lanecheck {

Term loadThroughReadOnlyCache(Memory &memory, const Access &access) {
  Memory::State &state = memory.state();
  Access readOnly = access;
  readOnly.isReadOnly = true;
  Term current = memory.load(readOnly).bits;
  Place place = state.locate(access, /*isStore=*/false);
  if (place.contents->bytes.size() <= place.offset)
    return current;
  return state.terms.race(current, state.piece(nullptr, place, access.type).bits,
                          "the read-only load at line " + llvm::Twine(access.line) +
                              " may miss a store to " + place.name());
}

} // namespace lanecheck
