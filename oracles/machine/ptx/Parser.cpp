// Parses a PTX module. Only broken syntax is an error here. Anything well formed that is not
// modelled is kept, and stops the runs that reach it.
#include "oracles/machine/ptx/Lexer.h"
#include "oracles/machine/ptx/Module.h"
#include "oracles/machine/ptx/Scopes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

namespace lanecheck::ptx {
namespace {

using llvm::StringRef;
using llvm::Twine;
using Kind = Operand::Kind;

constexpr uint64_t maxRegisters = 1 << 20;
constexpr uint64_t maxParameterBytes = 1 << 16;
constexpr uint64_t maxVariableBytes = 1 << 26;

/// What stands between a declaration's space and its first name.
struct DeclaredType {
  /// Unset if it is not modelled.
  std::optional<Type> element;
  unsigned length = 1;
  /// 0 if it is that of the type.
  uint64_t alignment = 0;
  Token token;
  std::optional<Pointee> pointee;

  uint64_t bytes() const { return element ? (element->width() + 7) / 8 * length : 0; }
};

Operand decodeNumber(StringRef text) {
  Operand literal{.kind = Kind::Integer, .text = text};
  bool failed = false;
  if (text.starts_with_insensitive("0f") || text.starts_with_insensitive("0d")) {
    bool isSingle = llvm::toLower(text[1]) == 'f';
    literal.kind = isSingle ? Kind::Float32 : Kind::Float64;
    failed = text.size() != (isSingle ? 10 : 18) || text.substr(2).getAsInteger(16, literal.value);
  } else if (StringRef digits = text.rtrim('U'); digits.getAsInteger(0, literal.value)) {
    double value = 0;
    failed = text.find_first_of(".eE") == StringRef::npos || text.getAsDouble(value);
    literal.kind = Kind::Float64;
    literal.value = llvm::bit_cast<uint64_t>(value);
  }
  if (failed)
    throw SyntaxError(text, "'" + text.take_front(40) + "' is not a number of at most 64 bits");
  return literal;
}

class Parser {
public:
  Parser(StringRef text, Module &module) : text(text), lexer(text), module(module) {}

  void parseModule() {
    while (!lexer.at(Token::Kind::End)) {
      StringRef directive = lexer.peek().text;
      if (llvm::is_contained({".version", ".target", ".file"}, directive))
        lexer.skipLine();
      else if (lexer.accept(".address_size"))
        hasWideAddresses = parseInteger() == 64;
      else if (lexer.accept(".section"))
        lexer.skipPast('}');
      else if (lexer.accept(".pragma") || lexer.accept(".alias"))
        lexer.skipPast(';');
      else
        parseDefinition();
    }
  }

private:
  void parseDefinition() {
    const char *start = lexer.peek().text.data();
    bool isExternal = lexer.accept(".extern");
    bool isVisible = lexer.accept(".visible") || lexer.accept(".weak") || lexer.accept(".common");
    if (lexer.peek().text == ".entry" || lexer.peek().text == ".func")
      parseFunction(start, isVisible);
    else if (!acceptVariables(isExternal  ? Global::Linkage::Imported
                              : isVisible ? Global::Linkage::Exported
                                          : Global::Linkage::Own))
      lexer.expected("a function, a variable or a directive");
  }

  // Numbers.

  Operand parseLiteral() {
    bool isNegative = lexer.accept('-');
    Operand literal = decodeNumber(lexer.expect(Token::Kind::Number, "a number"));
    if (isNegative && literal.kind == Kind::Integer)
      literal.value = -literal.value;
    else if (isNegative)
      literal.value ^= uint64_t(1) << (literal.kind == Kind::Float32 ? 31 : 63);
    return literal;
  }

  uint64_t parseInteger() {
    Operand literal = parseLiteral();
    if (literal.kind != Kind::Integer)
      throw SyntaxError(literal.text, "expected an integer");
    return literal.value;
  }

  // Declarations.

  void skipAttributes() {
    if (!lexer.accept(".attribute"))
      return;
    lexer.expect('(');
    for (unsigned depth = 1; depth > 0; lexer.take()) {
      if (lexer.at(Token::Kind::End))
        lexer.expected("')'");
      depth = depth + lexer.at('(') - lexer.at(')');
    }
  }

