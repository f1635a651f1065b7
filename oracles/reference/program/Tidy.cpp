#include "oracles/reference/program/Program.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

namespace lanecheck::reference {
namespace {

/// Lanes meet again only if the earliest block runs first, so the exits of a loop must come after
/// all of its blocks. A plain reverse post-order does not promise that. This sorts the strongly
/// connected components, and then the inside of each without the edges to its header.
class BlockOrder final {
public:
  explicit BlockOrder(std::vector<Block> &blocks)
      : blocks(blocks), visit(blocks.size(), unvisited) {
    search(0, reversed);
  }

  auto order() const { return llvm::reverse(reversed); }

private:
  static constexpr unsigned unvisited = 0, placed = ~0U;

  /// Returns the earliest open visit that `block` reaches.
  unsigned search(unsigned block, std::vector<unsigned> &output) {
    open.push_back(block);
    unsigned own = visit[block] = ++visits, earliest = placed;
    for (const Edge &edge : llvm::reverse(blocks[block].edges))
      earliest = std::min(earliest, visit[edge.target] == unvisited ? search(edge.target, output)
                                                                    : visit[edge.target]);
    if (earliest < own)
      return earliest;

    for (; open.back() != block; open.pop_back())
      visit[open.back()] = unvisited;
    open.pop_back();
    visit[block] = placed;
    blocks[block].isLoopHeader = earliest == own;
    for (const Edge &edge : llvm::reverse(blocks[block].edges))
      if (visit[edge.target] == unvisited)
        search(edge.target, output);
    output.push_back(block);
    return placed;
  }

  std::vector<Block> &blocks;
  std::vector<unsigned> visit, open, reversed;
  unsigned visits = 0;
};

void orderBlocks(Program &program) {
  if (program.blocks.size() == 1)
    return;
  std::vector<Block> ordered;
  std::vector<unsigned> position(program.blocks.size());
  BlockOrder blockOrder(program.blocks);
  for (unsigned block : blockOrder.order()) {
    position[block] = ordered.size();
    ordered.push_back(std::move(program.blocks[block]));
  }
  for (Block &block : ordered)
    for (Edge &edge : block.edges)
      edge.target = position[edge.target];
  program.blocks = std::move(ordered);
}

/// Such an op is undefined if lanes are missing, whether or not its result is used.
bool namesItsLanes(const Instruction &instruction) {
  switch (instruction.opcode) {
  case Opcode::ReduceMembers:
  case Opcode::Match:
    return true;
  case Opcode::Shuffle:
  case Opcode::ShuffleMembers:
    return !instruction.has(Validity);
  case Opcode::Ballot:
    return instruction.operands.size() > 1;
  default:
    return false;
  }
}

/// Returns how often each slot is used by what remains.
std::vector<unsigned> dropUnused(Program &program) {
  std::vector<unsigned> uses(program.slotCount);
  auto use = [&](llvm::ArrayRef<Slot> slots) {
    for (Slot slot : slots)
      ++uses[slot];
  };
  auto isUnused = [&](const Instruction &instruction) {
    return !hasSideEffect(instruction.opcode) && !namesItsLanes(instruction) &&
           !uses[instruction.result];
  };

  use(program.results);
  // Backwards, each use is met before its definition.
  for (Block &block : llvm::reverse(program.blocks)) {
    if (block.edges.size() == 2)
      use(block.condition);
    for (const Edge &edge : block.edges)
      use(edge.arguments);
    for (const Instruction &instruction : llvm::reverse(block.instructions))
      if (!isUnused(instruction))
        use(instruction.operands);
    llvm::erase_if(block.instructions, isUnused);
    for (Instruction &instruction : block.instructions)
      instruction.effect.discardsResult = !uses[instruction.result];
  }
  llvm::erase_if(program.constants, [&](const auto &constant) { return !uses[constant.slot]; });
  return uses;
}

/// Makes `(a + b) + c` one instruction, so that a chain of n steps does not build n ever longer
/// terms in each lane. Promises about NaNs and infinities also bind the sums in between.
void joinChains(Block &block, llvm::ArrayRef<unsigned> uses) {
  llvm::DenseMap<Slot, Instruction *> joinable;
  for (Instruction &outer : block.instructions) {
    bool isMinOrMax = outer.step == Op::FMinNum || outer.step == Op::FMaxNum;
    if (outer.opcode != Opcode::Combine ||
        !(isMinOrMax || (outer.has(Reassociate) && !outer.has(NoInfinities))))
      continue;
    Slots operands;
    for (Slot operand : outer.operands) {
      Instruction *inner = joinable.lookup(operand);
      if (inner && inner->step == outer.step && inner->flags == outer.flags &&
          inner->floatMode == outer.floatMode) {
        operands.append(inner->operands);
        inner->operands = {};
      } else {
        operands.push_back(operand);
      }
    }
    outer.operands = std::move(operands);
    if (uses[outer.result] == 1)
      joinable[outer.result] = &outer;
  }
  llvm::erase_if(block.instructions, [](const Instruction &instruction) {
    return instruction.opcode == Opcode::Combine && instruction.operands.empty();
  });
}

/// Shrinking often takes away a loop's exit, and the limit on steps is slow to reach.
void markWhatCanEnd(Program &program) {
  for (bool changed = true; std::exchange(changed, false);)
    for (Block &block : llvm::reverse(program.blocks))
      if (!block.canEnd && (block.edges.empty() || llvm::any_of(block.edges, [&](const Edge &edge) {
                              return program.blocks[edge.target].canEnd;
                            })))
        changed = block.canEnd = true;
}

} // namespace

void tidy(Program &program) {
  orderBlocks(program);
  std::vector<unsigned> uses = dropUnused(program);
  for (Block &block : program.blocks)
    joinChains(block, uses);
  markWhatCanEnd(program);
}

} // namespace lanecheck::reference
