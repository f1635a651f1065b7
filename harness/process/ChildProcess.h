// Programs that lanecheck starts. Each has a session of its own, so Ctrl-C does not reach it, and
// its process group dies with this process, however that ends. A time limit is on the processor
// time of the whole session, so it does not depend on the machine's load. A session that uses none
// for that long has run out of time too.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <optional>
#include <string>

namespace lanecheck {

/// How a program ended, and what it printed.
struct Exit {
  /// The exit status, or minus the number of the signal that ended it.
  int status = 0;
  bool ranOutOfTime = false;
  std::string output, errors;

  bool succeeded() const { return status == 0; }
  /// The signal that ended it, or that a shell says has ended its last command. Otherwise 0.
  int signal() const;
  /// Someone else ended it, so the end says nothing of what it was given.
  bool wasKilled() const;
};

class ChildProcess {
public:
  /// Returns at once; the program starts up meanwhile. `command[0]` is a path, or a name on the
  /// PATH. The program reads `input` on standard input, and finds a socket at `parentSocket`. It
  /// runs in `folder`, if there is one.
  static llvm::Expected<std::unique_ptr<ChildProcess>> start(llvm::ArrayRef<std::string> command,
                                                             llvm::StringRef input = "",
                                                             const std::string &folder = "");
  ChildProcess(const ChildProcess &) = delete;
  ChildProcess &operator=(const ChildProcess &) = delete;
  ~ChildProcess();

  /// Sends a frame and waits for one. Nothing if the child died, or was killed for using more than
  /// `seconds` on this request; `wait` then tells which.
  std::optional<std::string> ask(llvm::StringRef request, std::optional<double> seconds = {});
  /// Waits for the child to end, and kills it after `seconds` more. Call this once.
  Exit wait(std::optional<double> seconds = {});
  /// What it has written to standard error since the last call. It must be waiting for a request.
  std::string takeErrors();
  /// Allocations beyond this many bytes fail in the child.
  void limitMemory(uint64_t bytes);

private:
  ChildProcess() = default;
  bool await(double seconds, llvm::function_ref<bool(int milliseconds)> isReadyWithin);

  int pid = 0;
  int socket = -1, lifeline = -1, output = -1, errors = -1;
  bool ranOutOfTime = false;
};

/// Runs a program to its end. An error means that it could not be started.
llvm::Expected<Exit> runProgram(llvm::ArrayRef<std::string> command, llvm::StringRef input = "",
                                std::optional<double> seconds = {}, const std::string &folder = "");

/// The path of something that is built with lanecheck, given relative to the folder that holds
/// `bin/`. Works from any program in a folder beside `bin/` too, such as a test.
std::string installedPath(llvm::StringRef relativePath);

} // namespace lanecheck
