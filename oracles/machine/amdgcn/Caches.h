// The caches between a wave and those who share its memory, and the modifiers that get past them.
// The facts are from the "Memory Model" sections of AMDGPUUsage, and the manuals' cache controls.
#pragma once

#include "oracles/config/Target.h"
#include "oracles/machine/amdgcn/Instruction.h"

#include <optional>

namespace lanecheck::amdgcn {

class Statement;

/// Where the waves of one workgroup may run, and so which caches they share.
enum class Placement : uint8_t {
  /// On one compute unit: before gfx10, or in CU mode.
  ComputeUnit,
  /// On both compute units of a workgroup processor: WGP mode, the default from gfx10.
  WorkgroupProcessor,
  /// On any compute units: `tgsplit` of gfx90a and later.
  Split,
};

/// The inner caches are the vector cache of a compute unit, and the scalar cache. Outer ones lie
/// behind those: GL1, or an L2 that not everyone shares.
struct Caches {
  /// Without a placement, it is LLVM's default for the chip.
  Caches(const Chip &chip, std::optional<Placement> placement);

  /// Whether someone in the scope reaches memory without passing this wave's vector cache.
  bool hasVectorCache(Scope scope) const {
    return scope > Scope::Workgroup || placement != Placement::ComputeUnit;
  }
  bool hasOuterCache(Scope scope) const { return outerFrom && scope >= *outerFrom; }
  /// Whether a store can be done and yet hidden from someone in the scope.
  bool needsWriteBack(Scope scope) const { return writesBackFrom && scope >= *writesBackFrom; }
  /// Whether all in the scope see a wave's vector accesses in program order, with no wait. From
  /// gfx10 on, a barrier or an LDS access overtakes them even in CU mode.
  bool keepsVectorOrder(Scope scope) const { return generation == 9 && !hasVectorCache(scope); }

  unsigned generation;
  Placement placement;
  std::optional<Scope> outerFrom, writesBackFrom;
  /// The widest scope whose caches an access can get past by its own modifiers.
  Scope widestBypass = Scope::System;
};

/// What an instruction does to memory.
enum class Action : uint8_t { Load, Store, Atomic };

/// The bits of `Instruction::cachePolicy`.
enum CachePolicy : uint8_t {
  /// The load discards a dirty line.
  LastUse = 1,
  /// The atomic gives the old value.
  Returns = 2,
};

/// Sets `scope` and `cachePolicy` from the modifiers of an access outside LDS.
void takeCachePolicy(Statement &statement, Instruction &instruction, Action action);
/// Binds an invalidation or write-back that names its scope.
void bindScope(Statement &statement, Instruction &instruction);

} // namespace lanecheck::amdgcn
