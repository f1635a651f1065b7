#include "harness/check/Pipeline.h"
#include "harness/cli/Commands.h"

#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/thread.h"

#include <csignal>

using namespace lanecheck;

int main(int argc, char **argv) {
  // LLVM would exit with 1, which means a finding.
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    llvm::errs() << "lanecheck: error: " << reason << "\n";
    std::_Exit(static_cast<int>(ExitStatus::BadUsage));
  });
  // As in the standard library, so that only the case that ran out of memory ends.
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { throw std::bad_alloc(); });
  // A write past the file size limit is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);

  const std::unique_ptr<Command> commands[] = {
      checkCommand(), fuzzCommand(),   sweepCommand(),  shrinkCommand(), explainCommand(),
      gateCommand(),  reportCommand(), exportCommand(), replayCommand(),
  };
  ExitStatus status = ExitStatus::Clean;
  llvm::thread(checkerStackBytes, [&] { status = runCommandLine(argc, argv, commands); }).join();
  return static_cast<int>(status);
}
