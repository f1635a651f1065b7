// Lowers every function of a text, for tests.
#pragma once

#include "harness/toolchain/Toolchain.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <gmock/gmock.h>

namespace lanecheck {

using Status = Lowering::Status;

inline LoweringRequest requestFor(llvm::StringRef source, llvm::StringRef target,
                                  Strategy strategy = Strategy::Native) {
  LoweringRequest request = {.source = source,
                             .language =
                                 source.contains("define ") ? Language::LlvmIr : Language::Mlir,
                             .configuration = {llvm::cantFail(Target::parse(target)), strategy}};
  llvm::Regex header("^ *(define [^@]*|gpu.func |func.func )@([a-z0-9_]+)");
  for (llvm::StringRef line : llvm::split(source, '\n'))
    if (llvm::SmallVector<llvm::StringRef> match; header.match(line, &match))
      request.functions.push_back({match[2].str(), {64}});
  return request;
}

inline std::vector<Lowering> lower(const LoweringRequest &request,
                                   const ToolchainOptions &options = {}) {
  return llvm::ExitOnError()(Toolchain(options).lower(request));
}

inline std::string assemblyOf(const LoweringRequest &request,
                              const ToolchainOptions &options = {}) {
  Lowering lowering = lower(request, options).front();
  EXPECT_EQ(lowering.status, Status::Lowered) << lowering.message;
  return lowering.assembly ? *lowering.assembly : "";
}

inline Step lastStepOf(const Lowering &lowering) { return lowering.lastStep.value_or(Step()); }

inline std::vector<Status> statusesOf(const std::vector<Lowering> &lowerings) {
  std::vector<Status> statuses;
  statuses.reserve(lowerings.size());
  for (const Lowering &lowering : lowerings)
    statuses.push_back(lowering.status);
  return statuses;
}

/// A kernel that applies `op`, such as `gpu.subgroup_reduce add %v uniform`, to one value a lane.
inline std::string kernel(const std::string &name, const std::string &op, const std::string &type) {
  std::string memref = "memref<64x" + type + ">";
  return "gpu.func @" + name + "(%m: " + memref + ") kernel {\n  %t = gpu.thread_id x\n" +
         "  %v = memref.load %m[%t] : " + memref + "\n  %r = " + op + " : (" + type + ") -> " +
         type + "\n  memref.store %r, %m[%t] : " + memref + "\n  gpu.return\n}\n";
}

inline std::string gpuModule(const std::string &kernels) {
  return "gpu.module @m {\n" + kernels + "}\n";
}

} // namespace lanecheck
