#include "harness/report/Report.h"

#include "harness/report/Html.h"
#include "harness/report/JUnit.h"
#include "harness/report/Markdown.h"
#include "harness/support/Files.h"
#include "harness/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;

namespace lanecheck {

using Status = ReportedFinding::Status;

StringRef nameOf(Status status) {
  constexpr StringLiteral names[] = {"new", "known", "fixed"};
  return names[static_cast<unsigned>(status)];
}

static Expected<std::vector<std::string>> listIfThere(const Twine &folder) {
  return sys::fs::exists(folder) ? listFolder(folder) : std::vector<std::string>();
}

static Expected<std::vector<CampaignRecord>> readRecords(ArrayRef<std::string> folders) {
  std::map<std::tuple<std::string, uint64_t, uint64_t>, CampaignRecord> furthest;
  for (const std::string &folder : folders) {
    Expected<std::vector<std::string>> paths = listIfThere(folder + "/campaigns");
    if (!paths)
      return paths.takeError();
    if (paths->empty())
      return createStringError(folder + " holds no campaign; name the --out of fuzz or sweep");
    for (const std::string &path : *paths) {
      Expected<CampaignRecord> record = CampaignRecord::load(path);
      if (!record)
        return record.takeError();
      CampaignRecord &kept = furthest[{record->campaign, record->shard.count, record->shard.index}];
      if (record->position.batch >= kept.position.batch)
        kept = std::move(*record);
    }
  }
  std::vector<CampaignRecord> records;
  for (CampaignRecord &record : make_second_range(furthest))
    records.push_back(std::move(record));
  return records;
}

static std::vector<std::string> gapsIn(ArrayRef<CampaignRecord> records) {
  std::vector<std::string> gaps;
  std::map<std::string, std::map<uint64_t, std::set<uint64_t>>> shardsByCampaign;
  for (const CampaignRecord &record : records) {
    shardsByCampaign[record.campaign][record.shard.count].insert(record.shard.index);
    if (!record.isFinished)
      gaps.push_back(
          formatv("Shard {0} of '{1}' did not finish.", record.shard.name(), record.campaign));
  }
  for (const auto &[campaign, shardsByCount] : shardsByCampaign) {
    if (shardsByCount.size() > 1)
      gaps.push_back(
          formatv("'{0}' is split in more than one way, so some cases count twice.", campaign));
    for (const auto &[count, present] : shardsByCount) {
      std::vector<std::string> missing;
      for (uint64_t index = 1; index <= count; ++index)
        if (!present.contains(index))
          missing.push_back(Shard{index, count}.name());
      if (!missing.empty())
        gaps.push_back(formatv("'{0}' is missing shard{1} {2}.", campaign,
                               missing.size() > 1 ? "s" : "", join(missing, ", ")));
    }
  }
  return gaps;
}

static Error readFindingFolder(const std::string &folder, ReportedFinding &finding) {
  Expected<KnownFinding> saved = readFinding(folder);
  if (!saved)
    return saved.takeError();
  std::optional<Verdict> verdict = parseVerdict(saved->verdict);
  if (!verdict)
    return createStringError("cannot use " + folder + "/finding.json: it names no verdict");

  finding.folder = folder;
  finding.verdict = *verdict;
  finding.title = saved->title;
  finding.message = saved->reason;
  for (const std::string &line : saved->details)
    finding.message.append("\n").append(line);
  if (!saved->input.empty())
    finding.message += "\ninput: " + saved->input;
  finding.blame = saved->stage + (saved->pass.empty() ? "" : " (" + saved->pass + ")");
  finding.language =
      StringRef(saved->casePath).ends_with(".ll") ? Language::LlvmIr : Language::Mlir;
  if (sys::fs::exists(folder + "/lanes.svg"))
    if (Error error = readFile(folder + "/lanes.svg").moveInto(finding.laneDiagram))
      return error;
  return readFile(saved->casePath).moveInto(finding.source);
}

static Expected<std::vector<ReportedFinding>> readFindings(ArrayRef<std::string> folders,
                                                           ArrayRef<CampaignRecord> records) {
  std::map<std::string, ReportedFinding> byId;
  for (const CampaignRecord &record : records)
    for (const auto &[id, title] : record.fixed)
      byId[id] = {.status = Status::Fixed, .title = title};
  for (const CampaignRecord &record : records)
    for (const auto &[id, met] : record.findings)
      byId[id] = {.status = Status::Known,
                  .title = met.title,
                  .verdict = met.verdict,
                  .cases = byId[id].cases + met.cases};

  // Campaigns may differ in what they know. What failed one of them stays new.
  for (const CampaignRecord &record : records)
    for (const auto &[id, met] : record.findings)
      if (!met.isKnown)
        byId[id].status = Status::New;

  // A run that was killed may have saved a finding that its record does not count yet.
  for (const std::string &folder : folders) {
    Expected<std::vector<std::string>> paths = listIfThere(folder + "/findings");
    if (!paths)
      return paths.takeError();
    for (const std::string &path : *paths) {
      if (!sys::fs::is_directory(path))
        continue;
      ReportedFinding &finding = byId[sys::path::filename(path).str()];
      if (finding.folder.empty())
        if (Error error = readFindingFolder(path, finding))
          return error;
    }
  }

  // A known finding is not saved again. Its own folder may be on another machine.
  for (const CampaignRecord &record : records)
    for (const auto &[id, folder] : record.knownFolders)
      if (auto met = byId.find(id);
          met != byId.end() && met->second.folder.empty() && sys::fs::exists(folder))
        if (Error error = readFindingFolder(folder, met->second))
          return error;

  std::vector<ReportedFinding> findings;
  for (auto &[id, finding] : byId) {
    finding.id = id;
    findings.push_back(std::move(finding));
  }
  sort(findings, [](const ReportedFinding &a, const ReportedFinding &b) {
    return std::tie(a.status, b.cases, a.id) < std::tie(b.status, a.cases, b.id);
  });
  return findings;
}

Expected<Report> Report::merge(ArrayRef<std::string> folders) {
  Report report;
  if (Error error = readRecords(folders).moveInto(report.records))
    return error;
  if (Error error = readFindings(folders, report.records).moveInto(report.findings))
    return error;
  report.gaps = gapsIn(report.records);
  for (const CampaignRecord &record : report.records) {
    report.seconds += record.seconds;
    report.tally += record.tally;
    for (const auto &[key, counts] : record.matrix.cells)
      report.matrix.cells[key] += counts;
  }
  if (!report.tally.verdicts.judged())
    report.gaps.emplace_back("No case was judged.");
  return report;
}

size_t Report::count(Status status) const {
  return count_if(findings,
                  [&](const ReportedFinding &finding) { return finding.status == status; });
}

std::string Report::headline() const {
  return formatv("{0}, {1} known, {2} fixed in {3}", counted(count(Status::New), "new finding"),
                 count(Status::Known), count(Status::Fixed),
                 counted(tally.verdicts.total(), "case"));
}

static Error copyFolder(StringRef from, const Twine &to) {
  std::vector<NamedFile> files;
  std::error_code code;
  for (sys::fs::recursive_directory_iterator entry(from, code, /*follow_symlinks=*/false), end;
       entry != end && !code; entry.increment(code)) {
    if (!sys::fs::is_regular_file(entry->path()))
      continue;
    NamedFile &file = files.emplace_back(NamedFile{entry->path().substr(from.size() + 1)});
    if (Error error = readFile(entry->path()).moveInto(file.contents))
      return error;
  }
  return code ? createFileError(from, code) : writeFolder(to, files).takeError();
}

Error Report::write(StringRef folder) const {
  for (const ReportedFinding &finding : findings)
    if (finding.status == Status::New && !finding.folder.empty())
      if (Error error = copyFolder(finding.folder, folder + "/findings/" + finding.id))
        return error;
  for (const CampaignRecord &record : records) {
    // What is there may be further on, or still running.
    std::optional<CampaignRecord> there = expectedToOptional(
        CampaignRecord::load((folder + "/campaigns/" + record.fileName()).str()));
    if (!there || there->position.batch < record.position.batch)
      if (Error error = record.save(folder))
        return error;
  }
  for (const NamedFile &file :
       {NamedFile{"report.html", htmlOf(*this)}, NamedFile{"report.md", markdownOf(*this)},
        NamedFile{"junit.xml", junitOf(*this)}})
    if (Error error = writeFile(folder + "/" + file.name, file.contents))
      return error;
  return Error::success();
}

} // namespace lanecheck
