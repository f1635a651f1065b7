// Markdown as GitHub shows it, for a pull request or a job's summary.
#pragma once

#include "harness/report/Report.h"

namespace lanecheck {

/// Each cell is plain text.
std::string markdownTable(llvm::ArrayRef<std::string> headings,
                          llvm::ArrayRef<std::vector<std::string>> rows);

/// A third-level section with the finding's message, blame and case.
std::string markdownOf(const ReportedFinding &finding);

std::string markdownOf(const Report &report);

} // namespace lanecheck
