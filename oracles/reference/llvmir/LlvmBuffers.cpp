// AMD's buffer resources, the fat pointers that are made of them, and loads to LDS.
//
// A resource is its 128 bits. A fat pointer is two values of that size: a resource and an offset.
#include "oracles/reference/llvmir/LlvmDecoder.h"
#include "oracles/reference/program/Buffers.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace lanecheck::reference {

namespace Intrinsic = llvm::Intrinsic;

namespace {

/// The operands of `BufferAddress`: resource, offset, scalar offset, and perhaps an index.
class BufferAccess {
public:
  BufferAccess(ProgramBuilder &builder, Slots operands)
      : builder(builder), operands(std::move(operands)) {}

  static BufferAccess ofFatPointer(ProgramBuilder &builder, ArrayRef<Slot> pointer) {
    return {builder,
            {pointer[0], builder.resize(pointer[1], wordType), builder.constant(wordType, 0)}};
  }

  void advance(uint64_t bytes) {
    operands[1] = builder.binary(Op::Add, operands[1], builder.constant(wordType, bytes));
  }

  Slots load(ScalarType type, unsigned length, uint64_t alignment) {
    Slots elements;
    for (unsigned index = 0; index < length; ++index) {
      auto [address, guard] = elementAt(type, index, length);
      elements.push_back(builder.emit(variant(Opcode::Load, index == 0 ? alignment : 1, Guarded),
                                      type, {address, guard}));
    }
    return elements;
  }

  void store(ArrayRef<Slot> elements, uint64_t alignment) {
    ScalarType type = builder.typeOf(elements[0]);
    for (auto [index, element] : llvm::enumerate(elements)) {
      auto [address, guard] = elementAt(type, index, elements.size());
      builder.emit(variant(Opcode::Store, index == 0 ? alignment : 1, Guarded), type,
                   {address, element, guard});
    }
  }

  /// An atomic is in range as a whole, or not at all. `values` are vectors of one length.
  Slots update(Meaning meaning, ArrayRef<Slots> values) {
    ScalarType type = builder.typeOf(values[0][0]);
    unsigned bytes = type.bytes() * values[0].size();
    if (bytes < 4)
      undecided("a buffer atomic of less than a word is not modelled");
    Slot address = part(Opcode::BufferAddress, 0, bytes),
         guard = part(Opcode::BufferRange, 0, bytes);
    Slots results;
    for (unsigned index = 0; index < values[0].size(); ++index) {
      Slots given{builder.offset(address, builder.address(index), type.bytes())};
      for (const Slots &value : values)
        given.push_back(value[index]);
      given.push_back(guard);
      results.push_back(builder.emit(meaning.with(Guarded), type, given));
    }
    return results;
  }

private:
  Slot part(Opcode opcode, unsigned start, unsigned size) {
    return builder.emit(variant(opcode, partOfAccess(start, size)),
                        opcode == Opcode::BufferRange ? boolType : addressType, operands);
  }

  /// The chip checks each word. A compiler may narrow an access to the elements that are used, so
  /// an element and its words must agree.
  std::pair<Slot, Slot> elementAt(ScalarType type, unsigned index, unsigned length) {
    if (type.width % 8 != 0)
      undecided("a buffer access to parts of bytes is not modelled");
    unsigned size = type.bytes(), start = index * size, total = length * size;
    auto wordAt = [&](unsigned byte) {
      unsigned first = llvm::alignDown(byte, 4);
      return part(Opcode::BufferRange, first, std::min(total - first, 4U));
    };
    Slot guard = wordAt(start);
    if (size > 4 || (size < 4 && length > 1)) {
      Slot other = size > 4 ? wordAt(start + size - 1) : part(Opcode::BufferRange, start, size);
      builder.assume(builder.compare(IntPredicate::Eq, guard, other),
                     "a value that lies partly out of the range of its buffer resource");
    }
    return {part(Opcode::BufferAddress, start, std::min(size, 4U)), guard};
  }

  ProgramBuilder &builder;
  Slots operands;
};

} // namespace

