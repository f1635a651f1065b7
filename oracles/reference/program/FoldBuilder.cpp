// ProgramBuilder: folds and scans by any combiner.
#include "oracles/reference/program/Combiner.h"
#include "oracles/reference/program/ProgramBuilder.h"

#include "llvm/ADT/STLExtras.h"

using llvm::ArrayRef;

namespace lanecheck::reference {

Meaning ProgramBuilder::combiner(ArrayRef<ScalarType> types, bool mayCommute, CombinerBody body) {
  ProgramBuilder inner;
  inner.line = line;
  inner.floatMode = floatMode;
  Slots arguments;
  for (ScalarType type : llvm::concat<const ScalarType>(types, types))
    arguments.append(inner.argument(arguments.size(), {.element = type}));
  Program step = inner.finish(body(inner, arguments));
  for (const Block &block : step.blocks)
    if (block.isLoopHeader || llvm::any_of(block.instructions, [](const Instruction &instruction) {
          return !isArithmetic(instruction.opcode) || instruction.step >= Op::AnyTree;
        }))
      undecided("a combiner with a loop, an integer division or an effect is not modelled");
  for (llvm::StringRef text : step.notes)
    note(text);
  if (!step.unchecked.empty())
    noteUnchecked(step.unchecked);

  if (std::optional<Meaning> op =
          types.size() == 1 ? recogniseCombiner(step, types[0]) : std::nullopt)
    return op->with(Unordered);
  program.combiners.push_back({std::make_shared<Program>(std::move(step)),
                               llvm::SmallVector<ScalarType, 4>(types), mayCommute});
  return {Opcode::Combine, Op::AnyTree, 0, program.combiners.size() - 1};
}

std::vector<Slots> ProgramBuilder::foldPrefixes(Meaning step, ArrayRef<Slots> elements,
                                                size_t shortest) {
  std::vector<Slots> results;
  Slots operands;
  for (auto [index, element] : llvm::enumerate(elements)) {
    operands.append(element);
    if (step.step == Op::AnyTree)
      operands = {emit({Opcode::Combine, Op::Sequence, 0, step.number}, wordType, operands)};
    if (index + 1 < shortest)
      continue;
    Slots &result = results.emplace_back();
    // The first stays as it is, so that a product can still be fused into what takes it.
    if (index == 0)
      result = element;
    else if (step.step == Op::AnyTree)
      for (auto [component, slot] : llvm::enumerate(element))
        result.push_back(
            emit({Opcode::Combine, Op::AnyTree, 0, component}, typeOf(slot), operands));
    else
      result = {apply(step.with(Unordered), operands)};
    // Only a float's value depends on how the elements before it were grouped.
    if (step.step < Op::FAdd)
      operands = result;
  }
  return results;
}

} // namespace lanecheck::reference
