// Finds the first step of the toolchain after which a program is wrong. The reference interpreter
// runs each stage's IR in place of the assembly. Where the toolchain died, it says where.
#pragma once

#include "harness/check/Checker.h"

namespace lanecheck {

struct Blame {
  StageKind stage = StageKind::BackEnd;
  /// For wrong code from the back end, empty unless `narrowBackEndBlame` has named one.
  std::string pass;
  /// If the stages just before could not be judged, the fault may be theirs: why they could not.
  std::string doubt;
  /// What the pass was given. Empty if the toolchain died.
  Stage before;
  /// Set by `narrowBackEndBlame` if the code is right without this feature of the chip.
  std::string feature;
  /// Set by `narrowBackEndBlame` if `pass` is the first to break a rule of the machine verifier.
  std::string brokenRule;
  /// What the pass made allows the wrong result among right ones, by a flag too many or a value
  /// left open.
  bool onlyAllowsIt = false;

  /// If `doubt` begins at a pass of an MLIR pipeline: the blame that would be that pass's.
  std::shared_ptr<const Blame> ofDoubtedPass;
  /// For a pass of an MLIR pipeline: the toolchain can leave it out, and the code is then right.
  bool isRightWithoutPass = false;

  bool isBackEnd() const { return stage == StageKind::BackEnd; }
  /// The fault is in `opt` or `llc`, so LLVM IR is all that it takes to show it.
  bool isInLlvm() const { return isBackEnd() || stage == StageKind::MiddleEnd; }
  /// "middle-end (vector-combine)".
  std::string name() const { return nameOf(stage).str() + (pass.empty() ? "" : " (" + pass + ")"); }
};

/// False for a finding that is a bad access, or the use of an undefined value.
bool isWrongValue(const Judgement &finding);

/// A value outside its `range` is poison. The ROCDL conversion makes some for each lane id in
/// wave64.
Stage withoutRanges(Stage stage);

/// `result` is a finding in this text.
llvm::Expected<Blame> findBlame(Checker &checker, llvm::StringRef text, Language language,
                                const Result &result);

/// For a failure of the back end. Names the first pass after which the machine verifier objects.
/// Failing that, for wrong code, it names the optional pass after instruction selection that turns
/// right code into wrong as they are let run one by one. Failing that too, it may name a feature.
llvm::Error narrowBackEndBlame(Checker &checker, llvm::StringRef text, Language language,
                               const Result &result, Blame &blame);

/// The failure's case, to be tried on its own input and without the solver.
Case onKnownInput(const Result &result);

} // namespace lanecheck
