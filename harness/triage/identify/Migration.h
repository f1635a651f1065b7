// Up to 0.6.0 a finding had no key, and was known by its title and by those under `same_cause`.
// This is the only code that reads a title.
#pragma once

#include "harness/triage/identify/SavedFinding.h"

namespace lanecheck {

/// Nothing if it is not a title. A title may not show the verdict, which is then `verdict`.
std::optional<FaultKey> keyFromTitle(llvm::StringRef title, Verdict verdict);

/// Gives a finding a key for each of its titles. If it had none, it also gets that of its case, and
/// the cure that its blame implies. Its id and title stay.
void migrate(SavedFinding &finding, llvm::ArrayRef<std::string> otherTitles);

} // namespace lanecheck
