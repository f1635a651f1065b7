// lanecheck-rediscovery [SECONDS [SEEDS [FIRST_SEED]]]: how soon campaigns that start from an empty
// corpus meet each known bug, and how soon they see a number of features, guided and unguided.
// Times are processor seconds, of lanecheck and all that it starts: 600 is five minutes on two
// cores.
#include "harness/campaign/Campaign.h"
#include "tests/benchmarks/Usage.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <random>

using namespace llvm;

namespace lanecheck {
namespace {

const ExitOnError orExit("lanecheck-rediscovery: ", /*DefaultErrorExitCode=*/2);
constexpr double never = std::numeric_limits<double>::infinity();

struct History {
  /// When each finding was first met, by id.
  std::map<std::string, double> metAt;
  /// When each number of features was reached.
  std::map<size_t, double> reachedAt;
  double cases = 0, failingCases = 0, unknownFindings = 0, triagePercent = 0;

  double timeOf(const std::string &id) const { return metAt.contains(id) ? metAt.at(id) : never; }
  size_t features() const { return reachedAt.empty() ? 0 : reachedAt.rbegin()->first; }
  double timeToReach(size_t count) const {
    auto sample = reachedAt.lower_bound(count);
    return sample == reachedAt.end() ? never : sample->second;
  }
};

class Stopwatch final : public CampaignObserver {
public:
  explicit Stopwatch(double limit) : limit(limit) {}

  History history;
  std::atomic<bool> isOver = false;

  void onProgress(const CampaignState &state) override {
    if (isOver || state.seconds < lastSample + 0.5)
      return;
    lastSample = state.seconds;
    history.reachedAt.try_emplace(state.record.guide.featureCount(), used());
    history.cases = static_cast<double>(state.tally.verdicts.total());
    history.failingCases = 0;
    for (const CampaignRecord::Finding &finding : make_second_range(state.findings))
      history.failingCases += static_cast<double>(finding.cases);
    history.triagePercent = 100 * state.triageSeconds / std::max(state.workSeconds, 1.0);
    isOver = used() >= limit;
  }

  void onFinding(const Filing &filing) override {
    if (isOver)
      return;
    history.metAt[filing.id] = used();
    history.unknownFindings += filing.status != Filing::Status::Known;
  }

private:
  double used() const { return ProcessorTime::soFar().total() - start; }

  const double limit, start = ProcessorTime::soFar().total();
  double lastSample = 0;
};

History runOne(uint64_t seed, bool isGuided, double seconds, ArrayRef<SavedFinding> known) {
  SmallString<128> folder;
  orExit(errorCodeToError(sys::fs::createUniqueDirectory("lanecheck-rediscovery", folder)));
  scope_exit cleanUp([&] { std::ignore = sys::fs::remove_directories(folder); });
  Stopwatch stopwatch(seconds);
  CampaignOptions options{.checker = {.toolchain = {.ptxas = ToolchainOptions::Ptxas::NewForms}},
                          .triage = {folder.str().str(), known},
                          .interrupt = &stopwatch.isOver};
  orExit(runCampaign(orExit(Schedule::random(seed, {}, isGuided)), options, stopwatch));
  const History &history = stopwatch.history;
  errs() << formatv("seed {0}, {1}: {2:F0} cases, {3} features, {4} findings\n", seed,
                    isGuided ? "guided" : "unguided", history.cases, history.features(),
                    history.metAt.size());
  return history;
}

double median(ArrayRef<History> runs, function_ref<double(const History &)> measure) {
  auto values = to_vector(map_range(runs, measure));
  sort(values);
  return values[values.size() / 2];
}

void compare(ArrayRef<History> guided, ArrayRef<History> unguided, ArrayRef<SavedFinding> known) {
  auto printRow = [&](const Twine &label, function_ref<double(const History &)> measure) {
    outs() << formatv("{0,-52}", label.str());
    for (double value : {median(guided, measure), median(unguided, measure)})
      outs() << formatv("{0,10}", value == never ? "-" : formatv("{0:F0}", value).str());
    outs() << "\n";
  };
  outs() << formatv("{0,-52}{1,10}{2,10}\n", "Medians over the seeds", "guided", "unguided");
  for (const SavedFinding &bug : known)
    printRow("seconds to " + sys::path::filename(sys::path::parent_path(bug.casePath)),
             [&](const History &run) { return run.timeOf(bug.id); });
  printRow("known bugs met, of " + Twine(known.size()),
           [](const History &run) { return run.metAt.size() - run.unknownFindings; });
  printRow("other findings", [](const History &run) { return run.unknownFindings; });
  printRow("cases", [](const History &run) { return run.cases; });
  printRow("failing cases", [](const History &run) { return run.failingCases; });
  printRow("percent of the time in shrinking and filing",
           [](const History &run) { return run.triagePercent; });
  auto featuresOf = [](const History &run) { return run.features(); };
  printRow("features", featuresOf);
  auto goal = static_cast<size_t>(median(unguided, featuresOf));
  for (size_t count : {goal / 2, goal * 3 / 4, goal})
    printRow("seconds to " + Twine(count) + " features",
             [&](const History &run) { return run.timeToReach(count); });

  auto metByAny = [&](ArrayRef<History> runs) {
    return count_if(known, [&](const SavedFinding &bug) {
      return any_of(runs, [&](const History &run) { return run.metAt.contains(bug.id); });
    });
  };
  outs() << formatv("{0,-52}{1,10}{2,10}\n", "Known bugs met with any seed", metByAny(guided),
                    metByAny(unguided));
}

} // namespace
} // namespace lanecheck

int main(int argc, char **argv) {
  using namespace lanecheck;
  uint64_t settings[] = {600, 5, std::random_device()()};
  ArrayRef<char *> arguments = ArrayRef(argv, argc).drop_front();
  bool isValid = arguments.size() <= std::size(settings);
  for (auto [text, setting] : zip(arguments, settings))
    isValid &= to_integer(text, setting, 10) && setting > 0;
  if (!isValid)
    orExit(createStringError("usage: [SECONDS [SEEDS [FIRST_SEED]]], each a number above 0"));

  auto [seconds, seeds, firstSeed] = settings;
  std::vector<SavedFinding> known = orExit(loadKnownFindings(shippedCorpus().str() + "/known"));
  std::vector<History> guided(seeds), unguided(seeds);
  for (uint64_t run = 0; run < seeds; ++run) {
    guided[run] = runOne(firstSeed + run, /*isGuided=*/true, seconds, known);
    unguided[run] = runOne(firstSeed + run, /*isGuided=*/false, seconds, known);
  }
  compare(guided, unguided, known);
}
