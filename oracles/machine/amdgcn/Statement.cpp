#include "oracles/machine/amdgcn/Statement.h"

#include "oracles/machine/amdgcn/HazardRoles.h"
#include "oracles/machine/amdgcn/Opcode.h"
#include "oracles/simt/Signature.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

std::optional<int64_t> parseInteger(StringRef text) {
  bool isNegative = text.consume_front("-");
  uint64_t magnitude = 0;
  if (text.empty() || !isDigit(text.front()) || text.getAsInteger(0, magnitude))
    return std::nullopt;
  return static_cast<int64_t>(isNegative ? -magnitude : magnitude);
}

StringRef takeSymbol(StringRef &text) {
  if (text.starts_with("\"")) {
    size_t end = text.find('"', 1);
    if (end == StringRef::npos)
      throw SyntaxError(text, "missing closing quote");
    StringRef name = text.slice(1, end);
    text = text.drop_front(end + 1);
    return name;
  }
  size_t length = 0;
  while (length < text.size() && (isAlnum(text[length]) || text[length] == '_' ||
                                  text[length] == '.' || text[length] == '$'))
    ++length;
  StringRef name = text.take_front(length);
  text = text.drop_front(length);
  return name;
}

static bool isBlank(char c) { return c == ' ' || c == '\t'; }

/// The modifiers tell the encodings apart, so the suffixes add nothing.
static StringRef withoutEncoding(StringRef mnemonic) {
  if (!mnemonic.consume_back("_dpp"))
    mnemonic.consume_back("_sdwa");
  if (!mnemonic.consume_back("_e32"))
    mnemonic.consume_back("_e64");
  return mnemonic;
}

static bool seesOtherLanes(const Instruction &instruction) {
  auto isExec = [](const Operand &operand) {
    return operand.kind == Operand::Scalar &&
           (operand.index == ExecLow || operand.index == ExecHigh);
  };
  return instruction.opcode->has(SeesOtherLanes | WritesExec) ||
         instruction.dpp.pattern != Dpp::Pattern::None || any_of(instruction.operands, isExec);
}

void Statement::decode(StringRef text, Target target, Instruction &instruction) {
  StringRef mnemonic = takeSymbol(text);
  if (mnemonic.empty() || !isAlpha(mnemonic.front()) || (!text.empty() && !isBlank(text.front())))
    throw SyntaxError(mnemonic, "expected an instruction, a label or a directive");
  instruction.mnemonic = mnemonic;
  instruction.opcode = OpcodeTable::find(withoutEncoding(mnemonic));
  if (!instruction.opcode)
    return;
  instruction.roles = instruction.opcode->roles;
  if (!instruction.opcode->bind)
    return;

  Statement statement(target, instruction);
  statement.split(text);
  instruction.opcode->bind(statement, instruction);
  if (statement.operandsLeft())
    statement.refuse(statement.operands[statement.taken].text);
  for (const Modifier &modifier : statement.modifiers)
    if (!modifier.isUsed)
      statement.refuse(modifier.text);
  // Only a trap handler can write these.
  Issued issued{&instruction};
  if (issued.writes({Operand::Scalar, FirstTrapTemporary, M0 - FirstTrapTemporary}))
    statement.refuse("a write of ttmp");
  // The manuals forbid it, and the assembler does not.
  if (statement.generation() >= 11 && issued.is(role::VectorAlu) &&
      issued.writes({Operand::Scalar, ExecLow, 2}))
    statement.refuse("EXEC as the destination");
  instruction.roles |= rolesOfOperands(instruction);
  instruction.seesOtherLanes = seesOtherLanes(instruction);
  if (!instruction.unmodelled.empty())
    instruction.opcode = nullptr;
}

void Statement::refuse(StringRef what) {
  if (instruction.unmodelled.empty())
    instruction.unmodelled = what;
}

/// The text up to the first blank or comma outside brackets and quotes.
static StringRef firstToken(StringRef text) {
  int depth = 0;
  bool isQuoted = false;
  size_t length = 0;
  for (; length < text.size(); ++length) {
    char c = text[length];
    isQuoted ^= c == '"';
    if (isQuoted)
      continue;
    if (depth == 0 && (isBlank(c) || c == ','))
      break;
    depth += (c == '[' || c == '(') - (c == ']' || c == ')');
  }
  if (depth != 0 || isQuoted)
    throw SyntaxError(text, "unbalanced brackets or quotes");
  if (length == 0)
    throw SyntaxError(text, "expected an operand");
  return text.take_front(length);
}

