// Inline assembly, and the NVVM intrinsics. Each of those stands for one PTX instruction, and means
// what that does.
#include "oracles/reference/llvmir/LlvmDecoder.h"
#include "oracles/reference/ptx/InlinePtx.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using llvm::StringRef;

namespace lanecheck::reference {
namespace {

/// An intrinsic's name after `llvm.nvvm.`, and its instruction. `\N` is a group of the name, `<x>`
/// is the PTX type that NVVM calls x, and `T` that of the result. With no `$`, the results and then
/// the arguments follow in order.
constexpr std::pair<StringRef, StringRef> instructions[] = {
    {"(shfl.sync.[a-z]+).[if]32", R"(\1.b32 $0, $2, $3, $4, $1)"},
    {"(shfl.sync.[a-z]+).[if]32p", R"(\1.b32 $0|$1, $3, $4, $5, $2)"},
    {"vote.(all|any|uni).sync", R"(vote.sync.\1.pred $0, $2, $1)"},
    {"vote.ballot.sync", "vote.sync.ballot.b32 $0, $2, $1"},
    {"redux.sync.(add|min|max)", R"(redux.sync.\1.s32)"},
    {"redux.sync.u(min|max)", R"(redux.sync.\1.u32)"},
    {"redux.sync.(and|or|xor)", R"(redux.sync.\1.b32)"},
    {"redux.sync.f(.*)", R"(redux.sync.\1.f32)"},
    {"match.any.sync.i(32|64)", R"(match.any.sync.b\1 $0, $2, $1)"},
    {"match.all.sync.i(32|64)p", R"(match.all.sync.b\1 $0|$1, $3, $2)"},
    {"activemask", "activemask.b32"},
    {"read.ptx.sreg.lanemask.(..)", R"(mov.u32 $0, %lanemask_\1)"},

    {"bar.warp.sync|membar.(cta|gl|sys)", R"(\0)"},
    {"(barrier.cta.(sync|arrive)(.aligned)?).(all|count)", R"(\1)"},
    {"(barrier.cta.red.popc(.aligned)?).(all|count)", R"(\1.u32)"},
    {"(barrier.cta.red.(and|or)(.aligned)?).(all|count)", R"(\1.pred)"},
    {"griddepcontrol.wait", "griddepcontrol.wait"},
    {"griddepcontrol.launch.dependents", "griddepcontrol.launch_dependents"},
    {"nanosleep", "nanosleep.u32"},
    {"isspacep.(global|shared|local)", R"(\0)"},
    {"(ldmatrix.*.x1.*)", R"(\1 {$0}, [$1])"},
    {"(ldmatrix.*.x2.*)", R"(\1 {$0, $1}, [$2])"},
    {"(ldmatrix.*.x4.*)", R"(\1 {$0, $1, $2, $3}, [$4])"},
    {"(stmatrix.*.x1.*)", R"(\1 [$0], {$1})"},
    {"(stmatrix.*.x2.*)", R"(\1 [$0], {$1, $2})"},
    {"(stmatrix.*.x4.*)", R"(\1 [$0], {$1, $2, $3, $4})"},
    {"atomic.add.gen.f.(cta|sys)", R"(atom.\1.add.T $0, [$1], $2)"},
    {"atomic.(add|inc|dec).gen.i.(cta|sys)", R"(atom.\2.\1.uT $0, [$1], $2)"},
    {"atomic.(and|or|xor|exch).gen.i.(cta|sys)", R"(atom.\2.\1.bT $0, [$1], $2)"},
    {"atomic.cas.gen.i.(cta|sys)", R"(atom.\1.cas.bT $0, [$1], $2, $3)"},

    {"((add|mul|div|fma|neg|rcp|sqrt|rsqrt|lg2|sin|cos)(\\..*)?)\\.(f|d|b?f16(x2)?)", R"(\1.T)"},
    {"(ex2.approx|div.full)(.ftz)?", R"(\0.T)"},
    {"fabs.ftz", "abs.ftz.T"},
    {"f(min|max)(.ftz)?.nan(.xorsign.abs)?.[a-z0-9]+", R"(\1\2.NaN\3.T)"},
    {"f(min|max)(.ftz)?(.xorsign.abs)?.[a-z0-9]+", R"(\1\2\3.T)"},
    {"floor(.ftz)?.[fd]", R"(cvt.rmi\1.T.T)"},
    {"ceil(.ftz)?.[fd]", R"(cvt.rpi\1.T.T)"},
    {"trunc(.ftz)?.[fd]", R"(cvt.rzi\1.T.T)"},
    {"round(.ftz)?.[fd]", R"(cvt.rni\1.T.T)"},
    {"saturate(.ftz)?.[fd]", R"(cvt\1.sat.T.T)"},
    {"([fd])2(u?i|u?ll).(r[nzmp])(.ftz)?", R"(cvt.\3i\4.<\2>.<\1>)"},
    {"(d|u?i|u?ll)2[fd].(r[nzmp](.ftz)?)", R"(cvt.\2.T.<\1>)"},
    {"ff?2b?f16(x2)?.(r[nz](.relu)?)", R"(cvt.\2.T.f32)"},
    {"f2h.rn(.ftz)?", R"(cvt.rn\1.f16.f32)"},
    {"d2i.lo", "mov.b64 {$0, _}, $1"},
    {"d2i.hi", "mov.b64 {_, $0}, $1"},
    {"lohi.i2d", "mov.b64 $0, {$1, $2}"},

    {"mulhi.([a-z]+)", R"(mul.hi.<\1>)"},
    {"mul24.([a-z]+)", R"(mul24.lo.<\1>)"},
    {"sad.([a-z]+)", R"(sad.<\1>)"},
    {"idp4a.([su]).([su])", R"(dp4a.\1T.\2T)"},
    {"prmt(.[a-z0-9]+)", R"(prmt.b32\1 $0, $1, $2, $3)"},
    {"prmt|fns|bmsk.[a-z]+", R"(\0.b32)"},
    {"sext.([a-z]+)", R"(szext.\1.s32)"},
    {"zext.([a-z]+)", R"(szext.\1.u32)"},
    {"fsh([lr]).clamp", R"(shf.\1.clamp.bT $0, $2, $1, $3)"},
};

StringRef typeNamed(StringRef name) {
  return llvm::StringSwitch<StringRef>(name)
      .Case("f", "f32")
      .Case("d", "f64")
      .Case("s", "s16")
      .Case("us", "u16")
      .Case("i", "s32")
      .Case("ui", "u32")
      .Case("ll", "s64")
      .Case("ull", "u64")
      .Default(name);
}

/// `f16x2`, or of an integer only the width.
std::string nameOfType(llvm::Type *type) {
  std::string name = scalarTypeOf(type).name();
  return StringRef(name).ltrim('i').str() + (type->isVectorTy() ? "x2" : "");
}

/// Empty if the intrinsic has no row.
std::string instructionOf(llvm::CallInst &call, size_t operandCount) {
  static const std::vector<llvm::Regex> names = [] {
    std::vector<llvm::Regex> compiled;
    for (StringRef name : llvm::make_first_range(instructions))
      compiled.emplace_back(name);
    return compiled;
  }();
  StringRef name = llvm::Intrinsic::getBaseName(call.getIntrinsicID());
  name.consume_front("llvm.nvvm.");
  llvm::SmallVector<StringRef> groups;
  auto row = llvm::find_if(
      names, [&](const llvm::Regex &row) { return row.match(name, &groups) && groups[0] == name; });
  if (row == names.end())
    return "";

  std::string text, pattern = row->sub(instructions[row - names.begin()].second, name);
  for (StringRef rest = pattern; !rest.empty(); rest = rest.drop_front()) {
    if (rest.front() == '<') {
      text += typeNamed(rest.drop_front().split('>').first);
      rest = rest.drop_until([](char letter) { return letter == '>'; });
    } else {
      text += rest.front() == 'T' ? nameOfType(call.getType()) : std::string(1, rest.front());
    }
  }
  if (pattern.find('$') == std::string::npos)
    for (size_t index = 0; index < operandCount; ++index)
      text += (index ? ", $" : " $") + llvm::utostr(index);
  return text + ";";
}

/// LLVM takes these intrinsics for its own ops, with all their latitude, if they flush denormals
/// just as the function does.
std::optional<Meaning> ownOpOf(llvm::CallInst &call, const FloatMode &mode) {
  if (!call.getType()->isFPOrFPVectorTy())
    return std::nullopt;
  StringRef name = call.getCalledFunction()->getName().drop_front(strlen("llvm.nvvm."));
  std::string op = llvm::join(llvm::split(name.rsplit('.').first, ".ftz"), "");
  FloatMode::Handling handling = call.getType()->isFloatTy() ? mode.f32 : mode.otherFormats;
  auto own = name.contains(".ftz") ? FloatMode::Denormals::Flushed : FloatMode::Denormals::Kept;
  if (handling.inputs != own || handling.outputs != own)
    return std::nullopt;
  return llvm::StringSwitch<std::optional<Meaning>>(op)
      .Case("fmin", combining(Op::FMinNum))
      .Case("fmax", combining(Op::FMaxNum))
      .Case("fma.rn", Meaning{Opcode::FusedMultiplyAdd})
      .Case("sqrt.rn", Meaning{Opcode::SquareRoot})
      .Case("div.rn", Meaning{Opcode::FloatDivide})
      .Default(std::nullopt);
}

llvm::ArrayRef<llvm::Type *> resultTypesOf(llvm::Type *const &type) {
  return type->isVoidTy()     ? llvm::ArrayRef<llvm::Type *>()
         : type->isStructTy() ? type->subtypes()
                              : llvm::ArrayRef(type);
}

/// That of the register which a constraint names, or 0 if it is that of the value.
unsigned widthOfConstraint(StringRef code) {
  return llvm::StringSwitch<unsigned>(code)
      .Case("b", 1)
      .Cases({"c", "h"}, 16)
      .Cases({"r", "f"}, 32)
      .Cases({"l", "N", "d"}, 64)
      .Case("q", 128)
      .Default(0);
}

} // namespace

unsigned LlvmDecoder::widthInRegister(llvm::Type *type) const {
  return checkedInteger(type->isPointerTy() ? layout.getPointerTypeSizeInBits(type)
                                            : scalarTypeOf(type).width * lengthOf(type))
      .width;
}

PtxOperand LlvmDecoder::ptxOperand(llvm::Value *value, unsigned width) {
  llvm::Type *type = value->getType();
  Slots slots = valueOf(value);
  if (type->isPointerTy() && type->getPointerAddressSpace() <= 1 && width == addressType.width)
    return {.width = width, .value = slots[0], .isPointer = true};
  unsigned own = widthInRegister(type);
  if (type->isPointerTy())
    slots = pointerBits(slots, type);
  if (type->isVectorTy())
    slots = builder.bitcast(slots, ScalarType::integer(own));
  if (own > width)
    undecided("an operand of inline assembly that is wider than its register is not modelled");
  if (own < width) {
    slots.push_back(builder.emit({Opcode::Unspecified}, ScalarType::integer(width - own)));
    slots = {builder.emit({Opcode::Concat}, ScalarType::integer(width), slots)};
  }
  return {.width = width, .value = slots[0]};
}

Slots LlvmDecoder::decodeAsPtx(llvm::CallInst &call, InlinePtx code) {
  auto invariantClass = [&] {
    AliasClass invariant{llvm::AAMDNodes(), /*isInvariant=*/true};
    size_t known = llvm::find(aliasClasses, invariant) - aliasClasses.begin();
    return known < aliasClasses.size() ? static_cast<uint16_t>(known) : addAliasClass(invariant);
  };
  code.invariantClass = invariantClass;
  code.isInKernel = callers.front()->hasKernelCallingConv();
  llvm::Type *resultType = call.getType();
  llvm::ArrayRef<llvm::Type *> types = resultTypesOf(resultType);
  Slots results;
  for (auto [type, output] : llvm::zip_equal(types, decodePtx(builder, code, types.size()))) {
    unsigned width = widthInRegister(type);
    if (width > builder.typeOf(output).width)
      undecided("a result of inline assembly that is wider than its register is not modelled");
    Slot bits = width == builder.typeOf(output).width
                    ? output
                    : builder.resize(output, ScalarType::integer(width));
    results.append(type->isPointerTy() ? pointersFrom({bits}, type)
                                       : builder.bitcast(bits, scalarTypeOf(type)));
  }
  return results;
}

Slots LlvmDecoder::decodeInlineAssembly(llvm::CallInst &call) {
  auto &assembly = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
  bool isAmd = call.getModule()->getTargetTriple().isAMDGCN() ||
               callers.front()->getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
  if (isAmd && !assembly.getAsmString().trim().empty())
    undecided("inline assembly for AMDGPU is not modelled");
  InlinePtx code{.text = assembly.getAsmString(), .mayAccessMemory = !call.doesNotAccessMemory()};
  llvm::Type *resultType = call.getType();
  llvm::ArrayRef<llvm::Type *> types = resultTypesOf(resultType);
  unsigned argument = 0;
  for (const llvm::InlineAsm::ConstraintInfo &constraint : assembly.ParseConstraints()) {
    if (constraint.Type == llvm::InlineAsm::isClobber)
      continue;
    StringRef letter = constraint.Codes.size() == 1 ? StringRef(constraint.Codes[0]) : "";
    bool isOutput = constraint.Type == llvm::InlineAsm::isOutput;
    llvm::Value *value = isOutput ? nullptr : call.getArgOperand(argument++);
    unsigned width = isAmd ? 0 : widthOfConstraint(letter), output = 0;
    if (isAmd && letter == "v" && !constraint.isIndirect)
      width = widthInRegister(isOutput ? types[code.operands.size()] : value->getType());
    if (!constraint.isIndirect && width) {
      code.operands.push_back(isOutput ? PtxOperand{width} : ptxOperand(value, width));
    } else if (value && !letter.getAsInteger(10, output)) {
      code.operands.push_back(ptxOperand(value, code.operands[output].width));
      code.operands.back().sameAs = output;
    } else if (llvm::isa_and_nonnull<llvm::ConstantInt>(value) &&
               (letter == "n" || letter == "i")) {
      code.operands.push_back({.width = 64, .value = valueOf(value)[0], .isImmediate = true});
    } else {
      undecided("the constraint '" + letter + "' of inline assembly is not modelled");
    }
  }
  return decodeAsPtx(call, code);
}

Slots LlvmDecoder::decodeNvvm(llvm::CallInst &call) {
  // The exact root is a right approximation, and the one that nvcc takes.
  if (llvm::is_contained({llvm::Intrinsic::nvvm_sqrt_f, llvm::Intrinsic::nvvm_sqrt_approx_f,
                          llvm::Intrinsic::nvvm_sqrt_approx_ftz_f},
                         call.getIntrinsicID()))
    return elementwise(call, Meaning{Opcode::SquareRoot}.with(Approximate), 1);
  if (std::optional<Meaning> meaning = ownOpOf(call, builder.floatMode))
    return elementwise(call, *meaning, call.arg_size());

  InlinePtx code;
  llvm::Type *resultType = call.getType();
  std::string text = call.getIntrinsicID() == llvm::Intrinsic::not_intrinsic
                         ? ""
                         : instructionOf(call, resultTypesOf(resultType).size() + call.arg_size());
  if (text.empty())
    notModelled(call);
  for (llvm::Type *type : resultTypesOf(resultType))
    code.operands.push_back({widthInRegister(type)});
  for (llvm::Value *argument : call.args())
    code.operands.push_back(
        argument->getType()->isPointerTy()
            ? PtxOperand{.width = 64, .value = valueOf(argument)[0], .isPointer = true}
            : ptxOperand(argument, widthInRegister(argument->getType())));
  code.text = text;
  if (code.text.contains(".approx") && !dependsOnData(call))
    code.flags = MayBeFolded;
  uint32_t promises = flagsOf(call) & (NoNaNs | NoInfinities | NoSignedZeros);
  if (!promises || !call.doesNotAccessMemory())
    return decodeAsPtx(call, code);
  for (PtxOperand &operand : code.operands)
    if (operand.value)
      operand.value =
          builder.apply(Meaning{Opcode::Copy}.with(promises & ~NoSignedZeros), *operand.value);
  return builder.map(Meaning{Opcode::Copy}.with(promises), scalarTypeOf(resultType),
                     decodeAsPtx(call, code));
}

} // namespace lanecheck::reference
