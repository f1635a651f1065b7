// What the metadata of a loop means for the values that it computes.

#include "oracles/reference/llvmir/LlvmDecoder.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace lanecheck::reference {

static bool asksForVectors(const llvm::Loop *loop) {
  return llvm::getBooleanLoopAttribute(loop, "llvm.loop.vectorize.enable") ||
         llvm::getIntLoopAttribute(loop, "llvm.loop.vectorize.width") > 1;
}

void LlvmDecoder::findReorderableSteps(llvm::Function &function) {
  if (llvm::none_of(function, [](const llvm::BasicBlock &block) {
        return block.getTerminator()->hasMetadata(llvm::LLVMContext::MD_loop);
      }))
    return;
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  for (llvm::Loop *loop : loops.getLoopsInPreorder()) {
    if (!asksForVectors(loop))
      continue;
    llvm::SmallVector<llvm::Instruction *> unvisited;
    for (llvm::PHINode &carried : loop->getHeader()->phis())
      unvisited.push_back(&carried);
    while (!unvisited.empty()) {
      llvm::Instruction *step = unvisited.pop_back_val();
      if (step->getType()->isFloatingPointTy() && loop->contains(step) &&
          frame->reorderableSteps.insert(step).second)
        for (llvm::User *user : step->users())
          unvisited.push_back(llvm::cast<llvm::Instruction>(user));
    }
  }
  if (!frame->reorderableSteps.empty())
    builder.note("the vectoriser takes a loop's request for vectors as leave to reorder its float "
                 "reductions: any order is allowed");
}

} // namespace lanecheck::reference
