// The few functions and constants of CUDA's driver API that the runner needs. They are declared
// here and found at run time, so the build needs no CUDA. A test compares them with `cuda.h`.
#pragma once

#include <cstddef>
#include <string>

namespace lanecheck::hardware {

class Driver {
  /// First, because the functions are looked up in it.
  void *library;
  void *find(const char *symbol) const;

public:
  using Result = int;
  using Address = unsigned long long;
  /// A context, a module, a function or a stream.
  using Handle = void *;

  static constexpr Result success = 0, unsupportedPtxVersion = 222, launchTimeout = 702;
  static constexpr int capabilityMajor = 75, capabilityMinor = 76;
  static constexpr int jitErrorLog = 5, jitErrorLogSize = 6;

  template <typename... Parameters>
  struct Function {
    using Type = Result(Parameters...);
    Function(const Driver *driver, const char *symbol)
        : driver(driver), symbol(symbol), attempt(reinterpret_cast<Type *>(driver->find(symbol))) {}

    /// Throws if it fails.
    void operator()(Parameters... arguments) const { driver->check(attempt(arguments...), symbol); }

    const Driver *driver;
    const char *symbol;
    Type *attempt;
  };

  /// Throws if the library or one of the functions is missing. It is never unloaded.
  explicit Driver(const std::string &path);
  Driver(const Driver &) = delete;

  /// `CUDA_ERROR_NO_DEVICE`.
  std::string nameOf(Result result) const;
  void check(Result result, const char *symbol) const;

  Function<Result, const char **> getErrorName{this, "cuGetErrorName"};
  Function<unsigned> init{this, "cuInit"};
  Function<int *> getVersion{this, "cuDriverGetVersion"};
  Function<int *, int> getDevice{this, "cuDeviceGet"};
  Function<char *, int, int> getName{this, "cuDeviceGetName"};
  Function<int *, int, int> getAttribute{this, "cuDeviceGetAttribute"};
  Function<Handle *, int> retainContext{this, "cuDevicePrimaryCtxRetain"};
  Function<Handle> setContext{this, "cuCtxSetCurrent"};
  Function<> synchronize{this, "cuCtxSynchronize"};
  Function<Handle *, const void *, unsigned, int *, void **> loadModule{this, "cuModuleLoadDataEx"};
  Function<Handle> unloadModule{this, "cuModuleUnload"};
  Function<Handle *, Handle, const char *> getKernel{this, "cuModuleGetFunction"};
  Function<Address *, size_t *, Handle, const char *> getVariable{this, "cuModuleGetGlobal_v2"};
  Function<Address *, size_t> allocate{this, "cuMemAlloc_v2"};
  Function<Address> release{this, "cuMemFree_v2"};
  Function<Address, const void *, size_t> copyToDevice{this, "cuMemcpyHtoD_v2"};
  Function<void *, Address, size_t> copyToHost{this, "cuMemcpyDtoH_v2"};
  /// The grid, the block, dynamic shared memory, the stream, the arguments, and no extras.
  Function<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle,
           void **, void **>
      launch{this, "cuLaunchKernel"};
};

} // namespace lanecheck::hardware
