#include "oracles/machine/ptx/RegisterUse.h"

namespace lanecheck::ptx {

static Effects::Role roleOf(const Form &form) {
  if (form.name == "ld" || form.name == "ldu")
    return Effects::Role::Load;
  if (form.name == "shfl")
    return form.mnemonic.contains(".idx") ? Effects::Role::Broadcast : Effects::Role::Exchange;
  return form.name == "st" && form.has(Modifier::Shared) ? Effects::Role::Broadcast
                                                         : Effects::Role::Other;
}

static bool writesFirstOperand(const Form &form) {
  if (std::holds_alternative<Control>(form.opcode->handler))
    return form.is(Control::ActiveMask) ||
           (form.is(Control::Barrier) && form.operandLetters.starts_with('t'));
  return !form.operandLetters.starts_with('a') && !form.operandLetters.starts_with('m');
}

static void addRegisters(const Operand *operand, unsigned first,
                         llvm::SmallVectorImpl<Effects::Register> &registers) {
  if (!operand)
    return;
  if (operand->kind == Operand::Kind::Register)
    registers.push_back({first + operand->index, operand->width > 1});
  for (const Operand &element : operand->elements)
    addRegisters(&element, first, registers);
}

std::vector<Effects> effectsOf(const Module &module) {
  std::vector<Effects> all;
  unsigned first = 0;
  for (const auto &entry : module.functions) {
    for (const Instruction &instruction : entry.second.instructions) {
      const Form &form = *instruction.form;
      if (!form.opcode)
        continue;
      Effects &effects = all.emplace_back(Effects{instruction.line, form.mnemonic, roleOf(form)});
      for (auto [index, operand] : llvm::enumerate(instruction.operands))
        addRegisters(&operand, first,
                     index == 0 && writesFirstOperand(form) ? effects.writes : effects.reads);
      addRegisters(instruction.secondResult, first, effects.writes);
      addRegisters(instruction.predicate, first, effects.reads);
    }
    first += entry.second.registerCount;
  }
  return all;
}

} // namespace lanecheck::ptx
