// Lowers source text with the LLVM and MLIR under test, which run in a process of their own.
#pragma once

#include "harness/toolchain/Patience.h"
#include "harness/toolchain/worker/Protocol.h"
#include "oracles/config/Configuration.h"

#include <memory>
#include <optional>

namespace lanecheck {

struct FunctionToLower {
  std::string name;
  /// The launch size that the compiler is told. Kernels only.
  BlockSize block;
};

/// The program after one step of the pipeline.
struct Stage {
  /// "source" (the function as the toolchain gets it, with its launch size), "patterns",
  /// "conversion", "translation", "middle-end" or "strategy". A stage with nothing to do is left
  /// out.
  std::string name;
  Language language = Language::LlvmIr;
  std::string text;
  /// The pass or the patterns that made it.
  std::string pass;
};

struct LoweringRequest {
  /// One module: MLIR, or LLVM IR as text or bitcode.
  llvm::StringRef source;
  Language language = Language::Mlir;
  std::vector<FunctionToLower> functions;
  Configuration configuration;
  bool keepStages = false;
  /// With `keepStages`: a "middle-end" stage after each pass that changed the module, not only one
  /// after the last.
  bool keepPasses = false;
  bool keepEvents = false;
  Patience patience = Patience::Full;
  /// If not empty, these run in place of the middle end. As for `opt -passes`.
  std::string passes;
  /// Further features of the chip, as for `llc -mattr`.
  std::string features;
  /// Of the optional passes after instruction selection, only the first so many run. An outside
  /// `llc` runs them all.
  std::optional<unsigned> machinePassLimit;
  /// As `llc -verify-machineinstrs`. If that objects, `Lowering::breach` says to what.
  bool verifiesEachPass = false;
};

/// The first complaint of the machine verifier, when it runs after each pass.
struct Breach {
  /// The rule, with the opcode that breaks it or the kind of register that is undefined.
  std::string rule;
  std::string pass;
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
  /// With `keepEvents`: hashes of what the compiler did to it. See worker/Events.h.
  std::vector<uint32_t> events;
  /// With `machinePassLimit`: the passes that it let run, in order.
  std::vector<std::string> machinePasses;
  std::optional<Breach> breach;
};

struct ToolchainOptions {
  /// The processor time that one function may take before it counts as a hang.
  unsigned hangSeconds = 20;
  /// What `ptxas` is given, if it is on the PATH. It costs more than compiling does, so campaigns
  /// should give it only the functions with an instruction form that it has not yet accepted.
  enum class Ptxas { Everything, NewForms, Nothing } ptxas = Ptxas::Everything;
  /// An LLVM and MLIR install or build tree. Empty: the one that lanecheck was built with.
  std::string llvmPrefix;
  /// If not empty, this `llc` is the back end, and no middle end runs.
  std::string llc;
  /// Options as `llc` takes them, and pass plugins as `opt` loads them.
  std::vector<std::string> backendFlags, passPlugins;
  /// The baseline of the speed benchmark: the worker compiles in one go, and checks nothing.
  bool onlyCompiles = false;
};

/// A shell script of stock `mlir-opt`, `mlir-translate`, `opt` and `llc` commands that lower as the
/// worker did. It starts from the earliest file from which stock tools can, writes `out.s`, and
/// says in comments what they cannot do. `stages` are those of a lowering with `keepStages`; the
/// script expects each in the file that `fileNameOf` gives.
std::string stockCommands(const Configuration &configuration, llvm::ArrayRef<Stage> stages,
                          const ToolchainOptions &options = {});
/// "patterns.mlir", "middle-end.ll" and so on.
std::string fileNameOf(const Stage &stage);

/// Use one for each thread. The worker starts up in the background from construction on.
class Toolchain {
public:
  explicit Toolchain(ToolchainOptions options = {});
  ~Toolchain();

  /// One lowering for each function. They are compiled as one module. If that fails, the failure
  /// is pinned to the functions that fail alone, and the others are lowered without them. An error
  /// means that the toolchain could not be run at all.
  llvm::Expected<std::vector<Lowering>> lower(const LoweringRequest &request);

  /// The instructions that the target's assembler rejects, in a text that another compiler made.
  llvm::Expected<std::vector<protocol::Rejection>> rejectionsIn(llvm::StringRef assembly,
                                                                Target target);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace lanecheck
