// What one shard of one campaign has done so far. It is saved as `OUT/campaigns/NAME.json`, always
// whole and always between two batches, so a run that is killed resumes without counting twice.
#pragma once

#include "harness/campaign/Matrix.h"
#include "harness/guidance/Guide.h"
#include "harness/triage/Triage.h"

namespace lanecheck {

/// Part `index` of `count`, from 1.
struct Shard {
  uint64_t index = 1, count = 1;

  /// `I/N`.
  static llvm::Expected<Shard> parse(llvm::StringRef text);
  std::string name() const;
  bool owns(uint64_t batch) const { return batch % count == index - 1; }
};

/// A place in the sequence of batches that all shards share.
struct Position {
  uint64_t batch = 0;
  /// Of `--cases`, over all shards.
  std::optional<uint64_t> casesLeft;
};

struct CampaignRecord {
  static constexpr uint64_t format = 1;

  /// The options that decide the cases and the toolchain: `fuzz --seed 1 --target sm_90`.
  std::string campaign;
  Shard shard;
  /// Of the toolchain that the counts are for, and of a sweep's matrix.
  std::string buildStamp;

  Position position;
  /// The last run's `--cases`, and whether it got to its end.
  std::optional<uint64_t> casesAsked;
  bool isFinished = true;
  /// Of the last run, as `now` gives them.
  int64_t startedAt = 0, savedAt = 0;
  /// The files of the same command's other campaigns that were in the folder when it started.
  std::vector<std::string> follows;

  double seconds = 0;
  Tally tally;
  Matrix matrix;
  Guide guide;

  struct Finding : Filing {
    uint64_t cases = 0;
  };
  /// One is new if the last run, or the unfinished ones that it took up, saw it first.
  std::map<std::string, Finding> findings;
  /// The cases that are counted and wait to be reduced, by the id of their unreduced finding. See
  /// `gen::textOf`.
  std::map<std::string, std::string> waiting;
  /// The titles of the known findings whose cases no longer fail, by id.
  std::map<std::string, std::string> fixed;
  /// Where the known findings were, by id.
  std::map<std::string, std::string> knownFolders;

  struct Sample {
    double seconds = 0;
    uint64_t cases = 0, cells = 0, findings = 0;
  };
  /// Thinned as it grows, so its length is bounded.
  std::vector<Sample> timeline;
  void addSample();

  bool hasNewFindings() const;
  /// Whether a run of this campaign began after the last one of `other` was over, in its folder.
  bool supersedes(const CampaignRecord &other) const;
  /// Microseconds since 1970.
  static int64_t now();

  /// The file's name in `OUT/campaigns`.
  std::string fileName() const;
  static bool isFileName(llvm::StringRef name);
  /// Refuses another format.
  static llvm::Expected<CampaignRecord> load(llvm::StringRef path);
  llvm::Error save(llvm::StringRef outFolder) const;
};

/// "2 new findings, 1 open, 5 known". The rarer statuses are left out if they do not occur.
std::string describeCounts(llvm::function_ref<size_t(Filing::Status)> countOf);

} // namespace lanecheck
