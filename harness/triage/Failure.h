#pragma once

#include "generators/Recipe.h"
#include "harness/triage/blame/Blame.h"

namespace lanecheck {

/// A case that fails.
struct Failure {
  /// Without a header.
  std::string text;
  Language language = Language::Mlir;
  Result result;
  /// Set if `text` was rendered from it.
  std::optional<gen::Recipe> recipe;
  Blame blame;
};

} // namespace lanecheck
