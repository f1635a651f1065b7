// What the `.amdhsa_` directives of one kernel tell the hardware.
#pragma once

#include "oracles/machine/amdgcn/Expression.h"

namespace lanecheck::amdgcn {

/// The defaults are the assembler's. Where it needs a count that the text lacks, there is no limit.
struct Descriptor {
  static constexpr uint64_t unstated = UINT32_MAX;

  /// Takes the lines between `.amdhsa_kernel` and its end.
  static Descriptor parse(llvm::StringRef text, Symbols &symbols);

  /// The first line that is not modelled, if any.
  llvm::StringRef unmodelled;

  uint64_t sharedBytes = 0, scratchBytes = 0, argumentBytes = 0;
  uint64_t hasScratch = 0, hasDynamicStack = 0;

  // The user SGPRs, in their order.
  uint64_t hasScratchResource = 0, hasDispatchPointer = 0, hasQueuePointer = 0,
           hasArgumentsPointer = 0, hasDispatchId = 0, hasFlatScratchBase = 0, hasScratchSize = 0;
  uint64_t preloadedWords = 0, firstPreloadedWord = 0;
  uint64_t userScalars = unstated;

  uint64_t hasWorkgroupX = 1, hasWorkgroupY = 0, hasWorkgroupZ = 0, hasWorkgroupInfo = 0;
  /// 0 for x alone, up to 2 for x, y and z.
  uint64_t lastWorkItemAxis = 0;

  uint64_t vectors = unstated, scalars = unstated, accumulatorOffset = unstated;
  uint64_t reservesVcc = 1, reservesFlatScratch = 1, reservesXnackMask = unstated;

  uint64_t roundingF32 = 0, roundingOthers = 0, denormalsF32 = 0, denormalsOthers = 3;
  uint64_t clampsNaNToZero = 1, isIeee = 1;

  uint64_t isWave32 = unstated, usesWorkgroupProcessor = 1, splitsWorkgroups = 0;
};

} // namespace lanecheck::amdgcn
