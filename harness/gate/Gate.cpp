#include "harness/gate/Gate.h"

#include "harness/campaign/Schedule.h"
#include "harness/check/FileCases.h"
#include "harness/check/Pipeline.h"
#include "harness/gate/Exposure.h"
#include "harness/gate/Selection.h"
#include "harness/triage/Triage.h"
#include "harness/triage/identify/Message.h"
#include "harness/triage/reduce/Shrink.h"
#include "harness/triage/write/FindingJson.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck {

/// Of the budget. The rest goes near the cases that changed.
static constexpr uint64_t kindsPercent = 40, slicePercent = 70, walkPercent = 12, randomPercent = 8;
/// A patch that breaks everything must not make the gate slow.
static constexpr size_t maxGroupsToShrink = 24;

uint64_t GateOutcome::casesWith(Change change) const {
  uint64_t count = 0;
  for (const ChangeGroup &group : groups)
    count += group.change == change ? group.cases : 0;
  return count;
}

namespace {

/// One module that has been through both toolchains.
struct Compared {
  /// Empty for generated cases, which have a batch instead.
  std::string file;
  gen::Batch batch;
  std::string text;
  Language language = Language::Mlir;
  size_t cases = 0;
  std::vector<Difference> differences;
};

class Gate {
public:
  Gate(const GateOptions &options, GateObserver &observer) : options(options), observer(observer) {}

  Expected<GateOutcome> run();

private:
  using Step = function_ref<Expected<Pipeline::Commit>(Sides, size_t)>;

  Error forEach(size_t count, Step step);
  Error compareCorpus();
  Error compareGenerated();
  Error compareBatches(Expected<std::vector<gen::Batch>> batches);
  Error markExposed(Sides sides, Compared &compared) const;
  void commit(const Compared &compared);
  void addToGroup(const Compared &compared, const Difference &difference, StringRef lowering);
  void addLead(Change change, const std::string &lowering, const Lead &lead);
  std::vector<Lead> leadsInOrder() const;
  Error shrinkRegressions();
  Error shrinkGroup(Sides sides, ChangeGroup &group);
  void mergeGroups();

  const GateOptions &options;
  GateObserver &observer;
  GateOutcome outcome;
  std::optional<MatrixWalk> walk;
  std::vector<SavedFinding> known;
  /// Into the outcome's groups.
  StringMap<size_t> groupByKey;
  /// One for each kind of change, lowering and target. The key starts with the number of targets
  /// that the lowering has had, so that each gets its first turn before any gets its second.
  std::map<std::tuple<size_t, Change, std::string>, Lead> leads;
  std::map<std::pair<Change, std::string>, std::set<std::string>> targetsWithLead;
  ShrinkMemory shrinkMemory;

  std::mutex mutex;
  /// The base side of each thread's checker.
  std::map<Checker *, Checker> bases;
};

} // namespace

Error Gate::forEach(size_t count, Step step) {
  Pipeline pipeline{.jobs = options.jobs, .checkerOptions = options.checker, .tick = [&] {
                      observer.onProgress(outcome);
                      return Error::success();
                    }};
  Error error = pipeline.runEach(count, [&](Checker &patched, size_t index) {
    std::unique_lock lock(mutex);
    Checker &base = bases.try_emplace(&patched, CheckerOptions{options.base}).first->second;
    lock.unlock();
    return step({base, patched}, index);
  });
  bases.clear();
  return error;
}

Error Gate::compareCorpus() {
  auto compareFile = [&](Sides sides, size_t index) -> Expected<Pipeline::Commit> {
    std::vector<Compared> modules;
    auto compareModule = [&](ModuleCases planned) {
      sides.keepComparable(planned.module.language, planned.cases);
      // A saved hang is small. Most are met on both sides, in every run.
      for (Case &subject : planned.cases)
        if (planned.options.found == Verdict::Hang)
          subject.patience = Patience::Least;
      modules.push_back({.file = planned.fileName.str(),
                         .text = withoutHeader(planned.module.source->textToLower()),
                         .language = planned.module.language,
                         .cases = planned.cases.size()});
      return sides.compare(planned.module, planned.cases).moveInto(modules.back().differences);
    };
    if (Error error = forEachModuleOf(options.corpusFiles[index], {}, sides.patched, compareModule))
      return error;
    return [this, modules = std::move(modules)] {
      for (const Compared &compared : modules)
        commit(compared);
      return Error::success();
    };
  };
  return forEach(options.corpusFiles.size(), compareFile);
}

static const gen::Recipe *recipeOf(const Compared &compared, const Difference &difference) {
  const gen::Batch &batch = compared.batch;
  return batch.recipes.empty() ? nullptr
                               : &batch.recipes[difference.index / batch.strategies.size()];
}

