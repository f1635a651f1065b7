// The reductions, scans and broadcasts of sub-groups and work-groups: their names, what they mean
// in a source, and the code that stands in for the library's when the source is lowered.
#include "oracles/reference/llvmir/LlvmDecoder.h"
#include "oracles/reference/llvmir/OpenClLibrary.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using llvm::StringRef;

namespace lanecheck::reference {

namespace Intrinsic = llvm::Intrinsic;
using enum Collective::Kind;

std::optional<Collective> Collective::calledBy(const llvm::CallInst &call) {
  llvm::Type *type = call.getType();
  if (!call.getCalledFunction() || call.arg_empty() || call.getArgOperand(0)->getType() != type ||
      !llvm::is_contained({8U, 16U, 32U, 64U},
                          type->isVectorTy() ? 0U : type->getScalarSizeInBits()))
    return std::nullopt;
  BuiltinName name(*call.getCalledFunction());
  StringRef rest = name.stem;
  bool isOfWorkgroup = rest.consume_front("work_group_") || rest.consume_front("wg");
  if (!isOfWorkgroup && !rest.consume_front("sub_group_") && !rest.consume_front("wf"))
    return std::nullopt;
  if ((rest == "broadcast" || (rest == "shuffle" && !isOfWorkgroup)) && call.arg_size() == 2 &&
      call.getArgOperand(1)->getType()->isIntegerTy())
    return Collective{rest == "shuffle" ? Shuffle : Broadcast, isOfWorkgroup};
  if ((rest == "all" || rest == "any") && type->isIntegerTy())
    return Collective{Vote, isOfWorkgroup, rest == "all" ? Op::And : Op::Or};

  // `__ockl_wfscan_*` is told whether it is inclusive.
  auto *isInclusive = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(call.arg_size() - 1));
  Kind kind = Reduce;
  bool isTold = call.arg_size() == 2 && isInclusive && rest.consume_front("scan_");
  if (!isTold && call.arg_size() != 1)
    return std::nullopt;
  if (isTold)
    kind = isInclusive->isZero() ? ExclusiveScan : InclusiveScan;
  else if (rest.consume_front("scan_inclusive_"))
    kind = InclusiveScan;
  else if (rest.consume_front("scan_exclusive_"))
    kind = ExclusiveScan;
  else if (!rest.consume_front("reduce_") && !rest.consume_front("red_"))
    return std::nullopt;
  bool isFloat = type->isFloatingPointTy();
  Op step = llvm::StringSwitch<Op>(rest)
                .Case("add", isFloat ? Op::FAdd : Op::Add)
                .Case("min", isFloat         ? Op::FMinNum
                             : name.isSigned ? Op::SMin
                                             : Op::UMin)
                .Case("max", isFloat         ? Op::FMaxNum
                             : name.isSigned ? Op::SMax
                                             : Op::UMax)
                .Case("and", Op::And)
                .Case("or", Op::Or)
                .Case("xor", Op::Xor)
                .Default(Op::Constant);
  if (step == Op::Constant || (isFloat && isBitwise(step)))
    return std::nullopt;
  return Collective{kind, isOfWorkgroup, step};
}

/// What an exclusive scan gives its first thread.
static Bits startOf(Op step, ScalarType type) {
  switch (step) {
  case Op::And:
  case Op::UMin:
    return lowBits(type.width);
  case Op::SMin:
    return signBit(type.width) - 1;
  case Op::SMax:
    return signBit(type.width);
  case Op::FMinNum:
    return infinityBits(type.format);
  case Op::FMaxNum:
    return infinityBits(type.format) | signBit(type.format);
  default:
    return 0;
  }
}

