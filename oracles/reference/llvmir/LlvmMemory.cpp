#include "oracles/reference/llvmir/LlvmDecoder.h"

#include "oracles/simt/Stop.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using llvm::ArrayRef;
using llvm::dyn_cast;

namespace lanecheck::reference {
namespace {

Space spaceOf(llvm::Type *pointer) { return spaceNumbered(pointer->getPointerAddressSpace()); }

void requireAddress(llvm::Type *pointer) {
  if (scalarTypeOf(pointer) != addressType)
    undecided("a buffer resource is not modelled as an argument, or in memory");
}

Meaning meaningOf(llvm::AtomicRMWInst::BinOp operation) {
  using Rmw = llvm::AtomicRMWInst;
  switch (operation) {
    // clang-format off
  case Rmw::Add:      return updating(AtomicKind::Combine, Op::Add);
  case Rmw::And:      return updating(AtomicKind::Combine, Op::And);
  case Rmw::Or:       return updating(AtomicKind::Combine, Op::Or);
  case Rmw::Xor:      return updating(AtomicKind::Combine, Op::Xor);
  case Rmw::Max:      return updating(AtomicKind::Combine, Op::SMax);
  case Rmw::Min:      return updating(AtomicKind::Combine, Op::SMin);
  case Rmw::UMax:     return updating(AtomicKind::Combine, Op::UMax);
  case Rmw::UMin:     return updating(AtomicKind::Combine, Op::UMin);
  case Rmw::FAdd:     return updating(AtomicKind::Combine, Op::FAdd);
  case Rmw::FMax:     return updating(AtomicKind::Combine, Op::FMaxNum);
  case Rmw::FMin:     return updating(AtomicKind::Combine, Op::FMinNum);
  case Rmw::FMaximum: return updating(AtomicKind::Combine, Op::FMaximum);
  case Rmw::FMinimum: return updating(AtomicKind::Combine, Op::FMinimum);
  case Rmw::Sub:      return updating(AtomicKind::Subtract, Op::Add);
  case Rmw::FSub:     return updating(AtomicKind::Subtract, Op::FAdd);
  case Rmw::Nand:     return updating(AtomicKind::Nand);
  case Rmw::Xchg:     return updating(AtomicKind::Exchange);
  case Rmw::UIncWrap: return updating(AtomicKind::IncrementWrap);
  case Rmw::UDecWrap: return updating(AtomicKind::DecrementWrap);
    // clang-format on
  default:
    undecided("atomicrmw " + Rmw::getOperationName(operation) + " is not modelled");
  }
}

} // namespace

void forEachMember(llvm::Type *type, uint64_t offset, const llvm::DataLayout &layout,
                   llvm::function_ref<void(llvm::Type *, uint64_t)> visit) {
  if (auto *record = dyn_cast<llvm::StructType>(type)) {
    for (auto [member, start] :
         llvm::zip(record->elements(), layout.getStructLayout(record)->getMemberOffsets()))
      forEachMember(member, offset + start, layout, visit);
  } else if (type->isArrayTy()) {
    llvm::Type *element = type->getArrayElementType();
    for (unsigned index = 0; index < checkedLength(type->getArrayNumElements()); ++index)
      forEachMember(element, offset + index * layout.getTypeAllocSize(element), layout, visit);
  } else {
    visit(type, offset);
  }
}

Meaning meaningOfAtomic(const llvm::AtomicRMWInst &atomic) {
  return meaningOf(atomic.getOperation())
      .with(atomic.hasMetadata("amdgpu.ignore.denormal.mode") ? MayFlush : 0U);
}

Slots LlvmDecoder::pointerBits(Slots addresses, llvm::Type *type) {
  requireAddress(type);
  builder.noteUseOfAddress();
  ScalarType bits = ScalarType::integer(layout.getPointerTypeSizeInBits(type));
  for (Slot &address : addresses)
    address = builder.resize(
        builder.offset(address, builder.address(windowOf(spaceOf(type))), /*scale=*/-1), bits);
  return addresses;
}

Slots LlvmDecoder::pointersFrom(Slots bits, llvm::Type *type) {
  requireAddress(type);
  for (Slot &pointer : bits)
    pointer = builder.genericAddress(pointer, type->getPointerAddressSpace());
  return bits;
}

Slots LlvmDecoder::decodeAddress(llvm::GEPOperator &address) {
  Slots pointers = valueOf(address.getPointerOperand());
  pointers.resize(lengthOf(address.getType()), pointers[0]);
  unsigned indexWidth = layout.getIndexTypeSizeInBits(address.getType());
  uint32_t flags =
      (address.isInBounds() ? InBounds : 0U) | (address.hasNoUnsignedWrap() ? NoUnsignedWrap : 0U);
  for (auto step = llvm::gep_type_begin(address); step != llvm::gep_type_end(address); ++step) {
    Slots indices = valueOf(step.getOperand());
    for (auto [element, pointer] : llvm::enumerate(pointers)) {
      Slot index = indices[element % indices.size()];
      if (llvm::StructType *record = step.getStructTypeOrNull()) {
        uint64_t start =
            layout.getStructLayout(record)->getElementOffset(*builder.constantOf(index));
        pointer = builder.offset(pointer, builder.address(start), /*scale=*/1, flags);
        continue;
      }
      if (step.getIndexedType()->isScalableTy())
        undecided("scalable vectors are not modelled");
      if (builder.typeOf(index).width > indexWidth && builder.constantOf(index) != 0)
        index = builder.resize(index, ScalarType::integer(indexWidth));
      pointer = builder.offset(pointer, index, step.getSequentialElementStride(layout), flags);
    }
  }
  return pointers;
}

Slots LlvmDecoder::decodeAllocation(llvm::AllocaInst &allocation) {
  std::optional<llvm::TypeSize> size = allocation.getAllocationSize(layout);
  if (!size || size->isScalable() || !allocation.isStaticAlloca())
    undecided("a dynamic alloca is not modelled");
  return {builder.variable(Opcode::Allocate, {.name = allocation.getName().str(),
                                              .space = Space::Private,
                                              .size = *size,
                                              .isOutput = false,
                                              .declaredAlignment = allocation.getAlign().value()})};
}

Slots LlvmDecoder::load(Slot pointer, llvm::Type *type, llvm::Align alignment) {
  Slots values;
  forEachMember(type, 0, layout, [&](llvm::Type *member, uint64_t offset) {
    bool isPointer = member->isPtrOrPtrVectorTy();
    Slots loaded = builder.load(builder.offset(pointer, builder.address(offset), /*scale=*/1),
                                scalarTypeOf(isPointer ? layout.getIntPtrType(member) : member),
                                lengthOf(member), llvm::commonAlignment(alignment, offset).value());
    values.append(isPointer ? pointersFrom(loaded, member) : loaded);
    checkedLength(values.size());
  });
  return values;
}

void LlvmDecoder::store(Slot pointer, llvm::Type *type, ArrayRef<Slot> value,
                        llvm::Align alignment) {
  forEachMember(type, 0, layout, [&](llvm::Type *member, uint64_t offset) {
    Slots stored(value.take_front(lengthOf(member)));
    value = value.drop_front(stored.size());
    builder.store(builder.offset(pointer, builder.address(offset), /*scale=*/1),
                  member->isPtrOrPtrVectorTy() ? pointerBits(stored, member) : stored,
                  llvm::commonAlignment(alignment, offset).value());
  });
}

Slot LlvmDecoder::copyOf(Slot pointer, llvm::Type *type) {
  Slots value = load(pointer, type, llvm::Align());
  Slot copy = builder.variable(Opcode::Allocate,
                               {"a byval argument", Space::Private, layout.getTypeAllocSize(type),
                                std::nullopt, /*isOutput=*/false});
  store(copy, type, value, llvm::Align());
  return copy;
}

Slots LlvmDecoder::decodeLoad(llvm::LoadInst &instruction) {
  return load(scalar(instruction, 0), instruction.getType(), instruction.getAlign());
}

Slots LlvmDecoder::decodeAtomic(llvm::AtomicRMWInst &atomic) {
  Meaning meaning = meaningOfAtomic(atomic);
  if (atomic.getType()->isPointerTy())
    undecided("an atomic on a pointer is not modelled");
  Slots results = valueOf(atomic.getValOperand());
  ScalarType type = scalarTypeOf(atomic.getType());
  builder.promiseAlignment(scalar(atomic, 0), atomic.getAlign().value());
  for (auto [index, result] : llvm::enumerate(results)) {
    Slot address = builder.offset(scalar(atomic, 0), builder.address(index), type.bytes());
    result = builder.emit(meaning, type, {address, result});
  }
  return results;
}

Slots LlvmDecoder::decodeCompareExchange(llvm::AtomicCmpXchgInst &exchange) {
  if (exchange.getCompareOperand()->getType()->isPointerTy())
    undecided("an atomic on a pointer is not modelled");
  builder.promiseAlignment(scalar(exchange, 0), exchange.getAlign().value());
  Slot expected = scalar(exchange, 1);
  Slot old = builder.emit(updating(AtomicKind::CompareExchange), builder.typeOf(expected),
                          {scalar(exchange, 0), expected, scalar(exchange, 2)});
  return {old, builder.compare(IntPredicate::Eq, old, expected)};
}

void LlvmDecoder::decodeAssumedFacts(llvm::CallInst &call) {
  for (unsigned index = 0; index < call.getNumOperandBundles(); ++index) {
    llvm::OperandBundleUse fact = call.getOperandBundleAt(index);
    llvm::StringRef name = fact.getTagName();
    auto *alignment = name == "align" && fact.Inputs.size() == 2
                          ? dyn_cast<llvm::ConstantInt>(fact.Inputs[1])
                          : nullptr;
    if (alignment && alignment->getValue().isPowerOf2())
      builder.promiseAlignment(valueOf(fact.Inputs[0])[0], alignment->getLimitedValue());
    else if (name == "nonnull")
      builder.assume(
          builder.compare(IntPredicate::Ne, valueOf(fact.Inputs[0])[0], builder.address(0)),
          "a false llvm.assume");
    else if (!llvm::is_contained({"ignore", "cold", "noundef"}, name))
      undecided("this \"" + name + "\" of llvm.assume is not modelled");
  }
}

/// For a size that is known only when the program runs.
void LlvmDecoder::fillByLoop(llvm::CallInst &call, bool isCopy) {
  if (llvm::isa<llvm::MemMoveInst>(call) || call.isVolatile())
    undecided(call.getCalledFunction()->getName() + " of a variable size is not modelled");
  Slot size = builder.resize(scalar(call, 2), addressType);
  unsigned header = builder.addBlock(addressType), exit = builder.addBlock();
  builder.jump({header, {builder.address(0)}});
  builder.continueIn(header);
  Slot done = builder.parametersOf(header)[0];
  builder.branchIf(builder.compare(IntPredicate::Eq, done, size), {exit});
  Slot value = scalar(call, 1);
  if (isCopy)
    value = builder.load(builder.offset(value, done, 1), ScalarType::integer(8), 1)[0];
  builder.store(builder.offset(scalar(call, 0), done, 1), value);
  builder.jump({header, {builder.binary(Op::Add, done, builder.address(1))}});
  builder.continueIn(exit);
}

void LlvmDecoder::decodeFill(llvm::CallInst &call, bool isCopy) {
  std::optional<Bits> size = builder.constantOf(scalar(call, 2));
  if (size == 0)
    return;
  for (unsigned pointer = 0; pointer < (isCopy ? 2 : 1); ++pointer)
    requireAddress(call.getOperand(pointer)->getType());
  if (!size)
    return fillByLoop(call, isCopy);
  ScalarType unit = ScalarType::integer(*size % 4 == 0 ? 32 : 8);
  unsigned count = checkedLength(*size / unit.bytes());
  for (unsigned pointer = 0; pointer < (isCopy ? 2 : 1); ++pointer)
    if (llvm::MaybeAlign alignment = call.getParamAlign(pointer))
      builder.promiseAlignment(scalar(call, pointer), alignment->value());
  // The two sides of a `memcpy` do not overlap.
  uint16_t ofStores = builder.effect.aliasClass;
  if (llvm::isa<llvm::MemCpyInst>(call)) {
    ofStores = addAliasClass(aliasClasses[ofStores]);
    builder.effect.aliasClass = addAliasClass(aliasClasses[ofStores]);
    builder.noteDisjoint(ofStores, builder.effect.aliasClass);
  }
  Slots values = isCopy
                     ? builder.load(scalar(call, 1), unit, count)
                     : Slots(count, builder.bitcast(Slots(unit.bytes(), scalar(call, 1)), unit)[0]);
  builder.effect.aliasClass = ofStores;
  builder.store(scalar(call, 0), values);
}

} // namespace lanecheck::reference
