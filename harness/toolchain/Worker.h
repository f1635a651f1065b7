// lanecheck's end of the connection to lanecheck-worker.
#pragma once

#include "harness/toolchain/ToolchainOptions.h"
#include "harness/toolchain/worker/Protocol.h"

namespace lanecheck {

class ChildProcess;

class Worker {
public:
  /// Of the options, it takes the prefix, the plugins and the flags.
  explicit Worker(const ToolchainOptions &options);
  ~Worker();

  /// Starts it in the background, unless it would first have to be built.
  void warmUp();
  /// Starts it if need be. An error means that it cannot be run, or does not take the options.
  llvm::Expected<protocol::Reply> run(const protocol::Job &job);

private:
  llvm::Error start();

  const ToolchainOptions options;
  std::unique_ptr<ChildProcess> process;
};

} // namespace lanecheck
