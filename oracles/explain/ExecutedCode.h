// The lines of assembly that a run executed, as a compiler engineer reads them: from top to bottom,
// each once, by the registers that it names. Terms cannot tell this, as moving a value makes none.
#pragma once

#include "oracles/explain/Explanation.h"

namespace lanecheck {

class ExecutedCode {
public:
  enum class Role {
    Other,
    Load,
    /// Each lane reads another lane of its own.
    Exchange,
    /// One lane's value goes to all: a read of one lane, or a store to shared memory.
    Broadcast,
  };

  struct Instruction {
    unsigned line = 0;
    llvm::StringRef mnemonic;
    Role role = Role::Other;
    std::vector<std::string> reads, writes;
  };

  /// `lines` holds line numbers, in any order and with repeats. The text must outlive this.
  ExecutedCode(llvm::StringRef assembly, Vendor vendor, llvm::ArrayRef<unsigned> lines);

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
  void add(unsigned line, llvm::StringRef statement);

  llvm::SmallVector<llvm::StringRef, 0> text;
  std::vector<Instruction> table;
};

} // namespace lanecheck
