#include "harness/process/ChildProcess.h"
#include "harness/support/Files.h"
#include "harness/toolchain/Batch.h"
#include "harness/toolchain/Diagnosis.h"
#include "harness/toolchain/Pipeline.h"
#include "harness/toolchain/Worker.h"
#include "harness/toolchain/adapters/Adapters.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace lanecheck::protocol;

namespace lanecheck {

namespace {

class LlcAdapter final : public Adapter {
public:
  /// The flags are that program's, which the worker's LLVM need not know.
  explicit LlcAdapter(const ToolchainOptions &options)
      : options(options),
        worker({.llvmPrefix = options.llvmPrefix, .passPlugins = options.passPlugins}) {
    worker.warmUp();
  }

  Expected<std::vector<Lowering>> lower(const LoweringRequest &request) override;

private:
  /// Asks the program what it is. Fails unless it is an `llc` of release 17 or later.
  Error open();

  const ToolchainOptions &options;
  Worker worker;
  unsigned release = 0;
  /// The newest that both it and lanecheck know.
  unsigned ptxVersion = 0;
  /// What it prints when asked for its chips and features. Empty until it is open.
  std::string chips;
};

} // namespace

static constexpr unsigned oldestRelease = 17;
static constexpr double secondsToAnswer = 10;

Error LlcAdapter::open() {
  const std::string &path = options.llc;
  Expected<Exit> version = runProgram({path, "--version"}, "", secondsToAnswer);
  if (!version)
    return version.takeError();
  StringRef number = StringRef(version->output).split("LLVM version ").second;
  if (number.consumeInteger(10, release) ||
      !StringRef(version->output).contains("Registered Targets"))
    return createStringError("'" + path + "' does not answer --version as llc does");
  if (release < oldestRelease)
    return createStringError("'" + path + "' is LLVM " + Twine(release) + "; --llc needs " +
                             Twine(oldestRelease) + " or later");

  std::string answers;
  for (const char *triple : {"-mtriple=nvptx64", "-mtriple=amdgcn"}) {
    std::vector<std::string> command = {path, triple, "-mcpu=help"};
    append_range(command, options.backendFlags);
    Expected<Exit> help = runProgram(command, "", secondsToAnswer);
    if (!help)
      return help.takeError();
    answers += help->errors;
  }
  if (!StringRef(answers).contains("Available CPUs"))
    return createStringError("'" + path + "' compiles for neither NVPTX nor AMDGPU:\n" + answers);
  for (unsigned version = 0; version <= newestPtxVersion; ++version)
    if (StringRef(answers).contains(" ptx" + utostr(version) + " "))
      ptxVersion = version;
  chips = std::move(answers);
  return Error::success();
}

/// An `llc` takes an intrinsic that it does not have for an external function, and calls it.
static std::optional<Failure> missingIntrinsic(StringRef source, StringRef assembly) {
  for (StringRef line : split(source, '\n')) {
    StringRef name = line.split('@').second.split('(').first;
    if (!line.starts_with("declare ") || !name.starts_with("llvm.") || !assembly.contains(name))
      continue;
    Failure failure = {Fault::Declined, "", ("this llc has no " + name).str(), StageKind::BackEnd};
    for (const Definition &function : definitionsIn(source))
      if (function.text.split("\n}").first.contains(("@" + name + "(").str()))
        failure.function = function.name;
    return failure;
  }
  return std::nullopt;
}

Expected<std::vector<Lowering>> LlcAdapter::lower(const LoweringRequest &request) {
  if (chips.empty())
    if (Error error = open())
      return error;
  StringRef chip = request.configuration.target.chip->name;
  if (request.language == Language::Mlir)
    return allEndIn(request, Lowering::Status::Declined, "--llc takes LLVM IR only");
  if (!StringRef(chips).contains((" " + chip + " ").str()))
    return allEndIn(request, Lowering::Status::Declined, "this llc does not know " + chip);

  Pipeline pipeline = pipelineFor(request.configuration, options, request.tweaks, ptxVersion);
  std::vector<std::string> command = {is_contained(options.llc, '/') ? absolutePath(options.llc)
                                                                     : options.llc,
                                      "-asm-verbose=false", "-disable-symbolication"};
  append_range(command, llcOptionsFor(pipeline));
  append_range(command, options.backendFlags);

  auto prepare = [&](const Job &job) { return worker.run(job); };
  auto compile = [&](const Job &job) -> Expected<Reply> {
    Expected<Reply> reply = worker.run(job);
    if (!reply || reply->failure)
      return reply;
    std::string text = std::move(reply->output);
    Expected<Exit> exit = runProgram(command, text, job.milliseconds / 1000.0);
    if (!exit)
      return exit.takeError();
    reply->failure = exit->succeeded() ? missingIntrinsic(text, exit->output)
                                       : failureOfProgram(*exit, text, Fault::Crash);
    reply->output = reply->failure ? "" : std::move(exit->output);
    reply->product = Product::Assembly;
    return reply;
  };
  return lowerInPhases(
      request, options,
      {{jobFor(request, pipeline), prepare},
       {{.task = Task::Export, .pipeline = pipeline, .release = release}, compile, command}});
}

std::unique_ptr<Adapter> llcAdapter(const ToolchainOptions &options) {
  return std::make_unique<LlcAdapter>(options);
}

} // namespace lanecheck
