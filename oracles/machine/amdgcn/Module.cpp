#include "oracles/machine/amdgcn/Module.h"

#include "oracles/machine/amdgcn/Opcode.h"
#include "oracles/machine/amdgcn/Statement.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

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

namespace {

class Parser {
public:
  Parser(Module &module, StringRef text) : module(module), rest(text) {}

  void parse() {
    while (!rest.empty())
      parseLine(withoutComment(nextLine()));
    endFunction(rest.begin());
    endData(rest.begin());
    resolveBranches();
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
      return;
    }
    if (name == announcedFunction || (functionName.empty() && !name.starts_with(".L"))) {
      endFunction(begin);
      functionName = name;
      functionBegin = begin;
      functionEntry = module.code.size();
    }
    if (!module.labels.try_emplace(name, module.code.size()).second)
      throw SyntaxError(name, "redefinition of " + name);
  }

  void endData(const char *end) {
    if (!dataName.empty())
      module.data[dataName] = between(dataBegin, end);
    dataName = {};
  }

  void endFunction(const char *end) {
    if (functionName.empty())
      return;
    append().opcode = OpcodeTable::find("<end>");
    module.functions[functionName] = {functionName, between(functionBegin, end), functionEntry,
                                      static_cast<unsigned>(module.code.size()),
                                      std::exchange(afterPadding, {})};
    functionName = {};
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
    if (!isInCode || functionName.empty())
      throw SyntaxError(line, "expected a label or a directive outside a function");
    if (std::exchange(isPadded, false) && !afterPadding && module.code.size() > functionEntry)
      afterPadding = module.code.size();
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
    if (name == ".set")
      return;
    if (name == ".text" || name == ".section" || name == ".data" || name == ".bss" ||
        name == ".rodata") {
      endData(name.begin());
      isInCode = name == ".text" || takeSymbol(arguments).starts_with(".text");
    } else if (name == ".size") {
      endData(name.begin());
      if (takeSymbol(arguments) == functionName)
        endFunction(name.begin());
    } else if (name == ".type") {
      if (arguments.ends_with("function"))
        announcedFunction = takeSymbol(arguments);
    } else if (name == ".globl" || name == ".global" || name == ".weak") {
      module.exported.insert(takeSymbol(arguments));
    } else if (name == ".comm" || name == ".lcomm") {
      StringRef line = between(name.begin(), arguments.end());
      module.data[takeSymbol(arguments)] = line;
    } else if (name == ".p2align") {
      isPadded = isInCode && takeSymbol(arguments) == "8";
    } else if (name == ".amdgcn_target") {
      checkChip(arguments);
      module.mayHaveSramEcc &= !arguments.contains("sramecc-");
      module.isFromOlderRelease = true;
    } else if (name == ".amdhsa_code_object_version") {
      module.isFromOlderRelease = false;
    } else if (name == ".amdhsa_kernel") {
      module.kernels[takeSymbol(arguments)].descriptor = takeBlock(name, ".end_amdhsa_kernel");
    } else if (name == ".amdgpu_metadata") {
      parseMetadata(takeBlock(name, ".end_amdgpu_metadata"));
    } else if (isInCode && !functionName.empty() && !emitsNothing(name)) {
      append().mnemonic = name;
    }
  }

  /// The same text means different things on different chips.
  void checkChip(StringRef targetId) const {
    StringRef chip = targetId.substr(targetId.find("gfx")).take_while(isAlnum);
    if (!targetId.contains("-generic") && chip != module.target.chip->name)
      throw SyntaxError(targetId, "the assembly is not for " + module.target.chip->name);
  }

  /// Alignment counts, as it pads code with `s_nop`.
  static bool emitsNothing(StringRef directive) {
    static constexpr StringLiteral prefixes[] = {".p2align", ".loc",       ".cfi_",  ".file",
                                                 ".hidden",  ".protected", ".ident", ".addrsig",
                                                 ".amdhsa_", ".amdgpu_lds"};
    return any_of(prefixes, [&](StringRef prefix) { return directive.starts_with(prefix); });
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

  static uint64_t numberIn(StringRef value, StringRef entry) {
    uint64_t number = 0;
    if (value.getAsInteger(10, number))
      throw SyntaxError(entry, "expected a number");
    return number;
  }

  /// Reads the block style that LLVM prints. A YAML parser would take longer than all the rest.
  void parseMetadata(StringRef text) {
    constexpr size_t kernelColumn = 4, argumentColumn = 8;
    std::vector<KernelArgument> arguments;
    // The keys are sorted, so some come before the name.
    uint64_t maxThreads = UINT64_MAX;
    StringRef name, kernelKey;
    for (StringRef line : split(text, '\n')) {
      StringRef entry = line.drop_while([](char c) { return c == ' ' || c == '-'; });
      size_t column = line.size() - entry.size();
      auto [key, value] = entry.split(':');
      value = trimmed(value);
      if (column == kernelColumn)
        kernelKey = key;
      if (column == kernelColumn && key == ".max_flat_workgroup_size")
        maxThreads = numberIn(value, entry);
      if (column == kernelColumn && key == ".name") {
        value.consume_front("!str ");
        name = value.trim("'\"");
        module.kernels[name].arguments = std::exchange(arguments, {});
        module.kernels[name].maxThreads = std::exchange(maxThreads, UINT64_MAX);
      }
      if (column == argumentColumn && kernelKey == ".reqd_workgroup_size")
        module.kernels[name].requiredBlock.push_back(numberIn(trimmed(entry), entry));
      if (column != argumentColumn || !key.starts_with("."))
        continue;
      if (line[column - 2] == '-' || arguments.empty())
        arguments.emplace_back();
      KernelArgument &argument = arguments.back();
      if (key == ".value_kind")
        argument.kind = value;
      else if (key == ".offset")
        argument.offset = numberIn(value, entry);
      else if (key == ".size")
        argument.size = numberIn(value, entry);
    }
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
  bool isInCode = true;
  StringRef announcedFunction, functionName, dataName;
  const char *functionBegin = nullptr, *dataBegin = nullptr;
  unsigned functionEntry = 0;
  bool isPadded = false;
  std::optional<unsigned> afterPadding;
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

/// A compare-and-swap loop starts from an ordinary load of the cell, which counts as atomic: a
/// stale value costs only one more round.
static void markLoadsBeforeSwaps(MutableArrayRef<Instruction> code) {
  bool swapFollows = false;
  for (Instruction &instruction : reverse(code)) {
    const Opcode *opcode = instruction.opcode;
    if (!opcode)
      continue;
    if (opcode->has(IsBarrier) || instruction.mnemonic.empty())
      swapFollows = false;
    swapFollows |= opcode->has(ComparesAndSwaps);
    instruction.isAtomic |= swapFollows && instruction.operands[Loaded].kind != Operand::None;
  }
}

Module::Module(StringRef text, Target target)
    : target(target),
      mayHaveSramEcc(target.chip->generation() == 9 && target.chip->version > 0x900) {
  constexpr size_t typicalBytesPerInstruction = 128;
  code.reserve(text.size() / typicalBytesPerInstruction);
  Parser(*this, text).parse();
  rankInstructions(code);
  markLoops(code);
  markLoadsBeforeSwaps(code);
}

} // namespace lanecheck::amdgcn
