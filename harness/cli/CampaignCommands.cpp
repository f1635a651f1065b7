// `lanecheck fuzz` and `lanecheck sweep`, which differ only in their schedules.
#include "harness/campaign/Campaign.h"
#include "harness/check/SourceFile.h"
#include "harness/cli/Commands.h"
#include "harness/cli/SharedOptions.h"
#include "harness/support/Text.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <csignal>
#include <sys/ioctl.h>
#include <unistd.h>

using namespace llvm;

namespace lanecheck {
namespace {

std::atomic<bool> isInterrupted;

/// The first signal lets the batches under way finish. The second kills, which is safe too.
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
  ~Display() override { clearProgress(); }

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
    winsize terminal = {};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0)
      return;
    const VerdictCounts &verdicts = state.tally.verdicts;
    std::string line = isInterrupted ? "stopping  " : "";
    if (std::optional<uint64_t> batches = schedule.batchCount())
      line += formatv("{0}%  ", state.record.position.batch * 100 / *batches);
    line += formatv("{0:F0} s  {1}  {2:F0}/s  {3}  {4}", state.seconds,
                    counted(verdicts.total(), "case"), verdicts.total() / state.seconds,
                    counted(state.findings.size(), "finding"), verdicts.describe());
    // A line that wraps cannot be overwritten.
    errs() << "\r" << line.substr(0, terminal.ws_col ? terminal.ws_col - 1 : 79) << "\x1b[K";
    showsProgress = true;
  }

  void onFinding(const Filing &filing) override {
    if (filing.isKnown)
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
    clearProgress();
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
    printFindings(state);
    if (json)
      printJsonLine(summaryJson(verdicts, state.seconds));
  }

private:
  void printFindings(const CampaignState &state) {
    auto findings = to_vector(make_second_range(state.findings));
    sort(findings, [](const CampaignRecord::Finding &a, const CampaignRecord::Finding &b) {
      return std::tie(a.isKnown, b.cases, a.id) < std::tie(b.isKnown, a.cases, b.id);
    });
    size_t known = count_if(findings, std::mem_fn(&Filing::isKnown));
    text() << "\n"
           << counted(findings.size() - known, "new finding") << ", " << known << " known\n";
    for (const CampaignRecord::Finding &finding : findings)
      text() << printable(formatv("{0,-5} {1,7:N} x  {2}  {3}\n", finding.isKnown ? "known" : "new",
                                  finding.cases, finding.id, finding.title)
                              .str());
    for (const auto &[id, title] : state.record.fixed)
      text() << printable(formatv("{0,-15}  {1}  {2}\n", "fixed", id, title).str());
    if (state.record.hasFailed && known == findings.size())
      text() << "The interrupted run that this one completed had new findings.\n";
    if (state.record.hasFailed)
      text() << "\nReplay with: lanecheck check "
             << printable(shellWord(options.triage.outFolder + "/findings")) << "\n";
  }

  void clearProgress() {
    if (std::exchange(showsProgress, false))
      errs() << "\r\x1b[K";
  }

  raw_ostream &text() {
    clearProgress();
    return json ? errs() : outs();
  }

  const CampaignOptions &options;
  const Schedule &schedule;
  const bool json;
  bool showsProgress = false;
};

class CampaignCommand : public Command {
public:
  using Command::Command;

  void declare(Syntax &syntax) override {
    syntax.option("--time", "SECONDS", "Start no more cases after this long",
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
    syntax.option("--known", "DIR|none",
                  "Findings that do not fail the run (default: those in corpus/known)",
                  textInto(knownFolder));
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
    if (knownFolder != "none")
      if (Error error = loadKnownFindings(knownFolder).moveInto(options.triage.known))
        return error;
    Expected<Schedule> schedule = plan();
    if (!schedule)
      return schedule.takeError();

    options.checker.toolchain.ptxas = ToolchainOptions::Ptxas::NewForms;
    stopGentlyOnSignals();
    options.interrupt = &isInterrupted;
    Display display(options, *schedule, json);
    Expected<CampaignState> state = runCampaign(*schedule, options, display);
    if (!state)
      return state.takeError();
    display.onEnd(*state);

    if (state->record.hasFailed)
      return ExitStatus::Finding;
    if (!state->record.isFinished)
      return ExitStatus::Interrupted;
    return state->tally.verdicts.judged() ? ExitStatus::Clean : ExitStatus::NotChecked;
  }

protected:
  virtual Expected<Schedule> plan() = 0;

  CampaignOptions options;
  gen::Filters filters;
  uint64_t seed = 1;

private:
  FilterOptions filterOptions;
  std::string knownFolder = shippedCorpus().str() + "/known";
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
        "  lanecheck fuzz --time 3600 --seed 7 --shard 2/4 --out night-2\n\n"
        "With neither --time nor --cases it runs for 60 seconds. A second run into the\n"
        "same folder goes on where the first stopped.");
  }

private:
  Expected<Schedule> plan() override {
    if (!options.seconds && !options.cases)
      options.seconds = 60;
    if (corpusFolder.empty())
      corpusFolder = filters == gen::Filters() ? shippedCorpus().str() + "/seeds" : "none";
    if (corpusFolder != "none") {
      if (Error error = findSourceFiles(corpusFolder).moveInto(options.seedFiles))
        return error;
      for (const KnownFinding &known : options.triage.known)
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
