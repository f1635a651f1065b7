// Repeats a lowering with `mlir-opt`, `mlir-translate`, `opt` and `llc`.
#pragma once

#include "harness/toolchain/Lowering.h"
#include "harness/toolchain/worker/Protocol.h"

namespace lanecheck {

/// A step that the worker took, with its command. `before` is the stage that it started from.
Step stockStepFor(const protocol::Snapshot &snapshot, const Stage *before, Strategy strategy,
                  const protocol::Pipeline &pipeline, const protocol::ToolArguments &arguments);

/// The step's command as a line of a shell script. The two files are given as shell words.
std::string shellLineOf(const Step &step, llvm::StringRef in, llvm::StringRef out);

/// A shell script that lowers as the toolchain did, and writes `out.s`. Where stock tools cannot
/// take a step, it says so, and goes on from the file that `fileNameOf` gives for that stage. The
/// lowering must have kept its stages.
std::string stockCommands(const Lowering &lowering);
/// "patterns.mlir", "middle-end.ll" and so on.
std::string fileNameOf(const Stage &stage);

} // namespace lanecheck
