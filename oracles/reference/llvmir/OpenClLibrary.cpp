#include "oracles/reference/llvmir/OpenClLibrary.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/AsmParser/AsmParserContext.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;
using llvm::ConstantFP;
using llvm::StringRef;
using llvm::Type;

namespace lanecheck::reference {

namespace Intrinsic = llvm::Intrinsic;

BuiltinName::BuiltinName(const llvm::Function &function) {
  StringRef name = function.getName();
  if (!function.isDeclaration())
    return;
  if (unsigned length = 0; name.consume_front("_Z") && !name.consumeInteger(10, length)) {
    // The letter of a signed type, behind any pointer, address space, qualifier and vector.
    static const llvm::Regex signedFirst("^(P|U3AS[0-9]|U7_Atomic|V|K|Dv[0-9]+_)*[acsil]");
    stem = name.take_front(length);
    isSigned = signedFirst.match(name.substr(length));
  } else if (name.consume_front("__ockl_")) {
    stem = name.rsplit('_').first;
    isSigned = name.rsplit('_').second.starts_with("i");
  } else if (name == "__atomic_work_item_fence") {
    stem = name.drop_front(2);
  }
}

llvm::Value *callBuiltin(llvm::IRBuilder<> &builder, StringRef name, Type *result,
                         unsigned argument) {
  llvm::Module &module = *builder.GetInsertBlock()->getModule();
  llvm::FunctionCallee callee = module.getOrInsertFunction(
      ("_Z" + llvm::Twine(name.size()) + name + "j").str(), result, builder.getInt32Ty());
  llvm::CallInst *call = builder.CreateCall(callee, builder.getInt32(argument));
  if (result->isVoidTy())
    call->setConvergent();
  return call;
}

ThreadPlace::ThreadPlace(llvm::IRBuilder<> &builder)
    : id(builder.getInt32(0)), count(builder.getInt32(1)) {
  auto ask = [&](StringRef name, unsigned axis) {
    return builder.CreateTrunc(callBuiltin(builder, name, builder.getInt64Ty(), axis),
                               builder.getInt32Ty());
  };
  for (unsigned axis = 0; axis < 3; ++axis) {
    id = builder.CreateAdd(id, builder.CreateMul(ask("get_local_id", axis), count));
    count = builder.CreateMul(count, ask("get_local_size", axis));
  }
  waveSize = builder.GetInsertBlock()->getModule()->getTargetTriple().isAMDGPU()
                 ? builder.CreateIntrinsic(Intrinsic::amdgcn_wavefrontsize, {})
                 : static_cast<llvm::Value *>(builder.getInt32(32));
  llvm::Value *last = builder.CreateSub(waveSize, builder.getInt32(1));
  llvm::Value *shift = builder.CreateUnaryIntrinsic(Intrinsic::ctpop, last);
  lane = builder.CreateAnd(id, last);
  wave = builder.CreateLShr(id, shift);
  waveCount = builder.CreateLShr(builder.CreateAdd(count, last), shift);
  lanesInWave = builder.CreateBinaryIntrinsic(
      Intrinsic::umin, waveSize, builder.CreateSub(count, builder.CreateSub(id, lane)));
}

namespace {

/// Builds what one call stands for, just before it. Each method gives null for a call that is not
/// its business, and any value for one that has no result.
class Expansion {
public:
  explicit Expansion(llvm::CallInst &call)
      : call(call), name(*call.getCalledFunction()), type(call.getType()), builder(&call),
        isAmd(call.getModule()->getTargetTriple().isAMDGPU()) {
    if (llvm::isa<llvm::FPMathOperator>(call))
      builder.setFastMathFlags(call.getFastMathFlags());
  }

