#include "oracles/machine/amdgcn/Linker.h"

#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/simt/Variables.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace lanecheck::amdgcn {

constexpr uint64_t codeAddress = 0x7f00'0000'0000;
constexpr size_t maxDataBytes = 1 << 24;

static void appendInteger(std::vector<uint8_t> &bytes, uint64_t value, unsigned size) {
  for (unsigned byte = 0; byte < size; ++byte)
    bytes.push_back(value >> 8 * byte);
}

static bool appendString(std::vector<uint8_t> &bytes, StringRef text) {
  if (!text.consume_front("\"") || !text.consume_back("\""))
    return false;
  while (!text.empty()) {
    bool isEscaped = text.consume_front("\\");
    unsigned code = 0;
    if (isEscaped && text.size() >= 3 && !text.take_front(3).getAsInteger(8, code)) {
      bytes.push_back(code);
      text = text.drop_front(3);
      continue;
    }
    size_t escape = StringRef("bfnrt\"\\").find(text.take_front());
    if (text.empty() || (isEscaped && escape == StringRef::npos))
      return false;
    bytes.push_back(isEscaped ? "\b\f\n\r\t\"\\"[escape] : text.front());
    text = text.drop_front();
  }
  return true;
}

/// False for a directive that is not modelled, or one that holds an address.
static bool appendDirective(std::vector<uint8_t> &bytes, StringRef line) {
  StringRef name = line.take_until(isSpace);
  StringRef arguments = line.drop_front(name.size()).trim();
  if (name == ".ascii" || name == ".asciz") {
    bool isString = appendString(bytes, arguments);
    appendInteger(bytes, 0, name == ".asciz");
    return isString;
  }
  bool isCommon = name == ".comm" || name == ".lcomm";
  SmallVector<uint64_t> values;
  for (StringRef argument : split(isCommon ? arguments.split(',').second : arguments, ',')) {
    std::optional<int64_t> value = parseInteger(argument.trim());
    if (!value)
      return false;
    values.push_back(*value);
  }
  if (values.empty())
    return false;
  if (isCommon || name == ".zero" || name == ".space") {
    if (values[0] > maxDataBytes || bytes.size() + values[0] > maxDataBytes)
      return false;
    bytes.insert(bytes.end(), values[0], !isCommon && values.size() > 1 ? values[1] : 0);
    return true;
  }
  unsigned size = StringSwitch<unsigned>(name)
                      .Case(".byte", 1)
                      .Case(".short", 2)
                      .Case(".long", 4)
                      .Case(".quad", 8)
                      .Default(0);
  for (uint64_t value : values)
    appendInteger(bytes, value, size);
  return size != 0;
}

/// Stops at the first line that is not modelled, and returns it.
static StringRef appendData(std::vector<uint8_t> &bytes, StringRef directives) {
  for (StringRef line : split(directives, '\n')) {
    line = withoutComment(line);
    if (!line.empty() && !appendDirective(bytes, line))
      return line;
  }
  // A scalar load reads whole words.
  bytes.resize(alignTo(bytes.size(), 4));
  return {};
}

uint64_t skewFor(uint64_t alignment) {
  constexpr uint64_t allocationAlignment = 4096;
  if (alignment > allocationAlignment)
    undecided("an alignment of " + Twine(alignment) + " bytes is not modelled");
  return alignment % allocationAlignment;
}

bool defines(const Module &module, const Global &variable) {
  auto definition = module.variables.find(variable.name);
  std::vector<uint8_t> bytes;
  return definition != module.variables.end() &&
         appendData(bytes, definition->second.text).empty() &&
         alignTo(bytes.size(), 4) == alignTo(variable.size, 4) &&
         // A word that has shrunk to a byte keeps its name.
         (variable.size != 4 || !definition->second.text.contains(".byte"));
}

uint64_t Linker::addressOfInstruction(unsigned index) const {
  return codeAddress + module.code[std::min<size_t>(index, module.code.size() - 1)].address;
}

unsigned Linker::instructionAt(uint64_t address, unsigned line) const {
  auto found = partition_point(module.code, [&](const Instruction &instruction) {
    return codeAddress + instruction.address < address;
  });
  if (found == module.code.end() || codeAddress + found->address != address)
    fault("line " + Twine(line) + " jumps to an address where no instruction starts");
  return found - module.code.begin();
}

uint64_t Linker::addressOf(StringRef symbol, unsigned line) {
  if (auto label = module.labels.find(symbol); label != module.labels.end())
    return addressOfInstruction(label->second);
  auto definition = module.variables.find(symbol);
  if (definition == module.variables.end()) {
    if (!run.launch.addressOf(symbol))
      undecided("`" + symbol + "` at line " + Twine(line) + " is not defined in the assembly");
    if (!module.sharedVariables.contains(symbol))
      requireAsInSource(run, symbol, {.linkage = Global::Linkage::Imported});
    uint64_t size = module.sharedVariables.lookup(symbol);
    return shareWithSource(run, symbol, size ? size : UINT64_MAX);
  }

  uint64_t &address = dataAddresses[symbol];
  if (address)
    return address;
  std::vector<uint8_t> bytes;
  StringRef unmodelled = appendData(bytes, definition->second.text);
  StringRef section = definition->second.section;
  bool isWritable = section.starts_with(".data") || section.starts_with(".bss");
  if (!isWritable && !section.starts_with(".rodata"))
    undecided("`" + symbol + "` lies in the section `" + section + "`, which is not modelled");
  if (!isWritable && isWrittenBySource(run, symbol))
    fault("`" + symbol + "` lies in read-only memory, and the source stores to it");
  bool isExported = module.exported.contains(symbol);
  if (isSharedWithSource(run, symbol, isExported)) {
    requireAsInSource(run, symbol,
                      {.linkage = isExported ? Global::Linkage::Exported : Global::Linkage::Own,
                       .alignment = definition->second.alignment});
    return address = unmodelled.empty() ? shareWithSource(run, symbol, bytes.size(), bytes)
                                        : shareWithSource(run, symbol);
  }
  if (!unmodelled.empty())
    undecided("`" + unmodelled + "` in the data of `" + symbol + "` is not modelled");
  uint64_t skew = skewFor(definition->second.alignment);
  bytes.insert(bytes.begin(), skew, 0);
  return address =
             skew + run.memory.allocate({symbol.str(), Space::Global, bytes.size(), bytes, false});
}

uint64_t Linker::tableEntryOf(StringRef symbol, unsigned line) {
  uint64_t &entry = tableEntries[symbol];
  if (!entry) {
    std::vector<uint8_t> bytes;
    appendInteger(bytes, addressOf(symbol, line), 8);
    entry =
        run.memory.allocate({("the address of " + symbol).str(), Space::Global, 8, bytes, false});
  }
  return entry;
}

uint32_t Linker::literal(const Instruction &instruction, uint64_t addend) {
  using Kind = Reference::Kind;
  const Reference &reference = instruction.reference;
  unsigned line = instruction.line;
  uint64_t value = addend + (reference.kind == Kind::TableEntry ? tableEntryOf(reference.name, line)
                                                                : addressOf(reference.name, line));
  if (reference.kind == Kind::Difference)
    value -= addressOf(reference.origin, line);
  else if (reference.kind != Kind::Absolute)
    value -= codeAddress + instruction.address + 4;
  return reference.isHighWord ? Hi_32(value) : Lo_32(value);
}

} // namespace lanecheck::amdgcn
