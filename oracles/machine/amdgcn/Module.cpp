#include "oracles/machine/amdgcn/Module.h"

#include "oracles/machine/amdgcn/IgnoredDirectives.h"
#include "oracles/machine/amdgcn/Opcode.h"
#include "oracles/machine/amdgcn/Statement.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

constexpr unsigned maxAlignmentExponent = 32;

static StringRef trimmed(StringRef text) {
  const char *begin = text.begin(), *end = text.end();
  while (begin != end && isSpace(*begin))
    ++begin;
  while (begin != end && isSpace(end[-1]))
    --end;
  return {begin, static_cast<size_t>(end - begin)};
}

StringRef withoutComment(StringRef line) {
  bool isQuoted = false;
  size_t length = 0;
  for (; length < line.size(); ++length) {
    char c = line[length];
    if (c == '\\')
      ++length;
    else if (c == '"')
      isQuoted = !isQuoted;
    else if (!isQuoted && (c == ';' || (c == '/' && line.substr(length).starts_with("//"))))
      break;
  }
  return trimmed(line.take_front(length));
}

void blankBlockComments(std::string &text) {
  StringRef all = text;
  for (size_t begin = all.find("/*"); begin != StringRef::npos; begin = all.find("/*", begin + 1)) {
    StringRef line = all.slice(all.rfind('\n', begin) + 1, begin + 1);
    bool isCode =
        withoutComment(line).end() == line.end() && (line.count('"') - line.count("\\\"")) % 2 == 0;
    size_t end = all.find("*/", begin + 2);
    if (isCode && end != StringRef::npos)
      std::replace_if(&text[begin], &text[end + 2], [](char c) { return c != '\n'; }, ' ');
  }
}

/// Addresses count eight bytes for an instruction with a reference, and four for any other. That is
/// right for the scalar instructions that LLVM puts between `s_getpc_b64` and its uses.
static void refuseUnknownDistances(MutableArrayRef<Instruction> code,
                                   const DenseSet<size_t> &padded) {
  using Kind = Reference::Kind;
  auto isLiteral = [](const Operand &operand) {
    auto value = static_cast<int32_t>(operand.value);
    return operand.kind == Operand::Constant && (value < -16 || value > 64);
  };
  const Opcode *getPc = OpcodeTable::find("s_getpc_b64");
  bool isExact = false;
  for (auto [index, instruction] : enumerate(code)) {
    isExact = isExact && !padded.contains(index);
    Kind kind = instruction.reference.kind;
    if (!isExact && (kind == Kind::Relative || kind == Kind::TableEntry)) {
      instruction.opcode = nullptr;
      instruction.unmodelled = instruction.reference.name;
    }
    isExact = instruction.opcode == getPc || (isExact && instruction.mnemonic.starts_with("s_") &&
                                              instruction.operands[Base].kind == Operand::None &&
                                              none_of(instruction.operands, isLiteral));
  }
}

namespace {

class Parser {
public:
  Parser(Module &module, StringRef text)
      : module(module), rest(text), symbols(*module.target.chip) {}

  void parse() {
    while (!rest.empty())
      parseLine(withoutComment(nextLine()));
    endFunction(rest.begin());
    endData(rest.begin());
    describeKernels();
    if (module.unmodelled.empty())
      resolveBranches();
    refuseUnknownDistances(module.code, padded);
  }

private:
  StringRef nextLine() {
    ++lineNumber;
    StringRef line = rest.take_front(rest.find('\n'));
    rest = rest.substr(line.size() + 1);
    return line;
  }

  static StringRef between(const char *begin, const char *end) {
    return {begin, static_cast<size_t>(end - begin)};
  }

  void parseLine(StringRef line) {
    while (!line.empty()) {
      StringRef after = line;
      StringRef name = takeSymbol(after);
      if (name.empty() || !after.consume_front(":"))
        return line.front() == '.' ? parseDirective(name, trimmed(after)) : parseInstruction(line);
      defineLabel(name, line.begin(), after.begin());
      line = trimmed(after);
    }
  }