static bool isInSpace(llvm::Type *type, unsigned space) {
  return type->isPointerTy() && type->getPointerAddressSpace() == space;
}
bool isFatPointer(llvm::Type *type) { return isInSpace(type, 7); }
bool isBufferResource(llvm::Type *type) { return isInSpace(type, 8); }

static std::optional<Meaning> atomicNamed(StringRef name) {
  using enum AtomicKind;
  return llvm::StringSwitch<std::optional<Meaning>>(name)
      .Case("swap", updating(Exchange))
      .Case("add", updating(Combine, Op::Add))
      .Case("sub", updating(Subtract, Op::Add))
      .Case("smin", updating(Combine, Op::SMin))
      .Case("smax", updating(Combine, Op::SMax))
      .Case("umin", updating(Combine, Op::UMin))
      .Case("umax", updating(Combine, Op::UMax))
      .Case("and", updating(Combine, Op::And))
      .Case("or", updating(Combine, Op::Or))
      .Case("xor", updating(Combine, Op::Xor))
      .Case("inc", updating(IncrementWrap))
      .Case("dec", updating(DecrementWrap))
      .Case("cmpswap", updating(CompareExchange))
      // The intrinsics do with denormals whatever the instruction does.
      .Case("fadd", updating(Combine, Op::FAdd).with(MayFlush))
      .Case("fmin", updating(Combine, Op::FMinNum).with(MayFlush))
      .Case("fmax", updating(Combine, Op::FMaxNum).with(MayFlush))
      .Default(std::nullopt);
}

/// The last operand of each of these intrinsics.
void LlvmDecoder::takeCachePolicy(llvm::CallInst &call) {
  uint64_t bits = *builder.constantOf(scalar(call, call.arg_size() - 1));
  builder.effect.isVolatile = bits >> 31;
  builder.effect.cachePolicy = bits & 0x1f;
}

Slots LlvmDecoder::makeBufferResource(llvm::CallInst &call) {
  if (unsigned space = call.getOperand(0)->getType()->getPointerAddressSpace();
      !isModelledAddressSpace(space) || spaceNumbered(space) != Space::Global)
    notModelled(call);
  Slots pointer{
      builder.emit({Opcode::Concat}, resourceType,
                   {builder.resize(scalar(call, 0), ScalarType::integer(48)), scalar(call, 1),
                    builder.resize(scalar(call, 2), wordType), scalar(call, 3)})};
  if (isFatPointer(call.getType()))
    pointer.push_back(builder.constant(resourceType, 0));
  else if (!isBufferResource(call.getType()))
    notModelled(call);
  return pointer;
}

/// Each lane has a word of LDS, or four. It is not documented what fills up a word.
void LlvmDecoder::copyToShared(Slot base, unsigned bytes,
                               llvm::function_ref<Slots(ScalarType, unsigned)> load) {
  Slots values = bytes < 4 ? load(ScalarType::integer(8 * bytes), 1) : load(wordType, bytes / 4);
  if (bytes < 4)
    values[0] = builder.emit(
        {Opcode::Concat}, wordType,
        {values[0], builder.emit({Opcode::Unspecified}, ScalarType::integer(32 - 8 * bytes))});
  builder.assume(
      builder.compare(IntPredicate::Eq, base, builder.apply({Opcode::ReadFirstLane}, base)),
      "a load to LDS whose lanes differ in the address in LDS");
  builder.effect.isVolatile = false;
  builder.effect.cachePolicy.reset();
  builder.effect.operation = ++operations;
  builder.store(builder.offset(base, builder.id(Id::Lane, wordType), bytes > 4 ? 16 : 4), values);
}

Slots LlvmDecoder::decodeLoadToShared(llvm::CallInst &call) {
  takeCachePolicy(call);
  Slot offset = scalar(call, 3);
  copyToShared(builder.offset(scalar(call, 1), offset, 1), *builder.constantOf(scalar(call, 2)),
               [&](ScalarType type, unsigned length) {
                 if (!isFatPointer(call.getOperand(0)->getType()))
                   return builder.load(builder.offset(scalar(call, 0), offset, 1), type, length);
                 auto access = BufferAccess::ofFatPointer(builder, valueOf(call.getOperand(0)));
                 access.advance(*builder.constantOf(offset));
                 return access.load(type, length, 1);
               });
  return {};
}

