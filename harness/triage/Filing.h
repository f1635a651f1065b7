#pragma once

#include "oracles/judge/Verdict.h"

#include <string>

namespace lanecheck {

/// The finding that a case belongs to.
struct Filing {
  /// Only a new finding fails a run.
  enum class Status {
    /// This run is the first to see it.
    New,
    /// An earlier run saved it, and its folder is still there.
    Open,
    /// The toolchain of `--base` has it too.
    InBase,
    /// It is among those of `--known`.
    Known,
    /// It is known, and its case now passes.
    Fixed,
  };

  /// Its folder's name. One fault has one id in every run and shard.
  std::string id;
  Verdict verdict = Verdict::WrongCode;
  /// One line.
  std::string title;
  Status status = Status::New;
};

/// In the order of `Filing::Status`.
constexpr llvm::StringLiteral statusNames[] = {"new", "open", "base", "known", "fixed"};

inline llvm::StringRef nameOf(Filing::Status status) {
  return statusNames[static_cast<unsigned>(status)];
}

} // namespace lanecheck
