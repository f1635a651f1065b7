#include "oracles/machine/amdgcn/RegisterUse.h"

#include "oracles/machine/amdgcn/HazardRoles.h"

namespace lanecheck::amdgcn {

static Effects::Role roleOf(const Issued &issued) {
  using enum Effects::Role;
  const Instruction &instruction = *issued.instruction;
  bool hasResult = issued.at(Loaded).count;
  if (issued.is(role::ReadLane) || instruction.dpp.pattern == Dpp::Pattern::RowBroadcast)
    return Broadcast;
  if (issued.is(role::MovesByDpp | role::Permlane) ||
      (issued.is(role::SharedMemory) && instruction.seesOtherLanes))
    return Exchange;
  if (issued.is(role::SharedMemory) && !hasResult)
    return Broadcast;
  // One that hands data to memory too is an atomic.
  bool isOfMemory = issued.is(role::ScalarMemory | role::VectorMemory | role::SharedMemory);
  return isOfMemory && hasResult && !issued.at(Data).count ? Load : Other;
}

static void addRegisters(RegisterRange range, llvm::SmallVectorImpl<Effects::Register> &registers) {
  bool isVector = range.file == Operand::Vector;
  for (unsigned index = range.first; index < range.first + range.count; ++index)
    // EXEC, VCC and the like steer the work, and carry none of its values.
    if (isVector || index < VccLow)
      registers.push_back({index + (isVector ? 0 : vectorRegisterCount), isVector});
}

std::vector<Effects> effectsOf(const Module &module) {
  std::vector<Effects> all;
  for (const Instruction &instruction : module.code) {
    if (!instruction.opcode)
      continue;
    Issued issued{&instruction};
    Effects &effects =
        all.emplace_back(Effects{instruction.line, instruction.mnemonic, roleOf(issued)});
    addRegisters(issued.at(Result), effects.writes);
    addRegisters(issued.secondResult(), effects.writes);
    for (unsigned slot = issued.firstSource(); slot < Issued::slotCount; ++slot)
      addRegisters(issued.at(slot), effects.reads);
    if (Field part = instruction.operands[Result].field;
        issued.is(role::WriteLane) || (part.width && part.fill == Field::Fill::Preserve))
      addRegisters(issued.at(Result), effects.reads);
  }
  return all;
}

} // namespace lanecheck::amdgcn
