#include "harness/process/ChildProcess.h"

#include "harness/process/Frame.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace lanecheck {

/// Moves a descriptor above the numbers that the child's are given, where it cannot be overwritten.
static int outOfTheWay(int descriptor) {
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, 10);
  close(descriptor);
  return moved;
}

static int createMemoryFile() { return outOfTheWay(memfd_create("lanecheck", MFD_CLOEXEC)); }

static std::string contentsOf(int file) {
  std::string text(lseek(file, 0, SEEK_END), '\0');
  text.resize(std::max<ssize_t>(0, pread(file, text.data(), text.size(), 0)));
  return text;
}

Expected<std::unique_ptr<ChildProcess>> ChildProcess::start(ArrayRef<std::string> command,
                                                            StringRef input) {
  auto cannotStart = [&](int code) {
    return createStringError("cannot run '" + command[0] + "': " + sys::StrError(code));
  };
  std::unique_ptr<ChildProcess> child(new ChildProcess);
  int sockets[2] = {-1, -1}, pipeEnds[2] = {-1, -1};
  bool connected = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
                   pipe2(pipeEnds, O_CLOEXEC) == 0;
  child->socket = sockets[0];
  child->lifeline = pipeEnds[1];
  if (!connected)
    return cannotStart(errno);
  child->output = createMemoryFile();
  child->errors = createMemoryFile();
  int inputFile = createMemoryFile();
  int farSocket = outOfTheWay(sockets[1]), farLifeline = outOfTheWay(pipeEnds[0]);

  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  scope_exit cleanUp([&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    for (int descriptor : {inputFile, farSocket, farLifeline})
      close(descriptor);
  });
  if (pwrite(inputFile, input.data(), input.size(), 0) != static_cast<ssize_t>(input.size()))
    return cannotStart(errno);
  int number = 0;
  for (int descriptor : {inputFile, child->output, child->errors, farSocket, farLifeline})
    if (int code = posix_spawn_file_actions_adddup2(&actions, descriptor, number++))
      return cannotStart(code);
  sigset_t noSignals;
  sigemptyset(&noSignals);
  posix_spawnattr_setsigmask(&attributes, &noSignals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  std::vector<char *> arguments;
  for (const std::string &word : command)
    arguments.push_back(const_cast<char *>(word.c_str()));
  arguments.push_back(nullptr);
  pid_t pid = 0;
  if (int code = posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), environ))
    return cannotStart(code);
  child->pid = pid;

  // The kernel kills the group when our end of this pipe closes. PR_SET_PDEATHSIG would not do: it
  // fires when the starting thread ends, and spares grandchildren.
  fcntl(farLifeline, F_SETOWN, -pid);
  fcntl(farLifeline, F_SETSIG, SIGKILL);
  fcntl(farLifeline, F_SETFL, O_ASYNC);
  return child;
}

ChildProcess::~ChildProcess() {
  if (pid) {
    kill(-pid, SIGKILL);
    sys::RetryAfterSignal(-1, waitpid, pid, nullptr, 0);
  }
  for (int descriptor : {socket, lifeline, output, errors})
    close(descriptor);
}

double ChildProcess::processorSeconds() const {
  clockid_t clock;
  timespec time = {};
  if (clock_getcpuclockid(pid, &clock) == 0)
    clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

/// Waits until the child has written or is gone. False if it had to be killed.
bool ChildProcess::awaitSocket(std::optional<double> seconds) {
  constexpr int checkEveryMilliseconds = 50;
  double deadline = seconds ? processorSeconds() + *seconds : 0;
  pollfd event = {socket, POLLIN, 0};
  while (poll(&event, 1, seconds ? checkEveryMilliseconds : -1) <= 0) {
    if (seconds && processorSeconds() > deadline) {
      kill(-pid, SIGKILL);
      ranOutOfTime = true;
      return false;
    }
  }
  return true;
}

std::optional<std::string> ChildProcess::ask(StringRef request, std::optional<double> seconds) {
  if (!writeFrame(socket, request) || !awaitSocket(seconds))
    return std::nullopt;
  return readFrame(socket);
}

Exit ChildProcess::wait(std::optional<double> seconds) {
  shutdown(socket, SHUT_WR);
  if (seconds)
    awaitSocket(seconds);
  int status = 0;
  sys::RetryAfterSignal(-1, waitpid, std::exchange(pid, 0), &status, 0);
  return {WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status), ranOutOfTime,
          contentsOf(output), contentsOf(errors)};
}

void ChildProcess::limitMemory(uint64_t bytes) {
  rlimit limit = {bytes, bytes};
  // ASan's shadow memory alone is past any limit.
  if (!LLVM_ADDRESS_SANITIZER_BUILD)
    prlimit(pid, RLIMIT_DATA, &limit, nullptr);
}

Expected<Exit> runProgram(ArrayRef<std::string> command, StringRef input,
                          std::optional<double> seconds) {
  Expected<std::unique_ptr<ChildProcess>> child = ChildProcess::start(command, input);
  if (!child)
    return child.takeError();
  return (*child)->wait(seconds);
}

std::string installedPath(StringRef relativePath) {
  std::string program = sys::fs::getMainExecutable("", nullptr);
  SmallString<128> path = sys::path::parent_path(sys::path::parent_path(program));
  sys::path::append(path, relativePath);
  return path.str().str();
}

} // namespace lanecheck
