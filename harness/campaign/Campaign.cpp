#include "harness/campaign/Campaign.h"

#include "harness/campaign/ToolchainIdentity.h"
#include "harness/check/CaseOptions.h"
#include "harness/check/Pipeline.h"
#include "harness/support/Files.h"
#include "harness/support/Text.h"
#include "harness/triage/blame/Replay.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanecheck {
namespace {

using Clock = std::chrono::steady_clock;

/// The finished work that `kill -9` can undo. Findings are saved at once. A large corpus takes
/// longer to write, so it is written less often.
double secondsBetweenSaves(const CampaignRecord &record) {
  constexpr double casesPerSecond = 500;
  return std::max(2.0, record.guide.corpusSize() / casesPerSecond);
}

struct Outcome {
  Result result;
  std::optional<Filing> filing;
  Observation observation;
  double triageSeconds = 0;
};

class Campaign {
public:
  Campaign(const Schedule &schedule, const CampaignOptions &options, CampaignObserver &observer)
      : schedule(schedule), options(options), observer(observer),
        triage(options.triage, options.checker.toolchain) {}

  Expected<CampaignState> run();

private:
  Error resume(StringRef recordPath);
  bool isNextPlanned();
  Pipeline::Work nextWork();
  Expected<std::vector<Outcome>> work(Checker &checker, const Assignment &assignment);
  Error commit(const Assignment &assignment, ArrayRef<Outcome> outcomes);
  void teachGuide(const Assignment &assignment, ArrayRef<Outcome> outcomes);
  Pipeline::Work replay(const std::string &path);
  void count(const Filing &filing);
  Error list(const Assignment &assignment, size_t caseIndex, const Result &result);
  Error tick();
  Error save();

  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start).count(); }
  bool isInterrupted() const { return options.interrupt && *options.interrupt; }

  const Schedule &schedule;
  const CampaignOptions &options;
  CampaignObserver &observer;
  const Clock::time_point start = Clock::now();
  Triage triage;
  CampaignState state;
  CampaignRecord &record = state.record;
  /// Ahead of the record's position by the work that is under way.
  Position handedOut;
  ArrayRef<std::string> seedsLeft;
  double savedAt = 0;
  /// Guards the guide's plans, which the threads read as batches are committed, and this count.
  std::mutex planMutex;
  size_t batchesUnderWay = 0;
};

Expected<CampaignState> Campaign::run() {
  record = {.campaign = schedule.name() + optionsOf(options.checker.toolchain),
            .shard = options.shard};
  std::string folder = options.triage.outFolder + "/campaigns";
  int lock = -1;
  std::error_code code = sys::fs::create_directories(folder);
  if (!code)
    code = sys::fs::openFileForWrite(folder + "/." + record.fileName() + ".lock", lock);
  if (code)
    return createStringError("cannot write " + folder + ": " + code.message());
  scope_exit unlock([&] { std::ignore = sys::fs::closeFile(lock); });
  if (sys::fs::tryLockFile(lock) == std::errc::no_lock_available)
    return createStringError("this campaign is already running in " + options.triage.outFolder +
                             "; give another --out, --seed or --shard");

  if (Error error = resume(folder + "/" + record.fileName()))
    return error;
  observer.onStart(state);
  Pipeline pipeline{.jobs = options.jobs,
                    .checkerOptions = options.checker,
                    .next = [&] { return nextWork(); },
                    .isNextReady = [&] { return isNextPlanned(); },
                    .tick = [&] { return tick(); }};
  if (Error error = pipeline.run())
    return error;
  if (!isInterrupted()) {
    record.isFinished = true;
    record.position = handedOut;
  }
  if (Error error = save())
    return error;
  state.seconds = elapsed();
  return std::move(state);
}