/// It stops at the first true regression, as the gate then fails in any case.
Error Gate::markExposed(Sides sides, Compared &compared) const {
  for (Difference &difference : compared.differences) {
    const Result &patched = difference.patched;
    if (difference.change() != Change::Regression)
      continue;
    if (difference.hasOtherIr && isFinding(patched.verdict) && !patched.isOnlyInIr)
      if (Error error =
              exposesKnownFault(sides, known, failureOf(*recipeOf(compared, difference), patched))
                  .moveInto(difference.exposesKnownFault))
        return error;
    if (!difference.exposesKnownFault)
      break;
  }
  return Error::success();
}

Error Gate::compareBatches(Expected<std::vector<gen::Batch>> batches) {
  if (!batches)
    return batches.takeError();
  return forEach(batches->size(), [&](Sides sides, size_t index) -> Expected<Pipeline::Commit> {
    const gen::Batch &batch = (*batches)[index];
    std::vector<Case> cases = casesOf(batch);
    std::string text = gen::render(batch.recipes, batch.configuration.target);
    Expected<SourceModule> module = sides.patched.read({text, "batch"}, batch.language);
    if (!module)
      return module.takeError();
    Compared compared = {.batch = batch, .language = batch.language, .cases = cases.size()};
    if (Error error = sides.compare(*module, cases).moveInto(compared.differences))
      return error;
    if (Error error = markExposed(sides, compared))
      return error;
    return [this, compared = std::move(compared)] {
      commit(compared);
      return Error::success();
    };
  });
}

void Gate::commit(const Compared &compared) {
  outcome.compared += compared.cases;
  for (const Difference &difference : compared.differences) {
    const Result &patched = difference.patched;
    const Configuration &configuration = patched.subject.configuration;
    const gen::Recipe *recipe = recipeOf(compared, difference);
    StringRef op = recipe                       ? nameOf(recipe->reductions.front().op)
                   : patched.reductions.empty() ? "written-out code"
                                                : getToken(patched.reductions.front()).first;
    std::string lowering = formatv("{0} by {1} on {2}", op, nameOf(configuration.strategy),
                                   configuration.target.isAmd() ? "AMDGPU" : "NVPTX");
    Change change = difference.change();
    ++outcome.verdicts[patched.verdict];

    if (change == Change::Regression)
      observer.onRegression(difference, compared.file);
    if (change != Change::Harmless) {
      addToGroup(compared, difference, lowering);
    } else if (patched.verdict <= Verdict::Tested && difference.base.verdict <= Verdict::Tested) {
      SizeChange &size = outcome.sizes[lowering];
      ++size.cases;
      size.base += difference.baseSize;
      size.patched += difference.patchedSize;
    }
    if (recipe)
      addLead(change, lowering, {*recipe, configuration});
  }
}

void Gate::addLead(Change change, const std::string &lowering, const Lead &lead) {
  walk->noteChange(lead);
  std::set<std::string> &targets = targetsWithLead[{change, lowering}];
  if (targets.insert(lead.configuration.target.name()).second)
    leads[{targets.size(), change, lowering}] = lead;
}

/// Whether a right lowering could be proved does not tell two changes apart.
static Verdict ignoringProof(Verdict verdict) {
  return verdict == Verdict::Proved ? Verdict::Tested : verdict;
}

void Gate::addToGroup(const Compared &compared, const Difference &difference, StringRef lowering) {
  Change change = difference.change();
  const Result &result = change == Change::Fixed ? difference.base : difference.patched;
  std::string title = lowering.str();
  if (change != Change::NewlyLowered && change != Change::NewlyUndecided)
    title = titleFromMessage(result).value_or(
        title + ": " + (!result.stage ? nameOf(result.symptom).str() : signatureOf(result)));

  auto kindOf = [](const Result &side) { return nameOf(ignoringProof(side.verdict)); };
  auto [entry, isNew] =
      groupByKey.try_emplace(join_items(' ', utostr(static_cast<unsigned>(change)),
                                        kindOf(difference.base), kindOf(difference.patched), title),
                             outcome.groups.size());
  if (isNew)
    outcome.groups.push_back({.change = change,
                              .baseVerdict = difference.base.verdict,
                              .patchedVerdict = difference.patched.verdict,
                              .title = title,
                              .example = {compared.text, compared.language, result}});
  ChangeGroup &group = outcome.groups[entry->second];
  // A generated case shrinks further than a file does.
  if (const gen::Recipe *recipe = recipeOf(compared, difference); recipe && !group.example.recipe) {
    group.example = {gen::render(*recipe, result.subject.configuration.target), compared.language,
                     result, *recipe};
    group.example.result.subject.function = gen::functionName(0);
  }
  ++group.cases;
  group.targets.insert(result.subject.configuration.target.name());
}

