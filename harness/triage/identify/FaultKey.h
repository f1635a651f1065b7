// What tells one fault from another. Two reduced cases are one finding when their keys are equal,
// so a key holds all that points to the cause, and nothing that only belongs to one case.
#pragma once

#include "harness/triage/Failure.h"

#include "llvm/Support/JSON.h"

#include <set>

namespace lanecheck {

/// A key in a saved finding is also a pattern. There `*` in a message, a rule or an operation
/// stands for any text, and what is unset fits anything. `a|b` is either operation, and `a|` is
/// optional.
struct FaultKey {
  Verdict verdict = Verdict::WrongCode;
  /// Unset only in the outline of a result that is not yet blamed.
  std::optional<StageKind> stage;
  std::optional<std::string> pass;
  /// Unset in the stages that all targets share.
  std::optional<Vendor> vendor;
  /// Only in the back end, which has many faults to a pass, and with a rule.
  Symptom symptom = Symptom::None;
  /// See `signatureOf`.
  std::string message;
  /// With a symptom, the rule of the chip or of the memory model that the code breaks. Without one,
  /// that of the machine verifier.
  std::optional<std::string> rule;
  /// `fmul`, `fptrunc f16`. Empty if the message or the rule says enough.
  std::set<std::string> operations;
  /// What else the fault needs: `in a loop`, `GlobalISel`.
  std::set<std::string> features;
  /// The id of a finding that has the same key but for this, and was shown to be another fault.
  std::string unlike;

  bool operator==(const FaultKey &) const = default;

  /// `wrong-code-1c9e04d7`. It is the same in every run and on every machine.
  std::string id() const;
  /// One line, for people.
  std::string title() const;

  /// Whether this pattern allows all of the key but its operations and features.
  bool fitsOutlineOf(const FaultKey &key) const;
  /// Whether it allows the whole key.
  bool matches(const FaultKey &key) const;
  /// Whether a case with these has all that the pattern needs, if perhaps much more.
  bool isContainedIn(const std::set<std::string> &caseOperations,
                     const std::set<std::string> &caseFeatures) const;
};

llvm::json::Value toJSON(const FaultKey &key);
bool fromJSON(const llvm::json::Value &value, FaultKey &key, llvm::json::Path path);

/// What a result shows of its key before it is reduced or blamed.
FaultKey outlineOf(const Result &result);
/// For a failure that is reduced and blamed.
FaultKey keyOf(const Failure &failure);

/// `wrong-code-1c9e04d7`, by a hash of the text.
std::string idOf(Verdict verdict, llvm::StringRef text);

inline std::string titleOf(const Failure &failure) { return keyOf(failure).title(); }
/// The title of a crash or of invalid code whose message is enough to tell its cause.
std::optional<std::string> titleFromMessage(const Result &result);

/// The way in which a value is wrong, as far as that stays the same among the cases of one fault.
Symptom kindOfSymptom(Symptom symptom);

/// Where the options and the launch depart from the plainest ones.
std::set<std::string> featuresOf(const Case &subject);
/// `gfx11`. Each generation has its own rules. Empty for NVIDIA.
std::set<std::string> generationOf(Target target);

} // namespace lanecheck
