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

/// Adds all that the loop computes from the values in `chain`.
void addDependents(Chain &chain, const llvm::Loop &loop) {
  for (size_t next = 0; next < chain.size(); ++next)
    for (llvm::User *user : chain[next]->users())
      if (loop.contains(llvm::cast<Code>(user)))
        chain.insert(user);
}

/// What changes from round to round. The rest may be hoisted before the vectoriser sees the loop.
Chain varyingIn(const llvm::Loop &loop) {
  Chain varying;
  for (llvm::BasicBlock *block : loop.blocks())
    for (Code &step : *block)
      if (isa<llvm::PHINode>(step) || step.mayWriteToMemory())
        varying.insert(&step);
  addDependents(varying, loop);
  return varying;
}

/// `carried`, and what the loop makes of it. That leaves out what may be sunk behind the loop, as
/// only its last round counts: a store to one fixed place, or a value that the loop does not use.
Chain chainFrom(llvm::PHINode &carried, const llvm::Loop &loop, const Chain &varying) {
  Chain chain;
  chain.insert(&carried);
  addDependents(chain, loop);

  llvm::DenseSet<llvm::Value *> sunk;
  auto isOutside = [&](llvm::Value *value) {
    return sunk.contains(value) || !loop.contains(llvm::cast<Code>(value));
  };
  for (llvm::Value *value : llvm::reverse(chain)) {
    auto *step = llvm::cast<Code>(value);
    auto *store = dyn_cast<llvm::StoreInst>(step);
    if (store ? store->isSimple() && !varying.contains(store->getPointerOperand())
              : !step->isTerminator() && !step->mayHaveSideEffects() &&
                    llvm::all_of(step->users(), isOutside))
      sunk.insert(step);
  }
  chain.remove_if(isOutside);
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
Chain stepsOfReduction(llvm::PHINode &carried, const llvm::Loop &loop, const Chain &varying) {
  Chain chain = chainFrom(carried, loop, varying);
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
Code *stepOfInduction(llvm::PHINode &carried, const llvm::Loop &loop, const Chain &varying) {
  llvm::BasicBlock *latch = loop.getLoopLatch();
  auto *step =
      latch ? dyn_cast<llvm::BinaryOperator>(carried.getIncomingValueForBlock(latch)) : nullptr;
  if (!step)
    return nullptr;
  auto advances = [&](unsigned own) {
    return step->getOperand(own) == &carried && !varying.contains(step->getOperand(1 - own));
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
    Chain varying = varyingIn(*loop);
    for (llvm::PHINode &carried : loop->getHeader()->phis()) {
      if (!carried.getType()->isFloatingPointTy())
        continue;
      for (llvm::Value *step : stepsOfReduction(carried, *loop, varying))
        frame->reorderableSteps.insert(llvm::cast<Code>(step));
      if (Code *step = stepOfInduction(carried, *loop, varying))
        frame->reorderableSteps.insert(step);
    }
  }
  if (!frame->reorderableSteps.empty())
    builder.note("the vectoriser takes a loop's request for vectors as leave to reorder its float "
                 "reductions: any order is allowed");
}

} // namespace lanecheck::reference