Slot LlvmDecoder::decodeCollective(llvm::CallInst &call, const Collective &collective) {
  auto [kind, isOfWorkgroup, step] = collective;
  Slot value = scalar(call, 0);
  ScalarType type = builder.typeOf(value);
  auto over = [&](Op op) {
    // A library may start from the identity, or from the first element.
    uint32_t flags = op == Op::FAdd ? NoSignedZeros : isFloatMinMax(op) ? UnorderedZeros : 0U;
    return isOfWorkgroup ? Meaning{Opcode::ReduceWorkgroup, op, flags}
                         : Meaning{Opcode::ReduceCluster, op, flags, wholeWave};
  };
  auto scan = [&](bool isExclusive) {
    return builder.apply({isOfWorkgroup ? Opcode::ScanWorkgroup : Opcode::ScanWave, step,
                          over(step).flags, isExclusive},
                         value);
  };
  auto member = [&] {
    Slot lane = builder.id(Id::Lane, wordType);
    if (!isOfWorkgroup)
      return lane;
    return builder.binary(Op::Add, lane,
                          builder.binary(Op::Mul, builder.id(Id::Wave, wordType),
                                         builder.id(Id::WaveSize, wordType)));
  };
  switch (kind) {
  case Reduce:
    return builder.apply(over(step).with(Uniform), value);
  case InclusiveScan:
    return scan(/*isExclusive=*/false);
  case ExclusiveScan:
    return builder.select(
        builder.compare(IntPredicate::Eq, member(), builder.constant(wordType, 0)),
        builder.constant(type, startOf(step, type)), scan(/*isExclusive=*/true));
  case Vote:
    return builder.resize(
        builder.apply(over(step).with(Uniform),
                      builder.compare(IntPredicate::Ne, value, builder.constant(type, 0))),
        type);
  case Shuffle:
  case Broadcast:
    break;
  }
  Slot from = builder.resize(scalar(call, 1), wordType);
  if (!isOfWorkgroup)
    return builder.apply({kind == Shuffle ? Opcode::ReadAnyLane : Opcode::ReadLane}, {value, from});
  ScalarType bits = ScalarType::integer(type.width);
  Slot isChosen = builder.compare(IntPredicate::Eq, member(), from);
  builder.assume(builder.apply(over(Op::Or), isChosen),
                 "a broadcast from a thread that is not there");
  return builder.bitcast(
      builder.apply(over(Op::Or), builder.select(isChosen, builder.bitcast(value, bits)[0],
                                                 builder.constant(bits, 0))),
      type)[0];
}

namespace {

/// Scans each wave by shuffles, and joins the waves through shared memory.
class StandIn {
public:
  StandIn(llvm::CallInst &call, Collective collective)
      : call(call), collective(collective), type(call.getType()), builder(&call), place(builder) {}

  llvm::Value *build() {
    llvm::Value *value = call.getArgOperand(0);
    if (collective.kind == Shuffle || collective.kind == Broadcast)
      return broadcast(value,
                       builder.CreateZExtOrTrunc(call.getArgOperand(1), builder.getInt32Ty()));
    if (collective.kind == Vote)
      value = builder.CreateZExt(builder.CreateIsNotNull(value), type);
    for (unsigned distance = 1; distance < 64; distance *= 2)
      value = builder.CreateSelect(hasLaneBelow(distance),
                                   combine(fromBelow(value, distance), value), value);
    bool isScan = collective.kind == InclusiveScan || collective.kind == ExclusiveScan;
    llvm::Value *last = builder.CreateSub(place.lanesInWave, builder.getInt32(1));
    llvm::Value *own = collective.kind == ExclusiveScan
                           ? builder.CreateSelect(hasLaneBelow(1), fromBelow(value, 1), identity())
                           : value;
    if (!collective.isOfWorkgroup)
      return isScan ? own : shuffle(value, last);

    storeIf(builder.CreateICmpEQ(place.lane, last), value, place.wave);
    llvm::Value *ofWaves = combineCells(isScan ? place.wave : place.waveCount);
    barrier();
    if (!isScan)
      return ofWaves;
    llvm::Value *joined = combine(ofWaves, own);
    if (collective.kind == ExclusiveScan)
      joined = builder.CreateSelect(hasLaneBelow(1), joined, ofWaves);
    return builder.CreateSelect(builder.CreateIsNull(place.wave), own, joined);
  }

private:
  llvm::Value *identity() {
    ScalarType scalar = scalarTypeOf(type);
    return builder.CreateBitCast(
        builder.getInt(toAPInt(startOf(collective.step, scalar), scalar.width)), type);
  }

  llvm::Value *combine(llvm::Value *a, llvm::Value *b) {
    switch (collective.step) {
      // clang-format off
    case Op::Add:     return builder.CreateAdd(a, b);
    case Op::And:     return builder.CreateAnd(a, b);
    case Op::Or:      return builder.CreateOr(a, b);
    case Op::Xor:     return builder.CreateXor(a, b);
    case Op::FAdd:    return builder.CreateFAdd(a, b);
    case Op::FMinNum: return builder.CreateMinNum(a, b);
    case Op::FMaxNum: return builder.CreateMaxNum(a, b);
    case Op::SMin:    return builder.CreateBinaryIntrinsic(Intrinsic::smin, a, b);
    case Op::SMax:    return builder.CreateBinaryIntrinsic(Intrinsic::smax, a, b);
    case Op::UMin:    return builder.CreateBinaryIntrinsic(Intrinsic::umin, a, b);
    default:          return builder.CreateBinaryIntrinsic(Intrinsic::umax, a, b);
      // clang-format on
    }
  }

