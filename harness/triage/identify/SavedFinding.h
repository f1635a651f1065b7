// A finding as its folder holds it: one that ships in `corpus/`, or one that a campaign saved.
#pragma once

#include "harness/triage/identify/Cure.h"
#include "harness/triage/identify/FaultKey.h"

namespace lanecheck {

/// The `format` of `finding.json`.
constexpr unsigned findingFormat = 1;

struct SavedFinding {
  std::string id, title, folder;
  /// Its `case.mlir` or `case.ll`.
  std::string casePath;
  Verdict verdict = Verdict::WrongCode;
  /// One for each form in which the fault shows. None while it is not reduced.
  std::vector<FaultKey> keys;
  Cure cure;
  /// Wider patterns, which only say when the cure is worth a try.
  std::vector<FaultKey> triggers;
  /// The toolchain of `fuzz --base` had it too.
  bool isInBase = false;

  struct Unreduced {
    /// See `gen::textOf`. Empty if the case was a file.
    std::string specimen;
    /// The toolchain that failed on it, and which build of it.
    std::string build;
  };
  std::optional<Unreduced> unreduced;

  /// For reports.
  std::string stage, pass, reason, input;
  std::vector<std::string> details;
};

/// It fails on one that a later version of lanecheck wrote.
llvm::Expected<SavedFinding> readFinding(const std::string &folder);

/// Each finding below the folder.
llvm::Expected<std::vector<SavedFinding>> loadFindings(llvm::StringRef folder);
/// The same for the value of `--known`, which may be `none`. Empty stands for those that ship.
llvm::Expected<std::vector<SavedFinding>> loadKnownFindings(llvm::StringRef folder);

/// The `corpus/` that was built or installed with this program.
llvm::StringRef shippedCorpus();

} // namespace lanecheck
