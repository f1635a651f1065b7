// What a configuration means to the toolchain: triple, features, passes and flags.
#pragma once

#include "harness/toolchain/worker/Protocol.h"
#include "oracles/config/Configuration.h"

namespace lanecheck {

/// The first PTX version with everything that the chips can do, such as sm_100's three-input max.
constexpr unsigned newestPtxVersion = 88;

/// Why no function can be lowered this way, if none can.
std::optional<std::string> whyImpossible(const Configuration &configuration);

protocol::Pipeline pipelineFor(const Configuration &configuration,
                               unsigned ptxVersion = newestPtxVersion);

/// The options that make `llc` compile as the pipeline does.
std::vector<std::string> llcOptionsFor(const protocol::Pipeline &pipeline);

/// On LLVM IR, such a strategy is only a hint or an option that the back end follows.
inline bool isUpToBackEnd(Strategy strategy) {
  return strategy == Strategy::Dpp || strategy == Strategy::Iterative;
}

} // namespace lanecheck
