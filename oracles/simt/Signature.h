// What a source function takes and returns, as far as a calling convention needs to know.
#pragma once

#include "oracles/config/Target.h"
#include "oracles/terms/Type.h"

#include <optional>
#include <vector>

namespace lanecheck {

/// LLVM's number for the address space of constant memory, on both vendors.
constexpr unsigned constantSpace = 4;

/// Constant memory counts as global.
enum class Space { Global, Shared, Private };

/// All spaces share one 64-bit map of generic addresses. Shared and private memory are windows of
/// 4 GiB in it, so the low 32 bits of a generic address there are the address within the space.
constexpr uint64_t sharedWindow = uint64_t(0x10000) << 32;
constexpr uint64_t privateWindow = uint64_t(0x20000) << 32;
constexpr uint64_t windowOf(Space space) {
  return space == Space::Shared ? sharedWindow : space == Space::Private ? privateWindow : 0;
}
constexpr Space spaceOfAddress(uint64_t generic) {
  for (Space space : {Space::Shared, Space::Private})
    if (generic >> 32 == windowOf(space) >> 32)
      return space;
  return Space::Global;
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
  /// What a pointer promises by its type and attributes. Its accesses may promise more.
  uint64_t alignment = 1;
  bool isNoAlias = false, mayBeNull = true;
  /// False if an attribute promises that the function does not do so through this pointer.
  bool mayBeRead = true, mayBeWritten = true;
  /// Whether it, or what it points to, is tried as poison. MLIR does not say how far the poison of
  /// one element of a vector spreads.
  bool mayHoldPoison = true;

  /// Of a memref: the offset, the sizes and the strides that its descriptor holds.
  std::vector<uint64_t> descriptor;
  /// The code takes it and the source does not: see Arguments.h.
  bool isAdded = false;

  /// A struct or an array is one argument, and a parameter for each scalar or vector in it.
  struct Member {
    bool isFirst = false;
    uint64_t offset = 0, wholeBytes = 0, wholeAlignment = 1;
    /// `byval` or `byref`: the function gets its address.
    bool isInMemory = false;
    bool operator==(const Member &) const = default;
  };
  std::optional<Member> member;
};

struct Global {
  /// Whether other functions, or later launches, see what is stored to an internal variable.
  enum class Persistence : uint8_t {
    None,
    /// The module stores only some values to it, which a compiler may know.
    SomeValues,
    AnyValue,
  };
  enum class Linkage : uint8_t {
    /// A compiler may drop or hide it.
    Own,
    /// Defined here, for other modules and the host to find by its name.
    Exported,
    /// Only declared here.
    Imported,
  };

  std::string name;
  Space space = Space::Global;
  uint64_t size = 0;
  /// The bytes of a constant, or of an internal variable. Otherwise the contents are inputs in
  /// global memory, and undefined in shared memory.
  std::optional<std::vector<uint8_t>> initializer;
  /// False if nothing can see what it holds afterwards.
  bool isOutput = true;
  Persistence persistence = Persistence::None;
  /// Whether a function other than the one that runs reads such a variable.
  bool isReadElsewhere = false;
  /// The bytes that the module defines it with, where they are known. Others may have changed them.
  std::vector<uint8_t> definition;
  Linkage linkage = Linkage::Own;
  uint64_t declaredAlignment = 1;
  /// What LLVM's passes take for granted of a definition that states none, else 1.
  uint64_t preferredAlignment = 1;
  bool startsAsPoison = false;

  bool operator==(const Global &) const = default;
};

/// The floating-point mode in which a function is called, as its attributes state it.
struct FloatMode {
  /// `Dynamic`: the function must be right in either mode.
  enum class Denormals : uint8_t { Kept, Flushed, Dynamic };
  struct Handling {
    Denormals inputs = Denormals::Kept, outputs = Denormals::Kept;
    bool operator==(const Handling &) const = default;
  };

  Handling f32, otherFormats;
  /// `amdgpu-ieee` and `amdgpu-dx10-clamp`.
  bool isIeee = true, clampsNaNToZero = true;

  bool operator==(const FloatMode &) const = default;
};

struct Signature {
  /// The symbol in the assembly.
  std::string name;
  bool isKernel = false;
  std::vector<Parameter> parameters;
  /// More than one: the members of a returned struct, or the rows of a vector of higher rank.
  std::vector<Parameter> results;
  FloatMode floatMode;
  /// Other modules may call it, so it must keep to the calling convention.
  bool isVisible = false;
  /// AMDGPU's `+cumode` and `+tgsplit`: the waves of a workgroup share one compute unit, or need
  /// not.
  bool isInCuMode = false, isSplit = false;
  /// The grid that the function says it runs in, and the largest that it allows.
  std::optional<GridSize> exactGrid;
  GridSize largestGrid = {~0U, ~0U, ~0U};
};

} // namespace lanecheck
