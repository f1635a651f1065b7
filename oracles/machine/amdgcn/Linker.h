// Gives the symbols of a module their addresses in one run, as the linker and loader would.
#pragma once

#include "oracles/machine/amdgcn/Module.h"
#include "oracles/simt/Run.h"

namespace lanecheck::amdgcn {

/// How far into an allocation an object starts that is to have this alignment and no more.
uint64_t skewFor(uint64_t alignment);

/// See `Executable::keeps`.
bool defines(const Module &module, const Global &variable);

class Linker {
public:
  /// What a plain function that the harness calls returns to.
  static constexpr uint64_t callerAddress = 0x7eff'0000'0000;

  Linker(const Module &module, Run &run) : module(module), run(run) {}

  /// The 32-bit literal for the instruction's reference.
  uint32_t literal(const Instruction &instruction, uint64_t addend);
  uint64_t addressOfInstruction(unsigned index) const;
  /// Faults if no instruction starts there.
  unsigned instructionAt(uint64_t address, unsigned line) const;

  const Module &module;

private:
  uint64_t addressOf(llvm::StringRef symbol, unsigned line);
  uint64_t tableEntryOf(llvm::StringRef symbol, unsigned line);

  Run &run;
  llvm::DenseMap<llvm::StringRef, uint64_t> dataAddresses, tableEntries;
};

} // namespace lanecheck::amdgcn
