// A parsed assembly file: the instructions of all functions in one array, the kernels' descriptors
// and argument layouts, and the text of the data that it defines.
#pragma once

#include "oracles/machine/amdgcn/Descriptor.h"
#include "oracles/machine/amdgcn/Instruction.h"
#include "oracles/machine/amdgcn/Metadata.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

#include <optional>
#include <vector>

namespace lanecheck::amdgcn {

constexpr uint64_t kernelAlignment = 256;

struct Kernel {
  Descriptor descriptor;
  /// What the directive before the descriptor asks for.
  uint64_t descriptorAlignment = 1;
  /// Absent if the text has no metadata.
  std::optional<KernelMetadata> metadata;
};

struct Function {
  llvm::StringRef name;
  llvm::StringRef text;
  /// Indices of instructions.
  unsigned entry = 0;
  unsigned end = 0;
  /// The first instruction after padding to 256 bytes within it, if there is any.
  std::optional<unsigned> afterPadding;
  /// What the directive before its label asks for.
  uint64_t alignment = 1;
  /// `.type` calls it a function. Otherwise it is a bare label, as in a fragment of code.
  bool isDeclared = false;
};

struct Variable {
  /// The directives that follow its label, or its `.comm` line.
  llvm::StringRef text;
  uint64_t alignment = 1;
  llvm::StringRef section = ".bss";
};

/// Overwrites each `/* */` comment with blanks, and keeps its line breaks.
void blankBlockComments(std::string &text);

struct Module {
  /// Throws `SyntaxError`.
  Module(llvm::StringRef text, Target target);

  llvm::ArrayRef<Instruction> codeOf(const Function &function) const {
    return llvm::ArrayRef(code).slice(function.entry, function.end - function.entry);
  }

  Target target;
  /// The first line that may change the meaning of the whole text, and is not modelled.
  llvm::StringRef unmodelled;
  unsigned codeObjectVersion = 5;
  /// XNACK may be on, so that a memory instruction is replayed after a page fault.
  bool mayReplay = false;
  /// With error correction, a load of half a register does not keep the other half.
  bool mayHaveSramEcc = false;
  /// Printed by LLVM 17 or before, which names the target but not the code object version.
  bool isFromOlderRelease = false;
  /// Each function ends with an instruction that faults.
  std::vector<Instruction> code;
  llvm::DenseMap<llvm::StringRef, unsigned> labels;
  llvm::DenseMap<llvm::StringRef, Function> functions;
  llvm::DenseMap<llvm::StringRef, Kernel> kernels;
  llvm::DenseMap<llvm::StringRef, Variable> variables;
  /// The size of each variable that `.amdgpu_lds` leaves to the linker.
  llvm::DenseMap<llvm::StringRef, uint64_t> sharedVariables;
  llvm::DenseSet<llvm::StringRef> exported;
};

/// A line without its comment and the blanks round it.
llvm::StringRef withoutComment(llvm::StringRef line);

} // namespace lanecheck::amdgcn
