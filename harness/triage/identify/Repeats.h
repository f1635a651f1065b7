// Recognises further cases of a finding without reducing them. A case is a repeat if it has every
// feature that the finding's reduced recipe needs, and if a case with its op, kind, type, symptom
// and target has been traced to that finding before. Such a case would fail whether or not it holds
// a second fault. So where the finding has a cure, that decides, and kinds and types may differ.
#pragma once

#include "harness/triage/Filing.h"
#include "harness/triage/identify/Cure.h"
#include "harness/triage/identify/FaultKey.h"

#include <set>

namespace lanecheck {

class Repeats {
public:
  /// Nothing for a failure that has no recipe.
  std::optional<Filing> explain(Checker &checker, const Failure &failure) const;

  /// Notes that the failure was reduced to the recipe of `shrunk`, and that to this finding.
  void learn(const Failure &failure, const Failure &shrunk, const Filing &filing, const Cure &cure);

private:
  struct Pattern {
    Filing filing;
    Cure cure;
    std::set<std::string> features;
    /// Only the back end tells the chips of one vendor apart.
    bool dependsOnChip;
    /// See `formOf`.
    std::set<std::string> forms;
  };
  std::vector<Pattern> patterns;
  /// A finding whose key is no more than what the toolchain says.
  std::optional<std::pair<FaultKey, Filing>> byMessage;
};

} // namespace lanecheck
