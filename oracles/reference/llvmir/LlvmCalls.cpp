#include "oracles/reference/llvmir/LlvmDecoder.h"

#include "oracles/reference/llvmir/OpenClLibrary.h"
#include "oracles/simt/Stop.h"

#include "llvm/IR/Constants.h"

using llvm::StringRef;

namespace lanecheck::reference {
namespace {

/// C's float functions in the vendors' libraries, as `__nv_fmaxf` or `__ocml_fmax_f32`.
std::optional<Meaning> mathFunctionOf(llvm::CallInst &call) {
  StringRef name = call.getCalledFunction()->getName();
  if (name.consume_front("__nv_"))
    name.consume_back("f");
  else if (name.consume_front("__ocml_"))
    name = name.split('_').first;
  else
    return std::nullopt;

  llvm::Type *type = call.getType();
  if (!type->isFloatingPointTy() ||
      llvm::any_of(call.args(), [&](llvm::Value *argument) { return argument->getType() != type; }))
    return std::nullopt;
  if (call.arg_size() == 1 && name == "fabs")
    return Meaning{Opcode::FloatAbsolute};
  if (call.arg_size() == 1 && name == "sqrt")
    return Meaning{Opcode::SquareRoot};
  for (auto function = MathFunction::Rsqrt; function <= MathFunction::Tanh;
       function = static_cast<MathFunction>(llvm::to_underlying(function) + 1))
    if (call.arg_size() == 1 && name == nameOf(function))
      return variant(Opcode::MathCall, function);
  if (call.arg_size() == 2 && (name == "fmin" || name == "fmax"))
    return combining(name == "fmin" ? Op::FMinNum : Op::FMaxNum, UnorderedZeros);
  if (call.arg_size() == 3 && name == "fma")
    return Meaning{Opcode::FusedMultiplyAdd};
  return std::nullopt;
}

} // namespace

void LlvmDecoder::notModelled(llvm::CallInst &call) {
  undecided(call.getCalledFunction()->getName() + " is not modelled");
}

Slots LlvmDecoder::decodeCall(llvm::CallInst &call) {
  llvm::Function *callee = call.getCalledFunction();
  if (call.isInlineAsm())
    return promise(decodeInlineAssembly(call), call.getRetAttributes());
  if (!callee)
    undecided("an indirect call is not modelled");
  if (callee->isDeclaration() && callee->getName() == "__assertfail") {
    builder.assume(builder.constant(boolType, 0), "an assertion that fails");
    builder.takeForGranted("inputs and launches on which an assertion fails are left out");
    return {};
  }
  Slots results;
  if (callee->isDeclaration()) {
    results = callee->isIntrinsic() ? decodeIntrinsic(call) : decodeLibraryCall(call);
  } else {
    if (callee->isInterposable())
      builder.noteUnchecked("the call of " + callee->getName() + ", which a linker may replace");
    std::vector<Slots> arguments;
    for (unsigned index = 0; index < callee->arg_size(); ++index) {
      arguments.push_back(
          promise(valueOf(call.getArgOperand(index)), call.getParamAttributes(index)));
      if (call.isByValArgument(index))
        arguments.back() = {copyOf(arguments.back()[0], call.getParamByValType(index))};
      else if (call.isPassPointeeByValueArgument(index))
        undecided("an inalloca or preallocated argument is not modelled");
    }
    results = inlineCall(*callee, arguments);
    for (Slot &result : results)
      result = builder.apply(Meaning{Opcode::Copy}.with(flagsOf(call)), result);
  }
  return promise(results, call.getRetAttributes());
}

/// Kernels often call a library under an option that is off.
Slots LlvmDecoder::refuseIfReached(llvm::CallInst &call) {
  builder.refuseIfReached(call.getCalledFunction()->getName());
  return call.getType()->isVoidTy() ? Slots() : valueOf(llvm::PoisonValue::get(call.getType()));
}

/// The work-item functions of OpenCL, and the vendors' device libraries.
Slots LlvmDecoder::decodeLibraryCall(llvm::CallInst &call) {
  if (std::optional<Meaning> meaning = mathFunctionOf(call))
    return elementwise(call, *meaning, call.arg_size());
  if (std::optional<Collective> collective = Collective::calledBy(call))
    return {decodeCollective(call, *collective)};
  StringRef name = call.getCalledFunction()->getName();
  if (name == "_Z7barrierj" || name.starts_with("_Z18work_group_barrierj")) {
    // Its first operand has CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE.
    std::optional<Bits> flags = builder.constantOf(scalar(call, 0));
    if (!flags)
      notModelled(call);
    constexpr unsigned workgroupScope = 1;
    if (call.arg_size() > 1 && builder.constantOf(scalar(call, 1)) != workgroupScope)
      builder.noteUnchecked("the memory scope of work_group_barrier");
    builder.barrier({.global = (*flags & 2) != 0, .shared = (*flags & 1) != 0});
    return {};
  }

  // `_Z12get_local_idj`, or `__ockl_get_local_id`.
  unsigned length = 0;
  if (name.consume_front("_Z") && !name.consumeInteger(10, length))
    name = name.take_front(length);
  else if (!name.consume_front("__ockl_"))
    return refuseIfReached(call);
  if (call.arg_size() != 1 || !call.getType()->isIntegerTy() ||
      !call.getArgOperand(0)->getType()->isIntegerTy())
    return refuseIfReached(call);

  ScalarType type = scalarTypeOf(call.getType());
  auto along = [&](Id first) {
    if (std::optional<Bits> axis = builder.constantOf(scalar(call, 0)); axis && *axis < 3)
      return builder.id(alongAxis(first, *axis), type);
    return builder.extractAt({builder.id(first, type), builder.id(alongAxis(first, 1), type),
                              builder.id(alongAxis(first, 2), type)},
                             scalar(call, 0))[0];
  };
  if (name == "get_global_offset")
    return {builder.constant(type, 0)};
  if (name == "get_group_id")
    return {along(Id::BlockX)};
  if (name == "get_num_groups")
    return {along(Id::GridSizeX)};
  if (name == "get_local_id")
    return {along(Id::ThreadX)};
  if (name == "get_local_size" || name == "get_enqueued_local_size")
    return {along(Id::BlockSizeX)};
  if (name == "get_global_size")
    return {builder.binary(Op::Mul, along(Id::GridSizeX), along(Id::BlockSizeX))};
  if (name == "get_global_id")
    return {builder.binary(Op::Add,
                           builder.binary(Op::Mul, along(Id::BlockX), along(Id::BlockSizeX)),
                           along(Id::ThreadX))};
  return refuseIfReached(call);
}

} // namespace lanecheck::reference
