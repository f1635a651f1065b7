#include "harness/campaign/Campaign.h"

#include "harness/campaign/Backlog.h"
#include "harness/campaign/Resume.h"
#include "harness/campaign/ToolchainIdentity.h"
#include "harness/check/CaseOptions.h"
#include "harness/support/Files.h"
#include "harness/triage/blame/Replay.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace lanecheck {
namespace {

using Clock = std::chrono::steady_clock;
using Status = Filing::Status;

/// The finished work that `kill -9` can undo. Findings are saved at once. A large corpus takes
/// longer to write, so it is written less often.
double secondsBetweenSaves(const CampaignRecord &record) {
  constexpr double casesPerSecond = 500;
  return std::max(2.0, record.guide.corpusSize() / casesPerSecond);
}

/// A failing case, at first sight.
struct Sighting {
  Filing filing;
  /// Set if it was not recognised. `filing` is then that of its unreduced form.
  std::optional<Failure> unreduced;
  double seconds = 0;
};

struct Outcome {
  Result result;
  std::optional<Sighting> sighting;
  Observation observation;
};

Matrix::Key cellOf(const gen::Recipe &recipe, const Result &result) {
  const gen::Reduction &reduction = recipe.reductions.front();
  const Configuration &configuration = result.subject.configuration;
  return {nameOf(reduction.op).str(), nameOf(configuration.strategy).str(), reduction.type.name(),
          configuration.target.name()};
}

class Campaign {
public:
  Campaign(const Schedule &schedule, const CampaignOptions &options, CampaignObserver &observer)
      : schedule(schedule), options(options), observer(observer), triage(options.triage) {}

  Expected<CampaignState> run();

private:
  Error start();
  Error finish();
  bool isNextReady();
  Pipeline::Work nextWork();
  Pipeline::Work timed(Pipeline::Work work);
  Expected<std::vector<Outcome>> work(Checker &checker, const Assignment &assignment);
  Error commit(const Assignment &assignment, ArrayRef<Outcome> outcomes);
  void teachGuide(const Assignment &assignment, ArrayRef<Outcome> outcomes);
  Pipeline::Work replay(const std::string &path);

  Expected<Sighting> sight(Checker &checker, Failure failure, const Twine &origin);
  void take(const Sighting &sighting, bool isCase);
  void takeUp(const SavedFinding &left);
  void takeUp(const std::string &id, const gen::Specimen &specimen);
  void settle(const std::string &id, const Settlement &settlement, double seconds);
  void revise(const Failure &failure, const Judgement &judgement);
  void count(Filing filing, uint64_t cases = 1);
  void charge(const std::optional<Filing> &filing, double seconds);

  Error list(const Assignment &assignment, size_t caseIndex, const Result &result);
  Error tick();
  Error save();

  double elapsed() const { return std::chrono::duration<double>(Clock::now() - began).count(); }
  bool isInterrupted() const { return options.interrupt && *options.interrupt; }

  const Schedule &schedule;
  const CampaignOptions &options;
  CampaignObserver &observer;
  const Clock::time_point began = Clock::now();
  Triage triage;
  Backlog backlog;
  CampaignState state;
  CampaignRecord &record = state.record;
  ArrayRef<std::string> seedsLeft;
  double savedAt = 0;
  /// When the work that is still under way is given up.
  double deadline = std::numeric_limits<double>::infinity();