std::optional<Slots> LlvmDecoder::decodeBufferIntrinsic(llvm::CallInst &call) {
  Intrinsic::ID intrinsic = call.getIntrinsicID();
  if (intrinsic == Intrinsic::amdgcn_make_buffer_rsrc)
    return makeBufferResource(call);
  if (intrinsic == Intrinsic::amdgcn_load_to_lds || intrinsic == Intrinsic::amdgcn_global_load_lds)
    return decodeLoadToShared(call);

  // `raw.ptr.buffer.load`, `struct.buffer.atomic.add`.
  StringRef name = intrinsic == Intrinsic::not_intrinsic ? "" : Intrinsic::getBaseName(intrinsic);
  bool hasIndex = name.consume_front("llvm.amdgcn.struct.");
  if (!hasIndex && !name.consume_front("llvm.amdgcn.raw."))
    return std::nullopt;
  name.consume_front("ptr.");
  bool isAtomicLoad = name.consume_front("atomic.");
  if (!name.consume_front("buffer."))
    notModelled(call);
  takeCachePolicy(call);

  // The values come first, then the resource, and after `skipped` operands the index and offsets.
  auto accessFrom = [&](unsigned resource, unsigned skipped = 0) {
    unsigned offset = resource + 1 + skipped + hasIndex;
    Slots operands{builder.bitcast(valueOf(call.getOperand(resource)), resourceType)[0],
                   scalar(call, offset), scalar(call, offset + 1)};
    if (hasIndex)
      operands.push_back(scalar(call, offset - 1));
    return BufferAccess(builder, operands);
  };
  auto alignmentOf = [&](unsigned resource) {
    return call.getParamAlign(resource).valueOrOne().value();
  };
  llvm::Type *type = call.getType()->isVoidTy() ? call.getOperand(0)->getType() : call.getType();
  if (name == "load.lds") {
    Slot offset = scalar(call, call.arg_size() - 2);
    BufferAccess access = accessFrom(0, /*skipped=*/2);
    access.advance(*builder.constantOf(offset));
    copyToShared(builder.offset(scalar(call, 1), offset, 1), *builder.constantOf(scalar(call, 2)),
                 [&](ScalarType unit, unsigned length) { return access.load(unit, length, 1); });
    return Slots();
  }
  if (type->isPtrOrPtrVectorTy())
    notModelled(call);
  if (name == "load") {
    builder.effect.isAtomic = isAtomicLoad;
    return accessFrom(0).load(scalarTypeOf(type), lengthOf(type), alignmentOf(0));
  }
  if (name == "store") {
    accessFrom(1).store(valueOf(call.getOperand(0)), alignmentOf(1));
    return Slots();
  }
  std::optional<Meaning> meaning = name.consume_front("atomic.") ? atomicNamed(name) : std::nullopt;
  if (!meaning)
    notModelled(call);
  builder.effect.isAtomic = true;
  Slots value = valueOf(call.getOperand(0));
  if (meaning->number == static_cast<uint64_t>(AtomicKind::CompareExchange))
    return accessFrom(2).update(*meaning, {valueOf(call.getOperand(1)), value});
  return accessFrom(1).update(*meaning, value);
}

Slots LlvmDecoder::decodeFatAddress(llvm::GEPOperator &address) {
  llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4> scales;
  llvm::APInt distance(layout.getIndexTypeSizeInBits(address.getType()), 0);
  if (!isFatPointer(address.getType()) ||
      !address.collectOffset(layout, distance.getBitWidth(), scales, distance))
    undecided("this getelementptr on a buffer resource is not modelled");
  Slots pointer = valueOf(address.getPointerOperand());
  Slot offset = builder.binary(Op::Add, builder.resize(pointer[1], wordType),
                               builder.constant(wordType, toBits(distance)));
  for (auto &[index, scale] : scales)
    offset =
        builder.binary(Op::Add, offset,
                       builder.binary(Op::Mul, builder.resize(valueOf(index)[0], wordType, Signed),
                                      builder.constant(wordType, toBits(scale))));
  return {pointer[0], builder.resize(offset, resourceType)};
}

