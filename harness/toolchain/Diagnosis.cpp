#include "harness/toolchain/Diagnosis.h"

#include "harness/process/ChildProcess.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <csignal>
#include <cstring>

using namespace llvm;
using lanecheck::protocol::Fault;

namespace lanecheck {

StringRef lineAfter(StringRef log, StringRef marker) {
  return log.split(marker).second.split('\n').first;
}

static std::string withoutParticulars(StringRef message) {
  static const std::pair<Regex, StringRef> rewrites[] = {
      {Regex(" \\(in function: .*"), ""},
      {Regex(", (t[0-9]+|0x[0-9a-f]{9,})(:[0-9]+)?"), ""},
      {Regex(" (t[0-9]+|0x[0-9a-f]{9,})(:[0-9]*)?(,? |$)"), " "},
      {Regex(" # D:[01]"), ""},
      {Regex("%[0-9]+"), "%"},
  };
  std::string text = message.split('\n').first.str();
  for (const auto &[pattern, replacement] : rewrites)
    while (pattern.match(text))
      text = pattern.sub(replacement, text);
  return StringRef(text).trim().str();
}

static StringRef brokenRuleIn(StringRef log) {
  return lineAfter(log, "*** Bad machine code: ").rtrim(" *");
}

std::optional<Breach> breachIn(StringRef log) {
  // Without the encoding, such as `_e64`.
  static const Regex opcode("(^|[[:space:]])([A-Z][A-Z0-9]*(_[A-Z0-9]+)*)");
  Breach breach{brokenRuleIn(log).rtrim('.').str(), lineAfter(log, "# After ").str()};
  if (breach.rule.empty() || breach.pass.empty())
    return std::nullopt;
  StringRef complaint = log.split("*** Bad machine code: ").second.split("*** Bad").first;
  // Any instruction may be the one that reads a register which another has spoiled.
  static const Regex physicalRegister("(- operand [0-9]+:[^\n]*)(\\$[a-z]+)");
  if (SmallVector<StringRef> parts; (StringRef(breach.rule).contains("undefined physical") &&
                                     physicalRegister.match(complaint, &parts)) ||
                                    opcode.match(lineAfter(complaint, "- instruction: "), &parts))
    breach.rule += (" (" + parts[2] + ")").str();
  return breach;
}

protocol::Failure failureOfProgram(const Exit &exit, StringRef source, Fault otherwise) {
  constexpr int shellCannotRun = 126, shellCannotFind = 127;
  protocol::Failure failure = {.stage = StageKind::BackEnd, .log = exit.errors};
  StringRef log = exit.errors;
  StringRef place = lineAfter(log, "<stdin>:");
  StringRef error = log.rsplit("error: ").second.split('\n').first;
  unsigned line = 0;