  llvm::Value *build() {
    for (auto method :
         {&Expansion::query, &Expansion::fence, &Expansion::atomic, &Expansion::transfer,
          &Expansion::conversion, &Expansion::floatFunction, &Expansion::integerFunction})
      if (llvm::Value *result = (this->*method)())
        return result;
    return nullptr;
  }

private:
  llvm::Value *operand(unsigned index) const { return call.getArgOperand(index); }
  /// A scalar may stand for a vector of it.
  llvm::SmallVector<llvm::Value *, 3> operandsOfResultType() {
    llvm::SmallVector<llvm::Value *, 3> operands(call.args());
    for (llvm::Value *&value : operands) {
      if (value->getType() != type && value->getType() != type->getScalarType())
        return {};
      if (value->getType() != type)
        value =
            builder.CreateVectorSplat(llvm::cast<llvm::VectorType>(type)->getElementCount(), value);
    }
    return operands;
  }
  /// Also `otherwise` if there is no such operand, and -1 if it is not a constant.
  uint64_t constantAt(unsigned index, uint64_t otherwise) const {
    if (index >= call.arg_size())
      return otherwise;
    auto *constant = llvm::dyn_cast<llvm::ConstantInt>(operand(index));
    return constant ? constant->getLimitedValue() : -1;
  }
  llvm::Value *intrinsic(Intrinsic::ID id, llvm::ArrayRef<llvm::Value *> operands) {
    bool fits = Intrinsic::getType(call.getContext(), id, type)->getNumParams() == operands.size();
    return fits ? builder.CreateIntrinsic(id, {type}, operands) : nullptr;
  }

  llvm::Value *query() {
    using Member = llvm::Value *ThreadPlace::*;
    Member member =
        llvm::StringSwitch<Member>(name.stem)
            .Case("get_local_linear_id", &ThreadPlace::id)
            .Case("get_sub_group_id", &ThreadPlace::wave)
            .Case("get_sub_group_local_id", &ThreadPlace::lane)
            .Case("get_sub_group_size", &ThreadPlace::lanesInWave)
            .Case("get_max_sub_group_size", &ThreadPlace::waveSize)
            .Cases({"get_num_sub_groups", "get_enqueued_num_sub_groups"}, &ThreadPlace::waveCount)
            .Default(nullptr);
    if (!type->isIntegerTy() || !call.arg_empty())
      return nullptr;
    if (member)
      return builder.CreateZExtOrTrunc(ThreadPlace(builder).*member, type);
    if (!isAmd || !type->isIntegerTy(32) || (name.stem != "lane" && name.stem != "activelane"))
      return nullptr;
    llvm::Value *mask = name.stem == "lane"
                            ? static_cast<llvm::Value *>(builder.getInt64(-1))
                            : builder.CreateIntrinsic(Intrinsic::amdgcn_ballot,
                                                      {builder.getInt64Ty()}, {builder.getTrue()});
    llvm::Value *low = builder.CreateIntrinsic(
        Intrinsic::amdgcn_mbcnt_lo, {builder.CreateTrunc(mask, type), builder.getInt32(0)});
    return builder.CreateIntrinsic(Intrinsic::amdgcn_mbcnt_hi,
                                   {builder.CreateTrunc(builder.CreateLShr(mask, 32), type), low});
  }

  // The numbers of OpenCL's `memory_order` and `memory_scope`.
  enum : uint8_t { Relaxed = 0, Acquire = 2, Release, AcquireRelease, Sequential };
  enum : uint8_t { WorkItem, WorkGroup, Device, AllDevices, SubGroup };

  static std::optional<AtomicOrdering> orderingNumbered(uint64_t number) {
    using enum AtomicOrdering;
    constexpr AtomicOrdering all[] = {Monotonic,
                                      AtomicOrdering::Acquire,
                                      AtomicOrdering::Acquire,
                                      AtomicOrdering::Release,
                                      AtomicOrdering::AcquireRelease,
                                      SequentiallyConsistent};
    return number < std::size(all) ? std::optional(all[number]) : std::nullopt;
  }
  std::optional<llvm::SyncScope::ID> scopeNumbered(uint64_t number) const {
    constexpr StringRef amd[] = {"singlethread", "workgroup", "agent", "", "wavefront"};
    constexpr StringRef nvidia[] = {"singlethread", "block", "device", "", "block"};
    if (number >= std::size(amd))
      return std::nullopt;
    return call.getContext().getOrInsertSyncScopeID((isAmd ? amd : nvidia)[number]);
  }

