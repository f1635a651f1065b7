// Turns a campaign's failing cases into distinct findings, each a folder `OUT/findings/ID/` that
// appears complete or not at all. The campaign counts the repeats.
#pragma once

#include "generators/Recipe.h"
#include "harness/check/Checker.h"

namespace lanecheck {

/// The `format` of `finding.json`.
constexpr unsigned findingFormat = 1;

struct TriageOptions {
  std::string outFolder = "lanecheck-out";
};

/// The finding that a case belongs to.
struct Filing {
  /// Its folder's name. One fault has one id in every run and shard.
  std::string id;
  Verdict verdict = Verdict::WrongCode;
  /// One line.
  std::string title;
  /// A known finding does not fail the run.
  bool isKnown = false;
};

/// One serves all threads of a campaign.
class Triage {
public:
  explicit Triage(TriageOptions options) : options(std::move(options)) {}

  /// Checks the recipe again alone, and saves it unless its finding is there already. Nothing if it
  /// does not fail alone.
  llvm::Expected<std::optional<Filing>> file(Checker &checker, const gen::Recipe &recipe,
                                             const Result &result);

private:
  TriageOptions options;
};

} // namespace lanecheck
