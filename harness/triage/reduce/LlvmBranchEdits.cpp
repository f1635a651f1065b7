#include "harness/triage/reduce/LlvmEdits.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanecheck {

SetVector<Instruction *> loopControlOf(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  SetVector<Instruction *> control;
  auto addOperands = [&](Instruction *user) {
    for (Value *operand : user->operand_values())
      if (auto *instruction = dyn_cast<Instruction>(operand);
          instruction && loops.getLoopFor(instruction->getParent()))
        control.insert(instruction);
  };
  for (BasicBlock &block : function)
    if (Loop *loop = loops.getLoopFor(&block); loop && loop->isLoopExiting(&block))
      addOperands(block.getTerminator());
  // The list grows meanwhile.
  size_t next = 0;
  while (next < control.size())
    addOperands(control[next++]);
  return control;
}

bool isKnownBefore(const Value &operand, PHINode &phi) {
  return DominatorTree(*phi.getFunction()).dominates(&operand, &phi);
}

bool flatten(BranchInst &branch) {
  if (branch.isUnconditional())
    return false;
  BasicBlock *start = branch.getParent(), *side = branch.getSuccessor(0),
             *join = branch.getSuccessor(1);
  if (side->getSingleSuccessor() != join)
    std::swap(side, join);
  if (side->getSingleSuccessor() != join || side->getSinglePredecessor() != start)
    return false;
  bool isFirst = side == branch.getSuccessor(0);
  IRBuilder<> builder(side->getTerminator());
  for (PHINode &phi : join->phis()) {
    Value *taken = phi.getIncomingValueForBlock(side),
          *skipped = phi.getIncomingValueForBlock(start);
    phi.setIncomingValueForBlock(side, builder.CreateSelect(branch.getCondition(),
                                                            isFirst ? taken : skipped,
                                                            isFirst ? skipped : taken));
  }
  branch.setCondition(builder.getInt1(isFirst));
  return true;
}

/// ```
/// loop:
///   %isFirst = phi i1 [ true, %entry ], [ false, %loop ]
///   br i1 %isFirst, label %loop, label %done
/// ```
bool endInSecondTrip(BranchInst &branch) {
  DominatorTree dominators(*branch.getFunction());
  LoopInfo loops(dominators);
  Loop *loop = loops.getLoopFor(branch.getParent());
  if (!loop || branch.isUnconditional() || !loop->isLoopExiting(branch.getParent()) ||
      isa<PHINode>(branch.getCondition()))
    return false;
  BasicBlock *header = loop->getHeader();
  IRBuilder<> builder(header, header->begin());
  PHINode *isFirst = builder.CreatePHI(builder.getInt1Ty(), 2, "isFirst");
  for (BasicBlock *from : predecessors(header))
    isFirst->addIncoming(builder.getInt1(!loop->contains(from)), from);
  if (!loop->contains(branch.getSuccessor(0)))
    branch.swapSuccessors();
  branch.setCondition(isFirst);
  return true;
}

/// Zero if it has none.
static Value *lastValueIn(BasicBlock &block, Type *type) {
  for (Instruction &instruction : reverse(block))
    if (instruction.getType() == type)
      return &instruction;
  return Constant::getNullValue(type);
}

bool endEarly(BranchInst &branch) {
  Function &function = *branch.getFunction();
  StoreInst *lastStore = nullptr;
  for (Instruction &instruction : instructions(function))
    if (auto *store = dyn_cast<StoreInst>(&instruction))
      lastStore = store;
  bool returnsValue = !function.getReturnType()->isVoidTy();
  if (branch.isConditional() || !(returnsValue || lastStore))
    return false;
  Type *type = returnsValue ? function.getReturnType() : lastStore->getValueOperand()->getType();
  Value *output = lastValueIn(*branch.getParent(), type);

  IRBuilder<> builder(&branch);
  if (returnsValue) {
    builder.CreateRet(output);
  } else {
    builder.CreateStore(output, lastStore->getPointerOperand());
    builder.CreateRetVoid();
  }
  // A branch's second side is compiled first, as this block was while the rest followed it.
  if (BasicBlock *before = branch.getParent()->getSinglePredecessor())
    if (auto *choice = dyn_cast<BranchInst>(before->getTerminator());
        choice && choice->isConditional() && choice->getSuccessor(0) == branch.getParent())
      choice->swapSuccessors();
  // Phis stay, since the caller holds a list of the instructions.
  for (PHINode &phi : branch.getSuccessor(0)->phis())
    phi.removeIncomingValue(branch.getParent(), /*DeletePHIIfEmpty=*/false);
  branch.eraseFromParent();
  return true;
}

} // namespace lanecheck
