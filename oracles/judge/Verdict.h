// What lanecheck concludes about one function under one configuration.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace lanecheck {

enum class Verdict { Proved, Tested, Declined, Undecided, WrongCode, Race, Invalid, Crash, Hang };

/// In the order of `Verdict`.
constexpr llvm::StringLiteral verdictNames[] = {
    "proved", "tested", "declined", "undecided", "wrong-code", "race", "invalid", "crash", "hang"};

inline llvm::StringRef nameOf(Verdict verdict) {
  return verdictNames[static_cast<unsigned>(verdict)];
}

inline std::optional<Verdict> parseVerdict(llvm::StringRef name) {
  for (unsigned index = 0; index < std::size(verdictNames); ++index)
    if (name == verdictNames[index])
      return static_cast<Verdict>(index);
  return std::nullopt;
}

inline bool isFinding(Verdict verdict) { return verdict >= Verdict::WrongCode; }

} // namespace lanecheck
