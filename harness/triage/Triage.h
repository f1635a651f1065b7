// Turns a campaign's failing cases into distinct findings, each shrunk, blamed and saved as a
// folder `OUT/findings/ID/` that appears complete or not at all. The campaign counts the repeats.
#pragma once

#include "harness/triage/identify/Known.h"
#include "harness/triage/identify/Repeats.h"
#include "harness/triage/reduce/Shrink.h"
#include "harness/triage/write/Finding.h"

#include <map>

namespace lanecheck {

struct TriageOptions {
  std::string outFolder = "lanecheck-out";
  /// These are counted, and not saved again.
  std::vector<KnownFinding> known;
};

/// The finding that a case belongs to.
struct Filing {
  /// Its folder's name. One fault has one id in every run and shard.
  std::string id;
  Verdict verdict = Verdict::WrongCode;
  /// One line.
  std::string title;
  /// A known finding does not fail the run.
  bool isKnown = false;
};

/// One serves all threads of a campaign, whose checkers all test `toolchain`.
class Triage {
public:
  Triage(TriageOptions options, ToolchainOptions toolchain)
      : options(std::move(options)), toolchain(std::move(toolchain)) {}

  /// Unless the case repeats a finding: checks it again alone, shrinks it and saves it. Nothing if
  /// it does not fail alone. A campaign may give its cases `Patience::Short`: a hang is then given
  /// the whole time here, unless it repeats a finding, and if it is only slow, `result` is
  /// replaced.
  llvm::Expected<std::optional<Filing>> file(Checker &checker, const gen::Recipe &recipe,
                                             Result &result);

  /// The same for a case that has no recipe, and has failed alone.
  llvm::Expected<Filing> file(Checker &checker, Failure failure);

private:
  std::optional<Filing> filingOf(Verdict verdict, llvm::StringRef title);
  /// By its message or, if the recipe is given, as a presumed repeat.
  std::optional<Filing> recall(const Result &result, const gen::Recipe *recipe = nullptr);
  llvm::Expected<std::optional<Filing>> knownByAnOlderTitle(Checker &checker, const Failure &small,
                                                            llvm::StringRef title);
  llvm::Expected<std::optional<Filing>> identify(Checker &checker, const Failure &shrunk,
                                                 bool mayPresume);
  llvm::Expected<std::optional<Filing>> fileUnknown(Checker &checker, Failure small,
                                                    std::vector<std::string> titles);
  /// From now on each of the titles leads to that filing.
  Filing note(const Filing &filing, Verdict verdict, llvm::ArrayRef<std::string> titles);
  llvm::Expected<std::optional<Filing>> fileLargeHang(Checker &checker, Failure large,
                                                      Result &result);
  llvm::Expected<Filing> save(Checker &checker, const Failure &failure, llvm::StringRef title,
                              const std::optional<Failure> &longer = {});

  const TriageOptions options;
  const ToolchainOptions toolchain;
  ShrinkMemory memory;

  std::mutex mutex;
  Repeats repeats;
  /// By the id of each title that has led to them, provisional ones too.
  std::map<std::string, Filing> filings;

  std::mutex retitlingMutex;
  /// For known findings of an older title scheme, by the path of the case. Empty if it passes.
  std::map<std::string, std::string> presentTitles;
};

} // namespace lanecheck
