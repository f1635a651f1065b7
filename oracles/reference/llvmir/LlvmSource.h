// Reads a module of LLVM IR, as text or bitcode.
#pragma once

#include "oracles/reference/Source.h"

namespace lanecheck::reference {

/// What both vendors' layouts agree on, for a module that names no target.
constexpr llvm::StringRef commonLayout = "e-i64:64-v16:16-v32:32-n32:64";

llvm::Expected<std::unique_ptr<Source>> readLlvmIr(llvm::MemoryBufferRef text);

} // namespace lanecheck::reference