void Statement::split(StringRef text) {
  bool expectsOperand = !instruction.opcode->has(OnlyModifiers);
  while (!(text = text.drop_while(isBlank)).empty()) {
    StringRef token = firstToken(text);
    StringRef name = token.take_while([](char c) { return isAlnum(c) || c == '_'; });
    StringRef value = token.drop_front(name.size());
    bool isCall =
        !name.empty() && value.starts_with("(") && name != "neg" && name != "abs" && name != "sext";
    if (isCall)
      modifiers.push_back({token, name, value.drop_front().drop_back()});
    else if (value.consume_front(":") || (!expectsOperand && token != "&"))
      modifiers.push_back({token, name, value});
    else if (expectsOperand)
      addOperand(token);

    text = text.drop_front(token.size()).drop_while(isBlank);
    expectsOperand = text.consume_front(",");
    if (expectsOperand && text.drop_while(isBlank).empty())
      throw SyntaxError(text, "expected an operand");
  }
}

static bool unwrap(StringRef &text, StringRef opening, StringRef closing) {
  StringRef inner = text;
  if (!inner.consume_front(opening) || !inner.consume_back(closing))
    return false;
  text = inner;
  return true;
}

void Statement::addOperand(StringRef text) {
  Written &written = operands.emplace_back();
  written.text = text;
  Operand &operand = written.operand;
  if (parseRegister(text, written))
    return;

  auto isNegativeNumber = [&] { return text.size() > 1 && text[0] == '-' && isDigit(text[1]); };
  operand.negate = unwrap(text, "neg(", ")") || (!isNegativeNumber() && text.consume_front("-"));
  operand.absolute = unwrap(text, "|", "|") || unwrap(text, "abs(", ")");
  if (unwrap(text, "sext(", ")"))
    operand.field.fill = Field::Fill::Sign;
  if (parseRegister(text, written) || text == "off" || text == "null")
    return;

  operand.kind = Operand::Constant;
  if (std::optional<int64_t> integer = parseInteger(text)) {
    operand.value = *integer;
  } else if (text == "src_shared_base" || text == "src_private_base") {
    operand.value = text == "src_shared_base" ? sharedWindow : privateWindow;
    written.isAperture = true;
  } else if (isNegativeNumber() || (!text.empty() && isDigit(text.front()))) {
    if (text.getAsDouble(written.real.emplace()))
      throw SyntaxError(text, "malformed number");
  } else {
    parseReference(text, written);
  }
}

bool Statement::parseRegister(StringRef text, Written &written) {
  Operand &operand = written.operand;
  StringRef rest = text.drop_while(isAlpha);
  StringRef file = text.drop_back(rest.size());
  bool isVector = file == "v" || file == "a";
  if (!isVector && file != "s" && file != "ttmp") {
    auto [index, count] = StringSwitch<std::pair<unsigned, unsigned>>(text)
                              .Case("vcc", {VccLow, 2})
                              .Case("vcc_lo", {VccLow, 1})
                              .Case("vcc_hi", {VccHigh, 1})
                              .Case("exec", {ExecLow, 2})
                              .Case("exec_lo", {ExecLow, 1})
                              .Case("exec_hi", {ExecHigh, 1})
                              .Case("m0", {M0, 1})
                              .Cases({"scc", "src_scc"}, {Scc, 1})
                              .Case("flat_scratch", {FlatScratchLow, 2})
                              .Case("flat_scratch_lo", {FlatScratchLow, 1})
                              .Case("flat_scratch_hi", {FlatScratchHigh, 1})
                              .Default({0, 0});
    if (count == 0)
      return false;
    operand.kind = Operand::Scalar;
    operand.index = index;
    written.registers = count;
    return true;
  }

  unsigned first = 0, last = 0;
  if (rest.consume_front("[")) {
    bool isMalformed = rest.consumeInteger(10, first);
    last = first;
    if (isMalformed || (rest.consume_front(":") && rest.consumeInteger(10, last)) || rest != "]")
      throw SyntaxError(text, "malformed register range");
  } else {
    if (rest.consumeInteger(10, first))
      return false;
    last = first;
    if (isVector && (rest == ".l" || rest == ".h"))
      operand.field = {static_cast<uint8_t>(rest == ".h" ? 16 : 0), 16, operand.field.fill};
    else if (!rest.empty())
      return false;
  }
  unsigned limit = isVector ? firstAccumulator : file == "s" ? unsigned{VccLow} : 16;
  if (last < first || last >= limit)
    throw SyntaxError(text, "no such register");
  operand.kind = isVector ? Operand::Vector : Operand::Scalar;
  operand.index = first + (file == "a"      ? firstAccumulator
                           : file == "ttmp" ? unsigned{FirstTrapTemporary}
                                            : 0);
  written.registers = last - first + 1;
  return true;
}

