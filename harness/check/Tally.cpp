#include "harness/check/Tally.h"

#include "harness/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace lanecheck {

VerdictCounts &VerdictCounts::operator+=(const VerdictCounts &other) {
  for (auto [mine, theirs] : zip(counts, other.counts))
    mine += theirs;
  return *this;
}

SmallVector<Verdict> VerdictCounts::present() const {
  SmallVector<Verdict> verdicts;
  for (auto [index, count] : enumerate(counts))
    if (count)
      verdicts.push_back(static_cast<Verdict>(index));
  return verdicts;
}

uint64_t VerdictCounts::total() const { return sum_of(counts); }

uint64_t VerdictCounts::judged() const {
  return total() - (*this)[Verdict::Declined] - (*this)[Verdict::Undecided];
}

uint64_t VerdictCounts::findings() const {
  return judged() - (*this)[Verdict::Proved] - (*this)[Verdict::Tested];
}

std::string VerdictCounts::describe() const {
  SmallVector<std::string> parts;
  for (Verdict verdict : present())
    parts.push_back(formatv("{0:N} {1}", (*this)[verdict], nameOf(verdict)));
  return join(parts, ", ");
}

json::Value toJSON(const VerdictCounts &counts) {
  json::Object object;
  for (Verdict verdict : counts.present())
    object[nameOf(verdict)] = counts[verdict];
  return object;
}

bool fromJSON(const json::Value &value, VerdictCounts &counts, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && all_of(verdictNames, [&](StringLiteral name) {
           return mapper.mapOptional(name, counts[*parseVerdict(name)]);
         });
}

json::Object summaryJson(const VerdictCounts &counts, double seconds) {
  json::Object verdicts;
  for (StringRef name : verdictNames)
    verdicts[name] = counts[*parseVerdict(name)];
  return json::Object{{"summary", json::Object{{"cases", counts.total()},
                                               {"seconds", seconds},
                                               {"verdicts", std::move(verdicts)}}}};
}

/// "v_foo_b32 at line 12" becomes "v_foo_b32 at line N".
static std::string withoutNumbers(StringRef reason) {
  auto isInWord = [](char character) { return isAlnum(character) || character == '_'; };
  std::string general;
  while (!reason.empty()) {
    StringRef word = reason.take_front(std::max<size_t>(1, reason.take_while(isInWord).size()));
    general += isDigit(word.front()) ? "N" : word;
    reason = reason.drop_front(word.size());
  }
  return printable(general);
}

void Tally::add(const Result &result) {
  constexpr size_t maxReasons = 1000, maxReasonLength = 160;
  ++verdicts[result.verdict];
  if (result.verdict == Verdict::Proved || isFinding(result.verdict))
    return;
  std::string reason = withoutNumbers(StringRef(result.reason).take_front(maxReasonLength));
  ++reasons[reasons.size() < maxReasons || reasons.contains(reason) ? reason : "other"]
           [result.verdict];
}

Tally &Tally::operator+=(const Tally &other) {
  verdicts += other.verdicts;
  for (const auto &[reason, counts] : other.reasons)
    reasons[reason] += counts;
  return *this;
}

std::vector<std::pair<std::string, uint64_t>> Tally::commonestReasons(Verdict verdict,
                                                                      size_t limit) const {
  std::vector<std::pair<std::string, uint64_t>> commonest;
  for (const auto &[reason, counts] : reasons)
    if (counts[verdict])
      commonest.emplace_back(reason, counts[verdict]);
  sort(commonest, [](const auto &a, const auto &b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });
  commonest.resize(std::min(limit, commonest.size()));
  return commonest;
}

void Tally::print(raw_ostream &out) const {
  constexpr size_t reasonsShown = 8;
  for (Verdict verdict : verdicts.present()) {
    out << formatv("{0,-10} {1,11:N} {2,8:P}\n", nameOf(verdict), verdicts[verdict],
                   static_cast<double>(verdicts[verdict]) / verdicts.total());
    for (const auto &[reason, count] : commonestReasons(verdict, reasonsShown))
      out << formatv("{0,22:N}   {1}\n", count, reason);
  }
}

} // namespace lanecheck
