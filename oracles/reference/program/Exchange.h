// What the ops between the lanes of one wave mean: reductions, shuffles and votes.
#pragma once

#include "oracles/reference/program/Arithmetic.h"
#include "oracles/simt/Run.h"

namespace lanecheck::reference {

/// The registers of one wave.
class Registers {
public:
  Registers(unsigned slots, unsigned lanes, unsigned width)
      : lanes(lanes), width(width), values(size_t(slots) * width) {}

  /// The lanes that the wave has: fewer than the wave size at the end of a workgroup.
  const unsigned lanes;
  /// Those that have registers: in whole-wave mode, also the ones that are no threads.
  const unsigned width;
  uint64_t allLanes() const { return static_cast<uint64_t>(lowBits(lanes)); }
  Register &at(Slot slot, unsigned lane) { return values[size_t(slot) * width + lane]; }

private:
  std::vector<Register> values;
};

/// The lanes in a mask, in rising order.
llvm::SmallVector<unsigned, 64> lanesIn(uint64_t mask);

/// Executes an instruction for which `isExchange` holds.
void exchange(const Instruction &instruction, uint64_t activeLanes, Registers &registers,
              Arithmetic &arithmetic, Run &run);

/// The same for the lanes whose guards hold, and returns those that may. Data may decide that if
/// the instruction has a member mask which plainly names just those lanes.
uint64_t exchangeUnder(const Instruction &instruction, llvm::ArrayRef<Term> guards,
                       Registers &registers, Arithmetic &arithmetic, Run &run);

} // namespace lanecheck::reference
