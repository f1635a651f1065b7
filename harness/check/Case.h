// A case is one function under one configuration, and a result is what came of it. Both are plain
// data: they outlive the module that they speak of, and can move between threads.
#pragma once

#include "harness/toolchain/Lowering.h"
#include "oracles/config/Configuration.h"
#include "oracles/judge/Judge.h"

namespace llvm {
class raw_ostream;
namespace json {
class Object;
} // namespace json
} // namespace llvm

namespace lanecheck {

struct Case {
  std::string function;
  Configuration configuration;
  /// One full wave for a plain function.
  BlockSize block;
  /// A saved counterexample, tried before any other input.
  std::string knownInput;
  /// The user gave that input, so it is used or refused. Never set in the subject of a result,
  /// which shrinking and blame go on to change.
  bool isInputGiven = false;
  /// See `Trial::usesSolver`.
  bool usesSolver = true;
  /// See `Trial::triesFewInputs`.
  bool triesFewInputs = false;
  Patience patience = Patience::Full;
  uint64_t maxSourceSteps = stepsOfLongRun;
  /// See `Trial::grid`.
  std::optional<GridSize> grid;
  /// `block` is only the first that is judged. Never set in the subject of a result, which has the
  /// block that shows its finding.
  bool isBlockOpen = false;
  Tweaks tweaks;
  /// What the middle end made must refine the source too, even if the assembly is right.
  bool judgesIr = true;
  /// By name: the values of pinned arguments, as the user wrote them.
  std::map<std::string, std::string> arguments;
  std::optional<uint64_t> sharedBytes;
};

/// The verdict may be any: where the toolchain gave no assembly, `reason` is the first line of its
/// message and `details` the rest.
struct Result : Judgement {
  Case subject;
  /// The reduction ops in the function, as `gpu.all_reduce add i32`.
  std::vector<std::string> reductions;
  /// Where the toolchain gave up or died.
  std::optional<StageKind> stage;
  std::string pass;
  /// The finding is in what the middle end made, and the assembly does not show it.
  bool isOnlyInIr = false;
  /// See `recordOf`.
  std::vector<std::string> toolchain;
};

llvm::StringRef nameOf(Selector selector);
/// `mlir` or `ll`.
llvm::StringRef extensionOf(Language language);

/// The options that select this configuration and launch: `--target gfx942 --strategy dpp ...`.
std::string optionsOf(const Case &subject);

/// `middle-end, pass instcombine`. Empty if the result has no stage.
std::string placeOf(const Result &result);

/// The fields of `check --json`, apart from `file`.
llvm::json::Object toJson(const Result &result);

/// A line with the verdict, the case and the reason, then a finding's details and the notes.
void printResult(llvm::raw_ostream &out, const Result &result);

} // namespace lanecheck
