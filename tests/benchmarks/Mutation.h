// Random single edits of a function's PTX or AMDGCN text.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <random>
#include <string>

namespace lanecheck {

struct Mutation {
  llvm::StringRef kind;
  /// The line as it was, within the function's text, and what takes its place.
  llvm::StringRef line;
  std::string replacement;
};

/// Nothing if the kind of edit that was drawn fits no line that was drawn.
std::optional<Mutation> drawMutation(llvm::StringRef function, std::mt19937_64 &random);

} // namespace lanecheck
