// Finds the first step of the toolchain after which a program is wrong. The reference interpreter
// runs each stage's IR in place of the assembly. Where the toolchain died, it says where.
#pragma once

#include "harness/check/Checker.h"

namespace lanecheck {

struct Blame {
  /// A `Stage::name`, or "back-end".
  std::string stage;
  /// For wrong code from the back end, empty unless `narrowBackEndBlame` has named one.
  std::string pass;
  /// If the stages just before could not be judged, the fault may be theirs: why they could not.
  std::string doubt;
  /// What the pass was given. Empty if the toolchain died.
  Stage before;
  /// Set by `narrowBackEndBlame` if the code is right without this feature of the chip.
  std::string feature;

  bool isBackEnd() const { return stage == "back-end"; }
  /// The fault is in `opt` or `llc`, so LLVM IR is all that it takes to show it.
  bool isInLlvm() const { return isBackEnd() || stage == "middle-end"; }
  /// "middle-end (vector-combine)".
  std::string name() const { return pass.empty() ? stage : stage + " (" + pass + ")"; }
};

/// False for a finding that is a bad access, or the use of an undefined value.
bool isWrongValue(const Judgement &finding);

/// A value outside its `range` is poison. The ROCDL conversion makes some for each lane id in
/// wave64.
Stage withoutRanges(Stage stage);

/// `result` is a finding in this text.
llvm::Expected<Blame> findBlame(Checker &checker, llvm::StringRef text, Language language,
                                const Result &result);

/// For wrong code from the back end. Names the optional pass after instruction selection that, as
/// they are let run one by one, turns right code into wrong. Failing that, or for invalid code, it
/// may name a feature.
llvm::Error narrowBackEndBlame(Checker &checker, llvm::StringRef text, Language language,
                               const Result &result, Blame &blame);

} // namespace lanecheck
