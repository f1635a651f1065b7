// A reorderable sum that a loop goes on adding to. If each turn spelt out all of its elements, time
// and memory would be quadratic in the turns. So a turn only links its own to those before it, and
// the whole is put together when another op takes it.
#include "oracles/reference/program/Arithmetic.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using llvm::ArrayRef;

namespace lanecheck::reference {

constexpr size_t shortestLongChain = 64;

bool Arithmetic::needsWholeOperands(const Instruction &instruction) const {
  using enum Opcode;
  return !links.empty() &&
         !(instruction.type.isFloat() &&
           llvm::is_contained({Combine, MultiplyAdd, FloatSubtract, Copy}, instruction.opcode));
}

std::optional<Register> Arithmetic::extendLongChain(Meaning meaning, Format format,
                                                    ArrayRef<Register> operands) {
  bool isFree =
      meaning.step == Op::FMinNum || meaning.step == Op::FMaxNum ||
      ((meaning.step == Op::FAdd || meaning.step == Op::FMul) && meaning.has(Reassociate));
  const Register *chain = llvm::find_if(operands, [&](const Register &operand) {
    const Origin *origin = operand.origin;
    if (!origin || origin->flushing != denormals.of(format))
      return false;
    if (origin->link)
      return origin->link->meaning.step == meaning.step &&
             origin->link->meaning.flags == meaning.flags;
    return origin->step == meaning.step && origin->elements.size() >= shortestLongChain;
  });
  // A step of a tree takes in a second chain. It has few turns, and others soon need its result.
  auto isChain = [&](const Register &operand) {
    return &operand != chain && operand.origin &&
           (operand.origin->link || (operand.origin->step == meaning.step &&
                                     operand.origin->elements.size() >= shortestLongChain));
  };
  if (!isFree || chain == operands.end() || llvm::any_of(operands, isChain))
    return std::nullopt;

  Link &link = links.emplace_back(meaning, denormals.mode, *chain);
  for (const Register &operand : operands)
    if (&operand != chain)
      link.added.push_back(operand);
  // Until then its value is that of the order as written, which also tells when it is poison.
  llvm::SmallVector<Register, 2> step(operands);
  step[chain - operands.begin()].origin = nullptr;
  Register result = combineWholeFloats(meaning, format, step);
  result.origin =
      keep({.step = Op::Quiet, .flags = meaning.flags, .format = format, .link = &link});
  return result;
}

Register Arithmetic::whole(const Register &value) {
  if (!value.origin || !value.origin->link)
    return value;
  Link &last = *value.origin->link;
  if (!last.whole) {
    llvm::SmallVector<Register, 0> operands;
    Register start = value;
    while (start.origin && start.origin->link && !start.origin->link->whole) {
      llvm::append_range(operands, llvm::reverse(start.origin->link->added));
      start = start.origin->link->before;
    }
    operands.push_back(whole(start));
    std::reverse(operands.begin(), operands.end());
    llvm::SaveAndRestore inItsMode(denormals.mode, last.mode);
    last.whole = combineWholeFloats(last.meaning, value.origin->format, operands);
  }
  return {{last.whole->bits, either(last.whole->poison, value.poison)}, last.whole->origin};
}

Register Arithmetic::combineFloats(Meaning meaning, Format format, ArrayRef<Register> operands) {
  if (std::optional<Register> extended = extendLongChain(meaning, format, operands))
    return *extended;
  if (links.empty())
    return combineWholeFloats(meaning, format, operands);
  return combineWholeFloats(
      meaning, format,
      llvm::map_to_vector(operands, [&](const Register &operand) { return whole(operand); }));
}

} // namespace lanecheck::reference
