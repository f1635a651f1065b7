// Shows that on each input the emitted code goes no further into a buffer than the source does.
#pragma once

#include "oracles/judge/Refuter.h"
#include "oracles/judge/proof/Prover.h"

namespace lanecheck {

struct Bounds {
  /// Empty if that is proved.
  std::string obstacle;
  std::optional<Counterexample> counterexample;
};

/// `source` and `emitted` are the symbolic runs. `onConstants` has no comparison.
Bounds checkBounds(const Run &source, const Run &emitted, Lemmas &lemmas, SolverRation &ration,
                   Refuter &onConstants);

} // namespace lanecheck
