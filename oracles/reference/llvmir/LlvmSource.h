// Reads a module of LLVM IR, as text or bitcode.
#pragma once

#include "oracles/reference/Source.h"

namespace lanecheck::reference {

llvm::Expected<std::unique_ptr<Source>> readLlvmIr(llvm::MemoryBufferRef text);

} // namespace lanecheck::reference
