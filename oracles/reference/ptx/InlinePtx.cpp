#include "oracles/machine/ptx/Semantics.h"
#include "oracles/reference/ptx/PtxDecoder.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using llvm::ArrayRef;
using llvm::StringRef;
using llvm::Twine;

namespace lanecheck::reference {

using Kind = ptx::Operand::Kind;

/// The operands are declared first, after the machine's own registers.
static constexpr unsigned firstOperandRegister = ptx::Function::borrowedRegister + 1;

struct PtxDecoder::Parsed {
  std::string text;
  std::unique_ptr<ptx::Module> module;
};

void PtxDecoder::refuse(const Twine &what) const {
  undecided(what + " in the inline PTX '" + form().mnemonic + "' is not modelled");
}

bool PtxDecoder::hasSuffix(StringRef suffix) const {
  return llvm::is_contained(llvm::split(form().mnemonic, '.'), suffix);
}

std::string PtxDecoder::moduleText() const {
  std::string text = ".address_size 64 .func inline { ";
  auto nameOf = [](size_t number) { return "%operand" + llvm::utostr(number); };
  for (auto [number, declared] : llvm::enumerate(code.operands))
    text += ".reg " + (declared.width == 1 ? ".pred" : ".b" + llvm::utostr(declared.width)) + " " +
            nameOf(number) + "; ";
  text += "{\n";
  for (StringRef rest = code.text; !rest.empty();) {
    text += rest.take_until([](char letter) { return letter == '$'; });
    rest = rest.split('$').second;
    if (rest.empty() || rest.consume_front("{:uid}"))
      continue;
    if (rest.consume_front("$")) {
      text += '$';
      continue;
    }
    bool isInBraces = rest.consume_front("{");
    size_t number = 0;
    if (rest.consumeInteger(10, number) || number >= code.operands.size() ||
        (isInBraces && !rest.consume_front("}")))
      undecided("an operand of this inline PTX is not modelled");
    const PtxOperand &given = code.operands[number];
    text += given.isImmediate
                ? llvm::itostr(static_cast<int64_t>(toSigned(*builder.constantOf(*given.value),
                                                             builder.typeOf(*given.value).width)))
                : nameOf(given.sameAs.value_or(number));
  }
  return text + "\n} }";
}

Slots PtxDecoder::decode(unsigned outputCount) {
  parsed = std::make_shared<Parsed>(moduleText());
  if (llvm::Error error = ptx::Module::parse({parsed->text, ""}).moveInto(parsed->module))
    undecided(
        "inline PTX that is not whole by itself is not modelled: " +
        StringRef(llvm::toString(std::move(error))).split("error: ").second.split('\n').first);
  for (auto [number, given] : llvm::enumerate(code.operands)) {
    if (given.value && !given.isImmediate)
      registers[firstOperandRegister + given.sameAs.value_or(number)] = *given.value;
    if (given.isPointer)
      pointers.push_back(*given.value);
  }

  // An instruction flushes denormals by its own suffix alone.
  llvm::SaveAndRestore ownMode(builder.floatMode, FloatMode());
  llvm::SaveAndRestore ownEffect(builder.effect);
  const ptx::Function &function = parsed->module->functions.at("inline");
  if (!function.refusal.empty() || parsed->module->functions.size() > 1)
    undecided("a declaration in this inline PTX is not modelled");
  for (const ptx::Instruction &next : function.instructions) {
    instruction = &next;
    decodeInstruction();
  }

  Slots outputs;
  for (unsigned number = 0; number < outputCount; ++number) {
    auto width = static_cast<uint8_t>(code.operands[number].width);
    outputs.push_back(
        read({.kind = Kind::Register, .width = width, .index = firstOperandRegister + number},
             {ptx::Type::Kind::Untyped, width}));
  }
  return outputs;
}

void PtxDecoder::decodeInstruction() {
  const ptx::Opcode *row = form().opcode;
  Handler handler = !row                   ? nullptr
                    : form().name == "mov" ? &PtxDecoder::move
                    : form().chainsCarry() ? &PtxDecoder::chainCarry
                    : form().name == "setp" || std::holds_alternative<ptx::Pure>(row->handler)
                        ? &PtxDecoder::compute
                        : nullptr;
  Handler effect = row && !handler ? effectHandler() : nullptr;
  if (!handler && !effect)
    undecided("the inline PTX '" + form().mnemonic + "' is not modelled");
  if (instruction->operands.size() > form().operandLetters.size() ||
      (instruction->secondResult && std::holds_alternative<ptx::Pure>(row->handler)))
    refuse("an extra operand");

  std::optional<Slot> condition;
  if (instruction->predicate)
    condition = read(*instruction->predicate, {ptx::Type::Kind::Predicate, 1});
  if (effect && condition)
    return decodeUnder(*condition, effect);
  llvm::SaveAndRestore onlyIf(predicate, condition);
  (this->*(handler ? handler : effect))();
}

void PtxDecoder::decodeUnder(Slot condition, Handler handler) {
  unsigned taken = builder.addBlock(), skipped = builder.addBlock();
  builder.branch(condition, {taken}, {skipped});
  builder.continueIn(taken);
  std::map<unsigned, Slot> before = registers;
  (this->*handler)();

  llvm::SmallVector<unsigned, 4> written;
  llvm::SmallVector<ScalarType, 4> types;
  Slots values;
  for (auto [number, value] : registers)
    if (!before.contains(number) || before[number] != value) {
      written.push_back(number);
      types.push_back(builder.typeOf(value));
      values.push_back(value);
    }
  unsigned join = builder.addBlock(types);
  builder.jump({join, values});
  builder.continueIn(skipped);
  for (auto [number, type, value] : llvm::zip_equal(written, types, values))
    value = before.contains(number) ? as(type, before[number])
                                    : builder.emit({Opcode::Unspecified}, type);
  builder.jump({join, values});
  builder.continueIn(join);
  for (auto [number, value] : llvm::zip_equal(written, builder.parametersOf(join)))
    registers[number] = value;
}

Slots PtxDecoder::sources() {
  Slots values;
  for (unsigned index = 1; index < instruction->operands.size(); ++index)
    values.push_back(read(index));
  return values;
}

Slot PtxDecoder::emitPure(ArrayRef<Slot> sources, unsigned width, bool isSecond) {
  ptx::Type type = form().operandTypes[0];
  unsigned number = builder.addPtxForm({parsed, instruction->form});
  return builder.emit(variant(Opcode::Ptx, 2 * number + isSecond, code.flags),
                      type.isFloat() && type.count == 1 ? ScalarType::floating(type.format)
                                                        : ScalarType::integer(width),
                      sources);
}

void PtxDecoder::compute() {
  Slots values = sources();
  write(emitPure(values, form().operandTypes[0].width()));
  writeSecond([&] { return emitPure(values, /*width=*/1, /*isSecond=*/true); });
}

void PtxDecoder::move() { write(read(1)); }

void PtxDecoder::chainCarry() {
  constexpr unsigned flag = ptx::Function::carryRegister;
  bool borrows = form().name.starts_with("sub"), takesCarry = form().name.ends_with("c");
  if (takesCarry && (!registers.contains(flag) || borrows != hasBorrow))
    refuse("a carry from elsewhere");
  Slots values = sources();
  values.push_back(takesCarry ? registers[flag] : builder.constant(boolType, 0));
  write(emitPure(values, form().type.width()));
  if (form().has(ptx::Modifier::CarryOut)) {
    assign(flag, emitPure(values, /*width=*/1, /*isSecond=*/true));
    hasBorrow = borrows;
  }
}

Slot PtxDecoder::special(const Operand &operand) {
  auto along = [&](Id first) { return builder.id(alongAxis(first, operand.value), wordType); };
  switch (static_cast<ptx::Special>(operand.index)) {
  case ptx::Special::ThreadId:
    return along(Id::ThreadX);
  case ptx::Special::BlockSize:
    return along(Id::BlockSizeX);
  case ptx::Special::BlockId:
    return along(Id::BlockX);
  case ptx::Special::GridSize:
    return along(Id::GridSizeX);
  case ptx::Special::Zero:
  case ptx::Special::One:
    builder.takeForGranted(ptx::noClusterAssumption);
    return word(static_cast<ptx::Special>(operand.index) == ptx::Special::One);
  case ptx::Special::ReservedShared:
    if (!builder.reservedSharedMemory)
      builder.reservedSharedMemory =
          builder.variable(Opcode::Allocate, ptx::reservedSharedMemory());
    return builder.resize(*builder.reservedSharedMemory, wordType);
  case ptx::Special::LaneId:
    return builder.id(Id::Lane, wordType);
  case ptx::Special::LaneMask: {
    Slot own = builder.binary(Op::Shl, word(1), builder.id(Id::Lane, wordType));
    Slot below = builder.binary(Op::Sub, own, word(1));
    Slot above = builder.binary(Op::Sub, word(~0U), builder.binary(Op::Or, own, below));
    Slot mask = word(0);
    for (auto [bit, lanes] : llvm::enumerate(std::array{below, own, above}))
      if (operand.value >> bit & 1)
        mask = builder.binary(Op::Or, mask, lanes);
    return mask;
  }
  default:
    refuse("the register " + operand.text);
  }
}

Slot PtxDecoder::read(const Operand &operand, ptx::Type type) {
  ScalarType bits = ScalarType::integer(type.width());
  switch (operand.kind) {
  case Kind::Register: {
    if (operand.width < bits.width)
      break;
    if (!registers.contains(operand.index))
      registers[operand.index] =
          builder.emit({Opcode::Unspecified}, ScalarType::integer(operand.width));
    Slot value = registers[operand.index];
    if (!operand.isAddress && llvm::is_contained(pointers, value))
      builder.noteUseOfAddress();
    if (operand.isNegated)
      return builder.binary(Op::Xor, value, builder.constant(boolType, 1));
    return operand.width == bits.width ? value : builder.resize(value, bits);
  }
  case Kind::Integer:
  case Kind::Float32:
  case Kind::Float64:
    if (std::optional<Bits> value = ptx::literalBits(operand, type))
      return builder.constant(bits, operand.isNegated ? !*value : *value);
    break;
  case Kind::Special:
    return builder.resize(special(operand), bits);
  case Kind::List: {
    size_t count = operand.elements.size();
    if (count == 0 || bits.width % count != 0)
      break;
    Slots parts;
    for (const Operand &part : operand.elements)
      parts.push_back(
          read(part, {ptx::Type::Kind::Untyped, static_cast<uint8_t>(bits.width / count)}));
    return builder.emit({Opcode::Concat}, bits, parts);
  }
  default:
    break;
  }
  refuse("the operand '" + operand.text + "'");
}

void PtxDecoder::assign(unsigned number, Slot value) {
  if (predicate) {
    ScalarType type = builder.typeOf(value);
    value = builder.select(*predicate, value,
                           registers.contains(number) ? as(type, registers[number])
                                                      : builder.emit({Opcode::Unspecified}, type));
  }
  registers[number] = value;
}

void PtxDecoder::write(const Operand &destination, Slot value, bool isSigned) {
  unsigned width = builder.typeOf(value).width;
  size_t count = destination.elements.size();
  if (destination.kind == Kind::Register && destination.width >= width) {
    assign(destination.index, destination.width == width
                                  ? value
                                  : builder.resize(value, ScalarType::integer(destination.width),
                                                   isSigned ? Signed : 0U));
  } else if (destination.kind == Kind::List && count > 0 && width % count == 0) {
    for (auto [part, bits] : llvm::zip_equal(
             destination.elements, builder.bitcast(value, ScalarType::integer(width / count))))
      write(part, bits);
  } else if (destination.kind != Kind::Sink) {
    refuse("the destination '" + destination.text + "'");
  }
}

void PtxDecoder::writeSecond(llvm::function_ref<Slot()> value) {
  if (instruction->secondResult)
    write(*instruction->secondResult, value());
}

Slots decodePtx(ProgramBuilder &builder, const InlinePtx &code, unsigned outputCount) {
  return PtxDecoder(builder, code).decode(outputCount);
}

} // namespace lanecheck::reference
