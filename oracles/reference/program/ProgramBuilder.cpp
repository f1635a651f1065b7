#include "oracles/reference/program/ProgramBuilder.h"

#include "oracles/simt/Stop.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using llvm::ArrayRef;
using llvm::Twine;

namespace lanecheck::reference {
namespace {

void checkLimit(uint64_t count, uint64_t limit, const char *what) {
  if (count > limit)
    throw PastLimit("more than " + Twine(limit) + " " + what);
}

bool divides(Meaning meaning) {
  return meaning.opcode == Opcode::RoundedDivide ||
         (meaning.opcode == Opcode::Combine && meaning.step >= Op::UDiv &&
          meaning.step <= Op::SRem);
}

constexpr ScalarType byteType = ScalarType::integer(8);

} // namespace

unsigned checkedLength(uint64_t elements) {
  checkLimit(elements, limits::elements, "elements in one value");
  return elements;
}

ScalarType checkedInteger(unsigned width) {
  if (width == 0 || width > maxWidth)
    undecided("an integer of " + Twine(width) + " bits is not modelled");
  return ScalarType::integer(width);
}

Slot ProgramBuilder::addSlot(ScalarType type) {
  checkLimit(types.size() + 1, limits::slots, "scalar values in one function");
  types.push_back(type);
  return types.size() - 1;
}

std::optional<Bits> ProgramBuilder::constantOf(Slot slot) const {
  auto found = constantIndices.find(slot);
  if (found == constantIndices.end())
    return std::nullopt;
  return program.constants[found->second].value;
}

Slot ProgramBuilder::constant(ScalarType type, Bits value) {
  value &= lowBits(type.width);
  auto [entry, isNew] = constantSlots.try_emplace(
      {type.width << 8 | static_cast<unsigned>(type.format), value >> 64, value});
  if (isNew) {
    entry->second = addSlot(type);
    constantIndices[entry->second] = program.constants.size();
    program.constants.push_back({entry->second, type, value, /*isPoison=*/false});
  }
  return entry->second;
}

Slot ProgramBuilder::poison(ScalarType type) {
  program.constants.push_back({addSlot(type), type, 0, /*isPoison=*/true});
  return program.constants.back().slot;
}

Slots ProgramBuilder::argument(unsigned index, const Parameter &parameter) {
  Slots elements;
  for (unsigned element = 0; element < parameter.length; ++element) {
    elements.push_back(addSlot(parameter.element));
    program.arguments.push_back({elements.back(), index, element});
  }
  return elements;
}

Slot ProgramBuilder::emit(Meaning meaning, ScalarType type, ArrayRef<Slot> operands) {
  if (divides(meaning)) {
    bool isSigned = meaning.has(Signed) || meaning.step == Op::SDiv || meaning.step == Op::SRem;
    Meaning canDivide{Opcode::CanDivide, Op::Constant, isSigned ? Signed : 0U};
    assume(emit(canDivide, boolType, operands), "a division that overflows or is by zero");
  }
  // A compiler that may multiply by a constant's reciprocal has no use for an approximation.
  if (meaning.opcode == Opcode::FloatDivide && meaning.has(Reciprocal) && constantOf(operands[1]))
    meaning.flags &= ~Approximate;
  ScalarType operandType = operands.empty() ? type : typeOf(operands[0]);
  Slot result = addSlot(type);
  program.blocks[current].instructions.push_back(
      {meaning, type, operandType, line, result, Slots(operands),
       hasSideEffect(meaning.opcode) ? effect : Effect(), floatMode,
       isWholeWave && !hasSideEffect(meaning.opcode)});
  program.usesWholeWave |= isWholeWave;
  return result;
}

Slots ProgramBuilder::map(Meaning meaning, ScalarType type, ArrayRef<Slots> operands) {
  size_t length = 1;
  for (const Slots &operand : operands)
    length = std::max(length, operand.size());
  Slots results, scalars(operands.size());
  for (size_t element = 0; element < length; ++element) {
    for (auto [scalar, operand] : llvm::zip_equal(scalars, operands))
      scalar = operand[operand.size() == 1 ? 0 : element];
    results.push_back(emit(meaning, type, scalars));
  }
  return results;
}

Slot ProgramBuilder::resize(Slot value, ScalarType type, uint32_t flags) {
  return typeOf(value) == type ? value : emit({Opcode::Resize, Op::Constant, flags}, type, value);
}

Slot ProgramBuilder::offset(Slot base, Slot index, int64_t scale, uint32_t flags) {
  if (scale == 0 || constantOf(index) == 0)
    return base;
  return emit(variant(Opcode::Offset, scale, flags), addressType, {base, index});
}

Slot ProgramBuilder::identity(Meaning meaning, ScalarType type) {
  Bits sign = signBit(type.width);
  auto extreme = [&] { return infinityBits(type.format) - meaning.has(NoInfinities); };
  switch (meaning.step) {
  case Op::Mul:
    return constant(type, 1);
  case Op::And:
  case Op::UMin:
    return constant(type, ~Bits(0));
  case Op::SMin:
    return constant(type, sign - 1);
  case Op::SMax:
  case Op::FAdd:
    return constant(type, sign);
  case Op::FMul:
    return constant(type, oneBits(type.format));
  case Op::FMinNum:
    return constant(type, meaning.has(NoNaNs) ? extreme() : quietNaNBits(type.format));
  case Op::FMaxNum:
    return constant(type, meaning.has(NoNaNs) ? sign | extreme() : quietNaNBits(type.format));
  case Op::FMinimum:
    return constant(type, extreme());
  case Op::FMaximum:
    return constant(type, sign | extreme());
  default:
    return constant(type, 0);
  }
}

Slots ProgramBuilder::bitcast(ArrayRef<Slot> elements, ScalarType type) {
  if (typeOf(elements[0]) == type)
    return Slots(elements);
  unsigned from = typeOf(elements[0]).width, total = from * elements.size();
  Slots results;
  for (unsigned start = 0; start < total; start += type.width) {
    Slots parts;
    for (unsigned bit = start, end = start + type.width; bit < end;) {
      unsigned width = std::min(from - bit % from, end - bit);
      Slot part = elements[bit / from];
      if (width != from)
        part = emit(variant(Opcode::Extract, bit % from), ScalarType::integer(width), part);
      parts.push_back(part);
      bit += width;
    }
    results.push_back(typeOf(parts[0]) == type ? parts[0] : emit({Opcode::Concat}, type, parts));
  }
  return results;
}

Slot ProgramBuilder::indexEquals(Slot index, uint64_t value) {
  if (value > lowBits(typeOf(index).width))
    return constant(boolType, 0);
  return compare(IntPredicate::Eq, index, constant(typeOf(index), value));
}

Slot ProgramBuilder::indexIsBelow(Slot index, uint64_t count) {
  Bits last = std::min<Bits>(count - 1, lowBits(typeOf(index).width));
  return compare(IntPredicate::ULe, index, constant(typeOf(index), last));
}

Slots ProgramBuilder::extractAt(ArrayRef<Slot> elements, Slot index, unsigned length) {
  unsigned count = elements.size() / length;
  if (std::optional<Bits> known = constantOf(index))
    return *known < count ? Slots(elements.slice(*known * length, length))
                          : Slots(length, poison(typeOf(elements[0])));
  Slots results(elements.take_front(length));
  for (unsigned position = 1; position < count; ++position) {
    Slot isChosen = indexEquals(index, position);
    for (auto [result, element] : llvm::zip(results, elements.drop_front(position * length)))
      result = select(isChosen, element, result);
  }
  return map({Opcode::PoisonUnless}, typeOf(elements[0]), {results, {indexIsBelow(index, count)}});
}

Slots ProgramBuilder::insertAt(ArrayRef<Slot> elements, Slot index, ArrayRef<Slot> inserted) {
  unsigned length = inserted.size(), count = elements.size() / length;
  Slots results(elements);
  if (std::optional<Bits> known = constantOf(index)) {
    if (*known >= count)
      return Slots(elements.size(), poison(typeOf(elements[0])));
    llvm::copy(inserted, &results[*known * length]);
    return results;
  }
  for (unsigned position = 0; position < count; ++position) {
    Slot isChosen = indexEquals(index, position);
    for (auto [result, element] : llvm::zip(llvm::drop_begin(results, position * length), inserted))
      result = select(isChosen, element, result);
  }
  return map({Opcode::PoisonUnless}, typeOf(elements[0]), {results, {indexIsBelow(index, count)}});
}

Slots ProgramBuilder::load(Slot pointer, ScalarType type, unsigned length, uint64_t alignment) {
  if (length > 1 && type.width % 8 != 0) {
    unsigned wholeBytes = type.width * length / 8, rest = type.width * length % 8;
    Slots bits;
    if (wholeBytes)
      bits = bitcast(load(pointer, byteType, wholeBytes, alignment), boolType);
    // Only a store of this type may have written the padding, so it is no input.
    if (rest)
      bits.append(bitcast(load(offset(pointer, address(wholeBytes), /*scale=*/1),
                               ScalarType::integer(rest), 1, wholeBytes ? 1 : alignment),
                          boolType));
    return bitcast(bits, type);
  }
  Slots elements;
  for (unsigned index = 0; index < length; ++index)
    elements.push_back(emit(variant(Opcode::Load, index == 0 ? alignment : 1), type,
                            offset(pointer, address(index), type.bytes())));
  return elements;
}

void ProgramBuilder::store(Slot pointer, ArrayRef<Slot> elements, uint64_t alignment) {
  ScalarType type = typeOf(elements[0]);
  if (elements.size() > 1 && type.width % 8 != 0) {
    Slots bits = bitcast(elements, boolType);
    while (bits.size() % 8 != 0)
      bits.push_back(emit({Opcode::Unspecified}, boolType));
    store(pointer, bitcast(bits, byteType), alignment);
    return;
  }
  for (unsigned index = 0; index < elements.size(); ++index)
    emit(variant(Opcode::Store, index == 0 ? alignment : 1), type,
         {offset(pointer, address(index), type.bytes()), elements[index]});
}

Slot ProgramBuilder::isInSpace(Slot pointer, Space space) {
  Slot high = emit(variant(Opcode::Extract, 32), wordType, pointer);
  return space == Space::Global
             ? compare(IntPredicate::ULt, high, constant(wordType, sharedWindow >> 32))
             : compare(IntPredicate::Eq, high, constant(wordType, windowOf(space) >> 32));
}

Slot ProgramBuilder::castToSpace(Slot pointer, Space space) {
  Slot isNull = compare(IntPredicate::Eq, pointer, address(0));
  return apply({Opcode::PoisonUnless},
               {pointer, binary(Op::Or, isInSpace(pointer, space), isNull)});
}

void ProgramBuilder::fence(Fence fence) {
  llvm::SaveAndRestore ofFence(effect, Effect{fence});
  emit({Opcode::Fence}, boolType);
}

void ProgramBuilder::barrier(Fenced fenced) {
  llvm::SaveAndRestore ofBarrier(effect, Effect{{.memory = fenced}});
  emit({Opcode::Barrier}, boolType);
}

Slot ProgramBuilder::variable(Opcode opcode, Global global) {
  checkLimit(global.size, limits::variableBytes, "bytes in one variable");
  prologue.push_back({variant(opcode, program.globals.size()), addressType, addressType, line,
                      addSlot(addressType)});
  program.globals.push_back(std::move(global));
  return prologue.back().result;
}

void ProgramBuilder::assume(Slot condition, llvm::StringRef fault) {
  emit(variant(Opcode::Assume, program.faults.size()), boolType, condition);
  program.faults.push_back(fault);
}

void ProgramBuilder::refuseIfReached(llvm::StringRef name) {
  emit(variant(Opcode::Unmodelled, program.faults.size()), boolType);
  program.faults.push_back(name);
}

void ProgramBuilder::trapUnless(Slot condition, llvm::StringRef fault) {
  assume(condition, fault);
  if (constantOf(condition) != 1)
    noteUnchecked(fault + ", as inputs and launches that trap are not judged");
}

void ProgramBuilder::note(llvm::StringRef text) {
  if (!llvm::is_contained(program.notes, text))
    program.notes.push_back(text);
}

unsigned ProgramBuilder::addBlock(ArrayRef<ScalarType> parameterTypes) {
  checkLimit(program.blocks.size() + 1, limits::blocks, "blocks in one function");
  Block &block = program.blocks.emplace_back();
  for (ScalarType type : parameterTypes)
    block.parameters.push_back(addSlot(type));
  return program.blocks.size() - 1;
}

void ProgramBuilder::jump(Edge edge) {
  program.blocks[current].edges.push_back(std::move(edge));
  program.blocks[current].line = line;
}

void ProgramBuilder::branch(Slot condition, Edge ifTrue, Edge ifFalse) {
  program.blocks[current].condition = condition;
  jump(std::move(ifTrue));
  jump(std::move(ifFalse));
}

void ProgramBuilder::branchIf(Slot condition, Edge edge) {
  unsigned next = addBlock();
  branch(condition, std::move(edge), {next});
  continueIn(next);
}

void ProgramBuilder::unreachable() { assume(constant(boolType, 0), "unreachable code is reached"); }

Program ProgramBuilder::finish(Slots results) {
  std::vector<Instruction> &entry = program.blocks[0].instructions;
  entry.insert(entry.begin(), prologue.begin(), prologue.end());
  program.results = std::move(results);
  program.slotCount = types.size();
  tidy(program);
  return std::move(program);
}

} // namespace lanecheck::reference
