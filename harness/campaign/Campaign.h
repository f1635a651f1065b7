// Runs a schedule into an output folder, and takes up where that folder's last run stopped.
//
// A run that did not finish is completed. After one that did, `fuzz` goes on to new cases, and a
// `sweep` that has reached its end starts again. Once the toolchain is rebuilt, or a sweep's matrix
// has changed, the counts start again too.
#pragma once

#include "harness/campaign/Schedule.h"

#include <atomic>

namespace lanecheck {

struct CampaignState;

struct CampaignOptions {
  /// No case is started after this time.
  std::optional<double> seconds;
  /// Over all shards.
  std::optional<uint64_t> cases;
  Shard shard;
  /// 0 is one for each core.
  unsigned jobs = 0;
  CheckerOptions checker;
  TriageOptions triage;
  /// Files that the first shard checks before a campaign's first batch. They give findings, but do
  /// not count as cases. A known finding's case that passes is recorded as fixed.
  std::vector<std::string> seedFiles;
  /// Save each case that is not proved in `OUT/cases`, and tell the observer.
  bool listUnproved = false;
  /// Once set, no more work is started, and the run is left unfinished.
  const std::atomic<bool> *interrupt = nullptr;
  /// Called if work is still under way well after that, or after the time is up. A case cannot be
  /// stopped halfway, so this must end the process. Unless it is given an error, all is saved, and
  /// the next run takes up that work. If it is unset, the run waits.
  std::function<void(llvm::Error, const CampaignState &)> endProcess;
};

struct CampaignState {
  /// With the earlier runs into this folder.
  CampaignRecord record;
  /// This run alone.
  Tally tally;
  std::map<std::string, CampaignRecord::Finding> findings;
  double seconds = 0;
  unsigned jobs = 1;
  /// Summed over the threads: on all their work, on recognising, reducing and saving failures, and
  /// on those of them that were known.
  double workSeconds = 0, triageSeconds = 0, knownSeconds = 0;
};

/// Is called on the thread that runs the campaign.
class CampaignObserver {
public:
  virtual ~CampaignObserver() = default;
  virtual void onStart(const CampaignState &) {}
  /// A few times a second.
  virtual void onProgress(const CampaignState &) {}
  /// The first time that this run meets it.
  virtual void onFinding(const Filing &) {}
  virtual void onUnproved(const Result &, llvm::StringRef /*path*/) {}
};

/// Fails if the folder cannot be written, or another process runs the same shard into it.
llvm::Expected<CampaignState> runCampaign(const Schedule &schedule, const CampaignOptions &options,
                                          CampaignObserver &observer);

} // namespace lanecheck