Slots LlvmDecoder::decodeFatAccess(llvm::Instruction &instruction, ArrayRef<Slot> pointer) {
  auto access = BufferAccess::ofFatPointer(builder, pointer);
  if (auto *atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
      atomic && !atomic->getType()->isPointerTy())
    return access.update(meaningOfAtomic(*atomic), valueOf(atomic->getValOperand()));
  if (auto *exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction);
      exchange && !exchange->getCompareOperand()->getType()->isPointerTy()) {
    Slot expected = scalar(*exchange, 1);
    Slot old = access.update(updating(AtomicKind::CompareExchange),
                             {{expected}, {scalar(*exchange, 2)}})[0];
    return {old, builder.compare(IntPredicate::Eq, old, expected)};
  }
  if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) ||
      llvm::getLoadStoreType(&instruction)->isPtrOrPtrVectorTy())
    undecided("an access to a pointer through a buffer resource is not modelled");
  uint64_t alignment = llvm::getLoadStoreAlignment(&instruction).value();
  if (llvm::Type *type = instruction.getType(); !type->isVoidTy())
    return access.load(scalarTypeOf(type), lengthOf(type), alignment);
  scalarTypeOf(instruction.getOperand(0)->getType());
  access.store(valueOf(instruction.getOperand(0)), alignment);
  return {};
}

std::optional<Slots> LlvmDecoder::decodeOnBufferPointer(llvm::Operator &op) {
  using Code = llvm::Instruction;
  auto isBuffer = [](llvm::Type *type) { return isFatPointer(type) || isBufferResource(type); };
  unsigned position = op.getOpcode() == Code::Store;
  if (op.getNumOperands() == 0 || llvm::isa<llvm::CallInst>(op))
    return std::nullopt;
  llvm::Type *from = op.getOperand(position)->getType(), *to = op.getType();
  if (op.getOpcode() == Code::IntToPtr && isBufferResource(to))
    return Slots{builder.resize(scalar(op, 0), resourceType)};
  if (!isBuffer(from) && !(isBuffer(to) && Code::isCast(op.getOpcode())))
    return std::nullopt;

  Slots pointer = valueOf(op.getOperand(position));
  switch (op.getOpcode()) {
  case Code::Freeze:
    return std::nullopt;
  case Code::GetElementPtr:
    return decodeFatAddress(llvm::cast<llvm::GEPOperator>(op));
  case Code::Load:
  case Code::Store:
  case Code::AtomicRMW:
  case Code::AtomicCmpXchg:
    if (isFatPointer(from))
      return decodeFatAccess(llvm::cast<Code>(op), pointer);
    break;
  case Code::AddrSpaceCast:
    if (isBufferResource(from) && isFatPointer(to))
      return Slots{pointer[0], builder.constant(resourceType, 0)};
    break;
  case Code::PtrToInt:
    builder.noteUseOfAddress();
    if (isBufferResource(from))
      return Slots{builder.resize(pointer[0], scalarTypeOf(to))};
    break;
  case Code::ICmp:
    if (auto &comparison = llvm::cast<llvm::ICmpInst>(op); comparison.isEquality()) {
      builder.noteUseOfAddress();
      Slot isSame = builder.apply(combining(Op::And),
                                  builder.map(variant(Opcode::CompareInt, IntPredicate::Eq),
                                              boolType, {pointer, valueOf(op.getOperand(1))}));
      return Slots{builder.compare(IntPredicate::Eq, isSame,
                                   builder.constant(boolType, comparison.isTrueWhenEqual()))};
    }
    break;
  default:
    break;
  }
  undecided(llvm::Twine(Code::getOpcodeName(op.getOpcode())) +
            " of a buffer resource is not modelled");
}

} // namespace lanecheck::reference