  void defineLabel(StringRef name, const char *begin, const char *end) {
    if (!isInCode) {
      endData(begin);
      dataName = name;
      dataBegin = end;
      module.variables[name] = {.alignment = alignment, .section = section};
      return;
    }
    if (declaredFunctions.contains(name) || (current.name.empty() && !name.starts_with(".L"))) {
      endFunction(begin);
      current = {.name = name,
                 .entry = static_cast<unsigned>(module.code.size()),
                 .alignment = alignment,
                 .isDeclared = declaredFunctions.contains(name)};
      functionBegin = begin;
      functionSection = section;
    }
    if (!module.labels.try_emplace(name, module.code.size()).second)
      throw SyntaxError(name, "redefinition of " + name);
  }

  void endData(const char *end) {
    if (!dataName.empty())
      module.variables[dataName].text = between(dataBegin, end);
    dataName = {};
  }

  void endFunction(const char *end) {
    if (current.name.empty())
      return;
    append().opcode = OpcodeTable::find("<end>");
    current.text = between(functionBegin, end);
    current.end = module.code.size();
    module.functions[current.name] = current;
    current = {};
  }

  void refuse(StringRef line) {
    if (module.unmodelled.empty())
      module.unmodelled = line;
  }

  Instruction &append() {
    uint32_t address = 0;
    if (!module.code.empty()) {
      const Instruction &last = module.code.back();
      bool hasLiteral = last.reference.kind != Reference::Kind::Label;
      address = last.address + (hasLiteral ? 8 : 4);
    }
    Instruction &instruction = module.code.emplace_back();
    instruction.line = lineNumber;
    instruction.address = address;
    return instruction;
  }

  void parseInstruction(StringRef line) {
    if (!isInCode || current.name.empty())
      throw SyntaxError(line, "expected a label or a directive outside a function");
    if (section != functionSection)
      refuse(section);
    if (alignment == kernelAlignment && !current.afterPadding && module.code.size() > current.entry)
      current.afterPadding = module.code.size();
    constexpr uint64_t instructionAlignment = 4;
    if (std::exchange(alignment, 1) > instructionAlignment)
      padded.insert(module.code.size());
    size_t separator = line.starts_with("v_dual_") ? line.find("::") : StringRef::npos;
    Statement::decode(line.take_front(separator), module.target, append());
    if (separator != StringRef::npos) {
      module.code.back().isDualIssued = true;
      Statement::decode(trimmed(line.drop_front(separator + 2)), module.target, append());
      if (!module.code.back().mnemonic.starts_with("v_dual_"))
        throw SyntaxError(module.code.back().mnemonic, "expected a v_dual instruction");
    }
  }

