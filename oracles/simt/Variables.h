// Where a variable lies that the emitted code defines. Its size and its initial contents are part
// of the code under test.
#pragma once

#include "oracles/simt/Run.h"

namespace lanecheck {

/// Whether the source's variable of this name stands for it: one that is an output, or that holds
/// inputs. `isVisible` tells whether others can see the emitted one.
bool isSharedWithSource(const Run &run, llvm::StringRef name, bool isVisible = true);

bool isWrittenBySource(const Run &run, llvm::StringRef name);

/// The address of such a variable. An access past `size` faults, also if the source's is larger.
/// So does a `definition` of its initial bytes, zero from its end on, that is not the source's.
uint64_t shareWithSource(Run &run, llvm::StringRef name, uint64_t size = UINT64_MAX,
                         std::optional<llvm::ArrayRef<uint8_t>> definition = std::nullopt);

} // namespace lanecheck
