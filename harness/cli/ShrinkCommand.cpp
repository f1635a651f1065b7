// `lanecheck shrink`: finds the first failing case of a file, and writes its smallest form.
#include "harness/cli/Commands.h"
#include "harness/cli/SharedOptions.h"
#include "harness/support/Text.h"
#include "harness/triage/Triage.h"
#include "harness/triage/blame/Replay.h"
#include "harness/triage/write/FindingJson.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace lanecheck {
namespace {

class ShrinkCommand final : public Command {
public:
  ShrinkCommand() : Command("shrink", "Make a failing case minimal, and keep its failure") {}

  void declare(Syntax &syntax) override {
    syntax.option("PATH", "", "A file that fails, - for standard input, or a campaign's --out",
                  textInto(path), Syntax::Times::Once);
    syntax.option("-o,--output", "FILE", "Gets the small case, with the options that replay it",
                  textInto(outputPath));
    syntax.option("--finding", "DIR",
                  "Also write a finding's folder, with the stages and a bug report",
                  textInto(findingFolder));
    declareCaseOptions(syntax, caseOptions);
    declareFunctionOptions(syntax, caseOptions);
    declareCheckerOptions(syntax, checkerOptions);
    declareKnown(syntax, knownFolder);
    declareJobs(syntax, jobs);
    declareJson(syntax, json);
    syntax.examples(
        "  lanecheck shrink sum.mlir --target gfx942 --block 24 -o small.mlir\n"
        "  lanecheck shrink kernels.ll --function scan -o small.ll --finding bug\n"
        "  lanecheck shrink lanecheck-out     # the findings that are not yet reduced\n\n"
        "Exit status: 0 if it wrote a small case, 2 if nothing in the file fails.");
  }

  Expected<ExitStatus> run() override {
    if (sys::fs::is_directory(path))
      return reduceFindings();
    if (outputPath.empty())
      return createStringError("--output is required");
    if (sys::fs::exists(findingFolder))
      return createStringError(findingFolder + " is there already; give another --finding");

    if (Error error = checkerOptions.toolchain.validate())
      return error;
    Checker checker(checkerOptions);
    Expected<Replayed> replayed = replayFile(checker, path, caseOptions);
    if (!replayed)
      return replayed.takeError();
    if (replayed->failures.empty())
      return createStringError("nothing in " + path +
                               " fails with these options; give those with which check fails");
    Failure &failure = replayed->failures.front();
    bool wantsLlvmIr = failure.language == Language::LlvmIr || outputPath.ends_with(".ll");
    if (outputPath.ends_with(".bc") || (wantsLlvmIr && outputPath.ends_with(".mlir")))
      return createStringError("the small case is text in the source's language; name it *." +
                               extensionOf(failure.language));
    ShrinkMemory memory;
    Failure small, smallest;
    if (Error error = shrink(checker, hurried(failure), memory).moveInto(small))
      return error;
    if (wantsLlvmIr || !findingFolder.empty())
      if (Error error = shrinkFurther(checker, small, memory).moveInto(smallest))
        return error;
    Failure &output = wantsLlvmIr ? smallest : small;
    if (wantsLlvmIr && output.language == Language::Mlir)
      return createStringError("LLVM IR alone does not show this fault, which is in " +
                               output.blame.name() + "; name the small case *.mlir");

    // Each step had only a moment. If the last one ends in the whole time, none of them counts.
    if (failure.result.verdict == Verdict::Hang) {
      if (Error error = checkPatiently(checker, output))
        return error;
      failure.blame = small.blame;
      if (output.result.verdict != Verdict::Hang)
        small = smallest = failure;
    }
    if (Error error = writeFile(outputPath, caseFileOf(output)))
      return error;
    if (!findingFolder.empty())
      if (Error error = writeFinding(checker, smallest))
        return error;
    print(output);
    return ExitStatus::Clean;
  }

private:
  Expected<ExitStatus> reduceFindings() const {
    if (!outputPath.empty() || !findingFolder.empty() ||
        !sys::fs::is_directory(path + "/campaigns"))
      return createStringError(
          path + " is a folder; name a file, or the --out of a campaign and no output");
    TriageOptions options{.outFolder = path};
    if (Error error = loadKnownFindings(knownFolder).moveInto(options.known))
      return error;
    Expected<std::vector<SavedFinding>> saved = Triage(options).openFolder();
    if (!saved)
      return saved.takeError();
    erase_if(*saved, [](const SavedFinding &finding) { return !finding.unreduced; });
    Checker checker(checkerOptions);
    for (const SavedFinding &finding : *saved) {
      // Each may be of another toolchain, so they share nothing but the findings.
      Triage triage(options);
      Repeats repeats;
      if (Error error = triage.openFolder().takeError())
        return error;
      Expected<Settlement> settled = triage.settle(checker, finding, repeats, caseOptions);
      if (!settled)
        return settled.takeError();
      const std::optional<Filing> &filing = settled->filing;
      if (json)
        printJsonLine(json::Object{{"unreduced", printable(finding.id)},
                                   {"id", filing ? json::Value(printable(filing->id)) : nullptr}});
      else
        outs() << printable(finding.id + (filing ? " is " + filing->id + "  " + filing->title
                                                 : " does not fail now"))
               << "\n";
    }
    if (!json)
      outs() << "Took up " << counted(saved->size(), "unreduced finding") << ".\n";
    return ExitStatus::Clean;
  }

  Error writeFinding(Checker &checker, const Failure &small) const {
    Expected<std::vector<NamedFile>> files = folderOf(checker, small, keyOf(small));
    if (!files)
      return files.takeError();
    return writeFolder(findingFolder, *files).takeError();
  }

  void print(const Failure &small) const {
    Result result = small.result;
    result.stage = small.blame.stage;
    result.pass = small.blame.pass;
    if (!small.blame.doubt.empty())
      result.notes.push_back("an earlier stage may be at fault: " + small.blame.doubt);
    size_t lines = StringRef(small.text).count('\n');
    if (!json) {
      printResult(outs(), result);
      outs() << "Wrote " << counted(lines, "line") << " to " << printable(outputPath) << ".\n";
      return;
    }
    json::Object object = toJson(result);
    object["file"] = printable(outputPath);
    object["lines"] = lines;
    printJsonLine(std::move(object));
  }

  std::string path, outputPath, findingFolder, knownFolder;
  CaseOptions caseOptions{.followsRecordedToolchain = true};
  CheckerOptions checkerOptions;
  /// Taken as in every command. Each step depends on the one before, so one worker does them all.
  unsigned jobs = 0;
  bool json = false;
};

} // namespace

std::unique_ptr<Command> shrinkCommand() { return std::make_unique<ShrinkCommand>(); }

} // namespace lanecheck
