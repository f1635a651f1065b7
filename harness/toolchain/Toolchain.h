// Lowers source text with the LLVM and MLIR under test, which run in a process of their own.
#pragma once

#include "oracles/config/Configuration.h"

#include <memory>

namespace lanecheck {

struct FunctionToLower {
  std::string name;
  /// The launch size that the compiler is told. Kernels only.
  BlockSize block;
};

/// The program after one step of the pipeline.
struct Stage {
  /// "patterns", "conversion", "translation", "middle-end" or "strategy".
  std::string name;
  Language language = Language::LlvmIr;
  std::string text;
};

struct LoweringRequest {
  /// One module: MLIR, or LLVM IR as text or bitcode.
  llvm::StringRef source;
  Language language = Language::Mlir;
  std::vector<FunctionToLower> functions;
  Configuration configuration;
  bool keepStages = false;
};

struct Lowering {
  enum class Status { Lowered, Declined, Invalid, Crash, Hang };

  Status status = Status::Lowered;
  /// Unless lowered: the toolchain's own words, and the stage and pass that gave up or died.
  std::string message, stage, pass;
  /// A module that holds this function. Functions that were lowered together share it.
  std::shared_ptr<const std::string> assembly;
  /// With `keepStages`: the stages that were completed.
  std::vector<Stage> stages;
};

struct ToolchainOptions {
  /// The processor time that one function may take before it counts as a hang.
  unsigned hangSeconds = 20;
};

/// Use one for each thread.
class Toolchain {
public:
  explicit Toolchain(ToolchainOptions options = {});
  ~Toolchain();

  /// One lowering for each function. They are compiled as one module. If that fails, the failure
  /// is pinned to the functions that fail alone, and the others are lowered without them. An error
  /// means that the toolchain could not be run at all.
  llvm::Expected<std::vector<Lowering>> lower(const LoweringRequest &request);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace lanecheck
