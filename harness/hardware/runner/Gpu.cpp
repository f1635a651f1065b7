#include "harness/hardware/runner/Gpu.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <unistd.h>

namespace lanecheck::hardware {

using Ending = Observation::Ending;

/// For starting the driver, and for compiling a module.
constexpr unsigned driverSeconds = 300;
/// The first with the `.sync` instructions.
constexpr unsigned oldestVersion = 60;
/// A compiler may widen an aligned load past the end of a buffer.
constexpr size_t roomAfterBuffer = 256;

Gpu::Gpu(const GpuOptions &options) : driver(options.driver), seconds(options.seconds) {
  alarm(driverSeconds);
  int device = 0, major = 0, minor = 0, version = 0;
  char name[256] = {};
  Driver::Handle context = nullptr;
  driver.init(0);
  driver.getDevice(&device, options.ordinal);
  driver.getName(name, sizeof(name) - 1, device);
  driver.getAttribute(&major, Driver::capabilityMajor, device);
  driver.getAttribute(&minor, Driver::capabilityMinor, device);
  driver.getVersion(&version);
  driver.retainContext(&context, device);
  driver.setContext(context);
  alarm(0);

  // The API tells only which CUDA it serves. The kernel module, if visible, has the release.
  std::string release;
  std::ifstream("/sys/module/nvidia/version") >> release;
  identity = {name, static_cast<unsigned>(10 * major + minor),
              release + (release.empty() ? "" : " ") + "for CUDA " +
                  std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10)};
}

/// `sm_90` runs on any later chip too, and `sm_100a` only on its own.
static bool canRun(unsigned capability, const std::string &target) {
  char *suffix = nullptr;
  unsigned long wanted = std::strtoul(target.c_str() + sizeof("sm"), &suffix, 10);
  return *suffix ? capability == wanted : capability >= wanted;
}

Driver::Handle Gpu::load(const std::string &ptx) {
  // LLVM states the newest PTX version, which most installed drivers do not know and most code does
  // not need. So the number is lowered until the driver knows it.
  size_t directive = ptx.find(".version "), digits = directive + sizeof(".version");
  if (directive == std::string::npos || ptx.size() < digits + 3 || ptx[digits + 1] != '.')
    throw std::runtime_error("the PTX states no version");
  unsigned stated = 10 * (ptx[digits] - '0') + (ptx[digits + 2] - '0');
  std::string text = ptx;
  for (unsigned version = std::min(stated, newestVersion); version >= oldestVersion;
       newestVersion = --version) {
    text[digits] = static_cast<char>('0' + version / 10);
    text[digits + 2] = static_cast<char>('0' + version % 10);
    char log[1024] = {};
    int options[] = {Driver::jitErrorLog, Driver::jitErrorLogSize};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the API passes numbers as pointers.
    void *values[] = {log, reinterpret_cast<void *>(sizeof(log) - 1)};
    Driver::Handle module = nullptr;
    Driver::Result result =
        driver.loadModule.attempt(&module, text.c_str(), std::size(options), options, values);
    if (result == Driver::success)
      return module;
    if (result == Driver::unsupportedPtxVersion)
      continue;
    if (version < stated)
      return nullptr;
    std::string message = log;
    throw std::runtime_error(driver.nameOf(result) + ": " + message.substr(0, message.find('\n')));
  }
  return nullptr;
}

Observation Gpu::launch(const BundledCase &subject, Driver::Handle module) {
  Driver::Handle kernel = nullptr;
  driver.getKernel(&kernel, module, subject.kernel.c_str());
  std::vector<Driver::Address> addresses;
  for (const DeviceBuffer &buffer : subject.buffers) {
    size_t size = buffer.initial.size() + roomAfterBuffer;
    if (buffer.isVariable)
      driver.getVariable(&addresses.emplace_back(), &size, module, buffer.name.c_str());
    else
      driver.allocate(&addresses.emplace_back(), size);
    if (size < buffer.initial.size())
      throw std::runtime_error("the variable " + buffer.name + " is smaller than its contents");
    driver.copyToDevice(addresses.back(), buffer.initial.data(), buffer.initial.size());
  }
  std::vector<Argument> arguments = subject.arguments;
  std::vector<void *> pointers;
  pointers.reserve(arguments.size());
  for (Argument &argument : arguments)
    pointers.push_back(argument.buffer ? static_cast<void *>(&addresses[*argument.buffer])
                                       : argument.bytes.data());

  // The first launch of a kernel may finish compiling it, so its own time starts afterwards.
  auto [x, y, z] = subject.block;
  driver.launch(kernel, 1, 1, 1, x, y, z, 0, nullptr, pointers.data(), nullptr);
  alarm(seconds);
  Driver::Result result = driver.synchronize.attempt();
  alarm(driverSeconds);
  if (result != Driver::success)
    return {result == Driver::launchTimeout ? Ending::Hung : Ending::Faulted,
            "the kernel ends in " + driver.nameOf(result)};

  Observation observed;
  for (size_t index = 0; index < addresses.size(); ++index) {
    Bytes &bytes = observed.buffers.emplace_back(subject.buffers[index].initial.size());
    driver.copyToHost(bytes.data(), addresses[index], bytes.size());
    if (!subject.buffers[index].isVariable)
      driver.release(addresses[index]);
  }
  driver.unloadModule(module);
  return observed;
}

Observation Gpu::run(const BundledCase &subject) {
  if (!canRun(identity.capability, subject.target))
    return {Ending::Skipped, "the device cannot run " + subject.target};
  Observation observed{Ending::Skipped,
                       "the driver knows only an older PTX, and rejects it as that"};
  alarm(driverSeconds);
  try {
    if (Driver::Handle module = load(subject.ptx))
      observed = launch(subject, module);
  } catch (const std::runtime_error &error) {
    observed = {Ending::Refused, error.what()};
  }
  alarm(0);
  return observed;
}

} // namespace lanecheck::hardware
