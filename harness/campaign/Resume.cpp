#include "harness/campaign/Resume.h"

#include "harness/support/Files.h"
#include "harness/support/Text.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanecheck {

using Status = Filing::Status;

static void carryFindings(CampaignRecord &record, const CampaignRecord &last,
                          ArrayRef<SavedFinding> saved) {
  std::map<std::string, CampaignRecord::Finding> counted = std::exchange(record.findings, {});
  for (const auto &[id, finding] : counted)
    if (finding.status == Status::Known)
      record.findings[id] = finding;
  for (const SavedFinding &finding : saved) {
    // A run that was killed may have saved a finding that its record does not have yet.
    auto before = last.findings.find(finding.id);
    bool isNew =
        !last.isFinished && (before == last.findings.end() || before->second.status == Status::New);
    Status status = record.knownFolders.contains(finding.id) ? Status::Known
                    : finding.isInBase                       ? Status::InBase
                    : isNew && !finding.unreduced            ? Status::New
                                                             : Status::Open;
    if (!finding.unreduced || !isNew)
      record.findings[finding.id] = {{finding.id, finding.verdict, finding.title, status},
                                     counted[finding.id].cases};
  }
}

static Error noteEarlierCampaigns(CampaignRecord &record, const Twine &folder) {
  Expected<std::vector<std::string>> paths = listFolder(folder);
  if (!paths)
    return paths.takeError();
  std::string ownName = record.fileName();
  // `fuzz-`, and the hash of the campaign.
  StringRef command = StringRef(ownName).take_front(ownName.find('-') + 1),
            campaign = StringRef(ownName).take_front(ownName.find('-', command.size()));
  record.follows.clear();
  for (const std::string &path : *paths)
    if (StringRef name = sys::path::filename(path);
        name.starts_with(command) && !name.starts_with(campaign))
      record.follows.push_back(printable(name));
  return Error::success();
}

Expected<CampaignRecord> resume(CampaignRecord fresh, const Schedule &schedule,
                                const CampaignOptions &options, ArrayRef<SavedFinding> saved) {
  CampaignRecord record = std::move(fresh), last;
  // A place in one matrix means nothing in another, such as that of a release with more ops.
  if (std::optional<uint64_t> batches = schedule.batchCount())
    record.buildStamp += formatv(", {0} batches", *batches);
  std::string folder = options.triage.outFolder + "/campaigns",
              path = folder + "/" + record.fileName();
  if (sys::fs::exists(path)) {
    if (Error error = CampaignRecord::load(path).moveInto(last))
      return createStringError(toString(std::move(error)) + "; give another --out");
    bool isAtEnd = last.position.batch >= schedule.batchCount().value_or(UINT64_MAX);
    if (last.buildStamp == record.buildStamp && !isAtEnd) {
      record = last;
    } else if (!schedule.batchCount()) {
      record.position = last.position;
      record.guide = std::move(last.guide);
      record.guide.forgetSightings();
    }
  }
  record.knownFolders.clear();
  for (const SavedFinding &known : options.triage.known)
    record.knownFolders[known.id] = printable(absolutePath(known.folder));
  carryFindings(record, last, saved);
  if (Error error = noteEarlierCampaigns(record, folder))
    return error;
  if (record.isFinished || record.casesAsked != options.cases)
    record.position.casesLeft = record.casesAsked = options.cases;
  // What a finished run left unreduced is counted already, under its own id.
  if (record.isFinished)
    record.waiting.clear();
  record.isFinished = false;
  record.startedAt = CampaignRecord::now();
  return record;
}

} // namespace lanecheck
