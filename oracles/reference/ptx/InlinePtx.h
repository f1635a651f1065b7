// Decodes PTX that stands in a source. The PTX machine parses it, and computes what one lane does
// with its registers. Accesses, exchanges and barriers become the lane program's own.
#pragma once

#include "oracles/reference/program/ProgramBuilder.h"

namespace lanecheck::reference {

/// What the text calls `$0`, `$1` and so on. Each is a register, but for an immediate.
struct PtxOperand {
  unsigned width = 0;
  /// Unset for an output that is not read first.
  std::optional<Slot> value;
  /// An input in the register of this output.
  std::optional<unsigned> sameAs;
  bool isImmediate = false;
  /// It is a generic address, whose bits the source has not seen so far.
  bool isPointer = false;
};

struct InlinePtx {
  llvm::StringRef text;
  llvm::SmallVector<PtxOperand, 8> operands;
  /// Whether the compiler knows that it touches memory, and so keeps it in its place.
  bool mayAccessMemory = true;
  /// For each instruction that computes.
  uint32_t flags = 0;
  /// The alias class for `ld.global.nc`.
  std::function<uint16_t()> invariantClass;
  bool isInKernel = false;
};

/// Returns the final values of the first `outputCount` operands.
Slots decodePtx(ProgramBuilder &builder, const InlinePtx &code, unsigned outputCount);

} // namespace lanecheck::reference
