// Decodes a function of LLVM IR, and the functions that it calls, into a lane program.
#pragma once

#include "oracles/reference/program/ProgramBuilder.h"
#include "oracles/reference/ptx/InlinePtx.h"
#include "oracles/simt/Arguments.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

namespace llvm {
class AsmParserContext;
} // namespace llvm

namespace lanecheck::reference {

struct Collective;

/// Of a scalar, or of the elements of a vector. It refuses what is not modelled.
ScalarType scalarTypeOf(llvm::Type *type);
/// Of a scalar or a vector.
unsigned lengthOf(llvm::Type *type);

/// AMD's address spaces 7 and 8.
bool isFatPointer(llvm::Type *type);
bool isBufferResource(llvm::Type *type);

Meaning meaningOfAtomic(const llvm::AtomicRMWInst &atomic);

/// Whether a load or an argument leads to its operands.
bool dependsOnData(llvm::User &op);

/// Calls `visit` with each scalar or vector in `type`, and its offset.
void forEachMember(llvm::Type *type, uint64_t offset, const llvm::DataLayout &layout,
                   llvm::function_ref<void(llvm::Type *, uint64_t)> visit);

/// LlvmParameters.cpp. These refuse what is not modelled.
std::vector<Parameter> parametersOf(const llvm::Function &function);
std::vector<Parameter> resultsOf(const llvm::Function &function);

FloatMode floatModeOf(const llvm::Function &function);

class LlvmDecoder {
public:
  LlvmDecoder(ProgramBuilder &builder, const llvm::DataLayout &layout,
              const llvm::AsmParserContext &lines)
      : builder(builder), layout(layout), lines(lines) {}

  /// With the calling convention of `signature`. Returns the results.
  Slots decodeEntry(llvm::Function &function, const Signature &signature);
  /// A function of one block that stands for an op of MLIR. The builder keeps its block and line.
  Slots decodeFragment(llvm::Function &function, llvm::ArrayRef<Slots> arguments);

private:
  /// One inlined call.
  struct Frame {
    llvm::DenseMap<llvm::Value *, Slots> values;
    llvm::DenseMap<llvm::BasicBlock *, unsigned> blocks;
    unsigned exit = 0;
    /// The fast-math flags that the function's attributes give to every op.
    uint32_t flags = 0;
    /// The steps that count as `reassoc`, because their loop asks to be vectorised.
    llvm::DenseSet<llvm::User *> reorderableSteps;
    /// The steps that run in whole-wave mode, with what all lanes hold for them.
    llvm::DenseMap<llvm::Value *, Slots> wholeWaveValues;
  };

  Slots inlineCall(llvm::Function &function, llvm::ArrayRef<Slots> arguments);
  void decodeTerminator(llvm::Instruction &terminator);
  Edge edge(llvm::BasicBlock *from, llvm::BasicBlock *to);
  Slots valueOf(llvm::Value *value);
  Slots constantOf(llvm::Constant *constant);
  /// Instructions and constant expressions.
  Slots decode(llvm::Operator &op);
  /// `meaning` on each element of the first `count` operands, with the flags of `op`.
  Slots elementwise(llvm::User &op, Meaning meaning, unsigned count);
  uint32_t flagsOf(llvm::User &op) const;
  Slots decodeAggregateAccess(llvm::Instruction &access, llvm::ArrayRef<unsigned> indices);
  Slots decodeShuffle(llvm::ShuffleVectorInst &shuffle);
  /// Gives poison or undefined behaviour where `range`, `nofpclass` or `noundef` does not hold.
  Slots promise(Slots values, llvm::AttributeSet attributes);
  void promiseNoPoison(llvm::ArrayRef<Slot> values);
  Slots promiseRange(const Slots &values, const llvm::ConstantRange &range);

  // LlvmParameters.cpp
  Slots decodeArgument(llvm::Argument &argument, const Argument &given);

  // LlvmLoops.cpp
  void findReorderableSteps(llvm::Function &function);

  // LlvmWholeWave.cpp
  void findWholeWaveSteps(llvm::Function &function);
  Slots decodeInWholeWave(llvm::Instruction &step);
  Slots valueInWholeWave(llvm::Value *value);
  Slots decodeSetInactive(llvm::CallInst &call);

