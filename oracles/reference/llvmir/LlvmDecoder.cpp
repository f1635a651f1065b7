#include "oracles/reference/llvmir/LlvmDecoder.h"

#include "oracles/simt/LatitudeNotes.h"
#include "oracles/simt/Stop.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/AsmParser/AsmParserContext.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/ScopedPrinter.h"

using llvm::ArrayRef;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;
using llvm::Twine;

namespace lanecheck::reference {
namespace {

using Code = llvm::Instruction;
using ScalarTypes = llvm::SmallVector<ScalarType>;

bool mayLeaveLanesPoison(const llvm::Instruction &instruction) {
  const auto *call = dyn_cast<llvm::CallInst>(&instruction);
  return call && (call->getIntrinsicID() == llvm::Intrinsic::amdgcn_mov_dpp ||
                  (call->getIntrinsicID() == llvm::Intrinsic::amdgcn_update_dpp &&
                   isa<llvm::PoisonValue>(call->getOperand(0))));
}

void flatten(llvm::Type *type, ScalarTypes &scalars) {
  if (type->isArrayTy()) {
    for (unsigned left = checkedLength(type->getArrayNumElements()); left > 0; --left)
      flatten(type->getArrayElementType(), scalars);
  } else if (type->isStructTy()) {
    for (llvm::Type *member : type->subtypes())
      flatten(member, scalars);
  } else if (!type->isVoidTy()) {
    scalars.append(lengthOf(type), scalarTypeOf(type));
    checkedLength(scalars.size());
  }
}

ScalarTypes scalarsOf(llvm::Type *type) {
  ScalarTypes scalars;
  flatten(type, scalars);
  return scalars;
}

std::optional<Meaning> meaningOf(unsigned opcode) {
  switch (opcode) {
    // clang-format off
  case Code::Add:     return combining(Op::Add);
  case Code::Sub:     return combining(Op::Sub);
  case Code::Mul:     return combining(Op::Mul);
  case Code::UDiv:    return combining(Op::UDiv);
  case Code::SDiv:    return combining(Op::SDiv);
  case Code::URem:    return combining(Op::URem);
  case Code::SRem:    return combining(Op::SRem);
  case Code::And:     return combining(Op::And);
  case Code::Or:      return combining(Op::Or);
  case Code::Xor:     return combining(Op::Xor);
  case Code::Shl:     return combining(Op::Shl);
  case Code::LShr:    return combining(Op::LShr);
  case Code::AShr:    return combining(Op::AShr);
  case Code::FAdd:    return combining(Op::FAdd);
  case Code::FMul:    return combining(Op::FMul);
  case Code::FSub:    return Meaning{Opcode::FloatSubtract};
  case Code::FDiv:    return Meaning{Opcode::FloatDivide};
  case Code::FNeg:    return Meaning{Opcode::FloatNegate};
  case Code::Trunc:
  case Code::ZExt:    return Meaning{Opcode::Resize};
  case Code::SExt:    return Meaning{Opcode::Resize}.with(Signed);
  case Code::FPTrunc:
  case Code::FPExt:   return Meaning{Opcode::ConvertFloat};
  case Code::UIToFP:  return Meaning{Opcode::IntToFloat};
  case Code::SIToFP:  return Meaning{Opcode::IntToFloat}.with(Signed);
  case Code::FPToUI:  return Meaning{Opcode::FloatToInt};
  case Code::FPToSI:  return Meaning{Opcode::FloatToInt}.with(Signed);
  default:            return std::nullopt;
    // clang-format on
  }
}

uint32_t flagsFromAttributes(const llvm::Function &function) {
  auto flagIf = [&](llvm::StringRef name, uint32_t flags) {
    return function.getFnAttribute(name).getValueAsString() == "true" ? flags : 0;
  };
  return flagIf("no-nans-fp-math", NoNaNs) | flagIf("no-infs-fp-math", NoInfinities) |
         flagIf("no-signed-zeros-fp-math", NoSignedZeros);
}

std::optional<llvm::ConstantRange> rangeMetadataOf(const llvm::Instruction &instruction) {
  llvm::MDNode *ranges = instruction.getMetadata(llvm::LLVMContext::MD_range);
  if (!ranges)
    return std::nullopt;
  if (ranges->getNumOperands() > 2)
    undecided("!range with several ranges is not modelled");
  return llvm::getConstantRangeFromMetadata(*ranges);
}

void requireModelledDenormalModes(const llvm::Function &function) {
  for (llvm::DenormalMode mode : {function.getDenormalModeRaw(), function.getDenormalModeF32Raw()})
    if (mode.Input == llvm::DenormalMode::PositiveZero ||
        mode.Output == llvm::DenormalMode::PositiveZero)
      undecided("the denormal mode positive-zero is not modelled");
}

} // namespace

bool dependsOnData(llvm::User &op) {
  llvm::SmallSetVector<llvm::Value *, 16> reached(llvm::from_range, op.operand_values());
  for (size_t next = 0; next < reached.size(); ++next) {
    llvm::Value *value = reached[next];
    if (isa<llvm::LoadInst, llvm::Argument>(value))
      return true;
    if (auto *instruction = dyn_cast<llvm::Instruction>(value))
      reached.insert_range(instruction->operand_values());
  }
  return false;
}

FloatMode floatModeOf(const llvm::Function &function) {
  auto denormalsOf = [](llvm::DenormalMode::DenormalModeKind kind) {
    using enum FloatMode::Denormals;
    return kind == llvm::DenormalMode::IEEE      ? Kept
           : kind == llvm::DenormalMode::Dynamic ? Dynamic
                                                 : Flushed;
  };
  auto handlingOf = [&](const llvm::fltSemantics &format) {
    llvm::DenormalMode mode = function.getDenormalMode(format);
    return FloatMode::Handling{denormalsOf(mode.Input), denormalsOf(mode.Output)};
  };
  auto isOn = [&](llvm::StringRef name) {
    return function.getFnAttribute(name).getValueAsString() != "false";
  };
  return {handlingOf(llvm::APFloat::IEEEsingle()), handlingOf(llvm::APFloat::IEEEdouble()),
          isOn("amdgpu-ieee"), isOn("amdgpu-dx10-clamp")};
}

ScalarType scalarTypeOf(llvm::Type *type) {
  switch (type->getScalarType()->getTypeID()) {
  case llvm::Type::IntegerTyID:
    return checkedInteger(type->getScalarSizeInBits());
  case llvm::Type::HalfTyID:
    return ScalarType::floating(Format::F16);
  case llvm::Type::BFloatTyID:
    return ScalarType::floating(Format::BF16);
  case llvm::Type::FloatTyID:
    return ScalarType::floating(Format::F32);
  case llvm::Type::DoubleTyID:
    return ScalarType::floating(Format::F64);
  case llvm::Type::PointerTyID:
    if (isModelledAddressSpace(type->getPointerAddressSpace()))
      return addressType;
    if (isFatPointer(type) || isBufferResource(type))
      return resourceType;
    [[fallthrough]];
  default:
    undecided("the type " + llvm::to_string(*type) + " is not modelled here");
  }
}

unsigned lengthOf(llvm::Type *type) {
  if (isa<llvm::ScalableVectorType>(type))
    undecided("scalable vectors are not modelled");
  if (isFatPointer(type))
    return 2;
  auto *vector = dyn_cast<llvm::FixedVectorType>(type);
  return vector ? checkedLength(vector->getNumElements()) : 1;
}

Slots LlvmDecoder::decodeEntry(llvm::Function &function, const Signature &signature) {
  std::vector<Slots> arguments;
  for (auto [argument, given] : llvm::zip_equal(function.args(), argumentsOf(signature)))
    arguments.push_back(decodeArgument(argument, given));
  return inlineCall(function, arguments);
}

Slots LlvmDecoder::decodeFragment(llvm::Function &function, ArrayRef<Slots> arguments) {
  if (function.size() != 1)
    undecided("an op whose translation branches is not modelled");
  Frame own;
  llvm::SaveAndRestore<Frame *> inFragment(frame, &own);
  llvm::SaveAndRestore keepsEffect(builder.effect);
  callers = {&function};
  for (auto [argument, value] : llvm::zip_equal(function.args(), arguments))
    own.values[&argument] = value;
  for (llvm::Instruction &instruction : llvm::drop_end(function.front())) {
    builder.effect = effectOf(instruction);
    // The classes are numbered within one decoder, and each fragment has its own.
    builder.effect.aliasClass = 0;
    Slots value = decode(cast<llvm::Operator>(instruction));
    own.values[&instruction] = value;
  }
  llvm::Value *result = cast<llvm::ReturnInst>(function.front().back()).getReturnValue();
  return result ? valueOf(result) : Slots();
}

Slots LlvmDecoder::inlineCall(llvm::Function &function, ArrayRef<Slots> arguments) {
  if (llvm::is_contained(callers, &function) || callers.size() == limits::callDepth)
    undecided("recursive or very deep calls are not modelled");
  callers.push_back(&function);
  Frame own;
  own.flags = flagsFromAttributes(function);
  llvm::SaveAndRestore<Frame *> inCallee(frame, &own);
  findReorderableSteps(function);
  findWholeWaveSteps(function);
  hasPoisonLanes |= llvm::any_of(llvm::instructions(function), mayLeaveLanesPoison);
  requireModelledDenormalModes(function);
  llvm::SaveAndRestore inItsMode(builder.floatMode, floatModeOf(function));

  llvm::AttributeList attributes = function.getAttributes();
  for (auto [index, argument] : llvm::enumerate(arguments))
    own.values[function.getArg(index)] = promise(argument, attributes.getParamAttrs(index));

  llvm::ReversePostOrderTraversal<llvm::Function *> order(&function);
  for (llvm::BasicBlock *block : order) {
    ScalarTypes types;
    for (llvm::PHINode &phi : block->phis())
      flatten(phi.getType(), types);
    own.blocks[block] = builder.addBlock(types);
  }
  own.exit = builder.addBlock(scalarsOf(function.getReturnType()));
  builder.jump({own.blocks[&function.getEntryBlock()]});

  for (llvm::BasicBlock *block : order) {
    builder.continueIn(own.blocks[block]);
    Slots parameters = builder.parametersOf(own.blocks[block]);
    ArrayRef<Slot> unclaimed = parameters;
    for (llvm::Instruction &instruction : *block) {
      std::optional<llvm::FileLocRange> location = lines.getInstructionLocation(&instruction);
      builder.line = location ? location->Start.Line + 1 : 0;
      builder.effect = effectOf(instruction);
      if (instruction.isTerminator()) {
        decodeTerminator(instruction);
      } else if (isa<llvm::PHINode>(instruction)) {
        Slots value(unclaimed.take_front(scalarsOf(instruction.getType()).size()));
        unclaimed = unclaimed.drop_front(value.size());
        if (uint32_t flags = flagsOf(instruction))
          for (Slot &element : value)
            element = builder.apply(Meaning{Opcode::Copy}.with(flags), element);
        own.values[&instruction] = value;
      } else {
        Slots value = own.wholeWaveValues.contains(&instruction)
                          ? decodeInWholeWave(instruction)
                          : decode(cast<llvm::Operator>(instruction));
        std::optional<llvm::ConstantRange> range = rangeMetadataOf(instruction);
        own.values[&instruction] = value = range ? promiseRange(value, *range) : value;
        if (instruction.hasMetadata(llvm::LLVMContext::MD_noundef))
          promiseNoPoison(value);
      }
    }
  }

  callers.pop_back();
  builder.continueIn(own.exit);
  if (function.doesNotReturn())
    builder.assume(builder.constant(boolType, 0), "a return from a function marked noreturn");
  return promise(builder.parametersOf(own.exit), attributes.getRetAttrs());
}

Edge LlvmDecoder::edge(llvm::BasicBlock *from, llvm::BasicBlock *to) {
  Edge result{frame->blocks[to]};
  for (llvm::PHINode &phi : to->phis())
    result.arguments.append(valueOf(phi.getIncomingValueForBlock(from)));
  return result;
}

void LlvmDecoder::decodeTerminator(llvm::Instruction &terminator) {
  llvm::BasicBlock *block = terminator.getParent();
  if (auto *branch = dyn_cast<llvm::BranchInst>(&terminator)) {
    Edge first = edge(block, branch->getSuccessor(0));
    if (!branch->isConditional())
      return builder.jump(std::move(first));
    Slot condition = valueOf(branch->getCondition())[0];
    if (hasPoisonLanes) {
      builder.note(poisonLanesNote);
      condition = builder.apply({Opcode::Freeze}, condition);
    }
    builder.branch(condition, std::move(first), edge(block, branch->getSuccessor(1)));
  } else if (auto *choice = dyn_cast<llvm::SwitchInst>(&terminator)) {
    Slot key = valueOf(choice->getCondition())[0];
    for (auto &option : choice->cases())
      builder.branchIfEqual(key, toBits(option.getCaseValue()->getValue()),
                            edge(block, option.getCaseSuccessor()));
    builder.jump(edge(block, choice->getDefaultDest()));
  } else if (auto *exit = dyn_cast<llvm::ReturnInst>(&terminator)) {
    builder.jump({frame->exit, exit->getReturnValue() ? valueOf(exit->getReturnValue()) : Slots()});
  } else if (isa<llvm::UnreachableInst>(terminator)) {
    builder.unreachable();
  } else {
    undecided(Twine(terminator.getOpcodeName()) + " is not modelled");
  }
}

Slots LlvmDecoder::valueOf(llvm::Value *value) {
  if (auto *constant = dyn_cast<llvm::Constant>(value))
    return constantOf(constant);
  return builder.isWholeWave ? valueInWholeWave(value) : frame->values.at(value);
}

Slots LlvmDecoder::constantOf(llvm::Constant *constant) {
  llvm::Type *type = constant->getType();
  if (isa<llvm::ConstantExpr>(constant))
    return decode(*cast<llvm::Operator>(constant));
  if (auto *variable = dyn_cast<llvm::GlobalVariable>(constant))
    return {addressOf(*variable)};
  if (type->isVectorTy() || type->isAggregateType()) {
    size_t length = scalarsOf(type).size();
    Slots elements;
    for (unsigned index = 0; elements.size() < length; ++index)
      elements.append(constantOf(constant->getAggregateElement(index)));
    return elements;
  }

  ScalarType scalarType = scalarTypeOf(type);
  if (isa<llvm::PoisonValue>(constant))
    return Slots(lengthOf(type), builder.poison(scalarType));
  if (isa<llvm::UndefValue>(constant))
    return Slots(lengthOf(type), builder.emit({Opcode::Unspecified}, scalarType));
  if (isa<llvm::ConstantPointerNull>(constant) && scalarType == resourceType)
    return Slots(lengthOf(type), builder.constant(resourceType, 0));
  if (auto *integer = dyn_cast<llvm::ConstantInt>(constant))
    return {builder.constant(scalarType, toBits(integer->getValue()))};
  if (auto *number = dyn_cast<llvm::ConstantFP>(constant))
    return {builder.constant(scalarType, toBits(number->getValue().bitcastToAPInt()))};
  if (isa<llvm::ConstantPointerNull>(constant))
    return pointersFrom({builder.address(0)}, type);
  undecided("the address of " + constant->getName() + " is not modelled");
}

uint32_t LlvmDecoder::flagsOf(llvm::User &op) const {
  uint32_t flags = 0;
  auto setIf = [&](bool isSet, Flag flag) { flags |= isSet ? flag : 0U; };
  if (auto *math = dyn_cast<llvm::FPMathOperator>(&op)) {
    flags = frame->flags;
    setIf(math->hasNoNaNs(), NoNaNs);
    setIf(math->hasNoInfs(), NoInfinities);
    setIf(math->hasNoSignedZeros(), NoSignedZeros);
    setIf(math->hasAllowReassoc() || frame->reorderableSteps.contains(&op), Reassociate);
    setIf(math->hasAllowContract(), Contract);
    setIf(math->hasAllowReciprocal(), Reciprocal);
    setIf(math->hasApproxFunc(), Approximate);
  } else if (auto *wrapping = dyn_cast<llvm::OverflowingBinaryOperator>(&op)) {
    setIf(wrapping->hasNoSignedWrap(), NoSignedWrap);
    setIf(wrapping->hasNoUnsignedWrap(), NoUnsignedWrap);
  } else if (auto *truncation = dyn_cast<llvm::TruncInst>(&op)) {
    setIf(truncation->hasNoSignedWrap(), NoSignedWrap);
    setIf(truncation->hasNoUnsignedWrap(), NoUnsignedWrap);
  } else if (auto *division = dyn_cast<llvm::PossiblyExactOperator>(&op)) {
    setIf(division->isExact(), Exact);
  } else if (auto *bitwiseOr = dyn_cast<llvm::PossiblyDisjointInst>(&op)) {
    setIf(bitwiseOr->isDisjoint(), Disjoint);
  } else if (auto *extension = dyn_cast<llvm::PossiblyNonNegInst>(&op)) {
    setIf(extension->hasNonNeg(), NonNegative);
  } else if (auto *comparison = dyn_cast<llvm::ICmpInst>(&op)) {
    setIf(comparison->hasSameSign(), SameSign);
  }
  return flags;
}

Slots LlvmDecoder::elementwise(llvm::User &op, Meaning meaning, unsigned count) {
  llvm::SmallVector<Slots, 3> operands;
  for (unsigned index = 0; index < count; ++index)
    operands.push_back(valueOf(op.getOperand(index)));
  if (meaning.opcode == Opcode::FloatDivide || meaning.opcode == Opcode::SquareRoot)
    meaning.number = static_cast<uint64_t>(
        2 * std::min(cast<llvm::FPMathOperator>(op).getFPAccuracy(), 0x1p20F));
  if (meaning.opcode == Opcode::Approximation && !dependsOnData(op))
    meaning.flags |= MayBeFolded;
  return builder.map(meaning.with(flagsOf(op)), scalarTypeOf(op.getType()), operands);
}

Slots LlvmDecoder::decodeAggregateAccess(llvm::Instruction &access, ArrayRef<unsigned> indices) {
  llvm::Type *type = access.getOperand(0)->getType();
  size_t start = 0;
  for (unsigned index : indices) {
    if (type->isArrayTy())
      start += index * scalarsOf(type->getArrayElementType()).size();
    else
      for (llvm::Type *member : type->subtypes().take_front(index))
        start += scalarsOf(member).size();
    type = llvm::ExtractValueInst::getIndexedType(type, index);
  }
  Slots whole = valueOf(access.getOperand(0));
  if (isa<llvm::ExtractValueInst>(access))
    return Slots(ArrayRef(whole).slice(start, scalarsOf(type).size()));
  llvm::copy(valueOf(access.getOperand(1)), whole.begin() + start);
  return whole;
}

Slots LlvmDecoder::decodeShuffle(llvm::ShuffleVectorInst &shuffle) {
  Slots both = valueOf(shuffle.getOperand(0)), result;
  both.append(valueOf(shuffle.getOperand(1)));
  lengthOf(shuffle.getType());
  Slot poison = builder.poison(builder.typeOf(both[0]));
  for (int index : shuffle.getShuffleMask())
    result.push_back(index == llvm::PoisonMaskElem ? poison : both[index]);
  return result;
}

Slots LlvmDecoder::decode(llvm::Operator &op) {
  if (std::optional<Meaning> meaning = meaningOf(op.getOpcode()))
    return elementwise(op, *meaning, op.getNumOperands());

  if (std::optional<Slots> results = decodeOnBufferPointer(op))
    return *results;

  auto operand = [&](unsigned index) { return valueOf(op.getOperand(index)); };
  switch (op.getOpcode()) {
  case Code::ICmp: {
    if (op.getOperand(0)->getType()->isPtrOrPtrVectorTy())
      builder.noteUseOfAddress();
    // `IntPredicate` is in LLVM's order.
    unsigned predicate = cast<llvm::CmpInst>(op).getPredicate() - llvm::CmpInst::ICMP_EQ;
    return elementwise(op, variant(Opcode::CompareInt, predicate), 2);
  }
  case Code::FCmp:
    return elementwise(op, variant(Opcode::CompareFloat, cast<llvm::CmpInst>(op).getPredicate()),
                       2);
  case Code::Select: {
    Slots conditions = operand(0), results = operand(1), others = operand(2);
    for (auto [index, result] : llvm::enumerate(results))
      result = builder.emit(Meaning{Opcode::Select}.with(flagsOf(op)), builder.typeOf(result),
                            {conditions[index % conditions.size()], result, others[index]});
    return results;
  }
  case Code::Freeze: {
    Slots results = operand(0);
    for (Slot &result : results)
      result = builder.apply({Opcode::Freeze}, result);
    return results;
  }
  case Code::BitCast:
    lengthOf(op.getType());
    return builder.bitcast(operand(0), scalarTypeOf(op.getType()));
  case Code::AddrSpaceCast: {
    scalarTypeOf(op.getType());
    Slots pointers = operand(0);
    if (unsigned space = op.getType()->getPointerAddressSpace())
      for (Slot &pointer : pointers)
        pointer = builder.castToSpace(pointer, spaceNumbered(space));
    return pointers;
  }
  case Code::PtrToInt:
  case Code::PtrToAddr:
    return builder.map({Opcode::Resize}, scalarTypeOf(op.getType()),
                       pointerBits(operand(0), op.getOperand(0)->getType()));
  case Code::IntToPtr:
    return pointersFrom(operand(0), op.getType());
  case Code::ExtractElement:
    return builder.extractAt(operand(0), scalar(op, 1));
  case Code::InsertElement:
    return builder.insertAt(operand(0), scalar(op, 2), operand(1));
  case Code::ShuffleVector:
    if (auto *shuffle = dyn_cast<llvm::ShuffleVectorInst>(&op))
      return decodeShuffle(*shuffle);
    break;
  case Code::ExtractValue:
    return decodeAggregateAccess(cast<Code>(op), cast<llvm::ExtractValueInst>(op).getIndices());
  case Code::InsertValue:
    return decodeAggregateAccess(cast<Code>(op), cast<llvm::InsertValueInst>(op).getIndices());
  case Code::GetElementPtr:
    return decodeAddress(cast<llvm::GEPOperator>(op));
  case Code::Alloca:
    return decodeAllocation(cast<llvm::AllocaInst>(op));
  case Code::Load:
    return decodeLoad(cast<llvm::LoadInst>(op));
  case Code::Store: {
    auto &instruction = cast<llvm::StoreInst>(op);
    store(scalar(op, 1), op.getOperand(0)->getType(), operand(0), instruction.getAlign());
    return {};
  }
  case Code::AtomicRMW:
    return decodeAtomic(cast<llvm::AtomicRMWInst>(op));
  case Code::AtomicCmpXchg:
    return decodeCompareExchange(cast<llvm::AtomicCmpXchgInst>(op));
  case Code::Fence:
    builder.fence(builder.effect);
    return {};
  case Code::Call:
    return decodeCall(cast<llvm::CallInst>(op));
  default:
    break;
  }
  undecided(Twine(Code::getOpcodeName(op.getOpcode())) + " is not modelled");
}

Slots LlvmDecoder::promiseRange(const Slots &values, const llvm::ConstantRange &range) {
  if (range.isFullSet())
    return values;
  ScalarType type = builder.typeOf(values[0]);
  Slots distances = builder.map(combining(Op::Sub), type,
                                {values, {builder.constant(type, toBits(range.getLower()))}});
  Slot size = builder.constant(type, toBits(range.getUpper() - range.getLower()));
  Slots isInside =
      builder.map(variant(Opcode::CompareInt, IntPredicate::ULt), boolType, {distances, {size}});
  return builder.map({Opcode::PoisonUnless}, type, {values, isInside});
}

Slots LlvmDecoder::promise(Slots values, llvm::AttributeSet attributes) {
  if (attributes.hasAttribute(llvm::Attribute::Range))
    values = promiseRange(values, attributes.getAttribute(llvm::Attribute::Range).getRange());
  if (llvm::FPClassTest excluded = attributes.getNoFPClass())
    for (Slot &value : values) {
      Slot isAllowed = builder.emit(variant(Opcode::IsInClass, ~excluded), boolType, value);
      value = builder.apply({Opcode::PoisonUnless}, {value, isAllowed});
    }
  if (llvm::MaybeAlign alignment = attributes.getAlignment())
    for (Slot value : values)
      builder.promiseAlignment(value, alignment->value());
  if (attributes.hasAttribute(llvm::Attribute::NonNull) && builder.typeOf(values[0]) == addressType)
    for (Slot &value : values)
      value = builder.apply({Opcode::PoisonUnless},
                            {value, builder.compare(IntPredicate::Ne, value, builder.address(0))});
  if (attributes.hasAttribute(llvm::Attribute::NoUndef) && hasPoisonLanes)
    builder.note(poisonLanesNote);
  else if (attributes.hasAttribute(llvm::Attribute::NoUndef))
    promiseNoPoison(values);
  return values;
}

void LlvmDecoder::promiseNoPoison(ArrayRef<Slot> values) {
  for (Slot value : values)
    builder.assume(builder.compare(IntPredicate::Eq, value, value),
                   "poison in a value marked noundef");
}

} // namespace lanecheck::reference
