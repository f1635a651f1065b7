// CUDA, HIP and OpenCL sources. clang's IR for their device code, before its optimiser, is what
// they mean, so the whole middle end is under test.
#pragma once

#include "oracles/config/Target.h"

#include <optional>

namespace lanecheck {

enum class KernelLanguage { Cuda, Hip, OpenCl };

/// By the extension: `.cu`, `.hip` or `.cl`.
std::optional<KernelLanguage> kernelLanguageOf(llvm::StringRef path);

/// None for a language of both vendors.
std::optional<Vendor> vendorOf(KernelLanguage language);

/// The text of the IR, with calls inlined and local variables in registers. CUDA and HIP are each
/// compiled as the other for the other's vendor. clang's diagnostics go to standard error.
llvm::Expected<std::string> compileDeviceCode(llvm::StringRef path, KernelLanguage language,
                                              Target target, llvm::ArrayRef<std::string> flags);

} // namespace lanecheck