  llvm::Value *shuffle(llvm::Value *value, llvm::Value *lane) {
    llvm::Type *word = builder.getInt32Ty(),
               *whole = builder.getIntNTy(type->getScalarSizeInBits());
    llvm::Value *bits = builder.CreateBitCast(value, whole),
                *result = llvm::ConstantInt::get(whole, 0);
    for (unsigned shift = 0; shift < whole->getIntegerBitWidth(); shift += 32) {
      llvm::Value *part = builder.CreateZExtOrTrunc(builder.CreateLShr(bits, shift), word);
      part =
          call.getModule()->getTargetTriple().isAMDGPU()
              ? builder.CreateIntrinsic(Intrinsic::amdgcn_wave_shuffle, {word}, {part, lane})
              : builder.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32,
                                        {builder.getInt32(-1), part, lane, builder.getInt32(31)});
      result = builder.CreateOr(builder.CreateShl(builder.CreateZExtOrTrunc(part, whole), shift),
                                result);
    }
    return builder.CreateBitCast(result, type);
  }
  llvm::Value *hasLaneBelow(unsigned distance) {
    return builder.CreateICmpUGE(place.lane, builder.getInt32(distance));
  }
  llvm::Value *fromBelow(llvm::Value *value, unsigned distance) {
    return shuffle(value, builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, place.lane,
                                                        builder.getInt32(distance)));
  }

  /// One for each wave that a work-group can have.
  llvm::Value *cell(llvm::Value *index) {
    constexpr unsigned sharedSpace = 3;
    llvm::Type *cells = llvm::ArrayType::get(builder.getInt64Ty(), 32);
    llvm::Module &module = *call.getModule();
    constexpr StringRef name = "work_group_cells";
    llvm::GlobalVariable *array = module.getOrInsertGlobal(name, cells, [&] {
      return new llvm::GlobalVariable(module, cells, /*isConstant=*/false,
                                      llvm::GlobalValue::InternalLinkage,
                                      llvm::PoisonValue::get(cells), name, /*InsertBefore=*/nullptr,
                                      llvm::GlobalValue::NotThreadLocal, sharedSpace);
    });
    return builder.CreateGEP(builder.getInt64Ty(), array, index);
  }
  void barrier() { callBuiltin(builder, "barrier", builder.getVoidTy(), /*local and global=*/3); }

  /// And waits for all threads.
  void storeIf(llvm::Value *condition, llvm::Value *value, llvm::Value *index) {
    builder.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(condition, &call, /*Unreachable=*/false));
    builder.CreateStore(value, cell(index));
    builder.SetInsertPoint(&call);
    barrier();
  }

  /// The first `count` of them, or the first alone.
  llvm::Value *combineCells(llvm::Value *count) {
    llvm::Value *first = builder.CreateLoad(type, cell(builder.getInt32(0)));
    llvm::BasicBlock *entry = call.getParent(), *exit = entry->splitBasicBlock(&call);
    auto *header = llvm::BasicBlock::Create(call.getContext(), "", call.getFunction(), exit);
    auto *body = llvm::BasicBlock::Create(call.getContext(), "", call.getFunction(), exit);
    entry->getTerminator()->setSuccessor(0, header);
    builder.SetInsertPoint(header);
    llvm::PHINode *index = builder.CreatePHI(builder.getInt32Ty(), 2),
                  *result = builder.CreatePHI(type, 2);
    builder.CreateCondBr(builder.CreateICmpULT(index, count), body, exit);
    builder.SetInsertPoint(body);
    result->addIncoming(first, entry);
    result->addIncoming(combine(result, builder.CreateLoad(type, cell(index))), body);
    index->addIncoming(builder.getInt32(1), entry);
    index->addIncoming(builder.CreateAdd(index, builder.getInt32(1)), body);
    builder.CreateBr(header);
    builder.SetInsertPoint(&call);
    return result;
  }

  llvm::Value *broadcast(llvm::Value *value, llvm::Value *from) {
    if (!collective.isOfWorkgroup)
      return shuffle(value, from);
    storeIf(builder.CreateICmpEQ(place.id, from), value, builder.getInt32(0));
    value = builder.CreateLoad(type, cell(builder.getInt32(0)));
    barrier();
    return value;
  }

  llvm::CallInst &call;
  Collective collective;
  llvm::Type *type;
  llvm::IRBuilder<> builder;
  ThreadPlace place;
};

} // namespace

static llvm::SmallVector<llvm::CallInst *> collectivesIn(llvm::Module &module) {
  llvm::SmallVector<llvm::CallInst *> calls;
  if (module.getTargetTriple().isAMDGPU() || module.getTargetTriple().isNVPTX())
    for (llvm::Function &function : module)
      if (function.isDeclaration() && !function.isIntrinsic())
        for (llvm::User *user : function.users())
          if (auto *call = llvm::dyn_cast<llvm::CallInst>(user);
              call && call->getCalledFunction() == &function && Collective::calledBy(*call))
            calls.push_back(call);
  return calls;
}

bool hasCollectives(llvm::Module &module) { return !collectivesIn(module).empty(); }

void expandCollectives(llvm::Module &module) {
  for (llvm::CallInst *call : collectivesIn(module)) {
    call->replaceAllUsesWith(StandIn(*call, *Collective::calledBy(*call)).build());
    call->eraseFromParent();
  }
}

} // namespace lanecheck::reference