  /// It orders all memory, whichever the flags name.
  llvm::Value *fence() {
    if (name.stem == "sub_group_barrier" && isAmd) {
      std::optional<llvm::SyncScope::ID> scope = scopeNumbered(constantAt(1, SubGroup));
      if (!scope)
        return nullptr;
      builder.CreateFence(AtomicOrdering::Release, *scope);
      builder.CreateIntrinsic(Intrinsic::amdgcn_wave_barrier, {});
      return builder.CreateFence(AtomicOrdering::Acquire, *scope);
    }
    if (name.stem == "sub_group_barrier" && constantAt(1, SubGroup) == SubGroup)
      return builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {builder.getInt32(-1)});
    std::optional<AtomicOrdering> ordering =
        orderingNumbered(llvm::StringSwitch<uint64_t>(name.stem)
                             .Case("atomic_work_item_fence", constantAt(1, -1))
                             .Case("mem_fence", AcquireRelease)
                             .Case("read_mem_fence", Acquire)
                             .Case("write_mem_fence", Release)
                             .Default(-1));
    std::optional<llvm::SyncScope::ID> scope = scopeNumbered(constantAt(2, WorkGroup));
    if (!ordering || !scope || !type->isVoidTy())
      return nullptr;
    if (ordering == AtomicOrdering::Monotonic)
      return builder.getTrue();
    return builder.CreateFence(*ordering, *scope);
  }

  /// OpenCL 1's are relaxed, and those of OpenCL 2 sequential unless they say otherwise.
  llvm::Value *atomic() {
    StringRef op = name.stem;
    if ((!op.consume_front("atomic_") && !op.consume_front("atom_")) || call.arg_empty() ||
        !operand(0)->getType()->isPointerTy())
      return nullptr;
    op.consume_back("_explicit");
    bool isNew =
        op.consume_front("fetch_") || llvm::is_contained({"load", "store", "exchange"}, op);
    unsigned values = llvm::is_contained({"load", "inc", "dec"}, op) ? 0 : op == "cmpxchg" ? 2 : 1;
    std::optional<AtomicOrdering> ordering =
        orderingNumbered(constantAt(values + 1, isNew ? Sequential : Relaxed));
    std::optional<llvm::SyncScope::ID> scope = scopeNumbered(constantAt(values + 2, Device));
    if (!ordering || !scope || call.arg_size() <= values)
      return nullptr;
    Type *cell = values ? operand(1)->getType() : type;
    if ((!cell->isIntegerTy() && !cell->isFloatingPointTy()) || (op != "store" && cell != type))
      return nullptr;
    llvm::Align alignment(cell->getPrimitiveSizeInBits() / 8);
    if (op == "load") {
      llvm::LoadInst *load = builder.CreateAlignedLoad(cell, operand(0), alignment);
      load->setAtomic(*ordering, *scope);
      return load;
    }
    if (op == "store") {
      llvm::StoreInst *store = builder.CreateAlignedStore(operand(1), operand(0), alignment);
      store->setAtomic(*ordering, *scope);
      return store;
    }
    bool isFloat = cell->isFloatingPointTy();
    if (op == "cmpxchg" && !isFloat)
      return builder.CreateExtractValue(builder.CreateAtomicCmpXchg(operand(0), operand(1),
                                                                    operand(2), alignment,
                                                                    *ordering, *ordering, *scope),
                                        0);
    using Rmw = AtomicRMWInst;
    Rmw::BinOp update = llvm::StringSwitch<Rmw::BinOp>(op)
                            .Cases({"add", "inc"}, isFloat ? Rmw::FAdd : Rmw::Add)
                            .Cases({"sub", "dec"}, isFloat ? Rmw::FSub : Rmw::Sub)
                            .Case("min", isFloat         ? Rmw::FMin
                                         : name.isSigned ? Rmw::Min
                                                         : Rmw::UMin)
                            .Case("max", isFloat         ? Rmw::FMax
                                         : name.isSigned ? Rmw::Max
                                                         : Rmw::UMax)
                            .Case("and", Rmw::And)
                            .Case("or", Rmw::Or)
                            .Case("xor", Rmw::Xor)
                            .Cases({"xchg", "exchange"}, Rmw::Xchg)
                            .Default(Rmw::BAD_BINOP);
    if (update == Rmw::BAD_BINOP || (isFloat && values != 1))
      return nullptr;
    Rmw *result = builder.CreateAtomicRMW(update, operand(0),
                                          values ? operand(1) : llvm::ConstantInt::get(cell, 1),
                                          alignment, *ordering, *scope);
    // Only OpenCL 2 has memory that the host shares while a kernel runs.
    if (isAmd && !isNew)
      result->setMetadata("amdgpu.no.fine.grained.memory",
                          llvm::MDNode::get(call.getContext(), {}));
    return result;
  }

