#include "harness/toolchain/Llc.h"

#include "harness/process/ChildProcess.h"
#include "harness/toolchain/Diagnosis.h"
#include "harness/toolchain/Pipeline.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace llvm;
using namespace lanecheck::protocol;

namespace lanecheck {

static constexpr unsigned oldestRelease = 17;
static constexpr double secondsToAnswer = 10;

Expected<Llc> Llc::open(const std::string &path, ArrayRef<std::string> flags) {
  Llc llc;
  llc.path = path;
  llc.flags = flags;
  Expected<Exit> version = runProgram({path, "--version"}, "", secondsToAnswer);
  if (!version)
    return version.takeError();
  StringRef number = StringRef(version->output).split("LLVM version ").second;
  if (number.consumeInteger(10, llc.release) ||
      !StringRef(version->output).contains("Registered Targets"))
    return createStringError("'" + path + "' does not answer --version as llc does");
  if (llc.release < oldestRelease)
    return createStringError("'" + path + "' is LLVM " + Twine(llc.release) + "; --llc needs " +
                             Twine(oldestRelease) + " or later");

  for (const char *triple : {"-mtriple=nvptx64", "-mtriple=amdgcn"}) {
    std::vector<std::string> command = {path, triple, "-mcpu=help"};
    append_range(command, flags);
    Expected<Exit> help = runProgram(command, "", secondsToAnswer);
    if (!help)
      return help.takeError();
    llc.chips += help->errors;
  }
  if (!StringRef(llc.chips).contains("Available CPUs"))
    return createStringError("'" + path + "' compiles for neither NVPTX nor AMDGPU:\n" + llc.chips);
  for (unsigned version = 0; version <= newestPtxVersion; ++version)
    if (StringRef(llc.chips).contains(" ptx" + utostr(version) + " "))
      llc.ptxVersion = version;
  return llc;
}

bool Llc::knows(StringRef chip) const {
  return StringRef(chips).contains((" " + chip + " ").str());
}

static Failure failureOf(const Exit &exit, StringRef source) {
  Failure failure = {.stage = "back-end", .log = exit.errors};
  StringRef log = exit.errors;
  StringRef place = lineAfter(log, "<stdin>:");
  StringRef error = log.rsplit("error: ").second.split('\n').first;
  unsigned line = 0;

  if (exit.ranOutOfTime) {
    failure.fault = Fault::Hang;
  } else if (log.contains("input module cannot be verified") ||
             log.contains("input module is broken") || !place.consumeInteger(10, line)) {
    failure.fault = Fault::Declined;
    failure.function = functionAtLine(definitionsIn(source), line);
    // The verifier gives its reason first.
    failure.message =
        ("this llc cannot read the case: " + (line ? error : log.split('\n').first)).str();
  } else if (log.contains("LLVM ERROR: ")) {
    failure.message = lineAfter(log, "LLVM ERROR: ");
  } else if (exit.status < 0) {
    failure.message = strsignal(-exit.status);
  } else if (auto [name, rest] = lineAfter(log, " in function ").split(' '); !name.empty()) {
    // error: <unknown>:0:0: in function NAME TYPE: MESSAGE
    failure.function = name;
    failure.message = rest.split(": ").second;
    failure.fault = faultOfDiagnostic(failure.message);
  } else {
    failure.message = error.empty() ? "exited with status " + itostr(exit.status) : error.str();
    failure.fault = error.contains("exceeds limit") ? Fault::Declined : Fault::Crash;
  }
  return failure;
}

/// An `llc` takes an intrinsic that it does not have for an external function, and calls it.
static std::optional<Failure> missingIntrinsic(StringRef source, StringRef assembly) {
  for (StringRef line : split(source, '\n')) {
    StringRef name = line.split('@').second.split('(').first;
    if (!line.starts_with("declare ") || !name.starts_with("llvm.") || !assembly.contains(name))
      continue;
    Failure failure = {Fault::Declined, "", ("this llc has no " + name).str(), "back-end"};
    for (const Definition &function : definitionsIn(source))
      if (function.text.split("\n}").first.contains(("@" + name + "(").str()))
        failure.function = function.name;
    return failure;
  }
  return std::nullopt;
}

Expected<Reply> Llc::compile(const Job &job, StringRef text) const {
  Reply reply;
  std::vector<std::string> command = {path, "-asm-verbose=false", "-disable-symbolication"};
  append_range(command, llcOptionsFor(job.pipeline));
  append_range(command, flags);
  Expected<Exit> exit = runProgram(command, text, job.milliseconds / 1000.0);
  if (!exit)
    return exit.takeError();
  reply.failure = exit->succeeded() ? missingIntrinsic(text, exit->output) : failureOf(*exit, text);
  if (!reply.failure)
    reply.output = std::move(exit->output);
  return reply;
}

} // namespace lanecheck
