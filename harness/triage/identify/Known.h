// The findings that do not fail a run: those that ship in `corpus/known`, or any folder of them.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace lanecheck {

struct KnownFinding {
  std::string id, title;
  /// Its `case.mlir` or `case.ll`.
  std::string casePath;
  /// The titles of other findings of the same fault: `same_cause` in `finding.json`.
  std::vector<std::string> otherTitles;
  /// As saved. They tell whether the title has to be worked out anew, and how.
  uint64_t titleScheme = 1;
  std::string verdict, stage, toolchain;
  /// For reports.
  std::string pass, reason, input;
  std::vector<std::string> details;
};

/// It fails on one that another version of lanecheck wrote.
llvm::Expected<KnownFinding> readFinding(const std::string &folder);

/// Each finding below the folder.
llvm::Expected<std::vector<KnownFinding>> loadKnownFindings(llvm::StringRef folder);

/// The `corpus/` that was built or installed with this program.
llvm::StringRef shippedCorpus();

} // namespace lanecheck
