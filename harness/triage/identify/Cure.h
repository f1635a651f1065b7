// A change to the toolchain or to a case that avoids one fault and little else. If a failing case
// passes with it, that fault was all that was wrong. A second fault in the case survives it.
#pragma once

#include "harness/triage/Failure.h"

#include "llvm/Support/JSON.h"

namespace lanecheck {

struct Cure {
  struct Rewrite {
    /// As for `llvm::Regex::sub`. Each match in the source is replaced.
    std::string from, to;
    bool operator==(const Rewrite &) const = default;
  };

  /// Options of LLVM, as `name=value`.
  std::vector<std::string> flags;
  /// Features of the chip to turn off.
  std::vector<std::string> withoutFeatures;
  std::vector<std::string> withoutPasses;
  std::vector<Rewrite> rewrites;
  /// Another chip, which lacks the fault. The size of a wave stays if the chip has it.
  std::optional<Target> target;
  /// Launches a kernel with a power of two of threads, and a generated one with whole waves.
  bool roundsBlock = false;

  bool operator==(const Cure &) const = default;
  bool isEmpty() const { return *this == Cure(); }
  Cure &operator+=(const Cure &other);
};

llvm::json::Value toJSON(const Cure &cure);
bool fromJSON(const llvm::json::Value &value, Cure &cure, llvm::json::Path path);

/// The one that blame has come upon, if any: the pass or the feature without which code is right.
Cure cureFrom(Verdict verdict, const Blame &blame);

enum class Response {
  Cured,
  StillFails,
  /// The cure changes nothing here, or leads to a case that cannot be judged.
  Unclear,
};

Response tryCure(Checker &checker, const Failure &failure, const Cure &cure);

/// The failure with the cure's changes to its source, launch and chip. Nothing if there are none,
/// or if it then passes.
std::optional<Failure> remainderOf(Checker &checker, const Failure &failure, const Cure &cure);

} // namespace lanecheck
