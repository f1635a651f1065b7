// The lines of assembly that a run executed, as a compiler engineer reads them: from top to bottom,
// each once, by the registers that it names. Terms cannot tell this, as moving a value makes none.
#pragma once

#include "oracles/explain/Explanation.h"

namespace lanecheck {

class ExecutedCode {
public:
  using Instruction = Effects;
  using Role = Effects::Role;

  /// `lines` holds line numbers, in any order and with repeats. The text must outlive this.
  ExecutedCode(llvm::StringRef assembly, llvm::ArrayRef<Effects> effects,
               llvm::ArrayRef<unsigned> lines);

  llvm::ArrayRef<Instruction> instructions() const { return table; }
  /// Nothing if there is no such line.
  std::optional<AssemblyLine> line(unsigned number) const;

  bool writesRegister(unsigned line) const;

  /// The most registers that hold a value still to be read. On NVPTX those are virtual registers of
  /// any size, without predicates. On AMDGPU they are 32-bit vector registers.
  unsigned peakLiveValues() const;
  /// How many loads give values that this line needs, directly or through other registers.
  unsigned loadsFeeding(unsigned line) const;
  /// The later instructions that use what this line wrote, directly or through other registers.
  std::vector<const Instruction *> dependentsOf(unsigned line) const;

private:
  llvm::SmallVector<llvm::StringRef, 0> text;
  std::vector<Instruction> table;
};

} // namespace lanecheck