  // LlvmBuffers.cpp. The first two give nothing for what has no part in this.
  std::optional<Slots> decodeBufferIntrinsic(llvm::CallInst &call);
  std::optional<Slots> decodeOnBufferPointer(llvm::Operator &op);
  Slots makeBufferResource(llvm::CallInst &call);
  Slots decodeFatAddress(llvm::GEPOperator &address);
  Slots decodeFatAccess(llvm::Instruction &instruction, llvm::ArrayRef<Slot> pointer);
  Slots decodeLoadToShared(llvm::CallInst &call);
  void copyToShared(Slot base, unsigned bytes,
                    llvm::function_ref<Slots(ScalarType, unsigned)> load);
  void takeCachePolicy(llvm::CallInst &call);

  // LlvmEffects.cpp
  struct AliasClass {
    llvm::AAMDNodes metadata;
    bool isInvariant = false;
    bool operator==(const AliasClass &) const = default;
  };
  Effect effectOf(llvm::Instruction &instruction);
  uint16_t addAliasClass(AliasClass added);

  // LlvmVariables.cpp
  Slot addressOf(llvm::GlobalVariable &variable);

  // LlvmMemory.cpp
  Slots decodeAddress(llvm::GEPOperator &address);
  Slots decodeAllocation(llvm::AllocaInst &allocation);
  Slots decodeLoad(llvm::LoadInst &instruction);
  Slots decodeAtomic(llvm::AtomicRMWInst &atomic);
  Slots decodeCompareExchange(llvm::AtomicCmpXchgInst &exchange);
  /// The bundles of an `llvm.assume`.
  void decodeAssumedFacts(llvm::CallInst &call);
  void decodeFill(llvm::CallInst &call, bool isCopy);
  void fillByLoop(llvm::CallInst &call, bool isCopy);
  /// The address of a private copy of the value at `pointer`.
  Slot copyOf(Slot pointer, llvm::Type *type);
  Slots load(Slot pointer, llvm::Type *type, llvm::Align alignment);
  void store(Slot pointer, llvm::Type *type, llvm::ArrayRef<Slot> value, llvm::Align alignment);
  /// Between generic addresses and the bits of pointers of `type`.
  Slots pointerBits(Slots addresses, llvm::Type *type);
  Slots pointersFrom(Slots bits, llvm::Type *type);

  // OpenClCollectives.cpp
  Slot decodeCollective(llvm::CallInst &call, const Collective &collective);

  // LlvmCalls.cpp
  Slots decodeCall(llvm::CallInst &call);
  Slots refuseIfReached(llvm::CallInst &call);
  Slots decodeLibraryCall(llvm::CallInst &call);
  [[noreturn]] static void notModelled(llvm::CallInst &call);

  // LlvmPtx.cpp
  Slots decodeInlineAssembly(llvm::CallInst &call);
  Slots decodeNvvm(llvm::CallInst &call);
  Slots decodeAsPtx(llvm::CallInst &call, InlinePtx code);
  PtxOperand ptxOperand(llvm::Value *value, unsigned width);
  unsigned widthInRegister(llvm::Type *type) const;

  // LlvmIntrinsics.cpp
  Slots decodeIntrinsic(llvm::CallInst &call);
  Slot decodePredicatedReduction(llvm::CallInst &call);
  Slots decodePartialSum(llvm::CallInst &call);
  Slots decodeAmdgcn(llvm::CallInst &call);
  Slot decodeMedian(llvm::CallInst &call);
  Slot decodeWaveSubtraction(Slot value);
  Slot scalar(llvm::User &op, unsigned operand) { return valueOf(op.getOperand(operand))[0]; }

  ProgramBuilder &builder;
  const llvm::DataLayout &layout;
  const llvm::AsmParserContext &lines;
  Frame *frame = nullptr;
  llvm::SmallVector<llvm::Function *> callers;
  llvm::DenseMap<llvm::GlobalVariable *, Slot> globals;
  /// The first is that of accesses with no metadata.
  std::vector<AliasClass> aliasClasses = {{}};
  uint32_t operations = 0;
  /// A move by DPP may leave some lanes poison.
  bool hasPoisonLanes = false;
};

} // namespace lanecheck::reference
