#include "oracles/reference/llvmir/LlvmDecoder.h"

#include "oracles/simt/Stop.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using llvm::StringRef;

namespace lanecheck::reference {
namespace {

namespace Intrinsic = llvm::Intrinsic;
using Intrinsic::ID;

/// The intrinsics that apply one meaning to all of their operands, element by element.
std::optional<Meaning> elementwiseMeaningOf(ID intrinsic) {
  switch (intrinsic) {
    // clang-format off
  case Intrinsic::umin:         return combining(Op::UMin);
  case Intrinsic::umax:         return combining(Op::UMax);
  case Intrinsic::smin:         return combining(Op::SMin);
  case Intrinsic::smax:         return combining(Op::SMax);
  case Intrinsic::minnum:       return combining(Op::FMinNum);
  case Intrinsic::maxnum:       return combining(Op::FMaxNum);
  case Intrinsic::minimum:      return combining(Op::FMinimum);
  case Intrinsic::maximum:      return combining(Op::FMaximum);
  case Intrinsic::minimumnum:   return combining(Op::FMinimumNumber);
  case Intrinsic::maximumnum:   return combining(Op::FMaximumNumber);
  case Intrinsic::uadd_sat:     return Meaning{Opcode::Saturate, Op::Add};
  case Intrinsic::usub_sat:     return Meaning{Opcode::Saturate, Op::Sub};
  case Intrinsic::sadd_sat:     return Meaning{Opcode::Saturate, Op::Add, Signed};
  case Intrinsic::ssub_sat:     return Meaning{Opcode::Saturate, Op::Sub, Signed};
  case Intrinsic::fshl:         return Meaning{Opcode::FunnelShift, Op::Shl};
  case Intrinsic::fshr:         return Meaning{Opcode::FunnelShift, Op::LShr};
  case Intrinsic::ctpop:        return Meaning{Opcode::CountBits, Op::Popcount};
  case Intrinsic::bitreverse:   return variant(Opcode::Reverse, 1);
  case Intrinsic::bswap:        return variant(Opcode::Reverse, 8);
  case Intrinsic::fabs:
  case Intrinsic::nvvm_fabs:    return Meaning{Opcode::FloatAbsolute};
  case Intrinsic::copysign:     return Meaning{Opcode::CopySign};
  case Intrinsic::fma:          return Meaning{Opcode::FusedMultiplyAdd};
  case Intrinsic::fmuladd:      return Meaning{Opcode::MultiplyAdd};
  case Intrinsic::canonicalize: return Meaning{Opcode::Canonicalize};
  case Intrinsic::ldexp:        return Meaning{Opcode::ScaleByPowerOfTwo};
  case Intrinsic::amdgcn_frexp_mant: return Meaning{Opcode::Mantissa};
  case Intrinsic::amdgcn_frexp_exp:  return Meaning{Opcode::Exponent};
  case Intrinsic::amdgcn_rcp:   return variant(Opcode::Approximation, MathFunction::Reciprocal);
  case Intrinsic::amdgcn_rsq:   return variant(Opcode::Approximation, MathFunction::Rsqrt);
  case Intrinsic::amdgcn_sqrt:  return variant(Opcode::Approximation, MathFunction::Sqrt);
  case Intrinsic::amdgcn_exp2:  return variant(Opcode::Approximation, MathFunction::Exp2);
  case Intrinsic::amdgcn_log:   return variant(Opcode::Approximation, MathFunction::Log2);
  case Intrinsic::sqrt:         return Meaning{Opcode::SquareRoot};
  case Intrinsic::exp:          return variant(Opcode::MathCall, MathFunction::Exp);
  case Intrinsic::exp2:         return variant(Opcode::MathCall, MathFunction::Exp2);
  case Intrinsic::log:          return variant(Opcode::MathCall, MathFunction::Log);
  case Intrinsic::log2:         return variant(Opcode::MathCall, MathFunction::Log2);
  case Intrinsic::sin:          return variant(Opcode::MathCall, MathFunction::Sin);
  case Intrinsic::cos:          return variant(Opcode::MathCall, MathFunction::Cos);
  case Intrinsic::tanh:         return variant(Opcode::MathCall, MathFunction::Tanh);
  case Intrinsic::floor:        return variant(Opcode::RoundToIntegral, Rounding::Down);
  case Intrinsic::ceil:         return variant(Opcode::RoundToIntegral, Rounding::Up);
  case Intrinsic::trunc:        return variant(Opcode::RoundToIntegral, Rounding::TowardZero);
  case Intrinsic::rint:
  case Intrinsic::nearbyint:
  case Intrinsic::roundeven:    return variant(Opcode::RoundToIntegral, Rounding::NearestEven);
  case Intrinsic::fptoui_sat:   return Meaning{Opcode::FloatToInt}.with(Saturating);
  case Intrinsic::fptosi_sat:   return Meaning{Opcode::FloatToInt}.with(Saturating | Signed);
  default:                      return std::nullopt;
    // clang-format on
  }
}

std::optional<Op> vectorReductionStepOf(ID intrinsic) {
  switch (intrinsic) {
    // clang-format off
  case Intrinsic::vector_reduce_add:      return Op::Add;
  case Intrinsic::vector_reduce_mul:      return Op::Mul;
  case Intrinsic::vector_reduce_and:      return Op::And;
  case Intrinsic::vector_reduce_or:       return Op::Or;
  case Intrinsic::vector_reduce_xor:      return Op::Xor;
  case Intrinsic::vector_reduce_umin:     return Op::UMin;
  case Intrinsic::vector_reduce_umax:     return Op::UMax;
  case Intrinsic::vector_reduce_smin:     return Op::SMin;
  case Intrinsic::vector_reduce_smax:     return Op::SMax;
  case Intrinsic::vector_reduce_fadd:     return Op::FAdd;
  case Intrinsic::vector_reduce_fmul:     return Op::FMul;
  case Intrinsic::vector_reduce_fmin:     return Op::FMinNum;
  case Intrinsic::vector_reduce_fmax:     return Op::FMaxNum;
  case Intrinsic::vector_reduce_fminimum: return Op::FMinimum;
  case Intrinsic::vector_reduce_fmaximum: return Op::FMaximum;
  default:                                return std::nullopt;
    // clang-format on
  }
}

std::optional<Meaning> overflowCheckOf(ID intrinsic) {
  switch (intrinsic) {
    // clang-format off
  case Intrinsic::uadd_with_overflow: return Meaning{Opcode::Overflows, Op::Add};
  case Intrinsic::usub_with_overflow: return Meaning{Opcode::Overflows, Op::Sub};
  case Intrinsic::umul_with_overflow: return Meaning{Opcode::Overflows, Op::Mul};
  case Intrinsic::sadd_with_overflow: return Meaning{Opcode::Overflows, Op::Add, Signed};
  case Intrinsic::ssub_with_overflow: return Meaning{Opcode::Overflows, Op::Sub, Signed};
  case Intrinsic::smul_with_overflow: return Meaning{Opcode::Overflows, Op::Mul, Signed};
  default:                            return std::nullopt;
    // clang-format on
  }
}

std::optional<Id> idOf(ID intrinsic) {
  switch (intrinsic) {
    // clang-format off
  case Intrinsic::nvvm_read_ptx_sreg_tid_x:
  case Intrinsic::amdgcn_workitem_id_x:        return Id::ThreadX;
  case Intrinsic::nvvm_read_ptx_sreg_tid_y:
  case Intrinsic::amdgcn_workitem_id_y:        return Id::ThreadY;
  case Intrinsic::nvvm_read_ptx_sreg_tid_z:
  case Intrinsic::amdgcn_workitem_id_z:        return Id::ThreadZ;
  case Intrinsic::nvvm_read_ptx_sreg_ntid_x:   return Id::BlockSizeX;
  case Intrinsic::nvvm_read_ptx_sreg_ntid_y:   return Id::BlockSizeY;
  case Intrinsic::nvvm_read_ptx_sreg_ntid_z:   return Id::BlockSizeZ;
  case Intrinsic::nvvm_read_ptx_sreg_laneid:   return Id::Lane;
  case Intrinsic::amdgcn_wave_id:              return Id::Wave;
  case Intrinsic::nvvm_read_ptx_sreg_warpsize:
  case Intrinsic::amdgcn_wavefrontsize:        return Id::WaveSize;
  case Intrinsic::amdgcn_dispatch_ptr:         return Id::DispatchPacket;
  case Intrinsic::amdgcn_implicitarg_ptr:      return Id::ImplicitArguments;
  default:                                     return std::nullopt;
    // clang-format on
  }
}

/// The op in the name of `wave.reduce`.
std::optional<Op> stepNamed(StringRef name) {
  return llvm::StringSwitch<std::optional<Op>>(name)
      .Case("add", Op::Add)
      .Case("and", Op::And)
      .Case("or", Op::Or)
      .Case("xor", Op::Xor)
      .Case("min", Op::SMin)
      .Case("max", Op::SMax)
      .Case("umin", Op::UMin)
      .Case("umax", Op::UMax)
      .Case("fadd", Op::FAdd)
      .Case("fmin", Op::FMinNum)
      .Case("fmax", Op::FMaxNum)
      .Default(std::nullopt);
}

Meaning overWave(Op step, uint32_t flags = 0) {
  return {Opcode::ReduceCluster, step, flags, wholeWave};
}

/// Whether only the sum of a vector's elements can be seen, and not how it is spread over them.
bool isOnlySummed(llvm::Value &vector) {
  return llvm::all_of(vector.users(), [](llvm::User *user) {
    auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
    ID intrinsic = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
    // A partial reduction answers for its own result.
    return llvm::is_contained({Intrinsic::vector_reduce_add, Intrinsic::vector_partial_reduce_add,
                               Intrinsic::vector_partial_reduce_fadd},
                              intrinsic) ||
           (intrinsic == Intrinsic::vector_reduce_fadd && call->hasAllowReassoc());
  });
}

} // namespace

Slot LlvmDecoder::decodePredicatedReduction(llvm::CallInst &call) {
  auto &predicated = llvm::cast<llvm::VPReductionIntrinsic>(call);
  std::optional<Op> step = vectorReductionStepOf(*predicated.getFunctionalIntrinsicID());
  if (!step)
    notModelled(call);
  Meaning meaning = combining(*step, flagsOf(call));
  Slots values = valueOf(call.getOperand(1)), mask = valueOf(predicated.getMaskParam());
  Slot length = valueOf(predicated.getVectorLengthParam())[0];
  builder.assume(
      builder.compare(IntPredicate::ULe, length, builder.constant(wordType, values.size())),
      "an explicit vector length past the end of the vector");
  if (!predicated.canIgnoreVectorLengthParam())
    for (auto [index, isOn] : llvm::enumerate(mask))
      isOn = builder.select(
          builder.compare(IntPredicate::ULt, builder.constant(wordType, index), length), isOn,
          builder.constant(boolType, 0));
  Slots elements = valueOf(call.getOperand(0));
  for (auto [value, isOn] : llvm::zip_equal(values, mask))
    elements.push_back(
        builder.select(isOn, value, builder.identity(meaning, builder.typeOf(value))));
  return builder.apply(meaning, elements);
}

Slots LlvmDecoder::decodePartialSum(llvm::CallInst &call) {
  Slots sums = valueOf(call.getOperand(0)), elements = valueOf(call.getOperand(1));
  ScalarType type = builder.typeOf(sums[0]);
  if (!isOnlySummed(call) || builder.typeOf(elements[0]) != type)
    undecided("a partial reduction is modelled only within one type, and where its result is "
              "summed in any order");
  Meaning sum = type.isFloat() ? combining(Op::FAdd, flagsOf(call) | Reassociate | Contract)
                               : combining(Op::Add);
  elements.push_back(sums[0]);
  sums[0] = builder.apply(sum, elements);
  return sums;
}

Slots LlvmDecoder::decodeIntrinsic(llvm::CallInst &call) {
  ID intrinsic = call.getIntrinsicID();
  if (std::optional<Meaning> meaning = elementwiseMeaningOf(intrinsic))
    return elementwise(call, *meaning, call.arg_size());
  if (std::optional<Id> id = idOf(intrinsic))
    return {builder.id(*id, scalarTypeOf(call.getType()))};
  if (std::optional<Op> step = vectorReductionStepOf(intrinsic)) {
    Slots elements;
    for (llvm::Value *operand : call.args())
      elements.append(valueOf(operand));
    return {builder.apply(combining(*step, flagsOf(call)), elements)};
  }
  if (llvm::isa<llvm::VPReductionIntrinsic>(call))
    return {decodePredicatedReduction(call)};
  if (std::optional<Meaning> check = overflowCheckOf(intrinsic)) {
    std::array operands{valueOf(call.getOperand(0)), valueOf(call.getOperand(1))};
    Slots results = builder.map(combining(check->step), builder.typeOf(operands[0][0]), operands);
    results.append(builder.map(*check, boolType, operands));
    return results;
  }

  auto immediate = [&] { return static_cast<uint64_t>(*builder.constantOf(scalar(call, 1))); };
  switch (intrinsic) {
  case Intrinsic::abs:
    return elementwise(call, Meaning{Opcode::Absolute}.with(immediate() ? NoSignedWrap : 0U), 1);
  case Intrinsic::ctlz:
    return elementwise(call, {Opcode::CountBits, Op::LeadingZeros, immediate() ? NonZero : 0U}, 1);
  case Intrinsic::cttz:
    return elementwise(call, {Opcode::CountBits, Op::TrailingZeros, immediate() ? NonZero : 0U}, 1);
  case Intrinsic::frexp: {
    Slots values = valueOf(call.getOperand(0));
    Slots results = builder.map({Opcode::Mantissa}, builder.typeOf(values[0]), values);
    results.append(builder.map({Opcode::Exponent},
                               scalarTypeOf(call.getType()->getStructElementType(1)), values));
    return results;
  }
  case Intrinsic::amdgcn_class:
    if (!builder.constantOf(scalar(call, 1)))
      notModelled(call);
    [[fallthrough]];
  case Intrinsic::is_fpclass:
    return elementwise(call, variant(Opcode::IsInClass, immediate()), 1);
  case Intrinsic::vector_partial_reduce_add:
  case Intrinsic::vector_partial_reduce_fadd:
    return decodePartialSum(call);
  case Intrinsic::vector_reverse:
    return Slots(llvm::reverse(valueOf(call.getOperand(0))));
  case Intrinsic::vector_extract:
    return Slots(llvm::ArrayRef<Slot>(valueOf(call.getOperand(0)))
                     .slice(immediate(), lengthOf(call.getType())));
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
    return valueOf(call.getOperand(0));
  case Intrinsic::arithmetic_fence:
    return builder.map({Opcode::Concat}, scalarTypeOf(call.getType()), valueOf(call.getOperand(0)));
  case Intrinsic::assume:
    builder.assume(scalar(call, 0), "a false llvm.assume");
    decodeAssumedFacts(call);
    return {};
  case Intrinsic::trap:
    builder.trapUnless(builder.constant(boolType, 0), "a trap");
    return {};
  case Intrinsic::memcpy:
  case Intrinsic::memcpy_inline:
  case Intrinsic::memmove:
  case Intrinsic::memset:
    decodeFill(call, /*isCopy=*/intrinsic != Intrinsic::memset);
    return {};
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
  case Intrinsic::donothing:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::experimental_convergence_entry:
  case Intrinsic::experimental_convergence_anchor:
  case Intrinsic::experimental_convergence_loop:
    return {};
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_x:
  case Intrinsic::amdgcn_workgroup_id_x:
    return {builder.id(Id::BlockX, wordType)};
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_y:
  case Intrinsic::amdgcn_workgroup_id_y:
    return {builder.id(Id::BlockY, wordType)};
  case Intrinsic::nvvm_read_ptx_sreg_ctaid_z:
  case Intrinsic::amdgcn_workgroup_id_z:
    return {builder.id(Id::BlockZ, wordType)};
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_x:
    return {builder.id(Id::GridSizeX, wordType)};
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_y:
    return {builder.id(Id::GridSizeY, wordType)};
  case Intrinsic::nvvm_read_ptx_sreg_nctaid_z:
    return {builder.id(Id::GridSizeZ, wordType)};
  case Intrinsic::amdgcn_s_barrier:
    // It orders memory only together with fences.
    builder.barrier({.global = false, .shared = false});
    return {};
  default:
    return call.getCalledFunction()->getName().starts_with("llvm.nvvm.") ? decodeNvvm(call)
                                                                         : decodeAmdgcn(call);
  }
}

Slot LlvmDecoder::decodeWaveSubtraction(Slot value) {
  builder.note(
      "wave.reduce.sub and .fsub are not documented: subtracting every lane from zero, and "
      "the other lanes from the first, are both allowed");
  ScalarType type = builder.typeOf(value);
  Meaning sum = type.isFloat() ? overWave(Op::FAdd, NoSignedZeros) : overWave(Op::Add);
  Slot negated = type.isFloat() ? builder.apply({Opcode::FloatNegate}, value)
                                : builder.binary(Op::Sub, builder.constant(type, 0), value);
  Slot lane = builder.id(Id::Lane, wordType);
  Slot isFirst =
      builder.compare(IntPredicate::Eq, lane, builder.apply({Opcode::ReadFirstLane}, lane));
  return builder.apply(
      {Opcode::OneOf},
      {builder.apply(sum, negated), builder.apply(sum, builder.select(isFirst, value, negated))});
}

/// With a NaN among the three, it is their minimum.
Slot LlvmDecoder::decodeMedian(llvm::CallInst &call) {
  uint32_t flags = flagsOf(call);
  Slot a = scalar(call, 0), b = scalar(call, 1), c = scalar(call, 2);
  auto min = [&](Slot x, Slot y) { return builder.apply(combining(Op::FMinNum, flags), {x, y}); };
  auto max = [&](Slot x, Slot y) { return builder.apply(combining(Op::FMaxNum, flags), {x, y}); };
  auto hasNaN = [&](Slot x, Slot y) {
    return builder.emit(variant(Opcode::CompareFloat, FloatPredicate::Uno), boolType, {x, y});
  };
  return builder.select(builder.binary(Op::Or, hasNaN(a, b), hasNaN(c, c)), min(min(a, b), c),
                        max(min(a, b), min(max(a, b), c)));
}

Slots LlvmDecoder::decodeAmdgcn(llvm::CallInst &call) {
  if (std::optional<Slots> results = decodeBufferIntrinsic(call))
    return *results;
  ID intrinsic = call.getIntrinsicID();
  StringRef name = intrinsic == Intrinsic::not_intrinsic ? "" : Intrinsic::getBaseName(intrinsic);
  if (name.consume_front("llvm.amdgcn.wave.reduce.")) {
    std::optional<Op> step = stepNamed(name);
    if (call.getType()->isVectorTy() ||
        call.getType()->isFloatingPointTy() != name.starts_with("f"))
      notModelled(call);
    if (!step)
      return {decodeWaveSubtraction(scalar(call, 0))};
    return {builder.apply(overWave(*step, UnorderedZeros), scalar(call, 0))};
  }

  auto exchange = [&](Meaning meaning) { return elementwise(call, meaning, call.arg_size()); };
  switch (intrinsic) {
  case Intrinsic::amdgcn_fmed3:
    return {decodeMedian(call)};
  case Intrinsic::amdgcn_set_inactive:
    return decodeSetInactive(call);
  case Intrinsic::amdgcn_strict_wwm:
  case Intrinsic::amdgcn_wwm:
    return valueOf(call.getOperand(0));
  case Intrinsic::amdgcn_writelane: {
    Slot lane = scalar(call, 1);
    Slots values = valueOf(call.getOperand(0));
    builder.assume(
        builder.compare(IntPredicate::Eq, lane, builder.apply({Opcode::ReadFirstLane}, lane)),
        "an operand that must be uniform and is not");
    Slot isChosen =
        builder.compare(IntPredicate::Eq, builder.id(Id::Lane, wordType),
                        builder.binary(Op::URem, lane, builder.id(Id::WaveSize, wordType)));
    ScalarType type = builder.typeOf(values[0]);
    return builder.map({Opcode::Select}, type,
                       {{isChosen},
                        builder.map({Opcode::ReadFirstLane}, type, values),
                        valueOf(call.getOperand(2))});
  }
  case Intrinsic::amdgcn_readlane:
    return exchange({Opcode::ReadLane});
  case Intrinsic::amdgcn_readfirstlane:
    return exchange({Opcode::ReadFirstLane});
  case Intrinsic::amdgcn_update_dpp:
    return exchange({Opcode::MoveDpp});
  case Intrinsic::amdgcn_mov_dpp: {
    ScalarType type = scalarTypeOf(call.getType());
    llvm::SmallVector<Slots> operands{{builder.poison(type)}};
    for (llvm::Value *operand : call.args())
      operands.push_back(valueOf(operand));
    return builder.map({Opcode::MoveDpp}, type, operands);
  }
  case Intrinsic::amdgcn_mov_dpp8:
    return exchange({Opcode::PermuteEight});
  case Intrinsic::amdgcn_wave_shuffle:
    return exchange({Opcode::ReadAnyLane});
  case Intrinsic::amdgcn_ds_bpermute:
    return exchange({Opcode::BackwardPermute});
  case Intrinsic::amdgcn_ds_swizzle:
    return exchange({Opcode::Swizzle});
  case Intrinsic::amdgcn_permlane16:
    return exchange({Opcode::PermuteRow});
  case Intrinsic::amdgcn_permlanex16:
    return exchange(variant(Opcode::PermuteRow, 16));
  case Intrinsic::amdgcn_permlane64:
    return exchange({Opcode::SwapHalves});
  case Intrinsic::amdgcn_permlane16_swap:
  case Intrinsic::amdgcn_permlane32_swap: {
    unsigned distance = intrinsic == Intrinsic::amdgcn_permlane16_swap ? 16 : 32;
    Slot first = scalar(call, 0), second = scalar(call, 1);
    return {builder.emit(variant(Opcode::SwapGroups, distance), wordType, {first, second}),
            builder.emit(variant(Opcode::SwapGroups, distance + 1), wordType, {second, first})};
  }
  case Intrinsic::amdgcn_icmp:
  case Intrinsic::amdgcn_fcmp: {
    auto predicate = static_cast<llvm::CmpInst::Predicate>(*builder.constantOf(scalar(call, 2)));
    bool isFloat = intrinsic == Intrinsic::amdgcn_fcmp;
    if (!(isFloat ? llvm::CmpInst::isFPPredicate(predicate)
                  : llvm::CmpInst::isIntPredicate(predicate)))
      notModelled(call);
    Meaning comparison = isFloat ? variant(Opcode::CompareFloat, predicate)
                                 : variant(Opcode::CompareInt, predicate - llvm::CmpInst::ICMP_EQ);
    return {builder.emit({Opcode::Ballot}, scalarTypeOf(call.getType()),
                         builder.emit(comparison, boolType, {scalar(call, 0), scalar(call, 1)}))};
  }
  case Intrinsic::amdgcn_ballot:
    return exchange({Opcode::Ballot});
  case Intrinsic::amdgcn_mbcnt_lo:
  case Intrinsic::amdgcn_mbcnt_hi: {
    Slot one = builder.address(1);
    Slot own = builder.binary(Op::Shl, one, builder.id(Id::Lane, addressType));
    Slot below = builder.bitcast(builder.binary(Op::Sub, own, one),
                                 wordType)[intrinsic == Intrinsic::amdgcn_mbcnt_hi];
    Slot count = builder.apply({Opcode::CountBits, Op::Popcount},
                               builder.binary(Op::And, below, scalar(call, 0)));
    return {builder.binary(Op::Add, count, scalar(call, 1))};
  }
  case Intrinsic::amdgcn_wave_barrier:
    builder.emit({Opcode::WaveBarrier}, boolType);
    return {};
  case Intrinsic::amdgcn_s_waitcnt:
    builder.noteUnchecked("the wait of llvm.amdgcn.s.waitcnt");
    return {};
  case Intrinsic::amdgcn_sched_barrier:
    return {};
  default:
    notModelled(call);
  }
}

} // namespace lanecheck::reference