  /// Guards the guide's plans, which the threads read as batches are committed, and all below.
  std::mutex mutex;
  /// Ahead of the record's position by the work that is under way.
  Position handedOut;
  size_t batchesUnderWay = 0;
  /// Those that this run has saved and not yet reduced, by id.
  std::map<std::string, Filing> unreduced;
};

Expected<CampaignState> Campaign::run() {
  record = {.campaign = schedule.name() + optionsOf(options.checker.toolchain),
            .shard = options.shard};
  std::string folder = options.triage.outFolder + "/campaigns";
  int lock = -1;
  std::error_code code = createFolders(folder);
  if (!code)
    code = sys::fs::openFileForWrite(folder + "/." + record.fileName() + ".lock", lock);
  if (code)
    return createStringError("cannot write " + folder + ": " + code.message());
  scope_exit unlock([&] { std::ignore = sys::fs::closeFile(lock); });
  if (sys::fs::tryLockFile(lock) == std::errc::no_lock_available)
    return createStringError("this campaign is already running in " + options.triage.outFolder +
                             "; give another --out, --seed or --shard");

  if (Error error = start())
    return error;
  Pipeline pipeline{.jobs = options.jobs,
                    .checkerOptions = options.checker,
                    .next = [&] { return timed(nextWork()); },
                    .isNextReady = [&] { return isNextReady(); },
                    .nextUrgent = [&] { return timed(backlog.take()); },
                    .tick = [&] { return tick(); }};
  if (Error error = pipeline.run())
    return error;
  if (!isInterrupted())
    record.position = handedOut;
  if (Error error = finish())
    return error;
  return std::move(state);
}

Error Campaign::start() {
  // Well within a tenth more and ten seconds, which leaves time to save the record.
  if (options.seconds)
    deadline = (*options.seconds * 1.08) + 6;
  state.jobs = hardware_concurrency(options.jobs).compute_thread_count();
  if (Error error = buildStampOf(options.checker.toolchain).moveInto(record.buildStamp))
    return error;
  triage.build = record.buildStamp + optionsOf(options.checker.toolchain);
  // A base that cannot be used must not wait for the first finding to say so.
  if (options.triage.base)
    if (Error error = buildStampOf(*options.triage.base).takeError())
      return error;
  Expected<std::vector<SavedFinding>> saved = triage.openFolder();
  if (!saved)
    return saved.takeError();
  if (Error error = resume(record, schedule, options, *saved).moveInto(record))
    return error;
  handedOut = record.position;
  if (record.tally.verdicts.total() == 0 && options.shard.owns(0)) {
    seedsLeft = options.seedFiles;
    // Any that are counted so far came from the seeds.
    for (CampaignRecord::Finding &finding : make_second_range(record.findings))
      finding.cases = 0;
    record.waiting.clear();
  }
  for (const SavedFinding &finding : *saved)
    if (finding.unreduced)
      takeUp(finding);
  // These were reduced after the last save of a run that was killed, and are not yet counted.
  for (const auto &[id, text] : record.waiting)
    if (std::optional<gen::Specimen> specimen = expectedToOptional(gen::parseSpecimen(text));
        specimen && !sys::fs::exists(triage.folderOf(id)))
      takeUp(id, *specimen);
  if (Error error = save())
    return error;
  observer.onStart(state);
  return Error::success();
}

Error Campaign::finish() {
  std::scoped_lock lock(mutex);
  record.isFinished = !isInterrupted();
  if (record.isFinished)
    for (const Filing &filing : make_second_range(unreduced))
      count(filing);
  state.seconds = elapsed();
  return save();
}

Error Campaign::tick() {
  constexpr double secondsAfterInterrupt = 5;
  state.seconds = elapsed();
  observer.onProgress(state);
  if (isInterrupted())
    deadline = std::min(deadline, state.seconds + secondsAfterInterrupt);
  if (state.seconds >= deadline && options.endProcess)
    options.endProcess(finish(), state);
  return state.seconds - savedAt >= secondsBetweenSaves(record) ? save() : Error::success();
}

Error Campaign::save() {
  double now = elapsed();
  record.seconds += now - std::exchange(savedAt, now);
  record.savedAt = CampaignRecord::now();
  record.addSample();
  return record.save(options.triage.outFolder);
}

//===- Batches and seed files ---------------------------------------------===//

bool Campaign::isNextReady() {
  std::scoped_lock lock(mutex);
  return !backlog.isFull() &&
         (!schedule.isGuided() || batchesUnderWay < record.guide.plannedBatches());
}

Pipeline::Work Campaign::timed(Pipeline::Work work) {
  if (!work)
    return nullptr;
  return [this, work = std::move(work)](Checker &checker) mutable -> Expected<Pipeline::Commit> {
    double from = elapsed();
    Expected<Pipeline::Commit> commit = work(checker);
    if (!commit)
      return commit;
    return [this, commit = std::move(*commit), seconds = elapsed() - from]() mutable {
      state.workSeconds += seconds;
      return commit();
    };
  };
}

Pipeline::Work Campaign::nextWork() {
  if (isInterrupted() || (options.seconds && elapsed() >= *options.seconds))
    return nullptr;
  if (!seedsLeft.empty())
    return replay(seedsLeft.consume_front());
  std::optional<Assignment> next;
  std::vector<gen::Specimen> parents;
  if (std::scoped_lock lock(mutex); schedule.isGuided())
    parents = record.guide.parentsOf(batchesUnderWay++);
  if (Error error = schedule.next(handedOut, options.shard, parents).moveInto(next))
    return [message = toString(std::move(error))](Checker &) { return createStringError(message); };
  if (!next)
    return nullptr;
  return [this,
          assignment = std::move(*next)](Checker &checker) mutable -> Expected<Pipeline::Commit> {
    Expected<std::vector<Outcome>> outcomes = work(checker, assignment);
    if (!outcomes)
      return outcomes.takeError();
    return [this, assignment = std::move(assignment), outcomes = std::move(*outcomes)] {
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
    std::optional<Sighting> sighting;
    if (isFinding(result.verdict))
      if (Error error = sight(checker, failureOf(assignment.recipeOf(index), result),
                              Twine(assignment.index) + " " + Twine(index))
                            .moveInto(sighting))
        return error;
    outcomes.push_back({std::move(result), std::move(sighting), std::move(observation)});
  }
  return outcomes;
}

Error Campaign::commit(const Assignment &assignment, ArrayRef<Outcome> outcomes) {
  for (auto [index, outcome] : enumerate(outcomes)) {
    const Result &result = outcome.result;
    state.tally.add(result);
    record.tally.add(result);
    ++record.matrix.cells[cellOf(assignment.recipeOf(index), result)][result.verdict];
    if (options.listUnproved && result.verdict != Verdict::Proved)
      if (Error error = list(assignment, index, result))
        return error;
    if (outcome.sighting)
      take(*outcome.sighting, /*isCase=*/true);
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
  // The neighbours of a failing case mostly fail in the same way, and show nothing more.
  for (auto [index, outcome] : enumerate(outcomes))
    if (!outcome.sighting)
      record.guide.learn({outcome.result.subject.configuration, assignment.recipeOf(index)},
                         outcome.observation);
  std::scoped_lock lock(mutex);
  record.guide.finishBatch(gen::Random(*schedule.seed + 1, ~assignment.index));
  --batchesUnderWay;
}

Pipeline::Work Campaign::replay(const std::string &path) {
  return [this, &path](Checker &checker) -> Expected<Pipeline::Commit> {
    auto known = find_if(options.triage.known,
                         [&](const SavedFinding &finding) { return finding.casePath == path; });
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
    std::vector<Sighting> sightings;
    for (auto [index, failure] : enumerate(replayed->failures))
      if (Error error = sight(checker, std::move(failure), path + " " + Twine(index))
                            .moveInto(sightings.emplace_back()))
        return error;
    return [this, sightings = std::move(sightings)] {
      for (const Sighting &sighting : sightings)
        take(sighting, /*isCase=*/false);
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

//===- Findings -----------------------------------------------------------===//

/// Runs on any thread.
Expected<Sighting> Campaign::sight(Checker &checker, Failure failure, const Twine &origin) {
  double from = elapsed();
  Expected<std::optional<Filing>> recognised = triage.recognise(checker, failure);
  if (!recognised)
    return recognised.takeError();
  if (*recognised)
    return Sighting{**recognised, std::nullopt, elapsed() - from};
  Expected<Filing> filing =
      triage.saveUnreduced(failure, (record.fileName() + triage.build + origin).str());
  if (!filing)
    return filing.takeError();
  std::scoped_lock lock(mutex);
  unreduced[filing->id] = *filing;
  return Sighting{*filing, std::move(failure), elapsed() - from};
}

void Campaign::take(const Sighting &sighting, bool isCase) {
  if (!sighting.unreduced) {
    count(sighting.filing);
    charge(sighting.filing, sighting.seconds);
    return;
  }
  const Failure &failure = *sighting.unreduced;
  record.waiting[sighting.filing.id] =
      failure.recipe ? gen::textOf({failure.result.subject.configuration, *failure.recipe}) : "";
  backlog.add(Backlog::queueFor(failure),
              [this, failure, isCase, id = sighting.filing.id, before = sighting.seconds](
                  Checker &checker, Repeats &repeats) -> Expected<Pipeline::Commit> {
                double from = elapsed() - before;
                Expected<Settlement> settled = triage.settle(checker, failure, repeats);
                if (!settled)
                  return settled.takeError();
                return [this, failure, isCase, id, settled = std::move(*settled),
                        seconds = elapsed() - from] {
                  if (settled.revised && isCase)
                    revise(failure, *settled.revised);
                  settle(id, settled, seconds);
                  return triage.removeUnreduced(id);
                };
              });
}

void Campaign::takeUp(const SavedFinding &left) {
  if (!record.findings.contains(left.id))
    unreduced[left.id] = {left.id, left.verdict, left.title};
  backlog.add("", [this, left](Checker &checker, Repeats &repeats) -> Expected<Pipeline::Commit> {
    double from = elapsed();
    Expected<Settlement> settled = triage.settle(checker, left, repeats);
    if (!settled)
      return settled.takeError();
    return [this, id = left.id, settled = std::move(*settled), seconds = elapsed() - from] {
      settle(id, settled, seconds);
      return Error::success();
    };
  });
}

void Campaign::takeUp(const std::string &id, const gen::Specimen &specimen) {
  backlog.add(
      "", [this, id, specimen](Checker &checker, Repeats &repeats) -> Expected<Pipeline::Commit> {
        Failure failure = failureOf(specimen.recipe, {{},
                                                      {.configuration = specimen.configuration,
                                                       .block = specimen.recipe.block,
                                                       .patience = Patience::Short}});
        if (Error error = checker.check(failure.text, failure.language, failure.result.subject)
                              .moveInto(failure.result))
          return error;
        Expected<Settlement> settled = isFinding(failure.result.verdict)
                                           ? triage.settle(checker, failure, repeats)
                                           : Settlement();
        if (!settled)
          return settled.takeError();
        return [this, id, settled = std::move(*settled)] {
          settle(id, settled, 0);
          return Error::success();
        };
      });
}

/// The unreduced finding of that id gives way to what came of it.
void Campaign::settle(const std::string &id, const Settlement &settlement, double seconds) {
  charge(settlement.filing, seconds);
  uint64_t cases = record.waiting.erase(id);
  std::optional<Filing> filing = settlement.filing;
  // It has failed an earlier run, and does not fail this one under another name.
  if (auto earlier = record.findings.find(id);
      earlier != record.findings.end() && (filing || !sys::fs::exists(triage.folderOf(id)))) {
    cases += earlier->second.cases;
    record.findings.erase(earlier);
    if (filing && filing->status == Status::New)
      filing->status = Status::Open;
  }
  if (filing)
    count(*filing, cases);
  std::scoped_lock lock(mutex);
  unreduced.erase(id);
}

void Campaign::revise(const Failure &failure, const Judgement &judgement) {
  Result result = failure.result;
  static_cast<Judgement &>(result) = judgement;
  for (Tally *tally : {&state.tally, &record.tally}) {
    --tally->verdicts[failure.result.verdict];
    tally->add(result);
  }
  if (!failure.recipe)
    return;
  VerdictCounts &cell = record.matrix.cells[cellOf(*failure.recipe, result)];
  --cell[failure.result.verdict];
  ++cell[result.verdict];
}

void Campaign::count(Filing filing, uint64_t cases) {
  // The record knows better whether a saved finding is new or open.
  auto earlier = record.findings.find(filing.id);
  if (earlier != record.findings.end() && filing.status != Status::Known &&
      earlier->second.status <= Status::Open)
    filing.status = earlier->second.status;
  if (!state.findings.contains(filing.id))
    observer.onFinding(filing);
  for (auto *findings : {&state.findings, &record.findings})
    (*findings)[filing.id] = {filing, (*findings)[filing.id].cases + cases};
}

void Campaign::charge(const std::optional<Filing> &filing, double seconds) {
  state.triageSeconds += seconds;
  if (filing && filing->status == Status::Known)
    state.knownSeconds += seconds;
}

} // namespace

Expected<CampaignState> runCampaign(const Schedule &schedule, const CampaignOptions &options,
                                    CampaignObserver &observer) {
  return Campaign(schedule, options, observer).run();
}

} // namespace lanecheck
