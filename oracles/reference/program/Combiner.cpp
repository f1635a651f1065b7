#include "oracles/reference/program/Combiner.h"

#include "oracles/reference/program/Executor.h"

#include "llvm/ADT/STLExtras.h"

namespace lanecheck::reference {
namespace {

bool isIntegerOp(Op step, Term result, Term a, Term b, TermBuilder &terms) {
  if (result == terms.binary(step, a, b) || result == terms.binary(step, b, a))
    return true;
  if (step < Op::UMin)
    return false;
  bool isSigned = step == Op::SMin || step == Op::SMax;
  bool isMinimum = step == Op::UMin || step == Op::SMin;
  for (auto [low, high] : {std::pair(a, b), std::pair(b, a)})
    for (IntPredicate predicate : {isSigned ? IntPredicate::SLt : IntPredicate::ULt,
                                   isSigned ? IntPredicate::SLe : IntPredicate::ULe})
      if (result == terms.select(terms.compare(predicate, low, high), isMinimum ? low : high,
                                 isMinimum ? high : low))
        return true;
  return false;
}

std::optional<Meaning> floatOpOf(Term result, Term a, Term b) {
  std::array operands{a, b};
  if (result.operands().size() != 2 ||
      !std::is_permutation(operands.begin(), operands.end(), result.operands().begin()))
    return std::nullopt;
  if (result.op() == Op::AnyOrder)
    return combining(result.attributes().step,
                     result.attributes().number & EqualZeros ? UnorderedZeros : 0U);
  if (llvm::is_contained({Op::FAdd, Op::FMul, Op::FMinimum, Op::FMaximum}, result.op()))
    return combining(result.op());
  return std::nullopt;
}

} // namespace

std::optional<Meaning> recogniseCombiner(Program program, ScalarType type) {
  // Fast-math flags hide the op in choices and poison. They hold for the whole reduction instead.
  constexpr uint32_t promises = NoNaNs | NoInfinities | NoSignedZeros | Contract | Reassociate;
  uint32_t flags = 0;
  for (Block &block : program.blocks)
    for (Instruction &instruction : block.instructions) {
      if (!isArithmetic(instruction.opcode))
        return std::nullopt;
      flags |= instruction.flags & promises;
      instruction.flags &= ~promises;
    }

  TermBuilder terms;
  Signature signature{.parameters = {{"a", type}, {"b", type}}, .results = {{"result", type}}};
  Launch launch(terms, signature, allTargets().front(), BlockSize{});
  Run run(launch, Memory::Side::Source);
  execute(program, run);
  Term a = launch.argument(0, 0), b = launch.argument(1, 0);
  Value result = run.returned[0][0];
  // Whether `nsw` and the like hold depends on the order.
  if (!result.poison.isFalse() || !run.undefinedIf.isFalse())
    return std::nullopt;

  if (type.isFloat()) {
    std::optional<Meaning> meaning = floatOpOf(result.bits, a, b);
    return meaning ? std::optional(meaning->with(flags)) : std::nullopt;
  }
  for (Op step :
       {Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor, Op::UMin, Op::UMax, Op::SMin, Op::SMax})
    if (isIntegerOp(step, result.bits, a, b, terms))
      return combining(step);
  return std::nullopt;
}

} // namespace lanecheck::reference
