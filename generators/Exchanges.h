// The ways to move a value between the lanes of a wave, for the ops that are written out.
#pragma once

#include "generators/Context.h"

namespace lanecheck::gen {

/// The lanes that are combined.
unsigned clusterOf(const Context &context);
/// From the count of the lanes below, as device libraries do it, or from the thread id.
Value amdLaneId(Context &context);

/// Moves a value of up to 64 bits as one or two i32.
Value moveAsWords(Writer &writer, const Value &value,
                  llvm::function_ref<Value(const Value &)> move);
/// For the intrinsics that take any value of 16, 32 or 64 bits.
Value moveWhole(Writer &writer, const Value &value, llvm::function_ref<Value(const Value &)> move);

/// The value that is received, and whether the lane that it comes from exists.
std::pair<Value, Value> gpuShuffle(Writer &writer, llvm::StringRef mode, const Value &value,
                                   const Value &offset);
Value nvvmShuffle(Context &context, llvm::StringRef mode, const Value &value, const Value &offset);
Value bpermute(Writer &writer, const Value &word, const Value &lane);

struct DppControl {
  unsigned pattern;
  unsigned rowMask = 0xf;
  /// Whether every lane receives a value, so that the old one is never seen.
  bool isTotal = true;
};

namespace dpp {
constexpr unsigned swapNeighbours = 0xb1, swapPairs = 0x4e, rowShiftLeft = 0x100,
                   rowShiftRight = 0x110, rowRotateRight = 0x120, waveShiftRight = 0x138,
                   rowMirror = 0x140, rowHalfMirror = 0x141, rowBroadcast15 = 0x142,
                   rowBroadcast31 = 0x143, rowXorMask = 0x160;
/// For the distances 1, 2, 4 and 8.
constexpr unsigned butterfly[] = {swapNeighbours, swapPairs, rowHalfMirror, rowMirror};
/// The last lane of a row or a half goes to the next one. `distance` is 16 or 32.
constexpr DppControl acrossRows(unsigned distance) {
  return {distance == 16 ? rowBroadcast15 : rowBroadcast31, distance == 16 ? 0xaU : 0xcU, false};
}
} // namespace dpp

Value moveByDpp(Context &context, const Value &word, const Value &old, DppControl control);

} // namespace lanecheck::gen
