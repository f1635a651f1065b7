// What `.amdgpu_metadata` tells the runtime about each kernel.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <optional>
#include <vector>

namespace lanecheck::amdgcn {

struct KernelArgument {
  /// The metadata's `.value_kind`: `by_value`, `hidden_group_size_x`, ...
  llvm::StringRef kind;
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct KernelMetadata {
  static constexpr uint64_t unstated = UINT64_MAX;

  llvm::StringRef name;
  /// Of its descriptor.
  llvm::StringRef symbol;
  std::vector<KernelArgument> arguments;
  uint64_t argumentBytes = unstated, argumentAlignment = 0;
  uint64_t sharedBytes = unstated, scratchBytes = unstated;
  bool mayHaveDynamicStack = true;
  uint64_t waveSize = unstated;
  /// `.max_flat_workgroup_size`, and `.reqd_workgroup_size` if there is one.
  uint64_t maxThreads = unstated;
  llvm::SmallVector<uint64_t, 3> requiredBlock;
  uint64_t maxWorkgroupsX = unstated, maxWorkgroupsY = unstated, maxWorkgroupsZ = unstated;
};

struct Metadata {
  /// Reads the block style that LLVM prints, as a YAML parser would take longer than all the rest.
  /// Throws `SyntaxError`.
  static Metadata parse(llvm::StringRef text);

  std::vector<KernelMetadata> kernels;
  /// The first line that is not modelled, if any.
  llvm::StringRef unmodelled;
};

} // namespace lanecheck::amdgcn
