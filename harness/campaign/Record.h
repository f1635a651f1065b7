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
  /// The last run, or the unfinished ones that it took up, met a finding that is not known.
  bool hasFailed = false;

  double seconds = 0;
  Tally tally;
  Matrix matrix;
  Guide guide;

  struct Finding : Filing {
    uint64_t cases = 0;
  };
  std::map<std::string, Finding> findings;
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

  /// The file's name in `OUT/campaigns`.
  std::string fileName() const;
  /// Refuses another format.
  static llvm::Expected<CampaignRecord> load(llvm::StringRef path);
  llvm::Error save(llvm::StringRef outFolder) const;
};

} // namespace lanecheck
