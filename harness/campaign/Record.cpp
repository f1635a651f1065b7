#include "harness/campaign/Record.h"

#include "harness/support/Files.h"
#include "harness/support/Text.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

#include <chrono>

using namespace llvm;

namespace lanecheck {

Expected<Shard> Shard::parse(StringRef text) {
  constexpr uint64_t maxShards = 100'000;
  auto [index, count] = text.split('/');
  Shard shard;
  if (index.getAsInteger(10, shard.index) || count.getAsInteger(10, shard.count) ||
      shard.index < 1 || shard.index > shard.count || shard.count > maxShards)
    return createStringError("bad shard '" + text +
                             "'; write I/N with 1 <= I <= N <= " + Twine(maxShards));
  return shard;
}

std::string Shard::name() const { return formatv("{0}/{1}", index, count); }

void CampaignRecord::addSample() {
  constexpr size_t maxSamples = 256;
  timeline.push_back({seconds, tally.verdicts.total(), matrix.cells.size(), findings.size()});
  if (timeline.size() <= maxSamples)
    return;
  // Drop the sample whose neighbours are closest, which keeps the rest evenly spread.
  auto gapAround = [&](size_t at) { return timeline[at + 1].seconds - timeline[at - 1].seconds; };
  size_t densest = 1;
  for (size_t at = 2; at + 1 < timeline.size(); ++at)
    if (gapAround(at) < gapAround(densest))
      densest = at;
  timeline.erase(timeline.begin() + densest);
}

std::string CampaignRecord::fileName() const {
  return formatv("{0}-{1:x-12}-{2}-of-{3}.json", StringRef(campaign).split(' ').first,
                 xxh3_64bits(campaign) >> 16, shard.index, shard.count);
}

bool CampaignRecord::isFileName(StringRef name) {
  static const Regex form("^[a-z]+-[0-9a-f]{12}-[0-9]+-of-[0-9]+\\.json$");
  return form.match(name);
}

bool CampaignRecord::hasNewFindings() const {
  return any_of(findings,
                [](const auto &entry) { return entry.second.status == Filing::Status::New; });
}

bool CampaignRecord::supersedes(const CampaignRecord &other) const {
  return startedAt > other.savedAt && is_contained(follows, other.fileName());
}

int64_t CampaignRecord::now() {
  using namespace std::chrono;
  return duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
}

std::string describeCounts(function_ref<size_t(Filing::Status)> countOf) {
  using enum Filing::Status;
  std::string text = counted(countOf(New), "new finding");
  if (countOf(Open))
    text += formatv(", {0} open", countOf(Open));
  if (countOf(InBase))
    text += formatv(", {0} in the base too", countOf(InBase));
  return formatv("{0}, {1} known", text, countOf(Known));
}

//===- JSON, in the spelling that llvm::json looks for --------------------===//

using Cell = std::pair<Matrix::Key, VerdictCounts>;

static json::Value toJSON(const Cell &cell) {
  return json::Object{{"op", cell.first.op},
                      {"strategy", cell.first.strategy},
                      {"type", cell.first.type},
                      {"target", cell.first.target},
                      {"verdicts", cell.second}};
}

static bool fromJSON(const json::Value &value, Cell &cell, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("op", cell.first.op) && mapper.map("strategy", cell.first.strategy) &&
         mapper.map("type", cell.first.type) && mapper.map("target", cell.first.target) &&
         mapper.map("verdicts", cell.second);
}

static json::Value toJSON(const CampaignRecord::Finding &finding) {
  return json::Object{{"id", finding.id},
                      {"verdict", nameOf(finding.verdict)},
                      {"title", printable(finding.title)},
                      {"status", nameOf(finding.status)},
                      {"known", finding.status == Filing::Status::Known},
                      {"cases", finding.cases}};
}

static bool fromJSON(const json::Value &value, CampaignRecord::Finding &finding, json::Path path) {
  json::ObjectMapper mapper(value, path);
  std::string verdict;
  if (!mapper || !mapper.map("verdict", verdict) || !parseVerdict(verdict))
    return false;
  finding.verdict = *parseVerdict(verdict);
  bool isKnown = false;
  if (!mapper.map("known", isKnown))
    return false;
  // Up to 0.6.0 a finding was known or new.
  std::string status = isKnown ? "known" : "new";
  if (!mapper.mapOptional("status", status) || !is_contained(statusNames, status))
    return false;
  finding.status = static_cast<Filing::Status>(find(statusNames, status) - statusNames);
  return mapper.map("id", finding.id) && mapper.map("title", finding.title) &&
         mapper.map("cases", finding.cases);
}

static json::Value toJSON(const CampaignRecord::Sample &sample) {
  return json::Object{{"seconds", sample.seconds},
                      {"cases", sample.cases},
                      {"cells", sample.cells},
                      {"findings", sample.findings}};
}

static bool fromJSON(const json::Value &value, CampaignRecord::Sample &sample, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("seconds", sample.seconds) && mapper.map("cases", sample.cases) &&
         mapper.map("cells", sample.cells) && mapper.map("findings", sample.findings);
}

template <typename T>
static json::Object objectOf(const std::map<std::string, T> &map) {
  json::Object object;
  for (const auto &[key, value] : map)
    object[key] = value;
  return object;
}

static json::Value toJSON(const CampaignRecord &record) {
  return json::Object{
      {"format", CampaignRecord::format},
      {"campaign", printable(record.campaign)},
      {"shard", record.shard.name()},
      {"build_stamp", record.buildStamp},
      {"next_batch", record.position.batch},
      {"cases_left", record.position.casesLeft},
      {"cases_asked", record.casesAsked},
      {"finished", record.isFinished},
      {"failed", record.hasNewFindings()},
      {"started_at", record.startedAt},
      {"saved_at", record.savedAt},
      {"follows", record.follows},
      {"waiting", objectOf(record.waiting)},
      {"seconds", record.seconds},
      {"verdicts", record.tally.verdicts},
      {"reasons", objectOf(record.tally.reasons)},
      {"matrix", std::vector<Cell>(record.matrix.cells.begin(), record.matrix.cells.end())},
      {"findings", objectOf(record.findings)},
      {"fixed", objectOf(record.fixed)},
      {"known_folders", objectOf(record.knownFolders)},
      {"timeline", record.timeline},
      {"guide", record.guide}};
}

static bool fromJSON(const json::Value &value, Shard &shard, json::Path) {
  std::optional<Shard> parsed = expectedToOptional(Shard::parse(value.getAsString().value_or("")));
  shard = parsed.value_or(shard);
  return parsed.has_value();
}

static bool fromJSON(const json::Value &value, CampaignRecord &record, json::Path path) {
  json::ObjectMapper mapper(value, path);
  uint64_t format = 0;
  if (!mapper || !mapper.map("format", format))
    return false;
  if (format != CampaignRecord::format) {
    path.field("format").report("another version of lanecheck wrote it");
    return false;
  }
  std::vector<Cell> cells;
  bool isValid =
      mapper.map("campaign", record.campaign) && mapper.map("shard", record.shard) &&
      mapper.map("build_stamp", record.buildStamp) &&
      mapper.map("known_folders", record.knownFolders) &&
      mapper.map("next_batch", record.position.batch) &&
      mapper.map("cases_left", record.position.casesLeft) &&
      mapper.map("cases_asked", record.casesAsked) && mapper.map("finished", record.isFinished) &&
      mapper.mapOptional("started_at", record.startedAt) &&
      mapper.mapOptional("saved_at", record.savedAt) &&
      mapper.mapOptional("follows", record.follows) &&
      mapper.mapOptional("waiting", record.waiting) && mapper.map("seconds", record.seconds) &&
      mapper.map("verdicts", record.tally.verdicts) &&
      mapper.map("reasons", record.tally.reasons) && mapper.map("matrix", cells) &&
      mapper.map("findings", record.findings) && mapper.map("fixed", record.fixed) &&
      mapper.map("timeline", record.timeline) && mapper.mapOptional("guide", record.guide);
  record.matrix.cells = {cells.begin(), cells.end()};
  return isValid;
}

Expected<CampaignRecord> CampaignRecord::load(StringRef path) {
  // Not `readFile`: a long campaign may outgrow the limit on users' files.
  ErrorOr<std::unique_ptr<MemoryBuffer>> text = MemoryBuffer::getFile(path);
  if (!text)
    return createStringError("cannot read " + path + ": " + text.getError().message());
  Expected<CampaignRecord> record = json::parse<CampaignRecord>((*text)->getBuffer(), "record");
  if (!record)
    return createStringError("cannot use " + path + ": " + toString(record.takeError()));
  return record;
}

Error CampaignRecord::save(StringRef outFolder) const {
  return writeFile(outFolder + "/campaigns/" + fileName(), formatv("{0}\n", toJSON(*this)).str());
}

} // namespace lanecheck