  void parseDirective(StringRef name, StringRef arguments) {
    StringRef line = between(name.begin(), arguments.empty() ? name.end() : arguments.end());
    if (name == ".set") {
      StringRef symbol = takeSymbol(arguments);
      symbols.define(symbol, arguments.ltrim(" \t,"));
    } else if (name == ".section" || name == ".text" || name == ".data" || name == ".bss" ||
               name == ".rodata") {
      endData(name.begin());
      section = name == ".section" ? takeSymbol(arguments) : line;
      isInCode = section.starts_with(".text");
      alignment = 1;
    } else if (name == ".size") {
      endData(name.begin());
      if (takeSymbol(arguments) == current.name)
        endFunction(name.begin());
    } else if (name == ".type") {
      if (arguments.ends_with("function"))
        declaredFunctions.insert(takeSymbol(arguments));
    } else if (name == ".globl" || name == ".global" || name == ".weak") {
      module.exported.insert(takeSymbol(arguments));
    } else if (name == ".local") {
      locals.insert(takeSymbol(arguments));
    } else if (name == ".comm" || name == ".lcomm" || name == ".amdgpu_lds") {
      reserve(name, arguments, line);
    } else if (name == ".p2align") {
      align(arguments, line);
    } else if (name == ".amdgcn_target") {
      checkChip(arguments);
      module.mayHaveSramEcc &= !arguments.contains("sramecc-");
      module.mayReplay &= !arguments.contains("xnack-");
      module.isFromOlderRelease = true;
    } else if (name == ".amdhsa_code_object_version") {
      module.isFromOlderRelease = false;
      if (arguments.getAsInteger(10, module.codeObjectVersion))
        refuse(line);
    } else if (name == ".amdhsa_kernel") {
      StringRef kernel = takeSymbol(arguments);
      module.kernels[kernel].descriptorAlignment = std::exchange(alignment, 1);
      descriptors.emplace_back(kernel, takeBlock(name, ".end_amdhsa_kernel"));
    } else if (name == ".amdgpu_metadata") {
      metadata = Metadata::parse(takeBlock(name, ".end_amdgpu_metadata"));
      refuse(metadata->unmodelled);
    } else if (emitsData(name)) {
      emitData(name);
    } else if (!findIgnoredDirective(name)) {
      refuse(line);
      skipBody(name);
    }
  }

  static bool emitsData(StringRef directive) {
    static constexpr StringLiteral directives[] = {
        ".long",  ".byte",  ".short",  ".quad",    ".zero",    ".space",   ".fill",
        ".ascii", ".asciz", ".string", ".uleb128", ".sleb128", ".p2alignl"};
    return is_contained(directives, directive);
  }

  /// Within a function it may be any instruction. The linker reads that of a variable.
  void emitData(StringRef directive) {
    alignment = 1;
    if (isInCode && !current.name.empty())
      append().mnemonic = directive;
  }

  /// Code is padded with `s_nop`, unless further arguments say otherwise.
  void align(StringRef arguments, StringRef line) {
    auto [power, filling] = arguments.split(',');
    unsigned exponent = 0;
    if (power.rtrim().getAsInteger(0, exponent) || exponent > maxAlignmentExponent ||
        filling.contains(','))
      return refuse(line);
    if (isInCode && !filling.empty())
      emitData(line);
    alignment = std::max(alignment, uint64_t{1} << exponent);
  }

  /// `name, size, alignment`. For this target, `.comm` gives the exponent of its alignment.
  void reserve(StringRef directive, StringRef arguments, StringRef line) {
    StringRef name = takeSymbol(arguments);
    auto [sizeText, alignmentText] = arguments.ltrim(" \t,").split(',');
    std::optional<int64_t> size = parseInteger(sizeText.trim());
    int64_t exponent = parseInteger(alignmentText.trim()).value_or(0);
    if (!size || exponent < 0 || (directive != ".amdgpu_lds" && exponent > maxAlignmentExponent))
      return refuse(line);
    if (directive == ".amdgpu_lds")
      module.sharedVariables[name] = *size;
    else
      module.variables[name] = {line, uint64_t{1} << exponent};
    if (directive == ".comm" && !locals.contains(name))
      module.exported.insert(name);
  }

  /// The body of a macro, a repetition or a conditional need not parse as it stands.
  void skipBody(StringRef directive) {
    auto opens = [](StringRef name) {
      return name == ".macro" || name == ".rept" || name.starts_with(".irp") ||
             name.starts_with(".if");
    };
    for (int depth = opens(directive); depth > 0 && !rest.empty();) {
      StringRef name = trimmed(nextLine()).take_until(isSpace);
      depth += opens(name) - (name == ".endm" || name == ".endr" || name == ".endif");
    }
  }

