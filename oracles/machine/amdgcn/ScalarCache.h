// The scalar cache does not see vector stores, not even those of its own wave.
#pragma once

#include "oracles/simt/Memory.h"

#include "llvm/ADT/DenseMap.h"

namespace lanecheck::amdgcn {

class Wavefront;

/// What the vector stores and atomics of one workgroup have written to global memory.
class VectorStores {
public:
  /// `start` is the time just before the instruction's accesses.
  void add(const Access &store, unsigned wave, Time start);
  /// `value`, with a race in each byte where the scalar load may miss a store.
  Term throughScalarCache(Wavefront &wave, const Access &load, Term value) const;

private:
  struct Word {
    /// The start of the last store, and of the last atomic with a result.
    std::array<std::optional<Time>, 2> latest;
    /// A bit for each.
    uint32_t waves = 0;
    uint8_t lastWave = 0;
    uint8_t bytes = 0;
  };

  static bool mayBeMissed(Wavefront &wave, const Access &load, const Word &word);

  llvm::DenseMap<uint64_t, Word> words;
};

} // namespace lanecheck::amdgcn
