#include "harness/hardware/runner/Driver.h"

#include <dlfcn.h>
#include <stdexcept>

namespace lanecheck::hardware {

static void *requireLoaded(void *address) {
  if (!address)
    throw std::runtime_error(std::string("cannot load the CUDA driver: ") + dlerror());
  return address;
}

Driver::Driver(const std::string &path) : library(requireLoaded(dlopen(path.c_str(), RTLD_NOW))) {}

void *Driver::find(const char *symbol) const { return requireLoaded(dlsym(library, symbol)); }

std::string Driver::nameOf(Result result) const {
  const char *name = nullptr;
  return getErrorName.attempt(result, &name) == success && name
             ? name
             : "CUDA error " + std::to_string(result);
}

void Driver::check(Result result, const char *symbol) const {
  if (result != success)
    throw std::runtime_error(symbol + (" gave " + nameOf(result)));
}

} // namespace lanecheck::hardware
