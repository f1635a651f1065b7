// Division, square roots and elementary functions: the exact or the library's result, and beside it
// the expansions that the target's table accepts.
#include "oracles/reference/program/Arithmetic.h"
#include "oracles/reference/program/Expansions.h"

using llvm::ArrayRef;

namespace lanecheck::reference {
namespace {

MathFunction functionOf(const Instruction &instruction) {
  return instruction.opcode == Opcode::FloatDivide  ? MathFunction::Divide
         : instruction.opcode == Opcode::SquareRoot ? MathFunction::Sqrt
                                                    : static_cast<MathFunction>(instruction.number);
}

Accepted expansionsOf(const MathOp &op) {
  return op.target.isAmd() ? amdExpansions(op) : nvidiaExpansions(op);
}

/// A format of 16 bits may be computed in f32, and rounded at the end.
void addWidened(const MathOp &op, Flushing ofWide, Accepted &accepted) {
  TermBuilder &terms = op.terms;
  MathOp wide = op;
  wide.format = Format::F32;
  wide.flushing = ofWide;
  for (Term *operand : {&wide.a, &wide.b, &wide.radicand})
    if (*operand)
      *operand = terms.convert(
          op.format, Format::F32,
          op.flushing.mustFlushInputs() ? terms.flushDenormal(op.format, *operand) : *operand);
  Accepted inWide = expansionsOf(wide);
  if (!op.b && op.function != MathFunction::Sqrt)
    inWide.results.push_back(
        terms.elementary({op.function, Provider::Library}, wide.format, wide.a));
  for (Term result : inWide.results)
    accepted.results.push_back(terms.convert(Format::F32, op.format, result));
  if (accepted.assumption.empty())
    accepted.assumption = inWide.assumption;
}

} // namespace

Term Arithmetic::withExpansions(const Instruction &instruction, ArrayRef<Register> operands,
                                Term plain) {
  Format format = instruction.type.format;
  bool divides = instruction.opcode == Opcode::FloatDivide;
  const Origin *root = divides ? operands[1].origin : nullptr;
  MathOp op{.terms = terms,
            .target = run.launch.target,
            .function = functionOf(instruction),
            .format = format,
            .a = operands[0].bits,
            .b = divides ? operands[1].bits : Term(),
            .radicand = root && root->step == Op::FSqrt ? root->elements[0] : Term(),
            .flags = instruction.flags,
            .ulps = instruction.opcode == Opcode::MathCall ? 0 : 0.5 * instruction.number,
            .flushing = denormals.of(format),
            .isRootApproximate = root && root->step == Op::FSqrt && (root->flags & Approximate)};
  bool isOpen = op.tolerates(/*error=*/1);
  // `exp(a) * exp(b)` and `sqrt(x) * sqrt(x)` are rewritten.
  invitesAlgebra |= !divides && instruction.has(Reassociate);

  Accepted accepted = expansionsOf(op);
  // AMD's table has its own entries for f16.
  if (format == Format::BF16 || (format == Format::F16 && !op.target.isAmd()))
    addWidened(op, denormals.of(Format::F32), accepted);
  if (!isOpen && accepted.results.empty())
    return plain;
  if (!accepted.assumption.empty() && !accepted.results.empty())
    run.assumptions.emplace(accepted.assumption);

  llvm::SmallVector<Term, 12> readings = {plain};
  if (plain.op() == Op::OneOf)
    readings.assign(plain.operands());
  if (instruction.opcode == Opcode::MathCall && op.a.isConstant())
    readings.push_back(terms.constant(
        op.a.width(), applyElementary({op.function, Provider::Library}, format, op.a.value())));
  if (divides && instruction.has(Approximate))
    readings.push_back(terms.floatBinary(
        Op::FMul, format, op.a,
        terms.floatBinary(Op::FDiv, format, terms.floatConstant(format, 1), op.b)));
  readings.append(accepted.results);
  return terms.expansions(format, readings, isOpen ? Accuracy::Open : Accuracy::Stated);
}

} // namespace lanecheck::reference
