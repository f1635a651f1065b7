// Tries many inputs on one output alone, which costs far less than a whole comparison. Each buffer
// or argument gets a background of its own, and a few elements stand out from it. The sequence is
// the same in every run.
#pragma once

#include "oracles/judge/Refuter.h"

namespace lanecheck {

struct SearchHints {
  /// Inputs that are likely to matter.
  std::vector<Term> suspects;
  /// Values that let a few elements through the reduction unchanged.
  std::vector<Launch::InputValues> backgrounds;
};

/// `work` is the number of terms that it may evaluate.
std::optional<Counterexample> searchAtRandom(const Launch &launch, Refuter &refuter,
                                             const Output &output, const SearchHints &hints,
                                             size_t work);

} // namespace lanecheck