  /// A descriptor may refer to symbols that are defined after it.
  void describeKernels() {
    for (auto [name, text] : descriptors)
      module.kernels[name].descriptor = Descriptor::parse(text, symbols);
    if (!metadata)
      return;
    for (auto &[name, kernel] : module.kernels) {
      auto found = find_if(metadata->kernels,
                           [&](const KernelMetadata &described) { return described.name == name; });
      kernel.metadata = found == metadata->kernels.end() ? KernelMetadata() : std::move(*found);
    }
  }

  /// The same text means different things on different chips.
  void checkChip(StringRef targetId) const {
    StringRef chip = targetId.substr(targetId.find("gfx")).take_while(isAlnum);
    if (!targetId.contains("-generic") && chip != module.target.chip->name)
      throw SyntaxError(targetId, "the assembly is not for " + module.target.chip->name);
  }

  StringRef takeBlock(StringRef opening, StringRef closing) {
    const char *begin = rest.begin();
    while (!rest.empty()) {
      StringRef line = nextLine();
      if (trimmed(line).starts_with(closing))
        return between(begin, line.begin());
    }
    throw SyntaxError(opening, "missing " + closing);
  }

  void resolveBranches() {
    for (Instruction &instruction : module.code) {
      if (!instruction.opcode || !instruction.opcode->has(Branches))
        continue;
      StringRef name = instruction.reference.name;
      auto label = module.labels.find(name);
      if (label == module.labels.end() || label->second >= module.code.size())
        throw SyntaxError(name, "undefined label " + name);
      instruction.target = label->second;
    }
  }

  Module &module;
  StringRef rest;
  unsigned lineNumber = 0;
  Symbols symbols;
  StringRef section = ".text", functionSection;
  bool isInCode = true;
  /// Of what comes next.
  uint64_t alignment = 1;
  DenseSet<StringRef> declaredFunctions, locals;
  /// The instructions that padding may precede.
  DenseSet<size_t> padded;
  Function current;
  StringRef dataName;
  const char *functionBegin = nullptr, *dataBegin = nullptr;
  SmallVector<std::pair<StringRef, StringRef>> descriptors;
  std::optional<Metadata> metadata;
};

} // namespace

/// Reverse postorder. The compiler moves unlikely blocks behind the point where they join again,
/// so the order of the text would not do.
static void rankInstructions(MutableArrayRef<Instruction> code) {
  std::vector<bool> isSeen(code.size());
  std::vector<unsigned> stack;
  auto visit = [&](unsigned index) {
    if (isSeen[index])
      return false;
    isSeen[index] = true;
    stack.push_back(index);
    return true;
  };
  auto rank = static_cast<uint32_t>(code.size());
  for (unsigned root = 0; root < code.size(); ++root) {
    visit(root);
    while (!stack.empty()) {
      unsigned index = stack.back();
      Instruction &instruction = code[index];
      const Opcode *opcode = instruction.opcode;
      unsigned next = opcode && opcode->has(EndsBlock) ? index : index + 1;
      unsigned target = opcode && opcode->has(Branches) ? instruction.target : index;
      if (visit(std::max(next, target)) || visit(std::min(next, target)))
        continue;
      instruction.rank = --rank;
      stack.pop_back();
    }
  }
}

static void markLoops(MutableArrayRef<Instruction> code) {
  size_t earliestTarget = code.size();
  for (size_t index = code.size(); index-- > 0;) {
    Instruction &instruction = code[index];
    if (instruction.opcode && instruction.opcode->has(Branches))
      earliestTarget = std::min<size_t>(earliestTarget, instruction.target);
    instruction.isInLoop = earliestTarget <= index;
  }
}

Module::Module(StringRef text, Target target)
    : target(target), mayReplay(target.chip->generation() == 9),
      mayHaveSramEcc(target.chip->generation() == 9 && target.chip->version > 0x900) {
  constexpr size_t typicalBytesPerInstruction = 128;
  code.reserve(text.size() / typicalBytesPerInstruction);
  Parser(*this, text).parse();
  rankInstructions(code);
  markLoops(code);
}

} // namespace lanecheck::amdgcn
