// Turns failing cases into distinct findings. A failure that is not recognised is saved at once as
// it is, and later reduced, blamed and saved as `OUT/findings/ID/`. A folder appears complete or
// not at all.
#pragma once

#include "generators/Specimen.h"
#include "harness/check/CaseOptions.h"
#include "harness/triage/identify/Repeats.h"
#include "harness/triage/identify/SavedFinding.h"
#include "harness/triage/reduce/Shrink.h"

#include <map>

namespace lanecheck {

struct TriageOptions {
  std::string outFolder = "lanecheck-out";
  /// These are counted, and not saved again.
  std::vector<SavedFinding> known;
  /// A finding that this toolchain has too is not new.
  std::optional<ToolchainOptions> base;
};

/// What came of a failure.
struct Settlement {
  /// Unset if it does not fail alone, or seemed to hang and is only slow.
  std::optional<Filing> filing;
  /// Set if a second look gave another verdict.
  std::optional<Judgement> revised;
};

/// A generated case as a program of its own. `result` is from its batch.
Failure failureOf(const gen::Recipe &recipe, Result result);

/// One serves all threads of a campaign, whose checkers all test one toolchain. What it says of a
/// failure depends only on its arguments, and on what was saved before the run.
class Triage {
public:
  explicit Triage(TriageOptions options)
      : options(std::move(options)), findings(this->options.known) {}

  /// Reads what earlier runs have saved in the output folder. Call it first, or never.
  llvm::Expected<std::vector<SavedFinding>> openFolder();

  /// The quick way, which reduces nothing.
  llvm::Expected<std::optional<Filing>> recognise(Checker &checker, const Failure &failure) const;

  /// `origin` sets it apart from all other cases.
  llvm::Expected<Filing> saveUnreduced(const Failure &failure, llvm::StringRef origin) const;
  llvm::Error removeUnreduced(llvm::StringRef id) const;

  /// Unless it is a repeat: checks it again alone, reduces it and saves it. A hang that was given
  /// less than the whole time is given that here.
  llvm::Expected<Settlement> settle(Checker &checker, const Failure &failure, Repeats &repeats);
  /// The same for one that an earlier run left unreduced. Its folder goes, unless another toolchain
  /// failed on it and this one does not.
  llvm::Expected<Settlement> settle(Checker &checker, const SavedFinding &unreduced,
                                    Repeats &repeats, const CaseOptions &given = {});

  std::string folderOf(llvm::StringRef id) const {
    return options.outFolder + "/findings/" + id.str();
  }

  /// Which build of the toolchain is under test.
  std::string build;

private:
  class Task;

  Filing filingOf(const SavedFinding &finding) const;
  llvm::Expected<bool> failsInBase(Checker &checker, const Failure &failure);

  const TriageOptions options;
  /// The known ones, and then those that earlier runs have saved.
  std::vector<SavedFinding> findings;
  ShrinkMemory memory;

  std::mutex mutex;
  /// The base side of each thread's checker.
  std::map<Checker *, Checker> bases;
};

/// The known finding that a failure is a case of, or null. It saves nothing, and reduces the
/// failure only on a small budget.
llvm::Expected<const SavedFinding *> findKnown(Checker &checker, llvm::ArrayRef<SavedFinding> known,
                                               const Failure &failure);

} // namespace lanecheck