  DeclaredType parseType() {
    DeclaredType type;
    for (skipAttributes(); lexer.at(Token::Kind::Directive); skipAttributes()) {
      Token token = lexer.take();
      if (token.text == ".align") {
        (type.pointee ? type.pointee->alignment : type.alignment) = parseInteger();
      } else if (token.text == ".ptr") {
        type.pointee = Pointee();
      } else if (type.pointee) {
        type.pointee->addressSpace = llvm::StringSwitch<unsigned>(token.text)
                                         .Case(".global", 1)
                                         .Case(".shared", 3)
                                         .Case(".const", 4)
                                         .Case(".local", 5)
                                         .Default(0);
      } else if (llvm::is_contained({".v2", ".v4", ".v8"}, token.text)) {
        type.length = token.text.back() - '0';
      } else if (type.token.text.empty()) {
        type.token = token;
        type.element = Type::parse(token.text.drop_front());
      }
    }
    if (type.token.text.empty())
      lexer.expected("a type");
    return type;
  }

  /// The number of elements in `[2][3]`: 1 with no brackets, 0 for `[]`.
  uint64_t parseDimensions() {
    uint64_t count = 1;
    while (lexer.accept('[')) {
      count = llvm::SaturatingMultiply(count, lexer.at(']') ? 0 : parseInteger());
      lexer.expect(']');
    }
    return count;
  }

  void refuse(const Twine &what, unsigned line) {
    if (function.refusal.empty())
      function.refusal = (what + " at line " + Twine(line) + " is not modelled").str();
  }

  bool acceptVariables(Global::Linkage linkage) {
    ModuleVariable common{.linkage = linkage, .isComplete = linkage != Global::Linkage::Imported};
    if (lexer.accept(".shared"))
      common.space = Space::Shared;
    else if (lexer.accept(".local"))
      common.space = Space::Private;
    else if (lexer.accept(".const"))
      common.isConstant = true;
    else if (!lexer.accept(".global"))
      return false;

    DeclaredType type = parseType();
    common.alignment = type.alignment ? type.alignment : type.bytes();
    do {
      ModuleVariable variable = common;
      variable.name = lexer.expect(Token::Kind::Word, "a name");
      variable.size = llvm::SaturatingMultiply(type.bytes(), parseDimensions());
      if (lexer.accept('='))
        parseInitializer(variable, type);
      variable.size = std::max<uint64_t>(variable.size, variable.initializer.size());
      variable.isComplete &= variable.size > 0 && variable.size <= maxVariableBytes;
      auto index = static_cast<uint32_t>(module.variables.size());
      scopes.declare({.kind = Kind::Variable, .index = index, .text = variable.name});
      module.variables.push_back(std::move(variable));
    } while (lexer.accept(','));
    lexer.expect(';');
    return true;
  }

  /// A number or a flat list of numbers. Addresses and nested lists leave the variable incomplete.
  void parseInitializer(ModuleVariable &variable, const DeclaredType &type) {
    bool isList = lexer.accept('{');
    while (type.element && (lexer.at(Token::Kind::Number) || lexer.at('-'))) {
      std::optional<Bits> bits = literalBits(parseLiteral(), *type.element);
      if (!bits)
        break;
      for (unsigned shift = 0; shift < type.element->width(); shift += 8)
        variable.initializer.push_back(static_cast<uint8_t>(*bits >> shift));
      if (!isList || lexer.accept('}'))
        return;
      if (!lexer.accept(','))
        break;
    }
    variable.isComplete = false;
    while (!lexer.at(';') && !lexer.at(Token::Kind::End))
      lexer.take();
  }

  void parseParameter(const DeclaredType &type) {
    StringRef name = lexer.expect(Token::Kind::Word, "a name");
    uint64_t size = llvm::SaturatingMultiply(type.bytes(), parseDimensions());
    if (!type.element)
      refuse("the parameter type " + type.token.text, type.token.line);
    else if (size > maxParameterBytes)
      refuse("a parameter of more than " + Twine(maxParameterBytes) + " bytes", type.token.line);
    auto index = static_cast<uint32_t>(function.parameterSizes.size());
    scopes.declare({.kind = Kind::Parameter, .index = index, .text = name});
    function.parameterSizes.push_back(size);
    function.parameterAttributes.push_back(
        {std::max({type.alignment, type.bytes(), uint64_t(1)}), type.pointee});
  }

  void parseRegister(const DeclaredType &type) {
    Operand first{.kind = Kind::Register,
                  .width = static_cast<uint8_t>(type.element.value_or(Type()).width()),
                  .index = function.registerCount,
                  .text = lexer.expect(Token::Kind::Word, "a name")};
    if (!type.element || type.length > 1)
      first.kind = Kind::Name;
    uint64_t count = 1;
    if (lexer.accept('<')) {
      count = parseInteger();
      lexer.expect('>');
      scopes.declareRange(first, count);
    } else {
      scopes.declare(first);
    }
    if (count > maxRegisters - function.registerCount)
      throw SyntaxError(first.text, "more than " + Twine(maxRegisters) + " registers");
    function.registerCount += count;
  }

