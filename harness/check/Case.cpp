#include "harness/check/Case.h"

#include "harness/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace lanecheck {

StringRef nameOf(Selector selector) { return selector == Selector::Dag ? "dag" : "global"; }

StringRef extensionOf(Language language) { return language == Language::Mlir ? "mlir" : "ll"; }

std::string optionsOf(const Case &subject) {
  const Configuration &configuration = subject.configuration;
  std::string launch = subject.grid ? " --grid " + subject.grid->name() : "";
  if (subject.sharedBytes)
    launch += " --shared-bytes " + utostr(*subject.sharedBytes);
  for (const auto &[name, value] : subject.arguments)
    launch += formatv(" --arg {0}={1}", name, value);
  return formatv("--target {0} --strategy {1} --block {2} --opt {3} --isel {4}{5}{6}",
                 configuration.target.name(), nameOf(configuration.strategy), subject.block.name(),
                 configuration.optLevel, nameOf(configuration.selector),
                 configuration.backendOnly ? " --backend-only" : "", launch);
}

std::string placeOf(const Result &result) {
  if (!result.stage)
    return "";
  return nameOf(*result.stage).str() + (result.pass.empty() ? "" : ", pass " + result.pass);
}

static std::vector<std::string> notesOf(const Result &result) {
  std::vector<std::string> notes = result.notes;
  if (result.witness)
    notes.push_back(result.witness->sentence());
  return notes;
}

json::Object toJson(const Result &result) {
  const Configuration &configuration = result.subject.configuration;
  json::Object object{{"function", printable(result.subject.function)},
                      {"target", configuration.target.name()},
                      {"strategy", nameOf(configuration.strategy)},
                      {"verdict", nameOf(result.verdict)},
                      {"block", result.subject.block.name()},
                      {"opt", configuration.optLevel},
                      {"isel", nameOf(configuration.selector)},
                      {"backend_only", configuration.backendOnly}};
  auto addText = [&](StringRef key, StringRef text) {
    if (!text.empty())
      object[key] = printable(text);
  };
  auto addLines = [&](StringRef key, ArrayRef<std::string> lines) {
    if (!lines.empty())
      object[key] = json::Array(map_range(lines, printable));
  };
  addText("reason", result.reason);
  addText("symptom", nameOf(result.symptom));
  addText("input", result.input);
  addText("stage", result.stage ? nameOf(*result.stage) : "");
  addText("pass", result.pass);
  addText("grid", result.subject.grid ? result.subject.grid->name() : "");
  addLines("launches", result.launches);
  addLines("assumes", result.assumes);
  addLines("details", result.details);
  addLines("notes", notesOf(result));
  addLines("toolchain_options", result.toolchain);
  addLines("reductions", result.reductions);
  return object;
}

static raw_ostream::Colors colorOf(Verdict verdict) {
  if (isFinding(verdict))
    return raw_ostream::RED;
  if (verdict == Verdict::Undecided)
    return raw_ostream::YELLOW;
  return verdict == Verdict::Declined ? raw_ostream::BLUE : raw_ostream::GREEN;
}

void printResult(raw_ostream &out, const Result &result) {
  const Configuration &configuration = result.subject.configuration;
  WithColor(out, colorOf(result.verdict), /*Bold=*/isFinding(result.verdict))
      << formatv("{0,-10}", nameOf(result.verdict));
  out << " @" << printable(result.subject.function) << "  " << configuration.target.name() << " "
      << nameOf(configuration.strategy);
  if (!result.launches.empty())
    out << " " << printable(join(result.launches, "; "));
  else if (result.subject.block != BlockSize{configuration.target.waveSize})
    out << " block " << result.subject.block.name();
  if (!result.reason.empty())
    out << ": " << printable(result.reason);
  out << "\n";

  auto printLine = [&](const Twine &line) { out.indent(11) << printable(line.str()) << "\n"; };
  if (isFinding(result.verdict)) {
    for (const std::string &line : result.details)
      printLine(line);
    if (!result.input.empty())
      printLine("input: " + result.input);
    if (result.stage)
      printLine("stage: " + placeOf(result));
  }
  for (const std::string &assumption : result.assumes)
    printLine("assumes: " + assumption);
  for (const std::string &note : notesOf(result))
    printLine("note: " + note);
}

} // namespace lanecheck