Error Campaign::resume(StringRef recordPath) {
  if (Error error = buildStampOf(options.checker.toolchain).moveInto(record.buildStamp))
    return error;
  // A place in one matrix means nothing in another, such as that of a release with more ops.
  if (std::optional<uint64_t> batches = schedule.batchCount())
    record.buildStamp += formatv(", {0} batches", *batches);
  if (sys::fs::exists(recordPath)) {
    Expected<CampaignRecord> saved = CampaignRecord::load(recordPath);
    if (!saved)
      return createStringError(toString(saved.takeError()) + "; give another --out");
    bool isAtEnd = saved->position.batch >= schedule.batchCount().value_or(UINT64_MAX);
    if (saved->buildStamp == record.buildStamp && !isAtEnd) {
      record = std::move(*saved);
    } else if (!schedule.batchCount()) {
      record.position = saved->position;
      record.guide = std::move(saved->guide);
      record.guide.forgetSightings();
    }
  }
  for (const KnownFinding &known : options.triage.known) {
    SmallString<128> folder = sys::path::parent_path(known.casePath);
    if (!sys::fs::make_absolute(folder))
      record.knownFolders[known.id] = printable(folder);
  }
  if (record.isFinished || record.casesAsked != options.cases)
    record.position.casesLeft = record.casesAsked = options.cases;
  record.hasFailed &= !record.isFinished;
  record.isFinished = false;
  handedOut = record.position;
  if (record.tally.verdicts.total() == 0 && options.shard.owns(0)) {
    seedsLeft = options.seedFiles;
    // Any that are counted so far came from the seeds.
    record.findings.clear();
  }
  return save();
}

Error Campaign::tick() {
  state.seconds = elapsed();
  observer.onProgress(state);
  return state.seconds - savedAt >= secondsBetweenSaves(record) ? save() : Error::success();
}

Error Campaign::save() {
  double now = elapsed();
  record.seconds += now - std::exchange(savedAt, now);
  record.addSample();
  return record.save(options.triage.outFolder);
}

bool Campaign::isNextPlanned() {
  std::scoped_lock lock(planMutex);
  return !schedule.isGuided() || batchesUnderWay < record.guide.plannedBatches();
}

Pipeline::Work Campaign::nextWork() {
  if (isInterrupted() || (options.seconds && elapsed() >= *options.seconds))
    return nullptr;
  if (!seedsLeft.empty())
    return replay(seedsLeft.consume_front());
  std::optional<Assignment> next;
  std::vector<gen::Specimen> parents;
  if (std::scoped_lock lock(planMutex); schedule.isGuided())
    parents = record.guide.parentsOf(batchesUnderWay++);
  if (Error error = schedule.next(handedOut, options.shard, parents).moveInto(next))
    return [message = toString(std::move(error))](Checker &) { return createStringError(message); };
  if (!next)
    return nullptr;
  return [this,
          assignment = std::move(*next)](Checker &checker) mutable -> Expected<Pipeline::Commit> {
    double began = elapsed();
    Expected<std::vector<Outcome>> outcomes = work(checker, assignment);
    if (!outcomes)
      return outcomes.takeError();
    return [this, assignment = std::move(assignment), outcomes = std::move(*outcomes),
            seconds = elapsed() - began] {
      state.workSeconds += seconds;
      return commit(assignment, outcomes);
    };
  };
}

Expected<std::vector<Outcome>> Campaign::work(Checker &checker, const Assignment &assignment) {
  const gen::Batch &batch = assignment.batch;
  std::string text = gen::render(batch.recipes, batch.configuration.target);
  std::vector<Outcome> outcomes;
  Expected<SourceModule> module = checker.read({text, "batch"}, batch.language);
  if (!module) {
    std::string problem = toString(module.takeError());
    problem = "the generated module is not valid: " + problem.substr(0, problem.find('\n'));
    for (const Case &subject : assignment.cases)
      outcomes.push_back({{{Verdict::Undecided, problem}, subject}});
    return outcomes;
  }

  // Triage gives the whole time to a hang that it does not know.
  std::vector<Case> cases = assignment.cases;
  for (Case &subject : cases)
    subject.patience = Patience::Short;
  Expected<Observed> observed = checkAndObserve(checker, *module, cases);
  if (!observed)
    return observed.takeError();
  for (auto [index, result, observation] : enumerate(observed->results, observed->observations)) {
    std::optional<Filing> filing;
    double began = elapsed();
    if (isFinding(result.verdict)) {
      if (Error error = triage.file(checker, assignment.recipeOf(index), result).moveInto(filing))
        return error;
      if (!filing && isFinding(result.verdict))
        static_cast<Judgement &>(result) = {
            Verdict::Undecided,
            formatv("{0} in its batch, but not alone: {1}", nameOf(result.verdict), result.reason)};
    }
    outcomes.push_back(
        {std::move(result), std::move(filing), std::move(observation), elapsed() - began});
  }
  return outcomes;
}

