#include "harness/hardware/runner/Supervisor.h"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <span>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace lanecheck::hardware {
namespace {

using Ending = Observation::Ending;

bool spoilsTheProcess(const Observation &observed) {
  return observed.ending != Ending::Finished && observed.ending != Ending::Skipped;
}

/// The child's work. It sends a line with why there is no GPU, or an empty line, the device's, and
/// one for each case.
void serve(std::span<const BundledCase> cases, const GpuOptions &options, FILE *pipe) {
  auto send = [&](const std::string &line) {
    std::fputs(line.c_str(), pipe);
    std::fflush(pipe);
  };
  try {
    Gpu gpu(options);
    send("\n" + gpu.identity.encode());
    for (const BundledCase &subject : cases) {
      Observation observed = gpu.run(subject);
      send(observed.encode());
      if (spoilsTheProcess(observed))
        return;
    }
  } catch (const std::exception &error) {
    send(error.what() + std::string("\n"));
  }
}

class Child {
public:
  Child(std::span<const BundledCase> cases, const GpuOptions &options) {
    int ends[2];
    pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0)
      throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (pid == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      std::signal(SIGALRM, SIG_DFL);
      serve(cases, options, fdopen(ends[1], "w"));
      _exit(0);
    }
    close(ends[1]);
    pipe = fdopen(ends[0], "r");
  }
  Child(const Child &) = delete;
  ~Child() {
    stop();
    std::fclose(pipe);
  }

  DeviceIdentity readDevice() {
    std::optional<std::string> problem = readLine();
    std::optional<std::string> line = problem == "" ? readLine() : std::nullopt;
    if (!line)
      throw NoGpu("no NVIDIA GPU can be used: " +
                  problem.value_or("the driver died or hung as it started"));
    return DeviceIdentity::decode(*line);
  }

  Observation readObservation() {
    if (std::optional<std::string> line = readLine())
      return Observation::decode(*line);
    int status = stop();
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
      return {Ending::Hung, "the kernel does not end in time"};
    return {Ending::Refused, std::string("the driver died: ") +
                                 (WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited")};
  }

private:
  /// Nothing if the child ends before the line does.
  std::optional<std::string> readLine() {
    std::string line;
    for (int byte = getc_unlocked(pipe); byte != '\n'; byte = getc_unlocked(pipe)) {
      if (byte == EOF)
        return std::nullopt;
      line += static_cast<char>(byte);
    }
    return line;
  }

  /// Returns how it ended. One that has closed its pipe keeps its own status.
  int stop() {
    int status = 0;
    if (pid_t running = std::exchange(pid, 0)) {
      kill(running, SIGKILL);
      waitpid(running, &status, 0);
    }
    return status;
  }

  pid_t pid = 0;
  FILE *pipe = nullptr;
};

} // namespace

void runOnGpu(std::vector<BundledCase> &cases, const GpuOptions &options,
              const std::function<void(const DeviceIdentity &)> &onDevice,
              const std::function<void(const BundledCase &)> &onCase) {
  std::optional<Child> child(std::in_place, cases, options);
  onDevice(child->readDevice());
  for (size_t index = 0; index < cases.size(); ++index) {
    if (!child)
      child.emplace(std::span(cases).subspan(index), options).readDevice();
    cases[index].observed = child->readObservation();
    if (spoilsTheProcess(*cases[index].observed))
      child.reset();
    onCase(cases[index]);
    cases[index] = {};
  }
}

} // namespace lanecheck::hardware
