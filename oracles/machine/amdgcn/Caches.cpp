#include "oracles/machine/amdgcn/Caches.h"

#include "oracles/machine/amdgcn/Statement.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static bool hasScopeBits(const Chip &chip) {
  return chip.generation() == 9 && chip.version >= 0x940;
}

Caches::Caches(const Chip &chip, std::optional<Placement> placement)
    : generation(chip.generation()),
      placement(placement.value_or(generation == 9 ? Placement::ComputeUnit
                                                   : Placement::WorkgroupProcessor)) {
  if (chip.version == 0x90a) {
    outerFrom = writesBackFrom = Scope::System;
    widestBypass = Scope::Device;
  } else if (hasScopeBits(chip)) {
    outerFrom = writesBackFrom = Scope::Device;
  } else if (generation > 9) {
    outerFrom = Scope::Device;
    if (generation >= 12)
      writesBackFrom = Scope::System;
  }
}

static bool takeFlag(Statement &statement, StringRef name) {
  return statement.modifier(name).has_value();
}

static Scope scopeOfBits(bool sc1, bool sc0) {
  constexpr Scope scopes[] = {Scope::Wave, Scope::Workgroup, Scope::Device, Scope::System};
  return scopes[2 * sc1 + sc0];
}

static void takeScopeField(Statement &statement, Instruction &instruction) {
  StringRef name = statement.modifier("scope").value_or("SCOPE_CU");
  instruction.scope = StringSwitch<Scope>(name)
                          .Case("SCOPE_CU", Scope::Wave)
                          .Case("SCOPE_SE", Scope::Workgroup)
                          .Case("SCOPE_DEV", Scope::Device)
                          .Case("SCOPE_SYS", Scope::System)
                          .Default(Scope::Thread);
  if (instruction.scope == Scope::Thread)
    statement.refuse(name);
}

void bindScope(Statement &statement, Instruction &instruction) {
  if (statement.generation() >= 12)
    return takeScopeField(statement, instruction);
  instruction.scope = scopeOfBits(takeFlag(statement, "sc1"), takeFlag(statement, "sc0"));
}

/// Returns whether it asks an atomic for its result.
static bool takeTemporalHint(Statement &statement, Instruction &instruction) {
  StringRef hint = statement.modifier("th").value_or("");
  // A cascading atomic reaches its scope only at some later release.
  if (hint.contains("CASCADE") || (!hint.empty() && !hint.starts_with("TH_")))
    statement.refuse(hint);
  if (hint == "TH_LOAD_LU")
    instruction.cachePolicy |= LastUse;
  // The other hints say only how long a line should stay in a cache.
  return hint.ends_with("_RETURN");
}

/// gfx942 and gfx950. Returns whether it asks an atomic for its result.
static bool takeScopeBits(Statement &statement, Instruction &instruction, Action action) {
  // `nt` says only how long a line should stay in a cache.
  takeFlag(statement, "nt");
  bool sc0 = takeFlag(statement, "sc0"), sc1 = takeFlag(statement, "sc1");
  instruction.scope = scopeOfBits(sc1, sc0);
  if (action == Action::Atomic)
    instruction.scope = sc1 ? Scope::System : Scope::Device;
  // A store writes through the cache of its compute unit.
  if (action == Action::Store)
    instruction.scope = std::max(instruction.scope, Scope::Workgroup);
  return sc0;
}

/// Returns whether it asks an atomic for its result.
static bool takeCoherenceBits(Statement &statement, Instruction &instruction, Action action) {
  // `slc` says only how long a line should stay in a cache. So do `glc` on a store, and `dlc`
  // anywhere but on a load of gfx10.
  takeFlag(statement, "slc");
  bool glc = takeFlag(statement, "glc"), dlc = takeFlag(statement, "dlc");
  // Stores and atomics go to L2, and the page tables keep that coherent with the system.
  instruction.scope = Scope::System;
  if (action == Action::Load && !glc)
    instruction.scope = Scope::Wave;
  else if (action == Action::Load && statement.generation() == 10 && !dlc)
    instruction.scope = Scope::Workgroup;
  return glc;
}

void takeCachePolicy(Statement &statement, Instruction &instruction, Action action) {
  const Operand &loaded = instruction.operands[Loaded];
  bool asksForResult = false;
  if (statement.generation() >= 12) {
    takeScopeField(statement, instruction);
    asksForResult = takeTemporalHint(statement, instruction);
  } else if (hasScopeBits(*statement.target.chip) && loaded.kind != Operand::Scalar) {
    asksForResult = takeScopeBits(statement, instruction, action);
  } else {
    asksForResult = takeCoherenceBits(statement, instruction, action);
  }
  if (action == Action::Atomic && asksForResult)
    instruction.cachePolicy |= Returns;
}

} // namespace lanecheck::amdgcn