Error Campaign::commit(const Assignment &assignment, ArrayRef<Outcome> outcomes) {
  for (auto [index, outcome] : enumerate(outcomes)) {
    const Result &result = outcome.result;
    const gen::Reduction &reduction = assignment.recipeOf(index).reductions.front();
    const Configuration &configuration = result.subject.configuration;
    state.triageSeconds += outcome.triageSeconds;
    state.tally.add(result);
    record.tally.add(result);
    ++record.matrix.cells[{nameOf(reduction.op).str(), nameOf(configuration.strategy).str(),
                           reduction.type.name(), configuration.target.name()}][result.verdict];
    if (options.listUnproved && result.verdict != Verdict::Proved)
      if (Error error = list(assignment, index, result))
        return error;

    if (outcome.filing)
      count(*outcome.filing);
  }
  record.position = assignment.after;
  if (schedule.isGuided()) {
    teachGuide(assignment, outcomes);
  } else if (schedule.seed) {
    // The number of features is how it compares with a guided campaign.
    for (const Outcome &outcome : outcomes)
      record.guide.countFeatures(outcome.observation);
  }
  return Error::success();
}

void Campaign::teachGuide(const Assignment &assignment, ArrayRef<Outcome> outcomes) {
  // The neighbours of a hang would each take the whole time limit.
  for (auto [index, outcome] : enumerate(outcomes))
    if (outcome.result.verdict != Verdict::Hang)
      record.guide.learn({outcome.result.subject.configuration, assignment.recipeOf(index)},
                         outcome.observation);
  std::scoped_lock lock(planMutex);
  record.guide.finishBatch(gen::Random(*schedule.seed + 1, ~assignment.index));
  --batchesUnderWay;
}

void Campaign::count(const Filing &filing) {
  if (!state.findings.contains(filing.id))
    observer.onFinding(filing);
  for (auto *findings : {&state.findings, &record.findings})
    (*findings)[filing.id] = {filing, (*findings)[filing.id].cases + 1};
  record.hasFailed |= !filing.isKnown;
}

Pipeline::Work Campaign::replay(const std::string &path) {
  return [this, &path](Checker &checker) -> Expected<Pipeline::Commit> {
    auto known = find_if(options.triage.known,
                         [&](const KnownFinding &finding) { return finding.casePath == path; });
    Patience patience = known == options.triage.known.end() ? Patience::Full : Patience::Least;
    Expected<Replayed> replayed = replayFile(checker, path, {}, patience);
    if (!replayed)
      return replayed.takeError();
    if (known != options.triage.known.end())
      return [this, known, isFixed = replayed->passes] {
        if (isFixed)
          record.fixed[known->id] = known->title;
        return Error::success();
      };
    std::vector<Filing> filings;
    for (Failure &failure : replayed->failures)
      if (Error error = triage.file(checker, std::move(failure)).moveInto(filings.emplace_back()))
        return error;
    return [this, filings = std::move(filings)] {
      for (const Filing &filing : filings)
        count(filing);
      return Error::success();
    };
  };
}

Error Campaign::list(const Assignment &assignment, size_t caseIndex, const Result &result) {
  const gen::Recipe &recipe = assignment.recipeOf(caseIndex);
  std::string recordName = record.fileName();
  std::string path =
      formatv("{0}/cases/{1}/{2}-{3}.{4}", options.triage.outFolder, sys::path::stem(recordName),
              assignment.index, caseIndex, extensionOf(recipe.language()));
  if (Error error = writeFile(path, headerOf(result, recipe.language()) +
                                        gen::render(recipe, result.subject.configuration.target)))
    return error;
  observer.onUnproved(result, path);
  return Error::success();
}

} // namespace

Expected<CampaignState> runCampaign(const Schedule &schedule, const CampaignOptions &options,
                                    CampaignObserver &observer) {
  return Campaign(schedule, options, observer).run();
}

} // namespace lanecheck