  /// `vload4`, `vstore_half`.
  llvm::Value *transfer() {
    StringRef rest = name.stem;
    bool stores = rest.consume_front("vstore");
    if (!stores && !rest.consume_front("vload"))
      return nullptr;
    bool isHalf = rest.consume_front("_half");
    unsigned length = 1;
    if ((!rest.empty() && rest.getAsInteger(10, length)) || call.arg_size() != 2U + stores)
      return nullptr;
    Type *value = stores ? operand(0)->getType() : type;
    Type *stored = isHalf ? value->getWithNewType(builder.getHalfTy()) : value;
    llvm::Value *index = operand(stores);
    llvm::Value *address = builder.CreateGEP(
        stored->getScalarType(), operand(stores + 1),
        builder.CreateMul(index, llvm::ConstantInt::get(index->getType(), length)));
    llvm::Align alignment(stored->getScalarSizeInBits() / 8);
    if (stores)
      return builder.CreateAlignedStore(builder.CreateFPTrunc(operand(0), stored), address,
                                        alignment);
    return builder.CreateFPExt(builder.CreateAlignedLoad(stored, address, alignment), value);
  }

  /// `convert_float4`, with the default rounding and no saturation.
  llvm::Value *conversion() {
    StringRef to = name.stem;
    if (!to.consume_front("convert_") || to.contains('_') || call.arg_size() != 1)
      return nullptr;
    return builder.CreateCast(
        llvm::CastInst::getCastOpcode(operand(0), name.isSigned, type, !to.starts_with("u")),
        operand(0), type);
  }

  llvm::Value *dot() {
    llvm::Value *products = builder.CreateFMul(operand(0), operand(1));
    if (!products->getType()->isVectorTy())
      return products;
    llvm::FastMathFlags flags = builder.getFastMathFlags();
    flags.setAllowReassoc();
    flags.setAllowContract();
    llvm::CallInst *sum = builder.CreateFAddReduce(ConstantFP::getNegativeZero(type), products);
    sum->setFastMathFlags(flags);
    if (auto *product = llvm::dyn_cast<llvm::Instruction>(products))
      product->setHasAllowContract(true);
    return sum;
  }

  llvm::Value *floatFunction() {
    if (!type->isFPOrFPVectorTy())
      return nullptr;
    if (name.stem == "dot" && call.arg_size() == 2)
      return dot();
    llvm::SmallVector<llvm::Value *, 3> operands = operandsOfResultType();
    StringRef stem = name.stem;
    if (operands.empty())
      return nullptr;
    llvm::FastMathFlags flags = builder.getFastMathFlags();
    flags.setApproxFunc(stem.consume_front("native_") || stem.consume_front("half_") ||
                        flags.approxFunc());
    flags.setAllowContract(stem == "rsqrt" || flags.allowContract());
    builder.setFastMathFlags(flags);
    // OpenCL allows its roots this error.
    if (stem.ends_with("sqrt") && type->getScalarType()->isFloatTy())
      builder.setDefaultFPMathTag(
          llvm::MDBuilder(call.getContext()).createFPMath(stem == "sqrt" ? 3 : 2));
    if (stem == "rsqrt" || stem == "recip")
      return builder.CreateFDiv(ConstantFP::get(type, 1),
                                stem == "recip" ? operands[0]
                                                : intrinsic(Intrinsic::sqrt, operands[0]));
    if (stem == "divide" && operands.size() == 2)
      return builder.CreateFDiv(operands[0], operands[1]);
    if (stem == "clamp" && operands.size() == 3)
      return builder.CreateMinNum(builder.CreateMaxNum(operands[0], operands[1]), operands[2]);
    // NVPTX has no expansion of these, and AMDGPU none in f64.
    bool hasElementary = isAmd && !type->getScalarType()->isDoubleTy();
    Intrinsic::ID id =
        llvm::StringSwitch<Intrinsic::ID>(stem)
            .Cases({"fmax", "max"}, Intrinsic::maxnum)
            .Cases({"fmin", "min"}, Intrinsic::minnum)
            .Case("mad", Intrinsic::fmuladd)
            .Cases({"fabs", "fma", "floor", "ceil", "trunc", "rint", "copysign", "sqrt"},
                   Intrinsic::lookupIntrinsicID(("llvm." + stem).str()))
            .Cases({"exp", "exp2", "log", "log2"},
                   hasElementary ? Intrinsic::lookupIntrinsicID(("llvm." + stem).str())
                                 : Intrinsic::not_intrinsic)
            .Default(Intrinsic::not_intrinsic);
    return id == Intrinsic::not_intrinsic ? nullptr : intrinsic(id, operands);
  }