  // Functions.

  /// Returns how many there are in `.param` space.
  unsigned parseParameterList() {
    size_t before = function.parameterSizes.size();
    if (!lexer.accept('(') || lexer.accept(')'))
      return 0;
    do {
      if (lexer.accept(".param")) {
        parseParameter(parseType());
      } else if (lexer.accept(".reg")) {
        refuse("a parameter in a register", lexer.peek().line);
        parseRegister(parseType());
      } else {
        lexer.expected("a parameter");
      }
    } while (lexer.accept(','));
    lexer.expect(')');
    return function.parameterSizes.size() - before;
  }

  void parseTuningDirective() {
    unsigned line = lexer.peek().line;
    StringRef directive = lexer.take().text;
    if (directive == ".pragma")
      return lexer.skipPast(';');
    std::array<uint64_t, 3> numbers{1, 1, 1};
    if (lexer.at(Token::Kind::Number))
      for (uint64_t &number : numbers) {
        number = parseInteger();
        if (!lexer.accept(','))
          break;
      }
    if (directive == ".maxntid")
      function.maxBlock = numbers;
    else if (directive == ".reqntid")
      function.requiredBlock = numbers;
    else if (directive == ".reqnctapercluster" || directive == ".explicitcluster")
      function.needsClusters = true;
    else if (!llvm::is_contained({".maxnreg", ".minnctapersm", ".maxnctapersm", ".maxclusterrank"},
                                 directive))
      refuse("the directive " + directive, line);
  }

  void parseFunction(const char *start, bool isVisible) {
    function = {.isVisible = isVisible};
    Token keyword = lexer.take();
    function.isKernel = keyword.text == ".entry";
    if (!hasWideAddresses)
      refuse("a function with 32-bit addresses", keyword.line);
    scopes.open(keyword.text);
    skipAttributes();
    if (!function.isKernel)
      function.resultCount = parseParameterList();
    function.name = lexer.expect(Token::Kind::Word, "the function's name");
    function.argumentCount = parseParameterList();
    while (lexer.at(Token::Kind::Directive))
      parseTuningDirective();
    if (lexer.accept(';'))
      return scopes.close();

    lexer.expect('{');
    const char *end = parseBody();
    function.text = text.slice(start - text.data(), end - text.data());
    StringRef name = function.name;
    if (!module.functions.try_emplace(name, std::move(function)).second)
      throw SyntaxError(name, "the function '" + name + "' is defined twice");
  }

  /// Returns the end of the closing brace.
  const char *parseBody() {
    for (;;) {
      if (lexer.at('}')) {
        scopes.close();
        const char *end = lexer.take().text.end();
        if (scopes.depth() == 1)
          return end;
      } else if (lexer.at('{')) {
        scopes.open(lexer.take().text);
      } else if (lexer.at(Token::Kind::Directive)) {
        parseBodyDirective();
      } else if (!lexer.accept(';')) {
        parseStatement();
      }
    }
  }

  void parseBodyDirective() {
    if (lexer.peek().text == ".loc")
      return lexer.skipLine();
    if (lexer.accept(".pragma"))
      return lexer.skipPast(';');
    if (acceptVariables(Global::Linkage::Own))
      return;
    bool isRegister = lexer.accept(".reg");
    if (!isRegister && !lexer.accept(".param"))
      lexer.expected("a declaration or an instruction");
    DeclaredType type = parseType();
    do
      isRegister ? parseRegister(type) : parseParameter(type);
    while (lexer.accept(','));
    lexer.expect(';');
  }

  // Instructions.

  void parseLabel(StringRef name) {
    if (lexer.accept(".callprototype") || lexer.accept(".calltargets"))
      return lexer.skipPast(';');
    if (!lexer.accept(".branchtargets"))
      return scopes.declareLabel(name, function.instructions.size());
    Operand list = parseList(name, ';');
    for (Operand &target : list.elements)
      awaitLabel(target);
    scopes.declare(list);
  }

  void awaitLabel(Operand &operand) {
    if (operand.kind != Kind::Name || operand.isAddress)
      throw SyntaxError(operand.text, "expected a label");
    scopes.awaitLabel(operand);
  }

