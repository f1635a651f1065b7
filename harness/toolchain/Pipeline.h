// What a configuration means to LLVM and MLIR: triple, features, flags, and the list of steps. This
// is the only place that says in what order they run.
#pragma once

#include "harness/toolchain/Lowering.h"
#include "harness/toolchain/ToolchainOptions.h"
#include "harness/toolchain/worker/Protocol.h"

namespace lanecheck {

/// The first PTX version with everything that the chips can do, such as sm_100's three-input max.
constexpr unsigned newestPtxVersion = 88;

protocol::Pipeline pipelineFor(const Configuration &configuration,
                               const ToolchainOptions &options = {}, const Tweaks &tweaks = {},
                               unsigned ptxVersion = newestPtxVersion);

/// The job that takes the request's source through those steps.
protocol::Job jobFor(const LoweringRequest &request, protocol::Pipeline pipeline);

/// The options that make `llc` compile as the pipeline does.
std::vector<std::string> llcOptionsFor(const protocol::Pipeline &pipeline);

/// Fills in `{chip}`, `{triple}` and `{wave}`.
std::string withTarget(llvm::StringRef text, const protocol::Pipeline &pipeline);

} // namespace lanecheck
