// The campaigns and shards of some output folders, merged.
#pragma once

#include "harness/campaign/Record.h"

namespace lanecheck {

/// A finding as a report shows it. Whatever is not known about it is empty.
struct ReportedFinding {
  enum class Status { New, Known, Fixed };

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
};

/// "new", "known" or "fixed".
llvm::StringRef nameOf(ReportedFinding::Status status);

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

  /// Fails on a folder that holds no campaign, or one in another format.
  static llvm::Expected<Report> merge(llvm::ArrayRef<std::string> folders);

  size_t count(ReportedFinding::Status status) const;
  /// "2 new findings, 5 known, 0 fixed in 12,000 cases".
  std::string headline() const;

  /// Writes `report.html`, `report.md` and `junit.xml`, and copies the findings and the records.
  /// So the folder can be replayed, resumed and merged like a campaign's.
  llvm::Error write(llvm::StringRef folder) const;
};

} // namespace lanecheck
