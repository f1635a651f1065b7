#include "harness/hardware/runner/Driver.h"

#include <gtest/gtest.h>

#if __has_include(<cuda.h>)
#include <cuda.h>

using lanecheck::hardware::Driver;

namespace {

/// Whether a call passes the two in the same way, and they lead to things of one size.
template <typename Ours, typename Theirs>
constexpr bool passesAlike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using OurTarget = std::remove_pointer_t<Ours>;
    if constexpr (std::is_void_v<OurTarget>)
      return true;
    else
      return passesAlike<OurTarget, std::remove_pointer_t<Theirs>>();
  } else {
    return std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> && sizeof(Ours) == sizeof(Theirs);
  }
}

template <typename... Ours, typename... Theirs>
void expectSame(const Driver::Function<Ours...> &ours, CUresult (*)(Theirs...),
                const char *symbol) {
  static_assert(passesAlike<Driver::Result, CUresult>() && (passesAlike<Ours, Theirs>() && ...));
  EXPECT_STREQ(ours.symbol, symbol);
}

// The header's macros turn a name into its current symbol, as `cuMemAlloc_v2`.
#define TEXT_OF(symbol) #symbol
#define EXPECT_DECLARED(ours, theirs)                                                              \
  expectSame(driver.ours, static_cast<decltype(&(theirs))>(nullptr), TEXT_OF(theirs))

TEST(Driver, IsDeclaredAsInCudasHeader) {
  Driver driver(MOCK_DRIVER);
  EXPECT_DECLARED(getErrorName, cuGetErrorName);
  EXPECT_DECLARED(init, cuInit);
  EXPECT_DECLARED(getVersion, cuDriverGetVersion);
  EXPECT_DECLARED(getDevice, cuDeviceGet);
  EXPECT_DECLARED(getName, cuDeviceGetName);
  EXPECT_DECLARED(getAttribute, cuDeviceGetAttribute);
  EXPECT_DECLARED(retainContext, cuDevicePrimaryCtxRetain);
  EXPECT_DECLARED(setContext, cuCtxSetCurrent);
  EXPECT_DECLARED(synchronize, cuCtxSynchronize);
  EXPECT_DECLARED(loadModule, cuModuleLoadDataEx);
  EXPECT_DECLARED(unloadModule, cuModuleUnload);
  EXPECT_DECLARED(getKernel, cuModuleGetFunction);
  EXPECT_DECLARED(getVariable, cuModuleGetGlobal);
  EXPECT_DECLARED(allocate, cuMemAlloc);
  EXPECT_DECLARED(release, cuMemFree);
  EXPECT_DECLARED(copyToDevice, cuMemcpyHtoD);
  EXPECT_DECLARED(copyToHost, cuMemcpyDtoH);
  EXPECT_DECLARED(launch, cuLaunchKernel);

  EXPECT_EQ(Driver::success, CUDA_SUCCESS);
  EXPECT_EQ(Driver::unsupportedPtxVersion, CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  EXPECT_EQ(Driver::launchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT);
  EXPECT_EQ(Driver::capabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  EXPECT_EQ(Driver::capabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  EXPECT_EQ(Driver::jitErrorLog, CU_JIT_ERROR_LOG_BUFFER);
  EXPECT_EQ(Driver::jitErrorLogSize, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
}

} // namespace

#else

TEST(Driver, IsDeclaredAsInCudasHeader) { GTEST_SKIP() << "there is no cuda.h"; }

#endif
