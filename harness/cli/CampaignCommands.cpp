// `lanecheck fuzz` and `lanecheck sweep`, which differ only in their schedules.
#include "harness/campaign/Campaign.h"
#include "harness/check/SourceFile.h"
#include "harness/cli/Commands.h"
#include "harness/cli/ProgressLine.h"
#include "harness/cli/SharedOptions.h"
#include "harness/support/Text.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <csignal>

using namespace llvm;

namespace lanecheck {
namespace {

using Status = Filing::Status;

std::atomic<bool> isInterrupted;

/// The first signal gives the work under way a moment to finish. The second kills, which is safe
/// too.
void stopGentlyOnSignals() {
  struct sigaction action = {};
  action.sa_handler = [](int) { isInterrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (int signal : {SIGINT, SIGTERM})
    sigaction(signal, &action, nullptr);
}

/// Shows a campaign as it runs. Text goes to standard output, or with JSON to standard error.
class Display final : public CampaignObserver {
public:
  Display(const CampaignOptions &options, const Schedule &schedule, bool json)
      : options(options), schedule(schedule), json(json) {}

  void onStart(const CampaignState &state) override {
    const CampaignRecord &record = state.record;
    text() << printable(record.campaign);
    if (record.shard.count > 1)
      text() << " --shard " << record.shard.name();
    text() << ", into " << printable(options.triage.outFolder);
    if (record.tally.verdicts.total())
      text() << ", going on after " << counted(record.tally.verdicts.total(), "case");
    text() << "\n";
    outs().flush();
  }

  void onProgress(const CampaignState &state) override {
    const VerdictCounts &verdicts = state.tally.verdicts;
    std::string line = isInterrupted ? "stopping  " : "";
    if (std::optional<uint64_t> batches = schedule.batchCount())
      line += formatv("{0}%  ", state.record.position.batch * 100 / *batches);
    line += formatv("{0:F0} s  {1}  {2:F0}/s  {3}  {4}", state.seconds,
                    counted(verdicts.total(), "case"), verdicts.total() / state.seconds,
                    counted(state.findings.size(), "finding"), verdicts.describe());
    progress.show(line);
  }

  void onFinding(const Filing &filing) override {
    if (filing.status != Status::New)
      return;
    std::string folder = options.triage.outFolder + "/findings/" + filing.id;
    text() << printable(
        formatv("{0,-10} {1}\n{2,-10} {3}\n", nameOf(filing.verdict), filing.title, "", folder)
            .str());
    if (json)
      printJsonLine(json::Object{{"finding", json::Object{{"id", filing.id},
                                                          {"verdict", nameOf(filing.verdict)},
                                                          {"title", printable(filing.title)},
                                                          {"folder", printable(folder)}}}});
    outs().flush();
  }

  void onUnproved(const Result &result, StringRef path) override {
    progress.clear();
    if (json) {
      json::Object object = toJson(result);
      object["file"] = printable(path);
      printJsonLine(std::move(object));
    } else {
      outs() << printable(
          formatv("{0,-10} {1}  {2}\n", nameOf(result.verdict), path, result.reason).str());
    }
    outs().flush();
  }

  void onEnd(const CampaignState &state) {
    const VerdictCounts &verdicts = state.tally.verdicts;
    if (schedule.batchCount() && !json)
      state.record.matrix.print(text());
    text() << formatv("\n{0} in {1:F1} s, {2:F0} a second{3}\n", counted(verdicts.total(), "case"),
                      state.seconds, verdicts.total() / state.seconds,
                      state.record.isFinished ? "" : "; interrupted, the same command resumes");
    if (state.record.isFinished && !state.record.tally.verdicts.total() && !options.cases &&
        !options.seedFiles.empty())
      text() << "The seed files took all the time; give more --time, or --corpus none.\n";
    state.tally.print(text());
    if (schedule.seed) {
      const Guide &guide = state.record.guide;
      text() << counted(guide.featureCount(), "feature") << " seen so far";
      if (schedule.isGuided())
        text() << ", the rare ones in " << counted(guide.corpusSize(), "case");
      text() << "\n";
    }
    if (state.workSeconds > 0)
      text() << formatv("The workers were busy for {0:P0} of the time. Findings took {1:P1} of "
                        "that, known ones {2:P1}\n",
                        state.workSeconds / (state.seconds * state.jobs),
                        state.triageSeconds / state.workSeconds,
                        state.knownSeconds / state.workSeconds);
    printFindings(state);
    if (json)
      printJsonLine(summaryJson(verdicts, state.seconds));
  }

private:
  void printFindings(const CampaignState &state) {
    // An open finding is listed until its folder is deleted, whether or not this run met it.
    std::map<std::string, CampaignRecord::Finding> listed = state.findings;
    for (const auto &[id, finding] : state.record.findings)
      if (finding.status != Status::Known)
        listed.try_emplace(id, CampaignRecord::Finding{static_cast<const Filing &>(finding)});
    auto findings = to_vector(make_second_range(listed));
    sort(findings, [](const CampaignRecord::Finding &a, const CampaignRecord::Finding &b) {
      return std::tie(a.status, b.cases, a.id) < std::tie(b.status, a.cases, b.id);
    });
    text() << "\n"
           << describeCounts([&](Status status) {
                return count(map_range(findings, std::mem_fn(&Filing::status)), status);
              })
           << "\n";
    for (const CampaignRecord::Finding &finding : findings)
      text() << printable(formatv("{0,-5} {1,7:N} x  {2}  {3}\n", nameOf(finding.status),
                                  finding.cases, finding.id, finding.title)
                              .str());
    for (const auto &[id, title] : state.record.fixed)
      text() << printable(formatv("{0,-15}  {1}  {2}\n", "fixed", id, title).str());
    if (state.record.hasNewFindings())
      text() << "\nReplay with: lanecheck check "
             << printable(shellWord(options.triage.outFolder + "/findings")) << "\n";
  }

  raw_ostream &text() {
    progress.clear();
    return json ? errs() : outs();
  }

  const CampaignOptions &options;
  const Schedule &schedule;
  const bool json;
  ProgressLine progress;
};

class CampaignCommand : public Command {
public:
  using Command::Command;

  void declare(Syntax &syntax) override {
    syntax.option("--time", "SECONDS", "Start no more cases after this long, and end soon after",
                  [&](StringRef text) -> Error {
                    if (text.getAsDouble(options.seconds.emplace()) || !(*options.seconds > 0))
                      return createStringError("'" + text + "' is not a number above 0");
                    return Error::success();
                  });
    syntax.option("--cases", "N", "Stop after this many cases, counted over all shards",
                  numberInto(options.cases, 1));
    syntax.option("--seed", "N", "Decides the cases of fuzz (default 1)",
                  numberInto(seed, 0, UINT64_MAX));
    syntax.option("--out", "DIR",
                  "Holds the findings and the place to resume (default " +
                      options.triage.outFolder + ")",
                  textInto(options.triage.outFolder));
    declareKnown(syntax, knownFolder);
    syntax.option("--base", "PREFIX",
                  "An LLVM and MLIR to compare with: a finding that it has too is not new.\n"
                  "It takes the options of a toolchain as --base-llvm-flag and so on",
                  textInto(base.llvmPrefix));
    declareToolchainOptions(syntax, base, "--base-");
    filterOptions.declare(syntax);
    declareCheckerOptions(syntax, options.checker);
    syntax.option("--shard", "I/N", "Part I of N of the work, from 1",
                  [&](StringRef text) { return Shard::parse(text).moveInto(options.shard); });
    declareJobs(syntax, options.jobs);
    syntax.flag("--list", "Print each case that is not proved, and save it in OUT/cases",
                options.listUnproved);
    declareJson(syntax, json);
  }

  Expected<ExitStatus> run() final {
    if (Error error = filterOptions.getFor(options.checker.toolchain).moveInto(filters))
      return error;
    if (Error error = loadKnownFindings(knownFolder).moveInto(options.triage.known))
      return error;
    Expected<Schedule> schedule = plan();
    if (!schedule)
      return schedule.takeError();

    options.checker.toolchain.ptxas = ToolchainOptions::Ptxas::NewForms;
    base.hangSeconds = options.checker.toolchain.hangSeconds;
    if (Error error = base.validate())
      return error;
    if (!recordOf(base).empty() || !base.llvmPrefix.empty())
      options.triage.base = base;
    stopGentlyOnSignals();
    options.interrupt = &isInterrupted;
    Display display(options, *schedule, json);
    auto conclude = [&](const CampaignState &state) {
      display.onEnd(state);
      if (state.record.hasNewFindings())
        return ExitStatus::Finding;
      if (!state.record.isFinished)
        return ExitStatus::Interrupted;
      return state.tally.verdicts.judged() ? ExitStatus::Clean : ExitStatus::NotChecked;
    };
    options.endProcess = [&](Error error, const CampaignState &state) {
      ExitStatus status = error ? ExitStatus::BadUsage : conclude(state);
      if (error)
        printError(std::move(error));
      outs().flush();
      std::_Exit(static_cast<int>(status));
    };
    Expected<CampaignState> state = runCampaign(*schedule, options, display);
    if (!state)
      return state.takeError();
    return conclude(*state);
  }

protected:
  virtual Expected<Schedule> plan() = 0;

  CampaignOptions options;
  gen::Filters filters;
  uint64_t seed = 1;
  FilterOptions filterOptions;

private:
  std::string knownFolder;
  ToolchainOptions base;
  bool json = false;
};

class FuzzCommand final : public CampaignCommand {
public:
  FuzzCommand()
      : CampaignCommand("fuzz",
                        "Generate, lower and judge cases, guided by what the compiler does") {}

  void declare(Syntax &syntax) override {
    CampaignCommand::declare(syntax);
    syntax.option("--corpus", "DIR|none",
                  "Files to check first (default: corpus/seeds, unless a filter is given)",
                  textInto(corpusFolder));
    syntax.flag("--unguided", "Make each case at random, and none by mutating earlier ones",
                isUnguided);
    syntax.examples(
        "  lanecheck fuzz --time 600\n"
        "  lanecheck fuzz --cases 5000 --op gpu.subgroup_reduce --target gfx942\n"
        "  lanecheck fuzz --time 600 --triton ~/venv/bin/python\n"
        "  lanecheck fuzz --time 3600 --seed 7 --shard 2/4 --out night-2\n\n"
        "With neither --time nor --cases it runs for 60 seconds. A second run into the\n"
        "same folder goes on where the first stopped.");
  }

private:
  Expected<Schedule> plan() override {
    if (!options.seconds && !options.cases)
      options.seconds = 60;
    // The filters of Triton's cases are not the user's.
    gen::Filters chosen = options.checker.toolchain.triton.empty() ? filters : filterOptions.get();
    if (corpusFolder.empty())
      corpusFolder = chosen == gen::Filters() ? shippedCorpus().str() + "/seeds" : "none";
    if (corpusFolder != "none") {
      if (Error error = findSourceFiles(corpusFolder).moveInto(options.seedFiles))
        return error;
      for (const SavedFinding &known : options.triage.known)
        if (!is_contained(options.seedFiles, known.casePath))
          options.seedFiles.push_back(known.casePath);
    }
    return Schedule::random(seed, filters, !isUnguided);
  }

  std::string corpusFolder;
  bool isUnguided = false;
};

class SweepCommand final : public CampaignCommand {
public:
  SweepCommand()
      : CampaignCommand("sweep", "Judge the matrix of ops, types, sizes, strategies and targets") {}

  void declare(Syntax &syntax) override {
    CampaignCommand::declare(syntax);
    syntax.examples("  lanecheck sweep --target sm_90 --target gfx942\n"
                    "  lanecheck sweep --op gpu.subgroup_reduce --strategy dpp --type f16\n"
                    "  lanecheck sweep --shard 1/8 --out sweep-1");
  }

private:
  Expected<Schedule> plan() override { return Schedule::sweep(filters); }
};

} // namespace

std::unique_ptr<Command> fuzzCommand() { return std::make_unique<FuzzCommand>(); }
std::unique_ptr<Command> sweepCommand() { return std::make_unique<SweepCommand>(); }

} // namespace lanecheck
