// The kinds of toolchain. The options must outlive each.
#pragma once

#include "harness/toolchain/Toolchain.h"

namespace lanecheck {

/// LLVM and MLIR as libraries in the worker, with upstream's pipeline or the user's.
std::unique_ptr<Adapter> upstreamAdapter(const ToolchainOptions &options);
/// The same up to the back end, which is someone else's `llc`.
std::unique_ptr<Adapter> llcAdapter(const ToolchainOptions &options);
/// Any program that reads a source, and writes assembly or IR.
std::unique_ptr<Adapter> commandAdapter(const ToolchainOptions &options);
/// The Triton that a Python interpreter imports.
std::unique_ptr<Adapter> tritonAdapter(const ToolchainOptions &options);
/// Answers each request with the assembly or the IR that the user gave.
std::unique_ptr<Adapter> givenCodeAdapter(const ToolchainOptions &options);

} // namespace lanecheck
