#include "harness/triage/write/BugReport.h"

#include "harness/check/CaseOptions.h"
#include "harness/support/Text.h"
#include "harness/toolchain/Diagnosis.h"
#include "harness/toolchain/ForeignCode.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <set>

using namespace llvm;

namespace lanecheck {

/// Gives each line number of the judge's message its file, and collects those of the output.
static std::string withFiles(StringRef message, const Failure &failure, const Exhibit &exhibit,
                             std::set<unsigned> &outputLines) {
  static const Regex place("(its )?line ([0-9]+)( of the source)?");
  unsigned headerLines = count(headerOf(failure.result, failure.language), '\n');
  std::string text;
  for (SmallVector<StringRef> match; !failure.result.stage && place.match(message, &match);
       message = message.substr(match[0].end() - message.begin())) {
    unsigned number = 0;
    to_integer(match[2], number);
    text.append(message.begin(), match[0].begin());
    if (match[3].empty()) {
      outputLines.insert(number);
      text += exhibit.outputFile() + ":" + utostr(number);
    } else {
      text += formatv("case.{0}:{1}", extensionOf(failure.language), number + headerLines);
    }
  }
  return text + message.str();
}

static std::vector<std::string> describe(const Failure &failure, const Exhibit &exhibit,
                                         std::set<unsigned> &outputLines) {
  const Judgement &finding = exhibit.judgement;
  const Case &subject = failure.result.subject;
  std::vector<std::string> lines = {formatv(
      "{0} on {1}, {2}:", nameOf(finding.verdict), subject.configuration.target.name(),
      finding.launches.empty() ? "block " + subject.block.name() : finding.launches.front())};
  for (const std::string &line :
       concat<const std::string>(ArrayRef(finding.reason), finding.details))
    lines.push_back("  " + withFiles(line, failure, exhibit, outputLines));
  if (!finding.input.empty())
    lines.push_back("  input: " + finding.input + " (all else is 0)");
  return lines;
}

std::vector<std::string> descriptionOf(const Failure &failure, const Exhibit &exhibit) {
  std::set<unsigned> outputLines;
  return describe(failure, exhibit, outputLines);
}

static std::string ruleOf(const Failure &failure, const Exhibit &exhibit) {
  const Judgement &finding = exhibit.judgement;
  bool isAmd = failure.result.subject.configuration.target.isAmd();
  if (!failure.blame.brokenRule.empty())
    return "Machine code must pass the machine verifier, which says: " + failure.blame.brokenRule;
  switch (finding.verdict) {
  case Verdict::Crash:
    return "Valid IR must be compiled, or refused with a diagnostic";
  case Verdict::Hang:
    return "Compiling a small function must end";
  case Verdict::Invalid:
    return failure.result.pass == assemblerPass
               ? "The assembler must take the emitted code for the chip that it was made for"
               : "Each step must make code that its verifier accepts";
  case Verdict::Race:
    return formatv("A source that is free of races must stay so, under {0}",
                   isAmd ? "the chip's ISA manual and the memory model of AMDGPUUsage"
                         : "the memory model of PTX");
  default:
    return finding.isLeftOpen || failure.blame.onlyAllowsIt
               ? "A step may take poison, undefined behaviour and choices away, but must not add "
                 "any"
               : "On each input for which the source is defined, the result must be one that the "
                 "source allows";
  }
}

/// The instructions with their line numbers. Of long code, those near the marked ones.
static std::string listingOf(StringRef code, const std::set<unsigned> &marked) {
  constexpr size_t mostLines = 60;
  constexpr unsigned context = 6;
  std::vector<StringRef> instructions = instructionsIn(code);
  std::string listing;
  size_t shown = 0, next = 0;
  bool wasShown = true;
  unsigned number = 0;
  for (StringRef line : split(code, '\n')) {
    ++number;
    bool isInstruction = next < instructions.size() && instructions[next].data() == line.data();
    next += isInstruction;
    if (!isInstruction && !line.starts_with("define ") &&
        !line.split(';').first.rtrim().ends_with(":"))
      continue;
    if (next == instructions.size() && !isInstruction)
      break;
    auto near = marked.lower_bound(number - std::min(number, context));
    bool isShown = shown < mostLines && (instructions.size() <= mostLines || marked.empty() ||
                                         (near != marked.end() && *near <= number + context));
    if (isShown)
      listing += formatv("{0}{1,4}  {2}\n", marked.contains(number) ? ">" : " ", number, line);
    else if (wasShown)
      listing += "      ...\n";
    shown += wasShown = isShown;
  }
  return listing;
}

static std::string tableOf(const ValueTrail &trail, StringRef code, StringRef file) {
  constexpr size_t mostSteps = 24, mostValues = 4;
  SmallVector<StringRef> lines(split(code, '\n'));
  std::string text;
  if (trail.steps.size() > mostSteps)
    text += "(" + counted(trail.steps.size() - mostSteps, "earlier step") + ")\n";
  for (const auto &[line, values] : ArrayRef(trail.steps).take_back(mostSteps)) {
    SmallVector<StringRef> words;
    SplitString(line - 1 < lines.size() ? lines[line - 1] : "", words);
    text += formatv("{0}:{1,-4} {2}\n    gives {3}{4}\n", file, line, join(words, " "),
                    join(ArrayRef(values).take_front(mostValues), ", "),
                    values.size() > mostValues ? ", ..." : "");
  }
  return markdownBlock(text + trail.output + " is " + trail.value, "text");
}

static StringRef areaOf(const Failure &failure) {
  if (isTritonIr(failure.text))
    return "Triton";
  if (failure.blame.stage <= StageKind::Translation)
    return "MLIR";
  if (failure.blame.stage < StageKind::BackEnd)
    return "LLVM";
  return failure.result.subject.configuration.target.isAmd() ? "AMDGPU" : "NVPTX";
}

static void writeBlame(raw_ostream &out, const Failure &failure) {
  const Blame &blame = failure.blame;
  bool showsLater = !failure.result.stage || !blame.brokenRule.empty();
  out << (showsLater ? "The program is first wrong after: " : "It happens in: ")
      << markdownText(blame.name()) << ".\n";
  if (failure.result.isOnlyInIr)
    out << "For this function the assembly happens to be right.\n";
  if (!blame.feature.empty())
    out << "It is right with `-mattr=-" << blame.feature << "`.\n";
  if (!blame.doubt.empty())
    out << "An earlier stage may be at fault, since " << markdownText(blame.doubt) << ".\n";
}

std::string bugReportOf(const Failure &failure, const Exhibit &exhibit,
                        const Explanation &explanation, StringRef title, StringRef toolchain,
                        StringRef commands) {
  std::set<unsigned> marked;
  std::string caseFile = "case." + extensionOf(failure.language).str();
  std::string report;
  raw_string_ostream out(report);
  out << "# \\[" << areaOf(failure) << "\\] " << markdownText(title) << "\n\n"
      << "With " << markdownText(toolchain) << ", `" << caseFile << "`:\n\n"
      << markdownBlock(failure.text, failure.language == Language::Mlir ? "mlir" : "llvm")
      << "\n## What goes wrong\n\nThe rule: " << markdownText(ruleOf(failure, exhibit)) << ".\n\n"
      << markdownBlock(join(describe(failure, exhibit, marked), "\n"), "text") << "\n";
  writeBlame(out, failure);

  bool isAstray = explanation.astray && !exhibit.outputLanguage;
  if (isAstray)
    marked.insert(explanation.astray->number);
  if (!exhibit.before.text.empty() && exhibit.before.kind != StageKind::Source)
    out << "\n## Before that step\n\n`" << exhibit.beforeFile() << "`:\n\n"
        << markdownBlock(listingOf(exhibit.before.text, {}), "text");
  if (!exhibit.output.empty())
    out << "\n## After that step\n\n`" << exhibit.outputFile() << "`:\n\n"
        << markdownBlock(listingOf(exhibit.output, marked), "text");
  if (isAstray)
    out << "\nThe first instruction that goes astray is at " << exhibit.outputFile() << ":"
        << explanation.astray->number << ": " << markdownText(explanation.whyAstray) << ".\n";

  if (exhibit.trailAfter) {
    out << "\n## The input, step by step\n\nThe values come from lanecheck's model, not from a "
           "GPU. Instructions that only move values are left out.\n\n";
    if (exhibit.trailBefore)
      out << tableOf(*exhibit.trailBefore, exhibit.before.text, exhibit.beforeFile()) << "\n";
    out << tableOf(*exhibit.trailAfter, exhibit.output, exhibit.outputFile());
  } else if (!failure.result.stage) {
    out << "\nThis comes from lanecheck's model, not from a GPU.\n";
  }
  out << "\n## To reproduce\n\n`reproduce.sh` fails while the fault is there. It runs:\n\n"
      << markdownBlock(commands, "sh") << "\nOr: `lanecheck check " << caseFile << "`\n";
  return report;
}

} // namespace lanecheck
