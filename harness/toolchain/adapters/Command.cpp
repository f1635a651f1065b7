#include "harness/process/ChildProcess.h"
#include "harness/support/Files.h"
#include "harness/support/Text.h"
#include "harness/toolchain/Batch.h"
#include "harness/toolchain/Diagnosis.h"
#include "harness/toolchain/ForeignCode.h"
#include "harness/toolchain/Pipeline.h"
#include "harness/toolchain/Worker.h"
#include "harness/toolchain/adapters/Adapters.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace lanecheck::protocol;

namespace lanecheck {
namespace {

class CommandAdapter final : public Adapter {
public:
  explicit CommandAdapter(const ToolchainOptions &options) : options(options), worker(options) {
    worker.warmUp();
  }

  Expected<std::vector<Lowering>> lower(const LoweringRequest &request) override;

private:
  Error compile(const Job &job, ArrayRef<std::string> command, Target target, Reply &reply);
  Error takeOutput(std::string output, Target target, Reply &reply);

  const ToolchainOptions &options;
  Worker worker;
};

} // namespace

/// Split before anything is filled in, so that a path stays one word whatever it holds.
static std::vector<std::string> wordsOf(StringRef command, const Pipeline &pipeline) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(command, saver, words);
  std::vector<std::string> filled;
  for (const char *word : words)
    filled.push_back(withTarget(word, pipeline));
  return filled;
}

Error CommandAdapter::takeOutput(std::string output, Target target, Reply &reply) {
  file_magic magic = identify_magic(output);
  if (StringRef(output).trim().empty() ||
      (magic != file_magic::unknown && magic != file_magic::bitcode))
    return createStringError("--compiler must write assembly or IR to {out}, and wrote " +
                             Twine(magic == file_magic::unknown ? "nothing" : "an object file"));
  Expected<std::optional<std::string>> inside = assemblyInside(worker, output, target);
  if (!inside)
    return inside.takeError();
  reply.output = inside->value_or(std::move(output));
  if (std::optional<Language> language = languageOfCode(reply.output)) {
    reply.product = language == Language::Mlir ? Product::Mlir : Product::LlvmIr;
    return Error::success();
  }
  reply.product = Product::Assembly;
  return target.isAmd() ? rejectionsOfLlvm(worker, reply.output, target).moveInto(reply.rejections)
                        : Error::success();
}

/// Gives the compiler the source that the reply holds, and puts what comes of it in its place.
Error CommandAdapter::compile(const Job &job, ArrayRef<std::string> command, Target target,
                              Reply &reply) {
  SmallString<128> folder;
  if (std::error_code code = sys::fs::createUniqueDirectory("lanecheck", folder))
    return createStringError("cannot make a folder for --compiler: " + code.message());
  scope_exit cleanUp([&] { std::ignore = sys::fs::remove_directories(folder); });
  std::string source = std::exchange(reply.output, "");
  std::string in = (folder + (job.task == Task::PrepareMlir ? "/case.mlir" : "/case.ll")).str(),
              out = (folder + "/out.s").str();
  if (Error error = writeFile(in, source))
    return error;
  std::vector<std::string> words;
  for (StringRef word : command)
    words.push_back(filledIn(word, {{"{in}", in}, {"{out}", out}}));

  Expected<Exit> exit =
      runProgram(words, source, job.milliseconds / 1000.0, options.compilerFolder);
  if (!exit)
    return exit.takeError();
  reply.lastStep = {StageKind::Compiler};
  if (!exit->succeeded()) {
    // The folder is another each time, and must not tell two failures apart.
    exit->errors = filledIn(exit->errors, {{in, "<stdin>"}, {out, "<stdout>"}});
    reply.failure = failureOfProgram(*exit, source, /*otherwise=*/Fault::Declined);
    reply.failure->stage = StageKind::Compiler;
    reply.failure->snapshots = reply.snapshots.size();
    return Error::success();
  }
  if (StringRef(options.compiler).contains("{out}") && sys::fs::exists(out))
    if (Error error = readFile(out).moveInto(exit->output))
      return error;
  return takeOutput(std::move(exit->output), target, reply);
}

Expected<std::vector<Lowering>> CommandAdapter::lower(const LoweringRequest &request) {
  Target target = request.configuration.target;
  // The version of PTX is the compiler's to choose.
  Job extract = jobFor(request, pipelineFor({target}, {}, {}, /*ptxVersion=*/0));
  extract.pipeline.steps.clear();
  extract.onlyExtracts = true;
  std::vector<std::string> command = wordsOf(options.compiler, extract.pipeline);
  if (command.empty())
    return createStringError("--compiler names no program");

  auto run = [&](const Job &job) -> Expected<Reply> {
    Expected<Reply> reply = worker.run(job);
    if (reply && !reply->failure && !reply->output.empty())
      if (Error error = compile(job, command, target, *reply))
        return error;
    return reply;
  };
  return lowerInPhases(request, options, {{std::move(extract), run, command}});
}

std::unique_ptr<Adapter> commandAdapter(const ToolchainOptions &options) {
  return std::make_unique<CommandAdapter>(options);
}

} // namespace lanecheck