  void parseStatement() {
    Instruction instruction{.line = lexer.peek().line};
    if (lexer.accept('@'))
      instruction.predicate = keep(parseScalar()).data();
    StringRef word = lexer.expect(Token::Kind::Word, "an instruction");
    if (!instruction.predicate && lexer.accept(':'))
      return parseLabel(word);

    auto [form, isNew] = module.forms.try_emplace(word);
    if (isNew)
      form->second = Form::decode(word);
    instruction.form = &form->second;
    if (instruction.form->opcode)
      parseOperands(instruction, word);
    else
      lexer.skipPast(';');
    function.instructions.push_back(instruction);
  }

  void parseOperands(Instruction &instruction, StringRef mnemonic) {
    const Form &form = *instruction.form;
    llvm::SmallVector<Operand, Form::maxOperands> operands;
    if (!lexer.at(';'))
      do {
        operands.push_back(parseOperand());
        if (operands.size() == 1 && lexer.accept('|'))
          instruction.secondResult = keep(parseScalar()).data();
      } while (lexer.accept(','));
    lexer.expect(';');

    if (operands.size() < form.requiredOperands)
      throw SyntaxError(mnemonic,
                        "'" + mnemonic + "' needs " + Twine(form.requiredOperands) + " operands");
    for (auto [operand, letter] : llvm::zip(operands, form.operandLetters))
      if (operand.isAddress != (letter == 'a'))
        throw SyntaxError(operand.text, operand.isAddress ? "unexpected address in brackets"
                                                          : "expected an address in brackets");
    llvm::MutableArrayRef<Operand> kept = keep(operands);
    instruction.operands = kept;
    if (form.is(Control::Branch))
      awaitLabel(kept[0]);
  }

  Operand parseOperand() {
    StringRef start = lexer.peek().text;
    if (lexer.accept('{'))
      return parseList(start, '}');
    if (lexer.accept('('))
      return parseList(start, ')');
    if (!lexer.accept('['))
      return parseScalar();
    Operand address = parseScalar(/*isAddress=*/true);
    lexer.expect(']');
    return address;
  }

  Operand parseList(StringRef name, char close) {
    llvm::SmallVector<Operand, 8> elements;
    if (!lexer.at(close))
      do
        elements.push_back(parseScalar());
      while (lexer.accept(','));
    lexer.expect(close);
    return {.kind = Kind::List, .text = name, .elements = keep(elements)};
  }

  Operand parseScalar(bool isAddress = false) {
    bool isNegated = lexer.accept('!');
    Operand operand = lexer.at(Token::Kind::Number) || lexer.at('-')
                          ? parseLiteral()
                          : scopes.lookUp(lexer.expect(Token::Kind::Word, "an operand"));
    if (isNegated && operand.kind != Kind::Integer && operand.width != 1)
      throw SyntaxError(operand.text, "only a predicate can be negated");
    operand.isNegated = isNegated;
    operand.isAddress = isAddress;
    bool takesOffset =
        operand.kind == Kind::Register
            ? isAddress
            : llvm::is_contained({Kind::Integer, Kind::Variable, Kind::Parameter, Kind::Name},
                                 operand.kind);
    while (takesOffset && (lexer.accept('+') || lexer.at('-')))
      operand.value += parseInteger();
    return operand;
  }

  llvm::MutableArrayRef<Operand> keep(llvm::ArrayRef<Operand> operands) {
    return operands.copy(module.operandArena);
  }

  StringRef text;
  Lexer lexer;
  Module &module;
  Scopes scopes;
  /// The one being parsed.
  Function function;
  /// The manual's default is 32 bits.
  bool hasWideAddresses = false;
};

} // namespace

std::optional<Bits> literalBits(const Operand &literal, Type type) {
  if (literal.kind == Kind::Integer) {
    if (type.kind == Type::Kind::Predicate)
      return literal.value != 0;
    return type.isFloat() && literal.value ? std::nullopt : std::optional<Bits>(literal.value);
  }
  Format format = literal.kind == Kind::Float32 ? Format::F32 : Format::F64;
  if (type.isFloat() && type.count == 1 && type.format != format)
    return fromDouble(type.format, toDouble(format, literal.value));
  return type.width() == widthOf(format) ? std::optional<Bits>(literal.value) : std::nullopt;
}

llvm::Expected<std::unique_ptr<Module>> Module::parse(llvm::MemoryBufferRef buffer) {
  StringRef text = buffer.getBuffer();
  auto module = std::make_unique<Module>();
  try {
    Parser(text, *module).parseModule();
  } catch (const SyntaxError &error) {
    return error.locatedIn(buffer);
  }
  return module;
}

} // namespace lanecheck::ptx
