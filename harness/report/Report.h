// The campaigns and shards of some output folders, merged.
#pragma once

#include "harness/campaign/Record.h"

namespace lanecheck {

/// A finding as a report shows it. Whatever is not known about it is empty.
struct ReportedFinding {
  using Status = Filing::Status;

  Status status = Status::New;
  std::string id, title;
  Verdict verdict = Verdict::WrongCode;
  /// How many cases met it.
  uint64_t cases = 0;
  /// What goes wrong, in a few lines.
  std::string message;
  /// The first stage and pass after which the program is wrong.
  std::string blame;
  /// The case, with the header that replays it.
  std::string source;
  Language language = Language::Mlir;
  /// An SVG document.
  std::string laneDiagram;
  /// The folder that it was read from.
  std::string folder;
  /// That is a campaign's, and not one of known findings.
  bool isSaved = false;
};

struct Report {
  /// By campaign, then shard. One that is in several folders counts once.
  std::vector<CampaignRecord> records;
  Tally tally;
  Matrix matrix;
  /// Added up over the shards.
  double seconds = 0;
  /// By status, then the commonest first.
  std::vector<ReportedFinding> findings;
  /// A sentence for each shard that is missing, unfinished or overlaps another, and one if no
  /// case was judged at all.
  std::vector<std::string> gaps;

  /// A sentence for each file that is neither a record nor a finding.
  std::vector<std::string> notes;

  /// Fails on a folder that holds no campaign, or one in another format. What a campaign knew stays
  /// known, unless `knowsNothing`.
  static llvm::Expected<Report> merge(llvm::ArrayRef<std::string> paths,
                                      llvm::ArrayRef<SavedFinding> known,
                                      bool knowsNothing = false);

  size_t count(ReportedFinding::Status status) const;
  /// "2 new findings, 1 open, 5 known, 0 fixed in 12,000 cases".
  std::string headline() const;

  /// Writes `report.html`, `report.md` and `junit.xml`, and copies the findings and the records.
  /// So the folder can be replayed, resumed and merged like a campaign's. It fails, and writes
  /// nothing, if a record that it would replace cannot be read.
  llvm::Error write(llvm::StringRef folder) const;
};

} // namespace lanecheck
