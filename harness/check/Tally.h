// Counts verdicts, and the reasons why cases were not proved.
#pragma once

#include "harness/check/Case.h"

#include <array>
#include <map>

namespace llvm::json {
class Value;
class Path;
} // namespace llvm::json

namespace lanecheck {

class VerdictCounts {
public:
  uint64_t &operator[](Verdict verdict) { return counts[static_cast<unsigned>(verdict)]; }
  uint64_t operator[](Verdict verdict) const { return counts[static_cast<unsigned>(verdict)]; }
  VerdictCounts &operator+=(const VerdictCounts &other);
  bool operator==(const VerdictCounts &) const = default;

  /// The verdicts that occur, from the best to the worst.
  llvm::SmallVector<Verdict> present() const;
  uint64_t total() const;
  uint64_t findings() const;
  /// Those that are neither declined nor undecided.
  uint64_t judged() const;
  /// "12 proved, 1 race".
  std::string describe() const;

private:
  std::array<uint64_t, std::size(verdictNames)> counts = {};
};

/// `{"proved": 12, "race": 1}`. The spelling is the one that `llvm::json` looks for.
llvm::json::Value toJSON(const VerdictCounts &counts);
bool fromJSON(const llvm::json::Value &value, VerdictCounts &counts, llvm::json::Path path);

/// `{"summary": {"cases": N, "seconds": S, "verdicts": {...}}}`, with every verdict listed.
llvm::json::Object summaryJson(const VerdictCounts &counts, double seconds);

struct Tally {
  VerdictCounts verdicts;
  /// For `tested`, `declined` and `undecided`, by reason with its numbers left out. The number of
  /// reasons is bounded: the late ones count as "other".
  std::map<std::string, VerdictCounts> reasons;

  void add(const Result &result);
  Tally &operator+=(const Tally &other);

  std::vector<std::pair<std::string, uint64_t>> commonestReasons(Verdict verdict,
                                                                 size_t limit) const;
  /// A table of the verdicts, with the commonest reasons under each.
  void print(llvm::raw_ostream &out) const;
};

} // namespace lanecheck
