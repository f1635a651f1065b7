// The conversions and clang leave calls to the vendors' device libraries, which are not part of
// LLVM. These definitions stand in for the few that ask for an id or are one operation.

#include "Llvm.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanecheck::worker {
namespace {

enum class Query { LocalId, GroupId, LocalSize, GroupCount, GlobalId, GlobalSize };

/// Builds the answer to a query about the launch, for one dimension, as an i64.
struct LaunchReader {
  IRBuilder<> &builder;
  bool isAmd;
  unsigned dimension;

  Value *call(const Twine &name) {
    return builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(name.str()), {});
  }

  Value *special(StringRef amd, StringRef nvidia) {
    Value *value = call((isAmd ? "llvm.amdgcn." + amd : "llvm.nvvm.read.ptx.sreg." + nvidia) + "." +
                        Twine("xyz"[dimension]));
    return builder.CreateZExt(value, builder.getInt64Ty());
  }

  /// An element of an array in the HSA dispatch packet, or in the hidden arguments.
  Value *field(StringRef record, unsigned offset, unsigned bytes) {
    Value *address = builder.CreateConstInBoundsGEP1_64(
        builder.getInt8Ty(), call("llvm.amdgcn." + record + ".ptr"), offset + dimension * bytes);
    return builder.CreateZExt(builder.CreateLoad(builder.getIntNTy(8 * bytes), address),
                              builder.getInt64Ty());
  }

  Value *read(Query query) {
    switch (query) {
    case Query::LocalId:
      return special("workitem.id", "tid");
    case Query::GroupId:
      return special("workgroup.id", "ctaid");
    case Query::LocalSize:
      return isAmd ? field("dispatch", 4, 2) : special("", "ntid");
    case Query::GroupCount:
      return isAmd ? field("implicitarg", 0, 4) : special("", "nctaid");
    case Query::GlobalSize:
      return isAmd ? field("dispatch", 12, 4)
                   : combine(Instruction::Mul, Query::GroupCount, Query::LocalSize);
    case Query::GlobalId:
      Value *start = combine(Instruction::Mul, Query::GroupId, Query::LocalSize);
      return builder.CreateAdd(start, read(Query::LocalId));
    }
    llvm_unreachable("every query is handled");
  }

  Value *combine(Instruction::BinaryOps op, Query left, Query right) {
    Value *first = read(left);
    return builder.CreateBinOp(op, first, read(right));
  }
};

} // namespace

static constexpr std::pair<StringLiteral, Query> queries[] = {
    {"get_local_id", Query::LocalId},     {"get_group_id", Query::GroupId},
    {"get_local_size", Query::LocalSize}, {"get_num_groups", Query::GroupCount},
    {"get_global_id", Query::GlobalId},   {"get_global_size", Query::GlobalSize},
};

static constexpr std::pair<StringLiteral, Intrinsic::ID> operations[] = {
    {"fmax", Intrinsic::maxnum}, {"fmin", Intrinsic::minnum},       {"fabs", Intrinsic::fabs},
    {"fma", Intrinsic::fma},     {"copysign", Intrinsic::copysign}, {"floor", Intrinsic::floor},
    {"ceil", Intrinsic::ceil},   {"trunc", Intrinsic::trunc},       {"rint", Intrinsic::rint},
};

/// AMD's library leaves these to the back end, except in f64.
static constexpr std::pair<StringLiteral, Intrinsic::ID> expandedForAmd[] = {
    {"exp", Intrinsic::exp},
    {"exp2", Intrinsic::exp2},
    {"log", Intrinsic::log},
    {"log2", Intrinsic::log2},
};

static IRBuilder<> startBody(Function &function) {
  function.setLinkage(GlobalValue::InternalLinkage);
  function.removeFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::AlwaysInline);
  return IRBuilder<>(BasicBlock::Create(function.getContext(), "", &function));
}

