// Recognises further cases of a finding without shrinking them. A case counts as a repeat only if
// it has every feature that the finding's shrunk form needs, and if cases with its op, symptom,
// target, kind and type have been traced to that finding before. Such a case would fail whether or
// not it holds a second fault, and a second fault also shows in cases that lack one of these.
#pragma once

#include "harness/triage/identify/Cause.h"

#include <set>

namespace lanecheck {

class Repeats {
public:
  /// The id of the finding that explains the failure.
  std::optional<std::string> explain(const gen::Recipe &recipe, const Result &result) const;

  /// Notes that the recipe's failure shrank to this finding.
  void learn(const gen::Recipe &recipe, const Result &result, const Failure &shrunk,
             llvm::StringRef id);

private:
  struct Pattern {
    std::string id;
    gen::Op op;
    std::vector<std::string> features;
    /// Only the back end tells the chips of one vendor apart.
    bool dependsOnChip;
    std::set<std::string> symptoms, targets, types;
    std::set<gen::Kind> kinds;
  };
  std::vector<Pattern> patterns;
};

} // namespace lanecheck
