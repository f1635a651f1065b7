// A MOCK of the CUDA driver, for testing the runner. It is no GPU and executes no PTX: a kernel's
// name says what its launch does, and device memory is host memory.
//
//   copy     copies as many bytes as argument 2 says from argument 0 to argument 1
//   count    adds 1 to the first byte of the module's variable `counter`
//   fault    spoils the context, as a real fault does     hang    never ends
//   die      ends the process by a signal                 others  do nothing
//
// It knows PTX up to 8.4, and rejects a module that holds the word `invalid`. With
// MOCK_DRIVER_HAS_NO_DEVICE set, or naming a file that exists, it does not start.
#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <unistd.h>
#include <vector>

namespace {

enum Result {
  Success = 0,
  InvalidValue = 1,
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidContext = 201,
  InvalidPtx = 218,
  UnsupportedPtxVersion = 222,
  NotFound = 500,
  IllegalAddress = 700,
};

struct Module {
  std::string text, kernel;
  char counter[4] = {};
};

/// What every call gives from now on.
Result state = InvalidContext;
std::string launched;
std::map<uint64_t, std::vector<char>> allocations;

// NOLINTNEXTLINE(performance-no-int-to-ptr): a device address here is a host pointer.
char *hostOf(uint64_t address) { return reinterpret_cast<char *>(address); }

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
extern "C" {

Result cuGetErrorName(Result result, const char **name) {
  *name = result == NoDevice         ? "CUDA_ERROR_NO_DEVICE"
          : result == InvalidPtx     ? "CUDA_ERROR_INVALID_PTX"
          : result == IllegalAddress ? "CUDA_ERROR_ILLEGAL_ADDRESS"
                                     : nullptr;
  return *name ? Success : InvalidValue;
}

Result cuInit(unsigned) {
  const char *condition = std::getenv("MOCK_DRIVER_HAS_NO_DEVICE");
  return condition && (!*condition || access(condition, F_OK) == 0) ? NoDevice : Success;
}

Result cuDriverGetVersion(int *version) {
  *version = 12040;
  return Success;
}

Result cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return ordinal == 0 ? Success : InvalidDevice;
}

Result cuDeviceGetName(char *name, int size, int) {
  std::snprintf(name, size, "MOCK, not a GPU");
  return Success;
}

Result cuDeviceGetAttribute(int *value, int attribute, int) {
  *value = attribute == 75 ? 8 : 6;
  return attribute == 75 || attribute == 76 ? Success : InvalidValue;
}

Result cuDevicePrimaryCtxRetain(void **context, int) {
  *context = &state;
  return Success;
}

Result cuCtxSetCurrent(void *context) {
  return state = context == &state ? Success : InvalidContext;
}

Result cuModuleLoadDataEx(Module **module, const char *text, unsigned count, const int *options,
                          void **values) {
  if (count != 2 || options[0] != 5 || options[1] != 6)
    return InvalidValue;
  if (std::stod(std::strstr(text, ".version ") + std::strlen(".version ")) > 8.45)
    return UnsupportedPtxVersion;
  if (std::strstr(text, "invalid")) {
    std::snprintf(static_cast<char *>(values[0]), reinterpret_cast<size_t>(values[1]),
                  "the mock's complaint\nand more");
    return InvalidPtx;
  }
  *module = new Module{text};
  return state;
}

Result cuModuleUnload(Module *module) {
  delete module;
  return state;
}

Result cuModuleGetFunction(Module **kernel, Module *module, const char *name) {
  module->kernel = name;
  *kernel = module;
  return module->text.find(".entry " + module->kernel) == std::string::npos ? NotFound : state;
}

Result cuModuleGetGlobal_v2(uint64_t *address, size_t *size, Module *module, const char *name) {
  *address = reinterpret_cast<uint64_t>(module->counter);
  *size = sizeof(module->counter);
  return std::strcmp(name, "counter") == 0 ? state : NotFound;
}

Result cuMemAlloc_v2(uint64_t *address, size_t size) {
  std::vector<char> memory(size);
  *address = reinterpret_cast<uint64_t>(memory.data());
  allocations[*address] = std::move(memory);
  return size ? state : InvalidValue;
}

Result cuMemFree_v2(uint64_t address) { return allocations.erase(address) ? state : InvalidValue; }

Result cuMemcpyHtoD_v2(uint64_t to, const char *from, size_t size) {
  std::copy_n(from, size, hostOf(to));
  return state;
}

Result cuMemcpyDtoH_v2(char *to, uint64_t from, size_t size) {
  std::copy_n(hostOf(from), size, to);
  return state;
}

Result cuLaunchKernel(Module *kernel, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned,
                      unsigned, unsigned, unsigned, void *, void **arguments, void **) {
  if (gridX * gridY * gridZ != 1)
    return InvalidValue;
  auto address = [&](int index) { return hostOf(*static_cast<uint64_t *>(arguments[index])); };
  launched = kernel->kernel;
  if (launched == "copy")
    std::copy_n(address(0), *static_cast<uint32_t *>(arguments[2]), address(1));
  if (launched == "count")
    ++kernel->counter[0];
  return state;
}

Result cuCtxSynchronize() {
  while (launched == "hang")
    pause();
  if (launched == "die")
    std::raise(SIGKILL);
  if (launched == "fault")
    state = IllegalAddress;
  return state;
}
}
// NOLINTEND(readability-identifier-naming)