static void defineQuery(Function &function, Query query) {
  if (function.arg_size() != 1 || !function.getArg(0)->getType()->isIntegerTy(32) ||
      !function.getReturnType()->isIntegerTy())
    return;
  IRBuilder<> builder = startBody(function);
  bool isAmd = function.getParent()->getTargetTriple().isAMDGPU();
  // Past the last dimension an id is 0 and a size is 1.
  Value *result =
      builder.getInt64(!is_contained({Query::LocalId, Query::GroupId, Query::GlobalId}, query));
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    Value *value = LaunchReader{builder, isAmd, dimension}.read(query);
    result = builder.CreateSelect(
        builder.CreateICmpEQ(function.getArg(0), builder.getInt32(dimension)), value, result);
  }
  builder.CreateRet(builder.CreateZExtOrTrunc(result, function.getReturnType()));
}

static void defineOperation(Function &function, Intrinsic::ID intrinsic) {
  Type *type = function.getReturnType();
  if (!type->isFloatingPointTy() ||
      function.getFunctionType() != Intrinsic::getType(function.getContext(), intrinsic, type))
    return;
  IRBuilder<> builder = startBody(function);
  SmallVector<Value *> arguments(make_pointer_range(function.args()));
  builder.CreateRet(builder.CreateIntrinsic(intrinsic, {type}, arguments));
}

/// With these flags the back end makes one approximate instruction of it.
static void defineReciprocalRoot(Function &function) {
  Type *type = function.getReturnType();
  if (!type->isFloatingPointTy() ||
      function.getFunctionType() != FunctionType::get(type, type, /*isVarArg=*/false))
    return;
  IRBuilder<> builder = startBody(function);
  FastMathFlags flags;
  flags.setAllowContract();
  builder.setFastMathFlags(flags);
  builder.setDefaultFPMathTag(MDBuilder(function.getContext()).createFPMath(2));
  builder.CreateRet(
      builder.CreateFDiv(ConstantFP::get(type, 1),
                         builder.CreateIntrinsic(Intrinsic::sqrt, {type}, {function.getArg(0)})));
}

/// OpenCL's `barrier`, ordering all memory whatever its flags ask for.
static void defineBarrier(Function &function) {
  IRBuilder<> builder = startBody(function);
  if (function.getParent()->getTargetTriple().isAMDGPU()) {
    SyncScope::ID workgroup = function.getContext().getOrInsertSyncScopeID("workgroup");
    builder.CreateFence(AtomicOrdering::Release, workgroup);
    builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID("llvm.amdgcn.s.barrier"), {});
    builder.CreateFence(AtomicOrdering::Acquire, workgroup);
  } else {
    builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID("llvm.nvvm.barrier.cta.sync.aligned.all"),
                            {builder.getInt32(0)});
  }
  builder.CreateRetVoid();
}

static void define(Function &function) {
  StringRef name = function.getName();
  if ((name == "_Z7barrierj" || name.starts_with("_Z18work_group_barrierj")) &&
      function.getReturnType()->isVoidTy())
    return defineBarrier(function);
  for (auto [stem, query] : queries)
    if (name == ("__ockl_" + stem).str() || name == ("_Z" + Twine(stem.size()) + stem + "j").str())
      return defineQuery(function, query);

  if (name.starts_with("__ocml_rsqrt_f"))
    return defineReciprocalRoot(function);
  if (name.starts_with("__ocml_sqrt_f"))
    return defineOperation(function, Intrinsic::sqrt);
  for (auto [stem, intrinsic] : expandedForAmd)
    if (name == ("__ocml_" + stem + "_f32").str() || name == ("__ocml_" + stem + "_f16").str())
      return defineOperation(function, intrinsic);

  if (name == "__nv_abs" && function.arg_size() == 1 && function.getReturnType()->isIntegerTy()) {
    IRBuilder<> builder = startBody(function);
    builder.CreateRet(
        builder.CreateBinaryIntrinsic(Intrinsic::abs, function.getArg(0), builder.getFalse()));
  } else if (name.consume_front("__nv_") || name.consume_front("__ocml_")) {
    for (auto [stem, intrinsic] : operations)
      if (name.starts_with(stem) &&
          is_contained({"", "f", "_f16", "_f32", "_f64"}, name.substr(stem.size())))
        return defineOperation(function, intrinsic);
  }
}

void defineDeviceLibrary(Module &module) {
  for (Function &function : module)
    if (function.isDeclaration() && !function.isIntrinsic())
      define(function);
}

} // namespace lanecheck::worker
