#include "harness/report/Report.h"

#include "harness/report/Html.h"
#include "harness/report/JUnit.h"
#include "harness/report/Markdown.h"
#include "harness/support/Files.h"
#include "harness/support/Text.h"
#include "harness/triage/identify/Recognition.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;

namespace lanecheck {

using Status = ReportedFinding::Status;

static Expected<std::vector<std::string>> listIfThere(const Twine &folder) {
  return sys::fs::exists(folder) ? listFolder(folder) : std::vector<std::string>();
}

namespace {

/// What one output folder holds.
struct Folder {
  std::vector<CampaignRecord> records;
  std::vector<std::pair<SavedFinding, Status>> findings;
};

} // namespace

static bool isSuperseded(const CampaignRecord &record, ArrayRef<CampaignRecord> others) {
  return any_of(others, [&](const CampaignRecord &other) { return other.supersedes(record); });
}

static bool isBehind(const CampaignRecord &record, const CampaignRecord &other) {
  return std::tie(record.savedAt, record.position.batch) <
         std::tie(other.savedAt, other.position.batch);
}

static Error readRecords(const std::string &path, Folder &folder, std::vector<std::string> &notes) {
  Expected<std::vector<std::string>> files = listIfThere(path + "/campaigns");
  if (!files)
    return files.takeError();
  for (const std::string &file : *files) {
    if (!CampaignRecord::isFileName(sys::path::filename(file)))
      notes.push_back(file + " is not the record of a campaign, and is passed over");
    else if (Error error = CampaignRecord::load(file).moveInto(folder.records.emplace_back()))
      return error;
  }
  if (folder.records.empty())
    return createStringError(path + " holds no campaign; name the --out of fuzz or sweep");
  for (CampaignRecord &record : folder.records)
    if (isSuperseded(record, folder.records))
      for (CampaignRecord::Finding &finding : make_second_range(record.findings))
        finding.status = std::max(finding.status, Status::Open);
  return Error::success();
}

static Status statusOf(const SavedFinding &finding, ArrayRef<CampaignRecord> records) {
  bool isRecorded = false;
  for (const CampaignRecord &record : records)
    if (auto met = record.findings.find(finding.id); met != record.findings.end()) {
      if (met->second.status == Status::New)
        return Status::New;
      isRecorded = true;
    }
  if (finding.isInBase)
    return Status::InBase;
  // A run that was killed may have saved a finding that its record does not have yet. What it had
  // not reduced may well be known, and the run that completes it will tell.
  return isRecorded || finding.unreduced ? Status::Open : Status::New;
}

static Error readFindings(const std::string &path, Folder &folder,
                          std::vector<std::string> &notes) {
  Expected<std::vector<std::string>> entries = listIfThere(path + "/findings");
  if (!entries)
    return entries.takeError();
  for (const std::string &entry : *entries) {
    if (!sys::fs::exists(entry + "/finding.json")) {
      notes.push_back(entry + " is not a finding, and is passed over");
      continue;
    }
    Expected<SavedFinding> finding = readFinding(entry);
    if (!finding)
      return finding.takeError();
    finding->id = sys::path::filename(entry);
    Status status = statusOf(*finding, folder.records);
    folder.findings.emplace_back(std::move(*finding), status);
  }
  return Error::success();
}

static std::vector<CampaignRecord> furthestRecords(MutableArrayRef<Folder> folders) {
  std::map<std::tuple<std::string, uint64_t, uint64_t>, CampaignRecord> furthest;
  for (Folder &folder : folders)
    for (CampaignRecord &record : folder.records) {
      CampaignRecord &kept = furthest[{record.campaign, record.shard.count, record.shard.index}];
      if (!isBehind(record, kept))
        kept = std::move(record);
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
    if (isSuperseded(record, records))
      continue;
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

static Error describe(const SavedFinding &saved, ReportedFinding &finding) {
  finding.folder = saved.folder;
  finding.verdict = saved.verdict;
  finding.title = saved.title;
  finding.message = saved.reason;
  for (const std::string &line : saved.details)
    finding.message.append("\n").append(line);
  if (!saved.input.empty())
    finding.message += "\ninput: " + saved.input;
  finding.blame = saved.stage + (saved.pass.empty() ? "" : " (" + saved.pass + ")");
  finding.language = StringRef(saved.casePath).ends_with(".ll") ? Language::LlvmIr : Language::Mlir;
  if (sys::fs::exists(saved.folder + "/lanes.svg"))
    if (Error error = readFile(saved.folder + "/lanes.svg").moveInto(finding.laneDiagram))
      return error;
  return readFile(saved.casePath).moveInto(finding.source);
}

using FindingsById = std::map<std::string, ReportedFinding>;

static Error addSaved(ArrayRef<Folder> folders, ArrayRef<SavedFinding> known, FindingsById &byId) {
  for (const Folder &folder : folders)
    for (const auto &[saved, status] : folder.findings) {
      auto [entry, isFirst] = byId.try_emplace(saved.id, ReportedFinding{status});
      ReportedFinding &finding = entry->second;
      finding.isSaved = true;
      if (isFirst)
        if (Error error = describe(saved, finding))
          return error;
      // What one shard saw on an earlier night is not new because another sees it now.
      if (status == Status::Open || finding.status == Status::InBase)
        finding.status = status;
      if (is_contained(map_range(known, std::mem_fn(&SavedFinding::id)), saved.id) ||
          any_of(saved.keys, [&](const FaultKey &key) { return findByKey(known, key); }))
        finding.status = Status::Known;
    }
  return Error::success();
}

/// Counts the cases, and adds the known findings, which a campaign does not save again. Any other
/// that has no folder has been deleted.
static Error addRecorded(MutableArrayRef<CampaignRecord> records, ArrayRef<SavedFinding> known,
                         bool knowsNothing, FindingsById &byId) {
  std::map<std::string, std::string> knownFolders;
  for (const SavedFinding &finding : known)
    knownFolders[finding.id] = finding.folder;
  for (CampaignRecord &record : records)
    for (auto &[id, met] : record.findings) {
      if (met.status == Status::Known || knownFolders.contains(id))
        byId.try_emplace(id, ReportedFinding{.status = knowsNothing ? Status::New : Status::Known,
                                             .title = met.title,
                                             .verdict = met.verdict});
      auto finding = byId.find(id);
      if (finding == byId.end())
        continue;
      finding->second.cases += met.cases;
      // The merged folder must say the same when it is merged again.
      if (met.status == Status::New && finding->second.status == Status::Open)
        met.status = Status::Open;
    }
  for (const CampaignRecord &record : records) {
    for (const auto &[id, title] : record.fixed)
      byId.try_emplace(id, ReportedFinding{.status = Status::Fixed, .title = title});
    knownFolders.insert(record.knownFolders.begin(), record.knownFolders.end());
  }
  // A campaign's known findings may be on another machine.
  for (auto &[id, finding] : byId)
    if (auto folder = knownFolders.find(id); finding.folder.empty() &&
                                             folder != knownFolders.end() &&
                                             sys::fs::exists(folder->second + "/finding.json")) {
      Expected<SavedFinding> saved = readFinding(folder->second);
      if (Error error = saved ? describe(*saved, finding) : saved.takeError())
        return error;
    }
  return Error::success();
}

Expected<Report> Report::merge(ArrayRef<std::string> paths, ArrayRef<SavedFinding> known,
                               bool knowsNothing) {
  Report report;
  std::vector<Folder> folders(paths.size());
  for (auto [path, folder] : zip_equal(paths, folders)) {
    if (Error error = readRecords(path, folder, report.notes))
      return error;
    if (Error error = readFindings(path, folder, report.notes))
      return error;
  }
  report.records = furthestRecords(folders);
  FindingsById byId;
  if (Error error = addSaved(folders, known, byId))
    return error;
  if (Error error = addRecorded(report.records, known, knowsNothing, byId))
    return error;
  for (auto &[id, finding] : byId) {
    finding.id = id;
    report.findings.push_back(std::move(finding));
  }
  sort(report.findings, [](const ReportedFinding &a, const ReportedFinding &b) {
    return std::tie(a.status, b.cases, a.id) < std::tie(b.status, a.cases, b.id);
  });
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
  return formatv("{0}, {1} fixed in {2}",
                 describeCounts([&](Status status) { return count(status); }), count(Status::Fixed),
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
  std::vector<const CampaignRecord *> further;
  for (const CampaignRecord &record : records) {
    // What is there may be further on, or still running.
    std::string path = (folder + "/campaigns/" + record.fileName()).str();
    bool isThere = sys::fs::exists(path);
    Expected<CampaignRecord> there = isThere ? CampaignRecord::load(path) : CampaignRecord();
    if (!there)
      return createStringError(toString(there.takeError()) + "; give another --out");
    if (!isThere || isBehind(*there, record))
      further.push_back(&record);
  }
  for (const ReportedFinding &finding : findings)
    if (std::string copy = (folder + "/findings/" + finding.id).str();
        finding.isSaved && !sys::fs::exists(copy))
      if (Error error = copyFolder(finding.folder, copy))
        return error;
  for (const CampaignRecord *record : further)
    if (Error error = record->save(folder))
      return error;
  for (const NamedFile &file :
       {NamedFile{"report.html", htmlOf(*this)}, NamedFile{"report.md", markdownOf(*this)},
        NamedFile{"junit.xml", junitOf(*this)}})
    if (Error error = writeFile(folder + "/" + file.name, file.contents))
      return error;
  return Error::success();
}

} // namespace lanecheck