void Statement::parseReference(StringRef text, Written &written) {
  using Kind = Reference::Kind;
  Reference &reference = instruction.reference;
  if (!reference.name.empty())
    refuse(written.text);
  written.operand.kind = Operand::Symbol;
  bool isDifference = text.consume_front("(");
  reference.name = takeSymbol(text);
  if (reference.name.empty() && !isDifference)
    throw SyntaxError(written.text, "malformed operand");

  if (isDifference && text.consume_front("-")) {
    reference.kind = Kind::Difference;
    reference.origin = takeSymbol(text);
    reference.isHighWord = text == ")>>32";
    if (!reference.isHighWord && text != ")&4294967295")
      refuse(written.text);
    return;
  }
  reference.kind = text.consume_front("@rel32")        ? Kind::Relative
                   : text.consume_front("@gotpcrel32") ? Kind::TableEntry
                   : text.consume_front("@abs32")      ? Kind::Absolute
                                                       : Kind::Label;
  reference.isHighWord = text.consume_front("@hi");
  text.consume_front("@lo");
  text.consume_front("+");
  std::optional<int64_t> addend = text.empty() ? 0 : parseInteger(text);
  written.operand.value = addend.value_or(0);
  if (!addend || isDifference)
    refuse(written.text);
}

uint64_t Statement::constantBits(const Written &written, Type type, bool isPacked) {
  if (written.real) {
    // Integer instructions see the bits of an f32, also where they use only 16 of them.
    Format format = type.isFloat() ? type.format : type.width == 64 ? Format::F64 : Format::F32;
    // The assembler's 1/(2 pi) is a rounded spelling of this constant.
    constexpr uint64_t inverseTwoPi = 0x3fc45f306dc9c882;
    if (format == Format::F64 && *written.real > 0.159154 && *written.real < 0.159155)
      return inverseTwoPi;
    auto bits = static_cast<uint64_t>(fromDouble(format, *written.real));
    // A literal holds only the high word of an f64.
    if (format == Format::F64 && Lo_32(bits) != 0)
      refuse(written.text);
    return bits;
  }
  auto value = static_cast<int64_t>(written.operand.value);
  bool isInline = value >= -16 && value <= 64;
  if (isInline || (written.isAperture && type.width == 64))
    return value;
  if (type.width != 64 || isPacked) {
    if (!isInt<32>(value) && !isUInt<32>(value))
      refuse(written.text);
    return Lo_32(value);
  }
  // A literal has 32 bits: the high half of an f64, or an integer that is extended by its type.
  if (type.isFloat() && isUInt<32>(value))
    return static_cast<uint64_t>(value) << 32;
  if (type.isSigned && (isInt<32>(value) || isUInt<32>(value)))
    return SignExtend64<32>(value);
  if (type.isFloat() ? Lo_32(value) != 0 : !isUInt<32>(value))
    refuse(written.text);
  return value;
}

Operand Statement::take(unsigned kinds, Type type, bool isPacked) {
  if (!operandsLeft())
    throw SyntaxError(instruction.mnemonic, "too few operands for " + instruction.mnemonic);
  const Written &written = operands[taken++];
  Operand operand = written.operand;
  operand.type = isPacked ? bitsType(2 * type.width) : type;
  if (operand.kind == Operand::Constant)
    operand.value = constantBits(written, type, isPacked);

  bool isLabel =
      operand.kind == Operand::Symbol && instruction.reference.kind == Reference::Kind::Label;
  bool fits = (operand.kind & kinds) && isLabel == instruction.opcode->has(Branches) &&
              (operand.kind != Operand::Symbol || operand.type.width == 32) &&
              (!written.registers || written.registers == operand.type.words()) &&
              (!operand.field.width || operand.type.width <= 16) &&
              (allowsSigns || (!operand.negate && !operand.absolute));
  if (!fits)
    refuse(written.text);
  if (operand.type.width < 32 && !operand.field.width)
    operand.field.width = operand.type.width;
  return operand;
}

std::optional<StringRef> Statement::modifier(StringRef name) {
  for (Modifier &candidate : modifiers) {
    if (candidate.name == name) {
      candidate.isUsed = true;
      return candidate.value;
    }
  }
  return std::nullopt;
}

std::optional<int64_t> Statement::number(StringRef name) {
  std::optional<StringRef> text = modifier(name);
  if (!text)
    return std::nullopt;
  std::optional<int64_t> value = parseInteger(text->trim());
  if (!value || !isInt<32>(*value))
    throw SyntaxError(*text, "expected a number for " + name);
  return value;
}

std::optional<uint32_t> Statement::list(StringRef name, unsigned width) {
  std::optional<StringRef> text = modifier(name);
  if (!text)
    return std::nullopt;
  if (!unwrap(*text, "[", "]"))
    throw SyntaxError(*text, "expected a list for " + name);
  uint32_t packed = 0;
  unsigned position = 0;
  for (StringRef element : llvm::split(*text, ',')) {
    std::optional<int64_t> value = parseInteger(element.trim());
    if (!value || !isUIntN(width, *value) || position == 8)
      throw SyntaxError(element, "bad element of " + name);
    packed |= *value << (width * position++);
  }
  return packed;
}

} // namespace lanecheck::amdgcn
