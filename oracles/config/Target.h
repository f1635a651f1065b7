// The chips that lanecheck knows, and the shape of a launch.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <array>
#include <string>
#include <vector>

namespace lanecheck {

enum class Vendor { Nvidia, Amd };

struct Chip {
  llvm::StringLiteral name;
  Vendor vendor;
  /// NVIDIA: the compute capability, 90 for sm_90. AMD: the name's digits in hex, 0x90a for gfx90a.
  unsigned version;
  unsigned defaultWaveSize;
  bool hasBothWaveSizes;

  /// The AMD generation: 9, 10, 11 or 12.
  unsigned generation() const { return (version >> 12) * 10 + ((version >> 8) & 0xf); }
};

llvm::ArrayRef<Chip> allChips();

/// A chip in one of its wave sizes, written `sm_90`, `gfx1100` or `gfx1100:wave64`.
struct Target {
  const Chip *chip = nullptr;
  unsigned waveSize = 0;

  /// On failure the message lists the valid choices.
  static llvm::Expected<Target> parse(llvm::StringRef text);
  std::string name() const;
  bool isAmd() const { return chip->vendor == Vendor::Amd; }
  bool operator==(const Target &) const = default;
};

std::vector<Target> allTargets();

/// The size of a workgroup, written `X[,Y[,Z]]`.
struct BlockSize {
  static constexpr unsigned maxThreads = 1024;
  unsigned x = 1, y = 1, z = 1;

  static llvm::Expected<BlockSize> parse(llvm::StringRef text);
  std::string name() const;
  unsigned threads() const { return x * y * z; }
  std::array<unsigned, 3> sizes() const { return {x, y, z}; }
  bool operator==(const BlockSize &) const = default;
};

/// The number of workgroups, written `X[,Y[,Z]]`.
struct GridSize {
  /// The most that a user may ask for, as each of them runs.
  static constexpr unsigned maxWorkgroups = 4096;
  unsigned x = 1, y = 1, z = 1;

  static llvm::Expected<GridSize> parse(llvm::StringRef text);
  std::string name() const;
  uint64_t workgroups() const { return uint64_t{x} * y * z; }
  std::array<unsigned, 3> sizes() const { return {x, y, z}; }
  bool operator==(const GridSize &) const = default;
};

} // namespace lanecheck