  if (exit.ranOutOfTime) {
    failure.fault = Fault::Hang;
  } else if (exit.wasKilled()) {
    failure.fault = Fault::Killed;
  } else if (exit.signal() == SIGXFSZ) {
    failure = {Fault::Unusable, "", "the compiler's output is past the limit on file sizes"};
  } else if (exit.status == shellCannotRun || exit.status == shellCannotFind ||
             log.contains_insensitive("unknown command line argument")) {
    failure.fault = Fault::Unusable;
  } else if (log.contains("input module cannot be verified") ||
             log.contains("input module is broken") ||
             (!exit.signal() && !place.consumeInteger(10, line))) {
    failure.fault = Fault::Declined;
    failure.function = functionAtLine(definitionsIn(source), line);
    // The verifier gives its reason first.
    failure.message =
        ("the compiler does not take the case: " + (line ? error : log.split('\n').first)).str();
  } else if (log.contains("LLVM ERROR: ")) {
    failure.message = lineAfter(log, "LLVM ERROR: ");
  } else if (exit.signal()) {
    failure.message = strsignal(exit.signal());
  } else if (auto [name, rest] = lineAfter(log, " in function ").split(' '); !name.empty()) {
    // error: <unknown>:0:0: in function NAME TYPE: MESSAGE
    failure.function = name;
    failure.message = rest.split(": ").second;
    failure.fault = protocol::faultOfDiagnostic(failure.message);
  } else {
    StringRef words = error.empty() ? log.trim().split('\n').first : error;
    failure.message = words.empty() ? "exited with status " + itostr(exit.status) : words.str();
    // A driver outlives the compiler that it starts, and passes on its last words.
    failure.fault = error.contains("exceeds limit") ? Fault::Declined
                    : log.contains("Stack dump:")   ? Fault::Crash
                                                    : otherwise;
  }
  return failure;
}

void diagnose(protocol::Failure &failure) {
  if (failure.fault == Fault::Unusable)
    return;
  StringRef log = failure.log;
  // The worker lists the innermost pass first, and llc lists it last.
  for (StringRef line : split(log, '\n')) {
    auto [pass, unit] = lineAfter(line, "Running pass '").split("' on ");
    bool isOnFunction = unit.consume_front("function '@");
    if (isOnFunction)
      failure.function = unit.drop_back().trim('"');
    if (isOnFunction || (!pass.empty() && failure.pass.empty()))
      failure.pass = pass;
  }
  if (failure.fault == Fault::Crash) {
    if (StringRef problem = brokenRuleIn(log); !problem.empty()) {
      failure.fault = Fault::Invalid;
      failure.message = ("bad machine code: " + problem).str();
    } else if (StringRef(failure.message).starts_with("Broken function found")) {
      // The verifier gives its reason first.
      failure.fault = Fault::Invalid;
      failure.message = log.split('\n').first;
    } else if (StringRef claim = lineAfter(log, ": Assertion `"); !claim.empty()) {
      failure.message = ("assertion `" + claim).str();
    } else if (StringRef place = lineAfter(log, "UNREACHABLE executed at "); !place.empty()) {
      failure.message = ("unreachable executed at " + place).str();
    } else if (StringRef(failure.message).starts_with("unable to translate")) {
      // How GlobalISel says that it does not take a type or an operation at all.
      failure.fault = Fault::Declined;
    } else if (is_contained(
                   {strsignal(SIGSEGV), strsignal(SIGILL), strsignal(SIGTRAP), strsignal(SIGABRT)},
                   failure.message) &&
               !failure.pass.empty()) {
      failure.message += " in " + failure.pass;
    }
  }
  failure.message = withoutParticulars(failure.message);
}

/// The name that the line defines, an empty one if it ends the functions, or nothing.
static std::optional<StringRef> definedBy(StringRef line) {
  if (line.starts_with("define "))
    return line.split('@').second.split('(').first.trim('"');
  if (line.starts_with("\t.amdgpu_metadata") || line.starts_with("attributes #"))
    return "";
  if (line.consume_front("\t.type\t"))
    return line.rsplit(',').first.trim('"');
  // PTX: `.visible .entry name(`, or `.func (.param .b32 result) name(`.
  if (line.starts_with(".") && (line.contains(".entry ") || line.contains(".func ")))
    return line.split("//").first.rtrim().rsplit(' ').second.split('(').first;
  // A PTX variable: `.visible .shared .align 4 .b8 name[64];`.
  if (line.starts_with(".") && line.contains(" .align "))
    return line.take_until([](char letter) { return StringRef("[=;").contains(letter); })
        .rtrim()
        .rsplit(' ')
        .second;
  return std::nullopt;
}

std::vector<Definition> definitionsIn(StringRef text) {
  std::vector<Definition> definitions;
  unsigned number = 0;
  for (StringRef line : split(text, '\n')) {
    ++number;
    if (std::optional<StringRef> name = definedBy(line))
      definitions.push_back({*name, number, line});
    else if (!definitions.empty())
      definitions.back().text =
          text.slice(definitions.back().text.begin() - text.begin(), line.end() - text.begin());
  }
  return definitions;
}

StringRef functionAtLine(ArrayRef<Definition> definitions, unsigned line) {
  const Definition *next = partition_point(
      definitions, [&](const Definition &definition) { return definition.firstLine <= line; });
  return next == definitions.begin() ? "" : next[-1].name;
}

} // namespace lanecheck