/// Regressions get up to half of the turns, and other changes the rest.
std::vector<Lead> Gate::leadsInOrder() const {
  std::vector<Lead> regressions, others, all;
  for (const auto &[key, lead] : leads)
    (std::get<Change>(key) == Change::Regression ? regressions : others).push_back(lead);
  for (auto [regression, other] : zip_longest(regressions, others))
    for (const std::optional<Lead> &lead : {regression, other})
      if (lead)
        all.push_back(*lead);
  return all;
}

static Expected<Result> checkAgain(Checker &checker, const Failure &failure) {
  return checker.check(failure.text, failure.language, onKnownInput(failure.result));
}

Error Gate::shrinkGroup(Sides sides, ChangeGroup &group) {
  auto stillRegresses = [&](const Failure &candidate) -> Expected<bool> {
    Expected<Result> base = checkAgain(sides.base, candidate);
    if (!base)
      return base.takeError();
    return ignoringProof(base->verdict) == ignoringProof(group.baseVerdict);
  };
  Expected<Result> alone = checkAgain(sides.patched, group.example);
  if (!alone)
    return alone.takeError();
  if (alone->verdict != group.patchedVerdict)
    return Error::success();

  if (Error error = shrink(sides.patched, group.example, shrinkMemory, {stillRegresses})
                        .moveInto(group.example))
    return error;
  group.isShrunk = true;
  if (!isFinding(group.patchedVerdict))
    return Error::success();
  FaultKey key = keyOf(group.example);
  group.id = key.id();
  group.title = key.title();
  return folderOf(sides.patched, group.example, key).moveInto(group.files);
}

Error Gate::shrinkRegressions() {
  std::vector<size_t> chosen;
  for (auto [index, group] : enumerate(outcome.groups))
    if (group.change == Change::Regression && chosen.size() < maxGroupsToShrink)
      chosen.push_back(index);
  return forEach(chosen.size(), [&](Sides sides, size_t turn) -> Expected<Pipeline::Commit> {
    size_t index = chosen[turn];
    ChangeGroup group = outcome.groups[index];
    if (Error error = shrinkGroup(sides, group))
      return error;
    return [this, index, group = std::move(group)]() mutable {
      outcome.groups[index] = std::move(group);
      return Error::success();
    };
  });
}

/// Regressions that have shrunk to the same thing are one.
void Gate::mergeGroups() {
  std::vector<ChangeGroup> merged;
  for (ChangeGroup &group : outcome.groups) {
    if (group.change == Change::Regression && group.id.empty())
      group.id = idOf(group.patchedVerdict, group.title);
    auto same = find_if(merged, [&](const ChangeGroup &other) { return other.id == group.id; });
    if (group.id.empty() || same == merged.end()) {
      merged.push_back(std::move(group));
    } else {
      same->cases += group.cases;
      same->targets.merge(group.targets);
    }
  }
  outcome.groups = std::move(merged);
}

Error Gate::compareGenerated() {
  gen::Filters filters = options.filters;
  const uint64_t seed = options.seed, start = outcome.compared, end = start + options.cases;
  auto left = [&] { return end - std::min(end, outcome.compared); };
  auto share = [&](uint64_t percent) {
    return std::min(left(), divideCeil(options.cases * percent, 100));
  };
  // Then the answer is known, and ops that have not changed would only put it off.
  auto hasFailed = [&] { return outcome.casesWith(Change::Regression) && !leads.empty(); };

  if (Error error = compareBatches(walk->kindsAndTypes(share(kindsPercent))))
    return error;
  uint64_t ofKinds = outcome.compared - start;
  if (Error error = compareBatches(walk->whereThePatchActs(share(walkPercent))))
    return error;
  if (hasFailed())
    filters.ops = walk->changedOps();
  uint64_t ofSizes = share(slicePercent) - std::min(share(slicePercent), ofKinds);
  if (Error error = compareBatches(walk->sizes(filters.ops, ofSizes)))
    return error;
  if (Error error = compareBatches(randomCases(filters, seed, 0, share(randomPercent))))
    return error;
  if (hasFailed())
    return Error::success();
  if (Error error = compareBatches(walk->whereThePatchActs(left() / 2)))
    return error;
  return compareBatches(leads.empty() ? randomCases(filters, seed, 1, left())
                                      : casesNear(leadsInOrder(), filters, seed, left()));
}

Expected<GateOutcome> Gate::run() {
  if (Error error = MatrixWalk::over(options.filters, options.seed).moveInto(walk))
    return error;
  if (Error error = loadKnownFindings("").moveInto(known))
    return error;
  if (Error error = compareCorpus())
    return error;
  if (Error error = compareGenerated())
    return error;
  if (Error error = shrinkRegressions())
    return error;
  mergeGroups();
  return std::move(outcome);
}

Expected<GateOutcome> runGate(const GateOptions &options, GateObserver &observer) {
  auto start = std::chrono::steady_clock::now();
  Expected<GateOutcome> outcome = Gate(options, observer).run();
  if (outcome)
    outcome->seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return outcome;
}

} // namespace lanecheck
