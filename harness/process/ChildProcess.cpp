#include "harness/process/ChildProcess.h"

#include "harness/process/Frame.h"
#include "harness/process/ProcessTree.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <fcntl.h>
#include <functional>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace lanecheck {

int Exit::signal() const {
  constexpr int shellOffset = 128;
  if (status < 0)
    return -status;
  return status > shellOffset && status < shellOffset + SIGSYS ? status - shellOffset : 0;
}

bool Exit::wasKilled() const {
  return !ranOutOfTime && is_contained({SIGKILL, SIGTERM, SIGINT, SIGHUP}, signal());
}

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

Expected<std::unique_ptr<ChildProcess>>
ChildProcess::start(ArrayRef<std::string> command, StringRef input, const std::string &folder) {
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
  for (size_t done = 0; done < input.size();) {
    ssize_t count = pwrite(inputFile, input.data() + done, input.size() - done, done);
    if (count < 0)
      return cannotStart(errno);
    done += count;
  }
  if (!folder.empty())
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  int number = 0;
  for (int descriptor : {inputFile, child->output, child->errors, farSocket, farLifeline})
    if (int code = posix_spawn_file_actions_adddup2(&actions, descriptor, number++))
      return cannotStart(code);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  // A child whose output is cut short by a limit on files must not seem to have succeeded.
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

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

/// False if the session had to be killed.
bool ChildProcess::await(double seconds, function_ref<bool(int)> isReadyWithin) {
  // Looking costs a walk over all processes, which most requests end before.
  const double tick = std::clamp(seconds / 8, 0.02, 0.5);
  constexpr double leastIdleSeconds = 3;
  std::optional<double> start;
  double last = 0, idle = 0;
  while (!isReadyWithin(static_cast<int>(tick * 1000))) {
    double now = processorSecondsOfSession(pid);
    start = start.value_or(now);
    idle = std::exchange(last, now) == now ? idle + tick : 0;
    if (now - *start > seconds || idle > std::max(seconds, leastIdleSeconds)) {
      killSession(pid);
      ranOutOfTime = true;
      return false;
    }
  }
  return true;
}

static bool isReadableWithin(int descriptor, int milliseconds) {
  pollfd event = {descriptor, POLLIN, 0};
  return poll(&event, 1, milliseconds) > 0;
}

std::optional<std::string> ChildProcess::ask(StringRef request, std::optional<double> seconds) {
  if (!writeFrame(socket, request) ||
      (seconds && !await(*seconds, std::bind_front(isReadableWithin, socket))))
    return std::nullopt;
  return readFrame(socket);
}

Exit ChildProcess::wait(std::optional<double> seconds) {
  shutdown(socket, SHUT_WR);
  if (seconds) {
    int process = static_cast<int>(syscall(SYS_pidfd_open, pid, 0));
    await(*seconds, std::bind_front(isReadableWithin, process < 0 ? socket : process));
    close(process);
  }
  int status = 0;
  sys::RetryAfterSignal(-1, waitpid, std::exchange(pid, 0), &status, 0);
  return {WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status), ranOutOfTime,
          contentsOf(output), contentsOf(errors)};
}

std::string ChildProcess::takeErrors() {
  std::string text = contentsOf(errors);
  // The child shares the place at which the next write goes.
  if (ftruncate(errors, 0) == 0)
    lseek(errors, 0, SEEK_SET);
  return text;
}

void ChildProcess::limitMemory(uint64_t bytes) {
  rlimit limit = {bytes, bytes};
  // ASan's shadow memory alone is past any limit.
  if (!LLVM_ADDRESS_SANITIZER_BUILD)
    prlimit(pid, RLIMIT_DATA, &limit, nullptr);
}

Expected<Exit> runProgram(ArrayRef<std::string> command, StringRef input,
                          std::optional<double> seconds, const std::string &folder) {
  Expected<std::unique_ptr<ChildProcess>> child = ChildProcess::start(command, input, folder);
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
