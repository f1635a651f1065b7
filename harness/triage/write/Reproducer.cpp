#include "harness/triage/write/Reproducer.h"

#include "harness/support/Text.h"
#include "harness/toolchain/Diagnosis.h"
#include "harness/toolchain/Pipeline.h"
#include "harness/toolchain/Ptxas.h"
#include "harness/toolchain/StockCommands.h"
#include "harness/toolchain/WorkerBuild.h"
#include "harness/triage/write/HostCaller.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck {

static bool isRefusedByAssembler(const Result &result) {
  return result.verdict == Verdict::Invalid && result.pass == assemblerPass;
}

/// The step, with what makes the tool itself object to the fault, if anything does.
static Step showing(const Failure &failure, Step step) {
  if (step.kind == StageKind::BackEnd && !step.command.empty() &&
      (!failure.blame.brokenRule.empty() ||
       (failure.result.verdict == Verdict::Invalid && !isRefusedByAssembler(failure.result))))
    step.command.insert(step.command.begin() + 1, "-verify-machineinstrs");
  return step;
}

/// Matches the instructions and nothing else, whatever their values and labels are called.
static std::string patternOf(StringRef code) {
  StringMap<size_t> numbers;
  std::string pattern = "CHECK: begin\n";
  for (StringRef line : instructionsIn(code)) {
    pattern += "CHECK-NEXT: ";
    // In MLIR and LLVM IR, these number attributes and metadata.
    for (line = line.trim(); !line.empty();) {
      char first = line.front();
      StringRef word =
          line.take_front(1 + line.drop_front()
                                  .take_while([](char letter) {
                                    return isAlnum(letter) || letter == '_' || letter == '.';
                                  })
                                  .size());
      bool isNumbered = any_of(word, isDigit);
      if (isNumbered && StringRef("%#!^").contains(first)) {
        auto [entry, isNew] = numbers.try_emplace(word, numbers.size());
        pattern += formatv("[[V{0}{1}]]", entry->second,
                           isNew ? std::string(":[%#!^][a-zA-Z0-9_.]+") : "");
      } else {
        word = line.take_front();
        pattern += first == '[' ? "{{\\[}}" : first == '{' ? "{{[{]}}" : printable(word);
      }
      line = line.drop_front(word.size());
    }
    pattern += "\n";
  }
  return pattern + "CHECK-NEXT: end\n";
}

static std::string assemblerLineFor(const Configuration &configuration, StringRef file) {
  protocol::Pipeline pipeline = pipelineFor(configuration);
  if (!configuration.target.isAmd())
    return shellCommand({"ptxas", "-arch=" + ptxasArchitectureFor(*configuration.target.chip).str(),
                         "-c", file.str(), "-o", "out.o"});
  return shellCommand({"llvm-mc", "-triple=" + pipeline.triple, "-mcpu=" + pipeline.cpu,
                       "-mattr=" + pipeline.features, "-filetype=obj", file.str(), "-o", "out.o"});
}

static constexpr char comparisonOnHost[] = R"sh(
# The function needs nothing of a GPU, so lli can call it on the failing input.
result() {{
  sed -E '/^target /d; s/"target-[a-z]+"="[^"]*"/"host"/g' "$1" > host.ll
  lli -extra-module=host.ll main.ll
}
if right=$(result {0}) && got=$(result {1}) && [ "$right" != "$got" ]; then
  echo "The result was$right before the pass, and is$got after it."
  exit 1
fi
)sh";

static constexpr char comparisonOfCode[] = R"sh(
# No stock tool runs this code. wrong.check has the instructions that were found to be wrong.
FileCheck --version > /dev/null
if (echo begin; grep -E '{0}' {1}; echo end) |
    FileCheck --match-full-lines wrong.check 2> /dev/null; then
  echo "{1} still has the wrong instructions."
  exit 1
fi
echo "{1} no longer has them. To judge the new code: lanecheck check {2}"
)sh";

