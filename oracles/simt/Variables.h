// Where a variable lies that the emitted code defines. Its size and its initial contents are part
// of the code under test.
#pragma once

#include "oracles/simt/Run.h"

namespace lanecheck {

/// Whether the source's variable of this name stands for it: one that is an output, or that holds
/// inputs. `isVisible` tells whether others can see the emitted one.
bool isSharedWithSource(const Run &run, llvm::StringRef name, bool isVisible = true);

bool isWrittenBySource(const Run &run, llvm::StringRef name);

/// What the emitted code says of a variable.
struct Declaration {
  Global::Linkage linkage = Global::Linkage::Own;
  Space space = Space::Global;
  /// The size is 0 if it is not known.
  uint64_t size = 0, alignment = 1;
  /// What it starts with, if that is known. The rest is zero.
  std::optional<llvm::ArrayRef<uint8_t>> bytes;
};

/// Stops the run unless the variable is, to a linker and to the host, the source's of this name.
void requireAsInSource(Run &run, llvm::StringRef name, const Declaration &emitted);

/// The address of such a variable. An access past `size` faults, also if the source's is larger.
/// So does a `definition` of its initial bytes, zero from its end on, that is not the source's.
uint64_t shareWithSource(Run &run, llvm::StringRef name, uint64_t size = UINT64_MAX,
                         std::optional<llvm::ArrayRef<uint8_t>> definition = std::nullopt);

/// The address of dynamic shared memory that the source does not have under that name. It is
/// undecided unless the launch gives its size.
uint64_t placeDynamicSharedMemory(Run &run, uint64_t alignment);
/// For code with bare offsets: its shared segment of `fixedBytes`, and the launch's dynamic shared
/// memory behind it. With `mayUseMore`, an access past both is no fault unless that size is given.
void allocateSharedSegment(Run &run, uint64_t fixedBytes, bool mayUseMore);

/// Places a variable that only the code has, where it has this alignment and no more.
uint64_t allocateLeastAligned(Run &run, const Global &variable, uint64_t alignment);

} // namespace lanecheck
