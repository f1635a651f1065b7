// Loads that go straight to LDS. They count as vector loads, so until a wait for those covers one,
// its bytes of LDS hold the new value or any other.
#pragma once

#include "oracles/simt/Memory.h"

namespace lanecheck::amdgcn {

class Wavefront;

/// Those of one path that are outstanding.
class SharedLoads {
public:
  bool empty() const { return pending.empty(); }
  /// For one word of one lane. `start` is the time just before its instruction.
  void begin(Wavefront &wave, const Access &store, Term value, Time start);
  /// The wave writes to LDS in another way, before or after these arrive.
  void noteStore(TermBuilder &terms, const Access &store, Term value);
  /// Stores what the waits have covered by now.
  void deliver(Wavefront &wave);
  void merge(const SharedLoads &other);

private:
  struct Word {
    Access store;
    Term value;
    Time start;
  };
  std::vector<Word> pending;
};

} // namespace lanecheck::amdgcn
