#include "harness/toolchain/Worker.h"

#include "harness/process/ChildProcess.h"
#include "harness/support/Files.h"
#include "harness/toolchain/WorkerBuild.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace lanecheck::protocol;

namespace lanecheck {

Worker::Worker(const ToolchainOptions &options) : options(options) {}
Worker::~Worker() = default;

void Worker::warmUp() {
  // `run` meets any error again.
  if (options.llvmPrefix.empty())
    consumeError(start());
}

Error Worker::start() {
  if (process)
    return Error::success();
  std::vector<std::string> command(1);
  if (Error error = workerFor(options.llvmPrefix).moveInto(command[0]))
    return error;
  for (const std::string &plugin : options.passPlugins)
    command.push_back("-load-pass-plugin=" + absolutePath(plugin));
  for (const std::string &plugin : options.mlirPlugins)
    command.push_back("-load-mlir-plugin=" + absolutePath(plugin));
  append_range(command, options.backendFlags);
  return ChildProcess::start(command).moveInto(process);
}

Expected<Reply> Worker::run(const Job &job) {
  if (Error error = start())
    return error;
  // The worker keeps to the limit itself, and can then say where it was. This one is for a pass
  // that waits, or that has other programs do its work.
  double seconds = job.milliseconds / 1000.0 * 1.25 + 1;
  if (std::optional<std::string> frame = process->ask(encode(job), seconds))
    return decode<Reply>(*frame);
  Exit exit = std::exchange(process, nullptr)->wait();
  if (!exit.ranOutOfTime && !exit.wasKilled())
    return createStringError("the toolchain's worker stopped with status " + Twine(exit.status) +
                             ": " + StringRef(exit.errors).trim());
  StageKind stage = job.task == Task::Compile ? StageKind::BackEnd
                    : !options.mlirPipeline.empty() && job.task == Task::PrepareMlir
                        ? StageKind::MlirPipeline
                        : StageKind::MiddleEnd;
  return Reply{
      .failure = Failure{.fault = exit.ranOutOfTime ? Fault::Hang : Fault::Killed, .stage = stage}};
}

} // namespace lanecheck
