// Where the order of a wave's memory accesses meets the ABI.
#pragma once

#include <cstdint>

namespace lanecheck::amdgcn {

class Wavefront;

/// Where the waves of one workgroup may run, and so which caches they share.
enum class Placement : uint8_t {
  /// On one compute unit: before gfx10, or in CU mode.
  ComputeUnit,
  /// On both compute units of a workgroup processor: WGP mode, the default from gfx10.
  WorkgroupProcessor,
  /// On any compute units: `tgsplit` of gfx90a and later.
  Split,
};

/// Call before the wave starts. Without it, the placement is LLVM's default for the chip.
void setPlacement(Wavefront &wave, Placement placement);
/// Call before a wave starts a plain function: its caller may have left any access outstanding.
void enterFromCaller(Wavefront &wave);
/// Call when the wave has returned from a plain function.
void returnToCaller(Wavefront &wave);

} // namespace lanecheck::amdgcn
