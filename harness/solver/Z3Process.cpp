#include "harness/solver/Z3Process.h"

#include "harness/process/ChildProcess.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lanecheck {

static constexpr uint64_t memoryLimit = uint64_t(4) << 30;

static Error dump(StringRef script, StringRef folder) {
  if (std::error_code code =
          sys::fs::create_directories(folder, /*IgnoreExisting=*/true, sys::fs::all_all))
    return createFileError(folder, code);
  std::string name = utohexstr(xxh3_64bits(script), /*LowerCase=*/true, /*Width=*/16);
  return writeToOutput((folder + "/" + name + ".smt2").str(), [&](raw_ostream &file) {
    file << script;
    return Error::success();
  });
}

Z3Process::Z3Process(Z3Options options) : options(std::move(options)) {
  if (this->options.command.empty())
    this->options.command = {installedPath("bin/lanecheck-z3")};
}

Z3Process::~Z3Process() = default;

static const ExitOnError orExit("lanecheck: error: ", /*DefaultErrorExitCode=*/2);

void Z3Process::keep(StringRef script) { orExit(dump(script, options.dumpFolder)); }

void Z3Process::restart() { process.reset(); }

Expected<std::string> Z3Process::run(StringRef script) {
  if (keepsScripts())
    keep(script);
  if (!process) {
    process = orExit(ChildProcess::start(options.command));
    process->limitMemory(memoryLimit);
  }
  if (std::optional<std::string> answer = process->ask(script, options.stuckSeconds))
    return *answer;
  Exit exit = std::exchange(process, nullptr)->wait(options.stuckSeconds);
  if (exit.ranOutOfTime)
    return "unknown\n";
  return createStringError(exit.status < 0 ? "it was killed by signal " + Twine(-exit.status)
                                           : "it ended with status " + Twine(exit.status));
}

} // namespace lanecheck
