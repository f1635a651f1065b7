// What a source function takes and returns, as far as a calling convention needs to know.
#pragma once

#include "oracles/terms/Type.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

namespace lanecheck {

/// Constant memory counts as global.
enum class Space { Global, Shared, Private };

/// All spaces share one 64-bit map of generic addresses. Shared and private memory are windows of
/// 4 GiB in it, so the low 32 bits of a generic address there are the address within the space.
constexpr uint64_t sharedWindow = uint64_t(0x10000) << 32;
constexpr uint64_t privateWindow = uint64_t(0x20000) << 32;
constexpr uint64_t windowOf(Space space) {
  return space == Space::Shared ? sharedWindow : space == Space::Private ? privateWindow : 0;
}

/// A parameter or a result, as it is in the LLVM IR that the back end receives.
struct Parameter {
  enum class Extension { None, Zero, Sign };

  std::string name;
  /// A pointer's is i64, whatever width the target gives it.
  ScalarType element;
  unsigned length = 1;
  /// Tells `<1 x T>` from `T`.
  bool isVector = false;
  Extension extension = Extension::None;
  /// `inreg`: the same in every lane.
  bool isUniform = false;
  /// Set for a pointer: its LLVM address space. 0 is generic, 3 shared, 5 private, others global.
  std::optional<unsigned> addressSpace;
  /// A pointer: the bytes known to be there (a static memref, `dereferenceable`), else 0.
  uint64_t knownBytes = 0;
  /// Set for an integer that the launch fixes, such as the size of a dynamic memref.
  std::optional<uint64_t> fixedValue;
};

/// The floating-point mode in which a function is called, as its attributes state it.
struct FloatMode {
  /// `Dynamic`: the function must be right in either mode.
  enum class Denormals : uint8_t { Kept, Flushed, Dynamic };
  struct Handling {
    Denormals inputs = Denormals::Kept, outputs = Denormals::Kept;
  };

  Handling f32, otherFormats;
  /// `amdgpu-ieee` and `amdgpu-dx10-clamp`.
  bool isIeee = true, clampsNaNToZero = true;
};

struct Signature {
  /// The symbol in the assembly.
  std::string name;
  bool isKernel = false;
  std::vector<Parameter> parameters;
  /// More than one: the members of a returned struct, or the rows of a vector of higher rank.
  std::vector<Parameter> results;
  FloatMode floatMode;
  /// What a buffer behind a pointer argument needs: what both vendors' allocators give, or the most
  /// that the function may assume.
  uint64_t alignment = 256;
  /// Such a buffer starts that far below a multiple of 4 GiB, and not at one.
  bool crossesFourGiB = false;

  void assumeAlignment(uint64_t bytes) {
    constexpr uint64_t largest = uint64_t(1) << 32;
    alignment = std::max(alignment, std::bit_ceil(std::min(bytes, largest)));
  }
};

} // namespace lanecheck