  llvm::Value *integerFunction() {
    if (!type->isIntOrIntVectorTy() || call.arg_empty())
      return nullptr;
    StringRef stem = name.stem;
    llvm::FPClassTest classes = llvm::StringSwitch<llvm::FPClassTest>(stem)
                                    .Case("isnan", llvm::fcNan)
                                    .Case("isinf", llvm::fcInf)
                                    .Case("isfinite", llvm::fcFinite)
                                    .Default(llvm::fcNone);
    // In a vector, true is all ones.
    if (classes && operand(0)->getType()->isFPOrFPVectorTy())
      return builder.CreateIntCast(builder.createIsFPClass(operand(0), classes), type,
                                   type->isVectorTy());
    llvm::SmallVector<llvm::Value *, 3> operands = operandsOfResultType();
    Intrinsic::ID min = name.isSigned ? Intrinsic::smin : Intrinsic::umin;
    Intrinsic::ID max = name.isSigned ? Intrinsic::smax : Intrinsic::umax;
    if (operands.empty())
      return nullptr;
    if (stem == "min" || stem == "max" || stem == "popcount")
      return intrinsic(stem == "min" ? min : stem == "max" ? max : Intrinsic::ctpop, operands);
    if (stem == "abs" && !name.isSigned)
      return operands[0];
    if (stem == "abs" || stem == "clz" || stem == "ctz")
      return intrinsic(stem == "abs"   ? Intrinsic::abs
                       : stem == "clz" ? Intrinsic::ctlz
                                       : Intrinsic::cttz,
                       {operands[0], builder.getFalse()});
    if (stem == "clamp" && operands.size() == 3)
      return intrinsic(min, {intrinsic(max, {operands[0], operands[1]}), operands[2]});
    // Past 24 bits their results are the implementation's to define.
    if (stem == "mul24" && operands.size() == 2)
      return builder.CreateMul(operands[0], operands[1]);
    if (stem == "mad24" && operands.size() == 3)
      return builder.CreateAdd(builder.CreateMul(operands[0], operands[1]), operands[2]);
    return nullptr;
  }

  llvm::CallInst &call;
  BuiltinName name;
  Type *type;
  llvm::IRBuilder<> builder;
  bool isAmd;
};

} // namespace

bool expandSimpleBuiltins(llvm::Module &module, llvm::AsmParserContext &lines) {
  if (!module.getTargetTriple().isAMDGPU() && !module.getTargetTriple().isNVPTX())
    return false;
  llvm::SmallVector<llvm::CallInst *> calls, expanded;
  for (llvm::Function &function : module)
    if (!BuiltinName(function).stem.empty())
      for (llvm::User *user : function.users())
        if (auto *call = llvm::dyn_cast<llvm::CallInst>(user);
            call && call->getCalledFunction() == &function)
          calls.push_back(call);
  for (llvm::CallInst *call : calls) {
    llvm::Instruction *before = call->getPrevNode();
    llvm::Value *result = Expansion(*call).build();
    if (!result)
      continue;
    if (std::optional<llvm::FileLocRange> place = lines.getInstructionLocation(call))
      for (llvm::Instruction *added = call->getPrevNode(); added != before;
           added = added->getPrevNode())
        lines.addInstructionLocation(added, *place);
    if (!call->getType()->isVoidTy())
      call->replaceAllUsesWith(result);
    expanded.push_back(call);
  }
  // Only now, so that no new instruction takes the place of one whose line is known.
  for (llvm::CallInst *call : expanded)
    call->eraseFromParent();
  return !expanded.empty();
}

} // namespace lanecheck::reference
