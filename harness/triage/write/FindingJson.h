// `finding.json`: what programs read of a finding.
#pragma once

#include "harness/triage/identify/Cause.h"

namespace lanecheck {

/// The `format` of `finding.json`.
constexpr unsigned findingFormat = 1;

std::string findingJsonOf(const Failure &failure, llvm::StringRef title,
                          const std::optional<Failure> &longer, llvm::StringRef toolchain);

} // namespace lanecheck
