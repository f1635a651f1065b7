// An instruction of inline PTX gives what the PTX machine says. As in the machine, a product and a
// sum with no rounding modifier may be fused.
#include "oracles/machine/ptx/Semantics.h"
#include "oracles/reference/program/Arithmetic.h"

using llvm::ArrayRef;

namespace lanecheck::reference {

Register Arithmetic::elementOf(const ptx::Form &form, const Register &packed, unsigned index) {
  if (form.type.count == 1)
    return packed;
  Term bits = terms.extract(packed.bits, index * form.type.elementWidth, form.type.elementWidth);
  return {{bits}, packedProducts.lookup(bits)};
}

Register Arithmetic::withContraction(const ptx::Form &form, ArrayRef<Register> operands,
                                     Term separate) {
  Format format = form.type.format;
  bool isPlain = !form.has(ptx::Modifier::Ftz) && !form.has(ptx::Modifier::Sat);
  llvm::SmallVector<Term, 2> parts;
  const Origin *origin = nullptr;
  for (unsigned index = 0; index < form.type.count; ++index) {
    Register a = elementOf(form, operands[0], index), b = elementOf(form, operands[1], index);
    parts.push_back(elementOf(form, {{separate}}, index).bits);
    if (ptx::isFusableProduct(form)) {
      // A flushing product is only marked, so that a sum can tell that it is not modelled.
      origin = keep({Op::FMul,
                     Contract,
                     {a.bits, b.bits},
                     format,
                     {},
                     isPlain ? Flushing() : Flushing{Flushing::Inputs::Flushed}});
      if (form.type.count > 1)
        packedProducts[parts.back()] = origin;
      continue;
    }
    bool fuses = false;
    for (Register *operand : {&a, &b}) {
      const Origin *product = std::exchange(operand->origin, nullptr);
      if (!product || product->step != Op::FMul || !(product->flags & Contract))
        continue;
      bool isModelled = isPlain && product->flushing == Flushing();
      invitesAlgebra |= !isModelled;
      fuses |= isModelled;
      operand->origin = isModelled ? product : nullptr;
    }
    if (fuses)
      parts.back() = combineFloats(combining(Op::FAdd, Contract), format,
                                   {a, form.name == "sub" ? negate(b) : b})
                         .bits;
  }
  return {{terms.concat(parts)}, form.type.count == 1 ? origin : nullptr};
}

Register Arithmetic::evaluatePtx(const Instruction &instruction, ArrayRef<Register> operands) {
  const ptx::Form &form = *program.ptxForms[instruction.number / 2];
  bool isSecond = instruction.number % 2;
  std::array<Term, 4> values;
  for (auto [value, operand] : llvm::zip(values, operands.drop_back(form.chainsCarry())))
    value = operand.bits;
  ptx::Sources sources{terms, form, values[0], values[1], values[2], values[3]};

  Register result;
  if (form.chainsCarry())
    result.bits = ptx::sumAndCarry(sources, operands.back().bits)[isSecond];
  else if (const auto *pure = std::get_if<ptx::Pure>(&form.opcode->handler))
    result.bits = ptx::evaluate(*pure, sources);
  else
    result.bits = ptx::predicateOf(sources, isSecond);

  if (ptx::isFusableProduct(form) || ptx::isFusableSum(form))
    result = withContraction(form, operands, result.bits);
  if (instruction.has(MayBeFolded) && instruction.type.isFloat())
    result.bits = terms.expansions(instruction.type.format, result.bits, Accuracy::Open);
  result.poison = poisonOf(operands);
  return result;
}

} // namespace lanecheck::reference
