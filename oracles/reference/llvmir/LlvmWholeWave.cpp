// AMD's whole-wave mode. What `llvm.amdgcn.strict.wwm` is given is computed by all lanes of the
// wave, as far back as the calls of `llvm.amdgcn.set.inactive` that give the inactive ones a value.
#include "oracles/reference/llvmir/LlvmDecoder.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/SaveAndRestore.h"

namespace lanecheck::reference {

namespace Intrinsic = llvm::Intrinsic;

static Intrinsic::ID intrinsicOf(const llvm::Value &value) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&value);
  return call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

static bool endsWholeWave(const llvm::Value &value) {
  return llvm::is_contained({Intrinsic::amdgcn_strict_wwm, Intrinsic::amdgcn_wwm},
                            intrinsicOf(value));
}

/// Otherwise it is not known what inactive lanes hold for it.
static bool canRunInInactiveLanes(const llvm::Instruction &instruction) {
  if (llvm::isa<llvm::CallInst>(instruction) &&
      llvm::is_contained<Intrinsic::ID>({Intrinsic::not_intrinsic, Intrinsic::amdgcn_workitem_id_x,
                                         Intrinsic::amdgcn_workitem_id_y,
                                         Intrinsic::amdgcn_workitem_id_z},
                                        intrinsicOf(instruction)))
    return false;
  return !instruction.mayReadOrWriteMemory() && !endsWholeWave(instruction) &&
         !llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction);
}

void LlvmDecoder::findWholeWaveSteps(llvm::Function &function) {
  llvm::SmallVector<llvm::Value *> work;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (endsWholeWave(instruction))
      work.push_back(instruction.getOperand(0));
  while (!work.empty()) {
    auto *step = llvm::dyn_cast<llvm::Instruction>(work.pop_back_val());
    if (step && canRunInInactiveLanes(*step) && frame->wholeWaveValues.try_emplace(step).second)
      llvm::append_range(
          work,
          llvm::drop_begin(step->operands(), intrinsicOf(*step) == Intrinsic::amdgcn_set_inactive));
  }
}

Slots LlvmDecoder::decodeInWholeWave(llvm::Instruction &step) {
  Slots results;
  {
    llvm::SaveAndRestore inAllLanes(builder.isWholeWave, true);
    results = decode(llvm::cast<llvm::Operator>(step));
  }
  frame->wholeWaveValues[&step] = results;
  // A lane that has left a loop keeps its own copy.
  for (Slot &result : results)
    result = builder.apply({Opcode::Copy}, result);
  return results;
}

Slots LlvmDecoder::valueInWholeWave(llvm::Value *value) {
  if (auto found = frame->wholeWaveValues.find(value); found != frame->wholeWaveValues.end())
    return found->second;
  auto *argument = llvm::dyn_cast<llvm::Argument>(value);
  bool isUniform = argument && callers.size() == 1 &&
                   (argument->getParent()->hasKernelCallingConv() || argument->hasInRegAttr());
  Slots results = frame->values.at(value);
  for (Slot &result : results)
    result = builder.apply(variant(Opcode::SetInactive, isUniform), result);
  return results;
}

Slots LlvmDecoder::decodeSetInactive(llvm::CallInst &call) {
  Slots own;
  {
    llvm::SaveAndRestore inActiveLanes(builder.isWholeWave, false);
    own = valueOf(call.getOperand(0));
  }
  return builder.map({Opcode::SetInactive}, builder.typeOf(own[0]),
                     {own, valueOf(call.getOperand(1))});
}

} // namespace lanecheck::reference
