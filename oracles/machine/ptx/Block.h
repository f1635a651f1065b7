// What the warps of one running thread block share.
#pragma once

#include "oracles/machine/ptx/Convention.h"
#include "oracles/machine/ptx/Program.h"

namespace lanecheck::ptx {

constexpr unsigned warpSize = 32;

/// An address within constant space is the generic one with this bit set. It is of use only to
/// `ld.const` and `cvta.const`.
constexpr uint64_t constantSpaceBit = uint64_t(1) << 62;

/// What the start of a window is called within its state space. No rule says that it is 0, so code
/// must not cut a generic address short in place of `cvta`. It is 0 if the source sees addresses.
uint64_t originOf(const Launch &launch, Space space, bool isKernelParameter = false);

/// One meeting of warps at a barrier.
struct Meeting {
  /// A bit for each warp that it is for, so far.
  uint32_t warps = 0;
  /// Where the first thread waits.
  const Instruction *instruction = nullptr;
  /// For `bar.red`, what the threads have contributed so far.
  Term reduction;
};

/// The launch bound that forbids the block, if one does.
std::optional<llvm::StringRef> directiveAgainst(const Function &kernel, BlockSize block);
/// See `Executable::keeps`.
bool defines(const Module &module, const Global &global);

class Block {
public:
  /// Runs the program to its end.
  static void execute(Run &run, const Program &program);

  Run &run;
  const Program &program;
  Convention convention;
  /// Those that are under way, by the barrier's number.
  std::map<uint64_t, std::shared_ptr<Meeting>> meetings;
  /// By warp: the lanes that have stored to memory that others can see, and met no barrier since.
  std::vector<uint32_t> storersBeforeBarrier;

  /// The generic address of a module's variable: the source's global of that name, if there is one.
  uint64_t addressOf(unsigned variable);
  /// The variable that holds this generic address, if any.
  const ModuleVariable *variableAt(uint64_t address) const;
  uint64_t reservedSharedMemory();
  /// The generic address of the local memory for a `.param` variable whose address is taken.
  uint64_t localCopyOf(unsigned slot, llvm::StringRef name);
  /// A bit that ptxas picks for one operand of an instruction, and so the same in all threads.
  Term compilerChoice(const Instruction &instruction, unsigned operand, const char *what);

private:
  Block(Run &run, const Program &program)
      : run(run), program(program), convention(run, program.entry),
        storersBeforeBarrier(run.launch.waveCount()) {}
  void requireStorersAtBarrier(const Meeting &meeting) const;
  /// Unset if the source has no variable of this name that stands for it.
  std::optional<uint64_t> placeAsInSource(const ModuleVariable &variable, llvm::StringRef name);
  uint64_t place(const ModuleVariable &variable);

  llvm::DenseMap<unsigned, uint64_t> addresses, localCopies;
  std::optional<uint64_t> reservedAddress;
  uint64_t sharedBytes = 0;
  llvm::DenseMap<const Operand *, Term> choices;
};

} // namespace lanecheck::ptx
