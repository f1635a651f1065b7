// `report.md`: a finding, told so that a maintainer can check it without lanecheck.
#pragma once

#include "harness/triage/write/Exhibit.h"
#include "oracles/explain/Explanation.h"

namespace lanecheck {

/// The launch, the finding and its input. Each line number in it names its file.
std::vector<std::string> descriptionOf(const Failure &failure, const Exhibit &exhibit);

std::string bugReportOf(const Failure &failure, const Exhibit &exhibit,
                        const Explanation &explanation, llvm::StringRef title,
                        llvm::StringRef toolchain, llvm::StringRef commands);

} // namespace lanecheck
