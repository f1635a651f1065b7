// A function laid out for execution. Its calls are expanded in place, and its steps are ordered so
// that a join follows all paths into it and a loop's exits follow its body. Running the earliest
// step first then reconverges lanes as soon as possible, whatever the order of blocks in the text.
#pragma once

#include "oracles/machine/ptx/Module.h"

namespace lanecheck::ptx {

/// One expansion of a function.
struct Frame {
  const Function *function = nullptr;
  unsigned firstRegister = 0;
  /// For each of the function's `.param` variables, its slot. A callee shares its caller's.
  llvm::SmallVector<unsigned, 8> slots;
};

struct Step {
  /// The position that ends a thread.
  static constexpr unsigned end = ~0U;

  const Instruction *instruction = nullptr;
  unsigned frame = 0;
  /// Where the lanes go that do not jump.
  unsigned next = end;
  /// Where a branch, call, return or exit leads. Empty for a call that is not modelled.
  llvm::SmallVector<unsigned, 1> targets;
};

struct Program {
  static constexpr size_t maxSteps = 1 << 21;
  static constexpr unsigned maxRegisters = 1 << 21;
  static constexpr unsigned maxCallDepth = 64;

  /// Stops as undecided past a limit.
  Program(const Module &module, const Function &entry);

  const Module &module;
  const Function &entry;
  /// Threads start at the first, which is in frame 0.
  std::vector<Step> steps;
  std::vector<Frame> frames;
  unsigned registerCount = 0;
  /// In bytes. The entry's results and arguments come first.
  std::vector<uint32_t> slotSizes;
  /// Whether some float `mul` has no rounding modifier.
  bool hasFusableProducts = false;

  /// Which of the entry's arguments a slot holds, if any.
  std::optional<unsigned> argumentIn(unsigned slot) const {
    unsigned number = slot - entry.resultCount;
    return number < entry.argumentCount ? std::optional(number) : std::nullopt;
  }
};

/// The operands of a `call`.
struct CallOperands {
  explicit CallOperands(const Instruction &call);

  llvm::ArrayRef<Operand> results, arguments;
  llvm::StringRef callee;
};

/// Sorts the steps as described above, and drops those that cannot be reached.
void orderSteps(std::vector<Step> &steps);

} // namespace lanecheck::ptx
