// A parsed assembly file: the instructions of all functions in one array, the kernels' descriptors
// and argument layouts, and the text of the data that it defines.
#pragma once

#include "oracles/config/Target.h"
#include "oracles/machine/amdgcn/Instruction.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

#include <optional>
#include <vector>

namespace lanecheck::amdgcn {

struct KernelArgument {
  /// The metadata's `.value_kind`: `by_value`, `hidden_group_size_x`, ...
  llvm::StringRef kind;
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct Kernel {
  /// The lines between `.amdhsa_kernel` and its end.
  llvm::StringRef descriptor;
  /// Absent if the text has no metadata for the kernel.
  std::optional<std::vector<KernelArgument>> arguments;
  /// `.max_flat_workgroup_size`, and `.reqd_workgroup_size` if there is one.
  uint64_t maxThreads = UINT64_MAX;
  llvm::SmallVector<uint64_t, 3> requiredBlock;
};

struct Function {
  llvm::StringRef name;
  llvm::StringRef text;
  /// Indices of instructions.
  unsigned entry = 0;
  unsigned end = 0;
  /// The first instruction after padding to 256 bytes within it, if there is any.
  std::optional<unsigned> afterPadding;
};

struct Module {
  /// Throws `SyntaxError`.
  Module(llvm::StringRef text, Target target);

  Target target;
  /// With error correction, a load of half a register does not keep the other half.
  bool mayHaveSramEcc = false;
  /// Printed by LLVM 17 or before, which names the target but not the code object version.
  bool isFromOlderRelease = false;
  /// Each function ends with an instruction that faults.
  std::vector<Instruction> code;
  llvm::DenseMap<llvm::StringRef, unsigned> labels;
  llvm::DenseMap<llvm::StringRef, Function> functions;
  llvm::DenseMap<llvm::StringRef, Kernel> kernels;
  /// The directives that follow each label outside the code, or its `.comm` line.
  llvm::DenseMap<llvm::StringRef, llvm::StringRef> data;
  llvm::DenseSet<llvm::StringRef> exported;
};

/// A line without its comment and the blanks round it.
llvm::StringRef withoutComment(llvm::StringRef line);

} // namespace lanecheck::amdgcn
