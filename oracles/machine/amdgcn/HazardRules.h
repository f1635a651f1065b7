// What each chip leaves to software: the tables of `docs/hazards.md`.
#pragma once

#include "oracles/config/Target.h"
#include "oracles/machine/amdgcn/HazardRoles.h"

#include <vector>

namespace lanecheck::amdgcn {

struct Module;

/// The chips from one version to another.
struct Chips {
  unsigned first, last;
  bool contains(Target target) const {
    return first <= target.chip->version && target.chip->version <= last;
  }
};

/// A producer and a consumer that must not follow each other closely.
struct WaitRule {
  Chips chips;
  /// The producer has all of these roles, and the consumer one of those.
  Roles producer, consumer;
  bool (*dependsOn)(const Issued &producer, const Issued &consumer);
  uint8_t waitStates;
  /// What goes wrong without them.
  const char *effect;
  /// The instructions that count as wait states, and what to call one.
  Roles counted = role::AnyUnit;
  const char *unit = "wait state";
  /// One of these, or a wait for the vector ALU's results, stands for all the wait states.
  Roles drainedBy = 0;
  /// So do two of these.
  Roles drainedByTwo = 0;
  /// If there are any, the rule holds only directly after an instruction with one of these.
  Roles onlyAfter = 0;
  /// The manual can be read either way. `effect` then says what a pass takes for granted.
  bool isDisputed = false;
};

/// When a scalar register cannot be read until `s_wait_alu` has waited for its last write.
enum class ScalarExposure : uint8_t {
  Never,
  /// If the vector ALU has read the value before that one as a lane mask.
  AfterMaskRead,
  /// If the vector ALU has ever read either register of its pair.
  AfterAnyRead,
};

struct HazardRules {
  /// `mayReplay`: the code may run with XNACK, which repeats memory instructions after a page
  /// fault.
  HazardRules(Target target, bool mayReplay);

  std::vector<const WaitRule *> waits;
  ScalarExposure scalarExposure = ScalarExposure::Never;
  bool hasPartialForwarding = false;
  /// The instructions of another kind that the manual, in all its passages, allows in a clause.
  Roles fillsClause = role::Nop;
};

/// Registers that one instruction must not combine.
struct OperandRule {
  Chips chips;
  /// The instruction has all of these.
  Roles roles;
  bool (*isBroken)(const Module &, const Issued &);
  /// What the instruction needs; of a disputed rule, what a pass takes for granted.
  const char *text;
  /// The manual has the rule, but AMD's own compiler breaks it in everyday code.
  bool isDisputed = false;
};

/// Null if the instruction breaks none.
const OperandRule *findBrokenRule(const Module &module, const Issued &issued);

/// Whether a 64-bit multiply-add may find its own result in the high word of its addend. That is
/// harmless where only the low word of the result is used, and LLVM counts on it.
bool mayOverwriteAddend(Target target, const Issued &issued);

} // namespace lanecheck::amdgcn
