// `lanecheck report`.
#include "harness/cli/Commands.h"
#include "harness/cli/SharedOptions.h"
#include "harness/report/Report.h"
#include "harness/support/Text.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace lanecheck {
namespace {

class ReportCommand final : public Command {
public:
  ReportCommand()
      : Command("report", "Merge campaigns or shards, and write HTML, Markdown and JUnit reports") {
  }

  void declare(Syntax &syntax) override {
    syntax.option("DIR", "", "The --out folder of a campaign or a shard", textsInto(folders),
                  Syntax::Times::AtLeastOnce);
    syntax.option("--out", "DIR", "Gets report.html, report.md, junit.xml and the merged findings",
                  textInto(outFolder), Syntax::Times::Once);
    declareKnown(syntax, knownFolder);
    declareJson(syntax, json);
    syntax.examples(
        "  lanecheck report lanecheck-out --out lanecheck-out\n"
        "  lanecheck report night-1 night-2 night-3 night-4 --out night\n\n"
        "Exit status: 1 if the last runs saw a finding first, else 3 if a shard is missing\n"
        "or did not finish, or if no case was judged.");
  }

  Expected<ExitStatus> run() override {
    Expected<std::vector<SavedFinding>> known = loadKnownFindings(knownFolder);
    if (!known)
      return known.takeError();
    Expected<Report> report = Report::merge(folders, *known, knownFolder == "none");
    if (!report)
      return report.takeError();
    if (Error error = report->write(outFolder))
      return error;

    for (const std::string &note : report->notes)
      WithColor::note(errs(), "lanecheck") << printable(note) << "\n";
    for (const std::string &gap : report->gaps)
      WithColor::warning(errs(), "lanecheck") << printable(gap) << "\n";
    if (json) {
      printJson(*report);
    } else {
      report->tally.print(outs());
      outs() << "\n" << report->headline() << ": " << printable(outFolder) << "/report.html\n";
    }
    if (report->count(ReportedFinding::Status::New))
      return ExitStatus::Finding;
    return report->gaps.empty() ? ExitStatus::Clean : ExitStatus::NotChecked;
  }

private:
  static void printJson(const Report &report) {
    for (const ReportedFinding &finding : report.findings)
      printJsonLine(json::Object{{"finding", json::Object{{"id", printable(finding.id)},
                                                          {"status", nameOf(finding.status)},
                                                          {"verdict", nameOf(finding.verdict)},
                                                          {"title", printable(finding.title)},
                                                          {"cases", finding.cases}}}});
    for (const std::string &gap : report.gaps)
      printJsonLine(json::Object{{"gap", printable(gap)}});
    printJsonLine(summaryJson(report.tally.verdicts, report.seconds));
  }

  std::vector<std::string> folders;
  std::string outFolder, knownFolder;
  bool json = false;
};

} // namespace

std::unique_ptr<Command> reportCommand() { return std::make_unique<ReportCommand>(); }

} // namespace lanecheck