static constexpr char preamble[] = R"sh(#!/bin/sh
# {0}
# This fails while the fault is there. LLVM_BIN may name the folder of the tools to try.
set -e
{1}
PATH=${{LLVM_BIN:+$LLVM_BIN:}$PATH
cd "$(dirname "$0")"

)sh";

static std::string pathLinesFor(const ToolchainOptions &toolchain) {
  std::string tools = shellWord(toolsFolderOf(toolchain.llvmPrefix));
  std::string lines = "PATH=$PATH:" + shellWord(toolsFolderOf("")) + "\n";
  // The tools on the PATH come first, unless they are a system's old ones.
  if (toolchain.llvmPrefix.empty())
    lines += "llc --version 2>&1 | grep -Eq 'version (1[7-9]|[2-9][0-9])' || ";
  return lines + "PATH=" + tools + ":$PATH";
}

Reproducer reproducerOf(const Failure &failure, const Exhibit &exhibit, const Signature &signature,
                        const ToolchainOptions &toolchain, StringRef title) {
  const Result &result = failure.result;
  std::string caseFile = "case." + extensionOf(failure.language).str();
  std::string in = exhibit.beforeFile(), out = exhibit.outputFile();
  Reproducer reproducer;
  auto &[commands, files] = reproducer;
  if (!exhibit.before.text.empty())
    files.push_back({in, exhibit.before.text});

  std::string run = shellLineOf(showing(failure, exhibit.step), in, out) + "\n";
  if (exhibit.step.kind == StageKind::Compiler)
    run = "here=$PWD\n(cd " + shellWord(absolutePath(toolchain.compilerFolder)) + " && " +
          shellLineOf(exhibit.step, "\"$here\"/" + in, "\"$here\"/" + out) + ")\n";
  if (exhibit.step.command.empty() || exhibit.step.fidelity != Step::Fidelity::Exact) {
    commands =
        "# No stock tool takes this step as the toolchain did.\nlanecheck check " + caseFile + "\n";
  } else if (result.verdict == Verdict::Hang) {
    commands = formatv("ulimit -t {0}\n", toolchain.hangSeconds).str() + run;
  } else if (isRefusedByAssembler(result)) {
    commands = run + assemblerLineFor(result.subject.configuration, out) + "\n";
  } else if (result.stage || !failure.blame.brokenRule.empty()) {
    commands = run;
  } else {
    commands = run;
    if (std::optional<std::string> caller = hostCallerOf(exhibit, signature)) {
      files.push_back({"main.ll", std::move(*caller)});
      commands += formatv(comparisonOnHost, in, out);
    }
    files.push_back({"wrong.check", patternOf(exhibit.output)});
    commands += formatv(comparisonOfCode, instructionLines, out, caseFile);
  }

  files.push_back({"reproduce.sh",
                   formatv(preamble, oneLine(title), pathLinesFor(toolchain)).str() + commands});
  return reproducer;
}

std::optional<NamedFile> litTestOf(const Failure &failure, const Exhibit &exhibit,
                                   ArrayRef<std::string> description) {
  if (exhibit.step.command.empty() || exhibit.before.text.empty())
    return std::nullopt;
  Step step = showing(failure, exhibit.step);
  for (std::string &word : step.command)
    word = filledIn(word, {{"%", "%%"}, {"\n", " "}});
  // lit would take a RUN line from anywhere, even from inside a name.
  std::vector<std::string> lines = {"RUN: " + shellLineOf(step, "%s", "-") + " | FileCheck %s",
                                    "END.", ""};
  append_range(lines, description);
  append_range(lines,
               std::array<std::string, 3>{"", "Once it is fixed, add checks of the right output.",
                                          "CHECK-LABEL: " + failure.result.subject.function});
  std::string text;
  for (const std::string &line : lines)
    text += formatv("{0}{1}{2}\n", exhibit.before.language == Language::Mlir ? "//" : ";",
                    line.empty() ? "" : " ", oneLine(line));
  return NamedFile{"lit-test." + extensionOf(exhibit.before.language).str(),
                   text + "\n" + exhibit.before.text};
}

} // namespace lanecheck
