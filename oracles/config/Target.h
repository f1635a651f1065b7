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
  enum Trait : uint8_t {
    /// Campaigns use it when they are given no target.
    Sampled = 1,
    /// LLVM's Feature1_5xVGPRs.
    LargeRegisterFile = 2,
    /// LLVM's FeatureUserSGPRInit16Bug.
    InitialisesSixteenScalars = 4,
  };

  llvm::StringLiteral name;
  Vendor vendor;
  /// NVIDIA: the compute capability, 90 for sm_90. AMD: the digits, in hex, of the chip whose
  /// instructions and hazards it has: 0x90a for gfx90a, and 0x1150 for gfx1151.
  unsigned version;
  unsigned defaultWaveSize;
  bool hasBothWaveSizes;
  uint8_t traits = 0;

  bool has(Trait trait) const { return traits & trait; }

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

/// Those of the chips that are `Sampled`.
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
