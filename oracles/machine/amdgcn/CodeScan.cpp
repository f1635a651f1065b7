#include "oracles/machine/amdgcn/CodeScan.h"

#include "oracles/machine/amdgcn/HazardRoles.h"
#include "oracles/machine/amdgcn/Opcode.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static const Function *functionNamedBy(const Instruction &instruction, const Module &module) {
  if (instruction.reference.name.empty())
    return nullptr;
  auto found = module.functions.find(instruction.reference.name);
  return found == module.functions.end() ? nullptr : &found->second;
}

SmallVector<const Function *> withCallees(const Module &module, const Function &function) {
  SmallVector<const Function *> functions = {&function};
  for (size_t next = 0; next < functions.size(); ++next)
    for (const Instruction &instruction : module.codeOf(*functions[next]))
      if (const Function *callee = functionNamedBy(instruction, module))
        if (!is_contained(functions, callee))
          functions.push_back(callee);
  return functions;
}

static bool covers(const Operand &operand, Operand::Kind kind, unsigned number) {
  return operand.kind == kind && number - operand.index < operand.type.words();
}

/// Whether nothing of the old value is left in any active lane of the destination.
static bool replacesResult(const Instruction &instruction) {
  const Operand &result = instruction.operands[Result];
  bool isPlain = instruction.roles & (role::VectorMemory | role::SharedMemory)
                     ? !instruction.opcode->has(SeesOtherLanes)
                     : instruction.opcode->compute && !instruction.opcode->has(Accumulates);
  return isPlain && !(instruction.roles & (role::MovesByDpp | role::RelativeResult)) &&
         !result.field.width && result.type.width >= 32;
}

bool mayReadInitialVector(const Module &module, const Function &function, unsigned number,
                          function_ref<bool(const Instruction &)> isHarmless) {
  auto isRegister = [&](const Operand &operand) {
    return covers(operand, Operand::Vector, number);
  };
  bool areAllLanesHere = true;
  for (const Instruction &instruction : module.codeOf(function)) {
    if (!instruction.opcode || functionNamedBy(instruction, module))
      return true;
    if (any_of(drop_begin(instruction.operands), isRegister) &&
        !(isHarmless && isHarmless(instruction)))
      return true;
    if (isRegister(instruction.operands[Result])) {
      if (!replacesResult(instruction))
        return true;
      // The other half of a dual issue still reads the old value.
      if (areAllLanesHere &&
          !(instruction.isDualIssued && any_of((&instruction + 1)->operands, isRegister)))
        return false;
    }
    areAllLanesHere &=
        !instruction.opcode->has(Branches) && !(instruction.roles & role::ChangesExec);
  }
  return false;
}

bool readsScalarFirst(const Module &module, const Function &function, unsigned number) {
  auto isRegister = [&](const Operand &operand) {
    return covers(operand, Operand::Scalar, number);
  };
  for (const Instruction &instruction : module.codeOf(function)) {
    if (any_of(drop_begin(instruction.operands, Source0), isRegister))
      return true;
    if (any_of(instruction.operands, isRegister))
      return false;
  }
  return false;
}

} // namespace lanecheck::amdgcn
