// A loop that asks to be vectorised gives leave to reorder its float reductions and inductions.
// Every other float op in it stays as strict as it is written.

#include "oracles/reference/llvmir/LlvmDecoder.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using llvm::dyn_cast;
using llvm::isa;

namespace lanecheck::reference {
namespace {

using Code = llvm::Instruction;
using Chain = llvm::SmallSetVector<llvm::Value *, 8>;

bool asksForVectors(const llvm::Loop *loop) {
  return llvm::getOptionalBoolLoopAttribute(loop, "llvm.loop.vectorize.enable")
      .value_or(llvm::getIntLoopAttribute(loop, "llvm.loop.vectorize.width") > 1);
}

/// `carried`, and what the loop makes of it. That leaves out dead code, and stores to one fixed
/// place, of which only the last counts.
Chain chainFrom(llvm::PHINode &carried, const llvm::Loop &loop) {
  Chain chain;
  chain.insert(&carried);
  for (size_t next = 0; next < chain.size(); ++next)
    for (llvm::User *user : chain[next]->users())
      if (loop.contains(llvm::cast<Code>(user)))
        chain.insert(user);

  llvm::DenseSet<llvm::Value *> unseen;
  auto isUnseen = [&](llvm::Value *value) { return unseen.contains(value); };
  for (llvm::Value *value : llvm::reverse(chain)) {
    auto *step = llvm::cast<Code>(value);
    auto *store = dyn_cast<llvm::StoreInst>(step);
    if (store ? store->isSimple() && loop.isLoopInvariant(store->getPointerOperand())
              : step->isSafeToRemove() && !step->mayHaveSideEffects() &&
                    llvm::all_of(step->users(), isUnseen))
      unseen.insert(step);
  }
  chain.remove_if(isUnseen);
  return chain;
}

/// Whether `step` only hands the chain's value on, or joins it to one other value by `op`.
bool continues(const Chain &chain, Code &step, Op op) {
  auto isChained = [&](llvm::Value *operand) { return chain.contains(operand); };
  if (isa<llvm::PHINode, llvm::SelectInst>(step))
    return llvm::all_of(llvm::drop_begin(step.operands(), isa<llvm::SelectInst>(step)), isChained);
  if (llvm::count_if(step.operands(), isChained) != 1)
    return false;
  if (op == Op::FMul)
    return step.getOpcode() == Code::FMul;
  if (auto *call = dyn_cast<llvm::IntrinsicInst>(&step))
    return call->getIntrinsicID() == llvm::Intrinsic::fmuladd && isChained(call->getOperand(2));
  return step.getOpcode() == Code::FAdd ||
         (step.getOpcode() == Code::FSub && isChained(step.getOperand(0)));
}

/// The steps of the sum or product that `carried` holds. None if it is neither, or if the loop
/// looks at its running value.
Chain stepsOfReduction(llvm::PHINode &carried, const llvm::Loop &loop) {
  Chain chain = chainFrom(carried, loop);
  if (llvm::none_of(carried.operands(), [&](llvm::Value *next) { return chain.contains(next); }))
    return {};
  for (Op op : {Op::FAdd, Op::FMul})
    if (llvm::all_of(llvm::drop_begin(chain), [&](llvm::Value *step) {
          return continues(chain, *llvm::cast<Code>(step), op);
        }))
      return chain;
  return {};
}

/// The step that adds the same amount to `carried` in each round, if there is one.
Code *stepOfInduction(llvm::PHINode &carried, const llvm::Loop &loop) {
  llvm::BasicBlock *latch = loop.getLoopLatch();
  auto *step =
      latch ? dyn_cast<llvm::BinaryOperator>(carried.getIncomingValueForBlock(latch)) : nullptr;
  if (!step)
    return nullptr;
  auto advances = [&](unsigned own) {
    return step->getOperand(own) == &carried && loop.isLoopInvariant(step->getOperand(1 - own));
  };
  bool isInduction = (step->getOpcode() == Code::FAdd && (advances(0) || advances(1))) ||
                     (step->getOpcode() == Code::FSub && advances(0));
  return isInduction ? step : nullptr;
}

} // namespace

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
    for (llvm::PHINode &carried : loop->getHeader()->phis()) {
      if (!carried.getType()->isFloatingPointTy())
        continue;
      for (llvm::Value *step : stepsOfReduction(carried, *loop))
        frame->reorderableSteps.insert(llvm::cast<Code>(step));
      if (Code *step = stepOfInduction(carried, *loop))
        frame->reorderableSteps.insert(step);
    }
  }
  if (!frame->reorderableSteps.empty())
    builder.note("the vectoriser takes a loop's request for vectors as leave to reorder its float "
                 "reductions: any order is allowed");
}

} // namespace lanecheck::reference
