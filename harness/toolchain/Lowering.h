// What a toolchain is asked to lower, and what comes of it.
#pragma once

#include "harness/toolchain/Patience.h"
#include "harness/toolchain/worker/StageKind.h"
#include "oracles/config/Configuration.h"

#include <memory>

namespace lanecheck {

inline llvm::StringRef nameOf(StageKind kind) { return stageNames[static_cast<size_t>(kind)]; }

/// One step of a toolchain.
struct Step {
  StageKind kind = StageKind::Source;
  /// The pass or the patterns that it runs.
  std::string pass;
  /// With `keepStages`: the stock command that does the same, from the file `{in}` to `{out}`.
  /// Empty if there is none.
  std::vector<std::string> command;
  /// What that command gives to `opt -passes` or `mlir-opt --pass-pipeline`.
  std::string passes;
  enum class Fidelity {
    Exact,
    /// The command is the nearest that there is, and may make something else.
    Nearest,
    /// The next step does this as a part of its own work, and starts from the stage before.
    Preview,
  } fidelity = Fidelity::Exact;
};

/// The program after a step.
struct Stage : Step {
  Language language = Language::LlvmIr;
  std::string text;
};

/// Changes to the toolchain for one case, which tell what a fault depends on.
struct Tweaks {
  /// If not empty, these run in place of the middle end. As for `opt -passes`.
  std::string passes;
  /// Further features of the chip, as for `llc -mattr`.
  std::string features;
  /// Further options of LLVM, as `name=value`.
  std::vector<std::string> flags;
  /// Optional passes of the middle end or the back end that are left out.
  std::vector<std::string> skippedPasses;
  /// Of the optional passes after instruction selection, only the first so many run.
  std::optional<unsigned> machinePassLimit;
  /// As `llc -verify-machineinstrs`. If that objects, `Lowering::breach` says to what.
  bool verifiesEachPass = false;

  bool operator==(const Tweaks &) const = default;
};

struct FunctionToLower {
  std::string name;
  /// The launch size that the compiler is told. Kernels only.
  BlockSize block;
};

struct LoweringRequest {
  /// One module: MLIR, or LLVM IR as text or bitcode.
  llvm::StringRef source;
  Language language = Language::Mlir;
  std::vector<FunctionToLower> functions;
  Configuration configuration;
  bool keepStages = false;
  /// With `keepStages`: a stage after each pass of the middle end or of the user's pipeline that
  /// changed the module, not only one after the last.
  bool keepPasses = false;
  bool keepEvents = false;
  Patience patience = Patience::Full;
  /// A toolchain ignores those that it cannot follow.
  Tweaks tweaks;
};

/// The first complaint of the machine verifier, when it runs after each pass.
struct Breach {
  /// The rule, with the opcode that breaks it or the kind of register that is undefined.
  std::string rule;
  std::string pass;
};

/// A module of IR. Functions that were lowered together share its text.
struct SharedIr {
  std::shared_ptr<const std::string> text;
  Language language = Language::LlvmIr;
};

struct Lowering {
  /// `Undecided`: nothing is known of what the toolchain would do.
  enum class Status { Lowered, Declined, Undecided, Invalid, Crash, Hang };

  Status status = Status::Lowered;
  /// Unless lowered: the toolchain's own words. Otherwise perhaps a remark for the user.
  std::string message;
  /// The step that made the assembly, or gave up, or died.
  std::optional<Step> lastStep;
  /// A module that holds this function. Functions that were lowered together share it.
  std::shared_ptr<const std::string> assembly;
  /// The dynamic shared memory that the toolchain says a launch needs.
  std::optional<uint64_t> sharedBytes;
  /// What the middle end made. For a toolchain that makes no assembly, its output.
  SharedIr ir;
  /// With `keepStages`: the steps before the last, with what each made. The first is the source. A
  /// step with nothing to do is left out.
  std::vector<Stage> stages;
  /// With `keepEvents`: hashes of what the compiler did to it. See worker/Events.h.
  std::vector<uint32_t> events;
  /// With `machinePassLimit`: the passes that it let run, in order.
  std::vector<std::string> machinePasses;
  std::optional<Breach> breach;
};

} // namespace lanecheck
