// The one step of the toolchain that a finding is about, taken out of the rest: what it was given,
// the command that repeats it, and what it made.
#pragma once

#include "harness/triage/Failure.h"
#include "oracles/explain/ValueTrail.h"

namespace lanecheck {

struct Exhibit {
  /// The whole way, with its stages.
  Lowering lowering;

  Stage before;
  Step step;
  /// Empty if the step died.
  std::string output;
  /// Nothing for assembly.
  std::optional<Language> outputLanguage;

  /// The finding as `output` shows it, so that its line numbers are that text's.
  Judgement judgement;
  /// To the first wrong output. The first is set only if the step makes IR.
  std::optional<ValueTrail> trailBefore, trailAfter;

  /// `before.ll`, which the folder holds, and `out.s`, which the reproducer writes.
  std::string beforeFile() const;
  std::string outputFile() const;
};

/// `module` is the failure's text, read. Nothing but the lowering is set if the toolchain gave up
/// before it had read the source.
llvm::Expected<Exhibit> exhibitOf(Checker &checker, const SourceModule &module,
                                  const Failure &failure);

/// The lines that are instructions or ops: those that `instructionLines` matches.
std::vector<llvm::StringRef> instructionsIn(llvm::StringRef code);
constexpr llvm::StringLiteral instructionLines = "^[[:space:]]+[a-z@%]";

} // namespace lanecheck
